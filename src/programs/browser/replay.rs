//! Answers a browser's requests from a recording, by method and address.
//!
//! A file whose `NAME.headers` has a line such as `Request: GET https://cdn.test/a.js` answers that request. An address
//! from the root is one of the page's own origin. If the main file has such a line, the page is opened at that origin.
//! So the recording is only files and lines, and the search can drop each of them like any other.

use std::collections::HashMap;
use std::path::PathBuf;

use url::Url;

use super::headers::{self, Description};
use super::pages::Page;
use crate::{Case, File};

/// A longer value in a query may be a key.
const LONGEST_PLAIN_VALUE: usize = 16;
/// The value of a parameter with one of these in its name is never written.
const SECRET_NAMES: [&str; 12] =
    ["auth", "code", "credential", "csrf", "jwt", "key", "pass", "pwd", "secret", "sess", "sig", "token"];

struct Answer {
    method: String,
    address: Url,
    page: Page,
}

pub(super) struct Replay {
    /// Of several for one request, the earliest is first.
    answers: Vec<Answer>,
    /// How often each has been given, by the number of the first for its request.
    given: HashMap<usize, usize>,
}

/// The address of the page, if `case` has it at its recorded origin.
pub(crate) fn address_of_page(case: &Case) -> Option<Url> {
    let (_, address) = Description::of(case.main().path(), case).request?;
    Url::parse(&address).ok().filter(|address| address.scheme().starts_with("http"))
}

/// Each request that the case has an answer to: its method, its address as it is written, and the path of its body.
pub(crate) fn requests(case: &Case) -> Vec<(String, String, PathBuf)> {
    let described = case.files().iter().filter_map(|file| headers::described_by(file.path()));
    let request = |path: PathBuf| Description::of(&path, case).request.map(|(method, address)| (method, address, path));
    let mut requests: Vec<_> = described.filter_map(request).collect();
    // The later answers to a request have a number added to their names.
    requests.sort_by_key(|(.., path)| (path.as_os_str().len(), path.clone()));
    requests
}

impl Replay {
    /// `own` is the origin of the page.
    pub fn new(case: &Case, own: &str) -> Self {
        let answer = |(method, address, path): (String, String, PathBuf)| {
            let body = case.file(&path).cloned().unwrap_or_else(|| File::new(path, ""));
            Some(Answer { method, address: Url::parse(own).ok()?.join(&address).ok()?, page: Page::new(&body, case) })
        };
        Self { answers: requests(case).into_iter().filter_map(answer).collect(), given: HashMap::new() }
    }

    pub fn has_origin(&self, address: &Url) -> bool {
        self.answers.iter().any(|answer| answer.address.origin() == address.origin())
    }

    /// The answer to just this request. One that was recorded several times gets its answers in turn, and then the last.
    pub fn exact(&mut self, method: &str, address: &Url) -> Option<Page> {
        let count = address.query_pairs().count();
        let is_same = |recorded: &Url| recorded.query_pairs().count() == count && shared(recorded, address) == count;
        let same: Vec<usize> = self.at_path(method, address).filter(|&at| is_same(&self.answers[at].address)).collect();
        let times = self.given.entry(*same.first()?).or_default();
        *times += 1;
        Some(self.answers[same[(*times).min(same.len()) - 1]].page.clone())
    }

    /// The answer for the same path whose query is most alike, since a query may hold the time or a random number.
    pub fn nearest(&self, method: &str, address: &Url) -> Option<Page> {
        let best = self.at_path(method, address).rev().max_by_key(|&at| shared(&self.answers[at].address, address));
        best.map(|at| self.answers[at].page.clone())
    }

    fn at_path(&self, method: &str, address: &Url) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.answers.len()).filter(move |&at| {
            let recorded = &self.answers[at];
            recorded.method == method
                && recorded.address.origin() == address.origin()
                && recorded.address.path() == address.path()
        })
    }
}

fn parameters(address: &Url) -> impl Iterator<Item = &str> {
    address.query().unwrap_or_default().split('&').filter(|parameter| !parameter.is_empty())
}

/// How many parameters of `recorded` the address that is asked for has too.
fn shared(recorded: &Url, asked: &Url) -> usize {
    let is_asked = |parameter: &&str| parameters(asked).any(|other| other == *parameter || masked(other) == *parameter);
    parameters(recorded).filter(is_asked).count()
}

/// The parameter with 16 bits of a checksum for its value. They tell it from others, and are too few to reveal it.
fn masked(parameter: &str) -> String {
    let (name, value) = parameter.split_at(parameter.find('=').map_or(0, |at| at + 1));
    let mut checksum = flate2::Crc::new();
    checksum.update(value.as_bytes());
    format!("{name}~{:04x}", checksum.sum() & 0xffff)
}

/// An address, or the end of one, with no fragment and with each value of its query masked that may be a secret.
pub(crate) fn without_secrets(address: &str) -> String {
    let address = address.split('#').next().unwrap_or_default();
    let Some((start, query)) = address.split_once('?') else { return address.to_owned() };
    let safe = |parameter: &str| {
        let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
        let is_masked = value.len() == "~0000".len() && value.starts_with('~');
        let may_be_secret =
            is_secret_name(name) || value.len() > LONGEST_PLAIN_VALUE || value.contains("%40") || value.contains('@');
        if may_be_secret && !is_masked { masked(parameter) } else { parameter.to_owned() }
    };
    format!("{start}?{}", query.split('&').map(safe).collect::<Vec<_>>().join("&"))
}

/// Whether a parameter or a header of this name is likely to hold a credential.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_NAMES.iter().chain(&["cookie", "sid", "xsrf"]).any(|part| name.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_told_by_method_query_and_order() {
        let secret = format!("Request: GET {}", without_secrets("/api?token=abc"));
        let described = [
            ("first", "Request: GET /api?page=1"),
            ("first~2", "Request: GET /api?page=1"),
            ("other", "Request: GET /api?page=2&at=5"),
            ("posted", "Request: POST /api"),
            ("secret", &secret),
        ];
        let files = described.map(|(name, line)| File::new(headers::beside(name.as_ref()), line));
        let mut replay = Replay::new(&Case::new(File::new("a.html", "")).with_distinct(files), "https://a.test");
        let mut ask = |method: &str, query: &str| {
            let address = Url::parse(&format!("https://a.test/api{query}")).unwrap();
            let page = replay.exact(method, &address).or_else(|| replay.nearest(method, &address));
            page.map(|page| page.file.path().display().to_string()).unwrap_or_default()
        };
        assert_eq!([(); 3].map(|()| ask("GET", "?page=1")), ["first", "first~2", "first~2"]);
        assert_eq!([ask("GET", "?page=2&at=9"), ask("POST", ""), ask("PUT", "")], ["other", "posted", ""]);
        assert!(ask("GET", "?token=abc") == "secret" && !secret.contains("abc"));
    }
}
