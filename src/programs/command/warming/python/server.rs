//! A Python process that has imported a program's modules, and forks for each run.
//!
//! A run starts as any other does, but with a shell that only waits in the program's place. The forked child joins
//! that shell's sandbox and process group and takes its output pipes, so all limits hold as for a fresh process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use crate::judge::{Exit, Observation};
use crate::programs::process::{self, Capture, Group, Limits, MARK_VARIABLE};
use crate::programs::workspace::Stage;

/// Moves the socket from standard input to descriptor 3.
const LAUNCHER: &str = r#"exec "$@" 3<&0 </dev/null"#;
const TICK: Duration = Duration::from_millis(20);
/// The server says how a child has ended at once, unless that has left its process group and so lives on.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Server {
    group: Group,
    control: UnixStream,
    streams: [Capture; 2],
    /// The time that each run saves.
    start_time: Duration,
}

impl Server {
    /// # Errors
    /// If it does not get ready within the limits, or its runs could affect each other.
    pub fn start(
        stage: &Stage<'_>,
        words: &[OsString],
        add_hook: impl FnOnce(&mut Command),
        limits: Limits<'_>,
    ) -> io::Result<Self> {
        let (began, (control, theirs)) = (Instant::now(), UnixStream::pair()?);
        let mut command = stage.command("/bin/sh")?;
        command.args(["-c", LAUNCHER, "sh"]).args(words).stdin(OwnedFd::from(theirs));
        add_hook(&mut command);
        let mut group = Group::spawn_server(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        drop(command);
        let streams = [Capture::new(group.child().stdout.take())?, Capture::new(group.child().stderr.take())?];
        control.set_read_timeout(Some(TICK))?;
        let mut server = Self { group, control, streams, start_time: Duration::ZERO };
        server.answer(|server| {
            let is_too_large = limits.memory.is_some_and(|most| server.group.memory() > most);
            limits.cancel.is_cancelled() || began.elapsed() >= limits.time || is_too_large
        })?;
        server.start_time = began.elapsed();
        Ok(server)
    }

    /// Makes one run. Its time and its output include those of the imports, as in a fresh process.
    ///
    /// # Errors
    /// If the server is of no more use. That says nothing of the case.
    pub fn run(&mut self, stage: &Stage<'_>, stdin: Option<&Path>, limits: Limits<'_>) -> io::Result<Observation> {
        // The shell ends once the server has closed this pipe.
        let (shell_input, release) = io::pipe()?;
        let mut shell = stage.command_within(self.group.pid(), "/bin/sh")?;
        shell.args(["-c", "read -r _"]).stdin(shell_input);
        let limits = Limits { time: limits.time.saturating_sub(self.start_time), ..limits };
        let mut seen = process::run_with(&mut shell, limits, |shell| {
            let pid = shell.pid().as_raw_pid().to_string();
            let own = |name: &str| format!("/proc/{pid}/{name}");
            let output = |name: &str| File::options().write(true).open(own(name));
            let input = File::open(stdin.unwrap_or(Path::new("/dev/null")))?;
            let files =
                [input, output("fd/1")?, output("fd/2")?, File::open(own("ns/user"))?, File::open(own("ns/mnt"))?];
            let descriptors: Vec<BorrowedFd<'_>> = files.iter().map(File::as_fd).chain([release.as_fd()]).collect();
            let folder = stage.current().into_os_string();
            let fields = [pid.as_bytes(), folder.as_encoded_bytes(), MARK_VARIABLE.as_bytes(), shell.id().as_bytes()];
            let sent = self.send(&fields.join(&0), &descriptors);
            drop(release);
            sent
        })?;
        let ended = Instant::now();
        let status = self.answer(|_| ended.elapsed() >= PATIENCE)?;
        if matches!(seen.exit, Exit::Code(_) | Exit::Signal(_)) {
            seen.exit = process::exit_of(ExitStatus::from_raw(status));
        }
        for (stream, of_imports) in [&mut seen.stdout, &mut seen.stderr].into_iter().zip(&self.streams) {
            stream.splice(..0, of_imports.bytes().iter().copied());
        }
        seen.duration += self.start_time;
        Ok(seen)
    }

    fn send(&self, message: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(6))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(descriptors));
        sendmsg(&self.control, &[IoSlice::new(message)], &mut attached, SendFlags::empty())?;
        Ok(())
    }

    /// The number that the server sends next.
    fn answer(&mut self, gives_up: impl Fn(&Self) -> bool) -> io::Result<i32> {
        let mut line = [0; 32];
        loop {
            let read = self.control.read(&mut line);
            self.streams.iter_mut().for_each(Capture::read_available);
            match read {
                Ok(count) => return String::from_utf8_lossy(&line[..count]).trim().parse().map_err(io::Error::other),
                Err(cause) if gives_up(self) => return Err(cause),
                Err(_) => {}
            }
        }
    }
}
