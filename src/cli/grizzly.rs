//! A test case of Grizzly, Mozilla's fuzzing harness: a folder with a page, its preferences and `test_info.json`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::args::Args;
use super::browser::values::preference_file;
use super::display::Display;
use super::failure::Failure;
use super::output::{atomic, in_writable_folder};
use crate::File;
use crate::backends::browser::Browser;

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
}

/// If FILE is such a folder and the test is a browser, sets the flags that it stands for.
pub(super) fn prepare(mut args: Args) -> Result<Args, Failure> {
    let is_test_case = |folder: &PathBuf| args.engines.browser.browser.is_some() && folder.join(INFO).is_file();
    let Some(folder) = args.file.clone().filter(is_test_case) else { return Ok(args) };
    let unreadable = |name: &Path, cause: &str| Failure::usage(format!("{}: {cause}", folder.join(name).display()));
    let read = |name: &Path| {
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(unreadable(INFO.as_ref(), &format!("{} lies outside its folder", name.display())));
        }
        let path = folder.join(name);
        Ok(File::new(name, fs::read(&path).map_err(|cause| Failure::io("read", &path, &cause))?))
    };
    let mut companions = vec![read(INFO.as_ref())?];
    let info: Info =
        serde_json::from_slice(companions[0].bytes()).map_err(|cause| unreadable(INFO.as_ref(), &cause.to_string()))?;
    let mut assets = info.assets.unwrap_or_default();
    assets.values_mut().for_each(|name| *name = info.assets_path.clone().unwrap_or_default().join(&name));
    if folder.join(PREFERENCES).is_file() {
        assets.entry("prefs".to_owned()).or_insert(PREFERENCES.into());
    }
    for name in assets.values() {
        let inner = atomic::files_in(&folder.join(name)).map_err(|cause| Failure::io("read", &folder, &cause))?;
        let names = if inner.is_empty() { vec![name.clone()] } else { inner.iter().map(|it| name.join(it)).collect() };
        companions.extend(names.iter().map(|name| read(name)).collect::<Result<Vec<_>, _>>()?);
    }

    let real = folder.canonicalize().map_err(|cause| Failure::io("read", &folder, &cause))?;
    let named = if folder.file_name().is_some() { &folder } else { &real };
    let default_output = args.files.default_output.insert(in_writable_folder(atomic::suffixed(named, ".min")));
    let output = args.files.output.as_ref().unwrap_or(default_output);
    let (flags, mut used) = (&mut args.engines.browser, Vec::new());
    if let Some(name) = assets.get("prefs").filter(|_| flags.browser == Some(Browser::Firefox) && flags.prefs.is_none())
    {
        let preferences = preference_file(&folder.join(name).to_string_lossy());
        let preferences = flags.prefs.insert(preferences.map_err(|cause| unreadable(name, &cause))?);
        preferences.file = (!args.questions.anonymize).then(|| output.join(name));
        used.push(format!("the preferences in {}", name.display()));
    }
    if let Some(seconds) = info.duration.filter(|&seconds| seconds > 0.0 && flags.wait.is_none()) {
        let seconds = seconds.min(LONGEST_WAIT);
        flags.wait = Some(Duration::from_secs_f64(seconds));
        used.push(format!("--wait {seconds}"));
    }
    flags.environment = info.env.into_iter().flatten().filter_map(harmless).collect();
    used.extend(flags.environment.iter().map(|(name, _)| name.clone()));
    if !used.is_empty() {
        Display::new(&args.display).say(&format!("From this test case of Grizzly: {}.", used.join(", ")));
    }
    args.file = Some(folder.join(read(&info.target)?.path()));
    args.files.also.push(folder.clone());
    args.files.root = Some(folder);
    args.files.companions = companions;
    Ok(args)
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
