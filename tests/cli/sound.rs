//! A result has the user's fault and no other, and its trigger is marked.

use serde_json::json;

use crate::common::Scratch;

/// Fails on a bug, and also complains of a document with no title.
const CHECKER: &str = r#"grep -q '<bug' "$1" && echo 'error: met a bug' >&2
grep -q '<title' "$1" || echo 'error: no title' >&2
grep -q '<bug' "$1" && exit 3; exit 0"#;

fn with(document: &str, test: &str) -> Scratch {
    Scratch::new().with("doc.xml", document).with_script("test", test)
}

#[test]
fn a_result_has_no_error_that_the_input_lacked_unless_a_condition_lets_it_in() {
    let scratch = with("<r><title/><a/><bug/></r>", CHECKER);
    assert_eq!(scratch.run("xmlmin doc.xml --json -- ./test").exits(0).json()["warnings"], json!([]));
    assert_eq!(scratch.read("doc.min.xml").trim(), "<r><title/><bug/></r>");
    let stated = scratch.run("xmlmin doc.xml --match 'met a bug' -o stated.xml -- ./test").exits(0);
    stated.says(r#"errors that the input did not have: "error: no title""#);
    assert_eq!(scratch.read("stated.xml").trim(), "<bug/>");
}

#[test]
fn a_result_that_would_stay_large_is_cut_and_its_new_errors_are_listed() {
    let test = CHECKER.replace(r#"grep -q '<title' "$1""#, r#"[ "$(wc -c <"$1")" -gt 3000 ]"#);
    let scratch = with(&format!("<r><bug/><a>{}</a></r>", "word ".repeat(700)), &test);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).says("errors that the input did not have");
    assert_eq!(scratch.read("doc.min.xml").trim(), "<bug/>");
}

#[test]
fn a_trigger_is_marked_though_the_original_has_a_second_bug() {
    let test = r#"grep -q '0,6' "$1" && { echo "error: '0,6' is no number" >&2; exit 1; }
grep -q middle "$1" && { echo 'error: unknown alignment' >&2; exit 1; }; exit 0"#;
    let scratch = with("<chart>\n <stop at='0.1'/>\n <stop at='0,6'/>\n <label align='middle'/>\n</chart>", test);
    let finished = scratch.run("xmlmin doc.xml --json --report bug.md -- ./test").exits(0);
    let finished = finished.says("3 | <stop at='0,6'/>\n  |       ^^^^^^^^ without this, the result passes");
    let json = finished.says("then has another failure: `error: unknown alignment`").never_says("original pass").json();
    assert_eq!(
        json["trigger"],
        json!({"file": "doc.xml", "line": 3, "column": 8, "text": "at='0,6'", "replacement": ""})
    );
    assert!(json["cause"].is_null());
    assert!(!scratch.read("bug.md").contains("causes"));
}

#[test]
fn an_exit_code_for_a_mere_warning_does_not_hide_the_cause() {
    let test =
        r#"echo 'Warning: no DOCTYPE' >&2; grep -q '<bug' "$1" && { echo 'error: met a bug' >&2; exit 2; }; exit 1"#;
    let json = with("<r>\n<a/>\n<bug/>\n<bug/>\n</r>", test).run("xmlmin doc.xml --json -- ./test").exits(0).json();
    assert_eq!(json["cause"]["edits"], json!([{"file": "doc.xml", "line": 3}, {"file": "doc.xml", "line": 4}]));
}

#[test]
fn the_empty_document_is_one_of_the_inputs_kind() {
    let test = r#"grep -q '<x/>\|<guide' "$1" && { echo 'error: unknown element' >&2; exit 1; }; exit 0"#;
    let root = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9""#;
    let scratch = with(&format!(r#"{root} id="a" width="9"><g><guide/></g><rect/></svg>"#), test);
    scratch.run("xmlmin doc.xml -- ./test").exits(0);
    assert_eq!(scratch.read("doc.min.xml").replace(['\n'], ""), format!("{root}>  <guide/></svg>"));
}

#[test]
fn a_root_that_is_the_bug_is_the_result() {
    let scratch =
        with("<odd><a/></odd>", r#"grep -q '<odd' "$1" && { echo 'error: unknown root' >&2; exit 1; }; exit 0"#);
    scratch.run("xmlmin doc.xml -- ./test").exits(0);
    assert_eq!(scratch.read("doc.min.xml").trim(), "<odd/>");
}

#[test]
fn a_report_does_not_ask_for_a_file_that_the_command_writes() {
    let scratch =
        with("<r><a/><bug/></r>", r#"echo new >"$2"; grep -q '<bug' "$1""#).with("out.txt", "old").with("data", "");
    scratch.run("xmlmin doc.xml --report bug.md -- ./test doc.xml out.txt data").exits(0);
    assert!(scratch.read("bug.md").contains("not reduced: `data`, `test`."), "{}", scratch.read("bug.md"));
}

#[test]
fn a_twin_has_no_failure_but_that_of_the_good_version() {
    let test = r#"grep -q 'kg' "$1" && { echo 'error: no weight' >&2; exit 1; }
grep -q '<name' "$1" || { echo 'error: no name' >&2; exit 1; }
echo 'error: not signed' >&2; exit 1"#;
    let document = "<order><item unit='kg'><name/><note/></item></order>";
    let scratch = with(document, test).with("good.xml", document.replace("kg", "pc"));
    scratch.run("xmlmin doc.xml --good good.xml -- ./test").exits(0).never_says("passes").never_says("original pass");
    scratch.run("./test doc.min.good.xml").says("not signed");
}

#[test]
#[ignore = "needs xmllint"]
fn a_document_under_a_dtd_ends_with_its_one_error() {
    let scratch = Scratch::new().with_copy_of("fixtures");
    let json = scratch.run("xmlmin catalog.xml --json -- xmllint --valid --noout").exits(0).json();
    assert!(json["tests"].as_u64().unwrap() <= 70 && json["after"]["bytes"].as_u64().unwrap() <= 300, "{json}");
    let said = scratch.run("xmllint --valid --noout catalog.min.xml 2>&1").stdout;
    assert_eq!(said.matches("error :").count(), 1, "{said}");
}

#[test]
fn a_line_marked_as_an_error_is_kept_and_not_the_count_of_errors() {
    let test = r#"grep -q '<id' "$1" || echo 'E: 1: id-missing'; grep -q '<shot' "$1" && echo 'E: 9: no-media'
grep -q '<shot' "$1" || ! grep -q '<id' "$1" || exit 0; echo 'Validation failed: errors: 1, warnings: 0'; exit 3"#;
    let scratch = with("<app><id/><name/><shot/></app>", test);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).says("no-media");
    assert_eq!(scratch.read("doc.min.xml").trim(), "<app><id/><shot/></app>");
}
