//! Asks the program under test what ran, and tries the case without the rest.
//!
//! A trace is only a suggestion: the test decides, and the run that takes the trace counts.

use rustc_hash::FxHashSet;

use super::{Insight, Question, Session};
use crate::document::{Care, Document};
use crate::edit::Op;
use crate::engine::{Candidate, Stop, Tester, Traced};
use crate::languages::trace::{self, Chance, Cut, Edit, Trace};
use crate::syntax::{Space, Spaces};
use crate::{Outcome, Pass, Purpose};

const STEP: &str = "following a trace";
/// Between two traces the search makes at least this many runs, and twice as many after a trace that gave nothing.
const FIRST_WAIT: usize = 12;
/// Between two traces the case also shrinks to at most this share of its size.
const MOST_SHARE_LEFT: f32 = 0.95;
/// The same while the libraries wait, since each cut in their callers outdates the trace.
const MOST_SHARE_LEFT_WHILE_EARLY: f32 = 0.25;
/// A trace that is wrong, or has led to no accepted cut, is given up after this many cuts.
const MOST_TRIES: usize = 2;
/// A cut is worth a run if it saves this share of the case, and this many bytes.
const LEAST_SHARE_SAVED: f32 = 0.004;
const LEAST_BYTES_SAVED: usize = 40;
/// Each try at leaving out the edits that the guard refuses costs a parse.
const MOST_BUILDS: usize = 64;
/// The definitions that go once no code that ran uses them.
const COLLECTED: [Space; 6] =
    [Space::File, Space::Declaration, Space::Mode, Space::Variable, Space::Template, Space::Script];

/// What earlier traces have shown.
pub(super) struct Tracing {
    /// The steps of the search until the next trace, and what that number started from.
    steps_left: usize,
    wait: usize,
    /// In bytes, at the end of the latest trace.
    size: Option<usize>,
    /// The latest trace was taken while the libraries waited.
    was_early: bool,
    /// The latest traced copy showed the failure.
    copy_failed: bool,
    /// The words of the cuts that are not tried again.
    rejected: FxHashSet<&'static str>,
}

impl Tracing {
    pub fn new() -> Self {
        Self {
            steps_left: 0,
            wait: FIRST_WAIT,
            size: None,
            was_early: false,
            copy_failed: false,
            rejected: FxHashSet::default(),
        }
    }

    pub fn count_step(&mut self) {
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    fn is_due(&self, document: &Document, is_early: bool) -> bool {
        let share = if is_early { MOST_SHARE_LEFT_WHILE_EARLY } else { MOST_SHARE_LEFT };
        let has_shrunk = |size: usize| document.size().bytes as f32 <= share * size as f32;
        (self.was_early && !is_early) || (self.steps_left == 0 && self.size.is_none_or(has_shrunk))
    }
}

/// Traces `document` if that is due, and tries what the trace suggests.
pub(super) fn follow(session: &mut Session<'_>, document: &Document, is_early: bool) -> Result<Option<Traced>, Stop> {
    // It is put back only if later traces may help.
    let Some(mut tracing) = session.tracing.take_if(|it| it.is_due(document, is_early)) else { return Ok(None) };
    let Some((trace, fails)) = take(session, document)? else { return Ok(None) };
    let stopped_failing = tracing.copy_failed && !fails;
    tracing.copy_failed = fails;
    if stopped_failing {
        // Earlier copies failed as the case does, so this one has taken another course, perhaps for being slower.
        session.tracing = Some(Tracing { steps_left: tracing.wait, was_early: is_early, ..tracing });
        return Ok(None);
    }
    let mut attempt = Attempt::new(session, &mut tracing, document);
    attempt.try_cuts(&trace::cuts(document, &trace))?;
    attempt.try_leftovers()?;
    let Attempt { best, tries, is_wrong, .. } = attempt;
    let is_first = tracing.size.is_none();
    (tracing.size, tracing.was_early) = (Some(best.as_ref().unwrap_or(document).size().bytes), is_early);
    tracing.wait = if best.is_some() { FIRST_WAIT } else { 2 * tracing.wait };
    tracing.steps_left = tracing.wait;
    // Only an accepted cut shows that the trace can be trusted.
    let is_trusted = !is_wrong && (best.is_some() || (!is_first && tries == 0));
    session.tracing = is_trusted.then_some(tracing);
    let facts = is_trusted.then(|| trace::facts(document, &trace));
    Ok(Some(Traced { smaller: best, facts, values: trace::values(document, &trace) }))
}

/// Also says whether the copy showed the failure. `None` if a trace is not worth its run, or the run printed no mark.
fn take(session: &mut Session<'_>, document: &Document) -> Result<Option<(Trace, bool)>, Stop> {
    let has_runs = session.runner.allowance(Purpose::Candidate).is_ok_and(|runs| runs > 1);
    let probes = Some(trace::probes(document)).filter(|probes| has_runs && !probes.is_empty());
    let Some(copy) = probes.and_then(|probes| document.edit(&probes, Care::None)) else { return Ok(None) };
    let verdict = session.ask(Question::new(&copy.case(), Purpose::Trace, STEP, "see what runs"));
    let verdict = verdict.map_err(|halt| session.stop(halt))?;
    let Some(Insight::Trace(marks)) = verdict.shown.insight else { return Ok(None) };
    let trace = Trace::read([marks.as_bytes()]);
    Ok((!trace.is_empty()).then_some((trace, verdict.outcome == Outcome::Fails)))
}

/// The runs on the cuts of one trace. Each candidate has all edits that were accepted before it.
struct Attempt<'a, 't> {
    session: &'a mut Session<'t>,
    tracing: &'a mut Tracing,
    /// The document that the edits are made on.
    base: Document,
    /// The spaces whose unused definitions go with each edit.
    collected: Spaces,
    accepted: Vec<Op>,
    /// The latest candidate that was accepted.
    best: Option<Document>,
    tries: usize,
    /// A sure cut was rejected.
    is_wrong: bool,
}

impl<'a, 't> Attempt<'a, 't> {
    fn new(session: &'a mut Session<'t>, tracing: &'a mut Tracing, traced: &Document) -> Self {
        let (base, collected) = (traced.clone(), Spaces::default());
        Self { session, tracing, base, collected, accepted: Vec::new(), best: None, tries: 0, is_wrong: false }
    }

    fn try_cuts(&mut self, cuts: &[Cut]) -> Result<(), Stop> {
        cuts.iter().try_for_each(|cut| self.try_cut(cut))
    }

    fn try_leftovers(&mut self) -> Result<(), Stop> {
        if self.session.settings.skips(Pass::Unused) {
            return Ok(());
        }
        self.collected = COLLECTED.into_iter().fold(Spaces::default(), Spaces::with);
        let swept = self.best.as_ref().and_then(|best| best.edit(&[], Care::References(self.collected)));
        let Some(swept) = swept else { return Ok(()) };
        (self.base, self.accepted) = (swept, Vec::new());
        self.try_cuts(&trace::leftovers(&self.base))
    }

    fn try_cut(&mut self, cut: &Cut) -> Result<(), Stop> {
        let is_given_up = (self.is_wrong || self.best.is_none()) && self.tries >= MOST_TRIES;
        if is_given_up || cut.edits.is_empty() || self.tracing.rejected.contains(cut.words) {
            return Ok(());
        }
        let edits = self.buildable(&cut.edits.iter().collect::<Vec<_>>());
        let size = self.best.as_ref().unwrap_or(&self.base).size().non_whitespace_bytes;
        let least_saved = LEAST_BYTES_SAVED.max((LEAST_SHARE_SAVED * size as f32) as usize);
        let is_worth_a_run = |it: &Document| !edits.is_empty() && it.size().non_whitespace_bytes + least_saved <= size;
        let Some(document) = self.build(&edits).filter(is_worth_a_run) else { return Ok(()) };
        let candidate = Candidate { document, step: STEP, edit: cut.words.to_owned(), chance: 0.5 };
        self.tries += 1;
        if self.session.test(&candidate, &[])? == Outcome::Fails {
            self.accepted.extend(edits.into_iter().flatten().cloned());
            self.best = Some(candidate.document);
        } else {
            self.tracing.rejected.insert(cut.words);
            self.is_wrong |= cut.chance == Chance::Sure;
        }
        Ok(())
    }

    fn build(&self, edits: &[&Edit]) -> Option<Document> {
        let ops: Vec<Op> = self.accepted.iter().chain(edits.iter().copied().flatten()).cloned().collect();
        self.base.edit(&ops, Care::References(self.collected))
    }

    /// Leaves out, by halving, the edits that the guard refuses. That takes no run.
    fn buildable<'e>(&self, edits: &[&'e Edit]) -> Vec<&'e Edit> {
        let (mut kept, mut groups) = (Vec::new(), std::collections::VecDeque::from([edits]));
        for _ in 0..MOST_BUILDS {
            let Some(group) = groups.pop_front().filter(|group| !group.is_empty()) else { break };
            if self.build(&[&kept, group].concat()).is_some() {
                kept.extend(group);
            } else if group.len() > 1 {
                groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
            }
        }
        kept
    }
}
