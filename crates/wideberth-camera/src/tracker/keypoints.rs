//! Median flow (Kalal, Mikolajczyk and Matas 2010): key points followed by pyramidal Lucas-Kanade.
//! Those on the object give its move; those on the whole frame give the camera's.

use std::array::from_fn;

use wideberth_core::Point;

use super::patch::Patch;
use crate::{Picture, Rect};

/// The side of the square that is compared round a key point.
const WINDOW: usize = 8;
/// Key points are sought on a grid with this side, one to a cell.
const GRID: usize = 5;

type Pixels = [[f32; WINDOW]; WINDOW];

/// A region of one frame, at three resolutions.
pub(super) struct Pyramid {
    region: Rect,
    levels: [Patch; 3],
}

/// What the key points agree on.
pub(super) struct Motion {
    /// How far the middle of the region's content moved, in the frame's pixels.
    pub shift: Point,
    /// The logarithm of the factor by which the points spread.
    pub growth: f64,
    /// The share of the key points that moved so.
    pub agreement: f64,
}

impl Pyramid {
    pub fn new(picture: &Picture, region: Rect, width: usize, height: usize) -> Self {
        let fine = Patch::sample(picture.channels()[0], region, width, height);
        let middle = fine.halved();
        let coarse = middle.halved();
        Self { region, levels: [fine, middle, coarse] }
    }

    /// The motion of the scenery, seen again in `next`, a pyramid of equal size.
    pub fn scenery_motion(&self, next: &Self) -> Option<Point> {
        let motion = self.motion(next, 0.8, |_, _| true)?;
        (motion.agreement > 0.4).then_some(motion.shift)
    }

    /// The motion of the object that fills the middle third. A point counts only if following it
    /// back leads to where it started.
    pub fn object_motion(&self, next: &Self) -> Option<Motion> {
        let returns =
            |from, to| next.follow(self, to).is_some_and(|back| back.distance(from) < 1.0);
        self.motion(next, 0.28, returns).filter(|motion| motion.agreement >= 0.4)
    }

    fn motion(
        &self,
        next: &Self,
        share: f64,
        is_sound: impl Fn(Point, Point) -> bool,
    ) -> Option<Motion> {
        let size = Point::new(self.levels[0].width as f64, self.levels[0].height as f64);
        let points = self.corners(Rect { centre: size / 2.0, size: size * share });
        let followed = points.iter().filter_map(|&from| Some((from, self.follow(next, from)?)));
        let pairs: Vec<_> = followed.filter(|&(from, to)| is_sound(from, to)).collect();
        if pairs.len() < 4 {
            return None;
        }
        let spreads = pairs.iter().enumerate().flat_map(|(index, a)| {
            pairs[..index]
                .iter()
                .map(|b| (a.1 - b.1).length_squared() / (a.0 - b.0).length_squared())
        });
        let scale = median(spreads).sqrt();
        let moved = |&(from, to): &(Point, Point)| to - size / 2.0 - (from - size / 2.0) * scale;
        let moves = || pairs.iter().map(moved);
        let shift = Point::new(median(moves().map(|it| it.x)), median(moves().map(|it| it.y)));
        let agreeing = moves().filter(|it| it.distance(shift) < 1.5).count();
        let within = self.region.span(Point::new(shift.x / size.x, shift.y / size.y));
        (agreeing >= 4).then(|| Motion {
            shift: next.region.centre - self.region.centre + within,
            growth: scale.ln(),
            agreement: agreeing as f64 / points.len() as f64,
        })
    }

    /// In each cell of `area`, the most corner-like of a few places (Shi and Tomasi's measure).
    fn corners(&self, area: Rect) -> Vec<Point> {
        let best_in = |cell: usize| {
            let places = [(0.25, 0.3), (0.75, 0.3), (0.5, 0.75)].map(|(x, y)| {
                let within = Point::new((cell % GRID) as f64 + x, (cell / GRID) as f64 + y);
                area.corner() + area.span(within / GRID as f64)
            });
            let rated = places
                .into_iter()
                .filter_map(|at| Some((Template::new(&self.levels[0], at)?.cornerness(), at)));
            rated.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(rating, _)| *rating > 10.0)
        };
        (0..GRID * GRID).filter_map(best_in).map(|(_, at)| at).collect()
    }

    fn follow(&self, next: &Self, from: Point) -> Option<Point> {
        let mut to = from;
        for (level, shrink) in [(2, 0.25), (1, 0.5), (0, 1.0)] {
            let template = Template::new(&self.levels[level], from * shrink);
            match template.and_then(|template| template.find(&next.levels[level], to * shrink)) {
                Some(found) => to = found / shrink,
                None if level == 0 => return None,
                None => {}
            }
        }
        Some(to)
    }
}

/// The pixels round a key point, their slopes, and the slopes' moments `xx`, `xy`, `yy`.
struct Template {
    pixels: Pixels,
    slopes: [Pixels; 2],
    moments: [f32; 3],
}

impl Template {
    fn new(patch: &Patch, at: Point) -> Option<Self> {
        let wide = window::<{ WINDOW + 2 }>(patch, at)?;
        let pixels = from_fn(|y| from_fn(|x| wide[y + 1][x + 1]));
        let across: Pixels = from_fn(|y| from_fn(|x| (wide[y + 1][x + 2] - wide[y + 1][x]) * 0.5));
        let down: Pixels = from_fn(|y| from_fn(|x| (wide[y + 2][x + 1] - wide[y][x + 1]) * 0.5));
        let moments = [dot(&across, &across), dot(&across, &down), dot(&down, &down)];
        Some(Self { pixels, slopes: [across, down], moments })
    }

    /// The smaller eigenvalue of the moments.
    fn cornerness(&self) -> f32 {
        let [xx, xy, yy] = self.moments;
        0.5 * (xx + yy - ((xx - yy).powi(2) + 4.0 * xy * xy).sqrt())
    }

    fn find(&self, patch: &Patch, mut at: Point) -> Option<Point> {
        let [xx, xy, yy] = self.moments;
        let (xx, yy) = (xx + 1.0, yy + 1.0);
        let own = self.slopes.each_ref().map(|slopes| dot(slopes, &self.pixels));
        for _ in 0..8 {
            let seen = window::<WINDOW>(patch, at)?;
            let [x, y] = [0, 1].map(|axis| own[axis] - dot(&self.slopes[axis], &seen));
            let step = Point::new(f64::from(yy * x - xy * y), f64::from(xx * y - xy * x))
                / f64::from(xx * yy - xy * xy);
            at = at + step;
            if step.length_squared() < 0.002 {
                break;
            }
        }
        Some(at)
    }
}

/// The `N` by `N` pixels centred on `at`, if they lie within the patch.
#[inline]
fn window<const N: usize>(patch: &Patch, at: Point) -> Option<[[f32; N]; N]> {
    let (x, y) = (at.x - N as f64 / 2.0, at.y - N as f64 / 2.0);
    let fits = |from: f64, side: usize| from >= 0.0 && from + (N as f64) < side as f64;
    if !(fits(x, patch.width) && fits(y, patch.height)) {
        return None;
    }
    let (left, top) = (x as usize, y as usize);
    let (right, down) = ((x - left as f64) as f32, (y - top as f64) as f32);
    let line = |y: usize| -> [f32; N] {
        let row = &patch.row(top + y)[left..][..=N];
        from_fn(|x| row[x] + (row[x + 1] - row[x]) * right)
    };
    let mut pixels = [[0.0; N]; N];
    let mut above = line(0);
    for (y, pixels) in pixels.iter_mut().enumerate() {
        let below = line(y + 1);
        *pixels = from_fn(|x| above[x] + (below[x] - above[x]) * down);
        above = below;
    }
    Some(pixels)
}

#[inline]
fn dot(a: &Pixels, b: &Pixels) -> f32 {
    let mut sums = [0.0; WINDOW];
    for (a, b) in a.iter().zip(b) {
        sums = from_fn(|x| sums[x] + a[x] * b[x]);
    }
    sums.iter().sum()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
