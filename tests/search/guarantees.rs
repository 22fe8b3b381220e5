//! Each algorithm's guarantee, checked by brute force, and the papers' worked examples.

use std::ops::Range;

use fastrand::Rng;
use xmlmin::{Algorithm, Optimization, Reducer};

use super::{case, holding, run};

/// Elements, attributes and texts have names of their own, each with a dot at its end.
fn element(rng: &mut Rng, depth: usize, names: &mut Vec<String>) -> String {
    let mut name = || {
        names.push(format!("n{}.", names.len()));
        names[names.len() - 1].clone()
    };
    let (tag, attributes) = (name(), (0..rng.usize(..3)).map(|_| format!(" {}=''", name())).collect::<String>());
    let text = if rng.bool() { name() } else { String::new() };
    let children: String =
        (0..if depth == 0 { 0 } else { rng.usize(..4) }).map(|_| element(rng, depth - 1, names)).collect();
    format!("<{tag}{attributes}>{text}{children}</{tag}>")
}

/// Some names must be there. If not monotone, some of the documents that have them pass all the same.
fn problem(seed: u64, is_monotone: bool) -> (String, impl Fn(&str) -> bool + Sync) {
    let (rng, mut names) = (&mut Rng::with_seed(seed), Vec::new());
    let input = format!("<r>{}{}</r>", element(rng, 3, &mut names), element(rng, 2, &mut names));
    let count = rng.usize(1..5);
    let (needed, whole) = (rng.choose_multiple(names.clone(), count), input.clone());
    let fails = move |text: &str| {
        let present = names.iter().enumerate().filter(|(_, name)| text.contains(*name));
        let luck =
            Rng::with_seed(present.fold(seed, |hash, (at, _)| hash.wrapping_mul(31).wrapping_add(at as u64))).u8(..3);
        needed.iter().all(|name| text.contains(name)) && (is_monotone || luck > 0 || text == whole)
    };
    (input, fails)
}

fn cut(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

fn single_removals(text: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(text).unwrap();
    let root = document.root_element();
    let attributes =
        root.descendants().flat_map(|node| node.attributes()).map(|it| it.range().start - 1..it.range().end);
    root.descendants().skip(1).map(|node| node.range()).chain(attributes).map(|range| cut(text, range, "")).collect()
}

fn single_hoists(text: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(text).unwrap();
    let children = document.root_element().descendants().skip(1).filter(|node| node.is_element());
    children.map(|child| cut(text, child.parent().unwrap().range(), &text[child.range()])).collect()
}

fn check(configure: impl Fn(Reducer<'_>) -> Reducer<'_>, is_monotone: bool, neighbours: fn(&str) -> Vec<String>) {
    for seed in 0..40 {
        let (input, fails) = problem(seed, is_monotone || seed % 2 == 0);
        let (result, _) = run(configure(Reducer::new(case("a.xml", &input))), &fails);
        assert!(fails(&result), "seed {seed}");
        assert_eq!(neighbours(&result).into_iter().find(|smaller| fails(smaller)), None, "seed {seed}: {result}");
    }
}

#[test]
fn no_single_node_can_go() {
    use Algorithm::*;
    for algorithm in [HddPlus, HddStar, Hddr, CoarseHdd, HoistHdd, Hddh, HoistHddh, Perses] {
        check(|reducer| reducer.algorithm(algorithm), false, single_removals);
    }
    check(|reducer| reducer, true, single_removals);
    check(|reducer| reducer.thorough(true), false, single_removals);
}

#[test]
fn no_single_hoist_is_left() {
    for algorithm in [Algorithm::Hddh, Algorithm::HoistHddh, Algorithm::Perses] {
        check(|reducer| reducer.algorithm(algorithm), false, single_hoists);
    }
}

#[test]
fn ddmin_is_one_minimal() {
    check(
        |reducer| reducer.algorithm(Algorithm::DdminChars),
        false,
        |text| (0..text.len()).map(|at| cut(text, at..at + 1, "")).collect(),
    );
    for seed in 0..30 {
        let (input, fails) = problem(seed, false);
        let fails = |text: &str| fails(&text.replace('\n', ""));
        let (result, _) =
            run(Reducer::new(case("a.xml", input.replace('>', ">\n"))).algorithm(Algorithm::DdminLines), fails);
        let lines: Vec<&str> = result.lines().collect();
        assert!(
            fails(&result) && (0..lines.len()).all(|at| !fails(&[&lines[..at], &lines[at + 1..]].concat().concat())),
            "{result}"
        );
    }
}

#[test]
fn the_optimisations_change_the_runs_and_not_the_result() {
    let input = "<script>if (a && b && needle && c) { f(1) }</script><style>div { a: b }</style>";
    let reducer = || Reducer::new(case("a.html", input)).algorithm(Algorithm::HddStar);
    let fails = holding(&["needle", "a: b"]);
    let (result, runs) = run(reducer(), &fails);
    let (plain_result, plain_runs) =
        run(Optimization::ALL.iter().fold(reducer(), |reducer, &it| reducer.without(it)), &fails);
    assert_eq!(plain_result, result);
    assert!(runs < plain_runs, "{runs} against {plain_runs}");
}

#[test]
fn hdd_grows_with_the_logarithm_where_each_parent_needs_one_child() {
    fn tree(depth: usize, is_needed: bool) -> String {
        match depth {
            0 => if is_needed { "<needle/>" } else { "<leaf/>" }.to_owned(),
            _ => format!("<a>{}{}</a>", tree(depth - 1, false), tree(depth - 1, is_needed)),
        }
    }
    let runs =
        |depth| run(Reducer::new(case("a.xml", tree(depth, true))).algorithm(Algorithm::Hdd), holding(&["<needle"])).1;
    assert_eq!([2, 4, 6, 8, 10].map(runs), [8, 12, 16, 20, 24]);
}

#[test]
fn the_examples_of_the_papers_give_their_results() {
    let with = |algorithm, name, input: &str, fails: &(dyn Fn(&str) -> bool + Sync)| {
        run(Reducer::new(case(name, input)).algorithm(algorithm), fails).0
    };
    // Zeller and Hildebrandt: of eight changes, the first and the last two matter.
    assert_eq!(
        with(Algorithm::DdminLines, "a.txt", "1\n2\n3\n4\n5\n6\n7\n8\n", &holding(&["1", "7", "8"])),
        "1\n7\n8\n"
    );
    // Their tag that crashed Mozilla.
    let is_select = |text: &str| text.starts_with("<SELECT") && text.ends_with('>');
    assert_eq!(
        with(Algorithm::DdminChars, "a.html", r#"<SELECT NAME="priority" MULTIPLE SIZE=7>"#, &is_select),
        "<SELECT>"
    );
    // Vince and others: pruning cannot take the `if` from around the call, and hoisting can.
    let hello = "<main><if><one/><block><print>Hello</print></block></if></main>";
    let prints = holding(&["<main>", "<print>Hello"]);
    assert_eq!(
        with(Algorithm::HddStar, "a.xml", hello, &prints),
        "<main><if><block><print>Hello</print></block></if></main>"
    );
    for algorithm in [Algorithm::HoistHdd, Algorithm::Hddh, Algorithm::HoistHddh, Algorithm::Perses] {
        assert_eq!(with(algorithm, "a.xml", hello, &prints), "<main><print>Hello</print></main>");
    }
    // The chapter's expression 1+((2*3/4)), which fails for its double parentheses.
    let sum = "<sum><n>1</n><group><group><product><n>2</n><n>3</n><n>4</n></product></group></group></sum>";
    assert_eq!(
        with(Algorithm::PersesSimple, "a.xml", sum, &holding(&["<group><group>"])),
        "<group><group></group></group>"
    );
}
