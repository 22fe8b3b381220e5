//! Keeps a case that takes much CPU time.

pub(crate) mod repeats;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use super::against::Reference;
use super::backend::{Backend, Exit, Observation, Parameter};
use super::judge::Undecided;
use crate::{Case, Purpose, Trial};

/// A candidate must be this much slower than is asked, so that noise cannot make the result too fast.
const MARGIN: f64 = 1.25;
/// The system counts CPU time in steps of 10 ms, so a ratio of shorter times would mean nothing.
const LEAST_TIME: Duration = Duration::from_millis(200);
/// A run may have to share its core with this many others.
const MOST_SHARING: u32 = 10;

/// How slow a case must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slowness {
    Time(Duration),
    /// Times the reference's CPU time.
    Ratio(f64),
}

impl fmt::Display for Slowness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "{} s of CPU time", time.as_secs_f64()),
            Self::Ratio(ratio) => write!(f, "{ratio} times the reference's CPU time"),
        }
    }
}

/// A back end whose failure is that another is slow.
pub(crate) struct Slow {
    pub subject: Box<dyn Backend>,
    /// It must accept every case that is kept.
    pub reference: Option<Reference>,
    pub slowness: Slowness,
}

impl Slow {
    /// The reference's CPU time, or else the observation that stands for the whole run.
    fn run_reference(
        &self,
        case: &Case,
        trial: &Trial<'_>,
        limit: Duration,
    ) -> io::Result<Result<Duration, Observation>> {
        let Some(Reference { backend, name }) = &self.reference else { return Ok(Ok(Duration::ZERO)) };
        let timed = Trial { cpu_limit: Some(Duration::MAX), ..*trial };
        let seen = backend.observe(case, &timed, limit)?;
        if seen.is_clean() {
            return Ok(Ok(seen.cpu_time.unwrap_or(seen.duration)));
        }
        let objection = format!("{name} gives {}", seen.failure.clone().unwrap_or_else(|| seen.exit.to_string()));
        if trial.purpose == Purpose::Input && seen.exit != Exit::Cancelled {
            return Err(io::Error::other(Undecided(format!("the reference must accept the input, but {objection}"))));
        }
        Ok(Err(Observation { veto: Some(objection), ..seen }))
    }
}

impl Backend for Slow {
    fn inner(&self) -> Option<&dyn Backend> {
        Some(&*self.subject)
    }

    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let reference_time = match self.run_reference(case, trial, limit)? {
            Ok(time) => time,
            Err(rejection) => return Ok(rejection),
        };
        let asked = match self.slowness {
            Slowness::Time(time) => time,
            Slowness::Ratio(ratio) => reference_time.mul_f64(ratio).max(LEAST_TIME),
        };
        let needed = if trial.purpose == Purpose::Candidate { asked.mul_f64(MARGIN) } else { asked };
        let timed = Trial { cpu_limit: Some(needed), ..*trial };
        let seen = self.subject.observe(case, &timed, limit.max(needed * MOST_SHARING))?;
        let taken = seen.cpu_time.unwrap_or(seen.duration);
        if seen.exit == Exit::Cancelled {
            Ok(seen)
        } else if taken >= needed {
            // What it printed depends on where it was stopped, so that is no part of the failure.
            let failure = Some("the run takes too much CPU time".to_owned());
            let stdout = format!("It took at least {}.", self.slowness).into_bytes();
            Ok(Observation { failure, stdout, ..Observation::new(Exit::Code(0), seen.duration) })
        } else if trial.purpose == Purpose::Input {
            let (taken, needed) = (taken.as_secs_f64(), needed.as_secs_f64());
            let text = format!(
                "the input is not slow: it ends with {} after {taken:.2} s of CPU time, and {needed:.2} s are needed",
                seen.exit
            );
            Err(io::Error::other(Undecided(text)))
        } else {
            Ok(seen)
        }
    }

    fn may_be_script(&self) -> bool {
        false
    }

    fn can_debug(&self) -> bool {
        false
    }

    fn set_parameters(&self, parameters: &[Parameter]) {
        self.subject.set_parameters(parameters);
        self.reference.iter().for_each(|reference| reference.backend.set_parameters(parameters));
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let subject = self.subject.reproduction(case, locate);
        match &self.reference {
            Some(reference) => format!("{subject}\n{}  # the reference", reference.backend.reproduction(case, locate)),
            None => subject,
        }
    }
}
