//! The chart that leads the report: a row for each method, and a panel for each measure in which
//! they differ.

use wideberth_core::Point;
use wideberth_draw::{Anchor, Element, Svg, colour, number, percent};

use super::GridScore;

const NAMES_WIDTH: f64 = 140.0;
const PANEL_WIDTH: f64 = 300.0;
const LONGEST_BAR: f64 = 200.0;
const TITLE_HEIGHT: f64 = 34.0;
const ROW_HEIGHT: f64 = 28.0;

struct Measure {
    title: &'static str,
    of: fn(&GridScore) -> Option<f64>,
    label: fn(f64) -> String,
}

const MEASURES: [Measure; 3] = [
    Measure { title: "Test flights that arrive", of: |it| Some(it.success_rate), label: percent },
    Measure { title: "Cost over the optimum", of: GridScore::excess, label: percent },
    Measure {
        title: "Steps spent learning a map",
        of: |it| (it.episodes > 0.0).then_some(it.total_steps),
        label: |steps| number(steps, 0),
    },
];

impl Measure {
    fn separates(&self, scores: &[GridScore]) -> bool {
        let labels: Vec<String> = scores.iter().filter_map(self.of).map(self.label).collect();
        labels.windows(2).any(|pair| pair[0] != pair[1])
    }
}

/// The chart, unless no measure tells the methods apart.
pub(super) fn chart(scores: &[GridScore]) -> Option<Svg> {
    let measures: Vec<&Measure> = MEASURES.iter().filter(|it| it.separates(scores)).collect();
    if measures.is_empty() {
        return None;
    }
    let middle = |row: usize| TITLE_HEIGHT + ROW_HEIGHT * (row as f64 + 0.5);
    let width = NAMES_WIDTH + PANEL_WIDTH * measures.len() as f64;
    let mut svg = Svg::new(width, middle(scores.len()), "What separates the methods");
    for (row, score) in scores.iter().enumerate() {
        let at = Point::new(NAMES_WIDTH - 10.0, middle(row) + 4.0);
        svg.add(Element::text(at, score.name).anchor(Anchor::End));
    }
    for (panel, measure) in measures.into_iter().enumerate() {
        let left = NAMES_WIDTH + PANEL_WIDTH * panel as f64;
        svg.add(Element::text(Point::new(left, 22.0), measure.title).size(14.0).bold());
        let largest = scores.iter().filter_map(measure.of).fold(f64::MIN_POSITIVE, f64::max);
        for (row, value) in scores.iter().map(measure.of).enumerate() {
            let length = LONGEST_BAR * value.unwrap_or(0.0).max(0.0) / largest;
            let bar = Element::rect(Point::new(left, middle(row) - 9.0), length, 18.0);
            svg.add(bar.fill(colour::BLUE));
            let label = value.map_or("-".into(), measure.label);
            svg.add(Element::text(Point::new(left + length + 6.0, middle(row) + 4.0), &label));
        }
        let ends =
            [TITLE_HEIGHT, middle(scores.len()) - ROW_HEIGHT / 2.0].map(|y| Point::new(left, y));
        svg.add(Element::line(ends[0], ends[1]).stroke(colour::GREY, 1.0));
    }
    Some(svg)
}
