//! Replaces as many of the result's words as the test allows.

use super::{Findings, Step};
use crate::anonymize::{self, Word};
use crate::document::Document;
use crate::session::{Halt, Purpose, Question, Session, halving};
use crate::{Case, Outcome};

const STEP: &str = "replacing the input's words";
/// A small result needs most of its names, and halving a group in which most are needed takes two runs for each.
const MOST_TRIED_SINGLY: usize = 16;
/// A confirmation that misses makes the oracle stricter, so a second attempt can end otherwise.
const ATTEMPTS: usize = 2;

/// A result in which the user's words are replaced.
#[derive(Clone, Debug)]
pub(crate) struct Anonymous {
    pub case: Case,
    /// What the test printed on it.
    pub output: String,
    /// Its good twin, with the same words.
    pub twin: Option<Case>,
    /// The words that the test needs.
    pub stayed: Vec<Word>,
}

/// Leaves no anonymous result in the findings if none can be confirmed.
pub(super) struct Anonymize;

impl Step for Anonymize {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        if !session.settings.anonymize {
            return Ok(());
        }
        let mut versions = vec![session.best().clone()];
        if session.settings.good.is_some() {
            versions.extend(session.twins().and_then(|twins| twins.twin_of(session.best())));
        }
        let words = anonymize::words_of(&versions, &session.history().get(0), session.settings.shows_file_names);
        for _ in 0..ATTEMPTS {
            findings.anonymous = attempt(session, &versions, &words)?;
            if findings.anonymous.is_some() {
                break;
            }
            session.forget_verdicts();
        }
        Ok(())
    }
}

/// `versions` are the result, and its good twin if it has one.
fn attempt(session: &mut Session<'_>, versions: &[Document], words: &[Word]) -> Result<Option<Anonymous>, Halt> {
    let (open, fixed): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| word.can_be_replaced());
    let (names, data): (Vec<&Word>, Vec<&Word>) = open.into_iter().partition(|word| word.is_name);
    let (mut replaced, mut stayed) = (Vec::new(), Vec::from_iter(fixed.into_iter().cloned()));
    for (group, most_singly) in [(data, 1), (names, MOST_TRIED_SINGLY)] {
        let accepts = |more: &[&Word]| is_accepted(session, versions, &[&replaced, more].concat());
        let (accepted, refused) = halving::largest_accepted(&group, most_singly, accepts)?;
        replaced.extend(accepted);
        stayed.extend(refused.into_iter().cloned());
    }
    let mut cases = versions.iter().filter_map(|version| anonymize::replaced(version, &replaced));
    let Some(case) = cases.next() else { return Ok(None) };
    let mut output = session.output().to_owned();
    if !replaced.is_empty() {
        let verdict = session.ask(Question::new(&case, Purpose::Confirm, STEP, "none"))?;
        if verdict.outcome != Outcome::Fails {
            return Ok(None);
        }
        output = verdict.output;
    }
    Ok(Some(Anonymous { case, output, twin: cases.next(), stayed }))
}

/// Whether the result still fails without `words`, and its twin still passes.
fn is_accepted(session: &mut Session<'_>, versions: &[Document], words: &[&Word]) -> Result<bool, Halt> {
    let edited = versions.iter().map(|version| anonymize::replaced(version, words));
    let Some(edited) = edited.collect::<Option<Vec<Case>>>() else { return Ok(false) };
    // A neutral host can be longer than the real one.
    if edited[0].size() > session.input().case.size() {
        return Ok(false);
    }
    let edit = format!("replace {} of them", words.len());
    let mut verdict_on = |case| session.ask(Question::new(case, Purpose::Candidate, STEP, &edit));
    if verdict_on(&edited[0])?.outcome != Outcome::Fails {
        return Ok(false);
    }
    let Some(twin) = edited.get(1) else { return Ok(true) };
    let verdict = verdict_on(twin)?;
    Ok(session.is_good_twin(&verdict))
}
