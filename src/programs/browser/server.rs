//! The browser's proxy for everything. It serves the current case and refuses the rest, which is
//! what keeps a page off the network.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use percent_encoding::percent_decode_str;

use super::connection::{self, Reply, Request};
use super::origins::{OWN_ORIGIN, Origins};
use super::pages::{self, Page, Pages};
use super::replay::{self, Replay};
use super::{first_script, range, webkit};
use crate::Case;
use crate::programs::lock;

/// Each run has its own host under the first of these, and so its own storage, cache and service workers.
/// One site for all lets the browser keep its content process, and `localhost` counts as secure.
/// The second has another process, which outlives a crash of the first.
const SITES: [&str; 2] = ["case.localhost", "spare.localhost"];
/// Where the tab rests between runs. A window's name would last from page to page.
const BLANK_PAGE: &[u8] = b"<!doctype html><link rel=icon href=data:,><script>name = ''</script>";
/// A page that keeps reloading itself would never answer us. After this many loads it is told to stay as it is.
const MOST_LOADS: usize = 4;
/// A page may make up any number of hosts.
const MOST_REFUSED: usize = 100;
/// Where a recorded origin has that page.
const BLANK_PATH: &str = "/.xmlmin-blank";

const ALLOW_ORIGIN: &str = "Access-Control-Allow-Origin";
/// A browser would otherwise remember the answer to a preflight into the next run.
const MAX_AGE: &str = "Access-Control-Max-Age";

/// How a case is served.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// For a snapshot: with no policies and open to every origin, so that a script can read all style sheets.
    pub is_unguarded: bool,
    /// Each page gets the script that keeps its messages.
    pub keeps_console: bool,
}

impl Manner {
    /// The script that each page runs first. It is empty if none is needed.
    fn first_script(self) -> String {
        let console = if self.keeps_console { webkit::CONSOLE_SCRIPT } else { "" };
        let sheets = if self.is_unguarded { include_str!("sheets.js") } else { "" };
        [console, sheets].concat()
    }
}

pub(super) struct Server {
    pub port: u16,
    sites: [&'static str; 2],
    state: Arc<Mutex<State>>,
}

/// What the browser has asked for, by paths in the case.
#[derive(Clone, Default)]
pub(crate) struct Requests {
    pub served: BTreeSet<PathBuf>,
    /// The case does not have these.
    pub unserved: BTreeSet<PathBuf>,
    /// The origins that are not the case's. For `https`, the browser does not tell us more of an address.
    pub refused: BTreeSet<String>,
}

#[derive(Default)]
struct State {
    origins: Origins,
    files: Option<(Pages, Replay)>,
    manner: Manner,
    /// Some file is at a recorded origin, which anyone could guess.
    is_recorded: bool,
    /// The page itself is.
    has_recorded_origin: bool,
    requests: Requests,
    /// The path in the case of each file that was served, by its address.
    addresses: HashMap<String, PathBuf>,
    leaves_state: bool,
    /// How often a tab has asked for a page of the current case.
    loads: usize,
    is_closed: bool,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self { port: listener.local_addr()?.port(), sites: SITES, state: Arc::default() };
        let state = Arc::clone(&server.state);
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !lock(&state).is_closed) {
                let state = Arc::clone(&state);
                // A browser may hang up at any time, and sees for itself if we do.
                let _ = thread::Builder::new().spawn(move || {
                    let is_stranger = { lock(&state).is_recorded } && connection::is_of_another_user(&stream);
                    connection::serve(
                        stream,
                        |request| if is_stranger { Reply::new(403) } else { lock(&state).reply(request) },
                    )
                });
            }
        })?;
        Ok(server)
    }

    /// Serves the files of `case`, and only these, and gives their origins. Unless they are recorded, they are new.
    pub fn publish(&self, case: &Case, mut pages: Pages, manner: Manner) -> Origins {
        if manner.is_unguarded {
            pages.origins.clear();
        }
        // Random, so that no other user of this machine can ask for the files.
        let run = format!("r{:016x}", RandomState::new().hash_one(()));
        let mut origins = Origins::new(&pages.origins, &run, self.sites[0], self.port);
        let recorded = replay::address_of_page(case).map(|address| address.origin().ascii_serialization());
        let (has_recorded_origin, is_recorded) = (recorded.is_some(), !replay::requests(case).is_empty());
        origins.own = recorded.unwrap_or(origins.own);
        let files = Some((pages, Replay::new(case, &origins.own)));
        *lock(&self.state) =
            State { origins: origins.clone(), files, manner, is_recorded, has_recorded_origin, ..State::default() };
        origins
    }

    pub fn blank_page(&self) -> String {
        format!("http://blank.{}:{}/", self.sites[0], self.port)
    }

    /// An empty page at the origin of the current case, if that is a recorded one and so will be used again.
    pub fn blank_page_of_case(&self) -> Option<String> {
        let state = lock(&self.state);
        state.has_recorded_origin.then(|| format!("{}{BLANK_PATH}", state.origins.own))
    }

    /// The path in the case of the file that was served at `address`.
    pub fn path_at(&self, address: &str) -> Option<PathBuf> {
        lock(&self.state).addresses.get(address.split('#').next()?).cloned()
    }

    pub fn spare_blank_page(&self) -> String {
        format!("http://blank.{}:{}/", self.sites[1], self.port)
    }

    /// Makes the spare site the one that is used.
    pub fn swap_sites(&mut self) {
        self.sites.reverse();
    }

    /// Those for the current case.
    pub fn requests(&self) -> Requests {
        lock(&self.state).requests.clone()
    }

    /// Whether the current case may have left what only the end of its browser removes: a service worker, or what a
    /// frame has stored at a recorded origin.
    pub fn leaves_state(&self) -> bool {
        lock(&self.state).leaves_state
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        lock(&self.state).is_closed = true;
        // Wakes the thread that waits for connections.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl State {
    fn reply(&mut self, request: &Request) -> Reply {
        let (address, method) = (&request.address, request.method.as_str());
        let origin = address.origin().ascii_serialization();
        let is_blank_site = SITES.iter().any(|site| origin.starts_with(&format!("http://blank.{site}:")));
        if is_blank_site || (origin == self.origins.own && address.path() == BLANK_PATH) {
            return Reply::new(200).with("Content-Type", "text/html").with_body(BLANK_PAGE.to_vec());
        }
        let path = PathBuf::from(OsString::from_vec(percent_decode_str(&address.path()[1..]).collect()));
        let places = self.origins.places(&origin, &path);
        let Some((pages, replay)) =
            self.files.as_mut().filter(|(_, replay)| !places.is_empty() || replay.has_origin(address))
        else {
            if self.requests.refused.len() < MOST_REFUSED {
                self.requests.refused.insert(origin);
            }
            return Reply::new(502).with("Content-Type", "text/plain");
        };
        if method == "CONNECT" {
            return Reply::new(200);
        } else if address.path() == first_script::PATH {
            return Reply::new(200)
                .with("Content-Type", "text/javascript")
                .with_body(self.manner.first_script().into());
        }
        let is_preflight = request.header("Access-Control-Request-Method").is_some();
        let at_path = || places.iter().find_map(|place| pages.find(place)).filter(|_| !is_preflight).cloned();
        let Some(page) = replay.exact(method, address).or_else(at_path).or_else(|| replay.nearest(method, address))
        else {
            if is_preflight {
                return allow_all(request);
            } else if path.as_os_str() == "favicon.ico" {
                // The page did not ask for it, so its absence must not show on the console.
                return Reply::new(204);
            }
            self.requests.unserved.extend(places.into_iter().next());
            return Reply::new(404).with("Content-Type", "text/plain");
        };
        self.requests.served.insert(page.file.path().to_owned());
        self.addresses.insert(address.to_string(), page.file.path().to_owned());
        let is_foreign_page = places.is_empty() && page.media_type.contains("html") && !page.file.bytes().is_empty();
        self.leaves_state |= is_foreign_page || request.header("Service-Worker").is_some();
        if request.header("Sec-Fetch-Dest") == Some("document") {
            self.loads += 1;
            if self.loads > MOST_LOADS {
                return Reply::new(204);
            }
        }
        self.reply_with(&page, request)
    }

    fn reply_with(&self, page: &Page, request: &Request) -> Reply {
        let mut reply = Reply::new(page.status).with("Content-Type", &page.media_type).with("Accept-Ranges", "bytes");
        let is_guard =
            |name: &str| name.to_ascii_lowercase().ends_with("-policy") || name.eq_ignore_ascii_case(ALLOW_ORIGIN);
        for (name, value) in page.headers.iter().filter(|(name, _)| !(self.manner.is_unguarded && is_guard(name))) {
            let value = self.origins.expand(value.as_bytes());
            reply = reply.with(name, &String::from_utf8_lossy(&value).replace(OWN_ORIGIN, &self.origins.own));
        }
        if self.manner.is_unguarded {
            reply = reply.with(ALLOW_ORIGIN, request.header("Origin").unwrap_or("*"));
        }
        if request.method == "OPTIONS" {
            reply = reply.with(MAX_AGE, "0");
        }
        let bytes = page.file.bytes();
        let mut body = if pages::is_text(&page.media_type) { self.origins.expand(bytes) } else { bytes.to_vec() };
        // What a script fetches is data to it, and must stay as it is.
        let is_shown = request.header("Accept").is_some_and(|types| types.starts_with("text/html"));
        if is_shown && page.media_type.starts_with("text/html") && !self.manner.first_script().is_empty() {
            body = first_script::added_to(&body);
        }
        let range = request.header("Range").filter(|_| page.status == 200);
        let Some(range) = range.and_then(|range| range::requested(range.as_bytes(), body.len())) else {
            return reply.with_body(body);
        };
        reply.status = 206;
        let place = format!("bytes {}-{}/{}", range.start, range.end - 1, body.len());
        reply.with("Content-Range", &place).with_body(body[range].to_vec())
    }
}

/// Answers a preflight that was not recorded. The headers of the file itself decide who may read it.
fn allow_all(request: &Request) -> Reply {
    let asked = |name| request.header(name).unwrap_or_default();
    Reply::new(204)
        .with(ALLOW_ORIGIN, asked("Origin"))
        .with("Access-Control-Allow-Methods", asked("Access-Control-Request-Method"))
        .with("Access-Control-Allow-Headers", asked("Access-Control-Request-Headers"))
        .with("Access-Control-Allow-Credentials", "true")
        .with(MAX_AGE, "0")
}
