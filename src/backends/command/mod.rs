//! The user's own command as a back end.

mod access;
mod code;
mod identity;
mod launcher;
mod mentions;
mod rehearsal;
mod stand_in;
mod template;
mod versions;

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use self::access::Access;
pub(crate) use self::code::TestCode;
pub(crate) use self::identity::{data_files, identity};
pub(crate) use self::launcher::Launcher;
use self::mentions::delegates;
pub(crate) use self::mentions::{mentioned_paths, named_paths};
pub(crate) use self::rehearsal::Rehearsal;
use self::stand_in::StandIn;
pub(crate) use self::template::Template;
use super::backend::{Backend, Observation};
use super::debugger::Debugger;
use super::process::{self, Limits};
use super::shell;
use super::workspace::{Guest, Site, Stage, Workspace};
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

/// The ways to write a line that runs the command on a result, from the shortest to the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineForm {
    /// The command itself, with the paths of the result in it.
    Plain,
    /// The command in a temporary folder, with the result in the input's place and the files that the test mentions.
    Copied,
    /// The same, with links to all other files around them.
    Linked,
}

/// A case that is laid out, the command for it, and the file for standard input.
type Prepared<'a> = (Stage<'a>, Vec<OsString>, Option<PathBuf>);

/// Runs a command on each case, in a private folder.
pub(crate) struct CommandBackend {
    command: Vec<OsString>,
    site: Site,
    guest: Guest,
    template: Template,
    access: Access,
    line_form: LineForm,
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
        site.named.extend(named_paths(command, &site.current));
        let template = Template::new(command, &site, options.stdin);
        let access = Access::of(command, &template, &site);
        let line_form = if access == Access::Arguments { LineForm::Plain } else { LineForm::Linked };
        let guest = if options.launcher.is_some() || delegates(command, &site.current) {
            Guest::Delegate
        } else {
            Guest::Command
        };
        let workspace = Workspace::new(site.clone(), guest)?;
        Ok(Self { command: command.to_vec(), site, guest, template, access, line_form, workspace, options })
    }

    /// The forms of the printed line that are worth a [`Rehearsal`], in order. None if the plain one is certain.
    pub fn uncertain_line_forms(&self) -> &'static [LineForm] {
        match self.access {
            Access::Arguments => &[],
            Access::Unknown => &[LineForm::Plain, LineForm::Copied, LineForm::Linked],
            Access::Name => &[LineForm::Copied, LineForm::Linked],
        }
    }

    pub fn with_line_form(self, line_form: LineForm) -> Self {
        Self { line_form, ..self }
    }

    /// The shell steps that prepare for the command, and the command itself.
    fn steps_and_line(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> (Vec<String>, String) {
        let main = case.main().path();
        let with_stdin = |line: String, path: PathBuf| {
            if self.options.stdin { format!("{line} < {}", stand_in::join([path])) } else { line }
        };
        let is_in_place = self.workspace.is_input(&self.site.current.join(locate(main)));
        if is_in_place || self.line_form == LineForm::Plain {
            return (
                Vec::new(),
                with_stdin(shell::join(self.template.fill_for_user(|file| locate(case.path_now(file)))), locate(main)),
            );
        }
        let folder = StandIn::new(&self.site);
        let line = stand_in::join(self.template.fill(|file| folder.path_of(case.path_now(file))));
        (folder.steps(case, locate, self.line_form == LineForm::Linked), with_stdin(line, folder.path_of(main)))
    }

    /// Makes one run, here or through the launcher. `prepare` is called again if a job is lost.
    fn run<'a>(
        &self,
        trial: &Trial<'_>,
        limit: Duration,
        prepare: impl Fn() -> io::Result<Prepared<'a>>,
    ) -> io::Result<Observation> {
        let limits = Limits::of_trial(limit, self.options.memory_limit, trial);
        let attempt = |launcher: Option<&Launcher>| {
            let (stage, words, stdin) = prepare()?;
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

    fn run_here(
        &self,
        stage: &Stage<'_>,
        words: &[OsString],
        stdin: Option<&Path>,
        limits: Limits<'_>,
    ) -> io::Result<Observation> {
        let run = |program: &OsStr, arguments: &[OsString]| {
            let mut command = stage.command(program)?;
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
        self.run(trial, limit, || {
            let stage = self.workspace.stage(case, trial.worker)?;
            let words = self.template.fill(|file| stage.argument_for(file));
            let stdin = self.options.stdin.then(|| stage.path_of(case.main().path()));
            Ok((stage, words, stdin))
        })
    }

    /// The other machines behind a launcher may have no debugger.
    fn can_debug(&self) -> bool {
        self.options.launcher.is_none()
    }

    fn debug(&self, debugger: &Debugger, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let mut command = debugger.command(&stage, &self.template.fill(|file| stage.argument_for(file)))?;
        if self.options.stdin {
            command.stdin(fs::File::open(stage.path_of(case.main().path()))?);
        }
        let mut seen = process::run(&mut command, Limits::new(limit, None, trial.cancel))?;
        stage.restore_paths(&mut seen);
        Ok(seen)
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let (steps, line) = self.steps_and_line(case, locate);
        if steps.is_empty() { line } else { format!("({} && {line})", steps.join(" && ")) }
    }

    fn may_be_script(&self) -> bool {
        true
    }

    fn first_limit(&self) -> Duration {
        FIRST_LIMIT
    }

    fn versions(&self) -> Vec<String> {
        versions::of_programs_in(&self.command, &self.site.current)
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
