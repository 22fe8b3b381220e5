//! How a browser shows a page, and what about the page is the failure.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use crate::job::spec::parsed;
use crate::job::{JobError, quantities};
use crate::judge::pattern;
use crate::programs::browser::PageOptions;
use crate::programs::browser::action::{Action, Gesture, Key};

/// Width and height in CSS pixels.
const DEFAULT_VIEWPORT: [u32; 2] = [1024, 768];
const PHONE_VIEWPORT: [u32; 2] = [360, 740];
/// Chromium refuses more.
const LARGEST_SIDE: u32 = 10_000;

/// What a browser is told. With no condition, what is kept is a crash, a hang or an XSLT error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageSpec {
    /// Regular expressions, each of which a console message or an uncaught exception must match.
    pub console: Vec<String>,
    /// A JavaScript expression that must be true once the page has loaded.
    pub when: Option<String>,
    /// A JavaScript expression that must have another value in the reference.
    pub differs: Option<String>,
    /// The selector of an element that must look different in the reference.
    pub pixels: Option<String>,
    /// What is done to the page once it has loaded, such as `click #save`.
    pub actions: Vec<String>,
    /// How long each page stays open after it has loaded.
    pub wait: Option<Duration>,
    /// Width and height in CSS pixels.
    pub viewport: Option<[u32; 2]>,
    /// Whether the page is shown as on a phone.
    pub mobile: bool,
    /// Whether the page is given its print styles before it is judged.
    pub print: bool,
    /// Whether the browser's window is shown.
    pub headed: bool,
    /// Arguments for the browser.
    pub arguments: Vec<String>,
    /// Preferences of Firefox, each as `NAME=VALUE`.
    pub preferences: Vec<String>,
    /// A `prefs.js` with more of them.
    pub preference_file: Option<PathBuf>,
    /// Where the printed command finds that file, if not at its own path.
    pub(super) printed_preference_file: Option<PathBuf>,
    /// The address at which a recorded page is opened, from after the first slash.
    pub(super) start: Option<String>,
    /// The variables that a fuzzer's test case sets for the browser.
    pub(super) environment: Vec<(String, String)>,
}

impl PageSpec {
    /// With nothing compared, and no condition besides the page's own.
    pub(super) fn options(&self) -> Result<PageOptions, JobError> {
        let read =
            |file: &PathBuf| preference_file(file).map_err(|it| JobError::usage(format!("{}: {it}", file.display())));
        // Those of the file come first, so that a single one can change one of them.
        let mut preferences = self.preference_file.as_ref().map(read).transpose()?.unwrap_or_default();
        let printed_file = self.printed_preference_file.clone().or(self.preference_file.clone());
        let preference_file = printed_file.map(|file| (file, preferences.len()));
        preferences.extend(parsed(&self.preferences, preference)?);
        Ok(PageOptions {
            arguments: self.arguments.clone(),
            headed: self.headed,
            viewport: self.viewport.unwrap_or(if self.mobile { PHONE_VIEWPORT } else { DEFAULT_VIEWPORT }),
            start: self.start.clone(),
            mobile: self.mobile,
            print: self.print,
            preferences,
            preference_file,
            environment: self.environment.clone(),
            actions: parsed(&self.actions, action)?,
            wait: self.wait.unwrap_or_default(),
            console: parsed(&self.console, pattern)?,
            when: self.when.clone(),
            compared: None,
            has_other_conditions: false,
            is_reference: false,
        })
    }
}

pub(crate) fn viewport(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (1..=LARGEST_SIDE).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a size such as 360x740, at most {LARGEST_SIDE} each way"))
}

pub(crate) fn wait(text: &str) -> Result<Duration, String> {
    if text == "0" { Ok(Duration::ZERO) } else { quantities::duration(text) }
}

pub(crate) fn action(words: &str) -> Result<Action, String> {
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

pub(crate) fn preference(text: &str) -> Result<(String, Value), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), preference_value(value)))
}

/// Reads the lines of a `prefs.js` or `user.js`.
fn preference_file(path: &Path) -> Result<Vec<(String, Value)>, String> {
    let text = fs::read_to_string(path).map_err(|cause| format!("cannot read it: {cause}"))?;
    let line =
        Regex::new(r#"(?m)^\s*(?:user_)?pref\(\s*["']([^"']+)["']\s*,\s*("(?:[^"\\]|\\.)*"|'[^']*'|[-\w]+)\s*\)"#)
            .expect("a valid pattern");
    let found: Vec<_> = line.captures_iter(&text).map(|it| (it[1].to_owned(), preference_value(&it[2]))).collect();
    if found.is_empty() {
        return Err(r#"it has no line such as user_pref("name", true);"#.to_owned());
    }
    Ok(found)
}
