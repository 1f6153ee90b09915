//! Line and scatter charts.

use wideberth_core::Point;

use crate::axis::ChartAxis;
use crate::{Anchor, Element, Svg, colour, text};

/// One named set of (x, y) values.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    name: String,
    values: Vec<(f64, f64)>,
    shape: Shape,
    dashed: bool,
    colour: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Line,
    /// Of this radius.
    Dots(f64),
    Area,
}

const DOT_RADIUS: f64 = 2.5;

impl Series {
    /// Values joined by a line. An empty name stays out of the key.
    pub fn line(name: impl Into<String>, values: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let values = values.into_iter().collect();
        Self { name: name.into(), values, shape: Shape::Line, dashed: false, colour: None }
    }

    /// Values as dots.
    pub fn dots(name: impl Into<String>, values: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { shape: Shape::Dots(DOT_RADIUS), ..Self::line(name, values) }
    }

    /// Values as the corners of a tinted area.
    pub fn area(name: impl Into<String>, values: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { shape: Shape::Area, ..Self::line(name, values) }
    }

    /// Makes it dots that stand out.
    pub fn large(self) -> Self {
        Self { shape: Shape::Dots(2.0 * DOT_RADIUS), ..self }
    }

    /// Dashes the line.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Uses `colour` in place of the palette's next.
    pub fn colour(self, colour: &'static str) -> Self {
        Self { colour: Some(colour), ..self }
    }
}

/// Series on shared axes. Values that an axis cannot show (not finite, or not positive on a log
/// axis) are left out.
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart {
    title: String,
    labels: [String; 2],
    log_y: bool,
    size: [f64; 2],
    series: Vec<Series>,
}

impl Chart {
    /// An empty chart of 560 x 360 with linear axes.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        let labels = [x_label.into(), y_label.into()];
        Self { title: title.into(), labels, log_y: false, size: [560.0, 360.0], series: vec![] }
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(self) -> Self {
        Self { log_y: true, ..self }
    }

    /// Sets the size on the page.
    pub fn size(self, width: f64, height: f64) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Adds a series.
    pub fn with(mut self, mut series: Series) -> Self {
        series.colour.get_or_insert(colour::series(self.series.len()));
        self.series.push(series);
        self
    }

    /// The chart as SVG text.
    pub fn svg(&self) -> String {
        self.picture().finish()
    }

    /// The chart as a picture, to draw on or to set into another.
    pub fn picture(&self) -> Svg {
        let [width, height] = self.size;
        let mut svg = Svg::new(width, height, &self.title);
        let all = || self.series.iter().flat_map(|series| self.showable(series));
        let across = ChartAxis::holding(all().map(|(x, _)| x), false);
        let up = ChartAxis::holding(all().map(|(_, y)| y), self.log_y);
        let widest = up.ticks().iter().map(|tick| text::width(&tick.1, 12.0)).fold(0.0, f64::max);
        let (left, right, bottom) = (widest + 36.0, width - 26.0, height - 46.0);
        svg.add(Element::text(Point::new(left, 22.0), &self.title).size(14.0).bold());
        let top = self.draw_key(&mut svg, left) + 16.0;
        let at =
            |x: f64, y: f64| Point::new(left + x * (right - left), bottom + y * (top - bottom));

        for (share, label) in across.ticks() {
            svg.add(Element::line(at(share, 0.0), at(share, 1.0)).stroke(colour::FAINT, 1.0));
            let below = at(share, 0.0) + Point::new(0.0, 17.0);
            svg.add(Element::text(below, &label).anchor(Anchor::Middle));
        }
        for (share, label) in up.ticks() {
            svg.add(Element::line(at(0.0, share), at(1.0, share)).stroke(colour::FAINT, 1.0));
            let beside = at(0.0, share) + Point::new(-7.0, 4.0);
            svg.add(Element::text(beside, &label).anchor(Anchor::End));
        }
        let axes = [at(0.0, 1.0), at(0.0, 0.0), at(1.0, 0.0)];
        svg.add(Element::polyline(axes).stroke(colour::GREY, 1.0));
        let below = Point::new(at(0.5, 0.0).x, height - 10.0);
        svg.add(Element::text(below, &self.labels[0]).anchor(Anchor::Middle));
        let beside = Element::text(Point::new(-at(0.0, 0.5).y, 18.0), &self.labels[1]);
        svg.add(beside.anchor(Anchor::Middle).set("transform", "rotate(-90)"));

        for series in &self.series {
            let colour = series.colour.unwrap_or(colour::INK);
            let points = self.showable(series).map(|(x, y)| at(across.share(x), up.share(y)));
            svg.add(match series.shape {
                Shape::Area => Element::polygon(points).tint(colour, 0.3),
                Shape::Line if series.values.len() > 1 => {
                    let line = Element::polyline(points).stroke(colour, 1.8);
                    if series.dashed { line.dashed() } else { line }
                }
                shape => {
                    let radius = if let Shape::Dots(radius) = shape { radius } else { DOT_RADIUS };
                    Element::group(points.map(|point| Element::circle(point, radius)))
                        .tint(colour, 0.75)
                }
            });
        }
        svg
    }

    fn showable(&self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        let shows = |value: f64, log: bool| value.abs() < 1e300 && (!log || value > 0.0);
        let values = series.values.iter().copied();
        values.filter(move |&(x, y)| shows(x, false) && shows(y, self.log_y))
    }

    /// Draws the key in rows under the title, where it hides no data. Returns its last baseline.
    fn draw_key(&self, svg: &mut Svg, left: f64) -> f64 {
        let mut at = Point::new(f64::INFINITY, 22.0);
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let width = text::width(&series.name, 12.0) + 32.0;
            if at.x + width > self.size[0] {
                at = Point::new(left, at.y + 19.0);
            }
            svg.key_entry(at, (series.colour.unwrap_or(colour::INK), &series.name));
            at.x += width;
        }
        at.y
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_cannot_be_shown_change_nothing() {
        let chart = |values: &[(f64, f64)]| {
            Chart::new("t", "x", "y").log_y().with(Series::line("<s>", values.to_vec())).svg()
        };
        let clean = chart(&[(0.0, 1.0), (2.0, 50.0)]);
        assert_eq!(chart(&[(0.0, 1.0), (f64::NAN, 3.0), (9.0, 0.0), (2.0, 50.0)]), clean);
        assert!(clean.contains("&lt;s&gt;") && !chart(&[]).contains("NaN"));
    }
}
