//! Numbers and other people's text, made fit to read.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

/// Spells out every character that could steer a terminal or reorder a line. Line breaks and tabs stay.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\r' if characters.peek() == Some(&'\n') => {}
            '\n' | '\t' => shown.push(c),
            _ if c.is_ascii_control() => drop(write!(shown, "\\x{:02x}", u32::from(c))),
            _ if is_steering(c) => shown.extend(c.escape_unicode()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The same on one line.
pub(crate) fn visible_line(text: &str) -> String {
    visible(text).replace('\n', "\\n").replace('\t', " ")
}

pub(crate) fn is_steering(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

/// `1,234,567`
pub(crate) fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `1 run`, `1,200 runs`
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `812 B`, `31.2 kB`
pub(crate) fn rough_size(bytes: usize) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub(crate) fn rough_time(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{} ms", time.as_millis()),
        1..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Rounded down, so that nothing reads as all removed.
pub(crate) fn share_removed(before: usize, after: usize) -> String {
    let permille = before.saturating_sub(after) as u64 * 1000 / before.max(1) as u64;
    format!("{}.{}% removed", permille / 10, permille % 10)
}

/// The first few paths, and how many more there are.
pub(crate) fn listed(items: &[PathBuf]) -> String {
    const MOST: usize = 5;
    let first = items.iter().take(MOST).map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
    if items.len() > MOST { format!("{first} and {} more", items.len() - MOST) } else { first }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_what_steers_a_terminal() {
        assert_eq!(visible("a\x1b[2J\u{9b}b\r\n\tc\r\u{202e}é"), "a\\x1b[2J\\u{9b}b\n\tc\\x0d\\u{202e}é");
    }

    #[test]
    fn writes_numbers() {
        assert_eq!(counted(1_002_003, "run"), "1,002,003 runs");
        assert_eq!(rough_size(999_999), "1.0 MB");
        assert_eq!(rough_time(Duration::from_secs(3725)), "1 h 2 min");
        assert_eq!(share_removed(1_000_000, 9), "99.9% removed");
        assert_eq!(share_removed(10, 12), "0.0% removed");
    }
}
