//! The ground and the zones about one stage, copied into its plane, where passages are quick to make.

use std::rc::Rc;

use wideberth_core::{Airspace, Gnomonic, Ground, Margins, PartId, Point};

use super::raster::Raster;
use crate::caution::air_m;
use crate::flat_zone::flat_zones;
use crate::flight::passage::{Passage, Spot};
use crate::flight::sky::{Layer, Sky};
use crate::obstacle_map::Ellipse;
use crate::{Obstacles, Planner};

/// How closely the copies follow curved edges, in metres.
const FLAT_M: f64 = 0.05;
/// How far about a doubted place the ground is in doubt, in metres.
const DOUBT_REACH_M: f64 = 60.0;

pub struct Chart<'a> {
    pub sky: &'a Sky<'a>,
    obstacles: &'a Obstacles<'a>,
    planner: &'a dyn Planner,
    pub projection: Gnomonic,
    zones: Airspace,
    /// For each part of `zones`.
    layers: Vec<Rc<Layer>>,
    margins: Margins,
    doubts: Vec<(Point, f64)>,
}

/// The ground at one resolution.
pub enum Relief<'a> {
    /// Its altitude, and the distance between stations, in metres.
    Level(f64, f64),
    Terrain(Box<Raster<'a>>),
}

impl Relief<'_> {
    #[inline]
    pub fn spot(&mut self, point: Point) -> Spot {
        match self {
            Self::Level(amsl_m, _) => Spot { amsl_m: *amsl_m, ..Spot::default() },
            Self::Terrain(raster) => raster.spot(point),
        }
    }

    fn pitch_m(&self) -> f64 {
        match self {
            Self::Level(_, pitch_m) => *pitch_m,
            Self::Terrain(raster) => raster.pitch_m,
        }
    }
}

impl<'a> Chart<'a> {
    /// The chart of `region`, with the margins of `obstacles`, unless a zone reaches too far round the
    /// earth to be copied.
    pub fn new(
        sky: &'a Sky<'a>,
        obstacles: &'a Obstacles<'a>,
        planner: &'a dyn Planner,
        projection: Gnomonic,
        region: Ellipse,
    ) -> Option<Self> {
        let (airspace, mut parts) = (obstacles.airspace(), Vec::new());
        airspace.each_near(region.test(airspace.space(), obstacles.margins().widest_m()), |part| {
            parts.extend(sky.layer(part).map(|_| part));
        });
        let (zones, originals) = flat_zones(airspace, parts, &projection, FLAT_M)?;
        let margins = originals.iter().map(|&part| obstacles.margin_of(part)).collect();
        let layers = originals.into_iter().filter_map(|part| sky.layer(part)).collect();
        let doubts =
            sky.doubted_places.iter().map(|&(at, by_m)| (projection.project(at), by_m)).collect();
        Some(Self { sky, obstacles, planner, projection, zones, layers, margins, doubts })
    }

    /// The ground, with stations at least `pitch_m` apart and `share` of the terrain's own spacing.
    pub fn relief(sky: &'a Sky<'a>, projection: Gnomonic, pitch_m: f64, share: f64) -> Relief<'a> {
        match &sky.ground {
            Ground::Level(amsl_m) => {
                Relief::Level(*amsl_m, if sky.has_band() { pitch_m } else { f64::MAX })
            }
            Ground::Terrain(terrain) => {
                let pitch_m = pitch_m.max((terrain.spacing_m() * share).min(4.0 * pitch_m));
                Relief::Terrain(Box::new(Raster::new(&**terrain, projection, pitch_m)))
            }
        }
    }

    /// The time that `step` takes at cruise speed, in seconds.
    #[inline]
    pub fn cruise_s(&self, step: Point) -> f64 {
        air_m(self.obstacles.wind, step) / self.sky.rules.vehicle.speed_mps
    }

    /// Lays the ground from `from` to `to` into `passage`. False if some of it is not known.
    #[inline]
    pub fn lay_ground(
        &self,
        relief: &mut Relief,
        from: Point,
        to: Point,
        passage: &mut Passage,
    ) -> bool {
        let steps = (passage.length_m / relief.pitch_m()) as usize + 1;
        let step = (to - from) / steps as f64;
        let place = |station: usize| from + step * station as f64;
        passage.ground.clear();
        passage.ground.extend((0..=steps).map(|station| relief.spot(place(station))));
        let reach_m =
            DOUBT_REACH_M + step.length() + self.sky.turning.map_or(0.0, |it| it.widest_m);
        for &(at, by_m) in
            self.doubts.iter().filter(|(at, _)| at.distance(at.nearest_on(from, to)) < reach_m)
        {
            for (station, spot) in passage.ground.iter_mut().enumerate() {
                spot.doubt_m += if at.distance(place(station)) < reach_m { by_m } else { 0.0 };
            }
        }
        !passage.ground.iter().any(|spot| spot.amsl_m.is_nan())
    }

    /// Lays the zones and the costs from `from` to `to` into `passage`, which has its ground.
    pub fn lay_zones(&self, from: Point, to: Point, is_on_pad: bool, passage: &mut Passage) {
        let leg = || [from, to].map(|point| self.projection.unproject(point));
        passage.cost_factor = self.planner.cost_factor(self.obstacles, &leg);
        if self.layers.is_empty() {
            return;
        }
        let (mut lowest_m, mut highest_m) = (f64::MAX, f64::MIN);
        for spot in &passage.ground {
            (lowest_m, highest_m) = (lowest_m.min(spot.amsl_m), highest_m.max(spot.amsl_m));
        }
        let [least_m, most_m] = self.sky.band_m;
        let is_at_its_heights = |part: PartId| {
            let layer = &self.layers[part.index()];
            layer.floor.amsl_m(highest_m) < highest_m + most_m
                && (is_on_pad || layer.ceiling.amsl_m(lowest_m) > lowest_m + least_m)
        };
        let cross = |passage: &mut Passage, to: Point, radius_m: f64| {
            let margins = self.margins.widened(radius_m);
            for span in self.zones.spans(from.into(), to.into(), margins, is_at_its_heights) {
                passage.cross(self.layers[span.part.index()].clone(), &span);
            }
        };
        cross(passage, to, 0.0);
        if let Some(turning) = self.sky.turning.filter(|_| passage.may_wait()) {
            let mut circle = passage.disc(turning.circling_m(None));
            cross(&mut circle, from, turning.circling_m(None));
            passage.circle = Some(Box::new(circle));
        }
    }
}
