//! Runs a crashing program under gdb or lldb, to learn where it crashes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::command::find_program;
use super::workspace::Stage;
use crate::judge::{Debugging, MOST_FRAMES, Mode, Request};

/// Follows every child, since the program may stand behind a script. Each fatal signal gets a
/// backtrace and is then passed on, because some runtimes handle their own. The loop ends with an
/// error once the first process is gone.
const GDB_SCRIPT: &str = "\
set detach-on-fork off
set schedule-multiple on
set disable-randomization off
set print frame-arguments none
set print frame-info location-and-address
set width 0
handle all nostop noprint pass
handle SIGSEGV SIGABRT SIGBUS SIGFPE SIGILL SIGSYS stop print
run
while 1
  if $_thread == 0
    inferior 1
  else
    echo \\n
    backtrace FRAMES
  end
  continue
end
";

enum Debugger {
    Gdb(PathBuf),
    /// It does not follow a program's children, so it serves only where the command itself crashes.
    Lldb(PathBuf),
}

/// The debugger that is installed, for a program's profile.
pub(super) fn debugging() -> Debugging {
    match Debugger::find() {
        Some(Debugger::Gdb(_)) => Debugging::With("gdb"),
        Some(Debugger::Lldb(_)) => Debugging::With("lldb"),
        None => Debugging::NotInstalled,
    }
}

/// The command that runs `words` in a private folder, under a debugger if the request is for that.
pub(super) fn command_for(
    request: &Request<'_>,
    stage: &Stage<'_>,
    words: &[OsString],
    stdin: Option<&Path>,
) -> io::Result<Command> {
    if request.mode == Mode::Debugged
        && let Some(debugger) = Debugger::find()
    {
        return debugger.command(stage, words, stdin);
    }
    let mut command = stage.command(&words[0])?;
    command.args(&words[1..]);
    Ok(command)
}

impl Debugger {
    fn find() -> Option<Self> {
        let find = |name: &str| find_program(name.as_ref()).ok();
        find("gdb").map(Self::Gdb).or_else(|| find("lldb").map(Self::Lldb))
    }

    /// The command that runs `words` under the debugger.
    fn command(&self, stage: &Stage<'_>, words: &[OsString], stdin: Option<&Path>) -> io::Result<Command> {
        let frames = MOST_FRAMES.to_string();
        let start: Vec<OsString> = match self {
            Self::Gdb(program) => {
                let script = stage.temporary().join("backtrace.gdb");
                fs::write(&script, GDB_SCRIPT.replace("FRAMES", &frames))?;
                // With debuginfod, gdb would ask a server on the network for symbols.
                let options = ["-nx", "-batch", "-iex", "set debuginfod enabled off", "-x"].map(OsString::from);
                // gdb cannot start a script, but a shell can.
                let shell = ["--args", "/bin/sh", "-c", r#"exec "$@""#, "sh"].map(OsString::from);
                [&[program.into()], &options[..], &[script.into()], &shell[..]].concat()
            }
            Self::Lldb(program) => {
                let backtrace = format!("thread backtrace --count {frames}");
                // lldb would give the program a terminal of its own, on which it would wait for input.
                let input = stage.temporary().join("lldb-input");
                fs::write(&input, stdin.map(fs::read).transpose()?.unwrap_or_default())?;
                let redirection = format!("settings set target.input-path \"{}\"", input.display());
                let options =
                    ["--no-lldbinit", "--batch", "-o", &redirection, "-o", "run", "-k", &backtrace, "-k", "kill", "--"];
                [&[program.into()], &options.map(OsString::from)[..]].concat()
            }
        };
        let mut command = stage.command(&start[0])?;
        command.args(&start[1..]).args(words);
        Ok(command)
    }
}
