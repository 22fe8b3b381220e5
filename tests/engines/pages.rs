//! `--browser`: actions, frames, and differences between the browsers.

use crate::browsers::{BROWSERS, OTHERS_THAN_WEBKIT};
use crate::common::Scratch;
use crate::support::BRIEFLY;

const ONCE: &str = "--max-tests 1 --repeat 1";

fn with_page(page: &str) -> Scratch {
    Scratch::new().with("page.html", page)
}

#[test]
fn each_action_makes_real_events() {
    let page = "<!doctype html><input id=field><p id=tip>tip<div style='height: 3000px'></div><script>seen = new Set;
        for (const name of ['click', 'wheel', 'beforeprint']) addEventListener(name, it => it.isTrusted && seen.add(name));
        tip.onmouseover = () => seen.add('hover')</script>";
    let actions = "--do 'click #field' --do 'type a bc' --do 'key Backspace' --do 'hover #tip' --do 'scroll 200' \
                   --do 'resize 500x400' --do 'wait 0.3'";
    for browser in BROWSERS {
        let (print, count) = if browser == "webkit" { ("", 3) } else { ("--do print", 4) };
        let when = format!("[seen.size, field.value, scrollY > 0, innerWidth] == \"{count},a b,true,500\"");
        let line = format!("xmlmin page.html --browser {browser} {actions} {print} --when '{when}' {ONCE}");
        with_page(page).run(&line).exits(0);
    }
}

#[test]
fn key_events_have_their_code() {
    let page = "<script>codes = []; onkeydown = event => codes.push(event.code)</script>";
    let flags = "--do 'type a1 /' --do 'key Escape' --when 'codes == \"KeyA,Digit1,Space,Slash,Escape\"'";
    for browser in BROWSERS {
        with_page(page).run(&format!("xmlmin page.html --browser {browser} {flags} {ONCE}")).exits(0);
    }
}

#[test]
fn a_condition_can_see_the_print_styles() {
    let scratch = with_page("<style>@media print { p { display: none } }</style><p id=p>x");
    for browser in OTHERS_THAN_WEBKIT {
        let line = format!("xmlmin page.html --browser {browser} --when 'p.offsetHeight == 0' --max-tests 4");
        scratch.run(&line).exits(1);
        scratch.run(&format!("{line} --print")).exits(0).says("with print styles");
    }
}

#[test]
fn a_declaration_of_the_encoding_in_a_comment_is_none() {
    let line = format!(r#"xmlmin page.html --browser chromium --when 'p.textContent == "\xe9"' {ONCE}"#);
    with_page("<!-- <meta charset=latin1> --><p id=p>é</p>").run(&line).exits(0);
}

#[test]
fn only_the_needed_actions_are_listed() {
    let line = "xmlmin page.html --browser chromium --do 'hover i' --do 'click b' --console '^1' --jobs 1 --json";
    let json = with_page("<i>i</i><b onclick=console.log(1)>b</b>").run(line).exits(0).json();
    assert!(json["reproduce"].as_str().unwrap().ends_with("steps:\n# 1. click b"), "{json}");
}

#[test]
fn a_phone_and_a_preference_change_the_page() {
    let when = "innerWidth == 980 && matchMedia(\"(hover: none)\").matches";
    let scratch = with_page("<p>x");
    scratch.run(&format!("xmlmin page.html --browser chromium --mobile --when '{when}' {ONCE}")).exits(0);
    let line = "xmlmin page.html --browser firefox --mobile --pref general.useragent.override=mine";
    scratch.run(&format!("{line} --when '{when} && navigator.userAgent == \"mine\"' {ONCE}")).exits(0);
}

#[test]
fn a_crash_in_a_sandboxed_frame_is_kept_with_its_signal() {
    for browser in OTHERS_THAN_WEBKIT {
        Scratch::new()
            .with_copy_of("fixtures")
            .with("page.html", "<iframe sandbox=allow-scripts src=revisions.html></iframe>")
            .run(&format!("xmlmin page.html --follow --browser {browser} {ONCE}"))
            .exits(0)
            .says("Keeping SIGSEGV with \"the content process crashes\"");
    }
}

/// Only Firefox applies the rule.
const WIDER_IN_FIREFOX: &str = "<!doctype html><style>b { display: block; width: 50px; height: 20px; background: red }
    @supports (-moz-appearance: none) { b { width: 90px } }</style><p>Some text<div style='float: left'><b id=bar></b></div>";

#[test]
fn a_difference_in_value_boxes_or_pixels_is_kept() {
    let scratch = with_page(WIDER_IN_FIREFOX);
    for (options, kept, detail) in [
        ("--differs bar.offsetWidth", "the value is larger in firefox", "90 where chromium has 50"),
        ("", "b#bar is wider in firefox", "90 px where chromium has 50 px"),
        ("--pixels '#bar'", "the element has other pixels", "pixels of #ff0000 where chromium has #ffffff"),
    ] {
        let line = format!("xmlmin page.html --browser firefox --against chromium {options} {BRIEFLY} --report r.html");
        scratch.run(&line).exits(0).says(kept);
        let report = scratch.read("r.html");
        assert!(report.contains(detail) && report.matches("data:image/png").count() == 3, "{options}");
        let title = report.lines().find(|line| line.starts_with("<title>")).unwrap();
        assert!(title.starts_with(&format!("<title>{kept}")), "{title}");
    }
}

#[test]
fn webkit_is_compared_by_value_boxes_and_pixels() {
    let scratch = with_page(WIDER_IN_FIREFOX);
    for (options, kept) in [
        ("--browser firefox --against webkit --differs bar.offsetWidth", "90 where webkit has 50"),
        ("--browser webkit --against firefox", "50 px where firefox has 90 px"),
        ("--browser firefox --against webkit --pixels '#bar'", "pixels of #ff0000 where webkit has #ffffff"),
    ] {
        scratch.run(&format!("xmlmin page.html {options} {BRIEFLY} --report r.html")).exits(0);
        let report = scratch.read("r.html");
        assert!(report.contains(kept) && report.matches("data:image/png").count() == 3, "{options}");
    }
    scratch
        .run(&format!("xmlmin page.html --browser webkit --against chromium {ONCE}"))
        .exits(1)
        .says("the same in both");
}

#[test]
fn webkit_pictures_an_element_that_is_taller_than_the_viewport() {
    let style = "margin-top: 2000px; width: 300px; height: 2000px; background: linear-gradient(red 50%, blue 0)";
    let line = format!("xmlmin page.html --browser webkit --against chromium --pixels p {ONCE}");
    with_page(&format!("<!doctype html><p style='{style}'>")).run(&line).exits(1).says("the same in both");
}

#[test]
fn an_element_below_the_viewport_differs_in_each_run_and_is_marked_in_the_report() {
    let scratch = with_page(&WIDER_IN_FIREFOX.replace("<p>", "<p style='height: 2000px'>").replace("</b>", "text</b>"));
    let line = "xmlmin page.html --browser chromium --against firefox --max-tests 5 --json --report r.html";
    assert!(scratch.run(&format!("{line} --pixels '#bar'")).exits(0).json()["failure_rate"].is_null());
    scratch.run(line).exits(0);
    assert!(scratch.read("r.html").contains("with the element outlined in magenta"));
}

#[test]
fn an_image_that_cannot_load_offline_is_our_own_doing() {
    let line = format!("xmlmin page.html --browser firefox --against chromium {ONCE}");
    let image = "<img src='https://cdn.test/logo.png' width=300 height=200 alt='A logo'><script>fetch('https://api.test/')</script>";
    let finished = with_page(&format!("{WIDER_IN_FIREFOX}{image}")).run(&line).exits(0);
    finished
        .says("> 1. b#bar is wider")
        .says("https://cdn.test/logo.png did not load, and xmlmin keeps the page offline");
}

#[test]
fn a_comparison_goes_on_from_a_snapshot() {
    let options = "--browser chromium --browser-arg --user-agent=mine --against chromium --max-tests 6";
    let scratch = with_page("<body><script>document.body.innerHTML = '<p id=p>'</script>");
    scratch
        .run(&format!("xmlmin page.html {options} --differs 'p && navigator.userAgent' --report r.html"))
        .exits(0)
        .says("Going on from a snapshot");
    let report = scratch.read("r.html");
    assert!(report.contains("How the original looks") && report.contains("The result has no text from it"));
}

#[test]
fn a_style_that_only_the_reference_knows_reaches_the_snapshot() {
    let script = "document.body.innerHTML = '<p id=p>'; // This makes the input larger than its snapshot.";
    let scratch = with_page(&format!(
        "<!doctype html><style>p {{ -webkit-user-drag: none }}</style><body><script>{script}</script>"
    ));
    let line = "xmlmin page.html --browser firefox --against chromium --max-tests 7 --differs 'getComputedStyle(p).webkitUserDrag == \"none\"'";
    scratch.run(line).exits(0).says("Going on from a snapshot");
}

#[test]
fn plain_text_is_no_difference() {
    let scratch = with_page(
        "<!doctype html><h1>Title</h1><p style='font-family: sans-serif'>Some <b>bold</b> text<div style='height: 3000px'></div>",
    );
    for options in ["", "--pixels p"] {
        let line = format!("xmlmin page.html --browser firefox --against chromium {options} {ONCE}");
        scratch.run(&line).exits(1).says("the same in both browsers");
    }
}

#[test]
fn a_layout_result_keeps_its_doctype_and_a_selector() {
    let scratch = with_page("<!doctype html><style>p { width: 3000px }</style><p id=p>");
    let line = "xmlmin page.html --browser chromium --when 'p.offsetWidth > 2000' --jobs 1 --json";
    let json = scratch.run(line).exits(0).json();
    assert_eq!(json["runs"]["fails_otherwise"], 0, "a candidate that no browser opens is no run");
    let result = scratch.read("page.min.html");
    assert!(result.starts_with("<!doctype html>") && !result.contains('*'), "{result}");
}

#[test]
fn chromium_waits_for_a_test_and_hears_its_workers_and_reloads() {
    let waiting = "<html class=reftest-wait><script>new Worker('data:text/javascript,console.log(`%s!`, `late`)');
        setTimeout(() => document.documentElement.className = done = 'done', 1500)</script>";
    with_page(waiting).run(&format!("xmlmin page.html --browser chromium --console late! --when done {ONCE}")).exits(0);
    with_page("<script>console.log('again'); location.reload()</script>")
        .run(&format!("xmlmin page.html --browser chromium --console again {ONCE}"))
        .exits(0)
        .never_says("a hang");
}

#[test]
fn a_condition_becomes_a_testharness_test() {
    let scratch = with_page("<p id=p>x");
    scratch
        .run(&format!("xmlmin page.html --browser chromium --when 'p != \"</script>\"' --wpt t.html {ONCE}"))
        .exits(0);
    let harness = "promise_test = run => run({step_timeout: (f, time) => setTimeout(f, time)});
        assert_false = value => console.log('asserted', value)";
    let scratch = scratch.with("resources/testharness.js", harness);
    scratch
        .run(&format!("xmlmin t.html --follow --browser chromium --wait 1 --console 'asserted true' {ONCE}"))
        .exits(0);
}

#[test]
fn a_written_test_declares_its_encoding_and_is_run_once() {
    let scratch = with_page("<!doctype html><p id=p>é</p>");
    let line = format!("xmlmin page.html --browser chromium --wpt t.html {ONCE} --when");
    scratch.run(&format!(r#"{line} 'p.textContent == "\xe9"'"#)).exits(0).never_says("did not fail");
    assert!(scratch.read("t.html").starts_with("<!doctype html><meta charset=utf-8>"));
    scratch
        .run(&format!("{line} 'innerWidth > 1000'"))
        .exits(0)
        .says("t.html did not fail when it was run as the suite does");
}

#[test]
fn text_inside_a_shadow_root_is_compared() {
    let script =
        "host.attachShadow({mode: 'open'}).innerHTML = `<b>${'mozInnerScreenX' in window ? 'left' : 'felt'}</b>`";
    let scratch =
        Scratch::new().with("page.html", format!("<!doctype html><div id=host></div><script>{script}</script>"));
    let line = "xmlmin page.html --browser firefox --against chromium --max-tests 3";
    scratch.run(line).exits(0).says("b has other text").says(r#"with "left" where chromium has "felt""#);
}

#[test]
fn a_batch_of_pages_is_grouped_by_what_they_throw() {
    let scratch = Scratch::new();
    let scripts = ["null.first", "null.second", "(1).toFixed(200)", "1 + 1"];
    for (number, script) in scripts.iter().enumerate() {
        scratch.write(format!("finds/{number}.html"), format!("<h1>Page {number}</h1><script>{script}</script>"));
    }
    let line = "xmlmin finds/*.html --browser chromium --console Uncaught -j 1";
    scratch.run(line).exits(0).says("4 files: 3 with 2 bugs (2 new), 1 without the failure.");
}
