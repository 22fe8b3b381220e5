//! The cause, the twins' difference and the words that stayed, put for people.

use std::path::Path;

use similar::TextDiff;

use crate::anonymize::Word;
use crate::cause::Cause;
use crate::job::text::{counted, visible_line};
use crate::languages::repeats::WRAPPER;
use crate::{Case, Format, Origin, languages};

/// The lines that stay in view around each difference.
const CONTEXT_LINES: usize = 2;
const LONGEST_WORD_SHOWN: usize = 60;
const MOST_ORIGINS: usize = 20;
/// In characters.
const WIDEST_LINE: usize = 200;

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

/// A line for each of the first parts of a result: its place in the input, and how it starts.
pub(crate) fn origin_lines(origins: &[Origin]) -> String {
    // A column is given only where the line would not lead to the part.
    let is_crowded = |origin: &Origin| {
        origins.iter().any(|it| it.line == origin.line && it.file == origin.file && it.column > WIDEST_LINE)
    };
    let place = |origin: &Origin| {
        let column = if is_crowded(origin) { format!(":{}", origin.column) } else { String::new() };
        format!("{}:{}{column}", origin.file.display(), origin.line)
    };
    let mut rows: Vec<(String, String)> = Vec::new();
    for origin in origins {
        match rows.last_mut().filter(|(last, _)| *last == place(origin)) {
            Some((_, text)) => text.extend([" ", &origin.text]),
            None => rows.push((place(origin), origin.text.clone())),
        }
    }
    let more = rows.split_off(rows.len().min(MOST_ORIGINS)).len();
    let width = rows.iter().map(|(place, _)| place.chars().count()).max().unwrap_or(0);
    let line = |(place, text): &(String, String)| {
        let end = text.char_indices().nth(LONGEST_WORD_SHOWN).map_or(text.len(), |(at, _)| at);
        visible_line(&format!("{place:width$}  {}{}", &text[..end], if end < text.len() { "..." } else { "" }))
    };
    let rest = (more > 0).then(|| format!("and {}", counted(more, "more line")));
    rows.iter().map(line).chain(rest).collect::<Vec<_>>().join("\n")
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
