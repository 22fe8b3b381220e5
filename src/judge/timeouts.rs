//! How long a run may take.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Outcome, Purpose};

/// Added to every adaptive limit: a busy machine stalls even the fastest command.
const SLACK: Duration = Duration::from_secs(2);
/// Runs get faster as the case shrinks, so only this many are remembered.
const REMEMBERED: usize = 8;
/// So many timeouts in a row suggest a slower machine, and each such streak doubles the limit.
const STREAK: u32 = 3;
const MOST_DOUBLINGS: u32 = 3;
/// Every step towards a hang costs the whole limit, so it is short.
const HANG_LIMIT: Duration = Duration::from_secs(5);
/// A result that is merely slow must show itself within this many times the limit.
const HANG_CONFIRMATION: u32 = 3;

/// The settings that a limit is worked out from.
pub(super) struct Timeouts {
    given: Option<Duration>,
    first: Duration,
    multiple: u32,
}

/// How long runs have taken lately.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pace {
    recent: VecDeque<Duration>,
    timeouts_in_a_row: u32,
    /// A hang has turned out to be a slow run, so the short limit is not to be trusted.
    distrusts_hangs: bool,
}

impl Timeouts {
    pub fn new(given: Option<Duration>, first: Duration, multiple: u32) -> Self {
        Self { given, first, multiple }
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn limit(&self, pace: &Pace, purpose: Purpose, wants_hang: bool) -> Duration {
        if wants_hang {
            let is_strict = purpose == Purpose::Confirm || pace.distrusts_hangs;
            return self.given.unwrap_or(HANG_LIMIT).saturating_mul(if is_strict { HANG_CONFIRMATION } else { 1 });
        }
        let doublings = (pace.timeouts_in_a_row / STREAK).min(MOST_DOUBLINGS);
        let adapted = pace.recent.iter().max().map(|&slowest| (slowest * self.multiple + SLACK) * (1 << doublings));
        self.given.unwrap_or(match (purpose, adapted) {
            (Purpose::Candidate | Purpose::Empty, Some(adapted)) => adapted,
            _ => self.first.max(adapted.unwrap_or_default()),
        })
    }
}

impl Pace {
    pub fn record(&mut self, purpose: Purpose, outcome: Outcome, duration: Duration) {
        self.timeouts_in_a_row = if outcome == Outcome::TimedOut { self.timeouts_in_a_row + 1 } else { 0 };
        self.distrusts_hangs |= purpose == Purpose::Confirm && outcome != Outcome::Fails;
        if outcome == Outcome::Fails {
            self.recent.push_front(duration);
            self.recent.truncate(REMEMBERED);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    #[test]
    fn the_limit_follows_the_failing_runs_down_and_a_streak_of_timeouts_up() {
        let mut pace = Pace::default();
        let timeouts = Timeouts::new(None, seconds(300), 5);
        assert_eq!(timeouts.limit(&pace, Purpose::Input, false), seconds(300));
        pace.record(Purpose::Input, Outcome::Fails, seconds(10));
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, false), seconds(52));
        (0..REMEMBERED).for_each(|_| pace.record(Purpose::Candidate, Outcome::Fails, seconds(1)));
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, false), seconds(7));
        (0..STREAK).for_each(|_| pace.record(Purpose::Candidate, Outcome::TimedOut, seconds(7)));
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, false), seconds(14));
        assert_eq!(timeouts.limit(&pace, Purpose::Confirm, false), seconds(300));
    }

    #[test]
    fn a_given_limit_stays() {
        let mut pace = Pace::default();
        let timeouts = Timeouts::new(Some(seconds(4)), seconds(300), 5);
        pace.record(Purpose::Input, Outcome::Fails, seconds(3));
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, false), seconds(4));
    }

    #[test]
    fn a_hang_that_is_not_confirmed_makes_every_later_run_wait_longer() {
        let mut pace = Pace::default();
        let timeouts = Timeouts::new(Some(seconds(2)), seconds(300), 5);
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, true), seconds(2));
        assert_eq!(timeouts.limit(&pace, Purpose::Confirm, true), seconds(6));
        pace.record(Purpose::Confirm, Outcome::Passes, seconds(3));
        assert_eq!(timeouts.limit(&pace, Purpose::Candidate, true), seconds(6));
    }
}
