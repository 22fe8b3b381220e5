//! Replaces as many of the result's words as the test allows.

use super::{CachingTester, Halt, Job, Sample};
use crate::anonymize::{self, Word};
use crate::document::Document;
use crate::{Case, Outcome, Purpose};

const STEP: &str = "replacing the input's words";
/// A small result needs most of its names, and halving a group in which most are needed takes two runs for each.
const MOST_TRIED_SINGLY: usize = 16;
/// A confirmation that misses makes the oracle stricter, so a second attempt can end otherwise.
const ATTEMPTS: usize = 2;

/// A result in which the user's words are replaced.
pub(in crate::reduce) struct Anonymous {
    pub case: Case,
    /// What the test printed on it.
    pub output: String,
    /// Its good twin, with the same words.
    pub twin: Option<Case>,
    /// The words that the test needs.
    pub stayed: Vec<Word>,
}

/// The best case with other words, or `None` if no such result could be confirmed.
pub(in crate::reduce) fn anonymize(tester: &mut CachingTester<'_>) -> Result<Option<Anonymous>, Halt> {
    let twin = tester.twins.as_ref().filter(|_| tester.runner.settings.good.is_some());
    let twin = twin.and_then(|twins| twins.twin_of(&tester.best));
    let versions: Vec<Document> = [tester.best.clone()].into_iter().chain(twin).collect();
    let words = anonymize::words_of(&versions, &tester.history.get(0), tester.runner.settings.shows_file_names);
    let (names, data): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| word.is_name);
    for _ in 0..ATTEMPTS {
        let mut attempt =
            Attempt { tester, versions: &versions, latest: None, replaced: Vec::new(), stayed: Vec::new() };
        attempt.replace(&data, 1)?;
        attempt.replace(&names, MOST_TRIED_SINGLY)?;
        let Attempt { latest, stayed, .. } = attempt;
        let Some(mut latest) = latest else {
            let (case, twin) = (versions[0].case(), versions.get(1).map(Document::case));
            return Ok(Some(Anonymous { case, output: tester.output.clone(), twin, stayed }));
        };
        let job = Job { case: &latest[0], purpose: Purpose::Confirm, step: STEP, edit: "none" };
        let verdict = tester.judge(job, &mut Sample::default())?;
        if verdict.outcome == Outcome::Fails {
            return Ok(Some(Anonymous { case: latest.remove(0), output: verdict.output, twin: latest.pop(), stayed }));
        }
    }
    Ok(None)
}

struct Attempt<'a, 'b> {
    tester: &'a mut CachingTester<'b>,
    /// The result, and its good twin if it has one.
    versions: &'a [Document],
    /// The same with the words so far replaced.
    latest: Option<Vec<Case>>,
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
        let mut outcome = |case: &Case| {
            let job = Job { case, purpose: Purpose::Candidate, step: STEP, edit: &edit };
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
