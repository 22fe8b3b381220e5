//! Skips a stretch of a chain of definitions, each of which is used only by the one before it.
//!
//! The first use is made to name a later definition, and those in between go as unused. The whole
//! chain is tried first and then its halves, so its length costs a logarithm.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::rewrite::replace;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Context, Effect, Mark, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Mention, Space};

const RISK: f32 = 0.4;
/// The most stretches of one chain that are listed at once.
const MOST_STRETCHES: usize = 4;

/// A definition, and its one use.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub definition: Id,
    pub file: u32,
    pub mention: Mention,
}

/// The pass for one or more spaces of names.
pub(crate) struct Chains {
    pub name: &'static str,
    pub spaces: &'static [Space],
    /// Makes the use in the first of these links name the definition in the last.
    pub skip: fn(&Context<'_>, &[Link]) -> Option<Vec<Op>>,
}

/// For uses that are no more than a name.
pub(super) const BY_NAME: Chains = Chains {
    name: "chains",
    spaces: &[Space::Entity, Space::Variable, Space::Component, Space::Script],
    skip: |_, links| {
        let (first, last) = (links.first()?, links.last()?);
        Some(vec![replace(first.file, first.mention.label, vec![Piece::Copy(last.file, last.mention.label)])])
    },
};

impl Pass for Chains {
    fn spec(&self) -> Spec {
        Spec {
            name: self.name,
            step: "inlining",
            skip: Some(Skip::Inline),
            stage: Stage::CHAINS,
            effect: Effect::Removes,
        }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let chains = self.spaces.iter().flat_map(|&space| chains(cx, space));
        let mut moves: Vec<Move> = chains.flat_map(|chain| self.stretches(cx, &chain)).collect();
        moves.sort_by_key(|next| std::cmp::Reverse(next.gain));
        moves
    }
}

impl Chains {
    /// The longest stretches that have not been rejected.
    fn stretches(&self, cx: &Context<'_>, chain: &[Link]) -> Vec<Move> {
        let (mut moves, mut pending) = (Vec::new(), VecDeque::from([chain]));
        while let Some(links) = pending.pop_front().filter(|_| moves.len() < MOST_STRETCHES) {
            let [first, .., last] = links else { continue };
            let ends = [first, last].map(|link| cx.document.key(link.definition));
            let key = crate::document::key_of((self.name, ends));
            match cx.knowledge.is_open(key).then(|| (self.skip)(cx, links)).flatten() {
                Some(ops) => {
                    let gain =
                        links[..links.len() - 1].iter().map(|link| cx.document[link.definition].span.len()).sum();
                    let user = Id { file: first.file, node: first.mention.node };
                    let skip = Move::edit(cx, "chain", user, ops, RISK).described("skip what is called by");
                    moves.push(Move { key, ..skip }.gaining(gain).solo());
                }
                None if links.len() > 2 => pending.extend([&links[..=links.len() / 2], &links[links.len() / 2..]]),
                None => {}
            }
        }
        moves
    }
}

/// The chains that start at a needed definition, and in which each holds the use of only one that may be needed.
fn chains(cx: &Context<'_>, space: Space) -> Vec<Vec<Link>> {
    let document = cx.document;
    let mut links: Vec<Link> = Vec::new();
    for (definition, file, mention) in cx.outline.only_uses().filter(|it| it.2.symbol.space == space) {
        links.push(Link { definition, file, mention });
    }
    let places: FxHashMap<Id, usize> = links.iter().enumerate().map(|(at, link)| (link.definition, at)).collect();
    let mut followers: Vec<Vec<usize>> = vec![Vec::new(); links.len()];
    let mut leaders: Vec<Option<usize>> = vec![None; links.len()];
    for (at, link) in links.iter().enumerate() {
        let mut around =
            std::iter::once(link.mention.node).chain(document.source(link.file).tree.ancestors(link.mention.node));
        leaders[at] = around.find_map(|node| places.get(&Id { file: link.file, node }).copied());
        leaders[at].into_iter().for_each(|leader| followers[leader].push(at));
    }
    let is_needed = |at: &usize| cx.outline.mark(links[*at].definition) == Mark::Needed;
    for list in followers.iter_mut().filter(|list| list.iter().any(is_needed)) {
        list.retain(is_needed);
    }
    let only_follower = |&at: &usize| if let [only] = followers[at][..] { Some(only) } else { None };
    let is_start = |&at: &usize| is_needed(&at) && leaders[at].is_none_or(|leader| only_follower(&leader).is_none());
    let from =
        |start| std::iter::successors(Some(start), only_follower).take(links.len()).map(|at| links[at]).collect();
    (0..links.len()).filter(is_start).map(from).collect()
}
