//! Words that have the shape of another and say nothing.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::keywords;
use super::words::Role;

/// How many words of one shape are tried.
const MOST_TRIES: u32 = 100_000;
/// The name of a host must lead nowhere, since the test may contact it. This ending is reserved for that.
const NOWHERE: &str = ".invalid";

/// The characters of a script, and some plain letters of it.
const SCRIPTS: &[(RangeInclusive<char>, &str)] = &[
    ('\u{c0}'..='\u{24f}', "éèêëàáâä"),
    ('\u{370}'..='\u{3ff}', "αβγδεζηθ"),
    ('\u{400}'..='\u{52f}', "абвгдежз"),
    ('\u{590}'..='\u{5ff}', "אבגדהוזח"),
    ('\u{600}'..='\u{6ff}', "بتثجحخدذ"),
    ('\u{900}'..='\u{97f}', "कखगघचछजझ"),
    ('\u{e00}'..='\u{e7f}', "กขคงจฉชซ"),
    ('\u{3040}'..='\u{309f}', "あいうえおかきく"),
    ('\u{30a0}'..='\u{30ff}', "アイウエオカキク"),
    ('\u{3400}'..='\u{9fff}', "一二三四五六七八"),
    ('\u{ac00}'..='\u{d7af}', "가나다라마바사아"),
    ('\u{1f000}'..='\u{1faff}', "🔴🔵🔶🔷🔸🔹🔺🔻"),
];
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
/// A number that starts with 0 would be another kind of number.
const DIGITS: &str = "123456789";

/// Hands out neutral words. It counts on within each shape, so no word is tried twice.
#[derive(Default)]
pub(super) struct Supply {
    /// By the first word of a shape.
    next: FxHashMap<String, u32>,
}

impl Supply {
    /// The next word of the same shape that `is_free`.
    pub fn take(&mut self, word: &str, role: Role, is_free: &dyn Fn(&str) -> bool) -> Option<String> {
        // The file's encoding may have no bytes for our letters of its script.
        let plain: String = word.chars().map(|c| if c.is_ascii() { c } else { 'a' }).collect();
        [word, &plain].into_iter().find_map(|shape| {
            let next = self.next.entry(numbered(shape, role, 0)).or_default();
            while *next < MOST_TRIES {
                let new = numbered(shape, role, *next);
                *next += 1;
                if !keywords::is_any(&new) && is_free(&new) {
                    return Some(new);
                }
            }
            None
        })
    }
}

fn numbered(word: &str, role: Role, number: u32) -> String {
    match role {
        Role::Name | Role::Data => counted_in_shape(word, number),
        Role::Host => counted_in_shape(&"a".repeat(word.len().saturating_sub(NOWHERE.len()).max(1)), number) + NOWHERE,
        // These addresses are reserved for documentation, and lead nowhere.
        Role::Numbers => format!("192.0.2.{}", number % 256),
        Role::Date => {
            // Both are valid as a month, since some countries write that first.
            let (year, month, day) = (2001 + number / 144, 1 + number / 12 % 12, 1 + number % 12);
            let is_year_last = !word.as_bytes()[2].is_ascii_digit();
            let digits =
                if is_year_last { format!("{day:02}{month:02}{year}") } else { format!("{year}{month:02}{day:02}") };
            with_digits(word, &digits)
        }
        Role::Time => with_digits(word, &format!("{:02}{:02}01", 1 + number / 59 % 23, 1 + number % 59)),
        Role::Escape => {
            // The number keeps its length where a letter has one that short.
            let is_short = word.len() <= "&#90;".len() && number < 26;
            let code = u32::from(if is_short { 'A' } else { 'à' }) + number;
            match word.as_bytes() {
                [b'\\', ..] => format!("\\u{code:04x}"),
                [_, _, b'x', ..] => format!("&#x{code:x};"),
                _ => format!("&#{code};"),
            }
        }
    }
}

fn with_digits(word: &str, digits: &str) -> String {
    let mut digits = digits.chars();
    word.chars().map(|c| if c.is_ascii_digit() { digits.next().unwrap_or('1') } else { c }).collect()
}

/// Counts as a meter does, from the last character on, with each character in its own alphabet and case.
fn counted_in_shape(word: &str, mut number: u32) -> String {
    let mut reversed = Vec::new();
    for old in word.chars().rev() {
        let alphabet = match SCRIPTS.iter().find(|(script, _)| script.contains(&old)) {
            Some((_, letters)) => letters,
            None if old.is_ascii_digit() => DIGITS,
            None => LETTERS,
        };
        let count = alphabet.chars().count() as u32;
        let new = alphabet.chars().nth((number % count) as usize).unwrap_or('a');
        number /= count;
        reversed.push(if old.is_uppercase() { new.to_uppercase().next().unwrap_or(new) } else { new });
    }
    reversed.into_iter().rev().collect()
}
