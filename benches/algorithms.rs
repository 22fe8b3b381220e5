//! Every algorithm on the project's own samples, with the real Xalan-C as the test.
//!
//! `cargo bench --bench algorithms`. It needs `Xalan`, which `scripts/install xalan` installs.
//! It also redraws `docs/design/size-over-runs.svg`.

mod plot;

use std::collections::HashMap;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use xmlmin::{Algorithm, Case, Ending, Event, File, Optimization, Oracle, Outcome, Reducer, Trial, Verdict};

const MOST_RUNS: usize = 3000;
const SIGABRT: i32 = 6;

/// Remembers its answers to save time. Every call still counts as a run.
struct XalanAborts {
    folder: tempfile::TempDir,
    answers: Mutex<HashMap<Vec<u8>, Outcome>>,
}

fn samples() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/xsl-samples"))
}

impl Oracle for XalanAborts {
    fn test(&self, case: &Case, _: &Trial<'_>) -> io::Result<Verdict> {
        let (bytes, path) = (case.main().bytes(), self.folder.path().join("audit.xsl"));
        let mut answers = self.answers.lock().map_err(|_| io::Error::other("a test panicked"))?;
        if !answers.contains_key(bytes) {
            std::fs::write(&path, bytes)?;
            // A cut can make a recursion endless.
            let limited = r#"ulimit -c 0; ulimit -t 2; ulimit -v 2000000; exec Xalan "$@""#;
            let run = Command::new("sh")
                .args(["-c", limited, "sh"])
                .arg(samples().join("audit.xml"))
                .arg(&path)
                .stdout(Stdio::null())
                .output()?;
            let overflows = run.status.signal() == Some(SIGABRT)
                && String::from_utf8_lossy(&run.stderr).contains("buffer overflow");
            let other = if run.status.success() { Outcome::Passes } else { Outcome::FailsOtherwise };
            answers.insert(bytes.to_vec(), if overflows { Outcome::Fails } else { other });
        }
        Ok(Verdict::new(answers[bytes]))
    }
}

fn non_whitespace_bytes(case: &Case) -> usize {
    case.main().bytes().iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Prints a row of the table, and gives the best size after each run.
fn row(
    oracle: &XalanAborts,
    input: &Case,
    algorithm: Algorithm,
    without: &[Optimization],
) -> Result<Vec<usize>, xmlmin::Error> {
    let (mut malformed, mut sizes) = (0, Vec::new());
    let audit = |event: Event<'_>| {
        if let Event::Tested(test) = event {
            let best = sizes.last().copied().unwrap_or(non_whitespace_bytes(input));
            sizes.push(if test.verdict.outcome == Outcome::Fails {
                best.min(non_whitespace_bytes(test.case))
            } else {
                best
            });
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            let text = String::from_utf8_lossy(test.case.main().bytes());
            malformed += usize::from(roxmltree::Document::parse_with_options(&text, options).is_err());
        }
    };
    let reducer = Reducer::new(input.clone()).algorithm(algorithm).max_tests(MOST_RUNS).on_event(audit);
    let result = without.iter().fold(reducer, |reducer, &optimization| reducer.without(optimization)).run(oracle)?;
    let text = String::from_utf8_lossy(result.case.main().bytes());
    let (size, lines) =
        (non_whitespace_bytes(&result.case), text.lines().filter(|line| !line.trim().is_empty()).count());
    let names: Vec<&str> = without.iter().map(|optimization| optimization.name()).collect();
    let flags = if names.is_empty() { String::new() } else { format!(" --without {}", names.join(",")) };
    let capped = if result.ending == Ending::Finished { "" } else { " (stopped)" };
    println!("| `{}{flags}` | {}{capped} | {malformed} | {size} | {lines} |", algorithm.name(), result.tally.total());
    Ok(sizes)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let oracle = XalanAborts { folder: tempfile::tempdir()?, answers: Mutex::default() };
    let input = Case::new(File::new("audit.xsl", std::fs::read(samples().join("audit.xsl"))?));
    println!("| Algorithm | Runs | Malformed | Bytes | Lines |\n|---|--:|--:|--:|--:|");
    let mut traces = Vec::new();
    for &algorithm in Algorithm::ALL {
        traces.push((algorithm.name(), row(&oracle, &input, algorithm, &[])?));
    }
    traces.retain(|(name, _)| ["auto", "ddmin-lines", "hdd-star", "hddh", "perses"].contains(name));
    std::fs::write(samples().join("../docs/design/size-over-runs.svg"), plot::svg(&traces))?;
    for without in Optimization::ALL.chunks(1).chain([Optimization::ALL]) {
        row(&oracle, &input, Algorithm::HddStar, without)?;
    }
    Ok(())
}
