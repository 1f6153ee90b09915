//! SRTM `.hgt`: a square of big-endian 16-bit metres, north row first, placed by its name.

use std::io::{self, SeekFrom};

use wideberth_core::{LatLon, Point};

use super::bytes::{ReadSeek, TileBytes};
use super::projection::Projection;
use super::supply::DegreeSquare;
use super::tile::{Encoding, Tile, TileId, height_or_void};

const BLOCK: usize = 128;

pub(super) fn open(name: &str, source: TileBytes, bytes: u64) -> Result<Tile, String> {
    // The last two parts of the name: a file in a zip may lean on the archive's.
    let parts = if matches!(source, TileBytes::Member(..)) { 2 } else { 1 };
    let corner = name.rsplit(['/', '\\']).take(parts).find_map(south_west).ok_or(
        "an .hgt file is placed by its name, and this one names no place\n\
         hint: give it back its name, such as N47E015.hgt",
    )?;
    let side = (bytes / 2).isqrt();
    if side < 2 || side * side * 2 != bytes {
        return Err(format!("{bytes} bytes are not a square of samples; it may be cut off"));
    }
    let step = 1.0 / (side - 1) as f64;
    Ok(Tile {
        id: TileId::next(),
        name: name.into(),
        source,
        encoding: Encoding::Hgt,
        projection: Projection::Geographic,
        origin: Point::new(corner.lon, corner.lat + 1.0),
        step: Point::new(step, -step),
        size: [side as usize; 2],
        block: [BLOCK; 2],
    })
}

/// The corner that a part of `name` such as `N47E015` gives.
fn south_west(name: &str) -> Option<LatLon> {
    name.to_ascii_uppercase().as_bytes().windows(7).find_map(|part| {
        let degrees = |text: &[u8], [plus, minus]: [u8; 2]| {
            let value = f64::from(str::from_utf8(&text[1..]).ok()?.parse::<u8>().ok()?);
            (text[0] == plus).then_some(value).or((text[0] == minus).then_some(-value))
        };
        let corner = LatLon::new(degrees(&part[..3], *b"NS")?, degrees(&part[3..], *b"EW")?);
        ((-90.0..90.0).contains(&corner.lat) && corner.lon.abs() <= 180.0).then_some(corner)
    })
}

/// The name of the tile that covers `at`.
pub(super) fn name_of(at: LatLon) -> String {
    let [south, west] = DegreeSquare::containing(at).edge_names();
    format!("{south}{west}.hgt")
}

/// The samples, row by row, of the block of `size` that begins at `first`.
pub(super) fn read_block(
    stream: &mut dyn ReadSeek,
    side: usize,
    first: [usize; 2],
    size: [usize; 2],
) -> io::Result<Vec<f32>> {
    let mut bytes = vec![0; 2 * size[0] * size[1]];
    for (row, line) in (first[1]..).zip(bytes.chunks_mut(2 * size[0])) {
        stream.seek(SeekFrom::Start(2 * (row * side + first[0]) as u64))?;
        stream.read_exact(line)?;
    }
    let samples = bytes.as_chunks().0.iter();
    Ok(samples.map(|pair| height_or_void(i16::from_be_bytes(*pair).into())).collect())
}
