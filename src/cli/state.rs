//! The file beside the output that `--resume` reads. Its lock keeps a second run off that output.

use std::fs::{self, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::args::Args;
use super::choose;
use super::failure::Failure;
use super::inputs::Inputs;
use super::output::Mode;
use crate::backends::command;
use crate::backends::journal::record::{self, Header, Record};

pub(super) struct StateFile {
    path: PathBuf,
    mode: Mode,
    locked: Option<fs::File>,
    /// The bytes that a resumed reduction builds on.
    kept: u64,
}

/// Identifies the input and the test. Verdicts hold for any search, so its settings may change.
pub(super) fn header(args: &Args, inputs: &Inputs) -> Header {
    let hang_limit = args.running.timeout.filter(|_| args.conditions.hang).map(|limit| limit.as_millis());
    let settings =
        format!("{}\0{}\0{}\0", choose::identity(args), args.conditions.to_conditions(), hang_limit.unwrap_or(0));
    let test = [settings.into_bytes(), command::identity(&args.command, &inputs.site)].concat();
    Header::new(inputs.case.digest(), xxh3_128(&test))
}

impl StateFile {
    /// Locks the file if there is one, and writes nothing.
    pub fn open(path: PathBuf, mode: Mode) -> Result<Self, Failure> {
        let locked = if path.symlink_metadata().is_ok() { lock(&path, None)? } else { None };
        Ok(Self { path, mode, locked, kept: 0 })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The saved records, if there are any.
    ///
    /// # Errors
    /// If they are not about what `header` describes.
    pub fn read(&mut self, header: &Header) -> Result<Option<Vec<Record>>, Failure> {
        let Some(file) = &mut self.locked else { return Ok(None) };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|cause| Failure::io("read", &self.path, &cause))?;
        let refusal = |cause: &str| {
            Failure::usage(format!(
                "cannot resume from {}: {cause}. Leave --resume out to start again",
                self.path.display()
            ))
        };
        let Some(saved) = record::parse(&bytes).map_err(|cause| refusal(&cause))? else { return Ok(None) };
        if saved.header.input != header.input {
            return Err(refusal("the input has changed"));
        } else if saved.header.test != header.test {
            return Err(refusal("the test has changed (its command, its conditions, or a file that it names)"));
        }
        self.kept = saved.length as u64;
        Ok(Some(saved.records))
    }

    /// Drops what was read but is not resumed from.
    pub fn forget(&mut self) {
        self.kept = 0;
    }

    /// Takes the file over, and returns it for appending.
    pub fn begin(&mut self) -> Result<fs::File, Failure> {
        let file = loop {
            match &self.locked {
                Some(file) => break file,
                None => self.locked = lock(&self.path, Some(self.mode))?,
            }
        };
        file.set_len(self.kept)
            .and_then(|()| file.try_clone())
            .map_err(|cause| Failure::io("write", &self.path, &cause))
    }

    pub fn remove(self) {
        // One that stays does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

/// `None` if another run finished and removed the file meanwhile. With a mode, the file is made if need be.
fn lock(path: &Path, mode: Option<Mode>) -> Result<Option<fs::File>, Failure> {
    let (mut options, may_create) = (mode.unwrap_or(Mode::OPEN).options(), mode.is_some());
    let file = match options.read(true).append(true).create(may_create).custom_flags(libc::O_NOFOLLOW).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !may_create => return Ok(None),
        opened => opened.map_err(|cause| Failure::io("write", path, &cause))?,
    };
    // Writing the state would change the file under its other name too, and that may be an input.
    if file.metadata().is_ok_and(|found| found.nlink() > 1) {
        return Err(Failure::usage(format!("{} is a hard link to another file; remove it, or use -o", path.display())));
    }
    // A file system without locks gives another error, and is used all the same.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let output = path.with_extension("");
        return Err(Failure::usage(format!("another xmlmin is writing {}; wait for it, or use -o", output.display())));
    }
    let inode = |found: io::Result<fs::Metadata>| found.ok().map(|found| found.ino());
    Ok((inode(file.metadata()) == inode(path.metadata())).then_some(file))
}
