//! One straight leg with all that bears on flying it: the ground under it and the zones across it.

use std::rc::Rc;

use wideberth_core::terrain::{HeightRange, PIECE_M, Terrain, TerrainError};
use wideberth_core::{Coord, Gnomonic, Ground, Point, Space, Span};

use super::runway::braking_m;
use super::sky::{Layer, Sky};
use super::trip::End;
use crate::Obstacles;

/// The most stations on one leg over level ground.
const MOST_STATIONS: f64 = 20_000.0;
/// How far to each side the slope under a wing is measured, in metres.
const SLOPE_REACH_M: f64 = 20.0;

#[derive(Clone, Default)]
pub(super) struct Passage {
    /// Its direction, or nothing if it has no length.
    pub course: Point,
    pub length_m: f64,
    /// At cruise speed, in the wind.
    pub cruise_s: f64,
    /// How long the aircraft stays at its start, as that stop asks.
    pub stay_s: f64,
    /// How many times its time it costs.
    pub cost_factor: f64,
    /// The ground at two or more evenly spaced stations, from its start to its end.
    pub ground: Vec<Spot>,
    pub crossings: Vec<Crossing>,
    /// The circle about its start in which a wing would hold, where there is a reason to.
    pub circle: Option<Box<Passage>>,
    /// The end of the way, if this leads to it.
    pub end: Option<End>,
}

/// The ground at one station.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub amsl_m: f64,
    /// How steeply it can rise or fall from here.
    pub slope: f64,
    /// How much higher or lower it can be nearby beyond that, in metres.
    pub doubt_m: f64,
}

/// Where a layer lies across a passage.
#[derive(Clone)]
pub(super) struct Crossing {
    pub layer: Rc<Layer>,
    /// Where it begins and ends, as shares of the passage.
    pub shares: [f64; 2],
    /// The first and the last of the stations that enclose it.
    pub stations: [usize; 2],
}

impl Passage {
    /// Adds the crossing of `layer` along `span`.
    pub fn cross(&mut self, layer: Rc<Layer>, span: &Span) {
        let steps = (self.ground.len() - 1) as f64;
        let shares = [span.from.max(0.0), span.to.min(1.0)];
        let shares = if self.length_m > 0.0 { shares } else { [0.0, 1.0] };
        let stations = [(shares[0] * steps).floor() as usize, (shares[1] * steps).ceil() as usize];
        self.crossings.push(Crossing { layer, shares, stations });
    }

    /// Makes it the last of its way, which ends at `end`. It has its ground.
    pub fn end_at(&mut self, sky: &Sky, end: End) {
        self.end = Some(end);
        if !end.touches_down || sky.turning.is_none() || self.length_m == 0.0 {
            return;
        }
        // A VTOL keeps its altitude while it slows down.
        let steps = (self.ground.len() - 1) as f64;
        let first = (steps * (1.0 - braking_m(sky.rules) / self.length_m) + 0.1).max(0.0) as usize;
        let heights = self.ground[first..].iter().map(|spot| HeightRange::at(spot.amsl_m));
        let HeightRange { lowest_m, highest_m } =
            heights.fold(HeightRange::EMPTY, HeightRange::union);
        let spot = &mut self.ground[first];
        spot.amsl_m = lowest_m.midpoint(highest_m);
        spot.doubt_m += (highest_m - lowest_m) / 2.0;
    }

    /// Whether it enters a layer that closes and opens by the hour.
    pub fn may_wait(&self) -> bool {
        self.crossings.iter().any(|it| it.shares[0] > 0.0 && it.layer.closed_s.is_some())
    }

    /// The disc of `radius_m` about its start, as yet without crossings.
    pub fn disc(&self, radius_m: f64) -> Self {
        let Spot { slope, doubt_m, .. } = self.ground[0];
        let spot = Spot { doubt_m: doubt_m + slope * radius_m, ..self.ground[0] };
        Self { ground: vec![spot; 2], cost_factor: 1.0, ..Self::default() }
    }

    /// The leg from `from` to `to`, measured on the ground itself. It keeps clear of `obstacles`.
    pub fn survey(
        sky: &Sky,
        obstacles: &Obstacles,
        [from, to]: [Coord; 2],
    ) -> Result<Self, TerrainError> {
        let (airspace, space) = (obstacles.airspace(), obstacles.space());
        let length_m = space.distance(from, to);
        let mut passage = Self {
            course: if length_m > 0.0 {
                Point::from_bearing(space.bearing(from, to))
            } else {
                Point::default()
            },
            length_m,
            cruise_s: sky.rules.cruise_s(space, from, to),
            cost_factor: 1.0,
            ground: match &sky.ground {
                Ground::Terrain(terrain) => spots(&**terrain, [from, to], sky.turning.is_some())?,
                Ground::Level(amsl_m) => {
                    let steps = if sky.has_band() {
                        (length_m / PIECE_M).clamp(1.0, MOST_STATIONS)
                    } else {
                        1.0
                    };
                    vec![Spot { amsl_m: *amsl_m, ..Spot::default() }; steps as usize + 1]
                }
            },
            ..Self::default()
        };
        let is_open = |part| !obstacles.blocks(part) && sky.checker.forbids(part);
        let cross = |passage: &mut Self, to: Coord, radius_m: f64| {
            for span in airspace.spans(from, to, obstacles.margins().widened(radius_m), is_open) {
                sky.layer(span.part).into_iter().for_each(|layer| passage.cross(layer, &span));
            }
        };
        cross(&mut passage, to, 0.0);
        if let Some(turning) = sky.turning.filter(|_| passage.may_wait()) {
            let radius_m = turning.circling_m(None);
            let mut wider = obstacles.clone();
            wider.margin_m += radius_m;
            let mut circle = passage.disc(radius_m);
            cross(&mut circle, from, radius_m);
            passage.circle = wider.is_clear(from, from).then(|| Box::new(circle));
        }
        Ok(passage)
    }
}

/// The ground at the ends of the checker's pieces of a leg. A wing also needs its slope `aside`.
fn spots(terrain: &dyn Terrain, ends: [Coord; 2], aside: bool) -> Result<Vec<Spot>, TerrainError> {
    let [from, to] = ends.map(Coord::lat_lon);
    let pieces = terrain.profile(from, to, 0.0)?;
    let projection = Gnomonic::new(Space::Geographic, ends[0]);
    let ([a, b], steps) = (ends.map(|end| projection.project(end)), pieces.len());
    let place = |step| projection.unproject(a.lerp(b, step as f64 / steps as f64)).lat_lon();
    let heights_m = terrain.heights(&(0..=steps).map(place).collect::<Vec<_>>());
    let mut spots: Vec<Spot> =
        heights_m.iter().map(|&amsl_m| Spot { amsl_m, ..Spot::default() }).collect();
    for (step, piece) in pieces.iter().enumerate() {
        let (one_m, other_m) = (heights_m[step], heights_m[step + 1]);
        let slope = (other_m - one_m).abs() / (piece.end_m - piece.start_m).max(1.0);
        // What the ground does between two stations, beyond joining them.
        let bulge_m = (piece.ground.highest_m - one_m.max(other_m))
            .max(one_m.min(other_m) - piece.ground.lowest_m);
        for spot in &mut spots[step..=step + 1] {
            spot.slope = spot.slope.max(slope);
            // A piece's bounds are those of a box, which is as wide as it is long on a diagonal.
            spot.doubt_m = spot.doubt_m.max(bulge_m / 4.0);
        }
    }
    // At the terrain's edge the checker says whether the wing needs the ground beside its line.
    let wide = aside.then(|| terrain.profile(from, to, SLOPE_REACH_M).ok()).flatten();
    if let Some(wide) = wide {
        for (step, spot) in spots.iter_mut().enumerate() {
            let range = wide[(step * wide.len() / steps).min(wide.len() - 1)].ground;
            spot.slope = (range.highest_m - range.lowest_m) / (2.7 * SLOPE_REACH_M);
        }
    }
    Ok(spots)
}
