//! What a pass is, and what it may look at.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Knowledge, Move, Outline, Plan, Skip, Stage, tuning};
use crate::Outcome;
use crate::document::{Document, Key, key_of};

/// One way to make a case smaller. It lists moves, and the engine decides which to try together.
pub(crate) trait Pass: Sync {
    fn spec(&self) -> Spec;

    /// Every move that the pass could make now, tried or not, in the order in which to try them.
    ///
    /// The list must follow from `cx` alone, so that looking ahead and resuming work.
    fn moves(&self, cx: &Context<'_>) -> Vec<Move>;

    /// Draws conclusions beyond the engine's own. `document` is the search's document after the run.
    fn learn(&self, _tried: &[Move], _outcome: Outcome, _document: &Document, _knowledge: &mut Knowledge) {}
}

/// What the engine must know of a pass.
#[derive(Clone, Copy)]
pub(crate) struct Spec {
    /// Unique among the passes.
    pub name: &'static str,
    /// What the user sees while it runs, such as "removing attributes".
    pub step: &'static str,
    /// The value of `--skip` that leaves it out.
    pub skip: Option<Skip>,
    pub stage: Stage,
    pub effect: Effect,
}

/// What a pass's moves do to a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// They take parts away, and with those the definitions that are then unused.
    Removes,
    /// They take parts away, and no more than they name.
    RemovesOnly,
    /// The same, and even a case that cannot compile is tested.
    RemovesBlindly,
    /// They change text or names, which leaves each other part as needed as it was.
    Respells,
    /// They are meant to change nothing that the test sees, so a likely one needs no run of its own.
    KeepsMeaning,
    /// They reach the failure by another way. A likely one needs no run of its own, but other parts may become needless.
    Reroutes,
    /// They may make the case larger, which opens a detour.
    MayGrow,
    /// They respell, and may leave the size as it is if the text then sorts earlier.
    Normalizes,
}

impl Effect {
    pub(super) fn takes_unused_definitions(self) -> bool {
        !matches!(self, Self::RemovesOnly | Self::RemovesBlindly)
    }

    pub(super) fn leaves_needs_alone(self) -> bool {
        matches!(self, Self::Respells | Self::KeepsMeaning | Self::Normalizes)
    }

    pub(super) fn is_rewrite(self) -> bool {
        matches!(self, Self::KeepsMeaning | Self::Reroutes | Self::Normalizes)
    }

    /// Whether a move with this chance of being accepted may go unverified.
    pub(super) fn needs_no_run(self, chance: f32) -> bool {
        matches!(self, Self::KeepsMeaning | Self::Reroutes) && chance >= tuning::LEAST_CHANCE_TO_GO_UNVERIFIED
    }
}

/// All that a pass may read.
pub(crate) struct Context<'a> {
    pub document: &'a Document,
    pub outline: &'a Outline<'a>,
    pub knowledge: &'a Knowledge,
    pub plan: &'a Plan,
    /// In bytes.
    price_of_a_run: f32,
    sizes: RefCell<FxHashMap<Key, f32>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(outline: &'a Outline<'a>, knowledge: &'a Knowledge, plan: &'a Plan) -> Self {
        // While a library waits, its size says nothing about the code that calls it.
        let deferred = outline.libraries().iter().filter(|&&it| outline.is_deferred_library(it));
        let deferred: usize = deferred.map(|&library| outline.document[library].span.len() as usize).sum();
        let held = outline.document.sources().filter(|(_, source)| source.is_held);
        let held: usize = held.map(|(_, source)| source.non_whitespace_bytes).sum();
        let size = outline.document.size().non_whitespace_bytes.saturating_sub(deferred + held);
        let price_of_a_run = tuning::price_of_a_run(size);
        Self { document: outline.document, outline, knowledge, plan, price_of_a_run, sizes: RefCell::default() }
    }

    /// The size that a list had when the search began on it, given its `size` now.
    ///
    /// Risks rest on this: the needed part of a list is as likely to be in what is left of it as it
    /// was before, so each remaining member becomes likelier. The engine remembers the size only
    /// if it goes on to try some of the moves that are being listed.
    pub fn starting_size(&self, list: impl Hash, size: f32) -> f32 {
        let key = key_of(list);
        let mut sizes = self.sizes.borrow_mut();
        let largest = sizes.entry(key).or_insert_with(|| self.knowledge.starting_size(key));
        *largest = largest.max(size);
        *largest
    }

    /// Whether this many bytes are worth this many runs. The larger the case, the more a run must save.
    pub fn is_worth(&self, bytes: f32, runs: f32) -> bool {
        self.plan.is_thorough || bytes >= runs * self.price_of_a_run
    }

    pub(super) fn take_sizes(&self) -> FxHashMap<Key, f32> {
        self.sizes.take()
    }
}
