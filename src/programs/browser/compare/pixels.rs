//! Pictures of a page, and the pixels in which two of them differ.

use std::io::{self, Cursor};

use serde_json::json;

use super::Difference;
use crate::programs::browser::process::Stop;
use crate::programs::browser::tab::{Tab, World};

/// Two colours are alike if no channel differs by more, out of 255.
const TOLERANCE: u8 = 48;
/// Browsers smooth the edges of letters differently, which leaves fewer unlike pixels than this in a word.
const FEWEST_PIXELS: usize = 64;
const WHITE: [u8; 3] = [255; 3];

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

#[derive(Clone, Debug)]
pub(super) struct Image {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    /// Reads a screenshot, which is RGB or RGBA.
    pub fn decode(png: &[u8]) -> io::Result<Self> {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut bytes)?;
        let pixels = bytes.chunks(frame.color_type.samples()).filter_map(|it| it.first_chunk().copied()).collect();
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
    }

    /// Beyond its edges an image is white, as a page is.
    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels.get(y * self.width + x).copied().filter(|_| x < self.width).unwrap_or(WHITE)
    }

    /// Whether the colour lies among those at a point and next to it, as that of an edge does that has moved a little.
    fn has_near(&self, colour: [u8; 3], x: usize, y: usize) -> bool {
        (0..3).all(|channel| {
            let around = || {
                let rows = y.saturating_sub(1)..=y + 1;
                rows.flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| self.at(x, y)[channel]))
            };
            around().any(|near| near <= colour[channel].saturating_add(TOLERANCE))
                && around().any(|near| near >= colour[channel].saturating_sub(TOLERANCE))
        })
    }
}

/// The width of the area that holds both images, and row by row whether they are unlike there.
fn unlike(ours: &Image, theirs: &Image) -> (usize, Vec<bool>) {
    let (width, height) = (ours.width.max(theirs.width), ours.height.max(theirs.height));
    let is_unlike = |index: usize| {
        let (x, y) = (index % width, index / width);
        let (our_colour, their_colour) = (ours.at(x, y), theirs.at(x, y));
        our_colour != their_colour && !(theirs.has_near(our_colour, x, y) && ours.has_near(their_colour, x, y))
    };
    (width, (0..width * height).map(is_unlike).collect())
}

pub(super) fn between(ours: &Image, theirs: &Image) -> Option<Difference> {
    let count = unlike(ours, theirs).1.into_iter().filter(|&is_unlike| is_unlike).count();
    (count >= FEWEST_PIXELS).then(|| Difference {
        kind: "the element has other pixels".to_owned(),
        gap: Some(count as f64),
        detail: format!("{count} pixels differ"),
    })
}

/// A PNG that shows the first of two faintly, and in red where the second differs.
pub(crate) fn difference_picture(ours: &[u8], theirs: &[u8]) -> io::Result<Vec<u8>> {
    let (ours, theirs) = (Image::decode(ours)?, Image::decode(theirs)?);
    let (width, marks) = unlike(&ours, &theirs);
    let faint = |index: usize| ours.at(index % width, index / width).map(|channel| 192 + channel / 4);
    let colour = |(index, &is_unlike): (usize, &bool)| if is_unlike { [220, 0, 0] } else { faint(index) };
    encoded(width, &marks.iter().enumerate().map(colour).collect::<Vec<_>>())
}

/// A PNG without the white below its content, which is most of the picture of a small page.
pub(in crate::programs::browser) fn trimmed(png: &[u8]) -> io::Result<Vec<u8>> {
    const MARGIN: usize = 16;
    let Image { width, height, pixels } = Image::decode(png)?;
    let rows = pixels.iter().rposition(|&pixel| pixel != WHITE).map_or(0, |last| last / width + 1);
    encoded(width, &pixels[..(width * height.min(rows + MARGIN)).min(pixels.len())])
}

fn encoded(width: usize, pixels: &[[u8; 3]]) -> io::Result<Vec<u8>> {
    let mut picture = Vec::new();
    let mut encoder = png::Encoder::new(&mut picture, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    Ok(picture)
}
