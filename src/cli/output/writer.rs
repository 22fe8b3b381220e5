//! Keeps the output up to date from a thread of its own, so that no run waits for the disk.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Destination, Shape, atomic};
use crate::{Cancel, Case};

/// With a fast test, syncing each improvement to the disk would be a large part of our work.
const INTERVAL: Duration = Duration::from_millis(500);

pub(in crate::cli) struct Writer {
    cases: Sender<Case>,
    thread: JoinHandle<io::Result<()>>,
}

impl Writer {
    /// Writes `first` before it returns. If a later write fails, `cancel` is set.
    pub fn start(destination: &Destination, input: &Case, first: Option<Case>, cancel: Cancel) -> io::Result<Self> {
        if destination.shape == Shape::Folder {
            destination.write_manifest(input)?;
        }
        let ours = destination.with_companions(input).files().iter().map(|file| file.path().to_owned()).collect();
        let mut target = Target { destination: destination.clone(), ours, written: None, cancel: cancel.clone() };
        first.map_or(Ok(()), |first| target.write(first))?;
        let (cases, queue) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            let mut due = Instant::now();
            while let Ok(mut case) = queue.recv() {
                while let Ok(later) = queue.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    case = later;
                }
                due = Instant::now() + INTERVAL;
                target.write(case).inspect_err(|_| cancel.cancel())?;
            }
            Ok(())
        })?;
        Ok(Self { cases, thread })
    }

    pub fn write(&self, case: &Case) {
        // If the thread has stopped, `finish` says why.
        let _ = self.cases.send(case.clone());
    }

    /// Waits until the last case is on the disk.
    pub fn finish(self) -> io::Result<()> {
        drop(self.cases);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

struct Target {
    destination: Destination,
    ours: HashSet<PathBuf>,
    written: Option<Case>,
    cancel: Cancel,
}

impl Target {
    fn write(&mut self, case: Case) -> io::Result<()> {
        let (path, case) = (&self.destination.path, self.destination.packed(&case)?);
        match self.destination.shape {
            _ if self.written.as_ref() == Some(&case) => {}
            Shape::File => atomic::replace_file(path, case.main().bytes())?,
            Shape::Folder => atomic::replace_folder(path, &case, self.written.as_ref(), &self.ours, &self.cancel)?,
            Shape::Stdout => {}
        }
        self.written = Some(case);
        Ok(())
    }
}
