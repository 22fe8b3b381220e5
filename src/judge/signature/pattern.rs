//! A message with gaps where it may change as the case shrinks.

use std::fmt;
use std::ops::Range;

use regex::bytes::RegexBuilder;
use serde::{Deserialize, Serialize};

use super::origin::Origin;
use crate::messages::Fault;

/// A gap for any text, or none.
const ANY: char = '\u{1}';
/// A gap for any text without a space: a number, a path or an id.
const WORD: char = '\u{2}';
/// In characters. A longer quotation is prose or code, and not a value.
const LONGEST_VALUE: usize = 40;
/// In bytes. The rest of a message is a gap.
const LONGEST_MESSAGE: usize = 600;

regex!(
    QUOTATION,
    r#" '([\w.:-]+)'\]|(?:^|[^\p{L}\p{N}])(?:'(.*?)'|"(.*?)"|`(.*?)['`]|‘(.*?)’|“(.*?)”|„(.*?)“|«(.*?)»|»(.*?)«|「(.*?)」)(?:$|[^\p{L}\p{N}'"\]/])"#
);
regex!(OPEN_QUOTATION, r#"(?:^|[\s(\[{=:])["'`‘“]([^"'`’”]*)$"#);
regex!(NAME, r"^(?:Q?\{[^{}]*\})?[$@]?[\p{L}_][\p{L}\p{N}_.:-]*$");
// These are the marks of an expression, a path or markup.
regex!(CODE, r"[<>\[\](){}=@$|*\\]|\p{L}/|/\p{L}|\.\.|…");
// Some programs spell a character outside ASCII by its number.
regex!(ESCAPED_CHARACTER, r"\\[uUx][0-9a-fA-F]{2,8}|\\[ux]\{[0-9a-fA-F]+\}|\[x[0-9a-fA-F]+\]|&#x?[0-9a-fA-F]+;");
regex!(MARKUP, r"<[^<>\s]+\s[^<>]*=.*>\S*|<[^<>]+>.*</[^<>]+>\S*|<[^<>]+>\s?<.*>\S*");
regex!(BRACKETS, r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))+\)|\{(?:[^{}]|\{[^{}]*\})+\}");
regex!(PLAIN_WORDS, r"^.\p{L}+(?: \p{L}+)+.$");
regex!(
    PROGRAM_PLACE,
    r"([^\s(\[<:'\x22]*/)?([^\s(\[<:/'\x22]+\.(?:[ch](?:c|pp|xx)?|rs|py|java|kt|go|rb|p[lm]|php|[cm]?js|ts|lua|cs|swift|R|sh))(?:[:(]|,? \p{L}+ |: line )[0-9]+"
);
regex!(
    PATH,
    r"[^\s(\[<'\x22]*/[^\s,)\]>'\x22]*|[^\s(\[<:'\x22]+\.(?i:xml|xslt?|xsd|x?html?|svg|dtd|css|js|json)(?-u:\b)"
);
regex!(
    DATE,
    r"(?-u:\b)(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:[0-9]{1,2} )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [0-9][0-9 :,]*"
);
regex!(ERROR_CODE, r"(?i-u)(?:code|error|errno|status)[ :=#]*-?[0-9]+\b");
// A number, a time or an id starts with a digit, or is hexadecimal throughout.
regex!(
    NUMBER,
    r"-?(?-u:\b)(?:[0-9][0-9A-Za-z]*|[a-f]+[0-9][0-9a-f]{4,}|[0-9a-f]{8,})(?:[-.,:+][0-9A-Za-z]*[0-9][0-9A-Za-z]*)*"
);
regex!(
    LONE_NUMBER,
    r"(?:^|[\s#])([0-9]{2,6})(?:$|[:.,;]? |[:.,;]$)(?i:(ms|[mun]?s|sec|seconds|[kmg]i?b|bytes)(?-u:\b))?"
);

/// A message in which [`ANY`] and [`WORD`] stand for the gaps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pattern(String);

/// Decides about each stretch of a message. The first decision on a stretch holds.
struct Draft<'a> {
    text: &'a str,
    /// What takes the place of each stretch: a gap, or `None` if it stays.
    decided: Vec<(Range<usize>, Option<char>)>,
}

impl Pattern {
    /// `second` is the message of another run on the same case, if there was one.
    pub fn new(fault: &Fault, second: Option<&str>, origin: &Origin<'_>) -> Self {
        let pattern = Self::drafted(&fault.text, Some(&fault.next_line), second, origin);
        // The case may hold the very words of the message, as a schema's assertion or a bug report does.
        if pattern.is_vague() && !origin.echoes(&single_spaced(&fault.text)).is_empty() {
            return Self::drafted(&fault.text, None, second, origin);
        }
        if pattern.0.contains(char::is_alphabetic) { pattern } else { Self(single_spaced(&fault.text)) }
    }

    /// `None` if the line is mostly the case's own text, or numbers.
    pub fn of_detail(line: &str, origin: &Origin<'_>) -> Option<Self> {
        Some(Self::drafted(line, Some(""), None, origin))
            .filter(|pattern| !pattern.is_vague() && !origin.contains(line))
    }

    /// Without `next_line`, prose that the message repeats from the case stays in it.
    fn drafted(message: &str, next_line: Option<&str>, second: Option<&str>, origin: &Origin<'_>) -> Self {
        let whole = single_spaced(message);
        let text = &whole[..whole.floor_char_boundary(LONGEST_MESSAGE)];
        let mut draft = Draft { text, decided: Vec::new() };
        if let Some(next_line) = next_line {
            draft.free_echoes(&single_spaced(next_line), origin);
        }
        MARKUP.find_iter(text).for_each(|markup| draft.decide(markup.range(), Some(ANY)));
        draft.decide_brackets(origin);
        draft.decide_quotations(origin);
        draft.decide_paths(origin);
        draft.decide_numbers(second.map(single_spaced).as_deref(), origin);
        Self(draft.finish() + if text.len() < whole.len() { "\u{1}" } else { "" })
    }

    /// Whether it has no word but one that any error has.
    pub fn is_vague(&self) -> bool {
        regex!(ANY_ERROR, r"(?i-u)\b(?:error|fatal|failed|line|column|at|on|in|of)\b");
        !ANY_ERROR.replace_all(&self.0, "").contains(char::is_alphabetic)
    }

    pub fn matches(&self, message: &str) -> bool {
        let mut source = String::from("^");
        let words: Vec<&str> = self.0.split(' ').collect();
        for (index, word) in words.iter().enumerate() {
            let is_by_gap = index > 0 && (word.starts_with([ANY, WORD]) || words[index - 1].ends_with([ANY, WORD]));
            source += if index == 0 {
                ""
            } else if is_by_gap {
                " ?"
            } else {
                " "
            };
            source += &regex::escape(word).replace(ANY, "(?-u:.)*").replace(WORD, "(?-u:[^ ])*");
        }
        let regex = RegexBuilder::new(&(source + "$")).build();
        regex.is_ok_and(|regex| regex.is_match(single_spaced(message).as_bytes()))
    }

    /// The sentence that this pattern was made from, for people to read. A place at its start or its end is left out.
    pub fn filled_from(&self, sentence: &str) -> String {
        let general = self.to_string();
        if !general.contains('…') && !self.0.trim_end().ends_with(ANY) {
            return general;
        }
        let sentence = single_spaced(sentence);
        let first_words = general.split('…').next().unwrap_or_default();
        crate::messages::in_short(&sentence[sentence.find(first_words).unwrap_or(0)..])
    }

    /// The pattern with gaps for the words that `other` has differently. `None` if most are.
    pub fn merged(&self, other: &Self) -> Option<Self> {
        let [ours, theirs]: [Vec<&str>; 2] = [self, other].map(|pattern| pattern.0.split(' ').collect());
        let words: Vec<String> = if ours.len() == theirs.len() {
            let common = |(our, their): (&&str, &&str)| if our == their { (*our).to_owned() } else { WORD.to_string() };
            ours.iter().zip(&theirs).map(common).collect()
        } else {
            let same = |(our, their): &(&&str, &&str)| our == their;
            let head = ours.iter().zip(&theirs).take_while(same).count();
            let tail = ours[head..].iter().rev().zip(theirs[head..].iter().rev()).take_while(same).count();
            vec![ours[..head].join(" "), ANY.to_string(), ours[ours.len() - tail..].join(" ")]
        };
        let merged = words.join(" ").trim().to_owned();
        let worded = |text: &str| text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
        (2 * worded(&merged) >= worded(&self.0) && worded(&merged) > 0).then_some(Self(merged))
    }

    /// The text with `…` for each gap, and for each name or value that comes from the case.
    pub fn without_values(&self, origin: &Origin<'_>) -> String {
        let mut text = self.0.clone();
        for quoted in quotations(&self.0).into_iter().rev().filter(|it| origin.contains(&self.0[it.clone()])) {
            text.replace_range(quoted, "\u{1}");
        }
        let is_value = |word: &str| {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            let is_attribute = || origin.contains(&format!(" {word}="));
            !word.is_empty() && (origin.has_element(word) || origin.has_value(word) || is_attribute())
        };
        let words: Vec<&str> = text.split(' ').map(|word| if is_value(word) { "\u{2}" } else { word }).collect();
        words.join(" ").replace([ANY, WORD], "…")
    }

    /// Whether `message` starts with the same words, so that it is likely of the same kind.
    pub fn starts_like(&self, message: &str) -> bool {
        let is_plain = |word: &&str| word.contains(char::is_alphabetic) && !word.contains([ANY, WORD]);
        self.0.split(' ').filter(is_plain).take(3).all(|word| message.contains(word))
    }
}

fn single_spaced(text: &str) -> String {
    text.replace([ANY, WORD], " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a quotation is the point of a report, as a name or a short value is.
fn is_value(quoted: &str, origin: &Origin<'_>) -> bool {
    let unescaped = ESCAPED_CHARACTER.replace_all(quoted, "?");
    let is_short = unescaped.chars().count() <= LONGEST_VALUE && quoted.split_whitespace().count() <= 2;
    let is_name = NAME.is_match(quoted) && (quoted.contains('}') || !origin.holds_file(quoted));
    is_name || (is_short && !CODE.is_match(&unescaped) && !origin.holds_file(quoted))
}

/// The text within each pair of quotation marks.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(quoted) = QUOTATION.captures_at(text, at).and_then(|marks| marks.iter().skip(1).flatten().next()) {
        found.push(quoted.range());
        at = text.ceil_char_boundary(quoted.end() + 1);
    }
    found
}

impl Draft<'_> {
    fn decide(&mut self, range: Range<usize>, gap: Option<char>) {
        let overlaps = |other: &Range<usize>| other.start < range.end && range.start < other.end;
        if gap == Some(ANY) {
            // A gap for any text swallows the gaps that it touches, so that no scrap stays between them.
            let touched = self.decided.extract_if(.., |(other, _)| overlaps(other));
            let joined =
                touched.fold(range.clone(), |all, (other, _)| all.start.min(other.start)..all.end.max(other.end));
            self.decided.push((joined, gap));
        } else if !self.decided.iter().any(|(other, _)| overlaps(other)) {
            self.decided.push((range, gap));
        }
    }

    /// Prose that the message repeats from the case would pin the document.
    fn free_echoes(&mut self, next_line: &str, origin: &Origin<'_>) {
        let text = self.text;
        let values: Vec<_> = quotations(text).into_iter().filter(|it| is_value(&text[it.clone()], origin)).collect();
        for echo in origin.echoes(&format!("{text} {next_line}")) {
            let is_in_value = values.iter().any(|value| value.start <= echo.start && echo.end <= value.end);
            // The gap takes whole words, since the echo may start or end within markup.
            if echo.start < text.len() && !is_in_value && text[echo.start..].contains(char::is_alphabetic) {
                let start = text[..echo.start].rfind(' ').map_or(0, |space| space + 1);
                let end = text.get(echo.end..).and_then(|rest| rest.find(' ')).map_or(text.len(), |at| echo.end + at);
                self.decide(start..end, Some(ANY));
            }
        }
    }

    /// Brackets hold positions and lists of values, unless they hold one value or only words.
    fn decide_brackets(&mut self, origin: &Origin<'_>) {
        let text = self.text;
        for aside in BRACKETS.find_iter(text) {
            let inside = aside.as_str();
            let has_number =
                inside.split(['\'', '"']).step_by(2).any(|outside| outside.contains(|c: char| c.is_ascii_digit()));
            let is_one_value =
                matches!(&quotations(inside)[..], [only] if is_value(&inside[only.clone()], origin) && !has_number);
            let names_element = || inside.trim_matches(['(', ')']).split(' ').any(|word| origin.has_element(word));
            let is_prose =
                (PLAIN_WORDS.is_match(inside) && !names_element()) || matches!(inside, "(s)" | "(es)" | "(n)");
            let is_in_name =
                quotations(text).iter().any(|it| it.contains(&aside.start()) && NAME.is_match(&text[it.clone()]));
            if !is_one_value && !is_prose && !is_in_name && !PROGRAM_PLACE.is_match(inside) {
                self.decide(aside.start() + 1..aside.end() - 1, Some(ANY));
            }
        }
    }

    fn decide_quotations(&mut self, origin: &Origin<'_>) {
        let quotations = quotations(self.text);
        let after = quotations.last().map_or(0, |last| self.text.ceil_char_boundary(last.end + 1));
        for quoted in quotations {
            let gap = (!is_value(&self.text[quoted.clone()], origin)).then_some(ANY);
            self.decide(quoted, gap);
        }
        // A quotation with a line break in it goes on in the next line, and so does what encloses it.
        if let Some(open) = OPEN_QUOTATION.find_at(self.text, after) {
            let bracket = self.text[after..open.end() - open.as_str().trim_start_matches(['(', '{']).len()]
                .find(['(', '{'])
                .map(|at| after + at);
            self.decide(bracket.unwrap_or(open.start())..self.text.len(), Some(ANY));
        }
    }

    /// A line of the program stays, without its folder. Any other path may be a run's own.
    fn decide_paths(&mut self, origin: &Origin<'_>) {
        for found in PROGRAM_PLACE.captures_iter(self.text) {
            let (whole, Some(name)) = (found.get_match(), found.get(2)) else { continue };
            if !origin.holds_file(&self.text[whole.start()..name.end()]) {
                self.decide(name.start()..whole.end(), None);
                self.decide(whole.start()..name.start(), (whole.start() < name.start()).then_some(WORD));
            }
        }
        PATH.find_iter(self.text).for_each(|path| self.decide(path.range(), Some(WORD)));
        DATE.find_iter(self.text).for_each(|date| self.decide(date.range(), Some(ANY)));
    }

    /// Most numbers point into the case or the machine. Codes and the case's own values stay.
    fn decide_numbers(&mut self, second: Option<&str>, origin: &Origin<'_>) {
        ERROR_CODE.find_iter(self.text).for_each(|code| self.decide(code.range(), None));
        // A number that is too large to point into the case, and that a second run repeats, is a code.
        for found in LONE_NUMBER.captures_iter(self.text) {
            let Some(number) = found.get(1).filter(|_| found.get(2).is_none()) else { continue };
            let is_large = number.as_str().parse().is_ok_and(|number: usize| number > origin.size());
            if is_large && second.is_some_and(|second| second.contains(&found[0])) {
                self.decide(number.range(), None);
            }
        }
        for number in NUMBER.find_iter(self.text) {
            // A small whole number stands in any large document by chance.
            let is_unusual = number.len() > 4 || (number.len() > 2 && number.as_str().parse::<u32>().is_err());
            self.decide(number.range(), (!is_unusual || !origin.has_value(number.as_str())).then_some(WORD));
        }
    }

    fn finish(mut self) -> String {
        self.decided.sort_by_key(|(range, _)| range.start);
        let (mut pattern, mut at) = (String::new(), 0);
        for (range, gap) in self.decided.into_iter().filter_map(|(range, gap)| Some((range, gap?))) {
            pattern += &self.text[at.min(range.start)..range.start];
            pattern.push(gap);
            at = range.end;
        }
        regex!(JOINED_WORDS, r"\x02(?:[:,.-]*\x02)+");
        JOINED_WORDS.replace_all(&(pattern + &self.text[at..]), "\u{2}").into_owned()
    }
}

/// With `…` for the gaps, and without those at the ends.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        regex!(GAPS, r"[\x01\x02](?:[\s:,.-]*[\x01\x02])*");
        let text = GAPS.replace_all(&self.0, "…");
        f.write_str(text.trim_start_matches(['…', ':', ' ']).trim_end_matches(['…', ' ']).trim_end_matches(", line"))
    }
}
