//! Turns an address, a HAR file or an MHTML file into a folder, which is then reduced like any other.

mod folder;
mod har;
mod headers;
mod mhtml;
mod plain;
mod sessions;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Position;
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use self::folder::SOURCE_MAPS;
pub(crate) use self::plain::plain_form;
use crate::job::Job;
use crate::job::Update;
use crate::job::error::JobError;
use crate::job::reading::inputs::read_within_limit;
use crate::job::running::assembly::Assembly;
use crate::job::running::progress::Listener;
use crate::job::text::{counted, listed};
use crate::job::writing::output::{Destination, Mode, atomic, in_writable_folder};
use crate::judge::journal::record::hex;
use crate::programs::browser::recording::{self, Response};
use crate::programs::browser::replay;
use crate::programs::workspace::Site;
use crate::{Cancel, File};

/// The file in a recording that holds its [`Entrance`]. Its name keeps it out of the case.
const ENTRANCE: &str = ".xmlmin-recording";
/// In versions 1 and 2 the links lead into the folder, and no file names its request. Before version 4, nothing says
/// what the folder was made from. All can be read as they are.
const VERSION: u32 = 4;

#[derive(Serialize, Deserialize)]
struct Entrance {
    version: u32,
    /// The main file.
    file: PathBuf,
    /// The path at which the browser asked for it, without the first slash.
    path: String,
    /// The query of that address with its question mark, less the values that may be secrets.
    #[serde(default)]
    query: String,
    /// The digest of the file that the folder was made from, or of the address without its query.
    #[serde(default)]
    source: Option<String>,
    /// How many later pages of a HAR file did not show the failure.
    #[serde(default)]
    passed_over: usize,
}

enum Source {
    Address(String),
    Har,
    Mhtml,
}

/// If FILE is such a page, records or unpacks it, and points the job at the folder.
///
/// Of several pages in a HAR file, the last is taken, less `passed_over`. Says whether there is one before that.
pub(crate) fn prepare(job: &mut Job, passed_over: usize, listener: Listener<'_>) -> Result<bool, JobError> {
    let given = job.file.clone();
    let Some(source) = source_of(&given, job) else { return Ok(false) };
    if job.good.as_ref().is_some_and(|good| source_of(good, job).is_some()) {
        return Err(JobError::usage("--good cannot be a recording: name the folder that a job has made of it"));
    }
    let name = match &source {
        Source::Address(url) => folder::address(url).as_ref().and_then(|it| it.host_str()).unwrap_or("page").into(),
        Source::Har | Source::Mhtml => given.with_extension(""),
    };
    let folder = in_writable_folder(atomic::suffixed(&name, ".recorded"));
    let saved = fs::read(folder.join(ENTRANCE)).ok().and_then(|text| serde_json::from_slice::<Entrance>(&text).ok());
    // A query may hold a secret, so the whole of it is only ever taken from what the user gave.
    let typed =
        if let Source::Address(url) = &source { url.find(['?', '#']).map(|at| url[at..].to_owned()) } else { None };
    job.origin.default_output = Some(in_writable_folder(atomic::suffixed(&name, ".min")));
    job.also.push(folder.clone());
    let is_resumed = job.resume && passed_over == 0 && has_saved_state(job)?;
    let digest = digest_of(&source, &given)?;
    if is_resumed && saved.as_ref().and_then(|saved| saved.source.as_ref()).is_some_and(|old| *old != digest) {
        return Err(JobError::usage(format!(
            "cannot resume: the input has changed, since {} was not made from this {}. Leave --resume out to start again",
            folder.display(),
            shown(&given)
        )));
    }
    let (entrance, rest, has_earlier_page) = match saved {
        Some(saved) if is_resumed && saved.version <= VERSION => {
            let rest = match typed {
                Some(typed) => typed,
                None if saved.source.is_some() && !matches!(source, Source::Address(_)) => {
                    query_of(&responses(&source, &given, job, saved.passed_over, &mut |_| ())?.0[0].url).to_owned()
                }
                None => saved.query.clone(),
            };
            (saved, rest, false)
        }
        _ => {
            let (responses, has_earlier_page) = responses(&source, &given, job, passed_over, listener)?;
            if passed_over > 0 {
                // It holds the page that was passed over, as this job wrote it a moment ago.
                fs::remove_dir_all(&folder).map_err(|cause| JobError::io("write", &folder, &cause))?;
            }

            let fragment = typed.as_ref().and_then(|typed| typed.find('#').map(|at| &typed[at..]));
            let rest = [query_of(&responses[0].url), fragment.unwrap_or_default()].concat();
            (write(&responses, &source, &given, &folder, passed_over, listener)?, rest, has_earlier_page)
        }
    };
    job.test.page.start = Some(entrance.path + &rest);
    job.file = folder.join(entrance.file);
    job.origin.given = Some(given);
    job.origin.root = Some(folder);
    Ok(has_earlier_page)
}

/// The query of an address with its question mark, or nothing.
fn query_of(address: &str) -> &str {
    let address = address.split('#').next().unwrap_or_default();
    address.find('?').map_or("", |at| &address[at..])
}

fn has_saved_state(job: &Job) -> Result<bool, JobError> {
    let public = Destination::choose(job)?;
    let states = [public.state_path(), public.private().state_path().filter(|_| job.anonymize)];
    Ok(states.into_iter().flatten().any(|state| state.exists()))
}

fn digest_of(source: &Source, given: &Path) -> Result<String, JobError> {
    let bytes = match source {
        Source::Address(_) => shown(given).into_bytes(),
        Source::Har | Source::Mhtml => read_within_limit(given, 0)?,
    };
    Ok(hex(xxh3_128(&bytes)))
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

/// The responses with the page first, and whether the source has a page before that one.
fn responses(
    source: &Source,
    given: &Path,
    job: &Job,
    passed_over: usize,
    listener: Listener<'_>,
) -> Result<(Vec<Response>, bool), JobError> {
    let unreadable = |cause: String| unreadable(given, &cause);
    let (mut responses, mut pages) = match source {
        Source::Har => {
            let archive = har::read(&read_within_limit(given, 0)?, given).map_err(unreadable)?;
            if passed_over == 0 {
                warn_of_bodies(&archive, listener);
            }
            (archive.responses, archive.pages)
        }
        Source::Mhtml => (mhtml::responses(&read_within_limit(given, 0)?).map_err(unreadable)?, Vec::new()),
        Source::Address(url) => {
            let site = Site { work_dir: job.running.work_dir_or_default(), ..Site::default() };
            let recorder = Assembly::silent(job, &site).browser()?;
            let recorded = recording::record(&recorder, url, &job.cancel);
            (recorded.map_err(|cause| JobError::usage(format!("cannot record {}: {cause}", shown(given))))?, Vec::new())
        }
    };
    sessions::remove(&mut responses).map_err(unreadable)?;
    if pages.is_empty() {
        pages.extend(responses.iter().position(|response| response.is_success() && folder::is_page(response)));
    }
    let Some(&page) = pages.iter().nth_back(passed_over) else {
        return Err(JobError::usage(format!(
            "{} gives no HTML, XHTML, SVG or styled XML page with content",
            shown(given)
        )));
    };
    let address = |&page: &usize| PathBuf::from(shown(responses[page].url.as_ref()));
    if passed_over > 0 {
        listener(Update::Remark(&format!("That page does not show the failure. Trying {}.", address(&page).display())));
    } else if pages.len() > 1 {
        let all = listed(&pages.iter().rev().map(address).collect::<Vec<_>>());
        listener(Update::Remark(&format!("The file has {} pages, which are tried from the last: {all}.", pages.len())));
    }
    // What came after the page is what it got. What came before may be what it had from the cache.
    responses.rotate_left(page);
    Ok((responses, passed_over + 1 < pages.len()))
}

fn warn_of_bodies(archive: &har::Archive, listener: Listener<'_>) {
    let advice = "In Firefox, set devtools.netmonitor.responseBodyLimit to 0 before you save it";
    let lacks = [
        (&archive.cut, "only a part of", advice),
        (
            &archive.missing,
            "no body for",
            "If the failure needs one, save it again with content and with the cache off",
        ),
    ];
    for (addresses, what, advice) in lacks.into_iter().filter(|(addresses, ..)| !addresses.is_empty()) {
        let addresses: Vec<PathBuf> = addresses.iter().map(|address| shown(address.as_ref()).into()).collect();
        listener(Update::Warning(&format!("The HAR file has {what} {}. {advice}.", listed(&addresses))));
    }
}

/// What the user gave, without the parts of an address that may hold a secret.
fn shown(given: &Path) -> String {
    let text = given.to_string_lossy();
    folder::address(&text)
        .map_or(text.to_string(), |address| sessions::removed_from_address(&address[..Position::AfterPath]))
}

fn unreadable(given: &Path, cause: &str) -> JobError {
    JobError::usage(format!("cannot read {}: {cause}", shown(given)))
}

/// The first of `responses` is the page.
fn write(
    responses: &[Response],
    source: &Source,
    given: &Path,
    folder: &Path,
    passed_over: usize,
    listener: Listener<'_>,
) -> Result<Entrance, JobError> {
    let address = folder::address(&responses[0].url).ok_or_else(|| unreadable(given, "its page has no web address"))?;
    let mut case = folder::lay_out(responses).map_err(|cause| unreadable(given, &cause))?;
    // An MHTML file has no headers, and without them no font could be loaded from another origin.
    if matches!(source, Source::Mhtml) {
        case = plain_form(&case).unwrap_or(case);
    }
    let query = replay::without_secrets(&address[Position::AfterPath..]);
    let (file, path) = (case.main().path().into(), address.path()[1..].into());
    let entrance =
        Entrance { version: VERSION, file, path, query, source: Some(digest_of(source, given)?), passed_over };
    let is_body = |file: &&File| !file.path().starts_with(SOURCE_MAPS);
    let count = counted(case.files().iter().filter(is_body).count(), "file");
    let case = case.with(File::new(ENTRANCE, serde_json::json!(entrance).to_string()));
    if let Some(backup) = atomic::back_up(folder).map_err(|cause| JobError::io("move", folder, &cause))? {
        listener(Update::Remark(&format!("Moved the existing {} to {}.", folder.display(), backup.display())));
    }
    atomic::replace_folder(folder, &case, None, &HashSet::new(), &Cancel::new(), Mode::of([given]))
        .map_err(|cause| JobError::io("write", folder, &cause))?;
    listener(Update::Remark(&format!("Saved the page as {count} in {}/.", folder.display())));
    Ok(entrance)
}
