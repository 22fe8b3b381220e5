//! The searches by halving that steps share. Each takes the question to ask, and makes no run itself.

/// As many of `items` as are accepted together, and the others.
///
/// It tries all of them, and then each half of a group that is refused, or each member if it has at most `most_singly`.
pub(crate) fn largest_accepted<T: Clone, E>(
    items: &[T],
    most_singly: usize,
    mut accepts: impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<(Vec<T>, Vec<T>), E> {
    let (mut accepted, mut refused, mut groups) = (Vec::new(), Vec::new(), vec![items]);
    while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
        if accepts(&[&accepted, group].concat())? {
            accepted.extend_from_slice(group);
        } else if group.len() == 1 {
            refused.extend_from_slice(group);
        } else {
            let size = if group.len() <= most_singly { 1 } else { group.len().div_ceil(2) };
            groups.extend(group.chunks(size).rev());
        }
    }
    Ok((accepted, refused))
}

/// The last index below `count` for which `holds`. It is known to hold for 0, and `first` is asked first.
///
/// After an error, the index is the last that is known to hold.
pub(crate) fn last_true<E>(
    count: usize,
    first: usize,
    mut holds: impl FnMut(usize) -> Result<bool, E>,
) -> (usize, Result<(), E>) {
    let (mut known_true, mut known_false, mut next) = (0, count, first);
    while known_true + 1 < known_false {
        match holds(next) {
            Ok(true) => known_true = next,
            Ok(false) => known_false = next,
            Err(error) => return (known_true, Err(error)),
        }
        next = known_true.midpoint(known_false);
    }
    (known_true, Ok(()))
}

/// A subset of `edits` that cures, and from which no edit can be left out. All of them together are known to cure.
///
/// One edit among n takes at most 2 log n questions.
pub(crate) fn smallest_sufficient<T: Clone, E>(
    edits: &[T],
    cures: &mut impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    needed_beside(&[], edits, cures)
}

/// The same, with the edits of `context` made in each question.
fn needed_beside<T: Clone, E>(
    context: &[T],
    edits: &[T],
    cures: &mut impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    if edits.len() <= 1 {
        return Ok(edits.to_vec());
    }
    let (left, right) = edits.split_at(edits.len() / 2);
    for half in [left, right] {
        if cures(&[context, half].concat())? {
            return needed_beside(context, half, cures);
        }
    }
    let from_left = needed_beside(&[context, right].concat(), left, cures)?;
    let from_right = needed_beside(&[context, &from_left].concat(), right, cures)?;
    Ok([from_left, from_right].concat())
}

/// The shortest stretch of `edits` that halving finds to cure, in little more than log n questions.
///
/// Where the first half by `weight` does not cure, the second is taken to. That is checked at the end, and after
/// `most_unchecked` times in a row.
pub(crate) fn short_sufficient<'a, T, E>(
    mut edits: &'a [T],
    weight: impl Fn(&T) -> f64,
    most_unchecked: usize,
    cures: &mut impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Option<&'a [T]>, E> {
    let (mut found, mut unchecked) = (None, 1);
    while !edits.is_empty() {
        if unchecked > most_unchecked || (edits.len() == 1 && unchecked > 0) {
            if !cures(edits)? {
                break;
            }
            (found, unchecked) = (Some(edits), 0);
        }
        if edits.len() == 1 {
            break;
        }
        let (half, mut sum) = (edits.iter().map(&weight).sum::<f64>() / 2.0, 0.0);
        let middle = edits.iter().position(|edit| {
            sum += weight(edit);
            sum > half
        });
        let (left, right) = edits.split_at(middle.unwrap_or(1).max(1));
        if cures(left)? {
            edits = left;
            found = Some(left);
            unchecked = 0;
        } else {
            edits = right;
            unchecked += 1;
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_needed_edits_in_a_logarithm_of_questions() {
        let edits: Vec<usize> = (0..1024).collect();
        for needed in [&[0][..], &[1023], &[3, 700], &[5, 6, 1000]] {
            let mut questions = 0;
            let found = smallest_sufficient(&edits, &mut |tried| {
                questions += 1;
                Ok::<_, ()>(needed.iter().all(|edit| tried.contains(edit)))
            });
            assert_eq!(found.unwrap(), needed);
            assert!(questions <= 20 * needed.len(), "{questions}");
        }
    }
}
