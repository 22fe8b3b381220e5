//! A bug report in CommonMark. The user's text stands only in code, which nothing in it can close.

use super::Findings;
use crate::cli::text::{visible, visible_line};

pub(super) fn report(findings: &Findings<'_>) -> String {
    let mut blocks = vec!["### Failure".to_owned(), span(findings.failure())];
    blocks.extend(findings.reduction.failure_rate.map(super::flakiness));
    blocks.push("### To reproduce".to_owned());
    for file in findings.reduction.case.files() {
        let listing = findings.listing(file);
        blocks.push(format!("{}:", span(&listing.name)));
        blocks.extend(listing.text.map(|text| fenced(file.language().fence(), &text)));
        blocks.extend(listing.caveat.map(|caveat| format!("{caveat} Use the attached file.")));
    }
    if !findings.unreduced.is_empty() {
        let names: Vec<String> = findings.unreduced.iter().map(|path| span(&path.to_string_lossy())).collect();
        blocks.push(format!("Also needed, and not reduced: {}.", names.join(", ")));
    }
    blocks.extend(["Run:".to_owned(), fenced("sh", &findings.command)]);
    if !findings.output.trim().is_empty() {
        blocks.extend(["### Output".to_owned(), fenced("text", &findings.output)]);
    }
    blocks.extend(["### Versions".to_owned(), fenced("text", &findings.versions.join("\n")), findings.figures()]);
    blocks.join("\n\n") + "\n"
}

fn backticks_beyond(text: &str, at_least: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest_run + 1))
}

fn fenced(language: &str, text: &str) -> String {
    let (text, fence) = (visible(text), backticks_beyond(text, 3));
    format!("{fence}{language}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(&text))
}

fn span(text: &str) -> String {
    let ticks = backticks_beyond(text, 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", visible_line(text))
}
