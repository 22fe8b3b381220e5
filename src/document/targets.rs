//! Finds the places to write that a document computes, and that may lie outside its own folder.
//!
//! A cut in one, or in a variable that it uses, would name another file: `{$dir}/etc/notes.txt` would become
//! `/etc/notes.txt`. Paths that are written out are the matter of [`super::paths`].

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::Source;
use crate::syntax::{Kind, NodeId};

/// The instructions of XSLT and its extensions that write a file, without their prefixes.
const WRITERS: [&str; 5] = ["document", "open", "output", "result-document", "write"];
/// The attributes in which those name the file.
const OF_WRITERS: [&str; 3] = ["file", "href", "select"];
/// The value of each such place in `source`, as it is written.
pub(super) fn of(source: &Source) -> impl Iterator<Item = &str> {
    values(source).filter(|path| may_lead_out(path))
}

/// Whether `source` names a place to write that is such a place, or that a cut could turn into one.
pub(super) fn has_any(source: &Source) -> bool {
    values(source).any(|path| path.contains(['/', '\\', '.', '~', '&', ':']))
}

fn values(source: &Source) -> impl Iterator<Item = &str> {
    let attributes = source.tree.ids().filter(|&id| source.tree[id].kind == Kind::Attribute);
    let targets = attributes.filter(|&id| names_target(source, id));
    targets.filter_map(|id| source.value(source.tree[id].parent, source.name(id)))
}

fn names_target(source: &Source, attribute: NodeId) -> bool {
    let name = source.name(attribute);
    let is_on_writer = || {
        let element = source.name(source.tree[attribute].parent);
        element.split_once(':').is_some_and(|(_, local_name)| WRITERS.contains(&local_name))
    };
    // Build files and configurations spell a variable in this way.
    let starts_with_property = || source.slice(source.tree[attribute].span).contains("=\"${");
    starts_with_property() || (OF_WRITERS.contains(&name) && is_on_writer())
}

/// Whether a path is absolute, goes up, or would be absolute if the expression that it starts with were empty.
fn may_lead_out(path: &str) -> bool {
    static OUTWARD: LazyLock<Regex> = LazyLock::new(|| {
        let absolute = r#"^[\s'"]*(?:[/\\~]|(?i:file):|&#)"#;
        let computed = r"^\s*(?:[{$]|concat\().*[/\\]";
        Regex::new(&format!(r"(?s){absolute}|\.\.|{computed}")).expect("the pattern is fixed")
    });
    OUTWARD.is_match(path)
}

/// The text of each variable and parameter in `sources` that one of `targets` is computed from.
pub(super) fn definitions<'a>(targets: Vec<&'a str>, sources: &[&'a Source]) -> Vec<&'a str> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{?([\w.:-]+)").expect("the pattern is fixed"));
    let (mut due, mut names, mut found) = (targets, FxHashSet::default(), Vec::new());
    while let Some(text) = due.pop() {
        for name in VARIABLE.captures_iter(text).map(|it| it.extract::<1>().1[0]).filter(|name| names.insert(*name)) {
            let texts: Vec<&str> = sources.iter().flat_map(|source| definitions_of(name, source)).collect();
            due.extend(&texts);
            found.extend(texts);
        }
    }
    found
}

fn definitions_of<'a>(name: &'a str, source: &'a Source) -> impl Iterator<Item = &'a str> {
    let defines = move |&id: &NodeId| {
        let local_name = || source.name(id).rsplit(':').next().unwrap_or_default();
        source.tree[id].kind == Kind::Element
            && ["param", "property", "variable", "with-param"].contains(&local_name())
            && source.value(id, "name") == Some(name)
    };
    source.tree.ids().filter(defines).map(|id| source.slice(source.tree[id].span))
}
