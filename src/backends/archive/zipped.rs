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
    let (name, method) = (raw.name().to_owned(), raw.compression());
    if raw.encrypted() {
        return Err(encrypted());
    } else if !matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated) {
        return Err(format!("holds {name:?}, which is neither stored nor deflated"));
    } else if name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|step| step == "..") {
        // The test may well unpack what it is given.
        return Err(format!("holds {name:?}, whose name leads outside the archive"));
    }
    Ok(Entry { name, method })
}

fn encrypted() -> String {
    "is encrypted: save it again without a password".to_owned()
}

/// Keeps the order and the storage of `entries`. Times are fixed, so that equal parts give equal bytes.
pub(super) fn pack(entries: &[Entry], parts: &Case) -> io::Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        let Some(part) = parts.file(&entry.name) else { continue };
        let options = SimpleFileOptions::DEFAULT.compression_method(entry.method);
        if entry.name.ends_with('/') {
            writer.add_directory(&entry.name, options)?;
        } else {
            writer.start_file(&entry.name, options)?;
            writer.write_all(part.bytes())?;
        }
    }
    Ok(writer.finish()?.into_inner())
}
