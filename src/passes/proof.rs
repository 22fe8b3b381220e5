//! Tries each part that is left and that no run has shown to be needed in the case as it is now.
//!
//! Other passes infer needs, and skip small cuts. This one makes it true that the result is minimal. It assumes only
//! that a case which passes without a part would also pass without what holds that part.

use rustc_hash::FxHashSet;

use super::attributes::prefixes_in_use;
use super::customary::is_surely_required;
use crate::Outcome;
use crate::document::Document;
use crate::edit::Id;
use crate::engine::{Context, Effect, Mark, Move, Pass, Spec, Stage};
use crate::syntax::{Kind, Removal, Space, Symbol};

const RISK: f32 = 0.8;
/// A second try at inlining seldom succeeds, so it is made only for a good part of the case.
const CHANCE_OF_A_SECOND_TRY: f32 = 0.05;

pub(super) struct Proof;

impl Pass for Proof {
    fn spec(&self) -> Spec {
        Spec { name: "proof", step: "checking what is left", skip: None, stage: Stage::PROOF, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let (document, knowledge) = (cx.document, cx.knowledge);
        let (implied, in_use) = (holders_of_needed_parts(cx), definitions_in_use(document));
        let is_due = |&id: &Id| {
            let key = knowledge.key(document, id);
            let is_untried =
                knowledge.is_open(key) || knowledge.is_stale(key) || knowledge.has_lost_partner(document, id, key);
            // What its element requires stays required, unless it served a definition that is gone.
            let is_required = (document[id].kind == Kind::Attribute || cx.outline.is_customary(id))
                && knowledge.broke_something_else(key)
                && !knowledge.may_have_lost_a_user(key)
                && !matches!(document.source(id.file).name(id.node), "id" | "xml:id");
            is_untried && !is_required && !is_surely_required(cx, id) && !implied.contains(&id) && !in_use.contains(&id)
        };
        // A part that could not go at first, such as a DOCTYPE with an entity in use, may be free by now.
        let was_blocked = |id: Id| cx.outline.mark(id) == Mark::Blocked && !document[id].kind.is_code();
        let parts =
            document.ids().filter(|&id| (is_promised(document, id) || was_blocked(id)) && cx.outline.may_remove(id));
        let mut moves: Vec<Move> =
            parts.filter(is_due).map(|id| Move::removal(cx, id, RISK).in_class("proof").solo()).collect();
        moves.extend(shortcuts_to_try_again(cx));
        // A cut that is accepted calls for the others again, so those that were never tried come first.
        moves.sort_by_key(|next| knowledge.last_tried(next.key));
        moves
    }
}

/// The inlining of files and templates that was rejected while the case still held more.
fn shortcuts_to_try_again(cx: &Context<'_>) -> Vec<Move> {
    let is_due =
        |next: &Move| cx.knowledge.is_stale(next.key) && cx.is_worth(next.gain as f32 * CHANCE_OF_A_SECOND_TRY, 1.0);
    let passes = cx.plan.passes.iter().filter(|pass| pass.spec().stage == Stage::SHORTCUTS);
    let moves = passes.flat_map(|pass| pass.moves(cx)).filter(is_due);
    moves.map(|next| Move { risk: 1.0 - CHANCE_OF_A_SECOND_TRY, ..next.solo() }).collect()
}

/// Whether a minimal result has no needless node of this sort. The parts of scripts are too many for that.
fn is_promised(document: &Document, id: Id) -> bool {
    let node = &document[id];
    match node.kind {
        Kind::File | Kind::Element | Kind::Attribute | Kind::Namespace | Kind::Item => true,
        Kind::Statement => !node.is_script(),
        Kind::Expression => !node.is_script() && node.removal == Removal::Item && is_operand(document, id),
        _ => false,
    }
}

/// The steps of a path are items too, but without one the path means something else.
fn is_operand(document: &Document, id: Id) -> bool {
    let (text, span) = (&document.source(id.file).text, document[id].span);
    !text[..span.start as usize].trim_end().ends_with('/') && !text[span.end as usize..].trim_start().starts_with('/')
}

/// The nodes that need no run, since the case passes without something in them.
fn holders_of_needed_parts(cx: &Context<'_>) -> FxHashSet<Id> {
    let (document, knowledge) = (cx.document, cx.knowledge);
    let mut holders = FxHashSet::default();
    for id in document.ids() {
        let key = knowledge.key(document, id);
        // A promised part gets its own run again if its verdict is old.
        let counts = !knowledge.is_stale(key)
            || (is_promised(document, id) && cx.outline.may_remove(id))
            || document[id].is_script();
        if counts && knowledge.rejection(key) == Some(Outcome::Passes) {
            let tree = &document.source(id.file).tree;
            tree.ancestors(id.node).take_while(|&node| holders.insert(id.at(node))).for_each(drop);
        }
    }
    // A test that never fails otherwise may say "passes" of an invalid case. A part is then perhaps needed only because
    // its parent requires it.
    if !knowledge.has_seen_other_failure() {
        holders.retain(|&id| !is_one_of_several_elements(document, id));
    }
    holders
}

fn is_one_of_several_elements(document: &Document, id: Id) -> bool {
    let is_element = |&id: &Id| document[id].kind == Kind::Element && document[id].is_xml();
    is_element(&id) && document.children(id.at(document[id].parent)).filter(is_element).nth(1).is_some()
}

/// The only definitions of names that are in use. Without one the case would be invalid.
fn definitions_in_use(document: &Document) -> FxHashSet<Id> {
    let mut in_use = prefixes_in_use(document, |_| true);
    let trees = || document.sources().map(|(file, source)| (file, &source.tree));
    let is_binding = |symbol: &Symbol| symbol.space.cascades() && symbol.space != Space::Prefix;
    let mentions = trees().flat_map(|(file, tree)| tree.mentions.iter().map(move |it| (file, it)));
    let mentions: Vec<_> = mentions.filter(|(_, it)| is_binding(&it.symbol)).collect();
    let mentioned: FxHashSet<Symbol> = mentions.iter().map(|(_, it)| it.symbol).collect();
    let (mut defined, mut repeated) = (FxHashSet::default(), FxHashSet::default());
    let definitions = || trees().flat_map(|(file, tree)| tree.definitions.iter().map(move |it| (file, it)));
    repeated.extend(definitions().map(|(_, it)| it.symbol).filter(|&symbol| !defined.insert(symbol)));
    for (file, definition) in definitions() {
        if mentioned.contains(&definition.symbol) && !repeated.contains(&definition.symbol) {
            in_use.insert(Id { file, node: definition.node });
        }
    }
    in_use
}
