//! Commands that hang, flood, fill the memory or leave children behind.

use crate::common::{Scratch, is_alive, wait_until};

/// Misbehaves on the first candidate that has lost the needle.
fn misbehaving(action: &str) -> Scratch {
    let test = format!(
        "grep -q '<needle' \"$1\" && exit 0\ngrep -q '<r>' \"$1\" && mkdir \"$LOG.once\" 2>/dev/null && {{ {action}; }}\nexit 1"
    );
    Scratch::with_haystack().with_script("test", &test)
}

fn assert_all_end(pids: &[String]) {
    assert!(!pids.is_empty());
    wait_until("every child has ended", || !pids.iter().any(|pid| is_alive(pid)));
}

#[test]
#[ignore = "needs setsid"]
fn a_timeout_adapts_and_ends_every_descendant() {
    let scratch = misbehaving(r#"sleep 600 & echo $! >>"$LOG"; setsid sleep 600 & echo $! >>"$LOG"; wait"#);
    let json = scratch.run("xmlmin doc.xml --json -- ./test").exits(0).says("1 run met the time limit").json();
    assert_eq!(json["runs"]["timed_out"], 1);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
    assert_all_end(&scratch.log());
}

#[test]
#[ignore = "needs ps"]
fn a_grandchild_that_holds_the_pipes_is_not_waited_for() {
    let test = r#"sleep 600 & echo $! >>"$LOG"; grep -q '<needle' "$1""#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    assert_eq!(scratch.run("xmlmin doc.xml --json -- ./test").exits(0).json()["runs"]["timed_out"], 0);
    assert_all_end(&scratch.log());
}

#[test]
fn a_flood_of_output_is_not_kept_but_its_end_is() {
    let test = r#"grep -q '<needle' "$1" || exit 0
mkdir "$LOG.once" 2>/dev/null && { head -c 400000000 /dev/zero; grep VmHWM /proc/$PPID/status >>"$LOG"; }
echo the end"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    let json = scratch.run("xmlmin doc.xml --json --match 'the end' -- ./test").exits(0).json();
    assert!(json["failure_rate"].is_null(), "{json}");
    let peak_kibibytes: usize = scratch.log()[0].split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(peak_kibibytes < 100_000, "{peak_kibibytes}");
}

#[test]
#[ignore = "needs Python"]
fn a_run_that_fills_too_much_memory_is_ended() {
    let scratch = misbehaving(r#"python3 -c 'import time; held = b"x" * (200 << 20); time.sleep(600)'"#);
    let finished = scratch.run("xmlmin doc.xml --json --timeout 100 --memory-limit 100M -- ./test").exits(0);
    assert_eq!(finished.says("--memory-limit").json()["runs"]["timed_out"], 0);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
#[ignore = "needs Python"]
fn reserved_address_space_does_not_count() {
    let reserve = "import mmap, time; held = mmap.mmap(-1, 1 << 36, flags=mmap.MAP_PRIVATE, prot=0); time.sleep(0.3)";
    let scratch = misbehaving(&format!("python3 -c '{reserve}' && echo ran >>\"$LOG\""));
    scratch.run("xmlmin doc.xml --timeout 100 --memory-limit 100M -- ./test").exits(0).never_says("--memory-limit");
    assert_eq!(scratch.log(), ["ran"]);
}

#[test]
fn jobs_run_side_by_side_and_no_more_than_asked() {
    let scratch =
        Scratch::with_long_job(r#"touch "$LOG.$$"; sleep 0.05; ls "$LOG".* | wc -l >>"$LOG-at-once"; rm "$LOG.$$""#);
    let json = scratch.run("ulimit -Sn 12; xmlmin doc.xml --json --jobs 3 -- ./test").exits(0).json();
    assert_eq!(json["tests"], scratch.log().len());
    assert_eq!(scratch.read("../log/log-at-once").lines().max(), Some("3"));
    scratch.run("./test doc.min.xml").exits(0);
}
