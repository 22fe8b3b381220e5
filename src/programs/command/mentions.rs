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

/// The absolute paths in the command and in its scripts, and in the environment variables that they use.
///
/// Programs are left out. So are `/` and the folders in it, since such a word is more often an operator.
pub(crate) fn named_paths(command: &[OsString], site: &Site) -> Vec<PathBuf> {
    let words = words_with_program(command, site);
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let names: BTreeSet<&[u8]> =
        words.iter().flat_map(|word| word.as_os_str().as_bytes().split(|byte| !is_name_byte(byte))).collect();
    let is_used = |name: &OsString| names.contains(name.as_bytes()) && !is_ambient(name);
    let values: Vec<PathBuf> = env::vars_os().filter(|(name, _)| is_used(name)).map(|(_, it)| it.into()).collect();
    let is_named = |path: &PathBuf| {
        path.is_absolute() && path.parent().and_then(Path::parent).is_some() && find_program(path.as_os_str()).is_err()
    };
    words.into_iter().map(with_home_filled_in).chain(values).filter(is_named).collect()
}

fn is_ambient(name: &OsStr) -> bool {
    AMBIENT_VARIABLES.iter().any(|ambient| name == *ambient)
}

/// `~/runs.log` names a place, though `~` alone does not.
fn with_home_filled_in(word: PathBuf) -> PathBuf {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|home| word.strip_prefix(home).ok());
    match (env::home_dir(), rest) {
        (Some(home), Some(rest)) if rest.file_name().is_some() => home.join(rest),
        _ => word,
    }
}

/// The [`delegates`] that the command or its scripts name. Only a run shows whether they start one.
pub(super) fn named_delegates(command: &[OsString], site: &Site) -> Vec<&'static str> {
    let names: BTreeSet<_> = words_with_program(command, site).iter().filter_map(|it| delegates::name_of(it)).collect();
    names.into_iter().collect()
}
