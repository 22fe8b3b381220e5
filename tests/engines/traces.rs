//! A copy of the case tells what ran, and the rest goes at once.

use crate::common::{COUNT, Scratch, wait_until};
use crate::support::stylesheet;

const TRACE_RUN: &str = "following a trace: see what runs";

/// Only one of its thirty branches runs, and prints the needle. No name tells which.
fn branching_stylesheet() -> Scratch {
    let branch =
        |n| format!(r#"<xsl:if test="count(*) * 17 = {n}"><p><xsl:value-of select="{n} * 1001"/></p></xsl:if>"#);
    Scratch::new().with("doc.xsl", stylesheet(&(0..30).map(branch).collect::<String>())).with("in.xml", "<doc/>")
}

/// The runs that a reduction with `-v` lists.
fn runs(log: &str) -> Vec<&str> {
    log.lines().filter(|line| line.split_whitespace().next().is_some_and(|it| it.parse::<u32>().is_ok())).collect()
}

/// With `./test`, which runs `command` on the stylesheet and counts its runs.
fn with_test(command: &str) -> Scratch {
    branching_stylesheet().with_script("test", &format!("{COUNT}\n{command}"))
}

const JOB: &str = "xmlmin doc.xsl --match 17017 -v -o out.xsl --timeout 100";
const TRANSFORM: &str = r#"xsltproc "$1" in.xml"#;

#[test]
fn one_run_removes_the_branches_that_never_ran_in_any_processor() {
    let tests = ["xsltproc", "xalan", "saxon", "jdk"].map(|name| format!("--xslt {name}"));
    for test in tests.iter().map(String::as_str).chain(["-- xsltproc doc.xsl in.xml"]) {
        let scratch = branching_stylesheet();
        scratch.run(&format!("{JOB} --max-tests 6 {test}")).exits(0).says("remove what never ran");
        let result = scratch.read("out.xsl");
        assert_eq!(result.matches("value-of").count(), 1, "{test}: {result}");
        assert!(!result.contains("xsl:if") && !result.contains("xmlmin"), "{test}: {result}");
    }
}

#[test]
fn a_silent_test_gets_no_trace_and_one_can_be_skipped() {
    let scratch = with_test(&format!("{TRANSFORM} 2>&1 | grep -q 17017"));
    scratch.run("xmlmin doc.xsl -v -o out.xsl -- ./test").exits(0).never_says(TRACE_RUN);
    with_test(TRANSFORM).run(&format!("{JOB} --skip trace -- ./test")).exits(0).never_says(TRACE_RUN);
}

#[test]
fn a_trace_that_is_missing_costs_one_run_and_one_that_is_wrong_at_most_three() {
    let missing = format!("{TRANSFORM} 2>&1 | grep -v xmlmin~");
    // Only the first mark gets through, so nearly all seems never to have run.
    let wrong = format!("{TRANSFORM} 2>&1 | awk '!/xmlmin~/ || !marks++'");
    for (command, cost) in [(missing, 1), (wrong, 3)] {
        let [traced, plain] = ["", "--skip trace"].map(|flags| {
            let scratch = with_test(&command);
            let log = scratch.run(&format!("{JOB} {flags} -- ./test")).exits(0).stderr;
            (runs(&log).iter().filter(|run| run.contains("following a trace")).count(), scratch.read("out.xsl"))
        });
        assert_eq!((traced.0, plain.0, traced.1), (cost, 0, plain.1), "{command}");
    }
}

#[test]
fn after_a_kill_at_any_run_no_finished_run_is_repeated() {
    let unbroken = with_test(TRANSFORM);
    let log = unbroken.run(&format!("{JOB} -- ./test")).exits(0).stderr;
    let trace = 1 + runs(&log).iter().position(|run| run.contains(TRACE_RUN)).unwrap();
    for killed in trace..trace + 3 {
        let stall =
            format!(r#"[ $runs -eq {killed} ] && echo $$ >"$LOG.new" && mv "$LOG.new" "$LOG.pid" && exec sleep 600"#);
        let scratch = with_test(&format!("{stall}\n{TRANSFORM}"));
        let mut child = scratch.start(&format!("exec {JOB} -- ./test"));
        wait_until("a run stalls", || scratch.path("../log/log.pid").exists());
        child.kill().unwrap();
        child.wait().unwrap();
        scratch.run(r#"kill $(cat "$LOG.pid")"#);
        scratch.run(&format!("{JOB} --resume -- ./test")).exits(0).says(&format!("Resuming after {} runs", killed - 1));
        assert_eq!(
            (scratch.log().len(), scratch.read("out.xsl")),
            (unbroken.log().len() + 1, unbroken.read("out.xsl"))
        );
    }
}

/// Only one of its fifty commands is called, by a name that is worked out. It needs one of its two ways.
fn library() -> String {
    let command = |n| {
        format!("lib.command{n} = function (x) {{ var y = x * {n}; if (isBig(y)) {{ return y + 1; }} return -y; }};\n")
    };
    let commands: String = (0..50).map(command).collect();
    format!(
        "'use strict'\nvar lib = {{}}\nfunction isBig(y) {{ return y > 100 || y < -100 }}\n{commands}\
         console.log('got ' + lib['command' + 17](1000)) // The end."
    )
}

#[test]
fn a_script_is_traced_in_an_engine_and_in_both_browsers() {
    let page = format!("<!doctype html><script>{}</script>", library());
    let jobs = [
        "a.js --match 'got 17001' -- node a.js",
        "a.html --console 'got 17001' --browser chromium",
        "a.html --console 'got 17001' --browser firefox",
    ];
    for job in jobs {
        let scratch = Scratch::new().with("a.js", library()).with("a.html", &page);
        let line = format!("xmlmin -j1 -v -o out --max-tests 8 --skip cause {job}");
        scratch.run(&line).exits(0).says("remove the script that never ran");
        let result = scratch.read("out");
        assert!(
            result.matches("var y").count() == 1 && !result.contains("-y") && !result.contains("xmlmin"),
            "{result}"
        );
    }
}

#[test]
fn what_a_trace_has_seen_takes_the_place_of_tests_and_calls() {
    let scratch = Scratch::new().with("a.js", library());
    let log = scratch.run("xmlmin a.js -j1 -v --match 'got 17001' -- node a.js").exits(0).stderr;
    let result = scratch.read("a.min.js");
    assert!(!result.contains("isBig") && !result.contains("if") && result.contains("(x * 17) + 1"), "{result}");
    assert!(runs(&log).len() <= 40, "{log}");
}

#[test]
fn what_a_library_stores_and_nothing_reads_goes_in_a_few_runs() {
    let store = |n| format!("lib.table{n} = Object.keys({{a: {n}, b: lib.table{}}});\n", n / 2 + 100);
    let stores: String = (0..60).map(store).collect();
    let script = format!(
        "var lib = {{}};\nif (lib.never) {{ {} }}\n{stores}console.log('got', typeof lib.table7);",
        "lib.x(); ".repeat(9)
    );
    let scratch = Scratch::new().with("a.js", script);
    let line = "xmlmin a.js -j1 -v --max-tests 9 --skip cause --match 'got object' -- node a.js";
    scratch.run(line).exits(0).says("removing what nothing reads");
    assert_eq!(scratch.read("a.min.js").matches("Object.keys").count(), 1);
}

#[test]
fn a_loop_gets_the_bound_that_it_had_and_a_guess_only_where_that_cannot_be_seen() {
    for (rounds, least, flags, bound) in [(13, 10, "", 13), (13, 10, "--skip trace", 16), (70, 50, "--skip trace", 999)]
    {
        let script = format!(
            "var settings = JSON.parse('{{\"rounds\": \"{rounds}\"}}');\nvar list = [];\n\
             var left = parseInt(settings.rounds);\nwhile (left--) list.push(left);\n\
             console.log(list.join(' '));\n"
        );
        let scratch = Scratch::new().with("a.js", script);
        scratch.run(&format!("xmlmin a.js -j1 {flags} --match '{least} [0-9 ]* 1 0' -- node a.js")).exits(0);
        let result = scratch.read("a.min.js");
        assert!(result.contains(&format!("left = {bound}")) && !result.contains("settings"), "{result}");
    }
}
