//! Packs each case before another back end runs it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Archive;
use crate::backends::backend::{Backend, Observation};
use crate::backends::debugger::Debugger;
use crate::{Case, Purpose, Trial};

pub(crate) struct Packing {
    pub inner: Box<dyn Backend>,
    pub archive: Arc<Archive>,
}

impl Backend for Packing {
    fn inner(&self) -> Option<&dyn Backend> {
        Some(&*self.inner)
    }

    fn observe(&self, parts: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        // A candidate with all the input's parts shows whether packing them anew keeps the failure.
        let is_candidate = trial.purpose == Purpose::Candidate;
        let packed = if is_candidate { self.archive.pack_anew(parts) } else { self.archive.pack(parts) };
        self.inner.observe(&packed?, trial, limit)
    }

    fn debug(&self, debugger: &Debugger, parts: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        self.inner.debug(debugger, &self.archive.pack(parts)?, trial, limit)
    }

    /// A command names only the archive, whatever is in it.
    fn reproduction(&self, _: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        self.inner.reproduction(self.archive.original(), locate)
    }
}
