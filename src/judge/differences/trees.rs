//! Differences between two outputs that are read as nodes: markup, JSON, or lines of text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use similar::DiffTag;

use crate::base::alignment::align;

use super::items::{Name, Node, Output};
use super::words::{self, NOTHING, Text, WordCounts, quoted};
use super::{Difference, Weight};

pub(super) const WHITE_SPACE: &str = "other white space";
/// How many ancestors say where a node is.
const STEPS_SHOWN: usize = 4;
/// These say how content looks or is referred to, and are no content themselves.
const ATTRIBUTES_OF_FORM: [&str; 8] = ["class", "id", "style", "role", "lang", "align", "type", "space"];

/// One output, with the parent of each item.
struct Side<'a> {
    output: &'a Output,
    parents: Vec<Option<usize>>,
}

impl<'a> Side<'a> {
    fn new(output: &'a Output) -> Self {
        let (mut open, mut parents) = (Vec::<usize>::new(), Vec::new());
        for (index, item) in output.items.iter().enumerate() {
            while open.pop_if(|&mut at| output.items[at].depth >= item.depth).is_some() {}
            parents.push(open.last().copied());
            open.push(index);
        }
        Self { output, parents }
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.output.items[index].node
    }

    fn name(&self, index: usize) -> Option<&'a Name> {
        if let Node::Element(name, _) = self.node(index) { Some(name) } else { None }
    }

    fn place(&self, index: usize) -> String {
        if self.output.has_lines {
            return format!("line {}", index + 1);
        }
        let upwards = std::iter::successors(Some(index), |&at| self.parents[at]);
        let mut names: Vec<&str> = upwards.filter_map(|at| Some(&*self.name(at)?.1)).take(STEPS_SHOWN).collect();
        names.reverse();
        names.join(" > ")
    }

    fn texts(&self, range: Range<usize>) -> Vec<Text<'a>> {
        let text = |index: usize| {
            let Node::Text(text) = self.node(index) else { return None };
            let holder = self.parents[index].and_then(|parent| self.name(parent)).map(|name| name.1.clone());
            Some(Text { text, holder: holder.unwrap_or_default(), place: self.place(index) })
        };
        range.filter_map(text).collect()
    }

    fn all_text(&self) -> Vec<&'a str> {
        let items = self.output.items.iter();
        items.filter_map(|item| if let Node::Text(text) = &item.node { Some(&**text) } else { None }).collect()
    }

    /// Whether an element has nothing in it, and so is content itself, as an image is.
    fn is_leaf(&self, index: usize) -> bool {
        self.parents.get(index + 1) != Some(&Some(index))
    }
}

/// All differences, in the order of the outputs.
pub(super) fn between(ours: &Output, theirs: &Output) -> Vec<Difference> {
    let sides = [Side::new(ours), Side::new(theirs)];
    let counts = WordCounts::of([sides[0].all_text(), sides[1].all_text()]);
    // Depth is left out, so that a wrapper does not make all that is in it differ.
    let [our_nodes, their_nodes] = [ours, theirs].map(|it| it.items.iter().map(|item| &item.node).collect::<Vec<_>>());
    let mut found = Vec::new();
    for operation in align(&our_nodes, &their_nodes) {
        if let (DiffTag::Delete | DiffTag::Insert | DiffTag::Replace, ours, theirs) = operation.as_tag_tuple() {
            found.extend(in_stretch(&sides, [ours, theirs], &counts));
        }
    }
    found = without_slips(found, &sides);
    if our_nodes == their_nodes {
        found.extend(in_nesting(&sides));
    }
    if ours.doctype != theirs.doctype {
        let values = quoted([&ours.doctype.join(" "), &theirs.doctype.join(" ")]);
        found.push(Difference::new(Weight::Slight, "another DOCTYPE", values));
    }
    if ours.namespaces != theirs.namespaces {
        let list = |output: &Output| output.namespaces.iter().cloned().collect::<Vec<_>>().join(" ");
        found.push(Difference::new(
            Weight::Slight,
            "other namespace declarations",
            quoted([&list(ours), &list(theirs)]),
        ));
    }
    found
}

/// An alignment may slip where records look alike. An element is missing only if that output has fewer of its name.
fn without_slips(mut found: Vec<Difference>, sides: &[Side<'_>; 2]) -> Vec<Difference> {
    let mut surplus: BTreeMap<&str, isize> = BTreeMap::new();
    for (side, step) in sides.iter().zip([1, -1]) {
        let names = (0..side.parents.len()).filter_map(|index| side.name(index));
        names.for_each(|name| *surplus.entry(&name.1).or_default() += step);
    }
    let surplus_of = |difference: &Difference, words: &str| surplus.get(difference.kind.strip_prefix(words)?).copied();
    let is_slip = |it: &Difference| {
        surplus_of(it, "a missing ").is_some_and(|more| more >= 0)
            || surplus_of(it, "an extra ").is_some_and(|more| more <= 0)
    };
    let slips: Vec<Difference> = found.extract_if(.., |it| is_slip(it)).collect();
    if let (Some(first), true) = (slips.into_iter().next(), found.is_empty()) {
        let moved = Difference::new(Weight::Form, "elements in another order", Default::default());
        found.push(Difference { place: first.place, ..moved });
    }
    found
}

/// For outputs that have the same nodes in the same order.
fn in_nesting([ours, theirs]: &[Side<'_>; 2]) -> Option<Difference> {
    let index = (0..ours.parents.len()).find(|&index| ours.parents[index] != theirs.parents[index])?;
    Some(Difference::new(Weight::Form, "other nesting", quoted([&ours.place(index), &theirs.place(index)])))
}

/// The differences in a stretch of items that the two outputs do not share.
fn in_stretch(sides: &[Side<'_>; 2], ranges: [Range<usize>; 2], counts: &WordCounts<'_>) -> Vec<Difference> {
    let [ours, theirs] = [0, 1].map(|side| sides[side].texts(ranges[side].clone()));
    let mut found = in_elements(sides, &ranges);
    let in_words = words::between(&ours, &theirs, counts);
    let [our_text, their_text] = [&ours, &theirs].map(|texts| {
        texts.iter().map(|it| it.text).collect::<Vec<_>>().join(if sides[0].output.has_lines { "\n" } else { "" })
    });
    if let Some(first) = theirs.first().or(ours.first()).filter(|_| found.is_empty() && in_words.is_empty())
        && (our_text != their_text || sides[0].output.has_lines)
    {
        let spacing = Difference::new(Weight::Slight, WHITE_SPACE, quoted([&our_text, &their_text]));
        found.push(Difference { place: first.place.clone(), ..spacing });
    }
    found.extend(in_words);
    let [our_remarks, their_remarks] = [0, 1].map(|side| {
        let remark = |index: usize| match sides[side].node(index) {
            Node::Comment(text) => format!("<!--{text}-->"),
            Node::Instruction(text) => format!("<?{text}?>"),
            _ => String::new(),
        };
        ranges[side].clone().map(remark).collect::<String>()
    });
    if our_remarks != their_remarks {
        let values = quoted([&our_remarks, &their_remarks]);
        found.push(Difference::new(Weight::Slight, "other comments or instructions", values));
    }
    found
}

fn in_elements(sides: &[Side<'_>; 2], ranges: &[Range<usize>; 2]) -> Vec<Difference> {
    let elements =
        [0, 1].map(|side| ranges[side].clone().filter(|&at| sides[side].name(at).is_some()).collect::<Vec<_>>());
    let [our_names, their_names] =
        [0, 1].map(|side| elements[side].iter().filter_map(|&at| Some(&sides[side].name(at)?.1)).collect::<Vec<_>>());
    let mut found = Vec::new();
    for operation in align(&our_names, &their_names) {
        let (tag, ours, theirs) = operation.as_tag_tuple();
        let (ours, theirs) = (&elements[0][ours], &elements[1][theirs]);
        if tag == DiffTag::Equal {
            found.extend(ours.iter().zip(theirs).flat_map(|(&ours, &theirs)| in_tags(sides, [ours, theirs])));
            continue;
        }
        // An element within one that is missing too says nothing new.
        let outermost = |side: usize, all: &[usize]| -> Vec<usize> {
            let is_outermost = |at: &usize| sides[side].parents[*at].is_none_or(|it| all.binary_search(&it).is_err());
            all.iter().copied().filter(is_outermost).collect()
        };
        for at in outermost(1, theirs) {
            let weight = if sides[1].is_leaf(at) && ours.is_empty() { Weight::Changed } else { Weight::Form };
            found.push(lone_element(&sides[1], at, weight, true));
        }
        found.extend(outermost(0, ours).into_iter().map(|at| lone_element(&sides[0], at, Weight::Form, false)));
    }
    found
}

fn lone_element(side: &Side<'_>, index: usize, weight: Weight, is_missing: bool) -> Difference {
    let name = side.name(index).map_or("", |name| &name.1);
    let (tag, nothing) = (format!("<{name}>"), NOTHING.to_owned());
    let difference = match is_missing {
        true => Difference::new(weight, format!("a missing {name}"), [nothing, tag]),
        false => Difference::new(weight, format!("an extra {name}"), [tag, nothing]),
    };
    // What the reference has and the output lacks matters more than what is added.
    Difference {
        place: side.place(index),
        size: f64::from(u8::from(is_missing && weight == Weight::Form)),
        ..difference
    }
}

/// Two elements of one local name.
fn in_tags(sides: &[Side<'_>; 2], [ours, theirs]: [usize; 2]) -> Vec<Difference> {
    let place = sides[1].place(theirs);
    let (Node::Element(name, ours), Node::Element(other, theirs)) = (sides[0].node(ours), sides[1].node(theirs)) else {
        return Vec::new();
    };
    let mut found = in_attributes(&name.1, ours, theirs);
    if name.0 != other.0 {
        found.push(Difference::new(
            Weight::Changed,
            format!("{} in another namespace", name.1),
            quoted([&name.0, &other.0]),
        ));
    }
    found.into_iter().map(|difference| Difference { place: place.clone(), ..difference }).collect()
}

fn in_attributes(element: &str, ours: &[(Name, String)], theirs: &[(Name, String)]) -> Vec<Difference> {
    let [ours, theirs] = [ours, theirs].map(|all| BTreeMap::from_iter(all.iter().map(|(name, value)| (name, value))));
    let mut found = Vec::new();
    for name in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
        let holder = format!("attribute '{}' of {element}", name.1);
        let is_form =
            ATTRIBUTES_OF_FORM.contains(&&*name.1) || ["data-", "aria-"].iter().any(|it| name.1.starts_with(it));
        let weighed = |weight: Weight| weight.max(if is_form { Weight::Form } else { Weight::Changed });
        let shown = |value: &str| quoted([value, ""]).into_iter().next().unwrap_or_default();
        match (ours.get(name).copied(), theirs.get(name).copied()) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                let [our_text, their_text] =
                    [ours, theirs].map(|text| [Text { text, holder: holder.clone(), place: String::new() }]);
                let in_words = words::between(&our_text, &their_text, &WordCounts::of([vec![ours], vec![theirs]]));
                let spacing =
                    Difference::new(Weight::Slight, format!("other white space in {holder}"), Default::default());
                let differences = if in_words.is_empty() { vec![spacing] } else { in_words };
                let values = quoted([ours, theirs]);
                found.extend(differences.into_iter().map(|it| Difference {
                    weight: weighed(it.weight),
                    values: values.clone(),
                    size: 0.0,
                    ..it
                }));
            }
            (Some(ours), None) => {
                found.push(Difference::new(Weight::Form, format!("an extra {holder}"), [shown(ours), NOTHING.into()]));
            }
            (None, Some(theirs)) => {
                let values = [NOTHING.into(), shown(theirs)];
                found.push(Difference::new(weighed(Weight::Changed), format!("a missing {holder}"), values));
            }
            _ => {}
        }
    }
    found
}
