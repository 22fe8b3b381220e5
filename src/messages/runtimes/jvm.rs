//! The JVM's stack traces, with their chains of `Caused by`.

use super::{fault_at, of_chain};
use crate::messages::{Fault, Frame, Message};

/// How far below an exception's first line its stack may start.
const LONGEST_MESSAGE: usize = 50;

regex!(UNCAUGHT, r#"^Exception in thread ".*?" (.*)"#);
regex!(THROWN, r"^(?:[a-z][0-9A-Za-z_]*\.)+[A-Z][0-9A-Za-z_$]*(?:Exception|Error|Throwable)(?::|$)");
regex!(FRAME, r"^\tat (?:(\S*)/)?([^\s(/]+)\(([^:)]*):?([0-9]*)\)");
// XSLTC compiles a stylesheet into the module `jdk.translet`, so those frames change with the case.
regex!(RUNTIME, r"^(?:java|javax|jdk|sun|kotlin|scala)\.|^die\.verwandlung\.|\$Lambda");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let uncaught = UNCAUGHT.captures(lines[0]).and_then(|found| found.get(1)).map(|message| message.as_str());
    let message = uncaught.or(THROWN.is_match(lines[0]).then_some(lines[0]))?;
    let mut chain: Vec<Fault> = vec![fault_at(lines, 0, message)];
    let mut at = start_of_stack(lines, 0);
    while let Some(line) = lines.get(at) {
        if let Some(cause) = line.strip_prefix("Caused by: ") {
            chain.push(fault_at(lines, at, cause));
            at = start_of_stack(lines, at);
        } else if line.starts_with('\t') {
            chain.last_mut()?.frames.extend(frame(line));
            at += 1;
        } else {
            break;
        }
    }
    Some((of_chain(chain)?, at))
}

/// Skips the further lines of a message that starts at `at`.
fn start_of_stack(lines: &[&str], at: usize) -> usize {
    let is_another = |line: &str| UNCAUGHT.is_match(line) || THROWN.is_match(line) || line.starts_with("Caused by: ");
    let mut following = lines[at + 1..].iter().take(LONGEST_MESSAGE).take_while(|line| !is_another(line));
    at + 1 + following.position(|line| line.starts_with("\tat ")).unwrap_or(0)
}

fn frame(line: &str) -> Option<Frame> {
    let found = FRAME.captures(line)?;
    let is_translet = found.get(1).is_some_and(|module| module.as_str() == "jdk.translet");
    (!is_translet && !RUNTIME.is_match(&found[2])).then(|| Frame::new(&found[2], &found[3], &found[4]))
}
