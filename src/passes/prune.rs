//! Removing nodes: which ones are next, and how likely the failure is to need each.
//!
//! Moves come last node first, a parent after its children. So uses go before their definitions,
//! and any first part of the list leaves a whole tree.

use rustc_hash::FxHashMap;

use super::distance;
use crate::edit::Id;
use crate::engine::{Context, Effect, Fact, Layer, Mark, Move, Outline, Pass, Skip, Spec, Stage};
use crate::syntax::{Coupling, Flags, Kind, Removal, Shape};

/// An operand takes its operator along, and a reader has one thing less to understand.
const SEPARATOR_BYTES: u32 = 5;

/// Once a trace has removed the rest of a short block, about this share of its statements is needed.
const RISK_OF_CODE_THAT_RAN: f32 = 0.45;
const MOST_STATEMENTS_OF_ONE_PURPOSE: usize = 12;

/// Removes files, elements, text, statements and rules.
pub(super) struct Structure;

impl Pass for Structure {
    fn spec(&self) -> Spec {
        let step = "removing elements and statements";
        Spec { name: "prune", step, skip: Some(Skip::Prune), stage: Stage::Structure, effect: Effect::Removes }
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
        Spec { name: "prune-code", step, skip: Some(Skip::Prune), stage: Stage::Code, effect: Effect::Removes }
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
        Spec { name: "leftovers", step, skip: Some(Skip::Prune), stage: Stage::Leftovers, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let all = [Layer::Structure, Layer::Code].into_iter().flat_map(|layer| moves(cx, layer, Definitions::Offered));
        // A bare name in a declaration is worth a run only in a small case.
        let is_worthy =
            |next: &Move| cx.outline.goes_with_last_use(next.id) && cx.is_worth(1.5 * next.gain as f32, 1.0);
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

enum Step {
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
    let mut pending: Vec<Step> = roots.map(|root| Step::Visit(root, outline.wanted(root).max(1.0 / files))).collect();
    let mut moves = Vec::new();
    while let Some(step) = pending.pop() {
        match step {
            Step::Offer(next) => moves.push(next),
            Step::Visit(id, risk) => walk.visit(id, risk, &mut pending),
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
            _ if outline.is_fixed(id) => outline.layer(id).is_some(),
            Mark::Suspect => is_ours(),
            _ => is_ours() && !(self.definitions == Definitions::Deferred && outline.is_deferred_definition(id)),
        }
    }

    fn visit(&self, id: Id, risk: f32, pending: &mut Vec<Step>) {
        let (outline, document) = (self.outline, self.outline.document);
        let (mark, is_fixed) = (outline.mark(id), outline.is_fixed(id));
        let is_needed = mark == Mark::Needed || (is_fixed && risk >= 1.0);
        // A run that will surely fail tells nothing, so the search looks inside a likely node at once.
        let odds = if self.layer == Layer::Code { self.cx.knowledge.adjusted(self.layer as u32, risk) } else { risk };
        let is_tight = document.source(id.file).tree.coupling == Coupling::Tight;
        let is_likely = odds > if is_tight { 0.85 } else { 0.62 };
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
        // The chance that a needed node needs something in it, and not its tags alone.
        let inside = match document[id].is(Flags::NEEDS_ITEM) {
            true => 1.0,
            false if called.is_some() => 0.95,
            // Code that holds a function or a block is hardly ever needed without what that does.
            false if self.layer == Layer::Structure && document[id].kind.is_code() && is_tight => 0.98,
            false if document[id].is(Flags::FRAME) && document[id].is(Flags::XML) => 0.9,
            false => 1.0 - 1.0 / (1.0 + 0.5 * (document[id].after - id.node - 1) as f32),
        };
        if !is_needed && !is_fixed && !is_held && outline.layer(id) == Some(self.layer) {
            let key = self.cx.knowledge.key(document, id);
            if mark != Mark::Opened || self.cx.knowledge.suspicion(key).is_some() {
                let (risk, gain) =
                    if children.is_empty() { (risk, outline.bytes(id)) } else { (risk * (1.0 - inside), 1) };
                let is_operand = self.layer == Layer::Code && document[id].removal == Removal::Item;
                let gain = if is_operand { gain + SEPARATOR_BYTES } else { gain };
                let removal = Move::removal(self.cx, id, risk.max(1e-9)).gaining(gain);
                // An item of a longer list goes far more often than an operand does.
                let is_listed =
                    self.layer == Layer::Code && document.children(id.at(document[id].parent)).nth(2).is_some();
                let removal = Move { class: self.layer as u32, ..removal };
                pending.push(Step::Offer(if is_listed { removal.in_class("listed") } else { removal }));
            }
        }
        let risks = self.risks(id, &children, inside, if is_needed { 1.0 } else { risk.min(0.99) });
        let mut visits: Vec<(Id, f32)> = children.into_iter().zip(risks).collect();
        if opens && self.layer == Layer::Structure {
            self.follow_names(id, &mut visits);
        }
        pending.extend(visits.into_iter().map(|(child, risk)| Step::Visit(child, risk)));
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
        let is_heavy = |it: Id| outline.bytes(it) as f32 > 0.75 * outline.bytes(id) as f32;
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
        self.importance(id) * self.outline.weight(id).powf(0.75)
    }

    /// For each child, the chance that it is needed, where `chance` is that of the parent.
    fn risks(&self, parent: Id, children: &[Id], inside: f32, chance: f32) -> Vec<f32> {
        let (outline, document) = (self.outline, self.outline.document);
        let is_sure = |id: Id| outline.mark(id) == Mark::Needed || outline.is_fixed(id);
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
            0 => inside * share / (inside * share + 1.0 - inside) * if children.len() > 1 { 1.1 } else { 1.0 },
            _ => {
                let importance: f32 =
                    children.iter().filter(|&&id| is_unknown(id)).map(|&id| self.importance(id)).sum();
                (share * if is_data { 0.25_f32 } else { 0.4 }).min(0.15 * importance)
            }
        };
        // Where several were needed, more are, and most likely close by.
        let proven = found.saturating_sub(usize::from(outline.pinned.is_some()));
        let (density, mut searched) = (proven as f32 - 0.9, first - left);
        let searched_at_least = children.iter().filter(|&&id| !is_unknown(id) && is_listed(id)).count() as f32 * left
            / children.len() as f32;
        searched = searched.max(searched_at_least);
        let is_short_and_traced = children.len() <= MOST_STATEMENTS_OF_ONE_PURPOSE
            && self.cx.knowledge.facts.get(&document.key(parent)) == Some(&Fact::Ran);
        let mut risks = vec![chance; children.len()];
        for (risk, &id) in risks.iter_mut().zip(children).rev().filter(|(_, id)| !is_sure(**id)) {
            let (mass, node) = (self.mass(id), &document[id]);
            searched += mass;
            let own = match self.layer {
                _ if !is_unknown(id) => 0.1,
                Layer::Code if node.is(Flags::VITAL) => 0.85,
                Layer::Code if node.removal == Removal::Cut => 0.35_f32.min(1.5 / children.len() as f32),
                Layer::Code => (0.5 + 0.07 * (node.after - id.node - 1).min(6) as f32).min(1.5 / children.len() as f32),
                Layer::Attributes => 0.1,
                Layer::Structure => {
                    let least = if is_short_and_traced && node.kind.is_code() { RISK_OF_CODE_THAT_RAN } else { 0.0 };
                    (expected * mass / left + (density * mass / searched).clamp(0.0, 0.5)).max(least)
                }
            };
            *risk = chance * own.max(outline.wanted(id)).min(0.999_99);
        }
        risks
    }
}
