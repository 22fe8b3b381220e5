//! Lays responses out as the files of one site, with each other origin in a folder named after it.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use regex::bytes::{NoExpand, Regex};

use super::headers::Origins;
use crate::backends::browser::recording::{ADDED_EXTENSIONS, Response};
use crate::backends::browser::{headers, origins, pages};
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
        let host = authority.rsplit_once(':').map_or(authority, |(host, _)| host);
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
pub(super) fn lay_out(responses: &[Response]) -> Option<(Case, String)> {
    let page = responses.iter().find(|response| response.is_success() && is_page(response))?;
    let main = Address::parse(&page.url)?;
    let all = distinct_origins(responses);
    let (rewrites, origins) = (rewrites(&all, &main), Origins { main: &main, all: &all });
    let file = |address: &Address<'_>, response: &Response| {
        let mut body = response.body.clone();
        for (pattern, replacement) in rewrites.iter().filter(|_| pages::is_text(&essence(&response.media_type))) {
            body = pattern.replace_all(&body, NoExpand(replacement.as_bytes())).into_owned();
        }
        File::new(address.file(&main, &response.media_type), body)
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
    let mut case = Case::new(file(&main, page));
    describe(case.main(), &main, page);
    for response in responses {
        let Some((address, last)) = Address::parse(&response.url).zip(after_redirects(response, responses)) else {
            continue;
        };
        let file = file(&address, last);
        let leads_to_page = last.url == page.url;
        if !leads_to_page && has_room(&case, &file) {
            describe(&file, &address, last);
            case = case.with(file);
        }
    }
    let add = |case: Case, file: File| if has_room(&case, &file) { case.with(file) } else { case };
    Some((descriptions.into_iter().fold(case, add), main.path.to_owned()))
}

/// One name cannot be both a file and a folder.
fn has_room(case: &Case, file: &File) -> bool {
    !case.files().iter().any(|other| other.path().starts_with(file.path()) || file.path().starts_with(other.path()))
}

fn after_redirects<'a>(mut response: &'a Response, all: &'a [Response]) -> Option<&'a Response> {
    for _ in 0..MOST_REDIRECTS {
        if response.is_success() {
            return Some(response);
        }
        let location = Some(&response.location).filter(|location| !location.is_empty())?;
        response = all.iter().find(|next| next.url.ends_with(location) && next.url != response.url)?;
    }
    None
}

/// An address of each origin. The longer names come first, since one may start with another.
fn distinct_origins(responses: &[Response]) -> Vec<Address<'_>> {
    let mut origins: Vec<Address<'_>> = responses.iter().filter_map(|it| Address::parse(&it.url)).collect();
    origins.sort_by_key(|origin| (std::cmp::Reverse(origin.authority.len()), origin.authority));
    origins.dedup_by_key(|origin| origin.authority);
    origins
}

/// Makes links to the recorded origins lead into the site, and drops the checksums that any cut would break.
fn rewrites(origins: &[Address<'_>], main: &Address<'_>) -> Vec<(Regex, String)> {
    let mut rewrites = vec![(r#"\sintegrity=("sha[^"]*"|'sha[^']*'|sha[^\s>]*)"#.to_owned(), String::new())];
    for origin in origins {
        let (authority, root) = (regex::escape(origin.authority), origin.root(main));
        // JSON may escape its slashes. A script may hold an origin alone, and add the path itself.
        rewrites.push((format!(r"(https?:)?\\?/\\?/{authority}\\?/"), format!("{root}/")));
        rewrites
            .extend(['"', '\'', '`'].map(|quote| (format!("https?://{authority}{quote}"), format!("{root}{quote}"))));
    }
    rewrites.into_iter().filter_map(|(pattern, replacement)| Some((Regex::new(&pattern).ok()?, replacement))).collect()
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
        lay_out(responses).unwrap().0.files()[1..].iter().map(show).collect()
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
    fn origins_become_folders_and_no_path_leads_out() {
        let (case, path) = lay_out(&[
            response("http://me:secret@a.test/shop/", "text/html", "<link href=//b.test:81/css?x integrity=sha1-x>"),
            response("https://b.test:81/css?x", "text/css; charset=utf-8", "@import 'http://a.test/b.css'"),
            response("http://a.test/%2e%2e/../up.png", "image/png", "x"),
        ])
        .unwrap();
        let files: Vec<_> = case.files().iter().map(|it| (it.path().to_str().unwrap(), it.bytes())).collect();
        assert_eq!(path, "shop/");
        assert_eq!(files[0], ("shop/index.html", &b"<link href=/b.test_81/css?x>"[..]));
        assert_eq!(files[1..], [("b.test_81/css.css", &b"@import '/b.css'"[..]), ("up.png", b"x")]);
    }
}
