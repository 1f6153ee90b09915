//! From the world, where y points up, to the page, where it points down.

use wideberth_core::Point;

use crate::Element;

/// Maps world points to page points at one scale for both axes.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    world_centre: Point,
    page_centre: Point,
    scale: f64,
}

impl Viewport {
    /// The largest view of all `points` on a page of `size`, with `padding` at each side.
    pub fn fit(points: impl IntoIterator<Item = Point>, size: [f64; 2], padding: f64) -> Self {
        let (low, high) = Point::extent(points);
        let span = high - low;
        let scale = ((size[0] - 2.0 * padding) / span.x).min((size[1] - 2.0 * padding) / span.y);
        Self {
            world_centre: low.lerp(high, 0.5),
            page_centre: Point::new(size[0], size[1]) / 2.0,
            scale: if scale.is_finite() && scale > 0.0 { scale } else { 1.0 },
        }
    }

    /// The same view moved by `offset` on the page, for panels side by side.
    pub fn shifted(self, offset: Point) -> Self {
        Self { page_centre: self.page_centre + offset, ..self }
    }

    /// Where a world point lies on the page.
    pub fn point(&self, world: Point) -> Point {
        let offset = (world - self.world_centre) * self.scale;
        self.page_centre + Point::new(offset.x, -offset.y)
    }

    /// Where each of several world points lies on the page.
    pub fn points(&self, world: impl IntoIterator<Item = Point>) -> Vec<Point> {
        world.into_iter().map(|point| self.point(point)).collect()
    }

    /// The open path through world points.
    pub fn polyline(&self, world: impl IntoIterator<Item = Point>) -> Element {
        Element::polyline(self.points(world))
    }

    /// The circle with a centre and a radius in the world.
    pub fn circle(&self, centre: Point, radius: f64) -> Element {
        Element::circle(self.point(centre), self.length(radius))
    }

    /// The world point under a point of the page.
    pub(crate) fn world(&self, page: Point) -> Point {
        let offset = (page - self.page_centre) / self.scale;
        self.world_centre + Point::new(offset.x, -offset.y)
    }

    /// How long a world length is on the page.
    pub fn length(&self, world: f64) -> f64 {
        world * self.scale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn north_is_up_and_the_longer_side_fills_the_page() {
        let view = Viewport::fit([Point::new(0.0, 0.0), Point::new(10.0, 5.0)], [120.0; 2], 10.0);
        assert_eq!(view.point(Point::new(10.0, 5.0)), Point::new(110.0, 35.0));
        assert_eq!(view.world(Point::new(110.0, 35.0)), Point::new(10.0, 5.0));
        assert_eq!(Viewport::fit([], [120.0; 2], 10.0).length(1.0), 1.0);
    }
}
