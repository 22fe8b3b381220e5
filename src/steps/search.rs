//! The search itself. It goes on from a snapshot of a page, which has no scripts, if that shows the failure too.

use super::snapshot::Snapshots;
use super::{Findings, Step};
use crate::Algorithm;
use crate::session::key_word::{KeyWord, matching_lines};
use crate::session::{Halt, Session};

/// In bytes.
const LARGE_RESULT: usize = 2000;

pub(super) struct Search;

impl Step for Search {
    fn run(&self, session: &mut Session<'_>, _: &mut Findings) -> Result<(), Halt> {
        let mut snapshots = Snapshots::default();
        let is_snapshot = snapshots.adopts_one(session)?;
        let before = session.best().size();
        search_for_same_message(session)?;
        // A result that still has a script gets a second try.
        if !is_snapshot && session.best().size() < before && snapshots.adopts_one(session)? {
            session.search()?;
        }
        Ok(())
    }
}

/// The user's pattern decides what fails. Still, a case whose message is about the same thing as the input's is
/// preferred, unless that leaves it large.
fn search_for_same_message(session: &mut Session<'_>) -> Result<(), Halt> {
    let patterns = &session.settings.messages;
    if session.settings.strategy.algorithm == Algorithm::Auto {
        session.key_word = KeyWord::of(&session.input().messages, patterns, session.best());
    }
    let searched = session.search();
    let Some(key_word) = session.key_word.take() else { return searched };
    searched?;
    if key_word.has_rejected {
        session.forget_verdicts();
        if session.best().size().bytes > LARGE_RESULT {
            session.search()?;
        }
    }
    let messages = session.messages();
    if key_word.is_lost_in(&messages, patterns) {
        let now = matching_lines(&messages, patterns).next().unwrap_or_default();
        let warning = format!(
            "The result's message is \"{now}\", and the input's was \"{}\". If that is another bug, add {} to the pattern.",
            key_word.message, key_word.word
        );
        session.notice(&warning);
    }
    Ok(())
}
