//! Flags, display, files and exit codes.

use std::process::ExitCode;

/// Runs the `xmlmin` command on this process's arguments.
pub fn run_command_line() -> ExitCode {
    ExitCode::from(2)
}
