//! The records of saved state in formats 1, 3 and 4.

use serde_json::{Value, json};

use crate::judge::differences::HEADING;
use crate::judge::journal::record::{self, Saved};

/// Reads a state file of any format.
pub(crate) fn parse(bytes: &[u8]) -> Result<Option<Saved>, String> {
    record::parse(bytes, migrate)
}

fn migrate(version: u32, values: Vec<Value>) -> Vec<Value> {
    // Formats 1 and 3 kept the first difference between two outputs, and did not save which that was.
    let is_difference = |value: &Value| value.get("learned").is_some_and(|it| it.to_string().contains(HEADING));
    let keeps_first = version < 4 && values.iter().any(is_difference);
    // That difference, and the signature of format 1, are learnt again from new runs on the input and the empty document.
    let is_learnt_again = version == 1 || keeps_first;
    let mut records = Vec::from_iter(keeps_first.then(
        || json!({ "memory": { "choice": { "kept": null, "noise": [], "is_settled": false, "keeps_first": true } } }),
    ));
    for value in values {
        let is_check = matches!(value["run"]["purpose"].as_str(), Some("input" | "empty"));
        match (value.get("learned"), value.get("run")) {
            (Some(learned), _) if !is_learnt_again => records.push(json!({ "memory": learned })),
            (_, Some(run)) if run.is_object() && !(is_learnt_again && is_check) => {
                records.push(migrated_run(run.clone()))
            }
            _ => {}
        }
    }
    records
}

/// These formats have a run's findings among its other fields, and a trace or a snapshot in the place of its output.
fn migrated_run(mut run: Value) -> Value {
    let output = run["output"].as_str().unwrap_or_default().to_owned();
    let insight = match run["purpose"].as_str() {
        Some("trace") => json!({ "trace": output }),
        Some("snapshot") => json!({ "snapshots": output.split_terminator('\0').collect::<Vec<_>>() }),
        _ => Value::Null,
    };
    run["shown"] = json!({
        "guessed": run["guessed"] == true,
        "supersedes": run["supersedes"] == true,
        // Health was judged only for a cure, so no other run may count as one.
        "is_unhealthy": run["is_unhealthy"] == true || run["purpose"] != "cure",
        "offers_trace": !output.is_empty(),
        "insight": insight,
    });
    json!({ "run": run })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::judge::journal::record::{Header, append_line};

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
        let record::Record::Run(run) = &saved.records[0] else { panic!() };
        assert_eq!((&*run.output, run.outcome, run.shown.guessed), ("a\nb", crate::Outcome::FailsOtherwise, true));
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
        assert!(parse(b"{\"xmlmin_state\":9}\n").unwrap_err().contains("format 9"));
    }
}
