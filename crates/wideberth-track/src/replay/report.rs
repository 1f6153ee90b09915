//! The summary, plot and page of a replay.

use serde::Serialize;
use wideberth_core::{Gnomonic, Point};
use wideberth_draw::{
    Chart, Element, Page, Series, Svg, TextTable, Viewport, colour, number, percent,
};

use super::{FilterStep, Filtered, HorizonScore, Replay};
use crate::{FilterError, FilterMethod, FilterSettings, GateResult};

/// The most points of each kind in a plot; longer recordings are thinned.
const MAX_DRAWN: usize = 6000;
/// The size of the map, and of each chart.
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
            "95% circle: radius, m",
            "Covers",
        ]);
        for score in &self.horizons {
            let HorizonScore { filter, two_fixes, .. } = score;
            let errors = [filter.mean_m, filter.median_m, two_fixes.mean_m, two_fixes.median_m];
            let cells = [&[score.horizon_s, score.count as f64][..], &errors, &[score.radius_m]];
            let numbers = cells.concat().into_iter().map(|cell| number(cell, 2));
            table.row(numbers.chain([percent(score.coverage)]));
        }
        table
    }

    /// Every filter's error against the horizon, beside the tracks, as SVG.
    pub fn svg(&self) -> Result<String, FilterError> {
        let mut both = Svg::new(2.0 * MAP[0], MAP[1], "Prediction errors and filtered tracks");
        both.inset(Point::default(), &self.errors_chart()?.picture());
        both.inset(Point::new(MAP[0], 0.0), &self.map());
        Ok(both.finish())
    }

    /// Everything, as one HTML page.
    pub fn html(&self) -> Result<String, FilterError> {
        let name = self.replay.settings.method.name();
        Ok(Page::new("Filtered tracks")
            .figure(&self.svg()?, "Errors are level distances to the recording at the later time.")
            .paragraph(&format!("Filter: {name}. {}", self.headline()))
            .table(&self.table())
            .html())
    }

    /// Runs the other filters on the same fixes, to draw them beside this one.
    fn errors_chart(&self) -> Result<Chart, FilterError> {
        let curve = |name: &str, scores: &[HorizonScore], error: fn(&HorizonScore) -> f64| {
            Series::line(name, scores.iter().map(|score| (score.horizon_s, error(score))))
        };
        let mut chart = Chart::new("Mean prediction error", "seconds ahead", "metres");
        for method in [
            FilterMethod::Adaptive,
            FilterMethod::Kalman,
            FilterMethod::named("alpha-beta", Some(FilterMethod::ALPHA), None)?,
            FilterMethod::Smoothing { alpha: FilterMethod::ALPHA },
        ] {
            let is_own = method.name() == self.replay.settings.method.name();
            let scores = if is_own { &self.horizons } else { &self.scores_of(method)? };
            chart = chart.with(curve(method.name(), scores, |score| score.filter.mean_m));
        }
        let plain = curve("last two fixes", &self.horizons, |score| score.two_fixes.mean_m);
        Ok(chart.with(plain.dashed().colour(colour::INK)).log_y().size(MAP[0], MAP[1]))
    }

    fn scores_of(&self, method: FilterMethod) -> Result<Vec<HorizonScore>, FilterError> {
        let settings = FilterSettings { method, ..self.replay.settings };
        let replay = Replay { settings, ..self.replay.clone() };
        let again = |object: &Filtered| {
            let fixes: Vec<_> = object.steps.iter().map(|step| step.fix).collect();
            Ok(Filtered { steps: Vec::new(), ..replay.run(&fixes)? })
        };
        let filtered: Vec<_> = self.filtered.iter().map(again).collect::<Result<_, _>>()?;
        Ok(replay.scores(filtered.iter()))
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
