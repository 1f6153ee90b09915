//! Distinct points, as a triangulation needs them.

use wideberth_core::Point;

/// Points, numbered in the order first seen.
#[derive(Default)]
pub(crate) struct PointSet {
    pub points: Vec<Point>,
    numbers: foldhash::HashMap<[u64; 2], u32>,
}

impl PointSet {
    pub fn with_capacity(count: usize) -> Self {
        let numbers = foldhash::HashMap::with_capacity_and_hasher(count, Default::default());
        Self { points: Vec::with_capacity(count), numbers }
    }

    pub fn number(&mut self, point: Point) -> u32 {
        // Products of tiny coordinates would underflow, and -0 is the same place as 0.
        let [x, y] = [point.x, point.y].map(|value| if value.abs() < 1e-30 { 0.0 } else { value });
        *self.numbers.entry([x, y].map(f64::to_bits)).or_insert_with(|| {
            self.points.push(Point::new(x, y));
            self.points.len() as u32 - 1
        })
    }
}
