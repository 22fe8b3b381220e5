//! What a batch has found.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::Work;
use super::groups::{Found, Group, Input, Sorted};
use crate::Ending;
use crate::job::Status;
use crate::job::writing::json::{WITHHELD, for_terminal, outcome};

/// What a batch has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchReport {
    /// [`Status::Reduced`] if some file shows a bug, new or known, and [`Status::NotReproduced`] if none does.
    pub status: Status,
    /// The folder of the bugs.
    pub output: PathBuf,
    /// All bugs of that folder. The one that the most files have shown comes first.
    pub bugs: Vec<Bug>,
    /// How many files were given.
    pub files: usize,
    /// How many of them do not show the failure.
    pub passed: usize,
    /// Each file that says nothing of the program, with the reason in words that follow its name.
    pub set_aside: Vec<(PathBuf, String)>,
    /// The runs that were made.
    pub tests: usize,
    /// The time that it took.
    pub elapsed: Duration,
    /// What stopped it before it was done.
    pub stopped_by: Option<Ending>,
    /// Nothing that is written or published may name an input.
    pub(crate) is_anonymous: bool,
}

/// One bug of a batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bug {
    /// The files of this batch that show it, the smallest first.
    pub inputs: Vec<PathBuf>,
    /// How many different files have shown it, in this batch and in earlier ones.
    pub files: usize,
    /// Its result. `None` if the batch was stopped before it came to this bug.
    pub output: Option<PathBuf>,
    /// A line for a list of bugs.
    pub title: String,
    /// The failure that its result keeps, in words.
    pub signature: Option<String>,
    /// An earlier batch has reduced it.
    pub known: bool,
    /// That of its folder.
    pub(crate) number: Option<usize>,
    /// As in the JSON summary.
    pub(crate) trigger: Option<Value>,
    pub(crate) is_finished: bool,
    /// The bugs whose triggers were removed from its input before that showed this one.
    pub(crate) earlier_bugs: Vec<usize>,
}

impl Bug {
    /// The text of the smallest edit after which its result passes.
    pub fn trigger(&self) -> Option<&str> {
        self.trigger.as_ref()?["text"].as_str().filter(|text| !text.is_empty())
    }
}

impl BatchReport {
    pub(super) fn of(work: &Work<'_>, sorted: Sorted) -> Self {
        let is_anonymous = work.batch.job.anonymize;
        let paths = |mut inputs: Vec<Input>| {
            inputs.sort_by_key(|input| input.size);
            inputs.into_iter().map(|input| input.path).collect()
        };
        let reduced = |Found { entry, inputs, is_known }| Bug {
            inputs: paths(inputs),
            files: entry.files.len(),
            output: Some(work.folder.path.join(entry.output)),
            title: entry.title,
            signature: entry.signature,
            known: is_known,
            number: Some(entry.number),
            trigger: entry.trigger,
            is_finished: entry.unfinished.is_none(),
            earlier_bugs: entry.earlier_bugs,
        };
        let waiting = |Group { failure, inputs, .. }| Bug {
            files: inputs.len(),
            inputs: paths(inputs),
            output: None,
            title: if is_anonymous { "(not anonymous yet)".to_owned() } else { failure.to_string() },
            signature: None,
            known: false,
            number: None,
            trigger: None,
            is_finished: false,
            earlier_bugs: Vec::new(),
        };
        let mut bugs: Vec<Bug> =
            sorted.bugs.into_iter().map(reduced).chain(sorted.waiting.into_iter().map(waiting)).collect();
        bugs.sort_by_key(|bug| (std::cmp::Reverse(bug.files), bug.number.unwrap_or(usize::MAX)));
        Self {
            status: work.status(bugs.iter().any(|bug| !bug.inputs.is_empty())),
            output: work.folder.path.clone(),
            bugs,
            files: work.batch.files.len(),
            passed: sorted.passed,
            set_aside: sorted.set_aside,
            tests: work.budget.made_runs(),
            elapsed: work.budget.began.elapsed(),
            stopped_by: work.budget.stop(),
            is_anonymous,
        }
    }

    /// The line that `--json` prints. With `anonymize`, it has only what may be published.
    pub fn to_json(&self) -> String {
        let private = |text: &str| if self.is_anonymous { WITHHELD.to_owned() } else { text.to_owned() };
        let bug = |bug: &Bug| {
            json!({
                "inputs": bug.inputs.iter().map(|path| private(&path.to_string_lossy())).collect::<Vec<_>>(),
                "output": bug.output.as_ref().map(|path| path.to_string_lossy()),
                "title": bug.title,
                "signature": bug.signature,
                "trigger": bug.trigger,
                "known": bug.known,
                "minimal": bug.is_finished,
            })
        };
        let aside = |(path, reason): &(PathBuf, String)| json!({ "input": private(&path.to_string_lossy()), "reason": private(reason) });
        for_terminal(&json!({
            "version": 1,
            "xmlmin": env!("CARGO_PKG_VERSION"),
            "outcome": outcome(self.status),
            "output": self.output.to_string_lossy(),
            "files": self.files,
            "passed": self.passed,
            "set_aside": self.set_aside.iter().map(aside).collect::<Vec<_>>(),
            "bugs": self.bugs.iter().map(bug).collect::<Vec<_>>(),
            "tests": self.tests,
            "seconds": self.elapsed.as_millis() as f64 / 1000.0,
            "stopped_by": self.stopped_by.map(|ending| match ending {
                Ending::TestLimit => "max_tests",
                Ending::TimeLimit => "max_time",
                _ => "signal",
            }),
        }))
    }
}
