//! Finds the user's words in a file, and tells them from those of its language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::keywords::{self, List};
use super::{code, markup};
use crate::Format;
use crate::document::Source;
use crate::languages::repeats;
use crate::syntax::{Kind, NodeId, Span, addresses, fixed_pattern, host_offset};

/// What a word is, which decides what may take its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Data,
    Date,
    Time,
    /// The user, host and port of an address, or a host that stands alone.
    Host,
    /// An IPv4 address that stands alone.
    Numbers,
    /// The number of a character, as in `&#233;` or `\u00e9`.
    Escape,
}

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pieces = [
        r"(?<fixed>&(?:amp|lt|gt|quot|apos|nbsp|#9|#10|#13|#32|#160);|<!\[?[A-Z]+|#(?:PCDATA|REQUIRED|IMPLIED|FIXED)|%20)",
        r"(?<escape>&#x[0-9a-fA-F]+;|&#[0-9]+;|\\u[0-9a-fA-F]{4})",
        r"(?<control>\\[\\nrtbf])",
        r"(?<numbers>(?-u:\b)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?-u:\b))",
        r"(?<date>(?:19|20)[0-9]{2}(?:-[01][0-9]-[0-3][0-9]|[01][0-9][0-3][0-9](?-u:\b))|[0-3][0-9][./][0-3][0-9][./](?:19|20)[0-9]{2})",
        r"(?<time>T?[0-2][0-9]:[0-5][0-9](?::[0-5][0-9]Z?)?(?-u:\b))",
        r"(?<amount>[0-9]+)(?:px|pt|em|rem|ex|ch|vw|vh|fr|cm|mm|in|deg|ms|s)(?-u:\b)",
        // Symbols and emoji are the user's data as much as letters are.
        r"[[0-9A-Za-z[^\x00-\x7f]]&&\S]+",
    ];
    Regex::new(&pieces.join("|")).expect("the pattern is fixed")
});

/// Each place of a word of the user's in the path of a file.
pub(super) fn places_in_path(path: &str) -> Vec<Range<usize>> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[[0-9A-Za-z[^\x00-\x7f]]&&\S]+").expect("the pattern is fixed"));
    let is_own = |word: &str| !matches!(word, "0" | "1") && !keywords::is_in(&[List::File], word);
    WORD.find_iter(path).filter(|word| is_own(word.as_str())).map(|word| word.range()).collect()
}

/// Each place of a word of the user's, in order.
pub(super) fn places(source: &Source) -> Vec<(Span, Role)> {
    if source.file.format() == Format::Binary {
        return Vec::new();
    }
    let (reader, text) = (Reader { source }, source.text.as_str());
    let (mut places, mut at) = (Vec::new(), 0);
    for address in addresses(text) {
        if address.start < at {
            continue;
        }
        reader.read(at..address.start, &mut places);
        let host = address.start + host_offset(&text[address.clone()])..address.end;
        let is_markup = |kind| matches!(kind, Kind::Namespace | Kind::Declaration);
        if &text[host.clone()] == "www.w3.org"
            && reader.holders(host.start).any(|node| is_markup(source.tree[node].kind))
        {
            at = text[host.end..].find(['"', '\'', ' ', '>']).map_or(text.len(), |length| host.end + length);
            continue;
        }
        let scheme = text[address.start..host.start].split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or("");
        if !keywords::is_in(&[List::Xml], scheme) {
            reader.read(address.start..address.start + scheme.len(), &mut places);
        }
        places.push((host.into(), Role::Host));
        at = address.end;
    }
    reader.read(at..text.len(), &mut places);
    places
}

struct Reader<'a> {
    source: &'a Source,
}

impl Reader<'_> {
    /// The nodes around an offset, the innermost first.
    fn holders(&self, offset: usize) -> impl Iterator<Item = NodeId> {
        self.source.tree.around(offset as u32)
    }

    fn read(&self, range: Range<usize>, places: &mut Vec<(Span, Role)>) {
        let (text, mut at) = (&self.source.text[..range.end], range.start);
        while let Some(found) = PIECE.captures_at(text, at) {
            let whole = found.get_match().range();
            at = whole.end;
            if let Some(host) = self.bare_host_at(text, whole.start) {
                at = host.end;
                places.push((host.into(), Role::Host));
                continue;
            }
            let named = [
                ("escape", Role::Escape),
                ("numbers", Role::Numbers),
                ("date", Role::Date),
                ("time", Role::Time),
                ("amount", Role::Data),
            ];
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

    /// The name of a host that starts here, in a value or in text. Other words in its place would name another host.
    fn bare_host_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        static HOST: LazyLock<Regex> = LazyLock::new(|| {
            let endings = "com|net|org|edu|gov|info|biz|io|dev|app|cloud|local|lan|corp|internal|intranet|test|example";
            fixed_pattern(&format!(r"(?i-u)^(?:(?:[a-z0-9-]+\.)+(?:{endings})|(?:[a-z0-9-]+\.){{2,}}[a-z]{{2}})\b"))
        });
        let host = HOST.find(&text[start..]).filter(|host| !text[start + host.end()..].starts_with(['.', '(']))?;
        let is_data = |node: NodeId| matches!(self.source.tree[node].kind, Kind::Value | Kind::Text | Kind::Item);
        // A file's name may end as a host's does, and it must get the same words as the file itself.
        let is_file = text[..start].ends_with('/') || host.as_str().ends_with(".js");
        (self.holders(start).next().is_some_and(is_data) && !is_file).then(|| start..start + host.end())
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
        let element = self.holders(span.start as usize).find(|&node| source.tree[node].kind == Kind::Element);
        let is_in_tag = matches!(kind, Kind::Element | Kind::Attribute | Kind::Value);
        // This element is xmlmin's own, and is in no file that is written.
        if is_in_tag && element.is_some_and(|element| source.name(element) == repeats::WRAPPER) {
            return None;
        }
        let name_unless = |is_defined: bool| (!is_defined).then_some(Role::Name);
        let is_upper_case = !word.contains(char::is_lowercase);
        let role = match kind {
            Kind::Value if markup::defines_value(source, source.tree[node].parent, span) => None,
            Kind::Value | Kind::Text | Kind::Cdata | Kind::Comment | Kind::Opaque => Some(Role::Data),
            Kind::Instruction if before == "<?" || before == "<?xml-" => {
                name_unless(keywords::is_in(&[List::Xml], word))
            }
            Kind::Instruction => Some(Role::Data),
            Kind::Element | Kind::Attribute | Kind::Namespace => name_unless(markup::defines_name(source, node, word)),
            Kind::Declaration if before.matches(['"', '\'']).count() % 2 == 1 => Some(Role::Data),
            Kind::Declaration if ["doctype", "html"].contains(&&*word.to_ascii_lowercase()) => None,
            Kind::Declaration => name_unless(is_upper_case && keywords::is_in(&[List::Xml], word)),
            _ => code::role(source, node, span),
        };
        role.map(|role| if word.starts_with(|c: char| c.is_ascii_digit()) { Role::Data } else { role })
    }
}
