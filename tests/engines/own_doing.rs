//! What xmlmin itself does to a run is never the failure that it keeps.

use crate::common::Scratch;
use crate::support::{BRIEFLY, Bystander, stylesheet, with_stylesheet};

#[test]
fn a_failure_that_comes_from_the_refused_network_is_not_kept() {
    let bystander = Bystander::new();
    let import = bystander.fill(r#"<xsl:import href="http://127.0.0.1:TCP_PORT/base.xsl"/><xsl:template match="/">"#);
    let scratch = Scratch::new().with("doc.xsl", stylesheet("<p/>").replace(r#"<xsl:template match="/">"#, &import));
    let browser = Some("--browser chromium");
    for engine in ["--xslt xsltproc", "--xslt saxon", "--xslt jdk"].into_iter().chain(browser) {
        let finished = scratch.run(&format!("xmlmin doc.xsl {engine}")).exits(1);
        finished.says("only because xmlmin refused to fetch http://127.0.0.1:").never_says("Keeping");
    }
    assert!(!bystander.was_reached());
}

#[test]
fn a_refused_dtd_does_not_hide_the_failure() {
    let source = Bystander::new().fill(r#"<!DOCTYPE a SYSTEM "http://127.0.0.1:TCP_PORT/a.dtd"><a/>"#);
    let scratch = with_stylesheet(r#"<xsl:value-of select="$absent"/>"#).with("in.xml", source);
    let finished = scratch.run(&format!("xmlmin doc.xsl --source in.xml --xslt xsltproc {BRIEFLY}")).exits(0);
    finished.says("Variable 'absent'").says("Warning: xmlmin refused to fetch");
}

#[test]
fn the_names_of_the_users_folders_do_not_change_the_failure() {
    for folder in ["bug#1", "why?", "50%25"] {
        let main = stylesheet("<p/>")
            .replace(r#"<xsl:template match="/"><p/></xsl:template>"#, r#"<xsl:include href="part.xsl"/>"#);
        let scratch = Scratch::new()
            .with(format!("{folder}/doc.xsl"), main)
            .with(format!("{folder}/part.xsl"), stylesheet(r#"<xsl:value-of select="$absent"/>"#))
            .with(format!("{folder}/in.xml"), "<a/>");
        for test in ["--xslt xsltproc", "--xslt xalan", "--xslt saxon", "-- xsltproc doc.xsl in.xml"] {
            let finished = scratch.run(&format!("cd '{folder}' && xmlmin doc.xsl --follow {BRIEFLY} {test}")).exits(0);
            assert!(
                finished.stderr.lines().any(|line| line.starts_with("Keeping") && line.contains("absent")),
                "{finished:?}"
            );
        }
    }
}

#[test]
fn the_text_of_a_terminating_message_is_kept_in_each_processor() {
    let messages = r#"<xsl:if test="doc"><xsl:message terminate="yes">no price</xsl:message></xsl:if>
        <xsl:message terminate="yes">no title</xsl:message>"#;
    for processor in ["xsltproc", "xalan", "saxon", "jdk"] {
        let finished = with_stylesheet(messages).run(&format!("xmlmin doc.xsl --xslt {processor} -o -")).exits(0);
        assert!(finished.stdout.contains("no price"), "{finished:?}");
    }
}

#[test]
fn a_sanitizers_report_on_a_processor_is_a_failure_even_at_exit_0() {
    let build = "grep -qs number \"$@\" && echo 'numbers.c:7:3: runtime error: division by zero' >&2\nexit 0";
    let scratch = with_stylesheet("<p/><xsl:number/>").with_script("build", &build.replace("\"$@\"", "-- \"$@\""));
    let finished = scratch.run("xmlmin doc.xsl --xslt xsltproc --xslt-path build -o -").exits(0).says("in numbers.c:7");
    assert!(finished.stdout.contains("<xsl:number") && !finished.stdout.contains("<p"), "{finished:?}");
}

#[test]
fn a_processor_writes_no_real_file_and_reaches_no_server_in_any_sandbox() {
    let bystander = Bystander::new();
    let redirect =
        r#"<r:write xmlns:r="http://xml.apache.org/xalan/redirect" xsl:extension-element-prefixes="r" file="REAL"/>"#;
    let document = r#"<xsl:result-document href="file://REAL"><a/></xsl:result-document>"#;
    let import = bystander.fill(r#"<xsl:import href="http://127.0.0.1:TCP_PORT/base.xsl"/><xsl:template match="/">"#);
    for sandbox in ["landlock", "overlay"] {
        let scratch = Scratch::new().with("site/index.html", "published");
        for (processor, body) in [("saxon", document), ("jdk", redirect)] {
            let body = body.replace("REAL", &scratch.path("site/index.html").to_string_lossy());
            scratch.write("doc.xsl", stylesheet(&body));
            let finished = scratch.run(&format!("xmlmin doc.xsl --xslt {processor} --sandbox {sandbox}")).exits(1);
            finished.says("only because xmlmin refused to let the stylesheet write");
            assert_eq!(scratch.read("site/index.html"), "published");
        }
        scratch.write("doc.xsl", stylesheet("<p/>").replace(r#"<xsl:template match="/">"#, &import));
        scratch.run(&format!("xmlmin doc.xsl --xslt xalan --sandbox {sandbox}")).exits(1).says("refused to fetch");
    }
    assert!(!bystander.was_reached());
}
