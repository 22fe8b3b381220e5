//! Keeps the output up to date from a thread of its own, so that no run waits for the disk.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::{Destination, Shape, atomic};
use crate::judge::{Note, Notes};
use crate::{Cancel, Case, File};

/// With a fast test, syncing each improvement to the disk would be a large part of our work.
const INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Writer {
    cases: Sender<Case>,
    thread: JoinHandle<io::Result<()>>,
}

impl Writer {
    /// Writes `input` before it returns, unless the output is to keep the files that it `holds`. If a later write fails, `cancel` is set.
    pub fn start(
        destination: &Destination,
        input: &Case,
        holds: Option<Case>,
        cancel: Cancel,
        notes: Notes,
    ) -> io::Result<Self> {
        if destination.shape == Shape::Folder {
            destination.write_manifest(input)?;
        }
        let ours = destination.packed(input)?.files().iter().map(|file| file.path().to_owned()).collect();
        let mut target =
            Target { destination: destination.clone(), ours, written: holds, cancel: cancel.clone(), notes };
        if target.written.is_none() {
            target.write(input.clone())?;
        }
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

    /// Writes a result that nothing follows.
    pub fn write_once(destination: &Destination, case: &Case) -> io::Result<()> {
        Self::start(destination, case, None, Cancel::new(), mpsc::channel().0)?.finish()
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
    notes: Notes,
}

impl Target {
    /// Moves the output to a backup if it is no longer what was last written.
    fn save_edit(&mut self) -> io::Result<()> {
        let destination = &self.destination;
        let is_edited = |file: &File| fs::read(destination.locate(file.path())).is_ok_and(|it| it != file.bytes());
        if destination.shape == Shape::Stdout || !self.written.iter().flat_map(Case::files).any(is_edited) {
            return Ok(());
        }
        self.written = None;
        if let Some(backup) = atomic::back_up(&destination.path)? {
            let (output, backup) = (destination.shown(), backup.display());
            let text = format!("{output} was edited, and the search did not take that up. The edit is in {backup}.");
            // Nobody listens once the reduction is over.
            let _ = self.notes.send(Note::Warning(text));
        }
        Ok(())
    }

    fn write(&mut self, case: Case) -> io::Result<()> {
        self.save_edit()?;
        let (path, case) = (&self.destination.path, self.destination.packed(&case)?);
        let mode = self.destination.mode;
        match self.destination.shape {
            _ if self.written.as_ref() == Some(&case) => {}
            Shape::File => atomic::replace_file(path, case.main().bytes(), mode)?,
            Shape::Folder => {
                atomic::replace_folder(path, &case, self.written.as_ref(), &self.ours, &self.cancel, mode)?
            }
            Shape::Stdout => {}
        }
        self.written = Some(case);
        Ok(())
    }
}
