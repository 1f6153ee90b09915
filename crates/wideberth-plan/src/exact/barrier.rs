//! The zones that close the way between two stops, by a breadth-first search for an odd cycle.
//!
//! Segments whose margins overlap form an unbroken chain. A chain that closes on itself
//! and crosses the line between the stops an odd number of times has one stop on each side.

use std::collections::VecDeque;

use wideberth_core::tolerance::HAIR_M;
use wideberth_core::{PartId, Point};

use crate::{ObstacleMap, Segment};

/// The parts that make up a barrier between `from` and `to`, or failing that, those on the line.
pub(super) fn between(map: &ObstacleMap, from: Point, to: Point) -> Vec<PartId> {
    let on_line = |segment: &Segment| segment.is_within(from, to, segment.reach_m + HAIR_M / 2.0);
    let segments = map.segments();
    let mut parts: Vec<PartId> = match odd_cycle(map, (from, to), on_line) {
        Some(chain) => chain.into_iter().map(|segment| segments[segment].part).collect(),
        None => {
            segments.iter().filter(|segment| on_line(segment)).map(|segment| segment.part).collect()
        }
    };
    parts.sort_unstable();
    parts.dedup();
    parts
}

/// Spreads from the segments on the line, along each zone before stepping to the next, until two
/// ways to one segment disagree on their crossings.
fn odd_cycle(
    map: &ObstacleMap,
    line: (Point, Point),
    on_line: impl Fn(&Segment) -> bool,
) -> Option<Vec<usize>> {
    let segments = map.segments();
    // For each segment reached: the one that it was reached from, and the parity at its first end.
    let mut reached: Vec<Option<(usize, bool)>> = vec![None; segments.len()];
    let mut queued = vec![[false; 2]; segments.len()];
    // The side of the line that a segment is wholly on. No way between two on one side crosses it.
    let side = |segment: &Segment| {
        let [a, b] = [segment.a, segment.b].map(|end| end.side_of(line.0, line.1) > 0.0);
        (a == b).then_some(a)
    };
    let sides: Vec<Option<bool>> = segments.iter().map(side).collect();
    for root in (0..segments.len()).filter(|&segment| on_line(&segments[segment])) {
        if reached[root].is_some() {
            continue;
        }
        let mut queue = VecDeque::from([(root, root, false)]);
        while let Some((here, parent, odd)) = queue.pop_front() {
            match reached[here] {
                None => reached[here] = Some((parent, odd)),
                Some((_, known)) if known == odd => continue,
                Some(_) => return Some(close_cycle(&reached, here, parent)),
            }
            let segment = segments[here];
            let reach_m = segment.reach_m + HAIR_M;
            map.index().each_near(segment.a, segment.b, reach_m, |next| {
                let (other, is_aside) =
                    (segments[next], sides[here].is_some() && sides[here] == sides[next]);
                let is_own = other.part == segment.part;
                // One that has been reached has looked this way itself.
                if reached[next].is_some()
                    || is_aside && !is_own && queued[next][usize::from(odd)]
                    || !other.is_within(segment.a, segment.b, reach_m + other.reach_m)
                {
                    return;
                }
                let odd = odd != (!is_aside && crosses_between(segment, other, line));
                if is_own {
                    queue.push_front((next, here, odd));
                } else if !std::mem::replace(&mut queued[next][usize::from(odd)], true) {
                    queue.push_back((next, here, odd));
                }
            });
        }
    }
    None
}

/// Whether the way from the first end of `one` to that of `other` crosses `line` an odd number of
/// times, going by the points where they are nearest.
fn crosses_between(one: Segment, other: Segment, (from, to): (Point, Point)) -> bool {
    let (here, there) = Point::closest_approach((one.a, one.b), (other.a, other.b));
    let crosses = |(a, b): &(Point, Point)| {
        (a.side_of(from, to) > 0.0) != (b.side_of(from, to) > 0.0)
            && (from.side_of(*a, *b) > 0.0) != (to.side_of(*a, *b) > 0.0)
    };
    [(one.a, here), (here, there), (there, other.a)].into_iter().filter(crosses).count() % 2 == 1
}

/// The segments on the two ways back from `one` and `other`, as far as where they meet.
fn close_cycle(reached: &[Option<(usize, bool)>], one: usize, other: usize) -> Vec<usize> {
    let way_back = |segment: usize| -> Vec<usize> {
        let parent =
            |&segment: &usize| reached[segment].map(|step| step.0).filter(|&up| up != segment);
        std::iter::successors(Some(segment), parent).collect()
    };
    let (mut one, mut other) = (way_back(one), way_back(other));
    let mut meeting = None;
    while !one.is_empty() && one.last() == other.last() {
        meeting = one.pop();
        other.pop();
    }
    one.into_iter().chain(other).chain(meeting).collect()
}
