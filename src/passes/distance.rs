//! How far each statement of a long list is from those that have proved needed.
//!
//! A generated script is thousands of statements, of which a few hand variables on to each other.
//! Once one of those is found, the names in it lead to the rest.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::document::{Key, key_of};
use crate::edit::Id;
use crate::engine::{Context, Mark};
use crate::syntax::{Flags, Kind, NodeId, Space};

/// In a shorter list, halving finds the needed statements about as soon.
pub(super) const FEWEST_STATEMENTS: usize = 64;
/// A name or a string that more statements share says nothing about any two of them.
const MOST_SHARERS: usize = 12;

/// The risk of a statement that declares what a needed one uses.
const RISK_OF_A_DECLARATION: f32 = 0.6;
/// The summed risk of all statements at distance 1, and the share of it that is left at each further step.
const RISK_NEARBY: f32 = 1.5;
const SHARE_FURTHER_ON: f32 = 0.6;
const MOST_RISK_NEARBY: f32 = 0.5;
/// The summed risk of all that nothing leads to.
const RISK_OF_THE_UNRELATED: f32 = 0.3;

/// The statements that declare and that use one name, or hold one string, by their places in the list.
#[derive(Default)]
struct Sharers {
    declaring: Vec<usize>,
    using: Vec<usize>,
}

/// For each statement, the steps that lead to it from a needed one. A step to a declaration is
/// free, and one to another use of the same variable or string counts 1.
pub(super) fn distances(cx: &Context<'_>, statements: &[Id]) -> Vec<Option<u32>> {
    let (sharers, words) = shared_words(cx, statements);
    let is_needed = |at: &usize| cx.outline.mark(statements[*at]) == Mark::Needed;
    let mut pending: VecDeque<(usize, u32)> = (0..statements.len()).filter(is_needed).map(|at| (at, 0)).collect();
    let mut distances = vec![None; statements.len()];
    while let Some((at, distance)) = pending.pop_front() {
        if distances[at].is_some() {
            continue;
        }
        distances[at] = Some(distance);
        for Sharers { declaring, using } in words[at].iter().filter_map(|word| sharers.get(word)) {
            declaring.iter().take(MOST_SHARERS).for_each(|&next| pending.push_front((next, distance)));
            pending.extend(using.iter().filter(|_| using.len() <= MOST_SHARERS).map(|&next| (next, distance + 1)));
        }
    }
    distances
}

/// The risk of a statement at this distance, of which there are `count`.
pub(super) fn risk(distance: Option<u32>, count: usize) -> f32 {
    match distance {
        Some(0) => RISK_OF_A_DECLARATION,
        Some(steps) => (RISK_NEARBY * SHARE_FURTHER_ON.powf(steps as f32 - 1.0) / count as f32).min(MOST_RISK_NEARBY),
        None => RISK_OF_THE_UNRELATED / count as f32,
    }
}

/// Who shares each string and each name that the list declares, and those of each statement.
fn shared_words(cx: &Context<'_>, statements: &[Id]) -> (FxHashMap<Key, Sharers>, Vec<Vec<Key>>) {
    let source = cx.document.source(statements[0].file);
    let tree = &source.tree;
    let holder = |node: NodeId| {
        let at = statements.partition_point(|it| it.node <= node).checked_sub(1)?;
        tree.holds(statements[at].node, node).then_some(at)
    };
    let (mut sharers, mut words) = (FxHashMap::<Key, Sharers>::default(), vec![Vec::new(); statements.len()]);
    for definition in tree.definitions.iter().filter(|it| it.symbol.space == Space::Script) {
        if let Some(at) = holder(definition.node) {
            sharers.entry(key_of(definition.symbol)).or_default().declaring.push(at);
            words[at].push(key_of(definition.symbol));
        }
    }
    let names =
        tree.mentions.iter().map(|it| (it.node, key_of(it.symbol))).filter(|(_, name)| sharers.contains_key(name));
    let nodes = statements.iter().flat_map(|it| tree.descendants(it.node));
    let strings = nodes.filter(|&node| tree[node].kind == Kind::Expression && tree[node].is(Flags::TEXTUAL));
    let uses: Vec<(NodeId, Key)> =
        names.chain(strings.map(|node| (node, key_of(source.slice(tree[node].inner))))).collect();
    for (at, word) in uses.into_iter().filter_map(|(node, word)| Some((holder(node)?, word))) {
        let using = &mut sharers.entry(word).or_default().using;
        if using.last() != Some(&at) {
            using.push(at);
            words[at].push(word);
        }
    }
    (sharers, words)
}
