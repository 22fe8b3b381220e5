//! `--json` and `--report`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use crate::common::Scratch;

#[test]
fn json_counts_the_runs_that_the_command_counts() {
    let scratch = Scratch::with_long_job("");
    let json = scratch.run("xmlmin doc.xml --json -- ./test").exits(0).json();
    let by_outcome: u64 = json["runs"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum();
    assert_eq!((&json["tests"], by_outcome as usize), (&scratch.log().len().into(), scratch.log().len()));
    assert_eq!(json["before"]["bytes"], scratch.read("doc.xml").len());
    assert_eq!(json["after"]["bytes"], scratch.read("doc.min.xml").len());
    for (field, value) in [("outcome", "reduced"), ("output", "doc.min.xml"), ("signature", "exit code 0")] {
        assert_eq!(json[field], value);
    }
    assert_eq!((&json["version"], &json["minimal"]), (&1.into(), &true.into()));
}

#[test]
fn no_content_breaks_a_fence() {
    let test = r#"grep -q '^````$' "$1" && { printf 'error: `` *x* <b>\n`````\n' >&2; exit 3; }; exit 0"#;
    let scratch = Scratch::new().with("doc.xml", "<r><a/>\n````\n</r>").with_script("test", test);
    scratch.run("xmlmin doc.xml --match 'error: `` ' --report bug.md -- ./test").exits(0);
    let report = scratch.read("bug.md");
    assert!(report.contains(&format!("\n`````xml\n{}\n`````\n", scratch.read("doc.min.xml").trim_end())), "{report}");
    assert!(report.contains("\n``````text\nerror: `` *x* <b>\n`````\n``````\n"), "{report}");
    assert!(report.contains("\n``` output that matches /error: `` / ```\n"), "{report}");
    assert!(report.contains("\n```sh\n./test doc.min.xml\n```\n"), "{report}");
}

#[test]
#[ignore = "needs xmllint"]
fn a_report_names_the_versions_and_what_else_is_needed() {
    let schema = r#"<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="r"/></schema>"#;
    let scratch =
        Scratch::new().with("doc.xml", "<wrong><a/></wrong>").with("rules.xsd", schema).with("bug.md", "earlier");
    scratch.run("xmlmin doc.xml --report bug.md -- xmllint --noout --schema rules.xsd").exits(0);
    let report = scratch.read("bug.md");
    assert!(report.contains("using libxml version") && report.contains("not reduced: `rules.xsd`"), "{report}");
    assert!(report.contains("\ndoc.min.xml fails to validate\n") && !report.contains("/work"), "{report}");
    assert_eq!(scratch.read("bug.md.1"), "earlier");
}

#[test]
fn the_page_marks_what_survives_in_any_encoding() {
    let document = "<?xml version='1.0' encoding='ISO-8859-1'?><r><a>déjà vu</a><needle/></r>";
    let latin1: Vec<u8> = document.chars().map(|c| c as u8).collect();
    let scratch = Scratch::new().with("doc.xml", latin1);
    scratch.run("xmlmin doc.xml --report page.html -- grep -qa '<needle'").exits(0);
    let page = scratch.read("page.html");
    assert!(page.contains("déjà vu&lt;/a&gt;<mark>&lt;needle/&gt;</mark>"), "{page}");
}

/// A server on loopback, and the first line of each request that it gets.
fn witness() -> (u16, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (requests, heard)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = requests.send(BufReader::new(&stream).lines().next().and_then(Result::ok).unwrap_or_default());
            let _ = stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n");
        }
    });
    (port, heard)
}

/// The page's DOM once Chromium has loaded it.
fn dom_of(scratch: &Scratch, page: &str) -> String {
    let as_root = if scratch.run("id -u").stdout.trim() == "0" { "--no-sandbox" } else { "" };
    let quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let offline = "--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
    let line = format!("HOME=$TMPDIR chromium --headless {as_root} {quiet} {offline} --dump-dom file://$PWD/{page}");
    scratch.run(&line).exits(0).stdout
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_from_the_document_or_the_command_runs_or_loads_in_a_browser() {
    let (port, requests) = witness();
    let script = "<script>document.documentElement.id='r'+'an'</script>";
    let image = format!("<img src=\"http://127.0.0.1:{port}/image\">");
    let test = format!("grep -qF \"{script}\" \"$1\" || exit 0\necho 'error: </pre>{image}' >&2; exit 3");
    let scratch =
        Scratch::new().with("<b>.html", format!("<p>One</p>{script}</div>{image}")).with_script("test", &test);
    scratch.run("xmlmin '<b>.html' --report report.html -- ./test").exits(0);
    // The policy is a second line of defence, so the escaping must hold without it.
    scratch.write("bare.html", scratch.read("report.html").replace("Content-Security-Policy", "none"));

    let as_text = |markup: &str| markup.replace('<', "&lt;").replace('>', "&gt;");
    for page in ["report.html", "bare.html"] {
        let dom = dom_of(&scratch, page);
        assert!(dom.contains(&as_text(script)) && dom.contains(&as_text(&format!("error: </pre>{image}"))), "{dom}");
        assert!(["<script", "<img", "<b>", "id=\"ran\""].iter().all(|markup| !dom.contains(markup)), "{dom}");
    }
    assert_eq!(requests.try_iter().count(), 0);

    scratch.run("cp '<b>.html' control.html").exits(0);
    assert!(dom_of(&scratch, "control.html").contains("id=\"ran\""));
    assert!(requests.try_iter().any(|request| request.starts_with("GET /image")));
}
