//! An address, a HAR file or an MHTML file as the input, and the links that `--follow` finds.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

use crate::browsers::OTHERS_THAN_WEBKIT;
use crate::common::Scratch;
use crate::support::{BRIEFLY, har};

/// Serves one text at one path on loopback. Returns the origin, and the paths that are asked for.
fn serve(path: &'static str, media_type: &'static str, body: String) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(wanted) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
            log.lock().unwrap().push(wanted.to_owned());
            let status = if wanted == path { "200 OK" } else { "404 Not Found" };
            let headers = format!("Content-Type: {media_type}\r\nSet-Cookie: id=SECRET\r\nConnection: close");
            let _ = write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        }
    });
    (origin, asked)
}

#[test]
fn an_address_is_loaded_once_with_its_other_origins() {
    for browser in OTHERS_THAN_WEBKIT {
        let (other, asked_of_other) = serve("/code", "text/javascript", "loaded = location.pathname".to_owned());
        let (origin, asked) = serve("/shop/", "text/html", format!("<h1>Shop</h1><script src={other}/code></script>"));
        let scratch = Scratch::new();
        let line = format!("xmlmin {origin}/shop/ --browser {browser} --when 'loaded == \"/shop/\"' --max-tests 4");
        scratch.run(&line).exits(0).says("Saved the page as 4 files in 127.0.0.1.recorded/");
        for log in [asked, asked_of_other] {
            assert_eq!(log.lock().unwrap().iter().filter(|path| *path != "/favicon.ico").count(), 1, "{browser}");
        }
        assert!(scratch.read("127.0.0.1.min/shop/index.html").contains("script"));
        scratch.run("grep -r SECRET .").exits(1);
    }
}

#[test]
fn saved_pages_are_unpacked() {
    let entry = |url: &str, kind: &str, text: &str| json!({"request": {"url": url}, "response": {"status": 200, "content": {"mimeType": kind, "text": text}}});
    let entries = [
        entry("https://a.test/", "text/html", "<link rel=stylesheet href=https://b.test/s.css><p id=p>x"),
        entry("https://b.test/s.css", "text/css", "p { width: 7px }"),
    ];
    let mhtml = "Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\
                 Content-Transfer-Encoding: quoted-printable\nContent-Location: https://a.test/\n\n\
                 <link rel=3Dstylesheet href=3Dcid:s@x><p id=3Dp>x\n--B\nContent-Type: text/css\n\
                 Content-Location: cid:s@x\n\np { width: 7px }\n--B--\n";
    let scratch = Scratch::new().with("a.har", json!({"log": {"entries": entries}}).to_string()).with("b.mhtml", mhtml);
    for file in ["a.har", "b.mhtml"] {
        scratch.run(&format!("xmlmin {file} --browser chromium --when 'p.offsetWidth == 7' --max-tests 1")).exits(0);
    }
    scratch.with("c.har", "{}").run("xmlmin c.har --browser chromium").exits(2).says("it has no log.entries");
}

#[test]
fn a_recording_keeps_the_origin_and_the_header_that_the_failure_needs() {
    let entry = |url: &str, kind: &str, text: &str, (name, value): (&str, &str)| {
        let content = json!({"mimeType": kind, "text": text});
        json!({"request": {"url": url}, "response": {"status": 200, "headers": [{"name": name, "value": value}], "content": content}})
    };
    let page = "<script>fetch('https://b.test/api').then(it => console.log(it.type, it.status))</script>";
    let entries = [
        entry("https://a.test/shop", "text/html", page, ("Content-Security-Policy", "connect-src https://*.test")),
        entry("https://b.test/api", "application/json", "1", ("access-control-allow-origin", "https://a.test")),
    ];
    let scratch = Scratch::new().with("a.har", json!({"log": {"entries": entries}}).to_string());
    let line = "xmlmin a.har --console 'cors 200' --wait 0.3 --json --browser";
    scratch.run(&format!("{line} firefox --max-tests 1")).exits(0);
    let finished = scratch.run(&format!("{line} chromium --max-tests 12")).exits(0);

    // The printed command gives the same origins and headers, with no xmlmin.
    let headless = "--headless --no-sandbox --enable-logging=stderr --user-data-dir=profile --dump-dom";
    let command = finished.json()["reproduce"].as_str().unwrap().replace("; sleep 5)", ")").replace('\n', "\n  ");
    scratch.run(&command.replace("; chromium ", &format!("; chromium {headless} "))).says("\"cors 200\"");
}

#[test]
fn follow_takes_the_files_that_the_browser_asks_for() {
    let page = "<link rel=stylesheet href=unused.css disabled><p>Text</p><script>
        fetch('.e' + 'nv'); import('./fir' + 'st.js')</script>";
    let scratch = Scratch::new()
        .with("index.html", page)
        .with("first.js", "import('./sec' + 'ond.js')")
        .with("second.js", "console.log('found')")
        .with("unused.css", "p { color: red }")
        .with(".env", "SECRET");
    let line = "xmlmin index.html --follow --browser chromium --console found --wait 0.3 --max-tests 1";
    scratch.run(line).exits(0);
    assert_eq!(scratch.names("index.min"), ["first.js", "index.html", "second.js"]);
    scratch.run(&format!("{line} --resume")).exits(0).says("Resuming after 1 run");
}

#[test]
fn a_folder_of_grizzly_gives_the_settings_and_its_result_keeps_them() {
    let info = json!({
        "target": "test.html", "assets": {"prefs": "prefs.js"}, "assets_path": "_assets_", "duration": 0.5,
        "env": {"GNOME_ACCESSIBILITY": "0", "LD_PRELOAD": "x.so", "ASAN_OPTIONS": "log_path=x:detect_leaks=0"},
    });
    let preferences = r#"user_pref("general.useragent.override", "mine");
        user_pref("dom.allow_scripts_to_close_windows", true);"#;
    let scratch = Scratch::new()
        .with("case/test_info.json", info.to_string())
        .with("case/_assets_/prefs.js", preferences)
        .with("case/test.html", "<script>setTimeout(() => { close(); late = navigator.userAgent }, 200)</script>");
    let line = "xmlmin case --browser firefox --when 'late == \"mine\"' --max-tests 1";
    let finished = scratch.run(line).exits(0).never_says("LD_PRELOAD");
    finished.says("env ASAN_OPTIONS=detect_leaks=0 GNOME_ACCESSIBILITY=0 firefox");
    scratch.run("diff -r case case.min").exits(0);
    let incomplete = r#"{"target": "test.html", "assets": {"prefs": "gone.js"}, "https": true, "hang": true}"#;
    let scratch = scratch.with("case/test_info.json", incomplete);
    let finished = scratch.run("xmlmin case -o other --browser firefox --when true --max-tests 1").exits(0);
    finished.says("gone.js is missing").says("over HTTPS").says("as a hang");
    let scratch = scratch.with("case/test_info.json", r#"{"target": "../a.html"}"#);
    scratch.run(line).exits(2).says("../a.html lies outside its folder");
}

#[test]
fn an_xml_page_with_a_stylesheet_is_recorded() {
    let page = r#"<?xml-stylesheet type="text/css" href="a.css"?><feed><entry/></feed>"#;
    let entries =
        [("http://a.test/feed", "application/xml", page), ("http://a.test/a.css", "text/css", "feed { opacity: 0 }")];
    let line = "xmlmin feed.har --browser chromium --max-tests 1 --when 'getComputedStyle(document.documentElement).opacity == 0'";
    Scratch::new().with("feed.har", har(&entries)).run(line).exits(0);
}

#[test]
fn follow_finds_what_a_modern_page_loads() {
    let page = r#"<base href=app/><script type=importmap>{"imports": {"lib/": "/vendor/"}}</script>
        <script type=module src=main.js></script><img srcset="a.png 1x, b.png 2x"><style>@IMPORT "/s.css";</style>"#;
    let mut scratch = Scratch::new()
        .with("index.html", page)
        .with("app/main.js", "import 'lib/x.js'; new Worker(new URL('./w.js', import.meta.url))")
        .with("vendor/x.js", "fetch('d.json')")
        .with("s.css", "p { background: image-set('c.png' 1x) }");
    for name in ["app/a.png", "app/b.png", "app/w.js", "app/d.json", "c.png", "unused.js"] {
        scratch = scratch.with(name, "0");
    }
    let json = scratch.run("xmlmin index.html --follow --max-tests 1 --json -- grep -q base").exits(0).json();
    assert_eq!(json["before"]["files"], 9);
}

#[test]
fn an_anonymous_result_names_no_recording_host_file_or_typed_text() {
    let page = r#"<input autofocus><script src="https://zqcdn.test/zqlib/zqapp.js"></script>"#;
    let script = r#"document.querySelector("input").oninput = event => console.error("boom " + event.target.value)"#;
    let entries = [
        ("https://zqshop.test/zqcart", "text/html", page),
        ("https://zqcdn.test/zqlib/zqapp.js", "text/javascript", script),
    ];
    let scratch = Scratch::new().with("in/zqintranet.har", har(&entries));
    let flags = "--anonymize --json --report bug.md --report bug.html --skip inline,snapshot --do 'click input' --do 'type zqtyped'";
    let finished =
        scratch.run(&format!("xmlmin in/zqintranet.har --browser chromium --console 'boom z' {flags}")).exits(0);
    assert_eq!((&finished.json()["anonymized"], &finished.json()["after"]["files"]), (&true.into(), &2.into()));
    crate::common::assert_nothing_leaks(&scratch, &finished);
}

#[test]
fn no_id_of_a_session_is_written() {
    let page =
        r#"<a href="/next;jsessionid=zq1234567"></a><script src="/(S(zqabcdefgh))/a.js?PHPSESSID=zq7654321"></script>"#;
    let script =
        ("https://a.test/(S(zqabcdefgh))/a.js?PHPSESSID=zq7654321", "text/javascript", "console.error('boom')");
    let scratch = Scratch::new()
        .with("in/a.har", har(&[("https://a.test/cart;jsessionid=zq1234567", "text/html", page), script]));
    let finished =
        scratch.run(&format!("xmlmin in/a.har --browser chromium --console boom --json --report bug.html {BRIEFLY}"));
    scratch.run("mv in/a.* . && rm a.har").exits(0);
    crate::common::assert_nothing_leaks(&scratch, &finished.exits(0));
}

#[test]
fn a_recording_has_the_limits_of_other_inputs_and_may_lie_in_a_read_only_folder() {
    let urls: Vec<String> = (0..10_001).map(|number| format!("https://h{number}.test/a.js")).collect();
    let mut entries = vec![("https://a.test/", "text/html", "<p id=p>")];
    let scratch = Scratch::new().with("in/small.har", har(&entries));
    entries.extend(urls.iter().map(|url| (url.as_str(), "text/javascript", "0")));
    scratch.write("many.har", har(&entries));
    scratch.run("xmlmin many.har --browser chromium").exits(2).says("past the limit of 10000 files");
    scratch.run("truncate -s 2G large.mhtml && xmlmin large.mhtml --browser chromium").exits(2).says("limit of 1 GiB");
    let line = format!("mount -o bind,ro in in && xmlmin in/small.har --browser chromium --when p {BRIEFLY}");
    scratch.run(&format!("unshare --map-root-user --mount sh -c '{line}'")).exits(0).says("in small.recorded/");
    assert!(scratch.path("small.min/index.html").exists());
}

#[test]
fn another_har_file_is_refused_while_there_is_state_and_is_reduced_once_there_is_none() {
    let har = |word: &str| har_of(&[("", &format!("<p>a<p>b<script>console.error('{word}')</script>"))]);
    let job = "xmlmin shop.har --resume --browser chromium --console 'MONDAY|TUESDAY'";
    let scratch = Scratch::new().with("shop.har", har("MONDAY"));
    scratch.run(&format!("{job} --max-tests 3")).exits(0);
    scratch.write("shop.har", har("TUESDAY"));
    scratch.run(job).exits(2).says("the input has changed");
    scratch.run(&format!("rm shop.min.xmlmin-state && {job}")).exits(0);
    assert!(scratch.read("shop.min/index.html").contains("TUESDAY"));
}

/// A HAR file with a page for each path and text.
fn har_of(pages: &[(&str, &str)]) -> String {
    let entry = |(path, text): &(&str, &str)| {
        let content = serde_json::json!({"mimeType": "text/html", "text": text});
        let request = serde_json::json!({"method": "GET", "url": format!("https://shop.test/{path}")});
        let response = serde_json::json!({"status": 200, "headers": [], "content": content});
        serde_json::json!({"_resourceType": "document", "pageref": path, "request": request, "response": response})
    };
    serde_json::json!({"log": {"entries": pages.iter().map(entry).collect::<Vec<_>>()}}).to_string()
}

const THROWS_ON_QUERY: (&str, &str) = (
    "find?q=red+shoes+at+50%25+off+today",
    "<h1>a</h1><script>decodeURIComponent(new URLSearchParams(location.search).get('q'))</script>",
);

#[test]
fn a_har_file_ends_alike_wherever_it_is_stopped() {
    let scratch = Scratch::new().with("shop.har", har_of(&[THROWS_ON_QUERY]));
    let arguments = "shop.har --browser chromium --jobs 1 --console URIError --skip values,hoist";
    assert_eq!(crate::common::ends_alike_wherever_it_is_stopped(&scratch, arguments)["minimal"], true);
}

#[test]
fn the_pages_of_a_har_file_share_one_limit_and_a_stop_among_them_can_be_resumed() {
    let scratch = Scratch::new().with("shop.har", har_of(&[THROWS_ON_QUERY, ("b", "<p>b"), ("c", "<p>c")]));
    let job = "xmlmin shop.har --browser chromium --jobs 1 --console URIError --json --resume";
    assert_eq!(scratch.run(&format!("{job} --max-tests 24")).exits(1).says("Trying").json()["tests"], 24);
    assert_eq!(scratch.run(job).exits(0).json()["minimal"], true);
}
