//! Reshapes a way so that a fixed wing has room for each turn.

use std::f64::consts::{FRAC_PI_2, TAU};

use wideberth_core::{Coord, Gnomonic, Point, Space};

use super::trip::{Mark, Role};
use crate::Obstacles;

/// The sharpest turn that is flown by cutting its corner, in radians.
const SHARPEST: f64 = 2.1;
pub(super) const SHARPEST_COSINE: f64 = -0.5;

/// `marks` with crowded bends merged, and a loop at each stop that is too sharp to cut.
/// A loop keeps clear of the first of `obstacles` that it can. The error is a place at which there is no room.
pub(super) fn fit(
    mut marks: Vec<Mark>,
    obstacles: &[&Obstacles],
    radius_m: f64,
) -> Result<Vec<Mark>, Coord> {
    // Slightly wide, so that rounding cannot make a turn too tight.
    let radius_m = radius_m * 1.01 + 0.02;
    let space = obstacles[0].space();
    let mut index = 1;
    while index + 2 < marks.len() {
        let projection = Gnomonic::new(space, marks[index].at);
        let points = [0, 1, 2, 3].map(|step| projection.project(marks[index - 1 + step].at));
        let movable = marks[index].role == Role::Bend && marks[index + 1].role == Role::Bend;
        match merged(points, radius_m).filter(|_| movable) {
            Some(point) => {
                marks[index].at = space.rounded(projection.unproject(point));
                marks.remove(index + 1);
                index = index.saturating_sub(1).max(1);
            }
            None => index += 1,
        }
    }
    // A loop changes the course on which the next stop is reached, and a line-up's that on which the
    // one before is left.
    if let Some(index) = (1..marks.len() - 1).find(|&index| marks[index].role == Role::LineUp) {
        add_loop(&mut marks, index, obstacles, radius_m)?;
    }
    let mut index = 1;
    while index + 1 < marks.len() {
        if !matches!(marks[index].role, Role::Bend | Role::LineUp) {
            add_loop(&mut marks, index, obstacles, radius_m)?;
        }
        index += 1;
    }
    let leads_m: Vec<f64> =
        (0..marks.len()).map(|index| lead_at(space, &marks, index, radius_m / 1.01)).collect();
    let is_crowded = |&index: &usize| {
        leads_m[index - 1] + leads_m[index] > space.distance(marks[index - 1].at, marks[index].at)
    };
    match (1..marks.len()).find(is_crowded) {
        Some(index) => Err(marks[index].at),
        None => Ok(marks),
    }
}

/// Gives the mark at `index` a loop, if its turn is too sharp to cut.
fn add_loop(
    marks: &mut Vec<Mark>,
    index: usize,
    obstacles: &[&Obstacles],
    radius_m: f64,
) -> Result<(), Coord> {
    let ([mut before, stop, mut after], space) =
        ([0, 1, 2].map(|step| marks[index - 1 + step]), obstacles[0].space());
    // The loop that ends on a heading is the one that begins on it, flown backward.
    let lines_up = stop.role == Role::LineUp;
    if lines_up {
        (before, after) = (after, before);
    }
    let projection = Gnomonic::new(space, stop.at);
    let [from, at, to] = [before, stop, after].map(|mark| projection.project(mark.at));
    let turn = (at - from).angle_to(to - at);
    let taken_m =
        if lines_up { from.distance(at) / 2.0 } else { lead_at(space, marks, index - 1, radius_m) };
    let room_m = (from.distance(at) - taken_m).min(at.distance(to) / 2.0);
    if turn.abs() <= SHARPEST && lead_m(turn, radius_m) <= room_m.max(0.01) {
        return Ok(());
    }
    let sides = [turn.signum(), -turn.signum()];
    let mut choices = obstacles.iter().flat_map(|obstacles| sides.map(|side| (obstacles, side)));
    let clear_loop = choices.find_map(|(obstacles, side)| {
        let bends = circuit(at, (at - from).unit(), to, radius_m * side)?;
        let bends: Vec<Coord> =
            bends.map(|bend| space.rounded(projection.unproject(bend))).collect();
        let way = [&[stop.at], &bends[..], &[after.at]].concat();
        way.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])).then_some(bends)
    });
    let bends = clear_loop.ok_or(stop.at)?.into_iter().map(Mark::bend);
    if lines_up {
        marks.splice(index..index, bends.rev());
    } else {
        marks.splice(index + 1..index + 1, bends);
    }
    Ok(())
}

/// How far before the mark at `index` its turn begins, in metres. The ends have none.
pub(super) fn lead_at(space: Space, marks: &[Mark], index: usize, radius_m: f64) -> f64 {
    let Some([before, at, after]) = marks.get(index.wrapping_sub(1)..=index + 1) else {
        return 0.0;
    };
    let projection = Gnomonic::new(space, at.at);
    let [before, at, after] = [before, at, after].map(|mark| projection.project(mark.at));
    lead_m((at - before).angle_to(after - at), radius_m)
}

/// How far before its corner a turn begins.
fn lead_m(turn: f64, radius_m: f64) -> f64 {
    radius_m * (turn.abs() / 2.0).tan()
}

/// Where the outer legs meet, if the two inner points turn the same way and are too close for it.
fn merged([before, one, other, after]: [Point; 4], radius_m: f64) -> Option<Point> {
    let (into, out_of) = (one - before, after - other);
    let turns = [into.angle_to(other - one), (other - one).angle_to(out_of)];
    let crowded = lead_m(turns[0], radius_m) + lead_m(turns[1], radius_m) > one.distance(other);
    (crowded && turns[0] * turns[1] > 0.0 && (turns[0] + turns[1]).abs() <= SHARPEST)
        .then(|| one + into * ((other - one).cross(out_of) / into.cross(out_of)))
}

/// The bends of a turn that begins at `at` on `heading` and ends heading for `to`. A positive
/// `radius_m` turns left.
fn circuit(
    at: Point,
    heading: Point,
    to: Point,
    radius_m: f64,
) -> Option<impl Iterator<Item = Point>> {
    let centre = at + heading.left() * radius_m;
    let sine = radius_m / centre.distance(to);
    let exit = (sine.abs() < 1.0).then(|| (to - centre).rotated(sine.asin()))?;
    let turn = (heading.angle_to(exit) * radius_m.signum()).rem_euclid(TAU).copysign(radius_m);
    let bends = (turn.abs() / FRAC_PI_2).ceil();
    let reach = (at - centre) / (turn / bends / 2.0).cos();
    Some(
        (0..bends as u32)
            .map(move |bend| centre + reach.rotated(turn * (f64::from(bend) + 0.5) / bends)),
    )
}
