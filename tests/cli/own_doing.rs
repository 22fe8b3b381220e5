//! What the sandbox or the work folder does to a run is never kept as the user's failure.

use crate::common::{HAYSTACK, Scratch, TEAM};

const FAILURE: &str = "AssertionError: needle";

/// A tool that hides the reason if `writes` fails, and then fails on a needle.
fn with_tool(writes: &str) -> Scratch {
    let tool = format!(
        "import os, shutil, sys, tempfile\ntry:\n    {writes}\nexcept OSError:\n    sys.exit('the build has failed')\n\
         assert '<needle' not in open(sys.argv[1]).read(), 'needle'\n"
    );
    Scratch::new().with("project/doc.xml", HAYSTACK).with("project/tool.py", tool).with("project/site/a/page", "old")
}

#[track_caller]
fn assert_keeps_the_failure(scratch: &Scratch, sandbox: &str) {
    let line = format!("cd project && xmlmin doc.xml --sandbox {sandbox} -- python3 tool.py doc.xml");
    scratch.run_as_user(&line).exits(0).says(FAILURE).never_says("Warning");
    assert_eq!([scratch.read("project/doc.min.xml"), scratch.read("project/site/a/page")], ["<needle/>", "old"]);
}

#[test]
#[ignore = "needs namespaces, Landlock and Python"]
fn a_build_can_move_folders_and_cache_under_its_home() {
    for writes in [
        "os.rename('site', 'site.old'); assert open('site.old/a/page').read() == 'old'",
        "os.replace(tempfile.mkstemp()[1], 'site/a/page')",
        "os.mkdir(os.path.expanduser('~/.tool')); open(os.path.expanduser('~/.cache/tool/index'), 'r+').write('new')",
    ] {
        for sandbox in ["overlay", "landlock"] {
            let scratch = with_tool(writes).with(".cache/tool/index", "old");
            assert_keeps_the_failure(&scratch, sandbox);
            assert_eq!(scratch.names("."), [".cache", "project"]);
            assert_eq!(scratch.read(".cache/tool/index"), "old");
        }
    }
}

#[test]
#[ignore = "needs root, namespaces and Python"]
fn a_build_can_write_the_files_of_a_teammate() {
    let scratch = with_tool("open('site/a/page', 'w').write('new'); open('site/new', 'w'); os.remove('site/a/page')");
    scratch.run(&format!("chown -R 1:{TEAM} project/site && chmod -R g+w project/site")).exits(0);
    assert_keeps_the_failure(&scratch, "overlay");
}

#[test]
#[ignore = "needs Landlock"]
fn a_refusal_that_cannot_be_mended_is_named() {
    let scratch = Scratch::with_haystack().with("far/out", "old").with("place", "");
    scratch.write("place", scratch.path("far/out").as_os_str().as_encoded_bytes());
    let line = r#"HOME=/ xmlmin doc.xml --sandbox landlock -- sh -c 'cp "$0" "$(cat place)" && grep -q needle "$0"'"#;
    scratch.run(line).exits(1).says("fails only because xmlmin refused to let the command write").says("--sandbox");
    assert_eq!(scratch.read("far/out"), "old");
}

#[test]
#[ignore = "needs root and Python"]
fn a_full_work_folder_is_named() {
    let scratch = with_tool("open('out', 'wb').write(bytes(2_000_000))");
    let line = "mount -t tmpfs -o size=1m none ../tmp && cd project && xmlmin doc.xml -- python3 tool.py doc.xml";
    scratch.run(&format!("unshare --mount sh -c '{line}'")).exits(1).says("is full").says("--work-dir");
}

#[test]
#[ignore = "needs namespaces, a JDK and Node"]
fn a_jvm_and_a_task_runner_work_for_a_user_who_is_not_root() {
    let java = r#"import java.nio.file.*;
        class Tool { public static void main(String[] args) throws Exception {
            Files.createTempFile("tool", null);
            if (Files.readString(Path.of(args[0])).contains("<needle")) throw new IllegalStateException("needle");
        } }"#;
    let node = r#"const fs = require("fs"); fs.renameSync("dist", "dist.old"); fs.mkdirSync("dist");
        if (fs.readFileSync("doc.xml", "utf8").includes("<needle")) throw new RangeError("needle")"#;
    let scratch = Scratch::with_haystack().with("Tool.java", java).with("build.js", node).with("dist/app.js", "");
    let scratch = scratch.with("package.json", r#"{"scripts": {"build": "node build.js"}}"#);
    let npm = "npm_config_update_notifier=false xmlmin doc.xml -- npm run build";
    for (line, failure) in [("javac Tool.java && xmlmin doc.xml -- java Tool doc.xml", "IllegalState"), (npm, "Range")]
    {
        scratch.run_as_user(line).exits(0).says(failure);
        assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
    }
    assert!(!scratch.path(".npm").exists());
}
