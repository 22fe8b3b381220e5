//! Lets a search for slowness start from one record in place of many, where the case is still slow that way.

use std::collections::HashSet;

use super::{Findings, Step, unless_limited};
use crate::languages::repeats::Records;
use crate::session::{Halt, Purpose, Question, Session};
use crate::{Case, Outcome};

const STEP: &str = "repeating one record";
/// A typical record is tried first, and then larger ones.
const PERCENTILES: [usize; 3] = [50, 75, 95];
const MOST_LISTS: usize = 6;

pub(super) struct Fold;

impl Step for Fold {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        if !session.settings.expands_repeats {
            return Ok(());
        }
        let mut case = session.input().case.clone();
        let ended = fold_lists(session, &mut case);
        if case != session.input().case {
            findings.is_folded = true;
            session.restart_from(case)?;
        }
        unless_limited(ended)
    }
}

fn fold_lists(session: &mut Session<'_>, case: &mut Case) -> Result<(), Halt> {
    let mut tried = HashSet::new();
    for _ in 0..MOST_LISTS {
        let Some(records) = Records::all_in(case).into_iter().find(|it| !tried.contains(&it.name)) else { break };
        for folded in PERCENTILES.map(|percentile| records.folded(case, percentile)) {
            let edit = format!("put one {} for all", records.name);
            if session.ask(Question::new(&folded, Purpose::Candidate, STEP, &edit))?.outcome == Outcome::Fails {
                *case = folded;
                break;
            }
        }
        tried.insert(records.name);
    }
    Ok(())
}
