//! Heights and bounds from a set of tiles, across their seams.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use wideberth_core::terrain::{Gap, HeightRange, Piece, Terrain, TerrainError};
use wideberth_core::{LatLon, Point, Space};

use super::corridor::LegStrip;
use super::coverage::Coverage;
use super::map_box::MapBox;
use super::projection::{Projection, degrees_in, wrap};
use super::sampler::Sampler;
use super::supply::{DegreeSquare, SuppliedTiles};
use super::tile::Tile;
use super::{Tiles, hgt};

/// How often a window is quartered, to join tiles that cover it only together or to find its gap.
const QUARTERINGS: u32 = 6;
/// The samples that shape the surface lie within this many cells, though cells change in size.
const CELLS_AROUND: f64 = 2.0;

impl Terrain for Tiles {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        on_earth(at)?;
        Vicinity::new(self).bridging(|vicinity| vicinity.height(at))
    }

    fn heights(&self, places: &[LatLon]) -> Vec<f64> {
        let mut vicinity = Vicinity::new(self);
        let mut height = |at| on_earth(at).and_then(|()| vicinity.bridging(|it| it.height(at)));
        places.iter().map(|&at| height(at).unwrap_or(f64::NAN)).collect()
    }

    fn spacing_m(&self) -> f64 {
        let coarsest_file = self.files.last().map(|tile| tile.spacing_m());
        let supplied = self.supplied.as_ref().map(SuppliedTiles::spacing_m);
        coarsest_file.into_iter().chain(supplied).reduce(f64::max).unwrap_or(f64::INFINITY)
    }

    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError> {
        on_earth(from).and(on_earth(to))?;
        let corridor = LegStrip::new(from, to, aside_m);
        let mut vicinity = Vicinity::new(self);
        let mut pieces = Vec::new();
        for stride in corridor.strides() {
            vicinity.move_to(stride.window());
            for window in stride.windows() {
                let ground = vicinity.bridging(|vicinity| vicinity.relief(window, QUARTERINGS))?;
                let [start_m, end_m] = [0, 1].map(|end| corridor.along_m(pieces.len() + end));
                pieces.push(Piece { start_m, end_m, ground });
            }
        }
        Ok(pieces)
    }

    fn bridged_void(&self, from: LatLon, to: LatLon, aside_m: f64) -> Option<LatLon> {
        if !self.has_bridged.load(Ordering::Relaxed) {
            return None;
        }
        let mut vicinity = Vicinity::new(self);
        LegStrip::new(from, to, aside_m).strides().find_map(|stride| {
            vicinity.move_to(stride.window());
            let mut gaps = stride.windows().filter_map(|it| vicinity.relief(it, QUARTERINGS).err());
            gaps.find(|error| matches!(error.gap, Gap::Void { .. })).map(|error| error.at)
        })
    }
}

/// The tiles round one place, ready to be read.
struct Vicinity<'a> {
    tiles: &'a Tiles,
    sampler: Sampler<'a>,
    /// The files that reach into the last window moved to, finest first.
    files: Vec<Arc<Tile>>,
    /// The squares that the supply has been asked for since, and the tiles that it had.
    asked: Vec<DegreeSquare>,
    supplied: Vec<Arc<Tile>>,
}

impl<'a> Vicinity<'a> {
    fn new(tiles: &'a Tiles) -> Self {
        let sampler = Sampler::new(&tiles.cache, tiles.sea);
        Self { tiles, sampler, files: Vec::new(), asked: Vec::new(), supplied: Vec::new() }
    }

    /// What `read` gives. Only if no tile has a value there is a small void bridged.
    fn bridging<T>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T, TerrainError>,
    ) -> Result<T, TerrainError> {
        let strict = read(self);
        if !matches!(strict, Err(TerrainError { gap: Gap::Void { .. }, .. })) {
            return strict;
        }
        self.tiles.has_bridged.store(true, Ordering::Relaxed);
        self.sampler.bridges_voids = true;
        let bridged = read(self);
        self.sampler.bridges_voids = false;
        bridged
    }

    fn move_to(&mut self, window: MapBox) {
        self.files = under(&self.tiles.files, window).map(|(tile, _)| tile.clone()).collect();
        self.asked.clear();
        self.supplied.clear();
    }

    fn height(&mut self, at: LatLon) -> Result<f64, TerrainError> {
        self.height_or_gap(at).map_err(|gap| TerrainError { at, gap })
    }

    fn height_or_gap(&mut self, at: LatLon) -> Result<f64, Gap> {
        let window = MapBox::at(Point::new(wrap(at.lon), at.lat));
        let mut void = None;
        let mut found = first_value(&self.tiles.files, window, &mut self.sampler, &mut void)?;
        if found.is_none() {
            self.ask_supply(window)?;
            found = first_value(&self.supplied, window, &mut self.sampler, &mut void)?;
        }
        match (found, void) {
            (Some(height_m), _) => self.tiles.sea.refuse_sea_floor(height_m).map(|()| height_m),
            (None, Some(void)) => Err(void),
            (None, None) if self.tiles.sea.missing_is_sea => Ok(0.0),
            (None, None) => Err(self.missing_tile(at)),
        }
    }

    /// Bounds on every height that [`Self::height`] gives in `window`, if it gives one everywhere.
    fn relief(&mut self, window: MapBox, quarterings: u32) -> Result<HeightRange, TerrainError> {
        let centre = || position(window.centre());
        let (coverage, is_whole) =
            self.cover(window).map_err(|gap| TerrainError { at: centre(), gap })?;
        let sea = self.tiles.sea;
        // Tiles in two projections may cover together what neither covers alone.
        let may_be_whole = coverage.projections() > 1 && quarterings > 0;
        let rest_is_sea = sea.missing_is_sea && coverage.void.is_none() && !may_be_whole;
        let relief =
            if is_whole { coverage.relief } else { coverage.relief.union(HeightRange::at(0.0)) };
        let sea_floor = sea.refuse_sea_floor(relief.lowest_m).err();
        if (is_whole || rest_is_sea) && sea_floor.is_none() {
            return Ok(relief);
        }
        if quarterings > 0 {
            return window.quarters().into_iter().try_fold(HeightRange::EMPTY, |all, quarter| {
                Ok(all.union(self.relief(quarter, quarterings - 1)?))
            });
        }
        // A corner that has no height names the place and the cause best.
        for corner in window.corners() {
            self.height(position(corner))?;
        }
        let gap = sea_floor.or(coverage.void.map(|tile| void_in(&tile)));
        Err(TerrainError { at: centre(), gap: gap.unwrap_or_else(|| self.missing_tile(centre())) })
    }

    /// Lays the files over `window`, and if need be the supply. Tells whether all of it is covered.
    fn cover(&mut self, window: MapBox) -> Result<(Coverage, bool), Gap> {
        let mut coverage = Coverage::new(window);
        if coverage.lay(&self.files, &self.tiles.files, &mut self.sampler)? {
            return Ok((coverage, true));
        }
        self.ask_supply(window)?;
        let is_whole = coverage.lay(&self.supplied, &self.supplied, &mut self.sampler)?;
        Ok((coverage, is_whole))
    }

    /// Gets every tile of the supply that has a bearing on `window`, so that no height depends on
    /// what was fetched before.
    fn ask_supply(&mut self, window: MapBox) -> Result<(), Gap> {
        let Some(supply) = &self.tiles.supplied else { return Ok(()) };
        self.ask_for(supply, window)?;
        let usual_cell = degrees_in(supply.spacing_m(), window.low.y);
        let cell = self.supplied.iter().map(|tile| tile.cell()).fold(usual_cell, Point::max);
        self.ask_for(supply, window.grown(cell * CELLS_AROUND))
    }

    fn ask_for(&mut self, supply: &SuppliedTiles, area: MapBox) -> Result<(), Gap> {
        for square in DegreeSquare::under(area) {
            if !self.asked.contains(&square) {
                match supply.tile(square) {
                    Ok(tile) => self.supplied.push(tile),
                    Err(Gap::NotPublished { .. }) => {}
                    Err(gap) => return Err(gap),
                }
                self.asked.push(square);
            }
        }
        Ok(())
    }

    /// Which tile is lacking at `at`.
    fn missing_tile(&self, at: LatLon) -> Gap {
        let unpublished = self.tiles.supplied.as_ref().and_then(|supply| {
            // A tile that stops short of its square's edge leaves that strip to a neighbour.
            let mut squares = [DegreeSquare::containing(at)].into_iter().chain(self.asked.clone());
            squares.find_map(|square| supply.tile(square).err())
        });
        unpublished.unwrap_or_else(|| Gap::NoTile { wanted: hgt::name_of(at) })
    }
}

/// The value at the point `window` of the first of `tiles` that has one. The first void is noted.
fn first_value(
    tiles: &[Arc<Tile>],
    window: MapBox,
    sampler: &mut Sampler,
    void: &mut Option<Gap>,
) -> Result<Option<f64>, Gap> {
    for (tile, cells) in under(tiles, window) {
        let (relief, has_void) = sampler.scan(tile, tiles, cells)?;
        if !has_void {
            return Ok(Some(relief.lowest_m));
        }
        void.get_or_insert_with(|| void_in(tile));
    }
    Ok(None)
}

/// Each of `tiles` that covers some of `window`, with its cells there.
fn under(tiles: &[Arc<Tile>], window: MapBox) -> impl Iterator<Item = (&Arc<Tile>, MapBox)> {
    let mut projected = (Projection::Geographic, Some(window));
    tiles.iter().filter_map(move |tile| {
        if projected.0 != tile.projection {
            projected = (tile.projection, tile.projection.enclose(window));
        }
        Some((tile, tile.cells_under(projected.1?)?))
    })
}

/// A box round NaN would overlap every tile.
fn on_earth(at: LatLon) -> Result<(), TerrainError> {
    if Space::Geographic.holds(at.into()) {
        return Ok(());
    }
    Err(TerrainError { at, gap: Gap::NoTile { wanted: hgt::name_of(at) } })
}

fn void_in(tile: &Tile) -> Gap {
    Gap::Void { file: tile.name.clone() }
}

fn position(degrees: Point) -> LatLon {
    LatLon::new(degrees.y, wrap(degrees.x))
}
