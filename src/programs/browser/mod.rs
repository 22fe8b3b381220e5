//! Firefox, Chromium and WebKit as programs under test.

pub(crate) mod action;
mod chromium;
pub(crate) mod compare;
mod connection;
mod firefox;
mod first_script;
pub(crate) mod headers;
pub(crate) mod layout;
mod link;
mod log;
pub(crate) mod origins;
pub(crate) mod pages;
mod process;
mod range;
pub(crate) mod recording;
pub(crate) mod replay;
pub(crate) mod reproduction;
mod server;
mod sighting;
mod stillness;
mod tab;
mod visit;
mod webdriver;
mod webkit;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use regex::bytes::Regex;

use self::action::{Action, Gesture};
use self::compare::Aspect;
pub(crate) use self::server::Requests;
use self::visit::Visitor;
use super::warm::Warm;
use super::workspace::Site;
use crate::judge::{Exit, Locate, Mode, Note, Observation, Profile, Program, Request};
use crate::programs::builtin::{BuiltinOptions, version_line};
use crate::session::Undecided;
use crate::session::{Setting, Variant};
use crate::{Cancel, Case, Format};

/// A browser that needs no script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Browser {
    /// Over WebDriver BiDi
    Firefox,
    /// Or Chrome, over the DevTools protocol
    Chromium,
    /// WebKitGTK, over WebDriver
    WebKit,
}

impl Browser {
    pub(crate) const ALL: [Self; 3] = [Self::Firefox, Self::Chromium, Self::WebKit];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Firefox => "firefox",
            Self::Chromium => "chromium",
            Self::WebKit => "webkit",
        }
    }
}

/// How a page is shown, and what about it is a failure besides a crash, a hang or an XSLT error.
#[derive(Clone, Debug)]
pub(crate) struct PageOptions {
    pub arguments: Vec<String>,
    pub headed: bool,
    /// Width and height in CSS pixels.
    pub viewport: [u32; 2],
    /// The address that opens the main file, from after the first slash, if it is not the file's own path.
    pub start: Option<String>,
    /// The page is shown as on a phone.
    pub mobile: bool,
    /// At the end of a run, the page has the styles that it has on paper.
    pub print: bool,
    /// For Firefox: the names and values of preferences.
    pub preferences: Vec<(String, serde_json::Value)>,
    /// A file that has the first of those preferences, and how many, for the printed command.
    pub preference_file: Option<(PathBuf, usize)>,
    /// The names and values of variables that the browser gets.
    pub environment: Vec<(String, String)>,
    /// What is done to the page once it has loaded.
    pub actions: Vec<Action>,
    /// How long a page stays open after it has loaded.
    pub wait: Duration,
    /// Each must match a message on the console.
    pub console: Vec<Regex>,
    /// A JavaScript expression that must be true.
    pub when: Option<String>,
    /// What is held against another browser.
    pub compared: Option<Aspect>,
    /// The user has given conditions that the judge applies, so the browser's whole log matters.
    pub has_other_conditions: bool,
    /// This browser is the reference, in which the conditions do not hold.
    pub is_reference: bool,
}

impl PageOptions {
    /// The time that each run spends in waiting on purpose.
    fn pauses(&self) -> Duration {
        self.wait + self.actions.iter().map(Action::pause).sum::<Duration>()
    }
}

/// All that it takes to start a browser and show it a page.
#[derive(Clone)]
struct Setup {
    browser: Browser,
    program: PathBuf,
    site: Site,
    builtin: BuiltinOptions,
    page: PageOptions,
    /// Set once the program has turned out to be a Firefox that needs WebTransport off to stay offline.
    is_old_firefox: Arc<AtomicBool>,
    /// WebKit's, once it has run.
    version: Arc<OnceLock<String>>,
}

impl Setup {
    /// The same without the actions that `variant` leaves out, or that `case` holds the effects of.
    fn for_run(&self, case: &Case, variant: &Variant) -> Cow<'_, Self> {
        let mut setup = Cow::Borrowed(self);
        let is_left_out =
            |&number: &usize| case.main().needs_no_actions() || variant.left_out.contains(&Setting::Action(number));
        for number in (0..self.page.actions.len()).rev().filter(is_left_out) {
            setup.to_mut().page.actions.remove(number);
        }
        setup
    }
}

pub(crate) struct BrowserProgram {
    setup: Setup,
    standards: Option<layout::Standards>,
    visitors: Warm<Visitor>,
    warned_of_unserved: Once,
}

impl BrowserProgram {
    /// # Errors
    /// If the browser is not installed, with a line that says how to get it.
    pub fn new(browser: Browser, site: &Site, builtin: BuiltinOptions, page: PageOptions) -> io::Result<Self> {
        let places = webkit::programs();
        let places: Vec<&str> = places.iter().map(String::as_str).collect();
        let (names, package) = match browser {
            Browser::Firefox => (firefox::PROGRAMS, "firefox-esr"),
            Browser::Chromium => (chromium::PROGRAMS, "chromium"),
            Browser::WebKit => (&places[..], "webkit2gtk-driver"),
        };
        let prints = page.print || page.actions.iter().any(|action| matches!(action.gesture, Gesture::Print));
        if browser == Browser::WebKit && (prints || page.mobile) {
            return Err(io::Error::other(
                "WebKit can neither print nor act as a phone: use --viewport, or another browser",
            ));
        }
        let advice = format!("install it with `apt install {package}`, or name it with --browser-path");
        let program = builtin.program(names, &advice)?;
        let visitors = Warm::new(builtin.cold);
        let standards = layout::Standards::of_input(site, &page);
        let setup = Setup {
            browser,
            program,
            site: site.clone(),
            builtin,
            page,
            is_old_firefox: Arc::default(),
            version: Arc::default(),
        };
        Ok(Self { setup, standards, visitors, warned_of_unserved: Once::new() })
    }

    /// The worker's browser or a new one. `None` if its start was cancelled.
    fn visitor(&self, case: &Case, request: &Request<'_>) -> io::Result<Option<Visitor>> {
        match self.visitors.take(request).and_then(Visitor::if_healthy) {
            None => Visitor::start(&self.setup, case, request.cancel),
            warm => Ok(warm),
        }
    }

    fn keep(&self, request: &Request<'_>, visitor: Visitor) {
        if visitor.is_reusable() {
            self.visitors.keep(request, visitor);
        }
    }

    /// Opens `case` only to see what it asks for. Also says whether the page was seen to its end.
    pub fn requests(&self, case: &Case, cancel: &Cancel) -> io::Result<(Requests, bool)> {
        // A page that hangs has asked for its files long before, and one that is cut short keeps all that it names.
        const LIMIT: Duration = Duration::from_secs(10);
        let request = Request::outside_search(Mode::Plain, LIMIT, cancel);
        let Some(mut visitor) = self.visitor(case, &request)? else { return Ok(Default::default()) };
        let is_whole = visitor.visit(&self.setup, case, &request).exit == Exit::Code(0);
        let requests = visitor.requests();
        self.keep(&request, visitor);
        Ok((requests, is_whole))
    }

    /// The page may not fail without them, and nothing else would say why.
    fn warn_of_unserved(&self, asked_for: &BTreeSet<PathBuf>) {
        let mut existing = asked_for.iter().filter(|path| self.setup.site.root.join(path).is_file());
        let Some(first) = existing.next() else { return };
        let others = match existing.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        self.warned_of_unserved.call_once(|| {
            let warning = format!(
                "The browser gets only the files being reduced, so not {}{others}; add them with --follow or --also.",
                first.display()
            );
            let _ = self.setup.builtin.notes.send(Note::Warning(warning));
        });
    }
}

impl Program for BrowserProgram {
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        if self.setup.builtin.source.is_some() && case.main().format() != Format::Xslt {
            return Err(io::Error::other(
                "--source is for a stylesheet: add a page's other files with --follow or --also".to_string(),
            ));
        }
        if let Some(objection) = self.standards.as_ref().and_then(|standards| standards.objection(case)) {
            return Ok(Observation {
                veto: Some(objection.to_owned()),
                ..Observation::new(Exit::Code(0), Duration::ZERO)
            });
        }
        let Some(mut visitor) = self.visitor(case, request)? else {
            return Ok(Observation::new(Exit::Cancelled, Duration::ZERO));
        };
        let setup = self.setup.for_run(case, request.demand.variant);
        let seen = match request.mode {
            Mode::Pictured(_) => {
                let picture = visitor.photograph(&setup, case, request);
                Observation { picture, ..Observation::new(Exit::Code(0), Duration::ZERO) }
            }
            _ => visitor.visit(&setup, case, request),
        };
        if request.is_input {
            self.warn_of_unserved(&visitor.requests().unserved);
            // More tries would each cost the whole limit.
            if seen.exit == Exit::TimedOut && seen.veto.is_some() {
                let text =
                    "the page hangs before --when or --console holds: drop them to keep the hang, or raise --timeout"
                        .to_string();
                return Err(Undecided(text).into());
            }
        }
        // The browser asks for things of its own too.
        let is_named = |origin: &String| {
            let host = origin.split("//").last().unwrap_or_default().as_bytes();
            case.files().iter().any(|file| memchr::memmem::find(file.bytes(), host).is_some())
        };
        let refused = if request.demand.is_cold { visitor.requests().refused } else { BTreeSet::new() };
        let refused_origins = refused.into_iter().filter(is_named).collect();
        let is_warm = visitor.has_served_before();
        self.keep(request, visitor);
        Ok(Observation { is_warm, refused_origins, ..seen })
    }

    fn profile(&self) -> Profile {
        let page = &self.setup.page;
        Profile {
            has_result: page.compared.is_some(),
            // A snapshot has no scripts, so it cannot show a message on the console. Nor can a crashed page be read.
            takes_snapshots: (page.when.is_some() || page.compared.is_some()) && page.console.is_empty(),
            browser_name: Some(self.setup.browser.name()),
            may_run_warm: !self.setup.builtin.cold,
            warm_process: Some("browser"),
            first_limit: Duration::from_secs(30),
            // Cuts in a script make many endless loops, and each costs the whole limit.
            limit_multiple: 2,
            ..Profile::PLAIN
        }
    }

    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String {
        reproduction::line(&self.setup.for_run(case, variant), case, locate)
    }

    fn versions(&self) -> Vec<String> {
        let mark = match self.setup.browser {
            Browser::Firefox => "Firefox ",
            Browser::Chromium => "Chrom",
            // It tells its version only to its driver.
            Browser::WebKit => {
                return self.setup.version.get().map(|it| format!("WebKitGTK {it}")).into_iter().collect();
            }
        };
        version_line(Command::new(&self.setup.program).arg("--version"), mark).into_iter().collect()
    }
}
