//! `--follow` with a browser: the files that a page asks for are the ones that it loads, whatever its text names.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use super::Inputs;
use super::found::{Found, Selection};
use crate::job::error::JobError;
use crate::programs::browser::{BrowserProgram, headers};
use crate::programs::command::TestCode;
use crate::programs::workspace::Site;
use crate::{Cancel, Case, File, languages};

/// A file that is new to the page may ask for more. Each round follows one step of such a chain.
const MOST_ROUNDS: usize = 12;

impl Inputs {
    /// Opens the page until no browser asks for a file that exists and is missing. Then drops those that none asked for.
    pub fn as_requested(
        &self,
        browsers: &[BrowserProgram],
        is_ours: &dyn Fn(&Path) -> bool,
        cancel: &Cancel,
    ) -> Result<Self, JobError> {
        let may_add = |path: &PathBuf| {
            let real = self.site.root.join(path);
            // A page chooses these paths, so none may lead out of its folder or to the files of a tool.
            let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            let is_private = |part: &Path| Selection::Documents.passes_over(part);
            is_inside && !path.ancestors().any(is_private) && !real.ancestors().any(is_ours) && real.is_file()
        };
        let with_headers = |paths: &BTreeSet<PathBuf>| -> HashSet<PathBuf> {
            paths.iter().cloned().chain(paths.iter().map(|path| headers::beside(path)).filter(may_add)).collect()
        };
        let mut offered: BTreeSet<PathBuf> = self.site.files.iter().cloned().collect();
        for _ in 0..MOST_ROUNDS {
            let case = self.with_only(&with_headers(&offered))?.case;
            let (mut served, mut is_whole, known) = (BTreeSet::new(), true, offered.len());
            for browser in browsers {
                let (requests, has_ended) = browser.requests(&case, cancel)?;
                let index = |path: &PathBuf| path.join("index.html");
                let wanted = requests.unserved.iter().flat_map(|path| [path.clone(), index(path)]);
                offered.extend(wanted.filter(may_add));
                served.extend(requests.served);
                is_whole &= has_ended;
            }
            // A page that crashes or hangs may get further in another run.
            if offered.len() == known {
                return self.with_only(&with_headers(if is_whole { &served } else { &offered }));
            }
        }
        self.with_only(&with_headers(&offered))
    }

    /// The files that the user named and those at `paths`, which start at the root. The same paths give the same case.
    pub fn with_only(&self, paths: &HashSet<PathBuf>) -> Result<Self, JobError> {
        let root = &self.site.root;
        let (named, followed) = self.case.files().split_at(self.named);
        let (kept, dropped): (Vec<&File>, Vec<&File>) = followed.iter().partition(|file| paths.contains(file.path()));
        let mut found = Found::new(Selection::Documents, TestCode::default());
        for path in paths.iter().filter(|path| self.case.file(path).is_none()).collect::<BTreeSet<_>>() {
            found.add(&root.join(path), |_| Ok(path.clone()))?;
        }
        let others = named[1..].iter().chain(kept).cloned().chain(found.files);
        let case = languages::with_linked_formats(Case::new(named[0].clone()).with_distinct(others));
        let site =
            Site { files: case.files().iter().map(|file| file.path().to_owned()).collect(), ..self.site.clone() };
        let unrequested = dropped.into_iter().map(|file| root.join(file.path())).collect();
        Ok(Self { case, site, unrequested, ..self.clone() })
    }
}
