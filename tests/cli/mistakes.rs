//! Each mistake gets a clear message, and nothing is written.

use crate::common::Scratch;

#[test]
fn usage_mistakes_get_one_line_and_exit_2() {
    let scratch = Scratch::with_haystack().with("empty.xml", "").with("folder/file", "").with("plain.sh", "exit 0");
    let before = scratch.names(".");
    for (line, cause) in [
        ("missing.xml -- true", "cannot read missing.xml: No such file"),
        ("folder -- true", "folder is a folder"),
        ("empty.xml -- true", "empty.xml is empty"),
        ("/dev/null -- true", "not a regular file"),
        ("doc.xml", "put the command that fails after --"),
        ("doc.xml xmllint --noout", "put -- before the command"),
        ("doc.xml empty.xml -- cat empty.xml", "--also"),
        ("doc.xml -- no-such-program", "cannot start no-such-program: not found on PATH"),
        ("doc.xml -- plain.sh", "write ./plain.sh"),
        ("doc.xml -- ./plain.sh", "chmod +x"),
        ("doc.xml -- 'grep -q needle'", "without quotes"),
        ("doc.xml --match '(' -- true", "bad pattern: unclosed group"),
        ("doc.xml --mach x -- true", "'--match'"),
        ("doc.xml --signal BOOM -- true", "expected a signal"),
        ("doc.xml --jobs 0 -- true", "expected a number"),
        ("doc.xml --timeout soon -- true", "expected a time"),
        ("doc.xml --keep '[' -- true", "selector"),
        ("doc.xml --also missing -- true", "cannot read missing"),
        ("doc.xml -o doc.xml -- true", "is an input"),
        ("doc.xml -o folder -- true", "not a folder"),
        ("doc.xml -o missing/out.xml -- true", "cannot write missing/out.xml"),
        ("doc.xml --report report.txt -- true", ".html or .md"),
        ("doc.xml -o out.html --report out.html -- true", "outside the output"),
        ("doc.xml --work-dir missing -- true", "cannot make a working folder in missing"),
        ("doc.xml --launcher no-such-launcher -- true", "cannot start no-such-launcher"),
    ] {
        let finished = scratch.run(&format!("xmlmin --json {line}")).exits(2).says(cause);
        assert_eq!(finished.stderr.lines().count(), 1, "{}", finished.stderr);
        let json = finished.json();
        assert_eq!((&json["outcome"], &json["tests"]), (&"error".into(), &0.into()));
        assert!(json["error"].as_str().unwrap().contains(cause));
    }
    assert_eq!(scratch.names("."), before);
    assert_eq!(scratch.temporary_files(), [""; 0]);
}

#[test]
fn an_input_that_does_not_fail_is_explained() {
    let scratch = Scratch::with_haystack().with("doc.min.xml", "earlier").with_script("test", "echo all is well");
    let finished = scratch.run("xmlmin doc.xml --json --signal SEGV -- ./test").exits(1);
    let finished = finished.says("did not show the failure (SIGSEGV) in 20 runs").says("Command: ./test doc.xml");
    let json = finished.says("/work\n").says("Status:  exit code 0").says("all is well").json();
    assert_eq!((&json["outcome"], &json["tests"]), (&"not_reproduced".into(), &20.into()));
    assert_eq!(scratch.names("."), ["doc.min.xml", "doc.xml", "test"]);
    assert_eq!(scratch.read("doc.min.xml"), "earlier");
}

#[test]
#[ignore = "needs xmllint"]
fn a_test_that_accepts_anything_is_refused() {
    let scratch = Scratch::with_haystack();
    for command in ["true", "false", "xmllint --noout", "xmllint --no-such-option"] {
        let finished = scratch.run(&format!("xmlmin doc.xml --json -- {command}")).exits(1);
        assert_eq!(
            finished.says("may not fail, or the test may ignore it").says("--match").json()["outcome"],
            "accepts_anything"
        );
    }
    assert_eq!(scratch.names("."), ["doc.xml"]);
}

#[test]
fn an_input_that_hangs_unasked_stops_at_the_first_run() {
    let finished = Scratch::with_haystack().run("xmlmin doc.xml --json --timeout 0.2 -- sh -c 'sleep 600'").exits(1);
    assert_eq!(finished.says("--hang").json()["tests"], 1);
}

#[test]
fn a_pseudo_class_is_refused_by_keep() {
    let scratch = Scratch::new().with("doc.html", "<ul><li>One<li>Two</ul>");
    scratch.run("xmlmin doc.html --keep li:first-child -- grep -q Two").exits(2).says("is not understood");
}
