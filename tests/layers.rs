//! Which module may import which. The source is read as text, less its comments and unit tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// A module may import only those after it.
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "invariants",
    "cli",
    "backends",
    "job",
    "programs",
    "judge",
    "reducer",
    "steps",
    "session",
    "anonymize",
    "cause",
    "baselines",
    "languages",
    "passes",
    "engine",
    "document",
    "edit",
    "messages",
    "base",
    "syntax",
];

/// The names on the way from the crate root to a module or an item.
type ModulePath = Vec<String>;

/// Every path that starts with `crate` or `super` in the source of `module`, made absolute.
fn paths_in(source: &str, module: &[String]) -> Vec<ModulePath> {
    let token = Regex::new(r"//.*|::|\w+|\S").unwrap();
    let tokens: Vec<&str> = token.find_iter(source).map(|it| it.as_str()).filter(|it| !it.starts_with("//")).collect();
    let (mut rest, mut paths) = (&tokens[..], Vec::new());
    while !rest.is_empty() {
        match rest {
            ["crate" | "super", "::", ..] => rest = read_path(rest, module.to_vec(), &mut paths),
            _ => rest = &rest[1..],
        }
    }
    paths
}

/// Reads one path such as `super::{a, b::c}` into `paths`, and returns the tokens after it.
fn read_path<'a>(tokens: &'a [&'a str], mut prefix: ModulePath, paths: &mut Vec<ModulePath>) -> &'a [&'a str] {
    let mut rest = &tokens[1..];
    match tokens[0] {
        "{" => {
            while rest[0] != "}" {
                rest = match rest {
                    [",", after @ ..] | ["as", _, after @ ..] => after,
                    _ => read_path(rest, prefix.clone(), paths),
                };
            }
            return &rest[1..];
        }
        "crate" => prefix.clear(),
        "super" => prefix.truncate(prefix.len().saturating_sub(1)),
        name => prefix.push(name.to_owned()),
    }
    if let ["::", after @ ..] = rest {
        return read_path(after, prefix, paths);
    }
    paths.push(prefix);
    rest
}

/// Each module of the library with its source, less its unit tests.
fn sources() -> Vec<(ModulePath, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let module = name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        (module, fs::read_to_string(&file).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())
    };
    files
        .filter(|file| file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs"))
        .map(read)
        .collect()
}

/// Each module with each path that it names. A name that the crate root exports counts as the module that has it.
fn imports() -> Vec<(ModulePath, ModulePath)> {
    let (roots, modules): (Vec<_>, Vec<_>) =
        sources().into_iter().partition(|(it, _)| it == &["lib"] || it == &["main"]);
    let mut homes = BTreeMap::new();
    for export in roots.iter().flat_map(|(_, source)| source.split("pub use ").skip(1)) {
        let (home, names) = export.split(';').next().unwrap().split_once("::").unwrap();
        homes.extend(names.split(|c: char| !c.is_alphanumeric() && c != '_').map(|name| (name, home)));
    }
    let mut imports = Vec::new();
    for (module, source) in &modules {
        for mut path in paths_in(source, module) {
            if let Some(home) = path.first().and_then(|name| homes.get(name.as_str())) {
                path.insert(0, (*home).to_owned());
            }
            imports.push((module.clone(), path));
        }
    }
    imports
}

#[test]
fn a_module_imports_only_the_layers_after_it() {
    let imports = imports();
    let layer = |path: &ModulePath| {
        LAYERS.iter().position(|layer| path[0] == *layer).unwrap_or_else(|| panic!("{path:?} is in no layer"))
    };
    for name in LAYERS {
        assert!(imports.iter().any(|(module, _)| module[0] == *name), "there is no module {name}");
    }
    let upward: Vec<String> = imports
        .iter()
        .filter(|(module, path)| layer(path) < layer(module))
        .map(|(module, path)| format!("{} imports {}", module.join("::"), path.join("::")))
        .collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

/// The modules whose source matches `pattern`, less its comments.
fn modules_with(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(&format!(r"(?m)^[^/\n]*(?:{pattern})")).unwrap();
    let found = sources().into_iter().filter(|(_, source)| pattern.is_match(source)).map(|(it, _)| it.join("::"));
    BTreeSet::from_iter(found).into_iter().collect()
}

#[test]
fn only_a_session_or_an_examination_makes_a_trial_without_which_no_oracle_runs() {
    assert_eq!(
        modules_with(r"\bTrial \{(?: purpose[^=\n]*)?$"),
        ["judge::examining", "session::runner", "session::workers"]
    );
}

#[test]
fn only_the_command_line_knows_of_flags_and_prints() {
    let outside = modules_with(r"\bclap::|\bArgs\b|println!|io::std(?:out|err)\(");
    assert!(outside.len() > 3 && outside.iter().all(|module| module.starts_with("cli")), "{outside:?}");
}

#[test]
fn every_way_to_write_an_import_is_read() {
    let source = "use super::{a, b::{self, C as D}}; // crate::no\n fn f() { crate::e::f(super::super::g::<u8>()) }";
    let paths = paths_in(source, &["cli".to_owned(), "x".to_owned()]);
    let paths: Vec<String> = paths.iter().map(|path| path.join(" ")).collect();
    assert_eq!(paths, ["cli a", "cli b self", "cli b C", "e f", "g <"]);
}
