//! Reports on a finished reduction: a page to read, and text to paste into a tracker.

mod html;
pub(crate) mod markdown;
mod original;
mod pictures;

use std::path::{Path, PathBuf};

use crate::job::error::JobError;
use crate::job::paths::{located, undashed};
use crate::job::reading::inputs::Inputs;
use crate::job::report::{early_stop, flakiness};
use crate::job::run::Work;
use crate::job::running::course::Course;
use crate::job::running::keeper::back_up;
use crate::job::running::progress::Progress;
use crate::job::text::{counted, grouped, rough_time, share_removed, visible};
use crate::job::writing::answers::{cause_sentences, remark_on_repeats, remark_on_written, twin_diff};
use crate::job::writing::credentials::Credentials;
use crate::job::writing::numbered::numbered;
use crate::job::writing::output::{self, Destination, Shape, atomic};
use crate::job::writing::privacy::Privacy;
use crate::job::{Job, Report};
use crate::judge::Picture;
use crate::judge::differences::read_shown;
use crate::programs::browser::reproduction::SERVER_NAME;
use crate::programs::command::data_files;
use crate::session::Variant;
use crate::session::key_word::matching_lines;
use crate::{Case, Cause, Ending, File, Format, Reduction, languages};

/// Trackers refuse much more, and nobody reads it.
const MOST_PASTED_BYTES: usize = 30_000;
/// In characters.
const LONGEST_FAILURE_IN_TITLE: usize = 80;
const LONGEST_CAUSE_IN_TITLE: usize = 50;

/// What both kinds of report say. All but `original`, `origins` and `stack` may be published.
struct Findings<'a> {
    /// Absent if the report is anonymous.
    original: Option<Original<'a>>,
    /// The result with the original's line numbers, and the trigger marked. Absent then too.
    origins: Option<String>,
    /// Where the input's exception is thrown. It is empty then.
    stack: String,
    report: &'a Report,
    /// What is done to the original page.
    steps: &'a [String],
    result: &'a Case,
    failure_rate: Option<f64>,
    /// The sizes and the runs, in a sentence or two.
    figures: String,
    course: &'a Course,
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
    credentials: &'a Credentials,
}

struct Original<'a> {
    input: &'a Case,
    /// It tells what survives of the input.
    reduction: &'a Reduction,
    pictures: Vec<Picture>,
}

/// Whether the report at `path` is a page, and not Markdown.
pub(crate) fn is_html(path: &Path) -> Result<bool, &'static str> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Ok(true),
        Some("md" | "markdown") => Ok(false),
        _ => Err("a report's name ends in .html or .md"),
    }
}

/// Whether `real` is a report that is asked for, or a backup of one.
pub(crate) fn is_ours(job: &Job, real: &Path) -> bool {
    job.reports.iter().any(|report| output::is_named_after(real, report))
}

/// Refuses, before any run, a report that would harm something or cannot be written.
pub(crate) fn check(job: &Job, inputs: &Inputs, destination: &Destination) -> Result<(), JobError> {
    let output = located(&destination.path).ok().filter(|_| destination.shape != Shape::Stdout);
    for path in &job.reports {
        is_html(path).map_err(JobError::usage)?;
        let is_in_output = |output: &PathBuf| located(path).is_ok_and(|real| real.starts_with(output));
        if output.as_ref().is_some_and(is_in_output) || path.starts_with(&destination.path) {
            return Err(JobError::usage(format!("the report {} must lie outside the output", path.display())));
        }
        output::check_file(path, inputs)?;
    }
    Ok(())
}

pub(crate) fn write_all(
    work: &Work<'_>,
    reduction: &Reduction,
    privacy: Option<&Privacy>,
    progress: &mut Progress<'_>,
) -> Result<(), JobError> {
    let Work { job, inputs, judge, .. } = work;
    if job.reports.is_empty() {
        return Ok(());
    }
    let destination = progress.destination;
    let mut unreduced = progress.report.dependencies.clone();
    let written: Vec<PathBuf> = judge.written().iter().map(|name| inputs.site.current.join(name)).collect();
    let named = data_files(job.test.command(), &inputs.site);
    unreduced.extend(named.iter().filter(|path| !written.contains(path)).map(|path| inputs.shown(path)));
    unreduced.extend(job.test.xslt.stylesheet.clone());
    unreduced.extend(job.test.other_stylesheet().map(Path::to_owned));
    unreduced
        .extend(progress.report.reproduction.iter().filter(|it| it.contains(SERVER_NAME)).map(|_| SERVER_NAME.into()));
    unreduced.sort();
    unreduced.dedup();
    let wants_pictures = job.reports.iter().any(|it| is_html(it) == Ok(true)) && reduction.ending != Ending::Cancelled;
    let has_binary_file = reduction.case.files().iter().any(|file| file.format() == Format::Binary);
    let shows_pictures = wants_pictures && privacy.is_none_or(|it| !it.has_typed_text() && !has_binary_file);
    let pictures = if shows_pictures { pictures::of(work, &reduction.case, &reduction.printed)? } else { Vec::new() };
    let original = match privacy {
        Some(_) => None,
        None => {
            // A result that crashes or hangs has no picture, and neither would the input.
            let shows_input = !pictures.is_empty() && reduction.case != inputs.case;
            let pictures = if shows_input { pictures::of(work, &inputs.case, Variant::PLAIN)? } else { Vec::new() };
            Some(Original { input: &inputs.case, reduction, pictures })
        }
    };
    let publish = |text: &str, form: fn(&Privacy, &str) -> String| privacy.map_or(text.into(), |it| form(it, text));
    let output = publish(&with_short_paths(job, reduction, inputs, destination), Privacy::output);
    let (failure, mut headline) = in_words(progress.report.signature.as_deref(), &reduction.output);
    // A tracker is searched for the message itself, and not for a pattern.
    if let Some(message) = matching_lines(&crate::messages::read(&output), &job.test.messages()?).next() {
        headline = message.trim().to_owned();
    }
    let command =
        judge.command_lines(&reduction.case, &reduction.printed, &|file| undashed(name_of(file, destination)))?;
    let versions = [judge.versions(), vec![own_version()]].concat();
    let diff = |good| twin_diff(good, reduction, &|file| shown_name(file, destination));
    let findings = Findings {
        origins: original.as_ref().and_then(|_| numbered_files(reduction, destination)),
        stack: progress.report.stack_in_words(),
        report: progress.report,
        steps: &job.test.page.actions,
        original,
        result: &reduction.case,
        failure_rate: reduction.failure_rate,
        figures: figures(&inputs.case, reduction, progress),
        course: &progress.course,
        destination,
        command: publish(&command, Privacy::command),
        output,
        unreduced: unreduced.iter().map(|path| publish(&path.to_string_lossy(), Privacy::command).into()).collect(),
        versions: versions.iter().map(|line| publish(line, Privacy::command)).collect(),
        pictures,
        failure: publish(&failure, Privacy::without_words),
        headline: publish(&headline, Privacy::without_words),
        diff: reduction.twin.as_ref().map(diff),
        credentials: &progress.report.credentials,
    };
    let render = |is_page: bool| {
        findings.credentials.masked(&if is_page { html::page(&findings) } else { markdown::report(&findings) })
    };
    let texts: Vec<String> = job.reports.iter().map(|report| render(is_html(report) == Ok(true))).collect();
    let quoted = [&findings.command, &findings.output].map(|text| findings.credentials.masked(text));
    progress.report.headline = Some(findings.credentials.masked(&findings.headline));
    if let Some(anonymous) = &mut progress.report.anonymous {
        anonymous.quoted = quoted.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
    }
    for (report, text) in job.reports.iter().zip(texts) {
        back_up(report, progress)?;
        atomic::replace_file(report, text.as_bytes(), destination.mode)
            .map_err(|cause| JobError::io("write", report, &cause))?;
        progress.report.reports.push(report.clone());
    }
    Ok(())
}

/// Each file of text with the original's line numbers, under its name if there are several.
fn numbered_files(reduction: &Reduction, destination: &Destination) -> Option<String> {
    let files = reduction.case.files();
    let with_name = |file: &File| {
        let lines = numbered(file, reduction)?;
        Some(if files.len() == 1 { lines } else { format!("{}:\n{lines}", shown_name(file.path(), destination)) })
    };
    let texts: Vec<String> =
        files.iter().filter(|file| file.format() != Format::Binary).filter_map(with_name).collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// The failure, and the part of it that says the most. `output` is what the test printed on the result.
fn in_words(signature: Option<&str>, output: &str) -> (String, String) {
    // The reader wants what the two programs made of the result, and not what the search had to keep.
    if let Some([kind, values, _]) = read_shown(output) {
        return (if values.is_empty() { kind.to_owned() } else { format!("{kind}: {values}") }, kind.to_owned());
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
    if destination.is_archive { format!("{name}: {}", file.display()) } else { name }
}

/// The test knew the result by the input's absolute path, where its line numbers would mislead.
fn with_short_paths(job: &Job, reduction: &Reduction, inputs: &Inputs, destination: &Destination) -> String {
    let named = if destination.is_archive { inputs.on_disk() } else { &reduction.case };
    let files =
        named.files().iter().map(|file| (inputs.site.root.join(file.path()), name_of(file.path(), destination)));
    let current = inputs.site.current.parent().map(|_| (inputs.site.current.join(""), PathBuf::new()));
    // A program may also print the name alone, which for one file is not the name of the result.
    let main = named.main().path();
    let bare = job.anonymize.then(|| (main.to_owned(), name_of(main, destination)));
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
        let failure = short(&self.credentials.masked(&self.headline), LONGEST_FAILURE_IN_TITLE);
        let reduction = self.original.as_ref().map(|original| original.reduction);
        let named = |edit: &Option<Cause>| {
            let text = edit.as_ref().map(|edit| edit.text.as_str()).filter(|text| !text.is_empty())?;
            // Of an element, the start tag says enough.
            let start_tag = text.split_inclusive('>').next().filter(|_| text.starts_with('<'));
            Some(short(start_tag.unwrap_or(text), LONGEST_CAUSE_IN_TITLE))
        };
        match (reduction.and_then(|it| named(&it.cause)), reduction.and_then(|it| named(&it.trigger))) {
            (Some(cause), _) if read_shown(&self.output).is_some() => {
                format!("{cause} makes the outputs differ: {failure}")
            }
            (Some(cause), _) => format!("{cause} causes {failure}"),
            (None, Some(trigger)) => format!("{failure} on a document with {trigger}"),
            (None, None) => {
                let name = name_of(self.result.main().path(), self.destination);
                format!("{failure} on {}", short(&name.to_string_lossy(), LONGEST_CAUSE_IN_TITLE))
            }
        }
    }

    /// What is known of the trigger and the cause, unless the report is anonymous.
    fn cause(&self, quote: &dyn Fn(&str) -> String) -> Option<String> {
        cause_sentences(self.original.as_ref()?.reduction, quote)
    }

    /// What else the reader must know about a page and its result, unless the report is anonymous.
    fn notes(&self, quote: &dyn Fn(&str) -> String) -> Vec<String> {
        let Some(Original { reduction, .. }) = self.original else { return Vec::new() };
        let steps: Vec<String> = self.steps.iter().map(|step| quote(step)).collect();
        let steps = (!steps.is_empty()).then(|| format!("The original fails after these steps: {}.", steps.join(", ")));
        [steps, remark_on_written(reduction, quote), self.report.remark_on_refused(quote)]
            .into_iter()
            .flatten()
            .collect()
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
        let has_secret = self.credentials.masked(&text) != text;
        let on_secret = has_secret.then(|| "A credential in it is masked here.".to_owned());
        let caveat = on_secret.or(remark_on_repeats(&text)).or(caveat);
        Listing { name, text: Some(text), caveat }
    }
}

/// Holds none of the user's text.
fn figures(input: &Case, reduction: &Reduction, progress: &Progress<'_>) -> String {
    let (before, after, replayed) = (input.size(), reduction.case.size(), progress.course.replayed);
    let time = if replayed == 0 { format!(" and {}", rough_time(progress.report.elapsed)) } else { String::new() };
    let figures = format!(
        "Reduced from {} to {} ({}) in {}{time}.",
        grouped(before),
        counted(after, "byte"),
        share_removed(before, after),
        counted(progress.report.tally.total() + replayed, "run"),
    );
    let stop = early_stop(reduction.ending).map(|stop| format!(" {stop}, so it may not be minimal."));
    figures + &stop.unwrap_or_default()
}
