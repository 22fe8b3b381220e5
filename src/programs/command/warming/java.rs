//! A JVM cannot fork, but it can map the classes that an earlier run has loaded, parsed and verified.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, io};

use regex::bytes::{NoExpand, Regex};

use super::{CommandProgram, ProgramFile, Shortcut};
use crate::Case;
use crate::judge::{Observation, Request};

/// Every JVM reads its options from this variable, whatever script starts it.
const VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// A JVM that cannot make or use the archive then runs as usual, and says nothing of it.
const QUIETLY: &str = "-XX:+IgnoreUnrecognizedVMOptions -Xlog:cds*=off";
/// Matches a script that is there to start a JVM.
static LAUNCHER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)JAVACMD|JAVA_HOME|java-wrappers|^exec \S*java ").expect("the pattern is fixed")
});

pub(super) struct Java {
    archive: PathBuf,
}

impl Java {
    /// `None` unless the file is `java` or starts it.
    pub fn of(file: &ProgramFile, folder: &Path) -> Option<Self> {
        let starts_jvm = file.path.ends_with("java") || LAUNCHER.is_match(&file.script);
        // The variable is split at white space, and reads quotes.
        let is_one_word = !folder.to_str()?.contains([' ', '\t', '\n', '\'', '"']);
        (starts_jvm && is_one_word).then(|| Self { archive: folder.join("classes.jsa") })
    }

    /// A run in which the JVM has the archive as the value of `option`.
    fn run(
        &self,
        option: &str,
        program: &CommandProgram,
        case: &Case,
        request: &Request<'_>,
    ) -> io::Result<Observation> {
        let own = env::var(VARIABLE).ok();
        let options =
            format!("{QUIETLY} -XX:{option}={} {}", self.archive.display(), own.as_deref().unwrap_or_default());
        let mut seen = program.run_staged(case, request, |stage, words, stdin| {
            program.run_here(stage, words, stdin, request, |command: &mut Command| _ = command.env(VARIABLE, &options))
        })?;
        let announcement = |options: &str| format!("Picked up {VARIABLE}: {options}\n");
        let ours = Regex::new(&regex::escape(&announcement(&options))).map_err(io::Error::other)?;
        let usual = own.as_deref().map(announcement).unwrap_or_default();
        for stream in [&mut seen.stdout, &mut seen.stderr] {
            *stream = ours.replace_all(stream, NoExpand(usual.as_bytes())).into_owned();
        }
        Ok(seen)
    }
}

impl Shortcut for Java {
    fn prepare(&self, program: &CommandProgram, case: &Case, request: &Request<'_>, runs: &mut usize) -> bool {
        *runs += 1;
        self.run("ArchiveClassesAtExit", program, case, request).is_ok() && self.archive.is_file()
    }

    fn run_warm(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        self.run("SharedArchiveFile", program, case, request)
    }
}
