//! CPython's tracebacks, which have the innermost frame and the final exception last.

use super::{fault_at, leading, of_chain};
use crate::messages::{Frame, Message};

const HEADING: &str = "Traceback (most recent call last):";
const LINKS: [&str; 2] = ["The above exception was the direct cause", "During handling of the above exception"];
/// How far below an exception's first line the next link of the chain is looked for.
const LONGEST_MESSAGE: usize = 50;

regex!(FRAME, r#"^\s+File "(.*)", line ([0-9]+)(?:, in (.*))?"#);
regex!(STANDARD_LIBRARY, r"^<frozen |/lib(?:64)?/python[0-9.]+/");
// The standard library's own parsers are among the programs that fail on documents.
regex!(PROGRAM, r"/(?:site|dist)-packages/|/python[0-9.]+/(?:xml|html)/");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let (mut chain, mut at, mut end) = (Vec::new(), 0, 0);
    while lines.get(at).is_some_and(|line| line.ends_with(HEADING)) {
        let message_at = at + 1 + leading(&lines[at + 1..], |line| line.starts_with(' '));
        let mut fault = fault_at(lines, message_at, lines.get(message_at)?);
        fault.frames = lines[at..message_at].iter().rev().filter_map(|line| frame(line)).collect();
        chain.insert(0, fault);
        end = message_at + 1;
        let mut following = lines[end..].iter().take(LONGEST_MESSAGE).take_while(|line| !line.ends_with(HEADING));
        let Some(link) = following.position(|line| LINKS.iter().any(|link| line.starts_with(link))) else { break };
        // An empty line stands between the link and the next heading.
        at = end + link + 2;
    }
    Some((of_chain(chain)?, end))
}

fn frame(line: &str) -> Option<Frame> {
    let found = FRAME.captures(line)?;
    let is_runtime = STANDARD_LIBRARY.is_match(&found[1]) && !PROGRAM.is_match(&found[1]);
    (!is_runtime).then(|| Frame::new(found.get(3).map_or("", |name| name.as_str()), &found[1], &found[2]))
}
