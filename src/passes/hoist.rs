//! Replacing a node by what it holds.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::document::{Key, key_of};
use crate::edit::{Id, Op};
use crate::engine::{Action, Context, Effect, Layer, Mark, Move, Outline, Pass, Skip, Spec, Stage, Strictness};
use crate::syntax::{Coupling, Flags, Kind, NodeId, Removal, Shape, Tree};

/// How many of the wrappers around its needed parts a failure is expected to need.
const EXPECTED: f32 = 2.5;
/// A node is replaced by at most this many of its parts in turn, the largest first.
const MOST_ALTERNATIVES: usize = 4;
/// So many like elements are taken for records, which share their fate.
const FEWEST_RECORDS: usize = 3;
/// Deeper elements are not compared, since counting their ancestors would take quadratic time.
const DEEPEST_RECORD: usize = 32;

/// The risks of unwrapping an element that holds elements, one that holds only text, and a block of code.
const RISK_OF_A_WRAPPER: f32 = 0.35;
const RISK_OF_THE_INNERMOST: f32 = 0.5;
const RISK_OF_A_BLOCK: f32 = 0.1;
/// The risk of a typical hoist in markup. The risks of grouped hoists are scaled against it.
const TYPICAL_RISK: f32 = 0.4;
/// The risk of replacing an element by one deeper in it.
const RISK_PAST_WRAPPERS: f32 = 0.75;
/// The risks of replacing code by its only fitting part, and by one of several.
const RISK_OF_THE_ONLY_PART: f32 = 0.45;
const RISK_OF_A_CHOICE: f32 = 0.7;

/// Replaces an element or a statement by what it holds.
pub(super) struct Markup;

impl Pass for Markup {
    fn spec(&self) -> Spec {
        let step = "unwrapping";
        Spec { name: "hoist", step, skip: Some(Skip::Hoist), stage: Stage::UNWRAP, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        moves(cx, Layer::Structure)
    }
}

/// Replaces an expression by a part of it.
pub(super) struct Code;

impl Pass for Code {
    fn spec(&self) -> Spec {
        let step = "simplifying expressions";
        Spec { name: "hoist-code", step, skip: Some(Skip::Hoist), stage: Stage::HOIST_CODE, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        moves(cx, Layer::Code)
    }
}

/// Every hoist in `layer`, tried or not, from the outside in.
fn moves<'a>(cx: &'a Context<'a>, layer: Layer) -> Vec<Move> {
    let (document, outline) = (cx.document, cx.outline);
    let mut hoists = Hoists { cx, outline, moves: Vec::new(), may_become_root: None };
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
    let mut moves = join_alike(cx, hoists.moves);
    let count = moves.iter().filter(|next| !next.is_solo).count() as f32;
    let scale = (EXPECTED / cx.starting_size(("hoists", layer), count) / TYPICAL_RISK).min(1.0);
    moves.iter_mut().filter(|next| !next.is_solo).for_each(|next| next.risk *= scale);
    moves.sort_by_key(|next| next.is_solo);
    moves
}

/// In plain data, elements of one name and depth whose content starts alike have one role, so one move unwraps them all.
fn join_alike(cx: &Context<'_>, moves: Vec<Move>) -> Vec<Move> {
    let document = cx.document;
    if document.coupling() != Coupling::None || cx.plan.is_thorough {
        return moves;
    }
    let role = |id: Id| {
        let source = document.source(id.file);
        let depth = source.tree.ancestors(id.node).take(DEEPEST_RECORD).count();
        // Text says nothing of an element's role, so there its parent tells it.
        let first_child = content_without_space(&source.tree, id.node).next()?;
        let relative = if source.tree[first_child].kind == Kind::Element { first_child } else { document[id].parent };
        let is_record = document[id].kind == Kind::Element && depth < DEEPEST_RECORD;
        is_record.then(|| (id.file, source.name(id.node), depth, source.name(relative)))
    };
    let role_of = |next: &Move| role(next.id).filter(|_| !next.is_solo);
    let mut needed: FxHashMap<_, Vec<Id>> = FxHashMap::default();
    for next in &moves {
        needed.entry(role_of(next)).or_default().push(next.id);
    }
    // Where pruning has stalled, one needed record stands for many.
    needed.retain(|role, ids| role.is_some() && (ids.len() >= FEWEST_RECORDS || cx.knowledge.pruning_has_stalled()));
    // The records that have not proved needed yet go along, or each would cost a run once it has.
    let mut ops: FxHashMap<_, Vec<Op>> = FxHashMap::default();
    let is_free = |&id: &Id| document[id].is(Flags::UNWRAPS) && !document.source(id.file).is_kept(document[id].span);
    for id in document.ids().take_while(|_| !needed.is_empty()).filter(is_free) {
        ops.entry(role(id)).or_default().push(Op::Lift(id, id.node));
    }
    needed.retain(|role, _| ops.get(role).is_some_and(|all| all.len() >= FEWEST_RECORDS));
    let join = |next: Move| match needed.get(&role_of(&next)) {
        Some(all) if all[0] == next.id => {
            let joined = Move::edit(cx, "unwrap", next.id, ops.remove(&role_of(&next))?, next.risk);
            // The first record names the move, since depths and prefixes change while the records stay the same.
            Some(joined.described("unwrap each").variant("each"))
        }
        Some(_) => None,
        None => Some(next),
    };
    moves.into_iter().filter_map(join).collect()
}

/// A hoist that goes in a run of its own.
pub(crate) fn alone(cx: &Context<'_>, id: Id, op: Op, risk: f32) -> Option<Move> {
    hoist(cx, id, op, risk, Company::Alone).1
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Company {
    Alone,
    Grouped,
}

impl Company {
    fn alone_if(condition: bool) -> Self {
        if condition { Self::Alone } else { Self::Grouped }
    }
}

/// The key of a hoist, and its move if it saves anything.
fn hoist(cx: &Context<'_>, id: Id, op: Op, risk: f32, company: Company) -> (Key, Option<Move>) {
    let document = cx.document;
    let (kept, target) = match op {
        Op::Hoist(_, by) => (document[id.at(by)].span, by),
        Op::Lift(_, of) => (document[id.at(of)].inner, of),
        _ => (document[id].span, id.node),
    };
    let is_unwrapping = target == id.node
        || (document[id].kind == Kind::Element && matches!(op, Op::Hoist(..)) && company == Company::Grouped);
    let (kind, words) = if is_unwrapping { ("unwrap", "unwrap") } else { ("hoist", "hoist a part of") };
    // The nodes are known by their starts alone, so that a cut at the end of either does not make the move new.
    let start =
        |node: NodeId| (document[id.at(node)].kind, document.source(id.file).origin(document[id.at(node)].span.start));
    // An argument is known by its place, since inlining rewrites it and it stays the same argument.
    let is_argument =
        document[id.at(target)].parent == id.node && matches!(document[id.at(target)].removal, Removal::Fill(_));
    let place = is_argument.then(|| document.children(id).position(|child| child.node == target));
    let target = if is_unwrapping { id.node } else { target };
    let key = key_of(("hoist", start(id.node), place.ok_or_else(|| start(target))));
    let gain = document[id].span.len() - kept.len();
    let hoist = Move { key, ..Move::edit(cx, kind, id, [op], risk).described(words) };
    (key, (gain > 1).then(|| hoist.gaining(gain).solo_if(company == Company::Alone)))
}

struct Hoists<'a> {
    cx: &'a Context<'a>,
    outline: &'a Outline<'a>,
    moves: Vec<Move>,
    /// The node that open moves would make the root of an XML document.
    may_become_root: Option<Id>,
}

fn content_without_space(tree: &Tree, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
    tree.content(id).filter(|&child| tree[child].kind != Kind::Space)
}

fn only_element(tree: &Tree, id: NodeId) -> Option<NodeId> {
    let mut content = content_without_space(tree, id);
    content.next().filter(|&only| tree[only].shape == Shape::Element && content.next().is_none())
}

/// Whether it is a function's body or an object's entry, whose expressions will hardly stand for that function or object.
fn is_closed_off(tree: &Tree, id: NodeId) -> bool {
    tree[id].kind == Kind::Block || (tree[id].kind, tree[id].removal) == (Kind::Part, Removal::Item)
}

impl Hoists<'_> {
    /// Tells whether the move has been rejected before, or is ruled out.
    fn offer(&mut self, id: Id, op: Op, risk: f32, company: Company) -> bool {
        let (key, next) = hoist(self.cx, id, op, risk, company);
        let allowed = next.map(|next| self.with_regard_to_rules(next));
        let is_ruled_out = matches!(allowed, Some(None));
        self.moves.extend(allowed.flatten());
        is_ruled_out || !self.cx.knowledge.is_open(key)
    }

    /// A program that checks its input mostly rejects an element in a place where the input has none of its name.
    /// Once it has, no more such moves are made.
    fn with_regard_to_rules(&self, next: Move) -> Option<Move> {
        let (document, strictness) = (self.cx.document, self.cx.knowledge.strictness());
        let (Action::Edit(_, ops), Kind::Element) = (&next.action, document[next.id].kind) else { return Some(next) };
        let parent = next.id.at(document[next.id].parent);
        let is_stray = |id: Id| {
            matches!(document[id].kind, Kind::Element | Kind::Text) && self.outline.is_out_of_place(id, parent)
        };
        let name = |node: NodeId| document.source(next.id.file).name(node);
        let is_by_namesake = matches!(ops[0], Op::Hoist(_, by) if name(by) == name(next.id.node));
        let breaks_custom = self.outline.is_customary(next.id)
            || match ops[0] {
                Op::Hoist(_, by) => is_stray(next.id.at(by)),
                Op::Lift(_, of) => document.children(next.id.at(of)).any(is_stray),
                _ => false,
            };
        if !breaks_custom || is_by_namesake || strictness == Strictness::Unknown || self.cx.plan.is_thorough {
            return Some(next);
        }
        // A new root is often allowed where a new parent is not.
        let next = next.in_class(("out of place", parent.node == 0));
        (strictness != Strictness::Vague && !self.cx.knowledge.has_broken_something(next.class)).then_some(next)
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
        if is_bound || (outline.goes_with_last_use(id) && outline.wanted(id) > 0.0) || node.inner.is_empty() {
            return;
        }
        let was_rejected = match only {
            Some(child) if is_root => {
                let was_rejected = self.offer(id, Op::Hoist(id, child), RISK_OF_A_WRAPPER, Company::Grouped);
                self.may_become_root = (!was_rejected).then_some(id.at(child));
                was_rejected
            }
            _ if is_root => node.parent == 0,
            _ if node.is(Flags::UNWRAPS)
                && (node.kind == Kind::Cdata || content_without_space(tree, id.node).next().is_some()) =>
            {
                let is_innermost = content_without_space(tree, id.node).all(|child| tree[child].kind != Kind::Element);
                self.offer(
                    id,
                    Op::Lift(id, id.node),
                    if is_innermost { RISK_OF_THE_INNERMOST } else { RISK_OF_A_WRAPPER },
                    Company::Grouped,
                )
            }
            _ => true,
        };
        let holders: Vec<NodeId> = content_without_space(tree, id.node)
            .filter(|&it| {
                (tree[it].kind, tree[it].shape) == (Kind::Element, Shape::Unique)
                    && content_without_space(tree, it)
                        .any(|inner| tree[inner].kind != Kind::Element || tree[inner].shape == Shape::Element)
            })
            .collect();
        for &holder in holders.iter().take(MOST_ALTERNATIVES) {
            self.offer(
                id,
                Op::Lift(id, holder),
                TYPICAL_RISK,
                Company::alone_if(holders.len() > 1 || node.is(Flags::UNWRAPS)),
            );
        }
        if was_rejected && (tree.coupling != Coupling::None || self.cx.knowledge.strictness() != Strictness::Unknown) {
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
                content_without_space(tree, id.node)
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
            self.offer(id, Op::Hoist(id, target), RISK_PAST_WRAPPERS, Company::Alone);
        }
    }

    fn of_code(&mut self, id: Id) {
        let (outline, tree) = (self.outline, &self.outline.document.source(id.file).tree);
        let (shape, is_large) = (tree[id.node].shape, outline.layer(id) == Some(Layer::Structure));
        if tree[id.node].is(Flags::UNWRAPS) {
            self.offer(id, Op::Lift(id, id.node), RISK_OF_A_BLOCK, Company::Grouped);
            return;
        }
        // A block that stands for a statement has a pass of its own, which needs no run.
        let is_program = tree.coupling == Coupling::Tight;
        if is_program && (tree[id.node].kind, shape) == (Kind::Block, Shape::Statement) {
            return;
        }
        let is_run = is_program && self.cx.knowledge.assumes_that_code_runs() && !self.cx.plan.is_thorough;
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
            } else if shape == Shape::Expression && is_run && is_closed_off(tree, inner) {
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
        // A callee, an object or the target of an assignment does nothing on its own, unless it holds statements.
        let is_target =
            |it: NodeId| tree[it].removal == Removal::Never && tree[it].span.start == tree[id.node].span.start;
        let is_idle =
            |it: NodeId| (tree[it].is(Flags::VITAL) || is_target(it)) && outline.layer(id.at(it)) == Some(Layer::Code);
        let is_filler = |it: NodeId| tree[it].span.len() < 2 || is_idle(it);
        let is_promising = |it: NodeId| !is_filler(it) && outline.is_needed(id.at(it));
        // A function that is taken out of the call or assignment that held it is never run.
        let is_function =
            |it: NodeId| shape == Shape::Expression && tree.children(it).any(|it| tree[it].kind == Kind::Block);
        peers.retain(|&(it, _)| is_promising(it) && !(is_run && is_function(it)));
        lesser.retain(|&(it, _)| is_promising(it));
        // A part that leaves most of the needed code behind will hardly do.
        let is_major = |it: NodeId| 3 * tree[it].span.len() > tree[id.node].span.len();
        let is_choice = peers.len() > 1;
        peers.retain(|&(it, _)| !is_choice || !is_large || is_major(it));
        lesser.retain(|&(it, _)| is_major(it) && peers.is_empty() && !declares);
        for (mut options, is_solo) in [(peers, is_choice), (lesser, true)] {
            options.sort_by_key(|&(it, _)| Reverse(tree[it].span.len()));
            for (_, op) in options.into_iter().take(2) {
                self.offer(
                    id,
                    op,
                    if is_solo { RISK_OF_A_CHOICE } else { RISK_OF_THE_ONLY_PART },
                    Company::alone_if(is_solo),
                );
            }
        }
    }
}
