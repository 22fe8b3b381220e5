//! Shows a run all real files, and keeps what it writes in a layer that is thrown away.
//!
//! The private folder holds only the case. The trees around the working folders, the home folder and `/tmp` have
//! layers from the start. Any other tree gets one when a run is seen to write there.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use rustix::process::{Pid, getegid, geteuid};

use super::layers::{Layers, bound_sockets};
use super::namespace::Namespace;
use super::symbolic_links;
use super::warden::{Warden, Written};
use crate::programs::workspace::Site;
use crate::programs::workspace::mirror::below;
use crate::programs::workspace::neighbours::{copy_whole, is_sticky, working_folders};
use crate::programs::workspace::plan::{Entry, Plan, contents, is_kernels, may_write, resolved};
use crate::programs::workspace::sandbox::{Confinement, Protection, Review};

/// The name of the temporary folder, once that has to lie among the user's files.
const TEMPORARY: &str = ".xmlmin-tmp";

/// # Errors
/// If the system refuses a namespace, or one of the folders cannot be overlaid.
pub(super) fn protection(site: &Site, home: &Path) -> io::Result<Protection> {
    let namespace = Namespace::find()?;
    let mounts = mount_points()?;
    let mut plan = Plan { is_layer: true, ..Plan::of_case(site) };
    let folders = working_folders(site);
    let mut trees = BTreeSet::new();
    let holders = plan.folders.iter().filter(|(_, entries)| entries.values().any(is_part_of_case));
    for folder in holders.map(|(folder, _)| folder).chain(&folders) {
        let refusal = || io::Error::other(format!("another file system is mounted in {}", folder.display()));
        trees.insert(tree_around(folder, &mounts).ok_or_else(refusal)?);
    }
    // The places below stay read-only if they cannot be overlaid.
    let mut further: BTreeSet<PathBuf> = BTreeSet::new();
    for (link, target) in absolute_links(&folders) {
        let Some(tree) = link.parent().and_then(|folder| tree_around(folder, &mounts)) else { continue };
        further.extend(tree_around(&target, &mounts));
        trees.insert(tree);
        plan.fill(&link, Entry::Alias(target));
    }
    let usual = env::home_dir().into_iter().chain(["/tmp".into()]).map(|folder| resolved(&folder));
    for folder in usual.filter(|folder| may_write(folder)) {
        further.extend(tree_around(&folder, &mounts));
        plan.add_folder(&folder);
    }
    let warden = Warden::new(site, home, &[]);
    let layers =
        Layers { namespace, warden, home: home.to_owned(), trees, covered: BTreeSet::new(), sockets: bound_sockets() };
    layers.probe()?;
    let mut overlays = Overlays { layers, mounts, current: site.current.clone(), has_near_temporary: false };
    for tree in further {
        overlays.add_tree(tree);
    }
    Ok(overlays.with_plan(plan))
}

fn is_part_of_case(entry: &Entry) -> bool {
    matches!(entry, Entry::Reduced(_))
}

/// The symbolic links that would lead out of the private folder, and their targets: all those in and below
/// `folders` and the folders that such links lead to, and those that lie directly in a folder above.
fn absolute_links(folders: &[PathBuf]) -> Vec<(PathBuf, PathBuf)> {
    let above: BTreeSet<&Path> = folders.iter().flat_map(|folder| folder.ancestors().skip(1)).collect();
    let mut links: BTreeSet<PathBuf> = above.into_iter().flat_map(contents).filter(|it| it.is_symlink()).collect();
    let (mut searched, mut due) = (Vec::new(), folders.to_vec());
    while !due.is_empty() {
        let found = symbolic_links(&due);
        searched.append(&mut due);
        let is_new = |target: &PathBuf| !searched.iter().any(|folder| target.starts_with(folder));
        // A link to a folder above, such as `/`, must not start a search of the whole machine.
        let is_above = |target: &PathBuf| folders.iter().any(|folder| folder.starts_with(target));
        due.extend(found.iter().map(|link| resolved(link)).filter(|it| it.is_dir() && is_new(it) && !is_above(it)));
        links.extend(found);
    }
    let absolute = links.into_iter().filter(|link| link.read_link().is_ok_and(|target| target.is_absolute()));
    absolute.map(|link| (link.clone(), resolved(&link))).filter(|(_, target)| !is_kernels(target)).collect()
}

/// The highest folder at or above `path` with no other file system in it, since an overlay would hide that one.
fn tree_around(path: &Path, mounts: &[PathBuf]) -> Option<PathBuf> {
    let holds_mount = |folder: &Path| mounts.iter().any(|mount| mount != folder && mount.starts_with(folder));
    let folders = path.ancestors().take_while(|folder| folder.parent().is_some() && !holds_mount(folder));
    folders.filter(|folder| folder.is_dir()).last().map(Path::to_owned)
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let unescaped = |field: &[u8]| {
        let mut parts = field.split(|&byte| byte == b'\\');
        let mut path = parts.next().unwrap_or_default().to_vec();
        // Three octal digits follow each backslash.
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
            path.push(digits.iter().fold(0, |byte: u8, digit| byte.wrapping_mul(8) | (digit & 7)));
            path.extend(rest);
        }
        PathBuf::from(OsString::from_vec(path))
    };
    let table = fs::read("/proc/self/mounts")?;
    let lines = table.split(|&byte| byte == b'\n');
    Ok(lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(1)).map(unescaped).collect())
}

#[derive(Clone)]
struct Overlays {
    layers: Layers,
    mounts: Vec<PathBuf>,
    current: PathBuf,
    /// `TMPDIR` lies in the current folder, since the test moves files from it and no file can move into an overlay.
    has_near_temporary: bool,
}

/// What became of a place that a run tried to write.
#[derive(PartialEq, Eq)]
enum Room {
    WasThere,
    Made,
    Impossible,
}

impl Overlays {
    fn with_plan(self, mut plan: Plan) -> Protection {
        self.layers.trees.iter().for_each(|tree| plan.add_folder(tree));
        if self.has_near_temporary {
            plan.add_folder(&self.current.join(TEMPORARY));
        }
        self.layers.warden.set_layered(self.layers.layered_places());
        Protection::new(plan, self)
    }

    /// Returns false if `tree` cannot be overlaid.
    fn add_tree(&mut self, tree: PathBuf) -> bool {
        if self.layers.trees.insert(tree.clone()) && self.layers.probe().is_err() {
            self.layers.trees.remove(&tree);
        }
        self.layers.trees.contains(&tree)
    }

    /// Sees to it that a write to this place goes to a layer.
    fn make_layer_for(&mut self, written: &Written) -> Room {
        let (real, mut room) = (&written.real, Room::WasThere);
        let Some(tree) = tree_around(real, &self.mounts) else { return Room::Impossible };
        if !self.layers.trees.contains(&tree) {
            if !self.add_tree(tree) {
                return Room::Impossible;
            }
            room = Room::Made;
        }
        let warden = &self.layers.warden;
        let open = warden.open.iter().filter(|folder| real.starts_with(folder)).max();
        if let Some(open) = open.filter(|_| !written.is_private) {
            let entry = real.ancestors().find(|place| place.parent() == Some(open));
            // A mount cannot be moved or removed, and nothing can be mounted on a link.
            match entry.filter(|entry| entry.exists() && !entry.is_symlink()) {
                Some(entry) if self.layers.covered.insert(entry.to_owned()) => room = Room::Made,
                Some(_) => {}
                None => return Room::Impossible,
            }
        }
        room
    }
}

/// In a user namespace, an overlay can neither move a real folder nor change what has another owner or group.
/// This puts copies of those in `plan`.
fn make_copies_for(written: &Written, plan: &mut Plan) -> Room {
    let real = &written.real;
    let is_copied = |place: &Path, plan: &Plan| place.ancestors().any(|folder| plan.whole.contains(folder));
    if is_copied(real, plan) {
        return Room::WasThere;
    }
    if written.is_moved && real.is_dir() && !real.is_symlink() {
        if !copy_whole(plan, real) {
            return Room::Impossible;
        }
        plan.whole.insert(real.clone());
        return Room::Made;
    }
    let is_foreign = |place: &&Path| {
        let ids = place.symlink_metadata().map(|found| (found.uid(), found.gid()));
        ids.is_ok_and(|ids| ids != (geteuid().as_raw(), getegid().as_raw())) && plan.entry(place).is_none()
    };
    let foreign: Vec<&Path> = real.ancestors().filter(|place| place.parent().is_some()).filter(is_foreign).collect();
    let Some(&innermost) = foreign.first() else { return Room::WasThere };
    // A program that writes one file of a teammate's folder mostly goes on to the next.
    let shared = foreign.iter().rev().find(|place| place.is_dir() && may_write(place) && !is_sticky(place));
    if shared.is_some_and(|folder| copy_whole(plan, folder)) {
        return Room::Made;
    }
    if innermost.is_dir() {
        plan.add_folder(innermost);
    } else if !copy_whole(plan, innermost) || plan.entry(innermost).is_none() {
        return Room::Impossible;
    }
    Room::Made
}

impl Confinement for Overlays {
    fn command(&self, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.layers.command(self.layers.namespace.clone(), program, top, current)
    }

    fn command_within(&self, server: Pid, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.layers.command(self.layers.namespace.within(server)?, program, top, current)
    }

    fn variables(&self, top: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::from_iter(self.has_near_temporary.then(|| ("TMPDIR", below(top, &self.current).join(TEMPORARY))))
    }

    fn review(&self, plan: &Plan, top: &Path) -> Review {
        let writes = self.layers.warden.take_writes(top);
        if writes.has_delegated {
            return Review::Delegated;
        } else if writes.places.is_empty() {
            return Review::Sound;
        }
        let (mut wider, mut plan) = (self.clone(), plan.clone());
        wider.has_near_temporary |= writes.has_moved_from_temporary;
        let mut is_wider = wider.has_near_temporary != self.has_near_temporary;
        let mut refused = None;
        for written in writes.places {
            let mut rooms = vec![wider.make_layer_for(&written)];
            if self.layers.namespace.has_own_ids() && rooms[0] != Room::Impossible {
                rooms.push(make_copies_for(&written, &mut plan));
            }
            is_wider |= rooms.contains(&Room::Made);
            if rooms.contains(&Room::Impossible) {
                refused.get_or_insert(written.real);
            }
        }
        if is_wider { Review::Widened(wider.with_plan(plan)) } else { refused.map_or(Review::Sound, Review::Refused) }
    }
}
