//! The oracle that the library offers for any program.

use std::io;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::judge::{Judge, Note};

use crate::{Case, Oracle, Trial, Verdict};

/// Runs a program on each case, and says whether it fails as the input does.
///
/// It learns the failure from the input, so it serves one reduction. Dropping it ends its warm
/// processes and removes its private folders.
pub struct ProgramOracle {
    judge: Judge,
    heard: Mutex<Heard>,
}

struct Heard {
    inbox: Receiver<Note>,
    warnings: Vec<String>,
    other_crashes: Vec<(String, Case)>,
}

impl ProgramOracle {
    pub(super) fn new(judge: Judge, inbox: Receiver<Note>) -> Self {
        Self { judge, heard: Mutex::new(Heard { inbox, warnings: Vec::new(), other_crashes: Vec::new() }) }
    }

    /// The failure that is kept, in words: the conditions, or else how the run on the input ended,
    /// its message and its place in the program. `None` until that is known.
    pub fn signature(&self) -> Option<String> {
        self.judge.kept()
    }

    /// What the user should know so far, such as that the signature is weak. Settings are named by their flags.
    pub fn warnings(&self) -> Vec<String> {
        self.heard().warnings.clone()
    }

    /// The candidates that crashed in another way, one for each signature, and at most 20.
    pub fn other_crashes(&self) -> Vec<(String, Case)> {
        self.heard().other_crashes.clone()
    }

    fn heard(&self) -> MutexGuard<'_, Heard> {
        let mut heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner);
        while let Ok(note) = heard.inbox.try_recv() {
            match note {
                Note::Warning(text) if !heard.warnings.contains(&text) => heard.warnings.push(text),
                Note::OtherCrash { signature, case } => heard.other_crashes.push((signature, case)),
                Note::Warning(_) | Note::Keeping(_) | Note::Using(_) | Note::Remark(_) => {}
            }
        }
        heard
    }
}

impl Oracle for ProgramOracle {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        self.judge.test(case, trial)
    }
}
