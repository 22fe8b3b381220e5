//! Rust's panics, with or without `RUST_BACKTRACE`.

use super::{fault_at, leading};
use crate::messages::{Frame, Message, Severity};

/// How far below a panic's first line its backtrace may start.
const LONGEST_MESSAGE: usize = 50;

// Before Rust 1.73 the message stood in quotes before the place.
regex!(PANIC, r"panicked at (?:'(.*)', )?(\S+?):([0-9]+):[0-9]+:?$");
regex!(FUNCTION, r"^\s+[0-9]+: +(?:0x[0-9a-f]+ - )?(.*)");
regex!(SOURCE, r"^\s+at (.*?):([0-9]+)");
// A full backtrace has a hash after the name of each crate or function.
regex!(HASH, r"\[[0-9a-f]{8,}\]|::h[0-9a-f]{16}$");
regex!(
    RUNTIME,
    r"^<?&?(?:dyn )?(?:std|core|alloc|__rustc)::| as (?:std|core)::(?:ops|fmt|panic)|^(?:<unknown>|rust_begin_unwind|__rust|__libc|_start|main$)"
);

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let panic = PANIC.captures(lines[0])?;
    let (message_at, message) = match panic.get(1) {
        Some(message) => (0, message.as_str()),
        None => (1, *lines.get(1)?),
    };
    let mut fault = fault_at(lines, message_at, &format!("panic: {message}"));
    let mut end = message_at + 1;
    if let Some(gap) = lines[end..].iter().take(LONGEST_MESSAGE).position(|line| *line == "stack backtrace:") {
        let start = end + gap + 1;
        end = start + leading(&lines[start..], |line| line.starts_with(' '));
        fault.frames = (start..end).filter_map(|at| frame(lines[at], lines.get(at + 1).unwrap_or(&""))).collect();
    }
    // A backtrace without debugging information has no lines, and the panic always has one.
    if fault.frames.first().is_none_or(|frame| frame.position != panic[3]) {
        fault.frames.insert(0, Frame::new("", &panic[2], &panic[3]));
    }
    Some((Message::new(Severity::Crash, fault), end))
}

fn frame(line: &str, next_line: &str) -> Option<Frame> {
    let function = HASH.replace_all(FUNCTION.captures(line)?.get(1)?.as_str(), "");
    if RUNTIME.is_match(&function) {
        return None;
    }
    let [file, position] = SOURCE.captures(next_line).map_or(["", ""], |found| found.extract().1);
    Some(Frame::new(&function, file, position))
}
