//! Processors, browsers and recordings, through the library. Its manual shows the first two programs.

use serde_json::json;
use xmlmin::backends::OracleBuilder;
use xmlmin::job::{Browser, Job, Processor, Tool};
use xmlmin::{Case, File, Reducer};

use crate::common::Scratch;
use crate::support::stylesheet;

#[test]
fn a_processor_is_an_oracle() {
    let sheet = stylesheet(r#"<h1>Price</h1><xsl:value-of select="$price"/>"#);
    let case = Case::new(File::new("shop.xsl", sheet)).with(File::new("in.xml", "<r><item/></r>").required());
    let oracle = OracleBuilder::xslt(Processor::Xsltproc).source("in.xml").build(&case).unwrap();
    let result = Reducer::new(case).jobs(2).run(&oracle).unwrap();
    assert!(result.output.contains("Variable 'price' has not been declared"));
    assert!(!String::from_utf8_lossy(result.case.main().bytes()).contains("<h1>"));
}

#[test]
fn a_browser_is_an_oracle() {
    let case = Case::new(File::new("page.html", "<h1>Title</h1><script>absent()</script>"));
    let oracle = OracleBuilder::browser(Browser::Chromium).console("absent is not defined").build(&case).unwrap();
    assert_eq!(Reducer::new(case).run(&oracle).unwrap().case.main().bytes(), b"<script>absent()</script>");
}

#[test]
fn a_job_reduces_a_recording() {
    let content = json!({"mimeType": "text/html", "text": "<h1>Title</h1><script>absent()</script>"});
    let entry = json!({"request": {"url": "https://a.test/"}, "response": {"status": 200, "content": content}});
    let scratch = Scratch::new().with("shop.har", json!({"log": {"entries": [entry]}}).to_string());
    let mut job = Job::new(scratch.path("shop.har"), Tool::Browser(Browser::Chromium));
    job.test.page.console.push("absent is not defined".to_owned());
    job.run(|_| ()).unwrap();
    assert_eq!(scratch.read("shop.min/index.html").trim(), "<script>absent()</script>");
}
