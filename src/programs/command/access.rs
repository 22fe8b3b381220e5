//! Reads a command and its scripts to tell how the test gets at the files of the case.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::code::{is_interpreter, named_code, read_small};
use super::template::{Template, words_of_script};
use crate::programs::workspace::Site;

/// Programs that take their orders from a file which the command does not name.
const TASK_RUNNERS: [&str; 19] = [
    "ant", "bazel", "bundle", "cargo", "ctest", "dotnet", "go", "gradle", "just", "make", "mvn", "ninja", "npm", "npx",
    "pnpm", "pytest", "rake", "tox", "yarn",
];

/// How a test finds the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    /// Only by the paths that are filled into its command, so any other path will do there.
    Arguments,
    /// Perhaps by those paths, and perhaps by the place of the input.
    Unknown,
    /// By a name that is written in its code.
    Name,
}

impl Access {
    pub fn of(command: &[OsString], template: &Template, site: &Site) -> Self {
        let inputs: HashSet<PathBuf> = site.files.iter().map(|file| site.root.join(file)).collect();
        let own = template.fixed_text();
        let scripts = scripts_of(command, site);
        let words = || own.iter().chain(&scripts).flat_map(|text| words_of_script(text)).map(as_path);
        let names: HashSet<&OsStr> = site.files.iter().filter_map(|file| file.file_name()).collect();
        let is_input_name = |word: &Path| word.file_name().is_some_and(|name| names.contains(name));
        if words().any(|word| word.is_relative() && is_input_name(word)) {
            return Self::Name;
        } else if words().any(is_input_name) {
            // This ends a path that is computed, perhaps from an argument, as in `$(dirname "$1")/other.xml`.
            return Self::Unknown;
        }

        let folders: HashSet<&Path> = inputs.iter().flat_map(|input| input.ancestors().skip(1)).collect();
        let is_input_folder = |word: &Path| {
            let is_relative = word.is_relative() && !word.as_os_str().is_empty();
            is_relative && site.current.join(word).canonicalize().is_ok_and(|real| folders.contains(&*real))
        };
        // In a script, a lone dot is far more often an operator than a folder.
        let searches =
            words().filter(|word| word.file_name().is_some()).any(|word| is_input_folder(word) || is_glob(word))
                || own.iter().any(|word| is_input_folder(as_path(word)));
        let changes_folder =
            words().any(|word| ["cd", "pushd", "chdir"].iter().any(|known| word.as_os_str() == *known));
        // A stylesheet that the command names may include the input, for one.
        let is_linked_from_data = || {
            let data = command.iter().map(|word| site.current.join(word)).filter(|path| !inputs.contains(path));
            data.filter_map(|path| read_small(&path)).any(|text| words_of_script(&text).map(as_path).any(is_input_name))
        };
        let may_ignore_path =
            template.appends_path() && (!reads_last_argument(command, &own, &scripts) || is_linked_from_data());
        if searches || changes_folder || may_ignore_path { Self::Unknown } else { Self::Arguments }
    }
}

/// The text of each script that the command names, but for files of the case.
fn scripts_of(command: &[OsString], site: &Site) -> Vec<Vec<u8>> {
    let is_input = |path: &PathBuf| site.files.iter().any(|file| site.root.join(file) == *path);
    named_code(command, &site.current).iter().filter(|path| !is_input(path)).filter_map(|it| read_small(it)).collect()
}

/// Whether the test surely reads a path that is added to its command: an installed tool does, and
/// a script that looks at its arguments.
fn reads_last_argument(command: &[OsString], own: &[Vec<u8>], scripts: &[Vec<u8>]) -> bool {
    static ARGUMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)\$\{?[1-9@*]|\barg[vs]\b").expect("the pattern is fixed"));
    let program = Path::new(&command[0]);
    let is_installed = program.components().count() == 1 || program.starts_with("/usr") || program.starts_with("/bin");
    let runs_other_code = |word: &OsString| is_interpreter(word) || TASK_RUNNERS.iter().any(|runner| word == runner);
    let is_tool = is_installed && scripts.is_empty() && !command.iter().any(runs_other_code);
    is_tool || own.iter().chain(scripts).any(|text| ARGUMENT.is_match(text))
}

fn is_glob(word: &Path) -> bool {
    let word = word.as_os_str().as_bytes();
    word.ends_with(b"/*") || word.windows(3).any(|it| it.starts_with(b"*.") && it[2].is_ascii_alphabetic())
}

fn as_path(word: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(word))
}
