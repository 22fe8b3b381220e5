//! One run: a tab opens the case, is watched, and is made ready for the next.

use std::io;
use std::time::{Duration, Instant};

use serde::Deserialize;
use url::Position;

use super::chromium::Chromium;
use super::compare::{Aspect, pixels};
use super::firefox::Firefox;
use super::pages::Pages;
use super::process::{Stop, unless_refused};
use super::server::{Manner, Requests, Server};
use super::sighting::{Sighting, When};
use super::stillness::may_stay;
use super::tab::{Frame, Input, Revival, Tab, World};
use super::webkit::WebKit;
use super::{Browser, Setup, replay};
use crate::judge::differences::pictures;
use crate::judge::{Exit, Mode, Note, Observation, Picture, Request};
use crate::session::Inspection;
use crate::{Cancel, Case, Format};

/// The profile grows with each origin, and so does the browser's memory.
const MOST_VISITS: usize = 500;
/// A tab that takes longer to show an empty page is given up, with its browser.
const LEAVING_LIMIT: Duration = Duration::from_secs(10);
/// A page that is still loading but answers within this time does not hang.
const ANSWER_LIMIT: Duration = Duration::from_secs(1);
/// A document may be between two pages, or dead with the news still to come. It is asked this often.
const TRIES: usize = 15;
const PAUSE: Duration = Duration::from_millis(100);

/// Forces a layout, lets two frames be drawn, and describes the document. A document with no root
/// draws none.
const SETTLE: &str = r#"(async () => {
    const root = document.documentElement;
    root?.getBoundingClientRect();
    await new Promise(done => {
        requestAnimationFrame(() => requestAnimationFrame(done));
        setTimeout(done, root ? 500 : 0);
    });
    const isError = root?.localName == "parsererror" && root.namespaceURI.includes("mozilla.org");
    const error = isError ? root.firstChild : document.querySelector("parsererror > div");
    const isWaiting = root?.matches(".test-wait, .reftest-wait") ?? false;
    return JSON.stringify({origin: location.origin, isEmpty: !root, isWaiting, error: error?.textContent.toWellFormed()});
})()"#;

/// A test that waits may go on only once its harness says that it has been drawn.
const ANNOUNCE_DRAWING: &str = r#"for (const name of ["TestRendered", "MozReftestInvalidate"])
    document.documentElement.dispatchEvent(new Event(name, {bubbles: true}))"#;

/// A result seldom keeps its colours and text, and its picture would be blank. An outline moves nothing.
/// A page of many elements shows well enough as it is. Gives "true" if it has drawn any.
const OUTLINE_BOXES: &str = r#"(elements => {
    if (elements.length > 12) return "false";
    for (const element of elements) element.style?.setProperty("outline", "2px solid blue");
    return String(elements.length > 0);
})(document.querySelectorAll("body :not(script, style)"))"#;

/// Brings the element that a selector matches into view, and draws a line just inside its edge.
const MARK_ELEMENT: &str = r#"(selector => {
    const element = document.querySelector(selector);
    element?.scrollIntoView({block: "center", behavior: "instant"});
    element?.style?.setProperty("outline", "3px solid magenta", "important");
    element?.style?.setProperty("outline-offset", "-2px", "important");
    return "";
})"#;

/// What [`SETTLE`] finds.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    origin: String,
    pub is_empty: bool,
    /// The root has the class by which a test says that it is not done yet.
    is_waiting: bool,
    /// The text of the page that a browser shows for an error in XML or XSLT.
    pub error: Option<String>,
}

/// A browser with its tab, and its server.
pub(super) struct Visitor {
    tab: Box<dyn Tab>,
    server: Server,
    visits: usize,
    is_clean: bool,
}

impl Visitor {
    /// Starts a browser and checks that it can run the test. `None` if that was cancelled.
    pub fn start(setup: &Setup, case: &Case, cancel: &Cancel) -> io::Result<Option<Self>> {
        let server = Server::start()?;
        let tab: Option<Box<dyn Tab>> = match setup.browser {
            Browser::Firefox => Firefox::start(setup, Some(server.port), cancel)?.map(|tab| Box::new(tab) as _),
            Browser::Chromium => Chromium::start(setup, Some(server.port), cancel)?.map(|tab| Box::new(tab) as _),
            Browser::WebKit => WebKit::start(setup, server.port, cancel)?.map(|tab| Box::new(tab) as _),
        };
        let Some(tab) = tab else { return Ok(None) };
        let mut visitor = Self { tab, server, visits: 0, is_clean: true };
        match visitor.objection(setup, case) {
            Ok(None) => Ok(Some(visitor)),
            Ok(Some(objection)) => Err(io::Error::other(objection)),
            Err(stop) => visitor.tab.process().start_error(setup, &stop).map_or(Ok(None), Err),
        }
    }

    /// Why this browser cannot run the test at all.
    fn objection(&mut self, setup: &Setup, case: &Case) -> Result<Option<String>, Stop> {
        self.tab.navigate(&self.server.blank_page())?;
        // A build of WebKit may ignore the option that names its proxy. Our server then does not give it that page.
        if setup.browser == Browser::WebKit
            && self.tab.evaluate("String(document.querySelector('link')?.rel)", World::Page)? != "icon"
        {
            return Ok(Some(format!("{} does not use the proxy that keeps it offline", setup.program.display())));
        }
        if case.main().format() == Format::Xslt && self.tab.evaluate("typeof XSLTProcessor", World::Page)? != "function"
        {
            let program = setup.program.display();
            return Ok(Some(format!("{program} has no XSLT: name another build with --browser-path, or use --xslt")));
        }
        if setup.page.print && !self.has_print_styles()? {
            return Ok(Some(format!("{} cannot show print styles: name a newer build", setup.program.display())));
        }
        let Some(when) = &setup.page.when else { return Ok(None) };
        match self.tab.evaluate(&format!("typeof {}", as_function(when)), World::Page) {
            Err(Stop::Refused(cause)) => Ok(Some(format!("--when is not a JavaScript expression: {cause}"))),
            outcome => outcome.map(|_| None),
        }
    }

    /// Firefox 128 takes the command for print styles, and ignores it.
    fn has_print_styles(&mut self) -> Result<bool, Stop> {
        self.tab.use_print_styles(true)?;
        for _ in 0..TRIES {
            if self.tab.evaluate("String(matchMedia('print').matches)", World::Page)? == "true" {
                return self.tab.use_print_styles(false).map(|()| true);
            }
            self.tab.idle(PAUSE)?;
        }
        Ok(false)
    }

    /// Something that an earlier page set off may have ended the browser since.
    pub fn if_healthy(mut self) -> Option<Self> {
        (!self.tab.process().has_exited()).then_some(self)
    }

    pub fn is_reusable(&self) -> bool {
        self.is_clean && self.visits < MOST_VISITS
    }

    /// Those of the last visit.
    pub fn requests(&self) -> Requests {
        self.server.requests()
    }

    /// Puts the case on the server, and gives the address that opens it.
    fn publish(&self, setup: &Setup, case: &Case, request: &Request<'_>) -> (String, Sighting) {
        let pages = Pages::new(case, setup.builtin.source.as_deref());
        let start = match &setup.page.start {
            Some(recorded) if case.main().former_path().is_none() => recorded.clone(),
            _ => replay::address_of_page(case).map_or(pages.start.clone(), |it| it[Position::BeforePath..][1..].into()),
        };
        // The script for WebKit's console is a change to the page, so a run that looks for a crash goes without it.
        let page = &setup.page;
        let reads_console = !page.console.is_empty()
            || page.has_other_conditions
            || matches!(page.compared, Some(Aspect::ConsoleAndBoxes));
        let keeps_console = setup.browser == Browser::WebKit && reads_console;
        let origins = self.server.publish(
            case,
            pages,
            Manner { is_unguarded: request.demand.inspection == Some(Inspection::Snapshot), keeps_console },
        );
        (format!("{}/{start}", origins.own), Sighting { origins, ..Sighting::default() })
    }

    /// Returns true if its latest visit was not its first.
    pub fn has_served_before(&self) -> bool {
        self.visits > 1
    }

    pub fn visit(&mut self, setup: &Setup, case: &Case, request: &Request<'_>) -> Observation {
        let (url, mut sighting) = self.publish(setup, case, request);
        self.visits += 1;
        std::mem::take(self.tab.console());
        self.tab.process().begin(request.limit + setup.page.pauses(), request.cancel);

        let began = Instant::now();
        sighting.stop = self.watch(setup, &url, request, &mut sighting).err();
        sighting.duration = began.elapsed().saturating_sub(setup.page.pauses() + sighting.vain_wait);
        let console = std::mem::take(self.tab.console());
        let line = |it: &Frame| {
            let place = format!("{}:{}:{}", self.server.path_at(&it.address)?.display(), it.line, it.column);
            let is_named = !it.function.is_empty() && !it.function.contains(char::is_whitespace);
            Some(if is_named { format!("    at {} ({place})\n", it.function) } else { format!("    at {place}\n") })
        };
        sighting.stacks =
            console.stacks.iter().map(|(&number, all)| (number, all.iter().filter_map(line).collect())).collect();
        sighting.console = console.messages;

        // A busy content process may be picked for the next tab too, so only a new browser is safe.
        self.is_clean = matches!(sighting.stop, None | Some(Stop::ContentCrash(_)));
        if self.is_clean && (sighting.stop.is_some() || !may_stay(&setup.page, case, request)) {
            self.reset(setup, &mut sighting);
        }
        self.tab.process().log.read_available();
        sighting.log = self.tab.process().log.take();
        sighting.into_observation(setup, case)
    }

    /// The case as a run leaves it, unless it crashes or hangs.
    pub fn photograph(&mut self, setup: &Setup, case: &Case, request: &Request<'_>) -> Option<Picture> {
        let (url, mut sighting) = self.publish(setup, case, request);
        self.is_clean = false;
        self.tab.process().begin(request.limit + setup.page.pauses(), request.cancel);
        self.watch(setup, &url, request, &mut sighting).ok()?;
        let selector = if let Some(Aspect::Pixels(selector)) = &setup.page.compared { Some(&**selector) } else { None };
        let mut caption = format!("{:?}", setup.browser);
        let may_outline = setup.page.compared.is_some() && selector.is_none();
        if let Mode::Pictured(Some(marked)) = request.mode {
            self.tab.evaluate(&format!("{MARK_ELEMENT}({})", serde_json::json!(marked)), World::Isolated).ok()?;
            self.settle(&sighting.origins.own).ok()?;
            caption += ", with the element outlined in magenta";
        } else if may_outline && self.tab.evaluate(OUTLINE_BOXES, World::Isolated).ok()? == "true" {
            caption += ", with blue outlines added";
        }
        let png = pictures::trimmed(&pixels::photograph(&mut *self.tab, selector).ok()?).ok()?;
        self.reset(setup, &mut sighting);
        Some(Picture { caption, png })
    }

    /// Makes the tab ready for the next case.
    fn reset(&mut self, setup: &Setup, sighting: &mut Sighting) {
        self.leave(sighting);
        if self.is_clean && matches!(sighting.stop, Some(Stop::ContentCrash(_))) {
            self.tab.expect_crash(&self.server.spare_blank_page());
        }
        if self.is_clean && setup.page.print {
            self.is_clean = self.tab.use_print_styles(false).is_ok();
        }
        if self.is_clean && !setup.page.actions.is_empty() {
            let resets = [Input::Resize(setup.page.viewport), Input::Move([0, 0])];
            self.is_clean = resets.into_iter().all(|input| self.tab.input(input).is_ok());
        }
    }

    fn watch(&mut self, setup: &Setup, url: &str, request: &Request<'_>, sighting: &mut Sighting) -> Result<(), Stop> {
        match self.tab.navigate(url) {
            // A page may cut its own load short, by leaving for another.
            Ok(()) | Err(Stop::Refused(_)) => {}
            // Or it never ends it, as after `document.open()`.
            Err(Stop::Limit(Exit::TimedOut)) => {
                self.tab.process().deadline = Instant::now() + ANSWER_LIMIT + setup.page.pauses();
            }
            Err(stop) => return Err(stop),
        }
        sighting.document = self.settle(&sighting.origins.own)?;
        self.act(setup, request, &sighting.origins.own)?;
        if sighting.document.is_waiting {
            self.await_end_of_test(setup, sighting)?;
        }
        if !setup.page.wait.is_zero() {
            self.tab.idle(setup.page.wait)?;
            self.settle(&sighting.origins.own)?;
        }
        if setup.page.print {
            self.tab.use_print_styles(true)?;
            self.settle(&sighting.origins.own)?;
        }
        self.tab.await_frames()?;
        // This comes before the user's expressions, which may change the page.
        if request.demand.inspection == Some(Inspection::Snapshot) {
            match self.tab.evaluate(include_str!("snapshot.js"), World::Page) {
                Ok(pages) => {
                    sighting.snapshots = pages.split('\0').filter(|page| !page.is_empty()).map(str::to_owned).collect()
                }
                Err(Stop::Refused(_)) => {}
                Err(stop) => return Err(stop),
            }
        }
        if let Some(aspect) = &setup.page.compared {
            // The origin differs between the two browsers.
            self.tab
                .console()
                .comparable
                .iter_mut()
                .for_each(|line| *line = sighting.origins.shorten(line).replace(&sighting.origins.own, ""));
            sighting.view = Some(aspect.look(&mut *self.tab)?);
        }
        let Some(when) = &setup.page.when else { return Ok(()) };
        sighting.when = match self.tab.evaluate(&format!("{}()", as_function(when)), World::Page) {
            Ok(value) if value == "true" => When::True,
            Ok(value) => When::Is(value),
            Err(Stop::Refused(cause)) => When::Throws(cause),
            Err(stop) => return Err(stop),
        };
        Ok(())
    }

    /// An action that cannot be done is left out, so that an element that only it needs can go.
    fn act(&mut self, setup: &Setup, request: &Request<'_>, origin: &str) -> Result<(), Stop> {
        for action in &setup.page.actions {
            match action.perform(&mut *self.tab) {
                Ok(()) => drop(self.settle(origin)?),
                Err(Stop::Refused(cause)) if request.is_input => {
                    let _ = setup.builtin.notes.send(Note::Warning(format!("Cannot {}: {cause}.", action.words)));
                }
                Err(Stop::Refused(_)) => {}
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    /// A test that never says that it is done still answers, so it is judged as it is when its time is up.
    fn await_end_of_test(&mut self, setup: &Setup, sighting: &mut Sighting) -> Result<(), Stop> {
        unless_refused(self.tab.evaluate(ANNOUNCE_DRAWING, World::Page))?;
        let (began, deadline) = (Instant::now(), self.tab.process().deadline);
        self.tab.process().deadline += ANSWER_LIMIT;
        while sighting.document.is_waiting {
            if Instant::now() + setup.page.wait + ANSWER_LIMIT >= deadline {
                sighting.vain_wait = began.elapsed();
                break;
            }
            self.tab.idle(PAUSE)?;
            sighting.document = self.settle(&sighting.origins.own)?;
        }
        Ok(())
    }

    fn settle(&mut self, origin: &str) -> Result<Document, Stop> {
        for _ in 0..TRIES {
            match self.tab.evaluate(SETTLE, World::Isolated) {
                Ok(answer) => match serde_json::from_str::<Document>(&answer) {
                    Ok(document) if document.origin == origin => return Ok(document),
                    _ => {}
                },
                Err(Stop::Refused(_)) => {}
                Err(stop) => return Err(stop),
            }
            self.tab.idle(PAUSE)?;
        }
        Ok(Document::default())
    }

    /// Unloads the page within its own run, so that a crash in doing so is not blamed on the next.
    fn leave(&mut self, sighting: &mut Sighting) {
        const MOST_NEWS_OF_ONE_CRASH: usize = 4;
        self.tab.process().deadline = Instant::now() + LEAVING_LIMIT;
        self.is_clean = false;
        for _ in 0..MOST_NEWS_OF_ONE_CRASH {
            let revived = if matches!(sighting.stop, Some(Stop::ContentCrash(_))) { self.revive() } else { Ok(()) };
            match revived.and_then(|()| self.show_blank_page()) {
                Ok(()) => {
                    self.is_clean = !self.server.leaves_state();
                    return;
                }
                Err(stop @ (Stop::ContentCrash(_) | Stop::BrowserCrash(_) | Stop::GpuCrash(_)))
                    if sighting.stop.is_none() =>
                {
                    (sighting.stop, sighting.was_leaving) = (Some(stop), true);
                }
                Err(Stop::ContentCrash(_) | Stop::Refused(_)) => {}
                Err(Stop::BrowserCrash(_) | Stop::GpuCrash(_) | Stop::Limit(_)) => return,
            }
        }
    }

    fn revive(&mut self) -> Result<(), Stop> {
        if self.tab.revive()? == Revival::SpareSite {
            self.server.swap_sites();
        }
        Ok(())
    }

    fn show_blank_page(&mut self) -> Result<(), Stop> {
        let of_case = self.server.blank_page_of_case();
        let blank_page = of_case.clone().unwrap_or_else(|| self.server.blank_page());
        self.tab.navigate(&blank_page)?;
        if of_case.is_some() {
            self.tab.evaluate(include_str!("forget.js"), World::Page)?;
        }
        self.tab.clear()?;
        // The page may have sent the tab elsewhere at the last moment.
        let address = self.tab.evaluate("location.href", World::Page)?;
        if address == blank_page { Ok(()) } else { Err(Stop::Refused(address)) }
    }
}

/// A function that gives a promise of "true", or else of the value. The expression may end in a comment.
fn as_function(expression: &str) -> String {
    let expression = expression.trim_end_matches([';', ' ', '\n']);
    format!("(async () => (value => value ? 'true' : value === '' ? '\"\"' : `${{value}}`)(await (\n{expression}\n)))")
}
