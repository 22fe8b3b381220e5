//! Goes on from the page as the browser has built it, with no scripts, if that shows the failure too.
//!
//! A snapshot is only a suggestion: the test decides, and the run that takes it counts.

use super::runner::Halt;
use super::tester::CachingTester;
use super::workers::Job;
use super::{Event, flakiness::Sample};
use crate::{Case, File, Format, Outcome, Purpose};

const STEP: &str = "trying a snapshot";
/// All tries together make at most this many runs that do not help.
pub(super) const MOST_RUNS: usize = 3;

/// Says whether a snapshot has become the best case. Each run is taken from `runs_left`.
pub(super) fn try_one(tester: &mut CachingTester<'_>, runs_left: &mut usize) -> Result<bool, Halt> {
    let case = tester.best.case();
    let has_script = |file: &File| memchr::memmem::find(&file.bytes().to_ascii_lowercase(), b"<script").is_some();
    // One run takes the snapshot, and another tests it.
    if *runs_left < 2 || case.main().format() != Format::Html || !has_script(case.main()) {
        return Ok(false);
    }
    tester.runner.allowance(Purpose::Candidate).map_err(Halt::Ending)?;
    let job = Job { case: &case, purpose: Purpose::Snapshot, step: STEP, edit: "read the page as it is shown" };
    let pages = tester.runner.run(job)?.output;
    *runs_left -= 1;
    for page in pages.split('\0').filter(|page| !page.is_empty()) {
        let snapshot = with_page(&case, page);
        let Some(document) = tester.best.replaced_by(&snapshot).filter(|_| *runs_left > 0) else { continue };
        *runs_left -= 1;
        let job = Job { case: &snapshot, purpose: Purpose::Candidate, step: STEP, edit: "take the scripts' result" };
        let verdict = tester.judge(job, &mut Sample::default())?;
        if verdict.outcome == Outcome::Fails {
            tester.history.push(&document);
            tester.adopt(document, verdict.output);
            tester.is_confirmed = false;
            tester.runner.emit(Event::Notice(
                "Going on from a snapshot of the page with no scripts. To look for a fault in a script, use --skip snapshot.",
            ));
            return Ok(true);
        }
    }
    Ok(false)
}

/// The snapshot holds the style sheets and needs no scripts, so those files go.
fn with_page(case: &Case, page: &str) -> Case {
    let stays = |file: &&File| file.is_required() || !matches!(file.format(), Format::Css | Format::JavaScript);
    let main = Case::new(case.main().with_bytes(page.into()));
    case.files()[1..].iter().filter(stays).cloned().fold(main, Case::with)
}
