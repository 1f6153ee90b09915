//! A route's heights over the ground, seen from the side.

use serde::Serialize;
use wideberth_core::{Envelope, Limit, PartId};
use wideberth_draw::{Chart, Series, colour};

use crate::words::duration;
use crate::{Hold, Problem};

/// About how many samples a profile has, beside those at the waypoints.
const SAMPLES: f64 = 600.0;
/// How far above the flight and its band a chart shows zones, in metres.
const HEADROOM_M: f64 = 40.0;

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

/// The chart of `route`'s heights with the zones that it crosses and its holds, if it has any of those
/// or its heights can vary, or it `is_wanted` anyway. It needs the ground.
pub(super) fn chart(
    problem: &Problem,
    route: &Envelope,
    holds: &[Hold],
    is_wanted: bool,
) -> Option<Chart> {
    let (rules, samples) = (problem.rules(), profile(route));
    let zones = sections(problem, route, &samples);
    if rules.ground.is_none()
        || samples.is_empty()
        || !is_wanted && rules.band_m.is_none() && zones.is_empty() && holds.is_empty()
    {
        return None;
    }
    let line = |name: &str, height: &dyn Fn(&Sample) -> f64| {
        Series::line(name, samples.iter().map(|sample| (sample.distance_m / 1e3, height(sample))))
    };
    let mut chart = Chart::new("Heights", "km from the start", "m above the sea");
    for (is_active, name, colour) in
        [(false, "Zone, not active then", colour::GREY), (true, "Zone", colour::RED)]
    {
        for (place, zone) in zones.iter().filter(|zone| zone.is_active == is_active).enumerate() {
            chart = chart.with(
                Series::area(if place == 0 { name } else { "" }, zone.outline.clone())
                    .colour(colour),
            );
        }
    }
    chart = chart.with(line("Ground", &|sample| sample.ground_m).colour(colour::INK));
    if let Some((least_m, most_m)) = rules.band_m {
        let band = format!("{least_m} to {most_m} m above it");
        chart = chart
            .with(line(&band, &|sample| sample.ground_m + least_m).colour(colour::FAINT))
            .with(line("", &|sample| sample.ground_m + most_m).colour(colour::FAINT));
    }
    chart = chart.with(line("Flight", &|sample| sample.flight_m).colour(colour::BLUE));
    for hold in holds {
        let flight_m =
            samples.iter().find(|sample| sample.distance_m >= hold.distance_m - 1e-3)?.flight_m;
        let name = format!("Hold of {}", duration(hold.seconds));
        chart = chart.with(
            Series::dots(name, [(hold.distance_m / 1e3, flight_m)]).large().colour(colour::ORANGE),
        );
    }
    Some(chart)
}

/// A zone as the flight's line cuts it.
struct Section {
    /// Kilometres from the start, and altitudes.
    outline: Vec<(f64, f64)>,
    /// Whether it can be active while the flight is there.
    is_active: bool,
}

/// The forbidden zones along `route`, as far as they reach into the heights of its chart.
fn sections(problem: &Problem, route: &Envelope, samples: &[Sample]) -> Vec<Section> {
    let (checker, airspace, rules) = (problem.checker(), problem.airspace(), problem.rules());
    let band_top_m = rules.band_m.map_or(0.0, |band| band.1);
    let top_m =
        samples.iter().map(|it| it.flight_m.max(it.ground_m + band_top_m)).fold(f64::MIN, f64::max)
            + HEADROOM_M;
    // Each is a part, whether it is active, and from where to where it is crossed.
    let (mut cuts, mut start_m) = (Vec::new(), 0.0);
    for leg in route.route() {
        let is_shown = |part| checker.forbids(part) && !airspace.is_inclusion(part);
        for span in airspace.spans(leg.from.at, leg.to.at, 0.0, is_shown) {
            let (from_s, to_s) = (leg.start.expected_s, leg.end.expected_s);
            let [early_s, late_s] =
                [span.from, span.to].map(|share| from_s + (to_s - from_s) * share);
            let is_active = checker.is_active_between(span.part, leg.from.at, (early_s, late_s));
            cuts.push((
                span.part,
                is_active,
                [span.from, span.to].map(|share| start_m + leg.length_m * share.clamp(0.0, 1.0)),
            ));
        }
        start_m += leg.length_m;
    }
    cuts.sort_by_key(|cut| cut.0);
    cuts.dedup_by(|next, kept| {
        let joins = (next.0, next.1) == (kept.0, kept.1) && next.2[0] <= kept.2[1] + 1e-3;
        kept.2[1] = if joins { next.2[1] } else { kept.2[1] };
        joins
    });
    let section = |(part, is_active, [from_m, to_m]): (PartId, bool, [f64; 2])| {
        let place = |distance_m| {
            samples.partition_point(|it| it.distance_m < distance_m).min(samples.len() - 1)
        };
        let under = &samples[place(from_m)..=place(to_m)];
        let edge = |limit: Limit, margin_m: f64| {
            let point = move |it: &Sample| {
                let amsl_m = (limit.amsl_m(it.ground_m) + margin_m).min(top_m).max(it.ground_m);
                (it.distance_m.clamp(from_m, to_m) / 1e3, amsl_m)
            };
            let first = Sample { distance_m: from_m, ..under[0] };
            [point(&first)].into_iter().chain(under.iter().map(point))
        };
        let (floor, ceiling) = rules.outer_limits(airspace, part);
        let mut outline: Vec<_> = edge(floor, rules.vertical_margin_m).collect();
        let is_in_view = outline.iter().any(|point| point.1 < top_m);
        outline.extend(edge(ceiling, -rules.vertical_margin_m).rev());
        is_in_view.then_some(Section { outline, is_active })
    };
    cuts.into_iter().filter(|_| !samples.is_empty()).filter_map(section).collect()
}
