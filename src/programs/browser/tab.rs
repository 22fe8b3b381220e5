//! What a visit needs of a browser's tab, whatever the protocol.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::action::Key;
use super::process::{Process, Stop};
use super::recording::Response;

/// A page that logs in a loop must not fill the memory.
const MOST_CONSOLE_BYTES: usize = 4 << 20;
/// The later frames of a stack are mostly those of a framework. Of those, only the first in each other file is kept.
const INNERMOST_FRAMES: usize = 6;
const MOST_FRAMES: usize = 12;

/// Where a script runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum World {
    /// Among the page's own globals.
    Page,
    /// On the same document, but out of the reach of the page's scripts.
    Isolated,
}

/// What comes to a page from outside. Points are in CSS pixels from the corner of the viewport.
#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Move([i32; 2]),
    Click([i32; 2]),
    Wheel {
        point: [i32; 2],
        down: i32,
    },
    /// Keys that are pressed in this order and then released.
    Keys(&'a [Key]),
    Resize([u32; 2]),
    Print,
}

/// Which site has a content process ready after a crash.
#[derive(PartialEq, Eq)]
pub(super) enum Revival {
    SameSite,
    SpareSite,
}

pub(super) trait Tab: Send {
    fn process(&mut self) -> &mut Process;

    fn console(&mut self) -> &mut Console;

    /// Sends a command, and returns its id.
    fn send(&mut self, method: &str, parameters: Value) -> u64;

    /// Takes in one message, acts on it if it is an event, and returns it. `Null` if none came.
    fn step(&mut self) -> Result<Value, Stop>;

    /// Returns once the page has loaded, or has failed to.
    fn navigate(&mut self, url: &str) -> Result<(), Stop>;

    /// The value of an expression that gives a promise of a string.
    ///
    /// # Errors
    /// [`Stop::Refused`] if it throws, or if the document goes away.
    fn evaluate(&mut self, expression: &str, world: World) -> Result<String, Stop>;

    /// Returns once each frame and pop-up has answered, so that a hang or a message in one is not missed.
    fn await_frames(&mut self) -> Result<(), Stop>;

    fn input(&mut self, input: Input<'_>) -> Result<(), Stop>;

    /// Shows the page with the styles that it has on paper, or again with those for a screen.
    fn use_print_styles(&mut self, is_on: bool) -> Result<(), Stop>;

    /// A PNG in Base64 of the viewport, or of an area of the document: its left, top, width and height.
    fn screenshot(&mut self, area: Option<[u32; 4]>) -> Result<String, Stop>;

    /// From now on, keeps every response.
    fn start_recording(&mut self) -> Result<(), Stop>;

    fn response_count(&self) -> usize;

    /// The responses that were kept, in the order in which they came.
    fn recorded(&mut self) -> Vec<Response>;

    /// Removes what a page leaves that is not tied to its origin: cookies, and windows that it opened.
    fn clear(&mut self) -> Result<(), Stop>;

    /// Makes the tab usable again after a crash, where it takes more than a navigation.
    fn revive(&mut self) -> Result<Revival, Stop> {
        Ok(Revival::SameSite)
    }

    /// Gets ready for the next crash, with an empty page of another site. Chromium has a spare process of its own.
    fn expect_crash(&mut self, _spare_url: &str) {}

    /// Sends a command, and waits for its result.
    fn call(&mut self, method: &str, parameters: Value) -> Result<Value, Stop> {
        let id = self.send(method, parameters);
        loop {
            let mut message = self.step()?;
            if message["id"] != id {
                continue;
            }
            return match message["error"]["message"].as_str().or(message["message"].as_str()) {
                Some(cause) => Err(Stop::Refused(format!("{method}: {cause}"))),
                None => Ok(message["result"].take()),
            };
        }
    }

    /// Lets the page run, and watches for a crash.
    fn idle(&mut self, time: Duration) -> Result<(), Stop> {
        let began = Instant::now();
        while began.elapsed() < time {
            self.step()?;
        }
        Ok(())
    }
}

/// A place in a script. Lines and columns count from 1.
pub(super) struct Frame {
    /// It is empty if the function has no name.
    pub function: String,
    pub address: String,
    pub line: u64,
    pub column: u64,
}

impl Frame {
    /// Reads a stack as both the DevTools protocol and BiDi have it.
    pub fn all_in(stack: &Value) -> Vec<Self> {
        let frame = |frame: &Value| {
            let [line, column] = ["lineNumber", "columnNumber"].map(|name| frame[name].as_u64());
            let [function, address] = ["functionName", "url"].map(|name| text(&frame[name]).to_owned());
            Some(Self { function, address, line: line? + 1, column: column? + 1 })
        };
        stack["callFrames"].as_array().into_iter().flatten().filter_map(frame).collect()
    }
}

/// What a page has logged or thrown.
#[derive(Default)]
pub(super) struct Console {
    pub messages: Vec<String>,
    /// Those that the page itself worded, and so should be the same in any browser.
    pub comparable: Vec<String>,
    /// The stack of each exception, by the number of its message.
    pub stacks: HashMap<usize, Vec<Frame>>,
    bytes: usize,
}

impl Console {
    /// How the message of an exception that nothing caught begins.
    pub const UNCAUGHT: &str = "Uncaught ";

    /// Adds what a method of `console` printed. Each browser describes an object in its own way.
    pub fn add_call(&mut self, message: String, arguments: &Value) {
        let is_plain =
            |argument: &Value| matches!(text(&argument["type"]), "string" | "number" | "boolean" | "undefined");
        self.add_worded(message, arguments.as_array().is_some_and(|all| all.iter().all(is_plain)));
    }

    /// The message `is_plain` if it describes no object.
    pub fn add_worded(&mut self, message: String, is_plain: bool) {
        if self.bytes <= MOST_CONSOLE_BYTES && is_plain {
            self.comparable.push(message.clone());
        }
        self.add(message);
    }

    pub fn add_thrown(&mut self, message: String, mut stack: Vec<Frame>) {
        let (mut count, mut addresses) = (0, HashSet::new());
        stack.retain(|frame| {
            count += 1;
            addresses.insert(frame.address.clone()) || count <= INNERMOST_FRAMES
        });
        stack.truncate(MOST_FRAMES);
        if self.bytes <= MOST_CONSOLE_BYTES {
            self.stacks.insert(self.messages.len(), stack);
        }
        self.add(message);
    }

    pub fn add(&mut self, message: String) {
        // Each browser has its own words after the name of an error. Firefox reports a request that was blocked, as
        // any to the network is, like an exception with no such name.
        let name = message.split(':').next().filter(|name| name.ends_with("Error") || name.ends_with("Exception"));
        if message.starts_with(Self::UNCAUGHT) && self.bytes <= MOST_CONSOLE_BYTES {
            self.comparable.extend(name.map(str::to_owned));
        }
        self.bytes += message.len() + 1;
        if self.bytes <= MOST_CONSOLE_BYTES {
            self.messages.push(message);
        }
    }
}

/// The string at some place in a message, or an empty one.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
