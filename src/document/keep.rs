//! What the user protects: elements that a selector matches, and all outside `DDBEGIN` and `DDEND`.

use std::sync::LazyLock;

use regex::Regex;

use super::{ParseOptions, Source};
use crate::Error;
use crate::syntax::{Flags, Kind, NodeId, Span};

pub(super) fn protect(sources: &mut [Source], options: &ParseOptions<'_>) -> Result<(), Error> {
    if options.markers {
        for source in sources.iter_mut() {
            source.kept = outside_markers(source)?;
        }
    }
    for text in options.keep {
        let refuse = |why: &str| Error::Invalid(format!("the selector `{text}` {why}"));
        let choices = parse(text).ok_or_else(|| {
            refuse(
                "is not understood: use names, *, #id, .class, [name] and [name=value], joined by spaces, > or commas",
            )
        })?;
        let mut is_found = false;
        for source in sources.iter_mut() {
            let found: Vec<Span> = choices.iter().flat_map(|steps| matches(source, steps)).collect();
            is_found |= !found.is_empty();
            source.kept.extend(found);
        }
        if !is_found {
            return Err(refuse("matches no element"));
        }
    }
    for source in sources {
        source.kept.retain(|span| !span.is_empty());
        source.kept.sort_unstable();
        source.kept.dedup_by(|next, last| {
            let joins = next.start < last.end;
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
    }
    Ok(())
}

/// As in Lithium, the lines that hold the markers are protected too.
fn outside_markers(source: &Source) -> Result<Vec<Span>, Error> {
    let text = source.text.as_str();
    let refuse = |what: &str| Err(Error::Invalid(format!("{} has {what}", source.file.path().display())));
    let find = |from: usize, marker: &str| {
        let is_word = |c: char| c.is_alphanumeric();
        let mut found = memchr::memmem::find_iter(&text.as_bytes()[from..], marker).map(|at| from + at);
        found.find(|&at| !text[..at].ends_with(is_word) && !text[at + marker.len()..].starts_with(is_word))
    };
    let Some(begin) = find(0, "DDBEGIN") else {
        return if find(0, "DDEND").is_some() {
            refuse("DDEND without a DDBEGIN line before it")
        } else {
            Ok(Vec::new())
        };
    };
    let start = text[begin..].find('\n').map_or(text.len(), |at| begin + at + 1);
    let Some(end) = find(start, "DDEND") else { return refuse("DDBEGIN without a DDEND line after it") };
    let end = text[..end].rfind('\n').map_or(start, |at| at + 1);
    Ok(vec![(0..start).into(), (end..text.len()).into()])
}

#[derive(Default)]
struct Step {
    /// Joined to the step before by `>`.
    is_child: bool,
    name: Option<String>,
    /// An attribute's name, and its value or, for `class`, one of its words.
    tests: Vec<(String, Option<String>)>,
}

fn parse(mut text: &str) -> Option<Vec<Vec<Step>>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let attribute = r#"\[\s*(?<attribute>[\w:.-]+)\s*(?:=\s*(?<value>"[^"]*"|'[^']*'|[^\]\s]*)\s*)?\]"#;
        Regex::new(&format!(r"\A(?:(?<join>\s*[>,]\s*|\s+)|(?<sign>[#.]?)(?<name>[\w-]+(?::[\w-]+)?|\*)|{attribute})"))
            .expect("the pattern is fixed")
    });
    let (mut choices, mut is_blank) = (vec![vec![Step::default()]], true);
    text = text.trim();
    while !text.is_empty() {
        let token = TOKEN.captures(text)?;
        text = &text[token[0].len()..];
        let get = |group: &str| token.name(group).map(|found| found.as_str());
        let step = choices.last_mut()?.last_mut()?;
        match (get("join").map(str::trim), get("sign"), get("name").map(str::to_owned)) {
            (Some(_), ..) if is_blank => return None,
            (Some(","), ..) => choices.push(vec![Step::default()]),
            (Some(join), ..) => choices.last_mut()?.push(Step { is_child: join == ">", ..Step::default() }),
            (_, Some("#"), name) => step.tests.push(("id".to_owned(), name)),
            (_, Some("."), name) => step.tests.push(("class".to_owned(), name)),
            (_, Some(_), name) => step.name = is_blank.then_some(name.filter(|name| name != "*"))?,
            _ => step
                .tests
                .push((get("attribute")?.to_owned(), get("value").map(|it| it.trim_matches(['"', '\'']).to_owned()))),
        }
        is_blank = get("join").is_some();
    }
    (!is_blank).then_some(choices)
}

fn matches(source: &Source, steps: &[Step]) -> Vec<Span> {
    let tree = &source.tree;
    // For each node: whether it matches the steps so far, and whether it or an ancestor does.
    let mut state = vec![(true, true); tree.len() as usize];
    for step in steps {
        let mut next = vec![(false, false); state.len()];
        for id in tree.descendants(0) {
            let parent = tree[id].parent as usize;
            let follows = if step.is_child { state[parent].0 } else { state[parent].1 };
            let is_match = follows && tree[id].kind == Kind::Element && step_matches(source, id, step);
            next[id as usize] = (is_match, is_match || next[parent].1);
        }
        state = next;
    }
    tree.descendants(0).filter(|&id| state[id as usize].0).map(|id| tree[id].span).collect()
}

fn step_matches(source: &Source, element: NodeId, step: &Step) -> bool {
    let is_xml = source.tree[element].is(Flags::XML);
    let is_same = |one: &str, other: &str| if is_xml { one == other } else { one.eq_ignore_ascii_case(other) };
    let name = source.name(element);
    let passes = |(wanted, value): &(String, Option<String>)| {
        let Some(found) = source.tree.attributes(element).map(|id| source.name(id)).find(|it| is_same(it, wanted))
        else {
            return false;
        };
        let found = source.value(element, found).unwrap_or_default();
        value
            .as_ref()
            .is_none_or(|value| found == value || (wanted == "class" && found.split_whitespace().any(|it| it == value)))
    };
    // A name without a prefix matches under any prefix.
    step.name
        .as_ref()
        .is_none_or(|wanted| is_same(name, wanted) || name.split_once(':').is_some_and(|it| it.1 == wanted))
        && step.tests.iter().all(passes)
}
