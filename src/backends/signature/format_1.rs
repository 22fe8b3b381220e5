//! How failures were told apart in saved state of format 1. A reduction that is resumed from such
//! state keeps these rules, since its verdicts rest on them. Nothing here may change.

use std::fmt;

use regex::Captures;
use serde::{Deserialize, Serialize};

use crate::backends::backend::{Exit, Observation};
use crate::backends::signal;

/// Stands for whatever was left out.
const GAP: &str = "…";
/// Stands for a quotation in [`Message::shape`].
const SLOT: char = '\0';
/// Minified documents make for very long lines, whose start says enough.
const LONGEST_LINE: usize = 2000;
/// Enough to tell two bugs apart, and few enough to let the path to the bug change.
const SANITIZER_FRAMES: usize = 2;

regex!(
    ERROR_WORD,
    r"(?i-u)error\b|exception\b|\b(fatal|panic|assert|abort|fail(ed|s|ure)\b|terminate called|segmentation fault|crash|double free|corrupt|(stack|buffer) (smashing|overflow)|out of memory|(free|alloc|chunk)\(\): )"
);
regex!(NO_ERRORS, r"(?i-u)\b(0|no) (error|failure|failed)");
regex!(WARNING_WORD, r"(?i-u)\bwarn(ing)?\b");
regex!(SANITIZER, r"(?-u)(?:ERROR|WARNING): (\w+Sanitizer): ([\w-]+)");
regex!(FRAME, r"(?m)^\s*#[0-9]+ (?:0x[0-9a-f]+ in )?([^\s(]+)");
// libxslt and Saxon say where on one line, and what on the next.
regex!(
    PLACE_ONLY,
    r"^((?:runtime|compilation) error)(?:: (?:file|element) .*)?$|^((?:[A-Z][a-z]+ e|E)rror) (?:at|in|on|near|evaluating) .*line [0-9]+.*$"
);
regex!(QUOTATION, r#"(^|[^\p{L}\p{N}])(?:'(.*?)'|"(.*?)"|`(.*?)['`]|‘(.*?)’|“(.*?)”)($|[^\p{L}\p{N}'"\]/])"#);
regex!(NAME, r"^(?:Q?\{[^{}]*\})?([$@]?[\p{L}_][\p{L}\p{N}_.:-]*)$");
regex!(PATH, r"[^\s\x00(\[<]*/[^\s\x00:,)\]>]*|[^\s\x00(\[<:]+\.(?i:xml|xslt?|xsd|x?html?|svg|dtd|css|js)(?-u:\b)");
regex!(ASIDE, r"\([^()\x00]*\)|\{[^{}\x00]*\}");
regex!(
    NUMBER,
    r"(?-u)((?i:code|error|errno|status)[ :=#]*[0-9]+\b)|\b(?:0x[0-9a-fA-F]+|[0-9a-f]{8,}|[0-9]+(?:\.[0-9]+)?[mun]?s?)\b"
);
regex!(GAPS, r"…(?:[\s:,.T-]*…)+");

regex!(
    BROWSER_ASSERTION,
    concat!(
        r"(?m)(Assertion failure: .*?), at \S+$|Hit (MOZ_CRASH\(.*\)) at \S+$|panicked at \S+\n(.*)",
        r"|:FATAL:\S+\] (.*)|^# ((?:Debug check|Check) failed.*|Fatal (?:process|JavaScript) .*)|(V8 \w+ OOM)"
    )
);
regex!(THROWN, r"(?m)^((?:[a-z]\w*\.)+\w+(?:Exception|Error)\b.*)(?:\n\s+at (?:\S+/)?([\w.$<>]+))?");

/// How a run ended and what it said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    pub(super) exit: Exit,
    pub(super) message: Option<Message>,
}

impl Signature {
    /// Whether `seen` is this failure again.
    pub(super) fn covers(&self, seen: &Observation) -> bool {
        let stderr = String::from_utf8_lossy(&seen.stderr);
        let is_ours = |theirs: Option<Message>| match (&self.message, &theirs) {
            (Some(ours), Some(theirs)) => ours.covers(theirs),
            (ours, theirs) => ours == theirs,
        };
        // A sanitizer's report on a processor was read as that of any command.
        let failure = seen.failure.as_ref().filter(|failure| *failure != super::SANITIZER_REPORT);
        self.exit == seen.exit
            && match (failure, seen.exit) {
                (Some(failure), _)
                    if failure.starts_with("the content process") || failure.starts_with("the browser") =>
                {
                    let detail = browser_crash(&stderr).map(|detail| format!(": {detail}")).unwrap_or_default();
                    is_ours(Some(Message::new(&format!("{failure}{detail}"))))
                }
                (Some(failure), _) => is_ours(Some(Message::new(failure))),
                (None, Exit::Code(0) | Exit::TimedOut | Exit::OutOfMemory | Exit::Cancelled) => is_ours(None),
                (None, exit) if signal::of_exit(exit).is_some() => is_ours(Message::first_error(&stderr)),
                (None, _) => {
                    is_ours(Message::first_error(&stderr).or_else(|| Message::last_words(&stderr)))
                        || thrown_in_processor(&stderr).is_some_and(|thrown| is_ours(Some(thrown)))
                }
            }
    }
}

fn browser_crash(log: &str) -> Option<String> {
    if let Some(found) = BROWSER_ASSERTION.captures(log) {
        return Some(found.extract::<1>().1[0].replace('(', "[").replace(')', "]"));
    }
    Message::first_error(log).filter(Message::is_from_sanitizer).map(|report| report.to_string())
}

fn thrown_in_processor(stderr: &str) -> Option<Message> {
    let found = THROWN.captures(stderr)?;
    let place = found.get(2).filter(|_| !found[1].contains("StackOverflow") && !found[1].contains("OutOfMemory"));
    Some(Message::new(
        &place.map_or_else(|| found[1].to_owned(), |place| format!("{} in {}", &found[1], place.as_str())),
    ))
}

/// An error message in general form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Message {
    shape: String,
    /// For each quotation, the name that it was, unless it was more than a name.
    names: Vec<Option<String>>,
}

impl Message {
    /// Generalises one message: paths, numbers, asides in brackets and quoted expressions go.
    fn new(text: &str) -> Self {
        let text: String = text.chars().take(LONGEST_LINE).filter(|&c| c != SLOT).collect();
        let (mut shape, mut names, mut rest) = (String::new(), Vec::new(), text.as_str());
        while let Some(found) = QUOTATION.captures(rest) {
            let quoted = (2..=6).find_map(|group| found.get(group)).map_or("", |quoted| quoted.as_str());
            names.push(
                NAME.captures(quoted)
                    .filter(|_| !PATH.is_match(quoted) || quoted.contains('}'))
                    .map(|name| name[1].to_owned()),
            );
            shape.push_str(&rest[..found.get(1).map_or(0, |before| before.end())]);
            shape.push(SLOT);
            rest = &rest[found.get(7).map_or(rest.len(), |after| after.start())..];
        }
        shape.push_str(rest);
        while ASIDE.is_match(&shape) {
            shape = ASIDE.replace_all(&shape, GAP).into_owned();
        }
        let shape = PATH.replace_all(&shape, GAP);
        let shape = NUMBER
            .replace_all(&shape, |found: &Captures<'_>| found.get(1).map_or(GAP, |code| code.as_str()).to_owned());
        let shape = GAPS.replace_all(&shape, GAP).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { shape: shape.trim_start_matches(['…', ':', ' ']).trim_end_matches(['…', ' ']).to_owned(), names }
    }

    /// The first thing in `output` that calls itself an error.
    fn first_error(output: &str) -> Option<Self> {
        if let Some(report) = SANITIZER.captures(output) {
            let frames = FRAME.captures_iter(&output[report.get_match().end()..]).map(|frame| frame[1].to_owned());
            // Where the stack ends is chance.
            let count = if &report[2] == "stack-overflow" { 0 } else { SANITIZER_FRAMES };
            let frames = frames.filter(|name| !name.starts_with("__") && !name.starts_with("0x")).take(count);
            let shape =
                frames.fold(format!("{}: {}", &report[1], &report[2]), |text, frame| format!("{text} in {frame}"));
            return Some(Self { shape, names: Vec::new() });
        }
        let mut lines = output.lines().filter(|line| !line.trim().is_empty());
        while let Some(line) = lines.next() {
            if line.starts_with("Traceback (most recent call last)") {
                return lines.find(|line| !line.starts_with(' ')).map(Self::new);
            }
            if !is_error(line) {
                continue;
            }
            let line = line.trim();
            let place = PLACE_ONLY.captures(line).and_then(|found| found.get(1).or(found.get(2)));
            let heading = place.map(|kind| kind.as_str()).or(line.strip_suffix(':'));
            return Some(match heading.zip(lines.next()) {
                Some((heading, detail)) => Self::new(&format!("{heading}: {}", detail.trim())),
                None => Self::new(line),
            });
        }
        None
    }

    /// The last line of `output` that is no warning: what a program says as it gives up.
    fn last_words(output: &str) -> Option<Self> {
        let is_statement = |line: &&str| line.starts_with(|c: char| !c.is_whitespace()) && !WARNING_WORD.is_match(line);
        output.lines().rfind(is_statement).map(Self::new).filter(|message| message.shape.contains(char::is_alphabetic))
    }

    /// Whether `other` is this message again. An expression may have shrunk to a name.
    fn covers(&self, other: &Self) -> bool {
        self.shape == other.shape
            && self.names.iter().zip(&other.names).all(|(ours, theirs)| ours.is_none() || ours == theirs)
    }

    fn is_from_sanitizer(&self) -> bool {
        self.shape.contains("Sanitizer: ")
    }
}

fn is_error(line: &str) -> bool {
    if !ERROR_WORD.is_match(line) || NO_ERRORS.is_match(line) {
        return false;
    }
    // A file may be called `crash.xml`.
    let line = PATH.replace_all(line, GAP);
    ERROR_WORD.find(&line).is_some_and(|word| !WARNING_WORD.is_match(&line[..word.start()]))
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.names.iter();
        for (index, text) in self.shape.split(SLOT).enumerate() {
            if index > 0 {
                write!(f, "'{}'", names.next().and_then(Option::as_deref).unwrap_or(GAP))?;
            }
            f.write_str(text)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(output: &str) -> Message {
        Message::first_error(output).unwrap_or_else(|| panic!("no error in {output}"))
    }

    #[test]
    fn finds_the_error_among_other_lines() {
        for (output, expected) in [
            (
                "XSLT warning: no error here\n*** buffer overflow detected ***: terminated",
                "*** buffer overflow detected ***: terminated",
            ),
            ("reading crash.xml\n0 errors so far\nfree(): invalid pointer", "free…: invalid pointer"),
            (
                "runtime error: file a.xsl line 3 element if\nVariable 'x' is unknown.",
                "runtime error: Variable 'x' is unknown.",
            ),
            ("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'", "KeyError: 'id'"),
            (
                "==7==ERROR: AddressSanitizer: heap-use-after-free on 0x60\n #0 0x4f in __asan_memcpy\n #1 0x5f in copy a.c:3\n #2 0x6f in main",
                "AddressSanitizer: heap-use-after-free in copy in main",
            ),
        ] {
            assert_eq!(first(output).to_string(), expected);
        }
    }

    #[test]
    fn what_changes_as_a_document_shrinks_does_not_count() {
        for (before, after) in [
            ("/home/a/doc.xml:120: parser error : bad at 0x7ffd12", "doc.xml:1: parser error : bad at 0x55aa"),
            ("error: cannot evaluate 'a[@b = 1]/c'", "error: cannot evaluate 'c'"),
            ("Error in f (line 30, column 2): gave up after 12ms", "Error in f (line 1, column 80): gave up after 3ms"),
        ] {
            assert!(first(before).covers(&first(after)), "{before}");
        }
    }

    #[test]
    fn names_codes_and_words_do_count() {
        for (before, after) in [
            ("error: no variable 'total'", "error: no variable 'count'"),
            ("Error XPST0003 in a.xsl", "Error XPST0008 in a.xsl"),
            ("failed with code 12", "failed with code 13"),
            ("error: unknown key", "error: unknown mode"),
        ] {
            assert!(!first(before).covers(&first(after)), "{before}");
        }
    }
}
