//! What a reviewer asks of a layout test, though the fault may show without it: a doctype and real selectors.

use std::fs;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::PageOptions;
use crate::Case;
use crate::programs::workspace::Site;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static DOCTYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<!doctype\s+html"));
static STAR_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|style>|[{};])\s*[*&]\s*\{"));

/// What the input has, and so each smaller case must.
pub(crate) struct Standards {
    has_doctype: bool,
    /// How many of its rules have only `*` or `&` as their selector.
    star_rules: usize,
}

impl Standards {
    /// `None` unless the failure is about layout.
    pub fn of_input(site: &Site, page: &PageOptions) -> Option<Self> {
        let measures = pattern("Width|Height|Top|Left|Rect|ComputedStyle|FromPoint");
        if page.compared.is_none() && !page.when.as_ref().is_some_and(|when| measures.is_match(when.as_bytes())) {
            return None;
        }
        let texts: Vec<Vec<u8>> =
            site.files.iter().map(|file| fs::read(site.root.join(file)).ok()).collect::<Option<_>>()?;
        let star_rules = texts.iter().map(|text| STAR_RULE.find_iter(text).count()).sum();
        Some(Self { has_doctype: DOCTYPE.is_match(texts.first()?), star_rules })
    }

    /// Why a case is not worth opening.
    pub fn objection(&self, case: &Case) -> Option<&'static str> {
        let star_rules: usize = case.files().iter().map(|file| STAR_RULE.find_iter(file.bytes()).count()).sum();
        if self.has_doctype && !DOCTYPE.is_match(case.main().bytes()) {
            Some("without its doctype, the page is laid out in quirks mode")
        } else {
            (star_rules > self.star_rules).then_some("a selector that is only * or & styles the root too")
        }
    }
}
