//! Chooses the headers that change what a page may do or that its scripts read. Others may hold a cookie or a token.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::folder::{essence, is_page};
use crate::File;
use crate::programs::browser::origins::OWN_ORIGIN;
use crate::programs::browser::recording::{ADDED_EXTENSIONS, Response};
use crate::programs::browser::{pages, replay};

const POLICY: &str = "Content-Security-Policy";
const EMBEDDER_POLICY: &str = "Cross-Origin-Embedder-Policy";
const OF_PAGES: [&str; 7] = [
    POLICY,
    EMBEDDER_POLICY,
    "Cross-Origin-Opener-Policy",
    "Document-Policy",
    "Permissions-Policy",
    "Referrer-Policy",
    "X-Frame-Options",
];
/// A script may be a worker.
const OF_SCRIPTS: [&str; 2] = [EMBEDDER_POLICY, "Service-Worker-Allowed"];
const OF_OTHER_ORIGINS: [&str; 7] = [
    "Access-Control-Allow-Credentials",
    "Access-Control-Allow-Headers",
    "Access-Control-Allow-Methods",
    "Access-Control-Allow-Origin",
    "Access-Control-Expose-Headers",
    "Cross-Origin-Resource-Policy",
    "Timing-Allow-Origin",
];
/// Headers that start so are about the transport, which is the replay's own.
const OF_TRANSPORT: [&str; 8] = ["accept-", "access-", "cache-", "content-", "keep-", "last-", "strict-", "transfer-"];

/// What the headers of a recording's responses are chosen by.
pub(super) struct Chooser {
    /// The origin of the page.
    pub own: String,
    /// The text of all scripts and pages, in lower case.
    pub scripts: Vec<u8>,
}

impl Chooser {
    /// The lines for `file`, which holds the body of `response`.
    pub fn lines(&self, file: &File, response: &Response, is_own: bool) -> String {
        let kind = essence(&response.media_type);
        let mut wanted = Vec::new();
        if is_page(response) {
            wanted.extend(OF_PAGES);
        } else if kind.ends_with("script") {
            wanted.extend(OF_SCRIPTS);
        }
        if !is_own {
            wanted.extend(OF_OTHER_ORIGINS);
        }
        let mut lines =
            Vec::from_iter(needs_type(file, response).then(|| ("Content-Type", response.media_type.clone())));
        if !response.location.is_empty() {
            let from_root = response.location.strip_prefix(&self.own).filter(|rest| is_own && rest.starts_with('/'));
            lines.push(("Location", replay::without_secrets(from_root.unwrap_or(&response.location))));
        }
        let is_data = kind.ends_with("json") || kind.ends_with("/xml") || kind == "text/plain" || kind.is_empty();
        for (name, value) in &response.headers {
            match wanted.iter().find(|wanted| wanted.eq_ignore_ascii_case(name)) {
                Some(&POLICY) => lines.push((POLICY, without_reports(value))),
                Some(name) if *value == self.own => lines.push((name, OWN_ORIGIN.to_owned())),
                Some(name) => lines.push((name, value.clone())),
                None if is_data && self.is_read(name) => lines.push((name, value.clone())),
                None => {}
            }
        }
        lines.into_iter().map(|(name, value)| format!("{name}: {}\n", value.replace(['\r', '\n'], ", "))).collect()
    }

    /// Whether a script names a header such as `X-Total-Count`, and that is unlikely to hold a secret.
    fn is_read(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        let is_own = name.contains('-') && !OF_TRANSPORT.iter().any(|start| name.starts_with(start));
        is_own && !replay::is_secret_name(&name) && memchr::memmem::find(&self.scripts, name.as_bytes()).is_some()
    }
}

/// The address for reports often holds a key, and nothing could reach it.
fn without_reports(policies: &str) -> String {
    let policy = |policy: &str| {
        let directives = policy.split(';').map(str::trim);
        directives
            .filter(|it| !it.is_empty() && !it.to_ascii_lowercase().starts_with("report-"))
            .collect::<Vec<_>>()
            .join("; ")
    };
    policies.split([',', '\n']).map(policy).collect::<Vec<_>>().join(", ")
}

/// Whether the file's name and text would give it another type or encoding than the response had.
fn needs_type(file: &File, response: &Response) -> bool {
    static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:charset|<\?xml\s[^>]*encoding)[\s="']+([\w-]+)"#).expect("a valid pattern")
    });
    let encoding = |text: &[u8]| encoding_rs::Encoding::for_label(&CHARSET.captures(text)?[1]);
    let (given, served) = (essence(&response.media_type), pages::media_type(file));
    let has_extension = ADDED_EXTENSIONS.iter().any(|(ending, _)| given.ends_with(ending));
    if !has_extension && !given.is_empty() && given != essence(&served) && file.path().extension().is_none() {
        return true;
    }
    let may_name_encoding = is_page(response) || given.ends_with("css") || given.ends_with("xml");
    let own = encoding(served.as_bytes()).or_else(|| encoding(file.bytes()).filter(|_| may_name_encoding));
    let named = encoding(response.media_type.as_bytes()).filter(|_| !file.bytes().is_ascii());
    named.is_some_and(|named| named != own.unwrap_or(encoding_rs::UTF_8))
}
