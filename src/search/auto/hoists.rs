//! Replacing a node by what it holds.

use std::cmp::Reverse;

use super::memory::Memory;
use super::moves::Move;
use super::outline::{Layer, Mark, Outline};
use crate::document::key_of;
use crate::edit::{Id, Op};
use crate::syntax::{Coupling, Flags, Kind, NodeId, Removal, Shape, Tree};

/// How many of the wrappers around its needed parts a failure is expected to need.
const EXPECTED: f32 = 2.5;
/// A node is replaced by at most this many of its parts in turn, the largest first.
const MOST_ALTERNATIVES: usize = 4;

/// Every hoist in `layer`, tried or not, from the outside in.
pub(super) fn moves(outline: &Outline<'_>, memory: &mut Memory, layer: Layer) -> Vec<Move> {
    let document = outline.document;
    let mut hoists = Hoists { outline, memory, moves: Vec::new(), may_become_root: None };
    for id in document.ids().filter(|&id| document[id].shape != Shape::Unique || document[id].is(Flags::UNWRAPS)) {
        if outline.layer(id) == Some(layer)
            && outline.is_needed(id)
            && !document.source(id.file).is_kept(document[id].span)
        {
            if document[id].kind == Kind::Element || document[id].kind == Kind::Cdata {
                hoists.of_markup(id)
            } else {
                hoists.of_code(id)
            }
        }
    }
    let mut moves = hoists.moves;
    let count = moves.iter().filter(|next| !next.is_solo).count() as f32;
    let scale = (EXPECTED / memory.first_size(key_of(("hoists", layer)), count) / 0.4).min(1.0);
    moves.iter_mut().filter(|next| !next.is_solo).for_each(|next| next.risk *= scale);
    moves.sort_by_key(|next| next.is_solo);
    moves
}

/// Under a DTD, many parts seem needed only because their parent requires them. Any element makes
/// a valid root, though, so the search tries the larger children of the root as the root first.
pub(super) fn new_roots(outline: &Outline<'_>, memory: &Memory) -> Vec<Move> {
    let mut hoists = Hoists { outline, memory, moves: Vec::new(), may_become_root: None };
    for (file, source) in outline.document.sources().filter(|(_, source)| source.tree.coupling == Coupling::Tight) {
        let tree = &source.tree;
        let is_root = |&node: &NodeId| tree[node].shape == Shape::Element && tree[node].is(Flags::XML);
        let has_doctype = tree.children(0).any(|node| source.slice(tree[node].span).starts_with("<!DOCTYPE"));
        let Some(root) = tree.children(0).find(is_root).filter(|_| has_doctype) else { continue };
        let is_large = |&child: &NodeId| 5 * tree[child].span.len() > 2 * tree[root].span.len();
        let mut children: Vec<NodeId> = tree.content(root).filter(is_root).filter(is_large).collect();
        children.sort_by_key(|&child| Reverse(tree[child].span.len()));
        for child in children.into_iter().filter(|&child| tree.content(child).any(|it| tree[it].kind == Kind::Element))
        {
            hoists.offer(Id { file, node: root }, Op::Hoist(Id { file, node: root }, child), 0.5, true);
        }
    }
    hoists.moves
}

struct Hoists<'a, 'b> {
    outline: &'a Outline<'a>,
    memory: &'b Memory,
    moves: Vec<Move>,
    /// The node that open moves would make the root of an XML document.
    may_become_root: Option<Id>,
}

fn non_whitespace_content(tree: &Tree, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
    tree.content(id).filter(|&child| tree[child].kind != Kind::Space)
}

fn only_element(tree: &Tree, id: NodeId) -> Option<NodeId> {
    let mut content = non_whitespace_content(tree, id);
    content.next().filter(|&only| tree[only].shape == Shape::Element && content.next().is_none())
}

impl Hoists<'_, '_> {
    /// Tells whether the move has failed before.
    fn offer(&mut self, id: Id, op: Op, risk: f32, is_solo: bool) -> bool {
        let document = self.outline.document;
        let (kept, target) = match op {
            Op::Hoist(_, by) => (document[id.at(by)].span, by),
            Op::Lift(_, of) => (document[id.at(of)].inner, of),
            _ => return true,
        };
        let is_unwrapping =
            target == id.node || (document[id].kind == Kind::Element && matches!(op, Op::Hoist(..)) && !is_solo);
        let words = if is_unwrapping { "unwrap" } else { "hoist a part of" };
        // By their starts alone, so that a cut at the end of either does not make the move new.
        let start = |node: NodeId| {
            (document[id.at(node)].kind, document.source(id.file).origin(document[id.at(node)].span.start))
        };
        // An argument is known by its place, since inlining rewrites it and it stays the same argument.
        let is_argument =
            document[id.at(target)].parent == id.node && matches!(document[id.at(target)].removal, Removal::Fill(_));
        let place = is_argument.then(|| document.children(id).position(|child| child.node == target));
        let key = key_of(("hoist", start(id.node), place.ok_or_else(|| start(target))));
        let gain = document[id].span.len() - kept.len();
        if gain > 1 {
            self.moves.push(Move { gain, ..Move::edit(key, id, words, [op], risk).solo(is_solo) });
        }
        !self.memory.is_open(key)
    }

    fn of_markup(&mut self, id: Id) {
        let (outline, source) = (self.outline, self.outline.document.source(id.file));
        let (tree, node) = (&source.tree, &source.tree[id.node]);
        let has_needed_attribute = tree.attributes(id.node).any(|it| {
            tree[it].kind == Kind::Attribute
                && outline.mark(id.at(it)) == Mark::Needed
                && tree[it].removal != Removal::Never
        });
        let only = only_element(tree, id.node);
        let is_root = (node.parent == 0 && node.is(Flags::XML)) || self.may_become_root == Some(id);
        let is_bound = has_needed_attribute && tree.coupling != Coupling::Tight;
        if is_bound || (outline.is_follower(id) && outline.wanted(id) > 0.0) || node.inner.is_empty() {
            return;
        }
        let has_failed = match only {
            Some(child) if is_root => {
                let has_failed = self.offer(id, Op::Hoist(id, child), 0.35, false);
                self.may_become_root = (!has_failed).then_some(id.at(child));
                has_failed
            }
            _ if is_root => node.parent == 0,
            _ if node.is(Flags::UNWRAPS)
                && (node.kind == Kind::Cdata || non_whitespace_content(tree, id.node).next().is_some()) =>
            {
                let is_innermost = non_whitespace_content(tree, id.node).all(|child| tree[child].kind != Kind::Element);
                self.offer(id, Op::Lift(id, id.node), if is_innermost { 0.5 } else { 0.35 }, false)
            }
            _ => true,
        };
        let holders: Vec<NodeId> = non_whitespace_content(tree, id.node)
            .filter(|&it| {
                (tree[it].kind, tree[it].shape) == (Kind::Element, Shape::Unique)
                    && non_whitespace_content(tree, it)
                        .any(|inner| tree[inner].kind != Kind::Element || tree[inner].shape == Shape::Element)
            })
            .collect();
        for &holder in holders.iter().take(MOST_ALTERNATIVES) {
            self.offer(id, Op::Lift(id, holder), 0.4, holders.len() > 1 || node.is(Flags::UNWRAPS));
        }
        if has_failed && tree.coupling != Coupling::None {
            self.past_wrappers(id, only);
        }
    }

    /// Where a vocabulary has rules, an element may go only together with a child that it requires.
    fn past_wrappers(&mut self, id: Id, only: Option<NodeId>) {
        let source = self.outline.document.source(id.file);
        let tree = &source.tree;
        let mut targets: Vec<NodeId> = Vec::new();
        if tree.coupling == Coupling::Tight && only.is_none() {
            targets.extend(
                non_whitespace_content(tree, id.node)
                    .filter(|&it| tree[it].shape == Shape::Element && !tree.is_leaf(it)),
            );
        }
        let chain = std::iter::successors(only, |&inner| only_element(tree, inner)).take(8);
        targets
            .extend(chain.skip(1).last().filter(|_| !tree[id.node].is(Flags::XML) || tree.coupling == Coupling::Tight));
        let is_namesake = |&it: &NodeId| {
            tree[it].shape == Shape::Element && Some(it) != only && source.name(it) == source.name(id.node)
        };
        targets.extend(tree.descendants(id.node).take(256).find(is_namesake));
        targets.sort_by_key(|&it| (Reverse(tree[it].span.len()), it));
        targets.dedup();
        for target in targets.into_iter().take(MOST_ALTERNATIVES) {
            self.offer(id, Op::Hoist(id, target), 0.75, true);
        }
    }

    fn of_code(&mut self, id: Id) {
        let (outline, tree) = (self.outline, &self.outline.document.source(id.file).tree);
        let (shape, is_large) = (tree[id.node].shape, outline.layer(id) == Some(Layer::Structure));
        if tree[id.node].is(Flags::UNWRAPS) {
            self.offer(id, Op::Lift(id, id.node), 0.1, false);
            return;
        }
        let declares = std::iter::once(id.node).chain(tree.children(id.node)).any(|it| outline.wanted(id.at(it)) > 0.0);
        // The nearest parts of the same shape, and the outermost expressions of a statement.
        let (mut peers, mut lesser) = (Vec::new(), Vec::new());
        let (mut inner, mut expression_end) = (id.node + 1, 0);
        while inner < tree[id.node].after {
            let node = &tree[inner];
            let statements = || tree.children(inner).filter(|&it| tree[it].shape == Shape::Statement).count();
            if is_large && !outline.is_needed(id.at(inner)) && outline.layer(id.at(inner)) == Some(Layer::Structure) {
                inner = node.after;
            } else if shape == Shape::Statement && node.kind == Kind::Block {
                peers.extend((statements() > 0).then_some((inner, Op::Lift(id, inner))));
                inner = node.after;
            } else if node.shape == shape {
                peers.push((inner, Op::Hoist(id, inner)));
                inner = node.after;
            } else {
                let is_whole = node.parent == id.node
                    && node.removal == Removal::Never
                    && node.span.start == tree[id.node].span.start;
                if shape.accepts(node.shape) && inner >= expression_end && !is_whole {
                    lesser.push((inner, Op::Hoist(id, inner)));
                    expression_end = node.after;
                }
                inner += 1;
            }
        }
        // Removing the other items of a list has done this already.
        peers.retain(|&(it, _)| {
            !(tree[it].removal == Removal::Item && tree[it].parent == id.node && tree[id.node].is(Flags::NEEDS_ITEM))
        });
        // A callee or an object does nothing on its own, unless it holds statements.
        let is_idle = |it: NodeId| tree[it].is(Flags::VITAL) && outline.layer(id.at(it)) == Some(Layer::Code);
        let is_filler = |it: NodeId| tree[it].span.len() < 2 || is_idle(it);
        let is_promising = |it: NodeId| !is_filler(it) && outline.is_needed(id.at(it));
        peers.retain(|&(it, _)| is_promising(it));
        lesser.retain(|&(it, _)| is_promising(it));
        // A part that leaves most of the needed code behind will hardly do.
        let is_major = |it: NodeId| 3 * tree[it].span.len() > tree[id.node].span.len();
        let is_choice = peers.len() > 1;
        peers.retain(|&(it, _)| !is_choice || !is_large || is_major(it));
        lesser.retain(|&(it, _)| is_major(it) && peers.is_empty() && !declares);
        for (mut options, is_solo) in [(peers, is_choice), (lesser, true)] {
            options.sort_by_key(|&(it, _)| Reverse(tree[it].span.len()));
            for (_, op) in options.into_iter().take(2) {
                self.offer(id, op, if is_solo { 0.7 } else { 0.45 }, is_solo);
            }
        }
    }
}
