//! A survey's lines, which a repair leaves only where it must.

use serde::Serialize;
use wideberth_core::envelope::{Leg, LegKind};
use wideberth_core::{
    Action, Airspace, Camera, Coord, Envelope, FlightPlan, Gnomonic, Outline, Restriction, Space,
    Zone,
};
use wideberth_formats::mission::Document;

/// A line still counts as flown within this many metres of the new flight.
const SAME_LINE_M: f64 = 0.1;
/// Legs whose courses differ by less than this sine are parallel.
const PARALLEL: f64 = 0.05;

/// For each step of a plan, whether the leg to it belongs to a survey.
pub struct Lines(Vec<bool>);

/// What a repair has cost a survey.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CoverageLost {
    /// The metres of its lines that are no longer flown.
    pub line_m: f64,
    /// Their share of all its lines, from 0 to 1.
    pub share: f64,
    /// Those metres times the distance between its lines, if it has parallel ones. Photos along the
    /// detours make up for some of it.
    pub area_m2: Option<f64>,
}

impl Lines {
    /// Those of `plan`, which came from `document`: its surveys, and all between waypoints where the
    /// camera is triggered by distance.
    pub fn of(plan: &FlightPlan, document: &Document) -> Self {
        let (mut is_triggered, mut is_under_way) = (false, false);
        let each = |step: &wideberth_core::Step| {
            let pattern = step
                .origin
                .and_then(|index| document.pattern_at(index))
                .map(|it| it.0.to_lowercase());
            let is_line = is_under_way
                && (is_triggered || matches!(pattern.as_deref(), Some("survey" | "corridorscan")));
            match step.action {
                Action::Camera(Camera::Every(_)) => is_triggered = true,
                Action::Camera(Camera::Stop) => is_triggered = false,
                Action::GoTo(_) => is_under_way = true,
                Action::TakeOff { .. } | Action::Land(_) | Action::Return => is_under_way = false,
                _ => {}
            }
            is_line && matches!(step.action, Action::GoTo(_))
        };
        Self(plan.steps.iter().map(each).collect())
    }

    pub fn hold(&self, leg: &Leg) -> bool {
        leg.kind == LegKind::Cruise
            && leg.jump.is_none()
            && leg.length_m > 0.0
            && self.0[leg.to_step - 1]
    }

    /// The ends of each, in `envelope`.
    pub fn ends(&self, envelope: &Envelope) -> Vec<[Coord; 2]> {
        envelope.route().filter(|leg| self.hold(leg)).map(|leg| [leg.from.at, leg.to.at]).collect()
    }
}

/// What of the lines between `ends` the flight of `envelope` leaves out, if anything.
pub fn coverage_lost(ends: &[[Coord; 2]], envelope: &Envelope) -> Option<CoverageLost> {
    let projection = Gnomonic::new(Space::Geographic, ends.first()?[0]);
    let flat = |leg: &Leg| {
        let shell = [leg.from.at, leg.to.at].map(|end| projection.project(end).into()).into();
        Zone::new("", Restriction::Prohibited, Outline::Polygon { shell, holes: Vec::new() })
    };
    let flown = Airspace::new(Space::Planar, envelope.route().map(flat).collect()).ok()?;
    let lines: Vec<_> = ends.iter().map(|ends| ends.map(|end| projection.project(end))).collect();
    let (mut whole_m, mut line_m) = (0.0, 0.0);
    for &[from, to] in &lines {
        let mut spans = flown.spans(from.into(), to.into(), SAME_LINE_M, |_| true);
        spans.sort_by(|a, b| a.from.total_cmp(&b.from));
        let add = |(reached, lost): (f64, f64), span: &wideberth_core::Span| {
            (reached.max(span.to), lost + (span.from - reached).max(0.0))
        };
        let (reached, lost) = spans.iter().fold((0.0, 0.0), add);
        whole_m += from.distance(to);
        line_m += from.distance(to) * (lost + (1.0 - reached).max(0.0));
    }
    let mean_m = whole_m / lines.len() as f64;
    let long: Vec<_> =
        lines.iter().filter(|[from, to]| from.distance(*to) >= 0.99 * mean_m).collect();
    let apart_m = |[a, b]: &[&[wideberth_core::Point; 2]; 2]| {
        let course = (a[1] - a[0]).unit();
        (course.cross((b[1] - b[0]).unit()).abs() < PARALLEL)
            .then(|| course.cross(b[0] - a[0]).abs())
            .filter(|&it| it > 1.0)
    };
    let mut spacings_m: Vec<f64> = long.array_windows().filter_map(apart_m).collect();
    spacings_m.sort_by(f64::total_cmp);
    let area_m2 = spacings_m.get(spacings_m.len() / 2).map(|spacing_m| spacing_m * line_m);
    (line_m >= 1.0).then_some(CoverageLost { line_m, share: line_m / whole_m, area_m2 })
}
