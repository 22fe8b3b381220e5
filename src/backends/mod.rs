//! Commands, XSLT processors and browsers as oracles. Start with [`OracleBuilder`].

#![cfg_attr(
    any(not(feature = "cli"), all(feature = "browser-backends", not(feature = "browser"))),
    allow(dead_code, unused_imports, reason = "some parts serve only the command line")
)]

pub(crate) mod against;
#[cfg(feature = "cli")]
pub(crate) mod archive;
pub(crate) mod backend;
#[cfg(feature = "browser-backends")]
pub(crate) mod browser;
mod builder;
pub(crate) mod command;
pub(crate) mod debugger;
pub(crate) mod engine;
pub(crate) mod journal;
pub(crate) mod judge;
mod oracle;
pub(crate) mod process;
pub(crate) mod setting;
pub(crate) mod shell;
pub(crate) mod signal;
pub(crate) mod signature;
#[cfg(feature = "cli")]
pub(crate) mod slow;
mod warm;
pub(crate) mod workspace;
pub(crate) mod xslt;

#[cfg(feature = "browser-backends")]
pub use self::browser::Browser;
pub use self::builder::OracleBuilder;
pub use self::oracle::ProgramOracle;
pub use self::xslt::Processor;
