//! The user's own command as a back end.

mod identity;
mod launcher;
mod template;
mod versions;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

pub(crate) use self::identity::{data_files, identity};
pub(crate) use self::launcher::Launcher;
use self::template::words_of_script;
pub(crate) use self::template::{Template, mentioned_paths, scripts};
use super::backend::{Backend, Observation};
use super::process::{self, Limits};
use super::shell;
use super::workspace::{Site, Stage, Workspace};
use crate::{Case, Trial};

/// A debug build of a browser can take minutes on a large page.
const FIRST_LIMIT: Duration = Duration::from_secs(300);

/// How commands are run.
#[derive(Default)]
pub(crate) struct CommandOptions {
    /// Give the main file on standard input.
    pub stdin: bool,
    pub memory_limit: Option<u64>,
    pub launcher: Option<Launcher>,
}

/// Runs a command on each case, in a private folder.
pub(crate) struct CommandBackend {
    command: Vec<OsString>,
    current: PathBuf,
    template: Template,
    workspace: Workspace,
    options: CommandOptions,
}

impl CommandBackend {
    /// # Errors
    /// If the command is empty or names no program that can run, or there is no room to work.
    pub fn new(command: &[OsString], site: &Site, options: CommandOptions) -> io::Result<Self> {
        let program = command.first().ok_or_else(|| io::Error::other("the command is empty"))?;
        // Behind a launcher, the program need only exist on the other machines.
        find_program(options.launcher.as_ref().map_or(program, |launcher| launcher.program()))?;
        let mut site = site.clone();
        site.mentioned.extend(mentioned_paths(command, &site.current));
        let (template, current) = (Template::new(command, &site, options.stdin), site.current.clone());
        Ok(Self { command: command.to_vec(), current, template, workspace: Workspace::new(site)?, options })
    }

    /// Whether a script opens the main file by its bare name, as C-Reduce's do.
    fn reads_by_name(&self, name: &OsStr) -> bool {
        let scripts = scripts(&self.command, &self.current);
        let is_name = |word: &[u8]| word.strip_prefix(b"./").unwrap_or(word) == name.as_encoded_bytes();
        scripts.iter().any(|script| words_of_script(script).any(is_name))
    }

    /// A line that runs the command in a new folder, where the result has the input's name.
    fn reproduction_by_name(&self, case: &Case, name: &OsStr, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let copy = match case.files() {
            [main] => format!("cp {} \"$d\"/{}", shell::join([locate(main.path())]), shell::quote(name)),
            _ => format!("cp -R {} \"$d\"", shell::join([locate(Path::new("."))])),
        };
        let is_neighbour = |path: &PathBuf| {
            path.parent() == Some(&self.current)
                && path.is_file()
                && path.file_name().is_some_and(|other| other != name && !self.workspace.is_input(path))
        };
        let neighbours: BTreeSet<_> =
            mentioned_paths(&self.command, &self.current).into_iter().filter(is_neighbour).collect();
        let names = shell::join(neighbours.iter().filter_map(|path| path.file_name()));
        let neighbours = if names.is_empty() { names } else { format!("cp -- {names} \"$d\" && ") };
        let line =
            self.line(case, &|file| Path::new(".").join(if case.files().len() == 1 { name.as_ref() } else { file }));
        format!("(d=$(mktemp -d) && {neighbours}{copy} && cd \"$d\" && {line})")
    }

    fn line(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let line = shell::join(self.template.fill_for_user(locate));
        if self.options.stdin { format!("{line} < {}", shell::join([locate(case.main().path())])) } else { line }
    }

    fn run_here(
        &self,
        stage: &Stage<'_>,
        words: &[OsString],
        stdin: Option<&Path>,
        limits: Limits<'_>,
    ) -> io::Result<Observation> {
        let run = |program: &OsStr, arguments: &[OsString]| {
            let mut command = stage.command(program);
            if let Some(path) = stdin {
                command.stdin(fs::File::open(path)?);
            }
            process::run(command.args(arguments), limits)
        };
        let is_bare_script = |cause: &io::Error| {
            rustix::io::Errno::from_io_error(cause) == Some(rustix::io::Errno::NOEXEC)
                && find_program(&words[0]).and_then(fs::read).is_ok_and(|text| !text.contains(&0))
        };
        match run(&words[0], &words[1..]) {
            // As in a shell, a script with no `#!` line is a shell script.
            Err(cause) if is_bare_script(&cause) => {
                run("/bin/sh".as_ref(), &[&["-c".into(), r#""$0" "$@""#.into()], words].concat())
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && find_program(&words[0]).is_ok() => {
                Err(cannot_start(&words[0], "the interpreter that it names was not found"))
            }
            outcome => outcome.map_err(|cause| cannot_start(&words[0], &cause.to_string())),
        }
    }
}

impl Backend for CommandBackend {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let limits = Limits::new(limit, self.options.memory_limit, trial.cancel);
        let attempt = |launcher: Option<&Launcher>| {
            let stage = self.workspace.stage(case, trial.worker)?;
            let words = self.template.fill(|file| stage.path_of(file));
            let stdin = self.options.stdin.then(|| stage.path_of(case.main().path()));
            let mut observation = match launcher {
                Some(launcher) => launcher.run(&stage, &words, stdin.as_deref(), limits)?,
                None => self.run_here(&stage, &words, stdin.as_deref(), limits)?,
            };
            stage.restore_paths(&mut observation);
            Ok(observation)
        };
        match &self.options.launcher {
            Some(launcher) => launcher.persist(trial.cancel, || attempt(Some(launcher))),
            None => attempt(None),
        }
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let main = case.main().path();
        let name = main.file_name().unwrap_or_default();
        let is_in_place = self.workspace.is_input(&self.current.join(locate(main)));
        if !is_in_place && self.reads_by_name(name) {
            return self.reproduction_by_name(case, name, locate);
        }
        self.line(case, locate)
    }

    fn may_be_script(&self) -> bool {
        true
    }

    fn first_limit(&self) -> Duration {
        FIRST_LIMIT
    }

    fn versions(&self) -> Vec<String> {
        versions::of_programs_in(&self.command, &self.current)
    }

    fn lost_runs(&self) -> usize {
        self.options.launcher.as_ref().map_or(0, Launcher::lost_runs)
    }
}

/// Where a shell would find `program`.
///
/// # Errors
/// With a line that says why it cannot be started.
pub(crate) fn find_program(program: &OsStr) -> io::Result<PathBuf> {
    let can_run =
        |path: &Path| path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
    let path = Path::new(program);
    let cause = if program.as_encoded_bytes().contains(&b'/') {
        match path.metadata() {
            _ if can_run(path) => return Ok(path.to_owned()),
            Ok(found) if found.is_dir() => "it is a folder".to_owned(),
            Ok(_) => "it is not executable; try chmod +x".to_owned(),
            Err(_) if program.as_encoded_bytes().contains(&b' ') => {
                "no such file; give the command without quotes around it".to_owned()
            }
            Err(_) => "no such file".to_owned(),
        }
    } else {
        let folders = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        match env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| can_run(path)) {
            Some(found) => return Ok(found),
            None if path.is_file() => format!("not found on PATH; for the file here, write ./{}", path.display()),
            None if program.as_encoded_bytes().contains(&b' ') => {
                "not found on PATH; give the command without quotes around it".to_owned()
            }
            None => "not found on PATH".to_owned(),
        }
    };
    Err(cannot_start(program, &cause))
}

fn cannot_start(program: &OsStr, cause: &str) -> io::Error {
    io::Error::other(format!("cannot start {}: {cause}", shell::quote(program)))
}
