//! Reads what earlier releases have stored. Nothing else in a job knows of older formats.

pub(crate) mod identity;
pub(crate) mod records;

use crate::job::reading::inputs::Selection;
use crate::job::writing::output::Destination;
use crate::job::{Job, JobError};

/// State of format 1 is about the files of a folder that are not hidden, and not about all its documents.
pub(super) const SELECTION_OF_FORMAT_1: Selection = Selection::Visible;

/// With `--anonymize`, state of format 3 lies beside the anonymous output. This moves it to the private one.
pub(super) fn move_private_state(job: &Job, working: &Destination, public: &Destination) -> Result<(), JobError> {
    if job.anonymize && job.resume {
        working.take_over_from(public).map_err(|cause| JobError::io("move", &public.path, &cause))?;
    }
    Ok(())
}
