//! The file beside the output that `--resume` reads. Its lock keeps a second run off that output.

use std::collections::BTreeMap;
use std::fs::{self, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::job::paths::located;
use crate::job::reading::inputs::Inputs;
use crate::job::writing::output::Mode;
use crate::job::{Job, JobError, older};
use crate::judge::journal::record::{Header, Identity, Saved, hex};
use crate::programs::command;

pub(crate) struct StateFile {
    path: PathBuf,
    mode: Mode,
    locked: Option<fs::File>,
    /// The bytes that a resumed reduction builds on.
    kept: u64,
}

/// Identifies the input and the test. Verdicts hold for any search, so its settings may change.
pub(crate) fn header(job: &Job, inputs: &Inputs) -> Result<Header, JobError> {
    let (test, xslt, page) = (&job.test, &job.test.xslt, &job.test.page);
    let shown = |path: &Option<PathBuf>| json!(path.as_ref().map(|path| path.to_string_lossy()));
    let words: Vec<_> = test.command().iter().map(|word| word.to_string_lossy()).collect();
    let conditions = test.conditions()?;
    let settings = [
        ("the command", json!(words)),
        ("a file that the command names", json!(hex(xxh3_128(&command::identity(test.command(), &inputs.site))))),
        ("--xslt", json!(test.processor().map(|processor| processor.name()))),
        ("--browser", json!(test.browser().map(|browser| browser.name()))),
        ("the program's path", shown(&test.path)),
        ("--stdin", json!(test.stdin)),
        ("--source", shown(&test.source.as_deref().and_then(|path| located(path).ok()))),
        ("--against", json!(test.against)),
        ("the other stylesheet", json!(test.other_stylesheet().map(digest_of_file))),
        ("--valid", json!(test.valid)),
        ("--against-path", shown(&test.against_path)),
        ("--difference", json!(test.difference.filter(|number| number.get() > 1))),
        ("--exit-code", json!(test.exit_codes)),
        ("--signal", json!(conditions.signals)),
        ("--any-crash", json!(test.any_crash)),
        ("--hang", json!(test.hang)),
        ("--timeout", json!(job.running.timeout.filter(|_| test.hang).map(|limit| limit.as_secs_f64().to_string()))),
        ("--match", json!(test.matches)),
        ("--no-match", json!(test.no_matches)),
        ("--slow", json!(test.slow.map(|slowness| slowness.to_string()))),
        ("--stylesheet", json!(xslt.stylesheet.as_deref().map(digest_of_file))),
        ("--param", json!(xslt.parameters)),
        ("--initial-template", json!(xslt.initial_template)),
        ("--initial-mode", json!(xslt.initial_mode)),
        ("--catalog", xslt.catalogs.iter().map(|path| digest_of_file(path)).collect()),
        ("--console", json!(page.console)),
        ("--when", json!(page.when)),
        ("--differs", json!(page.differs)),
        ("--pixels", json!(page.pixels)),
        ("--do", json!(page.actions)),
        ("--wait", json!(page.wait.map(|time| time.as_secs_f64().to_string()))),
        ("--viewport", json!(page.viewport)),
        ("--mobile", json!(page.mobile)),
        ("--print", json!(page.print)),
        ("--headed", json!(page.headed)),
        ("--browser-arg", json!(page.arguments)),
        ("a preference", json!(page.options()?.preferences)),
        ("the browser's environment", json!(page.environment)),
    ];
    // A setting that is not given is left out, so that adding one to this list changes no identity.
    let given = settings.into_iter().filter(|(_, value)| ![json!(null), json!(false), json!([])].contains(value));
    Ok(Header::new(inputs.case.digest(), given.map(|(name, value)| (name.to_owned(), value)).collect()))
}

pub(crate) fn digest_of_file(path: &Path) -> String {
    hex(xxh3_128(&fs::read(path).unwrap_or_default()))
}

/// Why state with the header `saved` is not about this job, if it is not.
fn mismatch(saved: &Header, job: &Job, inputs: &Inputs) -> Result<Option<String>, JobError> {
    let current = header(job, inputs)?;
    // For a search for slowness, the older formats have the digest of the input with its records folded.
    let may_be_folded = matches!(saved.test, Identity::Digest(_)) && job.test.slow.is_some();
    if saved.input != current.input && !may_be_folded {
        return Ok(Some("the input has changed".to_owned()));
    }
    let change = match (&saved.test, &current.test) {
        (Identity::Settings(old), Identity::Settings(new)) => changed_settings(old, new),
        (Identity::Digest(old), _) if *old == older::identity::test_digest(job, &inputs.site)? => None,
        _ => Some("its command, its conditions, or a file that it names".to_owned()),
    };
    Ok(change.map(|change| format!("the test has changed ({change})")))
}

fn changed_settings(old: &BTreeMap<String, Value>, new: &BTreeMap<String, Value>) -> Option<String> {
    // The command's words sort after the flags and after its files, whose digest changes with them.
    old.keys().chain(new.keys()).filter(|&name| old.get(name) != new.get(name)).max().cloned()
}

impl StateFile {
    /// Locks the file if there is one, and writes nothing.
    pub fn open(path: PathBuf, mode: Mode) -> Result<Self, JobError> {
        let locked = if path.symlink_metadata().is_ok() { lock(&path, None)? } else { None };
        Ok(Self { path, mode, locked, kept: 0 })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The saved records, if there are any.
    ///
    /// # Errors
    /// If they are about another input or test.
    pub fn read(&mut self, job: &Job, inputs: &Inputs) -> Result<Option<Saved>, JobError> {
        let Some(file) = &mut self.locked else { return Ok(None) };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|cause| JobError::io("read", &self.path, &cause))?;
        let refusal = |cause: &str| {
            JobError::usage(format!(
                "cannot resume from {}: {cause}. Leave --resume out to start again",
                self.path.display()
            ))
        };
        let Some(saved) = older::records::parse(&bytes).map_err(|cause| refusal(&cause))? else { return Ok(None) };
        if let Some(cause) = mismatch(&saved.header, job, inputs)? {
            return Err(refusal(&cause));
        }
        self.kept = saved.length as u64;
        Ok(Some(saved))
    }

    /// Drops what was read but is not resumed from.
    pub fn forget(&mut self) {
        self.kept = 0;
    }

    /// Takes the file over, and returns it for appending.
    pub fn begin(&mut self) -> Result<fs::File, JobError> {
        let file = loop {
            match &self.locked {
                Some(file) => break file,
                None => self.locked = lock(&self.path, Some(self.mode))?,
            }
        };
        file.set_len(self.kept)
            .and_then(|()| file.try_clone())
            .map_err(|cause| JobError::io("write", &self.path, &cause))
    }

    pub fn remove(self) {
        // One that stays does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

/// `None` if another run finished and removed the file meanwhile. With a mode, the file is made if need be.
fn lock(path: &Path, mode: Option<Mode>) -> Result<Option<fs::File>, JobError> {
    let (mut options, may_create) = (mode.unwrap_or(Mode::OPEN).options(), mode.is_some());
    let file = match options.read(true).append(true).create(may_create).custom_flags(libc::O_NOFOLLOW).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !may_create => return Ok(None),
        opened => opened.map_err(|cause| JobError::io("write", path, &cause))?,
    };
    // Writing the state would change the file under its other name too, and that may be an input.
    if file.metadata().is_ok_and(|found| found.nlink() > 1) {
        return Err(JobError::usage(format!(
            "{} is a hard link to another file; remove it, or use -o",
            path.display()
        )));
    }
    // A file system without locks gives another error, and is used all the same.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let output = path.with_extension("");
        return Err(JobError::usage(format!("another xmlmin is writing {}; wait for it, or use -o", output.display())));
    }
    let inode = |found: io::Result<fs::Metadata>| found.ok().map(|found| found.ino());
    Ok((inode(file.metadata()) == inode(path.metadata())).then_some(file))
}
