//! The search itself. It goes on from a snapshot of a page, which has no scripts, if that shows the failure too.

use super::snapshot::{Snapshots, Taken};
use super::{Findings, Step, libraries};
use crate::session::key_word::{KeyWord, matching_lines};
use crate::session::{Halt, Preferences, Session};
use crate::{Algorithm, messages};

/// In bytes, for each file of a result.
const LARGE_FILE: usize = 2000;

pub(super) struct Search;

impl Step for Search {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let mut snapshots = Snapshots::default();
        findings.snapshot = snapshots.adopt_one(session)?;
        if findings.snapshot.is_none() {
            let before = session.best().size();
            if !snapshots.has_met_a_faulty_call() && libraries::search_around(session)? {
                return Ok(());
            }
            search_for_same_message(session)?;
            // A result that still has a script gets a second try.
            if session.best().size() < before {
                findings.snapshot = snapshots.adopt_one(session)?;
            }
        }
        match findings.snapshot {
            // A cut could only take away what tells on which kind of object the method is missing.
            Some(Taken::Code { .. }) if snapshots.has_met_a_faulty_call() => session.search_around(|_| true),
            Some(Taken::Code { .. }) => search_for_same_message(session),
            Some(Taken::Page) => search_in_snapshot(session, findings),
            None => Ok(()),
        }
    }
}

/// However the search ends, its result learns where its parts stand in the input.
fn search_in_snapshot(session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
    let snapshot = session.best().clone();
    let searched = search_for_same_message(session);
    if let Some(way_back) = session.best().way_back(&snapshot, &session.history().get(0)) {
        findings.written_by_scripts = way_back.written_by_scripts;
        session.set_origins(way_back.result);
    }
    searched
}

/// Prefers cases with the input's own message and no error of our making, unless that leaves the result large.
fn search_for_same_message(session: &mut Session<'_>) -> Result<(), Halt> {
    let (patterns, mut key_word) = (&session.settings.messages, None);
    if session.settings.strategy.algorithm == Algorithm::Auto {
        key_word = KeyWord::of(&session.input().messages, patterns, session.best());
        session.preferences =
            Preferences { key_word: key_word.clone(), forbids_new_errors: true, has_turned_down: false };
    }
    session.search()?;
    let is_large = session.best().size().bytes > LARGE_FILE * session.best().sources().count();
    if is_large && session.preferences.has_turned_down {
        session.preferences = Preferences::default();
        session.forget_verdicts();
        session.search()?;
    }
    let messages = session.messages();
    if let Some(KeyWord { word, message }) = key_word.filter(|it| it.is_lost_in(&messages, patterns)) {
        let now = matching_lines(&messages, patterns).next().unwrap_or_default();
        session.notice(&format!(
            "The result's message is \"{now}\", and the input's was \"{message}\". If that is another bug, add {word} to the pattern."
        ));
    }
    Ok(())
}

/// Lists the errors of the best case that the input did not have. It is called once no step can change that case.
pub(crate) fn warn_of_new_errors(session: &mut Session<'_>) {
    // A message that the user's pattern matches is the failure itself.
    let is_wanted = |error: &&String| session.settings.messages.iter().any(|it| it.is_match(error.as_bytes()));
    let errors: Vec<String> = session
        .new_errors()
        .iter()
        .filter(|it| !is_wanted(it))
        .map(|it| format!("\"{}\"", messages::in_short(it)))
        .collect();
    if !errors.is_empty() {
        session.notice(&format!("The result has errors that the input did not have: {}.", errors.join(", ")));
    }
}
