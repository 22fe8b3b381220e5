//! The user's files, test and best result stay as they are, whatever the test or the user does.

use crate::common::{Finished, HAYSTACK, Scratch, is_alive, send_signal, wait_until};

#[test]
fn an_input_that_changes_is_left_alone_and_the_version_that_was_read_is_kept_once() {
    for write in [r#"echo "<!-- $runs -->" >>"$REAL""#, r#"cp "$1" "$REAL""#, r#"rm -f "$REAL""#] {
        let scratch = Scratch::with_long_job(write);
        let original = scratch.read("doc.xml");
        let finished = scratch.run("REAL=$PWD/doc.xml xmlmin doc.xml --json -- ./test").exits(0);
        let json = finished.says("the version that it read, which is kept as doc.xml.original-1").json();
        assert_eq!(json["warnings"].as_array().unwrap().len(), 1, "{write}");
        assert_eq!(
            (scratch.read("doc.xml.original-1"), scratch.path("doc.xml.original-2").exists()),
            (original, false)
        );
        assert!(!write.contains("echo") || scratch.read("doc.xml").matches("<!--").count() == scratch.log().len());
        scratch.run("REAL=$PWD/spare ./test doc.min.xml").exits(0);
    }
}

#[test]
fn a_hand_edit_of_the_output_is_saved() {
    for (flags, edited, backup) in [("", "out", "out.1"), ("--also other.xml", "out/doc.xml", "out.1/doc.xml")] {
        let scratch =
            Scratch::with_long_job(r#"[ $runs -eq 4 ] && echo '<edited/>' >"$EDITED""#).with("other.xml", "<a/>");
        scratch
            .run(&format!("EDITED=$PWD/{edited} xmlmin doc.xml {flags} -o out -- ./test"))
            .exits(0)
            .says("edit is in out.1");
        assert_eq!(scratch.read(backup), "<edited/>\n");
        scratch.run(&format!("./test {edited}")).exits(0);
    }
}

#[test]
fn what_holds_the_inputs_text_is_no_more_readable_than_the_input() {
    for (mode, flags) in [(0o600, ""), (0o640, "--also other.xml"), (0o600, "--anonymize")] {
        let scratch = Scratch::with_long_job("").with("other.xml", "<a/>");
        scratch.set_mode("doc.xml", mode);
        scratch.run(&format!("umask 022; xmlmin doc.xml {flags} --max-tests 4 --report bug.html -- ./test")).exits(0);
        let modes = scratch.run("find . -type f ! -name test ! -name other.xml -printf '%m\n'").stdout;
        assert!(modes.lines().count() >= 3 && modes.lines().all(|it| it == format!("{mode:o}")), "{flags}: {modes}");
    }
}

#[test]
#[ignore = "needs node"]
fn the_tests_own_code_is_not_reduced() {
    let script = "require('child_process').execFileSync('grep', ['-q', '<needle', process.argv[2]])";
    for (also, command) in [
        ("site", "./site/test"),
        ("site", "sh site/test"),
        ("site/test", "sh -c 'site/test \"$0\"'"),
        ("site", "node site/test.js"),
    ] {
        let scratch = Scratch::new()
            .with("site/doc.xml", HAYSTACK)
            .with("site/test.js", script)
            .with("site/helper.sh", "grep -q '<needle' \"$1\"")
            .with_script("site/test", r#". "$(dirname "$0")/helper.sh""#);
        let line = format!("xmlmin site/doc.xml --also {also} -o out --json -- {command}");
        let json = scratch.run(&line).exits(0).says("Not reduced, since the test runs it: ").json();
        assert_eq!((scratch.names("out"), scratch.read("out/doc.xml")), (vec!["doc.xml".into()], "<needle/>".into()));
        scratch.run(json["reproduce"].as_str().unwrap()).exits(0);
    }
}

#[test]
fn hidden_parts_are_reduced_but_not_the_files_of_tools() {
    let scratch = Scratch::new()
        .with("book/main.xml", "<r><a/><main/></r>")
        .with("book/.meta/.index", HAYSTACK)
        .with("book/.git/config", "[core]")
        .with("book/.env", "KEY=1")
        .with_script("test", r#"grep -q '<main' "$2" && grep -q '<needle' "$1/.meta/.index""#);
    let json = scratch.run("xmlmin book/main.xml --also book -o out --json -- ./test book {}").exits(0).json();
    assert_eq!(json["before"]["files"], 2);
    assert_eq!(scratch.read("out/.meta/.index"), "<needle/>");
}

/// The first release left the folder, with `--also site --max-tests 6`. Its case lacks the hidden file.
#[test]
fn state_about_the_visible_files_of_a_folder_is_resumed() {
    let scratch = Scratch::new().with_copy_of("tests/cli/state-v1-folder");
    let finished = scratch.run("xmlmin site/doc.xml --also site -o out --resume --json -- ./test").exits(0);
    assert_eq!(finished.says("Resuming after 6 runs").never_says("Moved").json()["before"]["files"], 2);
    assert_eq!(scratch.read("out/doc.xml"), "<needle/>");
}

#[test]
fn a_resumed_part_that_stops_early_ends_with_the_earlier_best() {
    let scratch = Scratch::with_long_job(r#"echo "saw $(wc -c <"$1") bytes""#);
    scratch.run("xmlmin doc.xml --max-tests 25 -- ./test").exits(0);
    let best = scratch.read("doc.min.xml");
    let finished = scratch.run("xmlmin doc.xml --resume --max-tests 1 --json --report bug.md -- ./test").exits(0);
    let json = finished.never_says("Moved").says(&format!("→ {} bytes", best.len())).json();
    assert_eq!((scratch.read("doc.min.xml"), &json["after"]["bytes"]), (best.clone(), &best.len().into()));
    let report = scratch.read("bug.md");
    assert!(report.contains(best.trim_end()) && report.contains(&format!("saw {} bytes", best.len())), "{report}");
}

#[test]
#[ignore = "needs ps"]
fn a_signal_during_the_first_write_of_many_files_leaves_a_whole_folder() {
    let scratch = Scratch::new().with("site/doc.xml", HAYSTACK);
    (0..600).for_each(|number| scratch.write(format!("site/{number}.xml"), "<a/>"));
    let test = r#"[ -e "$OUT" ] && sleep 600; grep -q '<needle' "$1""#;
    let scratch = scratch.with_script("test", test);
    let child = scratch.start("OUT=$PWD/out exec xmlmin site/doc.xml --also site -o out --timeout 100 -- ./test");
    wait_until("the output is being written", || [".out.xmlmin-new", "out"].iter().any(|it| scratch.path(it).exists()));
    send_signal(&child, "TERM");
    Finished::from(child.wait_with_output().unwrap()).exits(130);
    scratch.run("diff -r site out").exits(0);
}

#[test]
#[ignore = "needs setsid"]
fn a_child_with_its_own_session_and_environment_ends_with_its_run() {
    let test = r#"for pid in $(cat "$LOG"); do kill -0 $pid && echo $pid >>"$LOG.survivors"; done 2>/dev/null
mkfifo started; env -i setsid sh -c 'sleep 600 & echo $! $$ >started; wait' &
cat started >>"$LOG"; grep -q '<needle' "$1""#;
    for jobs in [1, 3] {
        let scratch = Scratch::with_haystack().with_script("test", test);
        scratch.run(&format!("xmlmin doc.xml --jobs {jobs} -- ./test")).exits(0);
        assert!(!scratch.log().join(" ").split_whitespace().any(is_alive));
        assert!(jobs > 1 || !scratch.path("../log/log.survivors").exists());
    }
}

#[test]
fn a_daemon_lives_for_as_long_as_its_run_does() {
    let daemon = r#"mkfifo started; (env -i setsid sh -c 'echo $$ >started; exec sleep 600' &); pid=$(cat started)
sleep 0.0$((runs % 9)); kill -0 $pid || echo lost >>"$LOG.lost""#;
    let scratch = Scratch::with_long_job(daemon);
    scratch.run("xmlmin doc.xml --jobs 3 --max-tests 20 -- ./test").exits(0);
    assert!(!scratch.path("../log/log.lost").exists());
}

#[test]
fn a_job_that_the_scheduler_finds_out_of_memory_is_turned_down() {
    for report in [
        "srun: error: node7: task 0: Out Of Memory",
        "slurmstepd: error: Detected 1 oom_kill event in StepId=3.0. Some of the step tasks have been OOM Killed.",
    ] {
        let launcher = format!("\"$@\"; [ -e full ] || exit 0; echo '{report}' >&2; exit 1");
        let test = r#"grep -q '<needle' "$1" || exit 1; grep -q '<a' "$1" || touch full"#;
        let scratch = Scratch::with_haystack().with_script("launch", &launcher).with_script("test", test);
        scratch.run("xmlmin doc.xml --launcher ./launch -- ./test").exits(0).never_says("was lost");
        assert_eq!(scratch.read("doc.min.xml"), "<r><a/><needle/></r>");
    }
}

/// One message has two causes, so the search finishes with the wrong one, and then goes back.
#[test]
fn a_confirmed_result_is_kept_when_the_search_goes_back() {
    let orders: String = (0..400).map(|n| format!("<order id=\"{n}\"><item>Part {n}</item></order>\n")).collect();
    let test = r#"has() { grep -q "<$1" "$file"; }; file=$1
has rebate || { has 'order id' && ! has total; } || exit 0; echo 'error: no total' >&2; exit 1"#;
    let scratch = Scratch::new().with("doc.xml", format!("<orders>\n{orders}<rebate/><total/></orders>"));
    let finished =
        scratch.with_script("test", test).run("xmlmin doc.xml --json -- ./test && cat doc.min.earlier-1.xml >&2");
    let json = finished.exits(0).says("Going back").says("is kept as doc.min.earlier-1.xml").says("<order id").json();
    assert_eq!(json["backups"], serde_json::json!(["doc.min.earlier-1.xml"]));
}
