//! Finds the user's words in a file, and tells them from those of its language.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::Format;
use crate::document::Source;
use crate::syntax::{Kind, NodeId, Span, addresses};

/// What a word is, which decides what may take its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Data,
    Date,
    Time,
    /// The user, host and port of an address.
    Host,
    /// The number of a character, as in `&#233;` or `\u00e9`.
    Escape,
}

/// The names that HTML, SVG, CSS, JavaScript, XSLT, XPath and schemas define, in lower case and split at their hyphens.
static KEYWORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("keywords.txt").split_ascii_whitespace().collect());

/// The values of these attributes are mostly words of the language.
const ENUMERATED: &[&str] = &["base", "charset", "data-type", "encoding", "method", "order", "rel", "type", "use"];

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pieces = [
        r"(?<fixed>&(?:amp|lt|gt|quot|apos|nbsp|#9|#10|#13|#32|#160);|<!\[?[A-Z]+|#(?:PCDATA|REQUIRED|IMPLIED|FIXED)|%20)",
        r"(?<escape>&#x[0-9a-fA-F]+;|&#[0-9]+;|\\u[0-9a-fA-F]{4})",
        r"(?<control>\\[\\nrtbf])",
        r"(?<date>(?:19|20)[0-9]{2}(?:-[01][0-9]-[0-3][0-9]|[01][0-9][0-3][0-9](?-u:\b))|[0-3][0-9][./][0-3][0-9][./](?:19|20)[0-9]{2})",
        r"(?<time>T?[0-2][0-9]:[0-5][0-9](?::[0-5][0-9]Z?)?(?-u:\b))",
        r"(?<amount>[0-9]+)(?:px|pt|em|rem|ex|ch|vw|vh|fr|cm|mm|in|deg|ms|s)(?-u:\b)",
        // Symbols and emoji are the user's data as much as letters are.
        r"[[0-9A-Za-z[^\x00-\x7f]]&&\S]+",
    ];
    Regex::new(&pieces.join("|")).expect("the pattern is fixed")
});

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(word.to_ascii_lowercase().as_str())
}

/// Each place of a word of the user's, in order.
pub(super) fn places(source: &Source) -> Vec<(Span, Role)> {
    if source.file.format() == Format::Binary {
        return Vec::new();
    }
    let (reader, text) = (Reader::new(source), source.text.as_str());
    let (mut places, mut at) = (Vec::new(), 0);
    for address in addresses(text) {
        if address.start < at {
            continue;
        }
        reader.read(at..address.start, &mut places);
        let slashes = text[address.clone()].rfind('/').map_or(0, |last| last + 1);
        let host = address.start + slashes..address.end;
        let is_markup = |kind| matches!(kind, Kind::Namespace | Kind::Declaration);
        if &text[host.clone()] == "www.w3.org"
            && reader.holders(host.start).any(|node| is_markup(source.tree[node].kind))
        {
            at = text[host.end..].find(['"', '\'', ' ', '>']).map_or(text.len(), |length| host.end + length);
            continue;
        }
        let scheme = text[address.start..host.start].trim_end_matches([':', '/', '\\']);
        if !is_keyword(scheme) {
            reader.read(address.start..host.start, &mut places);
        }
        places.push((host.into(), Role::Host));
        at = address.end;
    }
    reader.read(at..text.len(), &mut places);
    places
}

struct Reader<'a> {
    source: &'a Source,
    /// In XML without a namespace of the W3C's, even a `table` or a `title` is the user's own element.
    has_own_elements: bool,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, has_own_elements: source.file.format().is_xml() && !source.text.contains("://www.w3.org/") }
    }

    /// The nodes around an offset, the innermost first.
    fn holders(&self, offset: usize) -> impl Iterator<Item = NodeId> {
        self.source.tree.around(offset as u32)
    }

    fn read(&self, range: std::ops::Range<usize>, places: &mut Vec<(Span, Role)>) {
        let (text, mut at) = (&self.source.text[..range.end], range.start);
        while let Some(found) = PIECE.captures_at(text, at) {
            let whole = found.get_match().range();
            at = whole.end;
            let named = [("escape", Role::Escape), ("date", Role::Date), ("time", Role::Time), ("amount", Role::Data)];
            if let Some((piece, role)) = named.into_iter().find_map(|(name, role)| Some((found.name(name)?, role))) {
                places.extend((piece.as_str() != "0").then(|| (piece.range().into(), role)));
            } else if found.name("control").is_some() {
                // Outside code, as in a Windows path, the letter after a backslash starts a word.
                if !self.holders(whole.start).any(|node| self.source.tree[node].kind.is_code()) {
                    at = whole.start + 1;
                }
            } else if found.name("fixed").is_none() {
                places.extend(self.role(whole.clone().into()).map(|role| (whole.into(), role)));
            }
        }
    }

    /// `None` for a word of the language.
    fn role(&self, span: Span) -> Option<Role> {
        let (source, word) = (self.source, self.source.slice(span));
        let node = self.holders(span.start as usize).next().unwrap_or(0);
        let (kind, before) =
            (source.tree[node].kind, source.slice(Span::new(source.tree[node].span.start, span.start)));
        let mut holders = self
            .holders(span.start as usize)
            .map(|node| (source.tree[node].kind, source.slice(source.tree[node].span)));
        // Nobody can be known by these two numbers, and the search itself writes them.
        if matches!(word, "0" | "1")
            || holders.any(|(kind, text)| kind == Kind::Declaration && text.starts_with("<?xml"))
        {
            return None;
        }
        let own = |role| Some(if word.starts_with(|c: char| c.is_ascii_digit()) { Role::Data } else { role });
        let unless_keyword = |role| if is_keyword(word) { None } else { own(role) };
        match kind {
            Kind::Value => match source.name(source.tree[node].parent) {
                "version" if !self.has_own_elements && word.len() == 1 => None,
                name if !self.has_own_elements && ENUMERATED.contains(&name) => unless_keyword(Role::Data),
                _ => Some(Role::Data),
            },
            Kind::Text | Kind::Cdata | Kind::Comment | Kind::Opaque => Some(Role::Data),
            Kind::Instruction if before == "<?" || before == "<?xml-" => unless_keyword(Role::Name),
            Kind::Instruction => Some(Role::Data),
            Kind::Element | Kind::Attribute | Kind::Namespace if self.has_own_elements => {
                let is_reserved = matches!(word, "xml" | "xmlns") || before.ends_with("xml:");
                if is_reserved { None } else { own(Role::Name) }
            }
            Kind::Element | Kind::Attribute | Kind::Namespace => unless_keyword(Role::Name),
            _ if is_quoted(before) => Some(Role::Data),
            // Whatever it spells, a class, an id, a variable or a custom property is the user's.
            _ if before.starts_with(['.', '#', '$']) && !before.contains([' ', '/', '[', ':']) => own(Role::Name),
            Kind::Declaration if self.has_own_elements && word.contains(char::is_lowercase) => own(Role::Name),
            _ => unless_keyword(Role::Name),
        }
    }
}

/// Whether the code that starts with `before` is then within a string or a URL.
fn is_quoted(before: &str) -> bool {
    let open = before.chars().fold(None, |open, c| match open {
        None if matches!(c, '"' | '\'' | '`') => Some(c),
        Some(quote) if quote == c => None,
        _ => open,
    });
    open.is_some() || before.rsplit(')').next().is_some_and(|last| last.contains("url("))
}
