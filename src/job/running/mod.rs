//! What runs: the programs and the judge that a job describes, and what is kept up to date while they run.

pub(crate) mod assembly;
pub(crate) mod course;
pub(crate) mod diagnosis;
pub(crate) mod examiner;
pub(crate) mod keeper;
pub(crate) mod originals;
pub(crate) mod packaging;
pub(crate) mod progress;
pub(crate) mod state;
