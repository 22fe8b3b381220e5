//! Owns the output and the saved state, from the first check to the last write.

use std::path::Path;

use crate::job::error::JobError;
use crate::job::running::progress::Progress;
use crate::job::running::state::StateFile;
use crate::job::writing::output::writer::Writer;
use crate::job::writing::output::{Destination, EARLIER, Shape, atomic};
use crate::judge::Notes;
use crate::judge::journal::Journal;
use crate::session::Resumed;
use crate::{Cancel, Case, Ending, Outcome, Purpose, Reduction, Test};

pub(crate) struct Keeper<'a> {
    destination: &'a Destination,
    state: Option<StateFile>,
    cancel: Cancel,
    /// Absent until the input is known to fail.
    writer: Option<Result<Writer, JobError>>,
    /// The files that the output held. A resumed search retraces its steps, and until it has got as far, they stay.
    unbeaten: Option<Case>,
    /// The latest result that a last run has confirmed, until it is saved or improved on.
    confirmed: Option<Case>,
    notes: Notes,
}

impl<'a> Keeper<'a> {
    /// If a write fails, `cancel` is set.
    pub fn new(destination: &'a Destination, state: Option<StateFile>, cancel: Cancel, notes: Notes) -> Self {
        Self { destination, state, cancel, writer: None, unbeaten: None, confirmed: None, notes }
    }

    /// Finds out whether the output holds a case that the resumed runs saw fail, and gives it if it can be unpacked.
    pub fn resume(&mut self, input: &Case, journal: &Journal<'_>) -> Option<Resumed> {
        let files = self.destination.read(input)?;
        let resumed = journal.resumed(&files, &self.destination.packaging);
        if resumed.is_some() || journal.saw_fail_packed(&files) {
            self.unbeaten = Some(files);
        }
        resumed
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
    ) -> Result<Writer, JobError> {
        journal.attach(self.state.as_mut().map(StateFile::begin).transpose()?);
        progress.report.state = self.state.as_ref().map(|state| state.path().to_owned());
        if self.unbeaten.is_none() && self.destination.shape != Shape::Stdout {
            back_up(&self.destination.path, progress)?;
        }
        let writer =
            Writer::start(self.destination, input, self.unbeaten.clone(), self.cancel.clone(), self.notes.clone());
        let writer = writer.map_err(|cause| JobError::io("write", &self.destination.path, &cause))?;
        progress.report.output = (self.destination.shape != Shape::Stdout).then(|| self.destination.path.clone());
        Ok(writer)
    }

    pub fn improved(&mut self, case: &Case, progress: &mut Progress<'_>) {
        if let Some(result) = self.confirmed.take_if(|result| result != case)
            && case.size() > result.size()
            && progress.anonymous_destination.is_none()
        {
            self.save_earlier(&result, progress);
        }
        if self.is_as_good_as_output(case) {
            self.unbeaten = None;
        }
        if let (Some(Ok(writer)), None) = (&self.writer, &self.unbeaten) {
            writer.write(case);
        }
    }

    /// A search that goes back may be stopped before it has a result as small again.
    fn save_earlier(&self, result: &Case, progress: &mut Progress<'_>) {
        match self.destination.save_aside(EARLIER, result) {
            Ok(path) => {
                progress.say(&format!("The result so far is kept as {}.", path.display()));
                progress.report.backups.push(path);
            }
            Err(cause) => progress.warn(format!("The result so far cannot be kept: {cause}.")),
        }
    }

    pub fn tested(&mut self, test: &Test<'_>) {
        if (test.purpose, test.verdict.outcome) == (Purpose::Confirm, Outcome::Fails) {
            self.confirmed = Some(test.case.clone());
        }
    }

    fn is_as_good_as_output(&self, case: &Case) -> bool {
        self.unbeaten.as_ref().is_none_or(|old| self.destination.packed(case).is_ok_and(|new| new.is_as_small_as(old)))
    }

    /// Waits until the output holds the result, if there is one. The state stays unless the search is over.
    pub fn finish(mut self, reduction: Option<&Reduction>, progress: &mut Progress<'_>) -> Result<(), JobError> {
        let Some(writer) = self.writer.take().transpose()? else { return Ok(()) };
        let anonymous = reduction.filter(|reduction| reduction.stayed.is_some());
        if let (Some(Reduction { case, .. }), None) = (reduction, anonymous) {
            if !self.is_as_good_as_output(case) {
                back_up(&self.destination.path, progress)?;
            }
            writer.write(case);
        }
        writer.finish().map_err(|cause| JobError {
            details: "It still holds an earlier case that fails, and --resume goes on from here.".to_owned(),
            ..JobError::io("write", &self.destination.path, &cause)
        })?;
        progress.read_notes();
        if let Some((reduction, public)) = anonymous.zip(progress.anonymous_destination) {
            self.publish(&reduction.case, public, progress)?;
        }
        // Resuming after an unreliable test would only replay its answers.
        let is_final = reduction.is_some_and(|it| matches!(it.ending, Ending::Finished | Ending::Unreliable));
        if let Some(state) = self.state.filter(|_| is_final) {
            state.remove();
            progress.report.state = None;
        }
        Ok(())
    }

    /// Writes the anonymous result, and removes the one that it was made from, with its twin.
    fn publish<'b>(&self, result: &Case, public: &'b Destination, progress: &mut Progress<'b>) -> Result<(), JobError> {
        if public.shape != Shape::Stdout {
            back_up(&public.path, progress)?;
        }
        Writer::write_once(public, result).map_err(|cause| JobError::io("write", &public.path, &cause))?;
        for private in [self.destination, &self.destination.good_twin()] {
            private.remove().map_err(|cause| JobError::io("remove", &private.path, &cause))?;
        }
        progress.destination = public;
        progress.report.output = (public.shape != Shape::Stdout).then(|| public.path.clone());
        Ok(())
    }
}

/// Moves what is at `path` out of the way, with a word about it.
pub(crate) fn back_up(path: &Path, progress: &mut Progress<'_>) -> Result<(), JobError> {
    let backup = atomic::back_up(path).map_err(|cause| JobError::io("move", path, &cause))?;
    if let Some(backup) = backup {
        progress.say(&format!("Moved the existing {} to {}.", path.display(), backup.display()));
        progress.report.backups.push(backup);
    }
    Ok(())
}
