//! Finds where the files of a case go in a pasted command.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use crate::programs::shell::Quoting;
use crate::programs::workspace::Site;

const PLACEHOLDERS: [&[u8]; 2] = [b"{}", b"@@"];
const FILE_SCHEME: &[u8] = b"file://";
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];
/// What ends a path in a script or in an option such as `-o:out.html`.
const SEPARATORS: &[u8] = b" \t\r\n\"'`=:,;<>|&()";
/// Larger programs are not scripts that someone wrote for this failure.
pub(super) const LARGEST_SCRIPT: u64 = 64 << 10;

/// A command with gaps for the files of a case.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    words: Vec<Vec<Piece>>,
    appends_path: bool,
}

#[derive(Clone, Debug)]
enum Piece {
    Text(Vec<u8>),
    /// A file or a folder, by its path in the case, and how to write where it is.
    File(PathBuf, Spelling),
    /// A relative path in a script. A run gets it as written, since it finds the candidate as it is.
    Mention {
        written: Vec<u8>,
        file: PathBuf,
        spelling: Spelling,
    },
}

#[derive(Clone, Copy, Debug)]
enum Spelling {
    Plain,
    Url,
    Shell(Quoting),
}

impl Template {
    /// Unless the main file comes on standard input, its path is appended if no word takes it or its folder.
    pub fn new(command: &[OsString], site: &Site, uses_stdin: bool) -> Self {
        let mut words = Vec::new();
        for (index, word) in command.iter().map(|word| word.as_bytes()).enumerate() {
            words.push(match index {
                0 => vec![Piece::Text(word.to_vec())],
                _ if is_script(&command[..index]) => split_at_files(word, site, true),
                _ => named_file(word, site).unwrap_or_else(|| split_at_files(word, site, false)),
            });
        }
        let main = &site.files[0];
        let is_main =
            |piece: &Piece| matches!(piece, Piece::File(file, _) | Piece::Mention { file, .. } if file == main);
        // A folder after an option, as in `--path schemas --noout`, is more likely a place to search than the input.
        let takes_folder = (1..words.len()).any(|at| {
            let is_operand = at + 1 == words.len() || !command[at - 1].as_bytes().starts_with(b"-");
            let holds_main = |folder: &Path| folder == Path::new(".") || main.starts_with(folder);
            is_operand && matches!(&words[at][..], [Piece::Text(before), Piece::File(it, _), _] if before.is_empty() && holds_main(it))
        });
        let appends_path = !uses_stdin && !takes_folder && !words.iter().flatten().any(is_main);
        if appends_path {
            words.push(vec![Piece::File(main.clone(), Spelling::Plain)]);
        }
        Self { words, appends_path }
    }

    /// Whether the main file's path was added, so that nothing shows that the command wants it.
    pub fn appends_path(&self) -> bool {
        self.appends_path
    }

    /// The command as the user gave it.
    pub fn without_added_path(&self) -> Self {
        let given = self.words.len() - usize::from(self.appends_path);
        Self { words: self.words[..given].to_vec(), appends_path: false }
    }

    /// The parts of the words that stay as they are wherever the files lie.
    pub fn fixed_text(&self) -> Vec<Vec<u8>> {
        let text = |piece: &Piece| if let Piece::Text(text) = piece { Some(text.clone()) } else { None };
        self.words.iter().flatten().filter_map(text).collect()
    }

    /// The program and its arguments, with each file where `locate` says that it is.
    pub fn fill(&self, locate: impl Fn(&Path) -> PathBuf) -> Vec<OsString> {
        self.spell(|piece| match piece {
            Piece::Text(written) | Piece::Mention { written, .. } => written.clone(),
            Piece::File(file, spelling) => spelling.of(locate(file)),
        })
    }

    /// The same outside a working folder, where a relative path would find the original.
    pub fn fill_for_user(&self, locate: impl Fn(&Path) -> PathBuf) -> Vec<OsString> {
        self.spell(|piece| match piece {
            Piece::Text(written) => written.clone(),
            Piece::File(file, spelling) | Piece::Mention { file, spelling, .. } => spelling.of(locate(file)),
        })
    }

    fn spell(&self, spell: impl Fn(&Piece) -> Vec<u8>) -> Vec<OsString> {
        self.words.iter().map(|word| OsString::from_vec(word.iter().flat_map(&spell).collect())).collect()
    }
}

impl Spelling {
    fn of(self, path: PathBuf) -> Vec<u8> {
        match self {
            Self::Plain => path.into_os_string().into_vec(),
            Self::Shell(quoting) => quoting.escape(path.as_os_str().as_bytes()),
            Self::Url => {
                let path = std::path::absolute(&path).unwrap_or(path);
                percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_URLS).to_string().into_bytes()
            }
        }
    }
}

/// Whether the word after these is a script, as in `sh -c` and `timeout 5 bash -ec`.
fn is_script(before: &[OsString]) -> bool {
    let is_shell =
        |word: &OsString| Path::new(word).file_name().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell));
    let is_script_option = |word: &[u8]| word.starts_with(b"-") && !word.starts_with(b"--") && word.contains(&b'c');
    before.split_last().is_some_and(|(last, rest)| is_script_option(last.as_bytes()) && rest.iter().any(is_shell))
}

/// Reads a word that is the path of a file of the case, or ends in one after `=`, `:` or `file://`.
fn named_file(word: &[u8], site: &Site) -> Option<Vec<Piece>> {
    let starts =
        (0..word.len()).filter(|&at| at == 0 || b"=:".contains(&word[at - 1]) || word[..at].ends_with(FILE_SCHEME));
    starts.filter(|&at| !is_at_slashes_of_url(word, at)).find_map(|at| {
        let (before, rest) = word.split_at(at);
        let is_url = before.ends_with(FILE_SCHEME);
        let end = rest.iter().position(|byte| is_url && b"?#".contains(byte)).unwrap_or(rest.len());
        let path = if is_url { percent_decode(&rest[..end]).collect() } else { rest.to_vec() };
        let file = file_at(&path, site).or_else(|| folder_at(&path, site))?;
        let file = Piece::File(file, if is_url { Spelling::Url } else { Spelling::Plain });
        Some(vec![Piece::Text(before.to_vec()), file, Piece::Text(rest[end..].to_vec())])
    })
}

/// After `file:`, the slashes would be read as part of the path.
fn is_at_slashes_of_url(word: &[u8], at: usize) -> bool {
    word[..at].ends_with(b"file:") && word[at..].starts_with(b"//")
}

/// The file of the case that `path` leads to, by whatever links.
fn file_at(path: &[u8], site: &Site) -> Option<PathBuf> {
    let identity = |path: PathBuf| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let path = Path::new(OsStr::from_bytes(path));
    // A bare name also finds a file beside the main one, as it does in the working folder.
    let beside_main = || identity(site.root.join(&site.files[0]).with_file_name(path));
    let wanted = identity(site.current.join(path)).or_else(beside_main)?;
    site.files.iter().find(|file| identity(site.root.join(file)) == Some(wanted)).cloned()
}

/// The folder of a case of several files that `path` leads to.
fn folder_at(path: &[u8], site: &Site) -> Option<PathBuf> {
    let real = site.current.join(OsStr::from_bytes(path)).canonicalize().ok().filter(|_| !path.is_empty())?;
    let folder = real.strip_prefix(&site.root).ok().filter(|_| site.files.len() > 1)?;
    let holds_input = site.files.iter().any(|file| file.starts_with(folder));
    holds_input.then(|| if folder.as_os_str().is_empty() { Path::new(".") } else { folder }.to_owned())
}

/// Splits a word at its placeholders and, in a script, at the paths that lead to files of the case.
fn split_at_files(word: &[u8], site: &Site, is_script: bool) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let (mut text_start, mut at) = (0, 0);
    while at < word.len() {
        let (before, rest) = word.split_at(at);
        let is_placeholder = PLACEHOLDERS.iter().any(|placeholder| rest.starts_with(placeholder));
        let may_start_path = before.ends_with(FILE_SCHEME)
            || before.last().is_some_and(|byte| SEPARATORS.contains(byte)) && !is_at_slashes_of_url(word, at);
        let found = if is_placeholder {
            Some((site.files[0].clone(), 2))
        } else if is_script && may_start_path {
            // A quoted path may hold separators.
            let quote = before.last().filter(|byte| b"'\"".contains(byte));
            let quoted = quote.and_then(|quote| rest.iter().position(|byte| byte == quote));
            let bare = rest.iter().position(|byte| SEPARATORS.contains(byte)).unwrap_or(rest.len());
            [bare].into_iter().chain(quoted).find_map(|length| Some((file_at(&rest[..length], site)?, length)))
        } else {
            None
        };
        let Some((file, length)) = found else {
            at += 1;
            continue;
        };
        let spelling = match (before.ends_with(FILE_SCHEME), is_script) {
            (true, _) => Spelling::Url,
            (false, true) => Spelling::Shell(Quoting::after(before)),
            (false, false) => Spelling::Plain,
        };
        let piece = if is_placeholder || rest.starts_with(b"/") {
            Piece::File(file, spelling)
        } else {
            Piece::Mention { written: rest[..length].to_vec(), file, spelling }
        };
        pieces.extend([Piece::Text(word[text_start..at].to_vec()), piece]);
        at += length;
        text_start = at;
    }
    pieces.push(Piece::Text(word[text_start..].to_vec()));
    pieces
}

/// The text of each small script that the command names.
pub(crate) fn scripts(command: &[OsString], current: &Path) -> Vec<Vec<u8>> {
    let is_small_file =
        |path: &PathBuf| path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SCRIPT);
    let read_script = |path: PathBuf| {
        let is_named_so =
            path.extension().is_some_and(|end| ["sh", "py", "pl", "rb"].iter().any(|known| end == *known));
        std::fs::read(path).ok().filter(|text| is_named_so || text.starts_with(b"#!"))
    };
    command.iter().map(|word| current.join(word)).filter(is_small_file).filter_map(read_script).collect()
}

/// Whatever may be a path or a program's name.
pub(super) fn words_of_script(script: &[u8]) -> impl Iterator<Item = &[u8]> {
    script.split(|byte| SEPARATORS.contains(byte))
}
