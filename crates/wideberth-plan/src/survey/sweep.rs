//! Parallel lines over a part of a region, each no longer than the ground beside it needs.
//!
//! The ground is cut into thin strips along the lines. Each strip falls to the nearest line that can be
//! flown there, which is drawn out until its reach takes in the strip's ends.

use wideberth_core::Point;

use super::region::{Chord, Region};
use super::{Coverage, Pattern};
use crate::caution::air_m;

/// The strips between two lines.
const STRIPS: usize = 8;
/// Ground that is left out costs this many times the flight that would have covered as much.
const LOSS_COST: f64 = 3.0;

/// All that lies `inward` of the line `through` a point.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    pub through: Point,
    pub inward: Point,
}

impl HalfPlane {
    pub fn flipped(self) -> Self {
        Self { inward: -self.inward, ..self }
    }
}

/// A region in strips along one direction.
pub(super) struct Scan<'a> {
    coverage: &'a Coverage,
    pub direction: Point,
    /// How far left of the origin the first strip begins, in metres.
    edge_m: f64,
    /// The region's chords in the middle of each strip.
    strips: Vec<Vec<Chord>>,
    /// Where a line can be flown at the left edge of each strip.
    tracks: Vec<Vec<Chord>>,
}

impl<'a> Scan<'a> {
    pub fn new(region: &Region, direction: Point, coverage: &'a Coverage) -> Self {
        let strip_m = coverage.spacing_m / STRIPS as f64;
        let (strips, middle_m) = region.chords(direction, strip_m / 2.0, strip_m);
        // Outside the region a line may be flown wherever a strip of its own has ground.
        let beside = |strip: usize| {
            let own = strips
                .iter()
                .take(strip + STRIPS / 2 + 1)
                .skip((strip + 1).saturating_sub(STRIPS / 2));
            let mut chords: Vec<Chord> = own.flatten().copied().collect();
            chords.sort_by(|a, b| a[0].total_cmp(&b[0]));
            chords.dedup_by(|next, kept| {
                let joins = next[0] < kept[1] + coverage.spacing_m;
                kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
                joins
            });
            chords
        };
        let tracks = match coverage.is_inside {
            true => region.chords(direction, strip_m, strip_m).0,
            false => (0..strips.len() + STRIPS / 2).map(beside).collect(),
        };
        Self { coverage, direction, edge_m: middle_m - strip_m / 2.0, strips, tracks }
    }

    fn strip_m(&self) -> f64 {
        self.coverage.spacing_m / STRIPS as f64
    }

    fn point(&self, along_m: f64, strips: f64) -> Point {
        self.direction * along_m + self.direction.left() * (self.edge_m + strips * self.strip_m())
    }

    /// What `part` keeps of the middle of `strip`.
    fn within(&self, part: &[HalfPlane], strip: usize) -> Chord {
        let origin = self.point(0.0, strip as f64 + 0.5);
        part.iter().fold([f64::MIN, f64::MAX], |[from_m, to_m], side| {
            let (depth_m, rate) =
                (side.inward.dot(origin - side.through), side.inward.dot(self.direction));
            match rate {
                1e-9.. => [from_m.max(-depth_m / rate), to_m],
                ..-1e-9 => [from_m, to_m.min(-depth_m / rate)],
                _ if depth_m >= 0.0 => [from_m, to_m],
                _ => [0.0, -1.0],
            }
        })
    }
}

/// The stretch of one track's chord that some ground needs.
#[derive(Clone, Copy)]
struct Need {
    chord: Chord,
    /// It must begin by the first and go on to the second.
    ends_m: [f64; 2],
    area_m2: f64,
}

/// The lines on every so many tracks of a scan.
pub(super) struct Sweep<'a> {
    scan: &'a Scan<'a>,
    /// The track of the first line.
    first: usize,
    needs: Vec<Need>,
    /// The place of each line's first need, and then of no line's.
    starts: Vec<usize>,
    lost_m2: f64,
}

impl<'a> Sweep<'a> {
    /// The best lines for `part` of the region of `scan`.
    pub fn best(scan: &'a Scan<'a>, part: &[HalfPlane]) -> Pattern {
        let mut ground = Vec::new();
        for (strip, chords) in scan.strips.iter().enumerate() {
            let [from_m, to_m] = scan.within(part, strip);
            let kept = chords.iter().map(|chord| [chord[0].max(from_m), chord[1].min(to_m)]);
            ground.extend(kept.filter(|chord| chord[0] < chord[1]).map(|chord| (strip, chord)));
        }
        let patterns = (0..STRIPS).map(|first| Self::over(scan, first, &ground).pattern());
        patterns.min_by(|a, b| a.estimate_m.total_cmp(&b.estimate_m)).unwrap_or_default()
    }

    fn over(scan: &'a Scan<'a>, first: usize, ground: &[(usize, Chord)]) -> Self {
        let mut sweep = Self { scan, first, needs: Vec::new(), starts: vec![0], lost_m2: 0.0 };
        for chords in scan.tracks.iter().skip(first).step_by(STRIPS) {
            let unneeded =
                |&chord: &Chord| Need { chord, ends_m: [f64::MAX, f64::MIN], area_m2: 0.0 };
            sweep.needs.extend(chords.iter().map(unneeded));
            sweep.starts.push(sweep.needs.len());
        }
        for &(strip, chord) in ground {
            // The line to its right, if any, and how many strips reach from that to its far edge.
            let (right, apart) =
                ((strip + STRIPS - first - 1) / STRIPS, (strip + STRIPS - first - 1) % STRIPS + 1);
            let lines = [(right.wrapping_sub(1), apart), (right, STRIPS + 1 - apart)];
            sweep.cover(chord, &if apart <= STRIPS / 2 { lines } else { [lines[1], lines[0]] });
        }
        sweep
    }

    /// Has `chord` covered by the first of `lines` that can. Each is a line, and so many strips away.
    fn cover(&mut self, [mut from_m, to_m]: Chord, lines: &[(usize, usize)]) {
        let (strip_m, reach_m) = (self.scan.strip_m(), self.scan.coverage.reach_m);
        let Some((&(line, strips), others)) = lines.split_first() else {
            self.lost_m2 += (to_m - from_m) * strip_m;
            return;
        };
        let aside_m = strips as f64 * strip_m;
        let ahead_m = (reach_m * reach_m - aside_m * aside_m).max(0.0).sqrt();
        let is_in_reach = aside_m <= reach_m * (1.0 + 1e-9) && line < self.starts.len() - 1;
        for place in if is_in_reach { self.starts[line]..self.starts[line + 1] } else { 0..0 } {
            let need = &mut self.needs[place];
            let (start_m, end_m) =
                (from_m.max(need.chord[0] - ahead_m), to_m.min(need.chord[1] + ahead_m));
            if start_m < end_m {
                need.ends_m =
                    [need.ends_m[0].min(start_m + ahead_m), need.ends_m[1].max(end_m - ahead_m)];
                need.area_m2 += (end_m - start_m) * strip_m;
                if from_m < start_m {
                    self.cover([from_m, start_m], others);
                }
                from_m = end_m;
            }
        }
        if from_m < to_m {
            self.cover([from_m, to_m], others);
        }
    }

    fn pattern(mut self) -> Pattern {
        let (scan, Coverage { spacing_m, turns_m, wind, .. }) = (self.scan, *self.scan.coverage);
        let slowness = air_m(wind, scan.direction).midpoint(air_m(wind, -scan.direction));
        let (mut pattern, mut before, mut flown) =
            (Pattern::default(), Vec::<Chord>::new(), Vec::new());
        for (line, &[first, end]) in self.starts.array_windows().enumerate() {
            for &Need { chord, ends_m, area_m2 } in
                self.needs[first..end].iter().filter(|need| need.area_m2 > 0.0)
            {
                // So little ground may need no more than a point of the line.
                let middle_m = ends_m[0].midpoint(ends_m[1]);
                let from_m = ends_m[0].min(middle_m - spacing_m / 8.0).clamp(chord[0], chord[1]);
                let to_m = ends_m[1].max(middle_m + spacing_m / 8.0).clamp(chord[0], chord[1]);
                let joined_m = |[start_m, end_m]: Chord| {
                    spacing_m.hypot(start_m - from_m).midpoint(spacing_m.hypot(end_m - to_m))
                };
                // A line with none beside it is reached from afar, and every line is passed on the way back.
                let join_m = before.iter().copied().map(joined_m).fold(4.0 * spacing_m, f64::min)
                    + spacing_m / 2.0;
                let cost_m = (to_m - from_m) * slowness + turns_m + join_m;
                if scan.coverage.is_inside && LOSS_COST * area_m2 / spacing_m < cost_m / 2.0 {
                    self.lost_m2 += area_m2;
                    continue;
                }
                pattern.estimate_m += cost_m;
                pattern.lines.push(
                    [from_m, to_m].map(|along_m| {
                        scan.point(along_m, (self.first + 1 + line * STRIPS) as f64)
                    }),
                );
                flown.push([from_m, to_m]);
            }
            before.clear();
            before.append(&mut flown);
        }
        // Where lines may leave the region, no ground need be left out.
        let loss_cost = if scan.coverage.is_inside { LOSS_COST } else { 400.0 * LOSS_COST };
        pattern.lost_m = loss_cost * self.lost_m2 / spacing_m;
        pattern.estimate_m += pattern.lost_m;
        pattern
    }
}
