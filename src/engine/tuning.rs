//! Every tuned number of the search, but for the risks that passes give their own moves.
//!
//! `cargo bench --bench generated` and `--bench passes` measure a change to any of them.

/// The summed risk of a fresh group. Risks overlap a little, so this gives about an even chance.
pub(super) const GROUP_RISK: f32 = 0.6;
/// No run is taken to be surer than these, since risks are only estimates.
pub(super) const LEAST_CHANCE: f32 = 0.1;
pub(super) const MOST_CHANCE: f32 = 0.9;
/// A run also clears the way for the rest of its list, so this share of the list's gain counts for it.
pub(super) const SHARE_OF_LATER_GAIN: f32 = 0.25;
/// The risks of solo moves are the least well known, so look-ahead counts their chance at this share.
pub(super) const SOLO_DOUBT: f32 = 0.5;

/// An offer that is expected to save this share of the case is taken without a look at later stages.
pub(super) const GAIN_THAT_ENDS_THE_COMPARISON: f32 = 0.05;
/// In runs: an edit that has no run of its own still has its part in a later one.
pub(super) const COST_OF_AN_UNVERIFIED_EDIT: f32 = 0.3;
/// Halving meets a few rejections in a row by chance. More show that much of a file is needed.
pub(super) const REJECTIONS_BY_CHANCE: u32 = 4;
/// Each further rejection in a row leaves this share of the gain that is expected there.
pub(super) const HOPE_LEFT_BY_A_REJECTION: f32 = 0.7;
/// A move that grows the case must lead to a smaller one within this many runs.
pub(super) const MOST_RUNS_IN_A_DETOUR: usize = 6;

/// The bytes that a run must be expected to save, in a case of `size` bytes without its white space.
pub(super) fn price_of_a_run(size: usize) -> f32 {
    let size = size as f32;
    (size * PRICE_IN_A_SMALL_CASE).min(MOST_PRICE_IN_A_SMALL_CASE).max(size * PRICE_IN_A_LARGE_CASE)
}

/// As shares of the case's size.
const PRICE_IN_A_SMALL_CASE: f32 = 0.01;
const PRICE_IN_A_LARGE_CASE: f32 = 0.004;
/// In bytes.
const MOST_PRICE_IN_A_SMALL_CASE: f32 = 8.0;
/// However badly its class has done, a move that is still untried is priced at this chance.
pub(super) const LEAST_CHANCE_WHEN_UNTRIED: f32 = 0.2;

/// A stage gets this many runs on one kind of node before what they save must pay for more.
pub(crate) const RUNS_IN_ADVANCE: usize = 20;

/// Once this many moves of a class have been rejected in a row, each further one leaves
/// this share of the chance at which its solo moves are priced.
pub(super) const SOLO_REJECTIONS_BY_CHANCE: u32 = 1;
pub(super) const CHANCE_LEFT_BY_A_SOLO_REJECTION: f32 = 0.5;
/// However many there were, this share is left, so that a large cut still gets its run.
pub(super) const LEAST_CHANCE_LEFT: f32 = 0.1;

/// How many outcomes it takes for experience with a class to outweigh its prior risks.
pub(super) const WEIGHT_OF_PRIOR: f32 = 3.0;
/// Experience never makes a move look riskier than this.
pub(super) const MOST_RISK: f32 = 0.95;

/// With a lower chance, going back would cost more runs than an unverified edit saves.
pub(super) const LEAST_CHANCE_TO_GO_UNVERIFIED: f32 = 0.84;
/// Below this chance, the unverified edits get a run of their own.
pub(super) const LEAST_CHANCE_TO_STAY_UNVERIFIED: f32 = 0.55;

/// This many suspect groups at once show that pruning has stalled.
pub(super) const SUSPECT_GROUPS_IN_A_STALL: usize = 5;
/// In bytes. In a shorter script, removing statements gets there as soon as emptying functions.
pub(crate) const SMALLEST_LIBRARY: u32 = 16 * 1024;
/// In bytes. An expression this long is worth cutting before the markup around it.
pub(super) const LARGE_EXPRESSION: u32 = 200;

/// The share of rarity in a node's weight. The rest is its size.
pub(super) const SHARE_OF_RARITY: f32 = 0.7;
/// The chance that a needed mention needs one of the definitions of its name, where there may be none.
pub(super) const CHANCE_THAT_A_MENTION_NEEDS: f32 = 0.6;
