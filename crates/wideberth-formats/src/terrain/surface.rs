//! Heights and bounds from a set of tiles, across their seams.

use wideberth_core::terrain::{Gap, PIECE_M, Piece, Span, Terrain, TerrainError, profile_from};
use wideberth_core::{LatLon, Point};

use super::cache::Blocks;
use super::grid::{Grid, Window};
use super::projection::Projection;
use super::{Tiles, hgt};

/// Bounds hold this far to each side, for a piece's bend and for MAVLink's rounding.
const PAD_M: f64 = 0.05;
/// How many pieces share one list of the tiles near them.
const PIECES_A_LIST: usize = 200;
/// A share of a cell this small is rounding: a void that weighs no more is not under the point.
const NO_WEIGHT: f64 = 1e-7;

impl Terrain for Tiles {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        let near = self.near(at, PAD_M);
        let mut ground = Ground { tiles: self, near: &near, blocks: &mut self.cache.lock() };
        ground.height(at).map_err(|gap| TerrainError { at, gap })
    }

    fn spacing_m(&self) -> f64 {
        self.grids.last().map_or(f64::INFINITY, Grid::spacing_m)
    }

    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError> {
        let (mut near, mut done) = (Vec::new(), 0);
        profile_from(from, to, aside_m, |start, end| {
            if done % PIECES_A_LIST == 0 {
                near = self.near(start, (PIECES_A_LIST + 2) as f64 * PIECE_M.max(aside_m));
            }
            done += 1;
            Ground { tiles: self, near: &near, blocks: &mut self.cache.lock() }.bounds(
                start,
                end,
                PAD_M + aside_m,
            )
        })
    }
}

impl Tiles {
    /// The tiles that come within `reach_m` and a cell of `at`, finest first.
    fn near(&self, at: LatLon, reach_m: f64) -> Vec<usize> {
        let mut projected: (Option<Projection>, Option<Point>) = (None, None);
        let is_near = |id: &usize| {
            let grid = &self.grids[*id];
            if projected.0 != Some(grid.projection) {
                projected = (Some(grid.projection), grid.projection.project(at));
            }
            let cell = Point::new(grid.step.x.abs(), grid.step.y.abs());
            let reach = grid.projection.reach(at.lat, reach_m) + cell;
            projected.1.is_some_and(|point| grid.window(point, point, reach).is_some())
        };
        (0..self.grids.len()).filter(is_near).collect()
    }
}

/// The tiles round one place, ready to be read.
struct Ground<'a> {
    tiles: &'a Tiles,
    near: &'a [usize],
    blocks: &'a mut Blocks,
}

/// Bounds on the values that a window holds, and whether it also holds a void.
struct Bounds {
    ground: Span,
    interpolated: Span,
    has_void: bool,
}

impl Ground<'_> {
    fn height(&mut self, at: LatLon) -> Result<f64, Gap> {
        let mut gap = None;
        for &id in self.near {
            if let Some((window, _)) = self.window(id, at, at, 0.0) {
                let height = self.interpolate(id, window.low)?;
                if !height.is_nan() {
                    return Ok(height);
                }
                gap.get_or_insert_with(|| self.void(id));
            }
        }
        Err(gap.unwrap_or_else(|| Gap::NoTile { wanted: hgt::name_of(at) }))
    }

    /// Takes in each tile that [`Self::height`] may use between `start` and `end`.
    fn bounds(
        &mut self,
        start: LatLon,
        end: LatLon,
        pad_m: f64,
    ) -> Result<(Span, Span), TerrainError> {
        let (mut ground, mut interpolated, mut void) = (Span::EMPTY, Span::EMPTY, None);
        for &id in self.near {
            let Some((window, whole)) = self.window(id, start, end, pad_m) else { continue };
            let found = self.scan(id, window).map_err(|gap| TerrainError { at: start, gap })?;
            (ground, interpolated) =
                (ground.union(found.ground), interpolated.union(found.interpolated));
            if found.has_void {
                void.get_or_insert(id);
            } else if whole {
                return Ok((ground, interpolated));
            }
        }
        // No one tile holds the piece: it crosses a seam, or a gap.
        let (bearing, length_m) = start.bearing_and_distance(end);
        for tenth in 0..=10 {
            let at = start.travel(bearing, length_m * f64::from(tenth) / 10.0);
            let at = if tenth == 10 { end } else { at };
            let height = Span::at(self.height(at).map_err(|gap| TerrainError { at, gap })?);
            (ground, interpolated) = (ground.union(height), interpolated.union(height));
        }
        match void {
            Some(id) => Err(TerrainError { at: start, gap: self.void(id) }),
            None => Ok((ground, interpolated)),
        }
    }

    fn window(&self, id: usize, a: LatLon, b: LatLon, pad_m: f64) -> Option<(Window, bool)> {
        let grid = &self.tiles.grids[id];
        let pad = grid.projection.reach(a.lat, pad_m);
        grid.window(grid.projection.project(a)?, grid.projection.project(b)?, pad)
    }

    /// Within a cell the surface is bilinear, so its extremes lie where the window's edges and the
    /// lines through the samples cross.
    fn scan(&mut self, id: usize, Window { low, high }: Window) -> Result<Bounds, Gap> {
        let lines = |low: f64, high: f64| {
            let inner = (low.floor() as i64 + 1..high.ceil() as i64).map(|line| line as f64);
            inner.chain([low, high])
        };
        let mut found = Bounds { ground: Span::EMPTY, interpolated: Span::EMPTY, has_void: false };
        for row in lines(low.y, high.y) {
            for column in lines(low.x, high.x) {
                let height = self.interpolate(id, Point::new(column, row))?;
                let nearest = self.sample(id, column.round(), row.round())?;
                found.has_void |= height.is_nan();
                // `min` and `max` pass over NaN.
                found.interpolated = found.interpolated.union(Span::at(height));
                found.ground = found.ground.union(Span::at(nearest));
            }
        }
        found.ground = found.ground.union(found.interpolated);
        Ok(found)
    }

    /// NaN if a sample that counts is void.
    fn interpolate(&mut self, id: usize, at: Point) -> Result<f64, Gap> {
        let (column, row) = (at.x.floor(), at.y.floor());
        let shares = |first: f64, at: f64| [(first, 1.0 - (at - first)), (first + 1.0, at - first)];
        let (mut sum, mut weight) = (0.0, 0.0);
        for (row, down) in shares(row, at.y) {
            for (column, across) in shares(column, at.x) {
                if down > NO_WEIGHT && across > NO_WEIGHT {
                    sum += self.sample(id, column, row)? * down * across;
                    weight += down * across;
                }
            }
        }
        Ok(sum / weight)
    }

    /// A sample just past the tile's edge is a neighbour's, or else the same as at the edge.
    fn sample(&mut self, id: usize, column: f64, row: f64) -> Result<f64, Gap> {
        let grid = &self.tiles.grids[id];
        let (mut owner, mut at) = (id, Point::new(column, row));
        if column.min(row) < 0.0 || column >= grid.size[0] as f64 || row >= grid.size[1] as f64 {
            let place = grid.place(column, row);
            let neighbour = self.near.iter().find_map(|&other| {
                let neighbour = &self.tiles.grids[other];
                let (window, _) = neighbour.window(place, place, Point::default())?;
                (neighbour.projection == grid.projection).then_some((other, window.low))
            });
            (owner, at) = neighbour.unwrap_or((owner, at));
        }
        let grid = &self.tiles.grids[owner];
        let index = |at: f64, size: usize| (at.round() as usize).min(size - 1);
        let at = [index(at.x, grid.size[0]), index(at.y, grid.size[1])];
        let unreadable = |cause: &dyn ToString| Gap::Unreadable {
            file: grid.name.clone(),
            cause: cause.to_string(),
        };
        self.blocks.sample(owner, grid, at).map(f64::from).map_err(|cause| unreadable(&cause))
    }

    fn void(&self, id: usize) -> Gap {
        Gap::Void { file: self.tiles.grids[id].name.clone() }
    }
}
