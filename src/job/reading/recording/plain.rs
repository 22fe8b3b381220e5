//! The plain form of a recorded page: a simple folder at one origin, which any server can show.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use url::{Position, Url};

use super::folder::folder_of;
use crate::programs::browser::{headers, pages, replay};
use crate::{Case, File};

/// `case` without its headers, and with the links to its origins leading into its folders.
/// `None` if no file of it is at an origin of its own.
pub(crate) fn plain_form(case: &Case) -> Option<Case> {
    let page = replay::address_of_page(case);
    let addresses = replay::requests(case).into_iter().filter_map(|(_, address, _)| Url::parse(&address).ok());
    let root = |address: Url| {
        let is_own = page.as_ref().is_some_and(|page| page.origin() == address.origin());
        let root = if is_own { String::new() } else { format!("/{}", folder_of(&address)) };
        (address[Position::BeforeHost..Position::AfterPort].to_owned(), root)
    };
    let roots: HashMap<String, String> = addresses.map(root).collect();
    let plain = |file: &File| match pages::is_text(&pages::media_type(file)) {
        true => file.with_bytes(rewritten(file.bytes(), &roots)),
        false => file.clone(),
    };
    let bodies = case.files().iter().filter(|file| headers::described_by(file.path()).is_none());
    (!roots.is_empty()).then(|| Case::of_files(bodies.map(plain).collect()))
}

/// `roots` has the path that takes the place of each host with its port.
fn rewritten(text: &[u8], roots: &HashMap<String, String>) -> Vec<u8> {
    // JSON may escape its slashes. A script may hold an origin alone, and add the path itself.
    static ORIGIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:https?:)?\\?/\\?/(?<host>[\w.:\[\]-]+)(?:\\?/|(?<quote>["'`]))"#)
            .expect("the pattern is fixed")
    });
    let replacement = |found: &Captures<'_>| match str::from_utf8(&found["host"]).ok().and_then(|host| roots.get(host))
    {
        Some(root) => [root.as_bytes(), found.name("quote").map_or(b"/", |quote| quote.as_bytes())].concat(),
        None => found[0].to_vec(),
    };
    ORIGIN.replace_all(text, replacement).into_owned()
}
