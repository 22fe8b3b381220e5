//! Which failure is kept.

use crate::common::{COUNT, Scratch};

/// Each element makes the test fail in another way, the earlier ones first.
fn scratch() -> Scratch {
    let test = r#"has() { grep -q "<$1" "$file"; }; file=$1
has loud && echo "a loud noise"
has first && { echo "$file:$(wc -c <"$file"): error: bad name 'first' at 0x$$" >&2; exit 3; }
has second && { echo "$file:1: error: bad name 'second' at 0x1" >&2; exit 3; }
exit 0"#;
    Scratch::new().with("doc.xml", "<r><second/><loud/><first/><other/></r>").with_script("test", test)
}

fn reduced(scratch: &Scratch, flags: &str) -> String {
    scratch.run(&format!("xmlmin doc.xml -o - --no-pretty {flags} -- ./test")).exits(0).stdout
}

#[test]
fn the_first_run_decides_by_exit_code_and_message() {
    let finished = scratch().run("xmlmin doc.xml -o - -- ./test").exits(0);
    assert_eq!(finished.says("Keeping exit code 3 with \"error: bad name 'first' at\".").stdout, "<first/>");
}

#[test]
fn conditions_replace_the_guess_and_combine() {
    let scratch = scratch();
    assert_eq!(reduced(&scratch, "--match '^a loud'"), "<loud/>");
    assert!(["<first/>", "<second/>"].contains(&&*reduced(&scratch, "--exit-code 3")));
    assert_eq!(reduced(&scratch, "--exit-code 3 --no-match second"), "<first/>");
    let both = reduced(&scratch, "--match loud --match first");
    assert!(both.contains("<loud") && both.contains("<first") && !both.contains("<other"), "{both}");
}

#[test]
fn a_signal_counts_through_a_shell_too() {
    for ending in ["kill -SEGV $$", "sh -c 'kill -SEGV $$'; exit $?"] {
        let scratch =
            Scratch::with_haystack().with_script("test", &format!("grep -q '<needle' \"$1\" || exit 1\n{ending}"));
        assert_eq!(reduced(&scratch, "--signal segv"), "<needle/>");
    }
}

#[test]
fn weak_guesses_get_a_warning() {
    let scratch = Scratch::with_haystack()
        .with_script("mute", "grep -q '<needle' \"$1\" && kill -SEGV $$")
        .with_script("lenient", "grep -q '<needle' \"$1\" && echo 'error: no good' >&2");
    scratch.run("xmlmin doc.xml -- ./mute").exits(0).says("Keeping SIGSEGV.").says("Warning: There is no message");
    scratch.run("xmlmin doc.xml -- ./lenient").exits(0).says("Warning: The command printed an error but exited 0");
}

#[test]
fn a_crash_that_the_first_runs_miss_is_kept() {
    let test = format!("{COUNT}\n[ $runs -gt 1 ] && grep -q '<needle' \"$1\" && kill -SEGV $$\nexit 0");
    let finished = Scratch::with_haystack().with_script("test", &test).run("xmlmin doc.xml -o - -- ./test").exits(0);
    assert_eq!(finished.says("Keeping SIGSEGV").stdout, "<needle/>");
}

#[test]
fn runs_on_the_input_that_disagree_without_a_signal_need_a_condition() {
    let test = format!("{COUNT}\n[ $((runs % 2)) -eq 1 ] && grep -q '<needle' \"$1\"");
    let scratch = Scratch::with_haystack().with_script("test", &test);
    scratch.run("xmlmin doc.xml -- ./test").exits(1).says("disagree").says("--exit-code 0");
    assert_eq!(scratch.names("."), ["doc.xml", "test"]);
    let json = scratch.run("xmlmin doc.xml --json --exit-code 0 -- ./test").exits(0).says("flaky").json();
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
    assert!((0.2..0.8).contains(&json["failure_rate"].as_f64().unwrap()), "{json}");
}

#[test]
fn a_hang_is_kept_and_one_that_is_merely_slow_is_not() {
    let test = "grep -q '<stuck' \"$1\" && exec sleep 600\ngrep -q '<slow' \"$1\" && sleep 0.45\nexit 0";
    let scratch = Scratch::new().with("doc.xml", "<r><slow/><stuck/></r>").with_script("test", test);
    assert_eq!(reduced(&scratch, "--hang --timeout 0.4 --repeat 1"), "<stuck/>");
}

#[test]
fn a_refused_test_leaves_no_crash_from_the_runs_beside_the_empty_check() {
    let test = r#"cmp -s "$1" "$LOG.input" && exit 0
grep -q '<r>' "$1" && { echo >>"$LOG"; kill -ABRT $$; }
exit 0"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run(r#"cp doc.xml "$LOG.input"; xmlmin doc.xml --jobs 4 -- ./test"#).exits(1).never_says("Another crash");
    assert!(!scratch.log().is_empty());
    assert_eq!(scratch.names("."), ["doc.xml", "test"]);
}

#[test]
fn another_crash_is_saved_once_for_each_signature() {
    let test = r#"grep -q '<needle' "$1" && exit 0
grep -q '<r' "$1" && { echo "assertion failed at line $$" >&2; kill -ABRT $$; }
exit 1"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    let json = scratch
        .run("xmlmin doc.xml --json -- ./test")
        .exits(0)
        .says("Another crash, saved as doc.min.crash-1.xml")
        .json();
    assert_eq!(json["other_crashes"].as_array().unwrap().len(), 1);
    assert_eq!(scratch.names("."), ["doc.min.crash-1.xml", "doc.min.xml", "doc.xml", "test"]);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).says("saved as doc.min.crash-1.xml");
    scratch.run("./test doc.min.crash-1.xml; exit $?").exits(134);
}
