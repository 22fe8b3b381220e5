//! No run changes a real file that the user's command does not name.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use fastrand::Rng;
use walkdir::WalkDir;

use crate::common::{HAYSTACK, Scratch};

const SANDBOXES: [&str; 3] = ["overlay", "landlock", "copy"];

/// The test runs in `project`. `many` has more files, and `huge` more bytes, than the Landlock sandbox copies.
const FOLDER: &str = r#"
mkdir -p project/{build/deep,.hidden,many} sibling far/folder && cd project
for name in note.txt build/a build/deep/b .hidden/c .dotfile ../sibling/d ../top ../far/e ../far/folder/f; do
  echo "$name" >"$name"
done
printf '#!/bin/sh\n' >tool && chmod +x tool && cp /bin/true program
head -c 9000000 /dev/zero >large.pdf && truncate -s 300M huge && (cd many && seq 2100 | xargs touch)
ln note.txt hard && ln -s note.txt near && ln -s ../far/e upward && ln -s "$PWD/note.txt" own
far=$(cd ../far && pwd)
ln -s "$far/e" absolute && ln -s "$far/folder" folder && ln -s "$far/new" dangling
ln -s "$far/e" many/absolute && ln -s ../note.txt many/near && ln -s "$far/folder" build/deep/folder
"#;

const PATHS: [&str; 32] = [
    "doc.xml",
    "note.txt",
    "build",
    "build/a",
    "build/deep",
    "build/deep/b",
    "build/deep/folder/f",
    "build/new",
    ".hidden",
    ".hidden/c",
    ".dotfile",
    "../sibling",
    "../sibling/d",
    "../sibling/new",
    "../top",
    "../new",
    "tool",
    "program",
    "large.pdf",
    "hard",
    "near",
    "upward",
    "own",
    "absolute",
    "dangling",
    "folder/f",
    "folder/../e",
    "many/7",
    "many/new",
    "many/absolute",
    "many/near",
    "many/../note.txt",
];

/// Each path with its mode, size, time and the content of a small file or the target of a link.
fn state(scratch: &Scratch) -> BTreeMap<PathBuf, (u32, u64, i64, Vec<u8>)> {
    let describe = |entry: walkdir::DirEntry| {
        let found = entry.metadata().unwrap();
        let content = match entry.path().read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if found.is_file() && found.len() < 1000 => fs::read(entry.path()).unwrap(),
            Err(_) => Vec::new(),
        };
        (entry.into_path(), (found.mode(), found.len(), found.mtime_nsec(), content))
    };
    WalkDir::new(scratch.path("")).into_iter().map(|entry| describe(entry.unwrap())).collect()
}

fn random_step(rng: &mut Rng) -> String {
    let (one, other) = (PATHS[rng.usize(..PATHS.len())], PATHS[rng.usize(..PATHS.len())]);
    match rng.u8(..7) {
        0 => format!("echo changed >{one}"),
        1 => format!("echo more >>{one}"),
        2 => format!("rm -rf {one}"),
        3 => format!("mv {one} {other}"),
        4 => format!("truncate -s 1 {one}"),
        5 => format!("rm -rf {one}; mkdir {one}"),
        _ => format!("ln -f {one} new-name && echo changed >new-name"),
    }
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn random_writes_renames_and_deletions_leave_the_real_folder_as_it_was() {
    let scratch = Scratch::new().with("project/doc.xml", HAYSTACK);
    scratch.run(FOLDER).exits(0);
    let before = state(&scratch);
    for (seed, sandbox) in (0..).zip(SANDBOXES.iter().cycle().take(9)) {
        let rng = &mut Rng::with_seed(seed);
        let mut steps: Vec<String> = PATHS.iter().map(|path| format!("echo changed >>{path}")).collect();
        steps.extend((0..40).map(|_| random_step(rng)));
        steps.extend((seed < 3).then(|| "echo changed >huge".to_owned()));
        rng.shuffle(&mut steps);
        // The steps come from the environment, so that xmlmin cannot see which paths the test will use.
        let test = r#"grep -q "<needle" "$0" && grep -qx build/deep/b build/deep/b && ! [ -e build/new ]; verdict=$?
            eval "$STEPS" 2>&-; exit $verdict"#;
        let flags = format!("--sandbox {sandbox} -o ../../log/out.xml --max-tests 6 --json");
        let steps = steps.join("\n");
        let line = format!("cd project && STEPS='{steps}' xmlmin doc.xml {flags} -- sh -c '{test}'");
        let json = scratch.run(&line).exits(0).never_says("flaky").json();
        assert!(json["runs"]["fails"].as_u64().unwrap() >= 3, "{sandbox}: {json}");
        let after = state(&scratch);
        let changed: Vec<_> =
            after.keys().chain(before.keys()).filter(|it| before.get(*it) != after.get(*it)).collect();
        assert!(changed.is_empty(), "{sandbox}, seed {seed}: {changed:?}");
    }
}

/// Does to each place in the document what that says, and fails on a needle.
const OBEDIENT_TOOL: &str = r#"
import os, shutil, sys, xml.etree.ElementTree as ET
def overwrite(path): open(path, "w").write("changed")
def empty(path): shutil.rmtree(path) if os.path.isdir(path) else os.truncate(path, 0)
def mode(path): os.chmod(path, 0o711); os.utime(path, (1, 1))
open(os.environ["LOG"], "a").write("\n")
root = ET.parse(sys.argv[1]).getroot()
for step in root.iter("step"):
    try:
        globals()[step.get("do")](step.text)
    except Exception:
        pass
assert root.find(".//needle") is None
"#;

#[test]
#[ignore = "needs namespaces, Landlock and Python"]
fn no_place_that_a_document_names_is_changed() {
    for (seed, (sandbox, is_root)) in
        (0..).zip([("overlay", true), ("landlock", true), ("overlay", false), ("landlock", false)])
    {
        let (scratch, rng) = (Scratch::new(), &mut Rng::with_seed(seed));
        let step = |_| {
            let path = PATHS[rng.usize(1..PATHS.len())];
            let path = if rng.bool() { scratch.path("project").join(path) } else { path.into() };
            format!(r#"<step do="{}">{}</step>"#, ["overwrite", "empty", "mode"][rng.usize(..3)], path.display())
        };
        let steps: String = (0..80).map(step).collect();
        scratch.write("project/doc.xml", format!("<job>{steps}<needle/></job>"));
        scratch.write("project/tool.py", OBEDIENT_TOOL);
        let run = |line: &str| if is_root { scratch.run(line) } else { scratch.run_as_user(line) };
        run(FOLDER).exits(0);
        // The log lies among the files at risk, so the system has to open their folder.
        run("touch project/log").exits(0);
        let without_log = || {
            let mut state = state(&scratch);
            state.remove(&scratch.path("project/log"));
            state
        };
        let before = without_log();
        let flags = format!("--sandbox {sandbox} -o ../../log/out.xml --json");
        let json =
            run(&format!("cd project && LOG=$PWD/log xmlmin doc.xml {flags} -- /usr/bin/python3 tool.py doc.xml"));
        assert_eq!(json.exits(0).json()["tests"], scratch.read("project/log").len(), "{sandbox}");
        assert_eq!(scratch.read("../log/out.xml"), "<job><needle/></job>", "{sandbox}");
        let mut after = without_log();
        // A new file beside the log is removed again, which changes the time of their folder.
        after.insert(scratch.path("project"), before[&scratch.path("project")].clone());
        let changed: Vec<_> =
            after.keys().chain(before.keys()).filter(|it| before.get(*it) != after.get(*it)).collect();
        assert!(changed.is_empty(), "{sandbox}, seed {seed}: {changed:?}");
    }
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn a_named_file_that_a_run_overwrites_is_kept_and_a_log_is_not() {
    for sandbox in SANDBOXES {
        let scratch = Scratch::with_haystack().with("site/index.html", "published").with("../log/log", "old\n");
        let test = r#"echo >>"$LOG"; cp "$1" "$0"; grep -q "<needle" "$1""#;
        let line = format!(r#"xmlmin doc.xml --sandbox {sandbox} -- sh -c '{test}' "$PWD/site/index.html" doc.xml"#);
        scratch.run(&line).exits(0).says("site/index.html, which it names. The file as it was is");
        assert_eq!(scratch.run("find doc.min.xml.kept-1 -type f -exec cat {} +").stdout, "published", "{sandbox}");
    }
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn a_script_can_name_its_log_from_the_home_folder() {
    for sandbox in ["overlay", "landlock"] {
        let test = r#"echo >>~/runs.log && mkdir -p ~/.cache/tool && grep -q '<needle' "$1""#;
        let scratch = Scratch::new().with("project/doc.xml", HAYSTACK).with(".cache/other", "");
        let scratch = scratch.with_script("project/test", test);
        let line = format!("cd project && xmlmin doc.xml --sandbox {sandbox} --json -- ./test");
        let json = scratch.run_as_user(&line).exits(0).json();
        assert_eq!(json["tests"], scratch.read("runs.log").len(), "{sandbox}");
        assert_eq!(scratch.names(".cache"), ["other"], "{sandbox}");
    }
}

#[test]
#[ignore = "needs namespaces"]
fn only_a_delegate_that_really_starts_costs_the_confinement() {
    let unconfined = "Runs cannot be confined here";
    let test =
        "# Needs: sudo apt install grep\ncommand -v grep >&2 || echo 'run docker pull'\ngrep -q '<needle' \"$1\"";
    let scratch = Scratch::with_haystack().with_script("test", test).with_script("../log/docker", r#"exec "$@""#);
    scratch.run("xmlmin doc.xml -- ./test").exits(0).never_says(unconfined);
    let line = r#"PATH=$PWD/../log:$PATH xmlmin doc.xml -- sh -c 'docker grep -q "<needle" doc.xml'"#;
    scratch.run(line).exits(0).says(unconfined);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
#[ignore = "needs namespaces and Python"]
fn a_run_reaches_a_server_by_a_socket_in_a_layered_folder() {
    let scratch = Scratch::with_haystack();
    let _server = std::os::unix::net::UnixListener::bind(scratch.path("socket")).unwrap();
    let connect = r#"import os, socket; socket.socket(socket.AF_UNIX).connect(os.environ["HOME"] + "/socket")"#;
    let scratch = scratch.with_script("test", &format!("python3 -c '{connect}' && grep -q '<needle' \"$1\""));
    scratch.run_as_user("xmlmin doc.xml -- ./test").exits(0);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn a_run_can_write_beside_its_input_and_what_it_names_by_an_absolute_path() {
    let test = r#"echo >>"$LOG" && echo >>"$COUNTER" && echo new >report.pdf && rm build/* && grep -q '<needle' "$1""#;
    for sandbox in SANDBOXES {
        let scratch = Scratch::with_haystack().with("report.pdf", "old").with("build/a", "").with_script("test", test);
        let line = format!("COUNTER=$PWD/counter xmlmin doc.xml --sandbox {sandbox} --json -- ./test");
        let json = scratch.run(&line).exits(0).json();
        assert_eq!([scratch.read("doc.min.xml"), scratch.read("report.pdf")], ["<needle/>", "old"], "{sandbox}");
        assert_eq!([&json["tests"]; 2], [scratch.log().len(), scratch.read("counter").len()], "{sandbox}");
    }
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn a_run_finds_what_the_case_links_to_and_not_the_output() {
    let main = r#"<r xmlns:xi="http://www.w3.org/2001/XInclude"><a/><xi:include href="../common/part.xml"/></r>"#;
    for sandbox in SANDBOXES {
        let scratch = Scratch::new().with("job/doc.xml", main).with("common/part.xml", "<needle/>");
        let test = "for file in *.xml*; do xmllint --xinclude $file; done | grep -q '<needle'";
        scratch.with_script("job/test", test).run(&format!(
            "cd job && for _ in 1 2; do xmlmin doc.xml --sandbox {sandbox} -- ./test; done; grep -q part doc.min.xml"
        ))
        .exits(0);
    }
}

#[test]
fn a_folder_that_cannot_be_protected_is_refused() {
    let scratch = Scratch::with_haystack();
    let finished = scratch.run("truncate -s 5G disk && xmlmin doc.xml --launcher env -- grep -q '<needle'").exits(2);
    finished.says("no sandbox can protect your files here").says("/disk, there are over 20000 files or 4 GiB");
    assert_eq!(scratch.names("."), ["disk", "doc.xml"]);
}

#[test]
fn a_command_that_uses_a_daemon_gets_real_copies() {
    let docker =
        r#"[ "$(stat -f -c %T .)" = "$(stat -f -c %T "$TMPDIR")" ] && [ -f in.xml ] && grep -q '<needle' "$1""#;
    let scratch = Scratch::with_haystack().with("in.xml", "").with_script("../log/docker", docker);
    scratch.run(r#"PATH=$PWD/../log:$PATH xmlmin doc.xml -- docker"#).exits(0);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}
