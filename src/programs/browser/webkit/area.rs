//! A picture of an area of the document. WebKit pictures only the viewport, so the page is scrolled across the area.

use std::io;

use serde_json::json;

use super::WebKit;
use crate::judge::differences::pictures::{self, Image};
use crate::programs::browser::process::Stop;
use crate::programs::browser::tab::Tab;

/// Scrolls to a point if one is given, and gives the left, top, width and height of what is shown.
///
/// A picture is of the last frame that was drawn, so the answer waits for frames that show the new place.
/// The timer is for a page that has replaced `requestAnimationFrame`.
const SCROLL: &str = r#"return (async (left, top) => {
    if (left !== undefined) {
        scrollTo({left, top, behavior: "instant"});
        for (let frame = 0; frame < 3; frame++) await new Promise(done => {
            requestAnimationFrame(done);
            setTimeout(done, 500);
        });
    }
    return [scrollX, scrollY, innerWidth, innerHeight].map(length => Math.max(0, Math.round(length)));
})(...arguments)"#;
/// In pixels. Each picture overlaps the one before by this much, and so covers its scroll bars.
const OVERLAP: usize = 32;

/// A PNG of `area`, which is its left, top, width and height.
pub(super) fn picture(webkit: &mut WebKit, area: [usize; 4]) -> Result<Vec<u8>, Stop> {
    let shown = scroll(webkit, &[])?;
    // An area that is in view already is pictured as it is, with fixed elements where the other browsers have them.
    let stops = |axis: usize| -> Vec<usize> {
        let (start, end) = (area[axis], area[axis] + area[axis + 2]);
        if start >= shown[axis] && end <= shown[axis] + shown[axis + 2] {
            return vec![shown[axis]];
        }
        (start..end).step_by(shown[axis + 2].saturating_sub(OVERLAP).max(OVERLAP)).collect()
    };
    let mut parts = Vec::new();
    for top in stops(1) {
        for left in stops(0) {
            let [left, top, ..] = scroll(webkit, &[left, top])?;
            let png = data_encoding::BASE64.decode(webkit.screenshot(None)?.as_bytes()).map_err(io::Error::other)?;
            parts.push(([left, top], Image::decode(&png)?));
        }
    }
    scroll(webkit, &shown[..2])?;
    Ok(pictures::joined(area, &parts)?)
}

fn scroll(webkit: &mut WebKit, point: &[usize]) -> Result<[usize; 4], Stop> {
    Ok(serde_json::from_value(webkit.execute(SCROLL, json!(point))?).map_err(io::Error::other)?)
}
