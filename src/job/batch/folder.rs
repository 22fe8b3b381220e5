//! The folder of a batch: its record of the bugs, and the saved state of a batch that has not finished.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Batch;
use crate::job::JobError;
use crate::job::writing::output::{Mode, atomic};
use crate::judge::journal::record::hex;
use crate::judge::{Failure, Finding};

const RECORD: &str = ".xmlmin-batch";
const STATE: &str = ".xmlmin-batch-state";
const INDEX: &str = "index.md";
/// That of the record and of the state.
const VERSION: u32 = 1;

/// A bug in the record. With `--anonymize`, it has nothing of the inputs but their digests.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub number: usize,
    /// One for each group of files that has turned out to show it.
    pub failures: Vec<Failure>,
    pub title: String,
    pub signature: Option<String>,
    /// As in the JSON summary.
    pub trigger: Option<Value>,
    /// For a difference between outputs: a text that each file with this bug has, such as the name of an element.
    pub hallmark: Option<String>,
    /// The result, within the folder.
    pub output: PathBuf,
    /// The digests of all files that have shown it, in any batch.
    pub files: BTreeSet<String>,
    /// The numbers of the bugs whose triggers were removed from a file before it showed this one.
    pub earlier_bugs: Vec<usize>,
    /// The digest of the file that was being reduced when a batch was stopped. `None` once the result is final.
    pub unfinished: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    xmlmin_batch: u32,
    bugs: Vec<Entry>,
}

pub(super) struct Folder {
    pub path: PathBuf,
    pub mode: Mode,
    /// The bugs of earlier batches.
    pub entries: Vec<Entry>,
    /// What the files showed before the batch was stopped, by [`key_of`].
    pub findings: HashMap<String, Finding>,
    /// It is locked for as long as the batch runs.
    state: fs::File,
}

pub(super) fn has_record(folder: &Path) -> bool {
    folder.join(RECORD).is_file()
}

/// Names a file with its content, and gives away neither.
pub(super) fn key_of(path: &Path, digest: &str) -> String {
    hex(xxhash_rust::xxh3::xxh3_128(&[path.as_os_str().as_encoded_bytes(), digest.as_bytes()].concat()))
}

impl Folder {
    pub fn open(path: PathBuf, batch: &Batch) -> Result<Self, JobError> {
        let (mode, shown) = (Mode::of(&batch.files), path.display());
        let cannot = |verb: &str, cause: io::Error| JobError::io(verb, &path, &cause);
        if path.symlink_metadata().is_err() {
            mode.create_folder(&path).map_err(|cause| cannot("write", cause))?;
        } else if !has_record(&path) && fs::read_dir(&path).map_or(true, |mut entries| entries.next().is_some()) {
            return Err(JobError::usage(format!(
                "{shown} is neither empty nor the folder of a batch; choose another with -o"
            )));
        }
        let entries = if has_record(&path) { read_record(&path.join(RECORD))? } else { Vec::new() };
        let state = mode.options().read(true).append(true).create(true).open(path.join(STATE));
        let state = state.map_err(|cause| cannot("write", cause))?;
        if matches!(state.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(JobError::usage(format!("another batch is writing to {shown}")));
        }
        let mut folder = Self { path: path.clone(), mode, entries, findings: HashMap::new(), state };
        folder.save_record(folder.entries.clone())?;
        let test = hex(xxhash_rust::xxh3::xxh3_128(format!("{:?}", batch.job.test).as_bytes()));
        let header = serde_json::json!({ "xmlmin_batch_state": VERSION, "test": test }).to_string();
        let saved = io::read_to_string(&folder.state).unwrap_or_default();
        if batch.job.resume && !saved.is_empty() {
            if saved.lines().next() != Some(&header) {
                return Err(JobError::usage(format!(
                    "the batch in {shown} had another test: start again without --resume"
                )));
            }
            folder.findings =
                saved.lines().filter_map(|line| serde_json::from_str::<(String, Finding)>(line).ok()).collect();
        } else {
            let started = folder.state.set_len(0).and_then(|()| write!(&folder.state, "{header}"));
            started.map_err(|cause| cannot("write", cause))?;
        }
        Ok(folder)
    }

    pub fn of_bug(&self, number: usize) -> PathBuf {
        self.path.join(format!("bug-{number}"))
    }

    /// Each line starts with its line break, so that one that was cut short spoils no other.
    pub fn save_finding(&self, key: &str, finding: &Finding) -> Result<(), JobError> {
        let line = format!("\n{}", serde_json::json!([key, finding]));
        (&self.state).write_all(line.as_bytes()).map_err(|cause| JobError::io("write", &self.path.join(STATE), &cause))
    }

    pub fn save_record(&self, bugs: Vec<Entry>) -> Result<(), JobError> {
        let text = serde_json::to_string_pretty(&Record { xmlmin_batch: VERSION, bugs }).map_err(io::Error::other)?;
        self.write(&self.path.join(RECORD), &text)
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<(), JobError> {
        atomic::replace_file(path, text.as_bytes(), self.mode).map_err(|cause| JobError::io("write", path, &cause))
    }

    /// Writes the index. The state stays unless the batch `is_over`.
    pub fn finish(&self, index: &str, is_over: bool) -> Result<(), JobError> {
        self.write(&self.path.join(INDEX), index)?;
        if is_over {
            fs::remove_file(self.path.join(STATE)).map_err(|cause| JobError::io("remove", &self.path, &cause))?;
        }
        Ok(())
    }
}

fn read_record(path: &Path) -> Result<Vec<Entry>, JobError> {
    let bytes = fs::read(path).map_err(|cause| JobError::io("read", path, &cause))?;
    let damaged = |cause: serde_json::Error| JobError::usage(format!("{} is damaged: {cause}", path.display()));
    let record: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
    if record["xmlmin_batch"] != VERSION {
        return Err(JobError::usage(format!("{} is from a later xmlmin", path.display())));
    }
    Ok(serde_json::from_value::<Record>(record).map_err(damaged)?.bugs)
}
