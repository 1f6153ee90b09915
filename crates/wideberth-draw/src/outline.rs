//! Outlines and legs with enough points to be drawn in any projection.

use wideberth_core::{Airspace, Coord, Outline, PartId, Space};

/// A zone with a larger radius is cut down to the map's surroundings, in metres.
const VAST_M: f64 = 3_000_000.0;

/// The rings of `part`, its shell first, for a map about `centre`.
pub(crate) fn rings(airspace: &Airspace, part: PartId, centre: Coord) -> Vec<Vec<Coord>> {
    let space = airspace.space();
    match &airspace.volume(part).outline {
        &Outline::Circle { centre, radius_m } => {
            vec![space.circle(centre, radius_m, 240).collect()]
        }
        Outline::Polygon { shell, holes } => {
            let vast = airspace.ball(part).radius > VAST_M;
            let ring = |ring: &Vec<Coord>| match space {
                Space::Planar => ring.clone(),
                Space::Geographic if vast => {
                    dense(ring, false).map(|at| near(at, centre)).collect()
                }
                Space::Geographic => dense(ring, true).collect(),
            };
            std::iter::once(shell).chain(holes).map(ring).collect()
        }
    }
}

/// `ring` with points added along its long edges, straight in longitude and latitude.
fn dense(ring: &[Coord], short_way: bool) -> impl Iterator<Item = Coord> {
    ring.iter().zip(ring.iter().cycle().skip(1)).flat_map(move |(from, to)| {
        let mut along = to.point() - from.point();
        if short_way && along.x.abs() != 360.0 {
            along.x -= (along.x / 360.0).round() * 360.0;
        }
        let steps = (along.length() / 0.05).ceil().clamp(1.0, 360.0);
        (0..steps as u32).map(move |step| (from.point() + along * (f64::from(step) / steps)).into())
    })
}

fn near(at: Coord, centre: Coord) -> Coord {
    Coord::new(
        at.x.clamp(centre.x - 40.0, centre.x + 40.0),
        at.y.clamp(centre.y - 20.0, centre.y + 20.0),
    )
}

/// `waypoints` with points added along their long legs.
pub(crate) fn geodesics(space: Space, waypoints: &[Coord]) -> impl Iterator<Item = Coord> {
    let legs = waypoints.windows(2).flat_map(move |leg| {
        let steps = (space.distance(leg[0], leg[1]) / 20_000.0).ceil().clamp(1.0, 50.0);
        (1..steps as u32)
            .map(move |step| space.along(leg[0], leg[1], f64::from(step) / steps))
            .chain([leg[1]])
    });
    waypoints.first().copied().into_iter().chain(legs)
}
