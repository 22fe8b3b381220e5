//! Every candidate of well-formed XML is well-formed to xmllint, which shares no code with xmlmin.

use std::process::Command;
use std::sync::Mutex;

use fastrand::Rng;
use xmlmin::{Algorithm, Case, Reducer};

use super::{case, text};

const TEXTS: [&str; 14] = [
    "]]",
    "&gt;",
    "x",
    " ",
    "\n",
    "&e;",
    "&m;",
    "&#x41;",
    "é]",
    "<!--a-b- -->",
    "<?p a? >b?>",
    "<![CDATA[<&]] >]]>",
    "-",
    "<z/>>",
];

fn element(rng: &mut Rng, depth: usize) -> String {
    let name = ["a", "b", "p:c", "q:d"][rng.usize(..4)];
    let all =
        [" xmlns:p='urn:inner'", " xmlns='urn:d'", " n='&e; \"1\"'", " p:n=\"&lt;\"", " q:n='p:v'", "\nxml:lang='en'"];
    let attributes: String = all.into_iter().filter(|_| rng.u8(..4) == 0).collect();
    let child = |rng: &mut Rng| {
        if depth > 0 && rng.bool() { element(rng, depth - 1) } else { TEXTS[rng.usize(..TEXTS.len())].to_owned() }
    };
    let content: String = (0..rng.usize(..6)).map(|_| child(rng)).collect();
    format!("<{name}{attributes}>{content}</{name} >")
}

#[test]
#[ignore = "needs xmllint"]
fn no_candidate_is_malformed() {
    let (folder, candidates) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let trees: Vec<Algorithm> = Algorithm::ALL.iter().copied().filter(|it| !it.name().starts_with("ddmin")).collect();
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let subset = "<!ENTITY f 'x'><!ENTITY e '&f;y'><!ENTITY m '<i>&e;</i>'><!ATTLIST a k CDATA '&f;'>";
        let root = format!("<r xmlns:p='urn:p' xmlns:q='urn:q'>{}{}</r>", element(rng, 3), element(rng, 2));
        let input = format!("<?xml version='1.0' standalone='yes'?>\n<!DOCTYPE r [{subset}]>{root}<!--end-->");
        let fails = |case: &Case| {
            let candidate = text(case);
            let luck = Rng::with_seed(
                candidate.bytes().fold(seed, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())),
            )
            .u8(..4);
            candidates.lock().unwrap().push(candidate.clone());
            candidate == input || (candidate != "<x/>" && luck == 0)
        };
        let algorithm = if seed % 2 == 0 { Algorithm::Auto } else { trees[seed as usize / 2 % trees.len()] };
        Reducer::new(case("a.xml", &input))
            .algorithm(algorithm)
            .thorough(seed % 4 == 0)
            .pretty(true)
            .max_tests(80)
            .run(&fails)
            .unwrap();
    }
    let candidates = candidates.into_inner().unwrap();
    assert!(candidates.len() > 3000, "{}", candidates.len());
    let names: Vec<String> = (0..candidates.len()).map(|number| number.to_string()).collect();
    names
        .iter()
        .zip(&candidates)
        .for_each(|(name, candidate)| std::fs::write(folder.path().join(name), candidate).unwrap());
    let said = Command::new("xmllint")
        .args(["--noout", "--nonet"])
        .args(&names)
        .current_dir(&folder)
        .output()
        .expect("xmllint is installed");
    let errors = String::from_utf8_lossy(&said.stderr);
    // A namespace name that is no URI breaks no constraint.
    let real: Vec<&str> =
        errors.lines().filter(|line| line.contains(" error :") && !line.contains("not a valid URI")).take(5).collect();
    assert!(said.status.success() && real.is_empty(), "{real:#?}");
}
