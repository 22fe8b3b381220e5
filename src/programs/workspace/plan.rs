//! What a private folder holds.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::Site;
use super::home::is_name_of_home;

/// Making a link for each file of a fuzzer's corpus would take minutes.
pub(super) const MOST_LINKS_IN_A_FOLDER: usize = 20_000;
/// The system gives up on a chain of symbolic links at this length too.
const LONGEST_CHAIN: usize = 40;

/// What stands in the private folder for one name in a real folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    /// A file of the case, by its path in the case: written for each run, or absent if dropped.
    Reduced(PathBuf),
    Folder,
    Copy,
    /// A link to the real thing.
    Link,
    /// A link to the stand-in for this real path.
    Alias(PathBuf),
    /// Nothing, though the real folder has or will have something of this name.
    Absent,
}

/// The entries of each real folder that is repeated. Parents sort before their children.
#[derive(Clone)]
pub(super) struct Plan {
    pub folders: BTreeMap<PathBuf, HashMap<OsString, Entry>>,
    /// The folder is the upper layer of an overlay, so a real file shows unless something hides it.
    pub is_layer: bool,
    /// In a layer, the folders that are copied whole and hide the real ones.
    pub whole: BTreeSet<PathBuf>,
}

impl Plan {
    /// The files of the case and the current folder, without their neighbours.
    pub fn of_case(site: &Site) -> Self {
        let mut plan = Self { folders: BTreeMap::new(), is_layer: false, whole: BTreeSet::new() };
        plan.add_folder(&site.current);
        let places: Vec<PathBuf> = site.files.iter().map(|file| plan.add_way_to(&site.root.join(file))).collect();
        for (place, file) in places.iter().zip(&site.files) {
            plan.set(place, Entry::Reduced(file.clone()));
        }
        // If an input is a symbolic link, its target must give the candidate too.
        for place in places.iter().filter(|place| place.is_symlink()) {
            plan.fill(&resolved(place), Entry::Alias(place.clone()));
        }
        for output in &site.outputs {
            plan.fill(&resolved(output), Entry::Absent);
        }
        plan.add_bare_names(site, &places);
        plan
    }

    pub fn entry(&self, real: &Path) -> Option<&Entry> {
        self.folders.get(real.parent()?)?.get(real.file_name()?)
    }

    pub fn set(&mut self, real: &Path, entry: Entry) {
        if let (Some(parent), Some(name)) = (real.parent(), real.file_name()) {
            self.add_folder(parent);
            self.folders.entry(parent.to_owned()).or_default().insert(name.to_owned(), entry);
        }
    }

    /// Sets an entry, unless there is one.
    pub fn fill(&mut self, real: &Path, entry: Entry) {
        if self.entry(real).is_none() {
            self.set(real, entry);
        }
    }

    /// Repeats a folder and those above it.
    pub fn add_folder(&mut self, real: &Path) {
        if !self.folders.contains_key(real) {
            self.set(real, Entry::Folder);
            self.folders.insert(real.to_owned(), HashMap::new());
        }
    }

    /// Repeats the symbolic links among the folders above `path`, and returns the place that they lead to.
    pub fn add_way_to(&mut self, path: &Path) -> PathBuf {
        for link in path.ancestors().skip(1).filter(|folder| folder.is_symlink()) {
            self.fill(&with_real_folder(link), Entry::Alias(resolved(link)));
        }
        with_real_folder(path)
    }

    /// Lets a script find files by their bare names, as C-Reduce's do, even if they lie in another folder:
    /// the main file, its neighbours, and the other files of the case that the test mentions.
    fn add_bare_names(&mut self, site: &Site, places: &[PathBuf]) {
        let mentioned: HashSet<&PathBuf> = site.mentioned.iter().collect();
        let here = |path: &Path| site.current.join(path.file_name().unwrap_or_default());
        let mut targets: Vec<PathBuf> = places.first().cloned().into_iter().collect();
        if let Some(home) = places.first().and_then(|main| main.parent()).filter(|home| *home != site.current) {
            targets.extend(contents(home).take(MOST_LINKS_IN_A_FOLDER));
        }
        targets.extend(places.iter().filter(|place| mentioned.contains(&here(place))).cloned());
        for target in targets.into_iter().filter(|target| here(target).symlink_metadata().is_err()) {
            self.fill(&here(&target), Entry::Alias(target));
        }
    }
}

/// What lies in a real folder, but for xmlmin's private folders.
pub(super) fn contents(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !is_name_of_home(&entry.file_name())).map(|entry| entry.path())
}

/// Where `path` leads through all symbolic links, whether or not anything is there.
pub(super) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| resolved_by(path, &|link| link.read_link().ok()))
}

/// The same, where `read_link` gives the target of each symbolic link.
pub(super) fn resolved_by(path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    resolve(path, read_link, &mut LONGEST_CHAIN.clone())
}

fn resolve(path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>, links_left: &mut usize) -> PathBuf {
    let Some(parent) = path.parent() else { return path.to_owned() };
    let folder = resolve(parent, read_link, links_left);
    let Some(name) = path.file_name() else { return folder.parent().unwrap_or(&folder).to_owned() };
    match read_link(&folder.join(name)) {
        Some(target) if *links_left > 0 => {
            *links_left -= 1;
            resolve(&folder.join(target), read_link, links_left)
        }
        _ => folder.join(name),
    }
}

/// `path` with no symbolic link before its last name.
pub(super) fn with_real_folder(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| resolved(path), |(folder, name)| resolved(folder).join(name))
}

/// What looks like a file here is none: reading it may block for ever, or take something away.
pub(super) fn is_kernels(real: &Path) -> bool {
    ["/proc", "/sys"].iter().any(|top| real.starts_with(top))
        || (real.starts_with("/dev") && !real.starts_with("/dev/shm"))
}

/// Whether the user may write the file or folder at `real`.
pub(super) fn may_write(real: &Path) -> bool {
    rustix::fs::access(real, rustix::fs::Access::WRITE_OK).is_ok()
}
