//! Saves each verdict, so that a reduction can be resumed.
//!
//! The search is repeatable given the verdicts. To resume, it starts again from the input, and
//! each saved run answers for one run of the same case until none is left.

pub(crate) mod record;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use self::record::{Header, Record, Run, append_line, hex};
use super::{Expectation, Judge, Memory, Note, Packaging};
use crate::session::{Cost, Resumed, Variant};
use crate::{Case, Oracle, Outcome, Purpose, Trial, Verdict};

/// A [`Judge`] with a memory.
pub(crate) struct Journal<'a> {
    judge: &'a Judge,
    /// The latest run on each case that earlier runs saw fail, by its digest.
    failed: HashMap<String, Verdict>,
    /// The digests of those cases as they are written, where the runs have them.
    failed_packed: HashSet<String>,
    state: Mutex<State>,
}

struct State {
    /// By the digest of the case, the purpose and the variant.
    unused: HashMap<(String, Purpose, String), VecDeque<Run>>,
    memory: Memory,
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
        let last_memory = records.iter().rev().find_map(|it| if let Record::Memory(it) = it { Some(it) } else { None });
        // The input's differences are not saved, and the choice among them needs them all.
        if last_memory.is_some_and(|memory| memory.choice.kept.is_some() && !memory.choice.is_settled) {
            records.clear();
        }
        let mut bytes = Vec::new();
        header.inspect(|header| append_line(&mut bytes, header));
        let mut state = State { unused: HashMap::new(), memory: Memory::default(), sink: Sink::Waiting(bytes) };
        let (mut failed, mut failed_packed) = (HashMap::new(), HashSet::new());
        for record in records {
            match record {
                Record::Memory(memory) => state.memory = *memory,
                Record::Run(run) => {
                    if run.outcome == Outcome::Fails && run.shown.insight.is_none() {
                        failed.insert(run.case.clone(), run.verdict());
                        failed_packed.extend(run.packed.clone());
                    }
                    let key = (run.case.clone(), run.purpose, run.variant.clone());
                    state.unused.entry(key).or_default().push_back(run);
                }
            }
        }
        judge.recall(state.memory.clone());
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
        Some(Resumed { run: self.failed.get(&hex(case.digest()))?.clone(), case })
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
}

impl Oracle for Journal<'_> {
    /// The saved verdict, or else that of a run, which is then saved.
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let variant = trial.demand.variant;
        let variant = if variant == Variant::PLAIN { String::new() } else { variant.to_string() };
        let key = (hex(case.digest()), trial.purpose, variant);
        let saved = self.state().unused.get_mut(&key).and_then(VecDeque::pop_front).map(|run| run.verdict());
        if let Some(verdict) = saved.filter(|verdict| verdict.answers(trial.demand)) {
            self.judge.review(case, trial.purpose, &verdict);
            return Ok(Verdict { cost: Cost { is_replayed: true, ..Cost::default() }, ..verdict });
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
        let memory = self.judge.memory();
        if memory != state.memory {
            append_line(&mut bytes, &Record::Memory(memory.clone().into()));
            state.memory = memory;
        }
        let (case, purpose, variant) = key;
        let Verdict { outcome, output, shown, cost: _ } = verdict.for_keeping();
        let milliseconds = began.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        let run = Run { case, purpose, variant, outcome, output, shown, milliseconds, packed };
        append_line(&mut bytes, &Record::Run(run));
        self.save(&mut state.sink, &bytes);
        Ok(verdict)
    }
}
