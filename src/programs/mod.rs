//! Commands, XSLT processors and browsers, with their processes and their private folders.

pub(crate) mod browser;
pub(crate) mod builtin;
pub(crate) mod command;
mod debugger;
pub(crate) mod process;
mod shell;
mod warm;
pub(crate) mod workspace;
pub(crate) mod xslt;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even if a thread has panicked while it held it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
