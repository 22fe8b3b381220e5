//! SVG's values that have a grammar, and files that only look like XML.

use std::path::Path;
use std::sync::Mutex;

use regex::Regex;
use xmlmin::{Format, Reducer};

use super::{case, run};

/// Reduces one attribute that must keep `needle`, and checks each value that is offered against `valid`.
fn reduced(name: &str, value: &str, needle: &str, valid: &str) -> String {
    let input = format!(r#"<svg><g><path {name}="{value}"/></g></svg>"#);
    let (attribute, offered) = (Regex::new(&format!(r#" {name}="([^"]+)""#)).unwrap(), Mutex::new(Vec::new()));
    let result = run(Reducer::new(case("a.svg", input)), |text| {
        offered.lock().unwrap().extend(attribute.captures(text).map(|found| found[1].to_owned()));
        text.contains(needle)
    });
    let (valid, offered) = (Regex::new(&format!("^{valid}$")).unwrap(), offered.into_inner().unwrap());
    assert!(
        offered.len() < 40 && offered.iter().all(|value| valid.is_match(value) || value.ends_with('z')),
        "{offered:#?}"
    );
    result.0
}

#[test]
fn a_path_is_cut_by_segment_and_keeps_its_root() {
    let lines = |range: std::ops::Range<u32>| range.map(|n| format!("l{n}.5,2")).collect::<String>();
    let path = format!("M1,2{}q1,2,3,4{}z", lines(0..70), lines(70..120));
    let result = reduced("d", &path, "q1", r"M1,2(l\d+\.5,2|q1,2,3,4)*z?");
    assert_eq!(result, r#"<svg><path d="M1,2q1,2,3,4"/></svg>"#);
}

#[test]
fn repeated_numbers_and_packed_flags_go_by_the_set() {
    let result =
        reduced("d", "M0 0a1 1 0 011 1 2 2 0 107 7 3 3 0 003 3", "107", r"M0 0(a1 1 0 011 1( \d \d 0 \d+ \d)*)?");
    assert_eq!(result, r#"<svg><path d="M0 0a1 1 0 011 1 2 2 0 107 7"/></svg>"#);
}

#[test]
fn points_and_transforms_go_whole() {
    assert!(reduced("points", "10,11 20,21 30,31", "30", r"(\d0,\d1 ?)+").contains(r#""30,31""#));
    let result = reduced("transform", "scale(2), skewX(30) rotate(1 2 3)", "rot", r"(\w+\([\d ]+\),? ?)+");
    assert!(result.contains(r#""rotate(1 2 3)""#), "{result}");
}

#[test]
fn a_path_that_is_not_valid_is_cut_as_text() {
    assert!(reduced("d", "M1,2 L3 oops 4", "oops", ".*").contains(r#"d="oops""#));
}

#[test]
fn xquery_is_text_even_if_it_starts_with_a_tag() {
    assert_eq!(Format::detect(Path::new("a.xq"), b"<a>{ 1 < 2 }</a>"), Format::Text);
}
