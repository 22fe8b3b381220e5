//! Where in the program a failure happened.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::origin::Origin;
use crate::messages::Frame;

/// Enough to tell two bugs apart, and few enough to let the way to the bug change.
const FRAMES: usize = 2;
/// The most frames in a place, helpers included.
const MOST_FRAMES: usize = 6;

// Such a function reports the faults of its callers, so it does not use up one of the frames.
regex!(HELPER, r"(?i-u)fail|fatal|abort|assert|panic|raise|throw|error|crash|check|require|ensure|expect|\bdie\b");
regex!(COLUMN, r"(:[0-9]+):[0-9]+(\)?)$");
regex!(OVERFLOW, r"(?i-u)stack[ -]?overflow|RecursionError|call stack size|stack level too deep");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    #[default]
    Unknown,
    /// The innermost frames of the program.
    Frames(Vec<String>),
    /// The functions of an endless recursion. In which of them the stack ends is chance.
    Recursion(Vec<String>),
}

impl Place {
    /// `frames` are those that came with `message`, the innermost first.
    pub fn of(message: &str, frames: &[Frame], origin: &Origin<'_>) -> Self {
        let frames: Vec<&Frame> = frames.iter().filter(|frame| !origin.holds_file(&frame.file)).collect();
        if OVERFLOW.is_match(message) {
            return Self::recursion(&frames);
        }
        let (mut named, mut counted): (Vec<&Frame>, usize) = (Vec::new(), 0);
        for frame in frames {
            // How often a function calls itself depends on how deep the document nests.
            let is_repeated = !frame.function.is_empty() && named.iter().any(|inner| inner.function == frame.function);
            if !is_repeated && counted < FRAMES && named.len() < MOST_FRAMES {
                counted += usize::from(!HELPER.is_match(&frame.function));
                named.push(frame);
            }
        }
        if named.is_empty() { Self::Unknown } else { Self::Frames(named.into_iter().map(describe).collect()) }
    }

    pub fn recursion(frames: &[&Frame]) -> Self {
        let name = |frame: &&Frame| if frame.function.is_empty() { describe(frame) } else { frame.function.clone() };
        let mut names: Vec<String> = frames.iter().map(name).collect();
        names.sort();
        let repeated = names.chunk_by(|one, other| one == other).filter(|same| same.len() > 1);
        let repeated: Vec<String> = repeated.map(|same| same[0].clone()).collect();
        if repeated.is_empty() { Self::Unknown } else { Self::Recursion(repeated) }
    }

    /// A line for each frame. A recursion has one line.
    pub fn into_lines(self) -> Vec<String> {
        match self {
            Self::Unknown => Vec::new(),
            Self::Frames(frames) => frames,
            Self::Recursion(functions) => {
                Vec::from_iter(functions.first().map(|it| format!("a recursion through {it}")))
            }
        }
    }

    /// Whether a failure at `other` happened here.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) => true,
            (Self::Recursion(ours), Self::Recursion(theirs)) => ours.iter().any(|function| theirs.contains(function)),
            (Self::Frames(ours), Self::Frames(theirs)) => {
                // A frame in state of format 3 has no column.
                let is_same = |(our, their): (&String, &String)| our == their || *our == COLUMN.replace(their, "$1$2");
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same)
            }
            _ => false,
        }
    }
}

/// For example `price (shop.py:3)`. The folder is left out, since it may be a run's own.
fn describe(frame: &Frame) -> String {
    let file = Path::new(&frame.file).file_name().unwrap_or_default().to_string_lossy();
    let separator = match frame.position.as_str() {
        "" => "",
        offset if offset.starts_with("0x") => "+",
        _ => ":",
    };
    let source = format!("{file}{separator}{}", frame.position);
    match (frame.function.as_str(), source.as_str()) {
        ("", _) => source,
        (function, "") => function.to_owned(),
        (function, _) => format!("{function} ({source})"),
    }
}

/// Nothing, or words that follow a message.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => Ok(()),
            Self::Frames(frames) => write!(f, " in {}", frames.join(" from ")),
            Self::Recursion(functions) => {
                write!(f, " in a recursion through {}", functions.first().map_or("", String::as_str))
            }
        }
    }
}
