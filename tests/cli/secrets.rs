//! What is private stays so, in reports and in the files beside the result.

use std::os::unix::fs::MetadataExt;

use crate::common::{HAYSTACK, Scratch};

#[test]
fn credentials_in_an_address_reach_no_report() {
    let test = r#"grep -q '<needle' "$1" && echo "error: $2 refuses ${2##*=}" >&2 && exit 3"#;
    let scratch = Scratch::with_haystack().with_script("upload", &format!("{test}\nexit 0"));
    let line = "xmlmin doc.xml --json --report bug.md --report bug.html -- ./upload doc.xml \
                'https://bob:hunter2@erp.test/in?page=2&token=s3cr3t'";
    let summary = scratch.run(line).exits(0).stdout;
    for text in [scratch.read("bug.md"), scratch.read("bug.html"), summary] {
        assert!(text.contains("erp.test/in?page=2") && !text.contains("hunter2") && !text.contains("s3cr3t"), "{text}");
    }
}

#[test]
fn an_anonymous_report_masks_or_lists_what_the_test_prints_from_other_files() {
    let scratch = Scratch::with_haystack().with("staff.xml", "<p>Smithers</p>").with("unnamed", "Burns");
    let scratch = scratch.with_script("test", r#"cat "$2" un*ed; grep -q '<[a-z]*/></' "$1""#);
    let finished = scratch.run("xmlmin doc.xml -q --anonymize --report bug.md -- ./test doc.xml staff.xml");
    finished.exits(0).says("Burns");
    assert!(!scratch.read("bug.md").contains("Smithers"));
}

#[test]
fn an_anonymous_host_leads_nowhere() {
    let scratch =
        Scratch::new().with("doc.xml", r#"<r><s a="10.20.30.40" b="erp.smithers.com"/><other>text</other></r>"#);
    scratch.run(r#"xmlmin doc.xml --anonymize -- grep -qE '"[0-9.]{7,}" .*"[a-z]+\.[a-z.]+"'"#).exits(0);
    let result = scratch.read("anonymous.min.xml");
    assert!(result.contains(r#""192.0.2.0""#) && result.contains(r#".invalid""#), "{result}");
}

#[test]
fn an_anonymous_result_is_no_larger_than_its_input() {
    let scratch = Scratch::new().with("doc.xml", "<r>&#90;</r>");
    scratch.run("xmlmin doc.xml --anonymize -- grep -q '>&#[0-9]*;<'").exits(0);
    assert_eq!(scratch.read("anonymous.min.xml"), "<c>&#65;</c>");
}

#[test]
fn a_stopped_anonymous_job_leaves_no_private_twin_once_it_has_finished() {
    let scratch = Scratch::with_haystack().with("good.xml", HAYSTACK.replace("needle", "straw"));
    let job = |flags: &str| format!("xmlmin doc.xml --good good.xml --anonymize {flags} -- grep -q '<needle'");
    scratch.run(&format!("{} && {}", job("--max-tests 9"), job("--resume"))).exits(0);
    assert_eq!(scratch.names("."), ["anonymous.min.good.xml", "anonymous.min.xml", "doc.xml", "good.xml"]);
}

#[test]
fn an_input_that_is_private_by_its_folder_gets_private_copies() {
    let scratch = Scratch::new().with("secret/doc.xml", HAYSTACK);
    scratch.set_mode("secret", 0o700);
    scratch.run("umask 022; xmlmin secret/doc.xml -o out.xml --report bug.html -- grep -q '<needle'").exits(0);
    assert_eq!(["out.xml", "bug.html"].map(|name| scratch.path(name).metadata().unwrap().mode() & 0o777), [0o600; 2]);
}
