//! Slow-starting processes that serve many runs, and the rule for when not to trust them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::backend::{Note, Notes};
use super::setting::Setting::Cold;
use crate::{Purpose, Trial};

/// At most one waiting process for each worker.
pub(crate) struct Warm<T> {
    /// What the processes are, as in "a fresh JVM".
    noun: &'static str,
    idle: Mutex<HashMap<usize, T>>,
    is_cold: AtomicBool,
    owes_warning: AtomicBool,
    notes: Notes,
}

impl<T> Warm<T> {
    pub fn new(noun: &'static str, is_cold: bool, notes: Notes) -> Self {
        Self { noun, idle: Mutex::default(), is_cold: is_cold.into(), owes_warning: false.into(), notes }
    }

    /// The worker's process, unless this run must start a fresh one.
    pub fn take(&self, trial: &Trial<'_>) -> Option<T> {
        let waiting = self.idle().remove(&trial.worker);
        waiting.filter(|_| trial.purpose != Purpose::Confirm && !self.is_cold())
    }

    /// Keeps a healthy process for the worker's next run.
    pub fn keep(&self, trial: &Trial<'_>, process: T) {
        if !self.is_cold() {
            self.idle().insert(trial.worker, process);
        }
    }

    /// Gives up on warm processes once a result that they accepted does not hold in a fresh one.
    pub fn judged(&self, purpose: Purpose, shows: bool) {
        match purpose {
            Purpose::Confirm if !shows && !self.is_cold.swap(true, Ordering::Relaxed) => {
                self.owes_warning.store(true, Ordering::Relaxed);
            }
            // Only if the search goes on: the miss may have been that of a mere layout of the result.
            Purpose::Candidate if self.owes_warning.swap(false, Ordering::Relaxed) => {
                let noun = self.noun;
                let warning =
                    format!("The failure did not show in a fresh {noun}, so each run now starts one, as with {Cold}.");
                let _ = self.notes.send(Note::Warning(warning));
            }
            _ => {}
        }
    }

    fn is_cold(&self) -> bool {
        self.is_cold.load(Ordering::Relaxed)
    }

    fn idle(&self) -> MutexGuard<'_, HashMap<usize, T>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cancel;

    #[test]
    fn a_result_is_confirmed_cold_and_a_miss_ends_all_reuse() {
        let (notes, inbox) = std::sync::mpsc::channel();
        let (warm, cancel) = (Warm::new("JVM", false, notes), Cancel::new());
        let reused = |purpose, worker| {
            warm.keep(&Trial::new(Purpose::Candidate, 0, &cancel), ());
            warm.take(&Trial::new(purpose, worker, &cancel)).is_some()
        };
        assert!(reused(Purpose::Candidate, 0));
        assert!(!reused(Purpose::Candidate, 1));
        assert!(!reused(Purpose::Confirm, 0));
        warm.judged(Purpose::Confirm, true);
        warm.judged(Purpose::Candidate, false);
        assert!(reused(Purpose::Candidate, 0));
        warm.judged(Purpose::Confirm, false);
        warm.judged(Purpose::Confirm, false);
        assert!(!reused(Purpose::Candidate, 0));
        assert_eq!(inbox.try_iter().count(), 0);
        warm.judged(Purpose::Candidate, true);
        warm.judged(Purpose::Candidate, true);
        assert_eq!(inbox.try_iter().count(), 1);
    }
}
