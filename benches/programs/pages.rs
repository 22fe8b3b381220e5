//! Pages with style sheets, and a cascade that knows only class selectors.

use fastrand::Rng;
use xmlmin::{Case, File};

use super::{repeated, text_of, word};

const PROPERTIES: [&str; 6] = ["color", "margin", "padding", "width", "font-size", "top"];

fn declarations(rng: &mut Rng) -> String {
    repeated(rng, 1..5, |rng| format!("  {}: {}px;\n", PROPERTIES[rng.usize(..PROPERTIES.len())], rng.u8(..)))
}

pub fn site(rng: &mut Rng) -> Case {
    let classes: Vec<String> = (0..rng.usize(40..120)).map(|_| word(rng)).collect();
    let class = |rng: &mut Rng| classes[rng.usize(..classes.len())].clone();
    let rule = |rng: &mut Rng| format!(".{}, .{} {{\n{}}}\n", class(rng), class(rng), declarations(rng));
    let mut sheets: Vec<Vec<String>> =
        (0..rng.usize(2..5)).map(|_| (0..rng.usize(20..150)).map(|_| rule(rng)).collect()).collect();
    let element = |rng: &mut Rng, name: &str, classes: [String; 2]| {
        format!("<div class=\"{}\"><{name} class=\"{}\">{}</{name}></div>\n", class(rng), classes.join(" "), word(rng))
    };
    let mut body: Vec<String> = (0..rng.usize(10..40))
        .map(|_| {
            let classes = [class(rng), class(rng)];
            element(rng, "p", classes)
        })
        .collect();
    let needed = [class(rng), class(rng)];
    for (class, declaration) in needed.iter().zip(["float: left", "overflow: clip"]) {
        let rule = format!(".{class} {{\n{}  {declaration};\n{}}}\n", declarations(rng), declarations(rng));
        let sheet = rng.usize(..sheets.len());
        let at = rng.usize(..sheets[sheet].len());
        sheets[sheet].insert(at, rule);
    }
    body.insert(rng.usize(..body.len()), element(rng, "aside", needed));
    let links: String =
        (0..sheets.len()).map(|number| format!("<link rel=\"stylesheet\" href=\"s{number}.css\">\n")).collect();
    let page = File::new("page.html", format!("<!DOCTYPE html>\n{links}{}", body.concat()));
    sheets
        .iter()
        .enumerate()
        .fold(Case::new(page), |case, (number, rules)| case.with(File::new(format!("s{number}.css"), rules.concat())))
}

/// Whether the `aside` element gets both declarations.
pub fn floats_and_clips(case: &Case) -> bool {
    let page = String::from_utf8_lossy(case.main().bytes());
    let after =
        |mark: &'static str, end: &'static str| page.split(mark).skip(1).filter_map(move |rest| rest.split(end).next());
    let linked = after("href=\"", "\"").filter_map(|path| text_of(case, path));
    let css: String = linked.chain(after("<style>", "</style>").map(str::to_owned)).collect();
    let Some(tag) = after("<aside", ">").next() else { return false };
    let classes: Vec<&str> = tag.split([' ', '"']).filter(|class| !class.is_empty()).collect();
    let matches =
        |selector: &str| selector == "*" || selector.strip_prefix('.').is_some_and(|class| classes.contains(&class));
    let rules = css.split('}').filter_map(|rule| rule.split_once('{'));
    let applied: String =
        rules.filter(|(list, _)| list.split(',').map(str::trim).any(matches)).map(|(_, block)| block).collect();
    applied.contains("float: left") && applied.contains("overflow: clip")
}
