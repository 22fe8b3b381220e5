//! Removing nodes: which ones are next, and how likely the failure is to need each.
//!
//! Moves come last node first, a parent after its children. So uses go before their definitions,
//! and any first part of the list leaves a whole tree.

use rustc_hash::FxHashMap;

use super::distance;
use crate::edit::Id;
use crate::engine::{Context, Effect, Fact, Layer, Mark, Move, Outline, Pass, Skip, Spec, Stage};
use crate::syntax::{Coupling, Flags, Kind, Node, Removal, Shape};

/// An operand takes its operator along, and a reader has one thing less to understand.
const SEPARATOR_BYTES: u32 = 5;

/// Once a trace has removed the rest of a short block, about this share of its statements is needed.
const RISK_OF_CODE_THAT_RAN: f32 = 0.45;
const MOST_STATEMENTS_OF_ONE_PURPOSE: usize = 12;

/// A node that is likelier than this to be needed is opened at once. In a program, a removal saves more runs.
const LIKELY: f32 = 0.62;
const LIKELY_IN_A_PROGRAM: f32 = 0.85;
/// A definition counts as the child of its only user if it is this share of that user's weight.
const SHARE_OF_A_HEAVY_DEFINITION: f32 = 0.75;
/// A node's risk grows with its weight to this power.
const POWER_OF_WEIGHT: f32 = 0.75;
/// A list that holds one needed node holds this many on average.
const NEEDED_IN_A_LIST: f32 = 1.1;
/// The further needed nodes that are expected in a list once one is found, and the most for one element.
const MORE_NEEDED_IN_DATA: f32 = 0.25;
const MORE_NEEDED: f32 = 0.4;
const MOST_RISK_OF_ANOTHER: f32 = 0.15;
/// The first needed node of a list is hardly a sign that needed nodes are dense there, so this much of it is ignored.
const FOUND_BY_CHANCE: f32 = 0.9;
const MOST_RISK_FROM_DENSITY: f32 = 0.5;
/// The risk of a node that the list's model does not cover.
const PLAIN_RISK: f32 = 0.1;
/// No risk is quite 0 or 1, so that one run cannot be ruled out.
const LEAST_RISK: f32 = 1e-9;
const MOST_RISK: f32 = 0.999_99;
const MOST_RISK_OF_A_PARENT: f32 = 0.99;
/// A bare name in a declaration is worth more to a reader than its bytes.
const WORTH_OF_A_BARE_NAME: f32 = 1.5;

/// Removes files, elements, text, statements and rules.
pub(super) struct Structure;

impl Pass for Structure {
    fn spec(&self) -> Spec {
        let step = "removing elements and statements";
        Spec { name: "prune", step, skip: Some(Skip::Prune), stage: Stage::STRUCTURE, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        moves(cx, Layer::Structure, Definitions::Deferred)
    }
}

/// Removes parts of expressions and selectors.
pub(super) struct Code;

impl Pass for Code {
    fn spec(&self) -> Spec {
        let step = "simplifying expressions";
        Spec { name: "prune-code", step, skip: Some(Skip::Prune), stage: Stage::CODE, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        moves(cx, Layer::Code, Definitions::Deferred)
    }
}

/// Removes the definitions that are still there though none of their uses has proved needed.
pub(super) struct Leftovers;

impl Pass for Leftovers {
    fn spec(&self) -> Spec {
        let step = "removing elements and statements";
        Spec { name: "leftovers", step, skip: Some(Skip::Prune), stage: Stage::LEFTOVERS, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let all = [Layer::Structure, Layer::Code].into_iter().flat_map(|layer| moves(cx, layer, Definitions::Offered));
        // A bare name in a declaration is worth a run only in a small case.
        let is_worthy = |next: &Move| {
            cx.outline.goes_with_last_use(next.id) && cx.is_worth(WORTH_OF_A_BARE_NAME * next.gain as f32, 1.0)
        };
        all.filter(|next| cx.outline.layer(next.id) == Some(Layer::Structure) || is_worthy(next)).collect()
    }
}

/// What becomes of a definition whose uses may all go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definitions {
    /// It is left alone, since it goes with its last use at no cost.
    Deferred,
    Offered,
}

enum Pending {
    /// A node and the chance that it is needed.
    Visit(Id, f32),
    Offer(Move),
}

struct Walk<'a> {
    cx: &'a Context<'a>,
    outline: &'a Outline<'a>,
    layer: Layer,
    definitions: Definitions,
}

pub(super) fn moves<'a>(cx: &'a Context<'a>, layer: Layer, definitions: Definitions) -> Vec<Move> {
    let outline = cx.outline;
    let walk = Walk { cx, outline, layer, definitions };
    let files = outline.document.sources().count() as f32;
    let roots = outline.document.sources().map(|(file, _)| Id::root(file));
    let roots = roots.filter(|&root| walk.is_entered(root));
    let mut pending: Vec<Pending> =
        roots.map(|root| Pending::Visit(root, outline.wanted(root).max(1.0 / files))).collect();
    let mut moves = Vec::new();
    while let Some(step) = pending.pop() {
        match step {
            Pending::Offer(next) => moves.push(next),
            Pending::Visit(id, risk) => walk.visit(id, risk, &mut pending),
        }
    }
    moves
}

impl Walk<'_> {
    fn is_entered(&self, id: Id) -> bool {
        let outline = self.outline;
        let is_ours = || outline.layer(id) == Some(self.layer);
        match outline.mark(id) {
            Mark::Needed | Mark::Opened => true,
            _ if outline.is_customary(id) && outline.document[id].kind == Kind::Attribute => false,
            _ if outline.is_fixed(id) => outline.layer(id).is_some(),
            Mark::Suspect => is_ours(),
            _ => is_ours() && !(self.definitions == Definitions::Deferred && outline.is_deferred_definition(id)),
        }
    }

    fn visit(&self, id: Id, risk: f32, pending: &mut Vec<Pending>) {
        let (outline, document) = (self.outline, self.outline.document);
        let (mark, is_fixed) = (outline.mark(id), outline.is_fixed(id));
        let is_needed = mark == Mark::Needed || (is_fixed && risk >= 1.0 && !outline.is_customary(id));
        // A run that will surely fail tells nothing, so the search looks inside a likely node at once.
        let odds = if self.layer == Layer::Code { self.cx.knowledge.adjusted(self.layer as u32, risk) } else { risk };
        let is_tight = document.source(id.file).tree.coupling == Coupling::Tight;
        let is_likely = odds > if is_tight { LIKELY_IN_A_PROGRAM } else { LIKELY };
        let is_held = self.definitions == Definitions::Deferred
            && mark == Mark::Unknown
            && outline.is_referred_to(id)
            && outline.wanted(id) == 0.0;
        let is_worth_opening =
            is_needed || is_held || mark == Mark::Opened || is_likely || document[id].is(Flags::FRAME);
        let opens = (is_fixed || (mark != Mark::Suspect && is_worth_opening)) && !outline.is_deferred_library(id);
        let mut children: Vec<Id> =
            if opens { document.children(id).filter(|&child| self.is_entered(child)).collect() } else { Vec::new() };
        let called = if opens { self.called(id) } else { None };
        children.splice(..0, called);
        let inside = self.chance_of_needing_content(id, called.is_some());
        if !is_needed && !is_fixed && !is_held && outline.layer(id) == Some(self.layer) {
            let key = self.cx.knowledge.key(document, id);
            if mark != Mark::Opened || self.cx.knowledge.suspicion(key).is_some() {
                let (risk, gain) =
                    if children.is_empty() { (risk, outline.bytes(id)) } else { (risk * (1.0 - inside), 1) };
                let is_operand = self.layer == Layer::Code && document[id].removal == Removal::Item;
                let gain = if is_operand { gain + SEPARATOR_BYTES } else { gain };
                let removal = Move::removal(self.cx, id, risk.max(LEAST_RISK)).gaining(gain);
                // An item of a longer list goes far more often than an operand does.
                let is_listed =
                    self.layer == Layer::Code && document.children(id.at(document[id].parent)).nth(2).is_some();
                let removal = Move { class: self.layer as u32, ..removal };
                pending.push(Pending::Offer(if is_listed { removal.in_class("listed") } else { removal }));
            }
        }
        let risks = self.risks(id, &children, inside, if is_needed { 1.0 } else { risk.min(MOST_RISK_OF_A_PARENT) });
        let mut visits: Vec<(Id, f32)> = children.into_iter().zip(risks).collect();
        if opens && self.layer == Layer::Structure {
            self.follow_names(id, &mut visits);
        }
        pending.extend(visits.into_iter().map(|(child, risk)| Pending::Visit(child, risk)));
    }

    /// The chance that a needed node needs something in it, and not its tags alone.
    fn chance_of_needing_content(&self, id: Id, calls_a_definition: bool) -> f32 {
        let node = &self.outline.document[id];
        let is_tight = self.outline.document.source(id.file).tree.coupling == Coupling::Tight;
        match node.is(Flags::NEEDS_ITEM) {
            true => 1.0,
            false if calls_a_definition => 0.95,
            // Code that holds a function or a block is hardly ever needed without what that does.
            false if self.layer == Layer::Structure && node.kind.is_code() && is_tight => 0.98,
            false if node.is(Flags::FRAME) && node.is(Flags::XML) => 0.9,
            // Two descendants are as likely to be needed as the tags are.
            false => 1.0 - 1.0 / (1.0 + (node.after - id.node - 1) as f32 / 2.0),
        }
    }

    /// In a long list of statements, finds the last needed one first, and then removes the farthest from it first.
    fn follow_names(&self, list: Id, visits: &mut Vec<(Id, f32)>) {
        let (outline, document) = (self.outline, self.outline.document);
        let is_statement = |&id: &Id| (document[id].kind, document[id].shape) == (Kind::Statement, Shape::Statement);
        let statements: Vec<Id> = document.children(list).filter(is_statement).collect();
        let is_generated = |count: usize| count >= distance::FEWEST_STATEMENTS;
        if statements.is_empty()
            || !is_generated(self.cx.starting_size((document.key(list), "statements"), statements.len() as f32) as usize)
        {
            return;
        }
        let has = |mark: Mark| statements.iter().any(|&id| outline.mark(id) == mark);
        if !has(Mark::Needed) {
            let is_begun = has(Mark::Suspect) || has(Mark::Opened);
            return visits.retain(|&(id, _)| !is_begun || outline.mark(id) != Mark::Unknown);
        }
        let distances: FxHashMap<Id, Option<u32>> =
            statements.iter().copied().zip(distance::distances(self.cx, &statements)).collect();
        let distance_of = |id: Id| distances.get(&id).copied().flatten();
        let mut counts: FxHashMap<Option<u32>, f32> = FxHashMap::default();
        visits.iter().for_each(|&(id, _)| *counts.entry(distance_of(id)).or_default() += 1.0);
        for (id, risk) in visits.iter_mut().filter(|(id, _)| outline.mark(*id) == Mark::Unknown) {
            *risk = distance::risk(distance_of(*id), counts[&distance_of(*id)] as usize);
        }
        visits.sort_by_key(|&(id, _)| distance_of(id).unwrap_or(u32::MAX));
    }

    /// A definition that only this node uses, and that is most of its weight. It counts as a child,
    /// so a chain of calls is searched like nested elements.
    fn called(&self, id: Id) -> Option<Id> {
        let outline = self.outline;
        let is_heavy = |it: Id| outline.bytes(it) as f32 > SHARE_OF_A_HEAVY_DEFINITION * outline.bytes(id) as f32;
        let is_open = |it: Id| outline.mark(it) == Mark::Unknown && outline.is_deferred_definition(it);
        outline.owned(id).iter().copied().find(|&it| self.layer == Layer::Structure && is_open(it) && is_heavy(it))
    }

    /// How likely a node of its kind is to be needed, beside an element.
    fn importance(&self, id: Id) -> f32 {
        let document = self.outline.document;
        match document[id].kind {
            Kind::Comment => 0.02,
            kind if document.source(id.file).language().is_boilerplate(kind, document.text(id)) => 0.1,
            Kind::Text | Kind::Reference | Kind::Opaque => 0.5,
            _ => 1.0,
        }
    }

    /// Larger nodes are likelier to be needed, but less than in proportion.
    fn mass(&self, id: Id) -> f32 {
        self.importance(id) * self.outline.weight(id).powf(POWER_OF_WEIGHT)
    }

    /// For each child, the chance that it is needed, where `chance` is that of the parent.
    fn risks(&self, parent: Id, children: &[Id], inside: f32, chance: f32) -> Vec<f32> {
        let (outline, document) = (self.outline, self.outline.document);
        let is_sure = |id: Id| outline.mark(id) == Mark::Needed || (outline.is_fixed(id) && !outline.is_customary(id));
        let is_unknown = |id: Id| outline.mark(id) == Mark::Unknown && !is_sure(id);
        let is_listed = |id: Id| {
            outline.layer(id) == Some(self.layer) && !document[id].is(Flags::TEXTUAL)
                || outline.mark(id) == Mark::Needed
        };
        let left: f32 = children.iter().filter(|&&id| is_unknown(id)).map(|&id| self.mass(id)).sum();
        let sure = children.iter().filter(|&&id| is_sure(id) && is_listed(id)).count();
        let found =
            sure + usize::from(children.iter().any(|&id| matches!(outline.mark(id), Mark::Suspect | Mark::Opened)));
        let first = match left > 0.0 {
            true => self.cx.starting_size((document.key(parent), self.layer), left),
            false => 1.0,
        };
        let share = left / first;
        let is_data = document.source(parent.file).tree.coupling == Coupling::None;
        let expected = match found {
            0 => {
                // By Bayes' rule, this is the chance that a needed node is among those that are left.
                let in_the_rest = inside * share;
                let chance = in_the_rest / (in_the_rest + 1.0 - inside);
                if children.len() > 1 { chance * NEEDED_IN_A_LIST } else { chance }
            }
            _ => {
                let importance: f32 =
                    children.iter().filter(|&&id| is_unknown(id)).map(|&id| self.importance(id)).sum();
                (share * if is_data { MORE_NEEDED_IN_DATA } else { MORE_NEEDED }).min(MOST_RISK_OF_ANOTHER * importance)
            }
        };
        // Where several were needed, more are, and most likely close by.
        let proven = found.saturating_sub(usize::from(outline.pinned.is_some()));
        let density = proven as f32 - FOUND_BY_CHANCE;
        let searched_at_least = children.iter().filter(|&&id| !is_unknown(id) && is_listed(id)).count() as f32 * left
            / children.len() as f32;
        let mut searched = (first - left).max(searched_at_least);
        let is_short_and_traced = children.len() <= MOST_STATEMENTS_OF_ONE_PURPOSE
            && self.cx.knowledge.facts.get(&document.key(parent)) == Some(&Fact::Ran);
        let mut risks = vec![chance; children.len()];
        for (risk, &id) in risks.iter_mut().zip(children).rev().filter(|(_, id)| !is_sure(**id)) {
            let (mass, node) = (self.mass(id), &document[id]);
            searched += mass;
            let own = match self.layer {
                _ if !is_unknown(id) => PLAIN_RISK,
                Layer::Code => risk_in_code(node, node.after - id.node - 1, children.len()),
                Layer::Attributes => PLAIN_RISK,
                Layer::Structure => {
                    let least = if is_short_and_traced && node.kind.is_code() { RISK_OF_CODE_THAT_RAN } else { 0.0 };
                    (expected * mass / left + (density * mass / searched).clamp(0.0, MOST_RISK_FROM_DENSITY)).max(least)
                }
            };
            *risk = chance * own.max(outline.wanted(id)).min(MOST_RISK);
        }
        risks
    }
}

/// The risk of a part of an expression, which is one of `count` parts.
fn risk_in_code(node: &Node, descendants: u32, count: usize) -> f32 {
    const VITAL: f32 = 0.85;
    const OPTIONAL: f32 = 0.35;
    const OPERAND: f32 = 0.5;
    const FOR_EACH_DESCENDANT: f32 = 0.07;
    const MOST_NEEDED_PARTS: f32 = 1.5;
    let own = match node.removal {
        _ if node.is(Flags::VITAL) => return VITAL,
        Removal::Cut => OPTIONAL,
        _ => OPERAND + FOR_EACH_DESCENDANT * descendants.min(6) as f32,
    };
    own.min(MOST_NEEDED_PARTS / count as f32)
}
