//! Turns an address, a HAR file or an MHTML file into a folder, which is then reduced like any other.

mod folder;
mod har;
mod headers;
mod mhtml;
mod sessions;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::folder::Address;
use super::Job;
use super::Update;
use super::assembly::Assembly;
use super::error::JobError;
use super::inputs::read_within_limit;
use super::output::{Mode, atomic, in_writable_folder};
use super::progress::Listener;
use super::text::counted;
use crate::programs::browser::recording::{self, Response};
use crate::programs::workspace::Site;
use crate::{Cancel, File};

/// The file in a recording that holds its [`Entrance`]. Its name keeps it out of the case.
const ENTRANCE: &str = ".xmlmin-recording";
/// Version 1 had no headers and one origin, and can be read as it is.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Entrance {
    version: u32,
    /// The main file.
    file: PathBuf,
    /// The path at which the browser asked for it, without the first slash.
    path: String,
}

enum Source {
    Address(String),
    Har,
    Mhtml,
}

/// If FILE is such a page, records or unpacks it, and points the job at the folder.
pub(crate) fn prepare(job: &mut Job, listener: Listener<'_>) -> Result<(), JobError> {
    let given = job.file.clone();
    let Some(source) = source_of(&given, job) else { return Ok(()) };
    if job.good.as_ref().is_some_and(|good| source_of(good, job).is_some()) {
        return Err(JobError::usage("--good cannot be a recording: name the folder that a job has made of it"));
    }
    let name = match &source {
        Source::Address(url) => Address::parse(url).map_or("page".into(), |address| address.host.into()),
        Source::Har | Source::Mhtml => given.with_extension(""),
    };
    let folder = in_writable_folder(atomic::suffixed(&name, ".recorded"));
    let saved = fs::read(folder.join(ENTRANCE)).ok().and_then(|text| serde_json::from_slice::<Entrance>(&text).ok());
    let entrance = match saved {
        Some(saved) if job.resume && saved.version <= VERSION => saved,
        _ => write(&responses(&source, &given, job)?, &given, &folder, listener)?,
    };
    // A query may hold a secret, so it is taken from the address and never stored.
    let rest = if let Source::Address(url) = &source { url.find(['?', '#']).map_or("", |at| &url[at..]) } else { "" };
    job.test.page.start = Some(entrance.path + rest);
    job.file = folder.join(entrance.file);
    job.origin.default_output = Some(in_writable_folder(atomic::suffixed(&name, ".min")));
    job.origin.given = Some(given);
    job.also.push(folder.clone());
    job.origin.root = Some(folder);
    Ok(())
}

/// With a command as the test, a saved file is what the command reads, and is reduced as it is.
fn source_of(given: &Path, job: &Job) -> Option<Source> {
    let has_browser = job.test.browser().is_some();
    if let Some(url) = given.to_str().filter(|text| text.starts_with("http://") || text.starts_with("https://")) {
        return Some(Source::Address(url.to_owned()));
    }
    let extension = given.extension().filter(|_| has_browser && job.format.is_none()).unwrap_or_default();
    match extension.to_ascii_lowercase().to_str() {
        Some("har") => Some(Source::Har),
        Some("mhtml" | "mht") => Some(Source::Mhtml),
        _ => None,
    }
}

fn responses(source: &Source, given: &Path, job: &Job) -> Result<Vec<Response>, JobError> {
    let unreadable = |cause: String| unreadable(given, &cause);
    let mut responses = match source {
        Source::Har => har::responses(&read_within_limit(given, 0)?).map_err(unreadable)?,
        Source::Mhtml => mhtml::responses(&read_within_limit(given, 0)?).map_err(unreadable)?,
        Source::Address(url) => {
            let site = Site { work_dir: job.running.work_dir_or_default(), ..Site::default() };
            let recorder = Assembly::silent(job, &site).recorder()?;
            let recorded = recording::record(&recorder, url, &job.cancel);
            recorded.map_err(|cause| JobError::usage(format!("cannot record {}: {cause}", shown(given))))?
        }
    };
    sessions::remove(&mut responses).map_err(unreadable)?;
    Ok(responses)
}

/// What the user gave, without the parts of an address that may hold a secret.
fn shown(given: &Path) -> String {
    let text = given.to_string_lossy();
    match Address::parse(&text) {
        Some(_) => sessions::removed_from_address(text.split(['?', '#']).next().unwrap_or_default()),
        None => text.into_owned(),
    }
}

fn unreadable(given: &Path, cause: &str) -> JobError {
    JobError::usage(format!("cannot read {}: {cause}", shown(given)))
}

fn write(responses: &[Response], given: &Path, folder: &Path, listener: Listener<'_>) -> Result<Entrance, JobError> {
    let Some((case, path)) = folder::lay_out(responses).map_err(|cause| unreadable(given, &cause))? else {
        return Err(JobError::usage(format!("{} gives no HTML, XHTML or SVG page with content", shown(given))));
    };
    let entrance = Entrance { version: VERSION, file: case.main().path().to_owned(), path };
    let count = counted(case.files().len(), "file");
    let case = case.with(File::new(ENTRANCE, serde_json::json!(entrance).to_string()));
    if let Some(backup) = atomic::back_up(folder).map_err(|cause| JobError::io("move", folder, &cause))? {
        listener(Update::Remark(&format!("Moved the existing {} to {}.", folder.display(), backup.display())));
    }
    atomic::replace_folder(folder, &case, None, &HashSet::new(), &Cancel::new(), Mode::of([given]))
        .map_err(|cause| JobError::io("write", folder, &cause))?;
    listener(Update::Remark(&format!("Saved the page as {count} in {}/.", folder.display())));
    Ok(entrance)
}
