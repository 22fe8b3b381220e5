//! Large scripts that stay whole while the smaller ones, which may call them, are reduced.
//!
//! The less a page asks of a library, the fewer of its functions run, and the more can go at once.

use crate::document::Document;
use crate::edit::Id;
use crate::engine::tuning::SMALLEST_LIBRARY;

/// The large scripts, and whether there is a small one too.
pub(super) fn find(document: &Document) -> (Vec<Id>, bool) {
    if document.size().bytes < SMALLEST_LIBRARY as usize {
        return (Vec::new(), false);
    }
    let (large, small): (Vec<Id>, Vec<Id>) =
        document.scripts().partition(|&script| document[script].span.len() >= SMALLEST_LIBRARY);
    (large, !small.is_empty())
}

/// Whether there is both a large script and a small one.
pub(in crate::engine) fn have_callers(document: &Document) -> bool {
    let (libraries, has_small) = find(document);
    has_small && !libraries.is_empty()
}
