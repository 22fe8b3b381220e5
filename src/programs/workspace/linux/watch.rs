//! Sees each write that a process is about to make, through a seccomp filter.
//!
//! The kernel holds the system call until a thread of ours has answered. This guards against a program's honest
//! mistakes. A program that means harm could change a path after we have read it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::{MaybeUninit, offset_of};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, seccomp_data, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

use super::calls::{self, ARCHITECTURE, Act, Call, Operand, WRITING_FLAGS};
use crate::programs::workspace::plan::{is_kernels, resolved_by};

/// One thing that a system call is about to do. A call that moves a file does two.
pub(super) struct Attempt {
    pub act: Act,
    /// The path as the program gave it, made absolute.
    pub given: PathBuf,
    /// Where that path leads for the program, through all symbolic links.
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Allow,
    /// The call is not made, and the program is told that it has succeeded.
    Ignore,
    /// The call fails with "Permission denied".
    Refuse,
}

/// What a new process needs in order to have its writes watched.
pub(super) struct Watch {
    filter: Vec<sock_filter>,
    /// The process sends the filter's descriptor to our thread through this.
    socket: UnixStream,
}

impl Watch {
    /// Starts a thread that has `answer` decide on each call. The thread ends with the last watched process.
    pub fn new(watches_starts: bool, answer: impl Fn(Attempt) -> Answer + Send + 'static) -> io::Result<Self> {
        let (ours, socket) = UnixStream::pair()?;
        thread::Builder::new().spawn(move || {
            if let Some(listener) = receive(ours) {
                serve(&listener, &answer);
            }
        })?;
        let calls = calls::all().filter(|call| watches_starts || call.operands[0].act != Act::Start);
        Ok(Self { filter: filter_for(calls), socket })
    }

    /// Puts the calling process under the watch. It runs between `fork` and `exec`, so it does not allocate.
    pub fn begin(&self) -> io::Result<()> {
        let program = libc::sock_fprog { len: self.filter.len() as u16, filter: self.filter.as_ptr().cast_mut() };
        // Without the second flag, some kernels would slow the program down against attacks on speculation.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the program points to as many instructions as it says, and they outlive the call.
        let descriptor = unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the kernel has just made this descriptor, so nothing else owns it.
        let listener = unsafe { OwnedFd::from_raw_fd(descriptor as i32) };
        let descriptors = [listener.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(&self.socket, &[IoSlice::new(b"!")], &mut attached, SendFlags::empty())?;
        Ok(())
    }
}

/// A filter that holds these calls and lets all others through.
fn filter_for(calls: impl Iterator<Item = &'static Call>) -> Vec<sock_filter> {
    let instruction = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| instruction(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let allow = instruction(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);
    let hold = instruction(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);
    let mut filter = vec![
        load(offset_of!(seccomp_data, arch)),
        instruction(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0),
        allow,
        load(offset_of!(seccomp_data, nr)),
    ];
    for call in calls {
        let body = match call.operands[0].act {
            // Most files are opened only to be read, and those calls must stay fast.
            Act::Open { flags } => vec![
                load(offset_of!(seccomp_data, args) + flags * size_of::<u64>()),
                instruction(BPF_JMP | BPF_JSET, WRITING_FLAGS as u32, 0, 1),
                hold,
                allow,
            ],
            _ => vec![hold],
        };
        filter.push(instruction(BPF_JMP | BPF_JEQ, call.number as u32, 0, body.len() as u8));
        filter.extend(body);
    }
    filter.push(allow);
    filter
}

/// The filter's descriptor, or `None` if no process was started.
fn receive(socket: UnixStream) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let read = || recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut attached, RecvFlags::CMSG_CLOEXEC);
    rustix::io::retry_on_intr(read).ok()?;
    let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = attached.drain().next() else { return None };
    descriptors.next()
}

/// Answers calls until no watched process is left.
fn serve(listener: &OwnedFd, answer: &dyn Fn(Attempt) -> Answer) {
    loop {
        let mut watched = [PollFd::new(listener, PollFlags::IN)];
        if poll(&mut watched, None) == Err(Errno::INTR) {
            continue;
        }
        if !watched[0].revents().contains(PollFlags::IN) {
            return;
        }
        // SAFETY: the structure holds only numbers, and the kernel wants it zeroed.
        let mut held: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills a structure of this type. It fails if the process has ended meanwhile.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut held) } != 0 {
            continue;
        }
        let mut reply = libc::seccomp_notif_resp { id: held.id, val: 0, error: 0, flags: 0 };
        match decide(&Caller { pid: held.pid, arguments: held.data.args }, held.data.nr.into(), answer) {
            Answer::Allow => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Ignore => {}
            Answer::Refuse => reply.error = -libc::EACCES,
        }
        // SAFETY: this request reads a structure of this type.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
    }
}

/// A call is allowed only if all that it does is. One whose path cannot be read is refused.
fn decide(caller: &Caller, number: c_long, answer: &dyn Fn(Attempt) -> Answer) -> Answer {
    let operands = calls::all().filter(|call| call.number == number).flat_map(|call| call.operands);
    let answers: Vec<Answer> = operands.map(|operand| caller.attempt(operand).map_or(Answer::Refuse, answer)).collect();
    answers.into_iter().find(|answer| *answer != Answer::Allow).unwrap_or(Answer::Allow)
}

/// A process that waits in a system call.
struct Caller {
    pid: u32,
    arguments: [u64; 6],
}

impl Caller {
    fn attempt(&self, operand: &Operand) -> Option<Attempt> {
        let name = match operand.name.map(|index| self.arguments[index]) {
            None | Some(0) => PathBuf::new(),
            Some(address) => self.text_at(address)?,
        };
        let start = match operand.start.map(|index| self.arguments[index] as i32) {
            None | Some(libc::AT_FDCWD) => "cwd".to_owned(),
            Some(descriptor) => format!("fd/{descriptor}"),
        };
        let given = if name.is_absolute() { name } else { self.own(&start).read_link().ok()?.join(name) };
        let act = operand.act.with_arguments(&self.arguments);
        let read_link = |path: &Path| self.read_link(path);
        let path = match given.parent().zip(given.file_name()) {
            // A pipe or a socket has a name, and no path.
            _ if given.is_relative() => self.own(&start),
            Some((folder, name)) if !act.follows_last_link() => resolved_by(folder, &read_link).join(name),
            _ => resolved_by(&given, &read_link),
        };
        Some(Attempt { act, given, path })
    }

    /// The target of a symbolic link, among the caller's own mounts.
    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        if path == Path::new("/proc/self") || path == Path::new("/proc/thread-self") {
            return Some(self.pid.to_string().into());
        }
        let root = if is_kernels(path) { PathBuf::from("/") } else { self.own("root") };
        root.join(path.strip_prefix("/").ok()?).read_link().ok()
    }

    fn text_at(&self, address: u64) -> Option<PathBuf> {
        let mut bytes = vec![0; libc::PATH_MAX as usize];
        File::open(self.own("mem")).ok()?.read_at(&mut bytes, address).ok()?;
        bytes.truncate(memchr::memchr(0, &bytes)?);
        Some(OsString::from_vec(bytes).into())
    }

    fn own(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }
}
