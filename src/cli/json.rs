//! The object that `--json` prints. Fields may be added; any other change needs a new version.

use std::path::PathBuf;

use serde_json::json;

use super::account::Account;
use super::failure::Status;
use super::text::is_steering;
use crate::cause::Cause;
use crate::{Case, Ending};

const VERSION: u32 = 1;

/// One line, with every field whatever the outcome.
pub(super) fn line(account: &Account, status: Status, error: Option<&str>) -> String {
    let path = |path: &PathBuf| path.to_string_lossy().into_owned();
    let paths = |paths: &[PathBuf]| paths.iter().map(path).collect::<Vec<_>>();
    let size = |case: &Case| json!({ "bytes": case.size(), "files": case.files().len() });
    let crash = |(file, signature): &(PathBuf, String)| json!({ "path": path(file), "signature": signature });
    let tally = account.tally;
    let cause = |cause: &Cause| {
        let Cause { file, line, text, replacement, places, takes_uses } = cause;
        json!({ "file": path(file), "line": line, "text": text, "replacement": replacement, "places": places, "with_uses": takes_uses })
    };
    let mut object = json!({
        "version": VERSION,
        "xmlmin": env!("CARGO_PKG_VERSION"),
        "outcome": match status {
            Status::Reduced => "reduced",
            Status::Unchanged => "unchanged",
            Status::NotReproduced => "not_reproduced",
            Status::AcceptsAnything => "accepts_anything",
            Status::Interrupted => "interrupted",
            Status::Error => "error",
        },
        "error": error,
        "before": account.input.as_ref().map(size),
        "after": account.result.as_ref().map(size),
        "minimal": account.ending == Some(Ending::Finished),
        "stopped_by": match account.ending {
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
        "replayed": account.replayed,
        "seconds": account.elapsed.as_millis() as f64 / 1000.0,
        "signature": account.signature,
        "failure_rate": account.failure_rate,
        "reproduce": account.reproduction,
        "output": account.output.as_ref().map(path),
        "state": account.state.as_ref().map(path),
        "backups": paths(&account.backups),
        "reports": paths(&account.reports),
        "other_crashes": account.other_crashes.iter().map(crash).collect::<Vec<_>>(),
        "depends_on": paths(&account.dependencies),
        "warnings": account.warnings,
    "cause": account.cause.as_ref().map(cause),
    "good": account.good.as_ref().map(path),
    "anonymized": false,
    });
    if let Some(anonymous) = &account.anonymous {
        // Any of these may quote the input or its paths.
        let withheld = "Withheld by --anonymize: see standard error.";
        object["error"] = json!(error.map(|_| withheld));
        object["warnings"] = json!(vec![withheld; account.warnings.len()]);
        object["depends_on"] = json!(vec![withheld; account.dependencies.len()]);
        object["cause"] = json!(null);
        object["signature"] = json!(anonymous.signature);
        object["reproduce"] = json!(anonymous.reproduction);
        object["anonymized"] = json!(anonymous.is_done);
    }
    // JSON lets some control characters stand as they are, but this may go to a terminal.
    let mut line = String::new();
    for c in object.to_string().chars() {
        if is_steering(c) { line += &format!("\\u{:04x}", u32::from(c)) } else { line.push(c) }
    }
    line + "\n"
}
