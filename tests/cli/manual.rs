//! The manual's examples and lists, checked against the program.

use std::fs;
use std::path::Path;

use crate::common::{PROJECT, Scratch};

fn page(name: &str) -> String {
    fs::read_to_string(format!("{PROJECT}/{name}.md")).unwrap()
}

/// The name of each page, without its extension.
fn pages() -> Vec<String> {
    let files = walkdir::WalkDir::new(format!("{PROJECT}/docs")).sort_by_file_name().into_iter().flatten();
    let name =
        |file: walkdir::DirEntry| Some(file.path().to_str()?[PROJECT.len() + 1..].strip_suffix(".md")?.to_owned());
    files.filter_map(name).chain(["README", "CONTRIBUTING"].map(String::from)).collect()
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

/// `...` stands for any text. All else must be printed as it is shown, numbers too.
fn pattern_of(shown: &[&str]) -> regex::Regex {
    let line = |line: &&str| line.split("...").map(regex::escape).collect::<Vec<_>>().join(".*");
    regex::Regex::new(&format!("(?s){}", shown.iter().map(line).collect::<Vec<_>>().join(".*"))).unwrap()
}

/// Runs a page's examples in order, among the samples, each after `prefix`. Gives those that do not do what they show.
fn wrong_examples(name: &str, prefix: &str) -> String {
    let mut wrong = String::new();
    let (scratch, page) = (Scratch::new().with_copy_of("xsl-samples").with_copy_of("fixtures"), page(name));
    let examples = examples(&page);
    assert!(!examples.is_empty());
    for (command, shown) in examples {
        scratch.write("../example", &command);
        let is_refusal = shown.iter().any(|line| line.starts_with("xmlmin: "));
        let finished = scratch.run(&format!("HOME=$PWD {prefix} bash ../example 2>&1"));
        if (finished.code == Some(0)) == is_refusal || !pattern_of(&shown).is_match(&finished.stdout) {
            wrong += &format!("{name}: {command}\n{}\n", finished.stdout);
        }
    }
    wrong
}

#[test]
#[ignore = "needs the real processors and browsers"]
fn every_example_prints_what_it_shows() {
    let prefix =
        |name: &str| if name.ends_with("slurm") { format!("'{PROJECT}/tests/cli/with-slurm'") } else { String::new() };
    let names = pages().into_iter().filter(|name| page(name).contains("```console\n"));
    let wrong: String = names.map(|name| wrong_examples(&name, &prefix(&name))).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_reference_of_flags_is_the_help() {
    let help = Scratch::new().run("env -u XMLMIN_SANDBOX COLUMNS=100 xmlmin --help").exits(0).stdout;
    let help: Vec<&str> = help.lines().map(str::trim_end).collect();
    let expected = format!(
        "# Flags\n\nThis is what `xmlmin --help` prints. A time is a number of seconds, or has units: `2.5`, `500ms`, `10m`, \
         `1h30m`.\n\n```text\n{}\n```\n",
        help.join("\n")
    );
    if std::env::var_os("RECORD").is_some() {
        fs::write(format!("{PROJECT}/docs/reference/flags.md"), &expected).unwrap();
    }
    assert_eq!(page("docs/reference/flags"), expected);
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for name in pages() {
        let path = Path::new(PROJECT).join(format!("{name}.md"));
        for found in link.captures_iter(&page(&name)) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{name}: {}", &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let text = fs::read_to_string(target).unwrap().to_lowercase().replace(['`', '?', ','], "");
            let mut headings = text.lines().filter_map(|line| line.trim_start_matches('#').strip_prefix(' '));
            assert!(headings.any(|it| it.replace(' ', "-") == anchor.as_str()), "{name}: {}", &found[0]);
        }
    }
}

#[test]
fn the_sample_has_as_many_lines_as_the_readme_says() {
    let lines = fs::read_to_string(format!("{PROJECT}/xsl-samples/audit.xsl")).unwrap().lines().count();
    assert!(page("README").contains(&format!("has {lines} lines")));
}

#[test]
fn every_json_field_is_in_the_manual() {
    let (json, page) = (
        Scratch::with_haystack().run("xmlmin doc.xml --json -- grep -q '<needle'").json(),
        page("docs/reference/reports"),
    );
    for object in [&json, &json["runs"], &json["before"]] {
        for field in object.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{field}`")), "{field}");
        }
    }
}
