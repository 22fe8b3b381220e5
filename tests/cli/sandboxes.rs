//! No run changes a real file through a relative path, in any sandbox.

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
