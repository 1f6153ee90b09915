//! The whole tangent graph, by trigonometry and sampled arcs: true lengths for small worlds.

use std::f64::consts::{PI, TAU};

use wideberth_core::{Outline, Point};

use super::brute::clearance;

/// Arcs are tested at points this far apart, and at least 300 a radian.
const SAMPLE_M: f64 = 0.02;

/// A zone and the margin to keep from it.
pub type Kept = (Outline, f64);

/// Where a tangent touches a circle that is flown anticlockwise (`turn` 1) or clockwise (-1).
#[derive(Clone, Copy)]
struct Touch {
    circle: usize,
    turn: f64,
    angle: f64,
}

/// The least time from `from` to `to` in a `wind`, at an airspeed of 1. Polygons need a margin.
pub fn least_time(zones: &[Kept], from: Point, to: Point, wind: Point) -> Option<f64> {
    let time = |step: Point| {
        let heading = step.unit();
        step.length() / (wind.dot(heading) + (1.0 - wind.cross(heading).powi(2)).sqrt())
    };
    let keeps = |a, b, (outline, margin_m): &Kept| clearance(a, b, outline) > margin_m - 1e-9;
    let mut circles = vec![(from, 0.0), (to, 0.0)];
    for (outline, margin_m) in zones {
        match outline {
            Outline::Circle { centre, radius_m } => {
                circles.push((centre.point(), radius_m + margin_m));
            }
            Outline::Polygon { shell, .. } => {
                circles.extend(shell.iter().map(|corner| (corner.point(), *margin_m)));
            }
        }
    }
    let place = |circle: usize, angle: f64| {
        circles[circle].0 + Point::from_angle(angle) * circles[circle].1
    };
    let (mut touches, mut edges) = (Vec::new(), Vec::new());
    let sides: Vec<_> = (0..circles.len()).flat_map(|it| [(it, 1.0), (it, -1.0)]).collect();
    for (&one, &other) in sides.iter().flat_map(|one| sides.iter().map(move |other| (one, other))) {
        let apart = circles[other.0].0 - circles[one.0].0;
        let shift = circles[other.0].1 * other.1 - circles[one.0].1 * one.1;
        let heading = apart.y.atan2(apart.x) - (shift / apart.length()).asin();
        let ends = [one, other].map(|(circle, turn)| Touch {
            circle,
            turn,
            angle: (heading - turn * PI / 2.0).rem_euclid(TAU),
        });
        let [a, b] = ends.map(|end| place(end.circle, end.angle));
        if heading.is_finite() && zones.iter().all(|zone| keeps(a, b, zone)) {
            edges.push((touches.len(), touches.len() + 1, time(b - a)));
            touches.extend(ends);
        }
    }
    for &(circle, turn) in &sides {
        let (centre, radius_m) = circles[circle];
        let is_near = |zone: &&Kept| clearance(centre, centre, &zone.0) < radius_m + zone.1;
        let near: Vec<&Kept> = zones.iter().filter(is_near).collect();
        let is_clear = |at| near.iter().all(|zone| keeps(at, at, zone));
        let mut own: Vec<usize> = (0..touches.len()).collect();
        own.retain(|&it| (touches[it].circle, touches[it].turn) == (circle, turn));
        own.sort_by(|&a, &b| (turn * touches[a].angle).total_cmp(&(turn * touches[b].angle)));
        for (&first, &next) in own.iter().zip(own.iter().cycle().skip(1)) {
            let sweep = (turn * (touches[next].angle - touches[first].angle)).rem_euclid(TAU);
            let steps = (sweep * (circles[circle].1 / SAMPLE_M).max(300.0)).ceil().max(1.0);
            let at =
                |step| place(circle, touches[first].angle + turn * sweep * f64::from(step) / steps);
            if (0..steps as u32).all(|step| is_clear(at(step))) {
                edges.push((
                    first,
                    next,
                    (0..steps as u32).map(|it| time(at(it + 1) - at(it))).sum(),
                ));
                // Tangents that touch at one point follow each other in either order.
                edges.extend((sweep < 1e-9).then_some((next, first, 0.0)));
            }
        }
    }
    // Bellman and Ford.
    let first = |touch: &Touch| if touch.circle == 0 { 0.0 } else { f64::INFINITY };
    let mut times: Vec<f64> = touches.iter().map(first).collect();
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for &(a, b, time) in &edges {
            if times[a] + time < times[b] {
                (times[b], improved) = (times[a] + time, true);
            }
        }
    }
    let at_goal = touches.iter().zip(times).filter(|(touch, _)| touch.circle == 1);
    at_goal.map(|(_, time)| time).reduce(f64::min).filter(|time| time.is_finite())
}
