//! What a page loads in ways that have no node of their own: from scripts, import maps and lists of images.
//!
//! These are found by their look. A wrong guess is harmless, since only files that exist are followed.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::fixed_pattern;

/// The addresses that the text of a page, a style sheet or a script names.
pub fn addresses(text: &str) -> Vec<&str> {
    static IN_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        let calls = r"import|fetch|Worker|SharedWorker|URL|Request|Audio|importScripts|register|addModule";
        fixed_pattern(&format!(
            r#"\b(?:(?:import|from)\s*|(?:{calls})\s*\(\s*|open\(\s*.GET.\s*,\s*|src\s*=\s*)["'`]([^"'`\n]+)["'`]"#
        ))
    });
    static IMAGE_SET: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?i)image-set\(([^;{}]*)\)"));
    static SOURCE_SET: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"(?i)srcset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#));
    let mut found: Vec<&str> = IN_SCRIPT.captures_iter(text).map(|it| it.extract::<1>().1[0]).collect();
    for list in IMAGE_SET.captures_iter(text).chain(SOURCE_SET.captures_iter(text)) {
        let words = list.extract::<1>().1[0].split([' ', '\t', '\n', ',', '(', ')', '"', '\'']);
        found.extend(words.filter(|word| word.contains('.')));
    }
    found
}

/// The names in a page's import maps, each with the address that it stands for.
pub fn import_map(page: &str) -> Vec<(String, String)> {
    static MAP: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"(?is)<script[^>]*\btype\s*=\s*["']?importmap[^>]*>(.*?)</script"#));
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r#""([^"]+)"\s*:\s*"([^"]+)""#));
    let entries = MAP.captures_iter(page).flat_map(|map| ENTRY.captures_iter(map.extract::<1>().1[0]));
    entries.map(|entry| (entry[1].to_owned(), entry[2].to_owned())).collect()
}

/// The address that a page's `base` element, or the first `xml:base`, makes links relative to.
pub fn base(page: &str) -> Option<&str> {
    static BASE: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"(?i)(?:<base\s[^>]*?href|\sxml:base)\s*=\s*["']?([^"'\s>]+)"#));
    Some(BASE.captures(page)?.get(1)?.as_str())
}
