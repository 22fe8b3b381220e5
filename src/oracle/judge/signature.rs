//! What makes two failures the same one.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::message::Message;
use crate::oracle::backend::{Exit, Observation};
use crate::oracle::signal;

/// How a run ended and what it said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub exit: Exit,
    pub message: Option<Message>,
}

impl Signature {
    pub fn of(seen: &Observation) -> Self {
        let stderr = || String::from_utf8_lossy(&seen.stderr);
        let message = match (&seen.failure, seen.exit) {
            (Some(failure), _) => Some(Message::new(failure)),
            (None, Exit::Code(0) | Exit::TimedOut | Exit::OutOfMemory | Exit::Cancelled) => None,
            // A crash cuts a program short, so its last words are chance.
            (None, exit) if signal_of(exit).is_some() => Message::first_error(&stderr()),
            (None, _) => Message::first_error(&stderr()).or_else(|| Message::last_words(&stderr())),
        };
        Self { exit: seen.exit, message }
    }

    /// Whether `other` is this failure again.
    pub fn covers(&self, other: &Self) -> bool {
        self.exit == other.exit
            && match (&self.message, &other.message) {
                (Some(ours), Some(theirs)) => ours.covers(theirs),
                (ours, theirs) => ours == theirs,
            }
    }

    pub fn is_signal(&self) -> bool {
        signal_of(self.exit).is_some()
    }

    /// Whether the program is at fault whatever its input was.
    pub fn is_crash(&self) -> bool {
        signal_of(self.exit).is_some_and(signal::is_crash)
            || self.message.as_ref().is_some_and(Message::is_from_sanitizer)
    }
}

/// The signal that ended a run, be it the command's own or one that a shell passes on.
pub(super) fn signal_of(exit: Exit) -> Option<i32> {
    match exit {
        Exit::Signal(number) => Some(number),
        Exit::Code(code) => signal::from_shell_code(code),
        _ => None,
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.message, self.exit) {
            (Some(message), Exit::Code(0)) => write!(f, "\"{message}\""),
            (Some(message), exit) => write!(f, "{exit} with \"{message}\""),
            (None, exit) => exit.fmt(f),
        }
    }
}
