//! Runs each file once, and sorts the files by what they show.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::folder::key_of;
use super::groups::{Found, Input, Sorted};
use super::{Work, in_parallel};
use crate::job::running::examiner::{Examinee, Examiner};
use crate::job::{JobError, Status};
use crate::judge::journal::record::hex;
use crate::judge::{Examination, Finding};
use crate::session::Undecided;

pub(super) fn sort(work: &Work<'_>) -> Result<Sorted, JobError> {
    let (files, namesakes) = (&work.batch.files, Namesakes::beside(&work.batch.files));
    work.advance(|_| ());
    let examine_file = |examiner: &mut Option<Examiner>, path: &PathBuf| {
        let input =
            Input { path: path.clone(), size: 0, digest: String::new(), edited: None, earlier_bugs: Vec::new() };
        // The test may look for a companion of the file, so such a file runs under its own name.
        let examiner = if namesakes.has_one(path) { &mut None } else { examiner };
        let examined = examine(work, input, examiner)?;
        if !matches!(examined.1, Finding::Cancelled) {
            work.advance(|headway| headway.examined += 1);
        }
        Ok(examined)
    };
    let mut sorted = Sorted::default();
    let known = work.folder.entries.iter().filter(|entry| entry.unfinished.is_none());
    sorted.bugs = known.map(|entry| Found { entry: entry.clone(), inputs: Vec::new(), is_known: true }).collect();
    for (input, finding) in in_parallel(files, work.jobs(), examine_file)? {
        match finding {
            Finding::Fails(mut failures) => sorted.add(failures.swap_remove(0), input),
            Finding::Passes | Finding::FailsOtherwise(_) => sorted.passed += 1,
            Finding::Unclear(reason) => sorted.set_aside.push((input.path, reason)),
            Finding::Cancelled => {}
        }
    }
    sorted.skip_known_bugs();
    Ok(sorted)
}

/// Reads and runs one input, with `examiner` if that can take it. A new examiner is left in its place.
pub(super) fn examine(
    work: &Work<'_>,
    input: Input,
    examiner: &mut Option<Examiner>,
) -> Result<(Input, Finding), JobError> {
    let (listener, cancel) = (&mut |update: crate::job::Update<'_>| work.tell(update), work.budget.cancel());
    if cancel.is_cancelled() {
        return Ok((input, Finding::Cancelled));
    }
    let examinee = match Examinee::read(work.job_for(&input, work.folder.path.clone(), 1), listener) {
        Ok(examinee) => examinee,
        Err(error) if error.status == Status::Interrupted => return Ok((input, Finding::Cancelled)),
        Err(error) => return Ok((input, Finding::Unclear(format!("was not run: {error}")))),
    };
    let content = examinee.case.main().bytes();
    let input = Input { size: examinee.case.size(), digest: hex(xxhash_rust::xxh3::xxh3_128(content)), ..input };
    let key = key_of(&input.path, &input.digest);
    if let Some(saved) = work.folder.findings.get(&key) {
        return Ok((input, saved.clone()));
    }
    let Some(allowed_runs) = work.budget.set_aside(work.jobs()) else { return Ok((input, Finding::Cancelled)) };
    let examiner = match examiner.take().filter(|examiner| examiner.can_take(&examinee)) {
        Some(warm) => examiner.insert(warm),
        None => examiner.insert(Examiner::new(&examinee, work.jobs(), &work.folder.path)?),
    };
    let mut examination = Examination { cancel: &cancel, allowed_runs, runs: 0 };
    let finding = examiner.examine(&examinee, &mut examination, listener);
    work.budget.settle(allowed_runs, examination.runs);
    let finding = match finding {
        Err(cause) if Undecided::is_cause_of(&cause) => Finding::Unclear(format!("was not judged: {cause}")),
        finding => finding?,
    };
    if !matches!(finding, Finding::Cancelled) {
        work.folder.save_finding(&key, &finding)?;
    }
    Ok((input, finding))
}

/// How many files there are of each name, less its extensions, in the folders of a batch's files.
struct Namesakes(HashMap<PathBuf, usize>);

impl Namesakes {
    fn beside(files: &[PathBuf]) -> Self {
        let mut folders: Vec<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        folders.sort();
        folders.dedup();
        let mut counts = HashMap::new();
        for folder in folders {
            for entry in std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
                *counts.entry(Self::stem(&folder.join(entry.file_name()))).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn stem(path: &Path) -> PathBuf {
        path.with_file_name(path.file_prefix().map(OsString::from).unwrap_or_default())
    }

    fn has_one(&self, file: &Path) -> bool {
        self.0.get(&Self::stem(file)).is_some_and(|&count| count > 1)
    }
}
