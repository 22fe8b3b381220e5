//! Go's panics and fatal errors. The goroutine that failed is printed first.

use super::{fault_at, leading};
use crate::messages::{Frame, Message, Severity};

/// How far below the first line the goroutine's stack may start.
const LONGEST_MESSAGE: usize = 50;

regex!(FUNCTION, r"^(.*)\([^()]*\)$");
regex!(SOURCE, r"^\t(.*?):([0-9]+)");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    if !lines[0].starts_with("panic: ") && !lines[0].starts_with("fatal error: ") {
        return None;
    }
    let start = 1 + lines.iter().take(LONGEST_MESSAGE).position(|line| line.starts_with("goroutine "))?;
    let end = start + leading(&lines[start..], |line| !line.is_empty());
    let frames = lines[start..end].windows(2).filter_map(|pair| frame(pair[0], pair[1])).collect();
    let fault = super::Fault { frames, ..fault_at(lines, 0, lines[0]) };
    // The stacks of the other goroutines follow, and nothing else does.
    Some((Message::new(Severity::Crash, fault), lines.len()))
}

fn frame(line: &str, next_line: &str) -> Option<Frame> {
    let (function, source) = (FUNCTION.captures(line)?, SOURCE.captures(next_line)?);
    let is_runtime = function[1].starts_with("runtime.") || &function[1] == "panic";
    (!is_runtime).then(|| Frame::new(&function[1], &source[1], &source[2]))
}
