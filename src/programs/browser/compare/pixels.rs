//! Pictures of a page.

use std::io;

use serde_json::json;

use crate::programs::browser::process::Stop;
use crate::programs::browser::tab::{Tab, World};

/// Gives the left, top, width and height of an element within the document, cut to a size that a picture can have.
const AREA: &str = r#"(selector => {
    const box = document.querySelector(selector)?.getBoundingClientRect();
    if (!box?.width || !box.height) return "null";
    const area = [box.left + scrollX, box.top + scrollY, Math.min(box.width, 4000), Math.min(box.height, 4000)];
    return JSON.stringify(area.map((length, index) => Math.max(Math.round(length), index < 2 ? 0 : 1)));
})"#;

/// A PNG of the element that `selector` matches, or else of the viewport.
pub(in crate::programs::browser) fn photograph(tab: &mut dyn Tab, selector: Option<&str>) -> Result<Vec<u8>, Stop> {
    let mut area = None;
    if let Some(selector) = selector {
        let answer = tab.evaluate(&format!("{AREA}({})", json!(selector)), World::Isolated)?;
        let absent = |_| Stop::Refused(format!("no element that is shown matches {selector}"));
        area = Some(serde_json::from_str(&answer).map_err(absent)?);
    }
    let encoded = tab.screenshot(area)?;
    Ok(data_encoding::BASE64.decode(encoded.as_bytes()).map_err(io::Error::other)?)
}
