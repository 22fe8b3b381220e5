//! The project's sample files, and small cases that call for one special pass each.

mod special;

use std::fs;

use xmlmin::{Case, File, Oracle, Outcome, Trial, Verdict};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub fn case(name: &str, text: impl AsRef<[u8]>) -> Case {
    Case::new(File::new(name, text.as_ref()))
}

pub fn sheet(body: &str) -> String {
    format!(r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{body}</xsl:stylesheet>"#)
}

/// Fails while the files together hold every part, and then prints `output`.
pub struct Needs {
    pub parts: &'static [&'static str],
    pub output: &'static str,
}

impl Oracle for Needs {
    fn test(&self, case: &Case, _: &Trial<'_>) -> std::io::Result<Verdict> {
        let text: String = case.files().iter().map(|file| String::from_utf8_lossy(file.bytes())).collect();
        let fails = self.parts.iter().all(|part| text.contains(part));
        Ok(Verdict::new(if fails { Outcome::Fails } else { Outcome::Passes }).with_output(self.output))
    }
}

fn sample(folder: &str, names: &[&str]) -> Case {
    let file = |name: &&str| File::new(name, fs::read(format!("{PROJECT}/{folder}/{name}")).unwrap());
    names[1..].iter().map(file).fold(Case::new(file(&names[0])), Case::with)
}

pub fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// A name, a case, and the parts that its failure needs.
type Sample = (&'static str, Case, &'static [&'static str]);

pub fn cases() -> Vec<Sample> {
    let manual = [
        "manual.xsl",
        "kettle.xml",
        "l10n/labels.xml",
        "lib/blocks.xsl",
        "lib/contents.xsl",
        "lib/editions.xsl",
        "lib/inline.xsl",
        "lib/labels.xsl",
    ];
    let library = repeated(300, |n| {
        format!("function f{n}(a) {{ var b = a * {n} + 1; if (b > 7) {{ return f{}(b - 1); }} return b; }}\n", n / 2)
    });
    let schema = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:import namespace="urn:a" schemaLocation="a.xsd"/>
        <xs:import namespace="urn:b" schemaLocation="b.xsd"/><xs:element name="e" type="T"/>
        <xs:complexType name="T"><xs:choice><xs:element name="needle"/><xs:element name="other"/></xs:choice></xs:complexType></xs:schema>"#;
    let calls = repeated(12, |n| {
        format!(r#"<xsl:template name="t{n}"><p><xsl:call-template name="t{}"/></p></xsl:template>"#, n + 1)
    });
    let variables = repeated(4, |n| format!(r#"<xsl:variable name="v{}" select="$v{n} + {n}"/>"#, n + 1));
    let mut cases: Vec<Sample> = vec![
        ("audit", sample("xsl-samples", &["audit.xsl", "audit.xml"]), &["math:power(", "<policy"]),
        ("schema-doc", sample("xsl-samples", &["schema-doc.xsl"]), &["<xsl:sort", "substring-after("]),
        ("orders", sample("xsl-samples", &["orders.xsd"]), &["maxOccurs"]),
        ("manual", sample("xsl-samples/manual", &manual), &["document(", "<xsl:number"]),
        ("catalog", sample("fixtures", &["catalog.xml"]), &["<!ATTLIST", " id="]),
        ("revisions", sample("fixtures", &["revisions.html"]), &["<script", "cloneNode("]),
        (
            "library",
            case("a.html", "<script src=lib.js></script><p>x</p><script>f9(1); f200(2)</script>").with(File::new("lib.js", library)),
            &["f200(2)", "a * 200", "a * 100", "a * 50 ", "a * 25 ", "a * 12 ", "a * 6 ", "a * 3 "],
        ),
        (
            "page",
            case("a.html", "<!-- a --><link rel=stylesheet href=a.css><style>b { top: 0 }</style><script>a = [1, 2]</script><script>b()</script><div><p class=x>Text</p></div><!-- b -->")
                .with(File::new("a.css", ".x { float: left; color: red } .y { top: 1px }")),
            &["float: left", "<p class=x"],
        ),
        ("schema", case("a.xsd", schema), &["needle"]),
        (
            "dtd",
            case("a.xml", "<!DOCTYPE book [<!ENTITY e 'needle'><!ENTITY f '&e;'>]><book><title id='t'>T</title><part><p>A long text &f;</p><ref to='t'/></part></book>"),
            &["needle", "<p>"],
        ),
        (
            "calls",
            case("a.xsl", sheet(&format!(r#"<xsl:template match="/"><xsl:call-template name="t0"/></xsl:template>{calls}<xsl:template name="t12"><needle/></xsl:template>"#))),
            &["<needle"],
        ),
        (
            "variables",
            case("a.xsl", sheet(&format!(r#"<xsl:variable name="v0" select="round(1.5)"/>{variables}<xsl:template match="/"><xsl:value-of select="$v4"/></xsl:template>"#))),
            &["round(", "value-of"],
        ),
        ("long text", case("a.xml", format!("<a><b><c>{}</c></b></a>", repeated(500, |n| format!("w{n}. ")))), &["w300.", "<b>"]),
        ("plain text", case("a.txt", repeated(40, |n| format!("line {n} of text\n"))), &["line 7 ", "line 31"]),
    ];
    cases.extend(special::cases());
    cases
}
