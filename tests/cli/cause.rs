//! The cause that is named with no flag, and `--good`.

use serde_json::{Value, json};

use crate::common::{COUNT, Scratch};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    format!("<list>\n{}</list>\n", (0..count).map(|index| line(index) + "\n").collect::<String>())
}

fn item(index: usize) -> String {
    format!("<item n=\"{index}\">text {index}</item>")
}

fn place(json: &Value) -> Value {
    json!([json["cause"]["file"], json["cause"]["line"], json["cause"]["text"], json["cause"]["places"]])
}

#[test]
fn two_more_runs_name_the_line_at_fault_and_the_reports_lead_with_it() {
    let document = lines(20, |index| if index == 11 { "<item n='11' odd='yes'/>".to_owned() } else { item(index) });
    let scratch =
        Scratch::new().with("doc.xml", document).with_script("test", &format!("{COUNT}; grep -q odd=.yes \"$1\""));
    let finished = scratch.run("xmlmin doc.xml --json --report bug.md --report bug.html -- ./test").exits(0);
    let json = finished.says("Removing `odd='yes'` (doc.xml, line 13) makes the original pass.").json();
    assert_eq!((place(&json), &json["tests"]), (json!(["doc.xml", 13, "odd='yes'", 1]), &scratch.log().len().into()));
    assert!(
        scratch
            .read("bug.md")
            .starts_with("# `odd='yes'` causes `exit code 0`\n\n### Where in the original\n\nRemoving `odd='yes'`")
    );
    assert!(scratch.read("bug.html").contains("</h1>\n<p id=\"cause\">Removing <code>odd='yes'</code>"));

    let skipped = scratch.run("xmlmin doc.xml --json --skip cause -- ./test").exits(0).json();
    assert!(skipped["cause"].is_null());
    assert_eq!(skipped["tests"].as_u64().unwrap() + 2, json["tests"]);
}

#[test]
fn a_bug_that_stands_in_several_places_is_no_drift() {
    let document = lines(20, |index| if index % 7 == 3 { "<needle/>".to_owned() } else { item(index) });
    let json =
        Scratch::new().with("doc.xml", document).run("xmlmin doc.xml --json -- grep -q '<needle'").exits(0).json();
    assert_eq!((&json["cause"]["text"], &json["cause"]["places"]), (&"<needle/>".into(), &3.into()));
    assert_eq!(json["warnings"], json!([]));
}

#[test]
fn a_definition_is_named_together_with_its_uses() {
    let scratch = Scratch::new().with("doc.xml", r#"<r xmlns:p="urn:odd"><a p:x="1"/><b/></r>"#);
    let finished = scratch.run("xmlmin doc.xml -- grep -q urn:odd").exits(0);
    finished.says(r#"Removing `xmlns:p="urn:odd"` (doc.xml, line 1) and what refers to it makes the original pass."#);
}

#[test]
fn a_markdown_report_fits_a_tracker() {
    let mut scratch = Scratch::new().with("doc.xml", "<r><needle/></r>");
    for number in 0..20 {
        scratch = scratch.with(format!("parts/{number}.txt"), "`".repeat(9000));
    }
    let test = "grep -q '<needle' \"$1\" && cat parts/* | tr '`' '\\033'";
    let line = "xmlmin doc.xml --also parts --exit-code 0 --max-tests 3 --report bug.md -- ./test";
    let scratch = scratch.with_script("test", test);
    scratch.run(line).exits(0);
    let report = scratch.read("bug.md");
    assert!(report.len() <= 65_000 && report.contains("There is no room here for"), "{}", report.len());
    assert!(report.contains("<needle/>") && report.contains("### Versions"));
}

/// Fails if the amounts do not add up to 100.
const SUM: &str =
    r#"grep -o 'amount>[0-9][0-9]*<' "$1" | tr -dc '0-9\n' | awk '{ sum += $1 } END { exit !NR || sum == 100 }'"#;

#[test]
fn good_finds_one_change_among_hundreds_and_keeps_it() {
    let version = |amount: &'static str, other: fn(usize) -> String| {
        lines(400, move |index| match index {
            20 => "<amount>73</amount>".to_owned(),
            333 => format!("<amount>{amount}</amount>"),
            _ => other(index),
        })
    };
    let good = version("27", |index| format!("  <item old='' n='{index}'>earlier {index}</item>"));
    let scratch = Scratch::new().with("doc.xml", version("72", item)).with("old.xml", good).with_script("test", SUM);
    let finished = scratch.run("xmlmin doc.xml --good old.xml -v --json --report bug.md -- ./test").exits(0);
    assert!(finished.stderr.matches("undo ").count() <= 21, "{}", finished.stderr);
    let json = finished.says("Changing `72` to `27` (doc.xml, line 335) makes the original pass.").json();
    assert_eq!(json["good"], "doc.min.good.xml");
    let result = scratch.read("doc.min.xml");
    assert!(result.len() < 80 && result.contains(">73<"), "{result}");
    assert_eq!(scratch.read("doc.min.good.xml"), result.replace("72", "27"));
    scratch.run("./test doc.min.xml && ! ./test doc.min.good.xml").exits(0);
    assert!(scratch.read("bug.md").contains("### What changed\n\n```diff\n--- doc.min.xml (passes)"));
}

#[test]
fn good_finds_what_the_input_has_lost_with_any_number_of_jobs() {
    let good = lines(30, |index| if index == 9 { "<order><id>7</id><paid/></order>".to_owned() } else { item(index) });
    let scratch = Scratch::new().with("doc.xml", good.replace("<paid/>", "")).with("old.xml", good);
    let scratch = scratch.with_script("test", r#"grep -q '<order' "$1" && ! grep -q '<paid' "$1""#);
    for jobs in [1, 3] {
        scratch.run(&format!("xmlmin doc.xml -j {jobs} --good old.xml -- ./test")).exits(0).says("Adding `<paid/>`");
        assert_eq!(
            [scratch.read("doc.min.xml"), scratch.read("doc.min.good.xml")],
            ["<order/>", "<order><paid/></order>"]
        );
    }
}

#[test]
fn a_good_file_stands_for_the_input_most_like_it_and_a_folder_for_all() {
    let (page, style) = ("<p class=note>One<p>Two", "p { margin: 0 }\n.note { color: red; top: 1px }\n");
    let scratch = Scratch::new().with("page.html", page).with("site.css", style);
    let scratch = scratch.with("old/page.html", "<p>Other").with("old/site.css", style.replace("red", "blue"));
    for good in ["old/site.css", "old"] {
        let json = scratch
            .run(&format!("xmlmin page.html --also site.css --good {good} --json -- sh -c 'grep -q red site.css'"));
        assert_eq!(place(&json.exits(0).json()), json!(["site.css", 2, "color: red;", 1]));
        assert_eq!(scratch.read("page.min.good/site.css"), scratch.read("page.min/site.css").replace("red", "blue"));
    }
}

#[test]
fn a_good_version_that_is_of_no_use_is_refused_and_nothing_is_written() {
    let scratch = Scratch::with_haystack().with("bad.xml", "<r><needle/></r>").with("other.xml", "<menu>soup</menu>");
    for (good, refusal) in [
        ("bad.xml", "the good version shows the failure too"),
        ("other.xml", "the good version has nothing in common with the input"),
        ("absent.xml", "cannot read absent.xml"),
    ] {
        scratch.run(&format!("xmlmin doc.xml --good {good} -- grep -q '<needle'")).exits(2).says(refusal);
    }
    assert_eq!(scratch.names(""), ["bad.xml", "doc.xml", "other.xml"]);
}

#[test]
fn a_style_is_named_before_the_text_that_it_styles_and_before_how_a_script_is_loaded() {
    let page = "<style>p { color: red; white-space: nowrap }</style>\n<script defer>a()</script><p>lengthy</p>";
    let test = r#"grep -q 'white-space: nowrap' "$1" && grep -q '>lengthy' "$1" && grep -q '<script defer' "$1""#;
    let json = Scratch::new()
        .with("a.html", page)
        .with_script("test", test)
        .run("xmlmin a.html --json -- ./test")
        .exits(0)
        .json();
    assert_eq!(json["cause"]["text"], "white-space: nowrap");
}

#[test]
fn the_viewport_of_a_page_is_never_its_trigger() {
    let scratch = Scratch::new().with("a.html", "<meta name=viewport content=x><p>One<pre>wide</pre><pre>wider</pre>");
    let line = "xmlmin a.html --json -- sh -c 'grep -q name=viewport a.html && grep -q \"<pre\" a.html'";
    let json = scratch.run(line).exits(0).json();
    assert!(json["trigger"]["text"].as_str().unwrap().starts_with("<pre"), "{json}");
}

#[test]
fn a_use_is_the_trigger_and_not_the_body_that_its_definition_needs() {
    let uses = "<attribute name='a'><ref name='flag'/></attribute><attribute name='b'><text/></attribute>";
    let grammar = format!(
        "<grammar xmlns='http://relaxng.org/ns/structure/1.0'><start><element name='r'>{uses}</element></start>\
         <define name='flag'><value>yes</value></define></grammar>"
    );
    let line = "xmlmin a.rng --json -- sh -c 'grep -q \"<ref name=.flag\" a.rng'";
    let json = Scratch::new().with("a.rng", grammar).run(line).exits(0).json();
    assert_eq!(json["trigger"]["text"], "<ref name='flag'/>");
}
