//! The sandboxes that Linux offers.

mod calls;
mod layers;
mod namespace;
mod overlay;
mod read_only;
mod warden;
mod watch;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use self::namespace::Sealed;
use self::read_only::ReadOnly;
use self::warden::Warden;
use super::Site;
use super::home::is_name_of_home;
use super::plan::is_kernels;
use super::sandbox::{Confinement, Protection, Sandbox};

pub(super) fn for_command(sandbox: Sandbox, site: &Site, home: &Path) -> io::Result<Protection> {
    if sandbox == Sandbox::Overlay { overlay::protection(site, home) } else { read_only::protection(site, home) }
}

pub(super) fn for_processor(sandbox: Sandbox, site: &Site, home: &Path) -> io::Result<Box<dyn Confinement>> {
    // Only a script that the user has put in the processor's place names anything, such as its log.
    let warden = Warden::new(site, home, &[]);
    let writable = [&warden.open[..], &[home.to_owned()]].concat();
    let warden = (!warden.open.is_empty()).then_some(warden);
    Ok(match sandbox {
        Sandbox::Overlay => Box::new(Sealed::new(writable, warden)?),
        _ => Box::new(ReadOnly::offline(writable, warden)?),
    })
}

/// Every symbolic link in and below `folders`. A relative path through one can lead to any real file.
fn symbolic_links(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut searched: BTreeSet<PathBuf> = BTreeSet::new();
    for folder in folders {
        let is_new = |entry: &walkdir::DirEntry| {
            let is_ours = is_name_of_home(entry.file_name());
            !entry.file_type().is_dir() || !(is_ours || is_kernels(entry.path()) || searched.contains(entry.path()))
        };
        if !folder.ancestors().any(|above| searched.contains(above)) {
            let entries = walkdir::WalkDir::new(folder).same_file_system(true).into_iter().filter_entry(is_new);
            links.extend(entries.flatten().filter(|entry| entry.path_is_symlink()).map(|entry| entry.into_path()));
            searched.insert(folder.clone());
        }
    }
    links
}
