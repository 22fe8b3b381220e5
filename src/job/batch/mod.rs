//! Turns many files into one result for each bug that they show.
//!
//! Each file is run once, and those that fail alike form a group. The smallest file of each group is then reduced by an
//! ordinary [`Job`], into a folder of its own.

mod budget;
mod folder;
mod groups;
pub(crate) mod index;
mod reducing;
mod report;
mod sorting;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread;

use self::budget::Budget;
use self::folder::Folder;
pub use self::report::{BatchReport, Bug};
use crate::Case;
use crate::job::running::progress::Listener;
use crate::job::{Job, JobError, Status, Update};

const DEFAULT_OUTPUT: &str = "xmlmin-bugs";

/// Many files under one test. Make one with [`Batch::new`], and [`run`](Batch::run) it.
#[derive(Clone, Debug)]
pub struct Batch {
    job: Job,
    files: Vec<PathBuf>,
}

/// How far a batch has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Headway {
    /// The files of the batch.
    pub files: usize,
    /// Those that have been run.
    pub examined: usize,
    /// The groups of files that need a reduction. It is 0 until all files have been run.
    pub groups: usize,
    /// Those that have had it.
    pub reduced: usize,
}

/// What a job knows of the batch that it belongs to.
#[derive(Clone, Debug)]
pub(super) struct Membership {
    /// Where its result goes.
    pub folder: PathBuf,
    /// So many jobs share the machine's memory.
    pub jobs_at_once: usize,
    /// What is reduced in the place of the file's own content.
    edited: Option<Case>,
}

impl Job {
    pub(super) fn edited_case(&self) -> Option<&Case> {
        self.membership.as_ref()?.edited.as_ref()
    }
}

impl Batch {
    /// `job` has the test, the limits and the other settings, which hold for the whole batch. Its own file is not read.
    /// Its output is the folder of the bugs, by default `xmlmin-bugs`.
    pub fn new(job: Job, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let mut files: Vec<PathBuf> = files.into_iter().map(Into::into).collect();
        files.sort();
        files.dedup();
        Self { job, files }
    }

    /// Returns true if an earlier batch has written this folder.
    pub(crate) fn has_written(folder: &Path) -> bool {
        folder::has_record(folder)
    }

    /// Runs the files, and writes a case, a report and a summary for each new bug. `listener` hears how that goes.
    ///
    /// # Errors
    /// If a setting is wrong, the test cannot be started, or the folder cannot be written. No single file ends a batch.
    pub fn run(self, mut listener: impl FnMut(Update<'_>) + Send) -> Result<BatchReport, JobError> {
        self.check()?;
        let output = self.job.output.clone().unwrap_or_else(|| DEFAULT_OUTPUT.into());
        let headway = Headway { files: self.files.len(), ..Headway::default() };
        let work = Work {
            batch: &self,
            folder: Folder::open(output.components().collect(), &self)?,
            budget: Budget::of(&self.job),
            news: Mutex::new((&mut listener, headway)),
        };
        let mut sorted = sorting::sort(&work)?;
        let reduced = reducing::reduce_all(&work, &mut sorted);
        let report = BatchReport::of(&work, sorted);
        work.folder.finish(&index::markdown(&report), report.stopped_by.is_none() && reduced.is_ok())?;
        reduced.map(|()| report)
    }

    fn check(&self) -> Result<(), JobError> {
        let job = &self.job;
        let is_a_file_of_the_batch = |word: &&std::ffi::OsString| self.files.iter().any(|file| file == Path::new(word));
        if job.good.is_some() {
            return Err(JobError::usage("--good is for one FILE, and several make a batch"));
        } else if job.output.as_deref() == Some(Path::new("-")) {
            return Err(JobError::usage("-o - cannot be used with a batch, whose result is a folder"));
        } else if let Some(word) = job.test.command().iter().find(is_a_file_of_the_batch) {
            return Err(JobError::usage(format!(
                "several FILEs are run one at a time, so the command cannot name {}. Write {{}} for the file, or \
                 to reduce files together, add the others with --also",
                word.display()
            )));
        }
        job.test.messages().map(drop)
    }
}

/// What the parts of a running batch share.
struct Work<'a> {
    batch: &'a Batch,
    folder: Folder,
    budget: Budget,
    news: Mutex<(Listener<'a>, Headway)>,
}

impl Work<'_> {
    fn tell(&self, update: Update<'_>) {
        (self.news.lock().unwrap_or_else(PoisonError::into_inner).0)(update);
    }

    fn advance(&self, change: impl FnOnce(&mut Headway)) {
        let (listener, headway) = &mut *self.news.lock().unwrap_or_else(PoisonError::into_inner);
        change(headway);
        listener(Update::Batch(*headway));
    }

    fn jobs(&self) -> usize {
        self.batch.job.jobs()
    }

    /// The job for one input, whose result would go to `folder`.
    fn job_for(&self, input: &groups::Input, folder: PathBuf, jobs_at_once: usize) -> Job {
        let membership = Some(Membership { folder, jobs_at_once, edited: input.edited.clone() });
        Job { file: input.path.clone(), output: None, resume: false, membership, ..self.batch.job.clone() }
    }

    fn status(&self, has_bugs: bool) -> Status {
        match () {
            () if self.batch.job.cancel.is_cancelled() => Status::Interrupted,
            () if has_bugs => Status::Reduced,
            () => Status::NotReproduced,
        }
    }
}

/// Shares `items` out among threads, each of which has its own state. Gives the results in order, or the first error.
///
/// After an error, no thread takes another item.
fn in_parallel<I: Sync, S: Default, R: Send>(
    items: &[I],
    threads: usize,
    work: impl Fn(&mut S, &I) -> Result<R, JobError> + Sync,
) -> Result<Vec<R>, JobError> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || {
        let (mut state, mut results) = (S::default(), Vec::new());
        while let Some((number, item)) = next() {
            let result = work(&mut state, item).inspect_err(|_| while next().is_some() {});
            results.push((number, result));
        }
        results
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        threads.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
