//! One run, with the findings that bear on how it ended.

use super::finding::{self, Fault, Finding, Rank};
use super::origin::Origin;
use crate::Case;
use crate::judge::signal;
use crate::judge::{Exit, Observation};

/// More standard output than this is the program's product, and not a message.
const MOST_LINES_OF_A_MESSAGE: usize = 3;

pub(crate) struct Evidence<'a> {
    pub seen: &'a Observation,
    pub(super) origin: Origin<'a>,
    /// In the order in which they were printed.
    pub(super) findings: Vec<Finding>,
}

impl<'a> Evidence<'a> {
    /// `seen` is a run on `case`.
    pub fn new(seen: &'a Observation, case: &'a Case) -> Self {
        Self { seen, origin: Origin::new(case), findings: findings_of(seen) }
    }

    /// Whether the program is at fault whatever its input was.
    pub fn is_crash(&self) -> bool {
        signal::of_exit(self.seen.exit).is_some_and(signal::is_crash)
            || self.findings.iter().any(|finding| matches!(finding.rank, Rank::Crash | Rank::Recoverable))
    }

    /// All that the run printed, whether or not that bears on how it ended.
    pub(super) fn everything(&self) -> Vec<Finding> {
        [&self.seen.stderr, &self.seen.stdout].into_iter().flat_map(|stream| read(stream)).collect()
    }
}

fn read(stream: &[u8]) -> Vec<Finding> {
    finding::read(&String::from_utf8_lossy(stream))
}

fn findings_of(seen: &Observation) -> Vec<Finding> {
    if let Some(failure) = &seen.failure {
        return vec![as_read_by_program(failure, seen)];
    }
    let at_least =
        |least: Rank, stream: &[u8]| read(stream).into_iter().filter(|it| it.rank >= least).collect::<Vec<_>>();
    match seen.exit {
        Exit::TimedOut | Exit::OutOfMemory | Exit::Cancelled => Vec::new(),
        // UBSan and TSan can report a fault and leave the exit code alone.
        Exit::Code(0) if has_sanitizer_report(&seen.stderr) => {
            read(&seen.stderr).into_iter().filter(|finding| finding.rank == Rank::Recoverable).collect()
        }
        Exit::Code(0) => Vec::new(),
        // A crash cuts a program short, so its last words are chance.
        exit if signal::of_exit(exit).is_some() => {
            let on_stderr = at_least(Rank::Error, &seen.stderr);
            if on_stderr.is_empty() { at_least(Rank::Crash, &seen.stdout) } else { on_stderr }
        }
        _ => {
            let on_stderr = read(&seen.stderr);
            if on_stderr.iter().any(|finding| finding.rank > Rank::Remark) {
                return on_stderr;
            }
            let is_short = seen.stdout.split(|&byte| byte == b'\n').nth(MOST_LINES_OF_A_MESSAGE).is_none();
            let least = match seen.stdout.trim_ascii_start() {
                [b'<', ..] => Rank::Recoverable,
                _ if is_short && on_stderr.is_empty() => Rank::Remark,
                _ => Rank::Error,
            };
            on_stderr.into_iter().chain(at_least(least, &seen.stdout)).collect()
        }
    }
}

/// The program names the failure. An assertion or a sanitizer's report in its log is the cause.
fn as_read_by_program(failure: &str, seen: &Observation) -> Finding {
    let mut reports = read(&seen.stderr);
    reports.retain(|finding| matches!(finding.rank, Rank::Crash | Rank::Recoverable));
    let report = finding::decisive(reports.iter().map(|report| report.rank)).map(|at| reports.swap_remove(at));
    let rank = report.as_ref().map_or(Rank::Error, |report| report.rank);
    let said = seen.last_words.as_ref().map(|words| Fault::new(words, Vec::new()));
    Finding { rank, fault: Fault::new(failure, Vec::new()), cause: report.map(|report| report.fault).or(said) }
}

/// The messages on `stream` that call themselves errors.
pub(crate) fn errors(stream: &[u8]) -> impl Iterator<Item = String> {
    read(stream).into_iter().filter(|finding| finding.rank > Rank::Remark).map(|finding| finding.fault.message)
}

pub(crate) fn has_sanitizer_report(stream: &[u8]) -> bool {
    regex!(REPORT, r"Sanitizer: |[0-9a-f)]: runtime error: ");
    REPORT.is_match(&String::from_utf8_lossy(stream))
}
