//! The last check before a run: an edit may keep the faults that a document has, but add none.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Care, Document, Origin, Source, targets};
use crate::syntax::{Space, Termination, addresses};

pub(super) fn allows(before: &Document, after: &Document, care: Care) -> bool {
    if care == Care::None {
        return true;
    }
    let compiles = care != Care::Syntax;
    let (mut syntax, mut static_errors) = (0, 0);
    for (file, old) in before.sources() {
        let new = after.has_file(file).then(|| after.source(file));
        if new
            .is_some_and(|new| !std::ptr::eq(old, new) && !old.language().is_as_well_formed(old.parsed(), new.parsed()))
        {
            return false;
        }
        // Inlining a file moves its faults, so they are counted over the whole case.
        let change = |count: fn(&Source) -> u32| i64::from(new.map_or(0, count)) - i64::from(count(old));
        syntax += change(|source| source.tree.faults.syntax);
        static_errors += change(|source| source.tree.faults.static_errors);
    }
    let matters = |space: Space| space == Space::Entity || (compiles && space.is_strict());
    let is_orphaned = after.dangling().iter().any(|name| matters(name.space) && !before.dangling().contains(name));
    // Inlining and layout add bytes, and any candidate may turn out to be the result.
    let fits = after.file_bytes() <= after.input.bytes;
    let is_sound = syntax <= 0 && (static_errors <= 0 || !compiles) && !is_orphaned;
    let names_new_place = || names_new_host(before, after) || names_new_path(before, after) || names_new_target(after);
    is_sound && fits && !names_new_place() && !weakens_loop(before, after)
}

/// The files of `after` that the edit has changed.
fn edited<'a>(before: &'a Document, after: &'a Document) -> impl Iterator<Item = &'a Source> {
    after.sources().filter(|&(file, new)| !std::ptr::eq(before.source(file), new)).map(|(_, new)| new)
}

/// Whether there is an address with a scheme, host or port that the input did not have. A test might contact it.
fn names_new_host(before: &Document, after: &Document) -> bool {
    edited(before, after).flat_map(addresses_in).any(|address| !after.input.addresses.contains(address))
}

/// A snapshot of a page has paths that the input lacked, and those may stay.
fn names_new_path(before: &Document, after: &Document) -> bool {
    let unknown: Vec<&str> = edited(before, after).flat_map(|source| after.input.paths.unknown_in(source)).collect();
    if unknown.is_empty() {
        return false;
    }
    let earlier: FxHashSet<&str> = before.sources().flat_map(|(_, it)| before.input.paths.unknown_in(it)).collect();
    unknown.iter().any(|path| !earlier.contains(path))
}

fn addresses_in(source: &Source) -> impl Iterator<Item = &str> {
    addresses(&source.text).into_iter().map(|range| &source.text[range])
}

pub(super) fn addresses_of(sources: &[Source]) -> FxHashSet<String> {
    sources.iter().flat_map(addresses_in).map(str::to_owned).collect()
}

/// Whether there is a place to write outside the document's folder that the input did not have.
fn names_new_target(after: &Document) -> bool {
    let sources: Vec<&Source> = after.sources().map(|(_, source)| source).collect();
    after.input.targets.as_ref().is_some_and(|known| targets_in(&sources).any(|target| !known.contains(target)))
}

/// Each such place, and each definition that one depends on.
fn targets_in<'a>(sources: &[&'a Source]) -> impl Iterator<Item = &'a str> + use<'a> {
    let places: Vec<&str> = sources.iter().flat_map(|source| targets::of(source)).collect();
    targets::definitions(places.clone(), sources).into_iter().chain(places)
}

/// `None` if nothing in the input names a file to write, so that no candidate needs to be searched.
pub(super) fn targets_of(sources: &[Source]) -> Option<FxHashSet<String>> {
    let names_file = sources.iter().any(targets::has_any);
    names_file.then(|| targets_in(&Vec::from_iter(sources)).map(str::to_owned).collect())
}

/// Whether a loop that is still there has lost some of its reason to end.
fn weakens_loop(before: &Document, after: &Document) -> bool {
    let mut unsure = edited(before, after).flat_map(loops_in).filter(|&(_, now)| now < Termination::Evident).peekable();
    if unsure.peek().is_none() {
        return false;
    }
    let earlier: FxHashMap<_, _> = before.sources().flat_map(|(_, source)| loops_in(source)).collect();
    unsure.any(|(origin, now)| earlier.get(&origin).is_some_and(|&was| now < was))
}

/// A loop is known from one version to the next by the origin of its first byte.
fn loops_in(source: &Source) -> impl Iterator<Item = (Origin, Termination)> {
    source.tree.loops.iter().map(|found| (source.origin(found.start), found.termination))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::ParseOptions;
    use crate::edit::Op;
    use crate::{Case, File};

    #[test]
    fn a_path_that_came_with_a_snapshot_does_not_block_other_edits() {
        let case = |text: &str| Case::new(File::new("a.html", text));
        let input =
            Document::parse(&case("<p>A page that is longer than its snapshot"), &ParseOptions::default()).unwrap();
        let snapshot = input.replaced_by(&case("<a href=new/path></a><hr>")).unwrap();
        let rule = snapshot.ids().find(|&id| snapshot.text(id) == "<hr>").unwrap();
        assert!(snapshot.edit(&[Op::Remove(rule)], Care::Syntax).is_some());
    }
}
