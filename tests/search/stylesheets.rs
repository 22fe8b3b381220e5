//! The rewrites that the default search makes in a stylesheet.

use xmlmin::{Case, File, Reducer};

use super::{case, run, sheet, text};

fn printing(expression: &str) -> String {
    sheet(&format!(r#"<xsl:template match="/"><xsl:value-of select="{expression}"/></xsl:template>"#))
}

/// What is left of `expression` if the failure shows with it, and with `other` in its place.
fn reduced(expression: &str, other: &str) -> String {
    let accepted = [printing(expression), printing(other)];
    run(Reducer::new(case("a.xsl", &accepted[0])), |text| accepted.iter().any(|it| it == text)).0
}

#[test]
fn a_calculation_gives_way_to_its_result() {
    for (expression, result) in [
        ("round(10000 * 1.25 div 4) + 7", "3132"),
        ("floor(-7 div 2) * ceiling(10 mod 4)", "-8"),
        ("round(-2.5) - (number('2') - 10)", "6"),
        ("concat(substring-before('12in', 'in'), substring-after('a.5', 'a'))", "'12.5'"),
        ("string-length(normalize-space(' é  b '))", "3"),
        ("needle(., 100 * 200 + 300 * 400)", "needle(., 140000)"),
    ] {
        assert_eq!(reduced(expression, result), printing(result));
    }
}

#[test]
fn a_path_counts_as_the_only_value_of_its_name_in_the_source() {
    let expression = "2 * substring-before(*/@width, 'in')";
    for (source, result) in [("<a width='4in'/>", "8"), ("<a width='4in'><b width='5in'/></a>", expression)] {
        let fails = |case: &Case| {
            let has_source = case.files().iter().any(|file| file.bytes() == source.as_bytes());
            text(case) == printing("8") || (has_source && text(case) == printing(expression))
        };
        let input = case("a.xsl", printing(expression)).with(File::new("in.xml", source).required());
        assert_eq!(text(&Reducer::new(input).run(&fails).unwrap().case), printing(result));
    }
}

#[test]
fn a_long_operand_gives_way_to_a_number() {
    for (expression, result) in
        [("needle(count(first) - count(second))", "needle(-1)"), ("count(first/second) div needle()", "1 div needle()")]
    {
        assert_eq!(reduced(expression, result), printing(result));
    }
}

#[test]
fn a_namespace_that_only_names_elements_gives_way_to_wildcards() {
    let input = printing("p:first/p:second").replace("<xsl:template", "<xsl:template xmlns:p='urn:p'");
    let result = run(Reducer::new(case("a.xsl", &input)), |text| text == input || text == printing("*/*")).0;
    assert_eq!(result, printing("*/*"));
}

#[test]
fn a_rule_that_only_loops_matches_the_nodes_of_its_loop() {
    let input = sheet(r#"<xsl:template match="/"><xsl:for-each select="a/b">needle</xsl:for-each></xsl:template>"#);
    let is_reached = |text: &str| text.contains("a/b") && text.contains("needle") && text.contains("match=");
    let result = run(Reducer::new(case("a.xsl", input)), is_reached).0;
    assert_eq!(result, sheet(r#"<xsl:template match="a/b">needle</xsl:template>"#));
}

#[test]
fn a_call_goes_where_the_failure_needs_only_its_template() {
    let template = r#"<xsl:template name="t"><needle/></xsl:template>"#;
    let input = sheet(&format!(r#"<xsl:template match="/"><xsl:call-template name="t"/></xsl:template>{template}"#));
    assert_eq!(run(Reducer::new(case("a.xsl", input)), |text| text.contains(template)).0, sheet(template));
}

#[test]
fn what_is_kept_of_xslt_3_keeps_what_it_needs() {
    let function = r#"<xsl:function name="Q{u}f"><xsl:param name="a"/></xsl:function>"#;
    let accumulator =
        r#"<xsl:accumulator name="n" initial-value="0"><xsl:accumulator-rule match="*"/></xsl:accumulator>"#;
    let merge =
        r#"<xsl:merge><xsl:merge-source select="."><xsl:merge-key/></xsl:merge-source><xsl:merge-action/></xsl:merge>"#;
    let constant = r#"<xsl:param name="v" static="yes" select="1"/>"#;
    for (declaration, body, needle, needed) in [
        (constant, r#"<xsl:copy-of _select="{$v}"/>"#, "$v", constant),
        (constant, r#"<xsl:comment use-when="$v"/>"#, "$v", constant),
        (r#"<xsl:param name="v"/>"#, r#"<xsl:message terminate="{$Q{}v}"/>"#, "$Q{}v", r#"name="v""#),
        (function, r#"<xsl:copy-of select="1 => Q{u}f()"/>"#, "f()", function),
        (accumulator, r#"<xsl:copy-of select="accumulator-after('n')"/>"#, "-after", accumulator),
        (r#"<xsl:output name="o"/>"#, r#"<xsl:result-document format="o"/>"#, "format=", r#"name="o""#),
        ("", "<xsl:try><a/><xsl:catch/></xsl:try>", "<xsl:try", "<xsl:catch"),
        ("", merge, "<xsl:merge>", merge),
        ("", r#"<xsl:iterate select="."><xsl:break/></xsl:iterate>"#, "<xsl:break", "<xsl:iterate"),
        ("", r#"<xsl:for-each-group select="." group-adjacent="."/>"#, "each-group", "group-adjacent"),
    ] {
        let input = sheet(&format!(r#"{declaration}<xsl:template match="/">{body}</xsl:template>"#));
        let result = run(Reducer::new(case("a.xsl", input.replace("1.0", "3.0"))), |text| text.contains(needle)).0;
        assert!(result.contains(needed), "{result}");
    }
}
