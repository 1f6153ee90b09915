//! The records of a `.shp`, as the ESRI Shapefile Technical Description (1998) lays them out.
//! Heights and measures follow all of a record's positions, and are not read.

use std::io::{self, Read, Take};

use wideberth_core::{Coord, polygon};

use crate::zones::collector::Collector;
use crate::zones::feature::Figures;
use crate::zones::{ReadResult, coordinates};

const HEADER_BYTES: usize = 100;
const BOX_BYTES: usize = 32;
const MALFORMED: &str = "its shape is damaged";

/// The content of one record after another.
pub(super) struct ShapeRecords<R> {
    source: Take<R>,
    content: Vec<u8>,
}

impl<R: Read> ShapeRecords<R> {
    pub fn new(mut source: R) -> io::Result<Self> {
        let mut header = [0; HEADER_BYTES];
        source.read_exact(&mut header)?;
        let rest = length_at(&header, 6).saturating_sub(HEADER_BYTES as u64);
        Ok(Self { source: source.take(rest), content: Vec::new() })
    }

    pub fn next_record(&mut self) -> io::Result<Option<&[u8]>> {
        if self.source.limit() == 0 {
            return Ok(None);
        }
        let mut header = [0; 8];
        self.source.read_exact(&mut header)?;
        let mut record = self.source.by_ref().take(length_at(&header, 1));
        self.content.clear();
        record.read_to_end(&mut self.content)?;
        match record.limit() {
            0 => Ok(Some(&self.content)),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

/// The length in bytes that the number at `index` of `header` gives, in words of two.
fn length_at(header: &[u8], index: usize) -> u64 {
    2 * u64::from(u32::from_be_bytes(header.as_chunks().0[index]))
}

/// The shapes in the `content` of a record.
pub(super) fn figures(content: &[u8], out: &mut Collector) -> ReadResult<Figures> {
    let (mut figures, mut shape) = (Figures::default(), ShapeReader(content));
    // The tens tell whether it has heights or measures.
    match shape.count()? {
        0 => {}
        1 | 11 | 21 => figures.add_line(shape.line(1, out)?),
        8 | 18 | 28 => {
            shape.take(BOX_BYTES)?;
            for _ in 0..shape.count()? {
                figures.add_line(shape.line(1, out)?);
            }
        }
        3 | 13 | 23 => {
            for length in shape.part_lengths()? {
                figures.add_line(shape.line(length, out)?);
            }
        }
        5 | 15 | 25 => {
            // A hole goes to the shell before it. If it lies outside that, it becomes an area later.
            let mut polygons: Vec<Vec<Vec<Coord>>> = Vec::new();
            for length in shape.part_lengths()? {
                let ring = shape.positions(length, out)?;
                match polygons.last_mut() {
                    Some(rings) if is_hole(&ring) => rings.push(out.line(ring)?),
                    _ => polygons.push(vec![out.line(ring)?]),
                }
            }
            figures.areas =
                polygons.into_iter().map(coordinates::of_rings).collect::<ReadResult<_>>()?;
        }
        31 => return Err("a multipatch is not read".into()),
        _ => return Err(MALFORMED.into()),
    }
    Ok(figures)
}

/// Shells run clockwise, and holes the other way.
fn is_hole(ring: &[Coord]) -> bool {
    polygon::signed_area(&Vec::from_iter(ring.iter().map(|at| at.point()))) > 0.0
}

/// What is left of a record.
struct ShapeReader<'a>(&'a [u8]);

impl<'a> ShapeReader<'a> {
    fn take(&mut self, bytes: usize) -> ReadResult<&'a [u8]> {
        Ok(self.0.split_off(..bytes).ok_or(MALFORMED)?)
    }

    fn count(&mut self) -> ReadResult<usize> {
        Ok(u32::from_le_bytes(self.take(4)?.as_chunks().0[0]) as usize)
    }

    /// How many positions each part of a line or a polygon has.
    fn part_lengths(&mut self) -> ReadResult<Vec<usize>> {
        self.take(BOX_BYTES)?;
        let (parts, positions) = (self.count()?, self.count()?);
        let mut bounds = (0..parts).map(|_| self.count()).collect::<ReadResult<Vec<_>>>()?;
        bounds.push(positions);
        if bounds[0] != 0 || !bounds.is_sorted() {
            return Err(MALFORMED.into());
        }
        Ok(bounds.array_windows().map(|[start, end]| end - start).collect())
    }

    fn line(&mut self, count: usize, out: &mut Collector) -> ReadResult<Vec<Coord>> {
        self.positions(count, out).and_then(|positions| out.line(positions))
    }

    /// The next positions, in the file's own system.
    fn positions(&mut self, count: usize, out: &mut Collector) -> ReadResult<Vec<Coord>> {
        let (numbers, _) = self.take(count.saturating_mul(16))?.as_chunks();
        out.reserve_vertices(count)?;
        let position =
            |&[x, y]: &[[u8; 8]; 2]| Coord::new(f64::from_le_bytes(x), f64::from_le_bytes(y));
        Ok(numbers.as_chunks().0.iter().map(position).collect())
    }
}
