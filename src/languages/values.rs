//! What two processors have computed for the same expressions, and where they first disagree.
//!
//! A traced copy prints a *reading* each time that it reaches an expression: the probe's name, and a short form of the value.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub(crate) use super::xslt::trace::{Site, sites};
use crate::syntax::fixed_pattern;

/// A reading is this, its probe's name, a colon, its fields with [`SEPARATOR`] between them, and [`END`].
pub(super) const START: &str = "xmlmin~v";
pub(super) const SEPARATOR: &str = "~and~";
pub(super) const END: &str = "~end~";
/// Later disagreements mostly follow from the first.
const MOST_DISAGREEMENTS: usize = 12;

/// The first time that one probe printed different values in the two programs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Disagreement {
    pub probe: String,
    /// The fields of the reading in the program under test, and in the reference. The first is the value.
    /// There are none if the program under test has failed before it could print them.
    pub ours: Vec<String>,
    pub theirs: Vec<String>,
}

/// The name and the text of each reading, in order.
fn readings(output: &str) -> impl Iterator<Item = (&str, &str)> {
    output.split(START).skip(1).filter_map(|rest| rest.split_once(END)?.0.split_once(':'))
}

/// A value without what processors are free to print as they like: escapes, white space and generated ids.
fn comparable(reading: &str) -> String {
    static FREE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"&#?\w+;|\\[ux]\w+|[<>&?\x22']|[^!-~]"));
    static GENERATED_ID: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"id[mp]?[0-9]+|N[0-9][0-9A-Fa-fx]{3,}|d[0-9]+[a-z][0-9]+"));
    let value = reading.split(SEPARATOR).next().unwrap_or_default();
    if GENERATED_ID.is_match(value) { String::new() } else { FREE.replace_all(value, "").into_owned() }
}

/// The first probes whose values differ, in the order in which the program under test reached that point.
///
/// Each probe's values are compared in turn, since processors may reach different probes in any order.
pub(crate) fn disagreements(ours: &str, theirs: &str) -> Vec<Disagreement> {
    let mut expected: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    readings(theirs).for_each(|(probe, reading)| expected.entry(probe).or_default().push(reading));
    expected.values_mut().for_each(|readings| readings.reverse());
    let (mut found, mut known) = (Vec::new(), FxHashSet::default());

    for (probe, ours) in readings(ours) {
        let Some(theirs) = expected.get_mut(probe).and_then(Vec::pop) else { continue };
        if ours != theirs && !known.contains(probe) && comparable(ours) != comparable(theirs) {
            known.insert(probe);
            found.push(Disagreement { probe: probe.to_owned(), ours: fields(ours), theirs: fields(theirs) });
        }
        if found.len() == MOST_DISAGREEMENTS {
            break;
        }
    }
    found
}

/// The first reading of the reference that the program under test, which has failed, did not get to print.
pub(crate) fn first_unprinted(ours: &str, theirs: &str) -> Option<Disagreement> {
    let mut printed: FxHashMap<&str, isize> = FxHashMap::default();
    readings(ours).for_each(|(probe, _)| *printed.entry(probe).or_default() += 1);
    let (probe, reading) = readings(theirs).find(|(probe, _)| {
        let left = printed.entry(probe).or_default();
        *left -= 1;
        *left < 0
    })?;
    Some(Disagreement { probe: probe.to_owned(), ours: Vec::new(), theirs: fields(reading) })
}

fn fields(reading: &str) -> Vec<String> {
    reading.split(SEPARATOR).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_difference_in_a_value_is_a_disagreement() {
        let ours = "xmlmin~v1:3=a<b~end~ xmlmin~v2:9=idp123456~end~ xmlmin~v3:1=x~end~ xmlmin~v3:1=y~and~v~end~";
        let theirs = "xmlmin~v3:1=x~end~ xmlmin~v2:4=d1e3~end~ xmlmin~v1:3=a&lt;b~end~ xmlmin~v3:1=z~and~v~end~";
        let [only] = &disagreements(ours, theirs)[..] else { panic!("there is not just one") };
        assert_eq!((&*only.probe, &*only.ours[0], &*only.theirs[0]), ("3", "1=y", "1=z"));
    }
}
