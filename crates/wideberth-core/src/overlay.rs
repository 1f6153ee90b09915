//! Unions and differences of areas in the plane.

use std::f64::consts::{PI, TAU};

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;

use crate::{Coord, Gnomonic, Outline, Point, polygon};

/// Polygons, each a shell and then its holes.
#[derive(Clone, Debug, Default)]
pub struct Area(Vec<Vec<Vec<[f64; 2]>>>);

impl Area {
    /// All that any of `polygons` covers. Each is a shell and then its holes, in either winding.
    pub fn union(polygons: impl IntoIterator<Item = Vec<Vec<Point>>>) -> Self {
        let wound = |(place, mut ring): (usize, Vec<Point>)| {
            if (polygon::signed_area(&ring) > 0.0) != (place == 0) {
                ring.reverse();
            }
            ring.iter().map(|point| [point.x, point.y]).collect::<Vec<_>>()
        };
        let rings = polygons.into_iter().flat_map(|rings| rings.into_iter().enumerate().map(wound));
        Self(rings.collect::<Vec<_>>().simplify_shape(FillRule::NonZero))
    }

    /// What of this area lies outside `other`.
    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.overlay(&other.0, OverlayRule::Difference, FillRule::NonZero))
    }

    /// Its polygons, as the positions that `projection` puts there.
    pub fn outlines(&self, projection: &Gnomonic) -> Vec<Outline> {
        let ring = |ring: &Vec<[f64; 2]>| -> Vec<Coord> {
            ring.iter().map(|&[x, y]| projection.unproject(Point::new(x, y))).collect()
        };
        let outline = |rings: &Vec<Vec<[f64; 2]>>| {
            let (shell, holes) = rings.split_first()?;
            Some(Outline::Polygon { shell: ring(shell), holes: holes.iter().map(ring).collect() })
        };
        self.0.iter().filter_map(outline).collect()
    }
}

/// A convex ring that covers all within `radius` of the segment between `ends`. A whole circle of it
/// has so many `sides`.
pub fn capsule(ends: [Point; 2], radius: f64, sides: u32) -> Vec<Point> {
    let (along, step) = (ends[1] - ends[0], TAU / f64::from(sides));
    let (first, reach) = (along.y.atan2(along.x), radius / (PI / f64::from(sides)).cos());
    let corner = |side: u32| {
        let angle = (f64::from(side) + 0.5) * step;
        ends[usize::from(angle.cos() > 0.0)] + Point::from_angle(first + angle) * reach
    };
    (0..sides).map(corner).collect()
}

#[test]
fn areas_match_their_closed_forms() {
    let size = |area: &Area| {
        let rings = area.0.iter().flatten();
        let points =
            |ring: &Vec<[f64; 2]>| Vec::from_iter(ring.iter().map(|it| Point::new(it[0], it[1])));
        rings.map(|ring| polygon::signed_area(&points(ring))).sum::<f64>()
    };
    let at = |x: f64| Point::new(x, x);
    let halves = [[at(0.0), at(60.0)], [at(40.0), at(100.0)]];
    let whole = Area::union(halves.map(|ends| vec![capsule(ends, 10.0, 256)]));
    let disc = Area::union([vec![capsule([at(50.0); 2], 5.0, 256)]]);
    let expected = 20.0 * at(100.0).length() + PI * 100.0;
    assert!((0.0..0.1).contains(&(size(&whole) - expected)));
    assert!((size(&whole.without(&disc)) - expected + PI * 25.0).abs() < 0.1);
}
