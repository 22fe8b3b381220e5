//! Slow-starting processes that serve many runs.

use std::collections::HashMap;
use std::sync::Mutex;

use super::lock;

use crate::judge::Request;
use crate::session::Variant;

/// At most one waiting process for each worker.
pub(super) struct Warm<T> {
    idle: Mutex<HashMap<usize, T>>,
    /// The user has asked for a fresh process for each run.
    is_off: bool,
}

impl<T> Warm<T> {
    pub fn new(is_off: bool) -> Self {
        Self { idle: Mutex::default(), is_off }
    }

    /// The worker's process, unless this run must start a fresh one, as that which confirms a result must.
    pub fn take(&self, request: &Request<'_>) -> Option<T> {
        let waiting = lock(&self.idle).remove(&request.worker);
        if request.demand.is_cold { None } else { waiting }
    }

    /// Keeps a healthy process for the worker's next run.
    pub fn keep(&self, request: &Request<'_>, process: T) {
        if !self.is_off && request.demand.variant == Variant::PLAIN {
            lock(&self.idle).insert(request.worker, process);
        }
    }
}
