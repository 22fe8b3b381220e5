//! Gives a child process mounts of its own.
//!
//! The methods of [`Namespace`] and the functions for mounts run between `fork` and `exec`, where nothing may
//! allocate. So every path and text is prepared beforehand.

use std::ffi::{CStr, CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountPropagationFlags, mount_bind_recursive, mount_change};
use rustix::process::{Pid, getegid, geteuid};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use super::warden::Warden;
use super::watch::Watch;
use crate::Cancel;
use crate::programs::process::{self, Limits};
use crate::programs::workspace::sandbox::Confinement;

/// How a child enters a mount namespace.
#[derive(Clone)]
pub(super) struct Namespace {
    /// The maps of the user's and the group's id, if the right to mount has to come from a user namespace.
    id_maps: Option<[String; 2]>,
    /// The user namespace to make the new one in, if that is not our own.
    outer: Option<Arc<File>>,
}

impl Namespace {
    /// The first kind that this process may make.
    pub fn find() -> io::Result<Self> {
        let to_itself = |id: u32| format!("{id} {id} 1");
        let direct = Self { id_maps: None, outer: None };
        if geteuid().is_root() && direct.try_it().is_ok() {
            return Ok(direct);
        }
        let own = Self { id_maps: Some([to_itself(geteuid().as_raw()), to_itself(getegid().as_raw())]), outer: None };
        own.try_it().map_err(|cause| io::Error::other(format!("namespaces are refused: {cause}")))?;
        Ok(own)
    }

    /// One that the children of `process` may enter, since it lies within their user namespace.
    pub fn within(&self, process: Pid) -> io::Result<Self> {
        let outer = self.has_own_ids().then(|| File::open(format!("/proc/{}/ns/user", process.as_raw_pid())));
        Ok(Self { outer: outer.transpose()?.map(Arc::new), ..self.clone() })
    }

    fn try_it(&self) -> io::Result<()> {
        let namespace = self.clone();
        probe(before_exec(SHELL.as_ref(), move || namespace.enter(0)))
    }

    /// Whether the child is in a user namespace, where files of other users and groups cannot be copied up.
    pub fn has_own_ids(&self) -> bool {
        self.id_maps.is_some()
    }

    /// Moves the calling process into new namespaces: one for mounts, and those that `more_kinds` has flags for.
    pub fn enter(&self, more_kinds: libc::c_int) -> io::Result<()> {
        if let Some(outer) = &self.outer {
            move_into_link_name_space(outer.as_fd(), Some(LinkNameSpaceType::User))?;
        }
        let for_ids = if self.has_own_ids() { libc::CLONE_NEWUSER } else { 0 };
        // SAFETY: none of these flags unshares the table of descriptors, which other code relies on.
        if unsafe { libc::unshare(libc::CLONE_NEWNS | for_ids | more_kinds) } != 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some([user, group]) = &self.id_maps {
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", user)?;
            write(c"/proc/self/gid_map", group)?;
        }
        // Otherwise the child's mounts would show outside too.
        Ok(mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?)
    }
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    rustix::io::write(rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?, text.as_bytes())?;
    Ok(())
}

/// Makes the mount at `path` and all below it read-only.
pub(super) fn make_read_only(path: &CStr) -> io::Result<()> {
    set_attributes(path, libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0)
}

/// Makes the mount at `path` writable again. One that was read-only before we came stays so.
pub(super) fn make_writable(path: &CStr) {
    let _ = set_attributes(path, 0, 0, libc::MOUNT_ATTR_RDONLY);
}

fn set_attributes(path: &CStr, flags: libc::c_int, attr_set: u64, attr_clr: u64) -> io::Result<()> {
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    // SAFETY: the path ends in NUL, and the size is that of the structure. Both outlive the call.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &change, size_of_val(&change))
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(super) const SHELL: &str = "/bin/sh";

/// A command whose process calls `prepare` before it becomes `program`. `prepare` must not allocate or take a lock.
pub(super) fn before_exec(program: &OsStr, prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static) -> Command {
    let mut command = Command::new(program);
    // SAFETY: each caller passes a closure that only makes system calls on data that it owns.
    unsafe { command.pre_exec(prepare) };
    command
}

/// Runs a command for [`SHELL`] that writes nothing but a device, to learn whether its preparation works.
pub(super) fn probe(mut shell: Command) -> io::Result<()> {
    let seen = process::run(shell.args(["-c", ": >>/dev/null"]), Limits::new(Duration::MAX, None, &Cancel::new()))?;
    if seen.is_clean() { Ok(()) } else { Err(io::Error::other(format!("a shell ends with {}", seen.exit))) }
}

pub(super) fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// Namespaces with no network, in which all but a few places are read-only.
pub(super) struct Sealed {
    namespace: Namespace,
    writable: Vec<PathBuf>,
    warden: Option<Arc<Warden>>,
}

impl Sealed {
    pub fn new(writable: Vec<PathBuf>, warden: Option<Arc<Warden>>) -> io::Result<Self> {
        let sealed = Self { namespace: Namespace::find()?, writable, warden };
        probe(sealed.command(SHELL.as_ref(), Path::new("/"), Path::new("/"))?)?;
        Ok(sealed)
    }
}

impl Confinement for Sealed {
    fn command(&self, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        let watch = self.warden.as_ref().map(|warden| warden.watch(top)).transpose()?;
        let writable: Vec<CString> = self.writable.iter().map(|path| c_path(path)).collect::<io::Result<_>>()?;
        let (namespace, current) = (self.namespace.clone(), c_path(current)?);
        Ok(before_exec(program, move || {
            namespace.enter(libc::CLONE_NEWNET)?;
            make_read_only(c"/")?;
            // A debugger writes to a process through `/proc`.
            make_writable(c"/proc");
            for path in &writable {
                mount_bind_recursive(&**path, &**path)?;
                make_writable(path);
            }
            rustix::process::chdir(&*current)?;
            watch.as_ref().map_or(Ok(()), Watch::begin)
        }))
    }
}
