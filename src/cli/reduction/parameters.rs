//! Drops the stylesheet's parameters that the result fails without.

use super::Job;
use crate::Reduction;
use crate::cli::failure::Failure;

impl Job<'_> {
    /// Tries without all of them, and then without each half of a group that was needed.
    pub(super) fn drop_needless_parameters(&self, reduction: &Reduction) -> Result<(), Failure> {
        let (backend, mut kept) = (self.judge.backend(), self.args.engines.transformation.parameters());
        let mut groups = vec![kept.clone()];
        while let Some(group) = groups.pop().filter(|group| !group.is_empty() && self.may_check(reduction)) {
            let rest: Vec<_> = kept.iter().filter(|parameter| !group.contains(parameter)).cloned().collect();
            backend.set_parameters(&rest);
            if self.judge.confirms_on(backend, &reduction.case, &self.cancel)? {
                kept = rest;
            } else if group.len() > 1 {
                groups.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec));
            }
        }
        backend.set_parameters(&kept);
        Ok(())
    }
}
