//! Decides which files make the case.

use std::fs;
use std::path::Path;

use crate::backends::journal::record;
use crate::cli::args::Args;
use crate::cli::failure::Failure;
use crate::cli::inputs::{Inputs, Selection};
use crate::cli::output::{Destination, Shape};
use crate::cli::paths::located;
use crate::cli::{report, state};

/// Reads the case. A reduction that is resumed goes on with the files that it began with.
pub(super) fn inputs(
    args: &Args,
    main: &Path,
    destination: &Destination,
    public: &Destination,
) -> Result<Inputs, Failure> {
    let root = args.files.root.clone().unwrap_or_default();
    let companions: Vec<_> =
        args.files.companions.iter().filter_map(|it| located(&root.join(it.path())).ok()).collect();
    let is_companion = |path: &Path| !companions.is_empty() && located(path).is_ok_and(|it| companions.contains(&it));
    let is_ours = |path: &Path| {
        destination.is_ours(path) || public.is_ours(path) || report::is_ours(args, path) || is_companion(path)
    };
    let read = |selection| Inputs::read(args, main, selection, &is_ours);
    let documents = read(Selection::Documents);

    let may_differ = args.search.resume && destination.shape == Shape::Folder;
    let state = destination.state_path().filter(|path| may_differ && path.is_file());
    let Some(saved) = state.and_then(|path| record::parse(&fs::read(path).ok()?).ok().flatten()) else {
        #[cfg(feature = "browser")]
        return as_requested(documents?, args, &is_ours);
        #[cfg(not(feature = "browser"))]
        return documents;
    };
    let is_resumed = |inputs: &Inputs| state::header(args, inputs).input == saved.header.input;
    if documents.as_ref().is_ok_and(is_resumed) {
        return documents;
    }
    #[cfg(feature = "browser")]
    if let Some(inputs) = documents.as_ref().ok().filter(|inputs| asks_browser(args, inputs)) {
        // A browser might ask for other files this time, so the list beside the output says which it did.
        let mut listed = destination.read_manifest();
        listed.retain(|path| !is_ours(&inputs.site.root.join(path)));
        if let Some(inputs) = inputs.with_only(&listed).ok().filter(is_resumed) {
            return Ok(inputs);
        }
    }
    read(Selection::Visible).ok().filter(is_resumed).map_or(documents, Ok)
}

/// A stylesheet names all that it loads, and a processor may be its reference.
#[cfg(feature = "browser")]
fn asks_browser(args: &Args, inputs: &Inputs) -> bool {
    let is_page = inputs.case.main().format() != crate::Format::Xslt && args.engines.source.is_none();
    args.files.follow && args.engines.browser.browser.is_some() && is_page
}

#[cfg(feature = "browser")]
fn as_requested(inputs: Inputs, args: &Args, is_ours: &dyn Fn(&Path) -> bool) -> Result<Inputs, Failure> {
    use crate::cli::choose::browsers;
    use crate::cli::signals;

    if !asks_browser(args, &inputs) {
        return Ok(inputs);
    }
    let cancel = signals::cancel_on_signals()?;
    let inputs = inputs.as_requested(&browsers::scouts(args, &inputs.site)?, is_ours, &cancel)?;
    if cancel.is_cancelled() {
        let message = "interrupted before the input was seen to fail";
        return Err(Failure::new(crate::cli::failure::Status::Interrupted, message));
    }
    Ok(inputs)
}
