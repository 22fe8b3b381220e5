//! Parameters, fixed stylesheets, catalogs, and the choice of a Saxon.

use serde_json::json;

use crate::common::Scratch;
use crate::support::{BRIEFLY, reproduce, stylesheet, with_stylesheet};

const SAXON: &str = "/usr/share/java/Saxon-HE.jar";

fn module(version: &str, declarations: &str) -> String {
    format!(
        r#"<xsl:stylesheet version="{version}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{declarations}</xsl:stylesheet>"#
    )
}

fn catalog(entries: &str) -> String {
    format!(r#"<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entries}</catalog>"#)
}

#[test]
fn a_fixed_stylesheet_keeps_only_the_parameters_that_matter() {
    let rules = module(
        "1.0",
        r#"<xsl:param name="wanted"/><xsl:param name="spare"/><xsl:template match="/">
           <xsl:if test="//needle and string-length($wanted) = 6"><xsl:value-of select="concat('found ', $wanted)"/></xsl:if>
           </xsl:template>"#,
    );
    for processor in ["xsltproc", "xalan", "saxon", "jdk"] {
        let scratch = Scratch::with_haystack().with("rules.xsl", &rules);
        let flags = r#"--stylesheet rules.xsl --param spare=1 --param "wanted=it's =" --match found --json"#;
        let finished = scratch.run(&format!("xmlmin doc.xml --xslt {processor} {flags}")).exits(0);
        assert_eq!(scratch.read("doc.min.xml").trim(), "<needle/>", "{processor}");
        assert!(!finished.stdout.contains("spare"), "{finished:?}");
        assert!(reproduce(&scratch, &finished).stdout.contains("found it's ="), "{finished:?}");
    }
}

#[test]
fn a_fixed_stylesheet_is_compiled_once_and_confirmed_anew() {
    // A static expression is evaluated, and so traced, at each compilation.
    let rules = module(
        "3.0",
        r#"<xsl:param name="s" static="yes" select="trace(1, 'compiling')"/>
           <xsl:template match="/"><xsl:value-of select="if (//needle) then 'found' else ''"/></xsl:template>"#,
    );
    let scratch = Scratch::with_haystack().with("rules.xsl", rules);
    let line = "xmlmin doc.xml --xslt saxon --stylesheet rules.xsl -j 1 -v";
    scratch.run(&format!("{line} --match compiling --max-tests 3")).says("1  fails as wanted").says("2  passes");
    scratch.run(&format!("{line} --match found --report bug.md")).exits(0);
    assert!(scratch.read("bug.md").contains("compiling"));
}

#[test]
fn an_error_reads_the_same_in_a_compiled_stylesheet_as_from_saxons_command() {
    let rules =
        module("3.0", r#"<xsl:template match="/"><xsl:value-of select="sum(//@x) + sum(//text())"/></xsl:template>"#);
    let scratch = Scratch::with_haystack().with("rules.xsl", rules);
    scratch.run("xmlmin doc.xml --xslt saxon --stylesheet rules.xsl").exits(0).says("FORG0001").never_says("fresh JVM");
}

#[test]
fn saxon_starts_with_a_template_or_a_mode() {
    let rules = module(
        "3.0",
        r#"<xsl:template name="t"><xsl:value-of select="'by template', name(//needle)"/></xsl:template>
           <xsl:template match="/" mode="m"><xsl:value-of select="'by mode', name(//needle)"/></xsl:template>"#,
    );
    let scratch = Scratch::with_haystack().with("rules.xsl", rules);
    for (flags, output) in [
        ("doc.xml --stylesheet rules.xsl --initial-template t", "by template needle"),
        ("doc.xml --stylesheet rules.xsl --initial-mode m", "by mode needle"),
        ("rules.xsl --source doc.xml --initial-mode m", "by mode needle"),
    ] {
        let finished =
            scratch.run(&format!("xmlmin {flags} --xslt saxon --match '{output}' {BRIEFLY} --json")).exits(0);
        assert!(reproduce(&scratch, &finished).stdout.contains(output), "{finished:?}");
    }
    scratch.run("xmlmin rules.xsl --xslt xsltproc --initial-mode m").exits(2).says("only Saxon");
    scratch.run("xmlmin rules.xsl --xslt xalan --catalog doc.xml").exits(2).says("no catalogs");
    scratch.run("xmlmin doc.xml --xslt saxon --stylesheet none.xsl").exits(2).says("cannot read none.xsl");
    scratch.run("xmlmin rules.xsl --xslt saxon --param x").exits(2).says("NAME=VALUE");
}

#[test]
fn a_catalog_leads_to_the_candidate() {
    let with_catalogs = |prefix: &str| {
        Scratch::new()
            .with("doc.xsl", module("1.0", r#"<xsl:import href="urn:styles/base.xsl"/>"#))
            .with("lib/base.xsl", stylesheet("<found/>"))
            .with("top.xml", catalog(r#"<nextCatalog catalog="top.xml"/><nextCatalog catalog="lib/next.xml"/>"#))
            .with(
                "lib/next.xml",
                catalog(&format!(r#"<rewriteURI uriStartString="urn:styles/" rewritePrefix="{prefix}"/>"#)),
            )
    };
    for processor in ["xsltproc", "saxon", "jdk"] {
        let scratch = with_catalogs("./").with("top.xml", catalog(r#"<nextCatalog catalog="lib/next.xml"/>"#));
        let line = format!("xmlmin doc.xsl --follow --xslt {processor} --catalog top.xml --match '<found' --json");
        let finished = scratch.run(&line).exits(0);
        assert!(!scratch.read("doc.min/lib/base.xsl").contains("spare"));
        assert_eq!(finished.json()["depends_on"], json!([]));
        scratch.write("lib/base.xsl", "");
        assert!(reproduce(&scratch, &finished).stdout.contains("<found"), "{finished:?}");
    }
    let scratch = with_catalogs("./");
    let finished = scratch.run(&format!("XML_CATALOG_FILES=top.xml xmlmin doc.xsl {BRIEFLY} --json -- grep -q import"));
    assert_eq!(finished.json()["depends_on"], json!(["lib/base.xsl"]));
    let finished = scratch.run(&format!("xmlmin doc.xsl --follow {BRIEFLY} --json -- grep -q import"));
    assert_eq!(finished.json()["depends_on"], json!(["urn:styles/base.xsl"]));
}

#[test]
fn links_are_followed_through_a_base_and_a_transform() {
    let declarations = r#"<xsl:include xml:base="lib/" href="a.xsl"/>
        <xsl:variable name="v" select="transform(map{'stylesheet-location': 'b.xsl'})"/>"#;
    let scratch = Scratch::new().with("doc.xsl", module("3.0", declarations));
    let scratch = scratch.with("lib/a.xsl", stylesheet("")).with("b.xsl", stylesheet(""));
    scratch.run(&format!("xmlmin doc.xsl --follow {BRIEFLY} -- grep -q include")).exits(0);
    assert_eq!(scratch.names("doc.min"), ["b.xsl", "doc.xsl", "lib"]);
}

#[test]
fn the_newest_saxon_of_a_folder_is_used_with_its_resolver() {
    let scratch = with_stylesheet(r#"<a b="{$none}"/>"#).with("jars/lib/xmlresolver-5.2.2.jar", "");
    scratch.run(&format!("for v in 9.9 11.2 11.10; do cp {SAXON} jars/saxon-he-$v.jar; done")).exits(0);
    let line = format!("xmlmin doc.xsl --xslt saxon {BRIEFLY}");
    let by_folder = scratch.run(&format!("{line} --xslt-path jars")).exits(0);
    by_folder.says("Using jars/saxon-he-11.10.jar.").says("jars/lib/xmlresolver-5.2.2.jar");
    scratch.run(&format!("CLASSPATH='jars/*' {line}")).exits(0).says("jars/saxon-he-11.10.jar.").says("jars/*");
}

#[test]
fn the_users_options_for_java_are_taken_or_blamed() {
    let scratch = with_stylesheet(r#"<a b="{$none}"/>"#);
    let line = format!("xmlmin doc.xsl --xslt jdk {BRIEFLY}");
    scratch.run(&format!("JAVA_TOOL_OPTIONS=-XX:+UseParallelGC {line}")).exits(0).says("'none'");
    scratch.run(&format!("JAVA_TOOL_OPTIONS=-XX:+Nonsense {line}")).exits(2).says("Unrecognized VM option");
}
