//! Generated problems: a document, a test that runs in the process, and the known smallest answer.

mod fuzzed;
mod tree;

use fastrand::Rng;
use roxmltree::{Document, Node};
use xmlmin::{Algorithm, Case, File, Reducer};

use self::tree::{Attribute, Shape, Tree, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// One to five elements, anywhere.
    Scattered,
    /// An element within two or three particular ancestors.
    Chain,
    /// Some elements, in their order.
    Order,
    /// Any few of many elements of one name.
    Count,
    /// A few kilobytes with many attributes, of which some elements, attributes and values matter.
    Data,
    /// One use, in a document that is rejected if any use lacks its definition.
    Definitions,
    /// One element, unless another hides the failure and a third does not reveal it again.
    Masked,
    /// Data with more attributes still, where what matters has ordinary names and differs only in its values.
    Records,
    /// Such data, and a query that goes down through three elements and asks each for two values.
    Query,
    /// A long list of like records, three levels deep, in which three values matter.
    Table,
    /// A fuzzer's data with namespaces, and a query on one to four elements.
    Fuzzed,
}

impl Family {
    pub const ALL: [Self; 11] = [
        Self::Scattered,
        Self::Chain,
        Self::Order,
        Self::Count,
        Self::Data,
        Self::Records,
        Self::Query,
        Self::Table,
        Self::Fuzzed,
        Self::Definitions,
        Self::Masked,
    ];

    /// Whether every document between a failing one and the input fails too.
    pub fn is_monotone(self) -> bool {
        !matches!(self, Self::Fuzzed | Self::Definitions | Self::Masked)
    }
}

type Test = Box<dyn Fn(&Document<'_>) -> bool + Sync>;

pub struct Problem {
    pub input: String,
    pub smallest: String,
    /// k + log2 C(n, k) runs, for k nodes kept out of n.
    pub floor: f64,
    test: Test,
}

/// Bytes that are not white space.
pub fn non_whitespace_bytes(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

fn named<'a>(document: &'a Document<'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.has_tag_name(name))
}

fn has(document: &Document<'_>, name: &str) -> bool {
    named(document, name).next().is_some()
}

impl Problem {
    pub fn new(family: Family, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed * 7 + family as u64);
        let shape = match family {
            Family::Fuzzed => {
                let tree = fuzzed::document(rng);
                let (test, answer) = fuzzed::plant(&tree, rng);
                return Self::of(&tree, &answer, test);
            }
            Family::Data => {
                Shape { elements: rng.usize(30..70), depth: 0.3, width: 1, most_attributes: 5, most_words: 1 }
            }
            Family::Records | Family::Query => {
                Shape { elements: rng.usize(20..45), depth: 0.3, width: 1, most_attributes: 10, most_words: 1 }
            }
            _ => Shape {
                elements: 50 << rng.usize(..6),
                depth: [0.0, 0.3, 0.6][rng.usize(..3)],
                width: rng.i32(1..4),
                most_attributes: rng.usize(..4),
                most_words: rng.usize(..8),
            },
        };
        let tree = if family == Family::Table { Tree::table(rng) } else { Tree::random(rng, shape) };
        let mut planter = Planter { tree, rng, planted: 0 };
        let test = planter.plant(family);
        Self::of(&planter.tree, &planter.tree, test)
    }

    fn of(input: &Tree, marked: &Tree, test: Test) -> Self {
        let ((smallest, kept), nodes) = (marked.smallest(), input.nodes());
        let floor = kept as f64 + (0..kept).map(|at| ((nodes - at) as f64 / (at + 1) as f64).log2()).sum::<f64>();
        Self { input: input.write(0, 0), smallest, floor, test }
    }

    pub fn fails(&self, bytes: &[u8]) -> bool {
        std::str::from_utf8(bytes).ok().and_then(|text| Document::parse(text).ok()).is_some_and(|it| (self.test)(&it))
    }

    pub fn case(&self) -> Case {
        Case::new(File::new("problem.xml", self.input.as_str()))
    }

    /// The number of runs, and the result's size.
    pub fn solve(&self, algorithm: Algorithm) -> (usize, usize) {
        let result = Reducer::new(self.case()).algorithm(algorithm).run(&|case: &Case| self.fails(case.main().bytes()));
        let result = result.expect("the input fails");
        (result.tally.total(), non_whitespace_bytes(result.case.main().bytes()))
    }
}

struct Planter<'a> {
    tree: Tree,
    rng: &'a mut Rng,
    planted: usize,
}

impl Planter<'_> {
    /// Gives an element a name of its own, and marks it as needed.
    fn need(&mut self, id: usize) -> String {
        self.planted += 1;
        (self.tree.0[id].name, self.tree.0[id].is_needed) = (format!("key{}", self.planted), true);
        self.tree.0[id].name.clone()
    }

    fn any(&mut self) -> usize {
        loop {
            let id = self.rng.usize(1..self.tree.0.len());
            if !self.tree.0[id].is_needed {
                return id;
            }
        }
    }

    fn deep(&mut self) -> usize {
        let tries: Vec<usize> = (0..8).map(|_| self.any()).collect();
        tries.into_iter().max_by_key(|&id| self.tree.ancestors(id).len()).unwrap_or(1)
    }

    fn needles(&mut self, counts: std::ops::RangeInclusive<usize>) -> Vec<(usize, String)> {
        (0..self.rng.usize(counts))
            .map(|_| self.any())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .map(|id| (id, self.need(id)))
            .collect()
    }

    /// Adds a leaf to one of the elements that were there from the start.
    fn leaf(&mut self, among: usize, name: &str, to: Option<usize>, is_needed: bool) {
        let parent = self.rng.usize(..among);
        let id = self.tree.add(self.rng, parent, name);
        self.tree.0[id].is_needed = is_needed;
        self.tree.0[id].attributes.extend(to.map(|to| Attribute {
            name: "to".to_owned(),
            value: to.to_string(),
            is_needed,
        }));
    }

    fn plant(&mut self, family: Family) -> Test {
        let count = self.tree.0.len();
        match family {
            Family::Scattered => {
                let needles = self.needles(1..=5);
                Box::new(move |document| needles.iter().all(|(_, name)| has(document, name)))
            }
            Family::Chain => {
                let leaf = self.deep();
                let (ancestors, wanted) = (self.tree.ancestors(leaf), self.rng.usize(2..=3));
                let outer: Vec<String> =
                    self.rng.choose_multiple(ancestors, wanted).into_iter().map(|id| self.need(id)).collect();
                let leaf = self.need(leaf);
                Box::new(move |document| {
                    named(document, &leaf)
                        .any(|node| outer.iter().all(|name| node.ancestors().any(|it| it.has_tag_name(name.as_str()))))
                })
            }
            Family::Order => {
                self.needles(2..=4);
                let order = |document: &Document<'_>| {
                    let names = document.descendants().map(|node| node.tag_name().name().to_owned());
                    names.filter(|name| name.starts_with("key")).collect::<Vec<_>>()
                };
                let wanted = order(&Document::parse(&self.tree.write(0, 0)).expect("it is well-formed"));
                Box::new(move |document| order(document) == wanted)
            }
            Family::Count => {
                let wanted = self.rng.usize(2..=5);
                (0..wanted + self.rng.usize(..12)).for_each(|made| self.leaf(count, "many", None, made < wanted));
                Box::new(move |document| named(document, "many").count() >= wanted)
            }
            Family::Data => self.data(),
            Family::Records | Family::Table => self.records(),
            Family::Query => self.query(),
            Family::Fuzzed => unreachable!("it plants its own test"),
            Family::Definitions => {
                for number in 0..self.rng.usize(3..8) {
                    self.leaf(count, "define", Some(number), number == 0);
                    (0..self.rng.usize(1..3))
                        .for_each(|made| self.leaf(count, "use", Some(number), number + made == 0));
                }
                Box::new(|document| {
                    let is_defined = |it: Node<'_, '_>| {
                        named(document, "define").any(|other| other.attribute("to") == it.attribute("to"))
                    };
                    named(document, "use").any(|it| it.attribute("to") == Some("0"))
                        && named(document, "use").all(is_defined)
                })
            }
            Family::Masked => {
                let needle = self.needles(1..=1).remove(0).1;
                self.leaf(count, "hide", None, false);
                self.leaf(count, "reveal", None, false);
                Box::new(move |document| has(document, &needle) && (!has(document, "hide") || has(document, "reveal")))
            }
        }
    }

    /// As in `//zone[@id = "a"][@ref = "b"]//cell[…]//note[…]`. An element with few attributes is asked for fewer.
    fn query(&mut self) -> Test {
        let leaf = self.deep();
        let mut path = self.rng.choose_multiple(self.tree.ancestors(leaf), 2);
        path.push(leaf);
        path.sort_unstable();
        let mut steps: Vec<(String, Vec<(String, String)>)> = Vec::new();
        for id in path {
            let element = &mut self.tree.0[id];
            let mut predicates = Vec::new();
            for attribute in self.rng.choose_multiple(&mut element.attributes, 2) {
                attribute.is_needed = true;
                predicates.push((attribute.name.clone(), attribute.value.clone()));
            }
            element.is_needed = true;
            steps.push((element.name.clone(), predicates));
        }
        Box::new(move |document| {
            let found = steps.iter().fold(vec![document.root()], |outer, (name, predicates)| {
                let inner = outer.into_iter().flat_map(|node| node.descendants().skip(1));
                let holds = |it: &Node<'_, '_>| {
                    predicates.iter().all(|(name, value)| it.attribute(name.as_str()) == Some(value))
                };
                inner.filter(|it| it.has_tag_name(name.as_str())).filter(holds).collect()
            });
            !found.is_empty()
        })
    }

    /// Three elements at different depths, each known by one value: that of an attribute, or its text.
    fn records(&mut self) -> Test {
        let mut ids: Vec<usize> = (1..self.tree.0.len()).collect();
        self.rng.shuffle(&mut ids);
        let mut depths = std::collections::BTreeSet::new();
        ids.retain(|&id| depths.len() < 3 && depths.insert(self.tree.ancestors(id).len()));
        let mut wanted: Vec<(String, Option<String>, String)> = Vec::new();
        for (turn, id) in ids.into_iter().enumerate() {
            // No other value has three digits.
            let (value, element) =
                (format!("{}10{turn}", word(self.rng).trim_end_matches(char::is_numeric)), &mut self.tree.0[id]);
            element.is_needed = true;
            let attribute = self.rng.choice(element.attributes.iter_mut()).filter(|_| turn != 1).map(|attribute| {
                (attribute.value, attribute.is_needed) = (value.clone(), true);
                attribute.name.clone()
            });
            if attribute.is_none() {
                (element.text, element.needed_text) = (value.clone(), value.clone());
            }
            wanted.push((element.name.clone(), attribute, value));
        }
        Box::new(move |document| {
            wanted.iter().all(|(name, attribute, value)| {
                named(document, name).any(|it| match attribute {
                    Some(attribute) => it.attribute(attribute.as_str()) == Some(value),
                    None => it.text().is_some_and(|text| text.contains(value)),
                })
            })
        })
    }

    /// Of the needed elements, one needs an attribute's value, the next its text, and so on in turn.
    fn data(&mut self) -> Test {
        let mut tests: Vec<Test> = Vec::new();
        for (turn, (id, name)) in self.needles(3..=3).into_iter().rev().enumerate() {
            let (value, element) = (word(self.rng), &mut self.tree.0[id]);
            if turn == 1 {
                (element.text, element.needed_text) = (value.clone(), value.clone());
                tests.push(Box::new(move |document| {
                    named(document, &name).any(|it| it.text().is_some_and(|text| text.contains(&value)))
                }));
            } else {
                let at = self.rng.usize(..=element.attributes.len());
                element
                    .attributes
                    .insert(at, Attribute { name: "code".to_owned(), value: value.clone(), is_needed: true });
                tests.push(Box::new(move |document| {
                    named(document, &name).any(|it| it.attribute("code") == Some(&value))
                }));
            }
        }
        Box::new(move |document| tests.iter().all(|test| test(document)))
    }
}
