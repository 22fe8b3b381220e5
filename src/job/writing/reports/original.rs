//! The input as HTML, with what survives marked and long stretches of the rest folded away.

use super::html::escaped;
use crate::job::text::counted;
use crate::{Case, Reduction, languages};

/// This much of a removed stretch stays in view at each end: so many lines, or bytes if that is less.
const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 300;
/// Folding less would save nothing.
const LEAST_FOLDED_BYTES: usize = 200;
/// A browser opens a page of this size at once. Past it, folded text is left out.
const MOST_FOLDED_BYTES: usize = 2 << 20;

pub(super) fn marked(input: &Case, reduction: &Reduction) -> String {
    let mut page = Page { html: String::new(), room: MOST_FOLDED_BYTES };
    let mut dropped = Vec::new();
    for file in input.files() {
        let (name, survivors) = (escaped(&file.path().to_string_lossy()), reduction.surviving(file.path()));
        if survivors.is_empty() && reduction.case.file(file.path()).is_none() {
            dropped.push(name);
            continue;
        }
        page.html += &format!("<h3>{name}</h3><div class=\"source\">");
        let ends: Vec<usize> = survivors.iter().flat_map(|range| [range.start, range.end]).collect();
        for (index, piece) in languages::decoded_parts(file, &ends).iter().enumerate() {
            page.add(piece, index % 2 == 1);
        }
        page.html += "</div>";
    }
    if !dropped.is_empty() {
        let count = counted(dropped.len(), "file");
        page.html += &format!("<details><summary>{count} not in the result</summary>{}</details>", dropped.join(", "));
    }
    page.html
}

struct Page {
    html: String,
    /// The bytes that may still be folded.
    room: usize,
}

impl Page {
    fn add(&mut self, text: &str, survives: bool) {
        let shown = |text: &str| if survives { format!("<mark>{}</mark>", escaped(text)) } else { escaped(text) };
        let breaks = || text.match_indices('\n').map(|(at, _)| at + 1);
        let head = breaks().nth(CONTEXT_LINES - 1).unwrap_or(text.len()).min(text.floor_char_boundary(CONTEXT_BYTES));
        let tail = breaks().nth_back(CONTEXT_LINES - 1).unwrap_or(0);
        let tail = tail.max(text.floor_char_boundary(text.len().saturating_sub(CONTEXT_BYTES)));
        if tail < head + LEAST_FOLDED_BYTES || (survives && text.len() <= super::MOST_PASTED_BYTES) {
            self.html += &shown(text);
            return;
        }
        let middle = &text[head..tail];
        let label = format!("{} more", counted(middle.chars().count(), "character"));
        let fold = match self.room.checked_sub(middle.len()) {
            Some(room) => {
                self.room = room;
                format!("<details><summary>{label}</summary>{}</details>", shown(middle))
            }
            None => format!("<span class=\"omitted\">{label}, not shown</span>"),
        };
        self.html.extend([shown(&text[..head]), fold, shown(&text[tail..])]);
    }
}
