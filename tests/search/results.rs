//! What the default search leaves.

use std::sync::atomic::{AtomicBool, Ordering};

use xmlmin::{Case, Error, File, Pass, Reducer};

use super::{case, holding, run, sheet, text};

fn reduced(name: &str, input: &str, parts: &[&str]) -> String {
    run(Reducer::new(case(name, input)), holding(parts)).0
}

#[test]
fn markup_ends_as_its_needed_parts() {
    for (input, parts, result) in [
        (r#"<r><a x="1"/><b><needle/></b>text</r>"#, &["<needle"][..], "<needle/>"),
        ("<r><needle a='1' b='2'>\n</needle></r>", &["<needle", "b="], "<needle b=''/>"),
        ("<r><a>one two xxneedlexx three</a></r>", &["needle"], "<a>xxneedlexx</a>"),
        ("<r>天地玄黄宇宙洪荒日月</r>", &["黄宇"], "<r>黄宇</r>"),
        ("<r xmlns:p='urn:p' xmlns:q='urn:q'><a><p:b/></a></r>", &["<p:b"], "<p:b xmlns:p='urn:p'/>"),
        ("<r><![CDATA[a needle]]><!--c--><?p q?></r>", &["needle"], "<r>needle</r>"),
        (
            "<!DOCTYPE r [<!ENTITY e 'x'><!ENTITY f 'y'>]><r>&e;&f;</r>",
            &["&f;"],
            "<!DOCTYPE r [<!ENTITY f ''>]><r>&f;</r>",
        ),
    ] {
        assert_eq!(reduced("a.xml", input, parts), result);
    }
}

#[test]
fn code_in_a_page_ends_as_its_needed_parts() {
    for (input, parts, result) in [
        ("<P CLASS='a needle b'>one<B>two</P>", &["needle"][..], "<P CLASS='needle'></P>"),
        (
            "<style>a{b:c}@media print{p.q,r{color:red;float:left}}</style><p>",
            &["float:left"],
            "<style>*{float:left}</style>",
        ),
        (
            "<script>function f(a){try{if(a){g(1,boom(2),3)}}catch(e){}}f(1)</script>",
            &["boom("],
            "<script>boom()</script>",
        ),
        ("<svg><a onclick='one();two()'/></svg>", &["two()"], "<a onclick='two()'/>"),
    ] {
        assert_eq!(reduced("a.html", input, parts), result);
    }
}

#[test]
fn templates_and_variables_are_inlined() {
    let input = sheet(
        r#"<xsl:variable name="unused" select="1"/>
        <xsl:template match="/"><xsl:call-template name="t"><xsl:with-param name="p" select="needle(.)"/></xsl:call-template></xsl:template>
        <xsl:template name="t"><xsl:param name="p"/><xsl:choose><xsl:when test="a"><b><xsl:copy-of select="c | $p"/></b></xsl:when></xsl:choose></xsl:template>"#,
    );
    let reaches_the_output = |text: &str| {
        let is_used = text.contains("copy-of select=\"needle(") || (text.contains("needle(") && text.contains("$p"));
        is_used && text.contains("match=") && text.contains("copy-of")
    };
    let result = run(Reducer::new(case("a.xsl", input)), reaches_the_output).0;
    assert_eq!(result, sheet(r#"<xsl:template match="/"><xsl:copy-of select="needle(.)"/></xsl:template>"#));
}

#[test]
fn functions_and_methods_are_inlined() {
    let input = "<script>var app = { draw: function () { boom() }, start() { app.draw() } }; app.start()</script>";
    let is_reached = |text: &str| {
        let is_called = |name: &str| !text.contains(name) || text.matches(name).count() == 2;
        text.contains("boom()")
            && is_called("draw")
            && is_called("start")
            && (text.contains("start") || !text.contains("draw") || text.contains(".draw"))
    };
    let result = run(Reducer::new(case("a.html", input)).skip(Pass::Hoist), is_reached).0;
    assert!(!result.contains("function") && !result.contains("app"), "{result}");
}

#[test]
fn linked_files_are_dropped_or_inlined() {
    let all = |case: &Case| case.files().iter().map(|file| String::from_utf8_lossy(file.bytes())).collect::<String>();
    let rule = r#"<xsl:template match="needle"/>"#;
    for (main, input, others, result) in [
        (
            "a.xsl",
            sheet(r#"<xsl:include href="b.xsl"/><xsl:import href="lib/c.xsl"/>"#),
            [("b.xsl", sheet("")), ("lib/c.xsl", sheet(rule))],
            sheet(rule),
        ),
        (
            "a.html",
            "<link rel=stylesheet href=b.css><script src='c%20d.js?v=1'></script>".to_owned(),
            [("b.css", "*{a:b}".to_owned()), ("c d.js", "one();needle".to_owned())],
            "<script>needle</script>".to_owned(),
        ),
        (
            "a.xml",
            "<!DOCTYPE r [<!ENTITY b SYSTEM 'b.xml'><!ENTITY c SYSTEM 'c.xml'>]><r>&b;&c;</r>".to_owned(),
            [("b.xml", "<b/>".to_owned()), ("c.xml", "<c><needle/></c>".to_owned())],
            "<needle/>".to_owned(),
        ),
    ] {
        let input = others.into_iter().fold(case(main, input), |case, (path, text)| case.with(File::new(path, text)));
        let found = Reducer::new(input).run(&|case: &Case| all(case).contains("needle")).unwrap().case;
        assert_eq!((found.files().len(), text(&found)), (1, result));
    }
}

/// No result is larger than its input, so inlining and layout need the room that this leaves when it goes.
fn spare_file() -> File {
    File::new("spare.txt", "x".repeat(100))
}

#[test]
fn a_picture_or_a_font_that_is_needed_stays_a_file() {
    for (main, linked, file) in [("a.html", "<img src=b.png>", "b.png"), ("a.css", "*{a:url(b.woff)}", "b.woff")] {
        let input = case(main, linked).with(File::new(file, "x")).with(spare_file());
        let is_loaded = |case: &Case| text(case) == linked && case.file(file).is_some_and(|it| it.bytes() == b"x");
        let result = Reducer::new(input).run(&|case: &Case| is_loaded(case) || text(case).contains("data:")).unwrap();
        assert!(is_loaded(&result.case));
    }
}

#[test]
fn a_library_waits_until_its_caller_is_reduced() {
    let library: String =
        (0..400).map(|n| format!("lib.f{n} = function (a) {{ return a + {n} * 12345 }};\n")).collect();
    let input = format!("<script>{library}</script><script>lib.f7(1); lib.f300(2); other()</script>");
    let opened_early = AtomicBool::new(false);
    let fails = |text: &str| {
        let is_cut = (1..400).contains(&text.matches("* 12345").count());
        opened_early.fetch_or(is_cut && text.contains("other()"), Ordering::Relaxed);
        text.contains("lib.f7(") && text.contains("lib.f7 =")
    };
    let result = run(Reducer::new(case("a.html", input)), fails).0;
    assert!(!opened_early.into_inner() && result.len() < 80, "{result}");
}

#[test]
fn protected_parts_stay_and_cost_no_runs() {
    let ballast = "<x y='z'>w</x>".repeat(50);
    let input = format!("<r><a/><k id='i'>{ballast}</k><needle/></r>");
    for selector in ["k", "#i", "r > k[id=i]", "nothing, r k"] {
        let (result, runs) = run(Reducer::new(case("a.xml", &input)).keep(selector), holding(&["<needle"]));
        assert_eq!(result, input.replace("<a/>", ""));
        assert!(runs < 10, "{runs}");
    }
    let marked = format!("<r>{ballast}\n<!-- DDBEGIN -->\n<a/><needle/>\n<!-- DDEND -->\n<b/></r>");
    assert_eq!(reduced("a.xml", &marked, &["<needle"]), marked.replace("<a/><needle/>\n", "<needle/>"));
    for (input, selector, cause) in [
        ("<a/>", "b", "matches no element"),
        ("<a/>", "a >", "not understood"),
        ("<a>DDBEGIN</a>", "a", "without a DDEND"),
    ] {
        let error = Reducer::new(case("a.xml", input)).keep(selector).run(&|_: &Case| true).unwrap_err();
        assert!(matches!(&error, Error::Invalid(text) if text.contains(cause)), "{error}");
    }
}

#[test]
fn a_skipped_pass_leaves_its_part() {
    let input = "<r><a/><needle b='long'></needle></r>";
    for (pass, result) in [
        (Pass::Prune, "<r><a/><needle/></r>"),
        (Pass::Hoist, "<r><needle/></r>"),
        (Pass::Attributes, "<needle b=''/>"),
        (Pass::Tidy, "<needle></needle>"),
    ] {
        assert_eq!(run(Reducer::new(case("a.xml", input)).skip(pass), holding(&["<needle"])).0, result);
    }
}

#[test]
fn thorough_renames_and_removes_pairs() {
    let input = "<r><left/><item id='widget'/><right/><link to='widget' size='12345'/></r>";
    let fails = |text: &str| {
        let value = |name: &str| {
            text.split_once(name).and_then(|(_, rest)| rest.split('\'').nth(1)).filter(|it| !it.is_empty())
        };
        value(" id=").is_some() && value(" id=") == value(" to=") && text.contains("<left") == text.contains("<right")
    };
    assert_eq!(run(Reducer::new(case("a.xml", input)).thorough(true), fails).0, "<r><a id='c'/><b to='c'/></r>");
}

#[test]
fn the_layout_is_kept_only_if_the_test_agrees() {
    let input = "<catalogue><department><first-product-on-offer/><second-product-on-offer/></department></catalogue>";
    let parts = ["<catalogue", "<department", "<first", "<second"];
    let laid_out = "<catalogue>\n  <department>\n    <first-product-on-offer/>\n    <second-product-on-offer/>\n  </department>\n</catalogue>\n";
    assert_eq!(run(Reducer::new(case("a.xml", input).with(spare_file())).pretty(true), holding(&parts)).0, laid_out);
    assert_eq!(
        run(Reducer::new(case("a.xml", input).with(spare_file())).pretty(true), |it| holding(&parts)(it)
            && !it.contains('\n'))
        .0,
        input
    );
}

#[test]
fn a_statement_that_goes_on_over_lines_is_indented() {
    let input = "<script>if (first)\n\t\twhile (second)\n\t\t\tthird();\n\telse\n\t\tfourth();</script>";
    let is_whole = |text: &str| text.split_whitespace().eq(input.split_whitespace());
    let is_script = |text: &str| is_whole(&text.replace("<script>\n  ", "<script>").replace("\n</", "</"));
    assert_eq!(
        run(Reducer::new(case("a.html", input).with(spare_file())).pretty(true), is_script).0,
        "<script>\n  if (first)\n    while (second)\n      third();\n  else\n    fourth();\n</script>\n"
    );
}

#[test]
fn the_layout_leaves_line_breaks_in_strings_alone() {
    let input = "<script>first(`a\n b${c}\n d`, 'e\\\n f');second()</script>";
    let is_whole = |text: &str| text.replace([' ', '\n'], "") == input.replace([' ', '\n'], "");
    let reducer = Reducer::new(case("a.html", input).with(spare_file())).skip(Pass::Values).pretty(true);
    assert_eq!(run(reducer, is_whole).0, "<script>\n  first(`a\n b${c}\n d`, 'e\\\n f');\n  second()\n</script>\n");
}

#[test]
fn the_surviving_ranges_are_those_of_the_input() {
    let input = "<r><a/><b>x needle</b></r>";
    let result = Reducer::new(case("a.xml", input)).run(&|case: &Case| text(case).contains("needle</b>")).unwrap();
    assert_eq!(
        result.surviving("a.xml").iter().map(|range| &input[range.clone()]).collect::<Vec<_>>(),
        ["<b>", "needle</b>"]
    );
}

#[test]
fn a_declaration_goes_if_the_failure_needs_only_the_text_of_its_use() {
    let result = reduced(
        "a.js",
        "function helper() { return 1 }\nvar size = measure();\nboom(helper, size);",
        &["boom(helper, size)"],
    );
    assert_eq!(result.trim(), "boom(helper, size);");
}

#[test]
fn custom_properties_that_nothing_names_go_in_one_run() {
    let unused: String = (0..200).map(|n| format!("--p{n}:{n}px;")).collect();
    let page = format!("<style>p{{{unused}--used:red;color:var(--used)}}</style><p>");
    let reducer = Reducer::new(case("a.html", &page)).max_tests(5);
    let result = reducer.run(&|case: &Case| case.main().bytes().windows(5).any(|it| it == b"color")).unwrap();
    let text = String::from_utf8_lossy(result.case.main().bytes()).into_owned();
    assert!(!text.contains("--p"), "{text}");
}
