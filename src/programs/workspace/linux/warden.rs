//! Decides which of a run's writes may reach real files, and notes the writes that the sandbox may have spoilt.
//!
//! A mount or Landlock can only open a whole folder. A log that the command names lies in a folder with other files,
//! and may not exist yet. So its folder is *open*, and the warden keeps the run from the rest of that folder.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::calls::Act;
use super::watch::{Answer, Attempt, Watch};
use crate::programs::lock;
use crate::programs::workspace::mirror::remove;
use crate::programs::workspace::plan::{is_kernels, may_write, resolved};
use crate::programs::workspace::{KeptFiles, Site, delegates};

/// What one run did that its sandbox may have spoilt.
#[derive(Default)]
pub(super) struct Writes {
    /// The real places that it tried to write, and that the user could have written. Those that it was granted are
    /// left out.
    pub places: BTreeSet<Written>,
    /// It started a program that cannot work in a sandbox, and that the user's own command names.
    pub has_delegated: bool,
    /// It moved a file from its temporary folder to one of the user's.
    pub has_moved_from_temporary: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Written {
    pub real: PathBuf,
    /// The run tried to move it.
    pub is_moved: bool,
    /// The run's path led through its private folder.
    pub is_private: bool,
}

/// Dropping it removes what runs have left in open folders.
pub(super) struct Warden {
    /// The folder that holds the private ones.
    home: PathBuf,
    named: Vec<PathBuf>,
    /// The real folders that the system lets a run write.
    pub open: Vec<PathBuf>,
    delegates: Vec<&'static str>,
    inputs: BTreeSet<PathBuf>,
    kept: Arc<KeptFiles>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The real places at which a run sees a layer.
    layered: Vec<PathBuf>,
    /// What runs have made in open folders, and the command does not name.
    strays: BTreeSet<PathBuf>,
    /// By the private folder of the run.
    writes: HashMap<PathBuf, Writes>,
}

impl Warden {
    /// In the `shared` folders, such as `/tmp`, a run may make new files as it may beside a named one.
    pub fn new(site: &Site, home: &Path, shared: &[&str]) -> Arc<Self> {
        let named: Vec<PathBuf> = site.named.iter().map(|path| resolved(path)).filter(|it| !is_kernels(it)).collect();
        let nearest_folders = named.iter().filter_map(|path| path.ancestors().find(|folder| folder.is_dir()));
        let mut open: BTreeSet<PathBuf> = nearest_folders.map(Path::to_owned).collect();
        open.extend(shared.iter().map(|folder| resolved(folder.as_ref())));
        // An XPath expression looks like a path too, and its nearest folder is `/`.
        open.retain(|folder| folder.parent().is_some() && folder.is_dir());
        Arc::new(Self {
            home: home.to_owned(),
            named,
            open: open.into_iter().collect(),
            delegates: site.delegates.clone(),
            inputs: site.files.iter().map(|file| resolved(&site.root.join(file))).collect(),
            kept: Arc::clone(&site.kept),
            state: Mutex::default(),
        })
    }

    /// The watch for a process that runs in the private folder `top`.
    pub fn watch(self: &Arc<Self>, top: &Path) -> io::Result<Watch> {
        let (warden, top) = (Arc::downgrade(self), top.to_owned());
        Watch::new(!self.delegates.is_empty(), move |attempt| match warden.upgrade() {
            Some(warden) => warden.answer(&top, attempt),
            None => Answer::Refuse,
        })
    }

    pub fn set_layered(&self, places: Vec<PathBuf>) {
        lock(&self.state).layered = places;
    }

    /// What has been noted in the private folder `top` since this was last asked.
    pub fn take_writes(&self, top: &Path) -> Writes {
        lock(&self.state).writes.remove(top).unwrap_or_default()
    }

    /// Whether the command names `path`, a folder above it, or a file that it is named after, as `log.1` is.
    pub fn is_named(&self, path: &Path) -> bool {
        let is_named_after = |named: &Path| {
            let rest = path.as_os_str().as_bytes().strip_prefix(named.as_os_str().as_bytes());
            rest.is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_punctuation))
                && path.parent() == named.parent()
                && !named.is_dir()
                && !path.is_dir()
        };
        self.named.iter().any(|named| path.starts_with(named) || is_named_after(named))
    }

    fn answer(&self, top: &Path, attempt: Attempt) -> Answer {
        let Attempt { act, path, .. } = &attempt;
        if *act == Act::Start {
            return self.answer_start(top, &attempt.given);
        }
        if is_kernels(path) {
            return Answer::Allow;
        }
        if !path.starts_with(&self.home) {
            return self.answer_real(top, &attempt);
        }
        let is_overlay = !lock(&self.state).layered.is_empty();
        match path.strip_prefix(top) {
            Ok(rest) if is_overlay => self.note(top, &Path::new("/").join(rest), &attempt),
            Err(_) if *act == Act::Move => self.edit_writes(top, |writes| writes.has_moved_from_temporary = true),
            _ => {}
        }
        Answer::Allow
    }

    fn answer_start(&self, top: &Path, program: &Path) -> Answer {
        if !delegates::name_of(program).is_some_and(|name| self.delegates.contains(&name)) || !program.exists() {
            return Answer::Allow;
        }
        self.edit_writes(top, |writes| writes.has_delegated = true);
        Answer::Refuse
    }

    /// For a path outside the private folders.
    fn answer_real(&self, top: &Path, attempt: &Attempt) -> Answer {
        let Attempt { act, path, .. } = attempt;
        if self.is_layered(path) {
            self.note(top, path, attempt);
            return Answer::Allow;
        }
        if self.is_named(path) {
            let may_lose = !matches!(act, Act::Append) && !self.inputs.contains(path);
            let is_safe = !may_lose || self.kept.keep(path, matches!(act, Act::Move | Act::Replace)).is_ok();
            return if is_safe { Answer::Allow } else { Answer::Refuse };
        }
        let exists = path.symlink_metadata().is_ok();
        let is_bound_to_fail = match exists {
            true => *act == Act::Make,
            false => !act.may_create() || !path.parent().is_some_and(Path::is_dir),
        };
        let is_on_the_way = !exists && *act == Act::Make && self.named.iter().any(|named| named.starts_with(path));
        if is_bound_to_fail || is_on_the_way || self.takes_as_stray(path, exists) {
            return Answer::Allow;
        }
        // A pipe or a device holds no data of the user's.
        if matches!(act, Act::Append | Act::Write) && exists && !path.is_file() {
            return Answer::Allow;
        }
        if *act == Act::Label {
            return Answer::Ignore;
        }
        self.note(top, path, attempt);
        Answer::Refuse
    }

    /// Whether the innermost mount around `path` is a layer, and not an open folder.
    fn is_layered(&self, path: &Path) -> bool {
        let depth_in = |places: &[PathBuf]| {
            places.iter().filter(|place| path.starts_with(place)).map(|place| place.as_os_str().len()).max()
        };
        depth_in(&lock(&self.state).layered) > depth_in(&self.open)
    }

    /// Returns true if `path` is something new in an open folder, or lies within such a thing.
    fn takes_as_stray(&self, path: &Path, exists: bool) -> bool {
        let strays = &mut lock(&self.state).strays;
        if !exists && self.open.iter().any(|folder| path.parent() == Some(folder)) {
            strays.insert(path.to_owned());
        }
        path.ancestors().any(|place| strays.contains(place))
    }

    fn note(&self, top: &Path, real: &Path, attempt: &Attempt) {
        let existing = real.ancestors().find(|place| place.exists()).unwrap_or(real);

        let changes_folder = matches!(attempt.act, Act::Remove | Act::Move | Act::Replace) && existing == real;
        let could_succeed = if changes_folder { real.parent().is_some_and(may_write) } else { may_write(existing) };
        let has_effect = if existing == real { attempt.act != Act::Make } else { attempt.act.may_create() };
        // Python saves compiled modules where it can, and does not mind if it cannot.
        let is_optional = real.iter().any(|name| name == OsStr::new("__pycache__"));
        if could_succeed && has_effect && !is_optional {
            let is_private = attempt.given.starts_with(top);
            let written = Written { real: real.to_owned(), is_moved: attempt.act == Act::Move, is_private };
            self.edit_writes(top, |writes| _ = writes.places.insert(written));
        }
    }

    fn edit_writes(&self, top: &Path, edit: impl FnOnce(&mut Writes)) {
        edit(lock(&self.state).writes.entry(top.to_owned()).or_default());
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        for stray in &lock(&self.state).strays {
            let _ = remove(stray);
        }
    }
}
