//! Zip and gzip files. The search sees the parts of one as a case, and the test sees an archive.
//!
//! No part is ever written to the disk under its own name, so a name cannot lead anywhere.

mod zipped;

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use self::zipped::Entry;
use crate::judge::Packaging;
use crate::{Case, File, Format};

/// Each run packs all that is left, so more than this would be too slow to be of use.
const MOST_UNPACKED_BYTES: u64 = 256 << 20;
/// The parts that no reader of a package can do without, in Office Open XML, OpenDocument and EPUB.
const MAIN_PARTS: [&str; 3] = ["[Content_Types].xml", "META-INF/container.xml", "content.xml"];

/// A lenient reader may do without these, but no other program would open the result.
const REQUIRED_PARTS: [&str; 3] = ["_rels/.rels", "META-INF/manifest.xml", "META-INF/container.xml"];

/// An archive that was read, and the way to pack what is left of it.
#[derive(Debug)]
pub(crate) struct Archive {
    original: Case,
    parts: Case,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    Zip(Vec<Entry>),
    Gzip,
}

impl Archive {
    /// `None` if `file` is no archive.
    ///
    /// # Errors
    /// With words that follow the file's name, if it is broken, encrypted or past a limit.
    pub fn open(file: &File) -> Result<Option<Self>, String> {
        let (layout, parts) = match file.bytes() {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                let (entries, parts) = zipped::unpack(file.bytes())?.into_iter().unzip();
                (Layout::Zip(entries), parts)
            }
            [0x1f, 0x8b, ..] => (Layout::Gzip, vec![gunzipped(file)?]),
            // Office keeps a package that has a password in a compound file.
            [0xd0, 0xcf, 0x11, 0xe0, ..] if has_office_name(file.path()) => {
                return Err("is encrypted, or in the old binary format: save it again without a password".to_owned());
            }
            bytes => return closed_kind(bytes).map_or(Ok(None), |kind| Err(cannot_open(kind))),
        };
        if let (Layout::Gzip, Some(kind)) = (&layout, parts.first().and_then(|part| closed_kind(part.bytes()))) {
            return Err(cannot_open(kind));
        }
        let mark = |part: File| match part.path().to_str().unwrap_or_default() {
            "mimetype" => part.fixed(),
            name if REQUIRED_PARTS.contains(&name) => part.required(),
            _ => part,
        };
        let mut parts: Vec<File> = parts.into_iter().map(mark).collect();
        let main = main_part(&parts).ok_or("is an empty archive: there is nothing to reduce")?;
        let parts = Case::new(parts.remove(main)).with_distinct(parts);
        Ok(Some(Self { original: Case::new(file.clone()), parts, layout }))
    }

    pub fn parts(&self) -> &Case {
        &self.parts
    }

    /// The archive itself, as a case of one file.
    pub fn original(&self) -> &Case {
        &self.original
    }
}

impl Packaging for Archive {
    /// An archive of `parts`, as a case of one file. If no part has changed, it is the user's own bytes.
    fn pack(&self, parts: &Case) -> io::Result<Case> {
        if *parts == self.parts {
            return Ok(self.original.clone());
        }
        self.pack_anew(parts)
    }

    fn pack_anew(&self, parts: &Case) -> io::Result<Case> {
        let bytes = match &self.layout {
            Layout::Zip(entries) => zipped::pack(entries, parts)?,
            Layout::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
                encoder.write_all(parts.main().bytes())?;
                encoder.finish()?
            }
        };
        Ok(Case::new(self.original.main().with_bytes(bytes)))
    }

    fn unpack(&self, packed: &Case) -> Option<Case> {
        let found = Self::open(packed.main()).ok()??.parts;
        let left = |part: &File| Some(part.with_bytes(found.file(part.path())?.bytes().to_vec()));
        Some(Case::new(left(self.parts.main())?).with_distinct(self.parts.files()[1..].iter().filter_map(left)))
    }
}

/// The kind of a compressed file or an archive that is not opened here. Cutting its bytes would only break it.
fn closed_kind(bytes: &[u8]) -> Option<&'static str> {
    const TAR_SIGNATURE_OFFSET: usize = 257;
    let is_tar = |rest: &[u8]| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0");
    match bytes {
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some("xz"),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Some("bzip2"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some("Zstandard"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("LZ4"),
        [0x5d, 0, 0, ..] => Some("LZMA"),
        [b'L', b'Z', b'I', b'P', 1, ..] => Some("lzip"),
        [0x1f, 0x9d, ..] => Some("compress"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some("7z"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Some("RAR"),
        _ => bytes.get(TAR_SIGNATURE_OFFSET..).is_some_and(is_tar).then_some("tar"),
    }
}

fn cannot_open(kind: &str) -> String {
    format!("is packed with {kind}, which xmlmin cannot open: unpack it, and have the test read or pack what was in it")
}

fn has_office_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["docx", "docm", "xlsx", "xlsm", "pptx", "pptm"].iter().any(|known| extension == *known)
}

/// A case has one file that is never dropped. In an archive of no known kind, that is the first document.
fn main_part(parts: &[File]) -> Option<usize> {
    let named = MAIN_PARTS.iter().find_map(|name| parts.iter().position(|part| part.path() == Path::new(name)));
    let first_document = || parts.iter().position(|part| part.format().is_xml() || part.format() == Format::Html);
    named.or_else(first_document).or_else(|| parts.iter().position(|part| !part.bytes().is_empty()))
}

fn gunzipped(file: &File) -> Result<File, String> {
    let bytes = read_within(MultiGzDecoder::new(file.bytes()), MOST_UNPACKED_BYTES)?;
    let name = Path::new(file.path().file_name().unwrap_or_default());
    let is_svg = name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svgz"));
    Ok(File::new(name.with_extension(if is_svg { "svg" } else { "" }), bytes))
}

/// The sizes that an archive states may be false, so the bytes are counted as they come.
fn read_within(reader: impl Read, room: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    reader.take(room + 1).read_to_end(&mut bytes).map_err(broken)?;
    if bytes.len() as u64 > room { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> String {
    format!("unpacks to more than the limit of {} MiB", MOST_UNPACKED_BYTES >> 20)
}

fn broken(cause: impl std::fmt::Display) -> String {
    format!("is a broken archive: {cause}")
}
