//! What the user sees on standard error while the search runs.

mod console;
mod frame;

use std::time::{Duration, Instant};

pub(super) use self::console::{Console, Style};
use super::args::DisplayArgs;
use crate::job::text::{counted, grouped, rough_time, share_removed, visible_line};
use crate::job::{Course, Headway, Update};
use crate::{Outcome, Purpose, Test};

/// Off a terminal, the pause between two lines doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A reduction that takes this long is worth a second job.
const LONG_RUN: Duration = Duration::from_secs(30);

pub(super) struct Display {
    console: Console,
    is_quiet: bool,
    is_verbose: bool,
    began: Instant,
    last_line: Instant,
    pause: Duration,
    /// Said once, if the reduction turns out to be long.
    advice: Option<String>,
}

impl Display {
    pub fn new(args: &DisplayArgs) -> Self {
        let (console, now) = (Console::new(), Instant::now());
        Self {
            console,
            is_quiet: args.quiet,
            is_verbose: args.verbose,
            began: now,
            last_line: now,
            pause: FIRST_PAUSE,
            advice: None,
        }
    }

    pub fn advise_more_jobs(&mut self) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        self.advice = (cores > 1).then(|| {
            format!(
                "If several tests can run at once, --jobs {cores} is faster: press Ctrl-C and add it with --resume."
            )
        });
    }

    pub fn show(&mut self, update: Update<'_>) {
        match update {
            Update::Remark(text) => self.say(text),
            Update::Warning(text) => self.warn(text),
            Update::Tested(test) => self.tested(&test),
            Update::Searching(course) => self.refresh(course),
            Update::Batch(headway) => self.show_headway(headway),
        }
    }

    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Prints a line that stays.
    fn say(&mut self, text: &str) {
        if !self.is_quiet {
            self.console.say(Style::Plain, &visible_line(text));
        }
    }

    fn warn(&mut self, text: &str) {
        if !self.is_quiet {
            self.console.say_labelled(Style::Warning, "Warning: ", &visible_line(text));
        }
    }

    fn tested(&mut self, test: &Test<'_>) {
        if !self.is_verbose || test.verdict.cost.is_replayed {
            return;
        }
        let outcome = match test.verdict.outcome {
            // Whether the guess is a failure at all is known only once an empty document has been tried.
            Outcome::Fails if test.purpose == Purpose::Input && test.verdict.shown.guessed => "sets the guess",
            Outcome::Fails if test.purpose == Purpose::Empty => "does the same",
            Outcome::Fails => "fails as wanted",
            Outcome::Passes => "passes",
            Outcome::FailsOtherwise => "fails otherwise",
            Outcome::TimedOut => "timed out",
        };
        let (run, size, time) = (test.tally.total(), grouped(test.case.size()), rough_time(test.duration));
        let edit = if test.edit == "none" { String::new() } else { format!(": {}", test.edit) };
        self.say(&format!("{run:>4}  {outcome:<15} {size:>9} B {time:>7}  {}{edit}", test.step));
    }

    /// Draws the live display, or prints a line if it is time for one.
    fn refresh(&mut self, course: &Course) {
        if self.is_quiet {
            return;
        }
        if self.elapsed() >= LONG_RUN
            && let Some(advice) = self.advice.take()
        {
            self.say(&advice);
        }
        if let Some(window) = self.console.window() {
            self.console.draw_frame(&frame::frame(course, self.elapsed(), window));
        } else if self.is_time_for_a_line() {
            let (size, time, runs) = (course.best.size(), rough_time(self.elapsed()), course.tally.total());
            let (bytes, share) = (counted(size, "byte"), share_removed(course.input_size(), size));
            self.say(&format!("{time}, {}: {bytes} ({share}), {}", counted(runs, "run"), course.step()));
        }
    }

    fn show_headway(&mut self, Headway { files, examined, groups, reduced }: Headway) {
        let (done, all, words) = match groups {
            0 => (examined, files, "files run"),
            _ => (reduced, groups, "groups of files reduced"),
        };
        let line = format!("{}: {} of {} {words}", rough_time(self.elapsed()), grouped(done), grouped(all));
        match self.console.window() {
            _ if self.is_quiet => {}
            Some((columns, _)) => self.console.draw_frame(&frame::bar(done, all, &line, columns)),
            None if self.is_time_for_a_line() => self.say(&line),
            None => {}
        }
    }

    /// Off a terminal, the lines come ever more seldom.
    fn is_time_for_a_line(&mut self) -> bool {
        let is_due = !self.is_verbose && self.last_line.elapsed() >= self.pause;
        if is_due {
            (self.last_line, self.pause) = (Instant::now(), (self.pause * 2).min(LONGEST_PAUSE));
        }
        is_due
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.console.erase_frame();
    }
}
