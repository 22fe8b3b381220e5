//! The signal to stop, which runs and long computations both heed.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

thread_local! {
    /// The signal of the reduction that runs on this thread.
    static HEEDED: RefCell<Cancel> = RefCell::default();
}

/// Stops a reduction from another thread, or from an event handler. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// Set to end one run, while the reduction goes on.
    one_run: Option<Arc<AtomicBool>>,
}

impl Cancel {
    /// A flag that is not yet set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the reduction to end with its best case so far.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::SeqCst);
    }

    /// Whether [`cancel`](Self::cancel) was called. In a [`Trial`](crate::Trial), also whether the reduction's time is up
    /// or the answer is no longer needed.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::SeqCst)
            || self.one_run.as_ref().is_some_and(|flag| flag.load(Ordering::SeqCst))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Calls `work`, in which [`Self::is_heeded_now`] tells of this signal. A parser is too far down to be given it.
    pub(crate) fn heed_during<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = HEEDED.replace(self.clone());
        let result = work();
        HEEDED.set(outer);
        result
    }

    /// Returns true if the work on this thread is no longer wanted, so that its result may be anything.
    pub(crate) fn is_heeded_now() -> bool {
        HEEDED.with_borrow(Self::is_cancelled)
    }

    /// The same flag, which also counts as set from `deadline` on.
    pub(crate) fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self.clone() }
    }

    /// The same flag, which also counts as set once `one_run` is.
    pub(crate) fn or_when(&self, one_run: Arc<AtomicBool>) -> Self {
        Self { one_run: Some(one_run), ..self.clone() }
    }
}

/// Shares a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self { flag, ..Self::default() }
    }
}
