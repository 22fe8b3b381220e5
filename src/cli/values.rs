//! Reads the values of flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};

pub(super) use crate::backends::judge::pattern;
use crate::{Algorithm, Format, Optimization, Pass};

/// Each job is a thread and a private folder.
const MOST_JOBS: usize = 1024;
/// A year: far from where sums of times overflow.
const LONGEST_SECONDS: f64 = 365.0 * 86_400.0;

/// A parser for one of `all`, which lists them in the help and in completions.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    describe: fn(T) -> (&'static str, &'static str),
) -> impl TypedValueParser<Value = T> {
    let names = all.iter().map(move |&value| describe(value)).map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names)
        .try_map(move |name| all.iter().copied().find(|&value| describe(value).0 == name).ok_or("unknown name"))
}

pub(super) fn algorithm() -> impl TypedValueParser<Value = Algorithm> {
    one_of(Algorithm::ALL, |value| (value.name(), value.description()))
}

pub(super) fn pass() -> impl TypedValueParser<Value = Pass> {
    one_of(Pass::ALL, |value| (value.name(), value.description()))
}

pub(super) fn optimization() -> impl TypedValueParser<Value = Optimization> {
    one_of(Optimization::ALL, |value| (value.name(), value.description()))
}

pub(super) fn format() -> impl TypedValueParser<Value = Format> {
    one_of(Format::ALL, Format::name_and_description)
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MOST_JOBS);
    jobs.ok_or_else(|| format!("expected a number from 1 to {MOST_JOBS}"))
}

/// Reads `2.5`, `500ms`, `90s` or `1h30m`.
pub(super) fn duration(text: &str) -> Result<Duration, String> {
    const UNITS: [(&str, f64); 7] =
        [("", 1.0), ("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0)];
    let total = sum_of_quantities(text, &UNITS).filter(|seconds| (0.001..=LONGEST_SECONDS).contains(seconds));
    total.map(Duration::from_secs_f64).ok_or_else(|| "expected a time such as 2.5, 500ms, 90s or 1h30m".to_owned())
}

/// In bytes, or no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MemoryLimit(pub Option<u64>);

pub(super) fn memory(text: &str) -> Result<MemoryLimit, String> {
    const K: f64 = 1024.0;
    let text = text.to_ascii_lowercase();
    if text == "none" || text == "0" {
        return Ok(MemoryLimit(None));
    }
    let units = [("k", K), ("m", K * K), ("g", K * K * K), ("t", K * K * K * K)];
    let bytes =
        sum_of_quantities(text.trim_end_matches("ib").trim_end_matches('b'), &units).filter(|&bytes| bytes >= K);
    bytes
        .map(|bytes| MemoryLimit(Some(bytes as u64)))
        .ok_or_else(|| "expected a size such as 512M or 4G, or none".to_owned())
}

fn sum_of_quantities(mut text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut sum = 0.0;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        sum += number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit.trim())?.1;
        text = rest;
    }
    Some(sum)
}

#[derive(Clone, Debug)]
pub(super) struct Report {
    pub path: PathBuf,
    pub is_html: bool,
}

pub(super) fn report() -> impl TypedValueParser<Value = Report> {
    PathBufValueParser::new().try_map(|path| match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Ok(Report { path, is_html: true }),
        Some("md" | "markdown") => Ok(Report { path, is_html: false }),
        _ => Err("a report's name ends in .html or .md"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times() {
        assert_eq!(duration("2.5"), Ok(Duration::from_millis(2500)));
        assert_eq!(duration("1h30m"), Ok(Duration::from_secs(5400)));
        assert_eq!(duration("500ms"), Ok(Duration::from_millis(500)));
        for bad in ["", "0", "-1", "soon", "1x", "1e400", "NaN", "99999999999999999999h", "1..2"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn reads_sizes() {
        assert_eq!(memory("512M"), Ok(MemoryLimit(Some(512 << 20))));
        assert_eq!(memory("1.5GiB"), Ok(MemoryLimit(Some(3 << 29))));
        assert_eq!(memory("none"), Ok(MemoryLimit(None)));
        for bad in ["", "512", "G", "4 cats"] {
            assert!(memory(bad).is_err(), "{bad}");
        }
    }
}
