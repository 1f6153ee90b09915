//! Rasterisation: real zones as a grid.
//!
//! A cell stands for one clear point in it, and a move for the straight leg between two such
//! points. A move is open only if that whole leg keeps the margin, so no zone is too thin to count.
//! The point is the cell's centre or, where that is blocked, the middle of a gap between zones, so
//! a channel far narrower than a cell stays open.

use std::collections::BTreeMap;

use ordered_float::OrderedFloat;
use wideberth_core::{Coord, Point};
use wideberth_plan::shorten::bisect;
use wideberth_plan::{ObstacleMap, Obstacles};

use super::{Cell, GridPoint, GridWorld, Layout, MAX_SIDE, Moves, StateId};
use crate::error::{require, within};
use crate::{Error, Result};

/// How many cells away the start or the goal may be joined to the raster.
const JOIN_CELLS: i32 = 12;

/// How often the room beside a segment is measured, along each cell's width.
const PROBES_PER_CELL: f64 = 4.0;

/// Where a grid's cells lie in a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raster {
    origin: Point,
    /// From one column to the next.
    across: Point,
    size: [usize; 2],
}

impl Raster {
    /// About `side²` square cells over a rectangle whose length lies along `along`.
    pub fn over(centre: Point, along: Point, extent: [f64; 2], side: usize) -> Self {
        let longest = extent[0].max(extent[1]) / (4 * side).min(MAX_SIDE) as f64;
        let cell = ((extent[0] * extent[1]).sqrt() / side as f64).max(longest);
        let size = extent.map(|length| ((length / cell).round() as usize).clamp(3, MAX_SIDE));
        let across = along.unit() * cell;
        let half = size.map(|count| (count - 1) as f64 / 2.0);
        Self { origin: centre - across * half[0] - across.left() * half[1], across, size }
    }

    /// The whole of `map`, with north up.
    pub fn of(map: &ObstacleMap, side: usize) -> Self {
        let (low, high) = map.bounds();
        let extent = [high.x - low.x, high.y - low.y];
        Self::over(low.lerp(high, 0.5), Point::new(1.0, 0.0), extent, side)
    }

    fn centre(&self, [x, y]: GridPoint) -> Point {
        self.origin + self.across * f64::from(x) + self.across.left() * f64::from(y)
    }

    fn place(&self, point: Point) -> GridPoint {
        let offset = (point - self.origin) / self.across.length_squared();
        [self.across, self.across.left()].map(|axis| offset.dot(axis).round() as i32)
    }

    /// The grid whose start and goal are cells in clear sight of `from` and `to`, and the point
    /// that each of its states stands for.
    pub fn grid(
        &self,
        map: &ObstacleMap,
        from: Point,
        to: Point,
        moves: Moves,
    ) -> Result<(GridWorld, Vec<Point>)> {
        let mut layout = Layout { moves, ..Layout::new(self.size[0], self.size[1])? };
        let states = 0..layout.cells.len() as StateId;
        let mut points: Vec<Point> = states.map(|state| self.centre(layout.place(state))).collect();
        let cell = |&point: &Point| if is_open(map, point) { Cell::Free } else { Cell::KeepOut };
        layout.cells = points.iter().map(cell).collect();
        // A network that steers by the look of its surroundings does better without such nooks.
        if moves != Moves::Four {
            for (state, (_, middle)) in self.gaps(map, &layout) {
                (layout.cells[state as usize], points[state as usize]) = (Cell::Free, middle);
            }
        }
        let point =
            |layout: &Layout, place| points[layout.state(place).unwrap_or_default() as usize];
        let join = |end: Point, name, taken: Option<GridPoint>| {
            let in_sight = |from, place| {
                !layout.is_blocked(place) && map.is_clear(from, point(&layout, place))
            };
            // The nearest cell may be in a nook with no way out, so shut sides count against it.
            let penalty = |place: GridPoint| {
                let at = point(&layout, place);
                let shut = (0..4).filter(|&action| !in_sight(at, Moves::apply(place, action)));
                at.distance(end) / self.across.length() + (shut.count() as f64).powi(2)
            };
            let ([x, y], around) = (self.place(end), || -JOIN_CELLS..=JOIN_CELLS);
            (around().flat_map(|north| around().map(move |east| [x + east, y + north])))
                .filter(|&place| Some(place) != taken && in_sight(end, place))
                .min_by_key(|&place| OrderedFloat(penalty(place)))
                .ok_or(Error::BadEnd(name, "has no open cell in sight"))
        };
        let start = join(from, "start", None)?;
        (layout.goal, layout.start) = (join(to, "goal", Some(start))?, start);
        let bars = |layout: &Layout, a, b| !map.is_clear(point(layout, a), point(layout, b));
        Ok((GridWorld::with_barrier(layout, bars)?, points))
    }

    /// Better points for the cells in and at gaps between segments, each with a rank. A blocked cell
    /// takes the middle of its widest gap.
    fn gaps(&self, map: &ObstacleMap, layout: &Layout) -> BTreeMap<StateId, (f64, Point)> {
        let cell = self.across.length();
        let spacing = cell / PROBES_PER_CELL;
        let mut gaps: BTreeMap<StateId, (f64, Point)> = BTreeMap::new();
        let mut probe = |foot: Point, outward: Point, reach_m: f64| {
            let near = foot + outward * (reach_m + cell / 500.0);
            if layout.state(self.place(near)).is_none() {
                return;
            }
            let reaches = |share: f64| map.is_clear(near, near + outward * (1.5 * cell * share));
            if reaches(1.0) || !reaches(0.0) {
                return;
            }
            let width = 1.5 * cell * bisect(10, reaches);
            let middle = near + outward * (width / 2.0);
            let mut offer = |point: Point, rank: f64, may_replace_centre: bool| {
                let place = self.place(point);
                if let Some(state) = layout.state(place)
                    && (may_replace_centre || layout.is_blocked(place))
                    && gaps.get(&state).is_none_or(|held| rank > held.0)
                    && map.is_clear(middle, point)
                    && is_open(map, point)
                {
                    gaps.insert(state, (rank, point));
                }
            };
            offer(middle, width, false);
            // A narrow gap can only be entered in line with it, so the cells at its mouths move.
            if width < cell / 2.0 {
                for side in [cell, -cell] {
                    offer(middle + outward.left() * side, -width, true);
                }
            }
        };
        let middle = self.centre(self.size.map(|count| count as i32 / 2));
        let radius = cell * (self.size[0] as f64).hypot(self.size[1] as f64) / 2.0;
        let mut carried = 0.0;
        for segment in map.segments() {
            if segment.is_disc() {
                for outward in segment.spokes_near(middle, radius, spacing) {
                    probe(segment.a, outward, segment.reach_m);
                }
                continue;
            }
            // Only the stretch of a long segment that passes the raster is walked.
            let (along, length) = ((segment.b - segment.a).unit(), segment.a.distance(segment.b));
            let abeam = (middle - segment.a).dot(along);
            let (mut at, end) = (carried + (abeam - radius).max(0.0), length.min(abeam + radius));
            while at < end {
                let foot = segment.a + along * at;
                probe(foot, along.left(), segment.reach_m);
                probe(foot, -along.left(), segment.reach_m);
                at += spacing;
            }
            carried = (at - length).clamp(0.0, spacing);
        }
        gaps
    }
}

fn is_open(map: &ObstacleMap, point: Point) -> bool {
    let (low, high) = map.bounds();
    point == point.max(low).min(high) && map.is_free(point)
}

impl GridWorld {
    /// About `side` x `side` cells, north up, over the zones round a flight from `from` to `to`.
    /// The map reaches half the flight's length beyond its ends.
    ///
    /// ```
    /// # use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
    /// # use {wideberth_learn::grid::{GridWorld, Moves}, wideberth_plan::Obstacles};
    /// let [from, centre, to] = [0.0, 500.0, 1000.0].map(|x| Coord::new(x, 0.0));
    /// let disc = Outline::Circle { centre, radius_m: 90.0 };
    /// let zone = Zone::new("disc", Restriction::Prohibited, disc);
    /// let airspace = Airspace::new(Space::Planar, vec![zone])?;
    /// let obstacles = Obstacles::all(&airspace, 10.0);
    /// let grid = GridWorld::from_zones(&obstacles, from, to, 50, Moves::Four)?;
    /// assert!(grid.layout().is_blocked(grid.layout().size().map(|side| side as i32 / 2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_zones(
        obstacles: &Obstacles,
        from: Coord,
        to: Coord,
        side: usize,
        moves: Moves,
    ) -> Result<Self> {
        super::check_side(side)?;
        let space = obstacles.space();
        for (name, at) in [("start", from), ("goal", to)] {
            require(space.holds(at), || Error::BadEnd(name, "is out of range"))?;
        }
        let length_m = space.distance(from, to);
        within("distance to the goal in metres", length_m, 1.0, 1e6)?;
        let map = ObstacleMap::around(obstacles, from, to, length_m / 2.0);
        let [start, goal] = [from, to].map(|at| map.projection().project(at));
        for (name, point) in [("start", start), ("goal", goal)] {
            require(map.is_free(point), || Error::BadEnd(name, "lies in a zone or its margin"))?;
        }
        Ok(Raster::of(&map, side).grid(&map, start, goal, moves)?.0)
    }
}
