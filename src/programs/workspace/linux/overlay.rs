//! Shows a run all real files in its private folder, and keeps what it writes there.
//!
//! The private folder holds only the case. In the run's own mount namespace, a read-only view of `/` is
//! mounted on it, and on that view an overlay for each tree that the test works in. The upper layer of an
//! overlay is the private folder's own part, so the case and what a run has written show outside too.

use std::collections::BTreeSet;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use rustix::mount::{MountFlags, mount, mount_bind_recursive};
use rustix::process::{Pid, chdir, getegid, geteuid};

use super::namespace::{Namespace, SHELL, before_exec, c_path, make_read_only, probe};
use super::symbolic_links;
use crate::programs::workspace::Site;
use crate::programs::workspace::mirror::{below, remove};
use crate::programs::workspace::neighbours::working_folders;
use crate::programs::workspace::plan::{Entry, Plan, contents, is_kernels, resolved};
use crate::programs::workspace::sandbox::{Confinement, Protection};

/// # Errors
/// If the system refuses a namespace, or one of the folders cannot be overlaid.
pub(super) fn protection(site: &Site, home: &Path) -> io::Result<Protection> {
    let namespace = Namespace::find()?;
    let own = site.current.metadata()?;
    if namespace.has_own_ids() && own.uid() == geteuid().as_raw() && own.gid() != getegid().as_raw() {
        return Err(io::Error::other("the current folder belongs to another group"));
    }
    let mounts = mount_points()?;
    let mut plan = Plan { is_layer: true, ..Plan::of_case(site) };
    let folders = working_folders(site);
    let mut trees = BTreeSet::new();
    let holders = plan.folders.iter().filter(|(_, entries)| entries.values().any(is_part_of_case));
    for folder in holders.map(|(folder, _)| folder).chain(&folders) {
        let refusal = || io::Error::other(format!("another file system is mounted in {}", folder.display()));
        trees.insert(tree_around(folder, &mounts).ok_or_else(refusal)?);
    }
    // Only the folders that a link leads into need these, and they stay read-only if they cannot be overlaid.
    let mut further_trees = BTreeSet::new();
    for (link, target) in absolute_links(&folders) {
        let Some(tree) = link.parent().and_then(|folder| tree_around(folder, &mounts)) else { continue };
        further_trees.extend(tree_around(&target, &mounts));
        trees.insert(tree);
        plan.fill(&link, Entry::Alias(target));
    }
    let mut overlays = Overlays { namespace, trees: Vec::from_iter(trees.iter().cloned()) };
    overlays.try_in(home)?;
    for tree in further_trees.difference(&trees) {
        overlays.trees.push(tree.clone());
        if overlays.try_in(home).is_err() {
            overlays.trees.pop();
        }
    }
    overlays.trees.iter().for_each(|tree| plan.add_folder(tree));
    Ok(Protection { plan, confinement: Box::new(overlays) })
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

struct Overlays {
    namespace: Namespace,
    /// The real folders that get an overlay each.
    trees: Vec<PathBuf>,
}

impl Overlays {
    fn try_in(&self, home: &Path) -> io::Result<()> {
        let folder = home.join("probe");
        let top = folder.join("fs");
        self.trees.iter().try_for_each(|tree| fs::create_dir_all(below(&top, tree)))?;
        let outcome = self.command(SHELL.as_ref(), &top, &top).and_then(probe);
        remove(&folder)?;
        outcome.map_err(|cause| io::Error::other(format!("it cannot be mounted: {cause}")))
    }

    /// The options for mounting `tree`. They hold for a process whose current folder is the one that stands for `/`.
    fn options(&self, tree: &Path, scratch: &Path) -> io::Result<CString> {
        let mut options = Vec::new();
        let upper = tree.strip_prefix("/").unwrap_or(tree);
        for (name, path) in [("lowerdir=", tree), ("upperdir=", upper), ("workdir=", scratch)] {
            options.extend(name.bytes());
            for &byte in path.as_os_str().as_bytes() {
                options.extend(b"\\,:".contains(&byte).then_some(b'\\'));
                options.push(byte);
            }
            options.push(b',');
        }
        // Without `volatile`, the end of each run would wait for the whole disk to be synced.
        options.extend(b"volatile,index=off,");
        options.extend(if self.namespace.has_own_ids() { "userxattr" } else { "redirect_dir=on" }.bytes());
        Ok(CString::new(options)?)
    }

    fn command_in(&self, namespace: Namespace, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        let mut overlays = Vec::new();
        for (number, tree) in self.trees.iter().enumerate() {
            // The kernel needs an empty folder for its own work.
            let scratch = top.with_file_name(format!("overlay-{number}"));
            remove(&scratch)?;
            fs::create_dir(&scratch)?;
            overlays.push((c_path(&below(top, tree))?, self.options(tree, &scratch)?));
        }
        let (top, current) = (c_path(top)?, c_path(current)?);
        Ok(before_exec(program, move || {
            namespace.enter(0)?;
            // From here the upper layers can still be named once the view covers them.
            chdir(&*top)?;
            mount_bind_recursive(c"/", &*top)?;
            make_read_only(&top)?;
            for (place, options) in &overlays {
                mount(c"xmlmin", &**place, c"overlay", MountFlags::empty(), &**options)?;
            }
            Ok(chdir(&*current)?)
        }))
    }
}

impl Confinement for Overlays {
    fn command(&self, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.command_in(self.namespace.clone(), program, top, current)
    }

    fn command_within(&self, server: Pid, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.command_in(self.namespace.within(server)?, program, top, current)
    }
}
