//! What the built-in XSLT processors and browsers have in common.

use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::command::find_program;
use super::process::{self, Limits};
use crate::Cancel;
use crate::judge::Notes;

/// The source document of a stylesheet for which the user names none.
pub(crate) const TRIVIAL_SOURCE: &str = "<doc/>";

/// How an XSLT processor or a browser is run.
#[derive(Clone)]
pub(crate) struct BuiltinOptions {
    /// The program to use in place of the one on PATH.
    pub path: Option<PathBuf>,
    /// The source document, by its path in the case.
    pub source: Option<PathBuf>,
    /// Start a fresh process for each run.
    pub cold: bool,
    pub memory_limit: Option<u64>,
    pub notes: Notes,
}

impl BuiltinOptions {
    /// The absolute path of the given program, or else of the first of `names` that is installed.
    ///
    /// # Errors
    /// With `advice`, if none is.
    pub fn program(&self, names: &[&str], advice: &str) -> io::Result<PathBuf> {
        let found = match &self.path {
            Some(path) if path.is_file() => find_program(std::path::absolute(path)?.as_os_str())?,
            Some(path) => find_program(path.as_os_str())?,
            None => (names.iter().find_map(|name| find_program(name.as_ref()).ok()))
                .ok_or_else(|| io::Error::other(format!("{} is not on PATH: {advice}", names[0])))?,
        };
        std::path::absolute(found)
    }
}

/// The first line with `mark` in it that `command` prints, on either stream.
pub(crate) fn version_line(command: &mut Command, mark: &str) -> Option<String> {
    let cancel = Cancel::new();
    let seen = process::run(command.stdin(Stdio::null()), Limits::new(Duration::from_secs(20), None, &cancel)).ok()?;
    let printed = [seen.stdout, seen.stderr].join(&b'\n');
    String::from_utf8_lossy(&printed).lines().find(|line| line.contains(mark)).map(|line| line.trim().to_owned())
}

/// Waits until one of `sources` can be read, but so briefly that a cancellation is noticed.
pub(crate) fn wait_for_input<'a>(sources: impl IntoIterator<Item = BorrowedFd<'a>>) -> io::Result<()> {
    const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
    let mut watched: Vec<_> = sources.into_iter().map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
    match poll(&mut watched, Some(&TICK)) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(cause) => Err(cause.into()),
    }
}
