//! Reduces a page's own markup, data and scripts around its libraries, which stay whole or go whole.
//!
//! A library that throws on a bad value is not at fault. Cuts in it would only make another way to get its message.

use crate::document::{Document, Source};
use crate::engine::tuning::SMALLEST_LIBRARY;
use crate::session::{Halt, Session};
use crate::syntax::Kind;
use crate::{Algorithm, Format};

/// In bytes. People do not write lines this long.
const MINIFIED_LINE: usize = 1000;
/// In bytes. A library's licence stands this near its start.
const BANNER: usize = 1000;

/// Returns true if the result is final: it still has a library, and something of the page's own that sets that off.
pub(super) fn search_around(session: &mut Session<'_>) -> Result<bool, Halt> {
    let (settings, best) = (session.settings, session.best());
    let is_due = settings.lifts_exceptions && settings.strategy.algorithm == Algorithm::Auto;
    if !is_due || session.twins().is_some() || libraries(best).next().is_none() || !has_own_code(best) {
        return Ok(false);
    }
    session.search_around(is_library)?;
    let names: Vec<String> = libraries(session.best()).map(|it| it.file.path().display().to_string()).collect();
    let is_final = !names.is_empty() && has_own_code(session.best()) && !settings.strategy.thorough;
    if is_final {
        session.hold(is_library);
        let names = names.join(", ");
        session.notice(&format!("The page needs {names}, left whole as a library. To cut into it, add --thorough."));
    }
    Ok(is_final)
}

fn libraries(document: &Document) -> impl Iterator<Item = &Source> {
    document.sources().map(|(_, source)| source).filter(|source| is_library(source))
}

/// A library is a large script that is minified or starts with a licence. One that the user protects stays as it is.
fn is_library(source: &Source) -> bool {
    let text = source.text.as_str();
    let banner = &text[..text.floor_char_boundary(BANNER)];
    let has_licence = ["/*!", "@license", "Copyright", "(c)"].iter().any(|mark| banner.contains(mark));
    source.file.format() == Format::JavaScript
        && text.len() >= SMALLEST_LIBRARY as usize
        && (source.kept.is_empty() || source.is_held)
        && (has_licence || text.lines().any(|line| line.len() > MINIFIED_LINE))
}

/// Returns true if some script that is no library is left.
fn has_own_code(document: &Document) -> bool {
    document.scripts().any(|id| {
        let source = document.source(id.file);
        !is_library(source) && source.tree.children(id.node).any(|node| source.tree[node].kind == Kind::Statement)
    })
}
