//! Lays the live display out for a window.

use std::time::Duration;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::console::Style;
use crate::job::Course;
use crate::job::text::{counted, grouped, rough_size, rough_time, share_removed, visible_line};
use crate::{Case, Tally, languages};

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const PLOT_ROWS: usize = 3;
const WIDEST_PLOT: usize = 60;
const LABEL_WIDTH: usize = 8;
/// A case is shown once it is this short.
const MOST_CASE_LINES: usize = 14;
const MOST_CASE_BYTES: usize = 1500;

/// Lines that neither wrap nor scroll in a window of this size.
pub(super) fn frame(course: &Course, elapsed: Duration, (columns, rows): (usize, usize)) -> Vec<(Style, String)> {
    // Some terminals wrap as soon as the last column is filled.
    let (width, height) = (columns.saturating_sub(1).max(1), rows.saturating_sub(1));
    let (before, now) = (course.input_size(), course.best.size());
    let sizes =
        [format!("{} → {}", rough_size(before), rough_size(now)), share_removed(before, now), rough_time(elapsed)];
    let pace = course.run_time.map(|time| format!("{} a run", rough_time(time)));
    let activity = [course.step().to_owned()].into_iter().chain(pace);

    // Before the search begins, it is not known which outcome is the wanted one.
    let runs =
        if course.is_searching { runs_by_outcome(course.tally) } else { vec![counted(course.tally.total(), "run")] };
    let styled = |style: Style| move |line: String| (style, line);
    let mut lines: Vec<_> = flowed(sizes, width).into_iter().map(styled(Style::Strong)).collect();
    let figures = [flowed(activity, width), flowed(runs, width)].concat();
    if lines.len() + PLOT_ROWS + figures.len() <= height && width > 2 * LABEL_WIDTH {
        lines.extend(plot(course, width).into_iter().map(styled(Style::Accent)));
    }
    lines.extend(figures.into_iter().map(styled(Style::Plain)));
    let room = height.saturating_sub(lines.len()).min(MOST_CASE_LINES);
    lines.extend(preview(&course.best, width, room).into_iter().map(styled(Style::Faint)));
    lines.truncate(height);
    lines
}

/// A progress bar with a line of ASCII below it.
pub(super) fn bar(done: usize, all: usize, line: &str, columns: usize) -> Vec<(Style, String)> {
    let width = columns.saturating_sub(1).min(WIDEST_PLOT);
    let filled = width * done / all.max(1);
    let bar = "█".repeat(filled) + &"░".repeat(width - filled);
    vec![(Style::Accent, bar), (Style::Plain, line.chars().take(columns.saturating_sub(1)).collect())]
}

fn runs_by_outcome(tally: Tally) -> Vec<String> {
    let rare = [(tally.fails_otherwise, "failed otherwise"), (tally.timed_out, "timed out")];
    let outcomes = [(tally.fails, "failed as wanted"), (tally.passes, "passed")];
    let outcomes = outcomes.into_iter().chain(rare.into_iter().filter(|&(count, _)| count > 0));
    let outcomes = outcomes.map(|(count, outcome)| format!("{} {outcome}", grouped(count)));
    [counted(tally.total(), "run")].into_iter().chain(outcomes).collect()
}

/// Puts as many phrases on each line as fit.
fn flowed(phrases: impl IntoIterator<Item = String>, width: usize) -> Vec<String> {
    const GAP: &str = " · ";
    let mut lines: Vec<String> = Vec::new();
    for phrase in phrases {
        match lines.last_mut().filter(|line| line.width() + GAP.width() + phrase.width() <= width) {
            Some(line) => line.extend([GAP, &phrase]),
            None => lines.push(wrapped(&phrase, width).swap_remove(0)),
        }
    }
    lines
}

/// At least one line, and none wider than `width`.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for c in text.chars() {
        // A variation selector can make the character before it wide.
        let needed = if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) };
        if used + needed > width {
            lines.push(std::mem::take(&mut line));
            used = 0;
        }
        line.push(c);
        used += needed;
    }
    lines.push(line);
    lines
}

/// Size over runs.
fn plot(course: &Course, width: usize) -> Vec<String> {
    let (runs, scale, (most, least)) = (course.runs(), course.scale(), course.extremes());
    let columns = (width - LABEL_WIDTH - 1).min(WIDEST_PLOT).min(runs + 1);
    let steps_per_row = BARS.len() - 1;
    let height = |column: usize| {
        let size = course.size_after(runs * column / (columns - 1).max(1));
        1 + (scale(size) * (PLOT_ROWS * steps_per_row - 1) as f64).round() as usize
    };
    let row = |level: usize| {
        let label = match level {
            0 if least < most => rough_size(least),
            _ if level == PLOT_ROWS - 1 => rough_size(most),
            _ => String::new(),
        };
        let bar = |column| BARS[height(column).saturating_sub(level * steps_per_row).min(steps_per_row)];
        format!("{label:>LABEL_WIDTH$.LABEL_WIDTH$} {}", (0..columns).map(bar).collect::<String>())
    };
    (0..PLOT_ROWS).rev().map(row).collect()
}

/// The whole case, or nothing if it needs more than `room` lines.
fn preview(case: &Case, width: usize, room: usize) -> Vec<String> {
    if case.size() > MOST_CASE_BYTES || width < LABEL_WIDTH {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for file in case.files() {
        if case.files().len() > 1 {
            lines.extend(wrapped(&visible_line(&file.path().to_string_lossy()), width));
        }
        for line in languages::decoded(file).lines().filter(|line| !line.trim().is_empty()) {
            lines.extend(wrapped(&visible_line(line), width - 2).iter().map(|part| format!("│ {part}")));
        }
    }
    if lines.len() <= room { lines } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::File;

    fn course_ending_in(text: &str) -> Course {
        let mut course = Course::new(&Case::new(File::new("doc.xml", "x".repeat(50_000))));
        course.tally = Tally { fails: 40, passes: 1200, fails_otherwise: 7, timed_out: 1, cancelled: 0 };
        course.is_searching = true;
        course.improved(&Case::new(File::new("doc.xml", text)));
        course
    }

    #[test]
    fn fits_every_window() {
        let course = course_ending_in("<a>日本語のテキスト\tが入っている長い長い行\x1b[2J</a>\n<b/>");
        for (columns, rows) in (2..100).flat_map(|columns| [1, 3, 8, 24].map(|rows| (columns, rows))) {
            let lines = frame(&course, Duration::from_secs(75), (columns, rows));
            assert!(lines.len() < rows);
            for (_, line) in lines {
                assert!(line.width() < columns && !line.contains(char::is_control), "{columns}: {line}");
            }
        }
    }

    #[test]
    fn a_narrow_window_loses_no_figure() {
        let lines = frame(&course_ending_in("<needle/>"), Duration::from_secs(75), (40, 24));
        let text = lines.into_iter().map(|(_, line)| line + "\n").collect::<String>();
        for part in ["50.0 kB → 9 B", "99.9% removed", "1 min 15 s", "1,248 runs", "1 timed out", "█", "│ <needle/>"]
        {
            assert!(text.contains(part), "{part} in {text}");
        }
    }
}
