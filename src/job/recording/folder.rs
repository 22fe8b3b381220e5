//! Lays responses out as the files of one site, with each other origin in a folder named after it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::bytes::{Captures, Regex};
use url::Url;

use super::headers::Origins;
use crate::job::inputs::{MOST_BYTES, MOST_FILES};
use crate::programs::browser::recording::{ADDED_EXTENSIONS, Response};
use crate::programs::browser::{headers, origins, pages};
use crate::{Case, File};

const MOST_REDIRECTS: usize = 10;
/// In bytes, with room for extensions.
const LONGEST_NAME: usize = 240;

/// The parts of a web address that decide where its file lies. A user's name and password are not among them.
#[derive(PartialEq)]
pub(super) struct Address<'a> {
    pub host: &'a str,
    /// The host with its port, if it has one.
    pub authority: &'a str,
    /// Without the first slash.
    path: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(url: &'a str) -> Option<Self> {
        let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"))?.split(['?', '#']).next()?;
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let authority = authority.rsplit('@').next()?;
        let host =
            authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host);
        let is_name = host.contains(char::is_alphanumeric) && authority.len() <= LONGEST_NAME && !host.contains('\0');
        is_name.then_some(Self { host, authority, path })
    }

    /// Where the root of its origin lies in the site of `main`: nothing, or a slash and a folder.
    pub fn root(&self, main: &Self) -> String {
        if self.authority == main.authority { String::new() } else { format!("/{}", self.authority.replace(':', "_")) }
    }

    /// A path within the site, with an extension that tells the media type where that matters.
    fn file(&self, main: &Self, media_type: &str) -> PathBuf {
        let mut path = format!("{}/{}", self.root(main), percent_decode_str(self.path).decode_utf8_lossy());
        if path.ends_with('/') {
            path += "index";
        }
        let extension = ADDED_EXTENSIONS.iter().find(|(ending, _)| essence(media_type).ends_with(ending));
        if let Some((_, extension)) = extension.filter(|(_, it)| !path.ends_with(it)) {
            path += extension;
        }
        // No name may lead out of the folder.
        let names = path.split(['/', '\0']).filter(|name| !matches!(*name, "" | "." | ".."));
        names.map(|name| &name[..name.floor_char_boundary(LONGEST_NAME)]).collect()
    }
}

/// A media type without its parameters.
pub(super) fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn is_page(response: &Response) -> bool {
    ["text/html", "application/xhtml+xml", "image/svg+xml"].contains(&&*essence(&response.media_type))
}

/// The files, and the path at which the first page was asked for. Of several responses for one path the first counts.
/// `None` if there is no page.
///
/// # Errors
/// If the files are past the limits for an input.
pub(super) fn lay_out(responses: &[Response]) -> Result<Option<(Case, String)>, String> {
    let page = responses.iter().find(|response| response.is_success() && is_page(response));
    let Some((page, main)) = page.and_then(|page| Some((page, Address::parse(&page.url)?))) else { return Ok(None) };
    let addresses = responses.iter().filter_map(|response| Address::parse(&response.url));
    let all: BTreeMap<&str, Address<'_>> = addresses.map(|address| (address.authority, address)).collect();
    let origins = Origins { main: &main, all: &all };
    let file = |path: PathBuf, response: &Response| match pages::is_text(&essence(&response.media_type)) {
        true => File::new(path, rewritten(&response.body, &origins)),
        false => File::new(path, &*response.body),
    };
    // These come last, so that none takes the name of a response.
    let mut descriptions = Vec::new();
    let mut describe = |file: &File, address: &Address<'_>, response: &Response| {
        let lines = origins.lines(file, address, response);
        descriptions.extend((!lines.is_empty()).then(|| File::new(headers::beside(file.path()), lines)));
        // Without the headers that allow it, a font or a module could not be loaded from another origin.
        if let Some(folder) = address.root(&main).strip_prefix('/').filter(|_| !response.headers.is_empty()) {
            let name = format!("{folder}.{}", origins::MARKER);
            descriptions.push(File::new(name, format!("{}\n", address.authority)));
        }
    };
    let mut names = Names::default();
    let mut case = Case::new(file(main.file(&main, &page.media_type), page));
    names.take(case.main().path());
    describe(case.main(), &main, page);
    // Of several responses for one address, the first is entered last.
    let by_address = responses.iter().rev().filter_map(|it| Some((Url::parse(&it.url).ok()?, it))).collect();
    let mut bytes = 0;
    for response in responses {
        let Some((address, last)) = Address::parse(&response.url).zip(after_redirects(response, &by_address)) else {
            continue;
        };
        let path = address.file(&main, &last.media_type);
        let leads_to_page = last.url == page.url;
        if !leads_to_page && names.take(&path) {
            bytes += last.body.len() as u64;
            if bytes > MOST_BYTES || case.files().len() == MOST_FILES {
                return Err(format!("it is past the limit of {MOST_FILES} files and {} GiB", MOST_BYTES >> 30));
            }
            let file = file(path, last);
            describe(&file, &address, last);
            case = case.with(file);
        }
    }
    descriptions.retain(|file| names.take(file.path()));
    Ok(Some((case.with_distinct(descriptions), main.path.to_owned())))
}

/// The paths that are in use. One name cannot be both a file and a folder.
#[derive(Default)]
struct Names {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Names {
    /// Enters the path of a file if there is room for it, and says whether there was.
    fn take(&mut self, path: &Path) -> bool {
        let has_room = !self.folders.contains(path) && !path.ancestors().any(|it| self.files.contains(it));
        if has_room {
            self.files.insert(path.to_owned());
            self.folders.extend(path.ancestors().skip(1).map(Path::to_owned));
        }
        has_room
    }
}

fn after_redirects<'a>(mut response: &'a Response, by_address: &HashMap<Url, &'a Response>) -> Option<&'a Response> {
    for _ in 0..MOST_REDIRECTS {
        if response.is_success() {
            return Some(response);
        }
        let mut next = Url::parse(&response.url).ok()?.join(&response.location).ok()?;
        next.set_fragment(None);
        response = by_address.get(&next)?;
    }
    None
}

/// Makes links to the recorded origins lead into the site, and drops the checksums that any cut would break.
fn rewritten(text: &[u8], origins: &Origins<'_>) -> Vec<u8> {
    // JSON may escape its slashes. A script may hold an origin alone, and add the path itself.
    static CHANGED: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r#"\sintegrity=(?:"sha[^"]*"|'sha[^']*'|sha[^\s>]*)"#,
            r"(?:https?:)?\\?/\\?/(?<before_path>[\w.:\[\]-]+)\\?/",
            r#"https?://(?<alone>[\w.:\[\]-]+)(?<quote>["'`])"#,
        ];
        Regex::new(&patterns.join("|")).expect("the pattern is fixed")
    });
    let replacement = |found: &Captures<'_>| {
        let Some(authority) = found.name("before_path").or(found.name("alone")) else { return Vec::new() };
        let Some(origin) = str::from_utf8(authority.as_bytes()).ok().and_then(|it| origins.all.get(it)) else {
            return found[0].to_vec();
        };
        [origin.root(origins.main).as_bytes(), found.name("quote").map_or(b"/", |quote| quote.as_bytes())].concat()
    };
    CHANGED.replace_all(text, replacement).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn response(url: &str, media_type: &str, body: &str) -> Response {
        Response {
            url: url.into(),
            status: 200,
            media_type: media_type.into(),
            body: body.into(),
            ..Response::default()
        }
    }

    fn with_headers(response: Response, headers: &[(&str, &str)]) -> Response {
        Response { headers: headers.iter().map(|&(name, value)| (name.into(), value.into())).collect(), ..response }
    }

    fn others(responses: &[Response]) -> Vec<String> {
        let show = |file: &File| format!("{} {}", file.path().display(), String::from_utf8_lossy(file.bytes()));
        lay_out(responses).unwrap().unwrap().0.files()[1..].iter().map(show).collect()
    }

    #[test]
    fn only_policies_are_kept_of_the_headers_and_they_name_the_stand_ins() {
        let policy = ("content-security-policy", "img-src 'self' *.b.test; report-uri /key=SECRET");
        let page = with_headers(response("https://a.test/", "text/html", "x"), &[policy, ("Set-Cookie", "SECRET")]);
        let cors = [("Access-Control-Allow-Origin", "https://a.test"), ("X-Token", "SECRET")];
        let picture = with_headers(response("https://i.b.test/p.png", "image/png", "y"), &cors);
        let expected = [
            "i.b.test/p.png y",
            "index.html.headers Content-Security-Policy: img-src 'self' *.b.test /i.b.test\n",
            "i.b.test/p.png.headers Access-Control-Allow-Origin: {{origin}}\n",
            "i.b.test.origin i.b.test\n",
        ];
        assert_eq!(others(&[page, picture]), expected);
    }

    #[test]
    fn an_encoding_is_written_down_only_where_the_text_would_give_another() {
        let of_page = |media_type: &str, body: &str| others(&[response("https://a.test/", media_type, body)]);
        let written = ["index.html.headers Content-Type: text/html; charset=utf-8\n"];
        assert_eq!(of_page("text/html; charset=utf-8", "<meta charset=euc-kr>é"), written);
        assert!(of_page("text/html; charset=UTF-8", "<meta charset=utf-8>é").is_empty());
        assert!(of_page("text/html; charset=euc-kr", "plain").is_empty());
    }

    #[test]
    fn a_redirect_leads_to_the_file_that_it_names() {
        let redirect =
            |url: &str, location: &str| Response { status: 302, location: location.into(), ..response(url, "", "") };
        let responses = [
            response("http://[::1]/", "text/html", "page"),
            response("http://[::1]/vendor/app.js", "text/javascript", "vendor"),
            redirect("http://[::1]/old.js", "/app.js"),
            redirect("http://[::1]/lib/older.js", "../app.js"),
            response("http://[::1]/app.js", "text/javascript", "own"),
        ];
        assert_eq!(others(&responses), ["vendor/app.js vendor", "old.js own", "lib/older.js own", "app.js own"]);
    }

    #[test]
    fn origins_become_folders_and_no_path_leads_out() {
        let (case, path) = lay_out(&[
            response("http://me:secret@a.test/shop/", "text/html", "<link href=//b.test:81/css?x integrity=sha1-x>"),
            response("https://b.test:81/css?x", "text/css; charset=utf-8", "@import 'http://a.test/b.css'"),
            response("http://a.test/%2e%2e/../up.png", "image/png", "x"),
        ])
        .unwrap()
        .unwrap();
        let files: Vec<_> = case.files().iter().map(|it| (it.path().to_str().unwrap(), it.bytes())).collect();
        assert_eq!(path, "shop/");
        assert_eq!(files[0], ("shop/index.html", &b"<link href=/b.test_81/css?x>"[..]));
        assert_eq!(files[1..], [("b.test_81/css.css", &b"@import '/b.css'"[..]), ("up.png", b"x")]);
    }
}
