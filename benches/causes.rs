//! How often the cause that xmlmin names is right: it plants a fault in a generated document, and grades the answer.
//!
//! `cargo bench --bench causes [-- FIRST_SEED]`. The test is this program, started again with `check`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::{env, fs, process};

use fastrand::Rng;
use xmlmin::job::{Job, Tool};

const SEEDS: u64 = 25;
const KINDS: [&str; 4] = ["paperback", "hardcover", "audiobook", "download"];
const CURRENCIES: [&str; 3] = ["euro", "pound", "franc"];

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// One letter of a keyword is wrong, and the program says only that the book is invalid.
    Typo,
    /// A book refers to a shelf that does not exist.
    Dangling,
    /// The document is valid, and the program trips on an optional attribute that stands one to four times.
    Optional,
    /// The same for one value of a required attribute.
    Required,
}

/// A library in which each book has a line, and the lines of the books at fault.
fn planted(fault: Fault, rng: &mut Rng) -> (String, Vec<usize>) {
    let (shelves, books) = (rng.usize(3..12), rng.usize(40..400));
    let count = if matches!(fault, Fault::Optional) { rng.usize(1..=4) } else { 1 };
    let faulty: Vec<usize> = (0..count).map(|_| rng.usize(..books)).collect();
    let mut lines = vec!["<library>".to_owned()];
    lines.extend((0..shelves).map(|shelf| format!(r#"<shelf id="s{shelf}" floor="{}"/>"#, rng.u8(1..5))));
    for book in 0..books {
        let (mut kind, mut shelf) = (KINDS[rng.usize(..KINDS.len())].to_owned(), rng.usize(..shelves));
        let mut year = rng.u16(1950..2020);
        let mut extra = if rng.bool() { format!(r#" copies="{}""#, rng.u8(1..9)) } else { String::new() };
        match fault {
            _ if !faulty.contains(&book) => {}
            Fault::Typo => kind.replace_range(2..3, "x"),
            Fault::Dangling => shelf = 99,
            Fault::Optional => extra = r#" copies="0""#.to_owned(),
            Fault::Required => year = 1900,
        }
        let (currency, price) = (CURRENCIES[rng.usize(..CURRENCIES.len())], rng.u8(5..90));
        let note = if rng.u8(..4) == 0 { "<note>Signed by the author</note>" } else { "" };
        let content = format!(r#"<title>Volume {book}</title><price currency="{currency}">{price}</price>{note}"#);
        lines.push(format!(r#"<book kind="{kind}" shelf="s{shelf}" year="{year}"{extra}>{content}</book>"#));
    }
    (lines.join("\n") + "\n</library>\n", faulty.iter().map(|book| book + shelves + 2).collect())
}

/// The program under test: it validates a library, and then trips on two things that are valid.
fn check(text: &str) -> Result<(), String> {
    let document = roxmltree::Document::parse(text).map_err(|_| "not well-formed")?;
    let root = Some(document.root_element()).filter(|it| it.has_tag_name("library")).ok_or("the root is no library")?;
    let shelves: HashSet<&str> = root.children().filter_map(|shelf| shelf.attribute("id")).collect();
    let books: Vec<_> = root.children().filter(|it| it.is_element() && !it.has_tag_name("shelf")).collect();
    for book in &books {
        let child = |name: &str| book.children().find(|it| it.has_tag_name(name));
        let is_priced = child("price").is_some_and(|price| {
            price.attribute("currency").is_some_and(|it| CURRENCIES.contains(&it))
                && price.text().is_some_and(|it| it.parse::<u32>().is_ok())
        });
        let is_dated = book.attribute("year").is_some_and(|year| year.parse::<u32>().is_ok());
        if !(is_priced
            && is_dated
            && child("title").is_some()
            && book.attribute("kind").is_some_and(|it| KINDS.contains(&it)))
        {
            return Err("a book is not valid".to_owned());
        }
        let shelf = book.attribute("shelf").ok_or("the attribute 'shelf' of 'book' is missing")?;
        shelves.get(shelf).ok_or(format!("there is no shelf '{shelf}'"))?;
    }
    let trips = books.iter().any(|it| it.attribute("copies") == Some("0") || it.attribute("year") == Some("1900"));
    if trips { Err("division by zero".to_owned()) } else { Ok(()) }
}

/// Whether a cause is named and is right, whether the result has the planted fault, and the runs.
fn grade(fault: Fault, seed: u64) -> (Option<bool>, bool, usize) {
    let (text, lines) = planted(fault, &mut Rng::with_seed(seed));
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("library.xml");
    fs::write(&file, text).expect("the folder is writable");
    let command: [OsString; 2] = [env::current_exe().expect("this program's path").into(), "check".into()];
    let report = Job::new(file, Tool::command(command)).run(|_| ()).expect("the input fails");
    let result = String::from_utf8_lossy(report.result.as_ref().expect("a result").main().bytes()).into_owned();
    let is_kept = match fault {
        Fault::Typo => KINDS.iter().any(|kind| result.contains(&format!("{}x{}", &kind[..2], &kind[3..]))),
        Fault::Dangling => result.contains("s99"),
        Fault::Optional => result.contains(r#"copies="0""#),
        Fault::Required => result.contains("1900"),
    };
    (report.cause.map(|cause| lines.contains(&cause.line)), is_kept, report.tally.total())
}

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let [mode, file] = &words[..]
        && mode == "check"
    {
        if let Err(message) = check(&fs::read_to_string(file).expect("the candidate is text")) {
            eprintln!("error: {message}");
            process::exit(1);
        }
        return;
    }
    let first: u64 = words.first().map_or(0, |seed| seed.parse().expect("a seed is a number"));
    println!(
        "| Fault | Jobs | Right cause | Wrong cause | None | Result has the fault | Runs |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for fault in [Fault::Typo, Fault::Dangling, Fault::Optional, Fault::Required] {
        let rows: Vec<_> = (first..first + SEEDS).map(|seed| grade(fault, seed)).collect();
        let [right, wrong, none] =
            [Some(true), Some(false), None].map(|it| rows.iter().filter(|row| row.0 == it).count());
        let kept = rows.iter().filter(|row| row.1).count();
        let runs = (rows.iter().map(|row| (row.2 as f64).ln()).sum::<f64>() / rows.len() as f64).exp();
        println!("| {fault:?} | {SEEDS} | {right} | {wrong} | {none} | {kept} | {runs:.0} |");
    }
}
