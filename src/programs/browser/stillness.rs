//! Tells the pages that need not be left before the next is opened.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{PageOptions, headers};
use crate::judge::Request;
use crate::session::Demand;
use crate::{Case, File, Format};

/// Whether the next page can take the place of this one with no empty page between, which halves the time of a run.
///
/// That is so if the page can do nothing once it is drawn, and a crash as it is left is not what is looked for.
pub(super) fn may_stay(page: &PageOptions, case: &Case, request: &Request<'_>) -> bool {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)[<:](script|i?frame|object|embed|video|audio)|\bon[a-z]+\s*=|http-equiv|\x00")
            .expect("a valid pattern")
    });
    let is_still = |file: &File| {
        let is_markup = matches!(file.format(), Format::Html | Format::Xml | Format::Xslt);
        !(is_markup && ACTIVE.is_match(file.bytes())) && file.path().extension() != Some(headers::EXTENSION.as_ref())
    };
    let is_about_looks = (page.when.is_some() || page.compared.is_some()) && page.console.is_empty();
    let is_plain_run = request.demand == Demand::PLAIN
        && !request.is_input
        && page.actions.is_empty()
        && !page.print
        && !page.has_other_conditions;
    is_about_looks && is_plain_run && case.main().format() == Format::Html && case.files().iter().all(is_still)
}
