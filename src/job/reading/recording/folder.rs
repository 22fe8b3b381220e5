//! Lays responses out as files, with each other origin in a folder named after it. No body's links are changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use url::{Position, Url};

use super::headers::Chooser;
use crate::job::reading::inputs::{MOST_BYTES, MOST_FILES};
use crate::programs::browser::recording::{ADDED_EXTENSIONS, Response};
use crate::programs::browser::{headers, replay};
use crate::{Case, File};

/// In bytes, with room for a number and extensions.
const LONGEST_NAME: usize = 220;
/// A page that polls gets this many different answers to one request.
const MOST_ANSWERS: usize = 9;
/// Holds the source maps, each at the path of its script. Its name keeps them out of the case.
pub(crate) const SOURCE_MAPS: &str = ".xmlmin-maps";

/// A media type without its parameters.
pub(super) fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn is_page(response: &Response) -> bool {
    match &*essence(&response.media_type) {
        "text/html" | "application/xhtml+xml" | "image/svg+xml" => true,
        "text/xml" | "application/xml" => memchr::memmem::find(&response.body, b"<?xml-stylesheet").is_some(),
        _ => false,
    }
}

/// `text` as a web address, without a user's name and password.
pub(super) fn address(text: &str) -> Option<Url> {
    let mut address = Url::parse(text).ok().filter(|it| matches!(it.scheme(), "http" | "https"))?;
    address.set_username("").and_then(|()| address.set_password(None)).ok()?;
    address.set_fragment(None);
    address.host_str().is_some_and(|host| host.contains(char::is_alphanumeric)).then_some(address)
}

/// The name of the folder for an origin that is not the page's.
pub(super) fn folder_of(address: &Url) -> String {
    address[Position::BeforeHost..Position::AfterPort].replace(':', "_")
}

/// The files for `responses`. The first of those is the page.
///
/// # Errors
/// If the files are past the limits for an input.
pub(super) fn lay_out(responses: &[Response]) -> Result<Case, String> {
    let responses = distinct(responses);
    let own = responses.first().ok_or("its page has no web address")?.0.origin();
    let code = responses.iter().filter(|(_, it)| is_page(it) || essence(&it.media_type).ends_with("script"));
    let scripts = code.flat_map(|(_, response)| response.body.to_ascii_lowercase()).collect();
    let chooser = Chooser { own: own.ascii_serialization(), scripts };
    let (mut at_path, mut of_request) = (HashMap::<&str, usize>::new(), HashMap::<(&str, &Url), usize>::new());
    for (address, response) in &responses {
        *at_path.entry(&address[..Position::AfterPath]).or_default() += 1;
        *of_request.entry((&response.method, address)).or_default() += 1;
    }
    let (mut names, mut files, mut bytes) = (Names::default(), Vec::new(), 0);
    for (index, (address, response)) in responses.iter().enumerate() {
        let is_own = address.origin() == own;
        let natural = natural_path(address, is_own, response);
        let file = File::new(names.take(&natural), without_checksums(response));
        // A file at the path of its address answers for that path, unless something says otherwise.
        let is_alone = at_path[&address[..Position::AfterPath]] == 1
            || (address.query().is_none() && of_request[&(&*response.method, address)] == 1);
        let is_found = file.path() == natural && !response.body.is_empty() && address.path().len() < LONGEST_NAME;
        let is_plain = is_own && is_alone && is_found && response.method == "GET" && response.status == 200;
        let mut lines = String::new();
        if index == 0 || !is_plain {
            let written = if is_own && index > 0 { &address[Position::BeforePath..] } else { address.as_str() };
            lines += &format!("Request: {} {}\n", response.method, replay::without_secrets(written));
        }
        if response.status != 200 {
            lines += &format!("Status: {}\n", response.status);
        }
        lines += &chooser.lines(&file, response, is_own);
        let description = (!lines.is_empty()).then(|| File::new(headers::beside(file.path()), lines));
        let map = response.source_map.clone().map(|map| File::new(Path::new(SOURCE_MAPS).join(file.path()), map));
        bytes += response.body.len() as u64;
        files.extend(Some(file).filter(|file| !file.bytes().is_empty()).into_iter().chain(description).chain(map));
        if bytes > MOST_BYTES || files.len() > MOST_FILES {
            return Err(format!("it is past the limit of {MOST_FILES} files and {} GiB", MOST_BYTES >> 30));
        }
    }
    Ok(Case::of_files(files))
}

/// The responses that have a web address, less those that only repeat the one before for the same request.
fn distinct(responses: &[Response]) -> Vec<(Url, &Response)> {
    let mut earlier: HashMap<(&str, Url), Vec<&Response>> = HashMap::new();
    let mut kept = Vec::new();
    for (address, response) in responses.iter().filter_map(|response| Some((address(&response.url)?, response))) {
        // The browser asks for an icon by itself, so that there is none is no part of the page.
        if address.path() == "/favicon.ico" && !response.is_success() {
            continue;
        }
        let before = earlier.entry((&response.method, address.clone())).or_default();
        let is_repeat =
            before.last().is_some_and(|last| (last.status, &last.body) == (response.status, &response.body));
        // Only data changes from one answer to the next. A page or a script that does was served anew by a reload.
        let is_code =
            is_page(response) || ["script", "css"].iter().any(|it| essence(&response.media_type).ends_with(it));
        if before.is_empty() || !(is_repeat || is_code || before.len() == MOST_ANSWERS) {
            before.push(response);
            kept.push((address, response));
        }
    }
    kept
}

/// A path within the folder, with an extension that tells the media type where that matters.
fn natural_path(address: &Url, is_own: bool, response: &Response) -> PathBuf {
    let top = if is_own { String::new() } else { folder_of(address) };
    let mut path = format!("{top}/{}", percent_decode_str(address.path()).decode_utf8_lossy());
    if path.ends_with('/') {
        path += "index";
    }
    let extension = ADDED_EXTENSIONS.iter().find(|(ending, _)| essence(&response.media_type).ends_with(ending));
    if let Some((_, extension)) = extension.filter(|(_, it)| !path.ends_with(it)) {
        path += extension;
    }
    if response.method == "OPTIONS" {
        path += ".preflight";
    }
    // No name may lead out of the folder.
    let names = path.split(['/', '\0']).filter(|name| !matches!(*name, "" | "." | ".."));
    names.map(|name| &name[..name.floor_char_boundary(LONGEST_NAME)]).collect()
}

/// The paths that are in use. One name cannot be both a file and a folder.
#[derive(Default)]
struct Names {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
    /// How many files have wanted each path.
    wanted: HashMap<PathBuf, usize>,
}

impl Names {
    /// Enters and gives `natural` if there is room for it and for its headers, and otherwise a path like it.
    fn take(&mut self, natural: &Path) -> PathBuf {
        let is_blocked = natural.ancestors().skip(1).any(|folder| self.files.contains(folder));
        let base: PathBuf = if is_blocked { natural.file_name().unwrap_or_default().into() } else { natural.into() };
        let count = self.wanted.entry(base.clone()).or_default();
        let is_free = |path: &Path| !self.files.contains(path) && !self.folders.contains(path);
        loop {
            *count += 1;
            let mut path = base.clone();
            if *count > 1 {
                let (stem, extension) = (base.file_stem().unwrap_or_default(), base.extension().unwrap_or_default());
                path.set_file_name(format!("{}~{count}", stem.display()));
                path.add_extension(extension);
            }
            if headers::described_by(&path).is_some() {
                path.add_extension("txt");
            }
            if is_free(&path) && is_free(&headers::beside(&path)) {
                self.files.extend([path.clone(), headers::beside(&path)]);
                self.folders.extend(path.ancestors().skip(1).map(Path::to_owned));
                return path;
            }
        }
    }
}

/// The body. A page loses its `integrity` attributes, since any cut in what they cover would break them.
fn without_checksums(response: &Response) -> Vec<u8> {
    static INTEGRITY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\sintegrity=(?:"sha[^"]*"|'sha[^']*'|sha[^\s>]*)"#).expect("the pattern is fixed")
    });
    match response.method.as_str() {
        // A browser does not read the body of a preflight's answer.
        "OPTIONS" => Vec::new(),
        _ if is_page(response) => INTEGRITY.replace_all(&response.body, b"").into_owned(),
        _ => response.body.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::plain_form;
    use super::*;

    fn response(url: &str, media_type: &str, body: &str) -> Response {
        let (url, media_type, body) = (url.into(), media_type.into(), body.into());
        Response { method: "GET".into(), url, status: 200, media_type, body, ..Response::default() }
    }

    fn with_headers(response: Response, headers: &[(&str, &str)]) -> Response {
        Response { headers: headers.iter().map(|&(name, value)| (name.into(), value.into())).collect(), ..response }
    }

    fn shown(case: &Case) -> Vec<String> {
        let show = |file: &File| format!("{} {}", file.path().display(), String::from_utf8_lossy(file.bytes()));
        case.files().iter().map(show).collect()
    }

    fn others(responses: &[Response]) -> Vec<String> {
        shown(&lay_out(responses).unwrap()).split_off(1)
    }

    #[test]
    fn only_policies_and_what_a_script_reads_are_kept_of_the_headers() {
        let policy = ("content-security-policy", "img-src 'self' *.b.test; report-uri /key=SECRET");
        let page = response("https://a.test/?view=wide&key=SECRET", "text/html", "get('X-Total') get('X-Token')");
        let headers =
            [("Access-Control-Allow-Origin", "https://a.test"), ("X-Token", "SECRET"), ("X-Total", "3"), ("X-By", "b")];
        let data = with_headers(response("https://i.b.test/p.json", "application/json", "1"), &headers);
        let expected = [
            "index.html.headers Request: GET https://a.test/?view=wide&key=~2f63\nContent-Security-Policy: img-src 'self' *.b.test\n",
            "i.b.test/p.json 1",
            "i.b.test/p.json.headers Request: GET https://i.b.test/p.json\nAccess-Control-Allow-Origin: {{origin}}\nX-Total: 3\n",
        ];
        assert_eq!(others(&[with_headers(page, &[policy, ("Set-Cookie", "SECRET")]), data]), expected);
    }

    #[test]
    fn an_encoding_is_written_down_only_where_the_text_would_give_another() {
        let has_type =
            |kind: &str, body: &str| others(&[response("https://a.test/", kind, body)])[0].contains("Content-Type");
        assert!(has_type("text/html; charset=utf-8", "<meta charset=euc-kr>é"));
        assert!(
            !has_type("text/html; charset=UTF-8", "<meta charset=utf-8>é")
                && !has_type("text/html; charset=euc-kr", "plain")
        );
    }

    #[test]
    fn a_response_names_its_request_unless_its_path_tells_it() {
        let responses = [
            response("http://[::1]/", "text/html", "page"),
            response("http://[::1]/lib.js?v=1", "text/javascript", "lib"),
            response("http://[::1]/a.vue", "text/javascript", "code"),
            response("http://[::1]/a.vue?style", "text/javascript", "style"),
            Response { status: 302, location: "http://[::1]/lib.js".into(), ..response("http://[::1]/old.js", "", "") },
            response("http://[::1]/lib.js/part.js", "text/javascript", "part"),
        ];
        let expected = [
            "lib.js lib",
            "a.vue.js code",
            "a.vue~2.js style",
            "a.vue~2.js.headers Request: GET /a.vue?style\n",
            "old.js.headers Request: GET /old.js\nStatus: 302\nLocation: /lib.js\n",
            "part.js part",
            "part.js.headers Request: GET /lib.js/part.js\n",
        ];
        assert_eq!(others(&responses)[1..], expected);
    }

    #[test]
    fn origins_become_folders_that_the_plain_form_links_to_and_no_path_leads_out() {
        let case = lay_out(&[
            response("http://me:secret@a.test/shop/", "text/html", "<link href=//b.test:81/css?x integrity=sha1-x>"),
            response("https://b.test:81/css?x", "text/css; charset=utf-8", "@import 'http://a.test/b.css'"),
            response("http://a.test/%2e%2e/..%2fup.png", "image/png", "x"),
        ])
        .unwrap();
        assert!(
            shown(&case)[0].ends_with("<link href=//b.test:81/css?x>") && !shown(&case).concat().contains("secret")
        );
        let expected =
            ["shop/index.html <link href=/b.test_81/css?x>", "b.test_81/css.css @import '/b.css'", "up.png x"];
        assert_eq!(shown(&plain_form(&case).unwrap()), expected);
    }
}
