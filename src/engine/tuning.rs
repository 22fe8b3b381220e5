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
