//! Chooses the headers that change what a page may do. No other is written, since it may hold a cookie or a token.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::folder::{Address, essence, is_page};
use crate::File;
use crate::programs::browser::origins::OWN_ORIGIN;
use crate::programs::browser::pages;
use crate::programs::browser::recording::{ADDED_EXTENSIONS, Response};

const POLICY: &str = "Content-Security-Policy";
const RESOURCE_POLICY: &str = "Cross-Origin-Resource-Policy";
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
const OF_OTHER_ORIGINS: [&str; 4] = [
    "Access-Control-Allow-Credentials",
    "Access-Control-Allow-Origin",
    "Access-Control-Expose-Headers",
    RESOURCE_POLICY,
];

/// The origins of a recording, which its headers may name.
pub(super) struct Origins<'a> {
    pub main: &'a Address<'a>,
    /// By their hosts and ports.
    pub all: &'a BTreeMap<&'a str, Address<'a>>,
}

impl Origins<'_> {
    /// The lines for `file`, which holds `response` and lies at `address`.
    pub fn lines(&self, file: &File, address: &Address<'_>, response: &Response) -> String {
        let mut wanted = Vec::new();
        if is_page(response) {
            wanted.extend(OF_PAGES);
        } else if essence(&response.media_type).ends_with("script") {
            wanted.extend(OF_SCRIPTS);
        }
        if address.authority != self.main.authority {
            wanted.extend(OF_OTHER_ORIGINS);
        }
        let mut lines =
            Vec::from_iter(needs_type(file, response).then(|| ("Content-Type", response.media_type.clone())));
        for (name, value) in &response.headers {
            let name = wanted.iter().find(|wanted| wanted.eq_ignore_ascii_case(name));
            lines.extend(name.map(|&name| (name, self.translated(name, value, address))));
        }
        lines.into_iter().map(|(name, value)| format!("{name}: {}\n", value.replace(['\r', '\n'], ", "))).collect()
    }

    /// The value as it must be where each origin has a stand-in.
    fn translated(&self, name: &str, value: &str, address: &Address<'_>) -> String {
        if name == POLICY {
            return value.split([',', '\n']).map(|policy| self.policy(policy)).collect::<Vec<_>>().join(", ");
        }
        // No two stand-ins are the same site, though their origins may have been.
        let site = |host: &str| host.rsplit('.').take(2).collect::<Vec<_>>().join(".");
        if name == RESOURCE_POLICY && value == "same-site" && site(address.host) == site(self.main.host) {
            return "cross-origin".to_owned();
        }
        static ORIGIN: LazyLock<regex::Regex> =
            LazyLock::new(|| regex::Regex::new(r"https?://([\w.:\[\]-]+)").expect("a valid pattern"));
        let stand_in =
            |found: &regex::Captures<'_>| self.all.get(&found[1]).map_or(found[0].into(), |it| self.stand_in(it));
        ORIGIN.replace_all(value, stand_in).into_owned()
    }

    /// The address for reports often holds a key, and nothing could reach it.
    fn policy(&self, policy: &str) -> String {
        let directive = |directive: &str| {
            let mut words: Vec<String> = directive.split_whitespace().map(str::to_owned).collect();
            let is_allowed = |origin: &&Address<'_>| words.iter().skip(1).any(|source| allows(source, origin));
            let stand_ins: Vec<String> = self.all.values().filter(is_allowed).map(|it| self.stand_in(it)).collect();
            words.extend(stand_ins);
            words.first().filter(|name| !name.to_ascii_lowercase().starts_with("report-")).map(|_| words.join(" "))
        };
        policy.split(';').filter_map(directive).collect::<Vec<_>>().join("; ")
    }

    fn stand_in(&self, origin: &Address<'_>) -> String {
        if origin.authority == self.main.authority { OWN_ORIGIN.to_owned() } else { origin.root(self.main) }
    }
}

/// Whether a source in a policy, such as `https:` or `*.example.org/scripts/`, allows anything of `origin`.
fn allows(source: &str, origin: &Address<'_>) -> bool {
    let rest = source.split_once("://").map_or(source, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    let (pattern, name) = authority.strip_suffix(":*").map_or((authority, origin.authority), |it| (it, origin.host));
    let is_below = pattern.strip_prefix('*').is_some_and(|parent| name.ends_with(parent));
    matches!(source, "http:" | "https:") || pattern == name || (is_below && source != "*")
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
