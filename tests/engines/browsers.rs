//! `--browser`: what is kept.

use crate::common::{PROJECT, Scratch};
use crate::support::{BRIEFLY, with_stylesheet};

pub const BROWSERS: [&str; 3] = ["chromium", "firefox", "webkit"];
/// Those that can record an address, print, and tell how a process ended.
pub const OTHERS_THAN_WEBKIT: [&str; 2] = ["chromium", "firefox"];

/// What starts `browser` in a shell.
pub fn program(browser: &str) -> &str {
    if browser == "webkit" { "/usr/lib/*-linux-gnu/webkit2gtk-4.1/MiniBrowser" } else { browser }
}

fn with_page(page: &str) -> Scratch {
    Scratch::new().with("page.html", page)
}

#[test]
fn a_crash_of_the_content_process_is_kept_and_the_tab_recovers() {
    for browser in OTHERS_THAN_WEBKIT {
        let line = format!("xmlmin revisions.html --browser {browser} --max-tests 6 --json");
        let finished = Scratch::new().with_copy_of("fixtures").run(&line).exits(0);
        let json = finished.says("Keeping SIGSEGV with \"the content process crashes\"").json();
        assert!(json["runs"]["passes"].as_u64() >= Some(1) && json["runs"]["fails_otherwise"] == 0, "{json}");
    }
}

#[test]
fn a_crash_of_webkit_in_a_page_or_a_frame_is_kept_and_the_next_run_passes() {
    // No page of ours crashes WebKit, so a limit on processor time ends the process that runs a loop.
    let scratch = with_page("<script>for (;;);</script>")
        .with("outer.html", "<iframe sandbox=allow-scripts src=page.html></iframe>")
        .with_script("limited", &format!("ulimit -t 5; exec {} \"$@\"", program("webkit")));
    for page in ["page.html", "outer.html --also page.html"] {
        let line = format!("xmlmin {page} --browser webkit --browser-path limited --timeout 60 --max-tests 3 --json");
        let json = scratch.run(&line).exits(0).says("the content process crashes").json();
        assert_eq!((&json["runs"]["fails"], &json["runs"]["passes"]), (&2.into(), &1.into()));
    }
}

#[test]
fn a_crash_is_kept_with_what_the_browser_says_of_it() {
    with_page("<script>for (all = [];;) all.push(Array(100000).fill(0.5))</script>")
        .run(&format!("xmlmin page.html --browser chromium --browser-arg --js-flags=--max-old-space-size=64 {BRIEFLY}"))
        .exits(0)
        .says(r#""the content process crashes", caused by "V8 javascript OOM""#);
}

#[test]
fn a_hang_is_kept_and_does_not_reach_the_next_run() {
    for browser in BROWSERS {
        let line = format!("xmlmin page.html --browser {browser} --timeout 2 --max-tests 3 --json");
        let json = with_page("<script>for (;;);</script>").run(&line).exits(0).says("Keeping a hang").json();
        assert_eq!((&json["runs"]["fails"], &json["runs"]["passes"]), (&2.into(), &1.into()));
    }
}

#[test]
fn exceptions_alone_are_listed_and_then_kept_with_console() {
    for browser in BROWSERS {
        let scratch =
            with_page("<h1>Title</h1><script>alert(1); confirm(2); print(); console.log('\\ud800'); absent()</script>");
        let finished = scratch.run(&format!("xmlmin page.html --browser {browser}")).exits(1).says("--console");
        // WebKit's messages take a script of ours in the page, which is there only if they are asked for.
        if browser != "webkit" {
            finished.says("Uncaught ReferenceError: absent is not defined");
        }
        scratch.run(&format!("xmlmin page.html --browser {browser} --console 'Error.*absent' --jobs 2")).exits(0);
        assert_eq!(scratch.read("page.min.html").split_whitespace().collect::<String>(), "<script>absent()</script>");
    }
}

#[test]
fn a_layout_fault_in_a_saved_site_ends_as_one_file() {
    let scratch = with_page("<link rel=stylesheet href='my files/site.css'><h1>Shop</h1><p id=price>9 €</p>")
        .with("my files/site.css", "h1 { color: red } @media (max-width: 400px) { p { width: 900px; margin: 1em } }");
    let line = "xmlmin page.html --browser chromium --when 'innerWidth == 360 && price.offsetWidth > innerWidth;'";
    let finished = scratch.run(&format!("{line} --viewport 360x740")).exits(1);
    finished.says("--when is not true").says("not my files/site.css; add them with --follow");
    scratch.run(&format!("{line} --viewport 360x740 --follow -o out")).exits(0);
    assert_eq!(scratch.names("out"), ["page.html"]);
    let result = scratch.read("out/page.html");
    assert!(result.contains("width") && !result.contains("color") && !result.contains("margin"), "{result}");
}

#[test]
fn a_page_has_its_viewport_its_encoding_and_time_to_fail() {
    for browser in BROWSERS {
        let scratch = with_page("<p id=p>é</p><script>setTimeout(() => late = true, 700)</script>");
        let when = r#"Promise.resolve(innerWidth == 320 && innerHeight == 200 && p.textContent == "\xe9" && late)"#;
        let line =
            format!("xmlmin page.html --browser {browser} --viewport 320x200 --wait 1 --when '{when}' {BRIEFLY}");
        scratch.run(&line).exits(0).says("--when is true");
    }
}

#[test]
fn the_condition_must_not_hold_in_the_other_browser() {
    let scratch = with_page("<p id=p style='-moz-appearance: none'>");
    let line = format!("xmlmin page.html --browser firefox --against chromium {BRIEFLY} --when");
    scratch.run(&format!("{line} p.style.length")).exits(0);
    scratch.run(&format!("{line} p")).exits(1).says("the reference must accept the input, but chromium gives");
}

#[test]
fn chromium_tells_its_xslt_errors_from_an_empty_result() {
    for (body, error) in [
        ("<xsl:value-of select='$total'/>", "Variable 'total' has not been declared"),
        ("<xsl:if test='é'><xsl:message terminate='yes'>no more</xsl:message></xsl:if>", "XSLT: no more"),
    ] {
        let scratch = with_stylesheet(body).with("in.xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><\xe9/>");
        scratch.run("xmlmin doc.xsl --browser chromium --source in.xml --max-tests 3").exits(0).says(error);
    }
}

fn reduces_the_stylesheet_that_firefox_refuses(test: &str) {
    let scratch = Scratch::new().with_copy_of("xsl-samples");
    assert!(scratch.read("schema-doc.xsl").lines().count() > 400);
    let line = format!("PATH='{PROJECT}/examples':$PATH xmlmin schema-doc.xsl {test}");
    scratch.run(&line).exits(0).says("key function not allowed");
    let result = scratch.read("schema-doc.min.xsl");
    assert!(result.lines().count() <= 15 && result.len() < 400 && result.contains("key("), "{result}");
}

#[test]
fn firefox_reduces_a_stylesheet() {
    reduces_the_stylesheet_that_firefox_refuses("--browser firefox");
}

#[test]
fn the_example_harness_reduces_a_stylesheet() {
    reduces_the_stylesheet_that_firefox_refuses("-- firefox-harness");
}

#[test]
fn mistakes_are_explained() {
    let scratch = with_stylesheet("").with("page.html", "<p>").with_script("broken", "echo 'no libgtk' >&2; exit 9");
    for (options, cause) in [
        ("doc.xsl --browser chromium --browser-arg --disable-features=XSLT", "has no XSLT"),
        ("page.html --browser chromium --when 'a +'", "--when is not a JavaScript expression"),
        ("page.html --browser chromium --browser-path broken", "exit code 9, after \"no libgtk\""),
        ("page.html --browser firefox --browser-path broken", "exit code 9, after \"no libgtk\""),
        ("page.html --browser webkit --print --when 1", "WebKit can neither print"),
        ("page.html --browser webkit --mobile", "nor act as a phone"),
        ("http://127.0.0.1:9/ --browser webkit", "WebKit cannot"),
        ("page.html --browser firefox --viewport 10", "such as 360x740"),
        ("page.html --when true -- true", "cannot be used with"),
        ("page.html --when true", "--browser"),
        ("page.html --browser firefox --source doc.xsl", "--source is for a stylesheet"),
    ] {
        scratch.run(&format!("xmlmin {options}")).exits(2).says(cause);
    }
    scratch.run("x=$(command -v xmlmin); PATH=/nowhere $x page.html --browser firefox").exits(2).says("apt install");
    assert!(scratch.temporary_files().is_empty());
}
