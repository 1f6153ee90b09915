//! Well-known binary geometries (ISO 19125), without recursion and within the limit on vertices.

use wideberth_core::Coord;

use super::collector::Collector;
use super::feature::Figures;
use super::{ReadResult, coordinates};

const CUT_OFF: &str = "its geometry is cut off";

const POINT: u32 = 1;
const LINE: u32 = 2;
const POLYGON: u32 = 3;
/// The three multiple kinds, and the collection.
const GROUPS: std::ops::RangeInclusive<u32> = 4..=7;

pub(super) fn read(bytes: &[u8], out: &mut Collector) -> ReadResult<Figures> {
    let (mut figures, mut left) = (Figures::default(), 1_u64);
    let mut reader = WkbReader { rest: bytes, is_big_endian: false, extra_numbers: 0 };
    while left > 0 {
        left -= 1;
        reader.is_big_endian = reader.take::<1>()? == [0];
        let code = reader.count()?;
        // The thousands tell whether positions have a height, a measure or both.
        reader.extra_numbers = (code as usize / 1000).div_ceil(2);
        match if code < 4000 { code % 1000 } else { code } {
            POINT => figures.add_line(reader.line(Some(1), out)?),
            LINE => figures.add_line(reader.line(None, out)?),
            POLYGON => {
                let rings = (0..reader.count()?).map(|_| reader.line(None, out));
                figures.areas.push(coordinates::of_rings(rings.collect::<ReadResult<_>>()?)?);
            }
            kind if GROUPS.contains(&kind) => left += u64::from(reader.count()?),
            kind => {
                return Err(
                    format!("the geometry type {kind}, perhaps a curve, is not read").into()
                );
            }
        }
    }
    Ok(figures)
}

struct WkbReader<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
    /// How many numbers follow each x and y.
    extra_numbers: usize,
}

impl WkbReader<'_> {
    /// The next bytes, the least significant first.
    fn take<const N: usize>(&mut self) -> ReadResult<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk().ok_or(CUT_OFF)?;
        self.rest = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn count(&mut self) -> ReadResult<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn line(&mut self, count: Option<u32>, out: &mut Collector) -> ReadResult<Vec<Coord>> {
        let count = count.map_or_else(|| self.count(), Ok)? as usize;
        let stride = 2 + self.extra_numbers;
        let bytes = self.rest.split_off(..count.saturating_mul(8 * stride)).ok_or(CUT_OFF)?;
        out.reserve_vertices(count)?;
        let number = |bytes| match self.is_big_endian {
            true => f64::from_be_bytes(bytes),
            false => f64::from_le_bytes(bytes),
        };
        let positions = bytes.as_chunks::<8>().0.chunks_exact(stride);
        out.line(positions.map(|it| Coord::new(number(it[0]), number(it[1]))).collect())
    }
}
