//! Looks an address up in XML catalogs, as a processor will.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use roxmltree::{Document, NS_XML_URI, Node, ParsingOptions};

use crate::syntax::url;
use crate::{File, Format, languages};

/// Where the catalogs send an address.
pub(crate) struct Mapping {
    pub file: PathBuf,
    /// The catalogs on the way there.
    pub catalogs: Vec<PathBuf>,
    /// Each step is a relative path, so copies of the catalogs lead to a copy of the file.
    pub is_relative: bool,
}

/// The path of a file, from itself or its `file:` address.
pub(crate) fn path_of(address: &str) -> Option<PathBuf> {
    let path = match address.strip_prefix("file:") {
        Some(path) => path.strip_prefix("//localhost").or(path.strip_prefix("//")).unwrap_or(path),
        None if address.split('/').next()?.contains(':') => return None,
        None => address,
    };
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned().into())
}

/// `catalogs` are absolute paths. One that cannot be read maps nothing.
pub(crate) fn look_up(catalogs: &[PathBuf], address: &str) -> Option<Mapping> {
    let mut seen = HashSet::new();
    catalogs.iter().find_map(|catalog| look_up_in(catalog, address, &mut seen)).filter(|found| found.file.is_file())
}

/// The files that `catalogs` put in place of the addresses in `file`, with the catalogs that lead there.
pub(crate) fn mapped_files(catalogs: &[PathBuf], file: &File) -> Vec<(PathBuf, Option<Format>)> {
    let addresses = if catalogs.is_empty() { Vec::new() } else { languages::addresses(file) };
    let mappings = addresses.iter().filter_map(|address| look_up(catalogs, address)).filter(|it| it.is_relative);
    mappings.flat_map(|found| [vec![found.file], found.catalogs].concat()).map(|path| (path, None)).collect()
}

fn look_up_in(catalog: &Path, address: &str, seen: &mut HashSet<PathBuf>) -> Option<Mapping> {
    // Catalogs may name each other.
    if !catalog.is_file() || !seen.insert(catalog.canonicalize().ok()?) {
        return None;
    }
    let text = fs::read_to_string(catalog).ok()?;
    let document =
        Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..Default::default() }).ok()?;
    let step = |entry: Node<'_, '_>, target: &str| {
        let bases = entry.ancestors().filter_map(|node| node.attribute((NS_XML_URI, "base")));
        let target = path_of(&bases.fold(target.to_owned(), |target, base| url::against_base(base, &target)))?;
        let (file, is_relative) = (url::beside(catalog, &target)?, target.is_relative());
        Some(Mapping { file, catalogs: vec![catalog.to_owned()], is_relative })
    };
    let matches = document.descendants().filter_map(|entry| Some((entry, rewritten(entry, address)?)));
    if let Some((entry, (_, target))) = matches.min_by_key(|(_, (unmatched, _))| *unmatched) {
        return step(entry, &target);
    }
    document.descendants().filter(|&entry| is_worth_asking(entry, address)).find_map(|entry| {
        let next = step(entry, entry.attribute("catalog")?)?;
        let found = look_up_in(&next.file, address, seen)?;
        let is_relative = next.is_relative && found.is_relative;
        Some(Mapping { file: found.file, catalogs: [next.catalogs, found.catalogs].concat(), is_relative })
    })
}

/// How many bytes of `address` an entry leaves unmatched, and what it makes of the address.
fn rewritten(entry: Node<'_, '_>, address: &str) -> Option<(usize, String)> {
    let either = |of_uri: &str, of_system: &str| entry.attribute(of_uri).or(entry.attribute(of_system));
    let target = || entry.attribute("uri").map(str::to_owned);
    match entry.tag_name().name() {
        "uri" | "system" if either("name", "systemId")? == address => Some((0, target()?)),
        "rewriteURI" | "rewriteSystem" => {
            let rest = address.strip_prefix(either("uriStartString", "systemIdStartString")?)?;
            Some((rest.len(), format!("{}{rest}", entry.attribute("rewritePrefix")?)))
        }
        "uriSuffix" | "systemSuffix" => {
            Some((address.len() + address.strip_suffix(either("uriSuffix", "systemIdSuffix")?)?.len(), target()?))
        }
        _ => None,
    }
}

fn is_worth_asking(entry: Node<'_, '_>, address: &str) -> bool {
    let start = entry.attribute("uriStartString").or(entry.attribute("systemIdStartString"));
    match entry.tag_name().name() {
        "delegateURI" | "delegateSystem" => start.is_some_and(|start| address.starts_with(start)),
        name => name == "nextCatalog",
    }
}
