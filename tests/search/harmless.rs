//! No candidate does harm that the input did not: it names no new host, loops no longer, and is no larger.

use std::sync::Mutex;

use xmlmin::{Algorithm, Case, Event, File, Reducer};

use crate::{case, holding, run, sheet, text};

/// The text of every candidate that the default search and two published ones test.
fn candidates(name: &str, input: &str, fails: impl Fn(&str) -> bool + Sync) -> Vec<String> {
    let seen = Mutex::new(Vec::new());
    for algorithm in [Algorithm::Auto, Algorithm::Hddh, Algorithm::Perses] {
        run(Reducer::new(case(name, input)).algorithm(algorithm).thorough(true), |text| {
            seen.lock().unwrap().push(text.to_owned());
            fails(text)
        });
    }
    seen.into_inner().unwrap()
}

#[test]
fn an_address_goes_whole_or_keeps_its_scheme_and_host() {
    let in_xpath = sheet(r#"<xsl:variable name="v" select="document('ftp://files.test/a.xml')"/>"#);
    for (name, input, address) in [
        ("a.html", "<img src='http://192.0.2.45:81/x/y.png'>", "http://192.0.2.45:81"),
        ("a.html", "<script src=//cdn.test/lib.js></script>", "//cdn.test"),
        ("a.html", "<style>p { background: url(https://img.test/p) }</style>", "https://img.test"),
        ("a.js", "new WebSocket('ws://[2001:db8::7]/feed')", "ws://[2001:db8::7]"),
        ("a.xml", "<!DOCTYPE r [<!ENTITY e 'https://dtd.test/e'>]><r>&e;</r>", "https://dtd.test"),
        ("a.xsl", &in_xpath, "ftp://files.test"),
    ] {
        let hosts = |text: &str| text.replace("http://www.w3.org", "").matches("//").count();
        for candidate in candidates(name, input, |text| hosts(text) > 0) {
            let after = candidate.split_once(address).map(|(_, after)| after);
            let is_whole = after.is_some_and(|after| !after.starts_with(char::is_alphanumeric));
            assert!(is_whole || hosts(&candidate) == 0, "{candidate}");
        }
    }
}

#[test]
fn an_address_with_escaped_slashes_keeps_its_host() {
    for (name, input, slash) in [
        ("a.json", r#"{"u": "http:@@images.shop.test@pic"}"#, r"\u002F"),
        ("a.xml", r#"<img src="http:@@images.shop.test@pic"/>"#, "&#x2F;"),
        ("a.html", r#"<a href="/go?to=http:@@images.shop.test@pic">"#, "%2F"),
    ] {
        for candidate in candidates(name, &input.replace('@', slash), |it| it.contains("http") && it.contains("pic")) {
            let candidate = candidate.replace(slash, "/");
            let host =
                candidate.split_once("http://").map(|(_, rest)| rest.split(['/', '"', '\\', '%']).next().unwrap());
            assert!(matches!(host, None | Some("" | "images.shop.test")), "{candidate}");
        }
    }
}

#[test]
fn no_cut_makes_a_new_place_to_write_outside_the_folder() {
    for place in ["{$dir}/etc/notes.txt", "out/etc/notes.txt", "file:///srv/site/notes.txt", "a/../../b/notes.txt"] {
        let input = sheet(&format!(
            r#"<xsl:param name="dir" select="'out'"/><xsl:template match="/"><xsl:result-document href="{place}"/></xsl:template>"#
        ));
        for candidate in candidates("a.xsl", &input, |text| text.contains("href=") && text.contains("notes")) {
            let href = candidate.split_once("href=\"").map_or("", |(_, rest)| rest.split('"').next().unwrap());
            let leads_out = href.starts_with('/') || href.starts_with("file:") || href.contains("..");
            let is_computed = href.starts_with('{') && href.contains('/');
            assert!(href == place || !(leads_out || is_computed), "{candidate}");
            assert!(!is_computed || candidate.contains("'out'") || !candidate.contains("xsl:param"), "{candidate}");
        }
    }
}

#[test]
fn a_path_stays_whole_or_becomes_a_plain_name() {
    for path in ["target/site/old", "/home/jane/My Shop/build", "../common/out", "~/site/out", "lib:/opt/app/lib"] {
        for (name, form) in [("a.xml", "<r><a>/</a><d>@</d></r>"), ("a.xml", "<r d='@'/>"), ("a.json", r#"{"d": "@"}"#)]
        {
            let value = |text: &str| {
                let start = ["<d>", "d='", r#""d": ""#].iter().find_map(|start| Some(text.split_once(start)?.1));
                start.and_then(|rest| rest.split(['<', '\'', '"']).next()).unwrap_or_default().to_owned()
            };
            for candidate in candidates(name, &form.replace('@', path), |text| !value(text).is_empty()) {
                let value = value(&candidate);
                let is_plain = !value.contains('/') && value != ".." && value != "~";
                assert!(value == path || is_plain, "{candidate}");
            }
        }
    }
}

#[test]
fn the_text_around_an_address_still_shrinks() {
    let reduced = |input: &str, part: &str| run(Reducer::new(case("a.xml", input)), holding(&[part])).0;
    assert_eq!(reduced("<r>see http://a.test/b and NEEDLE, http://c.test</r>", "NEEDLE"), "<r>NEEDLE</r>");
    assert_eq!(reduced("<r>see http://a.test/long/path?query</r>", "http"), "<r>http://a.test</r>");
}

#[test]
fn a_loop_keeps_what_ends_it() {
    // The names are short already, so that renaming leaves them alone.
    for (script, needed) in [
        ("for (var i = 0; i < list.length; i++) work(list[i])", &["i <", "i++"][..]),
        ("for (var i = 0; i < 100; i += 20) work()", &["i <", "i += "]),
        ("var n = 0; while (n < 50) { other(); work(); n = n + 10 }", &["n <", "n = n + 1"]),
        ("while (true) { work(); if (isDone()) break; other() }", &["break"]),
        ("for (var i = 0;; i++) { work(); if (i > 50) break }", &["break"]),
        ("do { work(); n = n.p } while (n)", &["n = n.p"]),
        ("while (q.n) { work(); q.p() }", &["(q.n)", "q.p("]),
        ("while (!d) { work(); d = true }", &["(!d)", "d = "]),
    ] {
        let has_loop = |text: &str| text.contains("for (") || text.contains("while (");
        let never_repeats = |text: &str| ["(0)", "; 0;"].iter().any(|test| text.replace("if (0)", "").contains(test));
        let fails = |text: &str| has_loop(text) && !never_repeats(text) && text.contains("work(");
        for candidate in candidates("a.js", script, fails).iter().filter(|it| has_loop(it) && !never_repeats(it)) {
            let idles = ["if (0) break", "+= 0", "d = 0 }"].iter().any(|idle| candidate.contains(idle));
            let is_left = |part: &&str| candidate.contains(part);
            assert!(needed.iter().all(is_left) && !idles, "{script} became {candidate}");
        }
    }
}

#[test]
fn a_loop_can_still_go_or_shrink() {
    let script = "for (var i = 0; i < rows.length * 1000; i++) { other(); work() }";
    assert_eq!(run(Reducer::new(case("a.js", script)), holding(&["work()"])).0.trim(), "work()");
    let (result, _) = run(Reducer::new(case("a.js", script)), holding(&["for", "i <", "work()"]));
    assert!(!result.contains("1000") && !result.contains("other"), "{result}");
}

#[test]
fn the_layout_does_not_outgrow_the_input() {
    let nested = format!("{}<needle/>{}", "<level>".repeat(30), "</level>".repeat(30));
    let fails = |text: &str| text.matches("<level>").count() == 30 && text.contains("<needle");
    let result = |padding: usize| {
        let input = format!("{nested}<!--{}-->", "x".repeat(padding));
        run(Reducer::new(case("a.xml", input)).pretty(true), fails).0
    };
    assert_eq!(result(0), nested);
    let deepest_indent = |text: String| text.lines().map(|line| line.len() - line.trim_start().len()).max();
    assert_eq!([300, 5000].map(result).map(deepest_indent), [Some(4), Some(32)]);
}

#[test]
fn a_file_is_not_inlined_if_the_case_would_outgrow_the_input() {
    let input = case("a.html", "<img src=a.png>").with(File::new("a.png", [0x89; 90]));
    let fails = |case: &Case| {
        let is_linked = text(case).contains("src=a.png") && case.file("a.png") == input.file("a.png");
        is_linked || text(case).contains(&"iYmJ".repeat(30))
    };
    assert_eq!(Reducer::new(input.clone()).run(&fails).unwrap().case, input);
}

#[test]
fn what_the_dtd_adds_stays_declared() {
    for declaration in ["<!ATTLIST e p:z CDATA '1'>", "<!ENTITY % list \"<!ATTLIST e p:z CDATA '1'>\">%list;"] {
        let input = format!("<!DOCTYPE r [{declaration}]><r xmlns:p='u'><e/></r>");
        let applies = |text: &str| text.contains(declaration) && text.contains("<e/>");
        assert!(candidates("a.xml", &input, applies).iter().all(|it| !applies(it) || it.contains("xmlns:p")));
    }
    let input = "<!DOCTYPE r [<!ENTITY % all \"<!ENTITY name 'x'>\">%all;]><r>&name;</r>";
    for candidate in candidates("a.xml", input, holding(&["%all;", "&name;"])) {
        assert!(!candidate.contains("&name;") || candidate.contains("<!ENTITY name '"), "{candidate}");
    }
}

#[test]
fn a_bad_byte_is_reported_where_it_stands() {
    let mut notices = Vec::new();
    let input = case("a.xml", b"<r>\n<a>\xC3\xA9</a>\n<needle>\xC3\xA9 \xE9 \xFF</needle></r>");
    let reducer = Reducer::new(input).on_event(|event| {
        if let Event::Notice(notice) = event {
            notices.push(notice.to_owned());
        }
    });
    run(reducer, holding(&["<needle"]));
    assert!(notices[0].contains("at line 3, column 11: some bytes are not valid"), "{notices:?}");
}
