//! The reports of ASan, MSan, LSan, TSan and UBSan, with or without symbols.

use super::native;
use crate::messages::{Fault, Frame, Message, Severity};

regex!(REPORT, r"(ERROR|WARNING): ([A-Za-z]+Sanitizer): (.*?)(?: on .*| \(.*|: .*| of 0x.*| 0x.*|$)");
regex!(UNDEFINED, r"^(\S+?):([0-9]+)(?::[0-9]+)?: (runtime error: .*)");
// A program without debugging information has a binary and an offset in place of a line.
regex!(UNDEFINED_IN_BINARY, r"^\(?(\S+)\+(0x[0-9a-f]+)\)?: (runtime error: .*)");
regex!(NUMBER, r"-?(?:0x[0-9a-f]+|(?-u:\b)[0-9][0-9.e+]*)");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    if let Some(found) = UNDEFINED.captures(lines[0]).or_else(|| UNDEFINED_IN_BINARY.captures(lines[0])) {
        let (mut frames, length) = native::stack(&lines[1..], 0);
        if frames.is_empty() {
            frames.push(Frame::new("", &found[1], &found[2]));
        }
        // The operands are computed from the case, and the place already tells the faults apart.
        let fault = Fault::new(&NUMBER.replace_all(&found[3], "0"), frames);
        return Some((Message::new(Severity::Recoverable, fault), 1 + length));
    }
    let found = REPORT.captures(lines[0])?;
    let summary = lines.iter().position(|line| line.starts_with("SUMMARY: "));
    let (frames, length) = native::stack(&lines[1..summary.unwrap_or(lines.len())], native::LONGEST_GAP);
    let severity =
        if &found[2] == "ThreadSanitizer" && &found[1] == "WARNING" { Severity::Recoverable } else { Severity::Crash };
    let fault = Fault::new(&format!("{}: {}", &found[2], &found[3]), frames);
    Some((Message::new(severity, fault), summary.unwrap_or(length) + 1))
}
