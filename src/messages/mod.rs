//! The one reader of what a program prints. It turns output into a list of messages.
//!
//! All knowledge of how programs word things lives here. The signature of a failure, the place that the search starts
//! from, the health of a run and what a rejection teaches all work on these messages.

/// Defines a pattern that is compiled when it is first used.
macro_rules! regex {
    ($name:ident, $pattern:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
    };
}

mod meaning;
mod place;
mod reading;
pub(crate) mod runtimes;

use serde::{Deserialize, Serialize};

pub(crate) use self::place::Place;
pub(crate) use self::reading::read;

/// How surely a message is what ended the run. The surest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Severity {
    /// A line that calls itself a warning, or that only counts the errors.
    Warning,
    /// Any other line, since an error in another human language has none of the words that we know.
    Remark,
    /// A line that calls itself an error.
    Error,
    /// A sanitizer's report after which the program may go on.
    Recoverable,
    /// An exception with its stack. A program may also log one and go on.
    Exception,
    /// An assertion, a panic or a sanitizer's fatal report.
    Crash,
}

/// One entry of a stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// Empty without symbols.
    pub function: String,
    /// A source file, or a binary.
    pub file: String,
    /// A line of that file, or an offset such as `0x2b29`.
    pub position: String,
}

impl Frame {
    pub fn new(function: &str, file: &str, position: &str) -> Self {
        Self { function: function.to_owned(), file: file.to_owned(), position: position.to_owned() }
    }
}

/// A sentence of the program's, and the stack that came with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub text: String,
    /// The innermost first, less those of the runtime.
    pub frames: Vec<Frame>,
    /// The line after the sentence, which tells whether an echo of the document goes on there.
    pub next_line: String,
    /// The further lines of the sentence.
    pub details: Vec<String>,
}

impl Fault {
    pub fn new(text: &str, frames: Vec<Frame>) -> Self {
        Self { text: text.trim().to_owned(), frames, ..Self::default() }
    }
}

/// One error, warning or exception that a program has printed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub severity: Severity,
    pub fault: Fault,
    /// The root of a chain of exceptions.
    pub cause: Option<Fault>,
    /// Its lines as they were printed, with the indented ones after it. A line that quotes the document is left out.
    #[serde(skip)]
    pub lines: Vec<String>,
}

impl Message {
    pub fn new(severity: Severity, fault: Fault) -> Self {
        Self { severity, fault, cause: None, lines: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.fault.text
    }

    pub fn is_error(&self) -> bool {
        self.severity >= Severity::Error
    }

    /// The text without its numbers, which change with any edit.
    pub fn without_numbers(&self) -> String {
        self.text().replace(|c: char| c.is_ascii_digit(), "")
    }

    /// The first of its lines that one of the user's `patterns` matches.
    pub fn line_matching(&self, patterns: &[regex::bytes::Regex]) -> Option<&str> {
        let is_wanted = |line: &&String| patterns.iter().any(|pattern| pattern.is_match(line.as_bytes()));
        self.lines.iter().find(is_wanted).map(|line| line.trim())
    }
}

/// The index of the message that matters: the first that one of the user's `patterns` matches, or else the first error.
pub(crate) fn main_one(messages: &[Message], patterns: &[regex::bytes::Regex]) -> Option<usize> {
    let matching = messages.iter().position(|message| message.line_matching(patterns).is_some());
    matching.or_else(|| messages.iter().position(Message::is_error))
}

/// The stack of the first of a page's messages that one of `patterns` matches, and that has a stack.
pub(crate) fn stack_in_page(messages: &[Message], patterns: &[regex::bytes::Regex]) -> Vec<(Place, String)> {
    let matching = messages.iter().filter(|message| message.line_matching(patterns).is_some());
    matching.map(Message::stack_in_page).find(|stack| !stack.is_empty()).unwrap_or_default()
}

/// The messages that are not among `known`, whatever their numbers.
pub(crate) fn new_ones(messages: Vec<Message>, known: &[Message]) -> Vec<Message> {
    let known: rustc_hash::FxHashSet<String> = known.iter().map(Message::without_numbers).collect();
    messages.into_iter().filter(|message| !known.contains(&message.without_numbers())).collect()
}

/// The index of the message that most likely ended a run, given the severity of each.
///
/// Later errors and reports follow from the first. An exception or a plain line that something
/// comes after did not end the run.
pub(crate) fn decisive(severities: impl Iterator<Item = Severity> + Clone) -> Option<usize> {
    let highest = severities.clone().max()?;
    let mut peers = severities.enumerate().filter(|&(_, severity)| severity == highest).map(|(index, _)| index);
    if matches!(highest, Severity::Exception | Severity::Remark) { peers.last() } else { peers.next() }
}

/// A message's text, cut short for a sentence of our own. A file is named without its folders.
pub(crate) fn in_short(text: &str) -> String {
    /// In characters.
    const LONGEST: usize = 200;
    regex!(FOLDERS, r"(^|[\s(\x22'])(?:file://)?(?:/[^\s/\x22']+)+/([^\s/]+\.[A-Za-z]{1,5}(?-u:\b))");
    let text = FOLDERS.replace_all(text, "$1$2");
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into_owned(),
    }
}
