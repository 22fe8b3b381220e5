//! The files in `logs` are what small programs printed under the real runtimes.

use std::time::Duration;

use super::*;
use crate::judge::Observation;
use crate::{Case, File};

const ORDER: &str = "<order><note>Please leave the parcel with Marta Quintero</note><item price='1.436,50'/></order>";

fn run(exit: i32, stderr: &str) -> Observation {
    Observation { stderr: stderr.into(), ..Observation::new(Exit::Code(exit), Duration::ZERO) }
}

fn with<T>(document: &str, seen: &Observation, read: impl FnOnce(&Evidence<'_>) -> T) -> T {
    read(&Evidence::new(seen, &Case::new(File::new("doc.xml", document))))
}

fn signature(stderr: &str) -> Signature {
    with(ORDER, &run(1, stderr), Signature::of)
}

fn covers(signature: &Signature, stderr: &str) -> bool {
    with("<item/>", &run(1, stderr), |evidence| signature.covers(evidence))
}

macro_rules! log {
    ($name:literal) => {
        include_str!(concat!("logs/", $name, ".log"))
    };
}

#[test]
fn each_runtime_gives_its_message_and_its_place() {
    for (log, expected) in [
        (
            log!("python"),
            r#""RuntimeError: cannot total the order" in total (py.py:8) from <module> (py.py:13), caused by "ValueError: could not convert string to float: '1.436,50'" in price (py.py:3) from <genexpr> (py.py:6)"#,
        ),
        (
            log!("jvm"),
            r#""java.lang.IllegalStateException: import failed" in Shop.main (Shop.java:5), caused by "java.lang.NumberFormatException: For input string: "12x"" in Shop.price (Shop.java:2) from Shop.total (Shop.java:3)"#,
        ),
        (
            log!("node"),
            r#""Error: cannot total the order" in fail (shop.js:1:36) from total (shop.js:4:52) from Object.<anonymous> (shop.js:6:1), caused by "TypeError: Cannot read properties of undefined (reading 'value')" in price (shop.js:2:42) from total (shop.js:4:22)"#,
        ),
        (
            log!("rust"),
            r#""panic: called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }" in shop.rs:1"#,
        ),
        (
            log!("rust-backtrace"),
            r#""panic: called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }" in shop::price (shop.rs:1) from shop::main (shop.rs:2)"#,
        ),
        (
            log!("go"),
            r#""panic: runtime error: index out of range [3] with length 1" in main.price (shop.go:2) from main.total (shop.go:3)"#,
        ),
        (
            log!("ruby"),
            r#""RuntimeError: cannot total the order" in rescue in total (shop.rb:5) from total (shop.rb:2), caused by "ArgumentError: invalid value for Integer(): "12x"" in Integer (shop.rb:1) from price (shop.rb:1)"#,
        ),
        (log!("assert"), r#""Assertion `items != nullptr' failed." in require (shop.cc:9)"#),
        (log!("terminate"), r#""terminate called after throwing an instance of 'std::runtime_error': no price""#),
        (log!("asan"), r#""AddressSanitizer: heap-use-after-free" in price<int> (shop.cc:6) from total (shop.cc:7)"#),
        (log!("asan-bare"), r#""AddressSanitizer: heap-use-after-free" in asan+0x2b29 from asan+0x22d0"#),
        (log!("asan-overflow"), r#""AddressSanitizer: stack-overflow" in a recursion through deep"#),
        (
            log!("ubsan"),
            r#""runtime error: signed integer overflow: 0 + 0 cannot be represented in type 'int'" in shop.cc:8"#,
        ),
        (
            log!("ubsan-stack"),
            r#""runtime error: signed integer overflow: 0 + 0 cannot be represented in type 'int'" in add (shop.cc:8) from main (shop.cc:15)"#,
        ),
        (log!("tsan"), r#""ThreadSanitizer: data race" in add (shop.cc:8) from main (shop.cc:20)"#),
        (log!("tsan-bare"), r#""ThreadSanitizer: data race" in tsan+0x12f1 from tsan+0x1594"#),
    ] {
        let signature = signature(log);
        assert_eq!(signature.to_string(), format!("exit code 1 with {expected}"));
        assert!(covers(&signature, log), "{log}");
    }
}

/// These follow the formats in the browsers' bug trackers, since no debug build is at hand.
#[test]
fn a_browsers_assertion_gives_its_message_and_its_place() {
    for (log, expected) in [
        (
            "[41] Assertion failure: mOwner, at /b/dom/Node.cpp:12\n#01: ???",
            r#""Assertion failure: mOwner" in Node.cpp:12"#,
        ),
        ("[41] Hit MOZ_CRASH(not equal\n  left: 3) at gfx/tile.rs:7", r#""MOZ_CRASH: not equal" in tile.rs:7"#),
        (
            "[3:3:0101/101010.1:FATAL:ui/box.cc(88)] Check failed: row. \n#0 0x5a1 base::debug::StackTrace::StackTrace()\n#1 0x5b2 ui::Box::Place()",
            r#""Check failed: row." in box.cc:88 from ui::Box::Place (+0x5b2)"#,
        ),
        (
            "#\n# Fatal error in ../v8/map.cc, line 35\n# Debug check failed: old.\n#",
            r#""Debug check failed: old." in map.cc:35"#,
        ),
    ] {
        assert_eq!(signature(log).to_string(), format!("exit code 1 with {expected}"));
    }
}

#[test]
fn what_points_into_the_case_or_the_machine_may_change() {
    for (before, after) in [
        ("/home/a/doc.xml:120: parser error : bad at 0x7ffd12", "doc.xml:1: parser error : bad at 0x55aa"),
        ("error: cannot evaluate 'a[@b = 1]/c'", "error: cannot evaluate 'c'"),
        ("Error in f (line 30, column 2): gave up after 12ms", "Error in f (line 1, column 80): gave up after 3ms"),
        ("2031-01-05T07:01:02.310Z ERROR no price", "2031-01-06T17:11:42.008Z ERROR no price"),
        ("Mon Jan 5 07:01:02 2031 error: no price", "Tue Feb 6 08:00:00 2031 error: no price"),
        (
            "error in ec0d5f1e-9b1d-4c55-a0aa-1f2b3c4d5e6f: no price",
            "error in 07adbeef-abcd-4fff-bbbb-0123456789ab: no price",
        ),
        (&format!("ValueError: cannot import {ORDER} at all"), "ValueError: cannot import <item/> at all"),
        ("error: too long: Please leave the parcel with Marta Quintero", "error: too long: P"),
        ("error: bad text \"Please leave\nthe parcel\" here", "error: bad text \"\" here"),
        ("error: more than one item (\"a\", \"b\")", "error: more than one item (\"\", \"\", \"\")"),
        ("Zeile 14: Preis fehlt", "Zeile 1: Preis fehlt"),
    ] {
        assert!(covers(&signature(before), after), "{before}\n{}", signature(before));
    }
}

#[test]
fn names_values_codes_and_places_in_the_program_stay() {
    for (before, after) in [
        ("error: no variable 'total'", "error: no variable 'count'"),
        (r#"error: cannot convert "\uff13\uff10""#, r#"error: cannot convert """#),
        ("error: not a number: '３０'", "error: not a number: ''"),
        ("error: not a number: \"1.436,50\"", "error: not a number: \",\""),
        ("error: 1.436,50 is not a number", "error: , is not a number"),
        ("Error XPST0003 in a.xsl", "Error XPST0008 in a.xsl"),
        ("failed with code 12", "failed with code 13"),
        ("error: cannot go on (no such key)", "error: cannot go on (disk is full)"),
        ("Died at /opt/shop.pl line 12.", "Died at /opt/shop.pl line 30."),
        ("/src/shop.c:12: Fehler", "/src/shop.c:30: Fehler"),
        ("Preis fehlt\nAbbruch.", "Menge fehlt\nAbbruch."),
        ("ERROR: no logo\nERROR: bad table", "ERROR: no logo\nERROR: bad list"),
        (log!("jvm"), &log!("jvm").replace("Shop.java:2", "Shop.java:9")),
    ] {
        assert!(covers(&signature(before), before), "{before}");
        assert!(!covers(&signature(before), after), "{before}\n{}", signature(before));
    }
}

#[test]
fn a_second_run_on_the_input_shows_what_is_noise_and_what_is_a_code() {
    let mut kept = signature("Sitzung kQz: Fehler 4711 im Preis");
    assert!(with(ORDER, &run(1, "Sitzung Wmb: Fehler 4711 im Preis"), |evidence| kept.compare(evidence)));
    assert!(covers(&kept, "Sitzung aaT: Fehler 4711 im Preis"));
    assert!(!covers(&kept, "Sitzung aaT: Fehler 4712 im Preis"));
    assert!(!with(ORDER, &run(1, "Die Platte ist voll"), |evidence| kept.compare(evidence)));
}

#[test]
fn what_a_passing_run_prints_too_is_noise() {
    let mut kept = signature("ERROR: no logo\nERROR: bad table");
    assert!(!covers(&kept, "ERROR: bad table"));
    assert!(with(ORDER, &run(0, "ERROR: no logo"), |evidence| kept.discount(evidence)));
    assert!(covers(&kept, "ERROR: bad table") && covers(&kept, "ERROR: no logo\nERROR: bad table"));
    assert!(!covers(&kept, "ERROR: no logo"));
}

#[test]
fn no_output_makes_the_readers_panic() {
    let pieces =
        ["'", "\"", "(", ")", "{", "„", "“", "é", "３", " ", "\n", "error ", "<a>", "a.c:1", "#0 ", "\tat ", "/", "12"];
    let logs =
        [log!("python"), log!("jvm"), log!("node"), log!("ruby"), log!("go"), log!("rust-backtrace"), log!("tsan")];
    let mut random = fastrand::Rng::with_seed(1);
    let made = (0..1500).map(|_| (0..12).map(|_| random.choice(pieces).unwrap()).collect::<String>());
    let cut = logs.iter().flat_map(|log| (0..log.len()).step_by(23).map(|end| log[..end].to_owned()));
    for output in made.chain(cut) {
        let seen = run(1, &output);
        assert!(with(ORDER, &seen, |evidence| Signature::of(evidence).covers(evidence)), "{output:?}");
    }
}

#[test]
fn the_frame_of_a_waiting_shell_is_no_backtrace() {
    let output = "\n#0  0x0000558ec13d0165 in layout (cell=...) at p.c:5\n\n\
                  [Switching to thread 1.1 (Thread 0x7fcf9a283740 (LWP 6676))]\n\
                  #0  0x00007fcf9a359bd3 in __GI___wait4 (pid=...) at ../sysdeps/unix/sysv/linux/wait4.c:30\n";
    let backtrace = Backtrace::read(output, 200, &Case::new(File::new("doc.xml", ORDER)));
    assert_eq!(backtrace.unwrap().to_string(), " in layout (p.c:5)");
}

#[test]
fn two_failures_that_differ_in_one_detail_are_told_apart() {
    let python = "Traceback (most recent call last):\n  File \"/a/t.py\", line 3, in f\n    g()\n";
    let group = "  + Exception Group Traceback (most recent call last):\n  |   File \"/a/t.py\", line 9, in main\n  \
                 | ExceptionGroup: tasks (1 sub-exception)\n  +-+---------------- 1 ----------------\n    \
                 | Traceback (most recent call last):\n    |   File \"/a/t.py\", line @, in f\n    | KeyError: 'a'\n    \
                 +------------------------------------\n";
    let dotnet = "Unhandled exception. System.InvalidOperationException: Cannot read.\n ---> System.FormatException: Bad.\n   \
                  at Shop.Reader.Price(String text) in /a/Reader.cs:line @\n   --- End of inner exception stack trace ---\n   \
                  at Shop.Program.Main(String[] args) in /a/Program.cs:line 5\n";
    for log in [
        &format!("{python}SaxonError: Error on line 4 of doc.xml:\n  FORG000@ Cannot convert\n"),
        "\x1b[31mTypeError: bad\x1b[39m\n\x1b[90m    at f (/a/t.js:@:3)\x1b[39m\n",
        "TypeError: bad\n    at f (/a/t.js:1:@)\n",
        group,
        dotnet,
        "lua: error in the reader\nstack traceback:\n\t[C]: in function 'error'\n\t/a/reader.lua:@: in main chunk\n",
        "thread 'main' panicked at t.rs:3:5:\nbad\nstack backtrace:\n   0:     0x55 - std[e28293b1aa0f68bd]::rt::begin\n   \
         1:     0x56 - std[e28293b1aa0f68bd]::rt::more\n   2:     0x57 - t[1a2b3c4d5e6f7a8b]::caller@\n",
    ] {
        let kept = signature(&log.replace('@', "1"));
        assert!(covers(&kept, &log.replace('@', "1")), "{kept}");
        assert!(!covers(&kept, &log.replace('@', "2")), "{kept}");
    }
}

#[test]
fn a_message_that_is_all_the_cases_own_text_is_kept() {
    let kept = signature("error: Please leave the parcel with Marta Quintero");
    assert!(!covers(&kept, "error: ") && !kept.is_vague(), "{kept}");
    assert!(signature("error: 17").is_vague());
}

#[test]
fn an_ending_in_brackets_is_printed_as_it_is() {
    let message = "error: not a(n) element, nor child element(s)";
    assert_eq!(signature(message).to_string(), format!("exit code 1 with \"{message}\""));
}
