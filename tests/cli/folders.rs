//! Several files, reduced together into a folder.

use crate::common::Scratch;

fn stylesheet(body: &str) -> String {
    format!(r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{body}</xsl:stylesheet>"#)
}

fn project() -> Scratch {
    let main =
        r#"<xsl:include href="../lib/spare.xsl"/><xsl:include href="../lib/stop.xsl"/><xsl:output method="text"/>"#;
    let stop = r#"<xsl:template match="/">text<xsl:message terminate="yes">boom</xsl:message></xsl:template>"#;
    Scratch::new()
        .with("project/style/doc.xsl", stylesheet(main))
        .with("project/lib/spare.xsl", stylesheet(r#"<xsl:template name="spare"/>"#))
        .with("project/lib/stop.xsl", stylesheet(stop))
        .with("in.xml", "<in/>")
}

const TEST: &str = "--exit-code 10 --match ^boom -- xsltproc project/style/doc.xsl in.xml";

#[test]
#[ignore = "needs xsltproc"]
fn the_folder_holds_only_the_files_that_are_needed() {
    for flags in ["--follow", "--also project/lib", "--also project/lib/spare.xsl --also project/lib/stop.xsl"] {
        let scratch = project();
        let json =
            scratch.run(&format!("xmlmin project/style/doc.xsl --json --skip inline {flags} {TEST}")).exits(0).json();
        assert_eq!((&json["before"]["files"], &json["after"]["files"]), (&3.into(), &2.into()));
        let files = scratch.run("cd project/style/doc.min && find . -type f | sort").stdout;
        assert_eq!(files, "./lib/stop.xsl\n./style/doc.xsl\n");
        scratch.run(json["reproduce"].as_str().unwrap()).says("boom");
    }
}

#[test]
fn the_original_cannot_stand_in_for_a_dropped_file() {
    let test = r#"grep -q '<needle' "$(dirname "$1")/data/b.xml""#;
    let scratch =
        Scratch::new().with("a.xml", "<a/>").with("data/b.xml", "<r><needle/></r>").with("data/c.xml", "<c/>");
    let scratch = scratch.with_script("test", &format!("grep -q '<main' \"$1\" && {test}")).with("a.xml", "<main/>");
    scratch.run("xmlmin a.xml --also data -o out -- ./test").exits(0);
    assert_eq!(scratch.names("out/data"), ["b.xml"]);
    assert_eq!(scratch.read("out/data/b.xml"), "<needle/>");
}

#[test]
#[ignore = "needs xsltproc"]
fn files_that_were_not_reduced_are_named() {
    let finished = project().run(&format!("xmlmin project/style/doc.xsl --json {TEST}")).exits(0).says("--follow");
    assert_eq!(finished.json()["depends_on"], serde_json::json!(["project/lib/stop.xsl"]));
}

#[test]
#[ignore = "needs xsltproc"]
fn an_output_that_holds_the_users_files_is_refused() {
    let scratch = project().with("notes/todo.txt", "mine");
    let run = |output: &str| scratch.run(&format!("xmlmin project/style/doc.xsl --follow -o {output} {TEST}"));
    run("project").exits(2).says("holds the input");
    run("notes").exits(2).says("holds todo.txt, which xmlmin did not write");
    run("in.xml").exits(2).says("is a file");
    run("-").exits(2).says("several files");
    run("out").exits(0);
    run("out").exits(0).says("Moved the existing out to out.1");
    scratch.write("out/mine.txt", "mine");
    run("out").exits(2).says("holds mine.txt");
    assert_eq!([scratch.read("notes/todo.txt"), scratch.read("out/mine.txt")], ["mine"; 2]);
}

#[test]
fn earlier_results_in_a_folder_are_not_taken_for_inputs() {
    let scratch = Scratch::with_haystack().with("other.xml", "<other/>");
    for _ in 0..3 {
        let finished = scratch.run("xmlmin doc.xml --also . --report bug.md --json -- grep -q '<needle'").exits(0);
        assert_eq!(finished.json()["before"]["files"], 2);
    }
}

#[test]
#[ignore = "needs xsltproc"]
fn a_linked_folder_keeps_its_name_in_the_output() {
    for flags in ["--follow", "--also project/lib"] {
        let scratch = project();
        scratch.run("mv project/lib elsewhere && ln -s ../elsewhere project/lib").exits(0);
        scratch
            .run(&format!("xmlmin project/style/doc.xsl -o out --skip inline {flags} {TEST}"))
            .exits(0)
            .never_says("Warning");
        assert_eq!(scratch.names("out/lib"), ["stop.xsl"]);
        assert!(
            scratch.read("elsewhere/stop.xsl").contains("text") && !scratch.read("out/lib/stop.xsl").contains("text")
        );
        scratch.run("xsltproc out/style/doc.xsl in.xml").says("boom");
    }
}

#[test]
fn a_folder_that_does_not_fail_by_itself_gets_a_warning() {
    let test = r#"echo >>"$LOG"; grep -q '<needle' "$1" && [ -e "$(dirname "$1")/secret" ]"#;
    let scratch = Scratch::with_haystack().with("other.xml", "<other/>").with("secret", "").with_script("test", test);
    let finished = scratch.run("xmlmin doc.xml --also other.xml --json -- ./test").exits(0).says("but not in doc.min/");
    assert_eq!(finished.json()["tests"], scratch.log().len());
    scratch.run("xmlmin doc.xml --also secret -- ./test").exits(0).never_says("Warning");
}

#[test]
fn a_command_may_name_the_folder() {
    for folder in ["site", "$PWD/site"] {
        let scratch = Scratch::new().with("site/index.xml", "<main/>").with("site/more.xml", "<r><a/><needle/></r>");
        let scratch = scratch.with_script("test", r#"grep -rq '<needle' "$1""#);
        let json =
            scratch.run(&format!("xmlmin site/index.xml --also site -o out --json -- ./test {folder}")).exits(0).json();
        assert_eq!(scratch.read("out/more.xml"), "<needle/>");
        assert_eq!(json["reproduce"], "./test out/.");
    }
}
