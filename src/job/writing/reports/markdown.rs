//! A bug report in CommonMark. The user's text stands only in code, which nothing in it can close.

use super::Findings;
use crate::job::text::{counted, visible, visible_line};

/// Trackers refuse more characters than this. Bytes are counted, since no text has fewer of those.
const MOST_BYTES: usize = 65_000;
/// The limit for the command, its output, the twins' difference or the versions. The files get the rest.
const LONGEST_BLOCK: usize = 7000;
/// The limit for a name or a message within a sentence.
const LONGEST_SPAN: usize = 1000;
const MOST_UNREDUCED: usize = 10;
/// Kept free for the sentence about the files that do not fit.
const LAST_WORDS: usize = 200;

pub(super) fn report(findings: &Findings<'_>) -> String {
    let short_span = |text: &str| shortened(text, LONGEST_SPAN, &span);
    let block = |language, text: &str| shortened(text, LONGEST_BLOCK, &|text| fenced(language, text));
    let mut head = vec![format!("# {}", findings.title(&short_span))];
    let numbered = findings.origins.as_ref().map(|lines| block("text", lines));
    let what_matters: Vec<String> = findings.cause(&short_span).into_iter().chain(numbered).collect();
    if !what_matters.is_empty() {
        head.push("### Where in the original".to_owned());
        head.extend(what_matters);
    }
    if let Some(diff) = &findings.diff {
        head.extend(["### What changed".to_owned(), block("diff", diff)]);
    }
    head.extend(["### Failure".to_owned(), short_span(&findings.failure)]);
    head.extend(findings.failure_rate.map(super::flakiness));
    head.extend(findings.notes(&short_span));
    head.push("### To reproduce".to_owned());

    let mut tail = Vec::new();
    if !findings.unreduced.is_empty() {
        let first = findings.unreduced.iter().take(MOST_UNREDUCED);
        let mut names: Vec<String> = first.map(|path| short_span(&path.to_string_lossy())).collect();
        let more = findings.unreduced.len() - names.len();
        names.extend((more > 0).then(|| format!("and {more} more")));
        tail.push(format!("Also needed, and not reduced: {}.", names.join(", ")));
    }
    tail.extend(["Run:".to_owned(), block("sh", &findings.command)]);
    if !findings.output.trim().is_empty() {
        tail.extend(["### Output".to_owned(), block("text", &findings.output)]);
    }
    if !findings.stack.is_empty() {
        tail.extend(["### Where the original throws".to_owned(), block("text", &findings.stack)]);
    }

    tail.extend(["### Versions".to_owned(), block("text", &findings.versions.join("\n")), findings.figures.clone()]);

    let files = files(findings, MOST_BYTES.saturating_sub(length(&head) + length(&tail) + LAST_WORDS));
    [head, files, tail].concat().join("\n\n") + "\n"
}

fn length(blocks: &[String]) -> usize {
    blocks.iter().map(|block| block.len() + "\n\n".len()).sum()
}

/// As many of the result's files as fit in `room` bytes.
fn files(findings: &Findings<'_>, mut room: usize) -> Vec<String> {
    let (mut blocks, mut left_out) = (Vec::new(), 0);
    for file in findings.result.files() {
        let listing = findings.listing(file);
        let mut own = vec![format!("{}:", span(&listing.name))];
        own.extend(listing.text.map(|text| fenced(file.language().fence(), &text)));
        own.extend(listing.caveat.map(|caveat| format!("{caveat} Use the attached file.")));
        match room.checked_sub(length(&own)) {
            Some(rest) => {
                room = rest;
                blocks.append(&mut own);
            }
            None => left_out += 1,
        }
    }
    if left_out > 0 {
        blocks.push(format!("There is no room here for {}. Use the attached result.", counted(left_out, "more file")));
    }
    blocks
}

/// `text` as `render` writes it, less as much of its middle as takes that past `most` bytes.
fn shortened(text: &str, most: usize, render: &dyn Fn(&str) -> String) -> String {
    let (mut rendered, mut kept) = (render(text), text.len().min(most));
    while rendered.len() > most {
        kept = kept * 3 / 4;
        let (start, end) = (text.floor_char_boundary(kept / 2), text.ceil_char_boundary(text.len() - kept / 2));
        rendered = render(&format!("{} [{} left out] {}", &text[..start], counted(end - start, "byte"), &text[end..]));
    }
    rendered
}

fn backticks_beyond(text: &str, at_least: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest_run + 1))
}

fn fenced(language: &str, text: &str) -> String {
    let (text, fence) = (visible(text), backticks_beyond(text, 3));
    format!("{fence}{language}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(&text))
}

/// The text as code within a sentence.
pub(crate) fn span(text: &str) -> String {
    let ticks = backticks_beyond(text, 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", visible_line(text))
}
