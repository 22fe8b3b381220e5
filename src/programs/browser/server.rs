//! The browser's proxy for everything. It serves the current case and refuses the rest, which is
//! what keeps a page off the network.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use httparse::Request;
use percent_encoding::percent_decode_str;

use super::origins::{OWN_ORIGIN, Origins};
use super::pages::{self, Page, Pages};
use super::range;

/// Each run has its own host under the first of these, and so its own storage, cache and service workers.
/// One site for all lets the browser keep its content process, and `localhost` counts as secure.
/// The second has another process, which outlives a crash of the first.
const SITES: [&str; 2] = ["case.localhost", "spare.localhost"];
/// Where the tab rests between runs. A window's name would last from page to page.
const BLANK_PAGE: &[u8] = b"<!doctype html><link rel=icon href=data:,><script>name = ''</script>";
/// A page that keeps reloading itself would never answer us. After this many loads it is told to stay as it is.
const MOST_LOADS: usize = 4;
const LONGEST_HEAD: usize = 256 << 10;
/// Browsers open connections that they never use.
const PATIENCE: Duration = Duration::from_secs(20);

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
}

#[derive(Default)]
struct State {
    origins: Origins,
    pages: Option<Pages>,
    requests: Requests,
    has_service_worker: bool,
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
                let _ = thread::Builder::new().spawn(move || answer(stream, &state));
            }
        })?;
        Ok(server)
    }

    /// Serves `pages`, and only these, at new origins, which are returned.
    pub fn publish(&self, pages: Pages) -> Origins {
        // Random, so that no other user of this machine can ask for the files.
        let run = format!("r{:016x}", RandomState::new().hash_one(()));
        let origins = Origins::new(&pages.origins, &run, self.sites[0], self.port);
        *lock(&self.state) = State { origins: origins.clone(), pages: Some(pages), ..State::default() };
        origins
    }

    pub fn blank_page(&self) -> String {
        format!("http://blank.{}:{}/", self.sites[0], self.port)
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

    /// Whether the current case has started a worker that outlives its page.
    pub fn has_service_worker(&self) -> bool {
        lock(&self.state).has_service_worker
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        lock(&self.state).is_closed = true;
        // Wakes the thread that waits for connections.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let mut head = Vec::new();
    while !head.windows(4).any(|window| window == b"\r\n\r\n") && head.len() < LONGEST_HEAD {
        let mut buffer = [0; 4096];
        match stream.read(&mut buffer)? {
            0 => return Ok(()),
            count => head.extend_from_slice(&buffer[..count]),
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut request = Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let Reply { status, headers, body } = lock(state).reply(&request);
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status}\r\n{headers}Content-Length: {length}\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(&[head.into_bytes(), body].concat())?;
    // Closing with a request's body unread would reset the connection.
    stream.shutdown(std::net::Shutdown::Write)?;
    io::copy(&mut stream, &mut io::sink()).map(drop)
}

fn header<'a>(request: &Request<'_, 'a>, name: &str) -> Option<&'a str> {
    str::from_utf8(request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?.value).ok()
}

impl State {
    fn reply(&mut self, request: &Request<'_, '_>) -> Reply {
        let address = request.path.and_then(|address| address.strip_prefix("http://")?.split_once('/'));
        let (host, path) = address.unwrap_or_default();
        if SITES.iter().any(|site| host.starts_with(&format!("blank.{site}:"))) {
            return Reply { body: BLANK_PAGE.to_vec(), ..Reply::new("200 OK") }.with("Content-Type", "text/html");
        }
        let path = percent_decode_str(path.split('?').next().unwrap_or_default());
        let path = PathBuf::from(OsString::from_vec(path.collect()));
        let places = self.origins.places(host, &path);
        let Some((pages, likeliest)) = self.pages.as_ref().zip(places.first()) else {
            return Reply::new("502 Bad Gateway").with("Content-Type", "text/plain");
        };
        if header(request, "Access-Control-Request-Method").is_some() {
            return Reply::to_preflight(request);
        }
        let Some(page) = places.iter().find_map(|place| pages.find(place)) else {
            // The page did not ask for it, so its absence must not show on the console.
            if path.as_os_str() == "favicon.ico" {
                return Reply::new("204 No Content");
            }
            self.requests.unserved.insert(likeliest.clone());
            return Reply::new("404 Not Found").with("Content-Type", "text/plain");
        };
        self.requests.served.insert(page.file.path().to_owned());
        self.has_service_worker |= header(request, "Service-Worker").is_some();
        if header(request, "Sec-Fetch-Dest") == Some("document") {
            self.loads += 1;
            if self.loads > MOST_LOADS {
                return Reply::new("204 No Content");
            }
        }
        Reply::of_page(page, &self.origins, header(request, "Range"))
    }
}

struct Reply {
    status: &'static str,
    /// Whole lines.
    headers: String,
    body: Vec<u8>,
}

impl Reply {
    fn new(status: &'static str) -> Self {
        Self { status, headers: String::new(), body: Vec::new() }
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Allows any request from another origin. The headers of the file itself decide who may read it.
    fn to_preflight(request: &Request<'_, '_>) -> Self {
        let asked = |name| header(request, name).unwrap_or_default();
        Self::new("204 No Content")
            .with("Access-Control-Allow-Origin", asked("Origin"))
            .with("Access-Control-Allow-Methods", asked("Access-Control-Request-Method"))
            .with("Access-Control-Allow-Headers", asked("Access-Control-Request-Headers"))
            .with("Access-Control-Allow-Credentials", "true")
    }

    fn of_page(page: &Page, origins: &Origins, range: Option<&str>) -> Self {
        let mut reply = Self::new("200 OK").with("Content-Type", &page.media_type).with("Accept-Ranges", "bytes");
        for (name, value) in &page.headers {
            let value = origins.expand(value.as_bytes());
            reply = reply.with(name, &String::from_utf8_lossy(&value).replace(OWN_ORIGIN, &origins.own));
        }
        let bytes = page.file.bytes();
        let body = if pages::is_text(&page.media_type) { origins.expand(bytes) } else { bytes.to_vec() };
        let Some(range) = range.and_then(|range| range::requested(range.as_bytes(), body.len())) else {
            return Self { body, ..reply };
        };
        let place = format!("bytes {}-{}/{}", range.start, range.end - 1, body.len());
        Self { status: "206 Partial Content", body: body[range].to_vec(), ..reply }.with("Content-Range", &place)
    }
}
