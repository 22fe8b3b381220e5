//! Finds the files that are a test's own code, as opposed to its data.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::template::{LARGEST_SCRIPT, words_of_script};

/// Each may have a version after it, as `python3.12` does.
const INTERPRETERS: [&str; 21] = [
    "Rscript", "ash", "bash", "bun", "dash", "deno", "groovy", "java", "julia", "ksh", "lua", "node", "nodejs", "perl",
    "php", "pwsh", "python", "ruby", "sh", "tclsh", "zsh",
];
/// JavaScript is not among them: unless an interpreter is given it, it is more likely part of a page.
const SCRIPT_EXTENSIONS: [&str; 5] = ["bash", "pl", "py", "rb", "sh"];

pub(super) fn is_interpreter(word: &OsStr) -> bool {
    let name = Path::new(word).file_name().and_then(OsStr::to_str).unwrap_or_default();
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// The content of a file that is small enough to have been written for this failure.
pub(super) fn read_small(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_SCRIPT)?;
    fs::read(path).ok().filter(|text| !text.contains(&0))
}

fn is_script_or_program(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = |start: &mut [u8]| fs::File::open(path).and_then(|mut file| file.read_exact(start)).is_ok();
    path.is_file()
        && (path.extension().is_some_and(|end| SCRIPT_EXTENSIONS.iter().any(|known| end == *known))
            || is_read(&mut start) && (start.starts_with(b"#!") || &start == b"\x7fELF"))
}

/// The programs and scripts that the command names by their paths, also within the script of `sh -c`.
pub(super) fn named_code(command: &[OsString], current: &Path) -> Vec<PathBuf> {
    let mut words: Vec<&OsStr> = Vec::new();
    for word in command {
        match current.join(word).is_file() {
            true => words.push(word),
            false => words.extend(words_of_script(word.as_bytes()).map(OsStr::from_bytes)),
        }
    }
    let mut code = Vec::new();
    let mut is_run = command.first().is_some_and(|program| program.as_bytes().contains(&b'/'));
    for word in words.into_iter().filter(|word| !word.is_empty()) {
        let path: PathBuf = current.join(word).components().collect();
        // A file that the kernel makes up, or a device, is no code, and reading it may block.
        let is_code = path.is_file() && !path.starts_with("/proc") && (is_run || is_script_or_program(&path));
        code.extend(is_code.then_some(path));
        // After these options comes code or a module's name, and no path.
        let is_plain_option = word.as_bytes().starts_with(b"-") && !["-c", "-e", "-m"].iter().any(|it| word == *it);
        is_run = is_interpreter(word) || (is_run && is_plain_option);
    }
    code
}

/// Whatever may be a relative path in the scripts that the command names.
pub(super) fn words_in_named_code(command: &[OsString], current: &Path) -> Vec<OsString> {
    let scripts: Vec<Vec<u8>> = named_code(command, current).iter().filter_map(|path| read_small(path)).collect();
    scripts.iter().flat_map(|script| words_of_script(script)).map(|word| OsStr::from_bytes(word).to_owned()).collect()
}

/// The code that some commands run. A cut in it would change the test, and not the case.
#[derive(Default)]
pub(crate) struct TestCode {
    /// With all links resolved.
    named: HashSet<PathBuf>,
    /// The last part of each word in the scripts. A script finds its helpers by paths that it computes.
    helper_names: HashSet<OsString>,
}

impl TestCode {
    pub fn add(&mut self, command: &[OsString], current: &Path) {
        self.named.extend(named_code(command, current).iter().filter_map(|path| path.canonicalize().ok()));
        let words = words_in_named_code(command, current);
        self.helper_names.extend(words.iter().filter_map(|word| Some(Path::new(word).file_name()?.to_owned())));
    }

    pub fn contains(&self, path: &Path) -> bool {
        let is_helper = path.file_name().is_some_and(|name| self.helper_names.contains(name));
        (is_helper && is_script_or_program(path))
            || (!self.named.is_empty() && path.canonicalize().is_ok_and(|real| self.named.contains(&real)))
    }
}
