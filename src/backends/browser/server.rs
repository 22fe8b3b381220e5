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

use percent_encoding::percent_decode_str;

use super::pages::Pages;
use super::range;

/// Each run has its own host under this one, and so its own storage, cache and service workers.
/// One site for all lets the browser keep its content process, and `localhost` counts as secure.
const SITE: &str = "case.localhost";
/// Where the tab rests between runs. A window's name would last from page to page.
const BLANK_PAGE: &[u8] = b"<!doctype html><link rel=icon href=data:,><script>name = ''</script>";
/// A page that keeps reloading itself would never answer us. After this many loads it is told to stay as it is.
const MOST_LOADS: usize = 4;
const LONGEST_HEAD: usize = 256 << 10;
/// Browsers open connections that they never use.
const PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Server {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// With its port.
    host: String,
    pages: Option<Pages>,
    unserved: BTreeSet<PathBuf>,
    has_service_worker: bool,
    /// How often a tab has asked for a page of the current case.
    loads: usize,
    is_closed: bool,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self { port: listener.local_addr()?.port(), state: Arc::default() };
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

    /// Serves `pages`, and only these, at a new origin, which is returned.
    pub fn publish(&self, pages: Pages) -> String {
        // Random, so that no other user of this machine can ask for the files.
        let host = format!("r{:016x}.{SITE}:{}", RandomState::new().hash_one(()), self.port);
        let origin = format!("http://{host}");
        *lock(&self.state) = State { host, pages: Some(pages), ..State::default() };
        origin
    }

    pub fn blank_page(&self) -> String {
        format!("http://blank.{SITE}:{}/", self.port)
    }

    /// The paths that the current case asked for and does not have.
    pub fn unserved(&self) -> Vec<PathBuf> {
        lock(&self.state).unserved.iter().cloned().collect()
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
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    let address = request.path.and_then(|address| address.strip_prefix("http://")?.split_once('/'));
    let (host, path) = address.unwrap_or_default();
    let path =
        PathBuf::from(OsString::from_vec(percent_decode_str(path.split('?').next().unwrap_or_default()).collect()));

    let mut state = lock(state);
    let is_current = !host.is_empty() && host == state.host;
    let page = state.pages.as_ref().filter(|_| is_current).and_then(|pages| pages.find(&path)).cloned();
    state.has_service_worker |= page.is_some() && header("Service-Worker").is_some();
    let is_load = page.is_some() && header("Sec-Fetch-Dest").is_some_and(|header| header.value == b"document");
    state.loads += usize::from(is_load);
    let (status, media_type, body) = match &page {
        Some(_) if is_load && state.loads > MOST_LOADS => ("204 No Content", "text/plain", &b""[..]),
        Some(page) => ("200 OK", page.media_type.as_str(), page.file.bytes()),
        None if host.starts_with(&format!("blank.{SITE}:")) => ("200 OK", "text/html", BLANK_PAGE),
        // The page did not ask for it, so its absence must not show on the console.
        None if is_current && path.as_os_str() == "favicon.ico" => ("204 No Content", "text/plain", &b""[..]),
        None if is_current => {
            state.unserved.insert(path);
            ("404 Not Found", "text/plain", &b""[..])
        }
        None => ("502 Bad Gateway", "text/plain", &b""[..]),
    };
    drop(state);
    let range = header("Range").filter(|_| page.is_some()).and_then(|it| range::requested(it.value, body.len()));
    let (status, place, body) = match range {
        Some(range) => {
            let place = format!("Content-Range: bytes {}-{}/{}\r\n", range.start, range.end - 1, body.len());
            ("206 Partial Content", place, &body[range])
        }
        None => (status, String::new(), body),
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {length}\r\n\
         {place}Accept-Ranges: bytes\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat())?;
    // Closing with a request's body unread would reset the connection.
    stream.shutdown(std::net::Shutdown::Write)?;
    io::copy(&mut stream, &mut io::sink()).map(drop)
}
