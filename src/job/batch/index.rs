//! The list of a batch's bugs, as `index.md` and the terminal show it.

use std::path::Path;

use super::{BatchReport, Bug};
use crate::job::text::counted;
use crate::job::writing::reports::markdown::span;

/// In characters.
const LONGEST_TITLE: usize = 140;
const LONGEST_TRIGGER: usize = 60;
const MOST_INPUTS_LISTED: usize = 5;

/// The cells of one bug. The last two are the user's text.
pub(crate) struct Row {
    pub files: String,
    pub name: String,
    pub title: String,
    pub trigger: String,
}

impl Row {
    pub fn of(bug: &Bug) -> Self {
        let short = |text: &str, most: usize| match text.char_indices().nth(most) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        };
        let name = match bug.number {
            Some(number) if bug.known => format!("bug-{number}, known"),
            Some(number) if !bug.is_finished => format!("bug-{number}, stopped"),
            Some(number) => format!("bug-{number}"),
            None => "not reduced".to_owned(),
        };
        let trigger = short(bug.trigger().unwrap_or_default(), LONGEST_TRIGGER);
        Self { files: bug.files.to_string(), name, title: short(&bug.title, LONGEST_TITLE), trigger }
    }
}

impl BatchReport {
    /// What became of the files, in a sentence with none of the user's text.
    pub(crate) fn figures(&self) -> String {
        let failing = self.bugs.iter().filter(|bug| bug.earlier_bugs.is_empty() || bug.known);
        let failing: usize = failing.map(|bug| bug.inputs.len()).sum();
        let (shown, aside) = (self.bugs.iter().filter(|bug| !bug.inputs.is_empty()), self.set_aside.len());
        let (bugs, new) = (shown.clone().count(), shown.filter(|bug| !bug.known).count());
        let mut parts = vec![format!("{failing} with {} ({new} new)", counted(bugs, "bug"))];
        let unrun = self.files.saturating_sub(failing + self.passed + aside);
        let others = [(self.passed, "without the failure"), (aside, "set aside"), (unrun, "not run")];
        parts.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")));
        format!("{}: {}.", counted(self.files, "file"), parts.join(", "))
    }
}

pub(super) fn markdown(report: &BatchReport) -> String {
    let cell = |text: &str| if text.is_empty() { String::new() } else { span(text).replace('|', "\\|") };
    let mut text = format!("# Bugs\n\nThe latest batch had {}\n\n", report.figures());
    text += "| Files | Bug | Title | Trigger |\n|--:|---|---|---|\n";
    for bug in &report.bugs {
        let Row { files, name, title, trigger } = Row::of(bug);
        let name = bug.number.map_or(name.clone(), |number| format!("[{name}](bug-{number}/)"));
        text += &format!("| {files} | {name} | {} | {} |\n", cell(&title), cell(&trigger));
    }
    if report.is_anonymous {
        return text;
    }
    let name = |path: &Path| span(&path.to_string_lossy());
    text += "\n## The files of the latest batch\n\n";
    for bug in report.bugs.iter().filter(|bug| !bug.inputs.is_empty()) {
        let mut names: Vec<String> = bug.inputs.iter().take(MOST_INPUTS_LISTED).map(|path| name(path)).collect();
        names.extend((bug.inputs.len() > names.len()).then(|| format!("and {} more", bug.inputs.len() - names.len())));
        text += &format!("- {}: {}.{}\n", Row::of(bug).name, names.join(", "), remark_on_edits(bug));
    }
    for (path, reason) in &report.set_aside {
        text += &format!("- Set aside: {} {}\n", name(path), span(reason));
    }
    text
}

fn remark_on_edits(bug: &Bug) -> String {
    let names: Vec<String> = bug.earlier_bugs.iter().map(|number| format!("bug-{number}")).collect();
    match bug.known || names.is_empty() {
        true => String::new(),
        false => format!(
            " The first shows it once the trigger of {} is gone, and the report counts lines in that edited file.",
            names.join(" and ")
        ),
    }
}
