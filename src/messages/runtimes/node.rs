//! Node's stack traces. An uncaught exception comes after the source line that threw it.

use super::{fault_at, leading, of_chain};
use crate::messages::{Frame, Message};

/// How far below an error's first line its stack may start.
const LONGEST_MESSAGE: usize = 50;

regex!(SOURCE_PLACE, r"^(\S.*):([0-9]+)$");
regex!(THROWN, r"^(?:Uncaught )?[0-9A-Za-z_$.]*(?:Error|Exception)(?: \[[0-9A-Za-z_]+\])?(?::|$)");
regex!(FRAME, r"^\s+at (?:async )?(?:(.*?) \()?([^()]+?):([0-9]+):([0-9]+)\)?(?: \{)?$");
// Code that is evaluated from a string has no file, and is most often a part of the case.
regex!(RUNTIME, r"^(?:node:|internal/|evalmachine\.|<anonymous>|about:|\[eval\]-wrapper)");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let marks_source =
        lines.get(2).is_some_and(|line| line.contains('^') && line.trim_matches([' ', '\t', '^']).is_empty());
    let source = SOURCE_PLACE.captures(lines[0]).filter(|_| marks_source);
    let message_at = match &source {
        Some(_) => 3 + leading(&lines[3..], str::is_empty),
        None => THROWN.is_match(lines[0]).then_some(0)?,
    };
    let mut chain = vec![fault_at(lines, message_at, lines.get(message_at)?)];
    let mut following = lines[message_at + 1..].iter().take(LONGEST_MESSAGE).take_while(|line| !THROWN.is_match(line));
    let Some(gap) = following.position(|line| FRAME.is_match(line) || line.starts_with("    at ")) else {
        // Whatever is thrown that is not an `Error` has no stack, so the source line is its place.
        let source = source?;
        chain[0].frames.push(Frame::new("", &source[1], &source[2]));
        return Some((of_chain(chain)?, message_at + 1));
    };
    let stack_at = message_at + 1 + gap;
    let end = stack_at + leading(&lines[stack_at..], |line| line.starts_with(' ') || line == "}");
    for at in stack_at..end {
        match lines[at].trim_start().strip_prefix("[cause]: ") {
            Some(cause) => chain.push(fault_at(lines, at, cause)),
            None => chain.last_mut()?.frames.extend(frame(lines[at])),
        }
    }
    Some((of_chain(chain)?, end))
}

fn frame(line: &str) -> Option<Frame> {
    let found = FRAME.captures(line).filter(|found| !RUNTIME.is_match(&found[2]) && !line.contains("eval at "))?;
    // In minified code, many functions share a line.
    Some(Frame::new(found.get(1).map_or("", |name| name.as_str()), &found[2], &format!("{}:{}", &found[3], &found[4])))
}
