use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};

use super::*;
use crate::moving::{Mover, Situation, Vehicle};
use crate::{Exact, Obstacles};

fn wall(x: f64, bottom: f64, top: f64) -> Zone {
    let shell =
        [(x, bottom), (x + 0.01, bottom), (x + 0.01, top), (x, top)].map(|(x, y)| Coord::new(x, y));
    Zone::new(
        "wall",
        Restriction::Prohibited,
        Outline::Polygon { shell: shell.to_vec(), holes: Vec::new() },
    )
}

#[test]
fn routes_clear_thin_walls_and_come_near_the_shortest() {
    let airspace =
        Airspace::new(Space::Planar, vec![wall(30.0, -900.0, 20.0), wall(60.0, -20.0, 900.0)])
            .unwrap();
    let (from, to) = (Coord::new(0.0, 0.0), Coord::new(100.0, 0.0));
    let length = |route: &[Coord]| {
        route.array_windows().map(|[a, b]| a.point().distance(b.point())).sum::<f64>()
    };
    for margin_m in [0.0, 3.0] {
        let obstacles = Obstacles::all(&airspace, margin_m);
        let shortest = length(&Exact.route(&obstacles, from, to).unwrap());
        for seed in 0..20 {
            let route = Rrt::new(seed).route(&obstacles, from, to).unwrap();
            assert_eq!([route[0], route[route.len() - 1]], [from, to]);
            assert!(route.array_windows().all(|[a, b]| obstacles.is_clear(*a, *b)));
            assert!((0.9999..1.1).contains(&(length(&route) / shortest)), "{route:?}");
            assert_eq!(Rrt::new(seed).route(&obstacles, from, to).unwrap(), route);
        }
    }
}

#[test]
fn no_edge_is_longer_than_the_step_and_a_closed_way_ends_the_search() {
    let growth =
        Growth { low: Point::default(), high: Point::new(1.0, 1.0), step: 0.1, iterations: 1000 };
    let (from, to, centre) = (Point::new(0.1, 0.1), Point::new(0.9, 0.9), Point::new(0.5, 0.5));
    let round = |radius: f64| move |a, b| centre.nearest_on(a, b).distance(centre) > radius;
    let path = Sampler::new(0).connect(from, to, &growth, round(0.3)).unwrap();
    assert!(path.array_windows().all(|[a, b]| a.distance(*b) <= 0.1 + 1e-12 && round(0.3)(*a, *b)));
    assert_eq!(Sampler::new(0).connect(from, to, &growth, round(0.51)), None);
}

#[test]
fn only_the_broken_sections_are_rebuilt() {
    let mut planner = RrtReplan::new(Vehicle { speed: 1.0, acceleration: None }, 1.0, 3);
    let mut corners = |y: f64| {
        let mover = Mover {
            at: Point::new(10.0, y),
            velocity: Point::default(),
            separation: 1.0,
            spread: 0.1,
            growth: 0.01,
            growth_time: 1.0,
            from: 0.0,
            until: 60.0,
        };
        let guide = &[Point::new(20.0, 0.0)];
        let plan = planner.replan(&Situation {
            position: Point::default(),
            guide,
            movers: &[mover],
            is_clear: &|_, _| true,
        });
        assert!(
            plan.safe
                && !plan
                    .trajectory
                    .meets(&mover.hazards(0.0, Point::default()).collect::<Vec<_>>())
        );
        plan.trajectory.stamps().iter().map(|stamp| stamp.at).collect::<Vec<_>>()
    };
    let (before, unmoved, after) = (corners(5.0), corners(4.0), corners(0.0));
    assert_eq!((before.len(), &unmoved), (21, &before));
    assert_eq!((&after[..8], &after[after.len() - 7..]), (&before[..8], &before[14..]));
    assert_ne!(after, before);
}
