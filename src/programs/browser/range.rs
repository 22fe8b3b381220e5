//! The `Range` header, without which Chromium cannot seek in audio and video.

use std::ops::Range;

/// The bytes that a header asks for, if that is one stretch within a body of this length. A server may ignore any other.
pub(super) fn requested(header: &[u8], length: usize) -> Option<Range<usize>> {
    let (first, last) = str::from_utf8(header).ok()?.strip_prefix("bytes=")?.split_once('-')?;
    let range = match (first, last) {
        ("", count) => length.saturating_sub(count.parse().ok()?)..length,
        (first, "") => first.parse().ok()?..length,
        (first, last) => first.parse().ok()?..length.min(last.parse::<usize>().ok()?.saturating_add(1)),
    };
    (!range.is_empty()).then_some(range)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_cut_to_the_body() {
        let of_ten = |range: &str| requested(format!("bytes={range}").as_bytes(), 10);
        assert_eq!(["2-4", "2-", "-3", "8-99"].map(of_ten), [2..5, 2..10, 7..10, 8..10].map(Some));
        assert_eq!(["10-", "5-2", "0-1,4-5"].map(of_ten), [None, None, None]);
    }
}
