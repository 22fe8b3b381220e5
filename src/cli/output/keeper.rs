//! Owns the output and the saved state, from the first check to the last write.

use std::path::Path;

use super::writer::Writer;
use super::{Destination, Shape, atomic};
use crate::cli::failure::Failure;
use crate::cli::progress::Progress;
use crate::cli::state::StateFile;
use crate::oracle::journal::Journal;
use crate::{Cancel, Case};

pub(in crate::cli) struct Keeper<'a> {
    destination: &'a Destination,
    state: Option<StateFile>,
    cancel: Cancel,
    /// Absent until the input is known to fail.
    writer: Option<Result<Writer, Failure>>,
    /// A resumed search retraces its steps. Until it is back at this size, the output stays.
    resumed_size: Option<usize>,
}

impl<'a> Keeper<'a> {
    /// If a write fails, `cancel` is set.
    pub fn new(destination: &'a Destination, state: Option<StateFile>, cancel: Cancel) -> Self {
        Self { destination, state, cancel, writer: None, resumed_size: None }
    }

    /// What the output holds, if the resumed runs saw it fail.
    pub fn resumed(&self, input: &Case, journal: &Journal<'_>) -> Option<Case> {
        self.destination.read(input).filter(|case| journal.saw_fail(case))
    }

    /// Makes the first writes.
    pub fn begin(&mut self, input: &Case, journal: &Journal<'_>, progress: &mut Progress<'_>) {
        self.writer = Some(self.start_writer(input, journal, progress).inspect_err(|_| self.cancel.cancel()));
    }

    fn start_writer(
        &mut self,
        input: &Case,
        journal: &Journal<'_>,
        progress: &mut Progress<'_>,
    ) -> Result<Writer, Failure> {
        journal.attach(self.state.as_mut().map(StateFile::begin).transpose()?);
        progress.account.state = self.state.as_ref().map(|state| state.path().to_owned());
        self.resumed_size = self.resumed(input, journal).map(|case| case.size());
        if self.resumed_size.is_none() && self.destination.shape != Shape::Stdout {
            back_up(&self.destination.path, progress)?;
        }
        let first = self.resumed_size.is_none().then(|| input.clone());
        let writer = Writer::start(self.destination, input, first, self.cancel.clone());
        let writer = writer.map_err(|cause| Failure::io("write", &self.destination.path, &cause))?;
        progress.account.output = (self.destination.shape != Shape::Stdout).then(|| self.destination.path.clone());
        Ok(writer)
    }

    pub fn improved(&mut self, case: &Case) {
        self.resumed_size.take_if(|size| case.size() <= *size);
        if let (Some(Ok(writer)), None) = (&self.writer, self.resumed_size) {
            writer.write(case);
        }
    }

    /// Waits until the output holds `result`, if there is one. The state stays unless `is_final`.
    pub fn finish(mut self, result: Option<&Case>, is_final: bool, progress: &mut Progress<'_>) -> Result<(), Failure> {
        let Some(writer) = self.writer.take().transpose()? else { return Ok(()) };
        if let Some(result) = result {
            if self.resumed_size.is_some_and(|size| size < result.size()) {
                back_up(&self.destination.path, progress)?;
            }
            writer.write(result);
        }
        writer.finish().map_err(|cause| Failure {
            details: "It still holds an earlier case that fails, and --resume goes on from here.".to_owned(),
            ..Failure::io("write", &self.destination.path, &cause)
        })?;
        if let Some(state) = self.state.filter(|_| is_final) {
            state.remove();
            progress.account.state = None;
        }
        Ok(())
    }
}

/// Moves what is at `path` out of the way, with a word about it.
pub(in crate::cli) fn back_up(path: &Path, progress: &mut Progress<'_>) -> Result<(), Failure> {
    let backup = atomic::back_up(path).map_err(|cause| Failure::io("move", path, &cause))?;
    if let Some(backup) = backup {
        progress.display.say(&format!("Moved the existing {} to {}.", path.display(), backup.display()));
        progress.account.backups.push(backup);
    }
    Ok(())
}
