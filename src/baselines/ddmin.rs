//! ddmin: Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input" (2002).
//!
//! The result is 1-minimal: without any one of its units, the failure is gone.

use rustc_hash::FxHashSet;

use super::round::Round;
use crate::document::key_of;
use crate::edit::Op;
use crate::engine::Stop;

#[derive(Clone, Copy)]
enum Choice {
    Subset(usize),
    Complement(usize),
}

impl Choice {
    fn keeps(self, part: usize) -> bool {
        match self {
            Self::Subset(chosen) => part == chosen,
            Self::Complement(chosen) => part != chosen,
        }
    }
}

/// Gives the units that stay, out of `0..count`.
pub(super) fn ddmin(
    round: &mut Round<'_>,
    step: &'static str,
    count: usize,
    removal: impl Fn(usize) -> Op,
) -> Result<Vec<usize>, Stop> {
    let mut parts = split(&(0..count).collect::<Vec<_>>(), 2);
    let (mut passing, mut resume) = (FxHashSet::default(), 0);
    while !parts.is_empty() {
        let n = parts.len();
        // A configuration is named by a sum, so that a complement's name takes no time to find.
        let sums: Vec<u64> = parts.iter().map(|part| part.iter().map(key_of).fold(0, u64::wrapping_add)).collect();
        let total = sums.iter().copied().fold(0, u64::wrapping_add);
        let name = |choice| match choice {
            Choice::Subset(part) => sums[part],
            Choice::Complement(part) => total.wrapping_sub(sums[part]),
        };
        // The paper leaves the order open. Going on after the last success spares the likely misses.
        let subsets = (0..n).filter(|_| n > 2).map(Choice::Subset);
        let all = subsets.chain((0..n).map(|part| Choice::Complement((part + resume) % n)));
        let untried: Vec<Choice> = all.filter(|&choice| !passing.contains(&name(choice))).collect();
        let edit = |choice: Choice| {
            let dropped = parts.iter().enumerate().filter(|&(part, _)| !choice.keeps(part));
            dropped.flat_map(|(_, units)| units).map(|&unit| removal(unit)).collect()
        };
        let found = round.first(step, untried.iter().enumerate().map(|(at, &choice)| (at, edit(choice))))?;
        passing.extend(untried[..found.unwrap_or(untried.len())].iter().map(|&choice| name(choice)));
        (parts, resume) = match found.map(|at| untried[at]) {
            Some(Choice::Subset(part)) => (split(&parts[part], 2), 0),
            Some(Choice::Complement(part)) => {
                parts.remove(part);
                if n == 2 { (split(&parts[0], 2), 0) } else { (parts, part) }
            }
            None if parts.iter().all(|part| part.len() == 1) => break,
            None => (parts.iter().flat_map(|part| split(part, 2)).collect(), 0),
        };
    }
    Ok(parts.concat())
}

fn split(units: &[usize], parts: usize) -> Vec<Vec<usize>> {
    units.chunks(units.len().div_ceil(parts).max(1)).map(<[usize]>::to_vec).collect()
}
