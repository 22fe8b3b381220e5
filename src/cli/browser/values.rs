//! Reads the values of the browser's flags.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use crate::backends::browser::action::{Action, Gesture, Key};
use crate::cli::values;

/// Chromium refuses more.
const LARGEST_SIDE: u32 = 10_000;

/// Names and values of Firefox's preferences.
#[derive(Clone, Debug)]
pub(in crate::cli) struct Preferences {
    pub values: Vec<(String, Value)>,
    /// Where the printed command finds them.
    pub file: Option<PathBuf>,
}

pub(super) fn viewport(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (1..=LARGEST_SIDE).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a size such as 360x740, at most {LARGEST_SIDE} each way"))
}

pub(super) fn wait(text: &str) -> Result<Duration, String> {
    if text == "0" { Ok(Duration::ZERO) } else { values::duration(text) }
}

pub(super) fn action(words: &str) -> Result<Action, String> {
    let gesture = match words.split_once(' ').unwrap_or((words, "")) {
        ("print", "") => Gesture::Print,
        ("click", selector) if !selector.is_empty() => Gesture::Click(selector.to_owned()),
        ("hover", selector) if !selector.is_empty() => Gesture::Hover(selector.to_owned()),
        ("type", text) if !text.is_empty() => Gesture::Type(text.to_owned()),
        ("key", keys) => Gesture::Press(keys.split('+').map(Key::parse).collect::<Result<_, _>>()?),
        ("scroll", pixels) => Gesture::Scroll(pixels.parse().map_err(|_| "expected pixels, as in 'scroll 300'")?),
        ("resize", size) => Gesture::Resize(viewport(size)?),
        ("wait", time) => Gesture::Wait(wait(time)?),
        _ => {
            return Err("expected click SELECTOR, hover SELECTOR, type TEXT, key NAME, scroll PIXELS, resize WxH, \
                        print or wait SECONDS"
                .to_owned());
        }
    };
    Ok(Action { words: words.to_owned(), gesture })
}

/// Firefox has booleans, integers and strings. What is none of these in JSON is a string as it stands.
fn preference_value(text: &str) -> Value {
    let is_allowed = |value: &Value| value.is_boolean() || value.is_i64() || value.is_string();
    serde_json::from_str(text).ok().filter(is_allowed).unwrap_or_else(|| text.trim_matches('\'').into())
}

pub(super) fn preference(text: &str) -> Result<Preferences, String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok(Preferences { values: vec![(name.to_owned(), preference_value(value))], file: None })
}

/// Reads the lines of a `prefs.js` or `user.js`.
pub(in crate::cli) fn preference_file(path: &str) -> Result<Preferences, String> {
    let text = fs::read_to_string(path).map_err(|cause| format!("cannot read it: {cause}"))?;
    let line =
        Regex::new(r#"(?m)^\s*(?:user_)?pref\(\s*["']([^"']+)["']\s*,\s*("(?:[^"\\]|\\.)*"|'[^']*'|[-\w]+)\s*\)"#)
            .expect("a valid pattern");
    let found: Vec<_> = line.captures_iter(&text).map(|it| (it[1].to_owned(), preference_value(&it[2]))).collect();
    if found.is_empty() {
        return Err(r#"it has no line such as user_pref("name", true);"#.to_owned());
    }
    Ok(Preferences { values: found, file: Some(path.into()) })
}
