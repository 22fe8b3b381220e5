//! Commands, XSLT processors and browsers, with their processes and their private folders.

pub(crate) mod browser;
pub(crate) mod builtin;
pub(crate) mod command;
mod debugger;
pub(crate) mod process;
mod shell;
mod warm;
pub(crate) mod workspace;
pub(crate) mod xslt;
