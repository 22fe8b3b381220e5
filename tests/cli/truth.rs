//! Each sentence that xmlmin prints is true: the origins, the cause, the drift and "minimal".

use serde_json::{Value, json};

use crate::common::Scratch;

fn records(count: usize, line: impl Fn(usize) -> String) -> String {
    format!("<list>\n{}</list>\n", (0..count).map(|index| line(index) + "\n").collect::<String>())
}

fn reduced(document: &str, test: &str) -> (Scratch, Value) {
    let scratch = Scratch::new().with("doc.xml", document).with_script("test", test);
    let json = scratch.run("xmlmin doc.xml --json --report bug.md -- ./test").exits(0).json();
    (scratch, json)
}

#[test]
fn both_records_of_a_duplicate_key_have_their_lines() {
    let document = records(60, |index| format!("<item key='k{}'/>", if index == 50 { 7 } else { index }));
    let test =
        r#"grep -o "key='k[0-9]*'" "$1" | sort | uniq -d | grep -q . || exit 0; echo 'error: twice' >&2; exit 3"#;
    let (scratch, json) = reduced(&document, test);
    let lines: Vec<&Value> = json["origins"].as_array().unwrap().iter().map(|origin| &origin["line"]).collect();
    assert_eq!(lines, [1, 9, 52]);
    assert_eq!(json["origins"][2], json!({"file": "doc.xml", "line": 52, "column": 1, "name": "item"}));
    assert_eq!(json["warnings"], json!([]));
    assert!(scratch.read("bug.md").contains("52 | "));
    let anonymous = scratch.run("xmlmin doc.xml --json --anonymize -- ./test").exits(0).never_says("52 |");
    assert_eq!(anonymous.json()["origins"], json!([]));
}

#[test]
fn a_mistyped_value_is_mended_and_not_removed() {
    let document = records(30, |index| format!("<item kind='{}'/>", if index == 20 { "lerge" } else { "large" }));
    let (_, json) = reduced(&document, r#"grep -q lerge "$1" || exit 0; echo "error: bad kind 'lerge'" >&2; exit 3"#);
    assert_eq!([&json["cause"]["text"], &json["cause"]["replacement"]], ["lerge", "large"]);
}

#[test]
fn a_required_attribute_gets_the_value_of_a_sibling() {
    let document = records(30, |index| format!("<item size='{}'/>", if index == 20 { 0 } else { 5 }));
    let test = r#"grep -q '<item/>' "$1" && { echo 'error: no size' >&2; exit 2; }
        grep -q "size='0'" "$1" || exit 0; echo 'error: division by zero' >&2; exit 3"#;
    let (_, json) = reduced(&document, test);
    assert_eq!(
        json!([json["cause"]["line"], json["cause"]["text"], json["cause"]["replacement"]]),
        json!([22, "0", "5"])
    );
}

#[test]
fn a_run_with_a_new_error_or_little_output_is_no_cure() {
    let document = records(30, |index| if index == 20 { "<odd/>".to_owned() } else { format!("<item n='{index}'/>") });
    let fails = r#"if grep -q '<odd' "$1"; then seq 2000; echo 'error: odd' >&2; exit 3; fi"#;
    for (otherwise, is_cure) in [("seq 2000", true), ("seq 2000; echo 'error: gave up' >&2", false), ("true", false)] {
        let (_, json) = reduced(&document, &format!("{fails}; {otherwise}"));
        assert_eq!(json["cause"].is_object(), is_cure, "{otherwise}");
    }
}

#[test]
fn a_part_that_another_can_replace_is_no_drift() {
    let document = records(40, |index| format!("<item size='{}'/>", 100 + index));
    let (_, json) =
        reduced(&document, r#"grep -q "size='1[0-9][0-9]'" "$1" || exit 0; echo 'error: large' >&2; exit 3"#);
    assert_eq!((&json["warnings"], &json["backups"]), (&json!([]), &json!([])));
}

#[test]
fn a_program_that_simply_works_is_not_said_to_fail() {
    let test = r#"grep -q 'width=' "$1" || { echo 'error: no width' >&2; exit 1; }"#;
    let (_, json) = reduced("<r><a/><b width='3' height='4'/><c/></r>", test);
    assert!(json["warnings"][0].as_str().unwrap().starts_with("The input may not fail at all"), "{json}");
    assert!(json["cause"].is_null());
}

#[test]
fn a_pattern_prefers_the_inputs_own_message_and_the_title_shows_it() {
    let document = records(30, |index| format!("<call{}/>", if index == 3 { " name='reveal'" } else { "" }));
    let test = r#"grep -q '<call' "$1" && echo "TypeError: $(grep -o reveal "$1" || echo 0) is not a function""#;
    let scratch = Scratch::new().with("doc.xml", document).with_script("test", test);
    scratch.run("xmlmin doc.xml --match 'is not a function' --report bug.md -- ./test").exits(0);
    assert_eq!(scratch.read("doc.min.xml"), "<call name='reveal'/>");
    assert!(scratch.read("bug.md").lines().next().unwrap().contains("TypeError: reveal is not a function"));
}

#[test]
fn an_element_that_only_requires_its_child_is_tried_too() {
    let document =
        records(30, |index| if index == 3 { "<odd/>".to_owned() } else { "<enum><item/></enum>".to_owned() });
    let invalid = r#"tr -d ' \n' <"$1" | grep -qE '<enum(/>|></enum>)|(^|<list>|</enum>|/>)<item'"#;
    for refusal in ["echo 'error: empty' >&2; exit 2", "exit 0"] {
        let test =
            format!(r#"{invalid} && {{ {refusal}; }}; grep -q '<odd' "$1" || exit 0; echo 'error: odd' >&2; exit 3"#);
        assert_eq!(reduced(&document, &test).0.read("doc.min.xml"), "<odd/>");
    }
}

#[test]
fn a_long_union_is_cut() {
    let names: String = (0..20).map(|number| format!("@attribute{number} | ")).collect();
    let sheet = format!(
        "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
         <xsl:template match='{names}@onclick'/></xsl:stylesheet>"
    );
    assert!(reduced(&sheet, r#"grep -q onclick "$1""#).0.read("doc.min.xml").contains("match='@onclick'"));
}

#[test]
fn a_long_change_is_shown_by_the_words_that_differ() {
    let rule = |word: &str| format!("<r><rule test='{}{word}(x)'/></r>", "count(a) = 1 and ".repeat(10));
    let scratch = Scratch::new().with("doc.xml", rule("numbr")).with("good.xml", rule("number"));
    scratch
        .run("xmlmin doc.xml --good good.xml -- grep -q numbr")
        .exits(0)
        .says("`...and numbr(x)` to `...and number(x)`");
}

#[test]
fn a_result_that_was_stopped_is_laid_out() {
    let scratch = Scratch::with_long_job("");
    scratch.write("doc.xml", scratch.read("doc.xml").replace("\n  ", "").replace('\n', "") + &" ".repeat(200));
    scratch.run("xmlmin doc.xml --max-tests 12 -- ./test").exits(0).says("Stopped by --max-tests");
    assert!(scratch.read("doc.min.xml").contains("\n  <item"));
}

#[test]
fn a_command_that_takes_the_folder_gets_no_further_argument() {
    let scratch = Scratch::new().with("data/a.xml", "<r><a/><needle/></r>").with("data/b.xml", "<r/>");
    let scratch = scratch.with_script("test", r#"[ $# = 1 ] && grep -rq '<needle' "$1""#);
    scratch.run("xmlmin data/a.xml --also data -o out -- ./test data").exits(0);
    assert_eq!(scratch.read("out/a.xml"), "<needle/>");
}

#[test]
fn a_first_run_that_never_ends_shows_what_it_printed() {
    let scratch = Scratch::with_haystack().with_script("test", "echo 'waiting for the lock'; sleep 600");
    scratch.run("xmlmin doc.xml --max-time 2 -- ./test").exits(1).says("waiting for the lock");
}
