//! Tries a page as the browser has built it: with no scripts, or with just the code that threw.
//!
//! A snapshot is only a suggestion: the test decides, and the run that takes it counts.

use crate::languages::{self, lifting};
use crate::messages;
use crate::session::{Ending, Halt, Insight, Purpose, Question, Session};
use crate::{Case, File, Format, Pass};

const STEP: &str = "trying a snapshot";
/// All tries together make at most this many runs, and one more if the page has actions.
const MOST_RUNS: usize = 3;
/// In bytes. The search soon gets through less script than this, and can then name a cause.
const LARGE_SCRIPT: usize = 10_000;

/// The tries of snapshots in one reduction.
#[derive(Default)]
pub(super) struct Snapshots {
    runs: usize,
}

impl Snapshots {
    /// Says whether a snapshot has become the best case.
    pub fn adopts_one(&mut self, session: &mut Session<'_>) -> Result<bool, Halt> {
        let (case, settings) = (session.best().case(), session.settings);
        let has_script = |file: &File| memchr::memmem::find(&file.bytes().to_ascii_lowercase(), b"<script").is_some();
        // A snapshot has none of the input's bytes, so it could have no good twin.
        let is_wanted = settings.uses(Pass::Snapshot) && session.twins().is_none();
        // One run takes the snapshot, and another tests it.
        let has_runs = self.runs + 2 <= MOST_RUNS && session.has_spare_run();
        if !is_wanted || !has_runs || case.main().format() != Format::Html || !has_script(case.main()) {
            return Ok(false);
        }
        let (adopted, notice) = if settings.has_snapshots {
            (self.take_and_offer(session, &case, &case), "with no scripts. To look for a fault in a script")
        } else if let Some(watched) =
            settings.lifts_exceptions.then(|| watched_where_it_throws(session, &case)).flatten()
        {
            (
                self.take_and_offer(session, &case, &watched),
                "with only the code that throws. To see how the page gets there",
            )
        } else {
            return Ok(false);
        };
        match adopted {
            // The search still has its run to confirm the result.
            Err(Halt::Ending(Ending::TestLimit)) => return Ok(false),
            Ok(true) => session.notice(&format!("Going on from a snapshot of the page {notice}, use --skip snapshot.")),
            _ => {}
        }
        adopted
    }

    /// `shown` is the form of `case` that the browser gets.
    fn take_and_offer(&mut self, session: &mut Session<'_>, case: &Case, shown: &Case) -> Result<bool, Halt> {
        let verdict = session.ask(Question::new(shown, Purpose::Snapshot, STEP, "read the page as it is shown"))?;
        self.runs += 1;
        let Some(Insight::Snapshots(pages)) = verdict.shown.insight else { return Ok(false) };
        let has_actions = !session.settings.optional.is_empty();
        let mut mains: Vec<File> = pages.iter().map(|page| case.main().with_bytes(page.clone().into())).collect();
        // A snapshot holds what the actions did, but for a state such as hovering. So it is first tried without them.
        // Verdicts are known by the bytes of a case, and the new line keeps the two tries apart.
        if let Some(page) = pages.first().filter(|_| has_actions) {
            mains.insert(0, case.main().with_bytes(format!("{page}\n").into()).without_actions());
        }
        for main in mains {
            // A snapshot with no scripts holds its style sheets too.
            let goes =
                |file: &File| file.format() == Format::JavaScript || (file.format() == Format::Css && shown == case);
            let others = case.files()[1..].iter().filter(|file| file.is_required() || !goes(file));
            let Some(snapshot) = session.best().replaced_by(&Case::new(main).with_distinct(others.cloned())) else {
                continue;
            };
            if self.runs >= MOST_RUNS + usize::from(has_actions) {
                break;
            }
            self.runs += 1;
            if session.offer(snapshot, Purpose::Candidate, STEP, "take the scripts' result")? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A copy of `case` that writes a page for the code that throws, if that is a small part of much script.
fn watched_where_it_throws(session: &Session<'_>, case: &Case) -> Option<Case> {
    let scripts = case.files().iter().filter(|file| matches!(file.format(), Format::JavaScript | Format::Html));
    let frame = messages::stack_in_page(&session.messages(), &session.settings.messages).into_iter().next()?;
    let file = case.file(&frame.file).filter(|_| scripts.map(|it| it.bytes().len()).sum::<usize>() >= LARGE_SCRIPT)?;
    let watched =
        lifting::watched(&languages::decoded(file), file.format() == Format::Html, frame.line, frame.column?)?;
    let files =
        case.files().iter().map(|it| if it == file { it.with_bytes(watched.clone().into()) } else { it.clone() });
    Some(Case::of_files(files.collect()))
}
