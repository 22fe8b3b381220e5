//! The manual's examples and lists, checked against the program.

use std::fs;

use crate::common::{PROJECT, Scratch};

fn page(name: &str) -> String {
    fs::read_to_string(format!("{PROJECT}/docs/{name}.md")).unwrap()
}

/// The commands of a page's `console` blocks, each with the lines shown below it.
fn examples(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut examples: Vec<(String, Vec<&str>)> = Vec::new();
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), line.strip_prefix("> "), examples.last_mut()) {
            (Some(command), ..) => examples.push((command.to_owned(), Vec::new())),
            (_, Some(more), Some((command, _))) => command.extend(["\n", more]),
            (.., last) => last.unwrap().1.push(line),
        }
    }
    examples
}

/// `...` stands for any text, and a number for any number: those change with the machine and the search.
fn pattern_of(shown: &[&str]) -> regex::Regex {
    let number = regex::Regex::new(r"\b\d[\d,]*(\\\.\d+)?( (ms|s)\b)?").unwrap();
    let line = |line: &&str| {
        let parts = line
            .split("...")
            .map(|part| number.replace_all(&regex::escape(part), r"[0-9][0-9,.]*( ms| s| min \d+ s)?").into_owned());
        parts.collect::<Vec<_>>().join(".*")
    };
    regex::Regex::new(&format!("(?s){}", shown.iter().map(line).collect::<Vec<_>>().join(".*"))).unwrap()
}

/// Runs a page's examples in order, among the samples, each after `prefix`.
fn run_examples(name: &str, prefix: &str) {
    let (scratch, page) = (Scratch::new().with_copy_of("xsl-samples").with_copy_of("fixtures"), page(name));
    let examples = examples(&page);
    assert!(!examples.is_empty());
    for (command, shown) in examples {
        scratch.write("../example", &command);
        let is_refusal = shown.iter().any(|line| line.starts_with("xmlmin: "));
        let finished = scratch.run(&format!("HOME=$PWD {prefix} bash ../example 2>&1"));
        assert_eq!(finished.code == Some(0), !is_refusal, "{command}\n{}", finished.stdout);
        assert!(pattern_of(&shown).is_match(&finished.stdout), "{command}\n{}", finished.stdout);
    }
}

#[test]
fn command_line_examples() {
    run_examples("command-line", "");
}

#[test]
fn tests_examples() {
    run_examples("tests", "");
}

#[test]
fn cause_examples() {
    run_examples("cause", "");
}

#[test]
fn long_runs_examples() {
    run_examples("long-runs", "");
}

#[test]
fn reports_examples() {
    run_examples("reports", "");
}

#[test]
fn other_reducers_examples() {
    run_examples("other-reducers", "");
}

#[test]
fn office_examples() {
    run_examples("office", "");
}

#[test]
fn xslt_examples() {
    run_examples("xslt", "");
}

#[test]
#[cfg(feature = "browser")]
fn browsers_examples() {
    run_examples("browsers", "");
}

#[test]
fn slurm_examples() {
    run_examples("slurm", &format!("'{PROJECT}/tests/cli/with-slurm'"));
}

#[test]
fn every_flag_is_in_the_manual() {
    let (help, page) = (Scratch::new().run("xmlmin --help").exits(0).stdout, page("command-line"));
    let flag = regex::Regex::new(r"(?m)^  (?:-\w,|   ) (--[a-z-]+)").unwrap();
    let flags: Vec<&str> = flag.captures_iter(&help).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(flags.len() > 30, "{flags:?}");
    for flag in flags {
        assert!(page.contains(&format!("{flag}`")) || page.contains(&format!("{flag} ")), "{flag}");
    }
}

#[test]
fn every_json_field_is_in_the_manual() {
    let (json, page) =
        (Scratch::with_haystack().run("xmlmin doc.xml --json -- grep -q '<needle'").json(), page("reports"));
    for object in [&json, &json["runs"], &json["before"]] {
        for field in object.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{field}`")), "{field}");
        }
    }
}
