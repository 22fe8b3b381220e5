//! Differences in the sizes of elements.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Difference, Names, Weight, must_keep_half, own_doing};

/// Browsers round the height of a line and the width of a text differently, so less than this is no difference.
const LEAST_PIXELS: f64 = 3.0;
const LEAST_SHARE: f64 = 0.08;
/// A text that is no more lines taller than this may only have wrapped at another word.
const LINES_OF_WRAPPING: f64 = 1.5;
/// Each browser gives these a size of its own.
const CONTROLS: [&str; 8] = ["input", "button", "select", "textarea", "option", "optgroup", "progress", "meter"];

pub(super) const SCRIPT: &str = include_str!("boxes.js");

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ElementBox {
    /// The numbers of the children that lead to it from the body, counted from 1. Those of a shadow root are negative.
    pub place: Vec<isize>,
    pub tag: String,
    id: String,
    classes: Vec<String>,
    /// What it shows besides its children, with single spaces.
    pub text: String,
    size: [f64; 2],
    margins: [f64; 2],
    /// It is inline, and goes on in a second line.
    is_wrapped: bool,
    /// Zero if it has no text of its own.
    line_height: f64,
    /// The address of an image that did not load.
    lacked_image: Option<String>,
}

impl ElementBox {
    /// A selector that tells the element from most others.
    pub fn name(&self) -> String {
        match self.classes.first() {
            _ if !self.id.is_empty() => format!("{}#{}", self.tag, self.id),
            Some(class) => format!("{}.{class}", self.tag),
            None => self.tag.clone(),
        }
    }

    /// No selector leads into a shadow root, so this one ends at its host.
    pub fn selector(&self) -> String {
        let outside = self.place.iter().take_while(|&&number| number > 0);
        outside.fold("body".to_owned(), |selector, number| format!("{selector} > :nth-child({number})"))
    }
}

pub(super) fn by_place(elements: &[ElementBox]) -> HashMap<&[isize], &ElementBox> {
    elements.iter().map(|element| (&*element.place, element)).collect()
}

/// All differences, in the order of the page.
pub(super) fn between(ours: &[ElementBox], theirs: &[ElementBox], names: Names<'_>) -> Vec<Difference> {
    let (by_place, theirs) = (by_place(ours), by_place(theirs));
    let mut found = Vec::new();
    for (side, [more, less]) in [["wider", "narrower"], ["taller", "shorter"]].into_iter().enumerate() {
        let counterpart = |element: &ElementBox| {
            let other = *theirs.get(&*element.place).filter(|other| other.tag == element.tag)?;
            let (our_size, their_size) = (element.size[side].round(), other.size[side].round());
            let gap = (our_size - their_size).abs();
            (gap >= LEAST_PIXELS.max(LEAST_SHARE * our_size.max(their_size))).then_some((other, gap))
        };
        // The body is as large as what is in it.
        for (index, element) in ours.iter().enumerate().skip(1) {
            let Some((other, gap)) = counterpart(element) else { continue };
            let inside = || ours[index + 1..].iter().take_while(|inner| inner.place.starts_with(&element.place));
            let gaps_inside: f64 = inside().filter_map(counterpart).map(|(_, gap)| gap).sum();
            let has_wrapped =
                element.is_wrapped || other.is_wrapped || (side == 1 && gap <= LINES_OF_WRAPPING * element.line_height);
            let weight = match () {
                () if has_wrapped || gaps_inside >= gap / 2.0 => Weight::Slight,
                () if CONTROLS.contains(&&*element.tag) => Weight::Form,
                () => Weight::Changed,
            };
            let direction = if element.size[side] > other.size[side] { more } else { less };
            let kind = format!("{} is {direction} in {}", element.name(), names.subject);
            let sizes = [element, other].map(|it| format!("{} px", it.size[side].round()));
            let mut difference = must_keep_half(Difference::new(weight, kind, sizes), gap);
            let parent = by_place.get(&element.place[..element.place.len() - 1]).filter(|it| !it.place.is_empty());
            difference.place = format!("{} > {}", parent.map_or("body".to_owned(), |it| it.name()), element.name());
            difference.selector = Some(element.selector());
            // An image that did not load may take up any share of its room, and pushes the boxes around it.
            let lacked: Vec<_> = [element].into_iter().chain(inside()).filter(|it| it.lacked_image.is_some()).collect();
            let room = |image: &&ElementBox| {
                let in_both = [*image].into_iter().chain(theirs.get(&*image.place).copied());
                in_both.map(|it| it.size[side] + it.margins[side]).fold(0.0, f64::max)
            };
            let is_explained = lacked.iter().map(room).sum::<f64>() >= gap / 2.0;
            let lacked = lacked.first().and_then(|image| image.lacked_image.as_deref()).filter(|_| is_explained);
            found.push(own_doing(difference, lacked));
        }
    }
    found
}
