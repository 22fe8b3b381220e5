//! The exact sequence of candidates on the samples and on one case for each special rule.
//!
//! A change that is not meant to alter the search must leave `sequences.tsv` as it is. After one
//! that is, run this test with `RECORD=1` and read the difference in runs and bytes.

use std::fmt::Write;
use std::fs;

use xmlmin::{Case, Oracle, Reducer, Trial, Verdict};
use xxhash_rust::xxh3::Xxh3;

use super::problems::{Family, Problem};
use super::samples::{Needs, case, cases, repeated};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn row(name: &str, reducer: Reducer<'_>, oracle: &dyn Oracle) -> String {
    let digest = std::sync::Mutex::new(Xxh3::new());
    let recorded = Recorded { oracle, digest: &digest };
    let result = reducer.run(&recorded).unwrap_or_else(|error| panic!("{name}: {error}"));
    format!("{name}\t{}\t{}\t{:016x}", result.tally.total(), result.case.size(), digest.lock().unwrap().digest())
}

struct Recorded<'a> {
    oracle: &'a dyn Oracle,
    digest: &'a std::sync::Mutex<Xxh3>,
}

impl Oracle for Recorded<'_> {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> std::io::Result<Verdict> {
        case.files().iter().for_each(|file| self.digest.lock().unwrap().update(file.bytes()));
        self.oracle.test(case, trial)
    }
}

#[test]
fn the_search_takes_its_recorded_way() {
    let mut rows = Vec::new();
    for (name, case, parts) in cases() {
        let oracle = Needs { parts, output: "" };
        rows.push(row(name, Reducer::new(case.clone()).pretty(true), &oracle));
        if case.size() < 1000 {
            rows.push(row(&format!("{name}, thorough"), Reducer::new(case).thorough(true), &oracle));
        }
    }
    let blamed = case("a.xml", format!("<r>\n{}</r>", repeated(50, |n| format!("<row><c>{n}</c></row>\n"))));
    rows.push(row("clue", Reducer::new(blamed), &Needs { parts: &[">30<"], output: "a.xml:32: error" }));
    for family in Family::ALL {
        let problem = Problem::new(family, 0);
        rows.push(row(&format!("{family:?}"), Reducer::new(problem.case()), &|case: &Case| {
            problem.fails(case.main().bytes())
        }));
    }
    let table = rows.iter().fold("case\truns\tbytes\tdigest\n".to_owned(), |mut table, row| {
        writeln!(table, "{row}").unwrap();
        table
    });
    let path = format!("{PROJECT}/tests/search/sequences.tsv");
    if std::env::var_os("RECORD").is_some() {
        fs::write(&path, &table).unwrap();
    }
    assert!(table == fs::read_to_string(path).unwrap(), "the search now takes this way:\n{table}");
}
