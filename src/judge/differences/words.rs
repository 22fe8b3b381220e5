//! Differences between two pieces of text, word by word.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use similar::DiffTag;

use crate::base::alignment::align;

use super::{Difference, Weight};
use crate::syntax::fixed_pattern;

/// How many characters are shown before and after a difference, and of the difference itself.
const CONTEXT: usize = 20;
const LONGEST_SHOWN: usize = 50;
pub(super) const NOTHING: &str = "nothing";

/// A word, a number or a sign.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\w+(?:\.[0-9]+)*|\S"));

/// A text node, a line or the value of an attribute.
#[derive(Clone)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    /// What holds it, such as `td`. It is empty for a line.
    pub holder: String,
    pub place: String,
}

/// How often each word stands in the two outputs, which tells text that is lost from text that has moved.
pub(super) struct WordCounts<'a>(HashMap<&'a str, [usize; 2]>);

impl<'a> WordCounts<'a> {
    pub fn of(outputs: [Vec<&'a str>; 2]) -> Self {
        let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
        for (side, texts) in outputs.iter().enumerate() {
            for token in texts.iter().flat_map(|text| TOKEN.find_iter(text)) {
                counts.entry(token.as_str()).or_default()[side] += 1;
            }
        }
        Self(counts)
    }

    /// Whether the other output has the word less often than that of `side`.
    fn is_only_on(&self, side: usize, word: &str) -> bool {
        self.0.get(word).is_none_or(|counts| counts[side] > counts[1 - side])
    }
}

struct Token<'a> {
    word: &'a str,
    within: &'a Text<'a>,
    start: usize,
}

fn tokens<'a>(texts: &'a [Text<'a>]) -> Vec<Token<'a>> {
    let of_text = |within: &'a Text<'a>| {
        TOKEN.find_iter(within.text).map(move |found| Token { word: found.as_str(), within, start: found.start() })
    };
    texts.iter().flat_map(of_text).collect()
}

/// The differences between the texts that the two outputs have at one place. White space does not count.
pub(super) fn between(ours: &[Text<'_>], theirs: &[Text<'_>], counts: &WordCounts<'_>) -> Vec<Difference> {
    let sides = [tokens(ours), tokens(theirs)];
    let [our_words, their_words] = [&sides[0], &sides[1]].map(|all| all.iter().map(|it| it.word).collect::<Vec<_>>());
    if our_words.concat() == their_words.concat() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (tag, ours, theirs) in align(&our_words, &their_words).iter().map(|it| it.as_tag_tuple()) {
        let context = their_words[..theirs.start].iter().rfind(|word| !is_number(word)).copied().unwrap_or_default();
        let (ours, theirs) = (&sides[0][ours], &sides[1][theirs]);
        if tag == DiffTag::Equal {
            continue;
        }
        let differences = counterparts(ours, theirs).into_iter().map(|[ours, theirs]| changed(ours, theirs, counts));
        found.extend(differences.map(|it| Difference { context: context.to_owned(), ..it }));
    }
    found
}

fn by_text<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    tokens.chunk_by(|one, next| std::ptr::eq(one.within, next.within))
}

/// Pairs the pieces of two runs of tokens that stand in elements of one name. The other pieces are paired with nothing.
fn counterparts<'a>(ours: &'a [Token<'a>], theirs: &'a [Token<'a>]) -> Vec<[&'a [Token<'a>]; 2]> {
    let (mut ours, theirs): (VecDeque<_>, Vec<_>) = (by_text(ours).collect(), by_text(theirs).collect());
    let is_one_each = ours.len() == 1 && theirs.len() == 1;
    let mut pairs = Vec::new();
    for piece in theirs {
        let other = ours.pop_front_if(|other| is_one_each || other[0].within.holder == piece[0].within.holder);
        pairs.push([other.unwrap_or_default(), piece]);
    }
    pairs.extend(ours.into_iter().map(|piece| [piece, &[]]));
    pairs
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// Describes one run of tokens that differ. At most one side is empty.
fn changed(ours: &[Token<'_>], theirs: &[Token<'_>], counts: &WordCounts<'_>) -> Difference {
    let own_words = |side: usize, tokens: &[Token<'_>]| -> Vec<String> {
        tokens.iter().map(|it| it.word).filter(|word| counts.is_only_on(side, word)).map(str::to_owned).collect()
    };
    let (added, lost) = (own_words(0, ours), own_words(1, theirs));
    let [added_count, lost_count] =
        [&added, &lost].map(|words| words.iter().filter(|word| word.starts_with(char::is_alphanumeric)).count());
    let has_number = |tokens: &[Token<'_>]| tokens.iter().any(|it| is_number(it.word));
    let has_word = |tokens: &[Token<'_>]| tokens.iter().any(|it| it.word.starts_with(char::is_alphabetic));
    let (weight, what) = match (added_count, lost_count) {
        _ if has_number(ours) && has_number(theirs) && !has_word(ours) && !has_word(theirs) => {
            (Weight::Changed, "another number")
        }
        _ if added.is_empty() && lost.is_empty() => (Weight::Form, "text in another order"),
        (0, 0) => (Weight::Form, "other signs"),
        (0, _) => (Weight::Lost, "missing text"),
        (_, 0) if !has_word(theirs) && !has_number(theirs) => (Weight::Added, "extra text"),
        _ if lost_count > 3 * added_count => (Weight::Lost, "missing text"),
        _ => (Weight::Changed, "other text"),
    };
    let within = theirs.first().or(ours.first()).expect("one side has tokens").within;
    let kind = if within.holder.is_empty() { what.to_owned() } else { format!("{what} in {}", within.holder) };
    Difference {
        place: within.place.clone(),
        size: if weight == Weight::Lost { lost_count as f64 } else { 0.0 },
        words: if weight == Weight::Lost { lost.clone() } else { [lost.clone(), added].concat() },
        lost,
        ..Difference::new(
            weight,
            kind,
            [ours, theirs].map(|tokens| shown(tokens, !ours.is_empty() && !theirs.is_empty())),
        )
    }
}

/// The text of the tokens in quotation marks, with what stands around them if that is wanted.
fn shown(tokens: &[Token<'_>], has_context: bool) -> String {
    let Some((first, last)) = tokens.first().zip(tokens.last()) else { return NOTHING.to_owned() };
    excerpt(
        first.within.text.trim_end(),
        first.start..last.start + last.word.len(),
        if has_context { CONTEXT } else { 0 },
    )
}

fn excerpt(text: &str, part: Range<usize>, context: usize) -> String {
    let start = text.floor_char_boundary(part.start.saturating_sub(context));
    let end = text.ceil_char_boundary(part.end.min(part.start + LONGEST_SHOWN) + context);
    let is_cut = end < if context == 0 { part.end } else { text.len() };
    let [before, after] = [start > 0 && context > 0, is_cut].map(|is_cut| if is_cut { "…" } else { "" });
    format!("\"{before}{}{after}\"", text[start..end].replace('\n', "\\n"))
}

/// Two values in quotation marks, around the place where they part.
pub(super) fn quoted(values: [&str; 2]) -> [String; 2] {
    let [ours, theirs] = values;
    let same = ours.chars().zip(theirs.chars()).take_while(|(ours, theirs)| ours == theirs);
    let start: usize = same.map(|(c, _)| c.len_utf8()).sum();
    values.map(|text| excerpt(text, start..text.len(), CONTEXT))
}
