//! The trees of the last large scripts. Parsing one takes far longer than the rest of its page, and
//! most edits of a page leave it as it is.

use std::cell::RefCell;
use std::collections::VecDeque;

use xxhash_rust::xxh3::xxh3_128;

use crate::Cancel;
use crate::syntax::{Builder, Tree};

/// In bytes. A shorter script is parsed in no time, and a longer one would take much memory to keep.
pub(super) const LENGTHS: std::ops::Range<usize> = 2048..1 << 20;
const MOST_KEPT: usize = 16;

thread_local! {
    /// By a script's digest and the builder's settings, the most recently used last.
    static TREES: RefCell<VecDeque<((u128, bool), Tree)>> = RefCell::default();
}

/// Adds what `parse` makes of `text`, which must depend on nothing else.
pub(super) fn add(builder: &mut Builder, text: &str, parse: impl FnOnce(&mut Builder)) {
    let key = (xxh3_128(text.as_bytes()), builder.flattens());
    TREES.with_borrow_mut(|trees| {
        let known = trees.iter().position(|(known, _)| *known == key).and_then(|at| trees.remove(at));
        let entry = known.unwrap_or_else(|| {
            let mut apart = Builder::new(&super::JavaScript, text.len(), 0, builder.flattens());
            parse(&mut apart);
            (key, apart.finish())
        });
        builder.graft(&entry.1);
        trees.drain(..trees.len().saturating_sub(MOST_KEPT - 1));
        // A parse that was stopped has given no true tree.
        trees.extend(Some(entry).filter(|_| !Cancel::is_heeded_now()));
    });
}
