//! Where the candidate goes, and what a run can see and touch.

use crate::common::{HAYSTACK, Scratch};

#[track_caller]
fn assert_finds_needle(scratch: &Scratch, rest: &str) {
    assert_eq!(scratch.run(&format!("xmlmin -o - {rest}")).exits(0).stdout, "<needle/>", "{rest}");
}

#[test]
fn the_candidate_goes_where_the_command_wants_it() {
    let option = r#"f=${1#*[=:]}; [ $# -eq 1 ] && grep -q '<needle' "${f#//}""#;
    let scratch = Scratch::with_haystack().with_script("option", option).with("sub/other", "");
    for command in [
        "-- grep -q '<needle' {}",
        "-- grep -q '<needle' @@",
        "-- grep -q '<needle' doc.xml",
        "-- grep -q '<needle' sub/../doc.xml",
        "-- grep -q '<needle' $PWD/doc.xml",
        "-- ./option --input=$PWD/doc.xml",
        "-- ./option -s:$PWD/doc.xml",
        "-- ./option file://$PWD/doc.xml",
        "-- ./option --input={}",
        r#"-- sh -c "cat $PWD/doc.xml | grep -q '<needle'""#,
        r#"-- sh -c 'grep -q "<needle" "{}"'"#,
        "--stdin -- grep -q '<needle'",
    ] {
        assert_finds_needle(&scratch, &format!("doc.xml {command}"));
    }
}

#[test]
fn a_script_for_c_reduce_finds_the_file_by_its_name_and_the_printed_command_works() {
    let scratch = Scratch::new().with("sub/doc.xml", HAYSTACK).with_script("test.sh", "grep -q '<needle' doc.xml");
    let json = scratch.run("xmlmin sub/doc.xml --json -- ./test.sh").exits(0).json();
    assert_eq!(scratch.read("sub/doc.min.xml"), "<needle/>");
    scratch.run(json["reproduce"].as_str().unwrap()).exits(0);
    scratch.write("sub/doc.min.xml", "<other/>");
    scratch.run(json["reproduce"].as_str().unwrap()).exits(1);
}

#[test]
fn the_files_around_the_input_resolve() {
    let test = r#"d=$(dirname "$1"); [ "${1##*/}" = doc.xml ] && cat "$d/../common/lib" "$d/beside" here && grep -q '<needle' "$1""#;
    let scratch =
        Scratch::new().with("a/doc.xml", HAYSTACK).with("a/beside", "").with("common/lib", "").with("here", "");
    assert_finds_needle(&scratch.with_script("harness", test), "a/doc.xml -- ./harness");
}

#[test]
fn a_run_reaches_neither_the_users_files_nor_the_next_run() {
    let test = r#"[ "$(cat out.html sub/notes)" = "$(printf 'mine\nmine')" ] && [ ! -e new ] && [ ! -e "$TMPDIR/new" ] || echo dirty >>"$LOG"
grep -q '<needle' "$1"; found=$?
echo spoilt | tee "$1" out.html sub/notes new "$TMPDIR/new"
exit $found"#;
    let scratch =
        Scratch::with_haystack().with("out.html", "mine\n").with("sub/notes", "mine\n").with_script("test", test);
    assert_finds_needle(&scratch, "doc.xml -- ./test");
    assert_eq!(
        [scratch.read("doc.xml"), scratch.read("out.html"), scratch.read("sub/notes")],
        [HAYSTACK, "mine\n", "mine\n"]
    );
    assert_eq!(scratch.names("."), ["doc.xml", "out.html", "sub", "test"]);
    assert_eq!(scratch.log(), [""; 0]);
}

#[test]
fn a_link_to_the_input_leads_to_the_candidate() {
    let scratch = Scratch::with_haystack().with_script("test", "grep -q '<needle' link.xml");
    scratch.run("ln -s doc.xml link.xml").exits(0);
    assert_finds_needle(&scratch, "doc.xml -- ./test");
    assert_finds_needle(&scratch, "link.xml -- grep -q '<needle' doc.xml");
}

#[test]
fn the_kernels_files_are_not_copied() {
    let test = r#"[ -L $1 ] && [ -L $2 ] && grep -q '<needle' "$3""#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run("ln -s /proc/uptime one && ln -s /proc/loadavg two").exits(0);
    assert_finds_needle(&scratch, "doc.xml -- ./test one two");
    // Patterns, since a folder that the command names is never a link.
    let from_the_top = "here=$PWD; cd /; xmlmin $here/doc.xml -o - -- $here/test 'pro[c]' 'sy[s]'";
    assert_eq!(scratch.run(from_the_top).exits(0).stdout, "<needle/>");
}

#[test]
fn a_task_runner_that_prints_its_usage_is_run_without_the_added_path() {
    let task = r#"[ $# = 1 ] || { echo 'usage: task NAME' >&2; exit 2; }; ! grep -q '<needle' "$(cat "$1")" || exit 3"#;
    let scratch = Scratch::with_haystack().with("check", "doc.xml").with_script("task", task);
    scratch.run("xmlmin doc.xml -- ./task check").exits(0).says("runs as you gave it").says("Keeping exit code 3");
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
fn a_refusal_names_the_limit_that_hid_a_part_of_the_output() {
    let test = "head -c 18000000 /dev/zero; echo NaN; head -c 2000000 /dev/zero";
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run("xmlmin doc.xml --max-tests 1 --match NaN -- ./test").exits(1).says("only the first 16 MiB");
}

#[test]
fn a_line_that_a_parser_quotes_is_no_part_of_the_message() {
    let test =
        r#"grep -q '<needle' "$1" || exit 0; { echo 'error: twice'; tr -d '<>' <"$1"; printf '\n  ^\n'; } >&2; exit 1"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).says(r#"Keeping exit code 1 with "error: twice"."#);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
fn a_message_may_start_with_a_space_and_is_shown_in_the_words_of_the_program() {
    let test = r#"grep -q '<needle' "$1" || exit 0; echo " is not among the $(wc -c <"$1") ids" >&2; exit 63"#;
    Scratch::with_haystack().with_script("test", test).run("xmlmin doc.xml -- ./test").says("is not among the 37 ids");
}
