//! Runs a filter over one object's recorded fixes, and scores its predictions against later ones.

mod report;

use serde::Serialize;
use wideberth_core::{Gnomonic, Point, PositionReport, Space};

pub use report::ReplayReport;

use crate::settings::positive;
use crate::{Estimate, Filter, FilterError, FilterSettings, GateResult};

/// The local plane moves once the object is this far from its origin.
const REANCHOR_M: f64 = 100_000.0;
/// How many fixes are then filtered again in the new plane.
const WARM_UP: usize = 60;
/// A prediction is not scored in a gap longer than this, or than twice the usual period.
const LONGEST_GAP_S: f64 = 15.0;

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
    /// Its standard deviation on each level axis.
    pub ahead_sigma_m: f64,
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
    /// For each horizon, the level errors of the filter and of extrapolating the last two fixes.
    errors: Vec<Vec<[f64; 2]>>,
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
        let mut filtered =
            Filtered { steps: Vec::new(), errors: vec![Vec::new(); self.horizons_s.len()] };
        let Some(first) = fixes.get(..1) else { return Ok(filtered) };
        let (mut level, mut vertical) = (LevelFilter::after(self, first)?, None::<Filter<1>>);
        let longest_gap = longest_gap(fixes);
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
            filtered.steps.push(self.step(*fix, gating, &level, vertical.as_ref()));
            for (errors, &horizon) in filtered.errors.iter_mut().zip(&self.horizons_s) {
                errors.extend(errors_at(&level, fixes, index, horizon, longest_gap));
            }
        }
        Ok(filtered)
    }

    fn step(
        &self,
        fix: PositionReport,
        gating: GateResult,
        level: &LevelFilter,
        vertical: Option<&Filter<1>>,
    ) -> FilterStep {
        let [now, ahead] = [0.0, self.ahead_s].map(|lead| level.filter.predict(fix.time_s + lead));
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
            ahead_sigma_m: ahead.sigma[0],
        }
    }

    /// The scores over all of `objects`, at each horizon that any recording reaches.
    pub fn scores<'a>(
        &self,
        objects: impl Iterator<Item = &'a Filtered> + Clone,
    ) -> Vec<HorizonScore> {
        let score = |(index, &horizon_s): (usize, &f64)| {
            let errors = |whose: usize| -> Vec<f64> {
                objects.clone().flat_map(|it| &it.errors[index]).map(|pair| pair[whose]).collect()
            };
            let own = errors(0);
            let (count, filter, two_fixes) = (own.len(), summarise(own)?, summarise(errors(1))?);
            Some(HorizonScore { horizon_s, count, filter, two_fixes })
        };
        self.horizons_s.iter().enumerate().filter_map(score).collect()
    }
}

/// How far the filter and the last two fixes miss the recording, `horizon` after fix `index`.
fn errors_at(
    level: &LevelFilter,
    fixes: &[PositionReport],
    index: usize,
    horizon: f64,
    longest_gap: f64,
) -> Option<[f64; 2]> {
    let time = fixes[index].time_s + horizon;
    let line_through = |second: usize| {
        let (a, b) = (fixes.get(second.checked_sub(1)?)?, fixes.get(second)?);
        let share = (time - a.time_s) / (b.time_s - a.time_s);
        let [from, to] = [a, b].map(|fix| level.projection.project(fix.at));
        Some((from.lerp(to, share), b.time_s - a.time_s))
    };
    let later = index + fixes[index..].partition_point(|fix| fix.time_s < time);
    let (truth, _) = line_through(later).filter(|&(_, gap)| gap <= longest_gap)?;
    let (extrapolated, _) = line_through(index)?;
    Some([point(level.filter.predict(time).position), extrapolated].map(|it| it.distance(truth)))
}

fn longest_gap(fixes: &[PositionReport]) -> f64 {
    let periods = fixes.array_windows().map(|[a, b]| b.time_s - a.time_s).collect();
    summarise(periods).map_or(0.0, |periods| 2.0 * periods.median_m).max(LONGEST_GAP_S)
}

fn summarise(mut errors: Vec<f64>) -> Option<Errors> {
    let (count, middle) = (errors.len() as f64, errors.len() / 2);
    errors.first()?;
    Some(Errors {
        mean_m: errors.iter().sum::<f64>() / count,
        rms_m: (errors.iter().map(|error| error * error).sum::<f64>() / count).sqrt(),
        median_m: *errors.select_nth_unstable_by(middle, f64::total_cmp).1,
    })
}

fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x, y)
}

#[cfg(test)]
mod tests {
    use wideberth_core::LatLon;

    use super::*;
    use crate::FilterMethod;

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
