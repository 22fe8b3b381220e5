//! The built-in tests, against the real XSLT processors and browsers.

#![cfg(feature = "cli")]

#[cfg(feature = "browser")]
mod browsers;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "browser")]
mod isolation;
mod options;
mod own_doing;
#[cfg(feature = "browser")]
mod pages;
mod processors;
#[cfg(feature = "browser")]
mod recordings;
mod references;
mod saved_state;
mod sequences;
mod snapshots;
mod support;
mod traces;
