use std::path::Path;

use fastrand::Rng;

use super::Format;
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::invariants::check_document;
use crate::syntax::{Kind, Spaces};
use crate::{Case, File};

fn parse(format: Format, text: impl AsRef<[u8]>) -> Document {
    Document::parse(&Case::new(File::new("input", text.as_ref()).with_format(format)), &Default::default()).unwrap()
}

fn sheet(content: &str) -> String {
    Format::Xslt.smallest().replace("/>", &format!(">{content}</xsl:stylesheet>"))
}

fn selecting(expression: &str) -> String {
    let escaped = expression.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    sheet(&format!(r#"<xsl:variable name="v" select="{escaped}"/>"#))
}

/// The text without the outermost node that reads `part`.
fn without(format: Format, text: &str, part: &str) -> Option<String> {
    let document = parse(format, text);
    let id = document.ids().skip(1).find(|&id| document.text(id).trim() == part && document.can_remove(id));
    let edited = document.edit(&[Op::Remove(id.expect(part))], Care::References(Spaces::default()))?;
    Some(edited.source(0).text.to_string())
}

const EXPRESSIONS: &[&str] = &[
    "1=1=1 or 1<2<3 and 1div 2",
    "//a[@b='c'][2]/following-sibling::*[last()]/../text() | /",
    "key('k', concat(@a, '-', .))//comment() | processing-instruction('x')",
    "-(- 1.5e3) mod .5 * * div div",
    "for $a in 1 to 3, $b in $a return if ($a eq $b) then ($a, ()) else \"it\"\"s\"",
    "some $x in a satisfies $x instance of element(b, c)? (: a (: nested :) comment :)",
    "let $f := function($n as item()*) as map(*) { map { 'a' : $n, 2 : [1, 2]?1 } } return $f(1)?a",
    "a ! string() => upper-case() || Q{urn:x}b/*:c",
    "array { 1, 2 }?* ! substring(?, 1) ! count#1 treat as function(item()) as item()",
];

#[test]
fn every_version_of_xpath_parses_and_so_does_each_cut() {
    for expression in EXPRESSIONS {
        let document = parse(Format::Xslt, selecting(expression));
        assert_eq!(document.source(0).tree.faults.syntax, 0, "{expression}");
        let removable: Vec<Id> =
            document.ids().filter(|&id| document[id].kind.is_code() && document.can_remove(id)).collect();
        assert!(removable.len() > 3, "{expression}");
        let mut rng = Rng::with_seed(1);
        let mut made = 0;
        for _ in 0..100 {
            let ops: Vec<Op> =
                (0..rng.usize(1..4)).map(|_| Op::Remove(removable[rng.usize(..removable.len())])).collect();
            if let Some(edited) = document.edit(&ops, Care::Syntax) {
                made += 1;
                assert_eq!(parse(Format::Xslt, &*edited.source(0).text).source(0).tree.faults.syntax, 0);
            }
        }
        assert!(made > 80, "{expression}: the guard had to stop {} cuts", 100 - made);
    }
}

#[test]
fn xpath_that_is_broken_or_too_deep_falls_back_to_tokens() {
    for expression in ["a[1 +", "1 2 3", &format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000))] {
        let document = parse(Format::Xslt, selecting(expression));
        assert_eq!(document.source(0).tree.faults.syntax, 1);
        assert!(document.ids().filter(|&id| document[id].kind == Kind::Part).count() > 3);
    }
}

#[test]
fn a_cut_takes_its_separators_and_leaves_valid_code() {
    for (expression, part, left) in [
        ("a | b | c", "b", "a | c"),
        ("a/b[1]/c", "[1]", "a/b/c"),
        ("concat(a, b, c)", "c", "concat(a, b)"),
        ("contains(abc, 'x')", "abc", "contains(., 'x')"),
        ("a < 1 or b", "a &lt; 1", "b"),
    ] {
        assert_eq!(without(Format::Xslt, &selecting(expression), part), Some(selecting(left)));
    }
    for (format, text, part, left) in [
        (Format::JavaScript, "f(a, b, c)", "b", Some("f(a, c)")),
        (Format::JavaScript, "var a = 1, b; c()", "a = 1", Some("var b; c()")),
        (Format::JavaScript, "x = {a: 1,}", "a: 1", Some("x = {}")),
        (Format::JavaScript, "if (a) b(); else c()", "b();", Some("if (a) ; else c()")),
        (Format::JavaScript, "try { a } catch (e) { b }", "catch (e) { b }", None),
        (Format::JavaScript, "while (a.b) a = a.b;", "a = a.b;", None),
        (Format::Css, "a.b > c, d { e: f g }", ".b", Some("a > c, d { e: f g }")),
        (Format::Css, "a, d { e: f(1, 2) g }", "f(1, 2)", Some("a, d { e: g }")),
        (
            Format::Css,
            "@media (1px < width) { a { b: ';}'; c: d } }",
            "b: ';}';",
            Some("@media (1px < width) { a { c: d } }"),
        ),
        (Format::Html, "<a b=1 c>", "b=1", Some("<a c>")),
        (Format::Html, "<a b='1'c>", "b='1'", Some("<a c>")),
        (Format::Html, "<p onclick='a(); return b &lt; 1'>", "a();", Some("<p onclick=' return b &lt; 1'>")),
        (Format::Html, "<iframe srcdoc='&lt;b>x&lt;/b>y'>", "&lt;b>x&lt;/b>", Some("<iframe srcdoc='y'>")),
    ] {
        assert_eq!(without(format, text, part).as_deref(), left, "{text}");
    }
}

#[test]
fn no_cut_forms_new_markup() {
    for (format, text, part) in [
        (Format::Xml, "<a>]]<b/>></a>", "<b/>"),
        (Format::Html, "<<i></i>b>", "<i></i>"),
        (Format::Html, "&am<i></i>p;", "<i></i>"),
        (Format::Html, "<script>a </*c*//script>/.x</script>", "/*c*/"),
        (Format::Xml, "<?xml version='1.1'?><a>&#1;</a>", "<?xml version='1.1'?>"),
    ] {
        assert_eq!(without(format, text, part), None, "{text}");
    }
}

#[test]
fn uses_go_with_their_definition() {
    let entity = "<!DOCTYPE a [<!ENTITY e 'x'>]><a b='&e;'>&e;</a>";
    assert_eq!(without(Format::Xml, entity, "<!ENTITY e 'x'>").unwrap(), "<!DOCTYPE a []><a b=''></a>");
    assert_eq!(without(Format::Xml, "<p:a xmlns:p='u'><p:b/></p:a>", "xmlns:p='u'").unwrap(), "<a><b/></a>");
    let (called, caller) =
        (r#"<xsl:template name="t"/>"#, r#"<xsl:template match="/"><xsl:call-template name="t"/></xsl:template>"#);
    let left = sheet(r#"<xsl:template match="/"></xsl:template>"#);
    assert_eq!(without(Format::Xslt, &sheet(&format!("{called}{caller}")), called), Some(left));
}

#[test]
fn html_nests_as_in_a_browser_and_keeps_its_tags() {
    for (text, elements) in [
        ("<p>a<p>b", &["<p>a", "<p>b"][..]),
        ("<ul><li>a<li>b</ul>c", &["<ul><li>a<li>b</ul>", "<li>a", "<li>b"]),
        ("<h1>a</h2><br>b", &["<h1>a</h2>", "<br>"]),
        ("<script><!--<script></script>--></script>", &["<script><!--<script></script>--></script>"]),
        (
            "<title><b></title><svg><g/><![CDATA[<i>]]></svg>",
            &["<title><b></title>", "<svg><g/><![CDATA[<i>]]></svg>", "<g/>"],
        ),
        ("<html><body>a</body></html>b", &["<html><body>a</body></html>", "<body>a</body>"]),
    ] {
        let document = parse(Format::Html, text);
        let found: Vec<&str> =
            document.ids().filter(|&id| document[id].kind == Kind::Element).map(|id| document.text(id)).collect();
        assert_eq!(found, elements);
    }
}

#[test]
fn each_kind_of_ill_formed_xml_is_told() {
    for text in [
        "<a>",
        "<a></b>",
        "<a/><b/>",
        "x<a/>",
        "<a b=c/>",
        "<a b='1' b='2'/>",
        "<a b='<'/>",
        "<a>&</a>",
        "<a>&e;</a>",
        "<a>&#0;</a>",
        "<a>]]></a>",
        "<a>\u{1}</a>",
        "<a><!-- -- --></a>",
        "<a><!---></a>",
        " <?xml version='1.0'?><a/>",
        "<?xml?><a/>",
        "<?xml version='2'?><a/>",
        "<p:a/>",
        "<a xmlns:p=''/>",
        "<a:b:c xmlns:a='u'/>",
        "<1/>",
        "<a xmlns:p='u' xmlns:q='u' p:b='' q:b=''/>",
        "<a/><!DOCTYPE a>",
        "<!DOCTYPE a [<!ELEMENT a (b,c|d)>]><a/>",
        "<!DOCTYPE a [<!ATTLIST a b CDATA>]><a/>",
        "<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>",
        "<!DOCTYPE a [<!ENTITY e '<b>'>]><a>&e;</a>",
        "<!DOCTYPE a [<!ENTITY e '&#60;'>]><a b='&e;'/>",
        "<!DOCTYPE a [<!ENTITY % p 'x'><!ENTITY e '%p;'>]><a/>",
        "<?xml version='1.0' encoding='UTF-16'?><a/>",
    ] {
        assert_eq!(parse(Format::Xml, text).faults().len(), 1, "{text}");
        check_document(text.as_bytes(), Format::Xml);
    }
    let fault = parse(Format::Xml, "<a>\n <b></c></a>").faults().remove(0);
    assert!(fault.contains("line 2, column 5: an end tag that closes nothing"), "{fault}");
}

#[test]
fn odd_but_well_formed_xml_is_taken_as_such() {
    for text in [
        "<!DOCTYPE a SYSTEM 'a.dtd'><a>&nbsp;</a>",
        "<!DOCTYPE a [<!ENTITY % p '<!ENTITY e \"x\">'>%p;]><a>&e;</a>",
        "<!DOCTYPE a [<!ATTLIST a xmlns:p CDATA 'u' b CDATA '>'>]><a><p:b/></a>",
        "<!DOCTYPE a [<!ENTITY e '&#60;p:b/>'><!-- ]> -->]><a xmlns:p='u'>&e;</a>",
        "<?xml\nversion='1.1'?><a>&#1;\u{85}</a>",
        "\u{FEFF}<a>\u{FEFF}</a>",
    ] {
        assert_eq!(parse(Format::Xml, text).faults(), [""; 0], "{text}");
        check_document(text.as_bytes(), Format::Xml);
    }
}

#[test]
fn a_known_extension_decides_and_otherwise_the_content() {
    let xslt = sheet("");
    for (name, text, format) in [
        ("a.HTML", "<?xml version='1.0'?><html/>", Format::Html),
        ("a.xml", &xslt, Format::Xslt),
        ("a.xsl", "<a/>", Format::Xml),
        ("a", &format!("<!-- <b> --><!DOCTYPE x [<!ENTITY e '<c>'>]>{xslt}"), Format::Xslt),
        ("a", "<!doctype HTML><p>", Format::Html),
        ("a", "<html xmlns='http://www.w3.org/1999/xhtml'/>", Format::Xml),
        ("a.txt", "<a/>", Format::Xml),
        ("a.Js", "a < b", Format::JavaScript),
        ("a", "words", Format::Text),
        ("app.js.download", "f('</b>')", Format::JavaScript),
        ("site.css?v=1.2", "a {}", Format::Css),
        ("app", "f('<b></b>')", Format::Text),
        ("feed", "Warning: x\n<?xml version='1.0'?><a/>", Format::Xml),
        ("a.PNG", "words", Format::Binary),
        ("a", "wo\0rds", Format::Binary),
    ] {
        assert_eq!(Format::detect(Path::new(name), text.as_bytes()), format, "{name}: {text}");
    }
}

#[test]
fn any_soup_of_tokens_keeps_the_invariants() {
    const TOKENS: &str = "<a¦<b>¦</a>¦</b>¦/>¦>¦<¦ ¦\n¦x¦é¦=¦'¦\"¦ c='d'¦ xmlns:p='u'¦<p:a>¦&e;¦&lt;¦&¦;¦<!--¦-->¦<![CDATA[¦]]>¦<?p ¦?>¦\
        <!DOCTYPE a [¦<!ENTITY e ¦]¦<script>¦</script>¦<style>¦<table>¦<td>¦<p>¦<svg>¦</body>¦ style=¦ onclick=¦{¦}¦(¦)¦[¦,¦:¦/*¦*/¦\\¦$v¦|¦/¦\
        url(¦@import ¦function f¦var ¦if ¦return ¦.¦#¦+¦1";
    let tokens: Vec<&str> = TOKENS.split('¦').collect();
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let soup: String = (0..rng.usize(1..24)).map(|_| tokens[rng.usize(..tokens.len())]).collect();
        for &format in Format::ALL.iter().filter(|&&format| format != Format::Xslt) {
            check_document(soup.as_bytes(), format);
        }
        check_document(selecting(&soup).as_bytes(), Format::Xslt);
        let noise: Vec<u8> = (0..rng.usize(..16)).map(|_| rng.u8(..)).collect();
        for head in [
            &b"\xFF\xFE<\0"[..],
            b"<?xml version='1.0' encoding='Shift_JIS'?><a>",
            b"<?xml version='1.0' encoding='ISO-2022-JP'?>",
        ] {
            check_document(&[head, &noise].concat(), Format::Xml);
        }
    }
}

#[test]
fn many_references_to_characters_are_one_text() {
    let half = "&#233;&amp;!".repeat(500);
    for (start, end) in [("<a>", "</a>"), ("<a b='", "'/>")] {
        let text = format!("{start}{half}needle&amp;{half}{end}");
        assert!(parse(Format::Xml, &text).ids().count() <= 4);
        let fails = |case: &Case| String::from_utf8_lossy(case.main().bytes()).contains("needle&");
        let result = crate::Reducer::new(Case::new(File::new("a.xml", text))).max_tests(60).run(&fails).unwrap();
        assert_eq!(result.case.main().bytes(), format!("{start}needle&amp;{end}").as_bytes());
    }
    // A reference to an entity keeps its node, since it goes with the entity.
    let entity = format!("<!DOCTYPE a [<!ENTITY e 'x'>]><a>{half}&e;{half}</a>");
    assert!(without(Format::Xml, &entity, "&e;").is_some_and(|left| left.ends_with(&format!("{half}{half}</a>"))));
}
