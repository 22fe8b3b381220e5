//! A recording answers each request as its server did, and HAR files are read as browsers write them.

use serde_json::{Value, json};

use crate::browsers::BROWSERS;
use crate::common::Scratch;
use crate::support::har;

/// `request` is a method and an address.
fn entry(request: &str, status: u32, headers: &[(&str, &str)], media_type: &str, body: &str) -> Value {
    let (method, url) = request.split_once(' ').unwrap();
    let headers: Vec<Value> = headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let content = json!({"mimeType": media_type, "text": body});
    json!({"request": {"method": method, "url": url}, "response": {"status": status, "headers": headers, "content": content}})
}

fn with_archive(entries: &[Value]) -> Scratch {
    Scratch::new().with("a.har", json!({"log": {"entries": entries}}).to_string())
}

const APP: &str = r#"<script>
const api = new URL("https://api.shop.test/v1/");
const get = (path, options) => fetch(new URL(path, api), options).then(async it => `${it.status} ${await it.text()}`, () => "refused");
Promise.all([
  location.href, get("list?page=2"), get("list?page=1"), get("old"), get("gone"),
  get("list", {method: "PUT"}), get("list", {method: "DELETE"}),
]).then(all => console.log(all.join("|")))
</script>"#;
const SEEN: &str = "https://shop.test/cart|200 two|200 one|200 new|410 sorry|201 made|refused";

fn app() -> Scratch {
    let open = [("Access-Control-Allow-Origin", "https://shop.test")];
    with_archive(&[
        entry("GET https://shop.test/cart", 200, &[], "text/html", APP),
        entry("GET https://api.shop.test/v1/list?page=1", 200, &open, "text/plain", "one"),
        entry("GET https://api.shop.test/v1/list?page=2", 200, &open, "text/plain", "two"),
        entry("GET https://api.shop.test/v1/old", 302, &[open[0], ("Location", "/v1/new")], "", ""),
        entry("GET https://api.shop.test/v1/new", 200, &open, "text/plain", "new"),
        entry("GET https://api.shop.test/v1/gone", 410, &open, "text/plain", "sorry"),
        entry(
            "OPTIONS https://api.shop.test/v1/list",
            204,
            &[open[0], ("Access-Control-Allow-Methods", "PUT")],
            "",
            "",
        ),
        entry("PUT https://api.shop.test/v1/list", 201, &open, "text/plain", "made"),
        entry("DELETE https://api.shop.test/v1/list", 200, &open, "text/plain", "deleted"),
    ])
}

#[test]
fn queries_statuses_redirects_and_preflights_are_replayed_at_their_origins() {
    for browser in BROWSERS {
        let (scratch, pattern) = (app(), SEEN.replace('|', "."));
        scratch.run(&format!("xmlmin a.har --browser {browser} --console '{pattern}' --wait 1 --max-tests 1")).exits(0);
        assert_eq!(scratch.read("a.recorded/cart.html"), APP);
    }
}

#[test]
fn the_written_server_replays_as_xmlmin_does() {
    let (scratch, pattern) = (app(), SEEN.replace('|', "."));
    let line = format!("xmlmin a.har --browser chromium --console '{pattern}' --wait 1 --max-tests 1 --json");
    let json = scratch.run(&line).exits(0).json();
    let command = json["reproduce"].as_str().unwrap();
    assert!(command.lines().count() == 1 && scratch.path("xmlmin-serve.py").exists(), "{command}");
    let headless = "; chromium --headless --no-sandbox --enable-logging=stderr --dump-dom ";
    scratch.run(&command.replace("; sleep 5)", ")").replace("; chromium ", headless)).says(SEEN);
}

#[test]
fn a_page_that_needs_no_origin_ends_as_one_plain_file() {
    let entries = [
        ("https://a.test/", "text/html", "<script src=https://b.test/lib.js?v=2></script>"),
        ("https://b.test/lib.js?v=2", "text/javascript", "console.log('boom')"),
    ];
    let scratch = Scratch::new().with("a.har", har(&entries));
    scratch.run("xmlmin a.har --browser chromium --console boom").exits(0).never_says("python3");
    assert_eq!(scratch.names("a.min"), ["index.html"]);
}

#[test]
fn of_several_pages_the_one_that_fails_is_taken() {
    let page = |name: &str, body: &str| {
        let mut page = entry(&format!("GET https://a.test/{name}"), 200, &[], "text/html", body);
        page["pageref"] = name.into();
        page
    };
    let scratch = with_archive(&[page("login", "<p>"), page("cart", "<b id=wrong>"), page("help", "<p>")]);
    let finished = scratch.run("xmlmin a.har --browser chromium --when wrong --max-tests 22").exits(0);
    finished.says("has 3 pages").says("Trying https://a.test/cart.").never_says("Trying https://a.test/login");
    assert!(scratch.read("a.min/cart.html").contains("wrong"));
}

#[test]
fn bodies_that_are_cut_missing_or_beside_the_file_are_told_apart() {
    let script = |name: &str, content: Value| {
        let mut script = entry(&format!("GET https://a.test/{name}.js"), 200, &[], "", "");
        script["response"]["content"] = content;
        script
    };
    let scratch = with_archive(&[
        entry("GET https://a.test/", 200, &[], "text/html", "<script src=beside.js></script>"),
        script("cut", json!({"size": 9000, "text": "0;".repeat(1000)})),
        script("missing", json!({"size": 9000})),
        script("beside", json!({"mimeType": "text/javascript", "_file": "1f.js"})),
    ]);
    let finished = scratch.with("1f.js", "found = 1").run("xmlmin a.har --browser chromium --when found --max-tests 1");
    finished.exits(0).says("only a part of https://a.test/cut.js.").says("no body for https://a.test/missing.js.");
}
