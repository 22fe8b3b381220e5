//! The built-in tests, against the real XSLT processors and browsers.

mod browsers;
mod combinations;
#[path = "../common/mod.rs"]
mod common;
mod isolation;
mod library;
mod options;
mod own_doing;
mod pages;
mod processors;
mod recordings;
mod references;
mod replay;
mod saved_state;
mod sequences;
mod snapshots;
mod sources;
mod support;
mod traces;
