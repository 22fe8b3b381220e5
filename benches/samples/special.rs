//! Small cases for the passes that only one vocabulary or one form of code calls for.

use xmlmin::{Case, File};

use super::{Sample, case, repeated, sheet};

pub(super) fn cases() -> Vec<Sample> {
    [markup(), stylesheets(), scripts()].concat()
}

fn schema(body: &str) -> String {
    format!(r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{body}</xs:schema>"#)
}

fn markup() -> Vec<Sample> {
    let entities = repeated(60, |n| format!("<!ENTITY e{n} 'a &e{};'>", n + 1));
    let path = repeated(200, |n| format!("L{n} {} ", n * 7 % 50));
    let group = schema(
        r#"<xs:group name="g"><xs:sequence><xs:element name="needle"/></xs:sequence></xs:group>
        <xs:element name="top"><xs:complexType><xs:group ref="g"/></xs:complexType></xs:element>"#,
    );
    let named_type = schema(
        r#"<xs:simpleType name="Code"><xs:restriction base="xs:token"/></xs:simpleType>
        <xs:simpleType name="Short"><xs:restriction base="Code"><xs:maxLength value="3"/></xs:restriction></xs:simpleType>"#,
    );
    let imported = case("a.xsd", schema(r#"<xs:import namespace="urn:b" schemaLocation="b.xsd"/>"#))
        .with(File::new("b.xsd", schema(r#"<xs:element name="needle"/>"#)));
    let pages = r#"<fo:root xmlns:fo="http://www.w3.org/1999/XSL/Format"><fo:layout-master-set>
        <fo:simple-page-master master-name="page"><fo:region-body/></fo:simple-page-master>
        <fo:page-sequence-master master-name="all"><fo:repeatable-page-master-reference master-reference="page"/></fo:page-sequence-master>
        </fo:layout-master-set><fo:page-sequence master-reference="all"><fo:flow flow-name="xsl-region-body">
        <fo:block hyphenate="true"/></fo:flow></fo:page-sequence></fo:root>"#;
    vec![
        (
            "entities",
            case("a.xml", format!("<!DOCTYPE a [{entities}<!ENTITY e60 'needle'>]><a>&e0;</a>")),
            &["needle", "<a>"],
        ),
        (
            "drawing",
            case(
                "a.svg",
                format!(r#"<svg xmlns="http://www.w3.org/2000/svg"><path opacity="0.500000" d="M0 0 {path}z"/></svg>"#),
            ),
            &["opacity=\"0.5"],
        ),
        ("group", case("a.xsd", group), &["needle", "\"top\""]),
        ("named type", case("a.xsd", named_type), &["maxLength"]),
        ("imported schema", imported, &["needle"]),
        ("page masters", case("a.fo", pages), &["hyphenate"]),
    ]
}

fn stylesheets() -> Vec<Sample> {
    let at_root = |body: &str| case("a.xsl", sheet(&format!(r#"<xsl:template match="/">{body}</xsl:template>"#)));
    let function = r#"<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:f="urn:f">
        <xsl:function name="f:half"><xsl:param name="n"/><xsl:sequence select="round($n div 2)"/></xsl:function>
        <xsl:template match="/"><xsl:value-of select="f:half(@size)"/></xsl:template></xsl:stylesheet>"#;
    let rules = r#"<xsl:template match="/"><xsl:apply-templates select="list" mode="brief"/></xsl:template>
        <xsl:template match="list" mode="brief"><xsl:for-each select="item"><needle/></xsl:for-each></xsl:template>"#;
    vec![
        ("function", case("a.xsl", function), &["round(", "value-of"]),
        ("rules", case("a.xsl", sheet(rules)), &["<needle"]),
        ("choice", at_root(r#"<xsl:choose><xsl:when test="lang('en')"><a/></xsl:when></xsl:choose>"#), &["lang("]),
        (
            "operands",
            at_root(r#"<xsl:value-of select="substring(concat(@first, @last), 1000 * 20 + 300, 2)"/>"#),
            &["substring("],
        ),
    ]
}

fn script(text: &str) -> Case {
    case("a.js", text)
}

fn scripts() -> Vec<Sample> {
    vec![
        ("methods", script("var tools = {run: function (x) { return boom(x); }}; tools.run(7);"), &["boom(", "7"]),
        ("stores", script("var state = {}; state.size = measure(3); boom(state.size);"), &["measure(", "boom("]),
        (
            "parameters",
            script("function f(unusedFirst, n) { if (n) { boom(n); } } f('first text', 11); f('second text', 22);"),
            &["if (n)", "boom(n)", "11)", "22)"],
        ),
        (
            "numbered names",
            script("var var02280 = make(); use(var02280, var02280);"),
            &["= make()", "use(var", ", var"],
        ),
    ]
}
