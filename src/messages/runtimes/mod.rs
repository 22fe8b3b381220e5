//! One reader for each runtime's way of reporting a failure.

mod browsers;
mod c;
mod dotnet;
mod go;
mod jvm;
pub(crate) mod native;
mod node;
mod python;
mod ruby;
mod rust;
mod sanitizers;

use super::reading::details;
use super::{Fault, Message, Severity};

/// Reads a report that starts on the first of the lines, and says how many lines it has.
type Reader = fn(&[&str]) -> Option<(Message, usize)>;

const READERS: [Reader; 10] = [
    sanitizers::read,
    browsers::read,
    c::read,
    rust::read,
    go::read,
    python::read,
    jvm::read,
    dotnet::read,
    ruby::read,
    node::read,
];

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    READERS.iter().find_map(|reader| reader(lines))
}

/// How many of the first lines pass `test`.
fn leading(lines: &[&str], test: impl Fn(&str) -> bool) -> usize {
    lines.iter().take_while(|line| test(line)).count()
}

/// The message for a chain of exceptions, from the one that ended the run to its root cause.
fn of_chain(chain: Vec<Fault>) -> Option<Message> {
    let mut chain = chain.into_iter();
    let outermost = Message::new(Severity::Exception, chain.next()?);
    Some(Message { cause: chain.last(), ..outermost })
}

/// An exception's message, with the lines after it.
fn fault_at(lines: &[&str], at: usize, message: &str) -> Fault {
    let following = lines.get(at + 1..).unwrap_or_default();
    // An empty line may stand between a heading and what it introduces.
    let gap = usize::from(message.ends_with(':') && following.first().is_some_and(|line| line.trim().is_empty()));
    let (next_line, details) =
        (following.first().copied().unwrap_or_default(), details(following[gap..].iter().copied()));
    Fault { next_line: next_line.to_owned(), details, ..Fault::new(message, Vec::new()) }
}
