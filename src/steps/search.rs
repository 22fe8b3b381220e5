//! The search itself. It goes on from a snapshot of a page, which has no scripts, if that shows the failure too.
//!
//! A snapshot is only a suggestion: the test decides, and the run that takes it counts.

use super::{Findings, Step};
use crate::session::key_word::{KeyWord, matching_lines};
use crate::session::{Ending, Halt, Insight, Purpose, Question, Session};
use crate::{Algorithm, Case, File, Format, Pass};

const STEP: &str = "trying a snapshot";
/// All tries together make at most this many runs.
const MOST_RUNS: usize = 3;
/// In bytes.
const LARGE_RESULT: usize = 2000;

pub(super) struct Search;

impl Step for Search {
    fn run(&self, session: &mut Session<'_>, _: &mut Findings) -> Result<(), Halt> {
        let mut snapshots = Snapshots { runs: 0 };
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
        session.key_word = KeyWord::of(&session.input().output, patterns, session.best());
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
    if key_word.is_lost_in(session.output(), patterns) {
        let now = matching_lines(session.output(), patterns).next().unwrap_or_default().trim();
        let warning = format!(
            "The result's message is \"{now}\", and the input's was \"{}\". If that is another bug, add {} to the pattern.",
            key_word.message, key_word.word
        );
        session.notice(&warning);
    }
    Ok(())
}

/// The tries of snapshots in one reduction.
struct Snapshots {
    runs: usize,
}

impl Snapshots {
    /// Says whether a snapshot has become the best case.
    fn adopts_one(&mut self, session: &mut Session<'_>) -> Result<bool, Halt> {
        let case = session.best().case();
        let has_script = |file: &File| memchr::memmem::find(&file.bytes().to_ascii_lowercase(), b"<script").is_some();
        // A snapshot has none of the input's bytes, so it could have no good twin.
        let is_wanted =
            session.settings.has_snapshots && session.settings.uses(Pass::Snapshot) && session.twins().is_none();
        // One run takes the snapshot, and another tests it.
        let has_runs = self.runs + 2 <= MOST_RUNS && session.has_spare_run();
        if !is_wanted || !has_runs || case.main().format() != Format::Html || !has_script(case.main()) {
            return Ok(false);
        }
        match self.take_and_offer(session, &case) {
            // The search still has its run to confirm the result.
            Err(Halt::Ending(Ending::TestLimit)) => Ok(false),
            adopted => adopted,
        }
    }

    fn take_and_offer(&mut self, session: &mut Session<'_>, case: &Case) -> Result<bool, Halt> {
        let verdict = session.ask(Question::new(case, Purpose::Snapshot, STEP, "read the page as it is shown"))?;
        self.runs += 1;
        let Some(Insight::Snapshots(pages)) = verdict.insight else { return Ok(false) };
        for page in pages {
            let Some(snapshot) = session.best().replaced_by(&with_page(case, &page)) else { continue };
            if self.runs == MOST_RUNS {
                break;
            }
            self.runs += 1;
            if session.offer(snapshot, Purpose::Candidate, STEP, "take the scripts' result")? {
                session.notice(
                    "Going on from a snapshot of the page with no scripts. To look for a fault in a script, use --skip snapshot.",
                );
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The snapshot holds the style sheets and needs no scripts, so those files go.
fn with_page(case: &Case, page: &str) -> Case {
    let stays = |file: &&File| file.is_required() || !matches!(file.format(), Format::Css | Format::JavaScript);
    let main = Case::new(case.main().with_bytes(page.into()));
    case.files()[1..].iter().filter(stays).cloned().fold(main, Case::with)
}
