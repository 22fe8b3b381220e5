//! Search strategies. Nothing here knows about languages or processes.

mod options;

pub use options::{Algorithm, Optimization, Pass};
