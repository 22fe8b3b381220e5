//! Owns the output and the saved state, from the first check to the last write.

use std::path::Path;

use super::failure::Failure;
use super::output::writer::Writer;
use super::output::{Destination, EARLIER, Shape, atomic};
use super::progress::Progress;
use super::state::StateFile;
use crate::backends::backend::Notes;
use crate::backends::journal::Journal;
use crate::{Cancel, Case, Ending, Outcome, Purpose, Reduction, Test};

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
    /// The latest result that a last run has confirmed, until it is saved or improved on.
    confirmed: Option<Case>,
    notes: Notes,
}

impl<'a> Keeper<'a> {
    /// If a write fails, `cancel` is set.
    pub fn new(destination: &'a Destination, state: Option<StateFile>, cancel: Cancel, notes: Notes) -> Self {
        Self { destination, state, cancel, writer: None, unbeaten: None, is_in_doubt: false, confirmed: None, notes }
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
        let first = (self.unbeaten.as_ref().unwrap_or(input), self.unbeaten.is_some());
        let writer = Writer::start(self.destination, input, first, self.cancel.clone(), self.notes.clone());
        let writer = writer.map_err(|cause| Failure::io("write", &self.destination.path, &cause))?;
        progress.account.output = (self.destination.shape != Shape::Stdout).then(|| self.destination.path.clone());
        Ok(writer)
    }

    pub fn improved(&mut self, case: &Case, progress: &mut Progress<'_>) {
        if let Some(result) = self.confirmed.take_if(|result| result != case)
            && case.size() > result.size()
        {
            self.save_earlier(&result, progress);
        }
        self.unbeaten.take_if(|best| case.size() <= best.size() && case.files().len() <= best.files().len());
        if let (Some(Ok(writer)), None) = (&self.writer, &self.unbeaten) {
            writer.write(case);
        }
    }

    /// A search that goes back may be stopped before it has a result as small again.
    fn save_earlier(&self, result: &Case, progress: &mut Progress<'_>) {
        match self.destination.save_aside(EARLIER, result) {
            Ok(path) => {
                progress.display.say(&format!("The result so far is kept as {}.", path.display()));
                progress.account.backups.push(path);
            }
            Err(cause) => progress.warn(format!("The result so far cannot be kept: {cause}.")),
        }
    }

    pub fn tested(&mut self, test: &Test<'_>) {
        if (test.purpose, test.verdict.outcome) == (Purpose::Confirm, Outcome::Fails) {
            self.confirmed = Some(test.case.clone());
        }
        if self.unbeaten.as_ref() == Some(test.case) {
            self.is_in_doubt = test.verdict.outcome != Outcome::Fails;
        }
    }

    /// The best case of the earlier parts, if this one has found none as good and has not seen it pass.
    pub fn unbeaten(&self) -> Option<&Case> {
        self.unbeaten.as_ref().filter(|_| !self.is_in_doubt)
    }

    /// Waits until the output holds the result, if there is one. The state stays unless the search is over.
    pub fn finish(mut self, reduction: Option<&Reduction>, progress: &mut Progress<'_>) -> Result<(), Failure> {
        let Some(writer) = self.writer.take().transpose()? else { return Ok(()) };
        let anonymous = reduction.filter(|reduction| reduction.answers.stayed.is_some());
        if let (Some(Reduction { case, .. }), None) = (reduction, anonymous) {
            if self.unbeaten.as_ref().is_some_and(|best| best.size() < case.size()) {
                back_up(&self.destination.path, progress)?;
            }
            writer.write(case);
        }
        writer.finish().map_err(|cause| Failure {
            details: "It still holds an earlier case that fails, and --resume goes on from here.".to_owned(),
            ..Failure::io("write", &self.destination.path, &cause)
        })?;
        progress.read_notes();
        if let Some((reduction, public)) = anonymous.zip(progress.anonymous_destination) {
            self.publish(&reduction.case, public, progress)?;
        }
        // Resuming after an unreliable test would only replay its answers.
        let is_final = reduction.is_some_and(|it| matches!(it.ending, Ending::Finished | Ending::Unreliable));
        if let Some(state) = self.state.filter(|_| is_final) {
            state.remove();
            progress.account.state = None;
        }
        Ok(())
    }

    /// Writes the anonymous result, and removes the one that it was made from.
    fn publish<'b>(&self, result: &Case, public: &'b Destination, progress: &mut Progress<'b>) -> Result<(), Failure> {
        if public.shape != Shape::Stdout {
            back_up(&public.path, progress)?;
        }
        Writer::write_once(public, result).map_err(|cause| Failure::io("write", &public.path, &cause))?;
        self.destination.remove().map_err(|cause| Failure::io("remove", &self.destination.path, &cause))?;
        progress.destination = public;
        progress.account.output = (public.shape != Shape::Stdout).then(|| public.path.clone());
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
