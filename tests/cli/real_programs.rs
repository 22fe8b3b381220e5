//! The main job, with no script and no condition.

use crate::common::Scratch;

fn size_without_space(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

#[test]
fn finds_the_needle() {
    let scratch = Scratch::with_haystack();
    let finished = scratch.run("xmlmin doc.xml -- grep -q '<needle'").exits(0).says("37 → 9 bytes");
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
    assert!(finished.stderr.ends_with(": doc.min.xml\n") && finished.stdout.is_empty(), "{finished:?}");
    assert_eq!(scratch.names("."), ["doc.min.xml", "doc.xml"]);
    assert_eq!(scratch.temporary_files(), [""; 0]);
}

#[test]
#[ignore = "needs Xalan"]
fn keeps_an_abort_of_xalan() {
    let scratch = Scratch::new().with_copy_of("xsl-samples");
    let finished = scratch.run("xmlmin audit.xsl --json -- Xalan audit.xml audit.xsl").exits(0).never_says("Warning");
    let json = finished.says("Keeping SIGABRT with \"*** buffer overflow detected").json();
    assert_eq!(json["reproduce"], "Xalan audit.xml audit.min.xsl");
    scratch.run("Xalan audit.xml audit.min.xsl; exit $?").exits(134).says("buffer overflow detected");
    assert!(size_without_space(&scratch.read("audit.min.xsl")) < 1000);
}

#[test]
#[ignore = "needs xmllint"]
fn keeps_the_same_complaint_of_xmllint() {
    let scratch = Scratch::new().with_copy_of("fixtures");
    scratch.run("xmlmin catalog.xml -- xmllint --valid --noout").exits(0);
    let complaint = scratch.run("xmllint --valid --noout catalog.min.xml").stderr;
    assert!(complaint.lines().next().unwrap().contains("already defined"), "{complaint}");
    assert!(size_without_space(&scratch.read("catalog.min.xml")) < 1000);
}

#[test]
#[ignore = "needs xsltproc"]
fn keeps_the_name_in_an_error_of_xsltproc() {
    let stylesheet = r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
      <xsl:variable name="known" select="1"/>
      <xsl:template match="/">
        <p><xsl:value-of select="$known"/></p>
        <p>Total: <xsl:value-of select="count(//item) + $missing"/></p>
      </xsl:template>
    </xsl:stylesheet>"#;
    let scratch = Scratch::new().with("doc.xsl", stylesheet).with("in.xml", "<list><item/></list>");
    scratch.run("xmlmin doc.xsl -- xsltproc doc.xsl in.xml").exits(0);
    scratch.run("xsltproc doc.min.xsl in.xml").says("Variable 'missing' has not been declared");
    assert!(!scratch.read("doc.min.xsl").contains("known"));
}

#[test]
fn the_search_flags_reach_the_search() {
    let scratch = Scratch::with_haystack();
    let result =
        |flags: &str| scratch.run(&format!("xmlmin doc.xml -o - {flags} -- grep -q '<needle'")).exits(0).stdout;
    assert_eq!(result("--algorithm ddmin-chars"), "<needle");
    assert_eq!(result("--algorithm hdd --without cache,hide"), "<r><b><needle/></b></r>");
    assert_eq!(result("--skip hoist"), "<r><b><needle/></b></r>");
    assert!(result("--keep a").contains("<a x=\"1\"/>"));
    assert_eq!(result("--thorough --jobs 3 --repeat 2"), "<needle/>");
}

#[test]
fn the_format_flag_outweighs_the_extension() {
    let scratch = Scratch::new().with("page.xml", "<p>One<P>Two <BLINK>three</blink>");
    assert_eq!(
        scratch.run("xmlmin page.xml --format html -o - -- grep -q '<BLINK'").exits(0).stdout,
        "<BLINK></blink>"
    );
}

#[test]
fn the_result_is_laid_out_only_if_the_test_agrees() {
    let item = format!("<{}/>", "long".repeat(12));
    let document = format!("<r>{}</r>", item.repeat(3));
    let scratch = Scratch::new().with("doc.xml", format!("{document}<!-- This makes room for the layout. -->"));
    let result = |rest: &str| scratch.run(&format!("xmlmin doc.xml -o - {rest}")).exits(0).stdout;
    let counts = format!("-- sh -c '[ $(grep -o \"{item}\" doc.xml | wc -l) = 3 ]'");
    assert_eq!(result(&counts).lines().count(), 5);
    assert_eq!(result(&format!("--no-pretty {counts}")), document);
    assert_eq!(result(&format!("-- grep -q '{}'", item.repeat(3))), document);
}
