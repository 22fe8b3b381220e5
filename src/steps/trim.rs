//! Drops the stylesheet's parameters and the actions on a page that the result fails without.

use super::{Findings, Step, holds_in, unless_limited};
use crate::session::{Halt, Place, Session, Setting, Variant, halving};

const STEP: &str = "dropping settings";
/// Most settings of a short list are needed, so its members are tried one by one.
const MOST_TRIED_SINGLY: usize = 4;

pub(super) struct TrimSettings;

impl Step for TrimSettings {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        // With a flaky test, a run that does not fail would mean nothing. A snapshot may have no actions left.
        if session.failure_rate().is_some() || session.best().case().main().needs_no_actions() {
            return Ok(());
        }
        let (result, optional) = (findings.result(session), &session.settings.optional);
        let fails_without = |settings: &[Setting]| {
            let variant = Variant { left_out: settings.to_vec(), place: Place::Input };
            let holds = holds_in(session, &result, &variant, STEP, &format!("leave {} out", settings.len()))?;
            if holds {
                findings.printed.left_out = variant.left_out;
            }
            Ok(holds)
        };
        unless_limited(halving::largest_accepted(optional, MOST_TRIED_SINGLY, fails_without).map(drop))
    }
}
