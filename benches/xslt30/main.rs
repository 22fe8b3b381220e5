//! Counts the candidates that Saxon does not compile, over the stylesheets of w3c/xslt30-test.
//!
//! Usage: `cargo bench --bench xslt30 -- FOLDER [EVERY [FIRST]]`, for one in EVERY of the stylesheets in FOLDER.
//! Each rejection is printed with its error, and the totals come last.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use regex::Regex;
use tempfile::NamedTempFile;
use walkdir::WalkDir;
use xmlmin::{Case, File, Reducer};

const LARGEST_STYLESHEET: usize = 20_000;

struct Saxon {
    jvm: Child,
    answers: BufReader<ChildStdout>,
    file: NamedTempFile,
}

impl Saxon {
    fn start() -> Self {
        let class_path = env::var("CLASSPATH").unwrap_or("/usr/share/java/Saxon-HE.jar".to_owned());
        let program = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/xslt30/Compile.java");
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", &class_path, program]);
        let mut jvm = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("java starts");
        Self { answers: BufReader::new(jvm.stdout.take().unwrap()), jvm, file: NamedTempFile::new().unwrap() }
    }

    /// The code and the message of the first error.
    fn error_in(&mut self, stylesheet: &[u8]) -> Option<String> {
        fs::write(self.file.path(), stylesheet).unwrap();
        writeln!(self.jvm.stdin.as_mut().unwrap(), "{}", self.file.path().display()).unwrap();
        let mut line = String::new();
        assert!(self.answers.read_line(&mut line).unwrap() > 0, "the JVM has ended");
        Some(line.trim().to_owned()).filter(|line| !line.is_empty())
    }
}

/// What the made-up failure needs: the rarest XSLT element, and the longest name in a `select`.
fn needles(text: &str) -> Vec<String> {
    let elements: Vec<&str> = Regex::new(r"<xsl:[a-z-]+").unwrap().find_iter(text).map(|it| it.as_str()).collect();
    let rarest = elements.iter().rev().min_by_key(|name| elements.iter().filter(|other| other == name).count());
    let (select, name) = (Regex::new(r#"select="[^"]*""#).unwrap(), Regex::new(r"\$?[a-zA-Z][\w-]*").unwrap());
    let names = select.find_iter(text).flat_map(|found| name.find_iter(found.as_str()).skip(1));
    let longest = names.map(|it| it.as_str()).max_by_key(|name| name.len());
    rarest.copied().into_iter().chain(longest).map(str::to_owned).collect()
}

/// Reduces one stylesheet, and gives the error of each candidate. `None` if it does not compile by itself.
fn reduce(saxon: &Mutex<Saxon>, path: &Path) -> Option<Vec<Option<String>>> {
    let text = fs::read_to_string(path).ok()?;
    if text.len() > LARGEST_STYLESHEET
        || text.contains("<!DOCTYPE")
        || saxon.lock().unwrap().error_in(text.as_bytes()).is_some()
    {
        return None;
    }
    let (needles, errors) = (needles(&text), Mutex::new(BTreeMap::new()));
    let fails = |case: &Case| {
        let candidate = String::from_utf8_lossy(case.main().bytes()).into_owned();
        let error = saxon.lock().unwrap().error_in(candidate.as_bytes());
        let shows = error.is_none() && needles.iter().all(|needle| candidate.contains(needle));
        errors.lock().unwrap().insert(candidate, error);
        shows
    };
    Reducer::new(Case::new(File::new("a.xsl", text.as_str()))).run(&fails).ok()?;
    let mut errors = errors.into_inner().unwrap();
    errors.remove(&text);
    for (candidate, error) in errors.iter().filter_map(|(candidate, error)| Some((candidate, error.as_ref()?))) {
        println!("{error}\t{}\t{candidate:?}", path.display());
    }
    Some(errors.into_values().collect())
}

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let Some(folder) = words.first() else { return eprintln!("Name the folder `tests` of w3c/xslt30-test.") };
    let number = |at: usize| words.get(at).map_or(1, |word| word.parse::<usize>().expect("a number").max(1));
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "xsl"));
    let saxon = Mutex::new(Saxon::start());
    let reductions: Vec<_> =
        paths.skip(number(2) - 1).step_by(number(1)).filter_map(|path| reduce(&saxon, &path)).collect();

    let candidates = reductions.iter().flatten().count();
    let errors: Vec<&String> = reductions.iter().flatten().flatten().collect();
    // The rest are type errors and dynamic errors, which a processor may report early.
    let is_static = |error: &str| ["XTSE", "XPST", "XQST", "other"].iter().any(|code| error.starts_with(code));
    let static_errors = errors.iter().filter(|error| is_static(error)).count();
    let share = |count: usize| format!("{count} ({:.2}%)", 100.0 * count as f64 / candidates as f64);
    println!("{} stylesheets, {candidates} candidates", reductions.len());
    println!("static errors: {}; other errors: {}", share(static_errors), share(errors.len() - static_errors));
}
