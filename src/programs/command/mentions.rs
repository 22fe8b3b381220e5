//! Reads a command and its scripts for the paths and programs that they mention.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::code::{named_code, read_small};
use super::find_program;
use super::template::words_of_script;
use crate::programs::workspace::{Site, delegates};

/// These name places for other reasons than to have them written.
const AMBIENT_VARIABLES: [&str; 5] = ["HOME", "OLDPWD", "PATH", "PWD", "TMPDIR"];

/// Whatever may be a path or a program's name in the command or in its scripts.
///
/// A file of the case is never read, even if it is a script. It is not the user's word, and must not grant anything.
fn words(command: &[OsString], site: &Site) -> BTreeSet<PathBuf> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)(?:^|[ \t])(?:#|//)(?:[ \t!#].*|$)|^[ \t]*#.*").expect("the pattern is fixed")
    });
    let is_input = |path: &PathBuf| path.canonicalize().is_ok_and(|real| site.is_input(&real)) || site.is_input(path);
    let scripts = named_code(command, &site.current).into_iter().filter(|path| !is_input(path));
    let mut texts: Vec<Vec<u8>> = scripts.filter_map(|path| read_small(&path)).collect();
    texts.extend(command.iter().map(|word| word.as_bytes().to_vec()));
    let mut words: BTreeSet<PathBuf> = command.iter().map(PathBuf::from).collect();
    for text in texts {
        words.extend(words_of_script(&COMMENT.replace_all(&text, b"")).map(|word| OsStr::from_bytes(word).into()));
    }
    words
}

/// The same, with the words of the program itself if it is a script on `PATH`.
fn words_with_program(command: &[OsString], site: &Site) -> BTreeSet<PathBuf> {
    let installed = command.first().and_then(|program| find_program(program).ok());
    words(&[command, &Vec::from_iter(installed.map(OsString::from))].concat(), site)
}

/// Whatever may be a relative path in the command or in its scripts, made absolute.
pub(crate) fn mentioned_paths(command: &[OsString], site: &Site) -> Vec<PathBuf> {
    words(command, site).iter().filter(|path| path.is_relative()).map(|path| site.current.join(path)).collect()
}

/// The absolute paths in the command and in its scripts, and in the environment variables that are meant for them.
///
/// Programs are left out. So are `/` and the folders in it, since such a word is more often an operator.
pub(crate) fn named_paths(command: &[OsString], site: &Site) -> Vec<PathBuf> {
    let words = words_with_program(command, site);
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let names: BTreeSet<&[u8]> =
        words.iter().flat_map(|word| word.as_os_str().as_bytes().split(|byte| !is_name_byte(byte))).collect();
    // A module or a compiled program may use a variable that no script shows. Such a variable can grant only a file.
    let is_meant = |(name, value): &(OsString, OsString)| {
        let is_one_file =
            !Path::new(value).is_dir() && !value.as_bytes().contains(&b':') && !is_hidden_at_home(value.as_ref());
        !AMBIENT_VARIABLES.iter().any(|ambient| name == ambient) && (names.contains(name.as_bytes()) || is_one_file)
    };
    let values: Vec<PathBuf> = env::vars_os().filter(is_meant).map(|(_, value)| value.into()).collect();
    let is_named = |path: &PathBuf| {
        path.is_absolute() && path.parent().and_then(Path::parent).is_some() && find_program(path.as_os_str()).is_err()
    };
    words.into_iter().map(with_home_filled_in).chain(values).filter(is_named).collect()
}

/// Programs keep their caches and settings in the hidden entries of the home folder. A test keeps no log there.
fn is_hidden_at_home(path: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    path.strip_prefix(home).is_ok_and(|rest| rest.as_os_str().as_bytes().starts_with(b"."))
}

/// `~/runs.log` names a place, though `~` alone does not.
fn with_home_filled_in(word: PathBuf) -> PathBuf {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|home| word.strip_prefix(home).ok());
    let filled =
        env::home_dir().zip(rest.filter(|rest| rest.file_name().is_some())).map(|(home, rest)| home.join(rest));
    filled.filter(|path| !is_hidden_at_home(path)).unwrap_or(word)
}

/// The [`delegates`] that the command or its scripts name. Only a run shows whether they start one.
pub(super) fn named_delegates(command: &[OsString], site: &Site) -> Vec<&'static str> {
    let names: BTreeSet<_> = words_with_program(command, site).iter().filter_map(|it| delegates::name_of(it)).collect();
    names.into_iter().collect()
}
