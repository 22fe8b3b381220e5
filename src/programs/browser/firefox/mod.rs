//! Firefox, over WebDriver BiDi on a loopback socket.

pub(super) mod preferences;
mod responses;
mod spare;

use std::ffi::OsString;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde_json::{Value, json};

use super::link::Link;
use super::process::{Process, Stop, unless_refused};
use super::recording::Response;
use super::tab::{Console, Frame, Input, Revival, Tab, World, text};
use super::{Setup, log, webdriver};
use crate::Cancel;
use crate::judge::Exit;
use crate::judge::signal;

pub(super) const PROGRAMS: &[&str] = &["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"];

/// Firefox would outlive an xmlmin that is killed, so a shell waits for our end of a pipe to close.
const LAUNCHER: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$0" "$@" 3<&- </dev/null >&2"#;

const LOWEST_VERSION: u32 = 128;
/// The first that is known to keep WebTransport from going round the proxy, as it does in 128.
const FIRST_TIGHT_VERSION: u32 = 153;

/// How long after a tab's crash the log may take to name the signal.
const LOG_DELAY: Duration = Duration::from_secs(2);
const RESIZING_TIME: Duration = Duration::from_millis(300);

pub(super) struct Firefox {
    process: Process,
    link: Link,
    console: Console,
    last_id: u64,
    /// The major version.
    version: u32,
    viewport: [u32; 2],
    context: Value,
    spare: spare::Spare,
    popups: Vec<Value>,
    /// The frames and pop-ups of the current page.
    documents: Vec<Value>,
    is_mobile: bool,
    /// The events that told of responses, while recording.
    responses: Vec<Value>,
}

impl Firefox {
    /// Without a proxy, the network is open.
    pub fn start(setup: &Setup, proxy_port: Option<u16>, cancel: &Cancel) -> io::Result<Option<Self>> {
        // Preferences are read at the start, and only a running Firefox tells its version.
        let was_known_as_old = setup.is_old_firefox.load(Ordering::Relaxed);
        let Some(firefox) = Self::launch(setup, proxy_port, cancel)? else { return Ok(None) };
        if firefox.version < FIRST_TIGHT_VERSION && proxy_port.is_some() && !was_known_as_old {
            drop(firefox);
            setup.is_old_firefox.store(true, Ordering::Relaxed);
            return Self::launch(setup, proxy_port, cancel);
        }
        Ok(Some(firefox))
    }

    fn launch(setup: &Setup, proxy_port: Option<u16>, cancel: &Cancel) -> io::Result<Option<Self>> {
        let home = Process::make_home(setup)?;
        let profile = home.path().join("profile");
        fs::create_dir(&profile)?;
        fs::write(profile.join("user.js"), preferences::user_js(setup, proxy_port))?;

        let mut arguments: Vec<OsString> =
            ["--no-remote", "--remote-debugging-port", "0", "--profile"].map(Into::into).into();
        arguments.push(profile.into());
        arguments.extend(setup.page.print.then(|| "--remote-allow-system-access".into()));
        arguments.extend((!setup.page.headed).then(|| "--headless".into()));
        arguments.extend(setup.page.arguments.iter().map(Into::into));
        let mut process = Process::start(setup, home, LAUNCHER, arguments, cancel)?;
        let link = match connect(&mut process) {
            Ok(link) => link,
            Err(stop) => return process.start_error(setup, &stop).map_or(Ok(None), Err),
        };
        let (console, context, popups, documents) = Default::default();
        let (viewport, is_mobile) = (setup.page.viewport, setup.page.mobile);
        let mut firefox = Self {
            process,
            link,
            console,
            last_id: 0,
            version: 0,
            viewport,
            context,
            spare: spare::Spare::default(),
            popups,
            documents,
            is_mobile,
            responses: Vec::new(),
        };
        match firefox.open_session(proxy_port.is_some()) {
            Ok(()) => Ok(Some(firefox)),
            Err(stop) => firefox.process.start_error(setup, &stop).map_or(Ok(None), Err),
        }
    }

    /// Offline, the only certificate that it meets is that of our proxy.
    fn open_session(&mut self, is_offline: bool) -> Result<(), Stop> {
        let wishes = json!({"capabilities": {"alwaysMatch": {"unhandledPromptBehavior": "accept", "acceptInsecureCerts": is_offline}}});
        let session = self.call("session.new", wishes)?;
        let version = text(&session["capabilities"]["browserVersion"]);
        self.version = version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default();
        if self.version < LOWEST_VERSION {
            return Err(Stop::Refused(format!("it is Firefox {version}, and xmlmin needs {LOWEST_VERSION} or later")));
        }
        self.open_tab()?;
        self.subscribe(&["log.entryAdded", "browsingContext.contextCreated"])?;
        if unless_refused(self.subscribe(&["browsingContext.navigationCommitted"]))?.is_none() {
            // Firefox 128 lacks that event, and leaves dialogs open whatever the session asks for.
            self.subscribe(&["browsingContext.navigationStarted", "browsingContext.userPromptOpened"])?;
        }
        Ok(())
    }

    fn subscribe(&mut self, events: &[&str]) -> Result<(), Stop> {
        self.call("session.subscribe", json!({"events": events})).map(drop)
    }

    fn open_tab(&mut self) -> Result<(), Stop> {
        self.context = self.call("browsingContext.create", json!({"type": "tab"}))?["context"].take();
        self.input(Input::Resize(self.viewport))
    }

    fn hear(&mut self, event: &str, details: &Value) -> Result<(), Stop> {
        match event {
            "browsingContext.navigationCommitted" | "browsingContext.navigationStarted"
                if details["context"] == self.context && text(&details["url"]).starts_with("about:tabcrashed") =>
            {
                let began = Instant::now();
                while log::child_exits(self.process.log.bytes()).is_empty() && began.elapsed() < LOG_DELAY {
                    self.process.wait(None)?;
                    self.process.log.read_available();
                }
                return Err(Stop::ContentCrash(log::child_exits(self.process.log.bytes()).pop()));
            }
            "browsingContext.contextCreated"
                if details["parent"].is_null() && details["originalOpener"].is_string() =>
            {
                self.popups.push(details["context"].clone());
                self.documents.push(details["context"].clone());
            }
            "browsingContext.contextCreated" if details["parent"].is_string() => {
                self.documents.push(details["context"].clone())
            }
            "browsingContext.userPromptOpened" => {
                self.send("browsingContext.handleUserPrompt", json!({"context": details["context"], "accept": true}));
            }
            "network.responseCompleted" => self.responses.push(details.clone()),
            "log.entryAdded" if details["type"] == "console" => {
                self.console.add_call(text(&details["text"]).to_owned(), &details["args"]);
            }
            "log.entryAdded" => {
                let is_thrown = details["type"] == "javascript" && details["level"] == "error";
                let message = text(&details["text"]);
                let message = message.strip_prefix("uncaught exception: ").filter(|_| is_thrown).unwrap_or(message);
                let start = if is_thrown { Console::UNCAUGHT } else { "" };
                self.console.add_thrown(format!("{start}{message}"), Frame::all_in(&details["stackTrace"]));
            }
            _ => {}
        }
        Ok(())
    }

    /// The log tells of a crash sooner than any event, and also of one in a frame or a helper process.
    fn check_log(&mut self) -> Result<(), Stop> {
        let lines = self.process.new_log_lines();
        // Firefox itself ends spare processes, with other signals.
        let is_crash = |exit: &Exit| matches!(*exit, Exit::Signal(number) if signal::is_crash(number));
        log::child_exits(lines).into_iter().find(is_crash).map_or(Ok(()), |exit| Err(Stop::ContentCrash(Some(exit))))
    }
}

impl Tab for Firefox {
    fn process(&mut self) -> &mut Process {
        &mut self.process
    }

    fn console(&mut self) -> &mut Console {
        &mut self.console
    }

    fn send(&mut self, method: &str, parameters: Value) -> u64 {
        self.last_id += 1;
        self.link.send(&json!({"id": self.last_id, "method": method, "params": parameters}));
        self.last_id
    }

    fn step(&mut self) -> Result<Value, Stop> {
        let message = self.link.receive(&mut self.process)?;
        self.advance_spare(&message);
        self.check_log()?;
        self.hear(text(&message["method"]), &message["params"])?;
        Ok(message)
    }

    fn navigate(&mut self, url: &str) -> Result<(), Stop> {
        self.documents.clear();
        self.call("browsingContext.navigate", json!({"context": self.context, "url": url, "wait": "complete"}))
            .map(drop)
    }

    fn evaluate(&mut self, expression: &str, world: World) -> Result<String, Stop> {
        let mut target = json!({"context": self.context});
        if world == World::Isolated {
            target["sandbox"] = "xmlmin".into();
        }
        let answer =
            self.call("script.evaluate", json!({"expression": expression, "target": target, "awaitPromise": true}))?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(Stop::Refused(text(&details["text"]).to_owned())),
            None => Ok(text(&answer["result"]["value"]).to_owned()),
        }
    }

    fn await_frames(&mut self) -> Result<(), Stop> {
        for context in std::mem::take(&mut self.documents) {
            let question = json!({"expression": "0", "target": {"context": context}, "awaitPromise": false});
            unless_refused(self.call("script.evaluate", question))?;
        }
        Ok(())
    }

    fn input(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let (method, mut parameters) = match (input, webdriver::actions(input, self.is_mobile)) {
            (_, Some(actions)) => ("input.performActions", actions),
            (Input::Resize([width, height]), None) => {
                ("browsingContext.setViewport", json!({"viewport": {"width": width, "height": height}}))
            }
            (_, None) => ("browsingContext.print", json!({})),
        };
        parameters["context"] = self.context.clone();
        if self.is_mobile && matches!(input, Input::Resize(_)) {
            // Firefox answers once the page is that wide, which a phone's page need never be.
            self.send(method, parameters);
            return self.idle(RESIZING_TIME);
        }
        self.call(method, parameters).map(drop)
    }

    /// BiDi has no command for this, so the browser's own window is asked to do what its developer tools do.
    fn use_print_styles(&mut self, is_on: bool) -> Result<(), Stop> {
        let windows = self.call("browsingContext.getTree", json!({"moz:scope": "chrome"}))?;
        let medium = if is_on { "print" } else { "" };
        let expression = format!("for (const it of gBrowser.browsers) it.browsingContext.mediumOverride = '{medium}'");
        let target = json!({"context": windows["contexts"][0]["context"]});
        self.call("script.evaluate", json!({"expression": expression, "target": target, "awaitPromise": false}))
            .map(drop)
    }

    fn screenshot(&mut self, area: Option<[u32; 4]>) -> Result<String, Stop> {
        let mut parameters = area.map_or(json!({}), |[x, y, width, height]| {
            json!({"origin": "document", "clip": {"type": "box", "x": x, "y": y, "width": width, "height": height}})
        });
        parameters["context"] = self.context.clone();
        Ok(text(&self.call("browsingContext.captureScreenshot", parameters)?["data"]).to_owned())
    }

    fn start_recording(&mut self) -> Result<(), Stop> {
        self.collect_responses()
    }

    fn response_count(&self) -> usize {
        self.responses.len()
    }

    fn recorded(&mut self) -> Vec<Response> {
        let mut events = std::mem::take(&mut self.responses);
        // A page may end after what it loads.
        events.sort_by_key(|event| event["navigation"].is_null());
        events.iter().map(|completed| self.response(completed)).collect()
    }

    /// A navigation would race with the one to Firefox's crash page, and might never be answered.
    fn revive(&mut self) -> Result<Revival, Stop> {
        let crashed = self.context.take();
        self.popups.extend(Some(crashed).filter(|context| !context.is_null()));
        let Some(spare) = self.take_spare()? else { return self.open_tab().map(|()| Revival::SameSite) };
        self.context = spare;
        self.call("browsingContext.activate", json!({"context": self.context}))?;
        self.input(Input::Resize(self.viewport)).map(|()| Revival::SpareSite)
    }

    fn expect_crash(&mut self, spare_url: &str) {
        self.open_spare(spare_url);
    }

    fn clear(&mut self) -> Result<(), Stop> {
        for popup in std::mem::take(&mut self.popups) {
            self.send("browsingContext.close", json!({"context": popup}));
        }
        self.call("storage.deleteCookies", json!({})).map(drop)
    }
}

/// Firefox chooses a port, and writes it into the profile.
fn connect(process: &mut Process) -> Result<Link, Stop> {
    let file = process.home.path().join("profile/WebDriverBiDiServer.json");
    loop {
        let server: Option<Value> = fs::read(&file).ok().and_then(|text| serde_json::from_slice(&text).ok());
        if let Some(port) = server.and_then(|server| u16::try_from(server["ws_port"].as_u64()?).ok()) {
            return Ok(Link::socket(port, "/session")?);
        } else if process.has_exited() {
            return Err(process.crash());
        }
        process.wait(None)?;
        process.check()?;
    }
}
