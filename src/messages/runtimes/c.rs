//! C's `assert`, and a C++ exception that nothing caught.

use super::fault_at;
use crate::messages::{Fault, Frame, Message, Severity};

// The C library translates this sentence, but not the names around it.
regex!(
    GLIBC,
    r"^(?:\S+: )?(?<file>[^\s:]+\.(?:c|cc|cpp|cxx|h|hh|hpp)):(?<line>[0-9]+): (?<function>.*?): (?<text>(?:Assertion|Zusicherung|[Ll][a'] ?asser).*)"
);
regex!(MUSL, r"^(?<text>Assertion failed: .*) \((?<file>[^\s:]+): (?<function>.*): (?<line>[0-9]+)\)$");
regex!(BSD, r"^(?<text>Assertion failed: .*), function (?<function>.*), file (?<file>.*), line (?<line>[0-9]+)\.$");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    if let Some(found) = [&GLIBC, &MUSL, &BSD].iter().find_map(|form| form.captures(lines[0])) {
        let frame = Frame::new(super::native::bare_name(&found["function"]), &found["file"], &found["line"]);
        return Some((Message::new(Severity::Crash, Fault::new(&found["text"], vec![frame])), 1));
    }
    if !lines[0].starts_with("terminate called ") {
        return None;
    }
    let what = lines.get(1).and_then(|line| line.trim_start().strip_prefix("what():"));
    let (message, length) = what.map_or((lines[0].to_owned(), 1), |what| (format!("{}: {}", lines[0], what.trim()), 2));
    Some((Message::new(Severity::Crash, fault_at(lines, length - 1, &message)), length))
}
