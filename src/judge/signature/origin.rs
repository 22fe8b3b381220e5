//! Tells what in a message comes from the case, and what from the program.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::{Case, Format, languages};

/// A shorter stretch that a message shares with the case may be chance.
const FEWEST_ECHOED_WORDS: usize = 3;
const FEWEST_ECHOED_BYTES: usize = 16;
/// Each word of a message is looked for in this much of the case.
const MOST_SEARCHED_BYTES: usize = 16 << 20;

regex!(SCRIPT, r"(?is)<script(?-u:\b).*?</script>");
regex!(DOCUMENT_NAME, r"(?i)\.(?:xml|xslt?|xsd|x?html?|svg|dtd|css|fo|json)$");
regex!(SCRIPT_NAME, r"\.[cm]?js$");

/// The case that a run was made on.
pub(super) struct Origin<'a> {
    case: &'a Case,
    /// Its text with single spaces, less scripts and stylesheets, which hold messages of their own.
    data: OnceCell<String>,
}

impl<'a> Origin<'a> {
    pub fn new(case: &'a Case) -> Self {
        Self { case, data: OnceCell::new() }
    }

    /// No line, column, offset or count in the case is larger than this.
    pub fn size(&self) -> usize {
        self.case.size()
    }

    /// Whether `path` is a file of the case or a copy of one, so that its lines change with each cut.
    pub fn holds_file(&self, path: &str) -> bool {
        let path = path.trim_start_matches("file://");
        let name = Path::new(path).file_name();
        let is_input = name.is_some() && self.case.files().iter().any(|file| file.path().file_name() == name);
        let is_temporary = path.contains("/xmlmin-run-") && path.contains("/tmp/");
        let is_extracted_script = || SCRIPT_NAME.is_match(path) && !Path::new(path).exists() && self.has_script();
        is_input || is_temporary || DOCUMENT_NAME.is_match(path) || is_extracted_script()
    }

    fn has_script(&self) -> bool {
        let is_script = |file: &crate::File| file.format() == Format::JavaScript;
        self.case.files().iter().any(is_script) || self.contains("<script")
    }

    pub fn contains(&self, text: &str) -> bool {
        self.case.files().iter().any(|file| memmem::find(file.bytes(), text.as_bytes()).is_some())
    }

    pub fn has_element(&self, name: &str) -> bool {
        [' ', '>', '/', '\n'].iter().any(|end| self.contains(&format!("<{name}{end}")))
    }

    /// Whether `text` is all of an attribute's value or of an element's content.
    pub fn has_value(&self, text: &str) -> bool {
        [format!("\"{text}\""), format!("'{text}'"), format!(">{text}<")].iter().any(|value| self.contains(value))
    }

    /// The stretches of `text`, which has single spaces, that repeat several words of the case's data.
    pub fn echoes(&self, text: &str) -> Vec<Range<usize>> {
        let data = self.data.get_or_init(|| self.read_data());
        let is_in_data = |range: Range<usize>| memmem::find(data.as_bytes(), text[range].as_bytes()).is_some();
        let words = words_of(text);
        let (mut echoes, mut first) = (Vec::new(), 0);
        while first + FEWEST_ECHOED_WORDS <= words.len() {
            let start = words[first].start;
            let shortest = first + FEWEST_ECHOED_WORDS - 1;
            if !is_in_data(start..words[shortest].end) {
                first += 1;
                continue;
            }
            let last = shortest + words[shortest..].partition_point(|word| is_in_data(start..word.end)) - 1;
            echoes.extend(Some(start..words[last].end).filter(|echo| echo.len() >= FEWEST_ECHOED_BYTES));
            first = last + 1;
        }
        echoes
    }

    fn read_data(&self) -> String {
        let is_data = |file: &&crate::File| !matches!(file.format(), Format::Xslt | Format::JavaScript);
        let mut data = String::new();
        for file in self.case.files().iter().filter(is_data) {
            let text = languages::decoded(file);
            let text = &text[..text.floor_char_boundary(MOST_SEARCHED_BYTES.saturating_sub(data.len()))];
            for word in SCRIPT.replace_all(text, " ").split_whitespace() {
                data.extend([word, " "]);
            }
        }
        data
    }
}

/// The runs of letters and digits. Where a script has no spaces, each character counts as a word.
fn words_of(text: &str) -> Vec<Range<usize>> {
    regex!(WORD, r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{N}]+");
    WORD.find_iter(text).map(|word| word.range()).collect()
}
