//! State of an earlier format resumes with the failure that it had. The releases of formats 1 and 2
//! wrote the folders `state-v1` and `state-v2`, with these commands and `--max-tests 6`.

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
    let keeping = "exit code 2 with \"FORG0001: Cannot convert string '…' to an integer\"";
    let result = resumes("state-v1/saxon", "doc.xsl --xslt saxon --against true", keeping);
    assert!(result.contains("xs:integer(") && !result.contains("spare"), "{result}");
}

#[test]
#[cfg(feature = "browser")]
fn of_a_browser_with_each_of_its_flags() {
    let flags = r#"--browser chromium --browser-arg=--lang=en --console 'bo"o\w' --when 'document.querySelector("b")' --viewport 400x300 --wait 0.01"#;
    let keeping = "\"the console matches --console and --when is true\"";
    let result = resumes("state-v1/chromium", &format!("doc.html {flags}"), keeping);
    assert!(result.contains("<b>") && !result.contains("<p>"), "{result}");
}

#[test]
fn of_a_stylesheet_that_would_now_be_traced() {
    let keeping = "exit code 10 with \"xmlXPathCompOpEval: function needle not found\"";
    let result = resumes("state-v2", "doc.xsl --xslt xsltproc", keeping);
    assert!(result.contains("needle()") && !result.contains("<p>"), "{result}");
}
