//! Differences in the elements that a page has, and in their text.

use std::collections::HashSet;

use super::boxes::{ElementBox, by_place};
use super::{Difference, Names, Weight};
use crate::cause::words;
use crate::messages::in_short;

/// What is inside an element that only one browser has is not listed again.
pub(super) fn between(ours: &[ElementBox], theirs: &[ElementBox], names: Names<'_>) -> Vec<Difference> {
    let mut found = Vec::new();
    for (side, (elements, others, name)) in
        [(ours, theirs, names.subject), (theirs, ours, names.reference)].into_iter().enumerate()
    {
        let others = by_place(others);
        let mut unmatched: Option<&[isize]> = None;
        for element in elements {
            if unmatched.is_some_and(|outer| element.place.starts_with(outer)) {
                continue;
            }
            let other = others.get(&*element.place).copied();
            let selector = Some(element.selector());
            let is_alike = other.is_some_and(|other| other.tag == element.tag);
            // The two roots stand for each other, whatever they are called.
            if let Some(other) = other.filter(|_| side == 0 && (is_alike || element.place.is_empty())) {
                found.extend(in_text(element, other).map(|it| Difference { selector: selector.clone(), ..it }));
            }
            if !is_alike {
                unmatched = Some(&element.place);
            }
            if !is_alike && (side == 0 || other.is_none()) {
                let mut values = [element.name(), other.map_or("none".to_owned(), ElementBox::name)];
                values.rotate_left(side);
                let kind = format!("only {name} has the element {}", element.name());
                found.push(Difference { selector, ..Difference::new(Weight::Added, kind, values) });
            }
        }
    }
    found
}

fn in_text(ours: &ElementBox, theirs: &ElementBox) -> Option<Difference> {
    let only_in = |one: &ElementBox, other: &ElementBox| -> Vec<String> {
        let others: HashSet<&str> = words(&other.text).collect();
        words(&one.text).filter(|word| !others.contains(word)).map(str::to_owned).collect()
    };
    let values = [ours, theirs].map(|it| format!("{:?}", in_short(&it.text)));
    let difference = Difference::new(Weight::Changed, format!("{} has other text", ours.name()), values);
    let words = [only_in(ours, theirs), only_in(theirs, ours)].concat();
    (ours.text != theirs.text).then_some(Difference { words, ..difference })
}
