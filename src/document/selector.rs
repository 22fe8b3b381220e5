//! The selectors by which a user names the elements to protect.

use std::sync::LazyLock;

use regex::Regex;

use super::Source;
use crate::syntax::{Flags, Kind, NodeId, Span};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let join = r"(?<join>\s*[>,]\s*|\s+)";
    let name = r"(?<sign>[#.]?)(?<name>[\w-]+(?::[\w-]+)?|\*)";
    let attribute = r#"\[\s*(?<attribute>[\w:.-]+)\s*(?:=\s*(?<value>"[^"]*"|'[^']*'|[^\]\s]*)\s*)?\]"#;
    Regex::new(&format!(r"\A(?:{join}|{name}|{attribute})")).expect("the pattern is fixed")
});

pub(super) struct Selector {
    /// The alternatives between commas. Each is a path from an outer element to the one that it selects.
    paths: Vec<Vec<Step>>,
}

/// What one element of a path must be, such as `p.note[lang]`.
#[derive(Default)]
struct Step {
    /// Joined to the step before by `>`.
    is_child: bool,
    name: Option<String>,
    attributes: Vec<Attribute>,
}

struct Attribute {
    name: String,
    /// The whole value or, for `class`, one of its words.
    value: Option<String>,
}

/// How a node relates to the steps so far.
#[derive(Clone, Copy, Default)]
struct Progress {
    matches: bool,
    /// It matches, or an ancestor does.
    is_within_match: bool,
}

/// Whether a name such as `li:first-child` is surely meant as CSS, and not as a prefix and a local name.
fn has_pseudo_class(name: &str) -> bool {
    static PSEUDO_CLASS: LazyLock<Regex> = LazyLock::new(|| {
        let by_position = "(?:first|last|only)-(?:child|of-type)";
        Regex::new(&format!(":(?:{by_position}|active|after|before|checked|disabled|focus|hover|visited)$"))
            .expect("the pattern is fixed")
    });
    PSEUDO_CLASS.is_match(name)
}

impl Selector {
    /// `None` if the text is not a selector that we understand.
    pub fn parse(text: &str) -> Option<Self> {
        let mut paths = vec![vec![Step::default()]];
        let (mut rest, mut is_step_empty) = (text.trim(), true);
        while !rest.is_empty() {
            let token = TOKEN.captures(rest)?;
            rest = &rest[token[0].len()..];
            let group = |name: &str| token.name(name).map(|found| found.as_str());
            if let Some(join) = group("join") {
                match join.trim() {
                    _ if is_step_empty => return None,
                    "," => paths.push(vec![Step::default()]),
                    join => paths.last_mut()?.push(Step { is_child: join == ">", ..Step::default() }),
                }
                is_step_empty = true;
                continue;
            }
            let step = paths.last_mut()?.last_mut()?;
            let name = group("name").map(str::to_owned);
            match group("sign") {
                Some("#") => step.attributes.push(Attribute { name: "id".to_owned(), value: name }),
                Some(".") => step.attributes.push(Attribute { name: "class".to_owned(), value: name }),
                Some(_) if name.as_deref().is_some_and(has_pseudo_class) => return None,
                Some(_) if is_step_empty => step.name = name.filter(|name| name != "*"),
                Some(_) => return None,
                None => {
                    let value = group("value").map(|value| value.trim_matches(['"', '\'']).to_owned());
                    step.attributes.push(Attribute { name: group("attribute")?.to_owned(), value });
                }
            }
            is_step_empty = false;
        }
        (!is_step_empty).then_some(Self { paths })
    }

    /// The spans of the elements that it selects.
    pub fn find(&self, source: &Source) -> Vec<Span> {
        self.paths.iter().flat_map(|path| follow(source, path)).collect()
    }
}

fn follow(source: &Source, path: &[Step]) -> Vec<Span> {
    let tree = &source.tree;
    let mut before = vec![Progress { matches: true, is_within_match: true }; tree.len() as usize];
    for step in path {
        let mut after = vec![Progress::default(); before.len()];
        for id in tree.descendants(0) {
            let parent = tree[id].parent as usize;
            let follows = if step.is_child { before[parent].matches } else { before[parent].is_within_match };
            let matches = follows && tree[id].kind == Kind::Element && step.matches(source, id);
            after[id as usize] = Progress { matches, is_within_match: matches || after[parent].is_within_match };
        }
        before = after;
    }
    tree.descendants(0).filter(|&id| before[id as usize].matches).map(|id| tree[id].span).collect()
}

impl Step {
    fn matches(&self, source: &Source, element: NodeId) -> bool {
        let has_case = source.tree[element].is(Flags::XML);
        let is_same = |one: &str, other: &str| if has_case { one == other } else { one.eq_ignore_ascii_case(other) };
        let has_name = |wanted: &String| {
            let name = source.name(element);
            // A name without a prefix matches under any prefix.
            is_same(name, wanted) || name.split_once(':').is_some_and(|(_, local)| local == wanted)
        };
        let has_attribute = |wanted: &Attribute| {
            let mut names = source.tree.attributes(element).map(|id| source.name(id));
            let name = names.find(|name| is_same(name, &wanted.name));
            name.is_some_and(|name| wanted.accepts(source.value(element, name).unwrap_or_default()))
        };
        self.name.as_ref().is_none_or(has_name) && self.attributes.iter().all(has_attribute)
    }
}

impl Attribute {
    fn accepts(&self, found: &str) -> bool {
        let Some(wanted) = &self.value else { return true };
        found == wanted || (self.name == "class" && found.split_whitespace().any(|word| word == wanted))
    }
}
