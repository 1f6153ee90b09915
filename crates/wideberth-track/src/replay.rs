//! Runs a filter over one object's recorded fixes, and scores its predictions against later ones.

mod horizon;
mod report;

use serde::Serialize;
use wideberth_core::{Gnomonic, Point, PositionReport, Space};

pub use report::ReplayReport;

use crate::calibration::CIRCLE_SIGMAS;
use crate::settings::positive;
use crate::{Estimate, Filter, FilterError, FilterMethod, FilterSettings, GateResult};
use horizon::{Forecast, Horizon, Scored};

/// The local plane moves once the object is this far from its origin.
const REANCHOR_M: f64 = 100_000.0;
/// How many fixes are then filtered again in the new plane.
const WARM_UP: usize = 60;

/// The filter's state after one fix. It depends on no later fix.
#[derive(Clone, Copy, Debug)]
pub struct FilterStep {
    /// The fix as it was reported.
    pub fix: PositionReport,
    /// What the filter made of its position.
    pub gating: GateResult,
    /// The filtered position.
    pub now: PositionReport,
    /// The velocity east and north.
    pub velocity: Point,
    /// The rate of climb, if altitudes are known.
    pub climb: Option<f64>,
    /// The filtered position's standard deviation on each level axis.
    pub sigma_m: f64,
    /// The predicted position.
    pub ahead: PositionReport,
    /// Its standard deviation on each level axis. With a stated noise model this is the model's.
    /// Otherwise, and for the adaptive filter, it is that of normal errors with the circle below.
    pub ahead_sigma_m: f64,
    /// The radius of its 95% circle, calibrated on this object's earlier errors.
    pub ahead_radius_m: f64,
}

/// How a recording is filtered and scored.
///
/// ```
/// use wideberth_core::{Coord, PositionReport, Space};
/// use wideberth_track::{FilterMethod, FilterSettings, replay::Replay};
///
/// let fix = |time_s| PositionReport { time_s, at: Coord::new(3.0 * time_s, 0.0), alt_m: None };
/// let settings = FilterSettings::new(FilterMethod::Adaptive, 1.0, 1.0)?;
/// let replay = Replay { space: Space::Planar, settings, ahead_s: 8.0, horizons_s: Vec::new() };
/// let filtered = replay.run(&[0.0, 1.0, 2.0].map(fix))?;
/// assert!((filtered.steps[2].ahead.at.x - 30.0).abs() < 1e-9);
/// # Ok::<(), wideberth_track::FilterError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Replay {
    /// What the positions mean.
    pub space: Space,
    /// The filter, for the level position and, apart from it, the altitude.
    pub settings: FilterSettings,
    /// How far ahead each step predicts.
    pub ahead_s: f64,
    /// The times ahead at which predictions are scored.
    pub horizons_s: Vec<f64>,
}

/// One object, filtered.
#[derive(Clone, Debug)]
pub struct Filtered {
    /// A step for each fix.
    pub steps: Vec<FilterStep>,
    /// For each horizon, the predictions that the recording can judge.
    scored: Vec<Vec<Scored>>,
}

/// The sizes of many errors, in metres.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    /// Their mean.
    pub mean_m: f64,
    /// Their median.
    pub median_m: f64,
    /// Their root mean square.
    pub rms_m: f64,
}

/// How good the predictions at one horizon were.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HorizonScore {
    /// The time ahead.
    pub horizon_s: f64,
    /// How many predictions were scored.
    pub count: usize,
    /// The filter's errors.
    pub filter: Errors,
    /// The errors of extrapolating the last two fixes.
    pub two_fixes: Errors,
    /// The share of the true positions that lay within the 95% circle.
    pub coverage: f64,
    /// That circle's median radius.
    pub radius_m: f64,
}

/// A filter in a plane near the object.
struct LevelFilter {
    projection: Gnomonic,
    filter: Filter<2>,
}

impl LevelFilter {
    /// The filter after all of `fixes`, in the plane at the last of them.
    fn after(replay: &Replay, fixes: &[PositionReport]) -> Result<Self, FilterError> {
        let projection = Gnomonic::new(replay.space, fixes[fixes.len() - 1].at);
        let Point { x, y } = projection.project(fixes[0].at);
        let mut level =
            Self { projection, filter: Filter::new(replay.settings, fixes[0].time_s, [x, y])? };
        fixes[1..].iter().try_for_each(|fix| level.take(fix).map(drop))?;
        Ok(level)
    }

    fn take(&mut self, fix: &PositionReport) -> Result<GateResult, FilterError> {
        let Point { x, y } = self.projection.project(fix.at);
        self.filter.update(fix.time_s, [x, y])
    }
}

impl Replay {
    /// Filters `fixes`, whose times must rise.
    pub fn run(&self, fixes: &[PositionReport]) -> Result<Filtered, FilterError> {
        for &horizon in self.horizons_s.iter().chain([&self.ahead_s]) {
            positive("time ahead", horizon)?;
        }
        let mut filtered = Filtered {
            steps: Vec::with_capacity(fixes.len()),
            scored: self.horizons_s.iter().map(|_| Vec::with_capacity(fixes.len())).collect(),
        };
        let Some(first) = fixes.get(..1) else { return Ok(filtered) };
        let (mut level, mut vertical) = (LevelFilter::after(self, first)?, None::<Filter<1>>);
        let mut ahead = Horizon::new(self.ahead_s);
        let mut horizons: Vec<_> = self.horizons_s.iter().copied().map(Horizon::new).collect();
        let periods = fixes.array_windows().map(|[a, b]| b.time_s - a.time_s).collect();
        let period_s = median(periods).unwrap_or_default();
        for (index, fix) in fixes.iter().enumerate() {
            let gating = if index == 0 { GateResult::Accepted } else { level.take(fix)? };
            let is_far = self.space == Space::Geographic
                && level.projection.project(fix.at).length() > REANCHOR_M;
            if is_far && gating != GateResult::Outlier {
                level = LevelFilter::after(self, &fixes[index.saturating_sub(WARM_UP)..=index])?;
            }
            match (&mut vertical, fix.alt_m) {
                (Some(filter), Some(alt_m)) => drop(filter.update(fix.time_s, [alt_m])?),
                (None, Some(alt_m)) => {
                    vertical = Some(Filter::new(self.settings, fix.time_s, [alt_m])?)
                }
                (_, None) => {}
            }
            let forecast = ahead.forecast(&level, fixes, index);
            filtered.steps.push(self.step(*fix, gating, &forecast, &level, vertical.as_ref()));
            for (scored, horizon) in filtered.scored.iter_mut().zip(&mut horizons) {
                scored.extend(horizon.forecast(&level, fixes, index).scored(period_s));
            }
        }
        Ok(filtered)
    }

    fn step(
        &self,
        fix: PositionReport,
        gating: GateResult,
        forecast: &Forecast,
        level: &LevelFilter,
        vertical: Option<&Filter<1>>,
    ) -> FilterStep {
        let (now, ahead) = (level.filter.predict(fix.time_s), forecast.estimate);
        let keeps_model = self.settings.is_stated && self.settings.method != FilterMethod::Adaptive;
        let as_fix = |estimate: Estimate<2>| PositionReport {
            time_s: estimate.time,
            at: level.projection.unproject(point(estimate.position)),
            alt_m: vertical.map(|filter| filter.predict(estimate.time).position[0]),
        };
        FilterStep {
            fix,
            gating,
            now: as_fix(now),
            velocity: point(now.velocity),
            climb: vertical.map(|filter| filter.predict(now.time).velocity[0]),
            sigma_m: now.sigma[0],
            ahead: as_fix(ahead),
            ahead_sigma_m: if keeps_model {
                ahead.sigma[0]
            } else {
                forecast.radius / CIRCLE_SIGMAS
            },
            ahead_radius_m: forecast.radius,
        }
    }

    /// The scores over all of `objects`, at each horizon that any recording reaches.
    pub fn scores<'a>(
        &self,
        objects: impl Iterator<Item = &'a Filtered> + Clone,
    ) -> Vec<HorizonScore> {
        let score = |(index, &horizon_s): (usize, &f64)| {
            let all = || objects.clone().flat_map(|object| &object.scored[index]);
            let each = |part: fn(&Scored) -> f32| all().map(|it| f64::from(part(it))).collect();
            let (count, covered) =
                (all().count(), all().filter(|it| it.error <= it.radius).count());
            Some(HorizonScore {
                horizon_s,
                count,
                filter: summarise(each(|it| it.error))?,
                two_fixes: summarise(each(|it| it.two_fixes))?,
                coverage: covered as f64 / count as f64,
                radius_m: median(each(|it| it.radius))?,
            })
        };
        self.horizons_s.iter().enumerate().filter_map(score).collect()
    }
}

fn summarise(errors: Vec<f64>) -> Option<Errors> {
    let count = errors.len() as f64;
    Some(Errors {
        mean_m: errors.iter().sum::<f64>() / count,
        rms_m: (errors.iter().map(|error| error * error).sum::<f64>() / count).sqrt(),
        median_m: median(errors)?,
    })
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x, y)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use wideberth_core::{Coord, LatLon};

    use super::*;

    /// A fix a second, with `noise` of error, of something whose turns are now gentle and now sharp.
    fn wandering(noise: f64, speed: f64) -> Vec<PositionReport> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let (mut at, mut heading, mut turn_rate) = (Point::default(), 0.0, 0.0);
        let fix = |step: u32| {
            let sharpness = if step % 900 < 300 { 0.04 } else { 0.01 };
            turn_rate = 0.9 * turn_rate + sharpness * normal();
            heading += turn_rate;
            at = at + Point::from_angle(heading) * speed;
            let seen = Coord::new(at.x + noise * normal(), at.y + noise * normal());
            PositionReport { time_s: f64::from(step), at: seen, alt_m: None }
        };
        (0..5000).map(fix).collect()
    }

    fn planar(method: FilterMethod) -> Replay {
        let settings = FilterSettings::for_aircraft(method, None, None).unwrap();
        Replay { space: Space::Planar, settings, ahead_s: 10.0, horizons_s: vec![10.0] }
    }

    #[test]
    fn circles_hold_nineteen_in_twenty_however_wrong_the_model() {
        for method in
            [FilterMethod::Adaptive, FilterMethod::Kalman, FilterMethod::Smoothing { alpha: 0.5 }]
        {
            for (noise, speed) in [(0.02, 1.0), (3.0, 30.0), (60.0, 200.0)] {
                let (replay, fixes) = (planar(method), wandering(noise, speed));
                let filtered = replay.run(&fixes).unwrap();
                let is_inside = |(step, truth): &(&FilterStep, &PositionReport)| {
                    let (expected, at) = (step.ahead.at, truth.at);
                    (expected.x - at.x).hypot(expected.y - at.y) <= 2.4477 * step.ahead_sigma_m
                };
                let inside = filtered.steps.iter().zip(&fixes[10..]).filter(is_inside).count();
                let coverage = inside as f64 / 4990.0;
                assert!((0.93..0.97).contains(&coverage), "{method:?} {speed}: {coverage}");
                assert!(
                    (replay.scores([&filtered].into_iter())[0].coverage - coverage).abs() < 1e-3
                );
            }
        }
    }

    #[test]
    fn no_circle_depends_on_a_later_fix() {
        let (replay, fixes) = (planar(FilterMethod::Adaptive), wandering(3.0, 30.0));
        let whole = replay.run(&fixes[..200]).unwrap().steps;
        for last in [0, 1, 11, 12, 50, 150] {
            let part = replay.run(&fixes[..=last]).unwrap().steps;
            assert_eq!(part[last].ahead_radius_m, whole[last].ahead_radius_m);
        }
    }

    #[test]
    fn a_long_flight_over_the_antimeridian_is_predicted_to_metres() {
        let place = |time_s: f64| LatLon::new(60.0, 170.0).travel(70.0, 250.0 * time_s);
        let fix = |step: u32| {
            let time_s = 5.0 * f64::from(step);
            let at = if step == 900 { LatLon::new(0.0, 0.0) } else { place(time_s) };
            PositionReport {
                time_s,
                at: at.into(),
                alt_m: step.is_multiple_of(2).then_some(time_s / 10.0),
            }
        };
        let settings = FilterSettings::new(FilterMethod::Adaptive, 10.0, 4.0).unwrap();
        let replay =
            Replay { space: Space::Geographic, settings, ahead_s: 10.0, horizons_s: vec![10.0] };
        let filtered = replay.run(&(0..3000).map(fix).collect::<Vec<_>>()).unwrap();
        for FilterStep { ahead, .. } in &filtered.steps[5..] {
            assert!(ahead.at.lat_lon().distance(place(ahead.time_s)) < 3.0, "{ahead:?}");
            assert!((ahead.alt_m.unwrap() - ahead.time_s / 10.0).abs() < 0.1);
        }
        assert_eq!(replay.scores([&filtered].into_iter())[0].count, 2997);
    }
}
