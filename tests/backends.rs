//! Programs as oracles, through the library.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use xmlmin::backends::{OracleBuilder, Processor};
use xmlmin::{Case, File, Reducer};

fn haystack() -> Case {
    Case::new(File::new("in/doc.xml", "<r><a/><b><needle/></b></r>"))
}

fn shell(script: &str) -> OracleBuilder {
    OracleBuilder::command(["sh", "-c", script, "sh", "{}"])
}

#[test]
fn the_host_keeps_its_own_children_and_adopts_no_others() {
    let reduce = || {
        let oracle = shell(r#"grep -q "<needle" "$1""#).build(&haystack()).unwrap();
        assert_eq!(Reducer::new(haystack()).run(&oracle).unwrap().case.main().bytes(), b"<needle/>");
    };
    reduce();
    let mut own = Command::new("cat").process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    reduce();
    let mut echo = String::new();
    own.stdin.take().unwrap().write_all(b"alive").unwrap();
    own.stdout.take().unwrap().read_to_string(&mut echo).unwrap();
    assert!(own.wait().unwrap().success() && echo == "alive");
    #[cfg(target_os = "linux")]
    assert_eq!(rustix::process::child_subreaper().unwrap(), None);
}

#[test]
fn advice_names_the_builders_methods() {
    let oracle = shell(r#"! grep -q "<needle" "$1" || exit 7"#).build(&haystack()).unwrap();
    Reducer::new(haystack()).run(&oracle).unwrap();
    let warnings = oracle.warnings().join("\n");
    assert!(warnings.contains("--match or --against can narrow it down"), "{warnings}");
}

#[test]
fn another_crash_is_handed_over() {
    let script = r#"grep -q "<needle" "$1" && exit 3; grep -q "<a\|<b" "$1" && kill -ABRT $$; exit 0"#;
    let oracle = shell(script).exit_code(3).build(&haystack()).unwrap();
    Reducer::new(haystack()).run(&oracle).unwrap();
    let signatures: Vec<String> = oracle.other_crashes().into_iter().map(|(signature, _)| signature).collect();
    assert_eq!(signatures, ["SIGABRT"]);
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    let outside = Case::new(File::new("../doc.xml", "<a/>"));
    for (builder, case, cause) in [
        (shell("true").matching("("), haystack(), "unclosed group"),
        (shell("true").signal("SOON"), haystack(), "expected a signal"),
        (shell("true"), outside, "must be a relative path"),
        (OracleBuilder::command(["no-such-program"]), haystack(), "not found on PATH"),
        (OracleBuilder::xslt(Processor::Xsltproc).source("in.xml"), haystack(), "not a file of the case"),
    ] {
        let error = builder.build(&case).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
