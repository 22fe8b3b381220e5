//! Stages: when the moves of a pass are due, and how they are priced.
//!
//! The moves of all passes of one stage form one list, so that they can share a run. A stage is a value, so a
//! language may use one of those below or make its own.

/// A part of the search. A phase waits until those before it have no move left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Phase {
    /// A few moves that may each take most of the case. Its stages go in order.
    Sweeps,
    /// The main work. Each stage offers its best group, and the best offer of all wins.
    Main,
    /// What makes sense only on a case that is nearly done. It waits for deferred libraries, and goes in order.
    Finish,
    /// What only a thorough search does.
    Thorough,
}

/// What a move must promise to get a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Price {
    /// Nothing. These stages give the result its promised minimality.
    Free,
    /// Nothing in markup. In code it is as `Earned`.
    FreeInMarkup,
    /// Enough bytes for a run.
    ByGain,
    /// The same, and after its first runs the stage must have saved enough on that kind of node.
    Earned,
    /// Nothing: the move gets its run, even if it was rejected before.
    Owed,
}

/// Stages sort by phase and then by rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stage {
    pub phase: Phase,
    /// Its place in the phase, which no other stage has. The gaps leave room for those of languages.
    rank: u8,
    pub price: Price,
    /// The percentage of its expected gain that counts when stages compete.
    ///
    /// Pruning may make any other move needless, so the others go first only where they promise much more.
    pub eagerness: u8,
    /// Whether its moves rest on values that a trace has seen.
    pub is_observed: bool,
}

impl Stage {
    pub const CLUTTER: Self = Self::new(Phase::Sweeps, 10, Price::Free);
    pub const CATEGORIES: Self = Self::new(Phase::Sweeps, 20, Price::Free);
    pub const NEW_ROOTS: Self = Self::new(Phase::Sweeps, 30, Price::Free);
    pub const GATHER: Self = Self::new(Phase::Sweeps, 40, Price::Free);

    pub const STRUCTURE: Self = Self::main(10, Price::Free, 100);
    pub const CHAINS: Self = Self::main(20, Price::Free, 100);
    pub const SHORTCUTS: Self = Self::main(30, Price::ByGain, 30);
    pub const UNWRAP: Self = Self::main(40, Price::FreeInMarkup, 5);
    pub const ATTRIBUTES: Self = Self::main(50, Price::Free, 3);
    pub const CODE: Self = Self::main(60, Price::Earned, 2);
    pub const HOIST_CODE: Self = Self::main(70, Price::Earned, 1);
    pub const SIMPLIFY: Self = Self::main(80, Price::ByGain, 1);
    pub const TEXT: Self = Self::main(90, Price::Free, 1);

    pub const CUSTOMARY: Self = Self::new(Phase::Finish, 5, Price::Free);
    pub const LEFTOVERS: Self = Self::new(Phase::Finish, 10, Price::Free);
    pub const EVALUATE: Self = Self::new(Phase::Finish, 20, Price::ByGain);
    pub const USES: Self = Self::new(Phase::Finish, 30, Price::Free);
    pub const PROOF: Self = Self::new(Phase::Finish, 45, Price::Owed);
    pub const TIDY: Self = Self::new(Phase::Finish, 50, Price::Free);

    pub const PAIRS: Self = Self::new(Phase::Thorough, 10, Price::Free);
    pub const RENAME: Self = Self::new(Phase::Thorough, 20, Price::Free);
    pub const EACH_NODE: Self = Self::new(Phase::Thorough, 30, Price::Free);

    pub const fn new(phase: Phase, rank: u8, price: Price) -> Self {
        Self { phase, rank, price, eagerness: 1, is_observed: false }
    }

    const fn main(rank: u8, price: Price, eagerness: u8) -> Self {
        Self { eagerness, ..Self::new(Phase::Main, rank, price) }
    }

    /// The same stage, for moves that rest on values that a trace has seen.
    pub const fn observed(self) -> Self {
        Self { is_observed: true, ..self }
    }
}
