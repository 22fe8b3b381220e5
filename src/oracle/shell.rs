//! Words for a POSIX shell.

use std::ffi::OsStr;
use std::fmt::Write;

/// Joins words into a line that a shell reads back as the same words.
pub(crate) fn join<W: AsRef<OsStr>>(words: impl IntoIterator<Item = W>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Quotes a word, if it needs that, with no control character in the result.
pub(crate) fn quote(word: &OsStr) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=:,./@%".contains(c);
    match word.to_str() {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        Some(text) if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => {
            let mut quoted = String::from("$'");
            for &byte in word.as_encoded_bytes() {
                match byte {
                    b'\n' => quoted.push_str(r"\n"),
                    b'\'' | b'\\' => quoted.extend(['\\', char::from(byte)]),
                    b' '..=b'~' => quoted.push(char::from(byte)),
                    _ => drop(write!(quoted, "\\{byte:03o}")),
                }
            }
            quoted + "'"
        }
    }
}

/// The quotes that are open at some point of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    None,
    Single,
    Double,
}

impl Quoting {
    /// The quotes that are open after `script`.
    pub fn after(script: &[u8]) -> Self {
        // A command substitution starts afresh, even within double quotes.
        let mut outer = Vec::new();
        let mut open = Self::None;
        let mut bytes = script.iter().peekable();
        while let Some(byte) = bytes.next() {
            match (open, byte) {
                (Self::Single, b'\'') | (Self::Double, b'"') => open = Self::None,
                (Self::Single, _) => {}
                (_, b'\\') => drop(bytes.next()),
                (_, b'$') if bytes.next_if_eq(&&b'(').is_some() => outer.push(std::mem::replace(&mut open, Self::None)),
                (Self::None, b'(') => outer.push(open),
                (Self::None, b')') => open = outer.pop().unwrap_or(open),
                (Self::None, b'\'') => open = Self::Single,
                (Self::None, b'"') => open = Self::Double,
                _ => {}
            }
        }
        open
    }

    /// Writes `text` so that, at such a point, it stays text and part of one word.
    pub fn escape(self, text: &[u8]) -> Vec<u8> {
        if text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-+./".contains(byte)) {
            return text.to_vec();
        }
        let quoted = text.split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&br"'\''"[..]);
        let (before, after) = match self {
            Self::None => ("'", "'"),
            Self::Single => ("", ""),
            Self::Double => ("\"'", "'\""),
        };
        [before.as_bytes(), &quoted, after.as_bytes()].concat()
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const AWKWARD: &str = "a b'c\"d$(echo e)`f`\\g;*";

    fn printed_by(script: &str) -> String {
        String::from_utf8(Command::new("bash").args(["-c", script]).output().unwrap().stdout).unwrap()
    }

    #[test]
    fn a_shell_reads_quoted_words_back() {
        for word in [AWKWARD, "", "plain.xml", "line\nbreak\x1b'"] {
            assert_eq!(printed_by(&join(["printf", "[%s]", word])), format!("[{word}]"));
        }
    }

    #[test]
    fn escaped_text_stays_text_in_any_quotes() {
        for (before, after) in [("", ""), ("'", "'"), ("\"", "\""), ("\"$(printf %s ", ")\"")] {
            let escaped = String::from_utf8(Quoting::after(before.as_bytes()).escape(AWKWARD.as_bytes())).unwrap();
            assert_eq!(printed_by(&format!("printf '[%s]' {before}{escaped}{after}")), format!("[{AWKWARD}]"));
        }
    }
}
