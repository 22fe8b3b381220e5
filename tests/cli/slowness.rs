//! `--slow`, against a program whose CPU time follows from its input alone.

use crate::common::Scratch;

/// Works without end if `condition` holds of the document's `text`, and otherwise exits at once.
fn with_program(document: &str, condition: &str) -> Scratch {
    let test = format!("text=$(cat \"$1\")\nif {condition}; then while :; do :; done; fi");
    Scratch::new().with("doc.xml", document).with_script("test", &test)
}

#[test]
fn many_records_become_one_that_is_repeated() {
    let records: String = (100..400).map(|n| format!("<row id=\"{n}\"><cell>{n}</cell><note/></row>\n")).collect();
    let scratch =
        with_program(&format!("<t>{records}</t>"), r#"[ "$(echo "$text" | grep -o '<cell' | wc -l)" -ge 200 ]"#);
    let finished = scratch.run("xmlmin doc.xml --slow 0.2 --json --report bug.md -- ./test").exits(0);
    assert!(finished.json()["tests"].as_u64().unwrap() < 50, "{finished:?}");
    finished.says(r#"<xmlmin-repeat times="300">"#).says("as many times");
    let result = scratch.read("doc.min.xml");
    assert_eq!(result.matches("<cell/>").count(), 300, "{result}");
    assert!(!result.contains("xmlmin") && !result.contains("row") && scratch.read("bug.md").contains("as many times"));
    assert!(scratch.read("doc.xml").contains(&records));
}

#[test]
fn a_ratio_is_kept_against_a_reference_that_accepts_the_case() {
    let scratch = with_program("<r><a/><b><needle/></b><valid/></r>", r#"echo "$text" | grep -q '<needle'"#);
    scratch.run("xmlmin doc.xml --slow 3x --against 'grep -q <valid' -- ./test").exits(0).says("too much CPU time");
    let result = scratch.read("doc.min.xml");
    assert!(result.contains("<needle/>") && result.contains("<valid") && !result.contains("<a"), "{result}");
}

#[test]
fn waiting_is_not_slowness_and_mistakes_are_named() {
    let scratch = Scratch::with_haystack();
    scratch.run("xmlmin doc.xml --slow 0.3 -- sh -c 'sleep 0.6'").exits(1).says("the input is not slow");
    scratch.run("xmlmin doc.xml --slow 10x -- true").exits(2).says("--against");
    scratch.run("xmlmin doc.xml --slow 0x -- true").exits(2).says("expected a ratio");
    scratch.run("xmlmin doc.xml --slow 1 --hang -- true").exits(2).says("--slow cannot be used with another condition");
}

#[test]
#[ignore = "needs a JDK"]
fn starting_a_jvm_does_not_count() {
    let stylesheet = r#"<a xsl:version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>"#;
    let scratch = Scratch::new().with("doc.xsl", stylesheet);
    scratch.run("xmlmin doc.xsl --xslt saxon --slow 0.6").exits(1).says("the input is not slow");
    let work = r#"b="{sum(for $i in 1 to 100000, $j in 1 to 100000 return ($i * $j) mod 7)}"/>"#;
    scratch.write("doc.xsl", stylesheet.replace("/>", &format!(" {work}")));
    scratch.run("xmlmin doc.xsl --xslt saxon --slow 0.6 --max-tests 3").exits(0).says("too much CPU time");
}
