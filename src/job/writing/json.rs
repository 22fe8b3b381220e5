//! The object that `--json` prints. Fields may be added; any other change needs a new version.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cause::Cause;
use crate::job::Status;
use crate::job::report::{Anonymous, Report};
use crate::job::text::is_steering;
use crate::judge::Failure;
use crate::{Case, Ending, Origin};

const VERSION: u32 = 1;

pub(crate) const WITHHELD: &str = "Withheld by --anonymize: see standard error.";

/// The fields that may quote the input or its paths. With `--anonymize`, each stays empty unless
/// [`Self::anonymous`] fills it.
#[derive(Default)]
struct Texts<'a> {
    error: Option<&'a str>,
    signature: Option<&'a str>,
    failure: Option<&'a Failure>,
    reproduction: Option<&'a str>,
    warnings: Vec<&'a str>,
    dependencies: Vec<String>,
    other_crashes: &'a [(PathBuf, String)],
    trigger: Option<&'a Cause>,
    cause: Option<&'a Cause>,
    origins: &'a [Origin],
    stack: &'a [String],
}

impl<'a> Texts<'a> {
    fn whole(report: &'a Report) -> Self {
        Self {
            error: report.error.as_deref(),
            signature: report.signature.as_deref(),
            failure: report.failure.as_ref(),
            reproduction: report.reproduction.as_deref(),
            warnings: report.warnings.iter().map(String::as_str).collect(),
            dependencies: report.dependencies.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            other_crashes: &report.other_crashes,
            trigger: report.trigger.as_ref(),
            cause: report.cause.as_ref(),
            origins: &report.origins,
            stack: &report.stack,
        }
    }

    fn anonymous(anonymous: &'a Anonymous, whole: &Self) -> Self {
        Self {
            error: whole.error.map(|_| WITHHELD),
            signature: anonymous.signature.as_deref(),
            failure: anonymous.failure.as_ref(),
            reproduction: anonymous.reproduction.as_deref(),
            warnings: vec![WITHHELD; whole.warnings.len()],
            dependencies: vec![WITHHELD.to_owned(); whole.dependencies.len()],
            ..Self::default()
        }
    }
}

/// One line, with every field whatever the outcome.
pub(crate) fn line(report: &Report) -> String {
    let (whole, status) = (Texts::whole(report), report.status);
    let texts = match &report.anonymous {
        Some(anonymous) => Texts::anonymous(anonymous, &whole),
        None => whole,
    };
    let masked = |text: &str| report.credentials.masked(text);
    let path = |path: &PathBuf| path.to_string_lossy().into_owned();
    let paths = |paths: &[PathBuf]| paths.iter().map(path).collect::<Vec<_>>();
    let size = |case: &Case| json!({ "bytes": case.size(), "files": case.files().len() });
    let crash = |(file, signature): &(PathBuf, String)| json!({ "path": path(file), "signature": masked(signature) });
    let tally = report.tally;
    let trigger = |cause: &Cause| trigger(cause, &masked);
    let cause = |cause: &Cause| {
        let edits = cause.lines.iter().map(|(file, line)| json!({ "file": path(file), "line": line }));
        let mut object = trigger(cause);
        object["places"] = cause.places.into();
        object["with_uses"] = cause.takes_uses.into();
        object["edits"] = edits.collect();
        object
    };
    // The text stays out, since this line often ends in a log that others can read.
    let origin = |Origin { name, file, line, column, .. }: &Origin| json!({ "name": name, "file": path(file), "line": line, "column": column });
    let object = json!({
        "version": VERSION,
        "xmlmin": env!("CARGO_PKG_VERSION"),
        "outcome": outcome(status),
    "error": texts.error.map(masked),
        "before": report.input.as_ref().map(size),
        "after": report.result.as_ref().map(size),
        "minimal": report.ending == Some(Ending::Finished),
        "stopped_by": match report.ending {
            Some(Ending::TestLimit) => Some("max_tests"),
            Some(Ending::TimeLimit) => Some("max_time"),
            Some(Ending::Unreliable) => Some("unreliable_test"),
            _ => (status == Status::Interrupted).then_some("signal"),
        },
        "tests": tally.total(),
        "runs": {
            "fails": tally.fails,
            "passes": tally.passes,
            "fails_otherwise": tally.fails_otherwise,
            "timed_out": tally.timed_out,
            "cancelled": tally.cancelled,
        },
        "replayed": report.replayed,
        "seconds": report.elapsed.as_millis() as f64 / 1000.0,
        "signature": texts.signature.map(masked),
        "failure": texts.failure.map(|failure| failure.without_words(|word| masked(word) != word)),
        "failure_rate": report.failure_rate,
        "reproduce": texts.reproduction.map(masked),
        "output": report.output.as_ref().map(path),
        "state": report.state.as_ref().map(path),
        "backups": paths(&report.backups),
        "reports": paths(&report.reports),
        "other_crashes": texts.other_crashes.iter().map(crash).collect::<Vec<_>>(),
        "depends_on": texts.dependencies.iter().map(|path| masked(path)).collect::<Vec<_>>(),
        "warnings": texts.warnings.into_iter().map(masked).collect::<Vec<_>>(),
        "trigger": texts.trigger.map(trigger),
    "cause": texts.cause.map(cause),
        "origins": texts.origins.iter().map(origin).collect::<Vec<_>>(),
        "stack": texts.stack,
        "refused": report.refused,
        "good": report.good.as_ref().map(path),
        "small_source": report.small_source.as_ref().map(path),
        "anonymized": report.words_left.is_some(),
    });
    for_terminal(&object)
}

pub(crate) fn outcome(status: Status) -> &'static str {
    match status {
        Status::Reduced => "reduced",
        Status::Unchanged => "unchanged",
        Status::NotReproduced => "not_reproduced",
        Status::AcceptsAnything => "accepts_anything",
        Status::Interrupted => "interrupted",
        Status::Error => "error",
    }
}

pub(crate) fn trigger(cause: &Cause, masked: &dyn Fn(&str) -> String) -> Value {
    let (text, replacement, file) = (masked(&cause.text), masked(&cause.replacement), cause.file.to_string_lossy());
    json!({ "file": file, "line": cause.line, "column": cause.column, "text": text, "replacement": replacement })
}

/// The object on one line. JSON lets some control characters stand as they are, but this may go to a terminal.
pub(crate) fn for_terminal(object: &Value) -> String {
    let mut line = String::new();
    for c in object.to_string().chars() {
        if is_steering(c) { line += &format!("\\u{:04x}", u32::from(c)) } else { line.push(c) }
    }
    line + "\n"
}
