use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{Ground, LatLon, Outline, Point, Restriction, Space, Waypoint, Zone};

fn ring(points: &[(f64, f64)]) -> Vec<Coord> {
    points.iter().map(|&(x, y)| Coord::new(x, y)).collect()
}

fn zone(points: &[(f64, f64)]) -> Zone {
    Zone::new(
        "zone",
        Restriction::Prohibited,
        Outline::Polygon { shell: ring(points), holes: Vec::new() },
    )
}

fn rectangle(x0: f64, y0: f64, x1: f64, y1: f64) -> Zone {
    zone(&[(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
}

fn spans(space: Space, zones: Vec<Zone>, leg: [(f64, f64); 2], margin_m: f64) -> Vec<(f64, f64)> {
    let (airspace, leg) = (Airspace::new(space, zones).unwrap(), ring(&leg));
    let tidy = |share: f64| (share * 1e4).round() / 1e4;
    airspace
        .spans(leg[0], leg[1], margin_m, |_| true)
        .iter()
        .map(|s| (tidy(s.from), tidy(s.to)))
        .collect()
}

fn is_inside(space: Space, zone: Zone, at: (f64, f64)) -> bool {
    !spans(space, vec![zone], [at, at], 0.0).is_empty()
}

/// The faults of a level flight at 10 m/s through planar `points`.
fn faults(
    zones: Vec<Zone>,
    rules: &Rules,
    points: &[(f64, f64)],
    height_m: f64,
) -> Vec<(usize, Fault)> {
    let airspace = Airspace::new(Space::Planar, zones).unwrap();
    let findings = Checker::new(&airspace, rules).check(&flight(rules, points, height_m)).unwrap();
    findings.iter().map(|finding| (finding.leg, finding.fault)).collect()
}

fn flight(rules: &Rules, points: &[(f64, f64)], height_m: f64) -> Flight {
    let (mut time_s, mut last) = (0.0, ring(points)[0]);
    let waypoints = ring(points).into_iter().map(|at| {
        time_s += Space::Planar.distance(std::mem::replace(&mut last, at), at) / 10.0;
        Waypoint { at, height_m, amsl_m: None, time_s, speed_mps: None }
    });
    Flight::of_route(
        &Route { space: Space::Planar, waypoints: waypoints.collect(), speed_mps: 10.0 },
        rules,
    )
}

#[test]
fn finds_a_zone_between_two_clear_waypoints_however_thin() {
    let across = |width: f64, margin_m| {
        spans(
            Space::Planar,
            vec![rectangle(40.0, -5.0, 40.0 + width, 5.0)],
            [(0.0, 0.0), (100.0, 0.0)],
            margin_m,
        )
    };
    assert_eq!(across(20.0, 0.0), [(0.4, 0.6)]);
    assert_eq!(across(20.0, 3.0), [(0.37, 0.63)]);
    assert_eq!(across(1e-6, 0.0), [(0.4, 0.4)]);
    assert_eq!(across(0.0, 0.0), [(0.4, 0.4)]);
    let line = vec![rectangle(40.0, -5.0, 40.0, 5.0)];
    assert_eq!(spans(Space::Planar, line, [(0.0, 0.0), (40.0, 1.0)], 0.0), [(1.0, 1.0)]);
}

#[test]
fn at_margin_0_a_leg_may_touch_but_not_cut_or_follow_a_seam() {
    let square = || rectangle(0.0, 0.0, 4.0, 4.0);
    for leg in [[(-4.0, 0.0), (8.0, 0.0)], [(-1.0, 1.0), (1.0, -1.0)], [(0.0, 2.0), (-3.0, 2.0)]] {
        assert_eq!(spans(Space::Planar, vec![square()], leg, 0.0), []);
    }
    assert_eq!(spans(Space::Planar, vec![square()], [(0.0, 0.0), (4.0, 4.0)], 0.0), [(0.0, 1.0)]);
    let seam = vec![square(), rectangle(2.0, -4.0, 6.0, 0.0)];
    assert_eq!(spans(Space::Planar, seam, [(0.0, 0.0), (10.0, 0.0)], 0.0), [(0.2, 0.4); 2]);
}

#[test]
fn a_ring_that_crosses_itself_blocks_all_that_it_encloses() {
    let pentagram = zone(&[(0.0, 10.0), (6.0, -8.0), (-9.0, 3.0), (9.0, 3.0), (-6.0, -8.0)]);
    assert!(is_inside(Space::Planar, pentagram, (0.0, 0.0)));
    // The inner loop runs against the outer one, so the winding number inside it is 0.
    let pocket = [
        (0., 0.),
        (10., 0.),
        (10., 10.),
        (2., 10.),
        (3., 7.),
        (7., 7.),
        (7., 3.),
        (3., 3.),
        (4., 8.),
        (0., 10.),
    ];
    assert!(is_inside(Space::Planar, zone(&pocket), (5.0, 5.0)));
    let slit = [
        (0., 0.),
        (9., 0.),
        (9., 9.),
        (0., 9.),
        (0., 0.),
        (3., 3.),
        (3., 7.),
        (7., 7.),
        (7., 3.),
        (3., 3.),
    ];
    assert!(!is_inside(Space::Planar, zone(&slit), (5.0, 5.0)));
}

#[test]
fn at_margin_0_an_edge_with_the_zone_on_both_sides_is_inside_it() {
    let pentagram = || zone(&[(0.0, 10.0), (6.0, -8.0), (-9.0, 3.0), (9.0, 3.0), (-6.0, -8.0)]);
    assert_eq!(
        spans(Space::Planar, vec![pentagram()], [(-1.0, 3.0), (1.0, 3.0)], 0.0),
        [(0.0, 1.0)]
    );
    assert!(is_inside(Space::Planar, pentagram(), (0.0, 3.0)));
    assert!(!is_inside(Space::Planar, pentagram(), (5.0, 3.0)));
    let zigzag = zone(&[(800., 0.), (700., -200.), (1e3, -100.), (800., -200.), (1e3, 0.)]);
    assert_eq!(spans(Space::Planar, vec![zigzag], [(1e3, -100.), (800., -200.)], 0.0), []);
    let pair = || vec![rectangle(0.0, 0.0, 4.0, 4.0), rectangle(4.0, 0.0, 8.0, 4.0)];
    assert_eq!(spans(Space::Planar, pair(), [(4.0, 2.0); 2], 0.0).len(), 2);
    assert_eq!(spans(Space::Planar, pair(), [(4.0, 4.0); 2], 0.0), []);
}

#[test]
fn keeps_clear_of_both_readings_of_a_long_edge() {
    // Along 2.5° of the 60th parallel the geodesic bulges 658 m, or 0.0059°, to the north.
    for (south, north, lat, inside) in [
        (59., 60., 60.0058, true),
        (59., 60., 60.006, false),
        (60., 61., 60.0001, true),
        (60., 61., 59.9999, false),
    ] {
        assert_eq!(
            is_inside(Space::Geographic, rectangle(10.0, south, 12.5, north), (11.25, lat)),
            inside
        );
    }
}

#[test]
fn rings_may_cross_the_antimeridian_or_circle_a_pole() {
    let inside = |points: &[(f64, f64)], at| is_inside(Space::Geographic, zone(points), at);
    let across = [(179.0, 0.0), (-179.0, 0.0), (-179.0, 1.0), (179.0, 1.0)];
    assert!([179.5, 180.0, -180.0, -179.5].iter().all(|&lon| inside(&across, (lon, 0.5))));
    assert!(!inside(&across, (0.0, 0.5)) && !inside(&across, (178.9, 0.5)));
    for (sign, turn) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let cap = [0.0, 90.0, 180.0, -90.0].map(|lon| (lon * turn, 88.0 * sign));
        assert!(inside(&cap, (30.0, 89.5 * sign)) && inside(&cap, (-135.0, 88.1 * sign)));
        assert!(!inside(&cap, (30.0, 87.9 * sign)));
    }
}

#[test]
fn geographic_clearance_agrees_with_dense_geodesic_distances() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let space = Space::Geographic;
    for _ in 0..60 {
        let centre = LatLon::new(rng.random_range(-89.0..89.0), rng.random_range(-180.0..180.0));
        let mut near = |reach_m: f64| {
            centre.travel(rng.random_range(0.0..360.0), rng.random_range(0.0..reach_m)).into()
        };
        let (from, to, radius_m): (Coord, Coord, f64) = (near(1e5), near(1e5), 900.0);
        let distance = |share: f64| space.distance(space.along(from, to, share), centre.into());
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..60 {
            let (one, other) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            if distance(one) < distance(other) { high = other } else { low = one }
        }
        let point = Outline::Polygon { shell: vec![centre.into()], holes: Vec::new() };
        for (outline, radius_m) in
            [(Outline::Circle { centre: centre.into(), radius_m }, radius_m), (point, 0.0)]
        {
            let airspace =
                Airspace::new(space, vec![Zone::new("", Restriction::Prohibited, outline)])
                    .unwrap();
            let clearance_m = (distance(low) - radius_m).max(0.0);
            assert!(
                (airspace.approaches(from, to, 2e5, |_| true)[0].distance_m - clearance_m).abs()
                    < 0.01
            );
            assert!(!airspace.spans(from, to, clearance_m + 0.002, |_| true).is_empty());
            assert_eq!(
                airspace.spans(from, to, clearance_m * 0.999 - 0.01, |_| true).is_empty(),
                clearance_m > 0.0
            );
        }
    }
}

#[test]
fn the_nearest_clear_point_lies_where_two_margins_meet() {
    let zones = vec![rectangle(-50.0, -50.0, 3.0, 50.0), rectangle(-50.0, -50.0, 50.0, 2.0)];
    let airspace = Airspace::new(Space::Planar, zones).unwrap();
    let nearest = airspace.nearest_clear(Coord::default(), 1.0, |_| true).unwrap();
    assert!(nearest.point().distance(Point::new(4.0, 3.0)) < 1e-3);
}

#[test]
fn heights_count_only_with_the_ground_and_with_every_allowance() {
    use Height::*;
    let level = Rules { ground: Some(Ground::Level(500.0)), ..Rules::default() };
    let known_geoid = Rules { geoid_m: Some(47.0), ..level.clone() };
    for (rules, floor, ceiling, blocks) in [
        (&Rules::default(), AboveGround(500.0), Unlimited, true),
        (&level, AboveGround(70.0), Unlimited, false),
        (&level, AboveGround(69.0), Unlimited, true),
        (&level, Height::GROUND, AboveGround(50.0), false),
        (&level, Height::GROUND, AboveSea(551.0), true),
        (&level, AboveSea(570.0), Unlimited, false),
        (&level, FlightLevel(28.0), Unlimited, true),
        (&level, FlightLevel(29.0), Unlimited, false),
        (&level, AboveEllipsoid(620.0), Unlimited, true),
        (&known_geoid, AboveEllipsoid(620.0), Unlimited, false),
        (&level, AboveGround(500.0), AboveGround(5.0), true),
    ] {
        let mut zone = rectangle(400.0, -50.0, 600.0, 50.0);
        (zone.volumes[0].floor, zone.volumes[0].ceiling) = (floor, ceiling);
        let found = faults(vec![zone], rules, &[(0.0, 0.0), (1e3, 0.0)], 60.0);
        assert_eq!(!found.is_empty(), blocks, "{floor} to {ceiling}");
    }
}

#[test]
fn take_off_and_landing_pass_through_a_zone_below_the_flight() {
    let mut low = rectangle(-50.0, -50.0, 1050.0, 50.0);
    low.volumes[0].ceiling = Height::AboveGround(20.0);
    let rules = Rules { ground: Some(Ground::Level(0.0)), ..Rules::default() };
    let legs: Vec<_> =
        faults(vec![low], &rules, &[(0.0, 0.0), (1e3, 0.0)], 60.0).iter().map(|f| f.0).collect();
    assert_eq!(legs, [0, 2]);
}

#[test]
fn a_zone_blocks_when_the_flight_could_be_there() {
    let time = |text: &str| format!("2027-05-01T{text}Z").parse::<Timestamp>().unwrap();
    let mut zone = rectangle(10_030.0, -50.0, 10_970.0, 50.0);
    let (start, end) = (Some(time("10:00:00")), Some(time("11:00:00")));
    zone.schedule.periods.push(crate::schedule::Period { start, end, windows: Vec::new() });
    let airspace = Airspace::new(Space::Planar, vec![zone]).unwrap();
    let window = |depart: &str| {
        let rules = Rules { depart: Some(time(depart)), ..Rules::default() };
        let (checker, flight) =
            (Checker::new(&airspace, &rules), flight(&rules, &[(0.0, 0.0), (2e4, 0.0)], 60.0));
        checker
            .check(&flight)
            .unwrap()
            .is_empty()
            .then(|| checker.departure_window(&flight).unwrap().unwrap())
    };
    // The flight is there from 1,000 s to 1,100 s; with slack, from 600 s to 1,510 s.
    let (last, first) = (window("08:00:00").unwrap().end, window("12:00:00").unwrap().start);
    assert!(last.duration_until(time("09:34:50")).as_secs().abs() <= 1, "{last}");
    assert!(first.duration_until(time("10:50:00")).as_secs().abs() <= 1, "{first}");
    assert!(
        window("09:34:48").is_some()
            && window("09:34:52").is_none()
            && window("10:49:58").is_none()
    );
}

#[test]
fn a_fixed_wing_cuts_its_corners_and_needs_room_for_them() {
    let mut rules = Rules { margin_m: 5.0, ..Rules::default() };
    // A turn of radius 100 passes 41.4 m inside the corner; the zone's corner is 49.5 m inside.
    let (zone, corner) =
        (|| vec![rectangle(100.0, 35.0, 465.0, 400.0)], [(0.0, 0.0), (500.0, 0.0), (500.0, 500.0)]);
    rules.vehicle.turn_radius_m = 100.0;
    assert_eq!(faults(zone(), &rules, &corner, 60.0), []);
    rules.vehicle.turn_radius_m = 110.0;
    assert!(matches!(faults(zone(), &rules, &corner, 60.0)[..], [(2, Fault::Zone(_))]));
    let hairpin = [(0.0, 0.0), (500.0, 0.0), (500.0, 200.0), (0.0, 200.0)];
    assert!(
        matches!(faults(vec![], &rules, &hairpin, 60.0)[..], [(2, Fault::TooTight(m))] if (m - 220.0).abs() < 1e-9)
    );
}
