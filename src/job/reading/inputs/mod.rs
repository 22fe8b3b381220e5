//! Reads the files to reduce.

mod found;
mod requested;

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::found::Selection;
use self::found::{Found, placed};
pub(crate) use self::found::{MOST_BYTES, MOST_FILES, read_within_limit};
use crate::job::Job;
use crate::job::error::JobError;
use crate::job::paths::{located, undashed};
use crate::job::reading::archive::Archive;
use crate::job::reading::catalog;
use crate::languages::Follower;
use crate::programs::command::TestCode;
use crate::programs::workspace::Site;
use crate::{Case, File, Format, languages};

/// A linked file that is larger is data, and is not read for links of its own.
const LARGEST_LINKED: u64 = 1 << 20;

/// The case, and where its files really are.
#[derive(Clone)]
pub(crate) struct Inputs {
    pub case: Case,
    pub site: Site,
    /// The main file, if it is an archive whose parts are the case.
    pub archive: Option<Arc<Archive>>,
    /// The test's own code among the files that the arguments lead to.
    pub test_code: Vec<PathBuf>,
    /// By their absolute paths.
    catalogs: Vec<PathBuf>,
    /// So many files of the case, the first, are named by the arguments. Links lead to the others.
    named: usize,
    /// The absolute paths of files that the page names and no browser asked for.
    unrequested: Vec<PathBuf>,
}

impl Inputs {
    /// In folders, the files that `is_ours` are passed over too.
    pub fn read(job: &Job, selection: Selection, is_ours: &dyn Fn(&Path) -> bool) -> Result<Self, JobError> {
        let current =
            env::current_dir().map_err(|cause| JobError::io("find", Path::new("the current folder"), &cause))?;
        let main = &job.file;
        let mut found = Found::new(selection, code_of_test(job, &current));
        found.add(main, located)?;
        let home = found.files[0].path().with_file_name("");
        let place = |path: &Path| placed(path, &home);
        if found.files[0].bytes().is_empty() {
            return Err(JobError::usage(format!("{} is empty: there is nothing to reduce", main.display())));
        }
        let archive = open_archive(job, &found.files[0], main)?;
        if let Some(format) = job.format {
            found.files[0] = found.files[0].clone().with_format(format);
        }
        if let Some(source) = &job.test.source {
            found.add(source, located)?;
        }
        let required = found.files.len();
        for path in &job.also {
            if path.is_dir() { found.add_folder(path, place, is_ours)? } else { found.add_named(path, place)? }
        }
        let named = found.files.len();
        let catalogs = job.test.xslt.all_catalogs();
        let catalogs: Vec<PathBuf> = catalogs.iter().filter_map(|path| located(path).ok()).collect();
        // A command would be given the user's own catalogs, and not the copies that lead to a candidate.
        let followed = if job.test.processor().is_some() { &catalogs[..] } else { &[] };
        let follower = job.follow.then(|| Follower::new(&found.files[0], found.files[0].path(), &current));
        let mut next = 0;
        while let Some((file, follower)) = found.files.get(next).zip(follower.as_ref()) {
            for (path, format) in
                [follower.linked_files(file, file.path()), catalog::mapped_files(followed, file)].concat()
            {
                let known = found.files.len();
                found.add_named(&path, place)?;
                // Its own links can be found only in the right format.
                if let (Some(added), Some(format)) = (found.files.get_mut(known), format)
                    && languages::is_guessed(added)
                {
                    *added = added.clone().with_format(format);
                }
            }
            next += 1;
        }

        let site_root = job.origin.root.as_deref().and_then(|root| root.canonicalize().ok());
        let site_root = site_root.or(follower.map(|follower| follower.root().to_owned()));
        let holds_all = |folder: &&Path| {
            found.files.iter().map(File::path).chain(site_root.as_deref()).all(|path| path.starts_with(folder))
        };
        let root = found.files[0].path().ancestors().skip(1).find(holds_all).unwrap_or(Path::new("/")).to_owned();
        let relative = |file: &File| file.with_path(file.path().strip_prefix(&root).unwrap_or(file.path()));
        let others = found.files.iter().enumerate().skip(1);
        let others =
            others.map(|(index, file)| if index < required { relative(file).required() } else { relative(file) });
        let case = languages::with_linked_formats(Case::new(relative(&found.files[0])).with_distinct(others));

        let site = Site {
            root,
            files: case.files().iter().map(|file| file.path().to_owned()).collect(),
            current,
            work_dir: job.running.work_dir_or_default(),
            sandbox: job.running.sandbox,
            ..Site::default()
        };
        let case = archive.as_ref().map_or(case, |archive| archive.parts().clone());
        Ok(Self { case, site, archive, test_code: found.code_met, catalogs, named, unrequested: Vec::new() })
    }

    /// The files as the user has them, so an archive and not its parts.
    pub fn on_disk(&self) -> &Case {
        self.archive.as_ref().map_or(&self.case, |archive| archive.original())
    }

    /// A word for the user, if the main file will be cut with no regard for its syntax.
    pub fn remark_on_language(&self) -> Option<String> {
        let main = self.case.main();
        let name = main.path().display();
        (main.format() == Format::Text && !main.reading().is_chosen).then(|| {
            format!("xmlmin does not know the language of {name}, so it is cut as text. --format names another.")
        })
    }

    /// The absolute paths of the files.
    pub fn real_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.site.files.iter().map(|file| self.site.root.join(file))
    }

    /// A path as short as the user would type it.
    pub fn shown(&self, real: &Path) -> PathBuf {
        let path = real.strip_prefix(&self.site.current).unwrap_or(real);
        if path.as_os_str().is_empty() { ".".into() } else { undashed(path.to_owned()) }
    }

    /// The absolute paths of the files that the case links to, directly or through others, and that it does not hold.
    pub fn linked_files(&self) -> Vec<PathBuf> {
        if self.archive.is_some() {
            return Vec::new();
        }
        let follower =
            Follower::new(self.case.main(), &self.site.root.join(self.case.main().path()), &self.site.current);
        let mut seen: HashSet<PathBuf> = self.real_paths().collect();
        let mut due: Vec<(File, PathBuf)> = self.case.files().iter().cloned().zip(self.real_paths()).collect();
        let mut linked = Vec::new();
        while let Some((file, place)) = due.pop() {
            let targets = follower.linked_files(&file, &place).into_iter().filter_map(|(path, _)| located(&path).ok());
            for target in targets.filter(|target| seen.insert(target.clone())) {
                let is_small = target.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_LINKED);
                if is_small && let Ok(bytes) = std::fs::read(&target) {
                    due.push((File::new(&target, bytes), target.clone()));
                }
                linked.push(target);
            }
        }
        linked
    }

    /// The files that `result` links to and that were not reduced with it.
    pub fn unreduced_dependencies(&self, result: &Case) -> Vec<PathBuf> {
        if self.archive.is_some() {
            return Vec::new();
        }
        let known = self.real_paths().chain(self.unrequested.iter().cloned());
        let mut seen: HashSet<PathBuf> = known.filter_map(|path| located(&path).ok()).collect();
        let follower = Follower::new(result.main(), &self.site.root.join(result.main().path()), &self.site.current);
        let linked =
            result.files().iter().flat_map(|file| follower.linked_files(file, &self.site.root.join(file.path())));
        linked
            .map(|(path, _)| path)
            .filter(|path| located(path).is_ok_and(|real| seen.insert(real)))
            .map(|path| self.shown(&path))
            .chain(self.unfollowed(result))
            .collect()
    }

    /// What `result` reaches by an address or an absolute path: the file if one is known, and else the address.
    fn unfollowed(&self, result: &Case) -> BTreeSet<PathBuf> {
        let target = |address: String| match catalog::look_up(&self.catalogs, &address) {
            Some(found) if found.is_relative && self.real_paths().any(|path| path == found.file) => None,
            Some(found) => Some(self.shown(&found.file)),
            None => Some(catalog::path_of(&address).unwrap_or(address.into())),
        };
        result.files().iter().flat_map(languages::addresses).filter_map(target).collect()
    }
}

/// The main file as an archive, if it is one and the user has not said how to read it.
fn open_archive(job: &Job, file: &File, shown: &Path) -> Result<Option<Arc<Archive>>, JobError> {
    if job.format.is_some() {
        return Ok(None);
    }
    let refusal = |cause: &str| JobError::usage(format!("{} {cause}", shown.display()));
    let file = file.with_path(file.path().file_name().unwrap_or_default().as_ref());
    let archive = Archive::open(&file).map_err(|cause| refusal(&cause))?;
    if archive.is_some() && job.test.browser().is_some() {
        return Err(refusal(
            "is an archive, which a browser cannot open: unpack it, and name the page or the HAR file in it",
        ));
    } else if archive.is_some() && job.has_several_files() {
        return Err(refusal("is an archive, whose parts are reduced alone: leave out --also, --follow and --source"));
    }
    Ok(archive.map(Arc::new))
}

pub(crate) fn code_of_test(job: &Job, current: &Path) -> TestCode {
    let mut code = TestCode::default();
    code.add(job.test.command(), current);
    for line in [&job.test.against, &job.test.valid, &job.running.launcher].into_iter().flatten() {
        let words: Vec<OsString> = shlex::split(line).into_iter().flatten().map(OsString::from).collect();
        code.add(&words, current);
    }
    code
}
