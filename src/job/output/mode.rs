//! Who may read what xmlmin writes. It holds the input's text, so nobody who may not read the input.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

const OWNER: u32 = 0o600;
const GROUP: u32 = 0o060;
const OTHERS: u32 = 0o006;
const READ: u32 = 0o444;

/// The permissions for a new file. The umask applies as well.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(u32);

impl Mode {
    pub const OPEN: Self = Self(OWNER | GROUP | OTHERS);

    /// No more open than any of these files.
    pub fn of(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let own_group = rustix::process::getegid().as_raw();
        let mut mode = Self::OPEN.0;
        for input in inputs.into_iter().filter_map(|path| path.as_ref().metadata().ok()) {
            let may_read = |class: u32| input.mode() & class & READ != 0;
            if !may_read(OTHERS) {
                mode &= !OTHERS;
            }
            // The members of our group are others to an input of another group.
            if !may_read(if input.gid() == own_group { GROUP } else { OTHERS }) {
                mode &= !GROUP;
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
