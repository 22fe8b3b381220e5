//! Finds every way in which the results of two programs differ, and ranks them by how much a person would care.

mod choice;
mod items;
mod method;
mod parts;
pub(crate) mod pictures;
#[cfg(test)]
mod tests;
mod trees;
mod words;

use serde::{Deserialize, Serialize};

pub(super) use self::choice::{Choice, Groups};
pub(super) use self::method::Serialization;
pub(super) use self::parts::Pair;

/// How the words for a difference begin.
pub(crate) const HEADING: &str = "the outputs differ: ";

/// How much a person is likely to care about a difference, the most first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Weight {
    /// The output cannot be read, or is not there.
    Broken,
    Lost,
    #[default]
    Changed,
    Added,
    /// The content is the same, and is marked up or arranged in another way.
    Form,
    /// Two correct programs may well differ in this, as in white space or in where a line wraps.
    Slight,
    /// It comes from the way in which xmlmin runs the programs.
    OwnDoing,
}

/// One place at which two results differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub weight: Weight,
    /// What differs and in which element, in words that stay the same as the case shrinks.
    pub kind: String,
    /// The file or the part of an archive. It is empty for standard output and for a page.
    pub part: String,
    pub place: String,
    /// What the program under test has there, and then the reference, as they are shown to people.
    pub values: [String; 2],
    /// The words and signs that differ. One of them tells this difference from others of its kind.
    #[serde(skip)]
    pub words: Vec<String>,
    /// Those of them that the reference has more often.
    #[serde(skip)]
    pub lost: Vec<String>,
    /// The word before it. If this difference is noise, so is any of its kind after that word.
    pub context: String,
    /// How large it is, in words or in pixels.
    pub size: f64,
    /// How large it must stay.
    pub least_size: f64,
    /// For pixels, the colour in each picture.
    pub colours: Option<[[u8; 3]; 2]>,
    /// Selects the element in the page.
    pub selector: Option<String>,
    /// What the user should know before trusting it, as a clause.
    pub caveat: Option<String>,
}

impl Difference {
    pub fn new(weight: Weight, kind: impl Into<String>, values: [String; 2]) -> Self {
        Self { weight, kind: kind.into(), values, ..Self::default() }
    }

    /// The kind, and the file if there is one.
    pub(super) fn title(&self) -> String {
        if self.part.is_empty() { self.kind.clone() } else { format!("{}, in {}", self.kind, self.part) }
    }

    /// Both values, with `reference` as the name of the second program. It is empty if there are none to show.
    pub(super) fn detail(&self, reference: &str) -> String {
        let [ours, theirs] = &self.values;
        if ours.is_empty() { String::new() } else { format!("{ours} where {reference} has {theirs}") }
    }
}

/// Splits what a run printed as it showed a difference into its kind, its values, and the diff of the two outputs.
pub(crate) fn read_shown(output: &str) -> Option<[&str; 3]> {
    let mut lines = output.strip_prefix(HEADING)?.splitn(3, '\n');
    Some([(); 3].map(|()| lines.next().unwrap_or_default()))
}
