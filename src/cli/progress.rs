//! Takes in the search's events and the oracle's notes, from whichever thread has news.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::account::Account;
use super::display::Display;
use super::history::History;
use super::output::{CRASH, Destination};
use crate::backends::backend::Note;
use crate::{Case, Event};

const REFRESH: Duration = Duration::from_millis(125);
/// A reduction that takes this long is worth a second job.
const LONG_RUN: Duration = Duration::from_secs(30);
/// The same trouble may come back all night, each time with other details.
const MOST_WARNINGS: usize = 100;

pub(super) struct Progress<'a> {
    pub display: Display,
    pub history: History,
    pub account: &'a mut Account,
    pub destination: &'a Destination,
    /// With `--anonymize`, where the result goes once it is anonymous.
    pub anonymous_destination: Option<&'a Destination>,
    pub inbox: Receiver<Note>,
    /// Said once, if the reduction turns out to be long.
    pub advice: Option<String>,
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
                self.history.is_searching = true;
                for (signature, case) in self.early_crashes.take().unwrap_or_default() {
                    self.save_crash(signature, &case);
                }
            }
            Event::Tested(test) => {
                self.history.tested(&test);
                self.display.tested(&test);
            }
            Event::Improved(case) => self.history.improved(case),
            Event::Notice(text) => {
                self.display.say(text);
                self.account.warnings.push(text.to_owned());
            }
        }
    }

    fn refresh(&mut self) {
        self.read_notes();
        if let Some(advice) = self.advice.take_if(|_| self.display.elapsed() >= LONG_RUN) {
            self.display.say(&advice);
        }
        self.display.refresh(&self.history);
    }

    pub fn read_notes(&mut self) {
        while let Ok(note) = self.inbox.try_recv() {
            match note {
                Note::Keeping(failure) => self.display.say(&format!("Keeping {failure}.")),
                Note::Using(build) => self.display.say(&format!("Using {build}.")),
                Note::Warning(text) => self.warn(text),
                Note::OtherCrash { signature, case } => match &mut self.early_crashes {
                    Some(waiting) => waiting.push((signature, case)),
                    None => self.save_crash(signature, &case),
                },
            }
        }
    }

    pub fn warn(&mut self, text: String) {
        let warnings = &mut self.account.warnings;
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&text) {
            self.display.warn(&text);
            warnings.push(text);
        }
    }

    fn save_crash(&mut self, signature: String, case: &Case) {
        if self.anonymous_destination.is_some() {
            return self.display.say(&format!("Another crash, not saved since it is not anonymous: {signature}."));
        }
        match self.destination.save_aside(CRASH, case) {
            Ok(path) => {
                self.display.say(&format!("Another crash, saved as {}: {signature}.", path.display()));
                self.account.other_crashes.push((path, signature));
            }
            Err(cause) => self.warn(format!("Another crash, {signature}, cannot be saved: {cause}.")),
        }
    }
}

pub(super) struct Shared<'a, 'b>(Mutex<&'a mut Progress<'b>>);

impl<'a, 'b> Shared<'a, 'b> {
    pub fn lock(&self) -> MutexGuard<'_, &'a mut Progress<'b>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
