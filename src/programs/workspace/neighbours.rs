//! Adds the files around a case to its [`Plan`], as copies or as links.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Site;
use super::home::is_name_of_home;
use super::plan::{Entry, MOST_LINKS_IN_A_FOLDER, Plan, contents, is_kernels, resolved};

/// How much is copied for each worker. Every copy is also checked after each run.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub entries: usize,
    pub bytes: u64,
}

/// A test that needs more than this is refused where nothing can be linked.
const MOST_WITHOUT_LINKS: Budget = Budget { entries: 20_000, bytes: 4 << 30 };

/// The folders that a test works in: the current one, those of the case, and those of what it mentions.
pub(super) fn working_folders(site: &Site) -> Vec<PathBuf> {
    let folder_of = |path: &Path| path.parent().map(resolved);
    let mut folders = vec![site.current.clone()];
    folders.extend(site.files.iter().filter_map(|file| folder_of(&site.root.join(file))));
    folders.extend(site.linked.iter().filter_map(|path| folder_of(path)));
    for path in &site.mentioned {
        folders.extend(if path.is_dir() { Some(resolved(path)) } else { folder_of(path) });
    }
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()) && folder.is_dir() && !is_kernels(folder));
    folders
}

/// A plan with no copy: whatever is not part of the case is linked.
pub(super) fn linked(site: &Site) -> Plan {
    let mut plan = Plan::of_case(site);
    let folders = working_folders(site);
    folders.iter().for_each(|folder| plan.add_folder(folder));
    let repeated: Vec<PathBuf> = plan.folders.keys().cloned().collect();
    for path in repeated.iter().flat_map(|folder| contents(folder).take(MOST_LINKS_IN_A_FOLDER)) {
        link(&mut plan, &path);
    }
    plan
}

/// A plan with no link: the working folders are copied whole, with all that their symbolic links lead to.
///
/// # Errors
/// If that is too much.
pub(super) fn copied(site: &Site) -> io::Result<Plan> {
    let mut copier = Copier::new(site, MOST_WITHOUT_LINKS);
    copier.copy(working_folders(site));
    match copier.left_out.first() {
        None => Ok(copier.plan),
        Some(path) => Err(io::Error::other(format!(
            "with {}, there are over {} files or {} GiB to copy",
            path.display(),
            MOST_WITHOUT_LINKS.entries,
            MOST_WITHOUT_LINKS.bytes >> 30
        ))),
    }
}

/// A plan with copies of the working folders, as far as `budget` goes, and links for the rest.
///
/// The entries of `/` and of shared folders are left out. A run reaches those by absolute paths.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux can make links read-only"))]
pub(super) fn copied_or_linked(site: &Site, budget: Budget) -> Plan {
    let mut copier = Copier::new(site, budget);
    copier.copy(working_folders(site));
    let above: Vec<PathBuf> = copier.plan.folders.keys().filter(|it| !copier.seen.contains(*it)).cloned().collect();

    let Copier { mut plan, left_out, .. } = copier;
    let is_shared = |folder: &Path| folder.parent().is_none() || is_sticky(folder);
    let beside = above.iter().filter(|folder| !is_shared(folder));
    let beside = beside.flat_map(|folder| contents(folder).take(MOST_LINKS_IN_A_FOLDER));
    for path in left_out.into_iter().chain(beside) {
        link(&mut plan, &path);
    }
    plan
}

/// Puts a copy of a file, or of a folder with all that is in it, in `plan`. Returns false if that is too much.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux can watch a run"))]
pub(super) fn copy_whole(plan: &mut Plan, real: &Path) -> bool {
    let walk = walkdir::WalkDir::new(real).follow_root_links(false).into_iter();
    let walk = walk.filter_entry(|entry| !is_name_of_home(entry.file_name()));
    let entries: Vec<_> = walk.flatten().take(MOST_WITHOUT_LINKS.entries + 1).collect();
    let bytes: u64 = entries.iter().filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum();
    if entries.len() > MOST_WITHOUT_LINKS.entries || bytes > MOST_WITHOUT_LINKS.bytes {
        return false;
    }
    for entry in entries {
        let (path, kind) = (entry.path(), entry.file_type());
        if !matches!(plan.entry(path), None | Some(Entry::Link)) {
            continue;
        }
        if kind.is_dir() {
            plan.add_folder(path);
        } else if kind.is_file() {
            plan.set(path, Entry::Copy);
        } else if kind.is_symlink() && plan.is_layer {
            plan.set(path, Entry::Alias(resolved(path)));
        } else if !plan.is_layer {
            link(plan, path);
        }
    }
    true
}

/// Repeats `folder` and those above it in `plan`, with links to all that they hold.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux can watch a run"))]
pub(super) fn repeat_with_links(plan: &mut Plan, folder: &Path) {
    let mut folders: Vec<&Path> = folder.ancestors().take_while(|it| !plan.folders.contains_key(*it)).collect();
    folders.push(folder);
    plan.add_folder(folder);
    for path in folders.into_iter().flat_map(|folder| contents(folder).take(MOST_LINKS_IN_A_FOLDER)) {
        link(plan, &path);
    }
}

/// The user's own symbolic links must lead to the stand-ins, or the original would be tested.
fn link(plan: &mut Plan, path: &Path) {
    let target = path.is_symlink().then(|| resolved(path));
    match target.filter(|target| plan.entry(target).is_some()) {
        Some(target) => plan.fill(path, Entry::Alias(target)),
        None => plan.fill(path, Entry::Link),
    }
}

struct Copier {
    plan: Plan,
    budget: Budget,
    mentioned: HashSet<PathBuf>,
    /// The files and folders that have had their turn.
    seen: HashSet<PathBuf>,
    /// What did not fit.
    left_out: Vec<PathBuf>,
}

impl Copier {
    fn new(site: &Site, budget: Budget) -> Self {
        let mut plan = Plan::of_case(site);
        let reached = site.mentioned.iter().chain(&site.linked).filter(|path| path.parent().is_some_and(Path::is_dir));
        let mentioned = reached.map(|path| plan.add_way_to(path)).collect();
        Self { plan, budget, mentioned, seen: HashSet::new(), left_out: Vec::new() }
    }

    /// Copies what lies in and below `folders`, level by level, while the budget lasts.
    fn copy(&mut self, folders: Vec<PathBuf>) {
        folders.iter().for_each(|folder| self.plan.add_folder(folder));
        let mut queue = VecDeque::from(folders);
        while let Some(path) = queue.pop_front() {
            let Ok(metadata) = path.symlink_metadata() else { continue };
            let is_settled = self.plan.entry(&path).is_some_and(|entry| *entry != Entry::Folder);
            if !self.seen.insert(path.clone()) || (is_settled && !metadata.is_symlink()) {
                continue;
            }
            if is_kernels(&path) {
                self.plan.fill(&path, Entry::Link);
            } else if metadata.is_symlink() {
                let target = resolved(&path);
                if is_kernels(&target) {
                    self.plan.fill(&path, Entry::Link);
                } else {
                    self.plan.fill(&path, Entry::Alias(target.clone()));
                    queue.push_back(target);
                }
            } else if metadata.is_dir() {
                queue.extend(self.open_folder(path));
            } else if metadata.is_file() {
                self.copy_file(path, &metadata);
            }
        }
    }

    /// Repeats a folder if its entries fit, and returns them in the order in which they should be copied.
    fn open_folder(&mut self, folder: PathBuf) -> Vec<PathBuf> {
        let mut entries: Vec<PathBuf> = contents(&folder).take(MOST_LINKS_IN_A_FOLDER + 1).collect();
        if let Some(left) = self.budget.entries.checked_sub(entries.len()) {
            self.budget.entries = left;
            self.plan.add_folder(&folder);
        } else if self.plan.folders.contains_key(&folder) {
            // It is repeated in any case, so only what the test mentions in it is copied.
            self.left_out.append(&mut entries);
            return self.mentioned.iter().filter(|path| path.parent() == Some(&folder)).cloned().collect();
        } else {
            self.left_out.push(folder);
            return Vec::new();
        }
        // What a command writes is likely to be mentioned by it, or among the newest files.
        let modified = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
        entries.sort_by_cached_key(|path| (!self.mentioned.contains(path), Reverse(modified(path)), path.clone()));
        entries
    }

    fn copy_file(&mut self, file: PathBuf, metadata: &Metadata) {
        match self.budget.bytes.checked_sub(metadata.len()) {
            Some(left) => {
                self.budget.bytes = left;
                self.plan.set(&file, Entry::Copy);
            }
            None => self.left_out.push(file),
        }
    }
}

/// Whether all users share `folder`, as they do `/tmp`.
pub(super) fn is_sticky(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    folder.metadata().is_ok_and(|found| found.mode() & STICKY != 0)
}
