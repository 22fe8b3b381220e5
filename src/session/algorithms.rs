//! Starts the search that the user has chosen.

use crate::document::Document;
use crate::engine::{self, Pass, Plan, Stop, Strategy, Tester};
use crate::{Algorithm, baselines, languages, passes};

/// Every pass of the default search.
pub(crate) fn all_passes() -> impl Iterator<Item = &'static dyn Pass> {
    passes::ALL.iter().chain(languages::PASSES.iter().copied().flatten()).copied()
}

/// Searches from `document`, which is known to reproduce the failure.
pub(super) fn search(document: Document, strategy: &Strategy, tester: &mut dyn Tester) -> Result<(), Stop> {
    match strategy.algorithm {
        Algorithm::Auto => engine::search(document, &Plan::new(all_passes(), strategy), tester),
        _ => baselines::search(document, strategy, tester),
    }
}
