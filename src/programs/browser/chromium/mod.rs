//! Chromium, over the DevTools protocol on a pair of pipes.

mod console;
mod input;
mod responses;
pub(super) mod switches;
mod targets;

use std::ffi::OsString;
use std::{fs, io};

use serde_json::{Value, json};

use self::console::describe;
use super::link::Link;
use super::process::{Process, Stop};
use super::recording::Response;
use super::tab::{Console, Frame, Input, Tab, World, text};
use super::{PageOptions, Setup};
use crate::Cancel;

pub(super) const PROGRAMS: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// Chromium reads commands on descriptor 3, answers on 4, and ends when they close.
const LAUNCHER: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#;

const SWITCHES: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--deny-permission-prompts",
    "--disable-popup-blocking",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // A page that is left must be gone, and a page that is shown must run at full speed.
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-breakpad",
];

/// All goes to our proxy, and what cannot use one goes nowhere.
const OFFLINE_SWITCHES: &[&str] = &[
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    // The only certificate that it meets is that of our proxy.
    "--ignore-certificate-errors",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// A process for each origin would cost a start for each run. A recorded address must keep its scheme.
/// The others only cost time.
const DISABLED_FEATURES: &str = "OriginKeyedProcessesByDefault,HttpsUpgrades,Translate,MediaRouter,OptimizationHints,WebUIOmniboxPopup,WebUIOmniboxAimPopup";

pub(super) struct Chromium {
    process: Process,
    link: Link,
    console: Console,
    last_id: u64,
    /// The tab's id, which is also that of its main frame.
    target: Value,
    session: Value,
    popups: Vec<Value>,
    /// The loads of the main frame, since the last navigation began.
    committed: Vec<Value>,
    is_loading: bool,
    /// The sessions of pop-ups, and of frames in other processes.
    documents: Vec<Value>,
    is_mobile: bool,
    responses: Vec<responses::Held>,
}

impl Chromium {
    /// Without a proxy, the network is open.
    pub fn start(setup: &Setup, proxy_port: Option<u16>, cancel: &Cancel) -> io::Result<Option<Self>> {
        let home = Process::make_home(setup)?;
        let mut arguments: Vec<OsString> = SWITCHES.iter().map(Into::into).collect();
        arguments.push(OsString::from_iter(["--user-data-dir=".as_ref(), home.path().join("profile").as_os_str()]));
        if let Some(port) = proxy_port {
            arguments.push(format!("--proxy-server=127.0.0.1:{port}").into());
            arguments.extend(OFFLINE_SWITCHES.iter().map(Into::into));
        }
        // A new frame for each document takes a quarter of a warm run. A browser that serves one run does as it ships.
        let frames = if setup.builtin.cold { "" } else { ",RenderDocument" };
        let disabled = format!("--disable-features={DISABLED_FEATURES}{frames}");
        arguments.extend((!setup.page.headed).then(|| "--headless".into()));
        if setup.page.compared.is_some() {
            // Firefox takes the system's default fonts, and both do without scroll bars. What the protocol sets for
            // these is lost with each picture that reaches below the viewport.
            let for_all_scripts = |family: &str| json!({"Zyyy": family});
            let [serif, sans, fixed] = ["serif", "sans", "monospace"].map(for_all_scripts);
            let fonts = json!({"standard": serif, "serif": serif, "sansserif": sans, "fixed": fixed});
            let folder = home.path().join("profile/Default");
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("Preferences"), json!({"webkit": {"webprefs": {"fonts": fonts}}}).to_string())?;
            arguments.push("--hide-scrollbars".into());
        }
        // Chromium refuses to start as root with its sandbox on.
        arguments.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".into()));
        let features = [&switches::XSLT[..], &[&disabled]].concat();
        arguments.extend(switches::joined(&features, &setup.page.arguments).into_iter().map(Into::into));
        let mut process = Process::start(setup, home, LAUNCHER, arguments, cancel)?;
        let link = Link::pipes(process.group.child())?;
        let (console, target, session, popups, committed, documents) = Default::default();
        let is_mobile = setup.page.mobile;
        let mut chromium = Self {
            process,
            link,
            console,
            last_id: 0,
            target,
            session,
            popups,
            committed,
            is_loading: false,
            documents,
            is_mobile,
            responses: Vec::new(),
        };
        match chromium.open_tab(&setup.page) {
            Ok(()) => Ok(Some(chromium)),
            Err(stop) => chromium.process.start_error(setup, &stop).map_or(Ok(None), Err),
        }
    }

    fn open_tab(&mut self, page: &PageOptions) -> Result<(), Stop> {
        self.call("Target.setDiscoverTargets", json!({"discover": true}))?;
        self.call("Browser.setDownloadBehavior", json!({"behavior": "deny"}))?;
        self.target = self.call("Target.createTarget", json!({"url": "about:blank"}))?["targetId"].take();
        let attach = json!({"targetId": self.target, "flatten": true});
        self.session = self.call("Target.attachToTarget", attach)?["sessionId"].take();
        for domain in ["Page", "Runtime", "Log"] {
            self.call(&format!("{domain}.enable"), json!({}))?;
        }
        self.call("Target.setAutoAttach", targets::auto_attach())?;
        // Pop-ups and shared workers belong to the browser, and frames and other workers to the tab.
        let session = self.session.clone();
        self.send_to(&session, "Target.setAutoAttach", targets::auto_attach());
        if page.mobile {
            self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true, "maxTouchPoints": 5}))?;
        }
        self.input(Input::Resize(page.viewport))
    }

    /// Sends a command to a target, or with a null `session` to the browser.
    fn send_to(&mut self, session: &Value, method: &str, parameters: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": parameters});
        if !session.is_null() {
            command["sessionId"] = session.clone();
        }
        self.link.send(&command);
        self.last_id
    }

    fn hear(&mut self, event: &str, details: &Value, session: &Value) -> Result<(), Stop> {
        match event {
            "Target.targetCrashed" => return Err(self.crash(&details["errorCode"])),
            "Target.attachedToTarget" => self.adopt(details),
            "Target.detachedFromTarget" => self.documents.retain(|session| *session != details["sessionId"]),
            "Target.targetCreated" if details["targetInfo"]["openerId"].is_string() => {
                self.popups.push(details["targetInfo"]["targetId"].clone());
            }
            "Page.javascriptDialogOpening" => {
                self.send_to(session, "Page.handleJavaScriptDialog", json!({"accept": true}));
            }
            "Page.frameNavigated" if details["frame"]["id"] == self.target => {
                self.committed.push(details["frame"]["loaderId"].clone());
                self.is_loading = true;
            }
            "Page.frameStoppedLoading" if details["frameId"] == self.target => self.is_loading = false,
            // A pop-up or a frame in another process has a load event of its own.
            "Page.loadEventFired" if !self.documents.contains(session) => self.is_loading = false,
            "Runtime.consoleAPICalled" => {
                let message = console::formatted(details["args"].as_array().map_or(&[], Vec::as_slice));
                self.console.add_call(message, &details["args"]);
            }
            "Runtime.exceptionThrown" => {
                let thrown = describe(&details["exceptionDetails"]["exception"]);
                let message = format!("{}{}", Console::UNCAUGHT, thrown.split("\n    at ").next().unwrap_or_default());
                self.console.add_thrown(message, Frame::all_in(&details["exceptionDetails"]["stackTrace"]));
            }
            // A worker's messages come through its own session too.
            "Log.entryAdded" if details["entry"]["source"] != "worker" => {
                self.console.add(format!("{} {}", text(&details["entry"]["text"]), text(&details["entry"]["url"])))
            }
            _ => {}
        }
        Ok(())
    }
}

impl Tab for Chromium {
    fn process(&mut self) -> &mut Process {
        &mut self.process
    }

    fn console(&mut self) -> &mut Console {
        &mut self.console
    }

    fn send(&mut self, method: &str, parameters: Value) -> u64 {
        let is_for_browser = ["Target.", "Browser.", "Storage."].iter().any(|domain| method.starts_with(domain));
        let session = if is_for_browser { Value::Null } else { self.session.clone() };
        self.send_to(&session, method, parameters)
    }

    fn step(&mut self) -> Result<Value, Stop> {
        let message = self.link.receive(&mut self.process)?;
        self.hear(text(&message["method"]), &message["params"], &message["sessionId"])?;
        self.record(&message);
        self.check_log()?;
        Ok(message)
    }

    fn navigate(&mut self, url: &str) -> Result<(), Stop> {
        self.committed.clear();
        let answer = self.call("Page.navigate", json!({"url": url}))?;
        if let Some(cause) = answer["errorText"].as_str() {
            return Err(Stop::Refused(format!("Page.navigate: {cause}")));
        }
        while self.is_loading || !self.committed.contains(&answer["loaderId"]) {
            self.step()?;
        }
        Ok(())
    }

    fn evaluate(&mut self, expression: &str, world: World) -> Result<String, Stop> {
        let mut parameters = json!({"expression": expression, "awaitPromise": true});
        if world == World::Isolated {
            // Without a name each call makes one more world, and every later page pays for them all.
            let world = json!({"frameId": self.target, "worldName": "xmlmin"});
            let mut made = self.call("Page.createIsolatedWorld", world)?;
            parameters["contextId"] = made["executionContextId"].take();
        }
        let answer = self.call("Runtime.evaluate", parameters)?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(Stop::Refused(describe(&details["exception"]))),
            None => Ok(text(&answer["result"]["value"]).to_owned()),
        }
    }

    fn await_frames(&mut self) -> Result<(), Stop> {
        self.await_documents()
    }

    fn input(&mut self, input: Input<'_>) -> Result<(), Stop> {
        for (method, parameters) in input::commands(input, self.is_mobile) {
            self.call(method, parameters)?;
        }
        Ok(())
    }

    fn use_print_styles(&mut self, is_on: bool) -> Result<(), Stop> {
        self.call("Emulation.setEmulatedMedia", json!({"media": if is_on { "print" } else { "" }})).map(drop)
    }

    fn screenshot(&mut self, area: Option<[u32; 4]>) -> Result<String, Stop> {
        let parameters = area.map_or(json!({}), |[x, y, width, height]| {
            json!({"clip": {"x": x, "y": y, "width": width, "height": height, "scale": 1}, "captureBeyondViewport": true})
        });
        Ok(text(&self.call("Page.captureScreenshot", parameters)?["data"]).to_owned())
    }

    fn start_recording(&mut self) -> Result<(), Stop> {
        // Asked of the browser, this covers all frames and workers.
        self.send_to(&Value::Null, "Fetch.enable", json!({"patterns": [{"requestStage": "Response"}]}));
        self.call("Browser.getVersion", json!({})).map(drop)
    }

    fn response_count(&self) -> usize {
        self.responses.len()
    }

    fn recorded(&mut self) -> Vec<Response> {
        self.responses.drain(..).map(|held| held.response).collect()
    }

    fn clear(&mut self) -> Result<(), Stop> {
        for popup in std::mem::take(&mut self.popups) {
            self.send("Target.closeTarget", json!({"targetId": popup}));
        }
        self.send("Page.resetNavigationHistory", json!({}));
        self.call("Storage.clearCookies", json!({})).map(drop)
    }
}
