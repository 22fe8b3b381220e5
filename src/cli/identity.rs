//! How the values of flags are spelt in the identity of a saved test.
//!
//! The spelling is fixed by the state that users have saved. It is written out here so that a new
//! field, or another name for a type, cannot change it.

use std::path::Path;
#[cfg(feature = "browser")]
use std::time::Duration;

use clap::ValueEnum;

pub(super) fn optional(value: Option<String>) -> String {
    value.map_or_else(|| "None".to_owned(), |value| format!("Some({value})"))
}

pub(super) fn text(text: &str) -> String {
    format!("{text:?}")
}

pub(super) fn path(path: Option<&Path>) -> String {
    optional(path.map(|path| format!("{path:?}")))
}

/// The value as it is typed, with a capital letter.
pub(super) fn variant(value: impl ValueEnum) -> String {
    let name = value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

#[cfg(feature = "browser")]
pub(super) fn list(values: impl Iterator<Item = String>) -> String {
    format!("[{}]", values.collect::<Vec<_>>().join(", "))
}

#[cfg(feature = "browser")]
pub(super) fn duration(duration: Duration) -> String {
    format!("{duration:?}")
}
