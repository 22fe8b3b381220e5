//! With `--anonymize`, gives the forms of a command, an output and a signature that may be published.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::job::Job;
use crate::job::reading::inputs::{Inputs, code_of_test, read_within_limit};
use crate::programs::command::{data_files, mentioned_paths};
use crate::syntax::{addresses, fixed_pattern, host_offset};
use crate::{File, Format, Reduction, cause, languages};

/// The words in which xmlmin itself describes a failure. The input may well have them too.
const OWN_WORDS: &[&str] =
    &["and", "at", "code", "exit", "in", "is", "matches", "or", "output", "signal", "that", "with"];
/// Installed programs lie in these, and their paths say nothing of the user.
const SYSTEM_FOLDERS: [&str; 9] =
    ["/Applications", "/System", "/bin", "/dev", "/lib", "/lib64", "/proc", "/sbin", "/usr"];
/// What follows one of these in a path is an installed library, wherever it lies.
const LIBRARY_FOLDERS: [&str; 3] = ["dist-packages/", "node_modules/", "site-packages/"];
const MASK: &str = "…";
/// The user has to read each line of output that a report quotes.
const MOST_OUTPUT_LINES: usize = 30;

static WORD: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"[\p{Alphabetic}\p{N}]+"));

pub(crate) struct Privacy {
    /// The folders that are taken out of paths. Each ends with a slash, and the longest is first.
    folders: Vec<String>,
    /// The names of the user's files, folders and hosts, each with a neutral one. The longest is first.
    names: Vec<(String, String)>,
    /// The words in those names and in typed text that the result does not have.
    name_words: HashSet<String>,
    /// What `--do` types.
    typed: Vec<String>,
    /// The words of the input that the result does not have.
    input_words: HashSet<String>,
    /// The same for the files that the test reads and that were not reduced.
    unreduced_words: HashSet<String>,
    /// The words that the test printed on the anonymous result, which are therefore its own.
    printed_words: HashSet<String>,
}

impl Privacy {
    pub fn new(job: &Job, inputs: &Inputs, reduction: &Reduction) -> Self {
        let words_of = |text: &str| cause::words(text).map(str::to_owned).collect::<Vec<_>>();
        let result = reduction.case.files();
        let result_paths = result.iter().map(|file| file.path().to_string_lossy().into_owned());
        let shows_names = result.len() > 1 || inputs.site.files.len() > 1 || inputs.archive.is_some();
        let result_texts: Vec<String> =
            result.iter().map(languages::decoded).chain(result_paths.filter(|_| shows_names)).collect();
        let published: HashSet<String> = result_texts.iter().flat_map(|text| words_of(text)).collect();
        let is_private = |word: &String| !published.contains(word) && !is_own(word);

        let paths = own_paths(job, inputs);
        let mut folders: Vec<PathBuf> = vec![inputs.site.root.clone(), inputs.site.current.clone()];
        folders.extend(std::env::home_dir());
        let mut folders: Vec<String> = folders.iter().filter_map(|folder| with_slash(folder)).collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));

        let input_texts: Vec<String> = inputs.case.files().iter().map(languages::decoded).collect();
        let mut given: Vec<String> = job.test.command().iter().map(|word| word.to_string_lossy().into()).collect();
        given.extend(job.origin.given.iter().map(|given| given.to_string_lossy().into_owned()));
        given.extend(job.test.against.iter().chain(&job.test.valid).chain(&job.test.xslt.parameters).cloned());
        let hosts: BTreeSet<String> = input_texts.iter().cloned().chain(given).flat_map(|it| hosts_in(&it)).collect();
        let mut names: Vec<(String, String)> = hosts.into_iter().map(|host| (host, "host.invalid".into())).collect();
        let mut numbers = HashMap::new();
        for name in paths.iter().flat_map(|path| path.components()) {
            let Component::Normal(name) = name else { continue };
            let (name, next) = (name.to_string_lossy(), numbers.len() + 1);
            let (stem, extension) =
                name.rfind('.').filter(|&dot| dot > 0).map_or((&*name, ""), |dot| name.split_at(dot));
            if words_of(stem).iter().any(|word| !published.contains(word)) && !numbers.contains_key(&*name) {
                numbers.insert(name.to_string(), next);
                names.push((name.to_string(), format!("name{next}{extension}")));
            }
        }
        names.retain(|(name, _)| !result_texts.iter().any(|text| stands_alone(text, name)));
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));

        let typed = typed_texts(job);
        let stems = inputs.real_paths().chain(inputs.case.files().iter().map(|file| file.path().into()));
        let stems = stems.filter_map(|path| Some(path.file_stem()?.to_string_lossy().into_owned()));
        let name_words = stems.chain(typed.clone()).flat_map(|text| words_of(&text)).filter(is_private).collect();
        let input_words = input_texts.iter().flat_map(|text| words_of(text)).filter(is_private).collect();
        let printed_words = words_of(&reduction.output).into_iter().collect();
        let unreduced_words =
            unreduced_data(job, inputs).iter().flat_map(|it| words_of(it)).filter(is_private).collect();
        Self { folders, names, name_words, typed, input_words, unreduced_words, printed_words }
    }

    /// Whether a picture of the result could show what was typed.
    pub fn has_typed_text(&self) -> bool {
        !self.typed.is_empty()
    }

    /// A command or a path. Each name is replaced alike everywhere, so it works for files that are saved so.
    pub fn command(&self, text: &str) -> String {
        let mask_typed = |text: String, typed: &String| text.replace(&format!("type {typed}"), &format!("type {MASK}"));
        let text = self.typed.iter().fold(text.to_owned(), mask_typed);
        let text = self.folders.iter().fold(text, |text, folder| replaced(&text, folder, ""));
        let text = self.names.iter().fold(text, |text, (name, neutral)| replaced(&text, name, neutral));
        without_other_paths(&text)
    }

    /// What a program printed on the anonymous result. A page may print typed text in any form, so then nothing is given.
    pub fn output(&self, text: &str) -> String {
        if self.has_typed_text() {
            return String::new();
        }
        let lines: Vec<&str> = text.lines().take(MOST_OUTPUT_LINES).collect();
        let rest = if lines.len() < text.lines().count() { "\n[…]" } else { "" };
        self.without_names(&lines.join("\n")) + rest
    }

    fn without_names(&self, text: &str) -> String {
        masked(&self.command(text), |word| self.name_words.contains(word) || self.unreduced_words.contains(word))
    }

    /// Text that was learnt from the original, such as the signature of its failure.
    pub fn without_words(&self, text: &str) -> String {
        masked(&self.without_names(text), |word| self.input_words.contains(word) && !self.printed_words.contains(word))
    }
}

/// The user's files that the case, the test or the flags name.
fn own_paths(job: &Job, inputs: &Inputs) -> BTreeSet<PathBuf> {
    let site = &inputs.site;
    let mut words = job.test.command().to_vec();
    words.extend(
        job.test.against.iter().chain(&job.test.valid).flat_map(|line| shlex::split(line)).flatten().map(Into::into),
    );
    let is_named = |path: &PathBuf| path.exists() && !is_installed(path);
    let mut named = mentioned_paths(&words, site);
    named.extend(words.iter().map(|word| site.current.join(word)));
    named.extend(job.origin.given.iter().chain(&job.test.xslt.stylesheet).cloned());
    named.extend(job.test.xslt.all_catalogs());
    named.extend(
        [&job.test.path, &job.test.against_path, &job.test.page.preference_file].into_iter().flatten().cloned(),
    );
    named.retain(is_named);
    let parts = inputs.case.files().iter().map(|file| file.path().to_owned());
    let all = named.into_iter().chain(site.linked.clone()).chain(inputs.real_paths()).chain(parts);
    // The folders above the current one are taken out of a path, and need no name.
    let shortened = |path: PathBuf| {
        let shared = site.current.ancestors().find_map(|folder| path.strip_prefix(folder).ok());
        shared.map_or(path.clone(), Path::to_owned)
    };
    all.map(shortened).collect()
}

/// The text of the data files that the command names or the case links to.
fn unreduced_data(job: &Job, inputs: &Inputs) -> Vec<String> {
    let named = data_files(job.test.command(), &inputs.site);
    let code = code_of_test(job, &inputs.site.current);
    let paths = named.iter().chain(&inputs.site.linked).filter(|path| !is_installed(path) && !code.contains(path));
    let files = paths.filter_map(|path| Some(File::new(path, read_within_limit(path, 0).ok()?)));
    // A program's own words stand in stylesheets and scripts too, and a message would be unreadable without them.
    let is_data =
        |file: &File| file.format() == Format::Text || file.language().is_data() || file.language().is_data_block();
    files.filter(is_data).map(|file| languages::decoded(&file)).collect()
}

fn is_installed(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn typed_texts(job: &Job) -> Vec<String> {
    job.test.page.actions.iter().filter_map(|action| action.strip_prefix("type ")).map(str::to_owned).collect()
}

fn hosts_in(text: &str) -> Vec<String> {
    let host = |address: &str| address[host_offset(address)..].to_owned();
    let is_local = |host: &String| ["127.0.0.1", "localhost"].iter().any(|local| host.starts_with(local));
    addresses(text).into_iter().map(|range| host(&text[range])).filter(|host| !is_local(host)).collect()
}

fn with_slash(folder: &Path) -> Option<String> {
    folder.file_name().map(|_| folder.join("").to_string_lossy().into_owned())
}

/// Where `name` is not part of a longer one: a folder called `a` is no part of `data/` or of `-a`.
fn places_of<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = usize> {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let is_whole = move |&start: &usize| {
        let goes_on = !name.ends_with('/') && text[start + name.len()..].starts_with(is_in_name);
        !goes_on && !text[..start].ends_with(is_in_name)
    };
    text.match_indices(name).map(|(start, _)| start).filter(is_whole)
}

fn stands_alone(text: &str, name: &str) -> bool {
    places_of(name, text).next().is_some()
}

fn replaced(text: &str, name: &str, new: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for start in places_of(name, text) {
        result.extend([&text[copied..start], new]);
        copied = start + name.len();
    }
    result + &text[copied..]
}

/// Masks the absolute paths that are left, such as those in a stack trace, unless they are the system's.
fn without_other_paths(text: &str) -> String {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"(^|[\s"'=:(]|file://)(/[^\s"'():/]+)(/[^\s"'():]+)"#));
    let shown = |found: &Captures<'_>| {
        let (whole, [before, top, rest]) = found.extract();
        // An XPath expression looks like a path, but its first step is no folder.
        if SYSTEM_FOLDERS.contains(&top) || !Path::new(top).is_dir() {
            return whole.to_owned();
        }
        let library = LIBRARY_FOLDERS.iter().find_map(|folder| rest.find(folder)).map(|start| &rest[start..]);
        let extension = Path::new(rest).extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
        format!("{before}{MASK}{}", library.map_or(extension, |library| format!("/{library}")))
    };
    PATH.replace_all(text, shown).into_owned()
}

fn masked(text: &str, is_private: impl Fn(&str) -> bool) -> String {
    WORD.replace_all(text, |word: &Captures<'_>| if is_private(&word[0]) { MASK } else { &word[0] }.to_owned())
        .into_owned()
}

/// Exit codes are small numbers.
fn is_own(word: &str) -> bool {
    OWN_WORDS.contains(&word) || word.parse::<u8>().is_ok()
}
