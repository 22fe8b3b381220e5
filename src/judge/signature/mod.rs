//! What makes two failures the same one: how the run ended, the message, and the place in the program.
//!
//! The input's messages are made general, as *symptoms*, and the messages of each later run are held against them.

mod backtrace;
mod evidence;
mod failure;
mod known_errors;
mod origin;
mod pattern;
mod place;
mod rules;
mod symptom;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use self::backtrace::Backtrace;
pub(crate) use self::evidence::{Evidence, has_sanitizer_report};
pub(crate) use self::failure::Failure;
pub(crate) use self::known_errors::KnownErrors;
pub(crate) use self::rules::Signature;
use super::signal;
use crate::judge::Exit;
use crate::messages::Severity;

/// What a program calls the failure of a run that a sanitizer complained of, and that went on.
pub(crate) const SANITIZER_REPORT: &str = "a sanitizer reports an error";

impl Signature {
    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn is_signal(&self) -> bool {
        signal::of_exit(self.exit).is_some()
    }

    pub fn has_message(&self) -> bool {
        self.wanted().is_some()
    }

    /// Whether it is an error or an exception, and so not a script's way of saying "not interesting".
    pub fn is_error(&self) -> bool {
        self.wanted().is_some_and(|symptom| symptom.severity > Severity::Remark)
    }

    /// Whether it has a message, and neither that nor a place tells it from other errors.
    pub fn is_vague(&self) -> bool {
        self.wanted().is_some_and(|symptom| symptom.is_vague())
    }

    /// Whether it is a crash, and its output does not say where in the program.
    pub fn lacks_place(&self) -> bool {
        self.is_crash() && !self.wanted().is_some_and(|symptom| symptom.has_place())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.wanted(), self.exit) {
            (Some(message), Exit::Code(0)) => message.fmt(f),
            (Some(message), exit) => write!(f, "{exit} with {message}"),
            (None, exit) => exit.fmt(f),
        }
    }
}
