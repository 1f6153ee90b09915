//! What a survey covers and takes, for programs and for people.

use std::fmt;

use serde::Serialize;
use wideberth_draw::number;

use super::covered::Uncovered;
use crate::summary::write_lines;
use crate::words::{area, counted, duration, list, metres};
use crate::{Plan, Summary};

/// The figures of a survey.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SurveyReport {
    /// Its flight, or all of its flights one after the other.
    #[serde(flatten)]
    pub summary: Summary,
    /// The share of the site that lies within half a swath of a line, from 0 to 1.
    pub coverage: f64,
    /// The site's area.
    pub area_m2: f64,
    /// The rest of it, by cause, the largest first.
    pub uncovered: Vec<Uncovered>,
    /// How many lines are flown.
    pub lines: usize,
    /// The distance between them.
    pub spacing_m: f64,
    /// How many photos are taken.
    pub photos: usize,
    /// The distance between them.
    pub photo_spacing_m: f64,
    /// The height above the ground.
    pub height_m: f64,
    /// The ground in a pixel, if the camera is known.
    pub resolution_cm: Option<f64>,
    /// Each flight, if the endurance makes several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flights: Vec<Summary>,
}

/// The figures of `flights`, flown one after the other. There is at least one.
pub(super) fn together(flights: &[Plan]) -> Summary {
    let mut all = flights[0].summary.clone();
    for Plan { summary: next, .. } in &flights[1..] {
        let (before_s, before_m) = (all.duration_s, all.length_m);
        all.waypoints.extend(
            next.waypoints
                .iter()
                .map(|&it| crate::RouteWaypoint { time_s: before_s + it.time_s, ..it }),
        );
        all.holds.extend(
            next.holds.iter().map(|&it| crate::Hold { distance_m: before_m + it.distance_m, ..it }),
        );
        all.length_m += next.length_m;
        all.direct_m += next.direct_m;
        all.duration_s += next.duration_s;
        all.least_duration_s += next.least_duration_s;
        all.flight_time_s += next.flight_time_s;
        all.climb_m += next.climb_m;
        all.heights_m =
            all.heights_m.zip(next.heights_m).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]);
        all.zones_passed.extend(next.zones_passed.iter().cloned());
        all.remarks.absorb(&next.remarks, before_m);
    }
    all.zones_passed.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    let mut seen = std::collections::HashSet::new();
    all.zones_passed.retain(|passed| seen.insert(passed.zone.clone()));
    all
}

impl fmt::Display for SurveyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = |it: &Uncovered| {
            format!("{} by {}", area(it.area_m2), it.zone.as_deref().unwrap_or("the edge"))
        };
        let causes: Vec<_> =
            self.uncovered.iter().filter(|it| it.area_m2 >= 1.0).map(cause).collect();
        let resolution = self.resolution_cm.map(|cm| format!(", at {} cm a pixel", number(cm, 2)));
        let times: Vec<_> =
            self.flights.iter().map(|flight| duration(flight.flight_time_s)).collect();
        // It is never rounded up to all of the site.
        let percent = (1e3 * self.coverage + 1e-6).floor() / 10.0;
        let own = [
            ("coverage", format!("{percent}% of {}", area(self.area_m2))),
            ("left out", list(&causes)),
            (
                "lines",
                format!(
                    "{}, {} apart and {} high",
                    self.lines,
                    metres(self.spacing_m),
                    metres(self.height_m)
                ),
            ),
            (
                "photos",
                format!(
                    "{}, one every {}{}",
                    self.photos,
                    metres(self.photo_spacing_m),
                    resolution.unwrap_or_default()
                ),
            ),
            (
                "flights",
                if times.is_empty() {
                    String::new()
                } else {
                    format!("{}: {}", counted(times.len(), "flight"), list(&times))
                },
            ),
        ];
        let shared =
            self.summary.lines().into_iter().filter(|line| !["detour", "bound"].contains(&line.0));
        write_lines(f, own.into_iter().chain(shared))
    }
}
