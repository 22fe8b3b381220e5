//! Replaces as many of the result's words as the test allows.

use super::{CachingTester, Halt, Job, Sample};
use crate::anonymize::{self, Word};
use crate::document::Document;
use crate::{Outcome, Purpose};

const STEP: &str = "replacing the input's words";
/// A small result needs most of its names, and halving a group in which most are needed takes two runs for each.
const MOST_TRIED_SINGLY: usize = 16;
/// A confirmation that misses makes the oracle stricter, so a second attempt can end otherwise.
const ATTEMPTS: usize = 2;

/// Makes the best case anonymous, puts its twin with the same words in `good`, and gives the words that had to stay.
/// `None` if no such result could be confirmed, and nothing was changed.
pub(in crate::reduce) fn anonymize(
    tester: &mut CachingTester<'_>,
    good: &mut Option<Document>,
) -> Result<Option<Vec<Word>>, Halt> {
    let twin = tester.twins.as_ref().filter(|_| tester.runner.settings.good.is_some());
    let twin = twin.and_then(|twins| twins.twin_of(&tester.best));
    let versions: Vec<Document> = [tester.best.clone()].into_iter().chain(twin).collect();
    let words = anonymize::words_of(&versions, &tester.history.get(0));
    let (names, data): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| word.is_name);
    for _ in 0..ATTEMPTS {
        let mut attempt =
            Attempt { tester, versions: &versions, latest: None, replaced: Vec::new(), stayed: Vec::new() };
        attempt.replace(&data, 1)?;
        attempt.replace(&names, MOST_TRIED_SINGLY)?;
        let Attempt { latest, stayed, .. } = attempt;
        let Some(mut latest) = latest else { return Ok(Some(stayed)) };
        let job = Job { case: &latest[0].case(), purpose: Purpose::Confirm, step: STEP, edit: "none" };
        let verdict = tester.judge(job, &mut Sample::default())?;
        if verdict.outcome == Outcome::Fails {
            tester.adopt(latest.remove(0), verdict.output);
            *good = latest.pop();
            return Ok(Some(stayed));
        }
    }
    Ok(None)
}

struct Attempt<'a, 'b> {
    tester: &'a mut CachingTester<'b>,
    /// The result, and its good twin if it has one.
    versions: &'a [Document],
    /// The same with the words so far replaced.
    latest: Option<Vec<Document>>,
    replaced: Vec<&'a Word>,
    stayed: Vec<Word>,
}

impl<'a> Attempt<'a, '_> {
    /// Tries the whole group, and then its halves, or each word if it has at most `most_singly`.
    fn replace(&mut self, group: &[&'a Word], most_singly: usize) -> Result<(), Halt> {
        if group.is_empty() || self.is_accepted(group)? {
            return Ok(());
        }
        if let [word] = group {
            self.stayed.push(Word::clone(word));
            return Ok(());
        }
        let size = if group.len() <= most_singly { 1 } else { group.len().div_ceil(2) };
        group.chunks(size).try_for_each(|part| self.replace(part, most_singly))
    }

    fn is_accepted(&mut self, group: &[&'a Word]) -> Result<bool, Halt> {
        let words = [&self.replaced, group].concat();
        let edited = self.versions.iter().map(|version| anonymize::replaced(version, &words));
        let Some(edited) = edited.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let edit = format!("replace {} of them", group.len());
        let mut outcome = |document: &Document| {
            let job = Job { case: &document.case(), purpose: Purpose::Candidate, step: STEP, edit: &edit };
            self.tester.judge(job, &mut Sample::default()).map(|verdict| verdict.outcome)
        };
        if outcome(&edited[0])? != Outcome::Fails {
            return Ok(false);
        }
        if let Some(twin) = edited.get(1) {
            let outcome = outcome(twin)?;
            if !self.tester.twins.as_ref().is_some_and(|twins| twins.is_good(outcome)) {
                return Ok(false);
            }
        }
        (self.replaced, self.latest) = (words, Some(edited));
        Ok(true)
    }
}
