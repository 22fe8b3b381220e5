//! The main job: from flags to a written result.

#[cfg(feature = "browser")]
mod actions;
mod delivery;
mod diagnosis;
mod folding;
mod good;
mod parameters;
mod reading;
mod search;
#[cfg(feature = "browser")]
mod wpt;

use std::path::Path;
use std::sync::mpsc;
use std::thread;

use super::account::Account;
use super::args::Args;
use super::display::Display;
use super::failure::{Failure, Status};
use super::history::History;
use super::inputs::Inputs;
use super::originals::Originals;
use super::output::{Destination, Mode};
use super::progress::Progress;
use super::text::listed;
use super::{choose, report, signals, summary};
use crate::backends::judge::Judge;
use crate::{Cancel, Case, Ending};

pub(super) fn run(args: &Args, main: &Path, account: &mut Account) -> Result<Status, Failure> {
    let display = Display::new(&args.display);
    let public = Destination::choose(args, main)?;
    let destination = if args.questions.anonymize { public.private() } else { public.clone() };
    if args.questions.anonymize && args.search.resume {
        // State of formats 1 and 3 may lie beside the anonymous output.
        destination.take_over_from(&public).map_err(|cause| Failure::io("move", &public.path, &cause))?;
    }
    signals::forgo_core_files();
    let mut inputs = reading::inputs(args, main, &destination, &public)?;
    inputs.site.outputs = [destination.written_paths(), public.written_paths()].concat();
    inputs.site.linked = inputs.linked_files();
    let mode = Mode::of(inputs.real_paths().chain(args.questions.good.clone()));
    let [destination, public] = [destination, public].map(|destination| Destination {
        archive: inputs.site.archive.clone(),
        has_repeats: args.slow.slow.is_some(),
        // They name the input's files and the user's folders.
        companions: if args.questions.anonymize { Vec::new() } else { args.files.companions.clone() },
        mode,
        ..destination
    });
    account.input = Some(inputs.case.clone());
    public.check(&inputs)?;
    destination.check(&inputs)?;
    report::check(args, &inputs, &public)?;
    let good = args.questions.good.as_ref().map(|path| good::read(path, &inputs, &public)).transpose()?;
    let cancel = signals::cancel_on_signals()?;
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
        anonymous_destination: args.questions.anonymize.then_some(&public),
        inbox,
        advice: advice(args),
        early_crashes: Some(Vec::new()),
    };
    let job = Job { args, inputs: &inputs, good: good.as_ref(), judge: &judge, cancel };
    #[cfg(feature = "browser")]
    job.check_wpt(&public)?;
    job.tell_of_test_code(&mut progress);
    inputs.remark_on_language().inspect(|remark| progress.display.say(remark));
    if args.questions.anonymize {
        let place = destination.shown();
        progress.display.say(&format!("Until it is anonymous, the result is kept as {place}."));
    }
    let mut originals = Originals::new(&inputs);
    let outcome = job.with_folded_records(&mut progress, |job, progress| {
        job.search(notes, &mut originals, progress)
            .and_then(|reduction| job.deliver(reduction, &mut originals, progress))
    });
    originals.check(&mut progress);
    job.settle(&mut progress);
    let destination = &progress.destination.clone();
    drop(progress);
    let reduction = outcome?;
    if !args.display.quiet {
        summary::print(account, &inputs.case, &reduction, destination);
    }
    // Whoever publishes the result must know what is left in it, so this is said even with --quiet.
    if args.questions.anonymize {
        summary::print_what_stayed(account, &reduction, destination);
    }
    Ok(match reduction.ending {
        Ending::Cancelled => Status::Interrupted,
        _ if reduction.case == inputs.case => Status::Unchanged,
        _ => Status::Reduced,
    })
}

struct Job<'a> {
    args: &'a Args,
    inputs: &'a Inputs,
    /// The version that `--good` names.
    good: Option<&'a Case>,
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

    /// Enters the figures that there are whatever the outcome.
    fn settle(&self, progress: &mut Progress<'_>) {
        let account = &mut *progress.account;
        account.tally = self.judge.tally();
        account.signature = self.judge.kept();
        account.replayed = progress.history.replayed;
        account.elapsed = progress.display.elapsed();
    }
}

fn advice(args: &Args) -> Option<String> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (args.running.jobs.is_none() && choose::jobs(args) == 1 && cores > 1).then(|| {
        format!("If several tests can run at once, --jobs {cores} is faster: press Ctrl-C and add it with --resume.")
    })
}
