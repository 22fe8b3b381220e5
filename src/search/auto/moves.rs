//! Which moves to try together next.

use std::sync::Arc;

use super::memory::Memory;
use crate::document::Key;
use crate::edit::{Id, Op};
use crate::syntax::Space;

/// The summed risk of a group. Risks overlap a little, so this gives about an even chance.
const GROUP_RISK: f32 = 0.6;

#[derive(Clone)]
pub(super) enum Action {
    Remove,
    /// With a verb for people.
    Edit(&'static str, Arc<[Op]>),
    /// Removes the definitions in this space that nothing mentions.
    Collect(Space),
}

#[derive(Clone)]
pub(super) struct Move {
    pub key: Key,
    pub id: Id,
    pub action: Action,
    /// The chance that the failure does not survive it, before any experience with its class.
    pub risk: f32,
    /// Moves of a class share their experience.
    pub class: u32,
    /// The bytes that it saves.
    pub gain: u32,
    /// It does not combine with other moves.
    pub is_solo: bool,
}

impl Move {
    pub fn edit(key: Key, id: Id, words: &'static str, ops: impl Into<Arc<[Op]>>, risk: f32) -> Self {
        let class = crate::document::key_of(words) as u32;
        Self { key, id, action: Action::Edit(words, ops.into()), risk, class, gain: 1, is_solo: false }
    }

    pub fn solo(self, is_solo: bool) -> Self {
        Self { is_solo, ..self }
    }
}

/// The group that is expected to save the most, and the chance that the failure survives it.
///
/// It is the first half of a group that is known to hold a needed node, or the first of the moves
/// about which nothing is known.
pub(super) fn choose(mut moves: Vec<Move>, memory: &Memory) -> (Vec<Move>, f32) {
    let mut groups: Vec<Vec<(u32, f32)>> = vec![Vec::new(); memory.suspect_count() + 1];
    for (at, next) in (0..).zip(&moves) {
        let (group, risk) =
            memory.suspicion(next.key).unwrap_or_else(|| (groups.len() - 1, memory.adjusted(next.class, next.risk)));
        groups[group].push((at, risk));
    }
    let unknown = groups.len() - 1;
    let offers = groups.iter().enumerate().filter(|(_, group)| !group.is_empty()).map(|(index, group)| {
        let total: f32 = group.iter().map(|&(_, risk)| risk).sum();
        let (target, most) = if index == unknown { (GROUP_RISK, group.len()) } else { (total / 2.0, group.len() - 1) };
        let is_solo = |&(at, _): &(u32, f32)| moves[at as usize].is_solo;
        let (mut count, mut risk) = (1, group[0].1);
        while count < most && !is_solo(&group[0]) && !is_solo(&group[count]) && risk + group[count].1 / 2.0 < target {
            risk += group[count].1;
            count += 1;
        }
        let chance = (1.0 - if index == unknown { risk } else { risk / total }).clamp(0.1, 0.9);
        let gain = |part: &[(u32, f32)]| part.iter().map(|&(at, _)| moves[at as usize].gain as f32).sum::<f32>();
        // A run clears the way for the rest of its group too.
        ((gain(&group[..count]) + gain(group) / 4.0) * chance, &group[..count], chance)
    });
    let Some((_, chosen, chance)) = offers.max_by(|one, other| one.0.total_cmp(&other.0)) else { return (moves, 0.0) };
    let (mut wanted, mut at) = (chosen.iter().map(|&(at, _)| at).peekable(), 0);
    moves.retain(|_| (wanted.next_if_eq(&at).is_some(), at += 1).0);
    (moves, chance)
}
