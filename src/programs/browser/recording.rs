//! Loads an address once, with the network open, and keeps what the servers send.

use std::io;
use std::time::Duration;

use serde_json::json;
use url::Url;

use super::chromium::Chromium;
use super::firefox::Firefox;
use super::process::{Stop, unless_refused};
use super::tab::{Tab, World};
use super::{Browser, BrowserProgram, PageOptions};
use crate::Cancel;
use crate::judge::Exit;

/// How a media type ends, and the extension that a recorded file gets if its address lacks it.
pub(crate) const ADDED_EXTENSIONS: [(&str, &str); 5] =
    [("/html", ".html"), ("/css", ".css"), ("script", ".js"), ("json", ".json"), ("svg+xml", ".svg")];

const LOADING_LIMIT: Duration = Duration::from_secs(60);
/// A page has all that it needs once nothing has come for this long.
const QUIET_TIME: Duration = Duration::from_secs(1);
/// Some pages never stop asking.
const MOST_WAITS: usize = 10;

/// What a server sent.
#[derive(Default)]
pub(crate) struct Response {
    pub method: String,
    pub url: String,
    pub status: u64,
    /// Where a redirect leads.
    pub location: String,
    pub media_type: String,
    /// Names and values. They may hold cookies, so only chosen ones are ever written.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// For a script, if it names a map that its server has.
    pub source_map: Option<Vec<u8>>,
}

impl Response {
    /// The value of the first header of this name, or an empty one.
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map_or("", |header| &header.1)
    }

    /// Says that the body has been decoded, whatever encoding the server named or the text itself does.
    pub fn declare_utf8(&mut self) {
        self.media_type = format!("{}; charset=utf-8", self.media_type.split(';').next().unwrap_or_default());
    }

    /// The same with status 200 in place of "not modified" or "partial", since a replay has no cache and the whole body.
    pub fn with_whole_status(self) -> Self {
        Self { status: if matches!(self.status, 206 | 304) { 200 } else { self.status }, ..self }
    }

    pub fn is_success(&self) -> bool {
        // A cached response is "not modified", and an archive has its body all the same.
        matches!(self.status, 200..300 | 304) && !self.body.is_empty()
    }
}

/// The responses to the page at `url` and to all that it loads, also after the user's actions.
pub(crate) fn record(browser: &BrowserProgram, url: &str, cancel: &Cancel) -> io::Result<Vec<Response>> {
    let setup = &browser.setup;
    let failed = |cause: &str| io::Error::other(cause);
    let tab: Option<Box<dyn Tab>> = match setup.browser {
        Browser::Firefox => Firefox::start(setup, None, cancel)?.map(|tab| Box::new(tab) as _),
        Browser::Chromium => Chromium::start(setup, None, cancel)?.map(|tab| Box::new(tab) as _),
        Browser::WebKit => return Err(failed("WebKit cannot record: give it a HAR file, or use another browser")),
    };
    let mut tab = tab.ok_or_else(|| failed("interrupted"))?;
    tab.process().begin(LOADING_LIMIT + setup.page.pauses(), cancel);
    match browse(&mut *tab, url, &setup.page) {
        Err(Stop::Refused(cause)) => return Err(failed(&cause)),
        Err(Stop::Limit(Exit::Cancelled)) => return Err(failed("interrupted")),
        // A crash or a hang may be the very failure, and what came before it is enough to show it.
        _ => tab.process().begin(LOADING_LIMIT, cancel),
    }
    let mut responses: Vec<Response> = tab.recorded().into_iter().map(Response::with_whole_status).collect();
    // A request that failed has no status.
    responses.retain(|response| response.status >= 200);
    if !setup.page.console.is_empty() {
        responses.iter_mut().for_each(|response| response.source_map = source_map_of(response, &mut *tab));
    }
    match responses.iter().find(|response| response.location.is_empty()) {
        Some(page) if page.status >= 400 => Err(failed(&format!("the server answers with status {}", page.status))),
        _ => Ok(responses),
    }
}

/// Has the page fetch the map that a script names, if that lies at the script's own origin.
fn source_map_of(script: &Response, tab: &mut dyn Tab) -> Option<Vec<u8>> {
    let (own, name) = (Url::parse(&script.url).ok()?, source_map_name(&script.body)?);
    let address =
        own.join(name).ok().filter(|it| it.origin() == own.origin() && script.media_type.contains("script"))?;
    let fetch = format!("fetch({}).then(answer => answer.ok ? answer.text() : '')", json!(address.as_str()));
    tab.evaluate(&fetch, World::Isolated).ok().filter(|map| map.starts_with('{')).map(String::into_bytes)
}

/// The address of the source map that a script names in its last comment.
pub(crate) fn source_map_name(script: &[u8]) -> Option<&str> {
    const MARK: &[u8] = b"//# sourceMappingURL=";
    let rest = &script[memchr::memmem::rfind(script, MARK)? + MARK.len()..];
    str::from_utf8(rest).ok()?.split_whitespace().next()
}

fn browse(tab: &mut dyn Tab, url: &str, page: &PageOptions) -> Result<(), Stop> {
    tab.start_recording()?;
    tab.navigate(url)?;
    await_quiet(tab)?;
    for action in &page.actions {
        unless_refused(action.perform(tab))?;
        await_quiet(tab)?;
    }
    tab.idle(page.wait)
}

fn await_quiet(tab: &mut dyn Tab) -> Result<(), Stop> {
    for _ in 0..MOST_WAITS {
        let before = tab.response_count();
        tab.idle(QUIET_TIME)?;
        if tab.response_count() == before {
            break;
        }
    }
    Ok(())
}
