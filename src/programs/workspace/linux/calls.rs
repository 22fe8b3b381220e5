//! The system calls that change a file or start a program, and where their arguments are.

use libc::c_long;

/// The kernel's number for the machine's own kind of program.
#[cfg(target_arch = "x86_64")]
pub(super) const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
pub(super) const ARCHITECTURE: u32 = 0xc000_00b7;
#[cfg(target_arch = "riscv64")]
pub(super) const ARCHITECTURE: u32 = 0xc000_00f3;

/// A file that is opened with none of these is only read.
pub(super) const WRITING_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
/// These have the same numbers on every machine. The C library does not name them yet.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

/// What a call does to one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act {
    /// Appends or writes, as the argument with this index says.
    Open {
        flags: usize,
    },
    Append,
    /// Changes a file's content, or makes the file.
    Write,
    /// Makes a folder, a link or the like, and fails if the name is taken.
    Make,
    Remove,
    /// Moves what is there to another path, or gives it a second name.
    Move,
    /// Puts something in the place of what is there.
    Replace,
    /// Changes a mode, an owner, a time or an extended attribute.
    Label,
    /// Starts a program.
    Start,
}

impl Act {
    /// What a call with these arguments does.
    pub fn with_arguments(self, arguments: &[u64; 6]) -> Self {
        let Self::Open { flags } = self else { return self };
        let has = |flag: i32| arguments[flags] as i32 & flag == flag;
        if has(libc::O_TMPFILE) {
            // The file has no name, so this changes nothing in the folder.
            Self::Make
        } else if has(libc::O_APPEND) && !has(libc::O_TRUNC) {
            Self::Append
        } else {
            Self::Write
        }
    }

    /// Whether it acts on the target of a symbolic link, and not on the link itself.
    pub fn follows_last_link(self) -> bool {
        matches!(self, Self::Append | Self::Write | Self::Label)
    }

    /// Whether it can succeed where nothing is.
    pub fn may_create(self) -> bool {
        matches!(self, Self::Append | Self::Write | Self::Make | Self::Replace)
    }
}

pub(super) struct Call {
    pub number: c_long,
    pub operands: &'static [Operand],
}

/// A path among the arguments of a call.
pub(super) struct Operand {
    pub act: Act,
    /// The index of the descriptor that the path starts from. Without one, it starts from the current folder.
    pub start: Option<usize>,
    /// The index of the path. Without one, the descriptor itself is meant.
    pub name: Option<usize>,
}

/// A descriptor, followed by a path that starts from it.
const fn at(start: usize, act: Act) -> Operand {
    Operand { act, start: Some(start), name: Some(start + 1) }
}

const fn path(name: usize, act: Act) -> Operand {
    Operand { act, start: None, name: Some(name) }
}

const LABEL_OF_OPEN_FILE: Operand = Operand { act: Act::Label, start: Some(0), name: None };

const fn call(number: c_long, operands: &'static [Operand]) -> Call {
    Call { number, operands }
}

const COMMON: &[Call] = &[
    call(libc::SYS_openat, &[at(0, Act::Open { flags: 2 })]),
    call(libc::SYS_truncate, &[path(0, Act::Write)]),
    call(libc::SYS_mkdirat, &[at(0, Act::Make)]),
    call(libc::SYS_mknodat, &[at(0, Act::Make)]),
    call(libc::SYS_symlinkat, &[at(1, Act::Make)]),
    call(libc::SYS_linkat, &[at(0, Act::Move), at(2, Act::Make)]),
    call(libc::SYS_unlinkat, &[at(0, Act::Remove)]),
    #[cfg(not(target_arch = "riscv64"))]
    call(libc::SYS_renameat, &[at(0, Act::Move), at(2, Act::Replace)]),
    call(libc::SYS_renameat2, &[at(0, Act::Move), at(2, Act::Replace)]),
    call(libc::SYS_fchmodat, &[at(0, Act::Label)]),
    call(FCHMODAT2, &[at(0, Act::Label)]),
    call(libc::SYS_fchownat, &[at(0, Act::Label)]),
    call(libc::SYS_utimensat, &[at(0, Act::Label)]),
    call(SETXATTRAT, &[at(0, Act::Label)]),
    call(REMOVEXATTRAT, &[at(0, Act::Label)]),
    call(libc::SYS_setxattr, &[path(0, Act::Label)]),
    call(libc::SYS_lsetxattr, &[path(0, Act::Label)]),
    call(libc::SYS_removexattr, &[path(0, Act::Label)]),
    call(libc::SYS_lremovexattr, &[path(0, Act::Label)]),
    call(libc::SYS_fchmod, &[LABEL_OF_OPEN_FILE]),
    call(libc::SYS_fchown, &[LABEL_OF_OPEN_FILE]),
    call(libc::SYS_fsetxattr, &[LABEL_OF_OPEN_FILE]),
    call(libc::SYS_fremovexattr, &[LABEL_OF_OPEN_FILE]),
    call(libc::SYS_execve, &[path(0, Act::Start)]),
];

/// Newer machines have only the forms that take a descriptor.
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[Call] = &[];
#[cfg(target_arch = "x86_64")]
const OLDER: &[Call] = &[
    call(libc::SYS_open, &[path(0, Act::Open { flags: 1 })]),
    call(libc::SYS_creat, &[path(0, Act::Write)]),
    call(libc::SYS_mkdir, &[path(0, Act::Make)]),
    call(libc::SYS_mknod, &[path(0, Act::Make)]),
    call(libc::SYS_symlink, &[path(1, Act::Make)]),
    call(libc::SYS_link, &[path(0, Act::Move), path(1, Act::Make)]),
    call(libc::SYS_unlink, &[path(0, Act::Remove)]),
    call(libc::SYS_rmdir, &[path(0, Act::Remove)]),
    call(libc::SYS_rename, &[path(0, Act::Move), path(1, Act::Replace)]),
    call(libc::SYS_chmod, &[path(0, Act::Label)]),
    call(libc::SYS_chown, &[path(0, Act::Label)]),
    call(libc::SYS_lchown, &[path(0, Act::Label)]),
    call(libc::SYS_utime, &[path(0, Act::Label)]),
    call(libc::SYS_utimes, &[path(0, Act::Label)]),
    call(libc::SYS_futimesat, &[at(0, Act::Label)]),
];

pub(super) fn all() -> impl Iterator<Item = &'static Call> {
    COMMON.iter().chain(OLDER)
}
