//! Reading a file outside a reduction: its text for people, and its links.

use std::path::PathBuf;

use crate::syntax::{Codec, Link, url};
use crate::{File, Format};

/// The local files that `file` links to, relative to its own folder, each with the format that the link expects.
pub(crate) fn links(file: &File) -> Vec<(PathBuf, Option<Format>)> {
    let tree = file.language().tree(&decoded(file), 0, true);
    let local = |link: &Link| Some((url::local_path(&link.url)?, link.media_type.and_then(Format::of_media_type)));
    tree.links.iter().filter_map(local).collect()
}

/// The addresses and absolute paths of what an XML processor reads for `file`.
pub(crate) fn addresses(file: &File) -> Vec<String> {
    use crate::syntax::LinkKind::{Included, Named};
    if !file.format().is_xml() {
        return Vec::new();
    }
    let links = file.language().tree(&decoded(file), 0, true).links.into_iter();
    let urls = links.filter(|link| matches!(link.kind, Named | Included)).map(|link| link.url);
    urls.filter(|it| url::is_absolute(it) && !it.starts_with("data:") && !it.contains('{')).collect()
}

/// The file's content as text, decoded from its own encoding, for people to read.
pub(crate) fn decoded(file: &File) -> String {
    match Codec::decode(file.bytes(), file.language()) {
        (codec, Some(view)) => codec.readable(&view),
        (_, None) => String::from_utf8_lossy(file.bytes()).into_owned(),
    }
}

/// The same text, cut at these ascending offsets in the file's bytes.
pub(crate) fn decoded_parts(file: &File, ends: &[usize]) -> Vec<String> {
    let (codec, view) = Codec::decode(file.bytes(), file.language());
    let view = view.map_or_else(|| String::from_utf8_lossy(file.bytes()), Into::into);
    let starts = codec.byte_offsets(&view, view.char_indices().map(|(at, _)| at));
    let mut parts = vec![String::new(); ends.len() + 1];
    for (character, start) in view.chars().zip(starts) {
        parts[ends.partition_point(|&end| end <= start)].push(character);
    }
    parts.iter().map(|part| codec.readable(part)).collect()
}
