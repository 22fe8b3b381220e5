//! Draws the best size after each run, with both axes logarithmic.

const COLOURS: [&str; 5] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#666666"];
const LEFT: f64 = 70.0;
const BOTTOM: f64 = 280.0;
/// Pixels for a factor of ten.
const ACROSS: f64 = 140.0;
const UP: f64 = 120.0;

/// Each trace has a name and the size after each run, from 100 to about 10,000 bytes.
pub fn svg(traces: &[(&str, Vec<usize>)]) -> String {
    let x = |run: usize| LEFT + ACROSS * (run as f64).log10();
    let y = |size: usize| BOTTOM - UP * (size as f64 / 100.0).log10();
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 330" font-family="sans-serif" font-size="13">"#
            .to_owned(),
    ];
    parts.push(r#"<rect width="720" height="330" fill="white"/>"#.to_owned());
    for run in [1, 10, 100, 1000] {
        parts.push(format!(
            r##"<path d="M{0} 20V{BOTTOM}" stroke="#ddd"/><text x="{0}" y="298" text-anchor="middle">{run}</text>"##,
            x(run)
        ));
    }
    for size in [100, 1000, 10_000] {
        parts.push(format!(
            r##"<path d="M{LEFT} {0}H580" stroke="#ddd"/><text x="62" y="{0}" dy="4" text-anchor="end">{size}</text>"##,
            y(size)
        ));
    }
    parts.push(r#"<text x="325" y="320" text-anchor="middle">Runs</text><text x="8" y="16">Bytes</text>"#.to_owned());
    for (row, ((name, sizes), colour)) in (0..).zip(traces.iter().zip(COLOURS)) {
        let is_corner = |&run: &usize| run == 1 || run == sizes.len() || sizes[run - 1] != sizes[run - 2];
        let steps: String =
            (1..=sizes.len()).filter(is_corner).map(|run| format!("H{:.1}V{:.1}", x(run), y(sizes[run - 1]))).collect();
        parts.push(format!(
            r#"<path d="M{LEFT} {:.1}{steps}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
            y(sizes[0])
        ));
        parts.push(format!(r#"<text x="600" y="{}" fill="{colour}" font-weight="bold">{name}</text>"#, 50 + 22 * row));
    }
    parts.join("\n") + "\n</svg>\n"
}
