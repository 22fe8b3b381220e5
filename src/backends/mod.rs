//! Commands, XSLT processors and browsers as oracles for a [`Reducer`](crate::Reducer). Start with [`OracleBuilder`].

mod builder;
mod oracle;

pub use self::builder::OracleBuilder;
pub use self::oracle::ProgramOracle;
pub use crate::job::{Browser, Processor};
