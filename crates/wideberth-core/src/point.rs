//! Points and vectors in a plane.

use serde::{Deserialize, Serialize};

/// A point or vector in a plane, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Metres east.
    pub x: f64,
    /// Metres north.
    pub y: f64,
}

impl Point {
    /// The point `(x, y)`.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The unit vector `radians` anticlockwise from east.
    #[inline]
    pub fn from_angle(radians: f64) -> Self {
        let (sin, cos) = radians.sin_cos();
        Self::new(cos, sin)
    }

    /// The unit vector `degrees` clockwise from north.
    pub fn from_bearing(degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self::new(sin, cos)
    }

    /// This vector turned anticlockwise by `radians`.
    #[inline]
    pub fn rotated(self, radians: f64) -> Self {
        let (sin, cos) = radians.sin_cos();
        self * cos + self.left() * sin
    }

    /// The turn from this direction to `other`, from -π to π and positive to the left.
    #[inline]
    pub fn angle_to(self, other: Self) -> f64 {
        self.cross(other).atan2(self.dot(other))
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The cross product: positive when `other` points to the left of `self`.
    #[inline]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// The squared length.
    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (other - self).length()
    }

    /// The same direction at length 1; the zero vector stays zero.
    #[inline]
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self / length } else { self }
    }

    /// This vector turned a quarter anticlockwise.
    #[inline]
    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The lesser of each coordinate.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The greater of each coordinate.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The lowest and highest corner of the box that holds `points`; the origin if there are none.
    pub fn extent(points: impl IntoIterator<Item = Self>) -> (Self, Self) {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        points.fold((first, first), |(low, high), point| (low.min(point), high.max(point)))
    }

    /// The point `share` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// The share of the way from `a` to `b` at which that segment comes nearest.
    #[inline]
    pub fn share_along(self, a: Self, b: Self) -> f64 {
        let along = b - a;
        let length_squared = along.length_squared();
        if length_squared > 0.0 {
            ((self - a).dot(along) / length_squared).clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    /// The nearest point of the segment from `a` to `b`.
    #[inline]
    pub fn nearest_on(self, a: Self, b: Self) -> Self {
        a.lerp(b, self.share_along(a, b))
    }

    /// Positive left of the line from `a` to `b`, negative right of it. The sign is exact
    /// (Shewchuk's `orient2d`).
    #[inline]
    pub fn side_of(self, a: Self, b: Self) -> f64 {
        let exact = |p: Self| robust::Coord { x: p.x, y: p.y };
        robust::orient2d(exact(a), exact(b), exact(self))
    }

    /// Whether two segments cross at a point inside both, decided exactly.
    #[inline]
    pub fn cut((a, b): (Self, Self), (c, d): (Self, Self)) -> bool {
        let opposite = |one: f64, other: f64| one < 0.0 && other > 0.0 || one > 0.0 && other < 0.0;
        opposite(c.side_of(a, b), d.side_of(a, b)) && opposite(a.side_of(c, d), b.side_of(c, d))
    }

    /// The nearest pair of points on two segments that do not [cut](Self::cut) each other.
    #[inline]
    pub fn nearest_pair((a, b): (Self, Self), (c, d): (Self, Self)) -> (Self, Self) {
        let gap = |pair: (Self, Self)| (pair.1 - pair.0).length_squared();
        let nearer = |best, pair| if gap(pair) < gap(best) { pair } else { best };
        let others = [(b, b.nearest_on(c, d)), (c.nearest_on(a, b), c), (d.nearest_on(a, b), d)];
        others.into_iter().fold((a, a.nearest_on(c, d)), nearer)
    }

    /// The nearest pair of points on any two segments; where they cross, the crossing twice.
    pub fn closest_approach((a, b): (Self, Self), (c, d): (Self, Self)) -> (Self, Self) {
        if !Self::cut((a, b), (c, d)) {
            return Self::nearest_pair((a, b), (c, d));
        }
        let crossing = a.lerp(b, a.side_of(c, d) / (a.side_of(c, d) - b.side_of(c, d)));
        (crossing, crossing)
    }
}

/// Implements a binary operator of `std::ops` for a vector type.
macro_rules! operator {
    ($operator:ident::$method:ident, |$a:ident: $vector:ty, $b:ident: $other:ty| $result:expr) => {
        impl std::ops::$operator<$other> for $vector {
            type Output = Self;
            #[inline]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        }
    };
}
pub(crate) use operator;

operator!(Add::add, |a: Point, b: Point| Point::new(a.x + b.x, a.y + b.y));
operator!(Sub::sub, |a: Point, b: Point| Point::new(a.x - b.x, a.y - b.y));
operator!(Mul::mul, |a: Point, factor: f64| Point::new(a.x * factor, a.y * factor));
operator!(Div::div, |a: Point, divisor: f64| Point::new(a.x / divisor, a.y / divisor));

impl std::ops::Neg for Point {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
