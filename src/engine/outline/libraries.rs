//! Large scripts that stay whole while the smaller ones, which may call them, are reduced.
//!
//! The less a page asks of a library, the fewer of its functions run, and the more can go at once.

use crate::document::Document;
use crate::edit::Id;
use crate::engine::tuning::SMALLEST_LIBRARY;
use crate::syntax::{Flags, Kind};

/// Each script of the case, as a file or within markup.
fn scripts(document: &Document) -> Vec<Id> {
    let mut scripts = Vec::new();
    for (file, source) in document.sources() {
        let tree = &source.tree;
        if source.language().is_script() {
            scripts.push(Id::root(file));
        } else {
            let is_script = |&node: &u32| tree[node].kind == Kind::Code && tree[tree[node].parent].is(Flags::SCRIPT);
            scripts.extend(tree.ids().filter(is_script).map(|node| Id { file, node }));
        }
    }
    scripts
}

/// The large scripts, and whether there is a small one too.
pub(super) fn find(document: &Document) -> (Vec<Id>, bool) {
    if document.size().bytes < SMALLEST_LIBRARY as usize {
        return (Vec::new(), false);
    }
    let (large, small): (Vec<Id>, Vec<Id>) =
        scripts(document).into_iter().partition(|&script| document[script].span.len() >= SMALLEST_LIBRARY);
    (large, !small.is_empty())
}

/// Whether there is both a large script and a small one.
pub(in crate::engine) fn have_callers(document: &Document) -> bool {
    let (libraries, has_small) = find(document);
    has_small && !libraries.is_empty()
}
