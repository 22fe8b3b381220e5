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
use super::backend::{Note, Notes};
use super::judge::{Judge, Learned};
use crate::{Case, Oracle, Outcome, Purpose, Trial, Verdict};

/// A [`Judge`] with a memory.
pub(crate) struct Journal<'a> {
    judge: &'a Judge,
    notes: Notes,
    /// The cases that earlier runs saw fail.
    failed: HashSet<String>,
    state: Mutex<State>,
}

struct State {
    unused: HashMap<(String, Purpose), VecDeque<Run>>,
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
    pub fn new(judge: &'a Judge, header: &Header, notes: Notes) -> Self {
        let mut bytes = Vec::new();
        append_line(&mut bytes, header);
        let state = State { unused: HashMap::new(), learned: Learned::default(), sink: Sink::Waiting(bytes) };
        Self { judge, notes, failed: HashSet::new(), state: Mutex::new(state) }
    }

    /// Goes on from `records`, which the file that is attached later already holds.
    pub fn resume(judge: &'a Judge, records: Vec<Record>, notes: Notes) -> Self {
        let mut state = State { unused: HashMap::new(), learned: Learned::default(), sink: Sink::Waiting(Vec::new()) };
        let mut failed = HashSet::new();
        for record in records {
            match record {
                Record::Learned(learned) => state.learned = learned,
                Record::Run(run) => {
                    failed.extend((run.outcome == Outcome::Fails).then(|| run.case.clone()));
                    state.unused.entry((run.case.clone(), run.purpose)).or_default().push_back(run);
                }
            }
        }
        judge.recall(state.learned.clone());
        Self { judge, notes, failed, state: Mutex::new(state) }
    }

    /// Appends the runs so far, and every later one, to `file`; or stops saving them.
    pub fn attach(&self, file: Option<fs::File>) {
        let mut state = self.state();
        if let Sink::Waiting(bytes) = std::mem::replace(&mut state.sink, file.map_or(Sink::Closed, Sink::File)) {
            self.save(&mut state.sink, &bytes);
        }
    }

    /// Whether the resumed runs saw `case` fail.
    pub fn saw_fail(&self, case: &Case) -> bool {
        self.failed.contains(&hex(case.digest()))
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
                    let _ = self.notes.send(Note::Warning(warning));
                    *sink = Sink::Closed;
                }
            }
            Sink::Closed => {}
        }
    }

    /// The saved verdict, or else that of a run, which is then saved.
    fn verdict(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let key = (hex(case.digest()), trial.purpose);
        let saved = self.state().unused.get_mut(&key).and_then(VecDeque::pop_front);
        if let Some(Run { outcome, milliseconds, guessed, supersedes, output, .. }) = saved {
            self.judge.recall_run(case, trial.purpose, outcome, Duration::from_millis(milliseconds.into()));
            return Ok(Verdict { replayed: true, guessed, supersedes, ..Verdict::new(outcome).with_output(output) });
        }

        let began = Instant::now();
        let verdict = self.judge.test(case, trial)?;
        if trial.cancel.is_cancelled() {
            return Ok(verdict);
        }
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
            // Nobody reads what the many rejected candidates printed.
            output: if is_rejected { String::new() } else { verdict.output.clone() },
        };
        append_line(&mut bytes, &Record::Run(run));
        self.save(&mut state.sink, &bytes);
        Ok(verdict)
    }
}

impl Oracle for Journal<'_> {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        Ok(self.judge.backend().with_offer_of_trace(trial.purpose, self.verdict(case, trial)?))
    }
}
