//! Finds the versions of the programs that a command runs.
//!
//! A program that we do not know is never run for this: it might take `--version` for a test.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::find_program;
use super::template::{scripts, words_of_script};
use crate::Cancel;
use crate::judge::Observation;
use crate::programs::process::{self, Limits};

const VERSION_FLAGS: [(&str, &str); 11] = [
    ("Xalan", "-v"),
    ("chromium", "--version"),
    ("firefox", "--version"),
    ("firefox-esr", "--version"),
    ("google-chrome", "--version"),
    ("java", "-version"),
    ("node", "--version"),
    ("python3", "--version"),
    ("tidy", "-v"),
    ("xmllint", "--version"),
    ("xsltproc", "--version"),
];
const PATIENCE: Duration = Duration::from_secs(20);

/// One line for the command's own program, and for each known one that it or its scripts name.
pub(super) fn of_programs_in(command: &[OsString], current: &Path) -> Vec<String> {
    let scripts = scripts(command, current);
    let texts = command.iter().map(|word| word.as_bytes()).chain(scripts.iter().map(Vec::as_slice));
    let mut programs = vec![command[0].as_os_str()];
    for word in texts.flat_map(words_of_script).map(OsStr::from_bytes) {
        if version_flag(word).is_some() && !programs.contains(&word) {
            programs.push(word);
        }
    }
    let describe = |program: &OsStr| {
        let path = find_program(program).ok()?;
        let version = match version_flag(program) {
            Some(flag) => first_line(&ask(Command::new(&path).arg(flag))?)?,
            None => package_of(&path)?,
        };
        Some(format!("{}: {version}", program.display()))
    };
    programs.into_iter().filter_map(describe).collect()
}

fn version_flag(program: &OsStr) -> Option<&'static str> {
    let name = Path::new(program).file_name()?;
    VERSION_FLAGS.iter().find(|(known, _)| name == *known).map(|(_, flag)| *flag)
}

fn package_of(program: &Path) -> Option<String> {
    let answer = |command: &mut Command| first_line(&ask(command).filter(Observation::is_clean)?);
    let debian = |path: &Path| {
        let owner = answer(Command::new("dpkg-query").arg("--search").arg(path))?;
        answer(Command::new("dpkg-query").args(["--show", owner.split([':', ',']).next()?]))
    };
    let real = program.canonicalize().ok()?;
    // Debian lists some programs under /bin, which is a link to /usr/bin.
    let unmerged = || debian(&Path::new("/").join(real.strip_prefix("/usr").ok()?));
    let package = debian(&real).or_else(unmerged).or_else(|| answer(Command::new("rpm").arg("-qf").arg(&real)))?;
    Some(package.replace('\t', " "))
}

fn ask(command: &mut Command) -> Option<Observation> {
    process::run(command.stdin(Stdio::null()), Limits::new(PATIENCE, None, &Cancel::new())).ok()
}

fn first_line(answer: &Observation) -> Option<String> {
    let text = String::from_utf8_lossy(if answer.stdout.is_empty() { &answer.stderr } else { &answer.stdout });
    text.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}
