//! The entries of a zip file.

use std::collections::HashSet;
use std::io::{self, Cursor, Write};
use std::path::PathBuf;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{MOST_UNPACKED_BYTES, broken, read_within, too_large};
use crate::{Case, File, Format};

const MOST_ENTRIES: usize = 10_000;

/// All of an entry but its content. A folder's entry is an empty part, which can go like any other.
#[derive(Debug)]
pub(super) struct Entry {
    name: String,
    /// The name's own bytes, unless they are ASCII or marked as UTF-8. Each reader has its own idea of them.
    unmarked_name: Option<Vec<u8>>,
    method: CompressionMethod,
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Vec<(Entry, File)>, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    if archive.len() > MOST_ENTRIES {
        return Err(format!("has more than the limit of {MOST_ENTRIES} entries"));
    } else if archive.decompressed_size().is_some_and(|stated| stated > MOST_UNPACKED_BYTES.into()) {
        return Err(too_large());
    }
    let (mut parts, mut paths, mut room) = (Vec::new(), HashSet::new(), MOST_UNPACKED_BYTES);
    for index in 0..archive.len() {
        let entry = describe(&mut archive, index)?;
        if !paths.insert(PathBuf::from(&entry.name)) {
            return Err(format!("has two entries for {:?}", entry.name));
        }
        let content = read_within(archive.by_index(index).map_err(broken)?, room)?;
        room -= content.len() as u64;
        let part = match (entry.name.as_str(), File::new(&entry.name, content)) {
            // It is one word, which a reader either knows or does not.
            ("mimetype", part) => part.with_format(Format::Binary),
            ("META-INF/manifest.xml", part) if String::from_utf8_lossy(part.bytes()).contains(":encryption-data") => {
                return Err(encrypted());
            }
            (_, part) => part,
        };
        parts.push((entry, part));
    }
    Ok(parts)
}

fn describe(archive: &mut ZipArchive<Cursor<&[u8]>>, index: usize) -> Result<Entry, String> {
    let raw = archive.by_index_raw(index).map_err(broken)?;
    let unmarked_name = (raw.name_raw() != raw.name().as_bytes()).then(|| raw.name_raw().to_vec());
    let (name, method) = (str::from_utf8(raw.name_raw()).unwrap_or(raw.name()).to_owned(), raw.compression());
    if raw.encrypted() {
        return Err(encrypted());
    } else if !matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated) {
        return Err(format!("holds {name:?}, which is neither stored nor deflated"));
    } else if name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|step| step == "..") {
        // The test may well unpack what it is given.
        return Err(format!("holds {name:?}, whose name leads outside the archive"));
    }
    Ok(Entry { name, unmarked_name, method })
}

fn encrypted() -> String {
    "is encrypted: save it again without a password".to_owned()
}

/// Keeps the order and the storage of `entries`. Times are fixed, so that equal parts give equal bytes.
pub(super) fn pack(entries: &[Entry], parts: &Case) -> io::Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let mut unmarked_names = Vec::new();
    let present = entries.iter().filter_map(|entry| Some((entry, parts.file(parts.path_now(entry.name.as_ref()))?)));
    for (index, (entry, part)) in present.enumerate() {
        let mut name = part.former_path().map_or(entry.name.clone(), |_| part.path().to_string_lossy().into_owned());
        if let Some(bytes) = entry.unmarked_name.as_deref().filter(|_| part.former_path().is_none()) {
            name = placeholder(unmarked_names.len(), bytes);
            unmarked_names.push((index, bytes));
        }
        let options = SimpleFileOptions::DEFAULT.compression_method(entry.method);
        if name.ends_with('/') {
            writer.add_directory(name, options)?;
        } else {
            writer.start_file(name, options)?;
            writer.write_all(part.bytes())?;
        }
    }
    with_names(writer.finish()?.into_inner(), &unmarked_names)
}

/// The writer marks every name that is not ASCII as UTF-8. So it is given control characters that spell `number`
/// and are as long as `name`, and [`with_names`] then writes the name over them.
fn placeholder(mut number: usize, name: &[u8]) -> String {
    const BASE: usize = 32;
    let mut digit = || {
        let lowest = (number % BASE) as u8;
        number /= BASE;
        char::from(lowest)
    };
    name.iter().map(|&byte| if byte == b'/' { '/' } else { digit() }).collect()
}

/// Writes each name over that of the entry with its index, in both of the entry's headers.
fn with_names(mut archive: Vec<u8>, names: &[(usize, &[u8])]) -> io::Result<Vec<u8>> {
    const NAME_IN_LOCAL_HEADER: usize = 30;
    const NAME_IN_CENTRAL_HEADER: usize = 46;
    if names.is_empty() {
        return Ok(archive);
    }
    let mut reader = ZipArchive::new(Cursor::new(archive.clone()))?;
    for &(index, name) in names {
        let entry = reader.by_index_raw(index)?;
        let local = entry.header_start() as usize + NAME_IN_LOCAL_HEADER;
        for start in [local, entry.central_header_start() as usize + NAME_IN_CENTRAL_HEADER] {
            archive[start..start + name.len()].copy_from_slice(name);
        }
    }
    Ok(archive)
}
