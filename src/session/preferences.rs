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
    /// The verdict as the search is to take it. `patterns` are the user's, for the message.
    pub(super) fn applied_to(&mut self, verdict: Verdict, patterns: &[Regex]) -> Verdict {
        let has_lost_word = || self.key_word.as_ref().is_some_and(|it| it.is_lost_in(&verdict.messages(), patterns));
        let has_new_error = self.forbids_new_errors && verdict.shown.is_blemished;
        if verdict.outcome != Outcome::Fails || !(has_new_error || has_lost_word()) {
            return verdict;
        }
        self.has_turned_down = true;
        Verdict { outcome: Outcome::FailsOtherwise, ..verdict }
    }
}
