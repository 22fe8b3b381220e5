//! The features that change how runs are made, alone and in pairs, under each limit and resumed.

use serde_json::{Value, json};

use crate::common::{Finished, Scratch};

const FEATURES: [&str; 6] = ["slow", "good", "anonymize", "archive", "recording", "against"];
/// These have no meaning together. A good version would be a recording too, and a browser opens no archive.
const REFUSED: [[&str; 2]; 3] = [["slow", "good"], ["good", "recording"], ["archive", "recording"]];

const DOCUMENT: &str = "<r><a>1</a><a>2</a><a>3</a><a>4</a><a>5</a><a>6</a><a>7</a><a>8</a><b>needle</b></r>";
const ZIP: &str = r#"python3 -c 'import sys, zipfile
for name in "doc", "good": zipfile.ZipFile(name + ".zip", "w").write(name + ".xml", "part.xml")'"#;

/// A folder and the arguments for a job with these features.
fn job(features: &[&str]) -> (Scratch, String) {
    let has = |feature: &str| features.contains(&feature);
    let failure = if has("slow") { "while :; do :; done" } else { "{ echo 'error: found' >&2; exit 3; }" };
    let test = format!("echo >>\"$LOG\"; grep -aq needle \"$1\" && {failure}\nexit 0");
    let script = if has("slow") { "for (;;);" } else { "globalThis.chrome && console.error('boom')" };
    let content = json!({"mimeType": "text/html", "text": format!("<p>One<p>Two<script>{script}</script>")});
    let entry = json!({"request": {"url": "https://a.test/"}, "response": {"status": 200, "content": content}});
    let scratch = Scratch::new()
        .with("doc.xml", DOCUMENT)
        .with("good.xml", DOCUMENT.replace("needle", "thread"))
        .with("doc.har", json!({"log": {"entries": [entry]}}).to_string())
        .with_script("test", &test);
    scratch.run(ZIP).exits(0);
    let extension = if has("archive") {
        "zip"
    } else if has("recording") {
        "har"
    } else {
        "xml"
    };
    let mut arguments = format!("doc.{extension}");
    for (feature, flags) in [
        ("slow", if has("recording") { "--slow 1 --timeout 1".to_owned() } else { "--slow 0.1".to_owned() }),
        ("good", format!("--good good.{extension}").replace("good.har", "doc.har")),
        ("anonymize", "--anonymize".to_owned()),
        ("against", "--against true".to_owned()),
    ] {
        arguments.extend(has(feature).then(|| format!(" {flags}")));
    }
    arguments += match (has("recording"), has("slow")) {
        (true, true) => " --browser chromium",
        (true, false) => " --browser chromium --console boom",
        (false, _) => " -- ./test",
    };
    (scratch, arguments)
}

fn check(features: &[&str]) {
    let (scratch, arguments) = job(features);
    let run = |flags: &str| -> Finished { scratch.run(&format!("xmlmin --json --jobs 1 {flags} {arguments}")) };
    if REFUSED.iter().any(|pair| pair == features) {
        let refused = run("--quiet").exits(2);
        assert!(refused.stderr.lines().count() == 1 && refused.json()["tests"] == 0, "{features:?}: {refused:?}");
        return;
    }
    let runs = |json: &Value| json["tests"].as_u64().unwrap() as usize;
    // The time is up before the first run has ended, or as it ends.
    let timed = run("--max-time 0.001");
    assert!(runs(&timed.json()) <= 1 && timed.json()["minimal"] == false, "{features:?}: {timed:?}");

    let earlier = scratch.log().len();
    let first = run("--max-tests 7").exits(0).json();
    assert!(runs(&first) <= 7 && first["stopped_by"] == "max_tests", "{features:?}: {first}");
    let second = run("--resume --max-time 10m").exits(0).says("Resuming after").json();
    // Only a good twin is written anew.
    let backups = second["backups"].as_array().unwrap();
    assert!(backups.iter().all(|path| path.as_str().unwrap().contains(".good")), "{features:?}: {second}");
    assert!(second["minimal"] == true && second["state"].is_null(), "{features:?}: {second}");
    assert!(second["replayed"].as_u64().unwrap() >= 5, "{features:?}: {second}");
    assert!(second["after"]["bytes"].as_u64() < second["before"]["bytes"].as_u64(), "{features:?}: {second}");
    assert_eq!(second["anonymized"], features.contains(&"anonymize"), "{features:?}");
    assert_eq!(second["good"].is_string(), features.contains(&"good"), "{features:?}");
    if !features.contains(&"recording") {
        assert_eq!(runs(&first) + runs(&second), scratch.log().len() - earlier, "{features:?}");
        scratch.run(&format!("grep -aq needle {}", second["output"])).exits(0);
    }
}

#[test]
fn each_feature_alone() {
    FEATURES.iter().for_each(|feature| check(&[feature]));
}

#[test]
fn each_pair_of_features_works_or_is_refused_in_one_line() {
    for (at, first) in FEATURES.iter().enumerate() {
        FEATURES[at + 1..].iter().for_each(|second| check(&[first, second]));
    }
}

#[test]
fn slowness_is_measured_with_two_browsers_too() {
    let scratch = Scratch::new().with("page.html", "<script>console.log(globalThis.chrome ? 'one' : 'two')</script>");
    let line = "xmlmin page.html --browser chromium --against firefox --slow 20 --max-tests 3";
    scratch.run(line).exits(1).says("the input is not slow");
}

#[test]
fn a_search_for_slowness_lists_none_of_its_own_words_and_reports_its_reference() {
    let test = r#"[ "$(grep -o '<b/>' "$1" | wc -l)" -ge 20 ] && while :; do :; done; exit 0"#;
    let scratch =
        Scratch::new().with("doc.xml", format!("<r>{}</r>", "<a><b/></a>".repeat(20))).with_script("test", test);
    let line = "xmlmin doc.xml --slow 0.1 --anonymize --against 'xmllint --noout' --report bug.md -- ./test";
    scratch.run(line).exits(0).says("the name \"b\"").never_says("\"xmlmin\"").never_says("\"times\"");
    assert!(scratch.read("bug.md").contains("libxml"));
}

#[test]
fn no_run_after_the_search_passes_the_limit_on_time() {
    // Only the run of the printed line, whose input lies in a temporary folder, is slow.
    let test = r#"case $PWD in */stand-in*) sleep 600;; esac; grep -q '<needle' doc.xml"#;
    let scratch = Scratch::with_haystack().with_script("test", test);
    let json = scratch.run("xmlmin doc.xml --max-time 10 --json -- ./test").exits(0).json();
    assert_eq!((&json["minimal"], &json["runs"]["cancelled"]), (&true.into(), &1.into()));
}
