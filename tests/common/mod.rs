//! Drives the real binary in a scratch folder.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const XMLMIN: &str = env!("CARGO_BIN_EXE_xmlmin");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
pub const HAYSTACK: &str = r#"<r><a x="1"/><b><needle/></b>text</r>"#;
/// The number of a second group.
pub const TEAM: u32 = 33;
/// The start of a test script that counts its runs in `$runs`.
pub const COUNT: &str = r#"echo >>"$LOG"; runs=$(wc -l <"$LOG")"#;

/// A folder to work in, a `TMPDIR`, and a file `$LOG` that tests can write from any run.
pub struct Scratch {
    top: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let top = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        for folder in ["work", "tmp", "log"] {
            fs::create_dir(top.path().join(folder)).unwrap();
        }
        Self { top }
    }

    /// With `doc.xml`, in which `<needle/>` is to be found.
    pub fn with_haystack() -> Self {
        Self::new().with("doc.xml", HAYSTACK)
    }

    /// With a `doc.xml` that takes dozens of runs, and `./test`, which counts them, runs `also`,
    /// and then needs six scattered elements.
    pub fn with_long_job(also: &str) -> Self {
        let item = |index: usize| match index % 7 {
            3 => format!("  <item id=\"i{index}\"><needle{index}/></item>\n"),
            _ => format!("  <item id=\"i{index}\">text {index}</item>\n"),
        };
        let document = format!("<list>\n{}</list>\n", (0..42).map(item).collect::<String>());
        let test = format!("{COUNT}\n{also}\n[ \"$(grep -o '<needle' \"$1\" | wc -l)\" -eq 6 ]");
        Self::new().with("doc.xml", document).with_script("test", &test)
    }

    pub fn with(self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn with_script(self, name: &str, body: &str) -> Self {
        // A file that this process has open for writing cannot be run, and other tests' children
        // may hold a copy of that descriptor for a moment.
        let write = r#"mkdir -p "$(dirname "$0")" && printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        assert!(self.command("sh").args(["-c", write, name, body]).status().unwrap().success());
        self
    }

    /// With the content of one of the project's folders.
    pub fn with_copy_of(self, folder: &str) -> Self {
        let source = Path::new(PROJECT).join(folder).join(".");
        assert!(self.command("cp").arg("-R").arg(source).arg(".").status().unwrap().success());
        self
    }

    pub fn top(&self) -> &Path {
        self.top.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.top().join("work").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// The sorted names in a folder, hidden ones too.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    pub fn temporary_files(&self) -> Vec<String> {
        self.names("../tmp")
    }

    pub fn log(&self) -> Vec<String> {
        fs::read_to_string(self.top().join("log/log")).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// A program that starts here and finds `xmlmin` on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let path = format!("{}:{}", Path::new(XMLMIN).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("PATH", path).env("LC_ALL", "C.UTF-8");
        command.env("TMPDIR", self.top().join("tmp")).env("LOG", self.top().join("log/log"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts a shell line. After `exec`, the child is the program itself.
    pub fn start(&self, line: &str) -> Child {
        self.command("bash").args(["-c", line]).spawn().unwrap()
    }

    /// Runs a shell line as a user other than root, who owns this folder and whose home is `work`. If the tests
    /// run as root, that user is also in the group [`TEAM`].
    pub fn run_as_user(&self, line: &str) -> Finished {
        let own = format!(r#"env HOME="$PWD" PATH="{}/bin:/usr/bin:/bin" bash -c "$LINE""#, self.top().display());
        let as_other = format!(
            r#"chown -Rh --from=0:0 65534:65534 .. && exec setpriv --reuid 65534 --regid 65534 --groups {TEAM} {own}"#
        );
        let script = format!(
            r#"mkdir -p ../bin && cp -u {XMLMIN} ../bin && if [ "$UID" = 0 ]; then {as_other}; else {own}; fi"#
        );
        self.command("bash").args(["-c", &script]).env("LINE", line).output().unwrap().into()
    }

    /// Runs a shell line to its end.
    pub fn run(&self, line: &str) -> Finished {
        self.start(line).wait_with_output().unwrap().into()
    }
}

/// What a program left.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stderr.contains(text), "{text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }
}

/// Waits for something that another process does.
#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A zombie counts as gone.
pub fn is_alive(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

pub fn send_signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &child.id().to_string()]).status().unwrap().success());
}

/// Checks that no planted word, which starts with `zq`, is in standard output or in the name or content of a file
/// that may be published. The inputs must lie in the folder `in`.
#[track_caller]
pub fn assert_nothing_leaks(scratch: &Scratch, finished: &Finished) {
    let published = r#"find . -path ./in -prune -o -name '*private.*' -prune -o -print"#;
    let unzipped = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print([z.read(it) for it in z.namelist()])";
    let show = format!(r#"echo "$f"; cat "$f"; case $f in *.zip) python3 -c '{unzipped}' "$f";; esac"#);
    let text = scratch.run(&format!("{published} | while read -r f; do {show}; done")).stdout + &finished.stdout;
    let leaks: Vec<&str> = text.lines().filter(|line| line.contains("zq") && !line.contains("base64,")).collect();
    assert!(leaks.is_empty(), "{leaks:#?}\n{}", finished.stderr);
}

/// Runs a job whole, and then stops it after each of its runs and resumes it. Returns the summary of the whole job.
#[track_caller]
pub fn ends_alike_wherever_it_is_stopped(scratch: &Scratch, arguments: &str) -> Value {
    let run = |flags: &str| scratch.run(&format!("xmlmin --json {flags} {arguments}"));
    let ending = |finished: Finished, output: &str| {
        let (json, result) = (finished.json(), scratch.run(&format!("find {output} -type f -exec cat {{}} +")).stdout);
        (finished.code, result, ["signature", "cause", "warnings", "minimal"].map(|field| json[field].clone()))
    };
    let whole = run("-o whole").exits(0);
    let summary = whole.json();
    let expected = ending(whole, "whole");
    for runs in 1..summary["tests"].as_u64().unwrap() {
        let output = format!("part-{runs}");
        run(&format!("-o {output} --max-tests {runs}"));
        assert_eq!(ending(run(&format!("-o {output} --resume")), &output), expected, "stopped after {runs} runs");
    }
    summary
}
