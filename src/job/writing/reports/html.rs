//! One self-contained page. It has no script, and its policy forbids running or loading anything.

use super::{Findings, Original, flakiness, original, pictures};
use crate::job::running::course::Course;
use crate::job::text::{counted, grouped, rough_size, rough_time, visible};

const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const STYLE: &str = include_str!("page.css");

pub(super) fn page(findings: &Findings<'_>) -> String {
    let quote = |text: &str| format!("<code>{}</code>", escaped(text));
    let cause = findings.cause(&quote).map(|sentences| format!("<p id=\"cause\">{sentences}</p>"));
    let diff = findings
        .diff
        .as_ref()
        .map(|diff| format!("<section id=\"diff\"><h2>What changed</h2>{}</section>", code(diff)));
    let origins = findings.origins.as_deref().map(code);
    let origins =
        origins.map(|lines| format!("<section id=\"origins\"><h2>Where in the original</h2>{lines}</section>"));
    let stack = (!findings.stack.is_empty()).then(|| {
        format!("<section id=\"stack\"><h2>Where the original throws</h2>{}</section>", code(&findings.stack))
    });
    let flaky = findings.failure_rate.map(flakiness).unwrap_or_default();
    let output = match findings.output.trim() {
        "" if findings.original.is_none() => "<p>None is shown.</p>".to_owned(),
        "" => "<p>The test printed nothing.</p>".to_owned(),
        _ => code(&findings.output),
    };
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
<h1>{heading}</h1>
{cause}
<p>The failure: <strong>{failure}</strong></p>
<p>{figures} {flaky} {notes}</p>
{diff}
{origins}
<section id="result"><h2>Result</h2>{result}</section>
{stack}
{pictures}
{input_pictures}
<section id="command"><h2>To see the failure</h2>{command}{unreduced}</section>
<section id="output"><h2>Its output</h2>{output}</section>
<section id="sizes"><h2>Size over runs</h2>{plot}</section>
<section id="steps"><h2>What each step cost and gained</h2>{steps}</section>
{original}
<section id="versions"><h2>Versions</h2>{versions}</section>
</html>
"#,
        title = findings.title(&escaped),
        heading = findings.title(&quote),
        cause = cause.unwrap_or_default(),
        diff = diff.unwrap_or_default(),
        origins = origins.unwrap_or_default(),
        stack = stack.unwrap_or_default(),
        failure = escaped(&findings.failure),
        figures = findings.figures,
        notes = findings.notes(&quote).join(" "),
        result = result(findings),
        pictures = pictures::section("How the result looks", &findings.pictures),
        input_pictures =
            pictures::section("How the original looks", findings.original.as_ref().map_or(&[], |it| &it.pictures)),
        command = code(&findings.command),
        unreduced = unreduced(findings),
        plot = plot(findings.course),
        steps = steps(findings.course),
        original = original(findings),
        versions = code(&findings.versions.join("\n")),
    )
}

pub(super) fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn code(text: &str) -> String {
    // A parser drops the first line break in `pre`.
    format!("<pre>\n{}</pre>", escaped(text))
}

fn result(findings: &Findings<'_>) -> String {
    let file = |file| {
        let listing = findings.listing(file);
        let text = listing.text.as_deref().map(code).unwrap_or_default();
        let caveat = listing.caveat.map(|caveat| format!("<p>{caveat}</p>")).unwrap_or_default();
        format!("<h3>{}</h3>{text}{caveat}", escaped(&listing.name))
    };
    findings.result.files().iter().map(file).collect()
}

fn original(findings: &Findings<'_>) -> String {
    let Some(Original { input, reduction, .. }) = findings.original else { return String::new() };
    let marked = original::marked(input, reduction);
    if input.files().iter().all(|file| reduction.surviving(file.path()).is_empty()) {
        let remark = "The result has no text from it, as when it comes from a snapshot of the page.";
        return format!("<section id=\"original\"><h2>The original</h2><p>{remark}</p>{marked}</section>");
    }
    format!(
        "<section id=\"original\"><h2>The original</h2><p>What survives is <mark>marked</mark>.</p>{marked}</section>"
    )
}

fn unreduced(findings: &Findings<'_>) -> String {
    let names: Vec<String> = findings.unreduced.iter().map(|path| escaped(&path.to_string_lossy())).collect();
    if names.is_empty() { String::new() } else { format!("<p>Also needed, and not reduced: {}.</p>", names.join(", ")) }
}

fn plot(course: &Course) -> String {
    const LEFT: f64 = 70.0;
    const RIGHT: f64 = 790.0;
    const TOP: f64 = 10.0;
    const BOTTOM: f64 = 190.0;
    let (runs, scale, (most, least)) = (course.runs().max(1), course.scale(), course.extremes());
    let x = |run: usize| LEFT + (RIGHT - LEFT) * run as f64 / runs as f64;
    let y = |size: usize| BOTTOM - (BOTTOM - TOP - 10.0) * scale(size) - 10.0;
    let line: String = course.sizes.iter().map(|&(run, size)| format!("H{:.1}V{:.1}", x(run), y(size))).collect();

    let is_clear_of_ends = |size: &usize| (least..most).contains(size) && (0.1..0.9).contains(&scale(*size));
    let powers_of_ten = (1..10).map(|power| 10_usize.pow(power)).filter(is_clear_of_ends);
    let rule = |size: usize| {
        let (y, label, end) = (y(size), rough_size(size), LEFT - 8.0);
        format!(
            r#"<path class="rule" d="M{LEFT} {y:.1}H{RIGHT}"/><text x="{end}" y="{y:.1}" dy="4" text-anchor="end">{label}</text>"#
        )
    };
    let rules: String = [most, least].into_iter().chain(powers_of_ten).map(rule).collect();
    let (start, runs) = (y(course.input_size()), counted(runs, "run"));
    format!(
        r#"<svg viewBox="0 0 800 215" role="img" aria-label="Size over runs, on a logarithmic scale">{rules}
<path class="area" d="M{LEFT} {BOTTOM}V{start:.1}{line}H{RIGHT}V{BOTTOM}"/><path class="line" d="M{LEFT} {start:.1}{line}H{RIGHT}"/>
<text x="{LEFT}" y="208">0</text><text x="{RIGHT}" y="208" text-anchor="end">{runs}</text></svg>"#
    )
}

fn steps(course: &Course) -> String {
    let mut table = "<table><tr><th>Step<th>Runs<th>Time in tests<th>Bytes removed".to_owned();
    for step in &course.steps {
        let (name, runs, time) = (escaped(step.name), grouped(step.runs), rough_time(step.time));
        let (sign, bytes) = (if step.bytes_removed < 0 { "−" } else { "" }, grouped(step.bytes_removed.unsigned_abs()));
        table += &format!("\n<tr><td>{name}<td>{runs}<td>{time}<td>{sign}{bytes}");
    }
    table + "</table>"
}
