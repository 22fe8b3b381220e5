//! Private working folders, in which a candidate stands where the user's file does.
//!
//! A private folder repeats the real paths from `/` down, so every relative path resolves as it does
//! for the user. A [`Sandbox`] sees to it that a run writes no real file but those that the user's command names.

pub(crate) mod delegates;
mod home;
mod kept;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod macos;
mod mirror;
mod neighbours;
mod plan;
mod review;
mod sandbox;
mod written;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use regex::bytes::{NoExpand, Regex};
use rustix::process::Pid;

pub(crate) use self::home::Home;
pub(crate) use self::kept::KeptFiles;
use self::mirror::{Mirror, below, make_own_folder, remove};
pub(crate) use self::sandbox::Guest;
use self::sandbox::Protection;
pub use self::sandbox::Sandbox;
use crate::judge::Observation;
use crate::programs::lock;
use crate::session::{Place, Variant};
use crate::{Case, File};

/// Where the user's files are. Folders are absolute and hold no symbolic link.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// The folder that the paths of the case start from.
    pub root: PathBuf,
    /// The paths of the input case, the main file first.
    pub files: Vec<PathBuf>,
    /// The folder that xmlmin was started in.
    pub current: PathBuf,
    /// What the test may reach by a relative path, made absolute.
    pub mentioned: Vec<PathBuf>,
    /// The files that the case links to and that are not part of it.
    pub linked: Vec<PathBuf>,
    /// What the test names by an absolute path, and so may write.
    pub named: Vec<PathBuf>,
    /// Has the earlier content of those files.
    pub kept: Arc<KeptFiles>,
    /// The [`delegates`] that the test's command or scripts name.
    pub delegates: Vec<&'static str>,
    /// What xmlmin itself writes. Runs do not see it, or a test that reads a whole folder would find the best case.
    pub outputs: Vec<PathBuf>,
    /// Where the private folders go.
    pub work_dir: PathBuf,
    /// The sandbox that the user has chosen. Without one, the first that works is taken.
    pub sandbox: Option<Sandbox>,
    /// Where the result goes, if it is written.
    pub output: Option<Output>,
}

impl Site {
    /// Whether the absolute `path` is where the user has a file of the case.
    pub fn is_input(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|path| self.files.iter().any(|file| file == path))
    }

    /// The path in the case of the file that `path` leads to from the current folder.
    pub fn path_in_case(&self, path: &Path) -> Option<PathBuf> {
        let real = plan::with_real_folder(&self.current.join(path));
        self.files.iter().find(|file| plan::with_real_folder(&self.root.join(file)) == real).cloned()
    }
}

/// What a run needs to know to find the result where the user will.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    /// The path that the printed command has.
    pub typed: PathBuf,
    /// The absolute path.
    pub real: PathBuf,
    pub is_folder: bool,
    /// The input's files, each as the smallest document of its format.
    pub emptied_input: Case,
}

/// A private folder for each worker. Dropping it removes them all.
pub(crate) struct Workspace {
    site: Site,
    guest: Guest,
    /// It is replaced when a run needs more room to write.
    protection: Mutex<Arc<Protection>>,
    home: Home,
    /// Matches the part that a private path has before the real one.
    private_prefix: Regex,
    /// Each worker's folder, with the protection that it was laid out for.
    idle: Mutex<HashMap<usize, (Arc<Protection>, Mirror)>>,
}

impl Workspace {
    /// # Errors
    /// If there is no room to work, or no sandbox can keep the user's files from `guest`.
    pub fn new(site: Site, guest: Guest) -> io::Result<Self> {
        let home = Home::new(&site.work_dir).map_err(|cause| unusable(&site.work_dir, &cause))?;
        let prefix = format!("{}/[0-9]+/fs", regex::escape(&home.path().to_string_lossy()));
        let private_prefix = Regex::new(&prefix).map_err(io::Error::other)?;
        let protection = Mutex::new(Arc::new(Protection::choose(&site, guest, home.path())?));
        Ok(Self { site, guest, protection, home, private_prefix, idle: Mutex::default() })
    }

    /// Private folders for a case at other paths, among the neighbours that it has there.
    pub fn moved_to(&self, root: PathBuf, files: Vec<PathBuf>) -> io::Result<Self> {
        let has_delegated = self.guest == Guest::Command && self.is_open();
        Self::new(Site { root, files, ..self.site.clone() }, if has_delegated { Guest::Delegate } else { self.guest })
    }

    /// The private folders for a run in the output folder, if `variant` is for one.
    pub fn for_variant(&self, variant: &Variant) -> io::Result<Option<Self>> {
        match (variant.place, &self.site.output) {
            (Place::Output, Some(output)) => self.moved_to(output.real.clone(), self.site.files.clone()).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether nothing keeps a run from a real file that it reaches by an absolute path.
    pub fn is_open(&self) -> bool {
        lock(&self.protection).is_open
    }

    /// The folder that holds the private ones. Every run may write in it.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Leaves the worker's folder to a process that goes on running in it. Two overlays cannot share a layer, so
    /// the worker then gets a new folder at the same path.
    pub fn leave_to_server(&self, worker: usize) -> io::Result<()> {
        if lock(&self.protection).plan.is_layer {
            let left = tempfile::tempdir_in(self.home())?.keep();
            fs::rename(self.home().join(worker.to_string()), left)?;
            lock(&self.idle).remove(&worker);
        }
        Ok(())
    }

    /// Lays `case` out in the worker's folder, which is then as if no run had been there.
    pub fn stage(&self, case: &Case, worker: usize) -> io::Result<Stage<'_>> {
        let folder = self.home.path().join(worker.to_string());
        let renamed = case.files().iter().filter(|file| file.former_path().is_some()).cloned().collect();
        let stage = Stage {
            workspace: self,
            protection: Arc::clone(&lock(&self.protection)),
            top: folder.join("fs"),
            temporary: folder.join("tmp"),
            renamed,
            began: SystemTime::now(),
        };
        let earlier = lock(&self.idle).remove(&worker).filter(|(used, _)| Arc::ptr_eq(used, &stage.protection));
        let mut mirror = earlier.map_or_else(|| Mirror::new(stage.top.clone()), |(_, mirror)| mirror);
        mirror
            .refresh(&stage.protection.plan, case)
            .and_then(|()| stage.renamed.iter().try_for_each(|file| stage.write_renamed(file)))
            .and_then(|()| make_empty_folder(&stage.temporary))
            .map_err(|cause| unusable(&self.site.work_dir, &cause))?;
        lock(&self.idle).insert(worker, (Arc::clone(&stage.protection), mirror));
        Ok(stage)
    }
}

fn make_empty_folder(path: &Path) -> io::Result<()> {
    make_own_folder(path)?;
    fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))
}

fn unusable(work_dir: &Path, cause: &io::Error) -> io::Error {
    let text =
        format!("cannot make a working folder in {}: {cause}; --work-dir chooses another place", work_dir.display());
    io::Error::new(cause.kind(), text)
}

/// A case laid out for one run.
pub(crate) struct Stage<'a> {
    workspace: &'a Workspace,
    protection: Arc<Protection>,
    /// Stands for `/`.
    top: PathBuf,
    temporary: PathBuf,
    /// The files of the case that have other paths than in the input.
    renamed: Vec<File>,
    began: SystemTime,
}

impl Stage<'_> {
    /// The absolute path by which a run finds a file of the case.
    pub fn path_of(&self, file: &Path) -> PathBuf {
        let renamed = self.renamed.iter().find(|renamed| renamed.former_path() == Some(file));
        below(&self.top, &self.workspace.site.root.join(renamed.map_or(file, File::path)))
    }

    /// Writes a file for which the plan has no place. The next run's layout removes it again.
    fn write_renamed(&self, file: &File) -> io::Result<()> {
        let mut path = below(&self.top, &self.workspace.site.root);
        for name in file.path() {
            // Nothing is written through a link, which may lead to one of the user's files.
            make_own_folder(&path)?;
            path.push(name);
        }
        remove(&path)?;
        fs::write(&path, file.bytes())?;
        fs::File::open(path)?.set_modified(self.began - mirror::BACKDATING)
    }

    /// The path to give a command. Some programs read it as an address, in which `#`, `?` and `%` have
    /// a meaning, so a folder with one of those that the user did not have to type is left out.
    pub fn argument_for(&self, file: &Path) -> PathBuf {
        let (path, current) = (self.path_of(file), self.current());
        let is_awkward = current.as_os_str().as_encoded_bytes().iter().any(|byte| b"#?%".contains(byte));
        match path.strip_prefix(&current) {
            Ok(relative) if is_awkward => Path::new(".").join(relative),
            _ => path,
        }
    }

    /// The stand-in for the folder that xmlmin was started in.
    pub fn current(&self) -> PathBuf {
        below(&self.top, &self.workspace.site.current)
    }

    /// An empty folder for this run alone.
    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    /// A command that starts in this folder and in the sandbox, with its own `TMPDIR` and no input.
    pub fn command(&self, program: impl AsRef<OsStr>) -> io::Result<Command> {
        let command = self.protection.confinement.command(program.as_ref(), &self.top, &self.current())?;
        Ok(self.in_folder(command))
    }

    /// The same, in a sandbox that the children of the process `server` have the right to enter.
    pub fn command_within(&self, server: Pid, program: impl AsRef<OsStr>) -> io::Result<Command> {
        let confinement = &self.protection.confinement;
        Ok(self.in_folder(confinement.command_within(server, program.as_ref(), &self.top, &self.current())?))
    }

    fn in_folder(&self, mut command: Command) -> Command {
        let current = self.current();
        command.current_dir(&current).env("PWD", &current).env("TMPDIR", self.temporary()).stdin(Stdio::null());
        command.envs(self.protection.confinement.variables(&self.top));
        command
    }

    /// The files that a run wrote beside the user's, by their paths from the current folder.
    pub fn written_files(&self) -> Vec<(String, Vec<u8>)> {
        let mut files = written::files_in(&self.top, &self.current(), self.began);
        // Programs leave files with random names in the system's temporary folder.
        let is_shared = |name: &str| {
            plan::resolved(&self.workspace.site.current.join(name)).parent().is_some_and(neighbours::is_sticky)
        };
        files.retain(|(name, _)| !name.starts_with("../") || !is_shared(name));
        files
    }

    /// Those that a processor wrote beside its result, which is called `result` and left out.
    pub fn result_documents(&self) -> Vec<(String, Vec<u8>)> {
        let mut files = written::files_in(&self.temporary, &self.temporary, self.began);
        files.retain(|(name, _)| name != "result" && !name.starts_with("warm-up."));
        files
    }

    /// Completes what a run has shown. The user's paths take the place of private ones, which differ from worker to worker.
    pub fn finish(&self, observation: &mut Observation) {
        self.check_space(observation);
        let files = observation.written.iter_mut().map(|(_, content)| content);
        // A change of length would break a binary file.
        let texts = files.filter(|content| !content.contains(&0));
        for stream in [&mut observation.stdout, &mut observation.stderr].into_iter().chain(texts) {
            if let std::borrow::Cow::Owned(restored) = self.workspace.private_prefix.replace_all(stream, NoExpand(b""))
            {
                *stream = restored;
            }
        }
    }
}
