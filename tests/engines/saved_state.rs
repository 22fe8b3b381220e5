//! State of format 1 resumes with the failure that it had. The first release wrote the folders in
//! `state-v1`, with these commands and `--max-tests 6`.

use crate::common::Scratch;

#[track_caller]
fn resumes(folder: &str, arguments: &str, keeping: &str) -> String {
    let scratch = Scratch::new().with_copy_of(&format!("tests/engines/state-v1/{folder}"));
    let line = format!("xmlmin {arguments} --resume --no-pretty --json");
    let json = scratch.run(&line).exits(0).says("Resuming after 6 runs").never_says("Going back").json();
    assert_eq!(json["signature"], keeping);
    scratch.read(json["output"].as_str().unwrap())
}

#[test]
fn of_a_processor_and_a_reference() {
    let keeping = "exit code 2 with \"FORG0001: Cannot convert string '…' to an integer\"";
    let result = resumes("saxon", "doc.xsl --xslt saxon --against true", keeping);
    assert!(result.contains("xs:integer(") && !result.contains("spare"), "{result}");
}

#[test]
#[cfg(feature = "browser")]
fn of_a_browser_with_each_of_its_flags() {
    let flags = r#"--browser chromium --browser-arg=--lang=en --console 'bo"o\w' --when 'document.querySelector("b")' --viewport 400x300 --wait 0.01"#;
    let keeping = "\"the console matches --console and --when is true\"";
    let result = resumes("chromium", &format!("doc.html {flags}"), keeping);
    assert!(result.contains("<b>") && !result.contains("<p>"), "{result}");
}
