//! Which moves to try together: the risk model.
//!
//! A move's *risk* is the chance that it is rejected. A group is accepted only if each of its moves
//! would be, so its chance is about `1 - r1 - r2 - ...`. A run tells the most when that chance is
//! even, so a group takes moves from the start of the list until their risks add up to about a half.
//!
//! A rejected group becomes a *suspect group*: at least one of its moves is bad. Its risks are then
//! read as shares of that certainty, and the next run tries the moves that make up the first half of
//! their sum. If those are accepted, the rest must hold the bad move, with no run to show it.
//!
//! For example, take eight moves with a risk of 0.15 each, of which the third is bad:
//!
//! | Run | Tries | Outcome | Suspects |
//! |---|---|---|---|
//! | 1 | 1 to 4, whose risks add up to 0.6 | rejected | 1 to 4 |
//! | 2 | 1 and 2, half of the suspects' risk | accepted | 3 and 4 |
//! | 3 | 3 | rejected | none: 3 is needed, and 4 is unknown again |
//! | 4 | 4 to 7 | accepted | |

use std::collections::BTreeMap;

use super::tuning::{GROUP_RISK, LEAST_CHANCE, MOST_CHANCE, SHARE_OF_LATER_GAIN};
use super::{Knowledge, Move, Stage};

/// Moves to try in one run.
pub(super) struct Offer {
    pub moves: Vec<Move>,
    /// The chance that they are accepted.
    pub chance: f32,
    /// In bytes.
    pub expected_gain: f32,
}

/// A move's place in the list, with what the model needs of it.
#[derive(Clone, Copy)]
struct Member {
    at: usize,
    risk: f32,
    gain: f32,
    is_solo: bool,
}

/// The first members of a list that go in one run.
#[derive(Debug, PartialEq)]
struct Group {
    count: usize,
    chance: f32,
    expected_gain: f32,
}

/// The runs that it takes to decide on a move in a group: the entropy of its risk, and one run at most.
pub(super) fn cost_in_runs(risk: f32) -> f32 {
    if risk >= 0.5 { 1.0 } else { -risk * risk.log2() - (1.0 - risk) * (1.0 - risk).log2() }
}

/// The group of a stage's `moves` that is expected to save the most.
pub(super) fn best_offer(moves: &[Move], knowledge: &Knowledge, stage: Stage) -> Option<Offer> {
    let mut suspect_lists: Vec<Vec<Member>> = vec![Vec::new(); knowledge.suspect_count()];
    // A file in which much is needed has a list of its own, so that it does not hold up the others.
    let mut unknown_lists: BTreeMap<Option<u32>, Vec<Member>> = BTreeMap::new();
    for (at, next) in moves.iter().enumerate() {
        let member = |risk| Member { at, risk, gain: next.gain as f32, is_solo: next.is_solo };
        match knowledge.suspicion(next.key) {
            Some((group, risk)) => suspect_lists[group].push(member(risk)),
            None => {
                let stalled_file = Some(next.id.file).filter(|&file| knowledge.hope(stage, file) < 1.0);
                unknown_lists.entry(stalled_file).or_default().push(member(knowledge.adjusted(next.class, next.risk)));
            }
        }
    }
    let halves = suspect_lists.iter().filter(|list| !list.is_empty()).map(|list| (list, half_of_suspects(list)));
    let fresh = unknown_lists.values().map(|list| (list, start_of_unknown(list)));
    let hoped =
        |(list, group): &(&Vec<Member>, Group)| group.expected_gain * knowledge.hope(stage, moves[list[0].at].id.file);
    let best = halves.chain(fresh).max_by(|one, other| hoped(one).total_cmp(&hoped(other)))?;
    let (expected_gain, (list, group)) = (hoped(&best), best);
    let moves = list[..group.count].iter().map(|member| moves[member.at].clone()).collect();
    Some(Offer { moves, chance: group.chance, expected_gain })
}

fn start_of_unknown(list: &[Member]) -> Group {
    let (count, risk) = take_until(list, GROUP_RISK, list.len());
    group(list, count, 1.0 - risk)
}

/// At least one suspect is left out, since trying all of them again would tell nothing.
fn half_of_suspects(list: &[Member]) -> Group {
    let total: f32 = list.iter().map(|member| member.risk).sum();
    let (count, risk) = take_until(list, total / 2.0, list.len() - 1);
    group(list, count, 1.0 - risk / total)
}

/// How many of the first members have risks that add up nearest to `target`, and that sum.
fn take_until(list: &[Member], target: f32, most: usize) -> (usize, f32) {
    let (mut count, mut risk) = (1, list[0].risk);
    while count < most && !list[0].is_solo && !list[count].is_solo && risk + list[count].risk / 2.0 < target {
        risk += list[count].risk;
        count += 1;
    }
    (count, risk)
}

fn group(list: &[Member], count: usize, chance: f32) -> Group {
    let chance = chance.clamp(LEAST_CHANCE, MOST_CHANCE);
    let gain = |members: &[Member]| members.iter().map(|member| member.gain).sum::<f32>();
    Group { count, chance, expected_gain: (gain(&list[..count]) + gain(list) * SHARE_OF_LATER_GAIN) * chance }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(risks: &[f32]) -> Vec<Member> {
        risks.iter().enumerate().map(|(at, &risk)| Member { at, risk, gain: 10.0, is_solo: false }).collect()
    }

    #[test]
    fn a_fresh_group_has_about_an_even_chance() {
        let group = start_of_unknown(&list(&[0.15; 8]));
        assert_eq!(group.count, 4);
        assert!((group.chance - 0.4).abs() < 1e-6);
    }

    #[test]
    fn suspects_are_halved_by_risk_and_not_by_number() {
        assert_eq!(half_of_suspects(&list(&[0.15; 4])).count, 2);
        assert_eq!(half_of_suspects(&list(&[0.1, 0.1, 0.1, 0.1, 0.4])).count, 4);
        assert_eq!(half_of_suspects(&list(&[0.4, 0.1, 0.1, 0.1, 0.1])).count, 1);
    }

    #[test]
    fn the_last_suspect_is_never_tried_with_all_others() {
        assert_eq!(half_of_suspects(&list(&[0.001, 0.001, 0.0])).count, 1);
        assert_eq!(half_of_suspects(&list(&[0.0001, 0.9])).count, 1);
    }

    #[test]
    fn a_move_costs_less_the_safer_it_is() {
        assert_eq!([0.5, 0.9].map(cost_in_runs), [1.0, 1.0]);
        assert!((cost_in_runs(0.11) - 0.5).abs() < 0.001);
        assert!(cost_in_runs(0.001) < 0.012);
    }

    #[test]
    fn a_solo_move_ends_a_group_and_has_none() {
        let mut members = list(&[0.01; 5]);
        members[3].is_solo = true;
        assert_eq!(start_of_unknown(&members).count, 3);
        assert_eq!(start_of_unknown(&members[3..]).count, 1);
    }
}
