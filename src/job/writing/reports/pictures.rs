//! What a case looks like in a browser or as a renderer draws it, as a part of the HTML report.

use std::io;

use super::html::escaped;
use crate::Case;
use crate::job::run::Work;
use crate::judge::Picture;
use crate::judge::differences::pictures;
use crate::session::Variant;

/// Pictures that are this many times as wide as high stand one below the other, at their full size.
const FLAT: u32 = 4;

/// How `case` looks in each program of the test, and their difference if there are two.
pub(super) fn of(work: &Work<'_>, case: &Case, variant: &Variant) -> io::Result<Vec<Picture>> {
    let [ours, theirs] = work.judge.pictures(case, variant, &work.job.cancel)?;
    let theirs = theirs.map(|it| Picture { caption: format!("The reference: {}", it.caption), ..it });
    let mut pictures: Vec<Picture> = ours.into_iter().chain(theirs).collect();
    if let [ours, theirs] = &pictures[..] {
        let png = pictures::difference_picture(&ours.png, &theirs.png)?;
        pictures.push(Picture { caption: "Their difference, in red".to_owned(), png });
    }
    Ok(pictures)
}

pub(super) fn section(heading: &str, pictures: &[Picture]) -> String {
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
    let class = if pictures.iter().all(|picture| is_flat(&picture.png)) { "flat pictures" } else { "pictures" };
    format!(r#"<section><h2>{heading}</h2><div class="{class}">{figures}</div></section>"#)
}

/// A PNG has its width at byte 16, and its height after that.
fn is_flat(png: &[u8]) -> bool {
    let number = |at: usize| png.get(at..).and_then(<[u8]>::first_chunk).copied().map_or(0, u32::from_be_bytes);
    number(16) / FLAT >= number(20)
}
