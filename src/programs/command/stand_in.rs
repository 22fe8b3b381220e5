//! Writes the shell steps that make a temporary folder, `$d`, in which a result stands where its input does.
//!
//! A test that opens the input by its name would otherwise be run on the original.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

use regex::bytes::{NoExpand, Regex};

use crate::Case;
use crate::judge::Observation;
use crate::programs::shell;
use crate::programs::workspace::Site;

/// Stands for `$d` in a path until its word has been quoted. No kind of escaping changes these characters.
const MARK: &str = "/XMLMIN-TEMPORARY-FOLDER";

/// A step that goes before the others when they are tried, so that the folder can be told from those of the test itself.
pub(super) const WITH_KNOWN_NAME: &str = r#"mktemp() { mkdir "$TMPDIR/stand-in" && echo "$TMPDIR/stand-in"; }"#;

/// Paths are absolute, and those of the user's files. `$d` stands for `top`.
pub(super) struct StandIn<'a> {
    site: &'a Site,
    top: PathBuf,
    /// Where the files of the case go.
    root: PathBuf,
    /// The files outside the case that the test mentions, by where they go.
    neighbours: BTreeMap<PathBuf, PathBuf>,
    /// The files of the case that the test knows by their bare names, though they lie in another folder.
    bare: BTreeSet<&'a Path>,
}

impl<'a> StandIn<'a> {
    pub fn new(site: &'a Site) -> Self {
        let inputs: HashSet<PathBuf> = site.files.iter().map(|file| site.root.join(file)).collect();
        let home = site.root.join(&site.files[0]).with_file_name("");
        let mentioned: BTreeSet<PathBuf> = site.mentioned.iter().map(|path| normalized(path)).collect();
        let names_input_path = mentioned.iter().any(|path| inputs.contains(path) || *path == site.root);
        let is_in_place = site.root.starts_with(&site.current) || names_input_path;
        let root = if is_in_place { &site.root } else { &site.current }.clone();

        let mut neighbours = BTreeMap::new();
        for path in &mentioned {
            // As in a working folder, a bare name also finds a file beside the main one.
            let beside_main = path.strip_prefix(&site.current).ok().map(|name| home.join(name));
            let source = [Some(path.clone()), beside_main].into_iter().flatten().find(|source| source.exists());
            if let Some(source) = source.filter(|source| source.is_file() && !inputs.contains(source)) {
                neighbours.insert(path.clone(), source);
            }
        }
        let mut bare = BTreeSet::new();
        let mut taken = HashSet::new();
        for file in &site.files {
            let alias = site.current.join(file.file_name().unwrap_or_default());
            if mentioned.contains(&alias) && !alias.exists() && taken.insert(alias.clone()) && alias != root.join(file)
            {
                bare.insert(file.as_path());
            }
        }
        let holds_all = |top: &&Path| root.starts_with(top) && neighbours.keys().all(|path| path.starts_with(top));
        let top = site.current.ancestors().find(holds_all).unwrap_or(Path::new("/")).to_owned();
        Self { site, top, root, neighbours, bare }
    }

    /// A path for a file of the case, which [`join`] turns into one within `$d`.
    pub fn path_of(&self, file: &Path) -> PathBuf {
        self.marked(&self.root.join(file))
    }

    /// A run of the steps, with the user's paths in place of those in the folder. `home` holds the private folders.
    /// A script's own frames would otherwise be taken for those of a temporary copy of the case.
    pub fn with_real_paths(&self, mut seen: Observation, home: &Path) -> Observation {
        if let Ok(folder) = Regex::new(&format!("{}/[0-9]+/tmp/stand-in", regex::escape(&home.to_string_lossy()))) {
            for stream in [&mut seen.stdout, &mut seen.stderr] {
                *stream = folder.replace_all(stream, NoExpand(self.top.as_os_str().as_encoded_bytes())).into_owned();
            }
        }
        seen
    }

    fn marked(&self, path: &Path) -> PathBuf {
        Path::new(MARK).join(path.strip_prefix(&self.top).unwrap_or(path)).components().collect()
    }

    /// The word for the stand-in of `path`.
    fn inside(&self, path: &Path) -> String {
        join([self.marked(path)])
    }

    /// The word for the user's own `path`, from the current folder.
    fn outside(&self, path: &Path) -> String {
        shell::join([Path::new(".").join(relative(path, &self.site.current))])
    }

    /// Makes the folder, copies the result and what the test mentions into it, and enters it.
    /// With `links_the_rest`, every other file around them is found too.
    pub fn steps(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf, links_the_rest: bool) -> Vec<String> {
        let mut steps = vec!["d=$(mktemp -d)".to_owned()];
        let parents = self.neighbours.keys().filter_map(|path| path.parent());
        let mut folders: BTreeSet<&Path> = parents.chain([&*self.root, &*self.site.current]).collect();
        folders.remove(&*self.top);
        if !folders.is_empty() {
            let words: Vec<String> = folders.iter().map(|folder| self.inside(folder)).collect();
            steps.push(format!("mkdir -p {}", words.join(" ")));
        }
        for (path, source) in &self.neighbours {
            steps.push(format!("cp {} {}", self.outside(source), self.inside(path)));
        }
        let copy = |file: &Path, target: &Path| format!("cp {} {}", shell::join([locate(file)]), self.inside(target));
        // The dot makes `cp` copy what is in the folder, and not the folder itself.
        let content = locate(Path::new(".")).components().as_path().join(".");
        steps.push(match case.files() {
            [main] if main.path().components().count() == 1 => copy(main.path(), &self.root.join(main.path())),
            _ => format!("cp -R {} {}", shell::join([content]), self.inside(&self.root)),
        });
        for file in self.bare.iter().filter(|file| case.file(file).is_some()) {
            steps.push(copy(file, &self.site.current.join(file.file_name().unwrap_or_default())));
        }
        if links_the_rest {
            steps.extend(self.links(case, folders));
        }
        steps.push(format!("cd {}", self.inside(&self.site.current)));
        steps
    }

    /// Links what is still missing in each folder that was made, but for the inputs that the search dropped.
    fn links(&self, case: &Case, made: BTreeSet<&Path>) -> Vec<String> {
        let kept: Vec<PathBuf> = case.files().iter().map(|file| self.root.join(file.path())).collect();
        let inputs: Vec<PathBuf> = self.site.files.iter().map(|file| self.root.join(file)).collect();
        let made = made.into_iter().chain(kept.iter().filter_map(|path| path.parent()));
        let folders: BTreeSet<&Path> =
            made.flat_map(Path::ancestors).filter(|folder| folder.starts_with(&self.top)).collect();
        let of_inputs: HashSet<&Path> = inputs.iter().flat_map(|path| path.ancestors()).collect();
        let of_result: HashSet<&Path> = kept.iter().flat_map(|path| path.ancestors()).collect();

        let mut steps = Vec::new();
        for &folder in &folders {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let missing = entries.filter(|path| {
                !of_result.contains(&**path) && !folders.contains(&**path) && !self.neighbours.contains_key(path)
            });
            let (mut dropped, others): (Vec<_>, Vec<_>) = missing.partition(|path| of_inputs.contains(&**path));
            if others.is_empty() {
                continue;
            }
            let (source, target) = (self.outside(folder), self.inside(folder));
            let source = format!("\"$PWD\"/{}", source.trim_start_matches("./").trim_end_matches('/'));
            let source = source.trim_end_matches('/');
            steps.push(format!(
                "for f in {source}/* {source}/.[!.]*; do [ -e {target}/\"${{f##*/}}\" ] || [ ! -e \"$f\" ] || ln -s \"$f\" {target}; done"
            ));
            dropped.sort();
            if !dropped.is_empty() {
                let words: Vec<String> = dropped.iter().map(|path| self.inside(path)).collect();
                steps.push(format!("rm -f {}", words.join(" ")));
            }
        }
        steps
    }
}

/// Joins words for a shell, with `"$d"` in the paths that [`StandIn::path_of`] gave.
pub(super) fn join<W: AsRef<OsStr>>(words: impl IntoIterator<Item = W>) -> String {
    let quote = |word: W| shell::quote_with_variable(word.as_ref(), MARK, "d");
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// Without `.` and `..`.
fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = result.pop(),
            _ => result.push(part),
        }
    }
    result
}

/// The way from the folder `from` to `path`.
fn relative(path: &Path, from: &Path) -> PathBuf {
    let shared = path.components().zip(from.components()).take_while(|(one, other)| one == other).count();
    from.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
}
