//! What a user does to a page after it has loaded.

use std::time::Duration;

use serde_json::json;

use super::process::Stop;
use super::tab::{Input, Tab, World};

/// The keys that have a name: that name, the code that WebDriver has for it, and its Windows key code.
const NAMED_KEYS: [(&str, char, u8); 18] = [
    ("Backspace", '\u{e003}', 8),
    ("Tab", '\u{e004}', 9),
    ("Enter", '\u{e006}', 13),
    ("Shift", '\u{e008}', 16),
    ("Control", '\u{e009}', 17),
    ("Alt", '\u{e00a}', 18),
    ("Escape", '\u{e00c}', 27),
    ("Space", ' ', 32),
    ("PageUp", '\u{e00e}', 33),
    ("PageDown", '\u{e00f}', 34),
    ("End", '\u{e010}', 35),
    ("Home", '\u{e011}', 36),
    ("ArrowLeft", '\u{e012}', 37),
    ("ArrowUp", '\u{e013}', 38),
    ("ArrowRight", '\u{e014}', 39),
    ("ArrowDown", '\u{e015}', 40),
    ("Delete", '\u{e017}', 46),
    ("Meta", '\u{e03d}', 91),
];

/// Brings the element that a selector matches into view, and gives the middle of what shows of it.
const MIDDLE: &str = r#"(selector => {
    const element = document.querySelector(selector);
    element?.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
    const box = element?.getClientRects()[0];
    const middle = (start, end, most) => Math.floor((Math.max(start, 0) + Math.min(end, most)) / 2);
    return JSON.stringify(box ? [middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)] : null);
})"#;

/// Browsers animate a turn of the wheel, and tell the page of it afterwards.
const SCROLLING_TIME: Duration = Duration::from_millis(300);

/// One step, with the words in which the user gave it.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub words: String,
    pub gesture: Gesture,
}

#[derive(Clone, Debug)]
pub(crate) enum Gesture {
    Click(String),
    Hover(String),
    Type(String),
    /// Keys that are pressed in this order and then released.
    Press(Vec<Key>),
    /// Downwards, in CSS pixels.
    Scroll(i32),
    Resize([u32; 2]),
    Print,
    Wait(Duration),
}

#[derive(Clone, Debug)]
pub(crate) struct Key {
    /// As in `KeyboardEvent.key`.
    pub(super) name: String,
    pub(super) webdriver_code: char,
    pub(super) windows_code: u8,
}

impl Key {
    /// Reads one character, or a name such as `Enter`.
    pub fn parse(text: &str) -> Result<Self, String> {
        match NAMED_KEYS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(text)) {
            Some((_, ' ', _)) => Ok(Self::typing(' ')),
            Some(&(name, webdriver_code, windows_code)) => {
                Ok(Self { name: name.to_owned(), webdriver_code, windows_code })
            }
            None => text.parse().map(Self::typing).map_err(|_| {
                format!("a key is one character or one of {}", NAMED_KEYS.map(|(name, ..)| name).join(", "))
            }),
        }
    }

    fn typing(character: char) -> Self {
        let has_code = character.is_ascii_alphanumeric() || character == ' ';
        let windows_code = if has_code { character.to_ascii_uppercase() as u8 } else { 0 };
        Self { name: character.to_string(), webdriver_code: character, windows_code }
    }
}

impl Action {
    /// The time that it takes on purpose.
    pub(super) fn pause(&self) -> Duration {
        if let Gesture::Wait(time) = self.gesture { time } else { Duration::ZERO }
    }

    /// # Errors
    /// [`Stop::Refused`] if it cannot be done on this page.
    pub(super) fn perform(&self, tab: &mut dyn Tab) -> Result<(), Stop> {
        match &self.gesture {
            Gesture::Click(selector) => middle_of(selector, tab).and_then(|point| tab.input(Input::Click(point))),
            Gesture::Hover(selector) => middle_of(selector, tab).and_then(|point| tab.input(Input::Move(point))),
            Gesture::Type(text) => text.chars().try_for_each(|typed| tab.input(Input::Keys(&[Key::typing(typed)]))),
            Gesture::Press(keys) => tab.input(Input::Keys(keys)),
            Gesture::Scroll(distance) => {
                let middle = tab.evaluate("`[${innerWidth >> 1}, ${innerHeight >> 1}]`", World::Isolated)?;
                tab.input(Input::Wheel { point: serde_json::from_str(&middle).unwrap_or_default(), down: *distance })?;
                tab.idle(SCROLLING_TIME)
            }
            Gesture::Resize(size) => tab.input(Input::Resize(*size)),
            Gesture::Print => tab.input(Input::Print),
            Gesture::Wait(time) => tab.idle(*time),
        }
    }
}

fn middle_of(selector: &str, tab: &mut dyn Tab) -> Result<[i32; 2], Stop> {
    let answer = tab.evaluate(&format!("{MIDDLE}({})", json!(selector)), World::Isolated)?;
    serde_json::from_str(&answer).map_err(|_| Stop::Refused("no element that is shown matches".to_owned()))
}
