//! The saved state's format: one JSON value a line, a [`Header`] and then [`Record`]s.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::judge::Learned;
use crate::judge::differences::HEADING;
use crate::{Outcome, Purpose};

/// Format 1 has a signature of another kind, and formats 1 and 3 have only a digest of the test.
/// Their runs are those of format 4.
const VERSION: u32 = 4;
const READABLE_VERSIONS: [u32; 3] = [1, 3, VERSION];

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
    Learned(Learned),
    Run(Run),
}

impl Record {
    /// Whether it is a run on the input or on an empty document.
    pub fn is_check(&self) -> bool {
        matches!(self, Self::Run(Run { purpose: Purpose::Input | Purpose::Empty, .. }))
    }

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
    /// For a trace, its marks. For a snapshot, its pages with NUL between them.
    pub output: String,
    /// How the run differed from those of the search, if it did.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    /// The digest of the case as it is written, if it showed the failure and cannot be told from that form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packed: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unhealthy: bool,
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
    if !READABLE_VERSIONS.contains(&version) {
        return Err(format!("it has format {version}, and this xmlmin reads formats 1, 3 and {VERSION}"));
    }
    let header = serde_json::from_slice(first).map_err(|_| FOREIGN)?;
    let mut saved = Saved { header, records: Vec::new(), length: first.len(), runs: 0 };
    let mut keeps_first = false;
    for line in lines {
        // The signature of format 1 is learnt again, from new runs on the input and the empty document. So is a
        // difference of formats 1 and 3, which kept the first one.
        let is_learned = line.starts_with(br#"{"learned""#);
        let is_old = saved.header.xmlmin_state < VERSION;
        if is_old && is_learned && String::from_utf8_lossy(line).contains(HEADING) {
            keeps_first = true;
            saved.records.retain(|record| !record.is_check());
            saved.records.push(Record::Learned(Learned::keeping_first_difference()));
        }
        let is_learnt_again = saved.header.xmlmin_state == 1 || (is_old && keeps_first);
        match (serde_json::from_slice::<Record>(line), serde_json::from_slice(line)) {
            _ if is_learnt_again && is_learned => {}
            (Ok(run @ Record::Run(_)), _) => {
                saved.runs += 1;
                if !(is_learnt_again && run.is_check()) {
                    saved.records.push(run);
                }
            }
            (Ok(learned), _) => saved.records.push(learned),
            (_, Ok(header)) => saved.header = header,
            _ => break,
        }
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
    fn format_1_keeps_the_verdicts_on_candidates_and_loses_its_signature() {
        let candidate = VERSION_1.lines().last().unwrap().replace("input", "candidate") + "\n";
        let mut bytes = [VERSION_1, &candidate].concat().into_bytes();
        let header = Header::new(1, BTreeMap::from([("stdin".to_owned(), true.into())]));
        append_line(&mut bytes, &header);
        let saved = parse(&bytes).unwrap().unwrap();
        assert_eq!((saved.header, saved.runs, saved.records.len(), saved.length), (header, 2, 1, bytes.len()));
        let mut written = Vec::new();
        append_line(&mut written, &saved.records[0]);
        assert_eq!(written, candidate.as_bytes());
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
        assert!(parse(b"{\"xmlmin_state\":5}\n").unwrap_err().contains("format 5"));
    }
}
