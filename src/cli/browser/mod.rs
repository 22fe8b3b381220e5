//! The flags for a browser as the test.

pub(super) mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{ArgGroup, ValueEnum, ValueHint};
use regex::bytes::Regex;

use self::values::{Preferences, action, preference, preference_file, viewport, wait};
use super::identity;
use super::values::pattern;
use crate::backends::browser::action::Action;
use crate::backends::browser::compare::Aspect;
use crate::backends::browser::{Browser, DEFAULT_VIEWPORT, PageOptions};

const PHONE_VIEWPORT: [u32; 2] = [360, 740];

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("page").multiple(true).requires("browser").conflicts_with_all(["command", "xslt"]))]
pub(super) struct BrowserArgs {
    /// Open FILE in firefox or chromium
    ///
    /// With no condition, what is kept is a crash, a hang or an XSLT error. A stylesheet is applied
    /// to --source.
    #[arg(long, group = "engine", conflicts_with_all = ["command", "stdin", "xslt", "xslt_path"], hide_possible_values = true)]
    pub browser: Option<Browser>,

    /// The browser's program, such as a debug or sanitizer build
    #[arg(long, value_name = "PATH", group = "page", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub browser_path: Option<PathBuf>,

    /// An argument for the browser (repeatable)
    #[arg(long, value_name = "ARG", group = "page", allow_hyphen_values = true, hide_short_help = true)]
    browser_arg: Vec<String>,

    /// Show the browser's window
    #[arg(long, group = "page", hide_short_help = true)]
    headed: bool,

    /// Keep a console message or an uncaught exception that matches (repeatable)
    #[arg(long, value_name = "REGEX", group = "page", value_parser = pattern, allow_hyphen_values = true, hide_short_help = true)]
    console: Vec<Regex>,

    /// Keep a page in which this JavaScript expression is true
    ///
    /// It is evaluated once the page has loaded and been drawn, and after --wait. A promise is awaited.
    #[arg(long, value_name = "JS", group = "page", allow_hyphen_values = true, hide_short_help = true)]
    when: Option<String>,

    /// Keep a page on which this JavaScript expression has another value in the browser of --against
    #[arg(long, value_name = "JS", group = "page", requires = "against", conflicts_with_all = ["when", "console", "pixels"], allow_hyphen_values = true, hide_short_help = true)]
    differs: Option<String>,

    /// Keep a page on which this element looks different in the browser of --against
    #[arg(long, value_name = "SELECTOR", group = "page", requires = "against", conflicts_with_all = ["when", "console"], hide_short_help = true)]
    pixels: Option<String>,

    /// The size of the page in CSS pixels [default: 1024x768]
    #[arg(long, value_name = "WxH", group = "page", value_parser = viewport, hide_short_help = true)]
    viewport: Option<[u32; 2]>,

    /// Keep each page open for this long after it has loaded, for a late failure
    #[arg(long, value_name = "SECONDS", group = "page", value_parser = wait, hide_short_help = true)]
    pub wait: Option<Duration>,

    /// Do this to the page once it has loaded (repeatable, in order)
    ///
    /// One of: click SELECTOR, hover SELECTOR, type TEXT, key NAME, scroll PIXELS, resize WxH, print,
    /// wait SECONDS. Those that the result does not need are dropped.
    #[arg(long = "do", value_name = "ACTION", group = "page", value_parser = action, hide_short_help = true)]
    pub actions: Vec<Action>,

    /// Show the page as a phone does, by default at 360x740
    #[arg(long, group = "page", hide_short_help = true)]
    mobile: bool,

    /// Set a preference of Firefox (repeatable)
    #[arg(long, value_name = "NAME=VALUE", group = "page", value_parser = preference, hide_short_help = true)]
    pref: Vec<Preferences>,

    /// Set the preferences in this prefs.js
    #[arg(long, value_name = "FILE", group = "page", value_parser = preference_file, value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub prefs: Option<Preferences>,

    /// Write the result as a web-platform-tests crashtest, or as a testharness test made from --when
    #[arg(long, value_name = "FILE", group = "page", conflicts_with_all = ["console", "differs", "pixels", "actions", "anonymize"], value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub wpt: Option<PathBuf>,

    /// Where a recorded page is opened.
    #[arg(skip)]
    pub start: Option<String>,

    /// The variables that a fuzzer's test case sets for the browser.
    #[arg(skip)]
    pub environment: Vec<(String, String)>,
}

impl BrowserArgs {
    /// What these flags add to the identity of a test in saved state. The spelling must never change.
    pub fn identity(&self) -> Option<String> {
        let pattern = |pattern: &Regex| format!("Regex({})", identity::text(pattern.as_str()));
        let fields = [
            ("browser", identity::optional(Some(identity::variant(self.browser?)))),
            ("browser_path", identity::path(self.browser_path.as_deref())),
            ("browser_arg", identity::list(self.browser_arg.iter().map(|argument| identity::text(argument)))),
            ("headed", self.headed.to_string()),
            ("console", identity::list(self.console.iter().map(pattern))),
            ("when", identity::optional(self.when.as_deref().map(identity::text))),
            (
                "viewport",
                identity::optional(self.viewport.map(|sides| identity::list(sides.iter().map(u32::to_string)))),
            ),
            ("wait", identity::optional(self.wait.map(identity::duration))),
        ];
        let mut identity =
            format!("BrowserArgs {{ {} }}", fields.map(|(name, value)| format!("{name}: {value}")).join(", "));
        identity.extend(self.actions.iter().map(|action| format!(" do={}", identity::text(&action.words))));
        identity.extend(self.mobile.then_some(" mobile"));
        identity.extend(self.preferences().iter().map(|(name, value)| format!(" pref={name}={value}")));
        identity.extend(self.differs.iter().map(|expression| format!(" differs={}", identity::text(expression))));
        identity.extend(self.pixels.iter().map(|selector| format!(" pixels={}", identity::text(selector))));
        identity.extend(self.environment.iter().map(|(name, value)| format!(" env={name}={}", identity::text(value))));
        Some(identity)
    }

    /// What the user asks to have compared between two browsers.
    pub fn aspect(&self) -> Option<Aspect> {
        self.differs.clone().map(Aspect::Value).or(self.pixels.clone().map(Aspect::Pixels))
    }

    /// Those of the file come first, so that a flag can change one.
    pub fn preferences(&self) -> Vec<(String, serde_json::Value)> {
        self.prefs.iter().chain(&self.pref).flat_map(|given| given.values.clone()).collect()
    }

    /// Windows compete for the focus, and an argument may name a fixed port or profile.
    pub fn is_isolated(&self) -> bool {
        !self.headed && self.browser_arg.is_empty()
    }

    pub fn to_options(&self, has_other_conditions: bool) -> PageOptions {
        PageOptions {
            arguments: self.browser_arg.clone(),
            headed: self.headed,
            viewport: self.viewport.unwrap_or(if self.mobile { PHONE_VIEWPORT } else { DEFAULT_VIEWPORT }),
            start: self.start.clone(),
            mobile: self.mobile,
            preferences: self.preferences(),
            preference_file: self.prefs.as_ref().and_then(|given| Some((given.file.clone()?, given.values.len()))),
            environment: self.environment.clone(),
            actions: self.actions.clone(),
            wait: self.wait.unwrap_or_default(),
            console: self.console.clone(),
            when: self.when.clone(),
            compared: None,
            has_other_conditions,
        }
    }
}

impl ValueEnum for Browser {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Firefox, Self::Chromium]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Firefox => PossibleValue::new("firefox").help("Over WebDriver BiDi"),
            Self::Chromium => PossibleValue::new("chromium").help("Or Chrome, over the DevTools protocol"),
        })
    }
}
