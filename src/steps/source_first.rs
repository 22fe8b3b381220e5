//! Reduces the source under the unchanged stylesheet, if the failure is about a value that the stylesheet works out.
//!
//! A smaller stylesheet can often get the same message from a trivial value, and so hide where the bad one came from.
//! The small source is a second result, for the stylesheet's authors.

use std::path::PathBuf;

use super::{Findings, Step};
use crate::document::Source;
use crate::messages;
use crate::session::{Halt, Session};
use crate::{Algorithm, File, Format};

pub(super) struct ReduceSourceFirst;

impl Step for ReduceSourceFirst {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        // An error that a reference does not have is the processor's, and any value that shows it will do.
        let (input, settings) = (session.input(), session.settings);
        let is_unaided = input.run.shown.guessed && !input.run.shown.offers_values;
        let is_plain_job = settings.strategy.algorithm == Algorithm::Auto && settings.good.is_none();
        if !is_unaided || !is_plain_job || !is_stylesheet(input.case.main()) || !is_about_a_computed_value(session) {
            return Ok(());
        }
        // A file that a stylesheet links to is one of its tables.
        let is_source = |source: &&Source| source.file.format() == Format::Xml && !session.best().links_to(source);
        let sources = session.best().sources().map(|(_, source)| source).filter(is_source);
        let paths: Vec<PathBuf> = sources.map(|source| source.file.path().to_owned()).collect();
        let is_source = |file: &File| paths.iter().any(|path| path == file.path());
        if !paths.is_empty() {
            session.search_around(|source| !is_source(&source.file))?;
            findings.small_sources = session.best().case().files().iter().filter(|it| is_source(it)).cloned().collect();
        }
        Ok(())
    }
}

fn is_stylesheet(file: &File) -> bool {
    file.format() == Format::Xslt
}

/// Returns true if the input's message quotes the empty string, or a value that none of its stylesheets has.
fn is_about_a_computed_value(session: &Session<'_>) -> bool {
    let (all, input) = (&session.input().messages, &session.input().case);
    let Some(message) = messages::main_one(all, &session.settings.messages).map(|at| &all[at]) else { return false };
    let is_in = |file: &File, value: &str| memchr::memmem::find(file.bytes(), value.as_bytes()).is_some();
    let is_computed = |value: &&str| !input.files().iter().any(|file| is_stylesheet(file) && is_in(file, value));
    message.text().contains(" \"\"") || message.quoted_values().iter().any(is_computed)
}
