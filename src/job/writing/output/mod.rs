//! Where results go, and what must never be written.

pub(crate) mod atomic;
mod mode;
pub(crate) mod writer;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{Access, access};

pub(crate) use self::mode::Mode;
use crate::job::Job;
use crate::job::error::JobError;
use crate::job::paths::{located, undashed};
use crate::job::reading::inputs::Inputs;
use crate::judge::{MOST_OTHER_CRASHES, Packaging, Packagings};
use crate::{Cancel, Case, File};

/// Starts the list, kept beside an output folder, of the files that xmlmin may have written there.
const MANIFEST_HEADER: &[u8] = b"xmlmin-files 1\0";

/// The label of a case with another crash.
pub(crate) const CRASH: &str = "crash";
/// The label of a confirmed result that the search went back from.
pub(crate) const EARLIER: &str = "earlier";
/// The label of the source that the unchanged stylesheet needs.
pub(crate) const SOURCE: &str = "source";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    File,
    Folder,
    Stdout,
}

#[derive(Clone)]
pub(crate) struct Destination {
    /// As the user gave it. For standard output, the default name, which other crashes are saved by.
    pub path: PathBuf,
    pub shape: Shape,
    /// What turns a result into the files that are written.
    pub packaging: Packagings,
    /// The files of a result are the parts of an archive.
    pub is_archive: bool,
    pub mode: Mode,
}

impl Destination {
    fn new(path: PathBuf, shape: Shape) -> Self {
        Self { path, shape, packaging: Packagings::default(), is_archive: false, mode: Mode::OPEN }
    }

    pub fn choose(job: &Job) -> Result<Self, JobError> {
        let is_folder = job.has_several_files();
        let shape = if is_folder { Shape::Folder } else { Shape::File };
        let main = &if job.anonymize { neutral_name(&job.file) } else { job.file.clone() };
        let default_output = job.origin.default_output.as_ref().filter(|_| !job.anonymize);
        if let Some(membership) = &job.membership {
            let default = default_output.cloned().unwrap_or_else(|| default_path(main, shape));
            return Ok(Self::new(membership.folder.join(default.file_name().unwrap_or_default()), shape));
        }
        match job.output.as_ref().or(default_output) {
            None => Ok(Self::new(default_path(main, shape), shape)),
            Some(path) if path.as_os_str() == "-" => {
                let obstacle = match () {
                    () if is_folder => "several files, whose result is a folder",
                    () if job.resume => "--resume, whose state lies beside an output file",
                    () => return Ok(Self::new(default_path(main, shape), Shape::Stdout)),
                };
                Err(JobError::usage(format!("-o - cannot be used with {obstacle}")))
            }
            Some(path) if !is_folder && path.as_os_str().as_bytes().ends_with(b"/") => Err(not_a_file(path)),
            // Only the link would be replaced, and the folder left as it is.
            Some(path) if is_folder && (path.file_name().is_none() || path.components().as_path().is_symlink()) => {
                Ok(Self::new(path.canonicalize().map_err(|cause| JobError::io("write", path, &cause))?, shape))
            }
            Some(path) => Ok(Self::new(path.components().collect(), shape)),
        }
    }

    /// Where a result waits until it has been made anonymous, so that this place never holds the input's text.
    pub fn private(&self) -> Self {
        let name = self.path.file_name().unwrap_or_default().as_bytes();
        let rest = name.strip_prefix(b"anonymous.").unwrap_or(name);
        let path = self.path.with_file_name(atomic::joined("private.".as_ref(), OsStr::from_bytes(rest)));
        let shape = if self.shape == Shape::Stdout { Shape::File } else { self.shape };
        Self { path, shape, ..self.clone() }
    }

    /// The output, its twin, its state, and the lists of their files.
    fn own_paths(&self) -> Vec<PathBuf> {
        let twin = self.good_twin();
        [self.path.clone(), self.manifest_path(), twin.manifest_path(), twin.path]
            .into_iter()
            .chain(self.state_path())
            .collect()
    }

    /// Takes over a stopped reduction that lies at `other`, unless there is one here.
    pub fn take_over_from(&self, other: &Self) -> io::Result<()> {
        let has_state = |place: &Self| place.state_path().is_some_and(|path| path.exists());
        if has_state(other) && !has_state(self) {
            for (old, new) in other.own_paths().into_iter().zip(self.own_paths()).filter(|(old, _)| old.exists()) {
                atomic::back_up(&new)?;
                fs::rename(old, new)?;
            }
        }
        Ok(())
    }

    /// Removes the output and the list of its files, once its anonymous form lies elsewhere.
    pub fn remove(&self) -> io::Result<()> {
        let ours = self.read_manifest();
        if self.shape != Shape::Folder || atomic::files_in(&self.path)?.iter().all(|file| ours.contains(file)) {
            atomic::discard(&self.path)?;
            atomic::discard(&self.manifest_path())?;
        }
        Ok(())
    }

    /// Whether `real` is this output or is named after it, as state, backups and other crashes are.
    pub fn is_ours(&self, real: &Path) -> bool {
        is_named_after(real, &self.path) || is_named_after(real, &self.good_twin().path)
    }

    /// The absolute paths of what a reduction may write while its runs go on.
    pub fn written_paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.manifest_path(), self.good_twin().path];
        paths.extend(atomic::paths_used_for(&self.path));
        paths.extend(self.state_path());
        paths.extend((1..=MOST_OTHER_CRASHES).flat_map(|number| [CRASH, EARLIER].map(|it| self.aside(it, number))));
        paths.iter().filter_map(|path| located(path).ok()).collect()
    }

    fn aside(&self, label: &str, number: usize) -> PathBuf {
        let name = if self.shape == Shape::Folder { atomic::suffixed } else { before_extension };
        name(&self.path, &format!(".{label}-{number}"))
    }

    /// Where the result's good twin goes.
    pub fn good_twin(&self) -> Self {
        let (path, shape) = match self.shape {
            Shape::Folder => (atomic::suffixed(&self.path, ".good"), Shape::Folder),
            Shape::File | Shape::Stdout => (before_extension(&self.path, ".good"), Shape::File),
        };
        Self { path, shape, ..self.clone() }
    }

    /// The path, with a slash after a folder's.
    pub fn shown(&self) -> String {
        format!("{}{}", self.path.display(), if self.shape == Shape::Folder { "/" } else { "" })
    }

    /// Refuses, before any run, an output that would harm something or cannot be written.
    pub fn check(&self, inputs: &Inputs) -> Result<(), JobError> {
        let path = &self.path;
        match self.shape {
            Shape::Stdout => Ok(()),
            Shape::File => check_file(path, inputs),
            Shape::Folder => {
                let real = check_parent(path)?;
                let refuse = |cause: String| {
                    Err(JobError::usage(format!("the output {} {cause}; choose another with -o", path.display())))
                };
                let lies_within = |input: &PathBuf| {
                    input.starts_with(&real) || input.canonicalize().is_ok_and(|input| input.starts_with(&real))
                };
                if let Some(input) = inputs.real_paths().find(lies_within) {
                    return refuse(format!("holds the input {}", inputs.shown(&input).display()));
                } else if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                    return refuse("is a file, but the result of several files is a folder".to_owned());
                } else if inputs.site.current.starts_with(&real) {
                    return refuse("is the current folder or holds it, and would be replaced".to_owned());
                }
                let (ours, present) = (self.read_manifest(), atomic::files_in(path));
                match present
                    .map_err(|cause| JobError::io("read", path, &cause))?
                    .iter()
                    .find(|file| !ours.contains(*file))
                {
                    Some(foreign) => refuse(format!("holds {}, which xmlmin did not write", foreign.display())),
                    None => Ok(()),
                }
            }
        }
    }

    /// Where a file of the result is, for a command to name.
    pub fn locate(&self, file: &Path) -> PathBuf {
        undashed(if self.shape == Shape::Folder { self.path.join(file) } else { self.path.clone() })
    }

    pub fn state_path(&self) -> Option<PathBuf> {
        (self.shape != Shape::Stdout).then(|| atomic::suffixed(&self.path, ".xmlmin-state"))
    }

    /// `case` as it is written.
    pub fn packed(&self, case: &Case) -> io::Result<Case> {
        self.packaging.pack(case)
    }

    /// What is here of the files that `case` is written as.
    pub fn read(&self, case: &Case) -> Option<Case> {
        let packed = self.packed(case).ok()?;
        let read = |file: &File| Some(file.with_bytes(fs::read(self.locate(file.path())).ok()?));
        Some(Case::new(read(packed.main())?).with_distinct(packed.files()[1..].iter().filter_map(read)))
    }

    /// Saves a case beside the output, with `label` and a number in its name, unless an earlier reduction has done so.
    pub fn save_aside(&self, label: &str, case: &Case) -> io::Result<PathBuf> {
        let is_folder = self.shape == Shape::Folder;
        for number in 1.. {
            let place = Self { path: self.aside(label, number), ..self.clone() };
            match place.path.symlink_metadata() {
                Ok(_) if place.read(case) != Some(self.packed(case)?) => continue,
                Ok(_) => {}
                Err(_) if is_folder => atomic::replace_folder(
                    &place.path,
                    &self.packed(case)?,
                    None,
                    &HashSet::new(),
                    &Cancel::new(),
                    self.mode,
                )?,
                Err(_) => atomic::replace_file(&place.path, self.packed(case)?.main().bytes(), self.mode)?,
            }
            return Ok(place.path);
        }
        Err(io::Error::other("no name is free"))
    }

    fn manifest_path(&self) -> PathBuf {
        atomic::hidden(&self.path, ".xmlmin-files")
    }

    /// The files of the input whose result is here.
    pub fn read_manifest(&self) -> HashSet<PathBuf> {
        let bytes = fs::read(self.manifest_path()).unwrap_or_default();
        let names = bytes.strip_prefix(MANIFEST_HEADER).unwrap_or_default().split(|&byte| byte == 0);
        names.map(|name| OsStr::from_bytes(name).into()).collect()
    }

    pub fn write_manifest(&self, input: &Case) -> io::Result<()> {
        let input = self.packed(input)?;
        let names: Vec<&[u8]> = input.files().iter().map(|file| file.path().as_os_str().as_bytes()).collect();
        atomic::replace_file(&self.manifest_path(), &[MANIFEST_HEADER, &names.join(&0)].concat(), self.mode)
    }
}

pub(crate) fn is_named_after(real: &Path, written: &Path) -> bool {
    let (Ok(real), Ok(written)) = (located(real), located(written)) else { return false };
    let is_number = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    match real.as_os_str().as_bytes().strip_prefix(written.as_os_str().as_bytes()) {
        Some(b"" | b".xmlmin-state") => true,
        Some(rest) => {
            let infixes = [".crash-", ".changed-", ".earlier-", ".kept-", ".original-", ".source-", "."];
            infixes.iter().any(|infix| rest.strip_prefix(infix.as_bytes()).is_some_and(is_number))
        }
        None => false,
    }
}

/// Beside the input, or in the current folder if that one is read-only.
fn default_path(main: &Path, shape: Shape) -> PathBuf {
    let beside = match main.extension() {
        // Programs tell what is in `a.xml.gz` by both of its extensions.
        Some(last) if last == "gz" => atomic::suffixed(&before_extension(&main.with_extension(""), ".min"), ".gz"),
        _ => before_extension(main, ".min"),
    };
    let beside = if shape == Shape::Folder && main.extension().is_some() { beside.with_extension("") } else { beside };
    in_writable_folder(beside)
}

/// `path`, or its name in the current folder if its own is read-only.
pub(crate) fn in_writable_folder(path: PathBuf) -> PathBuf {
    if check_parent(&path).is_ok() { path } else { path.file_name().unwrap_or_default().into() }
}

/// A name for the output that says nothing of the input but its type.
fn neutral_name(main: &Path) -> PathBuf {
    /// What follows the last dot of `notes.smithers` is a name.
    const LONGEST_EXTENSION: usize = 5;
    let is_type = |extension: &OsStr| extension.len() <= LONGEST_EXTENSION;
    match main.extension() {
        Some(last) if last == "gz" => neutral_name(&main.with_extension("")).with_added_extension(last),
        Some(last) if is_type(last) => Path::new("anonymous").with_extension(last),
        _ => "anonymous".into(),
    }
}

fn before_extension(path: &Path, infix: &str) -> PathBuf {
    let extension = path.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]);
    let end = OsString::from_iter([infix.as_ref()].into_iter().chain(extension));
    path.with_file_name(atomic::joined(path.file_stem().unwrap_or_default(), &end))
}

/// Refuses a file that cannot be written or is one of the inputs.
pub(crate) fn check_file(path: &Path, inputs: &Inputs) -> Result<(), JobError> {
    if let Ok(found) = path.metadata() {
        let is_same = |input: PathBuf| {
            input.metadata().is_ok_and(|input| (input.dev(), input.ino()) == (found.dev(), found.ino()))
        };
        if !found.is_file() || path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev")) {
            return Err(not_a_file(path));
        } else if inputs.real_paths().any(is_same) {
            return Err(JobError::usage(format!(
                "{} is an input, which is never written; choose another name",
                path.display()
            )));
        }
    }
    check_parent(path).map(drop)
}

fn not_a_file(path: &Path) -> JobError {
    JobError::usage(format!("cannot write {}: name a regular file, not a folder or a device", path.display()))
}

/// Returns the absolute path, if its folder can be written.
fn check_parent(path: &Path) -> Result<PathBuf, JobError> {
    let check = || {
        let real = located(path)?;
        access(real.parent().unwrap_or(&real), Access::WRITE_OK | Access::EXEC_OK)?;
        Ok(real)
    };
    check().map_err(|cause| {
        let failure = JobError::io("write", path, &cause);
        JobError::usage(format!("{}; name a place in a folder that you can write, as with -o", failure.message))
    })
}
