//! The pixels in which two pictures differ.

use std::collections::BTreeMap;
use std::io::{self, Cursor};

use super::{Difference, Weight};

/// Two colours are alike if no channel differs by more, out of 255.
const TOLERANCE: u8 = 48;
/// Renderers smooth the edges of letters differently, which leaves fewer unlike pixels than this in a word.
const FEWEST_PIXELS: usize = 64;
/// In pixels. Letters may reach this far out of their line's box.
const MARGIN_OF_TEXT: usize = 2;
/// One renderer may draw the same letters with this many times the ink of another, and a few dark pixels more.
const MOST_RATIO_OF_INK: f64 = 1.6;
const STRAY_INK: f64 = 8.0 * 255.0;
/// This many pixels show a difference as well as any more would.
const ENOUGH_PIXELS: usize = 256;
/// A larger picture is not decoded.
const MOST_BYTES: usize = 256 << 20;
/// What a picture that a program has written is called in the kind of a difference.
pub(crate) const WRITTEN: &str = "the picture";
const WHITE: Colour = [255; 3];

type Colour = [u8; 3];

#[derive(Clone, Debug)]
pub(crate) struct Image {
    width: usize,
    height: usize,
    pixels: Vec<Colour>,
}

impl Image {
    /// Reads a PNG as it looks on white.
    pub fn decode(png: &[u8]) -> io::Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let size = reader.output_buffer_size().filter(|&size| size <= MOST_BYTES);
        let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("the picture is too large"))?];
        let frame = reader.next_frame(&mut bytes)?;
        let on_white = |pixel: &[u8]| {
            let (colour, alpha) = match *pixel {
                [grey, alpha] => ([grey; 3], alpha),
                [red, green, blue, alpha] => ([red, green, blue], alpha),
                _ => (WHITE, 0),
            };
            colour.map(|channel| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8)
        };
        let pixels = bytes[..frame.buffer_size()].chunks(frame.color_type.samples()).map(on_white).collect();
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
    }

    /// Beyond its edges an image is white, as a page is.
    fn at(&self, x: usize, y: usize) -> Colour {
        self.pixels.get(y * self.width + x).copied().filter(|_| x < self.width).unwrap_or(WHITE)
    }

    /// A copy that has the other picture's pixels wherever a line of text only has its letters smoothed otherwise.
    ///
    /// A line is its left, top, width and height. It is compared in cells, by how much ink of each colour they hold.
    pub fn with_smoothing_of(&self, other: &Self, lines: &[[usize; 4]]) -> Self {
        let mut copy = self.clone();
        for &[left, top, width, height] in lines {
            let rows = top.saturating_sub(MARGIN_OF_TEXT)..(top + height + MARGIN_OF_TEXT).min(self.height);
            let columns =
                Vec::from_iter(left.saturating_sub(MARGIN_OF_TEXT)..(left + width + MARGIN_OF_TEXT).min(self.width));
            for columns in columns.chunks(columns.len().div_ceil(1 + width / (2 * height.max(1))).max(1)) {
                let cell = || rows.clone().flat_map(|y| columns.iter().map(move |&x| (x, y)));
                let paper = self.at(columns[0], rows.start);
                let is_alike = |channel: usize| {
                    let ink = |image: &Self| {
                        cell().map(|(x, y)| f64::from(image.at(x, y)[channel].abs_diff(paper[channel]))).sum::<f64>()
                    };
                    let (ours, theirs) = (ink(self), ink(other));
                    ours.max(theirs) <= MOST_RATIO_OF_INK * ours.min(theirs) + STRAY_INK
                };
                if (0..3).all(is_alike) {
                    cell().for_each(|(x, y)| copy.pixels[y * self.width + x] = other.at(x, y));
                }
            }
        }
        copy
    }

    /// Whether the colour lies among those at a point and next to it, as that of an edge does that has moved a little.
    fn has_near(&self, colour: Colour, x: usize, y: usize) -> bool {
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

/// Whether two pairs of colours are the same within the tolerance.
pub(super) fn are_alike(one: [Colour; 2], other: [Colour; 2]) -> bool {
    one.as_flattened().iter().zip(other.as_flattened()).all(|(one, other)| one.abs_diff(*other) <= TOLERANCE)
}

/// The points at which the first picture has one colour and the second another.
struct Patch {
    colours: [Colour; 2],
    points: Vec<[usize; 2]>,
}

/// One difference for each pair of colours that enough pixels have, the largest first. `what` names the picture.
pub(crate) fn between(ours: &Image, theirs: &Image, what: &str) -> Vec<Difference> {
    let (width, marks) = unlike(ours, theirs);
    let points: Vec<[usize; 2]> = (0..marks.len()).filter(|&at| marks[at]).map(|at| [at % width, at / width]).collect();
    let mut by_shade: BTreeMap<[Colour; 2], Patch> = BTreeMap::new();
    for &[x, y] in &points {
        let colours = [ours.at(x, y), theirs.at(x, y)];
        let shade = colours.map(|colour| colour.map(|channel| channel / 32));
        by_shade.entry(shade).or_insert(Patch { colours, points: Vec::new() }).points.push([x, y]);
    }
    let mut shades: Vec<Patch> = by_shade.into_values().collect();
    shades.sort_by_key(|shade| std::cmp::Reverse(shade.points.len()));
    let mut patches: Vec<Patch> = Vec::new();
    for shade in shades {
        match patches.iter_mut().find(|patch| are_alike(patch.colours, shade.colours)) {
            Some(patch) => patch.points.extend(shade.points),
            None => patches.push(shade),
        }
    }
    let large = patches.iter().filter(|patch| patch.points.len() >= FEWEST_PIXELS);
    let mut found: Vec<Difference> = large.map(|patch| described(&patch.points, Some(patch.colours), what)).collect();
    // Thin strokes have many shades, and few pixels of each.
    if found.is_empty() && points.len() >= FEWEST_PIXELS {
        found.push(described(&points, None, what));
    }
    found
}

fn described(points: &[[usize; 2]], colours: Option<[Colour; 2]>, what: &str) -> Difference {
    let extent = |axis: usize| {
        let along = || points.iter().map(|point| point[axis]);
        (along().min().unwrap_or_default(), along().max().unwrap_or_default())
    };
    let ((left, right), (top, bottom), count) = (extent(0), extent(1), points.len());
    let [ours, theirs] = colours.map_or(["one colour".to_owned(), "another".to_owned()], |colours| {
        colours.map(|colour| format!("#{}", data_encoding::HEXLOWER.encode(&colour)))
    });
    Difference {
        place: format!("x {left} to {right}, y {top} to {bottom}"),
        context: format!("{colours:?}"),
        size: count as f64,
        least_size: (count / 2).min(ENOUGH_PIXELS) as f64,
        colours,
        ..Difference::new(
            Weight::Changed,
            format!("{what} has other pixels"),
            [format!("{count} pixels of {ours}"), theirs],
        )
    }
}

pub(super) fn in_size(ours: &Image, theirs: &Image) -> Option<Difference> {
    let (weight, kind) = match ours.width.abs_diff(theirs.width).max(ours.height.abs_diff(theirs.height)) {
        0 => return None,
        1 => (Weight::Slight, "the picture's size is rounded in another way"),
        _ => (Weight::Lost, "the picture has another size"),
    };
    Some(Difference::new(weight, kind, [ours, theirs].map(|image| format!("{}x{} px", image.width, image.height))))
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
pub(crate) fn trimmed(png: &[u8]) -> io::Result<Vec<u8>> {
    const MARGIN: usize = 16;
    let Image { width, height, pixels } = Image::decode(png)?;
    let rows = pixels.iter().rposition(|&pixel| pixel != WHITE).map_or(0, |last| last / width + 1);
    encoded(width, &pixels[..(width * height.min(rows + MARGIN)).min(pixels.len())])
}

/// A PNG of an area, from pictures of parts of the plane. Each has its left and top, and covers the earlier ones.
pub(crate) fn joined(area: [usize; 4], parts: &[([usize; 2], Image)]) -> io::Result<Vec<u8>> {
    let [left, top, width, height] = area;
    let colour = |index: usize| {
        let in_part = |([part_left, part_top], part): &([usize; 2], Image)| {
            let x = (left + index % width).checked_sub(*part_left).filter(|&x| x < part.width)?;
            let y = (top + index / width).checked_sub(*part_top).filter(|&y| y < part.height)?;
            Some(part.at(x, y))
        };
        parts.iter().rev().find_map(in_part).unwrap_or(WHITE)
    };
    encoded(width, &(0..width * height).map(colour).collect::<Vec<_>>())
}

pub(super) fn encoded(width: usize, pixels: &[[u8; 3]]) -> io::Result<Vec<u8>> {
    let mut picture = Vec::new();
    let mut encoder = png::Encoder::new(&mut picture, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    Ok(picture)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line of strokes, each `shift` pixels further on.
    fn strokes(shift: usize, colour: Colour) -> Image {
        let pixel = |at: usize| if at / 100 >= 4 && (at + shift).is_multiple_of(5) { colour } else { WHITE };
        Image { width: 100, height: 20, pixels: (0..2000).map(pixel).collect() }
    }

    #[test]
    fn letters_that_have_moved_are_noise_and_those_of_another_colour_are_not() {
        let black = strokes(0, [0; 3]);
        let differs =
            |ours: Image| !between(&ours.with_smoothing_of(&black, &[[0, 4, 100, 16]]), &black, "it").is_empty();
        assert!(!between(&strokes(2, [0; 3]), &black, "it").is_empty());
        assert!(!differs(strokes(2, [0; 3])) && differs(strokes(0, [255, 0, 0])) && differs(strokes(0, WHITE)));
    }
}
