//! The names of signals, whose numbers differ between systems.

use rustix::process::Signal;

use crate::judge::Exit;

const NAMES: &[(&str, Signal)] = &[
    ("ABRT", Signal::ABORT),
    ("ALRM", Signal::ALARM),
    ("BUS", Signal::BUS),
    ("FPE", Signal::FPE),
    ("HUP", Signal::HUP),
    ("ILL", Signal::ILL),
    ("INT", Signal::INT),
    ("KILL", Signal::KILL),
    ("PIPE", Signal::PIPE),
    ("QUIT", Signal::QUIT),
    ("SEGV", Signal::SEGV),
    ("SYS", Signal::SYS),
    ("TERM", Signal::TERM),
    ("TRAP", Signal::TRAP),
    ("USR1", Signal::USR1),
    ("USR2", Signal::USR2),
    ("XCPU", Signal::XCPU),
    ("XFSZ", Signal::XFSZ),
];

/// Linux has the most signals.
const HIGHEST: i32 = 64;

/// A name such as `SIGSEGV`.
pub(crate) fn name(number: i32) -> String {
    let known = NAMES.iter().find(|(_, signal)| signal.as_raw() == number);
    known.map_or_else(|| format!("signal {number}"), |(name, _)| format!("SIG{name}"))
}

/// Reads `SEGV`, `sigsegv` or `11`.
pub(crate) fn parse(text: &str) -> Result<i32, String> {
    let upper = text.to_ascii_uppercase();
    let bare = upper.strip_prefix("SIG").unwrap_or(&upper);
    let named = NAMES.iter().find(|(name, _)| *name == bare).map(|(_, signal)| signal.as_raw());
    named
        .or_else(|| text.parse().ok().filter(|number| (1..=HIGHEST).contains(number)))
        .ok_or_else(|| "expected a signal such as SEGV, ABRT or 11".to_owned())
}

/// The signal that a shell reports with this exit code, if it has a name.
pub(crate) fn from_shell_code(code: i32) -> Option<i32> {
    NAMES.iter().map(|(_, signal)| signal.as_raw()).find(|number| code == 128 + number)
}

/// The signal that ended a run, be it the command's own or one that a shell passes on.
pub(crate) fn of_exit(exit: Exit) -> Option<i32> {
    match exit {
        Exit::Signal(number) => Some(number),
        Exit::Code(code) => from_shell_code(code),
        _ => None,
    }
}

/// Whether a program gets this signal for a fault of its own, and not from outside.
pub(crate) fn is_crash(number: i32) -> bool {
    [Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::SEGV, Signal::SYS, Signal::TRAP]
        .iter()
        .any(|signal| signal.as_raw() == number)
}
