//! Runs or resumes the search, and keeps the output and the saved state up to date.

use std::collections::HashMap;

use super::{Job, diagnosis};
use crate::backends::backend::Notes;
use crate::backends::journal::Journal;
use crate::backends::journal::record::{Header, Record};
use crate::cli::args::Args;
use crate::cli::choose;
use crate::cli::display::Display;
use crate::cli::failure::Failure;
use crate::cli::keeper::Keeper;
use crate::cli::originals::Originals;
use crate::cli::output::Shape;
use crate::cli::progress::Progress;
use crate::cli::state::{self, StateFile};
use crate::cli::text::counted;
use crate::{Algorithm, Ending, Event, Outcome, Reducer, Reduction};

impl Job<'_> {
    /// Reduces the case, and leaves the result in the output.
    pub(super) fn search(
        &self,
        notes: Notes,
        originals: &mut Originals<'_>,
        progress: &mut Progress<'_>,
    ) -> Result<Reduction, Failure> {
        let (input, header) = (&self.inputs.case, state::header(self.args, self.inputs));
        let mut state = progress
            .destination
            .state_path()
            .map(|path| StateFile::open(path, progress.destination.mode))
            .transpose()?;
        let saved = state.as_mut().map(|state| self.records_to_resume(state, &header, &mut progress.display));
        let saved = saved.transpose()?.flatten();
        let mut outputs = saved_outputs(saved.as_deref().unwrap_or_default());
        let journal = match saved {
            Some(records) => Journal::resume(self.judge, records, notes.clone()),
            None => Journal::new(self.judge, &header, notes.clone()),
        };
        let mut keeper = Keeper::new(progress.destination, state, self.cancel.clone(), notes);
        let resumed = self.args.search.resume.then(|| keeper.resumed(input, &journal)).flatten();
        let is_folder = progress.destination.shape == Shape::Folder;
        let mut outcome = progress.during(|progress| {
            let listener = |event: Event<'_>| {
                let mut progress = progress.lock();
                progress.hear(event);
                match event {
                    Event::Reproduced => keeper.begin(input, &journal, &mut progress),
                    Event::Improved(case) => keeper.improved(case, &mut progress),
                    Event::Tested(test) => {
                        keeper.tested(&test);
                        if !test.verdict.replayed {
                            originals.check(&mut progress);
                        }
                    }
                    Event::Notice(_) => {}
                }
            };
            configure(self.reducer(), self.args, self.judge.tally().total())
                .resuming(resumed)
                .written_as(self.inputs.site.archive.is_some(), is_folder)
                .with_snapshots(self.judge.backend().takes_snapshots())
                .good(self.good.cloned())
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
        keeper.finish(outcome.as_ref().ok(), progress)?;
        outcome.map_err(|error| diagnosis::explain(error, self.inputs, self.judge, progress.account.output.as_deref()))
    }

    fn reducer<'a>(&self) -> Reducer<'a> {
        let reducer = Reducer::new(self.inputs.case.clone());
        #[cfg(feature = "browser")]
        if let Some(standards) = choose::browsers::standards(self.args, &self.inputs.site) {
            return reducer.refusing(move |case| standards.objection(case).is_some());
        }
        reducer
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
}

/// What the saved runs that showed the failure printed, by the digests of their cases.
fn saved_outputs(records: &[Record]) -> HashMap<String, String> {
    let output = |record: &Record| match record {
        Record::Run(run) if run.outcome == Outcome::Fails => Some((run.case.clone(), run.output.clone())),
        _ => None,
    };
    records.iter().filter_map(output).collect()
}

fn configure<'a>(reducer: Reducer<'a>, args: &Args, earlier_runs: usize) -> Reducer<'a> {
    let search = &args.search;
    let mut reducer = reducer
        .algorithm(search.algorithm)
        .jobs(choose::jobs(args))
        // A search for slowness may start from folded records, whose lines are not the original's.
        .finds_cause(args.slow.slow.is_none())
        .anonymize(args.questions.anonymize)
        .thorough(search.thorough)
        .pretty(search.algorithm == Algorithm::Auto && !search.no_pretty);
    reducer = search.without.iter().copied().fold(reducer, Reducer::without);
    reducer = search.skip.iter().copied().fold(reducer, Reducer::skip);
    reducer = args.conditions.matches.iter().cloned().fold(reducer, Reducer::message);
    reducer = search.keep.iter().fold(reducer, Reducer::keep);
    reducer = args.running.repeat.into_iter().map(usize::from).fold(reducer, Reducer::repeat);
    reducer = search
        .max_tests
        .into_iter()
        .map(|most| most.get().saturating_sub(earlier_runs))
        .fold(reducer, Reducer::max_tests);
    search.max_time.into_iter().fold(reducer, Reducer::max_time)
}
