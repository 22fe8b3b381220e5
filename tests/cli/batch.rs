//! Several files are a batch, and a result can be checked again.

use serde_json::Value;

use crate::common::Scratch;

/// It has three bugs, each of which names a value of the document.
const READER: &str = r#"echo run >>"$LOG"
grep -q '<hang' "$1" && sleep 600
grep -q '<rare' "$1" && mkdir "$LOG.once" 2>/dev/null && { echo 'error: a rare thing' >&2; exit 4; }
for bug in width:10:size colour:20:paint font:30:set; do
    IFS=: read -r name line function <<END
$bug
END
    value=$(sed -n "s/.* $name='\([^']*\)'.*/\1/p" "$1")
    [ -n "$value" ] && [ "$name" != "$FIXED" ] || continue
    printf 'Traceback (most recent call last):\n  File "/opt/reader.py", line %s, in %s\n' $((line + ${MOVED:-0})) $function >&2
    echo "ValueError: bad value '$value'" >&2
    exit 1
done"#;

/// Each file is named after its attribute, which is followed by a number.
fn with_finds(names: &[&str]) -> Scratch {
    let scratch = Scratch::new().with_script("reader", READER);
    for name in names {
        let attribute = name.trim_end_matches(char::is_numeric);
        let document = format!("<doc><title>Private{name}</title><p>text</p><box {attribute}='secret{name}'/></doc>");
        scratch.write(format!("finds/{name}.xml"), document);
    }
    scratch
}

const BATCH: &str = "xmlmin finds/*.xml -o bugs --json";

fn inputs(json: &Value) -> Vec<usize> {
    json["bugs"].as_array().unwrap().iter().map(|bug| bug["inputs"].as_array().unwrap().len()).collect()
}

#[test]
fn a_file_never_takes_the_place_of_one_that_it_links_to() {
    let link = r#"<r xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="a.xml"/></r>"#;
    let scratch = Scratch::new().with("a.xml", "<base/>").with("b.xml", link);
    let scratch = scratch.with_script("reader", "grep -q base a.xml || { echo 'error: no base' >&2; exit 3; }");
    let json = scratch.run("xmlmin a.xml b.xml --json -- ./reader {}").exits(1).json();
    assert_eq!((&json["passed"], &json["tests"]), (&2.into(), &2.into()));
}

#[test]
fn each_bug_gets_one_case_and_bad_files_are_only_noted() {
    let scratch = with_finds(&["width1", "width2", "width3", "colour1", "colour2", "fine1"]);
    let scratch =
        scratch.with("finds/empty.xml", "").with("finds/hang.xml", "<hang/>").with("finds/rare.xml", "<rare/>");
    let finished = scratch.run(&format!("{BATCH} finds/absent.xml --timeout 3 -j 2 -- ./reader")).exits(0);
    let json = finished.says("10 files: 5 with 2 bugs (2 new), 1 without the failure, 4 set aside.").json();
    assert_eq!((inputs(&json), &json["tests"]), (vec![3, 2], &scratch.log().len().into()));
    assert_eq!(json["bugs"][0]["trigger"]["text"], "width='secretwidth1'");
    assert_eq!(scratch.names("bugs"), [".xmlmin-batch", "bug-1", "bug-2", "index.md"]);
    assert_eq!(scratch.names("bugs/bug-1"), ["report.md", "summary.json", "width1.min.xml"]);
    let index = scratch.read("bugs/index.md");
    assert!(index.contains("| 3 | [bug-1](bug-1/) | ") && index.contains("did not end within 3 s"), "{index}");
    assert!(index.contains("is empty") && index.contains("failed once"), "{index}");
}

#[test]
fn a_later_batch_skips_known_bugs_even_if_their_lines_have_moved() {
    let scratch = with_finds(&["width1", "width2"]);
    scratch.run(&format!("{BATCH} -- ./reader && rm finds/* $LOG")).exits(0);
    let case = scratch.read("bugs/bug-1/width1.min.xml");
    scratch.write("finds/a.xml", "<a width='other'/>");
    let json = scratch.run(&format!("MOVED=2 {BATCH} -- ./reader")).exits(0).says("bug-1, known").json();
    assert_eq!((&json["bugs"][0]["known"], &json["tests"], inputs(&json)), (&true.into(), &1.into(), vec![1]));
    assert_eq!(scratch.read("bugs/bug-1/width1.min.xml"), case);
    assert!(scratch.read("bugs/index.md").contains("| 3 | [bug-1, known]"));
}

#[test]
fn one_document_gives_up_all_of_its_bugs() {
    let scratch = with_finds(&[]).with("doc.xml", "<doc>\n<a font='x1'/>\n<b colour='y2'/>\n<c width='z3'/>\n</doc>");
    let json = scratch.run("xmlmin doc.xml -o bugs/ --json -- ./reader").exits(0).json();
    let triggers: Vec<&Value> = json["bugs"].as_array().unwrap().iter().map(|bug| &bug["trigger"]["text"]).collect();
    assert_eq!(triggers, ["width='z3'", "colour='y2'", "font='x1'"]);
    assert!(scratch.read("bugs/index.md").contains("once the trigger of bug-1 and bug-2 is gone"));
}

#[test]
fn a_limit_holds_for_the_whole_batch_which_then_resumes() {
    let scratch = with_finds(&["width1", "width2", "colour1", "font1", "fine1"]);
    for (limit, state) in [(3, "2 not run"), (8, "bug-1, stopped")] {
        let line = format!("rm -f $LOG; {BATCH} --resume --max-tests {limit} -- ./reader");
        assert_eq!(scratch.run(&line).exits(0).says(state).json()["stopped_by"], "max_tests");
        assert!(scratch.log().len() <= limit);
    }
    scratch.run(&format!("{BATCH} --resume --match bad -- ./reader")).exits(2).says("had another test");
    let json = scratch.run(&format!("{BATCH} --resume -- ./reader")).exits(0).json();
    assert_eq!((inputs(&json), json["stopped_by"].is_null()), (vec![2, 1, 1], true));
    assert_eq!(scratch.names("bugs"), [".xmlmin-batch", "bug-1", "bug-2", "bug-3", "index.md"]);
    assert_eq!(scratch.read("bugs/bug-1/width1.min.xml"), "<box width='secretwidth1'/>");
}

#[test]
fn ctrl_c_ends_a_batch_with_its_index() {
    let scratch = with_finds(&["width1"]).with("finds/z.xml", "<stop/>");
    let test = r#"grep -q '<stop' "$1" && { kill -INT $JOB; sleep 600; }; exec ./reader "$1""#;
    let finished = scratch.with_script("test", test).run(&format!("JOB=$$ exec {BATCH} -- ./test"));
    assert_eq!(finished.exits(130).says("not reduced").json()["stopped_by"], "signal");
}

#[test]
fn an_anonymous_batch_writes_no_word_or_name_of_its_files() {
    let scratch = with_finds(&["width1", "width2", "colour1"]);
    let finished = scratch.run(&format!("{BATCH} --anonymize --match ValueError -- ./reader >json")).exits(0);
    assert_eq!(inputs(&serde_json::from_str(&scratch.read("json")).unwrap()), [2, 1], "{finished:?}");
    scratch.run("grep -rE 'secret|Private|width1|finds' bugs json || find bugs | grep width").exits(1);
}

#[test]
fn wrong_outputs_are_grouped_by_their_triggers() {
    let scratch = Scratch::new().with_script("new", r#"sed -E 's/<(em|code)>[^<]*/<\1>/g' "$1""#);
    for (name, inner) in
        [("a", "<p><em>loud</em></p>"), ("b", "<li><em>strong</em></li>"), ("c", "<p><code>main</code></p>")]
    {
        scratch.write(format!("finds/{name}.xml"), format!("<doc><h1>Title</h1>{inner}</doc>"));
    }
    let json =
        scratch.with("finds/d.xml", "<doc>fine</doc>").run(&format!("{BATCH} --against cat -- ./new")).exits(0).json();
    assert_eq!((inputs(&json), &json["passed"]), (vec![2, 1], &1.into()));
}

#[test]
fn a_batch_refuses_a_folder_of_the_users_and_a_command_that_names_one_file() {
    let scratch = with_finds(&["width1", "width2"]).with("bugs/index.md", "mine");
    scratch.run(&format!("{BATCH} -- ./reader")).exits(2).says("neither empty nor the folder of a batch");
    scratch.run("xmlmin finds/* -- ./reader finds/width1.xml").exits(2).says("add the others with --also");
    assert_eq!((scratch.read("bugs/index.md").as_str(), scratch.log().len()), ("mine", 0));
}

#[test]
fn a_recheck_tells_the_bug_from_a_fix_and_from_any_other_failure() {
    let scratch = with_finds(&["width1", "colour1"]);
    scratch.run("xmlmin finds/width1.xml -o case.xml --json -- ./reader >summary.json").exits(0);
    let recheck =
        |before: &str, file: &str| scratch.run(&format!("{before} xmlmin {file} --recheck summary.json -- ./reader"));
    recheck("MOVED=7", "case.xml").exits(1).says("case.xml still shows the bug");
    recheck("FIXED=width", "case.xml").exits(0).says("case.xml passes.");
    recheck("", "finds/colour1.xml").exits(125).says("fails in another way");
    recheck("", "absent.xml").exits(125).says("cannot read");
    recheck("", "case.xml --no-such-flag").exits(125);
    recheck("sed -i 's/\"failure_rate\":null/\"failure_rate\":0.5/' summary.json; FIXED=width", "case.xml")
        .exits(0)
        .says("passes in each of 10 runs");
    scratch.write("summary.json", r#"{"version":1,"xmlmin":"0.2.0","reproduce":"touch ran"}"#);
    recheck("", "case.xml").exits(125).says("before 0.3.0");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_recheck_reads_an_interestingness_script_as_its_reduction_did() {
    let scratch = Scratch::with_haystack();
    scratch.run("xmlmin doc.xml --json -- grep -q '<needle' >summary.json").exits(0);
    scratch.run("xmlmin doc.min.xml --recheck summary.json -- grep -q '<needle'").exits(1);
    scratch.run("xmlmin doc.min.xml --recheck summary.json -- grep -q '<thread'").exits(0);
}

#[test]
#[ignore = "needs a C compiler and gdb"]
fn bare_signals_are_told_apart_by_a_debugger() {
    let program = r#"#include <stdio.h>
#include <string.h>
void first(void) { *(volatile int *)0 = 1; }
void second(void) { *(volatile int *)0 = 2; }
int main(int count, char **words) {
    char text[999] = "";
    fread(text, 1, 998, fopen(words[count - 1], "r"));
    if (strstr(text, "width=")) first();
    if (strstr(text, "colour=")) second();
}"#;
    let scratch = with_finds(&["width1", "width2", "colour1"]).with("p.c", program);
    assert_eq!(inputs(&scratch.run(&format!("cc -g -w p.c -o p && {BATCH} -- ./p")).exits(0).json()), [2, 1]);
    scratch.run("xmlmin finds/width2.xml --recheck bugs/bug-1/summary.json -- ./p").exits(1).says("in first");
    scratch.run("xmlmin finds/width2.xml --recheck bugs/bug-2/summary.json -- ./p").exits(125);
}
