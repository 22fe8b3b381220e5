//! `--xslt`.

use crate::common::Scratch;
use crate::support::{BRIEFLY, Bystander, counting, reproduce, stylesheet, with_stylesheet};

const UNDEFINED: &str = r#"<html><body><h1>Total</h1><xsl:value-of select="1 + $total"/></body></html>"#;

#[test]
fn each_processor_keeps_its_own_error_and_says_how_to_see_it() {
    for (processor, error) in [
        ("xsltproc", "Variable 'total' has not been declared"),
        ("xalan", "The variable 'total' is not defined"),
        ("saxon", "XPST0008: Variable total has not been declared"),
        ("jdk", "Variable or parameter 'total' is undefined"),
    ] {
        let scratch = with_stylesheet(UNDEFINED);
        let finished = scratch.run(&format!("xmlmin doc.xsl --xslt {processor} --jobs 2 --json")).exits(0).says(error);
        let result = scratch.read("doc.min.xsl");
        assert!(result.contains("$total") && !result.contains("spare") && !result.contains("h1"), "{result}");
        let shown = reproduce(&scratch, &finished).stdout;
        assert!(shown.contains(error), "{shown}");
        assert!(scratch.temporary_files().is_empty());
    }
}

#[test]
fn the_source_is_reduced_and_kept_whatever_the_files_are_called() {
    let body = r#"<xsl:if test="//b"><xsl:message terminate="yes">no b, please</xsl:message></xsl:if>"#;
    for processor in ["xsltproc", "xalan", "saxon", "jdk"] {
        let scratch =
            Scratch::new().with("my style.xsl", stylesheet(body)).with("in+é.xml", "<r><a/><b c='1'/>text</r>");
        let line = format!("xmlmin 'my style.xsl' --xslt {processor} --source in+é.xml -o out --json");
        let finished = scratch.run(&line).exits(0);
        assert_eq!(scratch.names("out"), ["in+é.xml", "my style.xsl"]);
        assert!(!scratch.read("out/in+é.xml").contains("text"));
        let shown = reproduce(&scratch, &finished).stdout;
        assert!(shown.contains("no b, please") || shown.to_lowercase().contains("terminat"), "{shown}");
    }
}

#[test]
fn an_error_counts_at_exit_0_and_a_message_does_not() {
    with_stylesheet("<xsl:unheard-of/>")
        .run(&format!("xmlmin doc.xsl --xslt xsltproc {BRIEFLY}"))
        .exits(0)
        .says("unknown xsl:unheard-of");
    for processor in ["xsltproc", "xalan", "saxon", "jdk"] {
        with_stylesheet("<xsl:message>Error: this is only a remark</xsl:message>")
            .run(&format!("xmlmin doc.xsl --xslt {processor}"))
            .exits(1)
            .says("did not show a failure");
    }
}

#[test]
fn conditions_apply_to_what_a_processor_prints() {
    let scratch = with_stylesheet("<a><b>one</b><c><xsl:value-of select='6 * 7'/></c></a>");
    scratch.run("xmlmin doc.xsl --xslt xsltproc --match 42 --exit-code 0").exits(0);
    let result = scratch.read("doc.min.xsl");
    assert!(result.contains("value-of") && !result.contains("one"), "{result}");
}

#[test]
fn a_missing_processor_gets_a_line_on_installing_it() {
    let scratch = with_stylesheet(UNDEFINED);
    for (processor, advice) in
        [("xsltproc", "apt install xsltproc"), ("xalan", "apt install xalan"), ("jdk", "apt install default-jdk")]
    {
        let line = format!("x=$(command -v xmlmin); PATH=/nowhere JAVA_HOME= $x doc.xsl --xslt {processor}");
        assert_eq!(scratch.run(&line).exits(2).says(advice).stderr.lines().count(), 1);
    }
    scratch.run("xmlmin doc.xsl --xslt saxon --xslt-path .").exits(2).says("neither Saxon's jar nor a folder with it");
    scratch.run("xmlmin doc.xsl --xslt saxon --xslt-path doc.xsl").exits(2).says("net.sf.saxon.Transform");
    scratch.run("xmlmin doc.xsl --xslt xalan -- true").exits(2).says("cannot be used with");
    scratch.run("xmlmin doc.xsl --source doc.xsl -- true").exits(2).says("--xslt");
}

fn starts_of_runner(scratch: &Scratch) -> usize {
    scratch.log().iter().filter(|words| words.ends_with("Runner jdk")).count()
}

#[test]
fn one_jvm_serves_the_search_and_another_confirms_it() {
    let scratch = with_stylesheet(UNDEFINED).with_script("counted", &counting("java"));
    let json =
        scratch.run("xmlmin doc.xsl --xslt jdk --xslt-path counted --jobs 1 --skip cause --json").exits(0).json();
    assert!(json["tests"].as_u64().unwrap() > 5);
    assert_eq!(starts_of_runner(&scratch), 2);
    scratch.run("xmlmin doc.xsl --xslt jdk --xslt-path counted --cold --max-tests 2").exits(0);
    assert_eq!(starts_of_runner(&scratch), 4);
}

#[test]
fn a_jvm_that_hangs_is_replaced() {
    let endless = r#"<xsl:for-each select="//a"><xsl:for-each select="//a"><xsl:for-each select="//a">
        <xsl:if test="count(//a[count(//a) = 0]) = 1">!</xsl:if></xsl:for-each></xsl:for-each></xsl:for-each>"#;
    let scratch = with_stylesheet(endless).with("in.xml", format!("<r>{}</r>", "<a/>".repeat(300)));
    let scratch = scratch.with_script("counted", &counting("java"));
    let line = "xmlmin doc.xsl --xslt jdk --xslt-path counted --source in.xml --timeout 0.5 --max-tests 3 --json";
    let json = scratch.run(line).exits(0).says("Keeping a hang").json();
    assert_eq!((&json["runs"]["fails"], &json["runs"]["passes"]), (&2.into(), &1.into()));
    assert_eq!(starts_of_runner(&scratch), 3);
}

#[test]
fn the_jdk_takes_large_expressions() {
    let sum = vec!["(1 + 1)"; 80].join(" + ");
    with_stylesheet(&format!("<xsl:value-of select='{sum}'/>"))
        .run(&format!("xmlmin doc.xsl --xslt jdk --match '>160$' {BRIEFLY}"))
        .exits(0);
}

#[test]
fn processors_stay_offline() {
    let bystander = Bystander::new();
    let scratch = with_stylesheet(&bystander.fill("<xsl:copy-of select=\"document('http://127.0.0.1:TCP_PORT/a')\"/>"));
    for (processor, refusal) in [("xsltproc", "network"), ("saxon", "offline"), ("jdk", "offline")] {
        scratch.run(&format!("xmlmin doc.xsl --xslt {processor} --match {refusal} {BRIEFLY}")).exits(0);
    }
    assert!(!bystander.was_reached());
}

#[test]
fn further_result_documents_stay_in_the_folder_of_the_run() {
    let scratch = Scratch::new();
    let write = |path: &str| {
        let text = stylesheet(&format!("<e:document href='{path}'><b/></e:document>"));
        let exsl = r#"xmlns:e="http://exslt.org/common" extension-element-prefixes="e" version="#;
        scratch.write("doc.xsl", text.replace("version=", exsl));
    };
    write("parts/one.xml");
    scratch.run("xmlmin doc.xsl --xslt xsltproc").exits(1).says("exit code 0");
    write(&scratch.path("two.xml").to_string_lossy());
    scratch
        .run(&format!("xmlmin doc.xsl --xslt xsltproc -o - {BRIEFLY}"))
        .exits(1)
        .says("refused to let the stylesheet write");
    scratch.write("doc.xsl", stylesheet("<xsl:result-document href='three.xml'><b/></xsl:result-document>"));
    scratch.run("xmlmin doc.xsl --xslt saxon").exits(1).says("exit code 0");
    assert_eq!(scratch.names(""), ["doc.xsl"]);
}
