//! `--against`.

use crate::common::Scratch;
use crate::support::{BRIEFLY, counting, with_stylesheet};

/// Xalan-C prints all the digits of this sum, and xsltproc rounds it.
const SUM: &str = r#"<page><title>Sums</title><cell width="{0.1 + 0.2}" id="{generate-id()}">x</cell></page>"#;

#[test]
fn a_crash_shrinks_to_a_stylesheet_that_the_reference_accepts() {
    let scratch = Scratch::new().with_copy_of("xsl-samples");
    scratch.run("xmlmin audit.xsl --xslt xalan --against xsltproc --source audit.xml -o out").exits(0).says("SIGABRT");
    assert_eq!(scratch.names("out"), ["audit.xml", "audit.xsl"]);
    assert!(scratch.read("out/audit.xsl").len() + scratch.read("out/audit.xml").len() <= 700);
    scratch.run("Xalan out/audit.xml out/audit.xsl; exit $?").exits(134);
    assert_eq!(scratch.run("xsltproc out/audit.xsl out/audit.xml").exits(0).stderr, "");
}

#[test]
fn where_both_succeed_their_difference_is_kept() {
    let scratch = with_stylesheet(SUM);
    scratch
        .run("xmlmin doc.xsl --xslt xalan --against xsltproc -j 2")
        .exits(0)
        .says("another number in attribute 'width'");
    let result = scratch.read("doc.min.xsl");
    assert!(result.contains("width=") && !result.contains("title") && !result.contains("generate-id"), "{result}");
}

#[test]
fn a_resumed_reduction_still_compares() {
    let (scratch, line) = (with_stylesheet(SUM), "xmlmin doc.xsl --xslt xalan --against xsltproc");
    scratch.run(&format!("{line} --max-tests 4")).exits(0);
    scratch.run(&format!("{line} --resume")).exits(0);
    assert!(!scratch.read("doc.min.xsl").contains("title"));
    scratch.run("xmlmin doc.xsl --xslt xalan --against jdk --max-tests 0 --resume").exits(2);
}

#[test]
fn processors_that_agree_in_meaning_do_not_differ() {
    let xml = r#"<a xmlns:p="urn:p" z="1" p:y="'" id="{generate-id(*)}" to="{generate-id(*)}"><b/>é &lt;</a>"#;
    let html =
        r#"<html><head><title>é</title></head><body><a href="a b">x</a><br/><input checked="checked"/></body></html>"#;
    for body in [xml, html] {
        for processor in ["xalan", "saxon", "jdk"] {
            with_stylesheet(body)
                .run(&format!("xmlmin doc.xsl --xslt {processor} --against xsltproc"))
                .exits(1)
                .says("xsltproc gives the same output");
        }
    }
}

#[test]
fn the_processor_s_name_is_no_difference() {
    let body = r#"<a v="{system-property('xsl:version')}"><xsl:value-of select="system-property('xsl:vendor')"/></a>"#;
    for processor in ["xalan", "saxon", "jdk"] {
        let line = format!("xmlmin doc.xsl --xslt {processor} --against xsltproc --max-tests 1");
        with_stylesheet(body).run(&line).exits(1).says("gives the same output");
    }
}

#[test]
fn output_that_does_not_parse_is_a_difference_of_its_own() {
    let scratch = Scratch::new().with("doc.xml", "<r><a>1</a><b x='1'/><c>2</c></r>");
    let scratch = scratch.with_script("new", r#"sed 's/<b/<p:b/; s/2/3/' "$1""#);
    scratch
        .run("xmlmin doc.xml --against cat -- ./new")
        .exits(0)
        .says("not well-formed: an unknown namespace prefix 'p'");
    assert_eq!(scratch.read("doc.min.xml").trim(), "<b/>");
}

#[test]
fn a_command_fails_on_the_new_version_and_works_on_the_old() {
    let scratch = Scratch::new()
        .with("doc.xml", "<r><header/><a/><b><bad/></b></r>")
        .with_script("new", "! grep -q '<bad' \"$1\" || { echo 'error: bad' >&2; exit 3; }")
        .with_script("old one", "echo >>\"$LOG\"; grep -q '<header' \"$2\" || echo 'error: no header' >&2");
    let json =
        scratch.run(r#"xmlmin doc.xml --against "'./old one' --strict" --no-pretty --json -- ./new"#).exits(0).json();
    assert_eq!(scratch.read("doc.min.xml"), "<r><header/><bad/></r>");
    let runs = |outcome: &str| json["runs"][outcome].as_u64().unwrap() as usize;
    assert_eq!(scratch.log().len(), runs("fails") + runs("fails_otherwise"), "the reference runs only when it matters");
}

#[test]
fn the_reference_must_not_print_what_is_matched() {
    let scratch = with_stylesheet(SUM).with_script("counted", &counting("xsltproc"));
    let line = format!("xmlmin doc.xsl --xslt xalan --against xsltproc --against-path counted {BRIEFLY} --match");
    scratch.run(&format!("{line} 0.3000")).exits(0);
    assert_eq!(scratch.log().len(), 1);
    scratch.run(&format!("{line} Sums")).exits(1).says("xsltproc gives output that matches /Sums/");
}

#[test]
fn a_reference_that_rejects_the_input_or_cannot_start_is_explained() {
    let scratch = with_stylesheet("<xsl:value-of select='$none'/>");
    scratch.run("xmlmin doc.xsl --xslt xsltproc --against xalan").exits(1).says("the reference must accept the input");
    scratch.run("xmlmin doc.xsl --xslt xsltproc --against xaln").exits(2).says("--against: cannot start xaln");
    scratch.run("xmlmin doc.xsl --xslt xsltproc --against \"a 'b\"").exits(2).says("unclosed quote");
    assert_eq!(scratch.names(""), ["doc.xsl"]);
}
