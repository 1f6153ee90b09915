//! The design charts of Kvasnikov and others (2021), as published and as corrected.

use wideberth_core::Point;
use wideberth_draw::{Chart, Series, Svg, colour};

use super::{Formula, Gains};

/// The size of each chart.
const CHART: Point = Point::new(560.0, 380.0);
/// The published values of c, and of q = L / 2σ.
const SIGMAS: [f64; 2] = [2.0, 3.0];
const WINDOWS: [f64; 5] = [4.0, 6.0, 8.0, 10.0, 20.0];
/// The foot of the logarithmic axis of manoeuvres.
const LEAST_MANOEUVRE: f64 = 0.01;

/// Four charts as one SVG: how often each formula lets the object leave the window, the two
/// variances behind that, and the largest manoeuvre against α for c = 2 and 3.
pub fn charts() -> String {
    let mut all = Svg::new(2.0 * CHART.x, 2.0 * CHART.y, "Design charts of the α-β filter");
    let [narrow, wide] = SIGMAS.map(manoeuvres);
    for (row, charts) in [(0.0, [escapes(), variances()]), (1.0, [narrow, wide])] {
        for (column, chart) in [0.0, 1.0].into_iter().zip(charts) {
            let corner = Point::new(column * CHART.x, row * CHART.y);
            all.inset(corner, &chart.size(CHART.x, CHART.y).picture());
        }
    }
    all.finish()
}

/// `value` against α from 0.1 to 1, each with its recommended β.
fn curve(value: impl Fn(Gains) -> f64) -> impl Iterator<Item = (f64, f64)> {
    let alphas = (20..=200).map(|step| f64::from(step) / 200.0);
    alphas.map(move |alpha| (alpha, value(Gains::recommended(alpha))))
}

fn escapes() -> Chart {
    let title = "Predictions outside the window, at each formula's limit";
    let mut chart = Chart::new(title, "α", "%");
    for sigmas in SIGMAS {
        let chance = |formula| curve(move |gains| 100.0 * gains.chance_outside(formula, sigmas));
        chart = chart
            .with(Series::line(format!("paper, c = {sigmas}"), chance(Formula::Paper)).dashed())
            .with(Series::line(format!("corrected, c = {sigmas}"), chance(Formula::Corrected)));
    }
    chart
}

fn variances() -> Chart {
    Chart::new("The variance that sizes the window", "α", "σ²")
        .with(Series::line("paper: the position's", curve(Gains::position_variance)).dashed())
        .with(Series::line("corrected: the prediction's", curve(Gains::prediction_variance)))
}

fn manoeuvres(sigmas: f64) -> Chart {
    let title = format!("Largest manoeuvre for c = {sigmas}; the paper's is dashed");
    let mut chart = Chart::new(&title, "α", "g·T²/σ").log_y();
    for (index, q) in WINDOWS.into_iter().enumerate() {
        let line = |name: String, formula| {
            let limits = curve(|gains| gains.largest_manoeuvre(formula, q, sigmas));
            Series::line(name, limits.filter(|&(_, limit)| limit >= LEAST_MANOEUVRE))
                .colour(colour::series(index))
        };
        chart = chart
            .with(line(format!("q = {q}"), Formula::Corrected))
            .with(line(String::new(), Formula::Paper).dashed());
    }
    chart
}
