//! What the result looks like in a browser, as a part of the HTML report.

use super::html::escaped;
use crate::backends::backend::Picture;

pub(super) fn section(pictures: &[Picture]) -> String {
    if pictures.is_empty() {
        return String::new();
    }
    let figure = |picture: &Picture| {
        let (caption, data) = (escaped(&picture.caption), data_encoding::BASE64.encode(&picture.png));
        format!(
            r#"<figure><figcaption>{caption}</figcaption><img alt="{caption}" src="data:image/png;base64,{data}"></figure>"#
        )
    };
    let figures: String = pictures.iter().map(figure).collect();
    format!(r#"<section id="pictures"><h2>How it looks</h2><div class="pictures">{figures}</div></section>"#)
}
