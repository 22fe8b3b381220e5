//! The stages of the search. Each run comes from the first one that has a move left.

use super::memory::Memory;
use super::moves::Move;
use super::outline::{Layer, Outline};
use super::{attributes, hoists, libraries, prune, retest, sweeps, values};
use crate::document::key_of;
use crate::rewrite::{self, Purpose, Rewrite};
use crate::search::Pass;
use crate::syntax::{Coupling, Flags, Kind};

/// In bytes. An unlikely cut in code that promises less is not worth a run of its own.
const LEAST_EXPECTED_GAIN: f32 = 0.9;
/// The same as a share of the case, for one that stays large.
const LEAST_EXPECTED_SHARE: f32 = 0.001;
/// In a large result each success would start a round of hundreds, so retests end after this many in vain.
const MOST_VAIN_RETESTS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Clutter,
    Categories,
    NewRoots,
    /// A page's files, once the search is clearly going to be long: stopped early, it then leaves one file.
    Gather,
    Bodies,
    Prune(Layer),
    Hoist(Layer),
    /// The node that counted as needed on the word of the failure's message.
    Pinned,
    /// A long text, ahead of its turn since it is most of what is left.
    Bulk,
    /// Tidying of plain data, early so that the runs on its attributes confirm it.
    Compact,
    /// Definitions of which no use has proved needed, and which are still there.
    Leftovers,
    Rewrite(Purpose),
    Retest,
    /// Uses that may have seemed needed only because their definition went with them.
    Uses,
    Values,
    Pairs,
    EachNode,
}

const STAGES: [Stage; 24] = [
    Stage::Clutter,
    Stage::Categories,
    Stage::NewRoots,
    Stage::Gather,
    Stage::Bodies,
    Stage::Prune(Layer::Structure),
    Stage::Pinned,
    Stage::Bulk,
    Stage::Rewrite(Purpose::Shortcut),
    Stage::Hoist(Layer::Structure),
    Stage::Compact,
    Stage::Prune(Layer::Attributes),
    Stage::Prune(Layer::Code),
    Stage::Hoist(Layer::Code),
    Stage::Leftovers,
    Stage::Rewrite(Purpose::Simplify),
    Stage::Rewrite(Purpose::Evaluate),
    Stage::Uses,
    Stage::Retest,
    Stage::Rewrite(Purpose::Tidy),
    Stage::Values,
    Stage::Pairs,
    Stage::Rewrite(Purpose::Rename),
    Stage::EachNode,
];

/// The first stage that has moves left, and those moves.
pub(super) fn next(outline: &Outline<'_>, memory: &mut Memory, is_at_values: bool) -> Option<(Stage, Vec<Move>)> {
    let stages = is_at_values.then_some(Stage::Values).into_iter().chain(STAGES);

    stages
        .take_while(|&stage| stage != Stage::Bulk || outline.pinned.is_none())
        .take_while(|&stage| stage != Stage::Leftovers || !outline.has_shelved())
        .map(|stage| (stage, stage.moves(outline, memory)))
        .find(|(_, moves)| !moves.is_empty())
}

impl Stage {
    pub fn step(self) -> &'static str {
        match self {
            Self::Clutter => "removing comments and what is unused",
            Self::Categories => "removing all scripts or styles",
            Self::Bodies => "emptying functions",
            Self::Prune(Layer::Structure) | Self::Pinned | Self::Leftovers => "removing elements and statements",
            Self::Prune(Layer::Attributes) => "removing attributes",
            Self::Prune(Layer::Code) | Self::Hoist(Layer::Code) | Self::Rewrite(Purpose::Evaluate) => {
                "simplifying expressions"
            }
            Self::Hoist(_) | Self::NewRoots => "unwrapping",
            Self::Gather | Self::Rewrite(Purpose::Files | Purpose::Shortcut | Purpose::Simplify) => "inlining",
            Self::Compact | Self::Rewrite(Purpose::Tidy) => "tidying",
            Self::Rewrite(Purpose::Rename) => "shortening names",
            Self::Bulk | Self::Values => "shortening text and values",
            Self::Uses | Self::Retest | Self::Pairs | Self::EachNode => "checking what is left",
        }
    }

    /// Whether definitions go in the same run as their last use.
    pub fn collects(self) -> bool {
        !matches!(self, Self::Clutter | Self::Uses | Self::EachNode)
    }

    /// Whether a success here leaves each other part as needed as it was.
    pub fn keeps_meaning(self) -> bool {
        matches!(
            self,
            Self::Bulk
                | Self::Values
                | Self::Compact
                | Self::Rewrite(Purpose::Simplify | Purpose::Tidy | Purpose::Rename)
        )
    }

    /// Whether its moves are meant to change nothing that the test sees.
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Compact | Self::Rewrite(Purpose::Shortcut | Purpose::Simplify | Purpose::Tidy))
    }

    fn is_skipped(self, outline: &Outline<'_>) -> bool {
        let pass = match self {
            Self::Pairs | Self::EachNode | Self::Rewrite(Purpose::Rename) => return !outline.strategy.thorough,
            Self::Hoist(_) | Self::NewRoots => Pass::Hoist,
            Self::Compact | Self::Rewrite(Purpose::Tidy) => Pass::Tidy,
            Self::Gather | Self::Rewrite(_) => Pass::Inline,
            Self::Bulk | Self::Values => Pass::Values,
            Self::Bodies | Self::Pinned | Self::Uses => Pass::Prune,
            _ => return false,
        };
        outline.strategy.skip.contains(&pass)
    }

    /// The moves that are left to try.
    pub fn moves(self, outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
        if self == Self::Retest {
            if memory.vain_retests >= MOST_VAIN_RETESTS && !outline.strategy.thorough {
                return Vec::new();
            }
            let mut moves = retest::removals(outline, memory);
            for stage in
                [Self::Hoist(Layer::Structure), Self::Rewrite(Purpose::Shortcut), Self::Rewrite(Purpose::Simplify)]
            {
                let all = stage.all_moves(outline, memory);
                moves.extend(
                    all.into_iter()
                        .filter(|next| memory.is_stale(next.key) && outline.document[next.id].kind != Kind::Expression)
                        .map(|next| next.solo(true)),
                );
            }
            // In turn, so that a success does not send the search back to the first.
            moves.sort_by_key(|next| memory.age(next.key));
            return moves;
        }
        let mut moves = self.all_moves(outline, memory);
        // A rewrite often becomes possible, or smaller, through another.
        let is_unblocked = |key| matches!(self, Self::Rewrite(_)) && memory.is_blocked(key) && memory.is_stale(key);
        moves.retain(|next| memory.is_open(next.key) || is_unblocked(next.key));
        if !outline.strategy.thorough {
            let share = outline.document.size().non_whitespace_bytes as f32 * LEAST_EXPECTED_SHARE;
            moves.retain(|next| self.pays(outline, memory, next, share) || memory.suspicion(next.key).is_some());
        }
        moves
    }

    /// Whether a cut in code promises enough for its run. A large case asks for `share` bytes.
    fn pays(self, outline: &Outline<'_>, memory: &Memory, next: &Move, share: f32) -> bool {
        if !matches!(self, Self::Prune(Layer::Code) | Self::Hoist(_)) {
            return true;
        }
        let chance = 1.0 - memory.adjusted(next.class, next.risk);
        let expected = next.gain as f32 * chance;
        // While a library waits, its size says nothing about the code that calls it.
        let is_large = share > 1.5 && !outline.has_shelved();
        if is_large && outline.document[next.id].kind.is_code() && expected < share {
            return false;
        }
        matches!(self, Self::Hoist(Layer::Structure))
            || chance > 0.3
            || expected >= LEAST_EXPECTED_GAIN
            || outline.is_awaited(next.id)
    }

    fn all_moves(self, outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
        match self {
            _ if self.is_skipped(outline) => Vec::new(),
            Self::Clutter => sweeps::clutter(outline, memory),
            Self::Categories => sweeps::categories(outline, memory),
            Self::Prune(Layer::Attributes) => {
                let moves = prune::moves(outline, memory, Layer::Attributes, true);
                attributes::rank(outline, memory, moves)
            }
            Self::Prune(layer) => prune::moves(outline, memory, layer, true),
            Self::Leftovers => {
                let all =
                    [Layer::Structure, Layer::Code].into_iter().flat_map(|it| prune::moves(outline, memory, it, false));
                all.filter(|next| outline.layer(next.id) == Some(Layer::Structure) || outline.is_follower(next.id))
                    .collect()
            }
            Self::Gather if libraries::is_tangled(memory) => {
                let mut moves = Self::Rewrite(Purpose::Files).all_moves(outline, memory);
                moves.retain(|next| !outline.document[next.id].is(Flags::XML));
                moves
            }
            Self::Compact if outline.document.coupling() == Coupling::None => {
                Self::Rewrite(Purpose::Tidy).all_moves(outline, memory)
            }
            Self::Gather | Self::Compact => Vec::new(),
            Self::Bodies => libraries::bodies(outline, memory),
            Self::NewRoots => hoists::new_roots(outline, memory),
            Self::Hoist(layer) => hoists::moves(outline, memory, layer),
            Self::Rewrite(purpose) => {
                rewrite::find(outline.document, purpose).into_iter().map(|it| as_move(outline, it)).collect()
            }
            Self::Retest => Vec::new(),
            Self::Pinned => retest::pinned(outline),
            Self::Uses => retest::uses(outline),
            Self::Bulk => values::of_bulk(outline, memory),
            Self::Values => values::moves(outline, memory),
            Self::Pairs => retest::pairs(outline),
            Self::EachNode => retest::each_node(outline, memory),
        }
    }
}

fn as_move(outline: &Outline<'_>, rewrite: Rewrite) -> Move {
    let Rewrite { id, variant, words, ops, risk, is_solo } = rewrite;
    Move::edit(key_of((words, outline.document.key(id), variant)), id, words, ops, risk).solo(is_solo)
}
