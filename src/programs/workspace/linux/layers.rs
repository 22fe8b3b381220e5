//! The mounts of a run in the overlay sandbox.
//!
//! In the run's own mount namespace, a read-only view of `/` is mounted on the private folder. On that view goes an
//! overlay for each tree that the test writes in. Its upper layer is the private folder's own part, so the case and
//! what a run has written show outside too. Then the whole machine is made read-only, and the same overlays are
//! mounted at the real paths. Only the folders that the warden guards stay real.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, OsStr};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use rustix::fs::CWD;
use rustix::mount::{MountFlags, MoveMountFlags, OpenTreeFlags, mount, mount_bind_recursive, move_mount, open_tree};
use rustix::process::chdir;

use super::namespace::{Namespace, SHELL, before_exec, c_path, make_read_only, make_writable, probe};
use super::warden::Warden;
use crate::programs::workspace::mirror::{below, remove};

#[derive(Clone)]
pub(super) struct Layers {
    pub namespace: Namespace,
    pub warden: Arc<Warden>,
    /// The folder that holds the private ones.
    pub home: PathBuf,
    /// The real folders that get an overlay each.
    pub trees: BTreeSet<PathBuf>,
    /// The places within open folders at which a run sees the overlay all the same.
    pub covered: BTreeSet<PathBuf>,
    /// The sockets that servers listen on. An overlay would cut them off.
    pub sockets: Vec<PathBuf>,
}

/// A mount that is copied from one place and put at another.
struct Graft {
    from: CString,
    to: CString,
    /// It is copied before anything is mounted, and so shows the real files.
    is_real: bool,
    copy: Option<OwnedFd>,
}

impl Graft {
    fn new(from: &Path, to: &Path, is_real: bool) -> io::Result<Self> {
        Ok(Self { from: c_path(from)?, to: c_path(to)?, is_real, copy: None })
    }

    /// A place that has gone is left out.
    fn take_copy(&mut self) {
        self.copy = copy_of(&self.from).ok();
    }
}

fn copy_of(path: &CStr) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
    Ok(open_tree(CWD, path, flags)?)
}

fn attach(copy: &OwnedFd, path: &CStr) -> io::Result<()> {
    Ok(move_mount(copy, c"", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

/// The paths of the sockets that are bound now.
pub(super) fn bound_sockets() -> Vec<PathBuf> {
    let table = fs::read_to_string("/proc/net/unix").unwrap_or_default();
    let paths: BTreeSet<&Path> = table.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..]))).collect();
    let is_socket = |path: &PathBuf| path.metadata().is_ok_and(|found| found.file_type().is_socket());
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).filter(is_socket).collect()
}

impl Layers {
    /// Mounts everything once, to learn whether that works.
    pub fn probe(&self) -> io::Result<()> {
        let folder = self.home.join("probe");
        let top = folder.join("fs");
        self.trees.iter().try_for_each(|tree| fs::create_dir_all(below(&top, tree)))?;
        let outcome = self.command(self.namespace.clone(), SHELL.as_ref(), &top, &top).and_then(probe);
        remove(&folder)?;
        outcome.map_err(|cause| io::Error::other(format!("it cannot be mounted: {cause}")))
    }

    /// The real paths at which a run sees an overlay.
    pub fn layered_places(&self) -> Vec<PathBuf> {
        let places = self.trees.union(&self.covered);
        places.filter(|place| !self.warden.is_named(place)).cloned().collect()
    }

    /// What goes at the real paths. A mount within another comes after it.
    fn grafts(&self, top: &Path) -> io::Result<Vec<Graft>> {
        let mut grafts = Vec::new();
        for place in self.layered_places() {
            grafts.push(Graft::new(&below(top, &place), &place, false)?);
        }
        let is_cut_off = |socket: &&PathBuf| self.trees.iter().any(|tree| socket.starts_with(tree));
        for place in self.warden.open.iter().chain(self.sockets.iter().filter(is_cut_off)) {
            grafts.push(Graft::new(place, place, true)?);
        }
        grafts.sort_by_key(|graft| graft.to.as_bytes().len());
        Ok(grafts)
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

    pub fn command(&self, namespace: Namespace, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        let mut overlays = Vec::new();
        for (number, tree) in self.trees.iter().enumerate() {
            // The kernel needs an empty folder for its own work.
            let scratch = top.with_file_name(format!("overlay-{number}"));
            remove(&scratch)?;
            fs::create_dir(&scratch)?;
            overlays.push((c_path(&below(top, tree))?, self.options(tree, &scratch)?));
        }
        let mut grafts = self.grafts(top)?;
        let watch = self.warden.watch(top)?;
        let (home, top, current) = (c_path(&self.home)?, c_path(top)?, c_path(current)?);
        Ok(before_exec(program, move || {
            namespace.enter(0)?;
            grafts.iter_mut().filter(|graft| graft.is_real).for_each(Graft::take_copy);
            // From here the upper layers can still be named once the view covers them.
            chdir(&*top)?;
            mount_bind_recursive(c"/", &*top)?;
            make_read_only(&top)?;
            for (place, options) in &overlays {
                mount(c"xmlmin", &**place, c"overlay", MountFlags::empty(), &**options)?;
            }
            grafts.iter_mut().filter(|graft| !graft.is_real).for_each(Graft::take_copy);
            let private_folders = copy_of(&home)?;

            make_read_only(c"/")?;
            // A debugger writes to a process through `/proc`.
            make_writable(c"/proc");
            for graft in &grafts {
                if let Some(copy) = &graft.copy {
                    let _ = attach(copy, &graft.to);
                }
            }
            attach(&private_folders, &home)?;
            chdir(&*current)?;
            watch.begin()
        }))
    }
}
