//! State of an earlier format is resumed. The releases of formats 1 and 3 wrote the folders `state-v1` and `state-v3`,
//! with these commands and `--max-tests 6`. Only the folder that a saved message names is replaced.

use crate::common::Scratch;

#[track_caller]
fn resumes(folder: &str, arguments: &str, keeping: &str) -> String {
    let scratch = Scratch::new().with_copy_of(&format!("tests/engines/{folder}"));
    let line = format!("xmlmin {arguments} --resume --no-pretty --json");
    let json = scratch.run(&line).exits(0).says("Resuming after 6 runs").never_says("Going back").json();
    assert_eq!(json["signature"], keeping);
    scratch.read(json["output"].as_str().unwrap())
}

#[test]
fn of_a_processor_and_a_reference() {
    let keeping = "exit code 2 with \"FORG0001: Cannot convert string \"12 doc\" to an integer\"";
    let result = resumes("state-v1/saxon", "doc.xsl --xslt saxon --against true", keeping);
    assert!(result.contains("xs:integer(") && !result.contains("spare"), "{result}");
}

#[test]
fn of_a_browser_with_each_of_its_flags() {
    let flags = r#"--browser chromium --browser-arg=--lang=en --console 'bo"o\w' --when 'document.querySelector("b")' --viewport 400x300 --wait 0.01"#;
    let keeping = r#"a true --when and a console message that matches /bo"o\w/"#;
    let result = resumes("state-v1/chromium", &format!("doc.html {flags}"), keeping);
    assert!(result.contains("<b>") && !result.contains("<p>"), "{result}");
}

#[test]
fn of_a_stylesheet_with_a_parameter() {
    let keeping = "exit code 10 with \"xmlXPathCompOpEval: function needle not found\"";
    let result = resumes("state-v3/xsltproc", "doc.xsl --xslt xsltproc --param a=1 --against true", keeping);
    assert!(result.contains("needle()") && !result.contains("<p>"), "{result}");
}

#[test]
fn of_a_page_with_an_action() {
    let flags = r#"--browser chromium --when 'document.querySelector("b")' --do 'key Tab' --mobile"#;
    let result = resumes("state-v3/chromium", &format!("doc.html {flags}"), "\"--when is true\"");
    assert!(result.contains("<b>") && !result.contains("<p>"), "{result}");
}

#[test]
fn of_a_search_for_slowness_whose_records_were_folded() {
    let scratch = Scratch::new().with_copy_of("tests/engines/state-v3/slow");
    let json =
        scratch.run("xmlmin doc.xml --slow 0.2 --resume --json -- ./test").exits(0).says("Resuming after").json();
    assert!(json["replayed"].as_u64().unwrap() > 0 && !scratch.read("doc.min.xml").contains("junk"), "{json}");
}

#[test]
fn in_several_parts_after_it_has_been_migrated() {
    let scratch = Scratch::new().with_copy_of("tests/engines/state-v1/saxon");
    let line = "xmlmin doc.xsl --xslt saxon --against true --resume";
    scratch.run(&format!("{line} --max-tests 4")).exits(0);
    scratch.run(&format!("{line} --param a=1")).exits(2).says("the test has changed (--param)");
    scratch.run(line).exits(0).says("Resuming after 10 runs");
}

#[test]
fn of_a_comparison_that_kept_the_first_difference() {
    let arguments = r#"doc.xml --resume --no-pretty --against cat -- sed 's/<b n="1"/& extra=""/; s/lost//'"#;
    let scratch = Scratch::new().with_copy_of("tests/engines/state-v3/differs");
    let finished = scratch.run(&format!("xmlmin {arguments}")).exits(0).says("Resuming after 6 runs");
    finished.says("Keeping \"the outputs differ: an extra attribute 'extra' of b\"").never_says("Going back");
    assert_eq!(scratch.read("doc.min.xml").trim(), r#"<b n="1"/>"#);
}

#[test]
fn of_a_recorded_folder_whose_links_were_rewritten() {
    let scratch = Scratch::new().with_copy_of("tests/engines/state-v3/recorded");
    let line = "xmlmin a.har --browser chromium --console 'cors 200' --wait 0.3 --resume";
    scratch.run(line).exits(0).says("Resuming after 6 runs").never_says("Going back").never_says("Saved the page");
    assert!(scratch.read("a.recorded/shop/index.html").contains("src=/b.test/app.js"));
    scratch.run("grep -r spare a.min").exits(1);
}
