//! Turns an address, a HAR file or an MHTML file into a folder, which is then reduced like any other.

mod folder;
mod har;
mod headers;
mod mhtml;
mod sessions;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

use self::folder::Address;
use super::args::Args;
use super::choose::browsers;
use super::display::Display;
use super::failure::Failure;
use super::inputs::read_within_limit;
use super::output::{Mode, atomic, in_writable_folder};
use super::signals;
use super::text::counted;
use crate::backends::browser::recording::{self, Response};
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

/// If FILE is such a page, records or unpacks it, and points the flags at the folder.
pub(super) fn prepare(mut args: Args) -> Result<Args, Failure> {
    let Some(given) = args.file.clone() else { return Ok(args) };
    let Some(source) = source_of(&given, &args)? else { return Ok(args) };
    let name = match &source {
        Source::Address(url) => Address::parse(url).map_or("page".into(), |address| address.host.into()),
        Source::Har | Source::Mhtml => given.with_extension(""),
    };
    let folder = in_writable_folder(atomic::suffixed(&name, ".recorded"));
    let saved = fs::read(folder.join(ENTRANCE)).ok().and_then(|text| serde_json::from_slice::<Entrance>(&text).ok());
    let entrance = match saved {
        Some(saved) if args.search.resume && saved.version <= VERSION => saved,
        _ => write(&responses(&source, &given, &args)?, &given, &folder, &args)?,
    };
    // A query may hold a secret, so it is taken from the command line and never stored.
    let rest = if let Source::Address(url) = &source { url.find(['?', '#']).map_or("", |at| &url[at..]) } else { "" };
    args.engines.browser.start = Some(entrance.path + rest);
    args.file = Some(folder.join(entrance.file));
    args.files.default_output = Some(in_writable_folder(atomic::suffixed(&name, ".min")));
    args.files.given = Some(given);
    args.files.also.push(folder.clone());
    args.files.root = Some(folder);
    Ok(args)
}

/// With a command as the test, a saved file is what the command reads, and is reduced as it is.
fn source_of(given: &Path, args: &Args) -> Result<Option<Source>, Failure> {
    let has_browser = args.engines.browser.browser.is_some();
    if let Some(url) = given.to_str().filter(|text| text.starts_with("http://") || text.starts_with("https://")) {
        return Ok(Some(Source::Address(url.to_owned())));
    }
    let extension = given.extension().filter(|_| has_browser && args.files.format.is_none()).unwrap_or_default();
    Ok(match extension.to_ascii_lowercase().to_str() {
        Some("har") => Some(Source::Har),
        Some("mhtml" | "mht") => Some(Source::Mhtml),
        _ => None,
    })
}

fn responses(source: &Source, given: &Path, args: &Args) -> Result<Vec<Response>, Failure> {
    let unreadable = |cause: String| unreadable(given, &cause);
    let mut responses = match source {
        Source::Har => har::responses(&read_within_limit(given, 0)?).map_err(unreadable)?,
        Source::Mhtml => mhtml::responses(&read_within_limit(given, 0)?).map_err(unreadable)?,
        Source::Address(url) => {
            let recorder = browsers::recorder(args, &mpsc::channel().0)?;
            let recorded = recording::record(&recorder, url, &signals::cancel_on_signals()?);
            recorded.map_err(|cause| Failure::usage(format!("cannot record {}: {cause}", shown(given))))?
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

fn unreadable(given: &Path, cause: &str) -> Failure {
    Failure::usage(format!("cannot read {}: {cause}", shown(given)))
}

fn write(responses: &[Response], given: &Path, folder: &Path, args: &Args) -> Result<Entrance, Failure> {
    let Some((case, path)) = folder::lay_out(responses).map_err(|cause| unreadable(given, &cause))? else {
        return Err(Failure::usage(format!("{} gives no HTML, XHTML or SVG page with content", shown(given))));
    };
    let entrance = Entrance { version: VERSION, file: case.main().path().to_owned(), path };
    let count = counted(case.files().len(), "file");
    let case = case.with(File::new(ENTRANCE, serde_json::json!(entrance).to_string()));
    let mut display = Display::new(&args.display);
    if let Some(backup) = atomic::back_up(folder).map_err(|cause| Failure::io("move", folder, &cause))? {
        display.say(&format!("Moved the existing {} to {}.", folder.display(), backup.display()));
    }
    atomic::replace_folder(folder, &case, None, &HashSet::new(), &Cancel::new(), Mode::of([given]))
        .map_err(|cause| Failure::io("write", folder, &cause))?;
    display.say(&format!("Saved the page as {count} in {}/.", folder.display()));
    Ok(entrance)
}
