//! Decides, once, what a private folder holds: what is copied and what is only linked.
//!
//! The folder repeats the real paths from `/` down, so every relative path resolves as it does for
//! the user. Copies protect the user's files but must be checked after each run, so they are
//! rationed: first what the command mentions, then the nearest and newest files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Site;
use super::home::FOLDER_PREFIX;

/// Checking this many copies after a run takes about a millisecond.
const MOST_COPIES: usize = 400;
const MOST_COPIED_BYTES: u64 = 64 << 20;
const LARGEST_COPY: u64 = 8 << 20;
/// A file that the command mentions may well be its output, so it is worth a longer wait.
const LARGEST_MENTIONED_COPY: u64 = 256 << 20;
const MOST_SUBFOLDERS: usize = 64;
/// A subfolder with more entries is linked whole.
const LARGEST_SUBFOLDER: usize = 200;
/// Linking all of a fuzzer's corpus would take minutes.
const MOST_ENTRIES: usize = 20_000;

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
}

/// The entries of each real folder that is repeated. Parents sort before their children.
pub(super) struct Plan {
    pub folders: BTreeMap<PathBuf, HashMap<OsString, Entry>>,
}

impl Plan {
    pub fn new(site: &Site) -> Self {
        let mut plan = Self { folders: BTreeMap::new() };
        plan.add_folder(&site.current);
        let mut homes = Vec::new();
        for file in &site.files {
            let real = site.root.join(file);
            plan.set(&real, Entry::Reduced(file.clone()));
            homes.extend(real.parent().map(Path::to_owned));
        }
        for path in &site.mentioned {
            plan.add_mentioned(path);
        }
        let main_home = homes.first().cloned();
        homes.insert(homes.len().min(1), site.current.clone());
        plan.copy_around(homes);
        plan.redirect_links(site);
        if let Some(home) = main_home {
            plan.overlay(&home, &site.current);
        }
        plan.alias_mentioned_files(site);
        plan
    }

    fn entry(&self, real: &Path) -> Option<&Entry> {
        self.folders.get(real.parent()?)?.get(real.file_name()?)
    }

    fn set(&mut self, real: &Path, entry: Entry) {
        if let (Some(parent), Some(name)) = (real.parent(), real.file_name()) {
            self.add_folder(parent).insert(name.to_owned(), entry);
        }
    }

    /// Repeats a folder and those above it, with a link for everything in them.
    fn add_folder(&mut self, real: &Path) -> &mut HashMap<OsString, Entry> {
        if !self.folders.contains_key(real) {
            self.set(real, Entry::Folder);
        }
        self.folders.entry(real.to_owned()).or_insert_with(|| {
            let names = fs::read_dir(real).into_iter().flatten().flatten().map(|entry| entry.file_name());
            let is_ours = |name: &OsString| name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes());
            names.filter(|name| !is_ours(name)).take(MOST_ENTRIES).map(|name| (name, Entry::Link)).collect()
        })
    }

    /// Makes a path private, whether or not it exists yet.
    fn add_mentioned(&mut self, path: &Path) {
        if let Some(folder) = path.canonicalize().ok().filter(|real| real.is_dir()) {
            self.add_folder(&folder);
            return;
        }
        let Some((Ok(parent), name)) = path.parent().map(Path::canonicalize).zip(path.file_name()) else { return };
        if !parent.is_dir() {
            return;
        }
        self.add_folder(&parent);
        let real = parent.join(name);
        if let (Ok(metadata), None | Some(Entry::Link)) = (real.metadata(), self.entry(&real)) {
            let can_copy = metadata.len() <= LARGEST_MENTIONED_COPY && is_data(&real, &metadata);
            self.set(&real, if can_copy { Entry::Copy } else { Entry::Link });
        }
    }

    /// Copies what lies in and below `homes`, level by level, until the rations are used up.
    fn copy_around(&mut self, homes: Vec<PathBuf>) {
        let (mut copies, mut bytes, mut subfolders) = (0, 0, 0);
        let mut seen = HashSet::new();
        let mut queue = VecDeque::from(homes);
        while let Some(folder) = queue.pop_front() {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let entries =
                self.add_folder(&folder).iter().filter(|(_, entry)| matches!(entry, Entry::Link | Entry::Folder));
            let mut found: Vec<_> = entries
                .map(|(name, _)| folder.join(name))
                .filter_map(|path| Some((path.metadata().ok()?, path)))
                .collect();
            // What a command writes is likely to be among the newest files.
            found.sort_by_cached_key(|(metadata, path)| (Reverse(metadata.modified().ok()), path.clone()));
            for (metadata, path) in found {
                if self.folders.contains_key(&path) {
                    queue.push_back(path);
                } else if metadata.is_dir() {
                    if subfolders < MOST_SUBFOLDERS && is_small_plain_folder(&path) {
                        subfolders += 1;
                        queue.push_back(path);
                    }
                } else if copies < MOST_COPIES
                    && metadata.len() <= LARGEST_COPY.min(MOST_COPIED_BYTES - bytes)
                    && is_data(&path, &metadata)
                {
                    (copies, bytes) = (copies + 1, bytes + metadata.len());
                    self.set(&path, Entry::Copy);
                }
            }
        }
    }

    /// The user's own symbolic links must lead to the stand-ins, or the original would be tested.
    fn redirect_links(&mut self, site: &Site) {
        let reduced: HashMap<PathBuf, PathBuf> = site
            .files
            .iter()
            .map(|file| site.root.join(file))
            .filter_map(|real| Some((real.canonicalize().ok()?, real)))
            .collect();
        let mut aliases = Vec::new();
        for (folder, entries) in &self.folders {
            for (name, _) in entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link | Entry::Copy)) {
                let path = folder.join(name);
                let target = if path.is_symlink() { path.canonicalize().unwrap_or_default() } else { path.clone() };
                if let Some(file) = reduced.get(&target) {
                    aliases.push((path, file.clone()));
                } else if self.folders.contains_key(&target) {
                    aliases.push((path, target));
                }
            }
        }
        for (path, target) in aliases {
            self.set(&path, Entry::Alias(target));
        }
    }

    /// Lets a script find the main file and its neighbours by their bare names, as C-Reduce's do,
    /// even if they lie in another folder. The current folder's own names come first.
    fn overlay(&mut self, home: &Path, current: &Path) {
        let names: Vec<OsString> = self.add_folder(home).keys().cloned().collect();
        let entries = self.add_folder(current);
        for name in names {
            let target = home.join(&name);
            entries.entry(name).or_insert(Entry::Alias(target));
        }
    }

    /// The same for the other files of the case, wherever they lie, if the test mentions their bare names.
    fn alias_mentioned_files(&mut self, site: &Site) {
        let mentioned: HashSet<&Path> = site.mentioned.iter().map(PathBuf::as_path).collect();
        let entries = self.add_folder(&site.current);
        for file in &site.files {
            if let Some(name) = file.file_name().filter(|name| mentioned.contains(&*site.current.join(name))) {
                entries.entry(name.to_owned()).or_insert(Entry::Alias(site.root.join(file)));
            }
        }
    }
}

fn is_small_plain_folder(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden
        && !is_kernels(path)
        && !path.is_symlink()
        && fs::read_dir(path).is_ok_and(|mut entries| entries.nth(LARGEST_SUBFOLDER).is_none())
}

/// What looks like a file here is none: reading it may block for ever, or take something away.
fn is_kernels(real: &Path) -> bool {
    real.starts_with("/proc") || real.starts_with("/sys") || real == Path::new("/dev")
}

/// Programs are linked: they find their libraries from where they really are, and the temporary
/// folder may forbid running them.
fn is_data(path: &Path, metadata: &fs::Metadata) -> bool {
    const PROGRAM_STARTS: [&[u8]; 4] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let starts_like_program = || {
        let mut start = [0; 4];
        fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && PROGRAM_STARTS.iter().any(|magic| start.starts_with(magic))
    };
    metadata.is_file()
        && path.canonicalize().is_ok_and(|real| !is_kernels(&real))
        && (metadata.permissions().mode() & 0o111 == 0 || !starts_like_program())
}
