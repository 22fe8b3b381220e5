//! Runs a job, from reading its files to writing its result.

use std::sync::Arc;
use std::sync::mpsc;
use std::time::Instant;

use crate::job::paths::{located, undashed};
use crate::job::reading::inputs::Inputs;
use crate::job::reading::{good, grizzly, recording};
use crate::job::running::assembly::Assembly;
use crate::job::running::diagnosis;
use crate::job::running::keeper::Keeper;
use crate::job::running::originals::Originals;
use crate::job::running::packaging::{Companions, Repeats};
use crate::job::running::progress::{Listener, Progress};
use crate::job::running::state::{self, StateFile};
use crate::job::text::{counted, listed};
use crate::job::writing::credentials::Credentials;
use crate::job::writing::output::{Destination, Mode, Shape};
use crate::job::writing::{delivery, reports, wpt};
use crate::job::{Course, Job, JobError, Report, Status, Update, older, reading};
use crate::judge::journal::Journal;
use crate::judge::journal::record::Saved;
use crate::judge::{Judge, Notes, Packaging, Packagings};
use crate::programs::workspace::{KeptFiles, Output};
use crate::session::Setting;
use crate::{Algorithm, Ending, Event, Reducer, Reduction, Tally};

impl Job {
    /// Reduces the files, and writes the result and the reports. `listener` hears how that goes.
    ///
    /// # Errors
    /// If a setting is wrong, the input does not fail, an empty document fails too, or a file cannot be read or written.
    pub fn run(self, mut listener: impl FnMut(Update<'_>) + Send) -> Result<Report, JobError> {
        let (began, mut passed_over) = (Instant::now(), 0);
        // The runs on the pages of a HAR file that did not fail.
        let mut spent = Tally::default();
        let (mut report, ended) = loop {
            let mut report = Report { anonymous: self.anonymize.then(Default::default), ..Report::default() };
            let mut job = self.clone();
            let prepared = job.prepare(passed_over, &mut listener);
            job.max_tests = self.max_tests.map(|most| most.saturating_sub(spent.total()));
            job.max_time = self.max_time.map(|most| most.saturating_sub(began.elapsed()));
            report.credentials = Credentials::of(&job);
            let has_earlier_page = matches!(prepared, Ok(true));
            let ended = prepared.and_then(|_| reduce(&job, &mut report, &mut listener));
            spent.add(report.tally);
            report.tally = spent;
            let has_runs = self.max_tests.is_none_or(|most| spent.total() < most);
            let has_time = self.max_time.is_none_or(|most| began.elapsed() < most);
            let has_passed = ended.as_ref().is_err_and(|error| error.status == Status::NotReproduced);
            if !(has_passed && has_earlier_page && has_runs && has_time) {
                break (report, ended);
            }
            passed_over += 1;
        };
        report.elapsed = began.elapsed();
        match ended {
            Ok(status) => Ok(Report { status, ..report }),
            Err(error) => {
                let report = Report { status: error.status, error: Some(error.message.clone()), ..report };
                Err(JobError { report: Box::new(report), ..error })
            }
        }
    }

    /// Refuses settings that do not go together, and turns a page that is no file into a folder.
    ///
    /// The last `passed_over` pages of a HAR file are skipped. Returns true if it has an earlier page left to try.
    pub(super) fn prepare(&mut self, passed_over: usize, listener: Listener<'_>) -> Result<bool, JobError> {
        if self.good.is_some() && self.test.slow.is_some() {
            return Err(JobError::usage("--good cannot be used with --slow"));
        } else if self.test.source.is_some() && self.test.xslt.stylesheet.is_some() {
            return Err(JobError::usage("--source cannot be used with --stylesheet"));
        }
        grizzly::prepare(self, listener)?;
        recording::prepare(self, passed_over, listener)
    }
}

/// What the parts of a running job share.
pub(crate) struct Work<'a> {
    pub job: &'a Job,
    pub inputs: &'a Inputs,
    pub judge: &'a Judge,
    pub began: Instant,
}

fn reduce(job: &Job, report: &mut Report, listener: Listener<'_>) -> Result<Status, JobError> {
    let began = Instant::now();
    let public = Destination::choose(job)?;
    let working = if job.anonymize { public.private() } else { public.clone() };
    older::move_private_state(job, &working, &public)?;
    let mut inputs = reading::inputs(job, &working, &public)?;
    report.input = Some(inputs.case.clone());
    let [working, public] = [working, public].map(|destination| for_inputs(destination, job, &inputs));
    public.check(&inputs)?;
    working.check(&inputs)?;
    reports::check(job, &inputs, &public)?;
    wpt::check(job, &inputs, &public)?;
    let good = job.good.as_ref().map(|path| good::read(path, &inputs, &public)).transpose()?;
    let output = output_for_runs(&public, &inputs)?;
    let kept = KeptFiles::beside(&located(&working.path).unwrap_or_else(|_| output.real.clone()));
    inputs.site.outputs = [working.written_paths(), public.written_paths(), vec![kept.folder()]].concat();
    inputs.site.kept = Arc::new(kept);
    inputs.site.linked = inputs.linked_files();
    inputs.site.output = Some(output);

    let (notes, inbox) = mpsc::channel();
    let (test, running) = (&job.test, &job.running);
    let assembly = Assembly {
        test,
        running,
        jobs: job.jobs() * job.membership.as_ref().map_or(1, |it| it.jobs_at_once),
        is_anonymous: job.anonymize,
        is_known_to_fail: job.membership.is_some(),
        site: &inputs.site,
        notes: notes.clone(),
    };
    let judge = assembly.judge(packaging_for_runs(job, &inputs))?;
    let work = Work { job, inputs: &inputs, judge: &judge, began };
    let mut reducer = work.reducer(&public)?;
    reducer.settings.good = good;
    if let Some(standards) = assembly.standards()? {
        reducer.settings.refuses = Box::new(move |case| standards.objection(case).is_some());
    }
    let mut progress = Progress {
        listener,
        course: Course::new(&inputs.case),
        report,
        destination: &working,
        anonymous_destination: job.anonymize.then_some(&public),
        inbox,
        early_crashes: Some(Vec::new()),
    };
    work.introduce(&mut progress);
    let mut originals = Originals::new(&inputs, job.edited_case().is_none());
    let searched = work.search(reducer, notes, &mut originals, &mut progress);
    originals.check(&mut progress);
    progress.report.signature = judge.kept();
    progress.report.failure = judge.failure();
    progress.report.replayed = progress.course.replayed;
    let reduction = searched?;
    delivery::deliver(&work, &reduction, &mut progress)?;
    let status = match reduction.ending {
        Ending::Cancelled => Status::Interrupted,
        _ if reduction.case == inputs.case => Status::Unchanged,
        _ => Status::Reduced,
    };
    progress.report.delivered = Some((reduction, progress.destination.clone()));
    Ok(status)
}

/// What turns a candidate into the files that the test gets.
pub(super) fn packaging_for_runs(job: &Job, inputs: &Inputs) -> Packagings {
    let mut packagings: Vec<Arc<dyn Packaging>> = Vec::new();
    if job.test.slow.is_some() {
        packagings.push(Arc::new(Repeats));
    }
    if let Some(archive) = &inputs.archive {
        packagings.push(archive.clone());
    }
    Packagings(packagings)
}

fn for_inputs(destination: Destination, job: &Job, inputs: &Inputs) -> Destination {
    let mut packaging = packaging_for_runs(job, inputs);
    // The companions name the input's files and the user's folders.
    if !job.anonymize {
        packaging.0.push(Arc::new(Companions(job.origin.companions.clone())));
    }
    let mode = Mode::of(inputs.real_paths().chain(job.good.clone()));
    Destination { packaging, is_archive: inputs.archive.is_some(), mode, ..destination }
}

fn output_for_runs(destination: &Destination, inputs: &Inputs) -> Result<Output, JobError> {
    Ok(Output {
        typed: undashed(destination.path.clone()),
        real: located(&destination.path).map_err(|cause| JobError::io("write", &destination.path, &cause))?,
        is_folder: destination.shape == Shape::Folder,
        emptied_input: inputs.on_disk().emptied(),
    })
}

impl Work<'_> {
    fn reducer<'r>(&self, destination: &Destination) -> Result<Reducer<'r>, JobError> {
        let (job, profile) = (self.job, self.judge.profile());
        let mut reducer = Reducer::new(self.inputs.case.clone());
        let settings = &mut reducer.settings;
        settings.strategy.algorithm = job.algorithm;
        settings.strategy.without.clone_from(&job.without);
        settings.strategy.skip.clone_from(&job.skip);
        settings.strategy.thorough = job.thorough;
        settings.keep.clone_from(&job.keep);
        settings.pretty = job.pretty && job.algorithm == Algorithm::Auto;
        settings.jobs = job.jobs();
        settings.repeat = job.running.repeat.map(|runs| runs.max(1));
        settings.max_tests = job.max_tests;
        settings.max_time = job.max_time;
        settings.cancel = job.cancel.clone();
        settings.messages = job.test.messages()?;
        settings.has_warm_runs = profile.may_run_warm;
        settings.warm_process = profile.warm_process;
        // A search for slowness may start from folded records, whose lines are not the original's.
        settings.finds_cause = job.test.slow.is_none();
        settings.wants_next_input = job.membership.is_some();
        settings.anonymize = job.anonymize;
        settings.shows_file_names = destination.is_archive || destination.shape == Shape::Folder;
        settings.has_snapshots = profile.takes_snapshots;
        settings.lifts_exceptions = !job.test.page.console.is_empty();
        settings.has_reference = job.test.against.is_some();
        if profile.browser_name.is_some() {
            settings.plain_form = recording::plain_form;
        }
        settings.is_packed = destination.is_archive;
        settings.expands_repeats = job.test.slow.is_some();
        settings.line_forms = profile.line_forms;
        settings.optional.extend((0..job.test.xslt.transformation()?.parameters.len()).map(Setting::Parameter));
        settings.optional.extend((0..job.test.page.actions.len()).map(Setting::Action));
        // A browser gets only the files of the case, wherever they lie.
        if destination.shape == Shape::Folder && profile.browser_name.is_none() {
            let inputs = self.inputs.clone();
            settings.is_tested_in_output = Box::new(move |result| inputs.unreduced_dependencies(result).is_empty());
        }
        Ok(reducer)
    }

    fn introduce(&self, progress: &mut Progress<'_>) {
        let inputs = self.inputs;
        let code: Vec<_> = inputs.test_code.iter().map(|path| inputs.shown(path)).collect();
        if inputs.real_paths().any(|path| inputs.test_code.contains(&path)) {
            progress.warn(format!(
                "The test's own code is among the files that are reduced: {}. Start again without --resume to leave it out.",
                listed(&code)
            ));
        } else if !code.is_empty() {
            progress.say(&format!("Not reduced, since the test runs it: {}.", listed(&code)));
        }
        if let Some(remark) = inputs.remark_on_language() {
            progress.say(&remark);
        }
        if self.job.anonymize {
            progress.say(&format!("Until it is anonymous, the result is kept as {}.", progress.destination.shown()));
        }
    }

    /// Runs or resumes the search, and leaves the result in the output.
    fn search(
        &self,
        mut reducer: Reducer<'_>,
        notes: Notes,
        originals: &mut Originals<'_>,
        progress: &mut Progress<'_>,
    ) -> Result<Reduction, JobError> {
        let (input, destination) = (&self.inputs.case, progress.destination);
        let header = state::header(self.job, self.inputs)?;
        let mut state = destination.state_path().map(|path| StateFile::open(path, destination.mode)).transpose()?;
        let saved = state.as_mut().map(|state| self.state_to_resume(state, progress)).transpose()?.flatten();
        let journal = match saved {
            Some(saved) => Journal::new(self.judge, (saved.header != header).then_some(&header), saved.records),
            None => Journal::new(self.judge, Some(&header), Vec::new()),
        };
        let mut keeper = Keeper::new(destination, state, self.job.cancel.clone(), notes);
        if self.job.resume {
            reducer.settings.resumed = keeper.resume(input, &journal);
        }
        let searched = progress.during(|progress| {
            let listener = |event: Event<'_>| {
                let mut progress = progress.lock();
                if matches!(event, Event::Reproduced) {
                    self.judge.announce_difference();
                }
                progress.hear(event);
                match event {
                    Event::Reproduced => keeper.begin(input, &journal, &mut progress),
                    Event::Improved(case) => keeper.improved(case, &mut progress),
                    Event::Tested(test) => {
                        keeper.tested(&test);
                        if !test.verdict.cost.is_replayed {
                            originals.check(&mut progress);
                        }
                    }
                    Event::Notice(_) => {}
                }
            };
            reducer.on_event(listener).run_keeping_best(&journal)
        });
        progress.report.tally =
            searched.as_ref().map_or_else(|unfinished| *unfinished.tally, |reduction| reduction.tally);
        keeper.finish(searched.as_ref().ok(), progress)?;
        searched.map_err(|unfinished| diagnosis::explain(unfinished.error, self.inputs, self.judge, progress.report))
    }

    fn state_to_resume(&self, state: &mut StateFile, progress: &mut Progress<'_>) -> Result<Option<Saved>, JobError> {
        let saved = state.read(self.job, self.inputs);
        if !self.job.resume {
            if let Ok(Some(_)) = saved {
                progress.say("Starting again. With --resume, this would go on where the last reduction stopped.");
            }
            state.forget();
            return Ok(None);
        }
        let Some(mut saved) = saved? else {
            let path = state.path().display();
            progress.say(&format!("Starting from the beginning: there is nothing to resume in {path}."));
            return Ok(None);
        };
        let before = saved.records.len();
        if let Some(limit) = self.job.running.timeout {
            saved.records.retain(|record| !record.timed_out_before(limit));
        }
        progress.say(&format!("Resuming after {}.", counted(saved.runs - (before - saved.records.len()), "run")));
        Ok(Some(saved))
    }
}
