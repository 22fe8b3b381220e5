//! The flags for tests that need no script, and for references.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, ValueHint};

use super::values::{self, checked};
use crate::job::{Browser, Processor, page};
use crate::judge::pattern;
use crate::programs::xslt::Parameter;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Tests with no script", group = ArgGroup::new("builtin").multiple(true))]
pub(super) struct BuiltinArgs {
    /// Apply FILE with xsltproc, xalan, saxon or jdk
    #[arg(long, value_name = "PROCESSOR", value_parser = values::processor(), group = "builtin", conflicts_with_all = ["command", "stdin"], hide_possible_values = true)]
    pub xslt: Option<Processor>,

    /// The processor's program, Saxon's jar or a JDK's folder, if not the installed one
    #[arg(long, value_name = "PATH", requires = "xslt", conflicts_with = "command", hide_short_help = true)]
    pub xslt_path: Option<PathBuf>,

    #[command(flatten)]
    pub transformation: TransformationArgs,

    #[command(flatten)]
    pub browser: BrowserArgs,

    /// The source document, which is reduced too
    ///
    /// Without a source, the stylesheet is applied to an empty element named doc.
    #[arg(long, value_name = "FILE", requires = "builtin", value_hint = ValueHint::FilePath)]
    pub source: Option<PathBuf>,

    /// A processor, browser or command that gets it right
    ///
    /// This reference must exit 0 and print no error on every case that is kept. If your test has no error either,
    /// xmlmin lists how the two outputs differ, and keeps the most serious difference. Put quotes around a
    /// command. With --stylesheet, the reference may be another version of the stylesheet.
    #[arg(long, value_name = "REFERENCE", group = "builtin")]
    pub against: Option<String>,

    /// A checker that must exit 0 on every case that is kept, such as 'xmllint --noout --schema a.xsd {}'
    #[arg(long, value_name = "COMMAND", hide_short_help = true)]
    pub valid: Option<String>,

    /// Keep difference number N from the list that --against prints [default: 1]
    #[arg(long, value_name = "N", requires = "against", hide_short_help = true)]
    pub difference: Option<NonZeroUsize>,

    /// Like --xslt-path and --browser-path, for the reference
    #[arg(long, value_name = "PATH", requires = "against", hide_short_help = true)]
    pub against_path: Option<PathBuf>,

    /// Start Python, a JVM or a browser afresh for each run
    #[arg(long, hide_short_help = true)]
    pub cold: bool,
}

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("transformation").multiple(true).requires("xslt").conflicts_with("command"))]
pub(super) struct TransformationArgs {
    /// Leave this stylesheet as it is, and reduce FILE as its source document
    #[arg(long, value_name = "FILE", group = "transformation", conflicts_with = "source", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub stylesheet: Option<PathBuf>,

    /// A string for a parameter of the stylesheet (repeatable)
    ///
    /// The printed command has only the parameters that the result needs.
    #[arg(long, value_name = "NAME=VALUE", group = "transformation", value_parser = checked(Parameter::parse), hide_short_help = true)]
    pub param: Vec<String>,

    /// Start Saxon with this named template
    #[arg(
        long,
        value_name = "NAME",
        group = "transformation",
        conflicts_with = "initial_mode",
        hide_short_help = true
    )]
    pub initial_template: Option<String>,

    /// Start Saxon in this mode
    #[arg(long, value_name = "NAME", group = "transformation", hide_short_help = true)]
    pub initial_mode: Option<String>,

    /// An XML catalog for the processor and --follow (repeatable) [default: XML_CATALOG_FILES]
    #[arg(long, value_name = "FILE", group = "transformation", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub catalog: Vec<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("page").multiple(true).requires("browser").conflicts_with_all(["command", "xslt"]))]
pub(super) struct BrowserArgs {
    /// Open FILE in firefox, chromium or webkit
    ///
    /// By default xmlmin keeps a crash, a hang or an XSLT error. If FILE is a stylesheet, the browser applies it
    /// to --source.
    #[arg(long, value_parser = values::browser(), group = "builtin", conflicts_with_all = ["command", "stdin", "xslt", "xslt_path"], hide_possible_values = true)]
    pub browser: Option<Browser>,

    /// The browser's program, such as a debug or sanitizer build
    #[arg(long, value_name = "PATH", group = "page", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub browser_path: Option<PathBuf>,

    /// An argument for the browser (repeatable)
    #[arg(long, value_name = "ARG", group = "page", allow_hyphen_values = true, hide_short_help = true)]
    pub browser_arg: Vec<String>,

    /// Show the browser's window
    #[arg(long, group = "page", hide_short_help = true)]
    pub headed: bool,

    /// Keep a console message or an uncaught exception that matches (repeatable)
    #[arg(long, value_name = "REGEX", group = "page", value_parser = checked(pattern), allow_hyphen_values = true, hide_short_help = true)]
    pub console: Vec<String>,

    /// Keep a page in which this JavaScript expression is true
    ///
    /// It is evaluated once the page has loaded and been drawn, and after --wait. A promise is awaited.
    #[arg(long, value_name = "JS", group = "page", allow_hyphen_values = true, hide_short_help = true)]
    pub when: Option<String>,

    /// Keep a page on which this JavaScript expression has another value in the browser of --against
    #[arg(long, value_name = "JS", group = "page", requires = "against", conflicts_with_all = ["when", "console", "pixels"], allow_hyphen_values = true, hide_short_help = true)]
    pub differs: Option<String>,

    /// Keep a page on which this element looks different in the browser of --against
    #[arg(long, value_name = "SELECTOR", group = "page", requires = "against", conflicts_with_all = ["when", "console"], hide_short_help = true)]
    pub pixels: Option<String>,

    /// The size of the page in CSS pixels [default: 1024x768]
    #[arg(long, value_name = "WxH", group = "page", value_parser = page::viewport, hide_short_help = true)]
    pub viewport: Option<[u32; 2]>,

    /// Keep each page open for this long after it has loaded, for a late failure
    #[arg(long, value_name = "SECONDS", group = "page", value_parser = page::wait, hide_short_help = true)]
    pub wait: Option<Duration>,

    /// Do this to the page once it has loaded (repeatable, in order)
    ///
    /// One of: click SELECTOR, hover SELECTOR, type TEXT, key NAME, scroll PIXELS, resize WxH, print,
    /// wait SECONDS. xmlmin drops the actions that the result does not need.
    #[arg(long = "do", value_name = "ACTION", group = "page", value_parser = checked(page::action), hide_short_help = true)]
    pub actions: Vec<String>,

    /// Show the page as a phone does, by default at 360x740
    #[arg(long, group = "page", hide_short_help = true)]
    pub mobile: bool,

    /// Give the page its print styles before it is judged
    #[arg(long, group = "page", conflicts_with = "wpt", hide_short_help = true)]
    pub print: bool,

    /// Set a preference of Firefox (repeatable)
    #[arg(long, value_name = "NAME=VALUE", group = "page", value_parser = checked(page::preference), hide_short_help = true)]
    pub pref: Vec<String>,

    /// Set the preferences in this prefs.js
    #[arg(long, value_name = "FILE", group = "page", value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub prefs: Option<PathBuf>,

    /// Write the result as a web-platform-tests crashtest, or as a testharness test made from --when
    #[arg(long, value_name = "FILE", group = "page", conflicts_with_all = ["console", "differs", "pixels", "actions", "anonymize"], value_hint = ValueHint::FilePath, hide_short_help = true)]
    pub wpt: Option<PathBuf>,
}
