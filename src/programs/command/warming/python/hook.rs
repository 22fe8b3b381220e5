//! Gets a file of ours run as a Python program starts, with no change to its command.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, io};

use regex::bytes::Regex;

use super::ProgramFile;
use crate::Case;

const FILES: [(&str, &str); 2] =
    [("sitecustomize.py", include_str!("sitecustomize.py")), ("xmlmin_start.py", include_str!("xmlmin_start.py"))];
/// Matches the start of a Python script. pip starts one through a shell if the interpreter's path is long or has a
/// space, and pyenv has a shell script in the place of each.
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A#!(?:.*\b(?:python|pypy)|/bin/sh\n'''exec' .*python|(?s:.*)\nexec \S*pyenv\S* exec )")
        .expect("the pattern is fixed")
});
/// Matches the first line that pipx writes. Its option makes Python ignore the variables that are meant for it.
static IGNORES_VARIABLES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\A#!(/\S*python\S*) -E\n").expect("the pattern is fixed"));

/// Stands in a list for the folder of any worker. No line holds this character.
const ANY_TOP: &str = "\0";

pub(super) struct Hook {
    folder: PathBuf,
    /// The interpreter and the script, if the script's own first line would keep the hook out.
    without_option: Option<[OsString; 2]>,
}

impl Hook {
    /// Writes the files into `folder`, if `file` is Python or a script of it.
    pub fn for_program(file: &ProgramFile, folder: &Path) -> Option<Self> {
        let is_interpreter = file.script.is_empty() && file.path.file_name()?.as_bytes().starts_with(b"python");
        // A colon would split the folder's name in PYTHONPATH.
        if !(is_interpreter || SCRIPT.is_match(&file.script)) || folder.as_os_str().as_bytes().contains(&b':') {
            return None;
        }
        fs::create_dir(folder).ok()?;
        FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).ok()?;
        let interpreter = IGNORES_VARIABLES.captures(&file.script).map(|found| OsStr::from_bytes(&found[1]).to_owned());
        Some(Self { folder: folder.to_owned(), without_option: interpreter.map(|it| [it, file.path.clone().into()]) })
    }

    /// The words that run the same program as `words`, and let the hook in.
    pub fn words(&self, words: &[OsString]) -> Vec<OsString> {
        match &self.without_option {
            Some([interpreter, _]) if words[0].as_bytes().contains(&b'/') => {
                [std::slice::from_ref(interpreter), words].concat()
            }
            Some(start) => [start, &words[1..]].concat(),
            None => words.to_vec(),
        }
    }

    /// Has the hook write the worker's list of imports, or serve them. `action` is "list" or "serve".
    pub fn add_to(&self, command: &mut Command, action: &str, worker: usize, case: &Case) {
        let (list, document) = (self.list_of(worker), case.main().path().file_name().unwrap_or_default());
        let task = [action.as_ref(), list.as_os_str(), document].join(OsStr::new("\n"));
        let mut path = self.folder.clone().into_os_string();
        if self.without_option.is_some() {
            // Python itself must not heed these, and the hook puts them back for the program and its children.
            for (name, value) in env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(b"PYTHON")) {
                command.env(OsString::from_iter(["XMLMIN_HIDDEN_".as_ref(), name.as_os_str()]), value).env_remove(name);
            }
        } else if let Some(own) = env::var_os("PYTHONPATH").filter(|own| !own.is_empty()) {
            path.extend([":".as_ref(), own.as_os_str()]);
        }
        command.env("PYTHONPATH", path).env("XMLMIN_PYTHON", task);
    }

    fn list_of(&self, worker: usize) -> PathBuf {
        self.folder.join(format!("imports-{worker}"))
    }

    /// Removes and gives the lines that a run has listed, each for one import. Python has options that keep the hook
    /// out, and there are then none.
    pub fn take_list(&self, worker: usize) -> Vec<String> {
        let list = fs::read_to_string(self.list_of(worker)).unwrap_or_default();
        let _ = fs::remove_file(self.list_of(worker));
        list.replace(&self.top_of(worker), ANY_TOP).lines().map(str::to_owned).collect()
    }

    /// Writes the lines that the worker's server is to import.
    pub fn put_list(&self, worker: usize, lines: &[String]) -> io::Result<()> {
        fs::write(self.list_of(worker), lines.join("\n").replace(ANY_TOP, &self.top_of(worker)))
    }

    /// The part of a private path that differs from worker to worker.
    fn top_of(&self, worker: usize) -> String {
        let home = self.folder.parent().and_then(Path::file_name).unwrap_or_default();
        format!("/{}/{worker}/", home.display())
    }
}
