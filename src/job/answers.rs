//! The cause, the twins' difference and the words that stayed, put for people.

use std::path::Path;

use similar::TextDiff;

use super::text::{counted, visible_line};
use crate::anonymize::Word;
use crate::cause::Cause;
use crate::languages::repeats::WRAPPER;
use crate::{Case, Format, languages};

/// The lines that stay in view around each difference.
const CONTEXT_LINES: usize = 2;
const LONGEST_WORD_SHOWN: usize = 60;

/// One sentence. `quote` makes the user's text safe where the sentence goes.
pub(crate) fn cause_sentence(cause: &Cause, quote: &dyn Fn(&str) -> String) -> String {
    let edit = match (cause.text.as_str(), cause.replacement.as_str()) {
        ("", "") => "Changing the white space".to_owned(),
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
    format!("{edit} ({}, line {}){others} makes the original pass.", quote(&cause.file.to_string_lossy()), cause.line)
}

/// A unified diff from the good twin to the result. `name` gives what each file is called.
pub(crate) fn twin_diff(good: &Case, result: &Case, name: &dyn Fn(&Path) -> String) -> String {
    let mut diff = String::new();
    for file in result.files().iter().filter(|file| file.format() != Format::Binary) {
        let (old, new) = (good.file(file.path()).map(languages::decoded).unwrap_or_default(), languages::decoded(file));
        let name = name(file.path());
        let lines = TextDiff::from_lines(&old, &new);
        let mut unified = lines.unified_diff();
        unified.context_radius(CONTEXT_LINES).missing_newline_hint(false);
        diff += &unified.header(&format!("{name} (passes)"), &format!("{name} (fails)")).to_string();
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

/// What the reader of a result must know about repeated records, if it has any.
pub(crate) fn remark_on_repeats(text: &str) -> Option<String> {
    let remark = || {
        format!(
            "In the file, the content of each {WRAPPER} element stands as many times as it says, without that element."
        )
    };
    text.contains(&format!("<{WRAPPER} ")).then(remark)
}
