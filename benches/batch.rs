//! How well a batch shares its work out among jobs, with a test that only sleeps.
//!
//! `cargo bench --bench batch`

use std::error::Error;
use std::fs;

use xmlmin::job::{Batch, Job, Tool};

const FILES: usize = 80;
const BUGS: [&str; 8] = ["anchor", "border", "column", "dial", "eyelet", "frame", "gauge", "hinge"];
/// Each bug ends with an exit code of its own.
const TEST: &str = r#"sleep 0.2; code=$(sed -n 's/.*<[a-z]* code="\([0-9]\)".*/\1/p' "$0")
[ -z "$code" ] || { echo "error: it broke" >&2; exit $((code + 1)); }"#;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut files = Vec::new();
    for number in 0..FILES {
        let (code, rows) = (number % BUGS.len(), "<row><cell>text</cell></row>".repeat(10 + number));
        files.push(folder.path().join(format!("{number}.xml")));
        fs::write(&files[number], format!(r#"<doc>{rows}<{} code="{code}"/>{rows}</doc>"#, BUGS[code]))?;
    }
    println!("| Jobs | Bugs | Runs | Seconds |\n|--:|--:|--:|--:|");
    for jobs in [1, 4] {
        let mut job = Job::new("", Tool::command(["sh", "-c", TEST, "{}"]));
        job.output = Some(folder.path().join(format!("bugs-{jobs}")));
        job.running.jobs = Some(jobs);
        let report = Batch::new(job, &files).run(|_| ())?;
        println!("| {jobs} | {} | {} | {:.1} |", report.bugs.len(), report.tests, report.elapsed.as_secs_f64());
    }
    Ok(())
}
