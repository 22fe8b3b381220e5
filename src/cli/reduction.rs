//! The main job: from flags to a written result.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc;
use std::{fs, thread};

use super::account::Account;
use super::args::Args;
use super::display::Display;
use super::failure::{Failure, Status};
use super::history::History;
use super::inputs::{Inputs, Selection, located};
use super::output::{Destination, Keeper, Originals, Shape};
use super::progress::Progress;
use super::state::{self, StateFile};
use super::text::{counted, listed, visible};
use super::{choose, engines, report, signals, summary, write_to_stdout};
use crate::backends::backend::{Backend, Notes};
use crate::backends::command::{CommandBackend, LineForm, Rehearsal};
use crate::backends::journal::Journal;
use crate::backends::journal::record::{self, Header, Record};
use crate::backends::judge::Judge;
use crate::backends::workspace::Site;
use crate::{Algorithm, Cancel, Case, Ending, Event, File, Outcome, Reducer, Reduction, languages};

pub(super) fn run(args: &Args, main: &Path, account: &mut Account) -> Result<Status, Failure> {
    let display = Display::new(&args.display);
    let destination = Destination::choose(args, main)?;
    let inputs = read_inputs(args, main, &destination)?;
    account.input = Some(inputs.case.clone());
    destination.check(&inputs)?;
    report::check(args, &inputs, &destination)?;
    let cancel = signals::cancel_on_signals()?;
    signals::forgo_core_files();
    signals::allow_files_for(choose::jobs(args));
    let (notes, inbox) = mpsc::channel();
    let backend = choose::backend(args, &inputs.site, &notes)?;
    let judge = Judge::new(backend, choose::conditions(args), args.running.timeout, notes.clone());

    let history = History::new(&inputs.case);
    let mut progress = Progress {
        display,
        history,
        account,
        destination: &destination,
        inbox,
        advice: advice(args),
        early_crashes: Some(Vec::new()),
    };
    let job = Job { args, inputs: &inputs, judge: &judge, cancel };
    job.tell_of_test_code(&mut progress);
    let mut originals = Originals::new(&inputs);
    let outcome = job
        .search(notes, &mut originals, &mut progress)
        .and_then(|reduction| job.deliver(reduction, &mut originals, &mut progress));
    originals.restore(None, &mut progress);
    job.settle(&mut progress);
    drop(progress);
    let reduction = outcome?;
    if !args.display.quiet {
        summary::print(account, &inputs.case, &reduction.case, &destination);
    }
    Ok(match reduction.ending {
        Ending::Cancelled => Status::Interrupted,
        _ if reduction.case == inputs.case => Status::Unchanged,
        _ => Status::Reduced,
    })
}

/// Reads the case. A reduction that is resumed goes on with the files that it began with.
fn read_inputs(args: &Args, main: &Path, destination: &Destination) -> Result<Inputs, Failure> {
    let is_ours = |path: &Path| destination.is_ours(path) || report::is_ours(args, path);
    let read = |selection| Inputs::read(args, main, selection, &is_ours);
    let may_differ = args.search.resume && destination.shape == Shape::Folder;
    let state = destination.state_path().filter(|path| may_differ && path.is_file());
    let saved = state.and_then(|path| record::parse(&fs::read(path).ok()?).ok().flatten());
    let Some(saved) = saved else { return read(Selection::Documents) };
    let is_resumed = |inputs: &Inputs| state::header(args, inputs).input == saved.header.input;
    match read(Selection::Documents) {
        Ok(inputs) if is_resumed(&inputs) => Ok(inputs),
        other => read(Selection::Visible).ok().filter(is_resumed).map_or(other, Ok),
    }
}

/// What the saved runs that showed the failure printed, by the digests of their cases.
fn saved_outputs(records: &[Record]) -> HashMap<String, String> {
    let output = |record: &Record| match record {
        Record::Run(run) if run.outcome == Outcome::Fails => Some((run.case.clone(), run.output.clone())),
        _ => None,
    };
    records.iter().filter_map(output).collect()
}

struct Job<'a> {
    args: &'a Args,
    inputs: &'a Inputs,
    judge: &'a Judge,
    cancel: Cancel,
}

impl Job<'_> {
    fn tell_of_test_code(&self, progress: &mut Progress<'_>) {
        let code: Vec<_> = self.inputs.test_code.iter().map(|path| self.inputs.shown(path)).collect();
        if self.inputs.real_paths().any(|path| self.inputs.test_code.contains(&path)) {
            progress.warn(format!(
                "The test's own code is among the files that are reduced: {}. Start again without --resume to leave it out.",
                listed(&code)
            ));
        } else if !code.is_empty() {
            progress.display.say(&format!("Not reduced, since the test runs it: {}.", listed(&code)));
        }
    }

    /// Reduces the case, and leaves the result in the output.
    fn search(
        &self,
        notes: Notes,
        originals: &mut Originals<'_>,
        progress: &mut Progress<'_>,
    ) -> Result<Reduction, Failure> {
        let (input, header) = (&self.inputs.case, state::header(self.args, self.inputs));
        let mut state = progress.destination.state_path().map(StateFile::open).transpose()?;
        let saved = state.as_mut().map(|state| self.records_to_resume(state, &header, &mut progress.display));
        let saved = saved.transpose()?.flatten();
        let mut outputs = saved_outputs(saved.as_deref().unwrap_or_default());
        let journal = match saved {
            Some(records) => Journal::resume(self.judge, records, notes),
            None => Journal::new(self.judge, &header, notes),
        };
        let mut keeper = Keeper::new(progress.destination, state, self.cancel.clone());
        let resumed = self.args.search.resume.then(|| keeper.resumed(input, &journal)).flatten();
        let mut outcome = progress.during(|progress| {
            let listener = |event: Event<'_>| {
                let mut progress = progress.lock();
                progress.hear(event);
                match event {
                    Event::Reproduced => keeper.begin(input, &journal, &mut progress),
                    Event::Improved(case) => keeper.improved(case),
                    Event::Tested(test) => {
                        keeper.tested(&test);
                        if !test.verdict.replayed {
                            originals.restore(Some(test.case), &mut progress);
                        }
                    }
                    Event::Notice(_) => {}
                }
            };
            configure(Reducer::new(input.clone()), self.args)
                .resuming(resumed)
                .cancel_on(self.cancel.clone())
                .on_event(listener)
                .run(&journal)
        });
        // A part that stops before it has retraced the earlier ones ends with their best case.
        if let (Ok(reduction), Some(best)) = (&mut outcome, keeper.unbeaten())
            && !matches!(reduction.ending, Ending::Finished | Ending::Unreliable)
        {
            let output = outputs.remove(&format!("{:032x}", best.digest())).unwrap_or_default();
            reduction.replace_case(best.clone(), output);
            progress.hear(Event::Improved(best));
        }
        let reduction = outcome.as_ref().ok();
        // Resuming after an unreliable test would only replay its answers.
        let is_final =
            reduction.is_some_and(|reduction| matches!(reduction.ending, Ending::Finished | Ending::Unreliable));
        keeper.finish(reduction.map(|reduction| &reduction.case), is_final, progress)?;
        outcome.map_err(|error| Failure::of_search(error, self.inputs, self.judge, progress.account.output.as_deref()))
    }

    fn records_to_resume(
        &self,
        state: &mut StateFile,
        header: &Header,
        display: &mut Display,
    ) -> Result<Option<Vec<Record>>, Failure> {
        let saved = state.read(header);
        if !self.args.search.resume {
            if let Ok(Some(_)) = saved {
                display.say("Starting again. With --resume, this would go on where the last reduction stopped.");
            }
            state.forget();
            return Ok(None);
        }
        let mut saved = saved?;
        if let (Some(records), Some(limit)) = (&mut saved, self.args.running.timeout) {
            records.retain(|record| !record.timed_out_before(limit));
        }
        display.say(&match &saved {
            Some(records) => {
                let runs = records.iter().filter(|record| matches!(record, Record::Run(_))).count();
                format!("Resuming after {}.", counted(runs, "run"))
            }
            None => format!("Starting from the beginning: there is nothing to resume in {}.", state.path().display()),
        });
        Ok(saved)
    }

    /// Writes the reports, and the result if it goes to standard output.
    fn deliver(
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
        let backend = rehearsed.as_deref().unwrap_or(self.judge.backend());
        originals.restore(Some(result), progress);
        self.settle(progress);
        let account = &mut *progress.account;
        account.result = Some(result.clone());
        account.ending = Some(reduction.ending);
        account.failure_rate = reduction.failure_rate;
        account.reproduction = Some(backend.reproduction(result, &|file| destination.locate(file)));
        report::write_all(self.args, self.inputs, &reduction, backend, progress)?;
        if destination.shape == Shape::Stdout {
            progress.display.erase();
            print_result(result.main())?;
        }
        Ok(reduction)
    }

    /// Whether one more run on the result is allowed, and would mean something if it did not fail.
    fn may_check(&self, reduction: &Reduction) -> bool {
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
        let with_reference = |backend| engines::with_reference(backend, args, site, &notes);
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
        let (shown, real) = (destination.clone(), Destination { path, shape: destination.shape });
        Ok(Rehearsal::new(
            command,
            &self.inputs.case,
            result,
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

    /// Enters the figures that there are whatever the outcome.
    fn settle(&self, progress: &mut Progress<'_>) {
        let account = &mut *progress.account;
        account.tally = self.judge.tally();
        account.signature = self.judge.kept();
        account.replayed = progress.history.replayed;
        account.elapsed = progress.display.elapsed();
    }
}

fn print_result(file: &File) -> Result<(), Failure> {
    if io::stdout().is_terminal() {
        return write_to_stdout(format!("{}\n", visible(&languages::decoded(file)).trim_end_matches('\n')).as_bytes());
    }
    write_to_stdout(file.bytes())
}

fn advice(args: &Args) -> Option<String> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (args.running.jobs.is_none() && choose::jobs(args) == 1 && cores > 1).then(|| {
        format!("If several tests can run at once, --jobs {cores} is faster: press Ctrl-C and add it with --resume.")
    })
}

fn configure<'a>(reducer: Reducer<'a>, args: &Args) -> Reducer<'a> {
    let search = &args.search;
    let mut reducer = reducer
        .algorithm(search.algorithm)
        .jobs(choose::jobs(args))
        .thorough(search.thorough)
        .pretty(search.algorithm == Algorithm::Auto && !search.no_pretty);
    reducer = search.without.iter().copied().fold(reducer, Reducer::without);
    reducer = search.skip.iter().copied().fold(reducer, Reducer::skip);
    reducer = args.conditions.matches.iter().cloned().fold(reducer, Reducer::message);
    reducer = search.keep.iter().fold(reducer, Reducer::keep);
    reducer = args.running.repeat.into_iter().map(usize::from).fold(reducer, Reducer::repeat);
    reducer = search.max_tests.into_iter().map(usize::from).fold(reducer, Reducer::max_tests);
    search.max_time.into_iter().fold(reducer, Reducer::max_time)
}
