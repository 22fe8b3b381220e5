//! Hands the result over: checks that it fails where the user will run it, and writes the reports.

use std::io::{self, IsTerminal};
use std::sync::mpsc;

use super::{Job, good};
use crate::backends::backend::Backend;
use crate::backends::command::{CommandBackend, LineForm, Rehearsal};
use crate::backends::workspace::Site;
use crate::cli::account::Anonymous;
use crate::cli::failure::Failure;
use crate::cli::originals::Originals;
use crate::cli::output::{Destination, Shape, write_to_stdout};
use crate::cli::paths::located;
use crate::cli::privacy::Privacy;
use crate::cli::progress::Progress;
use crate::cli::text::visible;
use crate::cli::{choose, report};
use crate::{Case, Ending, File, Reduction, languages};

impl Job<'_> {
    /// Writes the reports, and the result if it goes to standard output.
    pub(super) fn deliver(
        &self,
        reduction: Reduction,
        originals: &mut Originals<'_>,
        progress: &mut Progress<'_>,
    ) -> Result<Reduction, Failure> {
        let (destination, result) = (progress.destination, &reduction.case);
        progress.account.dependencies = self.inputs.unreduced_dependencies(result);
        let rehearsed = self.rehearse(&reduction, progress)?;
        if rehearsed.is_none() {
            self.confirm_folder(&reduction, progress)?;
        }
        self.drop_needless_parameters(&reduction)?;
        #[cfg(feature = "browser")]
        let rehearsed = self.with_fewer_actions(&reduction)?.or(rehearsed);
        let backend = rehearsed.as_deref().unwrap_or(self.judge.backend());
        originals.check(progress);
        self.settle(progress);
        let account = &mut *progress.account;
        account.result = Some(destination.expanded(result)?);
        account.ending = Some(reduction.ending);
        account.failure_rate = reduction.failure_rate;
        account.reproduction = Some(backend.reproduction(result, &|file| destination.locate(file)));
        account.cause.clone_from(&reduction.answers.cause);
        if let Some(twin) = &reduction.answers.good {
            good::write(twin, progress)?;
        }
        let privacy = self.args.questions.anonymize.then(|| Privacy::new(self.args, self.inputs, &reduction));
        if let Some(privacy) = &privacy {
            // A report on a result that could not be made anonymous would be published by mistake.
            if reduction.answers.stayed.is_none() {
                return Ok(reduction);
            }
            let account = &mut *progress.account;
            account.anonymous = Some(Anonymous {
                is_done: true,
                signature: account.signature.as_ref().map(|text| privacy.without_words(text)),
                reproduction: account.reproduction.as_ref().map(|text| privacy.command(text)),
            });
        }
        report::write_all(self.args, self.inputs, &reduction, backend, privacy.as_ref(), progress)?;
        #[cfg(feature = "browser")]
        self.write_wpt(&reduction.case, progress)?;
        if destination.shape == Shape::Stdout {
            progress.display.erase();
            print_result(destination.packed(result)?.main())?;
        }
        Ok(reduction)
    }

    /// Whether one more run on the result is allowed, and would mean something if it did not fail.
    pub(super) fn may_check(&self, reduction: &Reduction) -> bool {
        reduction.ending == Ending::Finished
            && reduction.failure_rate.is_none()
            && !self.cancel.is_cancelled()
            && self.args.search.max_tests.is_none_or(|most| self.judge.tally().total() < most.get())
    }

    /// If the test may find the input by its name, runs the lines that could be printed until one shows the
    /// failure of the result. Returns a back end that prints that line, or `None` if nothing had to run.
    fn rehearse(
        &self,
        reduction: &Reduction,
        progress: &mut Progress<'_>,
    ) -> Result<Option<Box<dyn Backend>>, Failure> {
        if self.args.command.is_empty() || !self.may_check(reduction) {
            return Ok(None);
        }
        let (args, site, notes) = (self.args, &self.inputs.site, mpsc::channel().0);
        let command =
            || Ok::<_, Failure>(CommandBackend::new(&args.command, site, choose::command_options(args, &notes)?)?);
        let in_form = |form| command().map(|command| command.with_line_form(form));
        let with_reference = |backend| choose::with_reference(backend, args, site, &notes);
        let forms = command()?.uncertain_line_forms();
        if forms.is_empty() {
            return Ok(None);
        }
        for &form in forms.iter().take_while(|_| self.may_check(reduction)) {
            let rehearsal = self.rehearsal(in_form(form)?, &reduction.case, progress.destination)?;
            if self.judge.confirms_on(&*with_reference(Box::new(rehearsal))?, &reduction.case, &self.cancel)? {
                return with_reference(Box::new(in_form(form)?)).map(Some);
            } else if form == LineForm::Plain {
                // The later forms find the input's neighbours, and would hide that the result needs one.
                self.confirm_folder(reduction, progress)?;
            } else if forms.last() == Some(&form) && !self.cancel.is_cancelled() {
                progress.warn(
                    "The result fails in the input's place, but the printed command did not show that. Put it there to see the failure."
                        .to_owned(),
                );
            }
        }
        with_reference(Box::new(in_form(LineForm::Linked)?)).map(Some)
    }

    fn rehearsal(
        &self,
        command: CommandBackend,
        result: &Case,
        destination: &Destination,
    ) -> Result<Rehearsal, Failure> {
        let path = located(&destination.path).map_err(|cause| Failure::io("read", &destination.path, &cause))?;
        let (shown, real) = (destination.clone(), Destination { path, ..destination.clone() });
        Ok(Rehearsal::new(
            command,
            self.inputs.on_disk(),
            &destination.packed(result)?,
            move |file| shown.locate(file),
            move |file| real.locate(file),
        )?)
    }

    /// Every run so far had the input's neighbours around it, and the finished folder has not.
    fn confirm_folder(&self, reduction: &Reduction, progress: &mut Progress<'_>) -> Result<(), Failure> {
        let destination = progress.destination;
        if destination.shape != Shape::Folder || !progress.account.dependencies.is_empty() || !self.may_check(reduction)
        {
            return Ok(());
        }
        let folder = located(&destination.path).map_err(|cause| Failure::io("read", &destination.path, &cause))?;
        let site = Site { moved_to: Some(folder), ..self.inputs.site.clone() };
        let backend = choose::backend(self.args, &site, &mpsc::channel().0)?;
        if !self.judge.confirms_on(&*backend, &reduction.case, &self.cancel)? && !self.cancel.is_cancelled() {
            progress.warn(format!(
                "The result fails in the input's place, but not in {}: it needs a file that was not reduced. Add it with --also.",
                destination.shown()
            ));
        }
        Ok(())
    }
}

fn print_result(file: &File) -> Result<(), Failure> {
    if io::stdout().is_terminal() {
        return write_to_stdout(format!("{}\n", visible(&languages::decoded(file)).trim_end_matches('\n')).as_bytes());
    }
    write_to_stdout(file.bytes())
}
