//! Tries a recorded page as a simple folder at one origin, and searches on from there if the test agrees.

use super::{Findings, Step, unless_limited};
use crate::session::{Halt, Purpose, Session};

pub(super) struct PlainForm;

impl Step for PlainForm {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let recorded = session.best().clone();
        let plain = (session.settings.plain_form)(&recorded.case()).and_then(|case| recorded.replaced_by(&case));
        let Some(plain) = plain.filter(|_| session.twins().is_none() && session.has_spare_run()) else { return Ok(()) };
        if session.offer(plain, Purpose::Candidate, "trying the plain form", "put all at one origin")? {
            findings.before_plain_form = Some(recorded);
            return unless_limited(session.search());
        }
        Ok(())
    }
}
