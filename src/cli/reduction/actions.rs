//! Drops the actions of `--do` that the result does not need.

use std::sync::mpsc;

use super::Job;
use crate::Reduction;
use crate::backends::backend::Backend;
use crate::cli::choose::browsers;
use crate::cli::failure::Failure;

impl Job<'_> {
    /// A back end with only the actions that are needed, or `None` if all are.
    pub(super) fn with_fewer_actions(&self, reduction: &Reduction) -> Result<Option<Box<dyn Backend>>, Failure> {
        let (args, site, notes) = (self.args, &self.inputs.site, mpsc::channel().0);
        let Some(browser) = args.engines.browser.browser else { return Ok(None) };
        let mut needed = args.engines.browser.actions.clone();
        let mut has_dropped = false;
        for index in (0..needed.len()).rev().take_while(|_| self.may_check(reduction)) {
            let mut fewer = needed.clone();
            fewer.remove(index);
            let backend = browsers::test(browser, &fewer, args, site, &notes)?;
            if self.judge.confirms_on(&*backend, &reduction.case, &self.cancel)? {
                (needed, has_dropped) = (fewer, true);
            }
        }
        has_dropped.then(|| browsers::test(browser, &needed, args, site, &notes)).transpose()
    }
}
