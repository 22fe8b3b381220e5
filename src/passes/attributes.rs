//! The risks and order of attributes. Those of one name tend to share their fate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::prune::{self, Definitions};
use crate::document::{Document, key_of};
use crate::edit::Id;
use crate::engine::{Context, Effect, Layer, Mark, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Coupling, Flags, Kind, Space};

/// How many ordinary attributes a failure is expected to need.
const EXPECTED: f32 = 1.6;

const MOST_ORDINARY_RISK: f32 = 0.3;
/// The weight of an attribute whose element holds nothing.
const WEIGHT_IN_AN_EMPTY_ELEMENT: f32 = 2.5;
/// The risks of an attribute that its element hardly works without, and of a namespace declaration in use.
const RISK_OF_THE_VITAL: f32 = 0.7;
const RISK_OF_A_NAMESPACE: f32 = 0.2;
/// The summed risk of the declarations that nothing uses.
const RISK_OF_UNUSED_NAMESPACES: f32 = 0.08;
const MOST_RISK_OF_THE_UNUSED: f32 = 0.05;
/// The summed risk of those that are named as a needed one is.
const RISK_OF_NAMESAKES: f32 = 0.5;
/// Those above this risk are tried last.
const HIGH_RISK: f32 = 0.35;

/// After this many rejections in a row most elements will stay, so attributes need not wait for their elements' fate.
const LONG_STALL: u32 = 12;

/// Removes attributes.
pub(super) struct Attributes;

impl Pass for Attributes {
    fn spec(&self) -> Spec {
        let step = "removing attributes";
        Spec {
            name: "attributes",
            step,
            skip: Some(Skip::Attributes),
            stage: Stage::ATTRIBUTES,
            effect: Effect::Removes,
        }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let document = cx.document;
        if document.coupling() != Coupling::None || cx.knowledge.rejections_in_a_row(Stage::STRUCTURE) < LONG_STALL {
            return rank(cx, prune::moves(cx, Layer::Attributes, Definitions::Deferred));
        }
        let all = document.ids().filter(|&id| document[id].kind == Kind::Attribute && !cx.outline.is_fixed(id));
        rank(cx, all.filter(|&id| cx.outline.mark(id) != Mark::Needed).map(|id| Move::removal(cx, id, 0.0)).collect())
    }
}

fn rank(cx: &Context<'_>, mut moves: Vec<Move>) -> Vec<Move> {
    if moves.is_empty() {
        return moves;
    }
    let (document, outline) = (cx.document, cx.outline);
    let name = |id: Id| document.source(id.file).name(id.node);
    let is_needed = |&id: &Id| document[id].kind == Kind::Attribute && outline.mark(id) == Mark::Needed;
    let needed: FxHashSet<&str> = document.ids().filter(is_needed).map(name).collect();
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    moves.iter().for_each(|next| *counts.entry(name(next.id)).or_default() += 1);
    let (in_use, in_code) = (prefixes_in_use(document, |_| true), prefixes_in_use(document, Kind::is_code));
    // An element that holds nothing needed must be needed for something of its own.
    let weight = |id: Id| {
        let tree = &document.source(id.file).tree;
        if tree.content(tree[id.node].parent).all(|child| tree[child].kind == Kind::Space) {
            WEIGHT_IN_AN_EMPTY_ELEMENT
        } else {
            1.0
        }
    };
    let mut last = (None, 0.0);
    let weights: Vec<f32> = (moves.iter().map(|next| next.id))
        .map(|id| {
            let element = Some(id.at(document[id].parent));
            last = if last.0 == element { last } else { (element, weight(id)) };
            last.1
        })
        .collect();
    let is_unused = |id: Id| document[id].kind == Kind::Namespace && !in_use.contains(&id);
    let unused = moves.iter().filter(|next| is_unused(next.id)).count();
    let total = cx.starting_size(
        "attributes",
        moves.iter().zip(&weights).filter(|(next, _)| !is_unused(next.id)).map(|it| it.1).sum::<f32>().max(1.0),
    );
    for (next, weight) in moves.iter_mut().zip(weights) {
        let (node, ordinary) = (&document[next.id], (EXPECTED * weight / total).min(MOST_ORDINARY_RISK));
        let (class, risk) = match node.kind {
            _ if node.is(Flags::VITAL) => ("vital", RISK_OF_THE_VITAL),
            Kind::Namespace if in_code.contains(&next.id) => ("vital", RISK_OF_THE_VITAL),
            Kind::Namespace if in_use.contains(&next.id) => ("namespace", RISK_OF_A_NAMESPACE),
            Kind::Namespace => ("unused", RISK_OF_UNUSED_NAMESPACES / unused as f32),
            Kind::Part => ("unused", (ordinary / 2.0).min(MOST_RISK_OF_THE_UNUSED)),
            _ if needed.contains(name(next.id)) => {
                ("namesake", ordinary.max(RISK_OF_NAMESAKES / counts[name(next.id)] as f32))
            }
            _ => ("attribute", ordinary),
        };
        (next.class, next.risk) = (key_of(class) as u32, risk);
    }
    moves.sort_by_cached_key(|next| {
        (next.risk > HIGH_RISK, !is_unused(next.id), std::cmp::Reverse(counts[name(next.id)]), name(next.id))
    });
    moves
}

/// The namespace declarations that some name depends on, in a node of a kind that `by` accepts.
pub(super) fn prefixes_in_use(document: &Document, by: fn(Kind) -> bool) -> FxHashSet<Id> {
    let mut in_use = FxHashSet::default();
    for (file, source) in document.sources() {
        let mentioned: FxHashSet<_> = source
            .tree
            .mentions
            .iter()
            .filter(|it| by(source.tree[it.node].kind))
            .map(|it| it.symbol)
            .filter(|it| it.space == Space::Prefix)
            .collect();
        in_use.extend(
            source
                .tree
                .definitions
                .iter()
                .filter(|it| mentioned.contains(&it.symbol))
                .map(|it| Id { file, node: it.node }),
        );
    }
    in_use
}
