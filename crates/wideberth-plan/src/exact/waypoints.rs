//! Arcs to waypoints: circumscribed polygons, then greedy edge removal within a length allowance.
//!
//! Every leg stays on a tangent, so a bend is flown outside its circle, never across it.

use std::f64::consts::TAU;

use wideberth_core::tolerance::NO_TURN;
use wideberth_core::{MinQueue, Point};

use super::graph::Pivot;
use crate::ObstacleMap;

/// The share of its length that a route may grow by for fewer waypoints. The rest of the promised
/// 0.1% is left to the projection's distortion, and to the polygons that stand for some circles.
const ALLOWANCE: f64 = 7e-4;

/// A waypoint, and the heading on which the route leaves it.
#[derive(Clone, Copy)]
struct Bend {
    at: Point,
    onward: Point,
}

/// The waypoints of the path through `pivots`, which has stops at its ends. A disc comes once for
/// each quarter that the path follows.
pub(super) fn round(map: &ObstacleMap, pivots: &[Pivot]) -> Vec<Point> {
    let circles = pivots.chunk_by(|a, b| a.centre == b.centre);
    let (pivots, quarters): (Vec<Pivot>, Vec<usize>) =
        circles.map(|run| (run[0], run.len())).unzip();
    let headings: Vec<Point> = pivots.array_windows().map(|[a, b]| a.heading(*b)).collect();
    let turns: Vec<f64> = (1..headings.len())
        .map(|at| turn(pivots[at], quarters[at], headings[at - 1], headings[at]))
        .collect();
    let turning: f64 = turns.iter().map(|turn| turn.abs()).sum();
    let tangents = pivots.array_windows().zip(&headings);
    let tangents_m: f64 = tangents.map(|([a, b], heading)| heading.dot(b.centre - a.centre)).sum();
    let arcs_m: f64 =
        pivots[1..].iter().zip(&turns).map(|(it, turn)| (it.radius * turn).abs()).sum();
    let length_m = arcs_m + tangents_m;

    // The map's wider margin has spent some of the allowance already.
    let spent_m = map.padding_m() * turning;
    let allowance_m = (ALLOWANCE * length_m - spent_m).max(ALLOWANCE * length_m / 3.0);
    // Steps of this angle lengthen the arcs by so many twelfths of the allowance.
    let step = |twelfths: f64| (twelfths * allowance_m / arcs_m).sqrt().clamp(1e-2, 1.0);

    let mut bends = vec![Bend { at: pivots[0].centre, onward: headings[0] }];
    for ((&pivot, turn), &[into, onward]) in
        pivots[1..].iter().zip(turns).zip(headings.array_windows())
    {
        // Equal steps are fewest on a wide arc. Among corners, merging spends the allowance better.
        let step = step(if pivot.radius.abs() > map.least_margin_m() { 10.0 } else { 1.5 });
        let steps = if pivot.radius == 0.0 { 1.0 } else { (turn.abs() / step).ceil() };
        for done in 1..steps as u32 {
            arc(map, pivot, into.rotated(turn * f64::from(done) / steps), &mut bends);
        }
        arc(map, pivot, onward, &mut bends);
    }
    bends.push(Bend { at: pivots[pivots.len() - 1].centre, onward: Point::default() });

    let flown_m: f64 = bends.array_windows().map(|[a, b]| a.at.distance(b.at)).sum();
    let mut points = merge(map, bends, length_m + allowance_m - flown_m);
    drop_straight(map, &mut points);
    points
}

/// The angle from `into` to `onward` on the way round `pivot`, positive to the left.
fn turn(pivot: Pivot, quarters: usize, into: Point, onward: Point) -> f64 {
    let turn = into.angle_to(onward);
    // From near half a circle on, only the pivot tells left from right.
    let goes_round = turn * pivot.radius < 0.0 && (turn.abs() > 3.0 || quarters > 2);
    if goes_round { turn + TAU.copysign(pivot.radius) } else { turn }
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
fn merge(map: &ObstacleMap, bends: Vec<Bend>, mut allowance_m: f64) -> Vec<Point> {
    let last = bends.len() - 1;
    let before = (0..=last).map(|index| index.saturating_sub(1)).collect();
    let mut list = BendList { bends, before, after: (1..=last + 1).collect() };
    let mut queue = MinQueue::default();
    (1..last).for_each(|index| list.offer(index, &mut queue));
    while let Some((offered_m, index)) = queue.pop() {
        // An offer is stale once a neighbour has moved.
        let Some((at, added_m)) = list.meeting(index).filter(|now| now.1 == offered_m) else {
            continue;
        };
        if added_m > allowance_m {
            break;
        }
        let gone = list.after[index];
        if map.is_clear(list.bends[index].at, at) && map.is_clear(at, list.bends[gone].at) {
            allowance_m -= added_m;
            list.bends[index] = Bend { at, onward: list.bends[gone].onward };
            let next = std::mem::replace(&mut list.after[gone], last);
            (list.after[index], list.before[next]) = (next, index);
            for changed in [list.before[index], index, next] {
                list.offer(changed, &mut queue);
            }
        }
    }
    let order = std::iter::successors(Some(0), |&index| (index < last).then(|| list.after[index]));
    order.map(|index| list.bends[index].at).collect()
}

/// Bends in a doubly linked list.
struct BendList {
    bends: Vec<Bend>,
    before: Vec<usize>,
    after: Vec<usize>,
}

impl BendList {
    /// Where the outer legs of the bend at `index` and the next meet, and the length that this
    /// adds.
    fn meeting(&self, index: usize) -> Option<(Point, f64)> {
        if index == 0 || self.after[index] + 1 >= self.bends.len() {
            return None;
        }
        let into = self.bends[self.before[index]].onward;
        let (one, other) = (self.bends[index], self.bends[self.after[index]]);
        let (first_sine, second_sine) = (into.cross(one.onward), one.onward.cross(other.onward));
        let whole_sine = into.cross(other.onward);
        if first_sine * second_sine < 0.0 || (first_sine + second_sine) * whole_sine <= 0.0 {
            return None;
        }
        // The law of sines, in the triangle over the leg between the two bends.
        let leg_m = one.at.distance(other.at);
        let (first_m, second_m) =
            (leg_m * second_sine / whole_sine, leg_m * first_sine / whole_sine);
        Some((one.at + into * first_m, (first_m + second_m - leg_m).max(0.0)))
    }

    fn offer(&self, index: usize, queue: &mut MinQueue) {
        if let Some((_, added_m)) = self.meeting(index) {
            queue.push(added_m, index);
        }
    }
}
