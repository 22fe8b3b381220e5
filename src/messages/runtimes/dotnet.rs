//! The stack traces of .NET, in which the innermost exception's frames come first.

use super::{fault_at, leading, of_chain};
use crate::messages::{Frame, Message};

/// How far below an exception's first line its stack may start.
const LONGEST_MESSAGE: usize = 50;

regex!(THROWN, r"^(?:Unhandled [Ee]xception[.:] )?((?:[A-Z][0-9A-Za-z_]*\.)+[0-9A-Za-z_`]*Exception(?::.*)?)$");
regex!(FRAME, r"^\s+at ([^\s(]+) ?\(.*?\)(?: in (.*):line ([0-9]+))?");
regex!(RUNTIME, r"^(?:System\.(?:Runtime|Threading|Linq|Collections|Number|Int|ThrowHelper)|Microsoft\.)");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let mut chain = vec![fault_at(lines, 0, THROWN.captures(lines[0])?.get(1)?.as_str())];
    let start = lines.iter().take(LONGEST_MESSAGE).position(|line| FRAME.is_match(line))?;
    chain.extend((1..start).filter_map(|at| Some(fault_at(lines, at, lines[at].strip_prefix(" ---> ")?))));
    let end = start + leading(&lines[start..], |line| line.starts_with(' ') || line.starts_with("--- End of"));
    let mut owner = chain.len() - 1;
    for line in &lines[start..end] {
        if line.contains("--- End of inner exception") {
            owner = owner.saturating_sub(1);
        } else if let Some(found) = FRAME.captures(line).filter(|found| !RUNTIME.is_match(&found[1])) {
            let [file, position] = [2, 3].map(|group| found.get(group).map_or("", |it| it.as_str()));
            chain[owner].frames.push(Frame::new(&found[1], file, position));
        }
    }
    Some((of_chain(chain)?, end))
}
