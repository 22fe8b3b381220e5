//! Shortening free text. A failure mostly needs one stretch of it, so the ends come first.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{base64, embedded};
use crate::document::{Key, Source, key_of};
use crate::edit::{Id, Op, Splice};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage, Strictness};
use crate::syntax::Grain;
use crate::syntax::{Flags, Kind, Removal, Span};

/// Longer text is trimmed by line and word before it is trimmed by character.
const MOST_CHARACTERS: usize = 256;

/// In bytes. A longer value is hardly one of a fixed set.
const LONGEST_KEYWORD: usize = 32;

/// In bytes.
const LONGEST_WITHOUT_BLOCKS: usize = 16 * 1024;
const MOST_BLOCKS: usize = 4096;

/// The share of a text that the first run on it is expected to save.
const SHARE_SAVED_AT_FIRST: f32 = 0.4;
/// The share of a stretch that one more run is expected to save, once the needed end is known to lie in it.
const SHARE_SAVED_IN_PROSE: f32 = 0.25;
/// The same for a string in code, whose syntax holds most of it together.
const SHARE_SAVED_BY_HALVING: f32 = 0.15;
/// And before any of it has been tried.
const SHARE_SAVED_IN_CODE: f32 = 0.1;

/// The search of a text's inside may meet one more needed unit for each so many bytes that it has saved.
const BYTES_THAT_EARN_A_TRY: usize = 2;
const BYTES_THAT_EARN_A_TRY_IN_CODE: usize = 24;

/// In characters.
const LONGEST_WORD: usize = 12;

/// How likely a character is to be the last needed one, beside one at the edge of a word.
const WEIGHT_WITHIN_A_WORD: f32 = 0.04;
const WEIGHT_OF_SPACE: f32 = 0.02;
const WEIGHT_OF_PUNCTUATION: f32 = 0.2;
/// The summed risk of the units of a value of one or two words. In a longer text, one is surely needed.
const RISK_OF_A_SHORT_VALUE: f32 = 0.45;
/// The risk of the first cut of a short value, which tells whether it is needed whole.
const RISK_OF_A_FIRST_CUT: f32 = 0.8;
/// How many more needed units are expected between the ends than have been found.
const NEEDED_INSIDE: f32 = 0.7;

/// In bytes. Where the program checks its data, shorter values stay as they are.
const LONGEST_CHECKED_PHRASE: usize = 40;
const LONGEST_CHECKED_WORD: usize = 100;

struct Value<'a> {
    cx: &'a Context<'a>,
    id: Id,
    key: Key,
    source: &'a Source,
    span: Span,
    /// Whether the empty text is still untried.
    may_vanish: bool,
    is_thorough: bool,
    /// Its units, if it is base64.
    base64: Option<Vec<Range<usize>>>,
}

/// Shortens text and values, the longest first.
pub(super) struct Text;

impl Pass for Text {
    fn spec(&self) -> Spec {
        let step = "shortening text and values";
        Spec { name: "text", step, skip: Some(Skip::Values), stage: Stage::TEXT, effect: Effect::Respells }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        of_longest(cx)
    }
}

/// The moves of the longest value that has any.
fn of_longest<'a>(cx: &'a Context<'a>) -> Vec<Move> {
    let (document, knowledge) = (cx.document, cx.knowledge);
    let mut ids: Vec<Id> = document
        .ids()
        .filter(|&id| document[id].is(Flags::TEXTUAL) && document[id].kind != Kind::Space && cx.outline.is_needed(id))
        .collect();
    ids.sort_by_key(|&id| Reverse(document[id].inner.len()));
    for id in ids {
        let (source, node) = (document.source(id.file), &document[id]);
        let may_vanish = node.inner != node.span || (node.kind == Kind::Value && node.removal == Removal::Cut);
        if is_left_for_its_meaning(cx, id) {
            continue;
        }
        let (key, is_thorough) = (knowledge.key(document, id), cx.plan.is_thorough);
        // The white space around a text goes when the result is tidied, at no cost.
        let is_padded = node.kind == Kind::Text && cx.plan.includes(Skip::Tidy) && !is_thorough;
        let span = if is_padded { trimmed(source, node.inner) } else { node.inner };
        let base64 = base64::units(source.slice(span));
        let value = Value { cx, id, key, source, span, may_vanish, is_thorough, base64 };
        let shortest = if node.kind == Kind::Expression && !is_thorough { 4 } else { 1 };
        if !source.is_kept(node.inner) && span.len() >= shortest && !value.is_given_up() {
            let moves = value.moves();
            if !moves.is_empty() {
                return moves;
            }
        }
    }
    Vec::new()
}

/// To a program that checks its data, a part of a short value is most likely a new fault.
fn is_left_for_its_meaning(cx: &Context<'_>, id: Id) -> bool {
    let source = cx.document.source(id.file);
    if cx.knowledge.strictness() == Strictness::Unknown || cx.plan.is_thorough || !source.language().is_data() {
        return false;
    }
    let text = source.slice(cx.document[id].inner).trim();
    let longest = if text.contains(char::is_whitespace) { LONGEST_CHECKED_PHRASE } else { LONGEST_CHECKED_WORD };
    text.len() <= longest && !cx.document[id].kind.is_code()
}

fn trimmed(source: &Source, span: Span) -> Span {
    let rest = source.slice(span).trim_ascii_start();
    let start = span.end - rest.len() as u32;
    Span::new(start, start + rest.trim_ascii_end().len() as u32)
}

/// Joins a unit that ends with the backslash of an escape to the next, since half an escape changes all that follows.
fn without_split_escapes(text: &str, units: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let (mut joined, mut is_escaping) = (Vec::<Range<usize>>::new(), false);
    for unit in units {
        match joined.last_mut().filter(|_| is_escaping) {
            Some(last) => last.end = unit.end,
            None => joined.push(unit.clone()),
        }
        is_escaping = text[unit].bytes().fold(is_escaping, |is_escaping, byte| !is_escaping && byte == b'\\');
    }
    joined
}

impl Value<'_> {
    fn text(&self) -> &str {
        self.source.slice(self.span)
    }

    fn key(&self, grain: Grain, unit: &Range<usize>) -> Key {
        // A word that is needed whole says nothing of its first character.
        let is_word = grain == Grain::Character && self.text()[unit.clone()].chars().nth(1).is_some();
        // A string in code may be copied or joined to another, and what is known of its parts still holds.
        let owner = Some(self.key).filter(|_| !self.is_code());
        key_of((owner, grain, is_word, self.source.origin(self.span.start + unit.start as u32)))
    }

    fn cut(&self, grain: Grain, unit: &Range<usize>, class: Key, risk: f32) -> Move {
        let span = Span::new(self.span.start + unit.start as u32, self.span.start + unit.end as u32);
        let cut = [Op::splice(self.id.file, Splice::cut(span))];
        Move { key: self.key(grain, unit), ..Move::edit(self.cx, "shorten", self.id, cut, risk).in_class(class) }
    }

    fn is_code(&self) -> bool {
        self.source.tree[self.id.node].kind == Kind::Expression
    }

    /// The strings of a program are mostly of one kind. Where many runs on them saved little, the short ones stay.
    fn is_given_up(&self) -> bool {
        let so_far = self.cx.knowledge.yield_of(Stage::TEXT, Kind::Expression);
        self.is_code()
            && self.text().len() <= MOST_CHARACTERS
            && !self.cx.is_worth(so_far.bytes as f32, so_far.runs_to_earn())
    }

    fn is_one_word(&self) -> bool {
        self.text().trim_ascii().chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    }

    /// Whether it is the one word of a longer text that the failure needs, and none of its characters has gone yet.
    fn is_word_that_was_singled_out(&self) -> bool {
        let (text, knowledge) = (self.text(), self.cx.knowledge);
        let was_needed =
            |is_from_end| knowledge.has_rejections(key_of(self.class(Grain::Character, is_from_end)) as u32);
        !text.contains(char::is_whitespace)
            && self.cx.starting_size((self.key, "last word"), text.len() as f32) as usize == text.len()
            && (was_needed(true) || was_needed(false))
    }

    /// The cuts from one end share their experience.
    fn class(&self, grain: Grain, is_from_end: bool) -> Key {
        key_of((self.key, grain, is_from_end))
    }

    /// Each unit becomes a move, so the units of a huge text are joined into blocks to spare memory.
    fn split(&self, grain: Grain) -> Vec<Range<usize>> {
        let mut units = self.base64.clone().unwrap_or_else(|| grain.split(self.text()));
        if self.is_code() {
            units = without_split_escapes(self.text(), units);
        }
        if self.text().len() <= LONGEST_WITHOUT_BLOCKS {
            return units;
        }
        let block_size = units.len().div_ceil(MOST_BLOCKS);
        units.chunks(block_size).map(|block| block[0].start..block[block.len() - 1].end).collect()
    }

    /// A word or a number stays whole: half of one is seldom enough, and is hard to read.
    fn units(&self, grain: Grain) -> Vec<Range<usize>> {
        let (text, units) = (self.text(), self.split(grain));
        if grain != Grain::Character || self.is_thorough {
            return units;
        }
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.:#+%".contains(c);
        if !self.is_code() && (1..=LONGEST_KEYWORD).contains(&text.len()) && text.chars().all(is_in_name) {
            return Vec::from_iter(Some(0..text.len()));
        }
        // Where a script has no letter case, it mostly has no spaces either, and each character is a word.
        let is_in_word = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit();
        let joins = |unit: &Range<usize>| {
            matches!(&text[unit.clone()], "_" | "-" | ".")
                && text[..unit.start].ends_with(is_in_word)
                && text[unit.end..].starts_with(is_in_word)
        };
        let is_letter =
            |unit: &Range<usize>| text[unit.clone()].chars().all(is_in_word) || (joins(unit) && !self.is_code());
        let mut merged = Vec::new();
        for run in units.chunk_by(|one, other| is_letter(one) && is_letter(other)) {
            match run {
                [first, .., last] if run.len() <= LONGEST_KEYWORD => merged.push(first.start..last.end),
                _ => merged.extend_from_slice(run),
            }
        }
        merged
    }

    fn moves(&self) -> Vec<Move> {
        if let Some(parts) = self.is_code().then(|| embedded::parts(self.text())).flatten() {
            return self.cuts_of_parts(&parts);
        }
        let tree = &self.source.tree;
        // People know a namespace by its name, so a real one stays.
        let is_namespace = tree[tree[self.id.node].parent].kind == Kind::Namespace && !self.is_thorough;
        if is_namespace
            && ["http://", "https://", "urn:"].iter().any(|scheme| self.text().starts_with(scheme))
            && self.text().bytes().all(|byte| byte.is_ascii_graphic() && !b"&<>{}|^".contains(&byte))
        {
            return Vec::new();
        }
        // A short word that needs its end is most likely compared as a whole.
        let is_whole = self.cx.starting_size(self.key, self.text().len() as f32) as usize == self.text().len();
        let is_whole = is_whole || self.is_word_that_was_singled_out();
        let is_keyword = is_whole && self.is_one_word() && !self.is_thorough && self.text().len() <= LONGEST_KEYWORD;
        let is_long = self.text().len() > MOST_CHARACTERS;
        let coarse = [Grain::Line, Grain::Word, Grain::Token].into_iter().filter(|_| is_long);
        let grains: Vec<Grain> =
            if self.base64.is_some() { vec![Grain::Word] } else { coarse.chain([Grain::Character]).collect() };
        for grain in grains {
            let units = self.units(grain);
            for is_from_end in [true, false].into_iter().filter(|&is_from_end| is_from_end || !is_keyword) {
                let moves = self.trim(grain, &units, is_from_end);
                if !moves.is_empty() {
                    return moves;
                }
            }
            let inner = match grain {
                Grain::Character => &[Grain::Line, Grain::Word, Grain::Token, Grain::Character][..],
                _ => &[grain],
            };
            if let Some(moves) = inner.iter().map(|&grain| self.hollow(grain)).find(|moves| !moves.is_empty()) {
                return moves;
            }
        }
        Vec::new()
    }

    /// The outermost parts that are still untried.
    fn cuts_of_parts(&self, parts: &[embedded::Part]) -> Vec<Move> {
        let is_open = |range: &Range<usize>| self.cx.knowledge.is_open(self.key(Grain::Line, range));
        let is_due = |part: &&embedded::Part| is_open(&part.range) && !part.holder.as_ref().is_some_and(is_open);
        let due: Vec<&embedded::Part> = parts.iter().filter(is_due).collect();
        let risk = (NEEDED_INSIDE / due.len() as f32).min(RISK_OF_A_FIRST_CUT);
        due.iter().map(|part| self.cut(Grain::Line, &part.range, self.class(Grain::Line, true), risk)).collect()
    }

    /// The units from one end up to the first that is needed.
    fn trim(&self, grain: Grain, units: &[Range<usize>], is_from_end: bool) -> Vec<Move> {
        let (text, by_character) = (self.text(), grain == Grain::Character);
        let count = units.len() - usize::from(!(self.may_vanish && is_from_end && by_character));
        let from_edge = (0..count).map(|at| if is_from_end { units.len() - 1 - at } else { at });
        let mut open: Vec<usize> =
            from_edge.take_while(|&at| self.cx.knowledge.is_open(self.key(grain, &units[at]))).collect();
        let class = self.class(grain, is_from_end);
        let removed = self.cx.starting_size(class, open.len() as f32) - open.len() as f32;
        // The trimming ends at the first needed unit, so what lies beyond a suspect is of no interest.
        if let Some(last) =
            open.iter().rposition(|&at| self.cx.knowledge.suspicion(self.key(grain, &units[at])).is_some())
        {
            open.truncate(last + 1);
        }
        let bytes: usize = open.iter().map(|&at| units[at].len()).sum();
        let is_code = self.is_code();
        let is_begun =
            open.first().is_some_and(|&at| self.cx.knowledge.suspicion(self.key(grain, &units[at])).is_some());
        let share = match (is_code, is_begun) {
            (false, false) => SHARE_SAVED_AT_FIRST,
            (false, true) => SHARE_SAVED_IN_PROSE,
            (true, true) => SHARE_SAVED_BY_HALVING,
            (true, false) => SHARE_SAVED_IN_CODE,
        };
        // One more run decides between two suspects, and then nothing is left half done.
        let is_nearly_done = is_begun && !is_code && open.len() <= 2 && text.len() <= LONGEST_WORD;
        if !is_nearly_done && !self.cx.is_worth(bytes as f32 * share, 1.0) {
            return Vec::new();
        }
        // What is needed mostly starts and ends where a word does.
        let starts = |at: Option<usize>, test: fn(char) -> bool| {
            at.and_then(|at| units.get(at)).is_some_and(|unit| text[unit.clone()].starts_with(test))
        };
        let weight = |at: usize| {
            let outer = if is_from_end { Some(at + 1) } else { at.checked_sub(1) };
            match (starts(Some(at), char::is_alphanumeric), starts(outer, char::is_alphanumeric)) {
                _ if !by_character => 1.0,
                (true, true) => WEIGHT_WITHIN_A_WORD,
                (true, false) => 1.0,
                _ if starts(Some(at), char::is_whitespace) => WEIGHT_OF_SPACE,
                _ => WEIGHT_OF_PUNCTUATION,
            }
        };
        let total: f32 = open.iter().map(|&at| weight(at)).sum();
        // A short value is mostly needed as it is or not at all, and one character tells which.
        let is_untouched = removed == 0.0 || self.is_word_that_was_singled_out();
        let is_short_and_whole =
            is_untouched && by_character && text.len() < 64 && text.split_ascii_whitespace().count() < 4;
        let spread = if text.split_ascii_whitespace().count() > 2 { 1.0 } else { RISK_OF_A_SHORT_VALUE };
        let mut moves: Vec<Move> =
            open.iter().map(|&at| self.cut(grain, &units[at], class, weight(at) * spread / total)).collect();
        if let Some(edge) = moves.first_mut().filter(|_| is_short_and_whole && weight(open[0]) >= WEIGHT_OF_PUNCTUATION)
        {
            (edge.risk, edge.is_solo) = (RISK_OF_A_FIRST_CUT, true);
        }
        moves
    }

    /// The units between the needed ends, for as long as that seems to pay.
    fn hollow(&self, grain: Grain) -> Vec<Move> {
        let (text, units) = (self.text(), self.units(grain));
        let inner = units.get(1..units.len() - 1).unwrap_or_default();
        let is_worthy = |unit: &&Range<usize>| self.is_thorough || !text[(*unit).clone()].trim_ascii().is_empty();
        let (mut open, failed): (Vec<_>, Vec<_>) =
            inner.iter().filter(is_worthy).partition(|unit| self.cx.knowledge.is_open(self.key(grain, unit)));
        let class = key_of((self.key, grain));
        let removed = (self.cx.starting_size(class, text.len() as f32) as usize).saturating_sub(text.len());
        let bytes: usize = inner.iter().map(Range::len).sum();
        let was_trimmed = self.cx.starting_size(self.key, 0.0) as usize > text.len();
        let is_one = |coarser: Grain| coarser.split(text).len() == 1;
        let tries = match grain {
            // A word with letters missing from its middle saves little, and is hard to read.
            Grain::Character => usize::from(is_one(Grain::Token) && bytes >= LONGEST_WORD),
            Grain::Token => usize::from(bytes >= if was_trimmed && is_one(Grain::Word) { 16 } else { 48 }),
            _ => 1 + bytes.max(1).ilog2() as usize / 4,
        };
        // What is left of a string in code is short already, and its inside is costly to search.
        let tries = match self.is_code() {
            true if bytes < 64 => 0,
            true => tries + removed / BYTES_THAT_EARN_A_TRY_IN_CODE,
            false => tries + removed / BYTES_THAT_EARN_A_TRY,
        };
        let group_of = |unit: &Range<usize>| Some(self.cx.knowledge.suspicion(self.key(grain, unit))?.0);
        // Each suspect group holds a needed unit, so it is a failed try already.
        let groups: FxHashSet<usize> = open.iter().filter_map(|unit| group_of(unit)).collect();
        if failed.len() + groups.len() >= tries + usize::from(tries > 0 && removed > 0) && !self.is_thorough {
            open.retain(|unit| group_of(unit).is_some() && !self.is_code());
        }
        // One unit alone comes first: if it can go, most can.
        let is_short_and_whole =
            removed == 0 && groups.is_empty() && open.len() < if grain == Grain::Character { 64 } else { 16 };
        let risk = if is_short_and_whole {
            RISK_OF_A_FIRST_CUT
        } else {
            (failed.len() as f32 + NEEDED_INSIDE) / open.len() as f32
        };
        let mut moves: Vec<Move> = open
            .into_iter()
            .map(|unit| self.cut(grain, unit, class, risk.min(RISK_OF_A_FIRST_CUT)).solo_if(is_short_and_whole))
            .collect();
        let middle = if is_short_and_whole { moves.len() / 2 } else { 0 };
        moves.rotate_left(middle);
        moves
    }
}
