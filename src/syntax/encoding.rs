//! A lossless view of bytes as text.
//!
//! Encoders do not give every byte sequence back, so the view remembers the bytes behind each
//! character. Bytes that have no character of their own get a stand-in.

use std::ops::RangeInclusive;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, WINDOWS_1252};
use rustc_hash::FxHashMap;

use super::Language;

/// Unassigned code points that XML allows in both names and text.
const STAND_INS: RangeInclusive<char> = '\u{E1000}'..='\u{EFFFD}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scheme {
    /// UTF-16 or UTF-32.
    Wide { width: usize, big_endian: bool },
    /// ASCII stands for itself.
    Narrow(&'static Encoding),
    /// Every byte is the character of that number, as ISO-8859-1 means in XML.
    Latin1,
}

/// Turns an edited view back into bytes of the file's own encoding.
#[derive(Debug)]
pub(crate) struct Codec {
    scheme: Scheme,
    mark: &'static [u8],
    bytes_of: FxHashMap<char, Box<[u8]>>,
    /// Where in the view the bytes are first not what the file says they are, and why.
    pub mismatch: Option<(u32, &'static str)>,
}

impl Codec {
    /// The view is `None` where it is the bytes themselves.
    pub fn decode(bytes: &[u8], language: &dyn Language) -> (Self, Option<String>) {
        let (mark, marked) = byte_order(bytes);
        let body = &bytes[mark.len()..];
        let label = language.declared_encoding(body);
        let is_utf8 = std::str::from_utf8(body).is_ok();
        let scheme = marked.or_else(|| label.and_then(|label| scheme_named(label, language)));
        // Browsers read a page without a label that is not UTF-8 in a legacy encoding.
        let fallback = if is_utf8 || language.requires_well_formedness() { UTF_8 } else { WINDOWS_1252 };
        let scheme = scheme.unwrap_or(Scheme::Narrow(fallback));
        let mut codec = Self { scheme, mark, bytes_of: FxHashMap::default(), mismatch: None };
        let view = if scheme == Scheme::Narrow(UTF_8) && is_utf8 {
            (!mark.is_empty()).then(|| String::from_utf8_lossy(body).into_owned())
        } else {
            Some(codec.view(body).unwrap_or_else(|| {
                codec = Self { scheme: Scheme::Latin1, mark, bytes_of: FxHashMap::default(), mismatch: None };
                body.iter().copied().map(char::from).collect()
            }))
        };
        let narrowed: Option<Vec<u8>> = view.as_ref().map(|view| view.bytes().take(200).collect());
        if let Some(label) = language.declared_encoding(narrowed.as_deref().unwrap_or(body)) {
            let label = label.to_ascii_lowercase();
            let says_wide = [&b"utf-16"[..], b"utf-32", b"ucs-", b"iso-10646"].iter().any(|w| label.starts_with(w));
            let is_wide = matches!(scheme, Scheme::Wide { .. });
            if says_wide != is_wide || (!is_wide && !mark.is_empty() && Encoding::for_label(&label) != Some(UTF_8)) {
                codec.mismatch = Some((0, "the declared encoding is not the one in use"));
            }
        }
        (codec, view)
    }

    /// `None` if the stand-ins run out.
    fn view(&mut self, mut rest: &[u8]) -> Option<String> {
        let mut text = String::with_capacity(rest.len());
        let mut seen: FxHashMap<&[u8], char> = FxHashMap::default();
        let mut stand_ins = STAND_INS;
        while !rest.is_empty() {
            if let plain @ 1.. = self.plain_length(rest) {
                text += &String::from_utf8_lossy(&rest[..plain]);
                rest = &rest[plain..];
                continue;
            }
            let (length, decoded) = self.next_character(rest);
            let unit;
            (unit, rest) = rest.split_at(length);
            if let Some(plain) = decoded.filter(|&c| self.is_computed(c)) {
                text.push(plain);
                continue;
            }
            if let Some(&known) = seen.get(unit) {
                text.push(known);
                continue;
            }
            if decoded.is_none() && self.scheme != Scheme::Narrow(ISO_2022_JP) {
                self.mismatch.get_or_insert((text.len() as u32, "some bytes are not valid in the document's encoding"));
            }
            let own = decoded.filter(|c| !self.bytes_of.contains_key(c) && !STAND_INS.contains(c));
            let character = own.or_else(|| stand_ins.next())?;
            self.bytes_of.insert(character, unit.into());
            seen.insert(unit, character);
            text.push(character);
        }
        Some(text)
    }

    /// How many of the first bytes are the same in the file and in its view.
    fn plain_length(&self, bytes: &[u8]) -> usize {
        match self.scheme {
            Scheme::Wide { .. } => 0,
            Scheme::Narrow(encoding) if encoding == ISO_2022_JP => 0,
            Scheme::Narrow(_) | Scheme::Latin1 => Encoding::ascii_valid_up_to(bytes),
        }
    }

    /// Whether the character's bytes follow from a rule, so that they need not be remembered.
    fn is_computed(&self, character: char) -> bool {
        match self.scheme {
            Scheme::Narrow(encoding) if encoding != UTF_8 => character.is_ascii(),
            Scheme::Latin1 => u32::from(character) < 256,
            _ => !STAND_INS.contains(&character),
        }
    }

    fn next_character(&self, rest: &[u8]) -> (usize, Option<char>) {
        match self.scheme {
            Scheme::Latin1 => (1, Some(rest[0].into())),
            Scheme::Wide { width, big_endian } => {
                let unit = |index: usize| {
                    let bytes = rest.get(index * width..(index + 1) * width)?;
                    let shift = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
                    Some(if big_endian { bytes.iter().fold(0, shift) } else { bytes.iter().rev().fold(0, shift) })
                };
                match (unit(0), unit(1)) {
                    (Some(high @ 0xD800..0xDC00), Some(low @ 0xDC00..0xE000)) if width == 2 => {
                        (4, char::from_u32(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00)))
                    }
                    (first, _) => (width.min(rest.len()), first.and_then(char::from_u32)),
                }
            }
            // A shifted run stays whole, so that no cut can separate it from its escapes.
            Scheme::Narrow(encoding) if encoding == ISO_2022_JP && rest[0] == 0x1B => {
                let back = rest.windows(3).position(|escape| escape == b"\x1B(B" || escape == b"\x1B(J");
                (back.map_or(rest.len(), |at| at + 3), None)
            }
            Scheme::Narrow(_) if rest[0].is_ascii() => (1, Some(rest[0].into())),
            Scheme::Narrow(encoding) => (1..=rest.len().min(4))
                .find_map(|length| {
                    let text = encoding.decode_without_bom_handling_and_without_replacement(&rest[..length])?;
                    Some((length, text.chars().next().filter(|c| !c.is_ascii())))
                })
                .unwrap_or((1, None)),
        }
    }

    /// Whether a view is its own bytes.
    pub fn is_identity(&self) -> bool {
        self.scheme == Scheme::Narrow(UTF_8) && self.mark.is_empty() && self.bytes_of.is_empty()
    }

    /// Whether an XML parser needs the encoding declared to read `text`.
    pub fn needs_label(&self, text: &str) -> bool {
        match self.scheme {
            Scheme::Wide { .. } => self.mark.is_empty(),
            Scheme::Narrow(encoding) if encoding == UTF_8 => false,
            Scheme::Narrow(_) | Scheme::Latin1 => !text.is_ascii(),
        }
    }

    /// Whether `text` means the same outside this file.
    pub fn is_portable(&self, text: &str) -> bool {
        self.bytes_of.is_empty() || !text.chars().any(|c| STAND_INS.contains(&c))
    }

    /// `None` if the text holds a character that the file has no bytes for.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let mut bytes = self.mark.to_vec();
        bytes.reserve(text.len());
        let mut rest = text;
        loop {
            let (plain, other) = rest.split_at(self.plain_length(rest.as_bytes()));
            bytes.extend_from_slice(plain.as_bytes());
            let Some(character) = other.chars().next() else { break };
            self.push(character, &mut bytes)?;
            rest = &other[character.len_utf8()..];
        }
        Some(bytes)
    }

    /// Maps ascending offsets in `view` to offsets in the file's bytes.
    pub fn byte_offsets(&self, view: &str, offsets: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut done, mut length) = (0, self.mark.len());
        let advance = |offset| {
            length += self.encode(&view[done..offset]).map_or(0, |bytes| bytes.len() - self.mark.len());
            done = offset;
            length
        };
        offsets.map(advance).collect()
    }

    fn push(&self, character: char, bytes: &mut Vec<u8>) -> Option<()> {
        if !character.is_ascii()
            && let Some(known) = self.bytes_of.get(&character)
        {
            bytes.extend_from_slice(known);
            return Some(());
        }
        match self.scheme {
            Scheme::Wide { width, big_endian } => {
                let mut put = |unit: u32| match big_endian {
                    true => bytes.extend_from_slice(&unit.to_be_bytes()[4 - width..]),
                    false => bytes.extend_from_slice(&unit.to_le_bytes()[..width]),
                };
                match width {
                    2 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| put(unit.into())),
                    _ => put(character.into()),
                }
            }
            Scheme::Narrow(encoding) if encoding == UTF_8 => {
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            _ => bytes.push(u8::try_from(character).ok().filter(|_| self.is_computed(character))?),
        }
        Some(())
    }

    /// The view for people: stand-ins become the characters that their bytes mean, if any.
    pub fn readable(&self, view: &str) -> String {
        let mut text = String::with_capacity(view.len());
        for character in view.chars() {
            match (self.bytes_of.get(&character).filter(|_| STAND_INS.contains(&character)), self.scheme) {
                (Some(bytes), Scheme::Narrow(encoding)) => text += &encoding.decode_without_bom_handling(bytes).0,
                (Some(_), _) => text.push(char::REPLACEMENT_CHARACTER),
                (None, _) => text.push(character),
            }
        }
        text
    }
}

/// The byte order mark, and the scheme that it or the first `<` gives away (XML 1.0, appendix F).
fn byte_order(bytes: &[u8]) -> (&'static [u8], Option<Scheme>) {
    let wide = |width, big_endian| Some(Scheme::Wide { width, big_endian });
    match bytes {
        [0xEF, 0xBB, 0xBF, ..] => (b"\xEF\xBB\xBF", Some(Scheme::Narrow(UTF_8))),
        [0xFF, 0xFE, 0, 0, ..] => (b"\xFF\xFE\0\0", wide(4, false)),
        [0, 0, 0xFE, 0xFF, ..] => (b"\0\0\xFE\xFF", wide(4, true)),
        [0xFF, 0xFE, ..] => (b"\xFF\xFE", wide(2, false)),
        [0xFE, 0xFF, ..] => (b"\xFE\xFF", wide(2, true)),
        [b'<', 0, 0, 0, ..] => (b"", wide(4, false)),
        [0, 0, 0, b'<', ..] => (b"", wide(4, true)),
        [b'<', 0, _, 0, ..] => (b"", wide(2, false)),
        [0, b'<', 0, _, ..] => (b"", wide(2, true)),
        _ => (b"", None),
    }
}

fn scheme_named(label: &[u8], language: &dyn Language) -> Option<Scheme> {
    let encoding = Encoding::for_label_no_replacement(label)?.output_encoding();
    let means_latin1 = encoding == WINDOWS_1252 && language.requires_well_formedness() && !label.ends_with(b"1252");
    Some(if means_latin1 { Scheme::Latin1 } else { Scheme::Narrow(encoding) })
}
