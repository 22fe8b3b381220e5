//! Chooses how the user's files are kept from a run.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::Pid;

#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(not(target_os = "linux"))]
use super::macos as system;
use super::plan::{Plan, is_kernels, may_write, resolved};
use super::{Site, neighbours};

/// A way to keep a run from changing real files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sandbox {
    /// In a mount namespace, writes go to a layer above the real folders.
    Overlay,
    /// The nearest files are copied. The others are linked, and Landlock makes them read-only.
    Landlock,
    /// The folders that the test needs are copied whole, and nothing else is there.
    Copy,
}

impl Sandbox {
    pub(crate) const ALL: [Self; 3] = [Self::Overlay, Self::Landlock, Self::Copy];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Overlay => "overlay",
            Self::Landlock => "landlock",
            Self::Copy => "copy",
        }
    }
}

/// The kind of program that runs in a private folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Guest {
    /// The user's command. It may use the network, and write what it names by an absolute path.
    Command,
    /// A command that starts one of the [delegates](super::delegates), or that a launcher runs.
    Delegate,
    /// An XSLT processor, which may write only in the run's folder and reach no network.
    Processor,
    /// An XSLT processor whose own options already see to that.
    GuardedProcessor,
}

/// What the system enforces on the processes of a run.
pub(super) trait Confinement: Send + Sync {
    /// A command for `program`, in the private folder where `top` stands for `/` and `current` for the current folder.
    fn command(&self, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command>;

    /// The same, in a sandbox that the children of a process have the right to enter. That process is confined too.
    fn command_within(&self, _: Pid, program: &OsStr, top: &Path, current: &Path) -> io::Result<Command> {
        self.command(program, top, current)
    }

    /// The variables that lead a run in `top` to other folders than the usual ones.
    fn variables(&self, _top: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    /// Looks at what the latest run in `top` tried to write. `plan` is what that folder held.
    fn review(&self, _plan: &Plan, _top: &Path) -> Review {
        Review::Sound
    }
}

/// Whether the sandbox has changed the course of a run.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux can watch a run"))]
pub(super) enum Review {
    Sound,
    /// It may have, and this protection has room for what the run writes.
    Widened(Protection),
    /// The run started a program that cannot work in this sandbox.
    Delegated,
    /// The run could not write this place, and no room can be made for it.
    Refused(PathBuf),
}

struct Unconfined;

impl Confinement for Unconfined {
    fn command(&self, program: &OsStr, _: &Path, _: &Path) -> io::Result<Command> {
        Ok(Command::new(program))
    }
}

/// What a private folder holds, and the confinement that makes it safe.
pub(super) struct Protection {
    pub plan: Plan,
    pub confinement: Box<dyn Confinement>,
    /// Nothing keeps a run from a real file that it reaches by an absolute path.
    pub is_open: bool,
}

impl Protection {
    pub fn new(plan: Plan, confinement: impl Confinement + 'static) -> Self {
        Self { plan, confinement: Box::new(confinement), is_open: false }
    }

    /// The first sandbox that works here. `home` is the folder that holds the private ones.
    ///
    /// # Errors
    /// If none does, with the reason for each.
    pub fn choose(site: &Site, guest: Guest, home: &Path) -> io::Result<Self> {
        let choices: &[Sandbox] = match (&site.sandbox, guest) {
            (Some(chosen), _) => std::slice::from_ref(chosen),
            (None, Guest::Command) => &Sandbox::ALL,
            (None, Guest::Delegate) => &[Sandbox::Copy],
            (None, Guest::Processor | Guest::GuardedProcessor) => &[Sandbox::Landlock, Sandbox::Overlay],
        };
        let mut reasons = Vec::new();
        for &sandbox in choices {
            match Self::of_kind(sandbox, site, guest, home) {
                Ok(protection) => return Ok(protection),
                Err(cause) => reasons.push(format!("{}: {cause}", sandbox.name())),
            }
        }
        let advice = match guest {
            _ if site.sandbox.is_some() => "Leave --sandbox out to try the others".to_string(),
            Guest::GuardedProcessor => {
                return Ok(Self::new(neighbours::linked(site), Unconfined));
            }
            Guest::Processor => "If you trust the stylesheet, paste the program's own command after --".to_string(),
            Guest::Command | Guest::Delegate => "Start in a folder that holds only what the test needs".to_owned(),
        };
        Err(io::Error::other(format!("no sandbox can protect your files here ({}). {advice}", reasons.join("; "))))
    }

    fn of_kind(sandbox: Sandbox, site: &Site, guest: Guest, home: &Path) -> io::Result<Self> {
        match (sandbox, guest) {
            (Sandbox::Copy, _) => {
                let plan = neighbours::copied(site)?;
                // No write can be seen coming, so the files that the command names are kept now.
                for named in site.named.iter().map(|path| resolved(path)).filter(|path| !is_kernels(path)) {
                    if may_write(&named) && !site.is_input(&named) {
                        site.kept.keep(&named, false)?;
                    }
                }
                Ok(Self { is_open: true, ..Self::new(plan, Unconfined) })
            }
            (_, Guest::Command | Guest::Delegate) => system::for_command(sandbox, site, home),
            (_, Guest::Processor | Guest::GuardedProcessor) => {
                let confinement = system::for_processor(sandbox, site, home)?;
                Ok(Self { plan: neighbours::linked(site), confinement, is_open: false })
            }
        }
    }
}
