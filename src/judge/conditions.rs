//! The failure as the user states it.

use std::fmt;

use regex::bytes::{Regex, RegexBuilder};

use crate::judge::signal;
use crate::judge::signature::Evidence;
use crate::judge::{Exit, Observation};

/// Reads a pattern for output, in which `^` and `$` match at each line.
pub(crate) fn pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build().map_err(|error| {
        // The library draws the pattern over several lines; the last one has the cause.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default();
        format!("bad pattern: {}", cause.trim_start_matches("error: "))
    })
}

/// Whether a run printed something that matches, or wrote it to a file that is held against a reference.
pub(super) fn is_in_output(pattern: &Regex, seen: &Observation) -> bool {
    let streams = [&seen.stderr, &seen.stdout, seen.failure.as_deref().unwrap_or_default().as_bytes()];
    streams.into_iter().chain(seen.written.iter().map(|(_, content)| &content[..])).any(|text| pattern.is_match(text))
}

/// A run must end in one of the ways given, if any is, and meet every pattern.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conditions {
    pub exit_codes: Vec<i32>,
    pub signals: Vec<i32>,
    pub hang: bool,
    pub any_crash: bool,
    pub matches: Vec<Regex>,
    pub no_matches: Vec<Regex>,
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        !self.names_ending() && self.matches.is_empty() && self.no_matches.is_empty()
    }

    pub fn hold_for(&self, evidence: &Evidence<'_>) -> bool {
        let seen = evidence.seen;
        let ends_well = match seen.exit {
            Exit::TimedOut => self.hang,
            Exit::OutOfMemory | Exit::Cancelled => false,
            _ if !self.names_ending() => true,
            _ if self.any_crash && evidence.is_crash() => true,
            Exit::Code(code) if self.exit_codes.contains(&code) => true,
            exit => signal::of_exit(exit).is_some_and(|number| self.signals.contains(&number)),
        };
        let is_printed = |pattern: &Regex| is_in_output(pattern, seen);
        ends_well && self.matches.iter().all(is_printed) && !self.no_matches.iter().any(is_printed)
    }

    /// Whether the failure is only that something is missing from the output.
    pub fn names_only_a_lack(&self) -> bool {
        let is_success =
            !self.hang && !self.any_crash && self.signals.is_empty() && self.exit_codes.iter().all(|&it| it == 0);
        is_success && self.matches.is_empty() && !self.no_matches.is_empty()
    }

    fn names_ending(&self) -> bool {
        self.hang || self.any_crash || !self.exit_codes.is_empty() || !self.signals.is_empty()
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endings = (self.exit_codes.iter().map(|&code| Exit::Code(code)))
            .chain(self.signals.iter().map(|&number| Exit::Signal(number)))
            .chain(self.hang.then_some(Exit::TimedOut));
        let crash = self.any_crash.then(|| "any crash".to_owned());
        let endings = endings.map(|exit| exit.to_string()).chain(crash).collect::<Vec<_>>().join(" or ");
        let parts = (self.names_ending().then_some(endings).into_iter())
            .chain(self.matches.iter().map(|pattern| format!("output that matches /{pattern}/")))
            .chain(self.no_matches.iter().map(|pattern| format!("no output that matches /{pattern}/")));
        f.write_str(&parts.collect::<Vec<_>>().join(" and "))
    }
}
