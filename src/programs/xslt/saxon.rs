//! Finds Saxon, and the jars that it needs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Where Debian, Fedora and Homebrew put Saxon.
const FOLDERS: [&str; 4] =
    ["/usr/share/java", "/usr/share/java/saxon", "/opt/homebrew/opt/saxon/libexec", "/usr/local/opt/saxon/libexec"];
const ADVICE: &str = "Saxon was not found: install it with `apt install libsaxonhe-java` or `brew install saxon`, \
                      or put its jar on CLASSPATH";

pub(super) struct Saxon {
    pub jar: PathBuf,
    pub class_path: OsString,
}

impl Saxon {
    /// The given jar or the newest in the given folder; or else that on `CLASSPATH`; or else a package's.
    pub fn find(given: Option<&Path>) -> io::Result<Self> {
        let (jar, entries) = match given {
            Some(path) if path.is_file() => with_resolver(path.to_owned()),
            Some(path) => with_resolver(newest_in(path).ok_or_else(|| {
                io::Error::other(format!("{} is neither Saxon's jar nor a folder with it", path.display()))
            })?),
            None => on_class_path()
                .or_else(|| FOLDERS.iter().find_map(|folder| newest_in(folder.as_ref())).map(with_resolver))
                .ok_or_else(|| io::Error::other(ADVICE))?,
        };
        let entries: io::Result<Vec<_>> = entries.into_iter().map(std::path::absolute).collect();
        Ok(Self { jar, class_path: env::join_paths(entries?).map_err(io::Error::other)? })
    }
}

fn on_class_path() -> Option<(PathBuf, Vec<PathBuf>)> {
    let mut entries: Vec<PathBuf> = env::split_paths(&env::var_os("CLASSPATH")?).collect();
    entries.retain(|entry| !entry.as_os_str().is_empty());
    let saxon_in = |entry: &PathBuf| match entry.ends_with("*") {
        true => newest_in(&Path::new(".").join(entry.parent()?)),
        false => is_saxon(entry).then(|| entry.clone()),
    };
    let (at, jar) = entries.iter().enumerate().find_map(|(at, entry)| Some((at, saxon_in(entry)?)))?;
    // Java expands `*` in no fixed order, and the folder may hold several versions.
    if entries[at] != jar {
        entries.insert(at, jar.clone());
    }
    Some((jar, entries))
}

/// From version 11 on Saxon needs xmlresolver. Its makers put that in `lib`, and Maven puts it beside the jar.
fn with_resolver(jar: PathBuf) -> (PathBuf, Vec<PathBuf>) {
    let folder = Path::new(".").join(jar.with_file_name(""));
    let mut resolvers: Vec<PathBuf> = files_in(&folder).chain(files_in(&folder.join("lib"))).collect();
    resolvers.retain(|path| name_of(path).starts_with("xmlresolver") && name_of(path).ends_with(".jar"));
    resolvers.sort_by_cached_key(|path| std::cmp::Reverse((version_of(path), path.clone())));
    (jar.clone(), [vec![jar], resolvers].concat())
}

fn newest_in(folder: &Path) -> Option<PathBuf> {
    let jars: Vec<PathBuf> = files_in(folder).filter(|path| is_saxon(path)).collect();
    let newest = jars.iter().max_by_key(|&path| (version_of(path), path))?.canonicalize().ok()?;
    // A package has several names for one jar, and the one without a version works on other machines too.
    jars.into_iter()
        .filter(|path| path.canonicalize().is_ok_and(|real| real == newest))
        .min_by_key(|path| name_of(path).len())
}

/// The numbers in a jar's name.
fn version_of(jar: &Path) -> Vec<u32> {
    name_of(jar).split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn is_saxon(path: &Path) -> bool {
    let name = name_of(path);
    let edition = name.strip_prefix("saxon").unwrap_or_default().trim_start_matches(['-', '9']);
    let is_fedoras = name == "saxon.jar" && !path.is_symlink() && path.with_file_name("").ends_with("saxon");
    let is_edition = ["he", "pe", "ee"].iter().any(|known| edition.starts_with(known)) && name.ends_with(".jar");
    is_fedoras || (is_edition && !["-test", "-xqj", "-sources", "-javadoc"].iter().any(|extra| name.contains(extra)))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
