//! The files of a batch, sorted by how they fail.

use std::path::PathBuf;

use super::folder::Entry;
use crate::Case;
use crate::judge::Failure;

/// A file that fails.
#[derive(Clone)]
pub(super) struct Input {
    pub path: PathBuf,
    pub size: usize,
    /// Of its content.
    pub digest: String,
    /// The file without the triggers of the bugs that it has shown already.
    pub edited: Option<Case>,
    /// The numbers of those bugs.
    pub earlier_bugs: Vec<usize>,
}

/// Files that fail alike.
#[derive(Clone)]
pub(super) struct Group {
    pub failure: Failure,
    /// The smallest comes first.
    pub inputs: Vec<Input>,
    /// So many files with this failure have turned out not to show it again.
    pub misses: usize,
}

/// A bug of the folder, and the files of this batch that show it.
pub(super) struct Found {
    pub entry: Entry,
    pub inputs: Vec<Input>,
    /// An earlier batch has reduced it.
    pub is_known: bool,
}

#[derive(Default)]
pub(super) struct Sorted {
    pub bugs: Vec<Found>,
    /// The groups that have no bug yet.
    pub waiting: Vec<Group>,
    /// How many files do not show the failure.
    pub passed: usize,
    /// Each file that says nothing of the program, with words that follow its name.
    pub set_aside: Vec<(PathBuf, String)>,
}

impl Sorted {
    pub fn add(&mut self, failure: Failure, input: Input) {
        match self.waiting.iter_mut().find(|group| group.failure.is_same(&failure)) {
            Some(group) => {
                let place = group.inputs.partition_point(|other| other.size <= input.size);
                group.inputs.insert(place, input);
            }
            None => self.waiting.push(Group { failure, inputs: vec![input], misses: 0 }),
        }
    }

    /// Returns true if some bug or group has this failure.
    pub fn has(&self, failure: &Failure) -> bool {
        let of_bugs = self.bugs.iter().flat_map(|bug| &bug.entry.failures);
        of_bugs.chain(self.waiting.iter().map(|group| &group.failure)).any(|known| known.is_same(failure))
    }

    /// Hands the files that show a known bug to that bug.
    pub fn skip_known_bugs(&mut self) {
        self.hand_over(|bug, failure| bug.entry.failures.iter().any(|known| known.is_same(failure)));
        // A bug that no file shows at its old line may have moved with the program's lines.
        let has_moved = |bug: &Found, failure: &Failure| {
            bug.inputs.is_empty() && bug.entry.failures.iter().any(|known| known.is_same_in_any_build(failure))
        };
        self.hand_over(has_moved);
    }

    fn hand_over(&mut self, is_of: impl Fn(&Found, &Failure) -> bool) {
        for group in std::mem::take(&mut self.waiting) {
            let mut rest = group.clone();
            for bug in self.bugs.iter_mut().filter(|bug| bug.is_known) {
                if is_of(bug, &group.failure) {
                    bug.inputs
                        .extend(rest.inputs.extract_if(.., |input| input.may_have(bug.entry.hallmark.as_deref())));
                }
            }
            self.waiting.extend((!rest.inputs.is_empty()).then_some(rest));
        }
    }
}

impl Input {
    /// Returns false if the file is known to lack the text by which a trigger is known.
    pub fn may_have(&self, hallmark: Option<&str>) -> bool {
        let has = |hallmark: &str| {
            let Ok(bytes) = std::fs::read(&self.path) else { return true };
            let file = crate::File::new(&self.path, bytes);
            // The parts of an archive are not looked into.
            file.format() == crate::Format::Binary || crate::languages::decoded(&file).contains(hallmark)
        };
        hallmark.is_none_or(has)
    }
}
