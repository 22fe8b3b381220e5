//! A back end that is held against a reference, which must go on accepting the case.

mod difference;
mod items;
mod method;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::difference::Difference;
#[cfg(feature = "browser-backends")]
pub(crate) use self::difference::HEADING;
use self::method::Serialization;
use super::backend::{Backend, Exit, Observation, Parameter, Picture};
#[cfg(feature = "browser-backends")]
use super::browser::compare::{Names, pixels};
use super::debugger::Debugger;
use super::judge::{Conditions, Undecided};
use super::signature::{self, Evidence, Signature};
use crate::{Case, Purpose, Trial};

/// The reference may be the slower of the two, and the judge's limits know nothing of it.
const SLOWDOWN: u32 = 5;

/// The back end that is trusted.
pub(crate) struct Reference {
    pub backend: Box<dyn Backend>,
    /// What to call it in messages.
    pub name: String,
}

pub(crate) struct Against {
    subject: Box<dyn Backend>,
    reference: Reference,
    conditions: Conditions,
    learnt: Mutex<Learnt>,
}

#[derive(Clone, Default)]
struct Learnt {
    /// The failure that the input showed.
    shown: Option<Signature>,
    /// Of the reference's latest acceptance.
    reference_time: Option<Duration>,
}

impl Against {
    pub fn new(subject: Box<dyn Backend>, reference: Reference, conditions: Conditions) -> Self {
        Self { subject, reference, conditions, learnt: Mutex::default() }
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the verdict on this run hangs on a comparison of the two results.
    fn compares(&self, seen: &Observation, shown: Option<&Signature>) -> bool {
        let is_difference = |shown: &Signature| shown.to_string().contains(difference::HEADING);
        self.subject.prints_result()
            && self.reference.backend.prints_result()
            && self.conditions.is_empty()
            && seen.is_clean()
            && shown.is_none_or(is_difference)
    }

    /// Most candidates lose the failure, and then the reference need not run.
    fn may_show_failure(&self, evidence: &Evidence<'_>, shown: Option<&Signature>, purpose: Purpose) -> bool {
        let seen = evidence.seen;
        match () {
            () if seen.exit == Exit::Cancelled || seen.veto.is_some() => false,
            () if !self.conditions.is_empty() => self.conditions.hold_for(evidence),
            () if seen.is_clean() => self.compares(seen, shown),
            () => purpose == Purpose::Input || shown.is_some_and(|shown| shown.covers(evidence)),
        }
    }

    /// Why the reference's run is no acceptance.
    fn objection(&self, evidence: &Evidence<'_>) -> Option<String> {
        let reference = evidence.seen;
        if !reference.is_clean() {
            return Some(reference.veto.clone().unwrap_or_else(|| Signature::of(evidence).to_string()));
        }
        // A built-in reference has told its errors from other messages already.
        let stderr = if self.reference.backend.may_be_script() { &reference.stderr[..] } else { b"" };
        if let Some(error) = signature::first_error(stderr) {
            return Some(format!("\"{error}\""));
        }
        let prints_failure = !self.conditions.matches.is_empty() && self.conditions.hold_for(evidence);
        prints_failure.then(|| self.conditions.to_string())
    }
}

impl Backend for Against {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let mut seen = self.subject.observe(case, trial, limit)?;
        let Learnt { shown, reference_time } = self.learnt().clone();
        if trial.purpose == Purpose::Snapshot && self.reference.backend.takes_snapshots() {
            // A browser leaves out the styles that it does not know, and those are often the difference.
            let theirs =
                self.reference.backend.observe(case, trial, limit.max(self.reference.backend.first_limit()))?;
            let mut pages: Vec<&str> = seen.snapshots.split('\0').collect();
            let other = theirs.snapshots.split('\0').next().filter(|page| !pages.contains(page));
            pages.splice(1..1, other);
            seen.snapshots = pages.join("\0");
        }
        // A snapshot or a trace is only read. What it suggests will be held against the reference.
        let is_reading = matches!(trial.purpose, Purpose::Snapshot | Purpose::Trace);
        if is_reading || !self.may_show_failure(&Evidence::new(&seen, case), shown.as_ref(), trial.purpose) {
            return Ok(seen);
        }
        let Reference { backend, name } = &self.reference;
        let limit = limit.max(reference_time.map_or(backend.first_limit(), |time| time * SLOWDOWN));
        let reference = backend.observe(case, trial, limit)?;
        if reference.exit == Exit::Cancelled {
            return Ok(reference);
        }
        if let Some(objection) = self.objection(&Evidence::new(&reference, case)) {
            if trial.purpose == Purpose::Input {
                let text = format!("the reference must accept the input, but {name} gives {objection}");
                return Err(io::Error::other(Undecided(text)));
            }
            seen.veto = Some(format!("the reference, {name}, gives {objection}"));
            return Ok(seen);
        }
        self.learnt().reference_time = Some(reference.duration);
        if self.compares(&seen, shown.as_ref()) {
            #[cfg(feature = "browser-backends")]
            if let (Some(ours), Some(theirs), Some(subject)) =
                (&seen.view, &reference.view, self.subject.browser_name())
            {
                let names = Names { subject, reference: if subject == name { "the reference" } else { name } };
                let (failure, remark) = ours.compare(theirs, names, shown.map(|it| it.to_string()).as_deref());
                return Ok(Observation { failure, stderr: (remark + "\n").into_bytes(), ..seen });
            }
            let found = Difference::between(&seen.stdout, &reference.stdout, &Serialization::of(case), name);
            let remark = found.as_ref().map_or(format!("{name} gives the same output"), |found| found.detail.clone());
            seen.stderr.splice(..0, (remark + "\n").into_bytes());
            seen.failure = found.map(|found| found.kind);
        }
        Ok(seen)
    }

    fn can_debug(&self) -> bool {
        self.subject.can_debug()
    }

    fn debug(&self, debugger: &Debugger, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        self.subject.debug(debugger, case, trial, limit)
    }

    fn takes_snapshots(&self) -> bool {
        self.subject.takes_snapshots()
    }

    fn shown(&self, failure: &Signature) {
        self.learnt().shown = Some(failure.clone());
    }

    fn set_parameters(&self, parameters: &[Parameter]) {
        self.subject.set_parameters(parameters);
        self.reference.backend.set_parameters(parameters);
    }

    fn lost_runs(&self) -> usize {
        self.subject.lost_runs()
    }

    fn judged(&self, purpose: Purpose, shows: bool) {
        self.subject.judged(purpose, shows);
        self.reference.backend.judged(purpose, shows);
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let [subject, reference] =
            [&self.subject, &self.reference.backend].map(|backend| backend.reproduction(case, locate));
        format!("{subject}\n{reference}  # the reference")
    }

    fn pictures(&self, case: &Case) -> io::Result<Vec<Picture>> {
        let mut pictures = self.subject.pictures(case)?;
        for Picture { caption, png } in self.reference.backend.pictures(case)? {
            pictures.push(Picture { caption: format!("The reference: {caption}"), png });
        }
        #[cfg(feature = "browser-backends")]
        if let [ours, theirs] = &pictures[..] {
            let png = pixels::difference_picture(&ours.png, &theirs.png)?;
            pictures.push(Picture { caption: "Their difference, in red".to_owned(), png });
        }
        Ok(pictures)
    }

    fn first_limit(&self) -> Duration {
        self.subject.first_limit()
    }

    fn limit_multiple(&self) -> u32 {
        self.subject.limit_multiple()
    }

    fn versions(&self) -> Vec<String> {
        let mut versions = [self.subject.versions(), self.reference.backend.versions()].concat();
        versions.dedup();
        versions
    }
}
