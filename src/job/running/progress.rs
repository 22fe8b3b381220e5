//! Takes in the search's events and the oracle's notes, from whichever thread has news.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::job::writing::output::{CRASH, Destination};
use crate::job::{Course, Headway, Report};
use crate::judge::Note;
use crate::{Case, Event, Test};

const REFRESH: Duration = Duration::from_millis(125);
/// The same trouble may come back all night, each time with other details.
const MOST_WARNINGS: usize = 100;

/// News of a job that is running. Updates come one at a time, but not all on the job's own thread.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Update<'a> {
    /// Something that the user should be told, in a sentence or two.
    Remark(&'a str),
    /// The same, if it casts doubt on the result.
    Warning(&'a str),
    /// A run has ended.
    Tested(Test<'a>),
    /// The state of the search, several times a second.
    Searching(&'a Course),
    /// How far a batch has got, each time that changes.
    Batch(Headway),
}

pub(crate) type Listener<'a> = &'a mut (dyn FnMut(Update<'_>) + Send);

pub(crate) struct Progress<'a> {
    pub listener: Listener<'a>,
    pub course: Course,
    pub report: &'a mut Report,
    pub destination: &'a Destination,
    /// If the result is to be anonymous, where it goes once it is.
    pub anonymous_destination: Option<&'a Destination>,
    pub inbox: Receiver<Note>,
    /// Other crashes wait here until the search begins: nothing is written for a test that is refused.
    pub early_crashes: Option<Vec<(String, Case)>>,
}

impl Progress<'_> {
    /// Calls `work`, and keeps the display moving while it waits for runs.
    pub fn during<T>(&mut self, work: impl FnOnce(&Shared<'_, '_>) -> T) -> T {
        let shared = Shared(Mutex::new(self));
        let (working, finished) = mpsc::channel::<()>();
        let result = thread::scope(|scope| {
            let shared = &shared;
            scope.spawn(move || {
                while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                    shared.lock().refresh();
                }
            });
            let _working = working;
            work(shared)
        });
        self.read_notes();
        result
    }

    pub fn hear(&mut self, event: Event<'_>) {
        self.read_notes();
        match event {
            Event::Reproduced => {
                self.course.is_searching = true;
                for (signature, case) in self.early_crashes.take().unwrap_or_default() {
                    self.save_crash(signature, &case);
                }
            }
            Event::Tested(test) => {
                self.course.tested(&test);
                (self.listener)(Update::Tested(test));
            }
            Event::Improved(case) => self.course.improved(case),
            Event::Notice(text) => {
                self.say(text);
                self.report.warnings.push(text.to_owned());
            }
        }
    }

    fn refresh(&mut self) {
        self.read_notes();
        (self.listener)(Update::Searching(&self.course));
    }

    pub fn read_notes(&mut self) {
        while let Ok(note) = self.inbox.try_recv() {
            match note {
                Note::Keeping(failure) => self.say(&format!("Keeping {failure}.")),
                Note::Using(build) => self.say(&format!("Using {build}.")),
                Note::Remark(line) => self.say(&line),
                Note::Warning(text) => self.warn(text),
                Note::OtherCrash { signature, case } => match &mut self.early_crashes {
                    Some(waiting) => waiting.push((signature, case)),
                    None => self.save_crash(signature, &case),
                },
            }
        }
    }

    pub fn say(&mut self, text: &str) {
        (self.listener)(Update::Remark(text));
    }

    pub fn warn(&mut self, text: String) {
        let warnings = &mut self.report.warnings;
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&text) {
            (self.listener)(Update::Warning(&text));
            warnings.push(text);
        }
    }

    fn save_crash(&mut self, signature: String, case: &Case) {
        if self.anonymous_destination.is_some() {
            return self.say(&format!("Another crash, not saved since it is not anonymous: {signature}."));
        }
        match self.destination.save_aside(CRASH, case) {
            Ok(path) => {
                self.say(&format!("Another crash, saved as {}: {signature}.", path.display()));
                self.report.other_crashes.push((path, signature));
            }
            Err(cause) => self.warn(format!("Another crash, {signature}, cannot be saved: {cause}.")),
        }
    }
}

pub(crate) struct Shared<'a, 'b>(Mutex<&'a mut Progress<'b>>);

impl<'a, 'b> Shared<'a, 'b> {
    pub fn lock(&self) -> MutexGuard<'_, &'a mut Progress<'b>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
