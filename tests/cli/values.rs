//! Two processors are asked what they computed, and a checker keeps a case valid.

use crate::common::Scratch;

/// xsltproc on a copy of the stylesheet in which the first argument, a command of sed, has planted a bug.
const FAULTY: &str = r#"sed "$1" style.xsl >"$TMPDIR/faulty.xsl" && exec xsltproc "$TMPDIR/faulty.xsl" in.xml"#;
const REDUCE: &str = "xmlmin style.xsl --also in.xml -o out --json --against 'xsltproc style.xsl in.xml' -- ./faulty";

/// A stylesheet with `instructions` from line 53 on, among many that do not matter.
fn with_instructions(instructions: &str) -> Scratch {
    let filler: String = (0..50).map(|n| format!("<p><xsl:value-of select='concat(@id, {n})'/></p>\n")).collect();
    let stylesheet = format!(
        "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\n\
         <xsl:template match='part'><row>\n{filler}{instructions}</row></xsl:template></xsl:stylesheet>"
    );
    let source = "<parts><part id='a' size='big-red'/><part id='b' size='small-green'/></parts>";
    Scratch::new().with("style.xsl", stylesheet).with("in.xml", source).with_script("faulty", FAULTY)
}

#[test]
#[ignore = "needs xsltproc"]
fn the_expression_whose_value_differs_is_lifted_and_marked() {
    let scratch = with_instructions(
        "<xsl:variable name='size' select='string(@size)'/>\n<colour><xsl:value-of select=\"substring-after($size, '-')\"/></colour>",
    );
    let finished = scratch.run(&format!("{REDUCE} s/substring-after/substring-before/")).exits(0);
    let json = finished.says(r#"line 54) gives "big" where the reference has "red""#).json();
    assert_eq!((&json["trigger"]["line"], json["cause"].is_null()), (&54.into(), true));
    assert!(json["tests"].as_u64().unwrap() <= 30 && json["after"]["bytes"].as_u64().unwrap() <= 300, "{json}");
}

#[test]
#[ignore = "needs xsltproc"]
fn a_difference_in_a_value_that_never_reaches_the_output_is_passed_over() {
    let scratch = with_instructions(
        "<xsl:variable name='idle' select='floor(1.5)'/>\n<n><xsl:value-of select='floor(2.5 * string-length(@id))'/></n>",
    );
    let json = scratch.run(&format!("{REDUCE} s/floor/ceiling/")).exits(0).says("line 54) gives").json();
    assert_eq!(json["trigger"]["line"], 54);
}

#[test]
#[ignore = "needs xsltproc"]
fn the_expression_at_which_only_one_processor_fails_is_lifted() {
    let scratch = with_instructions("<n><xsl:value-of select='round(2.5)'/></n>");
    scratch.run(&format!("{REDUCE} s/round/unknown/")).exits(0).says("line 53) fails where the reference has");
}

#[test]
#[ignore = "needs xsltproc"]
fn the_instruction_that_writes_other_text_is_lifted_and_marked() {
    let scratch = with_instructions("<n>\n<xsl:number level='any' format='I'/></n>");
    let json = scratch.run(&format!("{REDUCE} s/=.I./=\\\"a\\\"/")).exits(0).says("line 54) gives \"a\"").json();
    assert_eq!(json["trigger"]["line"], 54);
}

#[test]
#[ignore = "needs xsltproc"]
fn two_versions_of_a_stylesheet_are_compared_on_valid_cases_only() {
    let version = |select: &str| {
        format!(
            "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
             <xsl:template match='n'><xsl:value-of select='{select}'/></xsl:template></xsl:stylesheet>"
        )
    };
    let scratch = Scratch::new().with("old.xsl", version("floor(.)")).with("new.xsl", version("ceiling(.)"));
    let scratch = scratch.with("doc.xml", "<order><buyer/><note/><n>1</n><n>2.5</n></order>");
    let line = "xmlmin doc.xml --xslt xsltproc --stylesheet new.xsl --against old.xsl --valid";
    scratch.run(&format!("{line} 'grep -q buyer'")).exits(0);
    assert_eq!(scratch.read("doc.min.xml").trim(), "<order><buyer/><n>2.5</n></order>");
    scratch.run(&format!("{line} 'grep -q seller'")).exits(1).says("--valid must accept the input");
}

#[test]
fn the_source_that_the_unchanged_stylesheet_needs_is_a_second_result() {
    let stylesheet = "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
                      <xsl:template match='/'><sum/><guard/></xsl:template></xsl:stylesheet>";
    let test = r#"grep -q '<sum' style.xsl && [ -f in.xml ] && { ! grep -q '<guard' style.xsl || grep -q '<table><cell' in.xml; } || exit 0
echo 'error: cannot convert "" to a number' >&2; exit 2"#;
    let scratch = Scratch::new().with("style.xsl", stylesheet).with("in.xml", "<table><cell/><note/></table>");
    let scratch = scratch.with_script("test", test);
    let json = scratch.run("xmlmin style.xsl --also in.xml -o out --json -- ./test").exits(0).json();
    assert_eq!(scratch.read(json["small_source"].as_str().unwrap()).trim(), "<table><cell/></table>");
    assert!(!scratch.read("out/style.xsl").contains("guard"));
    assert!(json["warnings"].to_string().contains("may have lost the code"), "{json}");
}

#[test]
fn a_crash_of_the_checker_is_not_told_as_one_of_the_program() {
    let scratch = Scratch::new().with("doc.xml", "<r><title/><a/><bug/></r>");
    let scratch = scratch.with_script("check", r#"grep -q '<title' "$1" || kill -SEGV $$"#);
    scratch.run("xmlmin doc.xml --valid ./check -- grep -q '<bug'").exits(0).never_says("Another crash");
    assert_eq!(scratch.read("doc.min.xml").trim(), "<r><title/><bug/></r>");
}
