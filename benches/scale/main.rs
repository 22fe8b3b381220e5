//! Time and memory as documents grow, and xmlmin's own time for a candidate. Memory is read on Linux only.
//!
//! `cargo bench --bench scale [-- KIND | WAY]`

mod ways;

use std::process::Command;
use std::time::{Duration, Instant};

use xmlmin::{Case, Event, File, Reducer};

const MEGABYTE: usize = 1_000_000;

/// Each kind, with its file name and two sizes: bytes, or levels, files or entities where the kind counts those.
const KINDS: [(&str, &str, [usize; 2]); 16] = [
    ("xml", "a.xml", [5 * MEGABYTE, 50 * MEGABYTE]),
    ("html", "a.html", [2 * MEGABYTE, 20 * MEGABYTE]),
    ("attributes", "a.xml", [MEGABYTE, 10 * MEGABYTE]),
    ("script", "a.html", [MEGABYTE / 2, 5 * MEGABYTE]),
    ("json", "a.json", [2 * MEGABYTE, 20 * MEGABYTE]),
    ("base64", "a.xml", [5 * MEGABYTE, 50 * MEGABYTE]),
    ("tiny-elements", "a.xml", [2 * MEGABYTE, 20 * MEGABYTE]),
    ("references-in-value", "a.xml", [2 * MEGABYTE, 20 * MEGABYTE]),
    ("references-in-text", "a.xml", [2 * MEGABYTE, 20 * MEGABYTE]),
    ("included-files", "a.xml", [1_000, 10_000]),
    ("entity-files", "a.xml", [1_000, 10_000]),
    ("entity-chain", "a.xml", [200, 2_000]),
    ("deep-xml", "a.xml", [10_000, 100_000]),
    ("deep-html", "a.html", [10_000, 100_000]),
    ("small-xml", "a.xml", [10_000, 100_000]),
    ("small-html", "a.html", [10_000, 100_000]),
];

fn document(kind: &str, size: usize) -> String {
    let around = |start: &str, unit: fn(usize) -> String, needle: &str, end: &str| {
        let (mut text, mut needle) = (String::with_capacity(size + 1000) + start, Some(needle));
        for number in 0.. {
            text += needle.take_if(|_| text.len() > size / 3).unwrap_or("");
            text += &unit(number);
            if text.len() >= size {
                break;
            }
        }
        text + end
    };
    let record = |n| {
        format!(
            "  <order id=\"o{n}\" state=\"open\">\n    <buyer>Customer {n}</buyer>\n    <line sku=\"k{n}\">Two boxes</line>\n  </order>\n"
        )
    };
    let section = |n| {
        format!(
            "<div class=\"post\" id=\"p{n}\"><h2>Entry {n}</h2>\n<p>Some words, and <a href=\"#p{n}\">a link</a>.\n</div>\n"
        )
    };
    let each = |part: fn(usize) -> String| (0..size).map(part).collect::<String>();
    match kind {
        "xml" | "small-xml" => around("<orders>\n", record, "<needle/>", "</orders>"),
        "html" | "small-html" => around("<!DOCTYPE html><body>", section, "<needle></needle>", "</body>"),
        "attributes" => around("<a", |n| format!(" name{n}=\"value {n}\""), " needle=\"\"", "/>"),
        "script" => {
            around("<script>", |n| format!("if (list[{n}]) {{ draw({n}, \"shape\"); }}\n"), "needle();", "</script>")
        }
        "json" => around("[", |n| format!(r#"{{"id":{n},"buyer":"Customer {n}"}},"#), r#""needle","#, "0]"),
        "base64" => around("<a>", |n| format!("{n:08}{}\n", "QUJD".repeat(17)), "needle", "</a>"),
        "tiny-elements" => around("<a>", |n| format!("<b>{}</b>", n % 100), "<needle/>", "</a>"),
        "references-in-value" => around("<a b=\"", |_| "&#233;&amp;x".to_owned(), "needle", "\"/>"),
        "references-in-text" => around("<a>", |_| "&#233;&amp;x".to_owned(), "needle", "</a>"),
        "included-files" => {
            let links = each(|n| format!("<xi:include href='{n}.xml'/>"));
            format!("<a xmlns:xi='http://www.w3.org/2001/XInclude'>{links}</a>")
        }
        "entity-files" => {
            let entities = each(|n| format!("<!ENTITY e{n} SYSTEM '{n}.xml'>"));
            format!("<!DOCTYPE a [{entities}]><a>{}</a>", each(|n| format!("&e{n};")))
        }
        "entity-chain" => {
            let entities = each(|n| format!("<!ENTITY e{} '&e{n};'>", n + 1));
            format!("<!DOCTYPE a [<!ENTITY e0 'needle'>{entities}]><a>&e{size};</a>")
        }
        _ => format!("{}<needle></needle>{}", "<div>".repeat(size), "</div>".repeat(size)),
    }
}

fn peak_memory(process: &str) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<usize>().ok()? * 1024)
}

fn measure(kind: &str, name: &str, size: usize) {
    let linked = (0..size).filter(|_| kind.ends_with("-files"));
    let linked = linked.map(|n| File::new(format!("{n}.xml"), if n == size / 3 { "<needle/>" } else { "<b/>" }));
    let case = linked.fold(Case::new(File::new(name, document(kind, size))), Case::with);
    let (bytes, began, mut testing) = (case.size(), Instant::now(), Duration::ZERO);
    let fails = |case: &Case| case.files().iter().any(|file| memchr::memmem::find(file.bytes(), b"needle").is_some());
    let count = |event: Event<'_>| {
        if let Event::Tested(test) = event {
            testing += test.duration;
        }
    };
    let result = Reducer::new(case).on_event(count).run(&fails).expect("the input fails");
    let (own, runs) = ((began.elapsed() - testing).as_secs_f64(), result.tally.total());
    let memory = peak_memory("self")
        .filter(|_| bytes >= MEGABYTE)
        .map_or("".to_owned(), |peak| format!("{:.1}", peak as f64 / bytes as f64));
    let text = String::from_utf8_lossy(result.case.main().bytes());
    println!("| {kind} | {bytes} | {runs} | {own:.3} | {:.2} | {memory} | `{text}` |", 1000.0 * own / runs as f64);
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let kinds = KINDS.into_iter().filter(|(kind, ..)| arguments.first().is_none_or(|wanted| wanted == kind));
    if let Some(size) = arguments.get(1).and_then(|size| size.parse().ok()) {
        kinds.for_each(|(kind, name, _)| measure(kind, name, size));
        return Ok(());
    }
    println!(
        "| Kind | Bytes | Runs | Seconds | ms a run | Peak memory / input | Result |\n|---|--:|--:|--:|--:|--:|---|"
    );
    for (kind, _, sizes) in kinds {
        for size in sizes {
            // A process of its own, so that the peak is this document's alone.
            Command::new(std::env::current_exe()?).args([kind, &size.to_string()]).status()?;
        }
    }
    ways::measure(arguments.first())
}
