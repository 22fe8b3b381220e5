//! The flags that ask more of a reduction than a small case.

use std::path::PathBuf;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The cause, and publishing")]
pub(super) struct QuestionArgs {
    /// A version that does not fail: find what changed, and reduce both together
    ///
    /// A file stands for the input that it most resembles, and a folder for the whole case.
    #[arg(long, value_name = "PATH", conflicts_with = "slow", hide_short_help = true)]
    pub good: Option<PathBuf>,

    /// Replace the result's text, values, names and file names by neutral ones, as far as the test agrees
    ///
    /// Reports and JSON then hold nothing of the original. What had to stay is listed on the
    /// terminal. Until the last step, the result and the saved state are called private.*.
    #[arg(long, hide_short_help = true)]
    pub anonymize: bool,
}
