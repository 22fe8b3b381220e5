//! What appears on a terminal, in a file and in the help.

use crate::common::{Scratch, XMLMIN};

/// What a terminal of that width receives.
fn on_terminal(scratch: &Scratch, columns: usize, line: &str) -> String {
    scratch.write("../line", format!("stty cols {columns} rows 24; export TERM=xterm; unset NO_COLOR; {line}"));
    scratch.run("script --quiet --return --command 'sh ../line' /dev/null").exits(0).stdout
}

const LINGER: &str = "[ $runs -eq 12 ] && sleep 0.8";

#[test]
#[ignore = "needs script"]
fn a_terminal_gets_the_live_display_in_colour_unless_that_is_unwanted() {
    let coloured = on_terminal(&Scratch::with_long_job(LINGER), 80, "xmlmin doc.xml -- ./test");
    let plain = on_terminal(&Scratch::with_long_job(LINGER), 40, "NO_COLOR=1 xmlmin doc.xml -- ./test");
    for screen in [&coloured, &plain] {
        assert!(screen.contains("11 runs · ") && screen.contains('█') && screen.contains(" a run"), "{screen}");
    }
    assert!(coloured.contains("\x1b[0m") && !plain.contains("\x1b[0m"));
}

#[test]
fn a_file_gets_plain_lines() {
    let scratch = Scratch::with_long_job("[ $runs -eq 12 ] && sleep 2.5");
    let finished = scratch.run("xmlmin doc.xml --timeout 100 -- ./test").exits(0).never_says("\x1b").never_says("\r");
    assert!(
        finished.stderr.lines().any(|line| line.contains(" runs: ") && line.contains("% removed), ")),
        "{finished:?}"
    );
}

#[test]
fn quiet_prints_nothing_and_verbose_a_line_for_each_run() {
    let scratch = Scratch::with_long_job("");
    let finished = scratch.run("xmlmin doc.xml -v -- ./test").exits(0);
    let is_run =
        |line: &&str| ["  sets the guess ", "  fails as wanted ", "  passes "].iter().any(|it| line.contains(it));
    assert_eq!(finished.stderr.lines().filter(is_run).count(), scratch.log().len());
    let finished = scratch.run("xmlmin doc.xml -q -- ./test").exits(0);
    assert_eq!((&*finished.stdout, &*finished.stderr), ("", ""));
}

#[test]
#[ignore = "needs script"]
fn control_characters_never_reach_the_terminal_raw() {
    let test = r#"grep -q "$(printf '\033]0;x\007\302\233')" "$1" && { printf 'error: \033]0;y\007\302\233\n' >&2; sleep 0.1; exit 3; }; exit 0"#;
    let scratch = Scratch::new().with("page.html", "<p>a\x1b]0;x\x07\u{9b}</p>").with_script("test", test);
    for rest in ["-v --json -- ./test", "-o - -- ./test", "--signal SEGV -- ./test || true"] {
        let screen = on_terminal(&scratch, 80, &format!("xmlmin page.html {rest}"));
        assert!(
            screen.contains(r"\x1b]0;") && !screen.contains("\x1b]") && !screen.contains(['\x07', '\u{9b}']),
            "{screen:?}"
        );
    }
}

#[test]
fn a_closed_pipe_does_not_stop_the_work() {
    let scratch = Scratch::with_haystack();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for arguments in [&["doc.xml", "-v", "--json", "--", "grep", "-q", "<needle"][..], &["--help"], &["--man"]] {
        let mut command = scratch.command(XMLMIN);
        let status =
            command.args(arguments).stdout(writer.try_clone().unwrap()).stderr(writer.try_clone().unwrap()).status();
        assert_eq!(status.unwrap().code(), Some(0));
    }
    assert_eq!(scratch.read("doc.min.xml"), "<needle/>");
}

#[test]
fn the_short_help_starts_with_examples_and_fits_a_screen() {
    let help = Scratch::new().run("xmlmin -h").exits(0).stdout;
    assert!(help.starts_with("Examples:") && help.lines().count() <= 24, "{help}");
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let scratch = Scratch::new();
    let complete = r#"source <(xmlmin --completions bash); COMP_WORDS=(xmlmin --max-t); COMP_CWORD=1
_xmlmin xmlmin --max-t xmlmin; echo "${COMPREPLY[@]}""#;
    assert_eq!(scratch.run(complete).exits(0).stdout, "--max-tests --max-time\n");
    let page = scratch.run("xmlmin --man").exits(0).stdout;
    assert!(
        page.contains(".TH xmlmin 1") && page.contains("Print nothing but errors") && page.contains("interrupted"),
        "{page}"
    );
}
