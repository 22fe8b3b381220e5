//! The assertions of Firefox, Chromium and V8.

use super::native;
use crate::messages::{Fault, Frame, Message, Severity};

/// How many lines the text of a `MOZ_CRASH` may have.
const LONGEST_MESSAGE: usize = 20;

regex!(FIREFOX, r"(Assertion failure: .*?)(?:, at \S+:[0-9]+)?$|Hit (MOZ_CRASH\(.*?)(?:\) at \S+:[0-9]+)?$");
regex!(FIREFOX_PLACE, r"[,)] at (\S+):([0-9]+)$");
regex!(CHROMIUM, r"[:\[]FATAL:([^\s\]]+?)[:(]([0-9]+)\)?\] (.*)");
regex!(V8_PLACE, r"^# Fatal error in (.*), line ([0-9]+)");
regex!(V8, r"^# ((?:Debug check|Check) failed.*|Fatal (?:process|JavaScript) .*)|(V8 [A-Za-z]+ OOM)");

pub(super) fn read(lines: &[&str]) -> Option<(Message, usize)> {
    let (message, place, length) = firefox(lines).or_else(|| chromium(lines))?;
    let (stack, stack_length) = native::stack(&lines[length..], native::LONGEST_GAP);
    // Many faults end in one helper's assertion, so the callers count too.
    let callers = stack.into_iter().filter(|frame| place.as_ref().is_none_or(|place| frame.position != place.position));
    let frames = place.clone().into_iter().chain(callers).collect();
    Some((Message::new(Severity::Crash, Fault::new(&message, frames)), length + stack_length))
}

fn firefox(lines: &[&str]) -> Option<(String, Option<Frame>, usize)> {
    let found = FIREFOX.captures(lines[0])?;
    let (at, place) = lines
        .iter()
        .take(LONGEST_MESSAGE)
        .enumerate()
        .find_map(|(at, line)| Some((at, FIREFOX_PLACE.captures(line)?)))?;
    let message = found.extract::<1>().1[0].replacen("MOZ_CRASH(", "MOZ_CRASH: ", 1);
    Some((message, Some(Frame::new("", &place[1], &place[2])), at + 1))
}

fn chromium(lines: &[&str]) -> Option<(String, Option<Frame>, usize)> {
    if let Some(found) = CHROMIUM.captures(lines[0]) {
        return Some((found[3].to_owned(), Some(Frame::new("", &found[1], &found[2])), 1));
    }
    if let Some((place, message)) = V8_PLACE.captures(lines[0]).zip(lines.get(1)) {
        let frame = (!place[1].is_empty()).then(|| Frame::new("", &place[1], &place[2]));
        return Some((message.trim_start_matches("# ").to_owned(), frame, 2));
    }
    Some((V8.captures(lines[0])?.extract::<1>().1[0].to_owned(), None, 1))
}
