//! From a taut way of tangents and arcs to as few waypoints as its length allows.
//!
//! Every leg stays on a tangent, so a bend is flown outside its circle, never across it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wideberth_core::Point;

use super::graph::Pivot;
use crate::ObstacleMap;

/// The share of its length that a route may grow by for fewer waypoints. The rest of the promised
/// 0.1% is left to the polygons that stand for circles and to the projection's distortion.
const ALLOWANCE: f64 = 7e-4;

/// A turn this slight, in radians, needs no waypoint if the leg is clear without it.
const NO_TURN: f64 = 1e-7;

/// A waypoint, and the heading on which the route leaves it.
#[derive(Clone, Copy)]
struct Bend {
    at: Point,
    onward: Point,
}

/// The waypoints of the way through `pivots`, which has stops at its ends.
pub(super) fn round(map: &ObstacleMap, pivots: &[Pivot]) -> Vec<Point> {
    let headings: Vec<Point> = pivots.windows(2).map(|pair| pair[0].heading(pair[1])).collect();
    let turning: f64 = headings.windows(2).map(|pair| pair[0].angle_to(pair[1]).abs()).sum();
    let tangents = pivots.windows(2).zip(&headings);
    let length_m = map.margin_m() * turning
        + tangents.map(|(pair, heading)| heading.dot(pair[1].centre - pair[0].centre)).sum::<f64>();
    let padding_m = map.margin_m() - map.obstacles().margin_m;
    let allowance_m = (ALLOWANCE * length_m - padding_m * turning).max(ALLOWANCE * length_m / 3.0);
    // Steps of this angle lengthen the arcs by an eighth of the allowance; merging spends the rest.
    let step = (1.5 * allowance_m / (map.margin_m() * turning)).sqrt().clamp(1e-2, 1.0);
    let mut bends = vec![Bend { at: pivots[0].centre, onward: headings[0] }];
    for (&pivot, pair) in pivots[1..].iter().zip(headings.windows(2)) {
        let turn = match pair[0].angle_to(pair[1]) {
            half_circle if half_circle.abs() > 3.0 => half_circle.abs().copysign(pivot.radius),
            turn => turn,
        };
        let steps = if pivot.radius == 0.0 { 1.0 } else { (turn.abs() / step).ceil().max(1.0) };
        for done in 1..=steps as u32 {
            let onward = pair[0].rotated(turn * f64::from(done) / steps);
            arc(map, pivot, if done == steps as u32 { pair[1] } else { onward }, &mut bends);
        }
    }
    bends.push(Bend { at: pivots[pivots.len() - 1].centre, onward: Point::default() });
    let flown_m: f64 = bends.windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum();
    let mut points = merge(map, bends, length_m + allowance_m - flown_m);
    drop_straight(map, &mut points);
    points
}

/// Drops the waypoints at which the route does not turn.
pub(super) fn drop_straight(map: &ObstacleMap, points: &mut Vec<Point>) {
    let mut index = 1;
    while index + 1 < points.len() {
        let [before, at, after] = [index - 1, index, index + 1].map(|place| points[place]);
        let (into, out_of) = (at - before, after - at);
        if into.cross(out_of).abs() <= NO_TURN * into.dot(out_of)
            && (at.side_of(before, after) == 0.0 || map.is_clear(before, after))
        {
            points.remove(index);
        } else {
            index += 1;
        }
    }
}

/// Turns about `pivot` to `onward`, in one bend if that clears the neighbouring segments.
fn arc(map: &ObstacleMap, pivot: Pivot, onward: Point, bends: &mut Vec<Bend>) {
    if pivot.radius == 0.0 {
        return bends.push(Bend { at: pivot.centre, onward });
    }
    let into = bends[bends.len() - 1].onward;
    let at = pivot.touch((into + onward) / (1.0 + into.dot(onward)));
    let hugs_circle = pivot.radius.abs() * (1.0 - into.dot(onward)) < 1e-8;
    if hugs_circle || map.is_clear(pivot.touch(into), at) && map.is_clear(at, pivot.touch(onward)) {
        return bends.push(Bend { at, onward });
    }
    arc(map, pivot, (into + onward).unit(), bends);
    arc(map, pivot, onward, bends);
}

/// Replaces pairs of bends in the same direction by the point where their outer legs meet,
/// cheapest first, until `allowance_m` is spent.
fn merge(map: &ObstacleMap, mut bends: Vec<Bend>, mut allowance_m: f64) -> Vec<Point> {
    let last = bends.len() - 1;
    let mut before: Vec<usize> = (0..=last).map(|index| index.saturating_sub(1)).collect();
    let mut after: Vec<usize> = (1..=last + 1).collect();
    // The meeting point for the bend at `index` and the next, and the length that it adds.
    let meeting = |bends: &[Bend], before: &[usize], after: &[usize], index: usize| {
        if index == 0 || after[index] >= last {
            return None;
        }
        let (into, one, other) = (bends[before[index]].onward, bends[index], bends[after[index]]);
        let turns =
            [into.cross(one.onward), one.onward.cross(other.onward), into.cross(other.onward)];
        if turns[0] * turns[1] < 0.0 || (turns[0] + turns[1]) * turns[2] <= 0.0 {
            return None;
        }
        let leg_m = one.at.distance(other.at);
        let (first_m, second_m) = (leg_m * turns[1] / turns[2], leg_m * turns[0] / turns[2]);
        Some((one.at + into * first_m, (first_m + second_m - leg_m).max(0.0)))
    };
    let entry = |found: Option<(Point, f64)>, index| Some(Reverse((found?.1.to_bits(), index)));
    let mut queue: BinaryHeap<_> = (1..last)
        .filter_map(|index| entry(meeting(&bends, &before, &after, index), index))
        .collect();
    while let Some(Reverse((added, index))) = queue.pop() {
        let current = meeting(&bends, &before, &after, index);
        let Some((at, added_m)) = current.filter(|found| found.1.to_bits() == added) else {
            continue;
        };
        if added_m > allowance_m {
            break;
        }
        let gone = after[index];
        if map.is_clear(bends[index].at, at) && map.is_clear(at, bends[gone].at) {
            allowance_m -= added_m;
            bends[index] = Bend { at, onward: bends[gone].onward };
            after[index] = std::mem::replace(&mut after[gone], last);
            before[after[index]] = index;
            for index in [before[index], index, after[index]] {
                queue.extend(entry(meeting(&bends, &before, &after, index), index));
            }
        }
    }
    let order = std::iter::successors(Some(0), |&index| (index < last).then(|| after[index]));
    order.map(|index| bends[index].at).collect()
}
