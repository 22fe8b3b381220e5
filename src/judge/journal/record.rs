//! The saved state's format: one JSON value a line, a [`Header`] and then [`Record`]s.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::judge::Memory;
use crate::session::Shown;
use crate::{Outcome, Purpose, Verdict};

const VERSION: u32 = 5;
const READABLE_VERSIONS: [u32; 4] = [1, 3, 4, VERSION];

/// What the records are about.
///
/// When an older file is resumed, a header of the current format is appended to it, and holds from there on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Header {
    xmlmin_state: u32,
    /// The digest of the input, in hexadecimal.
    pub input: String,
    pub test: Identity,
}

/// What tells one test from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Identity {
    /// Each setting that is given, by its name.
    Settings(BTreeMap<String, Value>),
    /// In hexadecimal.
    Digest(String),
}

impl Header {
    pub fn new(input: u128, settings: BTreeMap<String, Value>) -> Self {
        Self { xmlmin_state: VERSION, input: hex(input), test: Identity::Settings(settings) }
    }
}

pub(crate) fn hex(digest: u128) -> String {
    format!("{digest:032x}")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// Replaces any earlier one.
    Memory(Box<Memory>),
    Run(Run),
}

impl Record {
    /// Whether a run with `limit` might have come to an end where this one did not.
    pub fn timed_out_before(&self, limit: Duration) -> bool {
        matches!(self, Self::Run(run) if run.outcome == Outcome::TimedOut && u128::from(run.milliseconds) < limit.as_millis())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub case: String,
    #[serde(with = "StoredPurpose")]
    pub purpose: Purpose,
    /// How the run differed from those of the search, if it did.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    #[serde(with = "StoredOutcome")]
    pub outcome: Outcome,
    pub output: String,
    pub shown: Shown,
    pub milliseconds: u32,
    /// The digest of the case as it is written, if it showed the failure and cannot be told from that form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packed: Option<String>,
}

impl Run {
    pub fn verdict(&self) -> Verdict {
        Verdict { shown: self.shown.clone(), ..Verdict::new(self.outcome).with_output(&self.output) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Purpose", rename_all = "snake_case")]
enum StoredPurpose {
    Input,
    Empty,
    Candidate,
    Confirm,
    Cure,
    Snapshot,
    Trace,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "snake_case")]
enum StoredOutcome {
    Fails,
    Passes,
    FailsOtherwise,
    TimedOut,
}

/// What a state file holds.
#[derive(Debug)]
pub(crate) struct Saved {
    pub header: Header,
    pub records: Vec<Record>,
    /// The bytes up to the end of the last whole record.
    pub length: usize,
    /// The runs that the file holds, even those that must be made again.
    pub runs: usize,
}

/// Turns the records of an older format, whose version it is given, into those of the current one.
pub(crate) type Migration = fn(u32, Vec<Value>) -> Vec<Value>;

/// Reads a state file up to its first damaged line. `None` if not even the header is whole.
///
/// # Errors
/// With a reason, if it is some other file or has another version.
pub(crate) fn parse(bytes: &[u8], migrate: Migration) -> Result<Option<Saved>, String> {
    #[derive(Deserialize)]
    struct AnyVersion {
        xmlmin_state: u32,
    }
    const FOREIGN: &str = "it is not a state file of xmlmin";

    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.ends_with(b"\n"));
    let Some(first) = lines.next() else { return Ok(None) };
    let version = serde_json::from_slice::<AnyVersion>(first).map_err(|_| FOREIGN)?.xmlmin_state;
    if !READABLE_VERSIONS.contains(&version) {
        return Err(format!("it has format {version}, and this xmlmin reads formats 1, 3, 4 and {VERSION}"));
    }
    let header = serde_json::from_slice(first).map_err(|_| FOREIGN)?;
    let mut saved = Saved { header, records: Vec::new(), length: first.len(), runs: 0 };
    // The lines after each header, with its version.
    let mut sections = vec![(version, Vec::new())];
    for line in lines {
        let Ok(value @ Value::Object(_)) = serde_json::from_slice(line) else { break };
        if let Ok(header) = Header::deserialize(&value) {
            sections.push((header.xmlmin_state, Vec::new()));
            saved.header = header;
        } else if let Some((_, values)) = sections.last_mut() {
            saved.runs += usize::from(value.get("run").is_some());
            values.push(value);
        }
        saved.length += line.len();
    }
    for (version, values) in sections {
        let values = if version < VERSION { migrate(version, values) } else { values };
        saved.records.extend(values.into_iter().filter_map(|value| serde_json::from_value(value).ok()));
    }
    Ok(Some(saved))
}

pub(crate) fn append_line(bytes: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *bytes, value).expect("records hold only strings, numbers and lists");
    bytes.push(b'\n');
}
