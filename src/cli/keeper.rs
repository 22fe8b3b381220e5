//! Owns the output and the saved state, from the first check to the last write.

use std::path::Path;

use super::failure::Failure;
use super::output::writer::Writer;
use super::output::{Destination, Shape, atomic};
use super::progress::Progress;
use super::state::StateFile;
use crate::backends::journal::Journal;
use crate::{Cancel, Case, Outcome, Test};

pub(super) struct Keeper<'a> {
    destination: &'a Destination,
    state: Option<StateFile>,
    cancel: Cancel,
    /// Absent until the input is known to fail.
    writer: Option<Result<Writer, Failure>>,
    /// What the output held. A resumed search retraces its steps, and until it has got as far, this stays.
    unbeaten: Option<Case>,
    /// The latest run on that case did not show the failure.
    is_in_doubt: bool,
}

impl<'a> Keeper<'a> {
    /// If a write fails, `cancel` is set.
    pub fn new(destination: &'a Destination, state: Option<StateFile>, cancel: Cancel) -> Self {
        Self { destination, state, cancel, writer: None, unbeaten: None, is_in_doubt: false }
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
        self.unbeaten = self.resumed(input, journal);
        if self.unbeaten.is_none() && self.destination.shape != Shape::Stdout {
            back_up(&self.destination.path, progress)?;
        }
        let first = self.unbeaten.is_none().then(|| input.clone());
        let writer = Writer::start(self.destination, input, first, self.cancel.clone());
        let writer = writer.map_err(|cause| Failure::io("write", &self.destination.path, &cause))?;
        progress.account.output = (self.destination.shape != Shape::Stdout).then(|| self.destination.path.clone());
        Ok(writer)
    }

    pub fn improved(&mut self, case: &Case) {
        self.unbeaten.take_if(|best| case.size() <= best.size() && case.files().len() <= best.files().len());
        if let (Some(Ok(writer)), None) = (&self.writer, &self.unbeaten) {
            writer.write(case);
        }
    }

    pub fn tested(&mut self, test: &Test<'_>) {
        if self.unbeaten.as_ref() == Some(test.case) {
            self.is_in_doubt = test.verdict.outcome != Outcome::Fails;
        }
    }

    /// The best case of the earlier parts, if this one has found none as good and has not seen it pass.
    pub fn unbeaten(&self) -> Option<&Case> {
        self.unbeaten.as_ref().filter(|_| !self.is_in_doubt)
    }

    /// Waits until the output holds `result`, if there is one. The state stays unless `is_final`.
    pub fn finish(mut self, result: Option<&Case>, is_final: bool, progress: &mut Progress<'_>) -> Result<(), Failure> {
        let Some(writer) = self.writer.take().transpose()? else { return Ok(()) };
        if let Some(result) = result {
            if self.unbeaten.as_ref().is_some_and(|best| best.size() < result.size()) {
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
pub(super) fn back_up(path: &Path, progress: &mut Progress<'_>) -> Result<(), Failure> {
    let backup = atomic::back_up(path).map_err(|cause| Failure::io("move", path, &cause))?;
    if let Some(backup) = backup {
        progress.display.say(&format!("Moved the existing {} to {}.", path.display(), backup.display()));
        progress.account.backups.push(backup);
    }
    Ok(())
}
