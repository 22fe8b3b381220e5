//! Reads a command and its scripts for the paths and programs that they mention.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::code::words_in_named_code;
use super::find_program;
use super::template::{scripts, words_of_script};

/// Programs that gain privileges, or have a daemon or another machine do their work.
const DELEGATES: [&str; 14] = [
    "apptainer",
    "doas",
    "docker",
    "flatpak",
    "nerdctl",
    "podman",
    "qsub",
    "sbatch",
    "singularity",
    "snap",
    "srun",
    "ssh",
    "sudo",
    "systemd-run",
];
/// These name places for other reasons than to have them written.
const AMBIENT_VARIABLES: [&str; 5] = ["HOME", "OLDPWD", "PATH", "PWD", "TMPDIR"];

/// Whatever may be a path or a program's name in the command or in its scripts.
fn words(command: &[OsString], current: &Path) -> BTreeSet<PathBuf> {
    let (scripts, in_code) = (scripts(command, current), words_in_named_code(command, current));
    let whole = command.iter().chain(&in_code).map(|word| word.as_bytes());
    let parts = whole.clone().chain(scripts.iter().map(Vec::as_slice)).flat_map(words_of_script);
    whole.chain(parts).map(|word| OsStr::from_bytes(word).into()).collect()
}

/// The same, with the words of the program itself if it is a script on `PATH`.
fn words_with_program(command: &[OsString], current: &Path) -> BTreeSet<PathBuf> {
    let installed = command.first().and_then(|program| find_program(program).ok());
    words(&[command, &Vec::from_iter(installed.map(OsString::from))].concat(), current)
}

/// Whatever may be a relative path in the command or in its scripts, made absolute.
pub(crate) fn mentioned_paths(command: &[OsString], current: &Path) -> Vec<PathBuf> {
    words(command, current).iter().filter(|path| path.is_relative()).map(|path| current.join(path)).collect()
}

/// The absolute paths in the command and in its scripts, and in the environment variables that they use.
/// Programs are left out, and so is a lone `/`, which is more often an operator.
pub(crate) fn named_paths(command: &[OsString], current: &Path) -> Vec<PathBuf> {
    let words = words_with_program(command, current);
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let names: BTreeSet<&[u8]> =
        words.iter().flat_map(|word| word.as_os_str().as_bytes().split(|byte| !is_name_byte(byte))).collect();
    let is_used = |name: &OsString| names.contains(name.as_bytes()) && !AMBIENT_VARIABLES.iter().any(|it| name == it);
    let values: Vec<PathBuf> = env::vars_os().filter(|(name, _)| is_used(name)).map(|(_, it)| it.into()).collect();
    let is_named = |path: &PathBuf| {
        path.is_absolute() && path.parent().and_then(Path::parent).is_some() && find_program(path.as_os_str()).is_err()
    };
    words.into_iter().chain(values).filter(is_named).collect()
}

/// Whether the command seems to use one of the [`DELEGATES`], or is a snap.
pub(super) fn delegates(command: &[OsString], current: &Path) -> bool {
    let is_delegate = |word: &Path| DELEGATES.iter().any(|name| word == Path::new(name));
    let is_installed_delegate = |word: &Path| {
        let is_in_bin = word.parent().is_some_and(|folder| folder.ends_with("bin"));
        word.starts_with("/snap/bin") || (is_in_bin && word.file_name().is_some_and(|name| is_delegate(name.as_ref())))
    };
    words_with_program(command, current).iter().any(|word| is_delegate(word) || is_installed_delegate(word))
}
