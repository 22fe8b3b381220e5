//! The one folder that holds a reduction's private folders.
//!
//! After `kill -9` nobody removes it. So its owner holds a lock in it, and each new reduction
//! removes the folders whose lock is free.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::mirror::remove;

const FOLDER_PREFIX: &str = "xmlmin-run-";

/// Dropping it removes the folder.
pub(crate) struct Home {
    path: PathBuf,
    lock: Option<fs::File>,
}

/// Whether a folder of this name is the [`Home`] of some reduction.
pub(super) fn is_name_of_home(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())
}

impl Home {
    pub fn new(parent: &Path) -> io::Result<Self> {
        let parent = parent.canonicalize()?;
        remove_abandoned(&parent);
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let unnamed = folder.path().join("lock");
        let lock = fs::File::create_new(&unnamed)?;
        // Others look only for the final name, so they never find it unlocked.
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, lock_in(folder.path()))?;
        }
        Ok(Self { path: folder.keep(), lock: Some(lock) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // NFS cannot remove a folder in which a file is open.
        self.lock = None;
        let _ = remove(&self.path);
    }
}

/// Named after the machine, since a shared file system may not show one machine's locks to another.
fn lock_in(folder: &Path) -> PathBuf {
    folder.join(format!("lock-1@{}", rustix::system::uname().nodename().to_string_lossy()))
}

fn remove_abandoned(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    let is_free = |lock: PathBuf| fs::File::options().write(true).open(lock).is_ok_and(|lock| lock.try_lock().is_ok());
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if is_name_of_home(&entry.file_name())
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && is_free(lock_in(&entry.path()))
        {
            let _ = remove(&entry.path());
        }
    }
}
