//! Generated programs: stylesheets, scripts and styled pages, some of several files. Each test runs
//! a small model of the language in the process.

mod pages;
mod scripts;
mod stylesheets;

use fastrand::Rng;
use xmlmin::{Case, Reducer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One stylesheet whose templates call each other, and two instructions that must both run.
    Templates,
    /// A stylesheet of many files that hands one large value from template to template.
    Handoff,
    /// A page whose script reaches one call through several functions.
    Script,
    /// The same, with most functions in a large library of their own.
    Library,
    /// A page with several style sheets, and two declarations that must apply to one element.
    Styles,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Templates, Self::Handoff, Self::Script, Self::Library, Self::Styles];
}

pub struct Program {
    pub case: Case,
    pub fails: fn(&Case) -> bool,
}

impl Program {
    pub fn new(kind: Kind, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed * 11 + kind as u64);
        match kind {
            Kind::Templates => Self { case: stylesheets::templates(rng), fails: stylesheets::prints_both },
            Kind::Handoff => Self { case: stylesheets::handoff(rng), fails: stylesheets::prints_value },
            Kind::Script => Self { case: scripts::page(rng, 25..60, false), fails: scripts::reaches_boom },
            Kind::Library => Self { case: scripts::page(rng, 200..260, true), fails: scripts::reaches_boom },
            Kind::Styles => Self { case: pages::site(rng), fails: pages::floats_and_clips },
        }
    }

    /// The number of runs, and the bytes of the result that are not white space.
    pub fn solve(&self, configure: impl FnOnce(Reducer<'_>) -> Reducer<'_>) -> (usize, usize) {
        let result = configure(Reducer::new(self.case.clone())).run(&self.fails).expect("the input fails");
        let bytes = result.case.files().iter().flat_map(|file| file.bytes());
        (result.tally.total(), bytes.filter(|byte| !byte.is_ascii_whitespace()).count())
    }
}

const WORDS: [&str; 10] = ["amber", "brook", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "knoll"];

fn word(rng: &mut Rng) -> String {
    format!("{}{}", WORDS[rng.usize(..WORDS.len())], rng.u16(..1000))
}

fn repeated(rng: &mut Rng, counts: std::ops::Range<usize>, mut part: impl FnMut(&mut Rng) -> String) -> String {
    (0..rng.usize(counts)).map(|_| part(rng)).collect()
}

fn text_of(case: &Case, path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(case.file(path)?.bytes()).into_owned())
}
