//! `--launcher`, against a real Slurm.

use crate::common::{Finished, PROJECT, Scratch};

const LAUNCHED: &str = "xmlmin doc.xml --json --launcher 'srun --ntasks=1' --work-dir ../tmp";

fn with_slurm(scratch: &Scratch, script: &str) -> Finished {
    let await_function = r#"await() { for _ in $(seq 1200); do "$@" && return; sleep 0.1; done; exit 9; }"#;
    scratch.write("../script", format!("{await_function}\n{script}"));
    scratch.run(&format!("'{PROJECT}/tests/cli/with-slurm' bash ../script"))
}

fn ended_jobs(scratch: &Scratch, state: &str) -> usize {
    scratch.read(".slurm/jobs.log").matches(&format!("JobState={state}")).count()
}

#[test]
#[ignore = "needs Slurm"]
fn four_jobs_survive_a_cancelled_one() {
    // The second run is on the input, so the search waits for it. A later run might be dropped as needless before it is cancelled.
    let watch = r#"[ -n "$SLURM_JOB_ID" ] && squeue --noheader --states=R | wc -l >>"$LOG.at-once"
[ $runs -eq 2 ] && mkdir "$LOG.once" 2>/dev/null && { echo $SLURM_JOB_ID >"$LOG.victim"; sleep 600; }
sleep 0.1"#;
    let scratch = Scratch::with_long_job(watch);
    let script = format!(
        "(await test -s $LOG.victim; scancel $(cat $LOG.victim)) &\n{LAUNCHED} --jobs 4 --timeout 100 -- ./test"
    );
    let json = with_slurm(&scratch, &script).exits(0).says("A job was lost and is started again").json();
    assert_eq!((&json["minimal"], &json["tests"]), (&true.into(), &scratch.log().len().into()));
    assert_eq!(json["runs"]["fails_otherwise"], 0);
    // Runs that turn out not to be needed are cancelled too.
    assert!(json["runs"]["cancelled"].as_u64().unwrap() >= 1 && ended_jobs(&scratch, "CANCELLED") >= 1);
    assert_eq!(scratch.read("../log/log.at-once").lines().max(), Some("4"));
    let result = scratch.read("doc.min.xml");
    assert!(result.matches("<needle").count() == 6 && !result.contains("text"), "{result}");
}

#[test]
#[ignore = "needs Slurm"]
fn time_in_the_queue_is_no_hang_and_a_timeout_cancels_the_job() {
    let test = r#"grep -q '<needle' "$1" && { echo 'error: a needle' >&2; kill -SEGV $$; }
grep -q '<r' "$1" && mkdir "$LOG.once" 2>/dev/null && sleep 600
exit 0"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    let script = format!(
        "srun --ntasks=1 --cpus-per-task=4 sh -c 'touch $LOG.full; sleep 4' &
await test -e $LOG.full
{LAUNCHED} --timeout 2 -- ./test && await test -z \"$(sleep 0.5; squeue --noheader --states=R,PD)\""
    );
    let json = with_slurm(&scratch, &script).exits(0).says("Keeping SIGSEGV with \"error: a needle\"").json();
    assert_eq!(json["runs"]["timed_out"], 1);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
#[ignore = "needs Slurm"]
fn an_interruption_cancels_running_and_waiting_jobs() {
    let scratch = Scratch::with_long_job(
        "squeue --noheader --states=PD | grep -q . && touch $LOG.stuck\n[ -e $LOG.stuck ] && sleep 600",
    );
    let script = format!(
        "{LAUNCHED} --launcher 'srun --ntasks=1 --cpus-per-task=2' --jobs 4 --timeout 100 -- ./test &
is_empty() {{ ! squeue --noheader | grep -q .; }}
await test -e $LOG.stuck; kill -INT $!; wait $!; status=$?; await is_empty; exit $status"
    );
    with_slurm(&scratch, &script).exits(130);
    assert_eq!(scratch.temporary_files(), [""; 0]);
}

#[test]
#[ignore = "needs Slurm"]
fn a_refusal_of_the_scheduler_is_no_verdict() {
    let scratch = Scratch::with_haystack();
    let script = format!("{LAUNCHED} --launcher 'srun --partition=nowhere' -- grep -q '<needle'");
    let json = with_slurm(&scratch, &script).exits(2).says("keeps failing").says("Invalid partition").json();
    assert_eq!(json["tests"], 0);
}

#[test]
#[ignore = "needs Slurm"]
fn a_batch_shares_its_files_and_its_bugs_out() {
    let test = r#"echo "$SLURM_JOB_ID" >>"$LOG"
grep -q '<needle' "$1" && { echo 'error: it pricks' >&2; exit 3; }
grep -q '<thread' "$1" && { echo 'error: it tangles' >&2; exit 3; }
exit 0"#;
    let scratch = Scratch::new().with_script("test", test);
    for (name, element) in [("a", "needle"), ("b", "needle"), ("c", "thread"), ("d", "hay")] {
        scratch.write(format!("finds/{name}.xml"), format!("<{name}><{element}/></{name}>"));
    }
    let script = "xmlmin finds/*.xml --json --launcher 'srun --ntasks=1' --work-dir ../tmp --jobs 4 -- ./test";
    let json = with_slurm(&scratch, script).exits(0).says("4 files: 3 with 2 bugs").json();
    assert_eq!(json["tests"], scratch.log().len());
    assert!(scratch.log().iter().all(|job| job.parse::<u32>().is_ok()), "{:?}", scratch.log());
}
