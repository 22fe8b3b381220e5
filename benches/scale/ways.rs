//! Each way into the command, at one and at ten times a size: its time, its memory, and how soon Ctrl-C ends it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{MEGABYTE, document, peak_memory};

/// Each way, with the smaller size of its input in bytes, and the arguments of the command.
const WAYS: [(&str, usize, &str); 8] = [
    ("plain", 2 * MEGABYTE, "a.xml -- grep -q needle"),
    ("keep", MEGABYTE / 2, "page.html --follow --keep script[src] -- grep -q needle"),
    ("good", MEGABYTE / 2, "a.xml --good good.xml -- grep -q needle"),
    ("anonymize", MEGABYTE / 20, "a.xml --anonymize --skip prune,attributes,hoist,values,tidy,cause -- sh all.sh"),
    ("against", MEGABYTE, "a.xml --against cat -- sed s/needle/thread/"),
    ("archive", 2 * MEGABYTE, "a.zip -- sh unzip.sh"),
    ("har", MEGABYTE / 10, "a.har --browser chromium --jobs 1 --console needle"),
    ("bundle", MEGABYTE / 2, "bundle.js -- grep -q needle"),
];

fn bundle(size: usize) -> String {
    let mut text = "(() => {\n".to_owned();
    let mut needle = Some("console.log('needle');");
    for number in (0..).take_while(|number| number * 44 < size) {
        text += needle.take_if(|_| text.len() > size / 3).unwrap_or("");
        text += &format!("function f{number}(a){{return a+{number}}}f{number}(1);");
    }
    text + "})();"
}

/// Writes the files of a way, and returns the size of the input.
fn write_files(way: &str, size: usize, folder: &Path) -> io::Result<usize> {
    let write = |name: &str, text: &str| fs::write(folder.join(name), text).map(|()| text.len());
    match way {
        "keep" => {
            write("page.html", "<p>needle<p>other<script src=bundle.js></script>")?;
            write("bundle.js", &bundle(size))
        }
        "bundle" => write("bundle.js", &bundle(size)),
        "good" => {
            let bad = document("xml", size);
            let rows = bad.replace("<needle/>", "").replace("<orders>\n", "").replace("</orders>", "");
            let mut rows: Vec<&str> = rows.split_inclusive("</order>\n").collect();
            rows.reverse();
            write("good.xml", &format!("<orders>\n{}</orders>", rows.concat()))?;
            write("a.xml", &bad)
        }
        "anonymize" => {
            write("all.sh", r#"[ "$(wc -c <"$1")" -ge "$(cat size)" ]"#)?;
            let text = document("xml", size);
            write("size", &text.len().to_string())?;
            write("a.xml", &text)
        }
        "archive" => {
            write("unzip.sh", r#"python3 -m zipfile -e "$1" out && grep -rq needle out"#)?;
            let mut archive = zip::ZipWriter::new(fs::File::create(folder.join("a.zip"))?);
            archive.start_file("a.xml", zip::write::SimpleFileOptions::default())?;
            archive.write_all(document("xml", size).as_bytes())?;
            archive.finish().map(|_| size).map_err(io::Error::other)
        }
        "har" => {
            let page = document("html", size).replace("<needle></needle>", "<script>console.log('needle')</script>");
            let response =
                json!({ "status": 200, "headers": [], "content": { "mimeType": "text/html", "text": page } });
            let entry = json!({ "request": { "method": "GET", "url": "https://shop.test/" }, "response": response });
            write("a.har", &json!({ "log": { "entries": [entry] } }).to_string())
        }
        _ => write("a.xml", &document("xml", size)),
    }
}

fn start(arguments: &str, folder: &Path) -> io::Result<Child> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xmlmin"));
    command.arg("--quiet").args(arguments.split(' ')).current_dir(folder).stderr(Stdio::null()).spawn()
}

/// The time of a whole job, and its peak memory.
fn run_to_end(arguments: &str, folder: &Path) -> io::Result<(Duration, usize)> {
    let (began, mut child, mut memory) = (Instant::now(), start(arguments, folder)?, 0);
    loop {
        memory = peak_memory(&child.id().to_string()).unwrap_or(memory);
        match child.try_wait()? {
            Some(status) if status.success() => return Ok((began.elapsed(), memory)),
            Some(status) => return Err(io::Error::other(format!("xmlmin {arguments} ends with {status}"))),
            None => sleep(Duration::from_millis(2)),
        }
    }
}

/// The longest wait after Ctrl-C, at three points of a job that takes `whole`.
fn longest_wait(arguments: &str, folder: &Path, whole: Duration) -> io::Result<Duration> {
    let mut longest = Duration::ZERO;
    for share in [0.05, 0.3, 0.7] {
        let mut child = start(arguments, folder)?;
        sleep(whole.mul_f64(share));
        let asked = Instant::now();
        Command::new("kill").args(["-s", "INT", &child.id().to_string()]).status()?;
        child.wait()?;
        longest = longest.max(asked.elapsed());
    }
    Ok(longest)
}

pub fn measure(wanted: Option<&String>) -> io::Result<()> {
    println!("\n| Way | Bytes | Seconds | At ten times | Ratio | Peak memory / input | Ctrl-C, seconds |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (way, size, arguments) in WAYS.into_iter().filter(|(way, ..)| wanted.is_none_or(|wanted| wanted == way)) {
        let [small, large] = [tempfile::tempdir()?, tempfile::tempdir()?];
        let (bytes, more_bytes) = (write_files(way, size, small.path())?, write_files(way, 10 * size, large.path())?);
        let (time, _) = run_to_end(arguments, small.path())?;
        let (more_time, memory) = run_to_end(arguments, large.path())?;
        let wait = longest_wait(arguments, large.path(), more_time)?.as_secs_f64();
        let (time, more_time, memory) = (time.as_secs_f64(), more_time.as_secs_f64(), memory / more_bytes);
        println!("| {way} | {bytes} | {time:.2} | {more_time:.2} | {:.1} | {memory} | {wait:.2} |", more_time / time);
    }
    Ok(())
}
