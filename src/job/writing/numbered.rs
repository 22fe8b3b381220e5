//! A file of the result as people read it: with the original's line numbers beside it, and the trigger marked.

use crate::cause::{Line, Listing};
use crate::job::text::{visible, visible_line};
use crate::{File, Origin, Reduction, languages};

/// In characters. On a longer line of the original, the number alone would not lead to a part.
const WIDEST_LINE: usize = 200;
/// One line of the result may hold parts from several of the original.
const MOST_NUMBERS: usize = 3;

/// `None` if it is not known where the file's lines came from.
pub(crate) fn numbered(file: &File, reduction: &Reduction) -> Option<String> {
    let text = languages::decoded(file);
    let texts: Vec<&str> = text.lines().collect();
    let listing = listing_of(file, texts.len(), reduction)?;
    let places: Vec<String> = listing.lines.iter().map(|line| place_of(line, listing, reduction)).collect();
    let width = places.iter().map(|place| place.chars().count()).max().filter(|&width| width > 0)?;
    let mut rows = Vec::new();
    for ((line, text), place) in listing.lines.iter().zip(texts).zip(places) {
        rows.push(format!("{place:>width$} | {}", visible(text)));
        if let Some(mark) = line.mark.clone().filter(|_| line.text == text) {
            // A tab stays one, so that the mark stands under the text however wide a tab is.
            let indent: String =
                visible(&text[..mark.start]).chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
            let carets = "^".repeat(visible(&text[mark]).chars().count().max(1));
            rows.push(format!("{:width$} | {indent}{carets} {}", "", label(reduction)));
        }
    }
    Some(rows.join("\n"))
}

/// A recorded page may have been given other paths and links after it was listed, but it keeps its lines.
fn listing_of<'a>(file: &File, lines: usize, reduction: &'a Reduction) -> Option<&'a Listing> {
    let fitting = || reduction.listing.iter().filter(|listing| listing.lines.len() == lines);
    let by_name = || fitting().find(|listing| listing.path.file_name() == file.path().file_name());
    fitting().find(|listing| listing.path == file.path()).or_else(by_name)
}

/// The places in the original of the first parts on a line.
fn place_of(line: &Line, listing: &Listing, reduction: &Reduction) -> String {
    let place = |origin: &Origin| {
        let is_far_right = |it: &Origin| it.line == origin.line && it.file == origin.file && it.column > WIDEST_LINE;
        let column =
            if reduction.origins.iter().any(is_far_right) { format!(":{}", origin.column) } else { String::new() };
        // The part may have been moved here from another file.
        let file = if origin.file == listing.path { String::new() } else { format!("{}:", origin.file.display()) };
        format!("{file}{}{column}", origin.line)
    };
    let mut places: Vec<String> = line.origins.iter().map(place).collect();
    places.dedup();
    let is_plain = places.iter().all(|place| !place.contains(':'));
    places.truncate(if is_plain { MOST_NUMBERS } else { 1 });
    visible_line(&places.join(", "))
}

fn label(reduction: &Reduction) -> &'static str {
    match &reduction.trigger {
        Some(trigger) if !trigger.holder.is_empty() => "without this instruction, the result passes",
        Some(trigger) if trigger.replacement.is_empty() => "without this, the result passes",
        Some(_) => "with this changed, the result passes",
        None => "the cause",
    }
}
