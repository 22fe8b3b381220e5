//! Firefox and Chromium as back ends.

pub(crate) mod action;
mod chromium;
pub(crate) mod compare;
mod firefox;
pub(crate) mod headers;
pub(crate) mod layout;
mod link;
mod log;
pub(crate) mod origins;
pub(crate) mod pages;
mod process;
mod range;
pub(crate) mod recording;
mod reproduction;
mod server;
mod sighting;
mod tab;
mod visit;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use regex::bytes::Regex;

use self::action::Action;
use self::compare::Aspect;
pub(crate) use self::server::Requests;
use self::visit::Visitor;
use super::backend::{Backend, Exit, Note, Observation, Picture};
use super::engine::{EngineOptions, version_line};
use super::judge::Undecided;
use super::setting::Setting::{BrowserPath, Console, MoreFiles, Source, Timeout, When};
use super::warm::Warm;
use super::workspace::Site;
use crate::{Cancel, Case, Format, Purpose, Trial};

/// Width and height in CSS pixels.
pub(crate) const DEFAULT_VIEWPORT: [u32; 2] = [1024, 768];

/// A browser that needs no script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Browser {
    /// Over WebDriver BiDi
    Firefox,
    /// Or Chrome, over the DevTools protocol
    Chromium,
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
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            headed: false,
            viewport: DEFAULT_VIEWPORT,
            start: None,
            mobile: false,
            preferences: Vec::new(),
            preference_file: None,
            environment: Vec::new(),
            actions: Vec::new(),
            wait: Duration::ZERO,
            console: Vec::new(),
            when: None,
            compared: None,
            has_other_conditions: false,
        }
    }
}

impl PageOptions {
    /// The time that each run spends in waiting on purpose.
    fn pauses(&self) -> Duration {
        self.wait + self.actions.iter().map(Action::pause).sum::<Duration>()
    }
}

/// All that it takes to start a browser and show it a page.
struct Setup {
    browser: Browser,
    program: PathBuf,
    site: Site,
    engine: EngineOptions,
    page: PageOptions,
    /// Set once the program has turned out to be a Firefox that needs WebTransport off to stay offline.
    is_old_firefox: AtomicBool,
}

pub(crate) struct BrowserBackend {
    setup: Setup,
    standards: Option<layout::Standards>,
    visitors: Warm<Visitor>,
    warned_of_unserved: Once,
}

impl BrowserBackend {
    /// # Errors
    /// If the browser is not installed, with a line that says how to get it.
    pub fn new(browser: Browser, site: &Site, engine: EngineOptions, page: PageOptions) -> io::Result<Self> {
        let (names, package) = match browser {
            Browser::Firefox => (firefox::PROGRAMS, "firefox-esr"),
            Browser::Chromium => (chromium::PROGRAMS, "chromium"),
        };
        let advice = format!("install it with `apt install {package}`, or name it with {BrowserPath}");
        let program = engine.program(names, &advice)?;
        let visitors = Warm::new("browser", engine.cold, engine.notes.clone());
        let standards = layout::Standards::of_input(site, &page);
        let setup = Setup { browser, program, site: site.clone(), engine, page, is_old_firefox: false.into() };
        Ok(Self { setup, standards, visitors, warned_of_unserved: Once::new() })
    }

    /// The worker's browser or a new one. `None` if its start was cancelled.
    fn visitor(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Option<Visitor>> {
        match self.visitors.take(trial).and_then(Visitor::if_healthy) {
            None => Visitor::start(&self.setup, case, trial.cancel),
            warm => Ok(warm),
        }
    }

    /// Opens `case` only to see what it asks for. Also says whether the page was seen to its end.
    pub fn requests(&self, case: &Case, cancel: &Cancel) -> io::Result<(Requests, bool)> {
        // A page that hangs has asked for its files long before, and one that is cut short keeps all that it names.
        const LIMIT: Duration = Duration::from_secs(10);
        let trial = Trial::new(Purpose::Candidate, 0, cancel);
        let Some(mut visitor) = self.visitor(case, &trial)? else { return Ok(Default::default()) };
        let is_whole = visitor.visit(&self.setup, case, &trial, LIMIT).exit == Exit::Code(0);
        let requests = visitor.requests();
        if visitor.is_reusable() {
            self.visitors.keep(&trial, visitor);
        }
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
                "The browser gets only the files being reduced, so not {}{others}; add them with {MoreFiles}.",
                first.display()
            );
            let _ = self.setup.engine.notes.send(Note::Warning(warning));
        });
    }
}

impl Backend for BrowserBackend {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        if self.setup.engine.source.is_some() && case.main().format() != Format::Xslt {
            return Err(io::Error::other(format!(
                "{Source} is for a stylesheet: add a page's other files with {MoreFiles}"
            )));
        }
        if let Some(objection) = self.standards.as_ref().and_then(|standards| standards.objection(case)) {
            return Ok(Observation {
                veto: Some(objection.to_owned()),
                ..Observation::new(Exit::Code(0), Duration::ZERO)
            });
        }
        let Some(mut visitor) = self.visitor(case, trial)? else {
            return Ok(Observation::new(Exit::Cancelled, Duration::ZERO));
        };
        let seen = visitor.visit(&self.setup, case, trial, limit);
        if trial.purpose == Purpose::Input {
            self.warn_of_unserved(&visitor.requests().unserved);
            // More tries would each cost the whole limit.
            if seen.exit == Exit::TimedOut && seen.veto.is_some() {
                let text = format!(
                    "the page hangs before {When} or {Console} holds: drop them to keep the hang, or raise {Timeout}"
                );
                return Err(io::Error::other(Undecided(text)));
            }
        }
        if visitor.is_reusable() {
            self.visitors.keep(trial, visitor);
        }
        Ok(seen)
    }

    fn judged(&self, purpose: Purpose, shows: bool) {
        self.visitors.judged(purpose, shows);
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        reproduction::line(&self.setup, case, locate)
    }

    fn prints_result(&self) -> bool {
        self.setup.page.compared.is_some()
    }

    fn browser_name(&self) -> Option<&'static str> {
        Some(if self.setup.browser == Browser::Firefox { "firefox" } else { "chromium" })
    }

    fn pictures(&self, case: &Case) -> io::Result<Vec<Picture>> {
        let cancel = Cancel::new();
        let visitor = self.visitor(case, &Trial::new(Purpose::Candidate, 0, &cancel))?;
        let png = visitor.and_then(|visitor| visitor.photograph(&self.setup, case, &cancel));
        let caption = format!("In {}", self.browser_name().unwrap_or_default());
        Ok(Vec::from_iter(png.map(|png| Picture { caption, png })))
    }

    /// A page that crashes or hangs cannot be read, and what a script logs goes with the script.
    fn takes_snapshots(&self) -> bool {
        let page = &self.setup.page;
        (page.when.is_some() || page.compared.is_some()) && page.console.is_empty()
    }

    fn first_limit(&self) -> Duration {
        Duration::from_secs(30)
    }

    /// Cuts in a script make many endless loops, and each costs the whole limit.
    fn limit_multiple(&self) -> u32 {
        2
    }

    fn versions(&self) -> Vec<String> {
        let mark = if self.setup.browser == Browser::Firefox { "Firefox " } else { "Chrom" };
        version_line(Command::new(&self.setup.program).arg("--version"), mark).into_iter().collect()
    }
}
