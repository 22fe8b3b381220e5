//! How one page differs between two browsers, and whether that is the difference that is being kept.

mod boxes;
pub(crate) mod pixels;
mod values;

use std::any::Any;

use serde_json::json;

use self::boxes::ElementBox;
use self::pixels::Image;
use super::process::{Stop, unless_refused};
use super::tab::{Tab, World};
use crate::judge::{HEADING, Names, View};

/// Stands between a difference and how large it must stay. A signature keeps a number only if it is quoted.
const BY_AT_LEAST: &str = ", by at least '";
/// A difference may shrink to half of the input's, but not below this. Rounding alone makes a pixel.
const LEAST_HALVED_GAP: f64 = 2.0;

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
    Pixels(Image),
    ConsoleAndBoxes(Vec<String>, Vec<ElementBox>),
    /// Why there is nothing to compare.
    Nothing(String),
}

struct Difference {
    /// Words that stay the same as the page shrinks.
    kind: String,
    /// How large it is, if it has a size.
    gap: Option<f64>,
    /// What each browser showed.
    detail: String,
}

impl Aspect {
    pub(super) fn look(&self, tab: &mut dyn Tab) -> Result<PageView, Stop> {
        let seen = match self {
            Self::Value(expression) => tab
                .evaluate(&values::script(expression), World::Page)
                .map(|answer| Seen::Value(serde_json::from_str(&answer).unwrap_or_else(|_| json!(answer)))),
            Self::Pixels(selector) => {
                pixels::photograph(tab, Some(selector)).and_then(|png| Ok(Seen::Pixels(Image::decode(&png)?)))
            }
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
    fn compare(&self, reference: &dyn View, names: Names<'_>, kept: Option<&str>) -> (Option<String>, String) {
        let reference: &Self = (reference as &dyn Any).downcast_ref().expect("only browsers give views");
        let (differences, otherwise) = match (&self.0, &reference.0) {
            (Seen::Value(ours), Seen::Value(theirs)) => {
                (Vec::from_iter(values::between(ours, theirs, names)), format!("the value is {ours} in both browsers"))
            }
            (Seen::Pixels(ours), Seen::Pixels(theirs)) => (
                Vec::from_iter(pixels::between(ours, theirs)),
                "the element looks the same in both browsers".to_owned(),
            ),
            (Seen::ConsoleAndBoxes(our_console, our_boxes), Seen::ConsoleAndBoxes(their_console, their_boxes)) => {
                let mut found = values::between_consoles(our_console, their_console, names);
                found.extend(boxes::between(our_boxes, their_boxes, names));
                (found, "the console and the elements' boxes are the same in both browsers".to_owned())
            }
            (Seen::Nothing(cause), _) => (Vec::new(), format!("in {}: {cause}", names.subject)),
            (_, Seen::Nothing(cause)) => (Vec::new(), format!("in {}: {cause}", names.reference)),
            _ => unreachable!("both browsers look at the same aspect"),
        };
        let shown = differences.iter().find_map(|found| Some((found.failure(kept)?, found.detail.clone())));
        match shown {
            Some((failure, detail)) => (Some(failure), detail),
            None => (None, differences.into_iter().next().map_or(otherwise, |other| other.detail)),
        }
    }
}

impl Difference {
    /// The failure in words, unless it is not the one that is kept.
    ///
    /// The words hold the least size, so that a resumed reduction knows it too.
    fn failure(&self, kept: Option<&str>) -> Option<String> {
        let words = format!("{HEADING}{}", self.kind);
        let after_kind = match kept {
            Some(kept) => Some(kept.split_once(&words)?.1),
            None => None,
        };
        let Some(gap) = self.gap else { return Some(words) };
        let least: f64 = match after_kind {
            Some(rest) => rest.strip_prefix(BY_AT_LEAST)?.split('\'').next()?.parse().ok()?,
            None => (gap / 2.0).floor().max(gap.min(LEAST_HALVED_GAP)),
        };
        (gap >= least).then(|| format!("{words}{BY_AT_LEAST}{least}'"))
    }
}

/// What differs and what each browser showed, if `output` is that of a run that found a difference.
pub(crate) fn summary(output: &str) -> Option<(&str, &str)> {
    let mut lines = output.lines();
    Some((lines.next()?.strip_prefix(HEADING)?.split(BY_AT_LEAST).next()?, lines.next()?))
}

/// As much of the start of a text as a signature keeps word for word between quotation marks.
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
        let failure = |ours: i32, theirs: i32, kept: Option<&str>| {
            PageView(Seen::Value(json!(ours))).compare(&PageView(Seen::Value(json!(theirs))), names, kept).0
        };
        let kept = failure(50, 30, None).unwrap();
        assert!(kept.ends_with("the value is larger in firefox, by at least '10'"), "{kept}");
        assert_eq!(failure(15, 5, Some(&kept)), Some(kept.clone()));
        assert_eq!([failure(14, 5, Some(&kept)), failure(30, 50, Some(&kept))], [None, None]);
    }
}
