//! The terrain resampled on a square grid in a plane, tile by tile as a search reaches it.

use foldhash::{HashMap, HashMapExt};
use wideberth_core::terrain::Terrain;
use wideberth_core::{Gnomonic, Point};

use crate::flight::passage::Spot;

/// The cells along a tile's side. It repeats its neighbours' first samples, so a cell is in one tile.
const CELLS: i64 = 8;
const SIDE: usize = CELLS as usize + 1;

pub struct Raster<'a> {
    terrain: &'a dyn Terrain,
    projection: Gnomonic,
    pub pitch_m: f64,
    places: HashMap<[i64; 2], usize>,
    tiles: Vec<[f32; SIDE * SIDE]>,
    /// The tile that was read last, and its place.
    last: ([i64; 2], usize),
}

impl<'a> Raster<'a> {
    pub fn new(terrain: &'a dyn Terrain, projection: Gnomonic, pitch_m: f64) -> Self {
        let last = ([i64::MAX; 2], 0);
        Self { terrain, projection, pitch_m, places: HashMap::new(), tiles: Vec::new(), last }
    }

    /// The ground at `point`. Its altitude is NaN where the terrain is not known.
    #[inline]
    pub fn spot(&mut self, point: Point) -> Spot {
        let per_m = 1.0 / self.pitch_m;
        // Far from zero, truncating is rounding down, and much quicker.
        let Point { x, y } = point * per_m + Point::new(1.0, 1.0) * (CELLS << 24) as f64;
        let [column, row] = [x as i64, y as i64];
        let key = [column / CELLS, row / CELLS];
        if key != self.last.0 {
            self.last = (key, self.place_of(key));
        }
        let (tile, first) =
            (&self.tiles[self.last.1], (row % CELLS) as usize * SIDE + (column % CELLS) as usize);
        let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|corner| f64::from(tile[first + corner]));
        let (east, north) = (x - column as f64, y - row as f64);
        let (south_m, north_m) = (a + (b - a) * east, c + (d - c) * east);
        let eastward_m = (b - a) + (d - c - b + a) * north;
        let slope = (eastward_m.abs() + (north_m - south_m).abs()) * per_m;
        Spot { amsl_m: south_m + (north_m - south_m) * north, slope, doubt_m: 0.0 }
    }

    fn place_of(&mut self, key: [i64; 2]) -> usize {
        *self.places.entry(key).or_insert_with(|| {
            let [west, south] = key.map(|tile| (tile - (1 << 24)) * CELLS);
            let places: [_; SIDE * SIDE] = std::array::from_fn(|index| {
                let [column, row] = [west + (index % SIDE) as i64, south + (index / SIDE) as i64];
                self.projection
                    .unproject(Point::new(column as f64, row as f64) * self.pitch_m)
                    .lat_lon()
            });
            let heights_m = self.terrain.heights(&places);
            self.tiles.push(std::array::from_fn(|index| heights_m[index] as f32));
            self.tiles.len() - 1
        })
    }
}
