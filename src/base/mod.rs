//! The values that every layer speaks of.

pub(crate) mod alignment;
mod cancel;
mod case;
mod error;
mod outcome;

pub use self::cancel::Cancel;
pub(crate) use self::case::Reading;
pub use self::case::{Case, File};
pub use self::error::{Error, Unfinished};
pub use self::outcome::{Outcome, Tally};
