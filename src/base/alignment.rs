//! Aligns two lists, in a time that does not grow with the square of their length.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff};

/// The exact method takes about the square of this many steps on lists that are in another order.
const LONGEST_FOR_EXACT_METHOD: usize = 1000;
/// The method for long lists is quick if an item has no more than this many equals on average.
const MOST_EQUALS: usize = 8;

/// The stretches that are equal, and those between them, in order.
pub(crate) fn align<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let whole = |algorithm| capture_diff(algorithm, old, 0..old.len(), new, 0..new.len());
    let head = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(one, other)| one == other).count();
    let (old_rest, new_rest) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let longest = old_rest.len().max(new_rest.len());
    if longest <= LONGEST_FOR_EXACT_METHOD {
        return whole(Algorithm::Myers);
    }
    let mut counts: FxHashMap<&T, usize> = FxHashMap::default();
    old_rest.iter().for_each(|item| *counts.entry(item).or_default() += 1);
    if new_rest.iter().filter_map(|item| counts.get(item)).sum::<usize>() <= MOST_EQUALS * longest {
        return whole(Algorithm::Hunt);
    }
    // Long lists that repeat themselves are aligned a window at a time. Each goes on from the last match of the one before.
    let mut operations = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    while old_at < old.len() || new_at < new.len() {
        let old_end = old.len().min(old_at + LONGEST_FOR_EXACT_METHOD);
        let new_end = new.len().min(new_at + LONGEST_FOR_EXACT_METHOD);
        let mut found = capture_diff(Algorithm::Myers, old, old_at..old_end, new, new_at..new_end);
        let is_far_match = |it: &DiffOp| {
            matches!(it, DiffOp::Equal { .. }) && it.old_range().end > old_at + LONGEST_FOR_EXACT_METHOD / 2
        };
        (old_at, new_at) = match found.iter().position(is_far_match) {
            Some(last) => {
                found.truncate(last + 1);
                (found[last].old_range().end, found[last].new_range().end)
            }
            None => (old_end, new_end),
        };
        operations.append(&mut found);
    }
    operations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lists_are_covered_once_and_keep_their_matches() {
        let distinct: Vec<usize> = (0..5000).collect();
        let repeating: Vec<usize> = (0..5000).map(|number| number % 7).collect();
        for old in [distinct, repeating] {
            let mut new = old.clone();
            new.remove(4000);
            new.insert(100, 99_999);
            let operations = align(&old, &new);
            assert!(operations.iter().flat_map(DiffOp::old_range).eq(0..old.len()));
            assert!(operations.iter().flat_map(DiffOp::new_range).eq(0..new.len()));
            let equal = operations.iter().filter(|it| matches!(it, DiffOp::Equal { .. }));
            assert_eq!(equal.map(|it| it.old_range().len()).sum::<usize>(), 4999);
        }
    }
}
