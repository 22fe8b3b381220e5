//! The packagings besides archives.

use std::io;

use crate::judge::Packaging;
use crate::languages::repeats;
use crate::{Case, File};

/// Gives the test and the user all the copies of each repeated record.
pub(crate) struct Repeats;

impl Packaging for Repeats {
    fn pack(&self, parts: &Case) -> io::Result<Case> {
        repeats::expanded(parts)
    }

    /// This is right only for a case with no repeated record. The journal knows the others by their packed form.
    fn unpack(&self, packed: &Case) -> Option<Case> {
        Some(packed.clone())
    }
}

/// Adds files that are not reduced, such as a fuzzer's description of its test case.
pub(crate) struct Companions(pub Vec<File>);

impl Packaging for Companions {
    fn pack(&self, parts: &Case) -> io::Result<Case> {
        Ok(self.0.iter().cloned().fold(parts.clone(), Case::with))
    }

    fn unpack(&self, packed: &Case) -> Option<Case> {
        let is_part = |file: &&File| self.0.iter().all(|companion| companion.path() != file.path());
        Some(Case::new(packed.main().clone()).with_distinct(packed.files()[1..].iter().filter(is_part).cloned()))
    }
}
