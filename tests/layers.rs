//! Which module may import which. The source is read as text, less its comments and unit tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// A module may import only those after it. What the crate root exports is open to all.
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "cli",
    "backends",
    "reduce",
    "anonymize",
    "cause",
    "baselines",
    "languages",
    "passes",
    "engine",
    "document",
    "edit",
    "syntax",
];

/// The names on the way from the crate root to a module or an item.
type ModulePath = Vec<String>;

/// Every path that starts with `crate` or `super` in the source of `module`, made absolute.
fn paths_in(source: &str, module: &[String]) -> Vec<ModulePath> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let token = Regex::new(r"//.*|::|\w+|\S").unwrap();
    let tokens: Vec<&str> = token.find_iter(code).map(|it| it.as_str()).filter(|it| !it.starts_with("//")).collect();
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

/// Each module of the library with each path that it names.
fn imports() -> Vec<(ModulePath, ModulePath)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = Vec::new();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|extension| extension == "rs") && !file.ends_with("tests.rs") {
            let name = file.strip_prefix(&root).unwrap().with_extension("");
            let module: ModulePath =
                name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
            let paths = paths_in(&fs::read_to_string(&file).unwrap(), &module);
            imports.extend(paths.into_iter().map(|path| (module.clone(), path)));
        }
    }
    imports
}

/// The modules that are in a ring or between two rings.
fn rings(mut imported: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let is_outside = |name: &&String| {
            let imports_none = imported[*name].iter().all(|other| !imported.contains_key(other));
            imports_none || imported.values().all(|others| !others.contains(*name))
        };
        match imported.keys().find(is_outside).cloned() {
            Some(name) => imported.remove(&name),
            None => return imported.into_keys().collect(),
        };
    }
}

#[test]
fn a_module_imports_only_the_layers_after_it() {
    let imports = imports();
    let layer = |path: &ModulePath| LAYERS.iter().position(|layer| path.first().is_some_and(|name| name == layer));
    for name in LAYERS {
        assert!(imports.iter().any(|(module, _)| module[0] == *name), "there is no module {name}");
    }
    let upward: Vec<String> = imports
        .iter()
        .filter(|(module, path)| layer(module).zip(layer(path)).is_some_and(|(from, to)| to < from))
        .map(|(module, path)| format!("{} imports {}", module.join("::"), path.join("::")))
        .collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_modules_of_the_command_line_form_no_ring() {
    let mut imported: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (module, path) in imports() {
        if let ([top, from, ..], [other_top, to, ..]) = (&module[..], &path[..])
            && top == "cli"
            && other_top == "cli"
            && from != to
        {
            imported.entry(from.clone()).or_default().insert(to.clone());
        }
    }
    assert!(imported["reduction"].contains("args"));
    assert_eq!(rings(imported), [""; 0]);
}

#[test]
fn every_way_to_write_an_import_is_read() {
    let source = "use super::{a, b::{self, C as D}}; // crate::no\n fn f() { crate::e::f(super::super::g::<u8>()) }";
    let paths = paths_in(source, &["cli".to_owned(), "x".to_owned()]);
    let paths: Vec<String> = paths.iter().map(|path| path.join(" ")).collect();
    assert_eq!(paths, ["cli a", "cli b self", "cli b C", "e f", "g <"]);
}

#[test]
fn a_ring_of_three_is_found() {
    let edges = [("top", "a"), ("a", "b"), ("b", "c"), ("c", "a")];
    let imported = edges.map(|(from, to)| (from.to_owned(), BTreeSet::from([to.to_owned()])));
    assert_eq!(rings(imported.into()), ["a", "b", "c"]);
}
