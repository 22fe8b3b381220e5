//! Replaces the user's words in a result by neutral ones. Nothing here runs a test.
//!
//! A word gets one replacement wherever it stands, and no two words get the same, so ids and references hold.

mod neutral;
mod words;

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use self::neutral::neutral;
use self::words::{Role, places};
use crate::cause::{self, adds_no_fault};
use crate::document::{Care, Document};
use crate::edit::{Op, Splice};

/// A word of the user's, at the first place where it stands.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line lists the words that stay"))]
pub(crate) struct Word {
    pub text: String,
    pub file: PathBuf,
    /// Counts from 1.
    pub line: usize,
    /// It only ever names an element, an attribute or something in code, and is never a value or text.
    pub is_name: bool,
    /// It is protected or has no neutral form if this is `None`.
    replacement: Option<String>,
}

/// The words of these versions of a case, in order. `original` has words that no replacement may be.
pub(crate) fn words_of(versions: &[Document], original: &Document) -> Vec<Word> {
    let sources = || versions.iter().flat_map(Document::sources).map(|(_, source)| source);
    let every_source = sources().chain(original.sources().map(|(_, source)| source));
    let in_original: FxHashSet<&str> = every_source.flat_map(|source| cause::words(&source.text)).collect();
    let mut taken: FxHashSet<String> = sources().flat_map(|it| cause::words(&it.text)).map(str::to_lowercase).collect();
    let (mut words, mut numbers) = (Vec::<Word>::new(), FxHashMap::<&str, usize>::default());
    for source in sources() {
        let (mut line, mut counted) = (1, 0);
        for (span, role) in places(source) {
            let text = source.slice(span);
            line += source.text[counted..span.start as usize].matches('\n').count();
            counted = span.start as usize;
            let number = *numbers.entry(text).or_insert_with(|| {
                let can_be_written = |new: &str| source.codec().encode(new).is_some();
                let is_free = |new: &str| !taken.contains(&new.to_lowercase()) && new != text && can_be_written(new);
                // A large original has every short number, and then one of those must do.
                let replacement = neutral(text, role, &|new| is_free(new) && !in_original.contains(new))
                    .or_else(|| neutral(text, role, &is_free));
                taken.extend(replacement.as_deref().map(str::to_lowercase));
                words.push(Word {
                    text: text.to_owned(),
                    file: source.file.path().into(),
                    line,
                    is_name: true,
                    replacement,
                });
                words.len() - 1
            });
            words[number].is_name &= role == Role::Name;
            if source.touches_kept(span) {
                words[number].replacement = None;
            }
        }
    }
    words
}

/// `document` with these words replaced. `None` if one of them cannot be.
pub(crate) fn replaced(document: &Document, words: &[&Word]) -> Option<Document> {
    let pairs = words.iter().map(|word| Some((word.text.as_str(), word.replacement.as_deref()?)));
    let replacements: FxHashMap<&str, &str> = pairs.collect::<Option<_>>()?;
    let mut ops = Vec::new();
    for (file, source) in document.sources() {
        for (span, _) in places(source) {
            let replacement = replacements.get(source.slice(span));
            ops.extend(replacement.map(|&new| Op::splice(file, Splice::replace(span, vec![new.into()]))));
        }
    }
    document.edit(&ops, Care::None).filter(|edited| adds_no_fault(document, edited))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::ParseOptions;
    use crate::{Case, File};

    fn anonymous(name: &str, text: &str) -> String {
        let document = Document::parse(&Case::new(File::new(name, text)), &ParseOptions::default()).unwrap();
        let words = words_of(std::slice::from_ref(&document), &document);
        replaced(&document, &words.iter().collect::<Vec<_>>()).expect(text).source(0).text.to_string()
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
}
