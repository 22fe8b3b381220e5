//! Chooses how the user's files are kept from a run.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;

use rustix::process::Pid;

#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(not(target_os = "linux"))]
use super::macos as system;
use super::plan::Plan;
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
    /// A command that gains privileges, or has a daemon or another machine do its work. A namespace or
    /// Landlock would break the first kind, and not reach the second.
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
}

impl Protection {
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
            match Self::new(sandbox, site, guest, home) {
                Ok(protection) => return Ok(protection),
                Err(cause) => reasons.push(format!("{}: {cause}", sandbox.name())),
            }
        }
        let advice = match guest {
            _ if site.sandbox.is_some() => "Leave --sandbox out to try the others".to_string(),
            Guest::GuardedProcessor => {
                return Ok(Self { plan: neighbours::linked(site), confinement: Box::new(Unconfined) });
            }
            Guest::Processor => "If you trust the stylesheet, paste the program's own command after --".to_string(),
            Guest::Command | Guest::Delegate => "Start in a folder that holds only what the test needs".to_owned(),
        };
        Err(io::Error::other(format!("no sandbox can protect your files here ({}). {advice}", reasons.join("; "))))
    }

    fn new(sandbox: Sandbox, site: &Site, guest: Guest, home: &Path) -> io::Result<Self> {
        match (sandbox, guest) {
            (Sandbox::Copy, _) => Ok(Self { plan: neighbours::copied(site)?, confinement: Box::new(Unconfined) }),
            (_, Guest::Command | Guest::Delegate) => system::for_command(sandbox, site, home),
            (_, Guest::Processor | Guest::GuardedProcessor) => {
                let confinement = system::for_processor(sandbox, site, home)?;
                Ok(Self { plan: neighbours::linked(site), confinement })
            }
        }
    }
}
