//! The published algorithms, as compositions of a few parts.

mod ddmin;
mod flat;
mod hdd;
mod hoist;
mod perses;
mod perses_simple;
mod round;

use self::round::Round;
use crate::document::Document;
use crate::engine::{Algorithm, Stop, Strategy, Tester};

type Part = fn(&mut Round<'_>) -> Result<(), Stop>;

/// How often a part runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Times {
    Once,
    /// Until it changes nothing: the `*` of the papers.
    Star,
}

pub(crate) fn search(mut document: Document, strategy: &Strategy, tester: &mut dyn Tester) -> Result<(), Stop> {
    use Times::{Once, Star};
    let parts: &[(Part, Times)] = match strategy.algorithm {
        Algorithm::DdminChars => &[(flat::by_character, Once)],
        Algorithm::DdminLines => &[(flat::by_line, Once)],
        Algorithm::Hdd => &[(hdd::by_level, Once)],
        Algorithm::HddPlus => &[(hdd::by_level, Once), (hdd::single_nodes, Star)],
        Algorithm::HddStar | Algorithm::Auto => &[(hdd::by_level, Star)],
        Algorithm::Hddr => &[(hdd::by_parent, Star)],
        Algorithm::CoarseHdd => &[(hdd::coarse, Star)],
        Algorithm::HoistHdd => &[(hoist::by_level, Star), (hdd::by_level, Star)],
        Algorithm::Hddh => &[(hoist::interlaced, Star)],
        Algorithm::HoistHddh => &[(hoist::by_level, Star), (hoist::interlaced, Star)],
        Algorithm::Perses => &[(perses::largest_first, Star)],
        Algorithm::PersesSimple => &[(perses_simple::smallest_first, Once)],
    };
    for &(part, times) in parts {
        loop {
            let before = document.size();
            let mut round = Round::new(document, strategy, tester);
            part(&mut round)?;
            document = round.result();
            if times == Once || document.size() >= before {
                break;
            }
        }
    }
    Ok(())
}
