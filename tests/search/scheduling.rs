//! Each run is spent where it gains most.

use xmlmin::{Event, Pass, Reducer};

use super::programs::{Kind, Program};
use super::{case, holding, run, sheet};

#[test]
fn generated_programs_take_their_known_runs() {
    let total = |kind| (0..3).map(|seed| Program::new(kind, seed).solve(|reducer| reducer).0).sum::<usize>();
    assert_eq!(Kind::ALL.map(total), [111, 126, 93, 161, 124]);
}

#[test]
fn a_long_array_of_small_items_is_cut_in_groups() {
    let items: Vec<String> = (0..2000).map(|n| n.to_string()).collect();
    let (result, runs) = run(Reducer::new(case("a.js", format!("f([{}]);", items.join(",")))), holding(&["1234"]));
    assert_eq!(result, "1234");
    assert!(runs < 40, "{runs}");
}

#[test]
fn a_chain_of_entities_costs_no_run_for_each_link() {
    let runs = |length: usize| {
        let chain: String = (0..length).map(|n| format!("<!ENTITY e{n} '&e{};'>", n + 1)).collect();
        let xml = format!("<!DOCTYPE a [{chain}<!ENTITY e{length} 'needle'>]><a>&e0;</a>");
        let (result, runs) = run(Reducer::new(case("a.xml", xml)), holding(&["needle", "<a>&e"]));
        assert!(result.len() < 60, "{result}");
        runs
    };
    assert!(runs(400) <= runs(20) + 10);
}

#[test]
fn a_value_that_names_another_element_is_taken_for_a_reference() {
    let runs = |reference: &str| {
        let masters: String = (0..200).map(|n| format!("<master master-name='page{n}'/>")).collect();
        let xml =
            format!("<r><masters>{masters}</masters><sequence master-reference='{reference}'><x/></sequence></r>");
        run(Reducer::new(case("a.xml", xml)), holding(&["name='page77'", &format!("'{reference}'><x/>")])).1
    };
    assert!(runs("page77") < runs("part77"), "{} {}", runs("page77"), runs("part77"));
}

#[test]
fn a_list_of_which_much_is_needed_does_not_hold_up_cheap_cuts() {
    let rows: String = (0..300).map(|n| format!("<row note='{}{n}'/>", "padding ".repeat(20))).collect();
    let input = format!("<r>{rows}</r>");
    let reducer = Reducer::new(case("a.xml", &input)).max_tests(60);
    let (result, _) = run(reducer, |text| text.matches("<row").count() == 300);
    assert!(result.len() < input.len() / 4, "{}", result.len());
}

#[test]
fn a_thorough_search_leaves_a_skipped_pass_out_too() {
    let reducer = Reducer::new(case("a.xml", "<a x='1' y='2'><needle/></a>")).skip(Pass::Attributes).thorough(true);
    let (result, _) = run(reducer, holding(&["<a ", "<needle"]));
    assert_eq!(result.matches('=').count(), 2, "{result}");
}

#[test]
fn a_function_gives_way_to_its_expression() {
    let input = sheet(
        r#"<xsl:function name="f:g" xmlns:f="urn:f"><xsl:param name="a"/><xsl:param name="b"/><xsl:sequence select="needle($b)"/></xsl:function>
        <xsl:template match="/"><xsl:copy-of xmlns:f="urn:f" select="f:g(1, 42)"/></xsl:template>"#,
    );
    let is_reached = |text: &str| holding(&["name=\"a\"", "needle($b)", ", 42)"])(text) || text.contains("needle(42)");
    let (result, _) = run(Reducer::new(case("a.xsl", input)), |text| is_reached(text) && text.contains("copy-of"));
    assert_eq!(result, sheet(r#"<xsl:template match="/"><xsl:copy-of select="needle(42)"/></xsl:template>"#));
}

#[test]
fn the_variables_of_a_needed_statement_lead_to_the_others_among_thousands() {
    let runs = |used: [&str; 3]| {
        let statement = |n: usize| match n {
            310 => "var v310 = first();".to_owned(),
            920 => format!("var v920 = second({});", used[0]),
            1530 => format!("var v1530 = third({});", used[1]),
            1770 => format!("fourth({});", used[2]),
            _ => format!("var v{n} = other(v{});", n / 4 * 4 + 1),
        };
        let script: String = (0..2000).map(|n| format!("try {{ {} }} catch (e) {{}}\n", statement(n))).collect();
        let reducer = Reducer::new(case("a.js", script)).skip(Pass::Inline);
        let (result, runs) = run(reducer, holding(&["first(", "second(", "third(", "fourth("]));
        assert!(!result.contains("other") && !result.contains("try"), "{result}");
        runs
    };
    assert_eq!([runs(["v310", "v920", "v1530"]), runs(["a", "b", "c"])], [35, 81]);
}

#[test]
fn like_records_are_unwrapped_in_one_run() {
    let runs = |count: usize| {
        let rows: String = (0..count).map(|n| format!("<row><amount>{n}</amount></row>")).collect();
        let mut unwrappings = 0;
        let listen = |event: Event<'_>| {
            unwrappings += usize::from(matches!(event, Event::Tested(test) if test.step == "unwrapping"));
        };
        let reducer = Reducer::new(case("a.xml", format!("<r>{rows}</r>"))).on_event(listen);
        let (result, _) = run(reducer, |text| (0..count).all(|n| text.contains(&format!("<amount>{n}<"))));
        assert!(!result.contains("<row"), "{result}");
        unwrappings
    };
    assert_eq!([4, 30].map(runs), [3, 2]);
}

#[test]
fn a_string_in_code_that_gives_little_is_left_and_none_of_its_escapes_is_split() {
    let string = r"[a]\\".repeat(45);
    let is_needed = |text: &str| {
        assert!(text.split(|c| c != '\\').all(|backslashes| backslashes.len() % 2 == 0), "{text}");
        text.matches("[a]").count() == 45
    };
    assert_eq!(run(Reducer::new(case("a.js", format!("f('{string}');"))), is_needed).1, 29);
}

#[test]
fn no_candidate_lacks_a_child_that_xsl_fo_requires() {
    let item = "<list-item><list-item-label><block>1</block></list-item-label>\
                <list-item-body><block>a</block><block>needle</block></list-item-body></list-item>";
    let input = format!("<list-block xmlns='http://www.w3.org/1999/XSL/Format'>{item}{item}</list-block>");
    let fails = |text: &str| {
        if !text.contains("/XSL/Format") {
            return false;
        }
        let [items, labels, bodies] =
            ["<list-item>", "<list-item-label><b", "<list-item-body><b"].map(|it| text.matches(it).count());
        assert!(items == labels && items == bodies, "{text}");
        items > 0 && text.contains("needle")
    };
    let (result, _) = run(Reducer::new(case("a.fo", input)), fails);
    assert_eq!(result.matches("<block").count(), 2, "{result}");
}

#[test]
fn deep_nesting_is_not_unwrapped_by_one_level_a_run() {
    let xml = format!("{}<needle/>{}", "<a>".repeat(3000), "</a>".repeat(3000));
    let (result, runs) = run(Reducer::new(case("a.xml", xml)), holding(&["<needle"]));
    assert_eq!(result, "<needle/>");
    assert!(runs <= 60, "{runs}");
}
