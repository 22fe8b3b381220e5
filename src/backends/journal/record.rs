//! The saved state's format: one JSON value a line, a [`Header`] and then [`Record`]s.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::backends::judge::Learned;
use crate::{Outcome, Purpose};

/// Format 2 has a failure's place and several messages, and format 3 has traces. The records of
/// each format are among those of the next.
const VERSION: u32 = 3;

/// What the records are about. Both are digests in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Header {
    xmlmin_state: u32,
    pub input: String,
    pub test: String,
}

impl Header {
    pub fn new(input: u128, test: u128) -> Self {
        Self { xmlmin_state: VERSION, input: hex(input), test: hex(test) }
    }
}

pub(super) fn hex(digest: u128) -> String {
    format!("{digest:032x}")
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// Replaces any earlier one.
    Learned(Learned),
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
    #[serde(with = "StoredOutcome")]
    pub outcome: Outcome,
    pub milliseconds: u32,
    pub guessed: bool,
    pub supersedes: bool,
    pub output: String,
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
}

/// Reads a state file up to its first damaged record. `None` if not even the header is whole.
///
/// # Errors
/// With a reason, if it is some other file or has another version.
pub(crate) fn parse(bytes: &[u8]) -> Result<Option<Saved>, String> {
    #[derive(Deserialize)]
    struct AnyVersion {
        xmlmin_state: u32,
    }
    const FOREIGN: &str = "it is not a state file of xmlmin";

    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.ends_with(b"\n"));
    let Some(first) = lines.next() else { return Ok(None) };
    let version = serde_json::from_slice::<AnyVersion>(first).map_err(|_| FOREIGN)?.xmlmin_state;
    if !(1..=VERSION).contains(&version) {
        return Err(format!("it has format {version}, and this xmlmin reads formats 1 to {VERSION}"));
    }
    let header = serde_json::from_slice(first).map_err(|_| FOREIGN)?;
    let mut saved = Saved { header, records: Vec::new(), length: first.len() };
    for line in lines {
        let Ok(record) = serde_json::from_slice(line) else { break };
        saved.records.push(record);
        saved.length += line.len();
    }
    Ok(Some(saved))
}

pub(super) fn append_line(bytes: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *bytes, value).expect("records hold only strings, numbers and lists");
    bytes.push(b'\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Written by hand: a change that breaks it needs a new version.
    const VERSION_1: &str = concat!(
        r#"{"xmlmin_state":1,"input":"01","test":"02"}"#,
        "\n",
        r#"{"learned":{"shown":{"exit":{"signal":6},"message":{"shape":"no \u0000","names":["key"]}},"other_crashes":[]}}"#,
        "\n",
        r#"{"run":{"case":"01","purpose":"input","outcome":"fails_otherwise","milliseconds":7,"guessed":true,"supersedes":false,"output":"a\nb"}}"#,
        "\n",
    );

    #[test]
    fn writes_back_what_it_reads() {
        let saved = parse(VERSION_1.as_bytes()).unwrap().unwrap();
        let mut written = Vec::new();
        append_line(&mut written, &saved.header);
        saved.records.iter().for_each(|record| append_line(&mut written, record));
        assert_eq!(String::from_utf8(written).unwrap(), VERSION_1);
    }

    #[test]
    fn keeps_the_whole_lines_wherever_the_file_is_torn() {
        for cut in 0..=VERSION_1.len() {
            let whole = VERSION_1[..cut].rfind('\n').map(|end| end + 1);
            // A power cut may leave zeros where data was to be.
            for tail in [&b""[..], b"\0\0\0"] {
                let saved = parse(&[&VERSION_1.as_bytes()[..cut], tail].concat()).unwrap();
                assert_eq!(saved.map(|saved| saved.length), whole, "{cut}");
            }
        }
    }

    #[test]
    fn refuses_other_files_and_versions() {
        assert!(parse(b"<a/>\n").unwrap_err().contains("not a state file"));
        assert!(parse(b"{\"xmlmin_state\":4}\n").unwrap_err().contains("format 4"));
    }
}
