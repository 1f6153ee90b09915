//! A whole SVG picture.

use wideberth_core::Point;

use crate::text::{self, escape, number};
use crate::{Element, Viewport, axis, colour};

/// A picture on a white page; later shapes cover earlier ones.
#[derive(Clone, Debug)]
pub struct Svg {
    width: f64,
    height: f64,
    body: String,
}

impl Svg {
    /// An empty page. `title` names it for screen readers and is not drawn.
    pub fn new(width: f64, height: f64, title: &str) -> Self {
        let mut svg = Self { width, height, body: format!("<title>{}</title>\n", escape(title)) };
        svg.add(Element::rect(Point::default(), width, height).fill(colour::PAPER));
        svg
    }

    /// Draws a shape.
    pub fn add(&mut self, shape: Element) {
        self.body += &shape.to_string();
        self.body.push('\n');
    }

    /// Draws another picture, such as a chart, with its top left at `corner`. It is cut to its size.
    pub fn inset(&mut self, corner: Point, picture: &Svg) {
        let Self { width, height, body } = picture;
        let Point { x, y } = corner;
        self.body += &format!(
            "<svg x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\">{body}</svg>\n"
        );
    }

    /// Draws a boxed key of (colour, meaning) with its top left at `corner`.
    pub fn key(&mut self, corner: Point, entries: &[(&str, &str)]) {
        let widest = entries.iter().map(|(_, label)| text::width(label, 12.0)).fold(0.0, f64::max);
        let frame = Element::rect(corner, widest + 38.0, entries.len() as f64 * 18.0 + 10.0);
        self.add(frame.tint(colour::PAPER, 0.9).stroke(colour::FAINT, 1.0).set("rx", 4));
        for (row, entry) in entries.iter().enumerate() {
            self.key_entry(corner + Point::new(8.0, 18.0 + row as f64 * 18.0), *entry);
        }
    }

    pub(crate) fn key_entry(&mut self, baseline: Point, (colour, label): (&str, &str)) {
        self.add(
            Element::rect(baseline - Point::new(0.0, 8.0), 14.0, 8.0).fill(colour).set("rx", 2),
        );
        self.add(Element::text(baseline + Point::new(20.0, 0.0), label));
    }

    /// Draws a bar of a round length in `unit` at the bottom left. Many metres become kilometres.
    pub fn scale_bar(&mut self, view: &Viewport, unit: &str) {
        let length = axis::round_step(self.width / 7.0 / view.length(1.0));
        let label = match unit {
            "m" if length >= 1000.0 => format!("{} km", number(length / 1000.0, 0)),
            _ => format!("{} {unit}", number(length, 6)),
        };
        let left = Point::new(16.0, self.height - 14.0);
        let right = left + Point::new(view.length(length), 0.0);
        let tick = Point::new(0.0, -5.0);
        let bar = [left + tick, left, right, right + tick];
        self.add(Element::polyline(bar).stroke(colour::INK, 1.5));
        self.add(Element::text(left + Point::new(6.0, -6.0), &label));
    }

    /// The picture, fit for a `.svg` file or a page.
    pub fn finish(&self) -> String {
        let Self { width, height, body } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" fill=\"none\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" \
             stroke-linejoin=\"round\" stroke-linecap=\"round\">\n{body}</svg>\n"
        )
    }
}

impl Extend<Element> for Svg {
    fn extend<Shapes: IntoIterator<Item = Element>>(&mut self, shapes: Shapes) {
        shapes.into_iter().for_each(|shape| self.add(shape));
    }
}
