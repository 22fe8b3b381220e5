//! A test case of Grizzly, Mozilla's fuzzing harness: a folder with a page, its preferences and `test_info.json`.

use std::collections::BTreeMap;

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::File;
use crate::job::Job;
use crate::job::Update;
use crate::job::error::JobError;
use crate::job::reading::inputs::read_within_limit;
use crate::job::running::progress::Listener;
use crate::job::writing::output::{atomic, in_writable_folder};
use crate::programs::browser::Browser;

const INFO: &str = "test_info.json";
/// Older versions keep the preferences here, and name no assets.
const PREFERENCES: &str = "prefs.js";
/// Every run that does not crash pays the wait in full.
const LONGEST_WAIT: f64 = 5.0;
/// Those that Grizzly saves, besides the sanitizers'. Any other might make the browser load code from the folder.
const VARIABLES: [&str; 6] = [
    "GNOME_ACCESSIBILITY",
    "MOZ_CHAOSMODE",
    "MOZ_FUZZ_CRASH_ON_LARGE_ALLOC",
    "MOZ_FUZZ_HAS_GPU",
    "MOZ_FUZZ_LARGE_ALLOC_LIMIT",
    "XPCOM_DEBUG_BREAK",
];

#[derive(Deserialize)]
struct Info {
    /// The page.
    target: PathBuf,
    /// Files by their roles, in the folder `assets_path`.
    assets: Option<BTreeMap<String, PathBuf>>,
    assets_path: Option<PathBuf>,
    env: Option<BTreeMap<String, String>>,
    /// The seconds for which the test ran.
    duration: Option<f64>,
    /// Whether the page was served over HTTPS.
    https: Option<bool>,
    /// Whether the failure was a hang.
    hang: Option<bool>,
}

/// If FILE is such a folder and the test is a browser, sets what it stands for.
pub(crate) fn prepare(job: &mut Job, listener: Listener<'_>) -> Result<(), JobError> {
    let folder = job.file.clone();
    if job.test.browser().is_none() || !folder.join(INFO).is_file() {
        return Ok(());
    }
    let unreadable = |name: &Path, cause: &str| JobError::usage(format!("{}: {cause}", folder.join(name).display()));
    let read = |name: &Path| {
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(unreadable(INFO.as_ref(), &format!("{} lies outside its folder", name.display())));
        }
        let path = folder.join(name);
        Ok(File::new(name, read_within_limit(&path, 0)?))
    };
    let mut companions = vec![read(INFO.as_ref())?];
    let info: Info =
        serde_json::from_slice(companions[0].bytes()).map_err(|cause| unreadable(INFO.as_ref(), &cause.to_string()))?;
    let mut assets = info.assets.unwrap_or_default();
    assets.values_mut().for_each(|name| *name = info.assets_path.clone().unwrap_or_default().join(&name));
    assets.retain(|_, name| {
        let exists = folder.join(&name).exists();
        if !exists {
            listener(Update::Warning(&format!("The asset {} is missing, so it is not used.", name.display())));
        }
        exists
    });
    if info.https == Some(true) {
        listener(Update::Remark(
            "Grizzly served this page over HTTPS. xmlmin uses HTTP on localhost, which is a secure context too.",
        ));
    }
    if info.hang == Some(true) {
        listener(Update::Remark(
            "Grizzly saved this page as a hang. xmlmin keeps what the first run shows, unless you add --hang.",
        ));
    }
    if folder.join(PREFERENCES).is_file() {
        assets.entry("prefs".to_owned()).or_insert(PREFERENCES.into());
    }
    for name in assets.values() {
        let inner = atomic::files_in(&folder.join(name)).map_err(|cause| JobError::io("read", &folder, &cause))?;
        let names = if inner.is_empty() { vec![name.clone()] } else { inner.iter().map(|it| name.join(it)).collect() };
        companions.extend(names.iter().map(|name| read(name)).collect::<Result<Vec<_>, _>>()?);
    }

    let real = folder.canonicalize().map_err(|cause| JobError::io("read", &folder, &cause))?;
    let named = if folder.file_name().is_some() { &folder } else { &real };
    let default_output = job.origin.default_output.insert(in_writable_folder(atomic::suffixed(named, ".min")));
    let output = job.output.as_ref().unwrap_or(default_output);
    let is_firefox = job.test.browser() == Some(Browser::Firefox);
    let (page, mut used) = (&mut job.test.page, Vec::new());
    if is_firefox
        && page.preference_file.is_none()
        && let Some(name) = assets.get("prefs")
    {
        page.preference_file = Some(folder.join(name));
        page.printed_preference_file = (!job.anonymize).then(|| output.join(name));
        used.push(format!("the preferences in {}", name.display()));
    }
    if let Some(seconds) = info.duration.filter(|&seconds| seconds > 0.0 && page.wait.is_none()) {
        let seconds = seconds.min(LONGEST_WAIT);
        page.wait = Some(Duration::from_secs_f64(seconds));
        used.push(format!("--wait {seconds}"));
    }
    page.environment = info.env.into_iter().flatten().filter_map(harmless).collect();
    used.extend(page.environment.iter().map(|(name, _)| name.clone()));
    if !used.is_empty() {
        listener(Update::Remark(&format!("From this test case of Grizzly: {}.", used.join(", "))));
    }
    job.file = folder.join(read(&info.target)?.path());
    job.also.push(folder.clone());
    job.origin.root = Some(folder);
    job.origin.companions = companions;
    Ok(())
}

/// What may be set of a variable. A sanitizer's options that name a file or a program are left out.
fn harmless((name, value): (String, String)) -> Option<(String, String)> {
    if !["ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"].contains(&&*name) {
        return (VARIABLES.contains(&&*name) && !value.contains('\0')).then_some((name, value));
    }
    let is_switch = |option: &&str| {
        let (key, value) = option.split_once('=').unwrap_or_default();
        let is_word = key.chars().all(|it| it.is_ascii_lowercase() || it == '_');
        let names_file = ["path", "include", "suppressions"].iter().any(|word| key.contains(word));
        is_word && !names_file && (matches!(value, "true" | "false") || value.parse::<i64>().is_ok())
    };
    let options = value.split([':', ',', ' ']).filter(is_switch).collect::<Vec<_>>().join(":");
    (!options.is_empty()).then_some((name, options))
}
