//! One run, with the messages that bear on how it ended.

use std::cell::OnceCell;

use super::origin::Origin;
use crate::Case;
use crate::judge::signal;
use crate::judge::{Exit, Observation};
use crate::messages::{self, Fault, Message, Severity};

/// More standard output than this is the program's product, and not a message.
const MOST_LINES_OF_A_MESSAGE: usize = 3;

pub(crate) struct Evidence<'a> {
    pub seen: &'a Observation,
    pub(super) origin: Origin<'a>,
    /// In the order in which they were printed.
    pub messages: Vec<Message>,
    /// All the messages on standard error and on standard output. Each stream is read when it is first needed.
    streams: [OnceCell<Vec<Message>>; 2],
}

impl<'a> Evidence<'a> {
    /// `seen` is a run on `case`.
    pub fn new(seen: &'a Observation, case: &'a Case) -> Self {
        let evidence = Self { seen, origin: Origin::new(case), messages: Vec::new(), streams: Default::default() };
        Self { messages: evidence.telling_messages(), ..evidence }
    }

    pub fn on_stderr(&self) -> &[Message] {
        self.streams[0].get_or_init(|| messages::read(&String::from_utf8_lossy(&self.seen.stderr)))
    }

    pub fn on_stdout(&self) -> &[Message] {
        self.streams[1].get_or_init(|| messages::read(&String::from_utf8_lossy(&self.seen.stdout)))
    }

    /// The first message on standard error that calls itself an error.
    pub fn first_error(&self) -> Option<&Message> {
        self.on_stderr().iter().find(|message| message.is_error())
    }

    /// Whether the program is at fault whatever its input was.
    pub fn is_crash(&self) -> bool {
        signal::of_exit(self.seen.exit).is_some_and(signal::is_crash) || self.messages.iter().any(is_report)
    }

    /// The messages that bear on how the run ended.
    fn telling_messages(&self) -> Vec<Message> {
        let seen = self.seen;
        if let Some(failure) = &seen.failure {
            return vec![self.as_read_by_program(failure)];
        }
        match seen.exit {
            Exit::TimedOut | Exit::OutOfMemory | Exit::Cancelled => Vec::new(),
            // UBSan and TSan can report a fault and leave the exit code alone.
            Exit::Code(0) if has_sanitizer_report(&seen.stderr) => {
                self.on_stderr().iter().filter(|message| message.severity == Severity::Recoverable).cloned().collect()
            }
            Exit::Code(0) => Vec::new(),
            // A crash cuts a program short, so its last words are chance.
            exit if signal::of_exit(exit).is_some() => {
                let on_stderr = at_least(Severity::Error, self.on_stderr());
                if on_stderr.is_empty() { at_least(Severity::Crash, self.on_stdout()) } else { on_stderr }
            }
            _ => {
                let on_stderr = at_least(Severity::Remark, self.on_stderr());
                if self.first_error().is_some() {
                    return on_stderr;
                }
                let is_short = seen.stdout.split(|&byte| byte == b'\n').nth(MOST_LINES_OF_A_MESSAGE).is_none();
                let least = match seen.stdout.trim_ascii_start() {
                    [b'<', ..] => Severity::Recoverable,
                    _ if is_short && on_stderr.is_empty() => Severity::Remark,
                    _ => Severity::Error,
                };
                [on_stderr, at_least(least, self.on_stdout())].concat()
            }
        }
    }

    /// The program names the failure. An assertion or a sanitizer's report in its log is the cause.
    fn as_read_by_program(&self, failure: &str) -> Message {
        let reports: Vec<&Message> = self.on_stderr().iter().filter(|message| is_report(message)).collect();
        let report = messages::decisive(reports.iter().map(|report| report.severity)).map(|at| reports[at]);
        let severity = report.map_or(Severity::Error, |report| report.severity);
        let said = self.seen.last_words.as_ref().map(|words| Fault::new(words, Vec::new()));
        let cause = report.map(|report| report.fault.clone()).or(said);
        Message { cause, ..Message::new(severity, Fault::new(failure, Vec::new())) }
    }
}

fn at_least(least: Severity, messages: &[Message]) -> Vec<Message> {
    messages.iter().filter(|message| message.severity >= least).cloned().collect()
}

/// Whether it is an assertion, a panic or a sanitizer's report.
fn is_report(message: &Message) -> bool {
    matches!(message.severity, Severity::Crash | Severity::Recoverable)
}

pub(crate) fn has_sanitizer_report(stream: &[u8]) -> bool {
    regex!(REPORT, r"Sanitizer: |[0-9a-f)]: runtime error: ");
    REPORT.is_match(&String::from_utf8_lossy(stream))
}
