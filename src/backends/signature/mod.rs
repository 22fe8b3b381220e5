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
mod format_1;
mod origin;
mod pattern;
mod place;
mod rules;
mod runtimes;
mod symptom;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::backtrace::Backtrace;
pub(crate) use self::evidence::{Evidence, first_error, has_sanitizer_report};
use self::rules::Rules;
use super::backend::Exit;
use super::signal;

/// What a back end calls the failure of a run that a sanitizer complained of, and that went on.
pub(crate) const SANITIZER_REPORT: &str = "a sanitizer reports an error";

/// The failure that the input showed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Signature {
    Current(Rules),
    Format1(format_1::Signature),
}

impl Signature {
    pub fn of(evidence: &Evidence<'_>) -> Self {
        Self::Current(Rules::of(evidence))
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Current(rules) => rules.exit,
            Self::Format1(signature) => signature.exit,
        }
    }

    /// Whether a run showed this failure again.
    pub fn covers(&self, evidence: &Evidence<'_>) -> bool {
        match self {
            Self::Current(rules) => rules.covers(evidence),
            Self::Format1(signature) => signature.covers(evidence.seen),
        }
    }

    /// Takes in another run on the input, and says whether it showed the same failure.
    pub fn compare(&mut self, evidence: &Evidence<'_>) -> bool {
        match self {
            Self::Current(rules) => rules.compare(evidence),
            Self::Format1(signature) => signature.covers(evidence.seen),
        }
    }

    /// Stops asking for what a run printed that does not have the failure. Says whether cases
    /// that were rejected before may now be accepted.
    pub fn discount(&mut self, evidence: &Evidence<'_>) -> bool {
        if let Self::Current(rules) = self { rules.discount(evidence) } else { false }
    }

    /// Whether a run failed in much the same way, and differs only in details or in its place.
    pub fn resembles(&self, evidence: &Evidence<'_>) -> bool {
        matches!(self, Self::Current(rules) if rules.resembles(evidence))
    }

    pub fn is_signal(&self) -> bool {
        signal::of_exit(self.exit()).is_some()
    }

    pub fn has_message(&self) -> bool {
        match self {
            Self::Current(rules) => rules.wanted().is_some(),
            Self::Format1(signature) => signature.message.is_some(),
        }
    }

    /// Whether it is an error or an exception, and so not a script's way of saying "not interesting".
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Current(rules) if rules.wanted().is_some_and(|it| it.rank > finding::Rank::Remark))
    }

    /// Whether it is a crash, and its output does not say where in the program.
    pub fn lacks_place(&self) -> bool {
        matches!(self, Self::Current(rules) if rules.is_crash() && !rules.wanted().is_some_and(|it| it.has_place()))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = match self {
            Self::Current(rules) => rules.wanted().map(ToString::to_string),
            Self::Format1(signature) => signature.message.as_ref().map(|message| format!("\"{message}\"")),
        };
        match (message, self.exit()) {
            (Some(message), Exit::Code(0)) => f.write_str(&message),
            (Some(message), exit) => write!(f, "{exit} with {message}"),
            (None, exit) => exit.fmt(f),
        }
    }
}
