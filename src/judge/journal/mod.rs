//! Saves each verdict, so that a reduction can be resumed.
//!
//! The search is repeatable given the verdicts. To resume, it starts again from the input, and
//! each saved run answers for one run of the same case until none is left.

pub(crate) mod record;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use self::record::{Header, Record, Run, append_line, hex};
use super::{Expectation, Judge, Learned, Note, Packaging};
use crate::languages::trace::Trace;
use crate::session::{Insight, Resumed, Variant};
use crate::{Case, Oracle, Outcome, Purpose, Trial, Verdict};

/// A [`Judge`] with a memory.
pub(crate) struct Journal<'a> {
    judge: &'a Judge,
    /// What the test printed on each case that earlier runs saw fail, by its digest.
    failed: HashMap<String, String>,
    /// The digests of those cases as they are written, where the runs have them.
    failed_packed: HashSet<String>,
    state: Mutex<State>,
}

struct State {
    /// By the digest of the case, the purpose and the variant.
    unused: HashMap<(String, Purpose, String), VecDeque<Run>>,
    learned: Learned,
    sink: Sink,
}

enum Sink {
    /// Nothing is written until the input is known to fail.
    Waiting(Vec<u8>),
    File(fs::File),
    Closed,
}

impl<'a> Journal<'a> {
    /// Goes on from `records`, which the file that is attached later already holds. A `header` is written first.
    pub fn new(judge: &'a Judge, header: Option<&Header>, mut records: Vec<Record>) -> Self {
        let last_learned =
            records.iter().rev().find_map(|it| if let Record::Learned(it) = it { Some(it) } else { None });
        // The input's differences are not saved, and the choice among them needs them all.
        if last_learned.is_some_and(|learned| learned.choice.kept.is_some() && !learned.choice.is_settled) {
            records.clear();
        }
        let mut bytes = Vec::new();
        header.inspect(|header| append_line(&mut bytes, header));
        let mut state = State { unused: HashMap::new(), learned: Learned::default(), sink: Sink::Waiting(bytes) };
        let (mut failed, mut failed_packed) = (HashMap::new(), HashSet::new());
        for record in records {
            match record {
                Record::Learned(learned) => state.learned = learned,
                Record::Run(run) => {
                    if run.outcome == Outcome::Fails && !matches!(run.purpose, Purpose::Snapshot | Purpose::Trace) {
                        failed.insert(run.case.clone(), run.output.clone());
                        failed_packed.extend(run.packed.clone());
                    }
                    let key = (run.case.clone(), run.purpose, run.variant.clone());
                    state.unused.entry(key).or_default().push_back(run);
                }
            }
        }
        judge.recall(state.learned.clone());
        Self { judge, failed, failed_packed, state: Mutex::new(state) }
    }

    /// Appends the runs so far, and every later one, to `file`; or stops saving them.
    pub fn attach(&self, file: Option<fs::File>) {
        let mut state = self.state();
        if let Sink::Waiting(bytes) = std::mem::replace(&mut state.sink, file.map_or(Sink::Closed, Sink::File)) {
            self.save(&mut state.sink, &bytes);
        }
    }

    /// The case that is written as `packed`, if the resumed runs saw it fail and it can be unpacked.
    pub fn resumed(&self, packed: &Case, packaging: &dyn Packaging) -> Option<Resumed> {
        let case = packaging.unpack(packed)?;
        Some(Resumed { output: self.failed.get(&hex(case.digest()))?.clone(), case })
    }

    /// Whether the resumed runs saw a case fail that is written as `packed`, and cannot be unpacked.
    pub fn saw_fail_packed(&self, packed: &Case) -> bool {
        self.failed_packed.contains(&hex(packed.digest()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// There is no wait for the disk: a record that a power cut takes costs only its run.
    fn save(&self, sink: &mut Sink, bytes: &[u8]) {
        match sink {
            Sink::Waiting(waiting) => waiting.extend(bytes),
            Sink::File(file) => {
                if let Err(cause) = file.write_all(bytes) {
                    let warning = format!("The state cannot be saved, so resuming will repeat runs from here: {cause}");
                    self.judge.note(Note::Warning(warning));
                    *sink = Sink::Closed;
                }
            }
            Sink::Closed => {}
        }
    }

    fn replay(&self, run: Run, case: &Case) -> Verdict {
        let Run { purpose, outcome, milliseconds, guessed, supersedes, output, is_unhealthy, .. } = run;
        self.judge.recall_run(case, purpose, outcome, Duration::from_millis(milliseconds.into()));
        let insight = match purpose {
            Purpose::Trace => Some(Insight::Trace(Trace::read([output.as_bytes()]))),
            Purpose::Snapshot => Some(Insight::Snapshots(output.split_terminator('\0').map(str::to_owned).collect())),
            _ => None,
        };
        let verdict = Verdict {
            replayed: true,
            guessed,
            supersedes,
            insight,
            is_unhealthy,
            ..Verdict::new(outcome).with_output(output)
        };
        self.judge.with_offer_of_trace(purpose, verdict)
    }
}

impl Oracle for Journal<'_> {
    /// The saved verdict, or else that of a run, which is then saved.
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let variant = if trial.variant == Variant::PLAIN { String::new() } else { trial.variant.to_string() };
        let key = (hex(case.digest()), trial.purpose, variant);
        let saved = self.state().unused.get_mut(&key).and_then(VecDeque::pop_front);
        if let Some(run) = saved {
            return Ok(self.replay(run, case));
        }

        let began = Instant::now();
        let verdict = self.judge.test(case, trial)?;
        if trial.cancel.is_cancelled() {
            return Ok(verdict);
        }
        // A search for slowness writes all the copies of a repeated record, and those cannot be folded again.
        let needs_packed = verdict.outcome == Outcome::Fails && matches!(self.judge.expectation, Expectation::Slow(_));
        let packed = needs_packed.then(|| self.judge.packaging.pack(case)).transpose()?.map(|it| hex(it.digest()));
        let (mut state, mut bytes) = (self.state(), Vec::new());
        let learned = self.judge.learned();
        if learned != state.learned {
            append_line(&mut bytes, &Record::Learned(learned.clone()));
            state.learned = learned;
        }
        let is_rejected = trial.purpose == Purpose::Candidate && verdict.outcome != Outcome::Fails;
        let run = Run {
            case: key.0,
            purpose: trial.purpose,
            outcome: verdict.outcome,
            milliseconds: began.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
            guessed: verdict.guessed,
            supersedes: verdict.supersedes,
            output: match &verdict.insight {
                Some(Insight::Trace(trace)) => trace.to_string(),
                Some(Insight::Snapshots(pages)) => pages.join("\0"),
                None if is_rejected => verdict.complaint().to_owned(),
                None => verdict.output.clone(),
            },
            variant: key.2,
            packed,
            is_unhealthy: verdict.is_unhealthy,
        };
        append_line(&mut bytes, &Record::Run(run));
        self.save(&mut state.sink, &bytes);
        Ok(verdict)
    }
}
