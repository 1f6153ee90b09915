//! The summary, plot and page of a replay.

use serde::Serialize;
use wideberth_core::{Gnomonic, Point};
use wideberth_draw::{Chart, Element, Page, Series, Svg, TextTable, Viewport, colour, number};

use super::{FilterStep, Filtered, HorizonScore, Replay};
use crate::GateResult;

/// The most points of each kind in a plot; longer recordings are thinned.
const MAX_DRAWN: usize = 6000;
const MAP: [f64; 2] = [560.0, 400.0];

/// What a replay of many objects came to.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayReport<'a> {
    #[serde(skip)]
    replay: &'a Replay,
    #[serde(skip)]
    filtered: &'a [Filtered],
    /// How many objects there were.
    pub objects: usize,
    /// How many fixes they had.
    pub fixes: usize,
    /// How many of those lay outside the gate.
    pub outliers: usize,
    /// The prediction errors.
    pub horizons: Vec<HorizonScore>,
}

impl<'a> ReplayReport<'a> {
    /// Sums up what `replay` made of some objects.
    pub fn new(replay: &'a Replay, filtered: &'a [Filtered]) -> Self {
        let steps = || filtered.iter().flat_map(|object| &object.steps);
        Self {
            replay,
            filtered,
            objects: filtered.len(),
            fixes: steps().count(),
            outliers: steps().filter(is_outlier).count(),
            horizons: replay.scores(filtered.iter()),
        }
    }

    /// The counts, in a line.
    pub fn headline(&self) -> String {
        format!("Objects: {}. Fixes: {}. Outliers: {}.", self.objects, self.fixes, self.outliers)
    }

    /// The prediction errors.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::new([
            "Ahead, s",
            "Predictions",
            "Mean error, m",
            "Median, m",
            "Last two fixes: mean, m",
            "Median, m",
        ]);
        for HorizonScore { horizon_s, count, filter, two_fixes } in &self.horizons {
            let errors = [filter.mean_m, filter.median_m, two_fixes.mean_m, two_fixes.median_m];
            let cells = [*horizon_s, *count as f64].into_iter().chain(errors);
            table.row(cells.map(|cell| number(cell, 2)));
        }
        table
    }

    /// The tracks beside the error against the horizon, as SVG.
    pub fn svg(&self) -> String {
        let curve = |name: &str, error: fn(&HorizonScore) -> f64| {
            Series::line(name, self.horizons.iter().map(|score| (score.horizon_s, error(score))))
        };
        let chart = Chart::new("Mean prediction error", "seconds ahead", "metres")
            .size(MAP[0], MAP[1])
            .with(curve("filter", |score| score.filter.mean_m))
            .with(curve("last two fixes", |score| score.two_fixes.mean_m).dashed());
        let mut both = Svg::new(2.0 * MAP[0], MAP[1], "Filtered tracks and their prediction error");
        both.inset(Point::default(), &self.map());
        both.inset(Point::new(MAP[0], 0.0), &chart.picture());
        both.finish()
    }

    /// Everything, as one HTML page.
    pub fn html(&self) -> String {
        Page::new("Filtered tracks")
            .paragraph(&self.headline())
            .table(&self.table())
            .figure(&self.svg(), "Errors are level distances to the recording at the later time.")
            .html()
    }

    fn map(&self) -> Svg {
        let steps = || self.filtered.iter().flat_map(|object| &object.steps);
        let origin = steps().nth(self.fixes / 2).map(|step| step.now.at).unwrap_or_default();
        let projection = Gnomonic::new(self.replay.space, origin);
        let view = Viewport::fit(steps().map(|step| projection.project(step.now.at)), MAP, 44.0);
        let every = self.fixes.div_ceil(MAX_DRAWN).max(1);
        let dot = |step: &FilterStep, radius| {
            Element::circle(view.point(projection.project(step.fix.at)), radius)
        };
        let mut map = Svg::new(MAP[0], MAP[1], "Tracks");
        for step in steps().step_by(every) {
            map.add(dot(step, 1.4).fill(colour::GREY));
        }
        for object in self.filtered {
            let path =
                object.steps.iter().step_by(every).map(|step| projection.project(step.now.at));
            map.add(Element::polyline(view.points(path)).stroke(colour::BLUE, 1.0));
        }
        for step in steps().filter(is_outlier).take(MAX_DRAWN) {
            map.add(dot(step, 3.0).fill(colour::RED));
        }
        let key = [(colour::GREY, "fix"), (colour::BLUE, "filtered"), (colour::RED, "outlier")];
        map.key(Point::new(12.0, 12.0), &key);
        map.scale_bar(&view, "m");
        map
    }
}

fn is_outlier(step: &&FilterStep) -> bool {
    step.gating == GateResult::Outlier
}
