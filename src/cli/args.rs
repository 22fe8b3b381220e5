//! The flags. Their names are promises to scripts.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{CommandFactory, Parser, ValueHint};

use super::builtin::BuiltinArgs;
use super::values::{self, checked};
use crate::job::{Sandbox, Slowness, quantities};
use crate::judge::{pattern, signal};
use crate::{Algorithm, Format, Optimization, Pass};

const EXAMPLES: &str = "\
Examples:
  xmlmin doc.xsl -- xsltproc doc.xsl in.xml      keep this crash or error
  xmlmin doc.xml -- ./interesting.sh             keep exit 0, as C-Reduce does
  xmlmin page.html --match 'missing <' -- tidy   keep a message
  xmlmin page.html --browser firefox             keep a browser's crash";

const LAYOUT: &str = "{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";
/// Without headings, the short help fits on a screen.
pub(super) const SHORT_LAYOUT: &str = "{before-help}{usage-heading} {usage}\n\n{options}{after-help}";

const EXIT_CODES: &str = "\
Exit codes:
  0    reduced, already minimal, or stopped by --max-tests or --max-time
  1    the input does not fail, or the test accepts anything
  2    a mistake in the usage, or an I/O error
  130  interrupted; the output holds the best case so far";

/// A man page has no place for text before the usage, and takes its words from the short help.
pub(super) fn for_man_page() -> clap::Command {
    Args::command().mut_args(|flag| flag.hide_short_help(false)).after_long_help(format!("{EXAMPLES}\n\n{EXIT_CODES}"))
}

#[derive(Debug, Parser)]
#[command(
    name = "xmlmin",
    version,
    about,
    override_usage = "xmlmin FILE... [OPTIONS] -- COMMAND [ARG]...",
    help_template = LAYOUT,
    before_help = EXAMPLES,
    after_help = "--help lists every option.",
    after_long_help = EXIT_CODES,
    arg_required_else_help = true,
    args_override_self = true,
    max_term_width = 100
)]
pub(super) struct Args {
    /// The failing document, which is never changed. Name several to get one result for each bug among them
    #[arg(value_name = "FILE", hide_short_help = true, required_unless_present_any = ["completions", "man"], value_hint = ValueHint::FilePath)]
    pub documents: Vec<PathBuf>,

    /// The command that fails. Each smaller version of FILE goes where the command names FILE or has {} or @@,
    /// or else its path is added at the end
    #[arg(last = true, hide_short_help = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,

    #[command(flatten)]
    pub files: FileArgs,
    #[command(flatten)]
    pub builtin: BuiltinArgs,
    #[command(flatten)]
    pub conditions: ConditionArgs,
    #[command(flatten)]
    pub running: RunArgs,
    #[command(flatten)]
    pub search: SearchArgs,
    #[command(flatten)]
    pub questions: QuestionArgs,
    #[command(flatten)]
    pub display: DisplayArgs,

    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL", exclusive = true, hide_short_help = true, help_heading = "Installing")]
    pub completions: Option<clap_complete::Shell>,

    /// Print the man page
    #[arg(long, exclusive = true, hide_short_help = true, help_heading = "Installing")]
    pub man: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Files")]
pub(super) struct FileArgs {
    /// Where the result goes [default: NAME.min.EXT]
    ///
    /// If the result has several files, this is a folder, by default NAME.min/. For a batch it is the
    /// folder of the bugs, by default xmlmin-bugs/. With "-", a single result goes to standard output.
    /// An existing result is moved to a numbered backup.
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,

    /// Reduce this file or folder too (repeatable)
    #[arg(long, value_name = "PATH")]
    pub also: Vec<PathBuf>,

    /// Reduce the local files that FILE links to as well
    #[arg(long)]
    pub follow: bool,

    /// How to read FILE, if not by its extension and content
    #[arg(long, value_parser = values::format(), hide_short_help = true)]
    pub format: Option<Format>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The failure to keep (by default, what the first run shows)")]
pub(super) struct ConditionArgs {
    /// The run exits with this code
    ///
    /// If you give several of --exit-code, --signal, --any-crash and --hang, a run must meet at least one.
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub exit_code: Vec<u8>,

    /// The run is ended by this signal, such as SEGV
    ///
    /// A shell's exit code of 128 plus the signal's number counts too.
    #[arg(long, value_name = "NAME", value_parser = checked(signal::parse), hide_short_help = true)]
    pub signal: Vec<String>,

    /// The run crashes in any way: a fatal signal, an assertion, a panic or a sanitizer's report
    #[arg(long, hide_short_help = true)]
    pub any_crash: bool,

    /// The run prints text that matches this pattern
    ///
    /// Both standard output and standard error are searched, and ^ and $ match at each line. If you repeat the
    /// flag, all the patterns must match.
    #[arg(long = "match", value_name = "REGEX", value_parser = checked(pattern), allow_hyphen_values = true)]
    pub matches: Vec<String>,

    /// The run prints nothing that matches this pattern (repeatable)
    #[arg(long, value_name = "REGEX", value_parser = checked(pattern), allow_hyphen_values = true, hide_short_help = true)]
    pub no_match: Vec<String>,

    /// The run does not end within --timeout, by default 5 seconds
    ///
    /// The result is confirmed at three times that limit.
    #[arg(long, hide_short_help = true)]
    pub hang: bool,

    /// The run takes at least this much CPU time: seconds, or a multiple of --against's such as 10x
    ///
    /// A run is ended as soon as it has taken that long.
    #[arg(long, value_name = "SECONDS", value_parser = values::slowness, hide_short_help = true)]
    pub slow: Option<Slowness>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Running the test")]
pub(super) struct RunArgs {
    /// Run up to N tests at once [default: 1 for commands]
    ///
    /// --xslt and --browser use up to four cores where that is safe.
    #[arg(short, long, value_name = "N", value_parser = values::jobs)]
    pub jobs: Option<NonZeroUsize>,

    /// Give the candidate to the command on standard input
    #[arg(long, hide_short_help = true)]
    pub stdin: bool,

    /// The time limit for one run [default: adapts to the runs so far]
    #[arg(long, value_name = "SECONDS", value_parser = quantities::duration, hide_short_help = true)]
    pub timeout: Option<Duration>,

    /// End a run that fills more memory than this, such as 512M or 4G, or "none"
    ///
    /// By default the jobs share half of the machine's memory. Reserved address space does not
    /// count, so JVMs, browsers and sanitizer builds run.
    #[arg(long, value_name = "SIZE", value_parser = quantities::memory, hide_short_help = true)]
    pub memory_limit: Option<u64>,

    /// Give each candidate up to N chances to fail, in place of measuring flakiness
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub repeat: Option<NonZeroUsize>,

    /// Start each run through a scheduler, such as 'srun --partition=short'
    #[arg(long, value_name = "COMMAND", requires = "command", conflicts_with = "memory_limit", hide_short_help = true)]
    pub launcher: Option<String>,

    /// Where the private working folders go [default: the temporary folder]
    ///
    /// With --launcher, every machine must see it under this path.
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, hide_short_help = true)]
    pub work_dir: Option<PathBuf>,

    /// How your files are kept from a run [default: the first of these that works]
    #[arg(long, value_name = "NAME", env = "XMLMIN_SANDBOX", value_parser = values::sandbox(), hide_short_help = true)]
    pub sandbox: Option<Sandbox>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The search")]
pub(super) struct SearchArgs {
    /// Protect the elements that a CSS selector matches, such as 'xsl:key' (repeatable)
    #[arg(long, value_name = "SELECTOR", hide_short_help = true)]
    pub keep: Vec<String>,

    /// Spend more runs for the last bytes, and shorten names too
    #[arg(long, hide_short_help = true)]
    pub thorough: bool,

    /// Stop with the best case so far after N runs
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_tests: Option<NonZeroUsize>,

    /// Stop with the best case so far after this time, such as 90s, 10m or 1h30m
    #[arg(long, value_name = "DURATION", value_parser = quantities::duration, hide_short_help = true)]
    pub max_time: Option<Duration>,

    /// Go on where the same command was stopped
    ///
    /// Earlier runs are not repeated. The input and the test must be unchanged.
    #[arg(long)]
    pub resume: bool,

    /// Do not indent the result
    #[arg(long, hide_short_help = true)]
    pub no_pretty: bool,

    /// The search strategy. Only the two ddmin baselines test malformed documents
    #[arg(long, value_name = "NAME", value_parser = values::algorithm(), default_value = "auto", hide_short_help = true)]
    pub algorithm: Algorithm,

    /// Leave passes of the default search out, separated by commas
    #[arg(long, value_name = "PASS", value_parser = values::pass(), value_delimiter = ',', hide_short_help = true)]
    pub skip: Vec<Pass>,

    /// Turn optimisations off to measure what they save, separated by commas
    #[arg(long, value_name = "NAME", value_parser = values::optimization(), value_delimiter = ',', hide_short_help = true)]
    pub without: Vec<Optimization>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The cause, and publishing")]
pub(super) struct QuestionArgs {
    /// A version that does not fail: find what changed, and reduce both together
    ///
    /// If you reduce several files, name a folder with all of them, or a single file, which is paired with the
    /// input that it most resembles.
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    pub good: Option<PathBuf>,

    /// Replace the result's text, values, names and file names by neutral ones, as far as the test agrees
    ///
    /// Reports and JSON then hold nothing of the original. Read the list on the terminal of the words that had to stay. Until the last step, the result and the saved state are called private.*.
    #[arg(long, hide_short_help = true)]
    pub anonymize: bool,

    /// Reduce nothing, and say whether FILE still shows the bug of this JSON summary
    ///
    /// It exits 0 if FILE passes, 1 if it shows that bug, and 125 otherwise, as `git bisect run` expects.
    #[arg(long, value_name = "SUMMARY", value_hint = ValueHint::FilePath, conflicts_with_all = ["output", "good", "anonymize", "resume", "report", "json"], hide_short_help = true)]
    pub recheck: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reporting")]
pub(super) struct DisplayArgs {
    /// Write a bug report as FILE.md or FILE.html
    #[arg(long, value_name = "FILE", value_parser = values::report())]
    pub report: Vec<PathBuf>,

    /// Print one JSON object on standard output at the end, also after a failure
    #[arg(long, hide_short_help = true)]
    pub json: bool,

    /// Print nothing but errors
    #[arg(short, long, conflicts_with = "verbose", hide_short_help = true)]
    pub quiet: bool,

    /// Print each run's step, edit, outcome and size
    #[arg(short, long, hide_short_help = true)]
    pub verbose: bool,
}
