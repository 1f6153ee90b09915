//! One SVG element, in page coordinates.

use std::fmt::{self, Display};

use wideberth_core::Point;

use crate::text::{escape, trimmed};

/// Which part of a text stands at its point, in place of its left end.
#[derive(Clone, Copy, Debug)]
pub enum Anchor {
    /// Its middle.
    Middle,
    /// Its right end.
    End,
}

/// An element of a picture. It has no fill and no stroke until given one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Element {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    content: String,
}

impl Element {
    fn new(tag: &'static str) -> Self {
        Self { tag, attributes: Vec::new(), content: String::new() }
    }

    /// Several shapes that share attributes or move together.
    pub fn group(shapes: impl IntoIterator<Item = Element>) -> Self {
        shapes.into_iter().fold(Self::new("g"), Self::child)
    }

    /// A circle.
    pub fn circle(centre: Point, radius: f64) -> Self {
        Self::new("circle").measures([("cx", centre.x), ("cy", centre.y), ("r", radius)])
    }

    /// A rectangle from its top left corner.
    pub fn rect(corner: Point, width: f64, height: f64) -> Self {
        let measures = [("x", corner.x), ("y", corner.y), ("width", width), ("height", height)];
        Self::new("rect").measures(measures)
    }

    /// A straight line.
    pub fn line(from: Point, to: Point) -> Self {
        Self::polyline([from, to])
    }

    /// An open path.
    pub fn polyline(points: impl IntoIterator<Item = Point>) -> Self {
        Self::new("path").set("d", path_data(points))
    }

    /// A closed path.
    pub fn polygon(points: impl IntoIterator<Item = Point>) -> Self {
        Self::rings([points])
    }

    /// Closed paths as one area; a ring inside another is a hole.
    pub fn rings(rings: impl IntoIterator<Item = impl IntoIterator<Item = Point>>) -> Self {
        let paths = rings.into_iter().map(path_data).filter(|data| !data.is_empty());
        let data: String = paths.map(|data| data + "Z").collect();
        Self::new("path").set("d", data).set("fill-rule", "evenodd")
    }

    /// A line of text whose baseline starts at `at`.
    pub fn text(at: Point, text: &str) -> Self {
        let element = Self { content: escape(text), ..Self::new("text") };
        element.measures([("x", at.x), ("y", at.y)]).fill(crate::colour::INK)
    }

    /// Centred text that stays legible over anything.
    pub fn label(at: Point, text: &str) -> Self {
        let text = Self::text(at, text).anchor(Anchor::Middle);
        text.stroke(crate::colour::PAPER, 3.0).set("paint-order", "stroke")
    }

    /// Sets any attribute, replacing an earlier value.
    pub fn set(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes.retain(|(held, _)| *held != name);
        self.attributes.push((name, escape(&value.to_string())));
        self
    }

    /// Fills with `colour`.
    pub fn fill(self, colour: &str) -> Self {
        self.set("fill", colour)
    }

    /// Fills with `colour`, letting what is below show through.
    pub fn tint(self, colour: &str, opacity: f64) -> Self {
        self.fill(colour).measures([("fill-opacity", opacity)])
    }

    /// Draws the outline.
    pub fn stroke(self, colour: &str, width: f64) -> Self {
        self.set("stroke", colour).measures([("stroke-width", width)])
    }

    /// Makes the outline dashed.
    pub fn dashed(self) -> Self {
        self.set("stroke-dasharray", "5 5")
    }

    /// Makes the whole shape see-through, from 0 (unseen) to 1.
    pub fn opacity(self, opacity: f64) -> Self {
        self.measures([("opacity", opacity)])
    }

    /// Sets the size of text; the default is 12.
    pub fn size(self, size: f64) -> Self {
        self.measures([("font-size", size)])
    }

    /// Makes text bold.
    pub fn bold(self) -> Self {
        self.set("font-weight", "bold")
    }

    /// Aligns text.
    pub fn anchor(self, anchor: Anchor) -> Self {
        self.set("text-anchor", ["middle", "end"][anchor as usize])
    }

    /// Adds text that shows when the pointer rests on the shape.
    pub fn tooltip(self, text: &str) -> Self {
        self.child(Self { content: escape(text), ..Self::new("title") })
    }

    fn child(mut self, child: Element) -> Self {
        self.content += &child.to_string();
        self
    }

    /// Moves the shape from the first of `frames` of (seconds, position) on, in a loop of `period_s`.
    pub fn travel(self, frames: &[(f64, Point)], period_s: f64) -> Self {
        let animation = Self::new("animateTransform").set("attributeName", "transform");
        let offsets = frames.iter().map(|&(time, at)| (time, pair(at - frames[0].1)));
        self.looping(animation.set("type", "translate"), offsets, period_s)
    }

    /// Shows the shape only from `from_s` to `to_s` of each loop of `period_s`.
    pub fn shown_during(self, from_s: f64, to_s: f64, period_s: f64) -> Self {
        let state = |shown: bool| String::from(if shown { "visible" } else { "hidden" });
        let animation = Self::new("animate").set("attributeName", "visibility");
        let frames = [(0.0, state(from_s <= 0.0)), (from_s, state(true)), (to_s, state(false))];
        let shape = self.set("visibility", state(from_s <= 0.0));
        shape.looping(animation.set("calcMode", "discrete"), frames.into_iter(), period_s)
    }

    fn looping(
        self,
        animation: Element,
        frames: impl Iterator<Item = (f64, String)>,
        period_s: f64,
    ) -> Self {
        let share = |time: f64| trimmed((time / period_s).clamp(0.0, 1.0), 5);
        let (times, values): (Vec<_>, Vec<_>) =
            frames.map(|(time, value)| (share(time), value)).unzip();
        let (Some(first), Some(last)) = (values.first(), values.last()) else {
            return self;
        };
        // Viewers ignore an animation whose key times do not run from exactly 0 to 1.
        self.child(
            animation
                .set("keyTimes", format_args!("0;{};1", times.join(";")))
                .set("values", format_args!("{first};{};{last}", values.join(";")))
                .set("dur", format_args!("{}s", trimmed(period_s, 3)))
                .set("repeatCount", "indefinite"),
        )
    }

    fn measures<const N: usize>(self, measures: [(&'static str, f64); N]) -> Self {
        measures.into_iter().fold(self, |shape, (name, value)| shape.set(name, trimmed(value, 2)))
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}", self.tag)?;
        for (name, value) in &self.attributes {
            write!(out, " {name}=\"{value}\"")?;
        }
        match self.content.as_str() {
            "" => write!(out, "/>"),
            content => write!(out, ">{content}</{}>", self.tag),
        }
    }
}

fn pair(point: Point) -> String {
    format!("{} {}", trimmed(point.x, 1), trimmed(point.y, 1))
}

fn path_data(points: impl IntoIterator<Item = Point>) -> String {
    let finite = points.into_iter().filter(|point| point.x.is_finite() && point.y.is_finite());
    let mut pairs: Vec<String> = finite.map(pair).collect();
    pairs.dedup();
    if pairs.is_empty() { String::new() } else { format!("M{}", pairs.join(" ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_attributes_cannot_break_out() {
        let shape = Element::text(Point::new(1.0, 2.5), "</text>").fill("\"><x");
        let expected = r#"<text x="1" y="2.5" fill="&quot;&gt;&lt;x">&lt;/text&gt;</text>"#;
        assert_eq!(shape.to_string(), expected);
    }

    #[test]
    fn an_animation_holds_its_ends_for_the_whole_loop() {
        let frames = [(1.0, Point::new(5.0, 1.0)), (3.0, Point::new(7.0, 1.0))];
        let shape = Element::new("g").travel(&frames, 4.0).to_string();
        assert!(shape.contains(r#"keyTimes="0;0.25;0.75;1" values="0 0;0 0;2 0;2 0" dur="4s""#));
    }
}
