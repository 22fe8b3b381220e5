//! Asks the user's checker whether a case is valid.

use std::io;

use super::signature::{Evidence, Signature};
use super::{Exit, Judge, Observation, Request};
use crate::session::{Demand, Undecided};
use crate::{Case, Purpose, Trial};

/// The checker may take this many times as long on a case as it did on the input.
const SLOWDOWN: u32 = 5;

impl Judge {
    /// The checker's run, if it rejects the case. The program under test then need not run.
    ///
    /// # Errors
    /// If it rejects the input.
    pub(super) fn rejection_by_checker(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Option<Observation>> {
        // A traced copy, an empty document or the check of the printed command is no case that could be kept.
        let may_be_kept = trial.demand.inspection.is_none()
            && trial.purpose != Purpose::Empty
            && trial.demand.variant == Demand::PLAIN.variant;
        let Some(checker) = self.checker.as_ref().filter(|_| may_be_kept) else { return Ok(None) };
        let mut request = Request { listener: None, wants_files: false, ..self.request(trial) };
        // The checker may be far slower than the program under test.
        request.limit = request.limit.max(self.state().memory.checker_time * SLOWDOWN);
        let seen = checker.run(case, &request)?;
        if seen.exit == Exit::Code(0) {
            if trial.purpose == Purpose::Input {
                self.state().memory.checker_time = seen.duration;
            }
            return Ok(None);
        }
        let objection = Signature::of(&Evidence::new(&seen, case));
        if trial.purpose == Purpose::Input && seen.exit != Exit::Cancelled {
            return Err(
                Undecided(format!("the checker of --valid must accept the input, but it gives {objection}")).into()
            );
        }
        Ok(Some(Observation { veto: Some(format!("the checker gives {objection}")), is_of_checker: true, ..seen }))
    }
}
