use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};

use super::*;
use crate::{Exact, Obstacles};

fn wall(x: f64, bottom: f64, top: f64) -> Zone {
    let corners = [(x, bottom), (x + 0.01, bottom), (x + 0.01, top), (x, top)];
    let shell = corners.map(|(x, y)| Coord::new(x, y)).into();
    Zone::new("wall", Restriction::Prohibited, Outline::Polygon { shell, holes: Vec::new() })
}

#[test]
fn routes_clear_thin_walls_and_come_near_the_shortest() {
    let walls = vec![wall(30.0, -900.0, 20.0), wall(60.0, -20.0, 900.0)];
    let airspace = Airspace::new(Space::Planar, walls).unwrap();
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
