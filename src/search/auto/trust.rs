//! Edits that nearly always keep the failure get no run of their own. The search builds on them,
//! and the next candidate that fails proves them too.

use std::sync::Arc;

use super::Search;

/// With a lower chance, going back would cost more runs than trust saves.
const LEAST_CHANCE: f32 = 0.84;

/// Edits in the search's document that no run has confirmed yet.
#[derive(Clone)]
struct Loan<'a> {
    /// The search before the first of them.
    before: Arc<Search<'a>>,
    edits: usize,
    /// The chance that the failure survives them all.
    chance: f32,
}

#[derive(Clone, Default)]
pub(super) struct Trust<'a> {
    loan: Option<Loan<'a>>,
    /// One of this many next edits has lost the failure, so each gets its run.
    suspects: usize,
}

impl<'a> Trust<'a> {
    /// How many edits are unconfirmed, and the chance that the failure survives them.
    pub fn owed(&self) -> Option<(usize, f32)> {
        self.loan.as_ref().map(|loan| (loan.edits, loan.chance))
    }

    /// Whether a run on the unconfirmed edits alone would tell as much as a run can.
    pub fn is_spent(&self) -> bool {
        self.loan.as_ref().is_some_and(|loan| loan.chance < 0.55)
    }

    pub fn covers(&self, chance: f32) -> bool {
        self.suspects == 0 && chance >= LEAST_CHANCE
    }

    /// With one more edit, which `search` is about to make.
    pub fn extended(search: &Search<'a>, chance: f32) -> Self {
        let loan = match search.trust.loan.clone() {
            Some(loan) => Loan { edits: loan.edits + 1, chance: loan.chance * chance, ..loan },
            None => Loan { before: Arc::new(search.clone()), edits: 1, chance },
        };
        Self { loan: Some(loan), suspects: 0 }
    }

    /// Takes in a run on a further edit, which had this chance by itself.
    pub fn observe(&mut self, chance: f32, is_safe_kind: bool, fails: bool) {
        if is_safe_kind && chance >= LEAST_CHANCE {
            self.suspects = if fails { self.suspects.saturating_sub(1) } else { 0 };
        }
        match &mut self.loan {
            Some(loan) if !fails => loan.chance *= (1.0 - chance) / (1.0 - loan.chance * chance),
            _ => self.loan = None,
        }
    }

    /// Takes in a run on the unconfirmed edits alone. If they lost the failure, gives the search to go back to.
    pub fn settle(&mut self, fails: bool) -> Option<Search<'a>> {
        let Loan { before, edits, .. } = self.loan.take().filter(|_| !fails)?;
        Some(Search { trust: Self { loan: None, suspects: edits }, ..Arc::unwrap_or_clone(before) })
    }
}
