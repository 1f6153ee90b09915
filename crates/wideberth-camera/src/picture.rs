//! One frame, stored as video stores it, so that decoded frames need no conversion.

use crate::Rect;

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// A frame in planar BT.601 Y′CbCr, with colour at half resolution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    height: usize,
    pub(crate) bytes: Vec<u8>,
}

/// One of a picture's three planes.
#[derive(Clone, Copy)]
pub(crate) struct Channel<'a> {
    pub bytes: &'a [u8],
    pub width: usize,
    /// The plane's samples per pixel of the picture.
    pub density: f64,
}

impl Picture {
    pub(crate) fn blank(width: usize, height: usize) -> Self {
        let bytes = vec![0; width * height + 2 * width.div_ceil(2) * height.div_ceil(2)];
        Self { width, height, bytes }
    }

    /// The picture with these pixels, row by row.
    ///
    /// # Panics
    /// If there are no pixels, or they do not fill whole rows.
    pub fn from_rgb(width: usize, pixels: &[Rgb]) -> Self {
        assert!(!pixels.is_empty() && pixels.len().is_multiple_of(width));
        let mut picture = Self::blank(width, pixels.len() / width);
        let (luma, chroma) = picture.bytes.split_at_mut(pixels.len());
        fill_luma(luma, pixels);
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        let half = width.div_ceil(2);
        let chroma_rows = blue.chunks_exact_mut(half).zip(red.chunks_exact_mut(half));
        for (rows, (blue, red)) in pixels.chunks(2 * width).zip(chroma_rows) {
            fill_chroma(blue, red, &rows[..width], &rows[rows.len() - width..]);
        }
        picture
    }

    /// The pixels, row by row.
    pub fn to_rgb(&self) -> Vec<Rgb> {
        let [luma, blue, red] = self.channels();
        let pixel = |x: usize, y: usize| {
            let grey = 298 * (i32::from(luma.bytes[y * self.width + x]) - 16) + 128;
            let [blue, red] =
                [blue, red].map(|plane| i32::from(plane.bytes[y / 2 * plane.width + x / 2]) - 128);
            [409 * red, -100 * blue - 208 * red, 516 * blue]
                .map(|tint| ((grey + tint) >> 8).clamp(0, 255) as u8)
        };
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| pixel(x, y))).collect()
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The whole picture as a box.
    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f64, self.height as f64)
    }

    /// Paints the part of `rect` that lies in the picture.
    pub fn fill(&mut self, rect: Rect, colour: Rgb) {
        let Some(rect) = rect.intersection(self.bounds()) else { return };
        let (from, to) = (rect.corner(), rect.corner() + rect.size);
        let [left, top, right, bottom] = [from.x, from.y, to.x, to.y].map(|at| at.round() as usize);
        let (half, [blue, red]) = (self.width.div_ceil(2), to_chroma(colour));
        let (luma, chroma) = self.bytes.split_at_mut(self.width * self.height);
        let (blues, reds) = chroma.split_at_mut(chroma.len() / 2);
        for y in top..bottom {
            luma[y * self.width..][left..right].fill(to_luma(colour));
            blues[y / 2 * half..][left / 2..right.div_ceil(2)].fill(blue);
            reds[y / 2 * half..][left / 2..right.div_ceil(2)].fill(red);
        }
    }

    /// Draws a line of `thickness` round the outside of `rect`.
    pub fn outline(&mut self, rect: Rect, thickness: f64, colour: Rgb) {
        let (corner, size) = (rect.corner(), rect.size);
        for y in [corner.y - thickness, corner.y + size.y] {
            let long = size.x + 2.0 * thickness;
            self.fill(Rect::new(corner.x - thickness, y, long, thickness), colour);
        }
        for x in [corner.x - thickness, corner.x + size.x] {
            self.fill(Rect::new(x, corner.y, thickness, size.y), colour);
        }
    }

    pub(crate) fn channels(&self) -> [Channel<'_>; 3] {
        let (luma, chroma) = self.bytes.split_at(self.width * self.height);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        let colour = |bytes| Channel { bytes, width: self.width.div_ceil(2), density: 0.5 };
        [Channel { bytes: luma, width: self.width, density: 1.0 }, colour(blue), colour(red)]
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn fill_luma(luma: &mut [u8], pixels: &[Rgb]) {
    for (luma, &pixel) in luma.iter_mut().zip(pixels) {
        *luma = to_luma(pixel);
    }
}

/// Takes each sample from a diagonal of its 2 by 2 block.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn fill_chroma(blue: &mut [u8], red: &mut [u8], top: &[Rgb], bottom: &[Rgb]) {
    // At an odd width, the last sample has no block.
    [blue[blue.len() - 1], red[red.len() - 1]] = to_chroma(top[top.len() - 1]);
    let blocks = top.as_chunks::<2>().0.iter().zip(bottom.as_chunks::<2>().0);
    for (([a, _], [_, b]), (blue, red)) in blocks.zip(blue.iter_mut().zip(red)) {
        [*blue, *red] = to_chroma([a[0].midpoint(b[0]), a[1].midpoint(b[1]), a[2].midpoint(b[2])]);
    }
}

#[inline]
fn to_luma(pixel: Rgb) -> u8 {
    let [red, green, blue] = [u16::from(pixel[0]), u16::from(pixel[1]), u16::from(pixel[2])];
    ((66 * red + 129 * green + 25 * blue + 128) >> 8) as u8 + 16
}

#[inline]
fn to_chroma(pixel: Rgb) -> [u8; 2] {
    let [red, green, blue] = [i16::from(pixel[0]), i16::from(pixel[1]), i16::from(pixel[2])];
    let byte = |tint: i16| (((tint + 128) >> 8) + 128) as u8;
    [byte(112 * blue - 38 * red - 74 * green), byte(112 * red - 94 * green - 18 * blue)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_survive_the_round_trip_at_odd_sizes() {
        for colour in [[0, 0, 0], [255, 255, 255], [255, 0, 0], [10, 200, 90]] {
            let pixels = Picture::from_rgb(3, &[colour; 15]).to_rgb();
            assert_eq!(pixels.len(), 15);
            for pixel in pixels {
                assert!((0..3).all(|part| pixel[part].abs_diff(colour[part]) <= 2), "{pixel:?}");
            }
        }
    }

    #[test]
    fn drawing_is_clipped_to_the_picture() {
        let mut picture = Picture::from_rgb(5, &[[0; 3]; 25]);
        picture.outline(Rect::new(-9.0, 3.0, 99.0, 99.0), 1.0, [255; 3]);
        let lit: Vec<_> = (0..25).filter(|&index| picture.to_rgb()[index] == [255; 3]).collect();
        assert_eq!(lit, [10, 11, 12, 13, 14]);
    }
}
