//! Ruby's backtraces, in which each cause follows the exception that wraps it.

use super::{fault_at, of_chain};
use crate::messages::{Frame, Message};

/// How far below an exception's first line its stack may start.
const LONGEST_MESSAGE: usize = 50;

regex!(RAISED, r"^(\S.*?):([0-9]+):in [`'](.*?)': (.*) \(([A-Z][0-9A-Za-z_:]*)\)$");
regex!(FRAME, r"^\tfrom (.*?):([0-9]+):in [`'](.*)'$");
regex!(STANDARD_LIBRARY, r"^<internal:|/lib/ruby/[0-9.]+/");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let (mut chain, mut at) = (Vec::new(), 0);
    while let Some(raised) = lines.get(at).and_then(|line| RAISED.captures(line)) {
        let mut fault = fault_at(lines, at, &format!("{}: {}", &raised[5], &raised[4]));
        fault.frames.push(Frame::new(&raised[3], &raised[1], &raised[2]));
        let mut following = lines[at + 1..].iter().take(LONGEST_MESSAGE).take_while(|line| !RAISED.is_match(line));
        at += 1 + following.position(|line| FRAME.is_match(line)).unwrap_or(0);
        while let Some(line) = lines.get(at).filter(|line| line.starts_with('\t')) {
            fault.frames.extend(FRAME.captures(line).map(|found| Frame::new(&found[3], &found[1], &found[2])));
            at += 1;
        }
        fault.frames.retain(|frame| !STANDARD_LIBRARY.is_match(&frame.file));
        chain.push(fault);
    }
    Some((of_chain(chain)?, at))
}
