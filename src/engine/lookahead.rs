//! Work for idle workers: the candidates that the search is likeliest to ask for next.
//!
//! The search itself goes on as with one job, so the result is the same and nothing is merged.

use super::search::{Proposal, Search};
use super::{Candidate, Tester};
use crate::Outcome;

pub(super) fn likely_next(search: &Search<'_>, proposal: &Proposal, tester: &dyn Tester) -> Vec<Candidate> {
    let (mut ahead, mut futures) = (Vec::new(), Vec::new());
    if tester.jobs() > 1 && tester.known(&proposal.candidate.document).is_none() {
        futures.extend(branches(search, proposal, 1.0));
    }
    while ahead.len() + 1 < tester.jobs() {
        futures.sort_by(|one, other| one.0.total_cmp(&other.0));
        let Some((chance, mut future)) = futures.pop() else { break };
        while let Some(next) = future.propose() {
            match tester.known(&next.candidate.document) {
                Some(outcome) => future.learn(&next, outcome),
                None => {
                    futures.extend(branches(&future, &next, chance));
                    ahead.push(next.candidate);
                    break;
                }
            }
        }
    }
    ahead
}

/// The search after each outcome, with the chance of getting there.
fn branches<'a>(search: &Search<'a>, proposal: &Proposal, chance: f32) -> [(f32, Search<'a>); 2] {
    [(Outcome::Fails, proposal.candidate.chance), (Outcome::Passes, 1.0 - proposal.candidate.chance)].map(
        |(outcome, share)| {
            let mut future = search.clone();
            future.learn(proposal, outcome);
            (chance * share, future)
        },
    )
}
