//! Edits that the search makes without a run of their own.

use xmlmin::{Case, Event, Reducer};

use super::{case, holding, run, sheet, text};

/// Six variables, each of which is used once and can be inlined.
fn variables() -> String {
    let variables: String = (1..=6).map(|n| format!("<xsl:variable name=\"v{n}\" select=\"{n}{n}\"/>")).collect();
    let uses: String = (1..=6).map(|n| format!("<xsl:value-of select=\"$v{n}\"/>")).collect();
    sheet(&format!("<xsl:template match=\"/\">{variables}{uses}</xsl:template>"))
}

const VALUES: [&str; 6] = ["11", "22", "33", "44", "55", "66"];

#[test]
fn several_inlinings_share_one_run() {
    let mut counts = vec![6];
    let count = |event: Event<'_>| {
        if let Event::Improved(best) = event {
            counts.push(text(best).matches("<xsl:variable").count());
        }
    };
    let fails = |text: &str| holding(&VALUES)(text) && text.matches("<xsl:value-of").count() == 6;
    run(Reducer::new(case("a.xsl", variables())).on_event(count), fails);
    counts.dedup();
    assert!(counts.len() <= 3 && counts.last() == Some(&0), "{counts:?}");
}

#[test]
fn an_inlining_that_loses_the_failure_is_taken_back_and_the_others_stay() {
    for n in 1..=6 {
        let name = format!("$v{n}");
        let fails =
            |text: &str| holding(&VALUES)(text) && text.matches("<xsl:value-of").count() == 6 && text.contains(&name);
        let (result, _) = run(Reducer::new(case("a.xsl", variables())), fails);
        assert!(fails(&result) && result.matches("<xsl:variable").count() == 1, "{result}");
    }
}

#[test]
fn runs_that_missed_for_lost_white_space_prove_nothing() {
    let input = "<a x=\"1\" y=\"2\">\n <b z=\"3\"/>\t<c w=\"4\">long text</c>\n</a>";
    let fails = |text: &str| text.contains("<b") && text.contains("/>\t<c");
    for jobs in [1, 4] {
        assert_eq!(run(Reducer::new(case("a.xml", input)).jobs(jobs), fails).0, "<a><b/>\t<c/></a>");
    }
}

#[test]
fn a_reduction_that_is_stopped_gives_a_case_that_was_seen_to_fail() {
    let fails = |case: &Case| holding(&VALUES)(&text(case)) && text(case).contains("$v3");
    for most in 4..40 {
        let result = Reducer::new(case("a.xsl", variables())).max_tests(most).run(&fails).unwrap();
        assert!(fails(&result.case), "{most}");
    }
}
