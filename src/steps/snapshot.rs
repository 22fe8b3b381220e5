//! Tries a page as the browser has built it: with no scripts, or with just the code that threw.
//!
//! A snapshot is only a suggestion: the test decides, and the run that takes it counts.

use crate::document::Source;
use crate::languages::lifting;
use crate::messages;
use crate::session::key_word::matching_lines;
use crate::session::{Ending, Halt, Insight, Purpose, Question, Session};
use crate::syntax::Span;
use crate::{Case, File, Format, Pass};

const STEP: &str = "trying a snapshot";
/// All tries together make at most this many runs, and one more if the page has actions.
const MOST_RUNS: usize = 3;
/// In bytes. The search soon gets through less script than this, and can then name a cause.
const LARGE_SCRIPT: usize = 10_000;

/// A snapshot that has become the best case.
#[derive(Clone, Copy)]
pub(super) enum Taken {
    /// The page with no scripts.
    Page,
    /// The page with only the code that throws, which stands at this place of the input.
    Code { file: u32, span: Span },
}

/// The tries of snapshots in one reduction.
#[derive(Default)]
pub(super) struct Snapshots {
    runs: usize,
    has_met_a_faulty_call: bool,
}

impl Snapshots {
    /// Returns true if the page was seen to call a method that nothing in it or in the browser has.
    pub fn has_met_a_faulty_call(&self) -> bool {
        self.has_met_a_faulty_call
    }

    /// Makes a snapshot the best case, if one shows the failure.
    pub fn adopt_one(&mut self, session: &mut Session<'_>) -> Result<Option<Taken>, Halt> {
        let (case, settings) = (session.best().case(), session.settings);
        let has_script = |file: &File| memchr::memmem::find(&file.bytes().to_ascii_lowercase(), b"<script").is_some();
        // A snapshot has none of the input's bytes, so it could have no good twin.
        let is_wanted = settings.uses(Pass::Snapshot) && session.twins().is_none();
        // One run takes the snapshot, and another tests it.
        let has_runs = self.runs + 2 <= MOST_RUNS && session.has_spare_run();
        if !is_wanted || !has_runs || case.main().format() != Format::Html || !has_script(case.main()) {
            return Ok(None);
        }
        let watch = settings.lifts_exceptions.then(|| watch_where_it_throws(session)).flatten();
        let (shown, taken, notice) = match &watch {
            _ if settings.has_snapshots => (&case, Taken::Page, "with no scripts. To look for a fault in a script"),
            Some(watch) => (&watch.case, watch.taken, "with only the code that throws. To see how the page gets there"),
            None => return Ok(None),
        };
        let adopted = self.take(session, shown).and_then(|pages| {
            self.has_met_a_faulty_call = !pages.is_empty() && watch.as_ref().is_some_and(|it| it.is_for_a_method);
            self.offer(session, &case, &pages, taken)
        });
        match adopted {
            // The search still has its run to confirm the result.
            Ok(false) | Err(Halt::Ending(Ending::TestLimit)) => return Ok(None),
            Ok(true) => session.notice(&format!("Going on from a snapshot of the page {notice}, use --skip snapshot.")),
            Err(halt) => return Err(halt),
        }
        Ok(Some(taken))
    }

    /// `shown` is the form of the best case that the browser gets.
    fn take(&mut self, session: &mut Session<'_>, shown: &Case) -> Result<Vec<String>, Halt> {
        let verdict = session.ask(Question::new(shown, Purpose::Snapshot, STEP, "read the page as it is shown"))?;
        self.runs += 1;
        Ok(if let Some(Insight::Snapshots(pages)) = verdict.shown.insight { pages } else { Vec::new() })
    }

    fn offer(&mut self, session: &mut Session<'_>, case: &Case, pages: &[String], taken: Taken) -> Result<bool, Halt> {
        let has_actions = !session.settings.optional.is_empty();
        let mut mains: Vec<File> = pages.iter().map(|page| case.main().with_bytes(page.clone().into())).collect();
        // A snapshot holds what the actions did, but for a state such as hovering. So it is first tried without them.
        // Verdicts are known by the bytes of a case, and the new line keeps the two tries apart.
        if let Some(page) = pages.first().filter(|_| has_actions) {
            mains.insert(0, case.main().with_bytes(format!("{page}\n").into()).without_actions());
        }
        for main in mains {
            let goes = |file: &File| match file.format() {
                Format::JavaScript => true,
                // A snapshot with no scripts holds its style sheets.
                Format::Css if matches!(taken, Taken::Page) => true,
                _ => self.has_met_a_faulty_call,
            };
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

/// A copy of the best case that writes a page for the code that throws.
struct Watch {
    case: Case,
    taken: Taken,
    /// The code calls a method that no script defines.
    is_for_a_method: bool,
}

/// `None` unless the code that throws is a small part of much script, and may be at fault.
fn watch_where_it_throws(session: &Session<'_>) -> Option<Watch> {
    let (best, messages, patterns) = (session.best(), session.messages(), &session.settings.messages);
    let is_script = |source: &&Source| matches!(source.file.format(), Format::JavaScript | Format::Html);
    let scripts: Vec<&str> = best.sources().map(|(_, source)| source).filter(is_script).map(|it| &**it.text).collect();
    if scripts.iter().map(|text| text.len()).sum::<usize>() < LARGE_SCRIPT {
        return None;
    }
    let (frame, _) = messages::stack_in_page(&messages, patterns).into_iter().next()?;
    let (_, source) = best.sources().find(|(_, source)| source.file.path() == frame.file)?;
    let throw = lifting::Throw {
        line: frame.line,
        column: frame.column?,
        missing_method: matching_lines(&messages, patterns).find_map(|it| lifting::undefined_method(it, &scripts)),
        is_of_one_browser: session.settings.has_reference,
    };
    let is_bad_value =
        throw.missing_method.is_none() && matching_lines(&messages, patterns).any(lifting::is_of_the_language);
    if is_bad_value && !throw.is_of_one_browser {
        return None;
    }
    let (watched, range) = lifting::watched(&source.text, source.file.format() == Format::Html, &throw)?;
    let (file, start) = source.place_in_input(range.start as u32)?;
    let with_watch = |it: &File| if *it == source.file { it.with_bytes(watched.clone().into()) } else { it.clone() };
    Some(Watch {
        case: Case::of_files(best.case().files().iter().map(with_watch).collect()),
        taken: Taken::Code { file, span: Span::new(start, start + range.len() as u32) },
        is_for_a_method: throw.missing_method.is_some(),
    })
}
