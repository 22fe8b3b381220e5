//! A snapshot of the live page takes the place of its scripts.

use crate::browsers::BROWSERS;
use crate::common::Scratch;

const PAGE: &str =
    r#"<!doctype html><link rel="stylesheet" href="css/a.css"><div id="app"></div><script src="a.js"></script>"#;
const SCRIPT: &str = r#"
const root = app.attachShadow({mode: "open"});
root.innerHTML = "<p>text</p><input>";
root.querySelector("input").value = "typed";
root.adoptedStyleSheets = [new CSSStyleSheet()];
root.adoptedStyleSheets[0].insertRule("input { width: 3000px }");
"#;
const WHEN: &str =
    "--when 'app.shadowRoot.querySelector(\"input\").value && document.documentElement.scrollWidth > 2000'";

fn site() -> Scratch {
    Scratch::new().with("page.html", PAGE).with("a.js", SCRIPT).with("css/a.css", ".unused { top: 0 }")
}

#[test]
fn shadow_roots_added_rules_and_form_state_outlive_the_scripts() {
    for browser in BROWSERS {
        let site = site();
        site.run(&format!("xmlmin page.html --follow --browser {browser} {WHEN} --max-tests 6 --timeout 30 -o out"))
            .exits(0)
            .says("Going on from a snapshot");
        let page = site.read("out/page.html");
        assert!(page.contains("shadowrootmode") && page.contains("3000px") && page.contains("typed"), "{page}");
        assert!(!page.contains("<script") && !page.contains("unused"), "{page}");
    }
}

#[test]
fn a_snapshot_can_be_skipped() {
    let site = site();
    site.run(&format!("xmlmin page.html --follow --browser chromium {WHEN} --max-tests 6 --skip snapshot -o out"))
        .exits(0);
    assert!(site.read("out/page.html").contains("<script"));
}

#[test]
fn a_snapshot_that_does_not_fail_costs_three_runs_and_is_not_taken_again_on_resuming() {
    let site = site();
    let line = "xmlmin page.html --follow --browser chromium --when window.app?.shadowRoot\\&\\&root -v -o out";
    let first = site.run(&format!("{line} --max-tests 9")).exits(0);
    assert_eq!(first.stderr.matches("trying a snapshot").count(), 3, "{}", first.stderr);
    let second = site.run(&format!("{line} --max-tests 3 --resume")).exits(0);
    assert!(!second.stderr.contains("trying a snapshot"), "{}", second.stderr);
}

#[test]
fn a_whole_reduction_spends_at_most_three_runs_on_snapshots_that_do_not_fail() {
    let site =
        Scratch::new().with("page.html", "<script>a=1</script><!-- This makes the input larger than its snapshot. -->");
    let log = site.run("xmlmin page.html --browser chromium --when window.a -v --skip cause").exits(0).stderr;
    assert!(matches!(log.matches("trying a snapshot").count(), 2 | 3), "{log}");
}

#[test]
fn actions_that_a_snapshot_has_made_needless_cost_no_run() {
    let script =
        "onclick = () => document.body.innerHTML = '<p id=p>' // This makes the input larger than its snapshot.";
    let scratch = Scratch::new().with("page.html", format!("<b>open</b><script>{script}</script>"));
    let finished = scratch.run("xmlmin page.html --browser chromium --do 'click b' --do 'key a' --when p -v --json");
    let finished = finished.exits(0).says("Going on from a snapshot").never_says("drop");
    assert!(!finished.json()["reproduce"].as_str().unwrap().contains("click"));
}

#[test]
fn a_rule_that_a_script_holds_is_the_cause_at_its_own_line() {
    let script = "const root = app.attachShadow({mode: 'open'}), sheet = new CSSStyleSheet();\n\
                  root.innerHTML = '<p>text</p>';\n\
                  sheet.replaceSync('p { color: red; -webkit-min-logical-height: 3000px }');\n\
                  root.adoptedStyleSheets = [sheet];";
    let site = site().with("a.js", script);
    let line = "xmlmin page.html --follow --browser chromium --when 'app.offsetHeight > 2000' --json";
    let cause = &site.run(line).exits(0).says("Going on from a snapshot").json()["cause"];
    assert_eq!((&cause["file"], &cause["line"]), (&"a.js".into(), &3.into()));
    assert_eq!(cause["text"], "-webkit-min-logical-height: 3000px");
}

#[test]
fn a_report_says_what_a_script_measured_and_which_requests_were_refused() {
    let script = "app.style.height = innerHeight * 4 + 'px'; // This makes the input larger than its snapshot, by far.";
    let page =
        format!("<!doctype html><div id=app><img src=https://pictures.example/a.png></div><script>{script}</script>");
    let scratch = Scratch::new().with("page.html", page);
    let when = "app.offsetHeight > 2000 && document.images[0].src.includes(\"example\")";
    scratch.run(&format!("xmlmin page.html --browser chromium --when '{when}' --report bug.md")).exits(0);
    let report = scratch.read("bug.md");
    assert!(report.contains("a script wrote or measured: `height: 3072px`"), "{report}");
    assert!(report.contains("requests to `https://pictures.example` were refused"), "{report}");
}
