//! Markup and CSS that a script holds in a string. They are cut by their own parts, so that what is left can be read.

use std::ops::Range;

use crate::File;
use crate::syntax::{Kind, Removal};

regex!(MARKUP, r"(?s)^\s*<[a-zA-Z].*>\s*$");
regex!(STYLES, r"(?s)^\s*[^{}();=]+\{\s*(?:[-\w]+\s*:.*)?\}\s*$");

/// An element, attribute, text, rule or property.
pub(super) struct Part {
    pub range: Range<usize>,
    /// The innermost part around it.
    pub holder: Option<Range<usize>>,
}

/// The parts of `text` in order, if it is markup or CSS.
pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let name = if MARKUP.is_match(text) { "a.html" } else { STYLES.is_match(text).then_some("a.css")? };
    let tree = File::new(name, text).language().tree(text, 0, true);
    let is_part = |&node: &u32| {
        let is_whole = matches!(tree[node].kind, Kind::Element | Kind::Attribute | Kind::Text | Kind::Statement);
        is_whole && tree[node].removal != Removal::Never
    };
    let part = |node: u32| {
        let holder = tree.ancestors(node).find(is_part);
        Part { range: tree[node].span.range(), holder: holder.map(|outer| tree[outer].span.range()) }
    };
    Some(tree.ids().filter(is_part).map(part).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_styles_have_whole_parts_and_other_text_has_none() {
        let texts =
            |text: &'static str| Some(parts(text)?.into_iter().map(|it| text[it.range].trim()).collect::<Vec<_>>());
        assert_eq!(texts("<a b='c'>d</a>").unwrap(), ["<a b='c'>d</a>", "b='c'", "d"]);
        assert_eq!(texts("p { top: 0; left: 0 }").unwrap(), ["p { top: 0; left: 0 }", "top: 0;", "left: 0"]);
        assert_eq!((texts("a < b > c"), texts("if (a) { b: 1 }")), (None, None));
    }
}
