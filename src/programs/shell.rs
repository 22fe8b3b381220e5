//! Words for a POSIX shell.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

/// Joins words into a line that a shell reads back as the same words.
pub(crate) fn join<W: AsRef<OsStr>>(words: impl IntoIterator<Item = W>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Quotes a word, if it needs that, with no control character in the result.
pub(crate) fn quote(word: &OsStr) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=:,./@%".contains(c);
    match word.to_str() {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        Some(text) if !text.contains(is_unprintable) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => printed(word.as_encoded_bytes()),
    }
}

/// Quotes a word, and puts the value of a shell variable in the place of each `mark` in it.
pub(crate) fn quote_with_variable(word: &OsStr, mark: &str, variable: &str) -> String {
    let (mut parts, mut rest) = (Vec::new(), word.as_encoded_bytes());
    while let Some(at) = memchr::memmem::find(rest, mark.as_bytes()) {
        parts.push(&rest[..at]);
        rest = &rest[at + mark.len()..];
    }
    if parts.is_empty() {
        return quote(word);
    }
    parts.push(rest);
    let quote_part = |part: &[u8]| if part.is_empty() { String::new() } else { quote(OsStr::from_bytes(part)) };
    parts.into_iter().map(quote_part).collect::<Vec<_>>().join(&format!("\"${variable}\""))
}

/// Such a character could steer a terminal or reorder the line.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells bytes with `printf`, since not every shell knows `$'…'`.
fn printed(bytes: &[u8]) -> String {
    let line_breaks = bytes.iter().rev().take_while(|&&byte| byte == b'\n').count();
    let mut format = String::new();
    for &byte in &bytes[..bytes.len() - line_breaks] {
        let is_option = byte == b'-' && format.is_empty();
        match byte {
            b'\n' => format.push_str(r"\n"),
            b'\t' => format.push_str(r"\t"),
            b'\\' => format.push_str(r"\\"),
            b'%' => format.push_str("%%"),
            b'\'' => format.push_str(r"'\''"),
            // An interactive shell may expand `!` even here.
            b' '..=b'~' if byte != b'!' && !is_option => format.push(char::from(byte)),
            _ => drop(write!(format, "\\{byte:03o}")),
        }
    }
    // A command substitution loses the line breaks at its end. IFS starts as a space, a tab and a line break.
    format!("\"$(printf '{format}'){}\"", "${IFS#??}".repeat(line_breaks))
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
        String::from_utf8(Command::new("sh").args(["-c", script]).output().unwrap().stdout).unwrap()
    }

    #[test]
    fn a_shell_reads_quoted_words_back() {
        for word in [AWKWARD, "", "plain.xml", "line\nbreak\x1b'", "-%s\t\\n)\"!é\n\n", "\n"] {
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
