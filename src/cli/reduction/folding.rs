//! Lets a search for slowness start from one record in place of many.

use super::Job;
use crate::cli::failure::Failure;
use crate::cli::progress::Progress;
use crate::cli::slow;

impl Job<'_> {
    /// Calls `work` with this job, or with one whose input has its long lists folded.
    pub(super) fn with_folded_records<T>(
        &self,
        progress: &mut Progress<'_>,
        work: impl FnOnce(&Job<'_>, &mut Progress<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if self.args.slow.slow.is_none() {
            return work(self, progress);
        }
        // Half of the runs at least are left to the search.
        let most_runs = self.args.search.max_tests.map_or(usize::MAX, |most| most.get() / 2);
        let mut inputs = self.inputs.clone();
        if let Some(case) = progress.during(|_| slow::folded(&inputs.case, self.judge, &self.cancel, most_runs))? {
            progress.display.say("It is still slow with one record repeated in place of many.");
            inputs.case = case;
        }
        work(&Job { inputs: &inputs, cancel: self.cancel.clone(), ..*self }, progress)
    }
}
