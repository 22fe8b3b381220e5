//! A failure's message as a guide to what it needs.

use xmlmin::{Case, File, Oracle, Outcome, Pass, Reducer, Trial, Verdict};

use super::{case, sheet, text};

/// Fails while some file has the needle, and always prints the same.
struct Saying<'a>(&'a str);

impl Oracle for Saying<'_> {
    fn test(&self, case: &Case, _: &Trial<'_>) -> std::io::Result<Verdict> {
        let fails = case.files().iter().any(|file| String::from_utf8_lossy(file.bytes()).contains("n=\"700\""));
        Ok(Verdict::new(if fails { Outcome::Fails } else { Outcome::Passes }).with_output(self.0))
    }
}

/// The needle is in the 700th row, which is on line 701 if rows have their own lines.
fn rows(separator: &str) -> String {
    let rows: String = (1..=1000).map(|n| format!("{separator}<row n=\"{n}\"/>")).collect();
    format!("<rows>{rows}</rows>")
}

fn runs(reducer: Reducer<'_>, message: &str) -> usize {
    let result = reducer.run(&Saying(message)).unwrap();
    assert_eq!(text(&result.case), "<row n=\"700\"/>", "{message}");
    result.tally.total()
}

fn runs_on_rows(message: &str) -> usize {
    runs(Reducer::new(case("data/a.xml", rows("\n  "))), message)
}

#[test]
fn each_tools_way_to_name_a_line_saves_the_halving() {
    let blind = runs_on_rows("");
    for message in [
        "data/a.xml:701: element row: parser error",
        "/home/x/data/a.xml:701:17: fatal error",
        "line 701 column 3 - Warning: trimming empty <row>",
        "runtime error: file a.xml line 701 element row",
        "Error on line 701 column 17 of a.xml:\n  SXXP0003",
        "SAXParseException; systemId: file:/x/data/a.xml; lineNumber: 701; columnNumber: 17; no",
        "Bad row (Occurred in entity 'file:///x/a.xml', at line 701, column 701.)",
        "a.xml:5: warning: odd\n\n\n\n\na.xml:701: error: wrong",
    ] {
        assert!(runs_on_rows(message) + 8 <= blind, "{message}: {} against {blind}", runs_on_rows(message));
    }
}

#[test]
fn a_word_that_stands_in_one_attribute_saves_the_halving() {
    let document = rows("").replace("n=\"700\"", "n=\"700\" type=\"strqng\"");
    let runs_with = |message| runs(Reducer::new(case("a.xml", document.clone())), message);
    assert!(runs_with("error: unknown kind strqng") + 3 <= runs_with("error: unknown kind"));
}

#[test]
fn lines_of_other_files_and_impossible_lines_change_nothing() {
    let blind = runs_on_rows("");
    for message in [
        "./check.sh: line 5: 4711 Segmentation fault",
        "sh: line 5: no such command",
        "  File \"test.py\", line 12, in main",
        "data.a.xml:300: error",
        "12:30:45 error",
        "a.xml:0: error",
        "a.xml:99999: error",
        "a.xml:99999999999999999999999: error",
    ] {
        assert_eq!(runs_on_rows(message), blind, "{message}");
    }
    let skipping = Reducer::new(case("a.xml", rows("\n  "))).skip(Pass::Clue);
    assert_eq!(runs(skipping, "a.xml:701: error"), blind);
}

#[test]
fn a_wrong_line_costs_a_few_runs_and_leaves_nothing_behind() {
    let blind = runs_on_rows("");
    for line in [2, 350, 702, 1001] {
        assert!(runs_on_rows(&format!("a.xml:{line}: error")) <= blind + 6, "{line}");
    }
}

#[test]
fn a_column_finds_the_place_in_a_document_of_one_line() {
    let column = rows("").find("<row n=\"701\"").unwrap() + 1;
    let with = |message: &str| runs(Reducer::new(case("a.xml", rows(""))), message);
    assert!(with(&format!("a.xml:1:{column}: error")) + 8 <= with("a.xml:1: error"));
}

#[test]
fn a_blamed_template_stays_while_its_callers_go() {
    let template = |n: usize| {
        let calls = if n.is_multiple_of(7) { "<xsl:call-template name=\"t\"/>" } else { "" };
        format!("\n<xsl:template match=\"e{n}\">{calls}</xsl:template>")
    };
    let library = sheet("\n<xsl:template name=\"t\">\n<row n=\"700\"/>\n</xsl:template>");
    let main = sheet(&format!("<xsl:include href=\"b.xsl\"/>{}", (0..200).map(template).collect::<String>()));
    let with = |message: &str| {
        let result =
            Reducer::new(case("a.xsl", &main).with(File::new("b.xsl", library.as_str()))).run(&Saying(message));
        result.map(|result| (result.tally.total(), result.case.size())).unwrap()
    };
    let ((runs, size), (blind_runs, blind_size)) = (with("compilation error: file b.xsl line 3"), with(""));
    assert!(runs < blind_runs && size <= blind_size, "{runs} runs, {size} bytes against {blind_runs}, {blind_size}");
}

#[test]
fn a_blamed_element_leaves_ancestors_with_rules_behind_at_once() {
    /// Each `box` must start with a `head`, and the message names the needle's line.
    struct Validator;

    impl Oracle for Validator {
        fn test(&self, case: &Case, _: &Trial<'_>) -> std::io::Result<Verdict> {
            let text = text(case);
            let line = text.lines().position(|line| line.contains("<needle"));
            Ok(match line.filter(|_| text.matches("<box").count() == text.matches("<head").count()) {
                Some(line) => Verdict::new(Outcome::Fails).with_output(format!("a.xml:{}: error", line + 1)),
                None => Verdict::new(Outcome::FailsOtherwise),
            })
        }
    }

    let (open, close) = ("<box>\n<head/>\n<p>text</p>\n".repeat(12), "</box>\n".repeat(12));
    let runs = |left_out: &str| {
        let reducer = Reducer::new(case("a.xml", format!("<r>\n{open}<p>\n<needle/>\n</p>\n{close}</r>")));
        let result = reducer.leave_out(left_out).run(&Validator).unwrap();
        (text(&result.case), result.tally.total())
    };
    let (with, without) = (runs(""), runs("lift-blamed"));
    assert_eq!(with.0, "<needle/>");
    assert!(2 * with.1 < without.1, "{with:?} {without:?}");
}
