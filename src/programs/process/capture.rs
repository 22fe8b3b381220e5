//! Reads a child's output without blocking and without keeping all of it.

use std::io;
use std::os::fd::OwnedFd;

use crate::judge::Observation;

const HEAD_BYTES: usize = Observation::MOST_PRINTED;
/// The reason for a crash comes last, after whatever flood led to it.
const TAIL_BYTES: usize = 256 << 10;
/// As much as a pipe can hold, so one turn empties it, yet a flood cannot keep us from the clock.
const BYTES_PER_TURN: usize = 1 << 20;

/// One output stream: its start and its end.
pub(crate) struct Capture {
    pipe: Option<OwnedFd>,
    kept: Vec<u8>,
}

impl Capture {
    pub fn new(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Self> {
        let pipe = pipe.map(Into::into);
        if let Some(pipe) = &pipe {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self { pipe, kept: Vec::new() })
    }

    /// The pipe, until every writer has closed it.
    pub fn pipe(&self) -> Option<&OwnedFd> {
        self.pipe.as_ref()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.kept
    }

    /// Takes what is in the pipe now.
    pub fn read_available(&mut self) {
        let mut buffer = [0; 16 << 10];
        let mut taken = 0;
        while let Some(pipe) = self.pipe.as_ref().filter(|_| taken < BYTES_PER_TURN) {
            match rustix::io::read(pipe, &mut buffer) {
                Err(rustix::io::Errno::AGAIN) => break,
                Err(rustix::io::Errno::INTR) => {}
                Ok(0) | Err(_) => self.pipe = None,
                Ok(count) => {
                    self.kept.extend_from_slice(&buffer[..count]);
                    taken += count;
                }
            }
        }
        if self.kept.len() > HEAD_BYTES + TAIL_BYTES {
            self.kept.drain(HEAD_BYTES..self.kept.len() - TAIL_BYTES);
        }
    }

    /// Hands over what was read so far, for a child that serves many runs.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.kept)
    }

    /// Ends the capture at once: a grandchild may hold the pipe open for ever.
    pub fn finish(mut self) -> Vec<u8> {
        self.read_available();
        self.kept
    }
}
