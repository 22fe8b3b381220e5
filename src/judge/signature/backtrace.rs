//! Where a debugger saw a program crash.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::origin::Origin;
use super::place::Place;
use crate::Case;
use crate::messages::runtimes::native;

/// A stack in which a line of the program stands this often is taken to have overflowed.
const FEWEST_REPEATS_IN_AN_OVERFLOW: usize = 3;
/// How many lines of a backtrace a report shows.
const MOST_SHOWN_LINES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Backtrace {
    pub(super) place: Place,
    /// As the debugger printed it.
    pub text: String,
}

impl Backtrace {
    /// Reads the last backtrace in a debugger's output, which shows at most `most_frames` of a stack.
    /// `None` if there is none, or if the signal was sent and so has no place.
    pub fn read(output: &str, most_frames: usize, case: &Case) -> Option<Self> {
        regex!(FIRST_FRAME, r"^[\s*]*(?:frame )?#0:? ");
        regex!(SENT, r"[ _`]kill(?-u:\b)");
        let lines: Vec<&str> = output.lines().collect();
        // When gdb turns to another process, it prints the frame in which that one happens to wait.
        let follows_switch =
            |at: usize| lines[..at].last().is_some_and(|line| line.starts_with("[Switching to thread"));
        let start = (0..lines.len()).rfind(|&at| FIRST_FRAME.is_match(lines[at]) && !follows_switch(at))?;
        let lines = &lines[start..];
        let (frames, length) = native::stack(lines, 0);
        let repeats = |frame| frames.iter().filter(|&other| other == frame).count();
        let has_overflowed =
            length >= most_frames && frames.iter().any(|it| repeats(it) >= FEWEST_REPEATS_IN_AN_OVERFLOW);
        let place = match has_overflowed {
            true => Place::recursion(&frames.iter().collect::<Vec<_>>()),
            false => Place::of("", &frames, &Origin::new(case)),
        };
        let is_sent = SENT.is_match(lines[0]) && !lines[0].contains("pthread_kill");
        (place != Place::Unknown && !is_sent)
            .then(|| Self { place, text: lines[..length.min(MOST_SHOWN_LINES)].join("\n") })
    }

    /// Whether `other` shows the same crash.
    pub fn covers(&self, other: &Self) -> bool {
        self.place.covers(&other.place)
    }
}

/// Words that follow the name of a signal.
impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(f)
    }
}
