//! A failure without the values of any one document, so that it is known again in other files and in later builds.
//!
//! A [`Signature`](super::Signature) is stricter: it keeps one search on one fault, and so holds on to what the message quotes.

use serde::{Deserialize, Serialize};

use super::Backtrace;
use super::evidence::Evidence;
use super::pattern::Pattern;
use super::place::Place;
use crate::judge::Exit;
use crate::messages::{self, Fault, Message};

/// Stands for a value in a message.
const GAP: &str = "…";

regex!(EXCEPTION, r"^(?:Uncaught )?([A-Za-z_][\w.$]*)(?:: |:?$)");
regex!(POSITION, r"(?::[0-9]+)+|\+0x[0-9a-f]+|line [0-9]+");

/// The JSON summary and a batch's record hold this. Any change of its meaning needs a new version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub version: u32,
    /// Such as `exit code 1` or `SIGSEGV`.
    ending: String,
    /// The type of an exception that has a stack. Otherwise it is empty.
    kind: String,
    message: String,
    /// The innermost frames of the program.
    frames: Vec<String>,
    /// The message is a kind of difference between two outputs.
    pub is_difference: bool,
}

impl Failure {
    pub const VERSION: u32 = 1;

    /// `patterns` are the user's own for the message that matters.
    pub fn of(evidence: &Evidence<'_>, patterns: &[regex::bytes::Regex]) -> Self {
        let (seen, origin) = (evidence.seen, &evidence.origin);
        let on_console = seen.met.as_ref().map(|met| Fault::new(&met.message, Vec::new()));
        let on_console = on_console.filter(|fault| !fault.text.is_empty());
        let mut printed = evidence.on_stderr().iter().chain(evidence.on_stdout());
        let decisive = messages::decisive(evidence.messages.iter().map(|message| message.severity));
        let message: Option<&Message> = match patterns {
            [] => decisive.map(|at| &evidence.messages[at]),
            _ => printed.find(|message| message.line_matching(patterns).is_some()),
        };
        // The root of a chain of exceptions tells more than the one that wraps it.
        let faults: Vec<&Fault> = match &on_console {
            Some(fault) => vec![fault],
            None => message.into_iter().flat_map(|it| it.cause.iter().chain([&it.fault])).collect(),
        };
        let places = faults.iter().map(|fault| (fault, Place::of(&fault.text, &fault.frames, origin)));
        let placed = places.into_iter().find(|(_, place)| *place != Place::Unknown);
        let kind = placed.as_ref().and_then(|(fault, _)| EXCEPTION.captures(&fault.text));
        let general = |fault: &&Fault| Pattern::new(fault, None, origin).without_values(origin);
        Self {
            kind: kind.map(|found| found[1].to_owned()).unwrap_or_default(),
            message: faults.iter().map(general).collect::<Vec<_>>().join(", as "),
            frames: placed.map(|(_, place)| place.into_lines()).unwrap_or_default(),
            ..Self::new(seen.exit)
        }
    }

    /// `kind` is how the outputs differ.
    pub fn of_difference(kind: &str) -> Self {
        Self { message: kind.to_owned(), is_difference: true, ..Self::new(Exit::Code(0)) }
    }

    fn new(exit: Exit) -> Self {
        let (kind, message, frames) = Default::default();
        Self { version: Self::VERSION, ending: exit.to_string(), kind, message, frames, is_difference: false }
    }

    /// For a bare signal, whose place only a debugger can tell.
    pub fn placed_by(self, backtrace: &Backtrace) -> Self {
        Self { frames: backtrace.place.clone().into_lines(), ..self }
    }

    /// The same with a gap for each word that `is_private`.
    pub fn without_words(&self, is_private: impl Fn(&str) -> bool) -> Self {
        let words: Vec<&str> = self.message.split(' ').map(|word| if is_private(word) { GAP } else { word }).collect();
        Self { message: words.join(" "), ..self.clone() }
    }

    pub fn has_place(&self) -> bool {
        !self.frames.is_empty()
    }

    /// Returns true if this is only the exit code 0 by which an interestingness script says yes.
    pub fn is_yes_of_a_script(&self) -> bool {
        *self == Self::new(Exit::Code(0))
    }

    /// Returns true if both are the same failure of one build of a program.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_told_by_place = self.has_place() && !self.kind.is_empty();
        self.is_of_same_kind(other)
            && self.frames == other.frames
            && (is_told_by_place || are_alike(&self.message, &other.message))
    }

    /// The same for two builds. Lines move between them, so the same function is the same place.
    pub fn is_same_in_any_build(&self, other: &Self) -> bool {
        let unplaced = |text: &String| POSITION.replace_all(text, "").into_owned();
        let functions = self.frames.first().map(unplaced).zip(other.frames.first().map(unplaced));
        self.is_of_same_kind(other)
            && functions.is_none_or(|(ours, theirs)| ours == theirs)
            && are_alike(&unplaced(&self.message), &unplaced(&other.message))
    }

    /// Returns true if one build fails in the same way on the same line, whatever has called that line.
    pub fn is_at_same_line(&self, other: &Self) -> bool {
        self.has_place() && self.is_of_same_kind(other) && self.frames.first() == other.frames.first()
    }

    fn is_of_same_kind(&self, other: &Self) -> bool {
        (&self.ending, &self.kind, self.is_difference) == (&other.ending, &other.kind, other.is_difference)
    }
}

/// A word of the program's own may happen to be a name in one document, and so be a gap in only one of the messages.
fn are_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|message| message.split(' ').collect::<Vec<_>>());
    let is_same = |(one, other): (&&str, &&str)| one == other || one.contains(GAP) || other.contains(GAP);
    one.len() == other.len() && one.iter().zip(&other).all(is_same)
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.message.as_str(), self.ending == Exit::Code(0).to_string()) {
            ("", _) => f.write_str(&self.ending)?,
            (message, _) if self.is_difference => write!(f, "the outputs differ: {message}")?,
            (message, true) => write!(f, "\"{message}\"")?,
            (message, false) => write!(f, "{} with \"{message}\"", self.ending)?,
        }
        self.frames.first().map_or(Ok(()), |frame| write!(f, " in {frame}"))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::judge::Observation;
    use crate::{Case, File};

    fn failure(document: &str, printed: &str) -> Failure {
        let seen = Observation { stderr: printed.into(), ..Observation::new(Exit::Code(1), Duration::ZERO) };
        Failure::of(&Evidence::new(&seen, &Case::new(File::new("doc.xml", document))), &[])
    }

    fn exception(line: u32, function: &str, value: &str) -> Failure {
        let stack =
            format!("Traceback (most recent call last):\n  File \"/a/b.py\", line {line}, in {function}\n    f()");
        failure(&format!("<a b='{value}'/>"), &format!("{stack}\nValueError: bad number: '{value}'"))
    }

    #[test]
    fn the_place_counts_and_a_value_does_not() {
        assert!(exception(3, "size", "1pt").is_same(&exception(3, "size", "two words")));
        assert!(!exception(3, "size", "1pt").is_same(&exception(4, "size", "1pt")));
        assert!(exception(3, "size", "1pt").is_same_in_any_build(&exception(9, "size", "2em")));
        assert!(!exception(3, "size", "1pt").is_same_in_any_build(&exception(3, "width", "1pt")));
    }

    #[test]
    fn without_a_place_the_programs_own_words_count() {
        let unknown = |name: &str| failure(&format!("<{name}/>"), &format!("doc.xml:1: error: unknown tag {name}"));
        assert!(unknown("blink").is_same(&unknown("marquee")));
        assert!(!unknown("blink").is_same(&failure("<blink/>", "doc.xml:1: error: empty tag blink")));
    }
}
