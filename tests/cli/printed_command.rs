//! The command that is printed at the end shows the failure of the result, and not that of the input.

use crate::common::{HAYSTACK, Scratch};

/// Reduces with these arguments, takes the failure out of each of `inputs`, and runs the printed line in `sh`.
#[track_caller]
fn printed_line(scratch: &Scratch, arguments: &str, inputs: &[&str]) -> String {
    let json = scratch.run(&format!("xmlmin --json {arguments}")).exits(0).never_says("Warning").json();
    let line = json["reproduce"].as_str().unwrap().to_owned();
    inputs.iter().for_each(|input| scratch.write(input, "<r/>"));
    assert!(!line.contains("$'") && !line.contains('\n'), "{line}");
    assert!(scratch.command("sh").args(["-c", &line]).output().unwrap().status.success(), "{line}");
    line
}

#[test]
#[ignore = "needs Python and node"]
fn code_may_name_the_input() {
    let in_node = "process.exitCode = +!require('fs').readFileSync(__dirname + '/doc.xml').includes('<needle')";
    for command in [
        "node check.js",
        "python3 -c 'import sys\nsys.exit(\"<needle\" not in open(\"doc.xml\").read())\n'",
        r#"perl -e 'open F, "doc.xml"; exit !grep /<needle/, <F>'"#,
        "sh -c 'cat *c.xml | grep -q \"<needle\"'",
        "make -s check",
    ] {
        let scratch = Scratch::with_haystack().with("check.js", in_node);
        scratch.write("Makefile", "check:\n\tgrep -q '<needle' doc.xml\n");
        printed_line(&scratch, &format!("doc.xml -- {command}"), &["doc.xml"]);
    }
}

#[test]
fn the_test_may_enter_the_inputs_folder() {
    for rest in [
        "--also 'my site' -- sh -c 'cd my*e && grep -rq \"<needle\" .'",
        "-- sh -c 'cd \"my site\" && grep -q \"<needle\" doc.xml'",
        "-- sh -c 'cd / && grep -q \"<needle\" \"$0\"'",
    ] {
        let scratch = Scratch::new().with("my site/doc.xml", HAYSTACK).with("my site/other.xml", "<other/>");
        printed_line(&scratch, &format!("'my site/doc.xml' -o out {rest}"), &["my site/doc.xml"]);
    }
}

#[test]
fn a_script_for_c_reduce_finds_files_of_two_folders_by_their_names() {
    let scratch = Scratch::new()
        .with("one/a.xml", "<r><first/><c/></r>")
        .with("two/b.xml", HAYSTACK)
        .with_script("test.sh", "grep -q '<first' a.xml && grep -q '<needle' b.xml");
    printed_line(&scratch, "one/a.xml --also two/b.xml -o out -- ./test.sh", &["one/a.xml", "two/b.xml"]);
    assert_eq!([scratch.read("out/one/a.xml"), scratch.read("out/two/b.xml")], ["<first/>", "<needle/>"]);
}

#[test]
#[ignore = "needs Python"]
fn files_that_the_script_does_not_mention_are_found_too() {
    for limit in ["", "--max-tests 8"] {
        let scratch = Scratch::with_haystack()
            .with("check.py", "import helper\nexit(helper.NEEDLE not in open('doc.xml').read())")
            .with("helper.py", "NEEDLE = '<needle'");
        printed_line(&scratch, &format!("doc.xml {limit} -- python3 -B check.py"), &["doc.xml"]);
    }
}

#[test]
fn a_dropped_file_is_absent() {
    let scratch = Scratch::new()
        .with("site/doc.xml", HAYSTACK)
        .with("site/spare.xml", "<spare/>")
        .with("site/notes.txt", "")
        .with_script("test", r#"cd site; echo *.xml; ls n* && grep -q '<needle' doc.xml"#);
    let line = printed_line(&scratch, "site/doc.xml --also site/spare.xml -o out -- ./test", &["site/doc.xml"]);
    assert_eq!(scratch.run(&line).stdout, "doc.xml\nnotes.txt\n");
}

#[test]
fn only_a_line_that_is_not_certain_costs_a_run() {
    let runs = |body: &str, expected: &str| {
        let scratch = Scratch::with_haystack().with_script("test", &format!("echo >>\"$LOG\"; {body}"));
        let json = scratch.run("xmlmin doc.xml --json -- ./test").exits(0).json();
        assert_eq!((&json["reproduce"], &json["tests"]), (&expected.into(), &scratch.log().len().into()));
        scratch.log().len()
    };
    let plain = runs("grep -q '<needle' \"$1\"", "./test doc.min.xml");
    assert_eq!(runs("for file; do grep -q '<needle' \"$file\"; done", "./test doc.min.xml"), plain + 1);
    let by_name =
        r#"(d=$(mktemp -d) && cp ./test "$d"/test && cp doc.min.xml "$d"/doc.xml && cd "$d" && ./test "$d"/doc.xml)"#;
    assert_eq!(runs("grep -q '<needle' doc.xml", by_name), plain + 1);
}
