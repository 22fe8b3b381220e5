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

/// The keys of a US keyboard that are no letter: what each types without and with Shift, its `KeyboardEvent.code`, and
/// its Windows key code.
#[rustfmt::skip]
const SIGN_KEYS: [([char; 2], &str, u8); 22] = [
    (['0', ')'], "Digit0", 48), (['1', '!'], "Digit1", 49), (['2', '@'], "Digit2", 50), (['3', '#'], "Digit3", 51),
    (['4', '$'], "Digit4", 52), (['5', '%'], "Digit5", 53), (['6', '^'], "Digit6", 54), (['7', '&'], "Digit7", 55),
    (['8', '*'], "Digit8", 56), (['9', '('], "Digit9", 57), ([';', ':'], "Semicolon", 186), (['=', '+'], "Equal", 187),
    ([',', '<'], "Comma", 188), (['-', '_'], "Minus", 189), (['.', '>'], "Period", 190), (['/', '?'], "Slash", 191),
    (['`', '~'], "Backquote", 192), (['[', '{'], "BracketLeft", 219), (['\\', '|'], "Backslash", 220),
    ([']', '}'], "BracketRight", 221), (['\'', '"'], "Quote", 222), ([' ', ' '], "Space", 32),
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
    /// As in `KeyboardEvent.code`.
    pub(super) code: String,
    pub(super) webdriver_code: char,
    pub(super) windows_code: u8,
}

impl Key {
    /// Reads one character, or a name such as `Enter`.
    pub fn parse(text: &str) -> Result<Self, String> {
        match NAMED_KEYS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(text)) {
            Some((_, ' ', _)) => Ok(Self::typing(' ')),
            Some(&(name, webdriver_code, windows_code)) => {
                let side = if ["Shift", "Control", "Alt", "Meta"].contains(&name) { "Left" } else { "" };
                Ok(Self { name: name.to_owned(), code: format!("{name}{side}"), webdriver_code, windows_code })
            }
            None => text.parse().map(Self::typing).map_err(|_| {
                format!("a key is one character or one of {}", NAMED_KEYS.map(|(name, ..)| name).join(", "))
            }),
        }
    }

    fn typing(character: char) -> Self {
        let capital = character.to_ascii_uppercase();
        let (code, windows_code) = match SIGN_KEYS.iter().find(|(typed, ..)| typed.contains(&character)) {
            Some(&(_, code, windows_code)) => (code.to_owned(), windows_code),
            None if character.is_ascii_alphabetic() => (format!("Key{capital}"), capital as u8),
            None => (String::new(), 0),
        };
        Self { name: character.to_string(), code, webdriver_code: character, windows_code }
    }

    /// The same key while Shift is held.
    pub(super) fn shifted(&self) -> Self {
        let Ok(character) = self.name.parse::<char>() else { return self.clone() };
        let sign = SIGN_KEYS.iter().find(|(typed, ..)| typed[0] == character).map(|(typed, ..)| typed[1]);
        Self::typing(sign.unwrap_or(character.to_ascii_uppercase()))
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
