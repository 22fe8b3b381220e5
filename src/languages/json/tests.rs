use serde_json::Value;

use super::tokens;
use crate::{Algorithm, Case, File, Reducer};

const RECORDS: &str = r#"{"page": "/", "items": [
    {"id": -1.5e+3, "tags": ["a", [], {}], "note": "x\\y"},
    {"id": 2, "o\"k": [true, null], "note": "one \"two\"\n\u00e9 \ud83d\ude00 three\\"}
]}"#;

/// Reduces `before + RECORDS + after`. Panics if what stands between the two is ever not JSON.
fn reduced(name: &str, [before, after]: [&str; 2], algorithm: Algorithm, fails: fn(&Value) -> bool) -> String {
    let text = |case: &Case| String::from_utf8_lossy(case.main().bytes()).into_owned();
    let test = |case: &Case| {
        let text = text(case);
        let json = text.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        json.is_some_and(|json| fails(&serde_json::from_str(json).expect(json)))
    };
    let input = Case::new(File::new(name, [before, RECORDS, after].concat()));
    text(&Reducer::new(input).algorithm(algorithm).run(&test).unwrap().case)
}

fn has_emoji(value: &Value) -> bool {
    value.to_string().contains('😀')
}

fn has_second_record(value: &Value) -> bool {
    value["items"].as_array().is_some_and(|items| items.iter().any(|item| item["id"] == 2))
}

#[test]
fn members_and_elements_go_and_values_are_hoisted() {
    assert_eq!(reduced("a.json", ["", ""], Algorithm::Auto, has_second_record), r#"{"items": [{"id": 2}]}"#);
    assert_eq!(reduced("a.json", ["", ""], Algorithm::Auto, has_emoji), r#""\ud83d\ude00""#);
    for algorithm in [Algorithm::Hddh, Algorithm::Perses] {
        assert!(!reduced("a.json", ["", ""], algorithm, has_emoji).contains("items"));
    }
}

#[test]
fn it_is_read_in_a_script_element() {
    for media_type in ["application/json", "application/ld+json", "importmap", "speculationrules"] {
        let start = format!("<script type=\"{media_type}\">");
        for name in ["a.html", "a.svg"] {
            let result = reduced(name, [&start, "</script>"], Algorithm::Auto, has_emoji);
            assert_eq!(result, format!(r#"{start}"\ud83d\ude00"</script>"#));
        }
    }
}

#[test]
fn the_grammar_agrees_with_another_parser() {
    let parts = [
        "{", "}", "[", "]", ",", ":", " ", "\"a\"", "\"", "\\", "\\n", "\\u00e9", "\\u+123", "\n", "0", "1", "-", ".",
        "e", "+", "null", "é", "{\"a\":",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..100_000 {
        let text: String = (0..rng.usize(..6)).map(|_| parts[rng.usize(..parts.len())]).collect();
        let is_valid = serde_json::from_str::<Value>(&text).is_ok();
        assert_eq!(tokens::read(&text, |_, _| ()).is_some(), is_valid, "{text}");
        valid += usize::from(is_valid);
    }
    assert!(valid > 1000);
}

#[test]
fn a_long_result_is_laid_out() {
    let (long, padding) = ("x".repeat(60), " ".repeat(40));
    let input = Case::new(File::new("a.json", format!(r#"{{"a":[1,2],"b":["{long}"]}}{padding}"#)));
    let parsed = |case: &Case| serde_json::from_slice::<Value>(case.main().bytes()).unwrap();
    let whole = parsed(&input);
    let result = Reducer::new(input).pretty(true).run(&|case: &Case| parsed(case) == whole).unwrap();
    let expected = format!("{{\n  \"a\":[1,2],\n  \"b\":[\n    \"{long}\"\n  ]\n}}");
    assert_eq!(String::from_utf8_lossy(result.case.main().bytes()).trim_end(), expected);
}

#[test]
fn a_long_array_is_halved() {
    let record = |n| format!(r#"{{"id":{n},"buyer":"{}"}}"#, if n == 700 { "needle" } else { "someone" });
    let records: Vec<String> = (0..2000).map(record).collect();
    let input = Case::new(File::new("a.json", format!(r#"{{"orders":[{}]}}"#, records.join(","))));
    let fails = |case: &Case| String::from_utf8_lossy(case.main().bytes()).contains("needle");
    let result = Reducer::new(input).max_tests(50).run(&fails).unwrap();
    assert_eq!(result.case.main().bytes(), br#""needle""#);
}
