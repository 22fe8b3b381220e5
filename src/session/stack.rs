//! Where a page's exception was thrown, as a run's output tells it.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::fixed_pattern;

/// A place in a file of the case. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// The stack of the first message in `output` that matches one of `patterns` and has one.
pub(crate) fn of(output: &str, patterns: &[regex::bytes::Regex]) -> Vec<Frame> {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"^    at (?:.*\()?([^?]+?)(?:\?.*)?:([0-9]+):([0-9]+)\)?$"));
    let frame = |line: &&str| {
        let (_, [file, line, column]) = FRAME.captures(line)?.extract();
        Some(Frame { file: file.into(), line: line.parse().ok()?, column: column.parse().ok()? })
    };
    let lines: Vec<&str> = output.lines().collect();
    let matching = (0..lines.len()).filter(|&at| patterns.iter().any(|pattern| pattern.is_match(lines[at].as_bytes())));
    let mut stacks = matching.map(|at| lines[at + 1..].iter().map_while(frame).collect::<Vec<_>>());
    stacks.find(|stack| !stack.is_empty()).unwrap_or_default()
}
