//! Replaces the user's words in a result by neutral ones. Nothing here runs a test.
//!
//! A word gets one replacement wherever it stands, and no two words get the same, so ids and references hold.

mod code;
mod keywords;
mod markup;
mod neutral;
mod words;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use self::neutral::Supply;
use self::words::{Role, places, places_in_path};
use crate::cause::{self, adds_no_fault};
use crate::document::{Care, Document, Source};
use crate::edit::{Op, Splice};
use crate::{Case, File};

/// A word of the user's, at the first place where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub file: PathBuf,
    /// Counts from 1. `None` if the word stands only in the names of files.
    pub line: Option<usize>,
    /// It only ever names an element, an attribute, a file or something in code, and is never a value or text.
    pub is_name: bool,
    /// Whether it is replaced in the names of files too.
    renames_files: bool,
    /// It is protected or has no neutral form if this is `None`.
    replacement: Option<String>,
}

impl Word {
    pub fn can_be_replaced(&self) -> bool {
        self.replacement.is_some()
    }
}

/// The words of these versions of a case, in order. `original` has words that no replacement may be.
pub(crate) fn words_of(versions: &[Document], original: &Document, with_file_names: bool) -> Vec<Word> {
    let sources = || versions.iter().flat_map(Document::sources).map(|(_, source)| source);
    let every_source = || sources().chain(original.sources().map(|(_, source)| source));
    let paths: Vec<String> = every_source().map(|source| source.file.path().to_string_lossy().into()).collect();
    let in_versions = sources().flat_map(|source| cause::words(&source.text));
    let in_paths = paths.iter().filter(|_| with_file_names).flat_map(|path| cause::words(path));
    let mut glossary = Glossary {
        in_original: every_source().flat_map(|source| cause::words(&source.text)).collect(),
        taken: in_versions.chain(in_paths).map(str::to_lowercase).collect(),
        numbers: FxHashMap::default(),
        words: Vec::new(),
        supplies: Default::default(),
    };
    for source in sources() {
        let (mut line, mut counted) = (1, 0);
        for (span, role) in places(source) {
            line += source.text[counted..span.start as usize].matches('\n').count();
            counted = span.start as usize;
            let word = glossary.enter(source.slice(span), role, source, Some(line));
            if source.touches_kept(span) {
                word.replacement = None;
            }
        }
    }
    for (source, path) in sources().zip(&paths).filter(|_| with_file_names) {
        for range in places_in_path(path) {
            glossary.enter(&path[range], Role::Name, source, None).renames_files = true;
        }
    }
    glossary.words
}

/// The words that have been found so far.
struct Glossary<'a> {
    in_original: FxHashSet<&'a str>,
    /// The words that no replacement may be, in lower case.
    taken: FxHashSet<String>,
    /// The place of each word in `words`.
    numbers: FxHashMap<&'a str, usize>,
    words: Vec<Word>,
    /// One gives words that the original does not have, and the other any words.
    supplies: [Supply; 2],
}

impl<'a> Glossary<'a> {
    /// Notes one place of a word. At the first, the word gets its replacement.
    fn enter(&mut self, text: &'a str, role: Role, source: &Source, line: Option<usize>) -> &mut Word {
        let number = *self.numbers.entry(text).or_insert(self.words.len());
        if number == self.words.len() {
            let can_be_written = |new: &str| source.codec().encode(new).is_some();
            let is_free = |new: &str| !self.taken.contains(&new.to_lowercase()) && new != text && can_be_written(new);
            // A large original has every short number, and then one of those must do.
            let [unused, any] = &mut self.supplies;
            let replacement = unused.take(text, role, &|new| is_free(new) && !self.in_original.contains(new));
            let replacement = replacement.or_else(|| any.take(text, role, &is_free));
            self.taken.extend(replacement.as_deref().map(str::to_lowercase));
            let (text, file) = (text.to_owned(), source.file.path().to_owned());
            self.words.push(Word { text, file, line, is_name: true, renames_files: false, replacement });
        }
        self.words[number].is_name &= role == Role::Name;
        &mut self.words[number]
    }
}

/// `document` with these words replaced. `None` if one of them cannot be.
pub(crate) fn replaced(document: &Document, words: &[&Word]) -> Option<Case> {
    let pairs = words.iter().map(|word| Some((word.text.as_str(), word.replacement.as_deref()?)));
    let mut replacements: FxHashMap<&str, &str> = pairs.collect::<Option<_>>()?;
    let mut ops = Vec::new();
    for (file, source) in document.sources() {
        for (span, _) in places(source) {
            let replacement = replacements.get(source.slice(span));
            ops.extend(replacement.map(|&new| Op::splice(file, Splice::replace(span, vec![new.into()]))));
        }
    }
    let edited = if ops.is_empty() { Some(document.clone()) } else { document.edit(&ops, Care::None) };
    let case = edited.filter(|edited| adds_no_fault(document, edited))?.case();
    words.iter().filter(|word| !word.renames_files).for_each(|word| _ = replacements.remove(word.text.as_str()));
    let mut files = case.files().iter().map(|file| with_new_name(file, &replacements));
    Some(Case::new(files.next()?).with_distinct(files))
}

fn with_new_name(file: &File, replacements: &FxHashMap<&str, &str>) -> File {
    let old = file.path().to_string_lossy();
    let mut new = old.to_string();
    for range in places_in_path(&old).into_iter().rev() {
        if let Some(replacement) = replacements.get(&old[range.clone()]) {
            new.replace_range(range, replacement);
        }
    }
    if new == old { file.clone() } else { file.renamed(Path::new(&new)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::ParseOptions;

    fn anonymous(name: &str, text: &str) -> String {
        let document = Document::parse(&Case::new(File::new(name, text)), &ParseOptions::default()).unwrap();
        let words = words_of(std::slice::from_ref(&document), &document, false);
        let case = replaced(&document, &words.iter().collect::<Vec<_>>()).expect(text);
        String::from_utf8_lossy(case.main().bytes()).into_owned()
    }

    #[test]
    fn keeps_the_shape_of_values_and_the_words_of_the_language() {
        for (name, text, expected) in [
            (
                "a.xml",
                r#"<?xml version="1.0"?><title id="K7" to="K7" on="2013-06-30T17:45:09">Иван &amp; 4.96</title>"#,
                r#"<?xml version="1.0"?><aaaaa aa="A1" ab="A1" ac="2001-01-01T01:01:01">Аааа &amp; 2.11</aaaaa>"#,
            ),
            (
                "a.html",
                r#"<style>.table{width:37px}</style><table class=table><a href="https://me@shop.test:81/x">for</a></table>"#,
                r#"<style>.aaaaa{width:11px}</style><table class=aaaaa><a href="https://aaaaaaa.invalid/c">aaa</a></table>"#,
            ),
            (
                "a.js",
                r#"let price = "new\nname"; alert(price.length)"#,
                r#"let aaaaa = "aaa\naaaa"; alert(aaaaa.length)"#,
            ),
            ("a.json", r#"{"name": [true, "true", "\u0418"]}"#, r#"{"aaaa": [true, "aaab", "\u00e0"]}"#),
        ] {
            assert_eq!(anonymous(name, text), expected);
        }
    }

    /// Each `@` is a place for the user's words, and is filled with words that some language defines.
    #[test]
    fn a_keyword_stays_only_in_its_own_namespace_and_position() {
        let xsl = r#"<xsl:transform xmlns:xsl="http://www.w3.org/1999/XSL/Transform" version="1.0">
            <xsl:template match="@[@ or not(@)]"><@ @=""/></xsl:template></xsl:transform>"#;
        let xsd = r#"<xs:element xmlns:xs="http://www.w3.org/2001/XMLSchema" name="@" type="@"><xs:list itemType="xs:int"/></xs:element>"#;
        for (name, text, kept) in [
            (
                "a.xml",
                r#"<@ xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="" type="@" @=""/>"#,
                "xsi:nil",
            ),
            ("a.xsl", xsl, " or not("),
            ("a.xsd", xsd, r#"<xs:list itemType="xs:int"/>"#),
            ("a.html", "<p data-@ title=@><my-@></my-@><input type=radio>", "<input type=radio>"),
            ("a.css", "p { font-family: @, serif; --@: @; color: red }", "color: red"),
            ("a.js", r#"alert("the \"@", `it's ${1} @`, /@/, user.@); let @"#, "alert("),
        ] {
            for word in ["password", "white", "address", "section"] {
                let result = anonymous(name, &text.replace('@', word));
                assert!(!result.contains(word) && result.contains(kept), "{result}");
            }
        }
    }
}
