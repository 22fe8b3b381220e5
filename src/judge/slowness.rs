//! Keeps a case that takes much CPU time.

use std::time::Duration;
use std::{fmt, io};

use super::{Exit, Judge, Met, Observation, Request};
use crate::session::Undecided;
use crate::{Case, Purpose};

/// A candidate must be this much slower than is asked, so that noise cannot make the result too fast.
const MARGIN: f64 = 1.25;
/// The system counts CPU time in steps of 10 ms, so a ratio of shorter times would mean nothing.
const LEAST_TIME: Duration = Duration::from_millis(200);
/// A run may have to share its core with this many others.
const MOST_SHARING: u32 = 10;

/// How slow a case must be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Slowness {
    /// At least this much CPU time.
    Time(Duration),
    /// At least this many times the reference's CPU time.
    Ratio(f64),
}

impl Slowness {
    /// `measure` is the name of the time that is measured.
    fn in_words(self, measure: &str) -> String {
        match self {
            Self::Time(time) => format!("{} s of {measure}", time.as_secs_f64()),
            Self::Ratio(ratio) => format!("{ratio} times the reference's {measure}"),
        }
    }
}

impl fmt::Display for Slowness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_words("CPU time"))
    }
}

impl Judge {
    /// Runs the program under test until it has taken long enough. The reference must accept the case first.
    pub(super) fn run_timed(
        &self,
        slowness: Slowness,
        case: &Case,
        request: Request<'_>,
        purpose: Purpose,
    ) -> io::Result<Observation> {
        let mut reference_time = Duration::ZERO;
        if let Some(reference) = &self.reference {
            let theirs = reference.run(case, Request { cpu_limit: Some(Duration::MAX), ..request })?;
            if theirs.exit == Exit::Cancelled {
                return Ok(theirs);
            } else if !theirs.is_clean() {
                let objection = theirs.failure.clone().unwrap_or_else(|| theirs.exit.to_string());
                return Ok(Observation { veto: Some(reference.veto(&objection, purpose)?), ..theirs });
            }
            reference_time = theirs.cpu_time.unwrap_or(theirs.duration);
        }
        let asked = match slowness {
            Slowness::Time(time) => time,
            Slowness::Ratio(ratio) => reference_time.mul_f64(ratio).max(LEAST_TIME),
        };
        let needed = if purpose == Purpose::Candidate { asked.mul_f64(MARGIN) } else { asked };
        let limit = request.limit.max(needed * MOST_SHARING);
        let seen = self.subject.run(case, &Request { cpu_limit: Some(needed), limit, ..request })?;
        let taken = seen.cpu_time.unwrap_or(seen.duration);
        let measure = if seen.cpu_time.is_some() { "CPU time" } else { "time on the clock" };
        if seen.exit == Exit::Cancelled {
            Ok(seen)
        } else if taken >= needed {
            // What it printed depends on where it was stopped, so that is no part of the failure.
            let failure = Some("the run takes too much CPU time".to_owned());
            let stdout = format!("It took at least {}.", slowness.in_words(measure)).into_bytes();
            // Saved state holds the words of the failure, so people are given others where those would be wrong.
            let condition = "\"the run takes too long\"".to_owned();
            let met = seen.cpu_time.is_none().then(|| Met { condition, message: String::new() });
            Ok(Observation { failure, stdout, met, ..Observation::new(Exit::Code(0), seen.duration) })
        } else if purpose == Purpose::Input {
            let (taken, needed) = (taken.as_secs_f64(), needed.as_secs_f64());
            let text = format!(
                "the input is not slow: it ends with {} after {taken:.2} s of {measure}, and {needed:.2} s are needed",
                seen.exit
            );
            Err(Undecided(text).into())
        } else {
            Ok(seen)
        }
    }
}
