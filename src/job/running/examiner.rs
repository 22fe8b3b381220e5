//! The test of a job, set up to say how a file fails and to reduce nothing.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::assembly::Assembly;
use super::progress::Listener;
use crate::Case;
use crate::job::paths::located;
use crate::job::reading::inputs::Inputs;
use crate::job::run::packaging_for_runs;
use crate::job::writing::output::Destination;
use crate::job::{Job, JobError, Update, reading};
use crate::judge::{Examination, Finding, Judge, Note, Packaging, Packagings};
use crate::programs::workspace::KeptFiles;

/// A job's file, read.
pub(crate) struct Examinee {
    job: Job,
    inputs: Inputs,
    /// As the program gets it.
    pub case: Case,
    /// Whether the test may read other files through its links. One of those may be the file whose place it would take.
    reads_other_files: bool,
}

impl Examinee {
    /// # Errors
    /// If the file is empty or cannot be read.
    pub fn read(mut job: Job, listener: Listener<'_>) -> Result<Self, JobError> {
        job.prepare(0, listener)?;
        let destination = Destination::choose(&job)?;
        let inputs = reading::inputs(&job, &destination, &destination)?;
        let case = packaging_for_runs(&job, &inputs).pack(&inputs.case)?;
        // A browser is served only the files of the case.
        let reads_other_files = job.test.browser().is_none() && !inputs.linked_files().is_empty();
        Ok(Self { job, inputs, case, reads_other_files })
    }
}

pub(crate) struct Examiner {
    judge: Judge,
    inbox: Receiver<Note>,
    /// The case that the test was set up for.
    case: Case,
    folder: std::path::PathBuf,
}

impl Examiner {
    /// `jobs` examiners run at once. Files that the test overwrites are kept beside `output`.
    pub fn new(examinee: &Examinee, jobs: usize, output: &Path) -> Result<Self, JobError> {
        let Examinee { job, inputs, case, .. } = examinee;
        let (mut site, (notes, inbox)) = (inputs.site.clone(), mpsc::channel());
        let output = located(output).map_err(|cause| JobError::io("write", output, &cause))?;
        let kept = KeptFiles::beside(&output);
        site.outputs = vec![kept.folder()];
        site.outputs.extend(job.membership.as_ref().map(|_| output));
        (site.kept, site.linked) = (Arc::new(kept), inputs.linked_files());
        let assembly = Assembly { jobs, notes, ..Assembly::silent(job, &site) };
        Ok(Self { judge: assembly.judge(Packagings::default())?, inbox, case: case.clone(), folder: site.root.clone() })
    }

    /// Returns true if a file may take the place of the one that the test was set up for, and so use its warm process.
    pub fn can_take(&self, other: &Examinee) -> bool {
        let [ours, theirs] = [&self.case, &other.case].map(Case::main);
        let is_one_file = self.case.files().len() == 1 && !other.job.has_several_files();
        is_one_file
            && !other.reads_other_files
            && self.folder == other.inputs.site.root
            && (ours.path().extension(), ours.format()) == (theirs.path().extension(), theirs.format())
    }

    /// Runs the case that the test was set up for, or one that it [can take](Self::can_take).
    pub fn examine(
        &self,
        examinee: &Examinee,
        examination: &mut Examination<'_>,
        listener: Listener<'_>,
    ) -> io::Result<Finding> {
        let in_place = || Case::new(self.case.main().with_bytes(examinee.case.main().bytes().to_vec()));
        let case = if self.can_take(examinee) { in_place() } else { self.case.clone() };
        let finding = self.judge.examine(&case, examination);
        for note in self.inbox.try_iter() {
            if let Note::Warning(text) = note {
                listener(Update::Warning(&text));
            }
        }
        finding
    }
}
