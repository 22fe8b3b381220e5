//! Reductions that are cut short, and resumed.

use std::process::Child;

use crate::common::{Finished, Scratch, is_alive, send_signal, wait_until};

/// The 20th run writes down its process and a child, and waits.
const STALL: &str =
    r#"[ $runs -eq 20 ] && { sleep 600 & echo $$ $! >"$LOG.new"; mv "$LOG.new" "$LOG.stalled"; wait; }"#;
const JOB: &str = "xmlmin doc.xml --json --timeout 100";

fn start_until_stalled(scratch: &Scratch, flags: &str) -> (Child, Vec<String>) {
    // A shell cannot undo a signal that was ignored when it started, as SIGHUP is under nohup.
    let child = scratch.start(&format!("exec env --default-signal {JOB} {flags} -- ./test"));
    wait_until("a run stalls", || scratch.path("../log/log.stalled").exists());
    (child, scratch.read("../log/log.stalled").split_whitespace().map(str::to_owned).collect())
}

fn unbroken() -> (usize, String) {
    let scratch = Scratch::with_long_job("");
    scratch.run(&format!("{JOB} -- ./test")).exits(0);
    (scratch.log().len(), scratch.read("doc.min.xml"))
}

#[test]
#[ignore = "needs ps"]
fn a_signal_keeps_the_best_and_leaves_nothing_else() {
    for signal in ["INT", "TERM", "HUP"] {
        let scratch = Scratch::with_long_job(STALL);
        let (child, stalled) = start_until_stalled(&scratch, "");
        send_signal(&child, signal);
        let json = Finished::from(child.wait_with_output().unwrap()).exits(130).says("--resume").json();
        assert_eq!(
            (&json["outcome"], &json["minimal"], &json["tests"]),
            (&"interrupted".into(), &false.into(), &20.into())
        );
        wait_until("the run has ended", || !stalled.iter().any(|pid| is_alive(pid)));
        assert_eq!(scratch.temporary_files(), [""; 0]);
        assert_eq!(scratch.names("."), ["doc.min.xml", "doc.min.xml.xmlmin-state", "doc.xml", "test"]);
        assert!(scratch.read("doc.min.xml").len() < scratch.read("doc.xml").len());
        scratch.run("./test doc.min.xml").exits(0);
    }
}

#[test]
fn after_a_kill_only_the_lost_run_is_repeated() {
    let (runs, result) = unbroken();
    let scratch = Scratch::with_long_job(STALL);
    let (mut child, stalled) = start_until_stalled(&scratch, "");
    child.kill().unwrap();
    child.wait().unwrap();
    scratch.run(&format!("kill {}", stalled.join(" ")));
    assert_eq!(scratch.read("doc.min.xml").matches("<needle").count(), 6);
    scratch.run(r#"printf '{"run":{"ca' >>doc.min.xml.xmlmin-state"#);

    let json = scratch.run(&format!("{JOB} --resume -- ./test")).exits(0).says("Resuming after 19 runs").json();
    assert_eq!((scratch.log().len(), scratch.read("doc.min.xml")), (runs + 1, result));
    assert_eq!((&json["replayed"], &json["tests"]), (&19.into(), &(runs - 19).into()));
    assert_eq!(scratch.names("."), ["doc.min.xml", "doc.xml", "test"]);
    assert_eq!(scratch.temporary_files(), [""; 0]);
}

#[test]
fn a_limit_stops_with_the_best_so_far_and_the_job_can_be_done_in_parts() {
    let (_, result) = unbroken();
    for (flags, output) in [("", "doc.min.xml"), ("--also spare.xml", "doc.min/doc.xml")] {
        let scratch = Scratch::with_long_job("").with("spare.xml", "<spare/>");
        let part = || scratch.run(&format!("{JOB} {flags} --max-tests 15 --resume -- ./test")).exits(0);
        let json = part().says("may not be minimal").json();
        assert_eq!(
            (&json["stopped_by"], &json["minimal"], scratch.log().len()),
            (&"max_tests".into(), &false.into(), 15)
        );
        assert!((0..30).any(|_| part().never_says("Moved").json()["minimal"] == true));
        assert_eq!(scratch.read(output), result);
    }
}

#[test]
fn a_time_limit_stops_with_the_best_so_far() {
    let scratch = Scratch::with_long_job("[ $runs -eq 6 ] && sleep 1");
    let json = scratch.run(&format!("{JOB} --max-time 1s -- ./test")).exits(0).says("Stopped by --max-time").json();
    assert_eq!(json["stopped_by"], "max_time");
    scratch.run("./test doc.min.xml").exits(0);
}

#[test]
fn state_is_refused_once_the_input_or_the_test_has_changed() {
    for (change, flags, cause) in [
        ("echo >>doc.xml", "", "the input has changed"),
        ("echo >>test", "", "the test has changed"),
        ("echo >>data.txt", "", "the test has changed"),
        ("true", "--exit-code 0", "the test has changed"),
        (r#"sed -i 's/_state":5/_state":9/' doc.min.xml.xmlmin-state"#, "", "it has format 9"),
    ] {
        let scratch = Scratch::with_long_job("").with("data.txt", "");
        scratch.run(&format!("{JOB} --max-tests 8 -- ./test {{}} data.txt && {change}")).exits(0);
        let kept = [scratch.read("doc.min.xml"), scratch.read("doc.min.xml.xmlmin-state")];
        scratch.run(&format!("{JOB} --resume {flags} -- ./test {{}} data.txt")).exits(2).says(cause);
        assert_eq!([scratch.read("doc.min.xml"), scratch.read("doc.min.xml.xmlmin-state")], kept);
    }
}

/// The folder was left by the first release, with `--algorithm hdd --max-tests 45`.
#[test]
fn state_of_format_1_is_resumed_from_its_best_case_under_another_search() {
    let scratch = Scratch::new().with_copy_of("tests/cli/state-v1");
    let saved = scratch.read("doc.min.xml").len();
    scratch
        .run("xmlmin doc.xml --resume --report report.html -- ./test")
        .exits(0)
        .says("Resuming after 45 runs")
        .never_says("Moved");
    // The signature is learnt again in three runs, and the fourth shows that the search takes another way.
    assert!(
        scratch.log().iter().skip(4).all(|size| size.trim().parse::<usize>().unwrap() < saved),
        "{:?}",
        scratch.log()
    );
    assert_eq!(scratch.read("doc.min.xml"), "<list><needle3/><needle10/><needle17/></list>");
}

#[test]
fn resuming_backs_up_an_output_that_the_user_has_edited() {
    let scratch = Scratch::with_long_job("");
    scratch.run(&format!("{JOB} --max-tests 8 -- ./test && echo edited >doc.min.xml")).exits(0);
    scratch.run(&format!("{JOB} --resume -- ./test")).exits(0);
    assert_eq!(scratch.read("doc.min.xml.1"), "edited\n");
}

#[test]
#[ignore = "needs ps"]
fn a_second_run_on_the_same_output_is_refused() {
    let scratch = Scratch::with_long_job(STALL);
    let (child, _) = start_until_stalled(&scratch, "");
    for flags in ["", "--resume"] {
        scratch.run(&format!("{JOB} {flags} -- ./test")).exits(2).says("another xmlmin is writing doc.min.xml");
    }
    assert_eq!((scratch.log().len(), scratch.temporary_files().len()), (20, 1));
    send_signal(&child, "INT");
    Finished::from(child.wait_with_output().unwrap()).exits(130);
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_full_disk_leaves_a_whole_output_that_fails() {
    let scratch = Scratch::with_long_job(r#"[ $runs -eq 8 ] && cat /dev/zero >"$DISK/filler""#);
    let script = r#"mkdir disk && mount -t tmpfs -o size=64k none disk && export DISK=$PWD/disk
xmlmin doc.xml -o disk/out.xml -- ./test; echo "exit $?"; ./test disk/out.xml && ls -A disk
rm disk/filler; xmlmin doc.xml -q -o disk/out.xml --resume -- ./test && cp disk/out.xml ."#;
    let finished = scratch.with("script", script);
    let run = finished.run("unshare --map-root-user --mount sh script").exits(0).says("No space left on device");
    assert_eq!(run.stdout, "exit 2\nfiller\nout.xml\nout.xml.xmlmin-state\n");
    assert_eq!(finished.read("out.xml"), unbroken().1);
}

#[test]
fn a_longer_limit_repeats_the_runs_that_timed_out() {
    let scratch = Scratch::with_long_job("[ $runs -eq 6 ] && sleep 600");
    scratch.run(&format!("{JOB} --timeout 2 --max-tests 10 -- ./test")).exits(0);
    scratch.run(&format!("{JOB} --resume --max-tests 1 -- ./test")).exits(0).says("Resuming after 9 runs");
}

#[test]
fn a_test_that_stops_failing_is_given_up_with_nothing_to_resume() {
    let scratch = Scratch::with_long_job("[ $runs -gt 10 ] && exit 1");
    let json =
        scratch.run(&format!("{JOB} -- ./test")).exits(0).says("may not be minimal").never_says("--resume").json();
    assert_eq!((&json["stopped_by"], &json["minimal"]), (&"unreliable_test".into(), &false.into()));
    assert_eq!(scratch.names("."), ["doc.min.xml", "doc.xml", "test"]);
}
