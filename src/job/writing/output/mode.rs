//! Who may read what xmlmin writes. It holds the input's text, so nobody who may not read the input.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

const OWNER: u32 = 0o600;
const GROUP: u32 = 0o060;
const OTHERS: u32 = 0o006;
const READ: u32 = 0o444;
const ENTER: u32 = 0o111;

/// The permissions for a new file. The umask applies as well.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(u32);

impl Mode {
    pub const OPEN: Self = Self(OWNER | GROUP | OTHERS);

    /// No more open than any of these files.
    pub fn of(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let own_group = rustix::process::getegid().as_raw();
        let mut mode = Self::OPEN.0;
        for input in inputs.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()) {
            // To read a file, one must also be allowed to enter each folder above it.
            for place in input.ancestors().filter_map(|place| place.metadata().ok()) {
                let needed = if place.is_dir() { ENTER } else { READ };
                let others_may = place.mode() & needed & 0o007 != 0;
                // The members of our group are others to a place of another group.
                let group_may = if place.gid() == own_group { place.mode() & needed & 0o070 != 0 } else { others_may };
                if !others_may {
                    mode &= !OTHERS;
                }
                if !group_may {
                    mode &= !GROUP;
                }
            }
        }
        Self(mode)
    }

    /// Options that give a new file this mode.
    pub fn options(self) -> fs::OpenOptions {
        let mut options = fs::File::options();
        options.mode(self.0);
        options
    }

    pub fn create_file(self, path: &Path) -> io::Result<fs::File> {
        self.options().write(true).create_new(true).open(path)
    }

    /// Whoever may read the files may enter the folder.
    pub fn create_folder(self, path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(self.0 | (self.0 & READ) >> 2).create(path)
    }
}
