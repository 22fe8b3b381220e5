//! Reads times and sizes.

use std::time::Duration;

/// A year: far from where sums of times overflow.
const LONGEST_SECONDS: f64 = 365.0 * 86_400.0;

/// Reads `2.5`, `500ms`, `90s` or `1h30m`.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    const UNITS: [(&str, f64); 7] =
        [("", 1.0), ("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0)];
    let total = sum_of_quantities(text, &UNITS).filter(|seconds| (0.001..=LONGEST_SECONDS).contains(seconds));
    total.map(Duration::from_secs_f64).ok_or_else(|| "expected a time such as 2.5, 500ms, 90s or 1h30m".to_owned())
}

/// Reads `512M` or `4G` as bytes, and `none` as `u64::MAX`.
pub(crate) fn memory(text: &str) -> Result<u64, String> {
    const K: f64 = 1024.0;
    let text = text.to_ascii_lowercase();
    if text == "none" || text == "0" {
        return Ok(u64::MAX);
    }
    let units = [("k", K), ("m", K * K), ("g", K * K * K), ("t", K * K * K * K)];
    let bytes =
        sum_of_quantities(text.trim_end_matches("ib").trim_end_matches('b'), &units).filter(|&bytes| bytes >= K);
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "expected a size such as 512M or 4G, or none".to_owned())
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
        assert_eq!(memory("512M"), Ok(512 << 20));
        assert_eq!(memory("1.5GiB"), Ok(3 << 29));
        assert_eq!(memory("none"), Ok(u64::MAX));
        for bad in ["", "512", "G", "4 cats"] {
            assert!(memory(bad).is_err(), "{bad}");
        }
    }
}
