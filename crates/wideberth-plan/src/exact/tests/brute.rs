//! Slow, plain answers that share nothing with the planner or the checker.

use wideberth_core::{Outline, Point};

/// Dijkstra from `nodes[0]` to `nodes[1]` over every pair that `sees` accepts.
pub fn shortest(nodes: &[Point], sees: impl Fn(Point, Point) -> bool) -> Option<f64> {
    let mut costs = vec![f64::INFINITY; nodes.len()];
    let mut open: Vec<usize> = (0..nodes.len()).collect();
    costs[0] = 0.0;
    loop {
        let estimate = |place: &usize| costs[open[*place]] + nodes[open[*place]].distance(nodes[1]);
        let here =
            open.swap_remove((0..open.len()).min_by(|a, b| estimate(a).total_cmp(&estimate(b)))?);
        if here == 1 || costs[here].is_infinite() {
            return Some(costs[1]).filter(|cost| cost.is_finite());
        }
        for &next in &open {
            let cost = costs[here] + nodes[here].distance(nodes[next]);
            if cost < costs[next] && sees(nodes[here], nodes[next]) {
                costs[next] = cost;
            }
        }
    }
}

/// Whether the line between two lattice points stays out of the union of the `solid` unit cells.
pub fn passes_cells(a: Point, b: Point, solid: impl Fn(f64, f64) -> bool) -> bool {
    let along = b - a;
    // Between these steps the line crosses no grid line, and their middles are never on a corner.
    let steps = along.x.abs().max(1.0) * along.y.abs().max(1.0);
    (0..steps as u32).all(|step| {
        let middle = a + along * ((f64::from(step) + 0.5) / steps);
        let beside = [1e-6, -1e-6].map(|side| middle + along.left() * side);
        !beside.iter().all(|point| solid(point.x.floor(), point.y.floor()))
    })
}

fn point_to_segment(point: Point, a: Point, b: Point) -> f64 {
    let share = (point - a).dot(b - a) / (b - a).length_squared().max(1e-300);
    point.distance(a + (b - a) * share.clamp(0.0, 1.0))
}

/// The distance from a segment to a circle or to a polygon without holes; negative if it enters.
pub fn clearance(a: Point, b: Point, outline: &Outline) -> f64 {
    let shell = match outline {
        Outline::Circle { centre, radius_m } => {
            return point_to_segment(centre.point(), a, b) - radius_m;
        }
        Outline::Polygon { shell, .. } => shell,
    };
    let (mut least, mut inside, middle) = (f64::MAX, false, a.lerp(b, 0.5));
    for (index, corner) in shell.iter().enumerate() {
        let (c, d) = (corner.point(), shell[(index + 1) % shell.len()].point());
        if (b - a).cross(c - a) * (b - a).cross(d - a) < 0.0
            && (d - c).cross(a - c) * (d - c).cross(b - c) < 0.0
        {
            return -1.0;
        }
        inside ^= (c.y > middle.y) != (d.y > middle.y)
            && middle.x < c.x + (d.x - c.x) * (middle.y - c.y) / (d.y - c.y);
        let ends = [(a, c, d), (b, c, d), (c, a, b), (d, a, b)];
        least = ends
            .iter()
            .fold(least, |least, &(point, a, b)| least.min(point_to_segment(point, a, b)));
    }
    if inside { -1.0 } else { least }
}

/// Points just outside the margin of every corner and circle.
pub fn nodes_round(outline: &Outline, margin_m: f64) -> Vec<Point> {
    let round = |centre: Point, radius: f64, sides: u32| {
        let step = std::f64::consts::TAU / f64::from(sides);
        let reach = radius / (step / 2.0).cos() + 1e-7;
        (0..sides).map(move |side| centre + Point::from_angle(step * f64::from(side)) * reach)
    };
    match outline {
        Outline::Circle { centre, radius_m } => {
            round(centre.point(), radius_m + margin_m, 40).collect()
        }
        Outline::Polygon { shell, .. } => {
            let sides = if margin_m > 0.0 { 20 } else { 8 };
            shell.iter().flat_map(|corner| round(corner.point(), margin_m, sides)).collect()
        }
    }
}
