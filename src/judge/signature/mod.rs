//! What makes two failures the same one: how the run ended, the message, and the place in the program.
//!
//! A run's output is read into *findings*. Those of the input are made general, as *symptoms*, and
//! the findings of each later run are held against them.

/// Defines a pattern that is compiled when it is first used.
macro_rules! regex {
    ($name:ident, $pattern:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
    };
}

mod backtrace;
mod evidence;
mod finding;
mod origin;
mod pattern;
mod place;
mod rules;
mod runtimes;
mod symptom;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use self::backtrace::Backtrace;
pub(crate) use self::evidence::{Evidence, errors, has_sanitizer_report};
pub(crate) use self::rules::Signature;
use super::signal;
use crate::judge::Exit;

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
        self.wanted().is_some_and(|symptom| symptom.rank > finding::Rank::Remark)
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
