//! Reports on a finished reduction: a page to read, and text to paste into a tracker.

mod html;
mod markdown;
mod original;
mod pictures;

use std::path::{Path, PathBuf};

use super::account::{early_stop, flakiness};
use super::answers::twin_diff;
use super::args::Args;
use super::failure::Failure;
use super::history::History;
use super::inputs::Inputs;
use super::keeper::back_up;
use super::output::{self, Destination, Shape, atomic};
use super::paths::{located, undashed};
use super::privacy::Privacy;
use super::progress::Progress;
use super::text::{counted, grouped, rough_time, share_removed, visible};
use crate::backends::backend::{Backend, Picture};
use crate::backends::command::data_files;
use crate::cause::Cause;
use crate::{Case, Ending, File, Format, Reduction, languages};

/// Trackers refuse much more, and nobody reads it.
const MOST_PASTED_BYTES: usize = 30_000;
/// In characters.
const LONGEST_FAILURE_IN_TITLE: usize = 80;
const LONGEST_CAUSE_IN_TITLE: usize = 50;

/// What both kinds of report say. All but `original` and `cause` may be published.
struct Findings<'a> {
    /// Absent if the report is anonymous.
    original: Option<Original<'a>>,
    /// Absent then too.
    cause: Option<&'a Cause>,
    result: &'a Case,
    failure_rate: Option<f64>,
    /// The sizes and the runs, in a sentence or two.
    figures: String,
    history: &'a History,
    destination: &'a Destination,
    /// For a reader who has saved the files under the names in the report.
    command: String,
    /// What the test printed on the result.
    output: String,
    /// Files that the reader needs too.
    unreduced: Vec<PathBuf>,
    versions: Vec<String>,
    pictures: Vec<Picture>,
    /// The failure that is kept, in words.
    failure: String,
    /// The part of those words that says the most.
    headline: String,
    /// From the good twin to the result.
    diff: Option<String>,
}

struct Original<'a> {
    input: &'a Case,
    /// It tells what survives of the input.
    reduction: &'a Reduction,
    pictures: Vec<Picture>,
}

/// Whether `real` is a report that is asked for, or a backup of one.
pub(super) fn is_ours(args: &Args, real: &Path) -> bool {
    args.display.report.iter().any(|report| output::is_named_after(real, &report.path))
}

/// Refuses, before any run, a report that would harm something or cannot be written.
pub(super) fn check(args: &Args, inputs: &Inputs, destination: &Destination) -> Result<(), Failure> {
    let output = located(&destination.path).ok().filter(|_| destination.shape != Shape::Stdout);
    for path in args.display.report.iter().map(|report| &report.path) {
        let is_in_output = |output: &PathBuf| located(path).is_ok_and(|real| real.starts_with(output));
        if output.as_ref().is_some_and(is_in_output) || path.starts_with(&destination.path) {
            return Err(Failure::usage(format!("the report {} must lie outside the output", path.display())));
        }
        output::check_file(path, inputs)?;
    }
    Ok(())
}

pub(super) fn write_all(
    args: &Args,
    inputs: &Inputs,
    reduction: &Reduction,
    backend: &dyn Backend,
    privacy: Option<&Privacy>,
    progress: &mut Progress<'_>,
) -> Result<(), Failure> {
    if args.display.report.is_empty() {
        return Ok(());
    }
    let destination = progress.destination;
    let mut unreduced = progress.account.dependencies.clone();
    unreduced.extend(data_files(&args.command, &inputs.site).iter().map(|path| inputs.shown(path)));
    unreduced.extend(args.engines.transformation.stylesheet.clone());
    unreduced.sort();
    unreduced.dedup();
    let wants_pictures = args.display.report.iter().any(|it| it.is_html) && reduction.ending != Ending::Cancelled;
    let has_binary_file = reduction.case.files().iter().any(|file| file.format() == Format::Binary);
    let shows_pictures = wants_pictures && privacy.is_none_or(|it| !it.has_typed_text() && !has_binary_file);
    let pictures = if shows_pictures { backend.pictures(&reduction.case)? } else { Vec::new() };
    let original = match privacy {
        Some(_) => None,
        None => {
            // A result that crashes or hangs has no picture, and neither would the input.
            let shows_input = !pictures.is_empty() && reduction.case != inputs.case;
            let pictures = if shows_input { backend.pictures(&inputs.case)? } else { Vec::new() };
            Some(Original { input: &inputs.case, reduction, pictures })
        }
    };
    let publish = |text: &str, form: fn(&Privacy, &str) -> String| privacy.map_or(text.into(), |it| form(it, text));
    let (failure, headline) = in_words(args, progress.account.signature.as_deref(), &reduction.output);
    let command = backend.reproduction(&reduction.case, &|file| undashed(name_of(file, destination)));
    let versions = [backend.versions(), vec![own_version()]].concat();
    let diff = |good| twin_diff(good, &reduction.case, &|file| shown_name(file, destination));
    let findings = Findings {
        cause: original.as_ref().and(reduction.answers.cause.as_ref()),
        original,
        result: &reduction.case,
        failure_rate: reduction.failure_rate,
        figures: figures(&inputs.case, reduction, progress),
        history: &progress.history,
        destination,
        command: publish(&command, Privacy::command),
        output: publish(&with_short_paths(args, reduction, inputs, destination), Privacy::output),
        unreduced: unreduced.iter().map(|path| publish(&path.to_string_lossy(), Privacy::command).into()).collect(),
        versions: versions.iter().map(|line| publish(line, Privacy::command)).collect(),
        pictures,
        failure: publish(&failure, Privacy::without_words),
        headline: publish(&headline, Privacy::without_words),
        diff: reduction.answers.good.as_ref().map(diff),
    };
    let render = |is_html: bool| if is_html { html::page(&findings) } else { markdown::report(&findings) };
    let texts: Vec<String> = args.display.report.iter().map(|report| render(report.is_html)).collect();
    for (report, text) in args.display.report.iter().zip(texts) {
        back_up(&report.path, progress)?;
        atomic::replace_file(&report.path, text.as_bytes(), destination.mode)
            .map_err(|cause| Failure::io("write", &report.path, &cause))?;
        progress.account.reports.push(report.path.clone());
    }
    Ok(())
}

/// The failure, and the part of it that says the most. `output` is what the test printed on the result.
#[cfg_attr(not(feature = "browser"), expect(unused_variables))]
fn in_words(args: &Args, signature: Option<&str>, output: &str) -> (String, String) {
    // The reader wants what two browsers showed, and not the least difference that the search had to keep.
    #[cfg(feature = "browser")]
    if let Some((kind, detail)) = args.engines.browser.browser.and(crate::backends::browser::compare::summary(output)) {
        return (detail.to_owned(), kind.to_owned());
    }
    let failure = signature.unwrap_or("a failure");
    // Of `exit code 1 with "the message"`, that is the message.
    let quoted = failure.strip_prefix('"').or(failure.split_once(" with \"").map(|(_, rest)| rest));
    (failure.to_owned(), quoted.and_then(|rest| rest.strip_suffix('"')).unwrap_or(failure).to_owned())
}

/// The user's folders mean nothing to the reader.
fn name_of(file: &Path, destination: &Destination) -> PathBuf {
    if destination.shape == Shape::Folder {
        file.to_owned()
    } else {
        destination.path.file_name().unwrap_or_default().into()
    }
}

/// The same, and for a part of an archive its own name too.
fn shown_name(file: &Path, destination: &Destination) -> String {
    let name = name_of(file, destination).display().to_string();
    if destination.archive.is_some() { format!("{name}: {}", file.display()) } else { name }
}

/// The test knew the result by the input's absolute path, where its line numbers would mislead.
fn with_short_paths(args: &Args, reduction: &Reduction, inputs: &Inputs, destination: &Destination) -> String {
    let named = if destination.archive.is_some() { inputs.on_disk() } else { &reduction.case };
    let files =
        named.files().iter().map(|file| (inputs.site.root.join(file.path()), name_of(file.path(), destination)));
    let current = inputs.site.current.parent().map(|_| (inputs.site.current.join(""), PathBuf::new()));
    // A program may also print the name alone, which for one file is not the name of the result.
    let main = named.main().path();
    let bare = args.questions.anonymize.then(|| (main.to_owned(), name_of(main, destination)));
    // The longer forms have been replaced by then, and the result's name may hold the input's.
    let bare = bare.filter(|(long, short)| !short.to_string_lossy().contains(&*long.to_string_lossy()));
    files.chain(current).chain(bare).fold(reduction.output.clone(), |output, (long, short)| {
        let (long, short) = (long.to_string_lossy(), short.to_string_lossy());
        output.replace(&format!("file://{long}"), &short).replace(&*long, &short)
    })
}

fn own_version() -> String {
    format!("xmlmin {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}

/// A file of the result as a report shows it.
struct Listing {
    name: String,
    /// Absent if it is binary or too long.
    text: Option<String>,
    /// Why the reader needs the file itself.
    caveat: Option<String>,
}

impl Findings<'_> {
    /// A line for a tracker's list of bugs. `quote` makes the user's text safe.
    fn title(&self, quote: &dyn Fn(&str) -> String) -> String {
        let short = |text: &str, most: usize| match text.char_indices().nth(most) {
            Some((end, _)) => quote(&format!("{}...", &text[..end])),
            None => quote(text),
        };
        let failure = short(&self.headline, LONGEST_FAILURE_IN_TITLE);
        match self.cause.filter(|cause| !cause.text.is_empty()) {
            Some(cause) => format!("{} causes {failure}", short(&cause.text, LONGEST_CAUSE_IN_TITLE)),
            None => {
                let name = name_of(self.result.main().path(), self.destination);
                format!("{failure} on {}", short(&name.to_string_lossy(), LONGEST_CAUSE_IN_TITLE))
            }
        }
    }

    fn listing(&self, file: &File) -> Listing {
        let name = shown_name(file.path(), self.destination);
        if file.format() == Format::Binary && !file.bytes().is_empty() {
            let caveat = format!("This is a binary file of {}.", counted(file.bytes().len(), "byte"));
            return Listing { name, text: None, caveat: Some(caveat) };
        } else if file.bytes().len() > MOST_PASTED_BYTES {
            let caveat = format!("At {}, this file is too long to show.", counted(file.bytes().len(), "byte"));
            return Listing { name, text: None, caveat: Some(caveat) };
        }
        let text = visible(&languages::decoded(file));
        let caveat = (text.as_bytes() != file.bytes()).then(|| {
            "A copy of this text differs from the file in its encoding, line ends or control characters.".to_owned()
        });
        let caveat = super::slow::remark_on_repeats(&text).or(caveat);
        Listing { name, text: Some(text), caveat }
    }
}

/// Holds none of the user's text.
fn figures(input: &Case, reduction: &Reduction, progress: &Progress<'_>) -> String {
    let (before, after, replayed) = (input.size(), reduction.case.size(), progress.history.replayed);
    let time = if replayed == 0 { format!(" and {}", rough_time(progress.account.elapsed)) } else { String::new() };
    let figures = format!(
        "Reduced from {} to {} ({}) in {}{time}.",
        grouped(before),
        counted(after, "byte"),
        share_removed(before, after),
        counted(progress.account.tally.total() + replayed, "run"),
    );
    let stop = early_stop(reduction.ending).map(|stop| format!(" {stop}, so it may not be minimal."));
    figures + &stop.unwrap_or_default()
}
