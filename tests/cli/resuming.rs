//! A job that is stopped after any of its runs and then resumed ends as an unbroken one does.

use crate::common::{Scratch, ends_alike_wherever_it_is_stopped};

const DOCUMENT: &str = r#"<r><a n="1">one</a><b><decoy/></b><c odd="yes"><bug/></c><d>four</d></r>"#;
/// Only a warm run, which is a fork, has a parent other than xmlmin.
const IS_WARM: &str = "import os, sys, slow\ntext = open(sys.argv[1]).read()\n\
                       is_warm = 'xmlmin' not in os.readlink(f'/proc/{os.getppid()}/exe')\n\
                       print('warm' if is_warm else 'cold', file=open(os.environ['LOG'], 'a'))\n";

fn with_script(test: &str) -> Scratch {
    Scratch::new().with("doc.xml", DOCUMENT).with_script("test", test)
}

fn with_python(rest: &str) -> Scratch {
    let slow = "import time\ntime.sleep(0.1)";
    Scratch::new().with("doc.xml", DOCUMENT).with("slow.py", slow).with("main.py", format!("{IS_WARM}{rest}"))
}

#[test]
fn with_a_bare_exit_code_and_one_job_or_two() {
    for jobs in [1, 2] {
        let scratch = with_script(r#"grep -q '<bug' "$1" && exit 3; exit 0"#);
        let whole = ends_alike_wherever_it_is_stopped(&scratch, &format!("doc.xml -j {jobs} -- ./test"));
        assert!(whole["warnings"][0].as_str().unwrap().starts_with("There is no message"), "{whole}");
        assert_eq!(whole["cause"]["text"], "<bug/>");
    }
}

#[test]
fn with_a_program_that_may_not_fail_at_all() {
    let scratch = with_script(r#"grep -q '<bug' "$1" || { echo 'error: no bug' >&2; exit 1; }"#);
    let whole = ends_alike_wherever_it_is_stopped(&scratch, "doc.xml -- ./test");
    assert!(whole["warnings"][0].as_str().unwrap().starts_with("The input may not fail at all"), "{whole}");
}

#[test]
fn with_a_slight_difference_from_a_reference() {
    let scratch = Scratch::new().with("doc.xml", "<r><a>one</a><b>two  words</b><c/></r>");
    let whole = ends_alike_wherever_it_is_stopped(&scratch, "doc.xml --against cat -- sed 's/o  w/o w/'");
    assert!(whole["warnings"][0].as_str().unwrap().starts_with("This difference may not be your bug"), "{whole}");
}

#[test]
#[ignore = "needs Python"]
fn with_warm_runs_that_pass_where_cold_ones_have_another_error() {
    let rest = "if '<bug' in text: raise ValueError('a bug')\nif '<a' in text and not is_warm: raise KeyError('other')";
    let whole = ends_alike_wherever_it_is_stopped(&with_python(rest), "doc.xml -- /usr/bin/python3 main.py");
    assert!(whole["cause"].is_null(), "{whole}");
}

const MISLEADS_WHEN_WARM: &str =
    "if ('<bug' in text and '<a' in text) or ('<decoy' in text and is_warm): raise ValueError('a bug')";

#[test]
#[ignore = "needs Python"]
fn warm_runs_that_were_given_up_stay_so() {
    let scratch = with_python(MISLEADS_WHEN_WARM);
    let job = |flags: &str| format!("xmlmin doc.xml --json {flags} -- /usr/bin/python3 main.py");
    let runs = scratch.run(&job("")).exits(0).says("Going back").json()["tests"].as_u64().unwrap();
    scratch
        .run(&format!("{} && rm \"$LOG\" && {}", job(&format!("--max-tests {}", runs - 10)), job("--resume")))
        .exits(0);
    assert!(scratch.log().len() >= 4 && scratch.log().iter().all(|run| run == "cold"), "{:?}", scratch.log());
}

#[test]
#[ignore = "needs Python"]
fn a_result_that_has_failed_only_warm_is_called_so() {
    // The first warm candidate that fails has the next run wait for the end of the time.
    let rest = "import time\nif os.path.exists(os.environ['LOG'] + '.wait'): os.kill(int(os.environ['JOB']), 2); time.sleep(9)\n\
                if '<bug' in text and len(text) < 60 and is_warm: open(os.environ['LOG'] + '.wait', 'w')\n\
                if '<bug' in text: raise ValueError('a bug')";
    let finished = with_python(rest).run("JOB=$$ exec xmlmin doc.xml --json -- /usr/bin/python3 main.py").exits(130);
    assert!(finished.json()["warnings"][0].as_str().unwrap().contains("only in warm runs"), "{finished:?}");
}

#[test]
#[ignore = "needs Python"]
fn a_job_that_is_resumed_with_two_workers_gets_warm_runs() {
    let scratch = Scratch::with_long_job("").with("slow.py", "import time\ntime.sleep(0.3)");
    scratch.write("main.py", format!("{IS_WARM}if text.count('<needle') == 6: raise ValueError('six')"));
    let job = |flags: &str| format!("xmlmin doc.xml {flags} -- /usr/bin/python3 main.py");
    scratch.run(&format!("{} && rm \"$LOG\" && {}", job("--max-tests 5"), job("--resume -j 2"))).exits(0);
    let count = |kind: &str| scratch.log().iter().filter(|run| *run == kind).count();
    assert!(count("warm") > count("cold"), "{:?}", scratch.log());
}

#[test]
fn a_cure_that_was_a_candidate_before_is_judged_by_its_health() {
    let test = r#"grep -q '<bug' "$1" && { echo 'error: met a bug' >&2; exit 3; }; echo 'error: nothing to read' >&2"#;
    let scratch = with_script(test).with("doc.xml", "<r><a/><bug/></r>");
    assert!(scratch.run("xmlmin doc.xml --json -- ./test").exits(0).json()["cause"].is_null());
}

/// The folder was left by the release of format 4, with `--max-tests 8`.
#[test]
fn state_of_format_4_is_resumed() {
    let scratch = Scratch::new().with_copy_of("tests/cli/state-v4");
    let json = scratch.run("xmlmin doc.xml --resume --json -- ./test").exits(0).says("Resuming after 8 runs").json();
    assert_eq!((json["replayed"].as_u64().unwrap() >= 6, &json["cause"]["text"]), (true, &"<bug/>".into()), "{json}");
    assert_eq!(scratch.read("doc.min.xml").trim(), "<bug/>");
}
