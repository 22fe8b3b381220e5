//! Pairs what two runs printed and wrote, and compares each pair according to its content.

use std::io::{Cursor, Read};
use std::path::Path;

use similar::TextDiff;

use super::items::Output;
use super::method::{Method, Serialization};
use super::pictures::{self, Image};
use super::words::NOTHING;
use super::{Difference, Weight, trees};
use crate::judge::Observation;

/// For all parts of an archive together.
const MOST_UNPACKED_BYTES: u64 = 64 << 20;
/// Larger outputs get no diff, since nobody would read it.
const LARGEST_DIFFED: usize = 64 << 10;
const MOST_DIFF_LINES: usize = 40;
const LONGEST_DIFF_LINE: usize = 160;

/// A name and a content.
type Part = (String, Vec<u8>);

/// One thing that the program under test made, and its counterpart from the reference.
pub(in crate::judge) struct Pair {
    /// Empty for standard output.
    pub name: String,
    /// `None` where that program has no such file.
    contents: [Option<Vec<u8>>; 2],
    /// It only tells how the run went, and the result is elsewhere.
    is_log: bool,
}

impl Pair {
    /// Standard output, the written files, and the parts of those that are archives.
    pub fn all_of(ours: &Observation, theirs: &Observation) -> Vec<Self> {
        let mut files = paired([ours.written.clone(), theirs.written.clone()], true);
        let mut printed = [&ours.stdout, &theirs.stdout].map(Clone::clone);
        // One program may print what the other writes to a file.
        for side in [0, 1] {
            let is_lone = |pair: &&mut Self| pair.contents[side].is_none() && !pair.is_log;
            if let [pair] = &mut files.iter_mut().filter(is_lone).collect::<Vec<_>>()[..]
                && !printed[side].is_empty()
                && printed[side] != printed[1 - side]
            {
                pair.contents[side] = Some(std::mem::take(&mut printed[side]));
            }
        }
        let is_log = files.iter().any(|pair| !pair.is_log && pair.contents.iter().all(Option::is_some));
        let printed = Self { name: String::new(), contents: printed.map(Some), is_log };
        [printed].into_iter().chain(files).flat_map(Self::unpacked).collect()
    }

    fn unpacked(self) -> Vec<Self> {
        let [Some(ours), Some(theirs)] = self.contents.each_ref().map(|it| unzipped(it.as_deref()?)) else {
            return vec![self];
        };
        let within = |part: Self| Self { name: Path::new(&self.name).join(&part.name).display().to_string(), ..part };
        paired([ours, theirs], false).into_iter().map(within).collect()
    }

    pub fn differences(&self, serialization: &Serialization) -> Vec<Difference> {
        let found = match &self.contents {
            [ours, theirs] if ours == theirs => Vec::new(),
            [Some(ours), Some(theirs)] => self.in_contents([ours, theirs], serialization),
            [None, _] => vec![Difference::new(Weight::Lost, "a missing file", [NOTHING.into(), "the file".into()])],
            [_, None] => vec![Difference::new(Weight::Form, "an extra file", ["the file".into(), NOTHING.into()])],
        };
        let least_weight = if self.is_log { Weight::Slight } else { Weight::Broken };
        let of_part =
            |it: Difference| Difference { part: self.name.clone(), weight: it.weight.max(least_weight), ..it };
        found.into_iter().map(of_part).collect()
    }

    fn in_contents(&self, contents: [&[u8]; 2], serialization: &Serialization) -> Vec<Difference> {
        if let [Ok(ours), Ok(theirs)] = contents.map(Image::decode) {
            // Where the sizes differ by more than rounding, so do the pixels, and they tell nothing more.
            return match pictures::in_size(&ours, &theirs) {
                Some(size) if size.weight < Weight::Slight => vec![size],
                size => pictures::between(&ours, &theirs, pictures::WRITTEN).into_iter().chain(size).collect(),
            };
        } else if contents.into_iter().any(is_binary) {
            let caveat = "it is neither text, a PNG nor a zip archive, so any change of its bytes passes for this one";
            let difference = Difference::new(Weight::Slight, "other binary output", Default::default());
            return vec![Difference { caveat: Some(caveat.to_owned()), ..difference }];
        }
        let [ours, theirs] = contents.map(|bytes| serialization.decode(bytes));
        let texts = [ours, theirs].map(|text| serialization.without_vendor(&text));
        let texts = [&*texts[0], &*texts[1]];
        let method = serialization.method_of(&self.name, texts);
        let mut found = Vec::new();
        let mut outputs = match texts.map(|text| Output::read(text, method)) {
            [Ok(ours), Ok(theirs)] => [ours, theirs],
            read => {
                found.extend(ill_formed(read.map(Result::err)));
                if !found.is_empty() {
                    return found;
                }
                // Neither is well-formed, as with `disable-output-escaping`. Read more loosely, they can still be compared.
                texts.map(|text| if method == Method::Json { Output::lines(text) } else { Output::tag_soup(text) })
            }
        };
        outputs.iter_mut().for_each(|output| serialization.normalize(output, method));
        found.extend(trees::between(&outputs[0], &outputs[1]).into_iter().filter(|it| !serialization.explains(it)));
        found
    }

    /// The start of a unified diff from the reference's text to the other. It is empty if they are not both text.
    pub fn diff(&self, serialization: &Serialization, reference: &str) -> String {
        let [Some(ours), Some(theirs)] = &self.contents else { return String::new() };
        if [ours, theirs].iter().any(|bytes| is_binary(bytes) || bytes.len() > LARGEST_DIFFED) {
            return String::new();
        }
        let [ours, theirs] = [ours, theirs].map(|bytes| one_tag_a_line(&serialization.decode(bytes)));
        let diff = TextDiff::from_lines(&theirs, &ours);
        let diff =
            diff.unified_diff().missing_newline_hint(false).header(reference, "the program under test").to_string();
        let lines: Vec<&str> = diff.lines().take(MOST_DIFF_LINES).collect();
        let more = if diff.lines().count() > MOST_DIFF_LINES { "…\n" } else { "" };
        lines.iter().map(|line| clipped(line, &lines) + "\n").collect::<String>() + more
    }

    /// Both contents, if they are PNG.
    pub fn into_pictures(self) -> Option<[Vec<u8>; 2]> {
        let [ours, theirs] = self.contents;
        Some([ours?, theirs?]).filter(|both| both.iter().all(|bytes| Image::decode(bytes).is_ok()))
    }
}

/// Pairs files by name. If they `may_be_renamed`, as by `-o old.png` and `-o new.png`, the rest are paired by extension.
fn paired([ours, mut theirs]: [Vec<Part>; 2], may_be_renamed: bool) -> Vec<Pair> {
    let pair = |name: String, contents| Pair { is_log: name.ends_with(".log"), name, contents };
    let mut take = |is_wanted: &dyn Fn(&str) -> bool| {
        theirs.iter().position(|(name, _)| is_wanted(name)).map(|at| theirs.remove(at).1)
    };
    let mut pairs = Vec::new();
    for (name, content) in ours {
        let other = take(&|other| other == name);
        pairs.push(pair(name, [Some(content), other]));
    }
    for lone in pairs.iter_mut().filter(|pair| may_be_renamed && pair.contents[1].is_none()) {
        lone.contents[1] = take(&|other| Path::new(other).extension() == Path::new(&lone.name).extension());
    }
    pairs.extend(theirs.into_iter().map(|(name, content)| pair(name, [None, Some(content)])));
    pairs
}

fn unzipped(bytes: &[u8]) -> Option<Vec<Part>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes.starts_with(b"PK").then_some(bytes)?)).ok()?;
    let (mut parts, mut room) = (Vec::new(), MOST_UNPACKED_BYTES);
    for index in 0..archive.len() {
        let (entry, mut content) = (archive.by_index(index).ok()?, Vec::new());
        let name = entry.is_file().then(|| entry.name().to_owned());
        room = room.checked_sub(entry.take(room + 1).read_to_end(&mut content).ok()? as u64)?;
        parts.extend(name.map(|name| (name, content)));
    }
    Some(parts)
}

fn is_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 14..=26);
    encoding_rs::Encoding::for_bom(bytes).is_none() && (bytes.starts_with(b"%PDF-") || bytes.iter().any(is_control))
}

/// If just one of the outputs cannot be parsed.
fn ill_formed(causes: [Option<String>; 2]) -> Option<Difference> {
    let kind = match causes {
        [Some(cause), None] => format!("the tested one is not well-formed: {cause}"),
        [None, Some(cause)] => format!("that of the reference is not well-formed: {cause}"),
        _ => return None,
    };
    Some(Difference::new(Weight::Broken, kind, Default::default()))
}

/// Breaks long lines of markup, so that a diff shows where in them they differ.
fn one_tag_a_line(text: &str) -> String {
    let broken = |line: &str| if line.len() > LONGEST_DIFF_LINE { line.replace("><", ">\n<") } else { line.to_owned() };
    text.lines().map(|line| broken(line) + "\n").collect()
}

/// A long line of a diff, cut around the place where it parts from the likest line of the other side.
fn clipped(line: &str, all: &[&str]) -> String {
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= LONGEST_DIFF_LINE {
        return line.to_owned();
    }
    let is_of_other_side =
        |other: &&&str| matches!((characters[0], other.chars().next()), ('-', Some('+')) | ('+', Some('-')));
    let shared = |other: &&str| line.chars().zip(other.chars()).skip(1).take_while(|(one, other)| one == other).count();
    let parting = all.iter().filter(is_of_other_side).map(shared).max().unwrap_or(0);
    let start = 1 + parting.saturating_sub(LONGEST_DIFF_LINE / 2);
    let end = characters.len().min(start + LONGEST_DIFF_LINE);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let shown: String = characters[start..end].iter().collect();
    format!("{}{}{shown}{}", characters[0], dots(start > 1), dots(end < characters.len()))
}
