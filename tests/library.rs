//! Whole jobs, through the library.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xmlmin::job::{Job, Status, Tool, Update};
use xmlmin::{Ending, Outcome};

const DOCUMENT: &str = "<r>\n<a who='Hartley'/>\n<b odd='yes'>Okafor</b>\n</r>";

/// A job on `doc.xml` in a new folder, whose test fails for the attribute `odd`.
fn job() -> (TempDir, Job) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("doc.xml"), DOCUMENT).unwrap();
    let script = r#"grep -aq "odd='yes'" "$0" || exit 0; echo 'error: odd' >&2; exit 3"#;
    let job = Job::new(folder.path().join("doc.xml"), Tool::command(["sh", "-c", script]));
    (folder, job)
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn names_the_cause_and_writes_reports() {
    let (folder, mut job) = job();
    job.reports = ["bug.md", "bug.html"].map(|name| folder.path().join(name)).into();
    let (mut failing_runs, mut remarks) = (0, String::new());
    let listener = |update: Update<'_>| match update {
        Update::Tested(test) => failing_runs += usize::from(test.verdict.outcome == Outcome::Fails),
        Update::Remark(text) => remarks += text,
        _ => {}
    };
    let report = job.run(listener).unwrap();
    assert_eq!((report.status, report.tally.fails), (Status::Reduced, failing_runs));
    assert!(remarks.starts_with("Keeping exit code 3"), "{remarks}");
    assert!(report.to_json().contains(r#""minimal":true"#));
    let cause = report.cause.unwrap();
    assert_eq!((cause.line, cause.text.as_str()), (3, "odd='yes'"));
    assert!(report.reports.iter().all(|path| read(path).contains("makes the original pass")));
}

#[test]
fn gives_a_twin_and_an_anonymous_result() {
    let (folder, mut job) = job();
    fs::write(folder.path().join("old.xml"), DOCUMENT.replace("yes", "no")).unwrap();
    job.good = Some(folder.path().join("old.xml"));
    job.output = Some(folder.path().join("out.xml"));
    job.anonymize = true;
    let report = job.run(|_| ()).unwrap();
    assert_eq!(report.words_left.unwrap(), ["yes", "odd"]);
    assert!(!read(report.good.unwrap()).contains("yes") && read(report.output.unwrap()).contains("yes"));
}

#[test]
fn holds_the_case_against_a_reference() {
    let (_folder, mut job) = job();
    job.test.against = Some("grep -q Okafor".to_owned());
    assert!(read(job.run(|_| ()).unwrap().output.unwrap()).contains("Okafor"));
}

#[test]
fn reduces_the_parts_of_an_archive() {
    let (folder, mut job) = job();
    job.file = folder.path().join("doc.xml.gz");
    let mut encoder = flate2::write::GzEncoder::new(fs::File::create(&job.file).unwrap(), Default::default());
    encoder.write_all(DOCUMENT.as_bytes()).unwrap();
    encoder.finish().unwrap();
    job.test.tool = Tool::command(["sh", "-c", r#"gzip -dc "$0" | grep -q Okafor"#]);
    let report = job.run(|_| ()).unwrap();
    assert_eq!(report.result.unwrap().main().bytes(), b"<b>Okafor</b>");
    assert_eq!(report.output, Some(folder.path().join("doc.min.xml.gz")));
}

#[test]
fn resumes_unless_a_setting_of_the_test_has_changed() {
    let (_folder, mut job) = job();
    job.max_tests = Some(5);
    job.resume = true;
    let stopped = job.clone().run(|_| ()).unwrap();
    assert_eq!((stopped.ending, stopped.state.is_some()), (Some(Ending::TestLimit), true));
    job.max_tests = None;
    let mut changed = job.clone();
    changed.test.no_matches.push("warning".to_owned());
    assert!(changed.run(|_| ()).unwrap_err().message.contains("the test has changed (--no-match)"));
    let finished = job.run(|_| ()).unwrap();
    assert_eq!(
        (finished.ending, finished.state, finished.replayed > 0),
        (Some(Ending::Finished), None::<PathBuf>, true)
    );
}

#[test]
fn an_error_comes_with_what_was_done() {
    let (_folder, mut job) = job();
    job.test.exit_codes.push(4);
    let error = job.run(|_| ()).unwrap_err();
    assert_eq!((error.status, error.report.tally.total()), (Status::NotReproduced, 20));
}
