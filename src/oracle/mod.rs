//! Tests: what decides whether a case still shows the failure. Nothing here knows about trees.

mod contract;

pub use contract::{Cancel, Oracle, Outcome, Purpose, Trial, Verdict};
