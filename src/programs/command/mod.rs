//! The user's own command as the program under test.

mod access;
mod code;
mod identity;
mod launcher;
mod mentions;
mod stand_in;
mod template;
mod versions;
mod warming;

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, io};

use self::access::Access;
pub(crate) use self::code::TestCode;
pub(crate) use self::identity::{data_files, identity};
pub(crate) use self::launcher::Launcher;
use self::mentions::named_delegates;
pub(crate) use self::mentions::{mentioned_paths, named_paths};
use self::stand_in::StandIn;
pub(crate) use self::template::Template;
use self::warming::Warming;
use super::process::{self, Limits};
use super::shell;
use super::workspace::{Guest, Site, Stage, Workspace, delegates};
use super::{debugger, lock};
use crate::judge::{Debugging, Locate, Note, Notes, Observation, Profile, Program, Request};
use crate::messages::{self, Message};
use crate::session::{LineForm, Place, Variant};
use crate::{Case, File};

/// A debug build of a browser can take minutes on a large page.
const FIRST_LIMIT: Duration = Duration::from_secs(300);

/// A run is made again at most this often because its sandbox needed more room.
const MOST_WIDENINGS: usize = 5;
const MOST_CHANGES_LISTED: usize = 3;

/// How commands are run.
pub(crate) struct CommandOptions {
    /// Give the main file on standard input.
    pub stdin: bool,
    pub memory_limit: Option<u64>,
    pub launcher: Option<Launcher>,
    /// Make no warm runs.
    pub cold: bool,
    pub notes: Notes,
}

/// A case that is laid out, the command for it, and the file for standard input.
type Prepared<'a> = (Stage<'a>, Vec<OsString>, Option<PathBuf>);

/// Runs a command on each case, in a private folder.
pub(crate) struct CommandProgram {
    command: Vec<OsString>,
    site: Site,
    /// The path that was added to the command is dropped again if the program does not want it.
    template: Mutex<Template>,
    has_tried_without_path: AtomicBool,
    access: Access,
    /// Its processes must end before the workspace is removed.
    warming: Option<Warming>,
    workspace: Workspace,
    options: CommandOptions,
    has_said_it_is_open: AtomicBool,
}

impl CommandProgram {
    /// # Errors
    /// If the command is empty or names no program that can run, or there is no room to work.
    pub fn new(command: &[OsString], site: &Site, options: CommandOptions) -> io::Result<Self> {
        let program = command.first().ok_or_else(|| io::Error::other("the command is empty"))?;
        // Behind a launcher, the program need only exist on the other machines.
        let started = find_program(options.launcher.as_ref().map_or(program, |launcher| launcher.program()))?;
        let mut site = site.clone();
        site.mentioned.extend(mentioned_paths(command, &site));
        site.named.extend(named_paths(command, &site));
        site.delegates = named_delegates(command, &site);
        let template = Template::new(command, &site, options.stdin);
        let access = Access::of(command, &template, &site);
        let is_delegate = options.launcher.is_some() || delegates::name_of(&started).is_some();
        let guest = if is_delegate { Guest::Delegate } else { Guest::Command };
        let workspace = Workspace::new(site.clone(), guest)?;
        let warming = if options.cold || guest == Guest::Delegate { None } else { Warming::of(command, &workspace) };
        let program = Self {
            command: command.to_vec(),
            site,
            template: template.into(),
            has_tried_without_path: false.into(),
            access,
            warming,
            workspace,
            options,
            has_said_it_is_open: false.into(),
        };
        program.tell_of_real_files();
        Ok(program)
    }

    /// Says if runs are not confined, and where the copies are of the named files that they have changed.
    fn tell_of_real_files(&self) {
        let send = |note: Note| _ = self.options.notes.send(note);
        if self.workspace.is_open() && !self.has_said_it_is_open.swap(true, Ordering::Relaxed) {
            send(Note::Remark(
                "Runs cannot be confined here, so one that writes to an absolute path changes the real file."
                    .to_owned(),
            ));
        }
        let changed = self.site.kept.newly_changed();
        for (real, copy) in changed.iter().take(MOST_CHANGES_LISTED) {
            let (real, copy) = (real.display(), copy.display());
            send(Note::Warning(format!(
                "The command has changed {real}, which it names. The file as it was is {copy}."
            )));
        }
        if changed.len() > MOST_CHANGES_LISTED {
            let folder = self.site.kept.folder();
            send(Note::Warning(format!(
                "It has changed more files. All are kept as they were in {}.",
                folder.display()
            )));
        }
    }

    /// The shell steps that prepare for the command, and the command itself.
    fn steps_and_line(&self, case: &Case, form: LineForm, locate: Locate<'_>) -> (Vec<String>, String) {
        let main = case.main().path();
        let with_stdin = |line: String, path: PathBuf| {
            if self.options.stdin { format!("{line} < {}", stand_in::join([path])) } else { line }
        };
        let is_in_place = self.site.is_input(&self.site.current.join(locate(main)));
        if is_in_place || form == LineForm::Plain {
            return (
                Vec::new(),
                with_stdin(
                    shell::join(lock(&self.template).fill_for_user(|file| locate(case.path_now(file)))),
                    locate(main),
                ),
            );
        }
        let folder = StandIn::new(&self.site);
        let line = stand_in::join(lock(&self.template).fill(|file| folder.path_of(case.path_now(file))));
        (folder.steps(case, locate, form == LineForm::Linked), with_stdin(line, folder.path_of(main)))
    }

    /// Runs the line that is about to be printed for `result`.
    ///
    /// The input fails too, so a line that opened it would look right. In this run's folder, each input therefore
    /// holds the smallest document of its format, and the result lies in the output.
    fn run_line(&self, result: &Case, form: LineForm, request: &Request<'_>) -> io::Result<Observation> {
        let output = self.site.output.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let within = |place: &Path, file: &Path| if output.is_folder { place.join(file) } else { place.to_owned() };
        let emptied =
            output.emptied_input.files().iter().map(|it| File::new(self.site.root.join(it.path()), it.bytes()));
        let saved = result.files().iter().map(|file| File::new(within(&output.real, file.path()), file.bytes()));
        let files = Case::of_files(emptied.chain(saved).collect());
        let workspace =
            self.workspace.moved_to("/".into(), files.files().iter().map(|it| it.path().into()).collect())?;
        let seen = self.run_prepared(request, || {
            let stage = workspace.stage(&files, request.worker)?;
            // A relative path stays as it is printed, since a test that changes its folder would lose it.
            let locate = |file: &Path| match within(&output.typed, file) {
                path if path.is_relative() => path,
                _ => stage.path_of(&within(&output.real, file)),
            };
            let (mut steps, line) = self.steps_and_line(result, form, &locate);
            steps.insert(0, stand_in::WITH_KNOWN_NAME.to_owned());
            // The command takes the shell's place, so that a signal is not turned into an exit code.
            steps.push(format!("exec {line}"));
            Ok((stage, vec!["/bin/sh".into(), "-c".into(), steps.join(" && ").into()], None))
        })?;
        Ok(StandIn::new(&self.site).with_real_paths(seen, workspace.home()))
    }

    /// Makes one run, here or through the launcher. `prepare` is called again if a job is lost.
    fn run_prepared<'a>(
        &self,
        request: &Request<'_>,
        prepare: impl Fn() -> io::Result<Prepared<'a>>,
    ) -> io::Result<Observation> {
        let limits = Limits::of(self.options.memory_limit, request);
        let attempt = |launcher: Option<&Launcher>| {
            run_with_room(request, &prepare, |stage, words, stdin| match launcher {
                Some(launcher) => launcher.run(stage, words, stdin, limits),
                None => self.run_here(stage, words, stdin, request, |_| ()),
            })
        };
        match &self.options.launcher {
            Some(launcher) => launcher.persist(request.cancel, || attempt(Some(launcher))),
            None => attempt(None),
        }
    }

    fn prepare<'a>(&self, workspace: &'a Workspace, case: &Case, worker: usize) -> io::Result<Prepared<'a>> {
        let stage = workspace.stage(case, worker)?;
        let words = lock(&self.template).fill(|file| stage.argument_for(file));
        let stdin = self.options.stdin.then(|| stage.path_of(case.main().path()));
        Ok((stage, words, stdin))
    }

    /// If a run has printed its usage, tries it once without the path that was added. A task runner passes that path
    /// on to a task which names the file already.
    fn without_unwanted_path(&self, seen: Observation, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let has_usage =
            |seen: &Observation| !seen.is_clean() && messages::read(&seen.printed()).iter().any(Message::is_usage);
        let template = lock(&self.template).clone();
        let may_be_unwanted = template.appends_path() && self.access != Access::Arguments && request.spare_runs > 0;
        if !may_be_unwanted || self.has_tried_without_path.swap(true, Ordering::Relaxed) || !has_usage(&seen) {
            return Ok(seen);
        }
        *lock(&self.template) = template.without_added_path();
        let second = self.run_cold(case, request)?;
        let lost_runs = seen.lost_runs + second.lost_runs + 1;
        if has_usage(&second) {
            *lock(&self.template) = template;
            return Ok(Observation { lost_runs, ..seen });
        }
        self.warming.iter().for_each(Warming::give_up);
        let remark = "The command printed its usage when the file's path was added, so it runs as you gave it.";
        let _ = self.options.notes.send(Note::Remark(remark.to_owned()));
        Ok(Observation { lost_runs, ..second })
    }

    /// Runs `case` in a fresh process.
    fn run_cold(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        if let Place::Line(form) = request.demand.variant.place {
            return self.run_line(case, form, request);
        }
        let moved = self.workspace.for_variant(request.demand.variant)?;
        self.run_prepared(request, || self.prepare(moved.as_ref().unwrap_or(&self.workspace), case, request.worker))
    }

    /// Lays `case` out, and has `run` run it. That gets the command and the file for standard input too.
    fn run_staged(
        &self,
        case: &Case,
        request: &Request<'_>,
        run: impl FnMut(&Stage<'_>, &[OsString], Option<&Path>) -> io::Result<Observation>,
    ) -> io::Result<Observation> {
        run_with_room(request, || self.prepare(&self.workspace, case, request.worker), run)
    }

    fn run_here(
        &self,
        stage: &Stage<'_>,
        words: &[OsString],
        stdin: Option<&Path>,
        request: &Request<'_>,
        adjust: impl Fn(&mut Command),
    ) -> io::Result<Observation> {
        let run = |words: &[OsString]| {
            let mut command = debugger::command_for(request, stage, words, stdin)?;
            if let Some(path) = stdin {
                command.stdin(fs::File::open(path)?);
            }
            adjust(&mut command);
            process::run(&mut command, Limits::of(self.options.memory_limit, request))
        };
        let is_bare_script = |cause: &io::Error| {
            rustix::io::Errno::from_io_error(cause) == Some(rustix::io::Errno::NOEXEC)
                && find_program(&words[0]).and_then(fs::read).is_ok_and(|text| !text.contains(&0))
        };
        match run(words) {
            // As in a shell, a script with no `#!` line is a shell script.
            Err(cause) if is_bare_script(&cause) => {
                run(&[&["/bin/sh".into(), "-c".into(), r#""$0" "$@""#.into()], words].concat())
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && find_program(&words[0]).is_ok() => {
                Err(cannot_start(&words[0], "the interpreter that it names was not found"))
            }
            outcome => outcome.map_err(|cause| cannot_start(&words[0], &cause.to_string())),
        }
    }
}

/// Makes a run, and makes it again for as long as the sandbox has to make room for what it writes.
fn run_with_room<'a>(
    request: &Request<'_>,
    prepare: impl Fn() -> io::Result<Prepared<'a>>,
    mut run: impl FnMut(&Stage<'_>, &[OsString], Option<&Path>) -> io::Result<Observation>,
) -> io::Result<Observation> {
    let mut spoilt_runs = 0;
    loop {
        let (stage, words, stdin) = prepare()?;
        let mut seen = run(&stage, &words, stdin.as_deref())?;
        let may_run_again = spoilt_runs < MOST_WIDENINGS.min(request.spare_runs) && !request.cancel.is_cancelled();
        if stage.makes_room_for(&mut seen)? && may_run_again {
            spoilt_runs += 1;
            continue;
        }
        if request.wants_files {
            seen.written = stage.written_files();
        }
        stage.finish(&mut seen);
        seen.lost_runs += spoilt_runs;
        return Ok(seen);
    }
}

impl Program for CommandProgram {
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let seen = match &self.warming {
            Some(warming) => warming.run(self, case, request)?,
            None => self.run_cold(case, request)?,
        };
        let seen = self.without_unwanted_path(seen, case, request);
        self.tell_of_real_files();
        seen
    }

    fn profile(&self) -> Profile {
        Profile {
            may_be_script: true,
            appends_path: lock(&self.template).appends_path(),
            may_run_warm: self.warming.is_some(),
            // The other machines behind a launcher may have no debugger.
            debugging: if self.options.launcher.is_some() { Debugging::Impossible } else { debugger::debugging() },
            first_limit: FIRST_LIMIT,
            line_forms: match self.access {
                Access::Arguments => &[],
                Access::Unknown => &[LineForm::Plain, LineForm::Copied, LineForm::Linked],
                Access::Name => &[LineForm::Copied, LineForm::Linked],
            },
            ..Profile::PLAIN
        }
    }

    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String {
        let form = match variant.place {
            Place::Line(form) => form,
            _ if self.access == Access::Arguments => LineForm::Plain,
            _ => LineForm::Linked,
        };
        let (steps, line) = self.steps_and_line(case, form, locate);
        if steps.is_empty() { line } else { format!("({} && {line})", steps.join(" && ")) }
    }

    fn versions(&self) -> Vec<String> {
        versions::of_programs_in(&self.command, &self.site.current)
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
