//! WebKitGTK, over WebDriver on a loopback socket. That protocol has no events, so each command is a connection.

mod area;
mod launch;

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::fd::AsFd;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use self::launch::programs;
use super::Setup;
use super::process::{Process, Stop, unless_refused};
use super::recording::Response;
use super::tab::{Console, Frame, Input, Revival, Tab, World, text};
use super::webdriver;
use crate::Cancel;
use crate::judge::Exit;

/// The script that keeps a page's messages, and the path at which every origin has it.
pub(super) const CONSOLE_SCRIPT: &str = include_str!("console.js");

/// A page learns of its window's new size a moment later. It is asked this often.
const RESIZING_TRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(25);

/// What [`CONSOLE_SCRIPT`] has kept.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    text: String,
    is_plain: bool,
    stack: String,
}

pub(super) struct WebKit {
    process: Process,
    port: u16,
    /// The start of the path of each command, once there is a session.
    session: String,
    window: Value,
    console: Console,
    last_id: u64,
    last_command: (String, Value),
    /// The connection of the last command, and what has come of its answer.
    pending: Option<(TcpStream, Vec<u8>)>,
}

impl WebKit {
    pub fn start(setup: &Setup, proxy_port: u16, cancel: &Cancel) -> io::Result<Option<Self>> {
        let (process, port) = launch::driver(setup, cancel)?;
        let (session, window, console, last_command) = Default::default();
        let mut webkit = Self { process, port, session, window, console, last_id: 0, last_command, pending: None };
        match webkit.open_session(setup, proxy_port) {
            Ok(()) => Ok(Some(webkit)),
            Err(stop) => webkit.process.start_error(setup, &stop).map_or(Ok(None), Err),
        }
    }

    fn open_session(&mut self, setup: &Setup, proxy_port: u16) -> Result<(), Stop> {
        while TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_err() {
            self.step()?;
        }
        let session = self.call("POST /session", launch::capabilities(setup, proxy_port))?;
        self.session = format!("/session/{}", text(&session["sessionId"]));
        setup.version.get_or_init(|| text(&session["capabilities"]["browserVersion"]).to_owned());
        self.window = self.call("GET /window", Value::Null)?;
        self.input(Input::Resize(setup.page.viewport))
    }

    fn execute(&mut self, body: &str, arguments: Value) -> Result<Value, Stop> {
        self.call("POST /execute/sync", json!({"script": body, "args": arguments}))
    }

    fn resize(&mut self, wanted: [u32; 2]) -> Result<(), Stop> {
        const SIZES: &str = "return [innerWidth, innerHeight, outerWidth, outerHeight]";
        for _ in 0..RESIZING_TRIES {
            let sizes: [i64; 4] = serde_json::from_value(self.execute(SIZES, json!([]))?).unwrap_or_default();
            if sizes[..2] == wanted.map(i64::from) {
                return Ok(());
            }
            let [width, height] = [0, 1].map(|side| i64::from(wanted[side]) + (sizes[side + 2] - sizes[side]).max(0));
            self.call("POST /window/rect", json!({"width": width, "height": height}))?;
            self.idle(PAUSE)?;
        }
        Err(Stop::Refused(format!("its window cannot have a viewport of {}x{}", wanted[0], wanted[1])))
    }

    /// Takes over what the page has logged so far.
    fn collect_messages(&mut self) -> Result<(), Stop> {
        let taken = self.execute("return globalThis[Symbol.for('xmlmin')]?.splice(0) ?? []", json!([]));
        let messages: Vec<Message> =
            serde_json::from_value(unless_refused(taken)?.unwrap_or_default()).unwrap_or_default();
        for Message { text, is_plain, stack } in messages {
            match text.starts_with(Console::UNCAUGHT) {
                true => self.console.add_thrown(text, stack.lines().filter_map(frame).collect()),
                false => self.console.add_worded(text, is_plain),
            }
        }
        Ok(())
    }

    /// Accepts dialogs until no more come, and sends the last command again under its id.
    ///
    /// The driver could accept one itself, but its command would then wait for ever behind the next.
    fn repeat_after_dialogs(&mut self) -> Result<(), Stop> {
        let (id, (method, parameters)) = (self.last_id, self.last_command.clone());
        while unless_refused(self.call("POST /alert/accept", json!({})))?.is_some() {
            self.idle(PAUSE)?;
        }
        self.send(&method, parameters);
        self.last_id = id;
        Ok(())
    }

    /// The body of the answer to the last command, once all of it has come.
    fn answer(&mut self) -> Result<Option<Value>, Stop> {
        let Some((stream, bytes)) = &mut self.pending else { return Ok(self.process.wait(None).map(|()| None)?) };
        match stream.read_to_end(bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                Ok(self.process.wait(Some(stream.as_fd())).map(|()| None)?)
            }
            _ => {
                let start = memchr::memmem::find(bytes, b"\r\n\r\n").map_or(0, |end| end + 4);
                let body = serde_json::from_slice(&bytes[start..]).unwrap_or_default();
                self.pending = None;
                Ok(Some(body))
            }
        }
    }
}

/// Reads a line such as `name@http://host/a.js:3:14`.
fn frame(line: &str) -> Option<Frame> {
    let (function, place) = line.split_once('@')?;
    let (rest, column) = place.rsplit_once(':')?;
    let (address, line) = rest.rsplit_once(':')?;
    Some(Frame {
        function: function.to_owned(),
        address: address.to_owned(),
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    })
}

impl Tab for WebKit {
    fn process(&mut self) -> &mut Process {
        &mut self.process
    }

    fn console(&mut self) -> &mut Console {
        &mut self.console
    }

    /// `method` is one of HTTP and a path within the session.
    fn send(&mut self, method: &str, parameters: Value) -> u64 {
        let (verb, path) = method.split_once(' ').unwrap_or_default();
        let (session, body) =
            (&self.session, if parameters.is_null() { String::new() } else { parameters.to_string() });
        let request = format!(
            "{verb} {session}{path} HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let sent = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).and_then(|mut stream| {
            stream.write_all(request.as_bytes())?;
            stream.set_nonblocking(true).map(|()| stream)
        });
        // If the driver has gone, the next step tells.
        self.pending = sent.ok().map(|stream| (stream, Vec::new()));
        self.last_command = (method.to_owned(), parameters);
        self.last_id += 1;
        self.last_id
    }

    fn step(&mut self) -> Result<Value, Stop> {
        self.process.check()?;
        if self.process.has_exited() {
            return Err(self.process.crash());
        }
        let Some(mut answer) = self.answer()? else { return Ok(Value::Null) };
        let value = answer["value"].take();
        match value["error"].as_str() {
            // WebKit does not tell how a process ended. If its log says nothing either, the browser itself is gone.
            Some("invalid session id") => {
                self.process.wait(None)?;
                self.process.log.read_available();
                let is_content = memchr::memmem::find(self.process.log.bytes(), b"WebProcess CRASHED").is_some();
                Err(if is_content {
                    Stop::ContentCrash(Some(Exit::Code(0)))
                } else {
                    Stop::BrowserCrash(Exit::Code(0))
                })
            }
            Some("unexpected alert open") => self.repeat_after_dialogs().map(|()| Value::Null),
            Some(error) => Ok(
                json!({"id": self.last_id, "message": value["message"].as_str().filter(|it| !it.is_empty()).unwrap_or(error)}),
            ),
            None => Ok(json!({"id": self.last_id, "result": value})),
        }
    }

    fn navigate(&mut self, url: &str) -> Result<(), Stop> {
        self.call("POST /url", json!({"url": url})).map(drop)
    }

    /// WebDriver has only the page's world.
    fn evaluate(&mut self, expression: &str, _: World) -> Result<String, Stop> {
        self.collect_messages()?;
        let expression = expression.trim_end().trim_end_matches(';');
        match self.execute(&format!("return Promise.resolve((\n{expression}\n))"), json!([])) {
            Err(Stop::Refused(cause)) => Err(Stop::Refused(cause.replacen("POST /execute/sync: ", "", 1))),
            outcome => outcome.map(|value| text(&value).to_owned()),
        }
    }

    /// All frames share the page's process, so they have answered when it has.
    fn await_frames(&mut self) -> Result<(), Stop> {
        self.collect_messages()
    }

    fn input(&mut self, input: Input<'_>) -> Result<(), Stop> {
        match (input, webdriver::actions(input, false)) {
            (_, Some(actions)) => self.call("POST /actions", actions).map(drop),
            (Input::Resize(size), None) => self.resize(size),
            (_, None) => Err(Stop::Refused("WebKit cannot print".to_owned())),
        }
    }

    fn use_print_styles(&mut self, _: bool) -> Result<(), Stop> {
        Err(Stop::Refused("WebKit cannot print".to_owned()))
    }

    fn screenshot(&mut self, area: Option<[u32; 4]>) -> Result<String, Stop> {
        match area {
            Some(area) => Ok(data_encoding::BASE64.encode(&area::picture(self, area.map(|length| length as usize))?)),
            None => Ok(text(&self.call("GET /screenshot", Value::Null)?).to_owned()),
        }
    }

    fn start_recording(&mut self) -> Result<(), Stop> {
        Err(Stop::Refused("WebKit cannot record".to_owned()))
    }

    fn response_count(&self) -> usize {
        0
    }

    fn recorded(&mut self) -> Vec<Response> {
        Vec::new()
    }

    fn clear(&mut self) -> Result<(), Stop> {
        // Closing a pop-up may end the session, so a browser that has one is given up.
        if self.call("GET /window/handles", Value::Null)? != json!([self.window]) {
            return Err(Stop::Limit(Exit::Cancelled));
        }
        self.call("DELETE /cookie", Value::Null).map(drop)
    }

    /// A crash ends the session, so the next run needs a new browser.
    fn revive(&mut self) -> Result<Revival, Stop> {
        Err(Stop::Limit(Exit::Cancelled))
    }
}
