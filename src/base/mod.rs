//! The values that every layer speaks of.

mod case;
mod error;
mod outcome;

pub(crate) use self::case::Reading;
pub use self::case::{Case, File};
pub use self::error::{Error, Unfinished};
pub use self::outcome::{Outcome, Tally};
