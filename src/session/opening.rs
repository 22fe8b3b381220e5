//! The search's first candidates, which idle workers run beside the check of the empty document.

use super::workers::Order;
use super::{Halt, Session};
use crate::document::Document;
use crate::engine::{Candidate, Stop, Tester};
use crate::{Outcome, Purpose};

/// Starts them, and leaves the first worker and one run for that check. They are reported once the
/// search has begun, since only then does anything wait for the workers.
pub(super) fn start(session: &mut Session<'_>) -> Result<(), Halt> {
    let allowed = session.runner.allowance(Purpose::Candidate).unwrap_or(0);
    let mut opening = Opening { workers: session.jobs().min(allowed).saturating_sub(1), orders: Vec::new() };
    if opening.workers == 0 || session.runner.is_replaying() {
        return Ok(());
    }
    _ = super::algorithms::search(session.best.clone(), &session.settings.strategy, &mut opening);
    for order in &opening.orders {
        session.runner.start(order, 1)?;
    }
    Ok(())
}

/// Notes the search's first question, and stops it there.
struct Opening {
    workers: usize,
    orders: Vec<Order>,
}

impl Tester for Opening {
    fn jobs(&self) -> usize {
        self.workers
    }

    fn known(&self, _: &Document) -> Option<Outcome> {
        None
    }

    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop> {
        self.orders = std::iter::once(candidate).chain(ahead).map(Order::of).collect();
        Err(Stop)
    }
}
