//! A corridor along a line, and the lines beside that one which cover it.

use wideberth_core::Point;

use super::{Coverage, Region};

/// A corner is drawn out to at most this many times its distance from the centre line.
const LONGEST_MITRE: f64 = 2.0;

/// The ground within half of `width_m` of `centres`, cut square at their ends, and the lines that
/// cover it. Each centre line has two or more different points in a row.
pub fn corridor(
    centres: &[Vec<Point>],
    width_m: f64,
    coverage: &Coverage,
) -> (Region, Vec<Vec<Point>>) {
    let count =
        ((width_m - 2.0 * coverage.reach_m) / coverage.spacing_m - 1e-9).ceil().max(0.0) + 1.0;
    let asides_m =
        (0..count as u32).map(|line| (f64::from(line) - (count - 1.0) / 2.0) * coverage.spacing_m);
    let lines =
        centres.iter().flat_map(|centre| asides_m.clone().map(|aside_m| beside(centre, aside_m)));
    let outline = |centre: &Vec<Point>| {
        let mut ring = beside(centre, -width_m / 2.0);
        ring.extend(beside(centre, width_m / 2.0).iter().rev());
        (ring, Vec::new())
    };
    (Region::new(centres.iter().map(outline)), lines.collect())
}

/// The line `aside_m` to the left of `centre`.
fn beside(centre: &[Point], aside_m: f64) -> Vec<Point> {
    let course = |from: usize| (centre[from + 1] - centre[from]).unit();
    let mut line = vec![centre[0] + course(0).left() * aside_m];
    for (index, &at) in centre.iter().enumerate().skip(1) {
        let (into, out_of) = (course(index - 1), course(index.min(centre.len() - 2)));
        let half_cosine = (into + out_of).length() / 2.0;
        let is_outside = into.cross(out_of) * aside_m <= 0.0;
        let corner = match is_outside && half_cosine * LONGEST_MITRE < 1.0 {
            true => vec![
                at + into.left() * aside_m + into * aside_m.abs(),
                at + out_of.left() * aside_m - out_of * aside_m.abs(),
            ],
            false => vec![
                at + (into + out_of).unit().left()
                    * (aside_m / half_cosine.max(1.0 / LONGEST_MITRE)),
            ],
        };
        // Inside a tight bend the line would run backward.
        let is_onward = (corner[0] - line[line.len() - 1]).dot(into) > 0.0;
        line.extend(corner.into_iter().filter(|_| is_onward || index + 1 == centre.len()));
    }
    line
}
