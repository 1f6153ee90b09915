//! How high the ground in a small void can be.

use wideberth_core::terrain::Gap;

use super::tile::Tile;

/// The most samples in a void that is bridged.
const MAX_SAMPLES: usize = 64;
/// The farthest that its middle may be from its rim, in metres.
const MAX_REACH_M: f64 = 100.0;

/// The highest of the rim of the void at `start`, and a slope of 45° from there to its middle. NaN
/// if the void is too large, or reaches the tile's edge.
#[cold]
pub(super) fn upper_bound_m(
    tile: &Tile,
    start: [usize; 2],
    mut sample: impl FnMut([usize; 2]) -> Result<f64, Gap>,
) -> Result<f64, Gap> {
    let (mut void, mut rim_m, mut filled) = (vec![start], f64::MIN, 0);
    while let Some(&[column, row]) = void.get(filled) {
        let is_inner =
            (1..tile.size[0] - 1).contains(&column) && (1..tile.size[1] - 1).contains(&row);
        if !is_inner || void.len() > MAX_SAMPLES {
            return Ok(f64::NAN);
        }
        for at in (0..9).map(|step| [column + step % 3 - 1, row + step / 3 - 1]) {
            match sample(at)? {
                height_m if !height_m.is_nan() => rim_m = rim_m.max(height_m),
                _ if void.contains(&at) => {}
                _ => void.push(at),
            }
        }
        filled += 1;
    }
    let extent = |axis: usize| {
        let indices = || void.iter().map(|at| at[axis]);
        indices().max().unwrap_or_default() - indices().min().unwrap_or_default()
    };
    let reach_m = (extent(0).min(extent(1)) + 2) as f64 / 2.0 * tile.spacing_m();
    Ok(if reach_m <= MAX_REACH_M { rim_m + reach_m } else { f64::NAN })
}
