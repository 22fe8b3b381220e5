//! What a job reads. This file decides which files make the case.

pub(crate) mod archive;
pub(crate) mod catalog;
pub(crate) mod good;
pub(crate) mod grizzly;
pub(crate) mod inputs;
pub(crate) mod recording;

use std::fs;
use std::path::Path;

use crate::Format;
use crate::job::paths::located;
use crate::job::reading::inputs::{Inputs, Selection};
use crate::job::running::assembly::Assembly;
use crate::job::writing::output::{Destination, Shape};
use crate::job::writing::reports;
use crate::job::{Job, JobError, Status, older};
use crate::judge::journal::record::hex;

/// Reads the case. A reduction that is resumed goes on with the files that it began with.
pub(crate) fn inputs(job: &Job, working: &Destination, public: &Destination) -> Result<Inputs, JobError> {
    let mut inputs = on_disk(job, working, public)?;
    if let Some(edited) = job.edited_case() {
        inputs.case = edited.clone();
    }
    Ok(inputs)
}

fn on_disk(job: &Job, working: &Destination, public: &Destination) -> Result<Inputs, JobError> {
    let root = job.origin.root.clone().unwrap_or_default();
    let companions: Vec<_> =
        job.origin.companions.iter().filter_map(|it| located(&root.join(it.path())).ok()).collect();
    let is_companion = |path: &Path| !companions.is_empty() && located(path).is_ok_and(|it| companions.contains(&it));
    let is_ours = |path: &Path| {
        working.is_ours(path) || public.is_ours(path) || reports::is_ours(job, path) || is_companion(path)
    };
    let documents = Inputs::read(job, Selection::Documents, &is_ours);
    let Some(saved_digest) = saved_digest(job, working) else { return as_requested(documents?, job, &is_ours) };

    let is_resumed = |inputs: &Inputs| hex(inputs.case.digest()) == saved_digest;
    if documents.as_ref().is_ok_and(is_resumed) {
        return documents;
    }
    if let Ok(inputs) = &documents
        && asks_browser(job, inputs)
    {
        // A browser might ask for other files this time, so the list beside the output says which it did.
        let mut listed = working.read_manifest();
        listed.retain(|path| !is_ours(&inputs.site.root.join(path)));
        if let Some(inputs) = inputs.with_only(&listed).ok().filter(is_resumed) {
            return Ok(inputs);
        }
    }
    Inputs::read(job, older::SELECTION_OF_FORMAT_1, &is_ours).ok().filter(is_resumed).map_or(documents, Ok)
}

/// The digest of the case that is resumed, if it has several files.
fn saved_digest(job: &Job, destination: &Destination) -> Option<String> {
    if !job.resume || destination.shape != Shape::Folder {
        return None;
    }
    let state = fs::read(destination.state_path().filter(|path| path.is_file())?).ok()?;
    Some(older::records::parse(&state).ok()??.header.input)
}

/// Whether a browser must say which files the document loads. A stylesheet names them all itself.
fn asks_browser(job: &Job, inputs: &Inputs) -> bool {
    let is_page = inputs.case.main().format() != Format::Xslt && job.test.source.is_none();
    job.follow && job.test.browser().is_some() && is_page
}

fn as_requested(inputs: Inputs, job: &Job, is_ours: &dyn Fn(&Path) -> bool) -> Result<Inputs, JobError> {
    if !asks_browser(job, &inputs) {
        return Ok(inputs);
    }
    let inputs = inputs.as_requested(&Assembly::silent(job, &inputs.site).scouts()?, is_ours, &job.cancel)?;
    if job.cancel.is_cancelled() {
        return Err(JobError::new(Status::Interrupted, "interrupted before the input was seen to fail"));
    }
    Ok(inputs)
}
