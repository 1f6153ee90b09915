use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{
    Action, Airframe, Airspace, Checker, Coord, Envelope, Fix, FlightPlan, LatLon, Outline,
    Restriction, Rules, Space, Zone,
};

use super::{FenceBudget, Geofence, Omission, geofence};

fn fence(zones: &[Zone], corners: &[LatLon], points: usize) -> Geofence {
    let steps =
        corners.iter().map(|&at| Action::go_to(Fix::above_home(at.into(), 60.0)).into()).collect();
    let plan = FlightPlan { airframe: Some(Airframe::Rotor), steps, ..FlightPlan::default() };
    let (airspace, rules) = (airspace(zones), Rules::default());
    geofence(
        &Checker::new(&airspace, &rules),
        &Envelope::of(&plan, &rules).unwrap(),
        FenceBudget::new(points, None),
    )
}

fn airspace(zones: &[Zone]) -> Airspace {
    Airspace::new(Space::Geographic, zones.to_vec()).unwrap()
}

fn ring(centre: LatLon, corners: u32, mut radius_m: impl FnMut(u32) -> f64) -> Vec<Coord> {
    let bearing = |corner| f64::from(corner) * 360.0 / f64::from(corners);
    (0..corners).map(|corner| centre.travel(bearing(corner), radius_m(corner)).into()).collect()
}

fn prohibited(id: impl ToString, shell: Vec<Coord>, holes: Vec<Vec<Coord>>) -> Zone {
    Zone::new(id.to_string(), Restriction::Prohibited, Outline::Polygon { shell, holes })
}

/// Every corner and edge of `ring` is forbidden by `fence`, and `route` is 10 m clear of it.
fn assert_sound(fence: &Geofence, ring: &[Coord], route: &[LatLon]) {
    let fence = airspace(&fence.zones);
    for (&a, &b) in ring.iter().zip(&ring[1..]) {
        for at in [a, Space::Geographic.along(a, b, 0.5)] {
            assert!(fence.forbidding(at, |_| true).is_some(), "{at:?}");
        }
    }
    for leg in route.windows(2) {
        assert!(fence.spans(leg[0].into(), leg[1].into(), 10.0, |_| true).is_empty());
    }
}

#[test]
fn ragged_zones_are_covered_within_the_budget() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for case in 0..60 {
        let lon = if case % 4 == 0 { 179.99 } else { 16.0 };
        let start = LatLon::new(random.random_range(-75.0..75.0), lon);
        let size_m = [200.0, 3000.0, 15_000.0][case % 3];
        let end = start.travel(90.0, 8.0 * size_m).into();
        let along = |step: u8| Space::Geographic.along(start.into(), end, f64::from(step) / 64.0);
        // In short legs, so that no autopilot bows them.
        let route: Vec<LatLon> = (0..=64).map(|step| along(step).lat_lon()).collect();
        let rings: Vec<_> = (0..6)
            .map(|place| {
                let (bearing, _) = route[0].bearing_and_distance(route[1]);
                let beside = start.travel(bearing, f64::from(place) * 1.3 * size_m);
                let centre = beside.travel(f64::from(place % 2) * 180.0, 1.02 * size_m + 35.0);
                ring(centre, random.random_range(3..200), |_| {
                    size_m * random.random_range(0.3..1.0)
                })
            })
            .collect();
        let zones: Vec<_> =
            (0..).zip(&rings).map(|(id, it)| prohibited(id, it.clone(), vec![])).collect();
        let budget = random.random_range(8..100);
        let made = fence(&zones, &route, budget);
        assert!(made.points <= budget && !made.fenced.is_empty(), "{case}: {made}");
        assert!(made.left_out.iter().all(|it| it.reason == Omission::NoPoints), "{case}: {made}");
        let bytes =
            made.fenced.iter().map(|it| if it.points == 1 { 13 } else { 2 + 8 * it.points });
        assert!(budget > 64 || 4 + bytes.sum::<usize>() <= 560, "{case}: {made}");
        for fenced in &made.fenced {
            assert_sound(&made, &rings[fenced.zone.parse::<usize>().unwrap()], &route);
        }
    }
}

#[test]
fn a_bay_that_the_route_enters_stays_open() {
    let centre = LatLon::new(47.0, 8.0);
    let bay = ring(centre.travel(180.0, 300.0), 72, |corner| match corner {
        0..=3 | 69.. => 50.0,
        _ => 2000.0,
    });
    let route = [centre.travel(0.0, 5000.0), centre];
    let made = fence(&[prohibited("bay", bay.clone(), vec![])], &route, 12);
    assert_eq!(made.points, 12);
    assert_sound(&made, &bay, &route);
}

#[test]
fn a_hole_or_an_inclusion_area_becomes_a_fence_to_stay_inside() {
    let centre = LatLon::new(47.0, 8.0);
    let star = ring(centre, 90, |corner| f64::from(900 + corner % 3 * 200));
    let route = [centre.travel(10.0, 800.0), centre.travel(200.0, 800.0)];
    let holed = prohibited("holed", ring(centre, 5, |_| 9000.0), vec![star.clone()]);
    let area =
        Zone { restriction: Restriction::Inclusion, ..prohibited("area", star.clone(), vec![]) };
    for zone in [holed, area] {
        let made = fence(&[zone], &route, 20);
        assert_eq!((made.zones[0].restriction, made.points), (Restriction::Inclusion, 20));
        assert_sound(&made, &star, &route);
    }
}

#[test]
fn a_round_polygon_costs_one_point_and_a_crossed_zone_is_named() {
    let centre = LatLon::new(47.0, 8.0);
    let round = ring(centre.travel(0.0, 540.0), 64, |_| 500.0);
    let mut knot = ring(centre.travel(180.0, 600.0), 5, |_| 500.0);
    knot.swap(1, 3);
    let zones = [
        prohibited("round", round.clone(), vec![]),
        prohibited("knot", knot.clone(), vec![]),
        prohibited("overflown", ring(centre, 4, |_| 20.0), vec![]),
    ];
    let route = [centre.travel(270.0, 900.0), centre.travel(90.0, 900.0)];
    let made = fence(&zones, &route, 64);
    assert_eq!((made.fenced[0].zone.as_str(), made.fenced[0].points), ("round", 1));
    assert_eq!((made.left_out.len(), made.left_out[0].reason), (1, Omission::Crossed));
    assert_sound(&made, &round, &route);
    assert_sound(&made, &knot, &route);
}
