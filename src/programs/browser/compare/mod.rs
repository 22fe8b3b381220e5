//! How one page differs between two browsers.

mod boxes;
pub(super) mod pixels;
mod trees;
mod values;

use std::any::Any;

use serde::Deserialize;
use serde_json::json;

use self::boxes::ElementBox;
use super::process::{Stop, unless_refused};
use super::tab::{Tab, World};
use crate::judge::differences::pictures::{self, Image};
use crate::judge::differences::{Difference, Weight};
use crate::judge::{Names, View};

/// A difference may shrink to half of the input's, but not below this. Rounding alone makes a pixel.
const LEAST_HALVED_GAP: f64 = 2.0;

/// What is in an element whose picture is taken.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    /// The address of the first image that did not load.
    lacked_image: Option<String>,
    /// The left, top, width and height of each line of text, within the picture.
    lines: Vec<[usize; 4]>,
}

/// What is compared between two browsers.
#[derive(Clone, Debug)]
pub(crate) enum Aspect {
    /// The value of a JavaScript expression.
    Value(String),
    /// The pixels of the element that a selector matches.
    Pixels(String),
    ConsoleAndBoxes,
}

/// What one browser showed of an [`Aspect`].
#[derive(Clone, Debug)]
pub(crate) struct PageView(Seen);

#[derive(Clone, Debug)]
enum Seen {
    Value(serde_json::Value),
    Pixels(Image, Content),
    ConsoleAndBoxes(Vec<String>, Vec<ElementBox>),
    /// Why there is nothing to compare.
    Nothing(String),
}

impl Aspect {
    pub(super) fn look(&self, tab: &mut dyn Tab) -> Result<PageView, Stop> {
        let seen = match self {
            Self::Value(expression) => tab
                .evaluate(&values::script(expression), World::Page)
                .map(|answer| Seen::Value(serde_json::from_str(&answer).unwrap_or_else(|_| json!(answer)))),
            Self::Pixels(selector) => pixels::photograph(tab, Some(selector)).and_then(|png| {
                let script = format!("({})({})", include_str!("content.js"), json!(selector));
                let content = serde_json::from_str(&tab.evaluate(&script, World::Isolated)?).unwrap_or_default();
                Ok(Seen::Pixels(Image::decode(&png)?, content))
            }),
            Self::ConsoleAndBoxes => unless_refused(tab.evaluate(boxes::SCRIPT, World::Isolated)).map(|answer| {
                let boxes = answer.and_then(|answer| serde_json::from_str(&answer).ok()).unwrap_or_default();
                Seen::ConsoleAndBoxes(tab.console().comparable.clone(), boxes)
            }),
        };
        match seen {
            Err(Stop::Refused(cause)) => Ok(PageView(Seen::Nothing(cause))),
            seen => seen.map(PageView),
        }
    }
}

impl View for PageView {
    fn compare(&self, reference: &dyn View, names: Names<'_>) -> (Vec<Difference>, String) {
        let reference: &Self = (reference as &dyn Any).downcast_ref().expect("only browsers give views");
        match (&self.0, &reference.0) {
            (Seen::Value(ours), Seen::Value(theirs)) => {
                (Vec::from_iter(values::between(ours, theirs, names)), format!("the value is {ours} in both browsers"))
            }
            (Seen::Pixels(ours, content), Seen::Pixels(theirs, _)) => {
                let between = |ours: &Image| pictures::between(ours, theirs, "the element");
                let found = between(&ours.with_smoothing_of(theirs, &content.lines));
                let sameness = match found.is_empty() && !between(ours).is_empty() {
                    true => "the browsers differ only in how they smooth the element's letters",
                    false => "the element looks the same in both browsers",
                };
                let lacked = content.lacked_image.as_deref();
                (found.into_iter().map(|difference| own_doing(difference, lacked)).collect(), sameness.to_owned())
            }
            (Seen::ConsoleAndBoxes(our_console, our_boxes), Seen::ConsoleAndBoxes(their_console, their_boxes)) => {
                let mut found = values::between_consoles(our_console, their_console, names);
                found.extend(boxes::between(our_boxes, their_boxes, names));
                found.extend(trees::between(our_boxes, their_boxes, names));
                (
                    found,
                    "the console and the elements, with their text and their boxes, are the same in both browsers"
                        .to_owned(),
                )
            }
            (Seen::Nothing(cause), _) => (Vec::new(), format!("in {}: {cause}", names.subject)),
            (_, Seen::Nothing(cause)) => (Vec::new(), format!("in {}: {cause}", names.reference)),
            _ => unreachable!("both browsers look at the same aspect"),
        }
    }
}

/// If two boxes differ by 80 px, they must go on differing by at least 40 px.
fn must_keep_half(difference: Difference, gap: f64) -> Difference {
    Difference { size: gap, least_size: (gap / 2.0).floor().max(gap.min(LEAST_HALVED_GAP)), ..difference }
}

/// Each browser draws an image that did not load in its own way, and with a network it might have loaded.
fn own_doing(difference: Difference, lacked_image: Option<&str>) -> Difference {
    let Some(address) = lacked_image.filter(|address| !address.starts_with("data:")) else { return difference };
    let caveat =
        format!("the image {address} did not load, and xmlmin keeps the page offline with only the files of the case");
    Difference { weight: Weight::OwnDoing, caveat: Some(caveat), ..difference }
}

/// The first word of a text.
fn short_name(text: &str) -> String {
    const LONGEST: usize = 36;
    let is_plain = |character: &char| character.is_ascii_alphanumeric() || "-_#".contains(*character);
    text.chars().skip_while(|it| !it.is_ascii_alphabetic()).take_while(is_plain).take(LONGEST).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_must_differ_in_the_same_direction_and_by_half_as_much() {
        let names = Names { subject: "firefox", reference: "chromium" };
        let found = |ours: i32, theirs: i32| {
            PageView(Seen::Value(json!(ours))).compare(&PageView(Seen::Value(json!(theirs))), names).0.remove(0)
        };
        let larger = found(50, 30);
        assert_eq!((&*larger.kind, larger.size, larger.least_size), ("the value is larger in firefox", 20.0, 10.0));
        assert_eq!(found(30, 50).kind, "the value is smaller in firefox");
    }
}
