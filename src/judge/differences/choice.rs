//! Chooses the difference that is kept, and knows it again in the results of smaller cases.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Difference, HEADING, Weight, pictures};

/// The first differences of a kind are enough to judge that kind by.
const MOST_NOISE: usize = 1000;
/// The input is searched once for each of these.
const MOST_WORDS_TRIED: usize = 30;
/// In characters. A shorter word stands anywhere by chance.
const SHORTEST_WORD: usize = 3;

/// What the runs on the input and on an empty document have taught about two programs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::judge) struct Choice {
    pub kept: Option<Kept>,
    /// The marks of the differences that change from run to run, or that an empty document has too.
    noise: BTreeSet<String>,
    /// An empty document has been compared, so the choice is final.
    pub is_settled: bool,
    /// The saved verdicts are of a format in which the first difference was kept, whatever its weight.
    pub keeps_first: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::judge) struct Kept {
    pub difference: Difference,
    /// The word or sign that must stay among those that differ.
    pub word: Option<String>,
    is_word_of_input: bool,
    /// The case prints only the values of one expression, so any difference is in those.
    #[serde(default)]
    takes_any: bool,
}

/// The differences of each kind, the kind that matters most first. The first of a kind is its largest.
pub(in crate::judge) struct Groups<'a>(pub Vec<Vec<&'a Difference>>);

impl<'a> Groups<'a> {
    pub fn of(differences: &'a [Difference]) -> Self {
        let (mut groups, mut numbers) = (Vec::<Vec<&Difference>>::new(), HashMap::new());
        for difference in differences {
            let number = *numbers.entry(group_key(difference)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(difference);
        }
        groups.iter_mut().for_each(|group| group.sort_by(|one, other| by_importance(one, other)));
        // What a new version changes on purpose, it changes everywhere. So of two kinds, the rarer comes first.
        groups.sort_by(|one, other| by_importance(one[0], other[0]).then(one.len().cmp(&other.len())));
        Self(groups)
    }
}

fn group_key(difference: &Difference) -> (&str, &str, Option<[[u8; 3]; 2]>, bool) {
    (&difference.kind, &difference.part, difference.colours, difference.weight == Weight::OwnDoing)
}

fn by_importance(one: &Difference, other: &Difference) -> Ordering {
    one.weight.cmp(&other.weight).then(other.size.total_cmp(&one.size))
}

fn mark_of_context(difference: &Difference) -> String {
    format!("{} after {}", difference.title(), difference.context)
}

fn mark_of_values(difference: &Difference) -> String {
    format!("{}: {}", difference.title(), difference.values.join(" "))
}

impl Choice {
    /// Leaves in `found` only what an earlier run on the same case showed too, and gives the rest.
    pub fn drop_unsteady(&mut self, found: &mut Vec<Difference>, earlier: &[Difference]) -> Vec<Difference> {
        let exact = |it: &Difference| format!("{} at {}", mark_of_values(it), it.place);
        let [before, now] = [earlier, found].map(|all| all.iter().map(exact).collect::<HashSet<_>>());
        let mut unsteady: Vec<_> = found.extract_if(.., |it| !before.contains(&exact(it))).collect();
        unsteady.extend(earlier.iter().filter(|it| !now.contains(&exact(it))).cloned());
        self.noise.extend(unsteady.iter().take(MOST_NOISE).map(mark_of_context));
        unsteady
    }

    /// Takes from `found` what an empty document shows too, and gives that.
    pub fn drop_constant(&mut self, found: &mut Vec<Difference>, of_empty: &[Difference]) -> Vec<Difference> {
        self.noise.extend(of_empty.iter().take(MOST_NOISE).map(mark_of_values));
        found.extract_if(.., |it| self.noise.contains(&mark_of_values(it))).collect()
    }

    /// Keeps the kind with this `number`, counted from 1, or nothing if there are fewer. `input` is the text of the
    /// case. Without it, the difference is not tied to a word.
    pub fn choose(&mut self, found: &[Difference], number: usize, input: Option<&str>) {
        let groups = Groups::of(found).0;
        let chosen = if self.keeps_first { found.first() } else { groups.get(number - 1).map(|group| group[0]) };
        let input = input.filter(|_| !self.keeps_first);
        let word = chosen.zip(input).and_then(|(difference, input)| telling_word(&difference.words, input));
        let is_word_of_input = word.as_ref().zip(input).is_some_and(|(word, input)| input.contains(word));
        self.kept = chosen.map(|it| Kept { difference: it.clone(), word, is_word_of_input, takes_any: false });
    }

    /// If one of `found` is no noise, takes any difference for the kept one from now on. Gives the words for that.
    pub fn widen_to(&mut self, found: &[Difference]) -> Option<String> {
        let difference = found.iter().find(|it| self.is_in_values(it))?.clone();
        Some(self.kept.insert(Kept { difference, word: None, is_word_of_input: false, takes_any: true }).in_words())
    }

    /// Returns true if it changes from run to run, or an empty document has it too.
    pub fn is_noise(&self, difference: &Difference) -> bool {
        self.noise.contains(&mark_of_context(difference)) || self.noise.contains(&mark_of_values(difference))
    }

    fn is_in_values(&self, difference: &Difference) -> bool {
        let is_about_the_whole = difference.weight == Weight::Slight && difference.kind != super::trees::WHITE_SPACE;
        !is_about_the_whole && !self.noise.contains(&mark_of_values(difference))
    }

    /// The kept difference among those of another case.
    pub fn find<'a>(&self, found: &'a [Difference]) -> Option<&'a Difference> {
        let word = self.kept.as_ref()?.word.as_ref();
        self.of_kept_kind(found).find(|it| word.is_none_or(|word| it.words.contains(word)))
    }

    /// Whether an edit has only hidden the kept difference: it took away the very text, or others of its kind are left.
    pub fn is_only_hidden(&self, found: &[Difference], text_of_case: &str) -> bool {
        let Some(Kept { word, is_word_of_input, .. }) = &self.kept else { return false };
        let is_word_gone = *is_word_of_input && word.as_ref().is_some_and(|word| !text_of_case.contains(word));
        is_word_gone || self.of_kept_kind(found).next().is_some()
    }

    fn of_kept_kind<'a>(&self, found: &'a [Difference]) -> impl Iterator<Item = &'a Difference> {
        found.iter().filter(|other| self.kept.as_ref().is_some_and(|kept| self.is_like(kept, other)))
    }

    fn is_like(&self, Kept { difference: kept, word, takes_any, .. }: &Kept, other: &Difference) -> bool {
        if *takes_any {
            return self.is_in_values(other);
        }
        // Whether a lost word counts as missing or as changed depends only on what stands beside it.
        let has_lost_the_word = word.as_ref().is_some_and(|word| other.lost.contains(word))
            && kept.kind.strip_prefix("missing").is_some_and(|rest| other.kind.strip_prefix("other") == Some(rest));
        let is_noise = || {
            let varies = other.context != kept.context && self.noise.contains(&mark_of_context(other));
            varies || self.noise.contains(&mark_of_values(other))
        };
        let has_colours = kept.colours.zip(other.colours).is_none_or(|(kept, other)| pictures::are_alike(kept, other));
        (other.kind == kept.kind || has_lost_the_word)
            && other.part == kept.part
            && other.size >= kept.least_size
            && has_colours
            && (other.weight != Weight::OwnDoing || kept.weight == Weight::OwnDoing)
            && !is_noise()
    }
}

/// The rarest of `words` in the input, since that ties a difference to the user's own text. If the input has none of
/// them, they are the program's own, such as `NaN`. A word with a digit is never taken: it may change with any cut.
fn telling_word(words: &[String], input: &str) -> Option<String> {
    // The signs of a number come and go with its value.
    let has_number = words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let is_usable = |word: &&String| {
        let is_sign = !word.starts_with(char::is_alphanumeric);
        !word.contains(|c: char| c.is_ascii_digit())
            && if is_sign { !has_number } else { word.chars().count() >= SHORTEST_WORD }
    };
    let rank = |word: &&String| {
        let count = input.matches(word.as_str()).count();
        (!word.starts_with(char::is_alphanumeric), count == 0, count, std::cmp::Reverse(word.len()))
    };
    words.iter().filter(is_usable).take(MOST_WORDS_TRIED).min_by_key(rank).cloned()
}

impl Kept {
    /// Words that follow "Keeping".
    pub fn in_words(&self) -> String {
        if self.takes_any {
            return format!("\"{HEADING}another value of one expression\"");
        }
        let tie = self.word.as_ref().map(|word| format!(", at {word:?}")).unwrap_or_default();
        format!("\"{HEADING}{}\"{tie}", self.difference.title())
    }
}
