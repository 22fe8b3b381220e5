//! Nothing is lost, whatever the files are called.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;

use crate::common::{Finished, HAYSTACK, Scratch, XMLMIN};

const GREP: [&str; 4] = ["--", "grep", "-q", "<needle"];

#[test]
fn an_existing_output_moves_to_a_numbered_backup() {
    let scratch = Scratch::with_haystack().with("doc.min.xml", "first").with("doc.min.xml.1", "older");
    let finished = scratch.run("xmlmin doc.xml --json -- grep -q '<needle'").exits(0).says("to doc.min.xml.2");
    assert_eq!(finished.json()["backups"][0], "doc.min.xml.2");
    assert_eq!(
        ["doc.xml", "doc.min.xml", "doc.min.xml.1", "doc.min.xml.2"].map(|name| scratch.read(name)),
        [HAYSTACK, "<needle/>", "older", "first"]
    );
}

#[test]
fn a_minimal_input_is_called_so() {
    let scratch = Scratch::new().with("doc.xml", "<needle/>");
    let json = scratch.run("xmlmin doc.xml --json -- grep -q '<needle'").exits(0).says("Already minimal").json();
    assert_eq!((&json["outcome"], &json["minimal"]), (&"unchanged".into(), &true.into()));
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
fn any_name_will_do_and_the_printed_command_works() {
    let long = "n".repeat(240);
    let (long_input, long_output) = (format!("{long}.xml"), format!("{long}.min.xml"));
    for (input, output) in [
        (&b"my doc's $(x) *.xml"[..], &b"my doc's $(x) *.min.xml"[..]),
        (b"-odd.xml", b"-odd.min.xml"),
        (b"DOC.XML", b"DOC.min.XML"),
        (b"noextension", b"noextension.min"),
        (b".hidden", b".hidden.min"),
        (b"{} @@=a:b.xml", b"{} @@=a:b.min.xml"),
        (b"caf\xe9\n\x1b[2J.xml", b"caf\xe9\n\x1b[2J.min.xml"),
        (long_input.as_bytes(), long_output.as_bytes()),
    ] {
        let [input, output] = [input, output].map(OsStr::from_bytes);
        let scratch = Scratch::new().with(input, HAYSTACK);
        let finished = Finished::from(scratch.command(XMLMIN).arg(input).arg("--json").args(GREP).output().unwrap());
        let json = finished.exits(0).never_says("\x1b").json();
        assert_eq!(scratch.read(output), "<needle/>");
        fs::remove_file(scratch.path(input)).unwrap();
        scratch.run(json["reproduce"].as_str().unwrap()).exits(0);
    }
}

#[test]
fn the_result_of_a_read_only_folder_goes_to_the_current_one() {
    const NOBODY: u32 = 65534;
    let scratch = Scratch::new().with("locked/doc.xml", HAYSTACK);
    // Root may write anywhere, so another user runs a copy of the program.
    scratch.run(&format!("cp '{XMLMIN}' ../xmlmin && chmod 777 .. . ../tmp && chmod -R a=rX locked")).exits(0);
    let mut command = scratch.command(scratch.top().join("xmlmin"));
    if scratch.run("id -u").stdout.trim() == "0" {
        command.uid(NOBODY).gid(NOBODY).env("PATH", "/usr/bin:/bin");
    }
    let finished = Finished::from(command.arg("locked/doc.xml").args(GREP).output().unwrap());
    scratch.set_mode("locked", 0o755);
    finished.exits(0);
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
    assert_eq!(scratch.temporary_files(), [""; 0]);
}

#[test]
fn standard_output_gets_the_exact_bytes_and_no_file_is_written() {
    let scratch = Scratch::new().with("doc.xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><r><a/><caf\xe9/></r>");
    let output = scratch.start(r"LC_ALL=C xmlmin doc.xml -o - -- grep -q $'<caf\xe9'").wait_with_output().unwrap();
    assert!(output.stdout.ends_with(b"<caf\xe9/>"), "{output:?}");
    assert_eq!(scratch.names("."), ["doc.xml"]);
    scratch.run("xmlmin doc.xml -o - -- grep -qa '<caf' >/dev/full").exits(2).says("cannot write standard output");
}
