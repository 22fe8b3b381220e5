//! The cause, the twins' difference and the words that stayed, put for people.

use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::anonymize::Word;
use crate::cause::{Cause, Sequel};
use crate::job::text::{counted, visible_line};
use crate::languages::repeats::WRAPPER;
use crate::{Case, Format, Reduction, languages, messages};

/// The lines that stay in view around each difference.
const CONTEXT_LINES: usize = 2;
const LONGEST_WORD_SHOWN: usize = 60;
const MOST_EDITED_LINES: usize = 20;

/// What the runs have shown of the trigger and the cause. `quote` makes the user's text safe where the sentences go.
pub(crate) fn cause_sentences(reduction: &Reduction, quote: &dyn Fn(&str) -> String) -> Option<String> {
    if let Some(cause) = &reduction.cause {
        // Like places are edited all at once, whereas the changes towards a good version are narrowed down.
        let caveat =
            if cause.places > 2 && reduction.twin.is_none() { " Not all of these edits may be needed." } else { "" };
        return Some(format!(
            "{} makes the original pass.{}{caveat}",
            edit_in_words(cause, quote),
            edited_lines(cause, quote)
        ));
    }
    let sequel = match &reduction.sequel {
        None => String::new(),
        Some(Sequel::SameFailure) => " The original still fails after that edit.".to_owned(),
        Some(Sequel::OtherFailure(None)) => " The original then fails in another way.".to_owned(),
        Some(Sequel::OtherFailure(Some(error))) => {
            format!(" The original then has another failure: {}.", quote(&messages::in_short(error)))
        }
    };
    Some(format!("{} makes the result pass.{sequel}", edit_in_words(reduction.trigger.as_ref()?, quote)))
}

fn edit_in_words(cause: &Cause, quote: &dyn Fn(&str) -> String) -> String {
    let edit = match (cause.text.as_str(), cause.replacement.as_str()) {
        ("", "") => "Changing the white space".to_owned(),
        (text, "") if !cause.holder.is_empty() => format!("Removing the {} with {}", cause.holder, quote(text)),
        (text, "") => format!("Removing {}", quote(text)),
        ("", replacement) => format!("Adding {}", quote(replacement)),
        (text, replacement) => format!("Changing {} to {}", quote(text), quote(replacement)),
    };
    let others = match cause.places - 1 {
        0 if cause.takes_uses => " and what refers to it".to_owned(),
        0 => String::new(),
        count if cause.takes_uses => format!(", {} like it and what refers to them", counted(count, "place")),
        count => format!(", together with {},", counted(count, "more edit")),
    };
    format!("{edit} ({}, line {}){others}", quote(&cause.file.to_string_lossy()), cause.line)
}

/// A sentence that lists the lines of an edit, if it has several.
fn edited_lines(cause: &Cause, quote: &dyn Fn(&str) -> String) -> String {
    if cause.lines.len() < 2 {
        return String::new();
    }
    let place = |(file, line): &(PathBuf, usize)| match *file == cause.file {
        true => line.to_string(),
        false => format!("{line} of {}", quote(&file.to_string_lossy())),
    };
    let mut places: Vec<String> = cause.lines.iter().take(MOST_EDITED_LINES).map(place).collect();
    let last = match cause.lines.len() - places.len() {
        0 => places.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    format!(" The edits are on lines {} and {last}.", places.join(", "))
}

/// A unified diff from the good twin to the result. `name` gives what each file is called.
pub(crate) fn twin_diff(good: &Case, reduction: &Reduction, name: &dyn Fn(&Path) -> String) -> String {
    let mut diff = String::new();
    let state = if reduction.twin_passes { "passes" } else { "lacks this failure" };
    for file in reduction.case.files().iter().filter(|file| file.format() != Format::Binary) {
        let (old, new) = (good.file(file.path()).map(languages::decoded).unwrap_or_default(), languages::decoded(file));
        let name = name(file.path());
        let lines = TextDiff::from_lines(&old, &new);
        let mut unified = lines.unified_diff();
        unified.context_radius(CONTEXT_LINES).missing_newline_hint(false);
        diff += &unified.header(&format!("{name} ({state})"), &format!("{name} (fails)")).to_string();
    }
    diff
}

/// What is left of the input in a result that was made anonymous. `files` describes the files whose bytes
/// stayed, and `name` gives what each file is called.
pub(crate) fn what_stayed(words: &[Word], files: &[String], name: &dyn Fn(&Path) -> String) -> String {
    let place = |word: &Word| {
        let text: String = word.text.chars().take(LONGEST_WORD_SHOWN).collect();
        let kind = if word.is_name { "the name" } else { "the data" };
        match word.line {
            Some(line) => format!("{kind} \"{text}\" ({}, line {line})", name(&word.file)),
            None => format!("{kind} \"{text}\" (in the path of {})", name(&word.file)),
        }
    };
    let (names, data): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| word.is_name);
    let lines: Vec<String> = data.into_iter().chain(names).map(place).chain(files.iter().cloned()).collect();
    if lines.is_empty() {
        return "Every word of the input's was replaced. Its structure and the lengths of its values remain."
            .to_owned();
    }
    let list: String = lines.iter().map(|line| format!("\n  {}", visible_line(line))).collect();
    let advice = match words.iter().any(|word| !word.is_name) {
        true => "\nA value also stays if the failure's message quotes it. --match can name the rest of that message.",
        false => "",
    };
    format!("These parts of the input had to stay. Read them before you publish the result:{list}{advice}")
}

/// What the reader of a snapshot must know about values that are in none of the page's files, if it has any.
pub(crate) fn remark_on_written(reduction: &Reduction, quote: &dyn Fn(&str) -> String) -> Option<String> {
    let values: Vec<String> = reduction.written_by_scripts.iter().map(|text| quote(text)).collect();
    let remark = || {
        format!(
            "The result comes from a snapshot of the page, and rests on what a script wrote or measured: {}.",
            values.join(", ")
        )
    };
    (!values.is_empty()).then(remark)
}

/// What the reader of a result must know about repeated records, if it has any.
pub(crate) fn remark_on_repeats(text: &str) -> Option<String> {
    let remark = || {
        format!(
            "In the file, the content of each {WRAPPER} element stands as many times as it says, without that element."
        )
    };
    text.contains(&format!("<{WRAPPER} ")).then(remark)
}
