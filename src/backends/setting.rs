//! The settings that a message may advise.
//!
//! A message names the method of [`OracleBuilder`](super::OracleBuilder), unless the program that
//! owns the process has other names for them, as the command line has.

use std::fmt;
use std::sync::OnceLock;

static OTHER_NAMES: OnceLock<fn(Setting) -> &'static str> = OnceLock::new();

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "browser-backends"), allow(dead_code, reason = "some are for browsers only"))]
pub(crate) enum Setting {
    AnyCrash,
    BrowserPath,
    Cold,
    Console,
    ExitCode,
    Hang,
    Launcher,
    Match,
    MemoryLimit,
    /// The way to add files to the case.
    MoreFiles,
    /// The ways to tell a failure from others that end alike.
    Narrowing,
    /// The advice to run a program as the user would, without our restrictions.
    OwnCommand,
    Sandbox,
    Signal,
    Source,
    Timeout,
    Wait,
    When,
    WorkDir,
    Xslt,
}

impl Setting {
    /// Has every later message of this process use `name`.
    pub fn name_with(name: fn(Self) -> &'static str) {
        OTHER_NAMES.get_or_init(|| name);
    }

    fn name_in_library(self) -> &'static str {
        match self {
            Self::AnyCrash => "`any_crash`",
            Self::BrowserPath => "`program`",
            Self::Cold => "`cold`",
            Self::Console => "`console`",
            Self::ExitCode => "`exit_code`",
            Self::Hang => "`hang`",
            Self::Launcher => "a launcher",
            Self::Match => "`matching`",
            Self::MemoryLimit => "`memory_limit`",
            Self::MoreFiles => "`Case::with`",
            Self::Narrowing => "`matching`",
            Self::OwnCommand => "run the program with `OracleBuilder::command`",
            Self::Sandbox => "the choice of a sandbox",
            Self::Signal => "`signal`",
            Self::Source => "`source`",
            Self::Timeout => "`timeout`",
            Self::Wait => "`wait`",
            Self::When => "`when`",
            Self::WorkDir => "`work_dir`",
            Self::Xslt => "`OracleBuilder::xslt`",
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(OTHER_NAMES.get().map_or(self.name_in_library(), |name| name(*self)))
    }
}
