mod brute;
mod circles;
mod margins;
mod mazes;
pub mod random;
mod regions;
mod tangents;

use wideberth_core::{Airspace, LatLon, Outline, Restriction, Zone};

use super::*;

fn ring(points: &[(f64, f64)]) -> Vec<Coord> {
    points.iter().map(|&(x, y)| Coord::new(x, y)).collect()
}

fn polygon(points: &[(f64, f64)]) -> Outline {
    Outline::Polygon { shell: ring(points), holes: Vec::new() }
}

fn corners(x0: f64, y0: f64, x1: f64, y1: f64) -> [(f64, f64); 4] {
    [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
}

pub fn rectangle(x0: f64, y0: f64, x1: f64, y1: f64) -> Outline {
    polygon(&corners(x0, y0, x1, y1))
}

pub fn circle(x: f64, y: f64, radius_m: f64) -> Outline {
    Outline::Circle { centre: Coord::new(x, y), radius_m }
}

fn airspace(space: Space, keep_out: Vec<Outline>, keep_in: Option<Outline>) -> Airspace {
    let zones =
        keep_out.into_iter().map(|outline| Zone::new("out", Restriction::Prohibited, outline));
    let fence = keep_in.map(|outline| Zone::new("in", Restriction::Inclusion, outline));
    Airspace::new(space, zones.chain(fence).collect()).unwrap()
}

fn length(space: Space, route: &[Coord]) -> f64 {
    route.windows(2).map(|leg| space.distance(leg[0], leg[1])).sum()
}

/// The route, which must keep the margin, or the places of the zones that close the way.
fn plan(
    airspace: &Airspace,
    margin_m: f64,
    from: Coord,
    to: Coord,
) -> Result<Vec<Coord>, Vec<usize>> {
    let obstacles = Obstacles::all(airspace, margin_m);
    match Exact.route(&obstacles, from, to) {
        Ok(route) => {
            assert_eq!((route[0], route[route.len() - 1]), (from, to));
            assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])), "{route:?}");
            Ok(route)
        }
        Err(Failure::Unreachable(parts)) => {
            Err(parts.into_iter().map(|part| part.index()).collect())
        }
        Err(other) => panic!("{other}"),
    }
}

fn planar(zones: Vec<Outline>, margin_m: f64, stops: [(f64, f64); 2]) -> Result<f64, Vec<usize>> {
    let stops = ring(&stops);
    let route = plan(&airspace(Space::Planar, zones, None), margin_m, stops[0], stops[1])?;
    Ok(length(Space::Planar, &route))
}

#[track_caller]
fn assert_shortest(found: f64, shortest: f64) {
    assert!(
        (shortest * (1.0 - 1e-9)..=shortest * 1.001).contains(&found),
        "{found} for {shortest}"
    );
}

/// The way round a disc between two points that are `distance` from its centre on opposite sides.
fn round_disc(distance: f64, radius: f64) -> f64 {
    2.0 * ((distance * distance - radius * radius).sqrt() + radius * (radius / distance).asin())
}

#[test]
fn goes_round_a_square_in_either_winding_with_repeated_points() {
    let mut points = corners(3.0, -1.0, 7.0, 4.0).to_vec();
    points.extend([points[3], points[3], points[0]]);
    for _ in 0..2 {
        points.reverse();
        let found = planar(vec![polygon(&points)], 0.0, [(0.0, 0.0), (10.0, 0.0)]);
        assert_eq!(found, Ok(10f64.sqrt() + 4.0 + 10f64.sqrt()));
    }
}

#[test]
fn goes_round_circles_and_points_in_few_waypoints() {
    for (radius_m, margin_m, most) in
        [(500.0, 0.0, 12), (500.0, 30.0, 12), (0.0, 30.0, 3), (969.0, 30.0, 45)]
    {
        let airspace = airspace(Space::Planar, vec![circle(0.0, 0.0, radius_m)], None);
        let route = plan(&airspace, margin_m, Coord::new(-1e3, 0.0), Coord::new(1e3, 0.0)).unwrap();
        assert_shortest(length(Space::Planar, &route), round_disc(1e3, radius_m + margin_m));
        assert!(route.len() <= most, "{} waypoints", route.len());
    }
}

#[test]
fn goes_round_a_zone_of_no_width() {
    for width in [1e-3, 1e-9, 0.0] {
        let found =
            planar(vec![rectangle(4.0, -3.0, 4.0 + width, 9.0)], 0.0, [(0.0, 0.0), (8.0, 0.0)]);
        assert!((found.unwrap() - 10.0).abs() <= width);
    }
}

#[test]
fn starts_on_an_edge_a_corner_or_a_margin() {
    let square = || vec![rectangle(0.0, 0.0, 4.0, 4.0)];
    assert_eq!(planar(square(), 0.0, [(0.0, 1.0), (4.0, 1.0)]), Ok(6.0));
    assert_eq!(planar(square(), 0.0, [(0.0, 0.0), (4.0, 4.0)]), Ok(8.0));
    assert_shortest(
        planar(square(), 1.0, [(-1.0, 1.0), (5.0, 1.0)]).unwrap(),
        6.0 + std::f64::consts::PI,
    );
    for margin_m in [0.0, 5.0] {
        let (x, y) = (0.6 * (100.0 + margin_m), 0.8 * (100.0 + margin_m));
        let found = planar(vec![circle(0.0, 0.0, 100.0)], margin_m, [(x, y), (-x, -y)]).unwrap();
        assert_shortest(found, std::f64::consts::PI * (100.0 + margin_m));
    }
}

#[test]
fn a_shared_wall_is_no_passage_and_an_exact_gap_is_one() {
    let pair = |gap: f64| vec![rectangle(3.0, -4.0, 7.0, -gap), rectangle(3.0, gap, 7.0, 4.0)];
    assert_eq!(planar(pair(0.0), 0.0, [(0.0, 0.0), (10.0, 0.0)]), Ok(14.0));
    assert!(planar(pair(1.0), 1.0, [(0.0, 2.0), (10.0, -2.0)]).unwrap() < 12.0);
    assert!(planar(pair(1.0), 1.001, [(0.0, 2.0), (10.0, -2.0)]).unwrap() > 14.0);
}

#[test]
fn flies_within_a_hole_but_not_out_of_it() {
    let hole = [(1.0, 1.0), (9.0, 1.0), (9.0, 9.0), (5.0, 4.0), (1.0, 9.0)];
    let zone = || {
        vec![Outline::Polygon {
            shell: ring(&corners(0.0, 0.0, 10.0, 10.0)),
            holes: vec![ring(&hole)],
        }]
    };
    assert_eq!(planar(zone(), 0.0, [(2.0, 7.0), (8.0, 7.0)]), Ok(2.0 * 18f64.sqrt()));
    assert_eq!(planar(zone(), 0.0, [(2.0, 7.0), (20.0, 7.0)]), Err(vec![0]));
}

#[test]
fn names_the_zones_that_close_the_way_and_no_others() {
    let zones = vec![
        rectangle(-3.0, -1.0, -2.0, 1.0),
        rectangle(-9.0, -9.0, -8.0, 9.0),
        rectangle(8.0, -9.0, 9.0, 9.0),
        rectangle(-7.5, 8.0, 7.5, 9.0),
        rectangle(-7.5, -9.0, 7.5, -8.0),
        rectangle(-16.0, -1.0, -15.0, 1.0),
    ];
    assert_eq!(planar(zones.clone(), 0.3, [(-30.0, 0.0), (0.0, 0.0)]), Err(vec![1, 2, 3, 4]));
    assert!(planar(zones, 0.2, [(-30.0, 0.0), (0.0, 0.0)]).is_ok());
}

#[test]
fn stays_inside_a_star_and_clear_of_a_zone_on_its_boundary() {
    let star =
        [(0., 10.), (2., 2.), (10., 0.), (2., -2.), (0., -10.), (-2., -2.), (-10., 0.), (-2., 2.)];
    let between_tips = |zones| {
        let airspace = airspace(Space::Planar, zones, Some(polygon(&star)));
        plan(&airspace, 0.0, Coord::new(0.0, 8.0), Coord::new(8.0, 0.0))
    };
    assert_eq!(between_tips(vec![]).unwrap()[1..], ring(&[(2.0, 2.0), (8.0, 0.0)]));
    assert_eq!(
        between_tips(vec![rectangle(1.0, 1.0, 5.0, 5.0)]).unwrap()[1..],
        ring(&[(1.0, 1.0), (8.0, 0.0)])
    );
    assert_eq!(between_tips(vec![rectangle(-5.0, 4.0, 5.0, 5.0)]), Err(vec![0, 1]));
}

#[test]
fn a_ring_that_crosses_itself_has_no_way_through() {
    let bow_tie = polygon(&[(3.0, -4.0), (7.0, 4.0), (3.0, 4.0), (7.0, -4.0)]);
    assert_eq!(planar(vec![bow_tie], 0.0, [(0.0, 0.0), (10.0, 0.0)]), Ok(14.0));
}

#[test]
fn routes_of_200_km_are_shortest_anywhere_on_earth() {
    for (lat, lon) in [(0.0, 0.0), (47.0, 15.0), (-78.0, 180.0), (65.0, -179.9), (89.8, 30.0)] {
        let centre = LatLon::new(lat, lon);
        let airspace = airspace(Space::Geographic, vec![circle(lon, lat, 20_000.0)], None);
        for bearing in [0.0, 55.0, 90.0] {
            let [from, to] =
                [bearing, bearing + 180.0].map(|bearing| centre.travel(bearing, 1e5).into());
            let route = plan(&airspace, 30.0, from, to).unwrap();
            // On the ellipsoid the way round is a few parts in a million shorter than on a plane.
            assert_shortest(
                length(Space::Geographic, &route),
                round_disc(1e5, 20_030.0) * (1.0 - 1e-5),
            );
            assert!(route.len() <= 7);
        }
    }
}

#[test]
fn crosses_the_antimeridian_round_a_zone_on_it_and_within_a_mask_of_the_world() {
    let mask = Outline::Polygon {
        shell: ring(&corners(-180.0, -90.0, 180.0, 90.0)),
        holes: vec![ring(&[(20., 58.), (22., 58.), (22., 60.), (21., 58.5), (20., 60.)])],
    };
    let airspace_of = |outline| airspace(Space::Geographic, vec![outline], None);
    let route =
        plan(&airspace_of(mask), 30.0, Coord::new(20.1, 59.0), Coord::new(21.9, 59.0)).unwrap();
    assert!(route.iter().any(|at| (58.499..58.5).contains(&at.y)));
    let zone = airspace_of(rectangle(179.9, -0.1, -179.9, 0.3));
    let route = plan(&zone, 30.0, Coord::new(179.7, 0.0), Coord::new(-179.7, 0.0)).unwrap();
    assert!((71_000.0..73_000.0).contains(&length(Space::Geographic, &route)));
}

#[test]
fn the_wind_chooses_the_side() {
    // The two ways round are within a metre of each other in still air.
    let zone = polygon(&[(0.0, 37.0), (50.0, 0.0), (95.0, -30.0), (5.0, -30.0)]);
    let airspace = airspace(Space::Planar, vec![zone], None);
    let time = |route: &[Coord], wind: Point| -> f64 {
        let leg = |leg: &[Coord]| {
            let along = leg[1].point() - leg[0].point();
            along.length()
                / (wind.dot(along.unit()) + (1.0 - wind.cross(along.unit()).powi(2)).sqrt())
        };
        route.windows(2).map(leg).sum()
    };
    let sides = [
        &[(-20., 0.), (0., 37.), (120., 0.)][..],
        &[(-20., 0.), (5., -30.), (95., -30.), (120., 0.)],
    ]
    .map(ring);
    let mut chosen = Vec::new();
    for degrees in (0..180).step_by(15) {
        let mut obstacles = Obstacles::all(&airspace, 0.0);
        obstacles.wind = Point::from_bearing(f64::from(degrees)) * 0.8;
        let route = Exact.route(&obstacles, sides[0][0], sides[0][2]).unwrap();
        let fastest = sides.iter().map(|side| time(side, obstacles.wind)).fold(f64::MAX, f64::min);
        assert_eq!(time(&route, obstacles.wind), fastest);
        chosen.push(route.len());
    }
    assert!(chosen.contains(&3) && chosen.contains(&4));
}
