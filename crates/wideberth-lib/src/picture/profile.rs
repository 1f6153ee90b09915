//! A route's heights over the ground, seen from the side.

use serde::Serialize;
use wideberth_core::Envelope;
use wideberth_draw::{Chart, Series, colour};

use crate::Problem;

/// About how many samples a profile has, beside those at the waypoints.
const SAMPLES: f64 = 600.0;

/// The flight and the ground at one point of a route.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sample {
    /// Metres from the start.
    pub distance_m: f64,
    /// The ground's height above the sea, in metres.
    pub ground_m: f64,
    /// The flight's.
    pub flight_m: f64,
}

/// Samples of the expected flight over its ground, for drawing. Places with no known ground are
/// left out.
pub fn profile(route: &Envelope) -> Vec<Sample> {
    let spacing_m = (route.length_m() / SAMPLES).max(1.0);
    let mut samples = Vec::new();
    let mut start_m = 0.0;
    for leg in route.route_points().windows(2) {
        let length_m = route.space.distance(leg[0].at, leg[1].at);
        let steps = (length_m / spacing_m).ceil().max(1.0);
        samples.extend((u32::from(start_m > 0.0)..=steps as u32).filter_map(|step| {
            let share = f64::from(step) / steps;
            let (from_m, to_m) = leg[0].amsl_m.zip(leg[1].amsl_m)?;
            Some(Sample {
                distance_m: start_m + length_m * share,
                ground_m: route
                    .ground
                    .height(route.space.along(leg[0].at, leg[1].at, share))
                    .ok()?,
                flight_m: from_m + (to_m - from_m) * share,
            })
        }));
        start_m += length_m;
    }
    samples
}

/// The chart of `route`'s heights, if they can vary.
pub(super) fn chart(problem: &Problem, route: &Envelope) -> Option<Chart> {
    let (least_m, most_m) = problem.rules().band_m?;
    let samples = profile(route);
    let line = |name: &str, height: &dyn Fn(&Sample) -> f64| {
        Series::line(name, samples.iter().map(|sample| (sample.distance_m / 1e3, height(sample))))
    };
    let band = format!("{least_m} to {most_m} m above it");
    Some(
        Chart::new("Heights", "km from the start", "m above the sea")
            .with(line("Ground", &|sample| sample.ground_m).colour(colour::INK))
            .with(line(&band, &|sample| sample.ground_m + least_m).colour(colour::FAINT))
            .with(line("", &|sample| sample.ground_m + most_m).colour(colour::FAINT))
            .with(line("Flight", &|sample| sample.flight_m).colour(colour::BLUE)),
    )
}
