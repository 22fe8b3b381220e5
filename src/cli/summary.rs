//! The last words of a reduction that has a result.

use std::path::Path;

use super::display::{Console, Style};
use crate::job::report::{Report, early_stop, flakiness};
use crate::job::text::{counted, grouped, indented, listed, rough_time, share_removed, visible_line};
use crate::job::writing::answers::{cause_sentences, remark_on_repeats, remark_on_written, twin_diff, what_stayed};
use crate::job::writing::numbered::numbered;
use crate::job::writing::output::{Destination, Shape};
use crate::judge::differences::read_shown;
use crate::{Ending, File, Format, Reduction, languages};

/// A result is printed in full if it fits on a screen or two.
const MOST_LINES: usize = 60;
const MOST_BYTES: usize = 4000;

pub(super) fn print(report: &Report) {
    let (Some(input), Some((reduction, destination))) = (&report.input, &report.delivered) else { return };
    let (mut console, result) = (Console::new(), &reduction.case);
    let path = visible_line(&destination.shown());
    if destination.shape != Shape::Stdout {
        print_if_short(&mut console, reduction, destination);
    }
    if !report.stack.is_empty() {
        console.say(Style::Plain, &format!("\nWhere the original throws:\n{}", indented(&report.stack_in_words())));
    }
    if let (Some(good), Some(place)) = (&reduction.twin, &report.good) {
        let diff = twin_diff(good, reduction, &|file| place_of(file, destination));
        let lines: Vec<&str> = diff[..diff.floor_char_boundary(MOST_BYTES)].lines().take(MOST_LINES).collect();
        let more = if lines.len() < diff.lines().count() { "\n..." } else { "" };
        let state = if reduction.twin_passes { "passes" } else { "has at most the good version's own failure" };
        console.say(Style::Plain, &format!("\nIts twin {} {state}:", visible_line(&place.to_string_lossy())));
        console.say(Style::Plain, &indented(&(lines.join("\n") + more)));
    }
    if let Some([kind, values, diff]) = read_shown(&reduction.output) {
        let lines = [kind, values, diff].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        console.say(Style::Plain, &format!("\nHow the outputs of the result differ:\n{}", indented(&lines)));
    }
    if let Some(command) = &report.reproduction {
        let saved =
            if destination.shape == Shape::Stdout { format!(", once it is saved as {path}") } else { String::new() };
        console.say(Style::Plain, &format!("\nTo see the failure{saved}:\n{}\n", indented(command)));
    }
    if let Some(cause) = report.cause.as_ref().or(report.trigger.as_ref()) {
        let file = cause.file.to_string_lossy();
        let quote = |text: &str| if text == file { text.to_owned() } else { format!("`{text}`") };
        console.say(Style::Strong, &visible_line(&cause_sentences(reduction, &quote).unwrap_or_default()));
    }
    for remark in remarks(report) {
        console.say(Style::Plain, &visible_line(&remark));
    }

    let (before, after) = (input.size(), report.result.as_ref().unwrap_or(result).size());
    let sizes = match report.ending {
        Some(Ending::Finished) if input == result => format!("Already minimal at {}", counted(before, "byte")),
        _ => format!("{} → {} ({})", grouped(before), counted(after, "byte"), share_removed(before, after)),
    };
    let files = match input.files().len() {
        1 => String::new(),
        count => format!(", {count} → {}", counted(result.files().len(), "file")),
    };
    let (runs, time) = (counted(report.tally.total(), "run"), rough_time(report.elapsed));
    let place = if destination.shape == Shape::Stdout { "standard output" } else { &path };
    console.say(Style::Strong, &format!("{sizes}{files}, {runs}, {time}: {place}"));
}

pub(super) fn print_what_stayed(report: &Report, has_json: bool) {
    let Some((reduction, destination)) = &report.delivered else { return };
    let mut console = Console::new();
    let Some(words) = &reduction.stayed else {
        let why = report.ending.and_then(early_stop).unwrap_or("The failure did not hold with other words");
        let state = if report.state.is_some() { ", and neither is the saved state" } else { "" };
        let text =
            format!("{why}, so the result in {} is not anonymous{state}. No report was written.", destination.shown());
        return console.say_labelled(Style::Warning, "Warning: ", &text);
    };
    let result = &reduction.case;
    let binary = result.files().iter().filter(|file| file.format() == Format::Binary && !file.bytes().is_empty());
    let files: Vec<String> =
        binary.map(|file| format!("all of the file {}", place_of(file.path(), destination))).collect();
    console.say(Style::Plain, &what_stayed(words, &files, &|file| place_of(result.path_now(file), destination)));
    let Some(anonymous) = &report.anonymous else { return };
    let in_summary = anonymous.signature.iter().chain(&anonymous.reproduction).filter(|_| has_json);
    let mut lines: Vec<String> = in_summary.map(|text| report.credentials.masked(text)).collect();
    lines.extend(anonymous.quoted.iter().filter(|line| !line.trim().is_empty()).cloned());
    lines.dedup();
    if !lines.is_empty() {
        let heading = "These lines from your command and its output are in the reports or the JSON. Read them too:";
        console.say(Style::Plain, &format!("{heading}\n{}", indented(&lines.join("\n"))));
    }
}

/// Where the user finds a file of the result.
fn place_of(file: &Path, destination: &Destination) -> String {
    if destination.is_archive { file.to_owned() } else { destination.locate(file) }.display().to_string()
}

fn print_if_short(console: &mut Console, reduction: &Reduction, destination: &Destination) {
    let result = &reduction.case;
    if result.size() > MOST_BYTES {
        return;
    }
    let text_of = |file: &File| match file.format() {
        Format::Binary => format!("(a binary file of {})", counted(file.bytes().len(), "byte")),
        _ => languages::decoded(file),
    };
    let texts: Vec<String> = result.files().iter().map(text_of).collect();
    if texts.iter().map(|text| text.lines().count() + 2).sum::<usize>() > MOST_LINES {
        return;
    }
    for (file, text) in result.files().iter().zip(texts) {
        console.say(Style::Plain, "");
        if destination.shape == Shape::Folder {
            console.say(Style::Strong, &visible_line(&format!("{}:", destination.locate(file.path()).display())));
        } else if destination.is_archive {
            console.say(Style::Strong, &visible_line(&format!("{}:", file.path().display())));
        }
        let listing = numbered(file, reduction).filter(|_| file.format() != Format::Binary);
        console.say(Style::Accent, listing.as_deref().unwrap_or(text.trim_end_matches(['\r', '\n'])));
        remark_on_repeats(&text).inspect(|remark| console.say(Style::Plain, remark));
    }
}

fn remarks(report: &Report) -> Vec<String> {
    let mut remarks = Vec::from_iter(report.failure_rate.map(flakiness));
    if let Some((reduction, _)) = report.delivered.as_ref().filter(|_| report.anonymous.is_none()) {
        remarks.extend(remark_on_written(reduction, &|text| format!("`{text}`")));
    }
    remarks.extend(report.remark_on_refused(&str::to_owned));
    if report.tally.timed_out > 0 {
        remarks.push(format!("{} met the time limit (--timeout).", counted(report.tally.timed_out, "run")));
    }
    if !report.dependencies.is_empty() {
        remarks.push(format!(
            "The result links to files that were not reduced: {}. --follow takes in those that relative paths lead to.",
            listed(&report.dependencies)
        ));
    }
    if let Some(source) = &report.small_source {
        remarks.push(format!(
            "Your unchanged stylesheet fails on the small source {}. Send this source to the stylesheet's authors.",
            source.display()
        ));
    }
    if !report.reports.is_empty() {
        remarks.push(format!("Reported in {}.", listed(&report.reports)));
    }
    if let Some(stop) = report.ending.and_then(early_stop) {
        let next = if report.state.is_some() { " Add --resume to go on." } else { "" };
        remarks.push(format!("{stop}, so the result may not be minimal.{next}"));
    }
    remarks
}
