//! Runs a batch, and ends with the table of its bugs.

use super::args::Args;
use super::display::{Console, Display, Style};
use super::{prepared_job, write_to_stdout};
use crate::job::batch::index::Row;
use crate::job::report::early_stop;
use crate::job::text::{counted, rough_time, visible_line};
use crate::job::{Batch, BatchReport, JobError, Status};

/// The index has the others.
const MOST_SET_ASIDE: usize = 10;

/// A pattern such as `finds/*.xml` may match just one file, so an output that can only be a batch's makes one too.
pub(super) fn is_meant(args: &Args) -> bool {
    let has_one_result_file = !args.files.follow && args.files.also.is_empty() && args.builtin.source.is_none();
    let is_for_a_batch = |output: &std::path::PathBuf| {
        let is_folder = output.as_os_str().as_encoded_bytes().ends_with(b"/");
        // An address or a recording is reduced into a folder too.
        Batch::has_written(output) || (is_folder && has_one_result_file && args.builtin.browser.browser.is_none())
    };
    args.documents.len() > 1 || args.files.output.as_ref().is_some_and(is_for_a_batch)
}

pub(super) fn run(args: Args, has_json: bool) -> Result<Status, JobError> {
    if args.command.is_empty() && args.builtin.xslt.is_none() && args.builtin.browser.browser.is_none() {
        return Err(JobError::usage("no test is given: put -- before the command, or use --xslt or --browser"));
    }
    let (mut display, is_quiet, files) = (Display::new(&args.display), args.display.quiet, args.documents.clone());
    let report = Batch::new(prepared_job(args)?, files).run(move |update| display.show(update))?;
    if !is_quiet {
        print(&report);
    }
    if has_json {
        write_to_stdout(report.to_json().as_bytes())?;
    }
    Ok(report.status)
}

fn print(report: &BatchReport) {
    let mut console = Console::new();
    for (path, reason) in report.set_aside.iter().take(MOST_SET_ASIDE) {
        console.say_labelled(Style::Warning, "Set aside: ", &visible_line(&format!("{} {reason}.", path.display())));
    }
    let rows: Vec<Row> = report.bugs.iter().map(Row::of).collect();
    if let Some(width) = rows.iter().map(|row| row.name.len()).max() {
        console.say(Style::Strong, &format!("\nFiles  {:width$}  Title and trigger", "Bug"));
        for Row { files, name, title, trigger } in rows {
            console.say(Style::Plain, &format!("{files:>5}  {name:width$}  {}", visible_line(&title)));
            if !trigger.is_empty() {
                console.say(Style::Accent, &format!("{:5}  {:width$}  {}", "", "", visible_line(&trigger)));
            }
        }
        console.say(Style::Plain, "");
    }
    if report.is_anonymous {
        console.say(Style::Plain, "Words that the test needs stay in the results. Read each before you publish it.");
    }
    if let Some(stop) = report.stopped_by.and_then(early_stop) {
        console.say(Style::Plain, &format!("{stop}. Add --resume to go on."));
    }
    let (runs, time, index) =
        (counted(report.tests, "run"), rough_time(report.elapsed), report.output.join("index.md"));
    console.say(Style::Strong, &visible_line(&format!("{} {runs}, {time}: {}", report.figures(), index.display())));
}
