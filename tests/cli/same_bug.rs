//! A result has the input's fault, in programs that have a second one much like it.

use crate::common::{COUNT, Scratch};

/// `<paint>` alone gives the second fault, so a careless reducer drops `<layout>`.
const TWO_FAULTS: &str = "<r><a/><layout/><b>text</b><paint/></r>";

const C: &str = r#"#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void layout(int *cell) { FAULT; }
void paint(int *cell) { FAULT; }
int main(int count, char **words) {
  char text[500] = "";
  fread(text, 1, 499, fopen(words[1], "r"));
  int *cell = CELL;
  if (strstr(text, "<paint") && strstr(text, "<layout")) layout(cell);
  if (strstr(text, "<paint")) paint(cell);
}"#;

/// Builds a program, pastes its command, and returns what xmlmin printed.
#[track_caller]
fn keeps_first_fault(name: &str, source: &str, build: &str, command: &str) -> String {
    let scratch = Scratch::new().with("doc.xml", TWO_FAULTS).with(name, source);
    scratch.run(build).exits(0);
    let finished = scratch.run(&format!("xmlmin doc.xml --no-pretty --report bug.md -- {command} doc.xml")).exits(0);
    assert_eq!(scratch.read("doc.min.xml"), "<r><layout/><paint/></r>", "{}", finished.stderr);
    finished.stderr + &scratch.read("bug.md")
}

#[track_caller]
fn keeps_first_fault_in_c(fault: &str, cell: &str, flags: &str) -> String {
    keeps_first_fault("p.c", &C.replace("FAULT", fault).replace("CELL", cell), &format!("cc {flags} p.c -o p"), "./p")
}

#[test]
#[ignore = "needs Python"]
fn python() {
    let source = "import sys\ntext = open(sys.argv[1]).read()\ndef layout(): {}['cell']\ndef paint(): {}['cell']\n\
                  if '<paint' in text and '<layout' in text: layout()\nif '<paint' in text: paint()\n";
    assert!(
        keeps_first_fault("p.py", source, "true", "python3 p.py").contains("\"KeyError: 'cell'\" in layout (p.py:3)")
    );
}

#[test]
#[ignore = "needs a JDK"]
fn java() {
    let source = r#"public class P {
        static int layout(int[] cells) { return cells.length; }
        static int paint(int[] cells) { return cells.length; }
        public static void main(String[] words) throws Exception {
            String text = java.nio.file.Files.readString(java.nio.file.Path.of(words[0]));
            if (text.contains("<paint") && text.contains("<layout")) layout(null);
            if (text.contains("<paint")) paint(null);
        }
    }"#;
    assert!(keeps_first_fault("P.java", source, "javac P.java", "java -cp . P").contains("in P.layout (P.java:2)"));
}

#[test]
#[ignore = "needs node"]
fn node() {
    let source = "const text = require('fs').readFileSync(process.argv[2], 'utf8');\n\
                  function layout(cell) { return cell.width; }\nfunction paint(cell) { return cell.width; }\n\
                  if (text.includes('<paint') && text.includes('<layout')) layout();\nif (text.includes('<paint')) paint();\n";
    assert!(keeps_first_fault("p.js", source, "true", "node p.js").contains("in layout (p.js:2:"));
}

#[test]
#[ignore = "needs rustc"]
fn rust() {
    let source = r#"fn main() {
        let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
        if text.contains("<paint") && text.contains("<layout") { text.find('?').unwrap(); }
        if text.contains("<paint") { text.find('?').unwrap(); }
    }"#;
    assert!(keeps_first_fault("p.rs", source, "rustc p.rs", "./p").contains("p.rs:3"));
}

#[test]
fn c_assert() {
    assert!(keeps_first_fault_in_c("assert(cell)", "0", "").contains("in layout (p.c:5)"));
}

#[test]
fn c_address_sanitizer_with_and_without_symbols() {
    assert!(keeps_first_fault_in_c("cell[9] = 1", "malloc(36)", "-g -fsanitize=address").contains("in layout (p.c:5)"));
    assert!(keeps_first_fault_in_c("cell[9] = 1", "malloc(36)", "-s -fsanitize=address").contains("in p+0x"));
}

#[test]
fn c_undefined_behaviour_after_which_the_program_goes_on() {
    assert!(keeps_first_fault_in_c("*cell += 0x7fffffff", "&count", "-fsanitize=undefined").contains("in p.c:5"));
}

#[test]
#[ignore = "needs gdb"]
fn c_bare_signal_with_and_without_symbols() {
    let said = keeps_first_fault_in_c("*cell = 1", "0", "-g");
    assert!(said.contains("Keeping SIGSEGV in layout (p.c:5)") && said.contains("Backtrace:\n#0"), "{said}");
    keeps_first_fault_in_c("*cell = 1", "0", "-s");
}

#[test]
#[ignore = "needs lldb and gdb"]
fn a_bare_signal_is_placed_behind_a_script_and_by_lldb() {
    let source = C.replace("FAULT", "*cell = 1").replace("CELL", "0");
    keeps_first_fault("p.c", &source, "cc -g p.c -o p", r#"sh -c 'true | cat; ./p "$0"; exit $?'"#);

    let scratch = Scratch::new().with("doc.xml", TWO_FAULTS).with("p.c", source);
    let only_lldb = r#"mkdir bin && ln -s "$(command -v lldb)" "$(command -v xmlmin)" bin && PATH=$PWD/bin"#;
    let line = format!("cc -g p.c -o p && {only_lldb} xmlmin doc.xml --no-pretty -o - -- ./p");
    assert_eq!(scratch.run(&line).exits(0).stdout, "<r><layout/><paint/></r>");
    scratch.run("rm bin/lldb; PATH=$PWD/bin xmlmin doc.xml -- ./p").exits(0).says("Install gdb");
}

#[test]
#[ignore = "needs gdb"]
fn a_debugger_that_hangs_is_run_again() {
    let gdb = r#"echo >>"$LOG"; [ $(wc -l <"$LOG") -eq 3 ] && exec sleep 600; PATH=${PATH#*:} exec gdb "$@""#;
    let source = C.replace("FAULT", "*cell = 1").replace("CELL", "0");
    let scratch = Scratch::new().with("doc.xml", TWO_FAULTS).with("p.c", source).with_script("bin/gdb", gdb);
    let finished = scratch.run("cc -g p.c -o p && PATH=$PWD/bin:$PATH xmlmin doc.xml --no-pretty -o - -- ./p");
    assert_eq!(finished.exits(0).never_says("No backtrace").stdout, "<r><layout/><paint/></r>");
    assert!(scratch.log().len() > 3);
}

#[test]
fn any_crash_takes_the_smallest_case_that_crashes() {
    let scratch =
        Scratch::new().with("doc.xml", TWO_FAULTS).with("p.c", C.replace("FAULT", "assert(cell)").replace("CELL", "0"));
    let finished = scratch.run("cc p.c -o p && xmlmin doc.xml --any-crash -o - -- ./p").exits(0);
    assert_eq!(finished.says("Keeping any crash.").stdout, "<paint/>");
}

#[test]
fn a_logged_error_that_a_passing_run_prints_too_is_dropped_in_any_language() {
    for [logged, fatal, other] in
        [["ERROR: no logo", "ERROR: bad layout", "ERROR: bad paint"], ["Logo fehlt", "Satz kaputt", "Farbe kaputt"]]
    {
        let test = format!(
            "has() {{ grep -q \"<$1\" \"$file\"; }}; file=$1\nhas a && echo '{logged}' >&2\n\
             has paint && has layout && {{ echo '{fatal}' >&2; exit 1; }}\nhas paint && {{ echo '{other}' >&2; exit 1; }}\nexit 0"
        );
        let scratch = Scratch::new().with("doc.xml", TWO_FAULTS).with_script("test", &test);
        assert_eq!(
            scratch.run("xmlmin doc.xml --no-pretty -o - -- ./test").exits(0).stdout,
            "<r><layout/><paint/></r>"
        );
    }
}

#[test]
fn a_signature_that_blocks_the_reduction_gets_a_warning() {
    let test = r#"grep -q '<needle' "$1" || exit 0
echo "error: cannot read order $(cksum <"$1" | tr 0-9 g-p | tr -d ' ')" >&2; exit 1"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).says("Smaller cases were rejected").says("--match");
}

#[test]
fn an_error_that_comes_and_goes_needs_no_flag() {
    for miss in [0, 1] {
        let test = format!(
            "{COUNT}\n[ $((runs % 2)) -eq {miss} ] || ! grep -q '<needle' \"$1\" && exit 0\necho 'error: no' >&2; exit 3"
        );
        let finished =
            Scratch::with_haystack().with_script("test", &test).run("xmlmin doc.xml -o - -- ./test").exits(0);
        assert_eq!(finished.says("flaky").stdout, "<needle/>");
    }
}

#[test]
fn the_limits_hold_during_the_first_checks() {
    let scratch = Scratch::with_haystack().with_script("stuck", "exec sleep 600").with_script("fine", COUNT);
    scratch.run("xmlmin doc.xml --max-time 1s -- ./stuck").exits(1).says("--max-time").says("--hang");
    let finished = scratch.run("xmlmin doc.xml -v --max-tests 5 -- ./fine").exits(1);
    finished.says("gets up to 20 runs").never_says("as wanted").says("--stdin");
    assert_eq!(scratch.log().len(), 5);
    let json = scratch.run("xmlmin doc.xml --json --max-tests 1 -- grep -q needle").exits(0).json();
    assert_eq!((&json["tests"], &json["stopped_by"]), (&1.into(), &"max_tests".into()));
}

#[test]
fn a_case_that_was_seen_not_to_fail_is_not_delivered_at_any_limit() {
    // A case without `<b>` fails the first time that it is run, and is logged when it then passes.
    let test = r#"grep -q '<needle' "$1" || exit 1
grep -q '<b' "$1" && exit 0
seen=$LOG.$(cksum <"$1" | tr -d ' '); [ ! -e "$seen" ] && touch "$seen" && exit 0
echo "$(cat "$1")" >>"$LOG"; exit 1"#;
    let mut refutations = 0;
    for most in 6..24 {
        let scratch = Scratch::with_haystack().with_script("test", test);
        let finished = scratch.run(&format!("xmlmin doc.xml --no-pretty --max-tests {most} -o - -- ./test")).exits(0);
        assert!(!scratch.log().contains(&finished.stdout), "{most}: {}", finished.stderr);
        refutations += scratch.log().len();
    }
    assert!(refutations > 10);
}

#[test]
fn state_that_is_a_hard_link_is_not_written() {
    let scratch = Scratch::with_haystack();
    scratch.run("ln doc.xml doc.min.xml.xmlmin-state; xmlmin doc.xml -- grep -q needle").exits(2).says("hard link");
    assert_eq!(scratch.read("doc.xml"), crate::common::HAYSTACK);
}
