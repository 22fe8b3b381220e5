//! With `--anonymize`, takes what is the user's out of the texts that go into reports and JSON.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::args::Args;
use super::inputs::Inputs;
use crate::{Reduction, cause, languages};

/// The words in which xmlmin itself describes a failure. The input may well have them too.
const OWN_WORDS: &[&str] =
    &["and", "at", "code", "exit", "in", "is", "matches", "or", "output", "signal", "that", "with"];

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{Alphabetic}\p{N}]+").expect("the pattern is fixed"));

pub(super) struct Privacy {
    /// Each ends with a slash, and the longest is first.
    folders: Vec<String>,
    /// The words of the input and its paths that neither the result nor its output has.
    private_words: HashSet<String>,
}

impl Privacy {
    /// `shown_output` is what the result printed, with the input's own name taken out.
    pub fn new(args: &Args, inputs: &Inputs, reduction: &Reduction, shown_output: &str) -> Self {
        let named = args.command.iter().map(PathBuf::from).filter(|path| path.exists());
        let mut folders: Vec<PathBuf> = named.filter_map(|path| Some(path.parent()?.to_owned())).collect();
        folders.extend([inputs.site.root.clone(), inputs.shown(&inputs.site.root), inputs.site.current.clone()]);
        folders.extend(std::env::home_dir());
        let mut folders: Vec<String> = folders
            .iter()
            .filter(|folder| folder.file_name().is_some())
            .map(|folder| folder.join("").to_string_lossy().into_owned())
            .collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));

        let mut privacy = Self { folders, private_words: HashSet::new() };
        let paths = inputs.real_paths().map(|path| path.with_extension("").to_string_lossy().into_owned());
        for text in inputs.case.files().iter().map(languages::decoded).chain(paths) {
            privacy.private_words.extend(cause::words(&text).filter(|word| !is_own(word)).map(str::to_owned));
        }
        let output = privacy.without_folders(shown_output);
        for text in reduction.case.files().iter().map(languages::decoded).chain([output]) {
            cause::words(&text).for_each(|word| _ = privacy.private_words.remove(word));
        }
        privacy
    }

    pub fn without_folders(&self, text: &str) -> String {
        let without = |text: String, folder: &String| {
            let (mut kept, mut rest) = (String::new(), text.as_str());
            while let Some((before, after)) = rest.split_once(folder) {
                kept += before;
                // A folder called `a` is no part of `data/`.
                if kept.ends_with(char::is_alphanumeric) {
                    kept += folder;
                }
                rest = after;
            }
            kept + rest
        };
        self.folders.iter().fold(text.to_owned(), without)
    }

    /// For text that was learnt from the original, such as the signature of its failure.
    pub fn without_words(&self, text: &str) -> String {
        let masked =
            |word: &Captures<'_>| if self.private_words.contains(&word[0]) { "…" } else { &word[0] }.to_owned();
        WORD.replace_all(&self.without_folders(text), masked).into_owned()
    }
}

/// Exit codes are small numbers.
fn is_own(word: &str) -> bool {
    OWN_WORDS.contains(&word) || word.parse::<u8>().is_ok()
}
