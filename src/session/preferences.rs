//! What a candidate should have besides the failure. The search gives these up if they keep the case large.

use regex::bytes::Regex;

use super::Verdict;
use super::key_word::KeyWord;
use crate::Outcome;

#[derive(Default)]
pub(crate) struct Preferences {
    /// A candidate's message must have this word.
    pub key_word: Option<KeyWord>,
    /// A candidate may print no error that the input did not.
    pub forbids_new_errors: bool,
    /// A candidate that showed the failure has been turned down.
    pub has_turned_down: bool,
}

impl Preferences {
    /// The verdict as the search is to take it. `best` is that on the best case, and `patterns` are the user's.
    pub(super) fn applied_to(&mut self, verdict: Verdict, best: &Verdict, patterns: &[Regex]) -> Verdict {
        let has_lost_word = || self.key_word.as_ref().is_some_and(|it| it.is_lost_in(&verdict.messages(), patterns));
        // A step may have adopted a case with such errors, and then every candidate has them.
        let has_more_errors = verdict.shown.new_errors.len() > best.shown.new_errors.len();
        let has_new_error = self.forbids_new_errors && verdict.shown.is_blemished && has_more_errors;
        if verdict.outcome != Outcome::Fails || !(has_new_error || has_lost_word()) {
            return verdict;
        }
        self.has_turned_down = true;
        Verdict { outcome: Outcome::FailsOtherwise, ..verdict }
    }
}
