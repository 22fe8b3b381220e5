//! Lays responses out as the files of one site, with each other origin in a folder named after it.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use regex::bytes::{NoExpand, Regex};

use crate::backends::browser::recording::{ADDED_EXTENSIONS, Response};
use crate::{Case, File};

const MOST_REDIRECTS: usize = 10;
/// In bytes, with room for an extension.
const LONGEST_NAME: usize = 240;

/// The parts of a web address that decide where its file lies. A user's name and password are not among them.
#[derive(PartialEq)]
pub(super) struct Address<'a> {
    pub host: &'a str,
    /// The host with its port, if it has one.
    authority: &'a str,
    /// Without the first slash.
    path: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(url: &'a str) -> Option<Self> {
        let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"))?.split(['?', '#']).next()?;
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let authority = authority.rsplit('@').next()?;
        let host = authority.rsplit_once(':').map_or(authority, |(host, _)| host);
        host.contains(char::is_alphanumeric).then_some(Self { host, authority, path })
    }

    /// Where the root of its origin lies in the site of `main`: nothing, or a slash and a folder.
    fn root(&self, main: &Self) -> String {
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

fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}

/// The files, and the path at which the first page was asked for. Of several responses for one path the first counts.
pub(super) fn lay_out(responses: &[Response]) -> Option<(Case, String)> {
    let is_page =
        |it: &Response| ["text/html", "application/xhtml+xml", "image/svg+xml"].contains(&essence(&it.media_type));
    let page = responses.iter().find(|response| response.is_success() && is_page(response))?;
    let main = Address::parse(&page.url)?;
    let rewrites = rewrites(responses, &main);
    let file = |address: &Address<'_>, response: &Response| {
        let is_text = ["text/", "script", "json", "xml"].iter().any(|sign| response.media_type.contains(sign));
        let mut body = response.body.clone();
        for (pattern, replacement) in rewrites.iter().filter(|_| is_text) {
            body = pattern.replace_all(&body, NoExpand(replacement.as_bytes())).into_owned();
        }
        File::new(address.file(&main, &response.media_type), body)
    };
    let mut case = Case::new(file(&main, page));
    for response in responses {
        let Some((address, last)) = Address::parse(&response.url).zip(after_redirects(response, responses)) else {
            continue;
        };
        let file = file(&address, last);
        // One name cannot be both a file and a folder.
        let clashes = |other: &File| other.path().starts_with(file.path()) || file.path().starts_with(other.path());
        let leads_to_page = last.url == page.url;
        if !leads_to_page && !case.files().iter().any(clashes) {
            case = case.with(file);
        }
    }
    Some((case, main.path.to_owned()))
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

/// Makes links to the recorded origins lead into the site, and drops the checksums that any cut would break.
fn rewrites(responses: &[Response], main: &Address<'_>) -> Vec<(Regex, String)> {
    let mut origins: Vec<Address<'_>> = responses.iter().filter_map(|it| Address::parse(&it.url)).collect();
    // The longer come first, since one may start with another.
    origins.sort_by_key(|origin| (std::cmp::Reverse(origin.authority.len()), origin.authority));
    origins.dedup_by_key(|origin| origin.authority);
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

    #[test]
    fn origins_become_folders_and_no_path_leads_out() {
        let response = |url: &str, media_type: &str, body: &str| Response {
            url: url.to_owned(),
            status: 200,
            location: String::new(),
            media_type: media_type.to_owned(),
            body: body.into(),
        };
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
