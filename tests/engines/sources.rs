//! The user's own source: where an exception is thrown, the call that throws alone, and a judge that is not cut.

use crate::browsers::BROWSERS;
use crate::common::Scratch;

/// The call that throws is reached only through a chain of 300 functions.
fn framework() -> Scratch {
    let chain: String =
        (0..300).map(|at| format!("function step{at}(state){{return step{}(state)}}", at + 1)).collect();
    let own = "function step300(state){state.box.scrollToTheEnd(state.speed)}";
    let start = "step0({box: document.querySelector('div'), speed: 2})";
    let map =
        r#"{"version": 3, "sources": ["../src/List.jsx", "../src/frame.js"], "names": [], "mappings": "AAWI;ACXJ"}"#;
    Scratch::new()
        .with("index.html", "<div></div><script src=assets/app.js></script>")
        .with("assets/app.js", format!("{own}\n{chain}{start}\n//# sourceMappingURL=app.js.map"))
        .with("assets/app.js.map", map)
}

#[test]
fn the_call_that_throws_is_lifted_out_and_placed_in_the_users_files() {
    for browser in BROWSERS {
        let scratch = framework();
        let line = format!("xmlmin index.html --follow --browser {browser} --console scrollToTheEnd --max-tests 6");
        let finished =
            scratch.run(&format!("{line} --json --report bug.md")).exits(0).says("only the code that throws");
        assert_eq!(finished.json()["stack"][0], "src/List.jsx:12:5", "{browser}");
        assert!(scratch.read("bug.md").contains("src/List.jsx:12:5"));
        assert_eq!(scratch.names("index.min"), ["index.html"]);
        assert!(scratch.read("index.min/index.html").len() < 300, "{browser}");
    }
}

#[test]
fn a_kept_link_keeps_its_file_whole_and_a_suites_test_runs_from_its_root() {
    let harness = "function unused() {}\nfunction judge(value) { if (!value) console.log('FAIL') }\n";
    let test = "<script src=/resources/testharness.js></script><p>text<script>judge(window.absent)</script>";
    let scratch = Scratch::new().with("resources/testharness.js", harness).with("css/grid/t.html", test);
    let line = "xmlmin css/grid/t.html --follow --browser chromium --console FAIL --keep 'script[src]' -o out";
    scratch.run(line).exits(0);
    assert_eq!(scratch.read("out/resources/testharness.js"), harness);
    assert!(!scratch.read("out/css/grid/t.html").contains("text"));
}

#[test]
fn a_bad_value_is_followed_to_the_data_and_the_library_stays_whole() {
    let chain: String = (0..600).map(|at| format!("function step{at}(it){{return step{}(it)}}", at + 1)).collect();
    let library = format!("{chain}function step600(it){{return it.legend.text.length}}");
    let own = "step0({\n  title: 'Sales',\n  legend: 17,\n});";
    let page = "<h1>Chart</h1><script src=chart.js></script><script src=own.js></script>";
    let scratch = Scratch::new().with("index.html", page).with("chart.js", &library).with("own.js", own);
    let line = "xmlmin index.html --follow --browser chromium --console \"reading 'length'\" --json -o out";
    let json = scratch.run(line).exits(0).says("left whole as a library").says(" in step600").json();
    assert_eq!(scratch.read("out/chart.js"), library);
    assert!(scratch.read("out/index.html").contains("legend"), "{}", scratch.read("out/index.html"));
    assert!(json["tests"].as_u64().unwrap() <= 40, "{json}");
}
