//! Differences in the elements that a page has, and in their text.

use super::boxes::{ElementBox, by_place};
use super::{Difference, Names, Weight};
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
            let (kind, mut values) = match others.get(&*element.place) {
                Some(other) if other.tag == element.tag && (side == 1 || other.text == element.text) => continue,
                Some(other) if other.tag == element.tag => {
                    let texts = [element, other].map(|it| format!("{:?}", in_short(&it.text)));
                    (format!("{} has other text", element.name()), texts)
                }
                other => {
                    unmatched = Some(&element.place);
                    if side == 1 && other.is_some() {
                        continue;
                    }
                    let there = other.map_or("none".to_owned(), |other| other.name());
                    (format!("only {name} has {} there", element.name()), [element.name(), there])
                }
            };
            values.rotate_left(side);
            let selector = Some(element.selector());
            found.push(Difference { selector, ..Difference::new(Weight::Changed, kind, values) });
        }
    }
    found
}
