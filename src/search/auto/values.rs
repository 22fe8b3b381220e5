//! Shortening free text. A failure mostly needs one stretch of it, so the ends come first.

use std::cmp::Reverse;
use std::ops::Range;

use super::memory::Memory;
use super::moves::Move;
use super::outline::Outline;
use crate::document::{Key, Source, key_of};
use crate::edit::{Id, Op, Splice};
use crate::format::Grain;
use crate::tree::{Flags, Kind, Removal, Span};

/// Longer text is trimmed by line and word before it is trimmed by character.
const MOST_CHARACTERS: usize = 256;

struct Value<'a> {
    id: Id,
    key: Key,
    source: &'a Source,
    span: Span,
    /// Whether the empty text is still untried.
    may_vanish: bool,
    is_thorough: bool,
}

/// The moves of the longest value that has any.
pub(super) fn moves(outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
    let document = outline.document;
    let mut ids: Vec<Id> =
        document.ids().filter(|&id| document[id].is(Flags::TEXTUAL) && document[id].kind != Kind::Space).collect();
    ids.sort_by_key(|&id| Reverse(document[id].inner.len()));
    for id in ids {
        let (source, node) = (document.source(id.file), &document[id]);
        let may_vanish = node.inner != node.span || (node.kind == Kind::Value && node.removal == Removal::Cut);
        let (key, is_thorough) = (memory.key(document, id), outline.strategy.thorough);
        let value = Value { id, key, source, span: node.inner, may_vanish, is_thorough };
        if !source.is_kept(node.inner) && !node.inner.is_empty() {
            let moves = value.moves(memory);
            if !moves.is_empty() {
                return moves;
            }
        }
    }
    Vec::new()
}

impl Value<'_> {
    fn text(&self) -> &str {
        self.source.slice(self.span)
    }

    fn key(&self, grain: Grain, unit: &Range<usize>) -> Key {
        key_of((self.key, grain, self.source.origin(self.span.start + unit.start as u32)))
    }

    fn cut(&self, grain: Grain, unit: &Range<usize>, class: Key, risk: f32) -> Move {
        let span = Span::new(self.span.start + unit.start as u32, self.span.start + unit.end as u32);
        let cut = [Op::splice(self.id.file, Splice::cut(span))];
        Move { class: class as u32, ..Move::edit(self.key(grain, unit), self.id, "shorten", cut, risk) }
    }

    fn moves(&self, memory: &mut Memory) -> Vec<Move> {
        let is_long = self.text().len() > MOST_CHARACTERS;
        let coarse = [Grain::Line, Grain::Word, Grain::Token].into_iter().filter(|_| is_long);
        for grain in coarse.chain([Grain::Character]) {
            let units = grain.split(self.text());
            for is_from_end in [true, false] {
                let moves = self.trim(memory, grain, &units, is_from_end);
                if !moves.is_empty() {
                    return moves;
                }
            }
            let inner = match grain {
                Grain::Character => &[Grain::Line, Grain::Word, Grain::Token, Grain::Character][..],
                _ => &[grain],
            };
            if let Some(moves) = inner.iter().map(|&grain| self.hollow(memory, grain)).find(|moves| !moves.is_empty()) {
                return moves;
            }
        }
        Vec::new()
    }

    /// The units from one end up to the first that is needed.
    fn trim(&self, memory: &mut Memory, grain: Grain, units: &[Range<usize>], is_from_end: bool) -> Vec<Move> {
        let may_vanish = self.may_vanish && is_from_end && grain == Grain::Character;
        let from_edge =
            (0..units.len() - usize::from(!may_vanish)).map(|at| if is_from_end { units.len() - 1 - at } else { at });
        let open: Vec<usize> = from_edge.take_while(|&at| memory.is_open(self.key(grain, &units[at]))).collect();
        let class = key_of((self.key, grain, is_from_end));
        let is_untouched = memory.first_size(class, open.len() as f32) == open.len() as f32;
        // What is needed mostly starts and ends where a word does.
        let is_word = |at: Option<usize>| {
            at.and_then(|at| units.get(at))
                .is_some_and(|unit| self.text()[unit.clone()].starts_with(char::is_alphanumeric))
        };
        let weight = |at: usize| match (
            is_word(Some(at)),
            is_word(if is_from_end { Some(at + 1) } else { at.checked_sub(1) }),
        ) {
            _ if grain != Grain::Character => 1.0,
            (true, false) => 1.0,
            (true, true) => 0.08,
            _ if self.text()[units[at].clone()].trim_ascii().is_empty() => 0.03,
            _ => 0.25,
        };
        let total: f32 = open.iter().map(|&at| weight(at)).sum();
        // A short value is mostly needed as it is, or not at all.
        let whole = if is_untouched { 0.7 / (1.0 + self.text().len() as f32 / 80.0) } else { 0.0 };
        let spread = (1.0 - whole) * if self.text().len() > 24 { 0.9 } else { 0.5 } / total;
        let risk = |(rank, &at): (usize, &usize)| {
            weight(at) * spread + if rank == 0 && weight(at) > 0.1 { whole } else { 0.0 }
        };
        open.iter().enumerate().map(|unit| self.cut(grain, &units[*unit.1], class, risk(unit))).collect()
    }

    /// The units between the needed ends, for as long as that seems to pay.
    fn hollow(&self, memory: &mut Memory, grain: Grain) -> Vec<Move> {
        let units = grain.split(self.text());
        let inner = units.get(1..units.len() - 1).unwrap_or_default();
        let is_blank = |unit: &&Range<usize>| !self.is_thorough && self.text()[(*unit).clone()].trim_ascii().is_empty();
        let is_sign = |unit: &&Range<usize>| {
            grain == Grain::Token && !self.text()[(*unit).clone()].starts_with(char::is_alphanumeric)
        };
        let (open, failed): (Vec<_>, Vec<_>) =
            inner.iter().filter(|unit| !is_blank(unit)).partition(|unit| memory.is_open(self.key(grain, unit)));
        let class = key_of((self.key, grain));
        let removed = memory.first_size(class, inner.len() as f32) - inner.len() as f32;
        let bytes: usize = open.iter().map(|unit| unit.len()).sum();
        let was_trimmed = memory.first_size(key_of((self.key, Grain::Character, true)), 0.0) > units.len() as f32;
        let patience = match grain {
            Grain::Character => usize::from(bytes >= 12 || (bytes >= 3 && was_trimmed)),
            Grain::Token => usize::from(bytes >= 8 && !open.iter().all(is_sign)),
            _ => 1,
        };
        let patience =
            patience * (1 + bytes.max(1).ilog2() as usize / 3) + if removed > 0.0 { 3 + removed as usize } else { 0 };
        if failed.len() >= if grain == Grain::Character && removed == 0.0 { patience.min(1) } else { patience }
            && !self.is_thorough
        {
            return Vec::new();
        }
        // One unit alone comes first: if it can go, most can.
        let risk = if removed == 0.0 {
            0.6
        } else {
            ((failed.len() as f32 + 0.5) / (open.len() as f32).max(removed)).min(0.6)
        };
        let mut moves: Vec<Move> = open.into_iter().map(|unit| self.cut(grain, unit, class, risk)).collect();
        let middle = if removed == 0.0 { moves.len() / 2 } else { 0 };
        moves.rotate_left(middle);
        moves
    }
}
