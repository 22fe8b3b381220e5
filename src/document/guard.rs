//! The last check before a run: an edit may keep the faults that a document has, but add none.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Care, Document, Origin, Source};
use crate::languages;
use crate::syntax::{Space, Termination};

/// roxmltree's check for repeated attributes is quadratic, and parsing twice costs time.
const LARGEST_SECOND_OPINION: usize = 16 * 1024;

pub(super) fn allows(before: &Document, after: &Document, care: Care) -> bool {
    if care == Care::None {
        return true;
    }
    let compiles = care != Care::Syntax;
    let (mut syntax, mut doomed) = (0, 0);
    for (file, old) in before.sources() {
        let new = after.has_file(file).then(|| after.source(file));
        if new.is_some_and(|new| !std::ptr::eq(old, new) && !is_as_well_formed(old, new)) {
            return false;
        }
        // Inlining a file moves its faults, so they are counted over the whole case.
        let change = |count: fn(&Source) -> u32| i64::from(new.map_or(0, count)) - i64::from(count(old));
        syntax += change(|source| source.tree.faults.syntax);
        doomed += change(|source| source.tree.faults.doomed);
    }
    let matters = |space: Space| space == Space::Entity || (compiles && space.is_strict());
    let is_orphaned = after.dangling().iter().any(|name| matters(name.space) && !before.dangling().contains(name));
    // Inlining and layout add bytes, and any candidate may turn out to be the result.
    let fits = after.file_bytes() <= after.input.bytes;
    let is_sound = syntax <= 0 && (doomed <= 0 || !compiles) && !is_orphaned;
    is_sound && fits && !names_new_host(before, after) && !weakens_loop(before, after)
}

/// The files of `after` that the edit has changed.
fn edited<'a>(before: &'a Document, after: &'a Document) -> impl Iterator<Item = &'a Source> {
    after.sources().filter(|&(file, new)| !std::ptr::eq(before.source(file), new)).map(|(_, new)| new)
}

/// Whether there is an address with a scheme, host or port that the input did not have. A test might contact it.
fn names_new_host(before: &Document, after: &Document) -> bool {
    edited(before, after).flat_map(addresses_in).any(|address| !after.input.addresses.contains(address))
}

fn addresses_in(source: &Source) -> impl Iterator<Item = &str> {
    languages::addresses(&source.text).into_iter().map(|range| &source.text[range])
}

pub(super) fn addresses_of(sources: &[Source]) -> FxHashSet<String> {
    sources.iter().flat_map(addresses_in).map(str::to_owned).collect()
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

fn is_as_well_formed(old: &Source, new: &Source) -> bool {
    if !old.file.format().is_xml() {
        return true;
    }
    let (was, is) = (&old.tree.faults, &new.tree.faults);
    if was.ill_formed.is_some() {
        return true;
    }
    let [old_label, new_label] = [old, new].map(|source| languages::declared_encoding(&source.text));
    let is_readable = |source: &Source, label: Option<_>| label.is_some() || !source.codec().needs_label(&source.text);
    is.ill_formed.is_none()
        && (is.namespace.is_none() || was.namespace.is_some())
        && (is_readable(new, new_label) || !is_readable(old, old_label))
        && (new_label.is_none() || new_label == old_label)
        && (second_opinion(new) != Some(false) || second_opinion(old) != Some(true))
}

/// `None` where roxmltree is slow, or would expand entities without a bound.
fn second_opinion(source: &Source) -> Option<bool> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let is_fit = source.text.len() <= LARGEST_SECOND_OPINION && !source.text.contains("<!ENTITY");
    is_fit.then(|| roxmltree::Document::parse_with_options(&source.text, options).is_ok())
}

/// Whether the HTML on both sides of `seam` joins into a tag, comment or reference.
pub(super) fn forms_markup(text: &str, seam: usize, is_code: bool) -> bool {
    const CLOSERS: [&str; 10] =
        ["</script", "<script", "</style", "</title", "</textarea", "</noscript", "<!--", "-->", "--!>", "]]>"];
    let (left, right) = text.as_bytes().split_at(seam);
    let straddles = |token: &str| {
        (1..token.len().min(seam + 1)).any(|before| {
            text.as_bytes()[seam - before..]
                .get(..token.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(token.as_bytes()))
        })
    };
    let Some(&next) = right.first() else { return false };
    let name = left.iter().rev().take(32).take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let continues_reference =
        left[..seam - name].ends_with(b"&") && (next.is_ascii_alphanumeric() || b"#;".contains(&next));
    let opens_tag =
        left.ends_with(b"</") || (left.ends_with(b"<") && (next.is_ascii_alphabetic() || b"/!?".contains(&next)));
    // An emptied comment is still one comment.
    let is_empty_comment = left.ends_with(b"<!--") && right.starts_with(b"-->");
    (!is_code && (continues_reference || opens_tag)) || (!is_empty_comment && CLOSERS.into_iter().any(straddles))
}
