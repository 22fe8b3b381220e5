//! Warm runs of pasted commands: they save the start-up, and change nothing else.

use crate::common::{Scratch, is_alive, wait_until};

/// A module that is slow to import, and notes each import in the log.
const LIBRARY: &str = r#"import os, sys, time
with open(os.environ["LOG"], "a") as log: log.write("import\n")
time.sleep(0.3)
seen = []
def check(text):
    with open(os.environ["LOG"], "a") as log: log.write("run\n")
    seen.append(text)
    if len(seen) == 1 and "<needle" in text: raise ValueError("a needle")
"#;
const MAIN: &str = "import sys, slow\nslow.check(open(sys.argv[1]).read())\n";
/// The server imports once. So do the runs on the input and on an empty document, those that confirm the result and
/// its cause, and one that may be needed to try the printed command.
const IMPORTS: usize = 6;

fn program(main: &str) -> Scratch {
    Scratch::with_haystack().with("slow.py", LIBRARY).with("main.py", main)
}

fn count(scratch: &Scratch, line: &str) -> usize {
    scratch.log().iter().filter(|it| *it == line).count()
}

#[track_caller]
fn runs_warm(scratch: &Scratch, line: &str) {
    let json = scratch.run(line).exits(0).never_says("Warning").json();
    assert_eq!(scratch.read("doc.min.xml").trim(), "<needle/>", "{line}");
    assert_eq!(json["tests"], count(scratch, "run"), "{line}");
    let (imports, runs) = (count(scratch, "import"), count(scratch, "run"));
    assert!(imports <= IMPORTS && runs > IMPORTS + 2, "{line}: {imports} imports, {runs} runs");
    assert!(scratch.temporary_files().is_empty());
}

#[test]
#[ignore = "needs Python"]
fn each_form_of_a_python_command_imports_once() {
    for command in [
        "-- python3 main.py",
        "-- python3 -u -m main",
        "-- python3 -c 'import sys, slow; slow.check(open(sys.argv[1]).read())'",
        "--stdin -- python3 -c 'import sys, slow; slow.check(sys.stdin.read())'",
        "-- ./plain",
        "-- ./of-pipx",
        "-- venv/bin/python main.py",
    ] {
        let scratch = program(MAIN).with("plain", format!("#!/usr/bin/env python3\n{MAIN}"));
        scratch.write("of-pipx", format!("#!/usr/bin/python3 -E\n{MAIN}"));
        scratch.run("chmod +x plain of-pipx && python3 -m venv --without-pip venv").exits(0);
        runs_warm(&scratch, &format!("xmlmin doc.xml --json {command}"));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_warm_run_has_the_sandbox_and_the_surroundings_of_a_cold_one() {
    let main = r#"import os, sys, slow
assert os.environ["LOG"] and not os.path.exists("made") and open("mine").read() == "mine" and not os.listdir(os.environ["TMPDIR"])
assert os.environ["PYTHONPATH"] == "lib" and "XMLMIN_PYTHON" not in os.environ and sys.modules["sitecustomize"].is_mine
assert os.geteuid() == 0 or "CapEff:\t0000000000000000" in open("/proc/self/status").read()
for name in "made", "mine", os.path.dirname(slow.__file__) + "/mine", os.environ["TMPDIR"] + "/a":
    open(name, "w").write("changed")
slow.check(open(sys.argv[1]).read())
"#;
    let as_user = "unshare --map-user 1000 --map-group 1000";
    for (prefix, sandbox) in [("", "overlay"), (as_user, "overlay"), ("", "landlock"), ("", "copy")] {
        let scratch = program(main).with("mine", "mine").with("lib/sitecustomize.py", "is_mine = True");
        runs_warm(
            &scratch,
            &format!("PYTHONPATH=lib {prefix} xmlmin doc.xml --json --sandbox {sandbox} -- python3 main.py"),
        );
        assert!(
            scratch.read("mine") == "mine" && !scratch.path("made").exists() && !scratch.path("__pycache__").exists()
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn signals_limits_and_children_are_those_of_a_cold_run() {
    let main = r#"import os, subprocess, sys, time, slow
text = open(sys.argv[1]).read()
def is_first(name):
    path = os.environ["LOG"] + name
    return not os.path.exists(path) and open(path, "w").write("!")
if text.count("<needle") == 6: os.abort()
if len(text) > 20 and is_first(".hang"):
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open(os.environ["LOG"] + ".child", "w") as file: file.write(str(child.pid))
    time.sleep(600)
elif len(text) > 20 and is_first(".memory"):
    held = b"x" * (400 << 20)
    time.sleep(600)
"#;
    let scratch = Scratch::with_long_job("").with("slow.py", LIBRARY).with("main.py", main);
    let finished = scratch.run("xmlmin doc.xml --json --timeout 5 --memory-limit 200M --skip cause -- python3 main.py");
    let json = finished.exits(0).says("Keeping SIGABRT").says("passing the memory limit").json();
    assert_eq!((&json["runs"]["timed_out"], scratch.read("doc.min.xml").matches("<needle").count()), (&1.into(), 6));
    assert!(
        count(&scratch, "import") <= IMPORTS + 2 && json["runs"]["cancelled"] == 1,
        "{} {:?}",
        json["runs"],
        scratch.log()
    );
    wait_until("the child has ended", || !is_alive(&scratch.read("../log/log.child")));
}

#[test]
#[ignore = "needs Python"]
fn a_module_that_runs_would_share_something_through_is_imported_by_each() {
    for addition in [
        "try: text = open('doc.xml').read()\nexcept OSError: pass",
        "import threading; threading.Thread(target=time.sleep, args=[600], daemon=True).start()",
        "os.makedirs('cache', exist_ok=True)",
        "unused = open('doc.xml').read()",
        "kept = open('out.log', 'w')",
        "import mmap; shared = mmap.mmap(-1, 10)",
        "import ctypes; c = ctypes.CDLL(None); c.pthread_create(ctypes.byref(ctypes.c_long()), None, c.pause, None)",
    ] {
        let scratch = program(
            "import slow\nslow.check(getattr(slow, 'text', None) if hasattr(slow, 'text') else open('doc.xml').read())",
        );
        scratch.write("slow.py", format!("{LIBRARY}{addition}\n"));
        let json = scratch.run("xmlmin doc.xml --json -- python3 main.py").exits(0).never_says("Warning").json();
        assert_eq!(scratch.read("doc.min.xml").trim(), "<needle/>");
        assert!(count(&scratch, "import") + 2 >= json["tests"].as_u64().unwrap() as usize, "{addition}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_module_that_the_document_asks_for_is_not_imported_ahead() {
    // Python sees no `open` of the file that `cat` reads, as it sees none in a C library.
    for text in ["open(sys.argv[1]).read()", "subprocess.check_output(['cat', sys.argv[1]], text=True)"] {
        let main = format!(
            "import subprocess, sys, slow\ntext = {text}\nif '<plugin' in text: import plugin\n\
             slow.check(text if 'plugin' in sys.modules else '')"
        );
        let scratch = program(&main).with("plugin.py", "").with("doc.xml", "<r><a/><plugin/><c/><needle/><d/></r>");
        scratch.run("xmlmin doc.xml --no-pretty --skip cause -- python3 main.py").exits(0).never_says("no longer");
        assert_eq!(scratch.read("doc.min.xml").trim(), "<r><plugin/><needle/></r>");
        assert!(count(&scratch, "import") <= IMPORTS && count(&scratch, "run") > IMPORTS + 2);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_program_may_set_variables_mock_open_and_have_an_odd_path() {
    let main = r#"import os, sys
from unittest import mock
assert "MODE" not in os.environ
os.environ["MODE"] = "strict"
sys.path.append(None)
import slow
with mock.patch("builtins.open") as opened: import csv
assert not opened.called and slow.mode == "strict"
slow.check(open(sys.argv[1]).read())
"#;
    let addition = "mode = os.environ.get('MODE')\nimport tempfile; tempfile.NamedTemporaryFile().close()";
    let scratch = program(main).with("slow.py", format!("{LIBRARY}{addition}"));
    runs_warm(&scratch, "xmlmin doc.xml --json -- python3 main.py");
}

#[test]
#[ignore = "needs Python"]
fn a_program_keeps_its_import_hook_and_the_variables_that_it_ignores() {
    let main = r#"#!/usr/bin/python3 -E
import os, sys, slow
assert os.environ["PYTHONPATH"] == "lib" and "lib" not in map(os.path.basename, sys.path)
assert not any("xmlmin" in repr(finder) for finder in sys.meta_path)
class Hook:
    seen = []
    def find_spec(self, name, *_): self.seen.append(name)
sys.meta_path.insert(0, Hook())
import csv
assert "csv" in Hook.seen
slow.check(open(sys.argv[1]).read())
"#;
    runs_warm(&program(main), "chmod +x main.py && PYTHONPATH=lib xmlmin doc.xml --json -- ./main.py");
}

#[test]
#[ignore = "needs Python"]
fn a_cause_is_named_only_after_a_cold_run() {
    let main = "import os, sys, slow\ntext = open(sys.argv[1]).read()\nslow.check(text)\n\
                assert '<a' not in text or 'xmlmin' not in os.readlink(f'/proc/{os.getppid()}/exe')";
    let scratch = program(main).with("doc.xml", "<r><a>some words</a><b>more words</b><needle/><d/></r>");
    assert!(scratch.run("xmlmin doc.xml --json -- python3 main.py").exits(0).json()["cause"].is_null());
}

#[test]
#[ignore = "needs Python"]
fn a_result_that_fails_only_warm_is_given_up_silently() {
    // Only a fork has a parent other than xmlmin. There, the text is not needed.
    let main = "import os, sys, slow\ntext = open(sys.argv[1]).read()\n\
                is_fork = 'xmlmin' not in os.readlink(f'/proc/{os.getppid()}/exe')\n\
                slow.check(text if is_fork or '<b' in text else '')";
    let scratch = program(main).with("doc.xml", "<r><a/><b/><c/><needle/><d/></r>");
    scratch.run("xmlmin doc.xml --no-pretty -- python3 main.py").exits(0).never_says("fresh");
    assert!(scratch.read("doc.min.xml").contains("<b"));
}

#[test]
#[ignore = "needs Python"]
fn cold_and_an_option_that_keeps_the_hook_out_import_for_each_run() {
    for command in ["--cold -- python3 main.py", "-- python3 -E main.py"] {
        let scratch = program(MAIN);
        let json = scratch.run(&format!("xmlmin doc.xml --json {command}")).exits(0).json();
        assert_eq!((&json["tests"], &json["runs"]["cancelled"]), (&count(&scratch, "import").into(), &0.into()));
    }
}

#[test]
fn a_slow_first_run_shows_its_output_while_it_goes_on() {
    // The test goes on only once its line has reached the user.
    let test =
        "echo 'loading fonts' >&2; until grep -q '| loading' \"$LOG\"; do sleep 0.1; done; grep -q '<needle' \"$1\"";
    let scratch = Scratch::with_haystack().with_script("test", test);
    scratch.run("xmlmin doc.xml --timeout 60 -- ./test 2>>\"$LOG\"").exits(0);
    assert_eq!(count(&scratch, "  | loading fonts"), 1);
}

#[test]
#[ignore = "needs Java"]
fn a_jvm_gets_an_archive_of_its_classes_and_prints_what_it_would() {
    // The class says whether it has the archive, and is slow without one.
    let source = r#"import java.nio.file.*;
        public class Main { public static void main(String[] words) throws Exception {
            boolean isWarm = String.valueOf(System.getenv("JAVA_TOOL_OPTIONS")).contains("SharedArchiveFile");
            if (!isWarm) Thread.sleep(1000);
            Files.writeString(Path.of(System.getenv("LOG")), isWarm ? "warm\n" : "cold\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            if (Files.readString(Path.of(words[0])).contains("<needle")) throw new IllegalStateException("a needle");
        } }"#;
    for options in ["", "JAVA_TOOL_OPTIONS=-Dmine=1"] {
        let scratch = Scratch::with_haystack().with("Main.java", source);
        scratch.run("javac Main.java && jar --create --file main.jar --main-class Main Main.class").exits(0);
        let line =
            format!("{options} xmlmin doc.xml --json --report bug.md --sandbox copy -- java -jar main.jar doc.xml");
        let json = scratch.run(&line).exits(0).never_says("Warning").json();
        assert_eq!((scratch.read("doc.min.xml").trim(), &json["tests"]), ("<needle/>", &scratch.log().len().into()));
        assert!(count(&scratch, "cold") <= 6 && count(&scratch, "warm") > 5, "{:?}", scratch.log());
        assert!(!scratch.read("bug.md").contains("Archive"));
    }
}
