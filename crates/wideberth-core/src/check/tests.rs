use jiff::Timestamp;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{
    Action, Airframe, Fix, Ground, Home, LatLon, Outline, Point, Restriction, Space, Zone,
};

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

fn flight(rules: &Rules, points: &[(f64, f64)], height_m: f64) -> Envelope {
    let points = ring(points);
    let waypoints = points.iter().map(|&at| Action::go_to(Fix::above_home(at, height_m)));
    let plan = FlightPlan {
        space: Space::Planar,
        home: Some(Home { at: points[0], amsl_m: None }),
        airframe: Some(Airframe::Rotor),
        steps: waypoints.chain([Action::Land(Default::default())]).map(Into::into).collect(),
        ..FlightPlan::default()
    };
    Envelope::of(&plan, rules).unwrap()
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
    // It climbs for 24 s, and loses up to 4 s before that and 8 s along the leg. So it is there from
    // 1,024 s to 1,132.4 s; with slack, from 621.6 s to 1,545.7 s.
    let (last, first) = (window("08:00:00").unwrap().end, window("12:00:00").unwrap().start);
    assert!(last.duration_until(time("09:34:14")).as_secs().abs() <= 1, "{last}");
    assert!(first.duration_until(time("10:49:39")).as_secs().abs() <= 1, "{first}");
    assert!(
        window("09:34:12").is_some()
            && window("09:34:16").is_none()
            && window("10:49:37").is_none()
    );
}

#[test]
fn an_inclusion_area_holds_its_ceiling_and_its_hours_even_when_they_are_unknown() {
    let time = |text: &str| format!("2027-05-01T{text}Z").parse::<Timestamp>().ok();
    let field = |ceiling, hours: Option<[&str; 2]>| {
        let mut zone =
            Zone { restriction: Restriction::Inclusion, ..rectangle(-99.0, -99.0, 1099.0, 99.0) };
        zone.volumes[0].ceiling = ceiling;
        let period = |[start, end]: [&str; 2]| crate::schedule::Period {
            start: time(start),
            end: time(end),
            windows: Vec::new(),
        };
        zone.schedule.periods.extend(hours.map(period));
        vec![zone]
    };
    let (unknown, level) =
        (Rules::default(), Rules { ground: Some(Ground::Level(100.0)), ..Rules::default() });
    let at_ten = Rules { depart: time("10:00:00"), ..Rules::default() };
    for (rules, zones, is_clear) in [
        (&unknown, field(Height::AboveGround(70.0), None), true),
        (&unknown, field(Height::AboveGround(69.0), None), false),
        (&unknown, field(Height::AboveSea(9_000.0), None), false),
        (&level, field(Height::AboveSea(170.0), None), true),
        (&unknown, field(Height::Unlimited, Some(["09:00:00", "11:00:00"])), false),
        (&at_ten, field(Height::Unlimited, Some(["09:00:00", "11:00:00"])), true),
        (&at_ten, field(Height::Unlimited, Some(["09:00:00", "10:07:00"])), false),
        (&at_ten, field(Height::Unlimited, Some(["09:58:00", "11:00:00"])), false),
    ] {
        let found = faults(zones.clone(), rules, &[(0.0, 0.0), (1e3, 0.0)], 60.0);
        assert_eq!(found.is_empty(), is_clear, "{zones:?}");
    }
    let airspace =
        Airspace::new(Space::Planar, field(Height::Unlimited, Some(["09:00:00", "11:00:00"])))
            .unwrap();
    let window = Checker::new(&airspace, &at_ten).departure_window(&flight(
        &at_ten,
        &[(0.0, 0.0), (1e3, 0.0)],
        60.0,
    ));
    let window = window.unwrap().unwrap();
    // The flight takes 189.3 s, and so 508.3 s with slack.
    assert_eq!([Some(window.start), Some(window.end)], [time("09:05:01"), time("10:51:31")]);
}

#[test]
fn a_flight_below_level_ground_is_too_low_without_a_band() {
    let rules = Rules { ground: Some(Ground::Level(300.0)), ..Rules::default() };
    assert_eq!(
        faults(vec![], &rules, &[(0.0, 0.0), (1e3, 0.0)], -5.0),
        [(1, Fault::TooLow(-5.0, 0.0))]
    );
}

/// A cone 100 m high on level ground, 200 m in radius.
#[derive(Debug)]
struct Peak(LatLon);

impl crate::terrain::Terrain for Peak {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        Ok((100.0 - self.0.distance(at) / 2.0).max(0.0))
    }

    fn spacing_m(&self) -> f64 {
        1.0
    }

    fn profile(
        &self,
        from: LatLon,
        to: LatLon,
        aside_m: f64,
    ) -> Result<Vec<crate::terrain::Piece>, TerrainError> {
        crate::terrain::profile_from(from, to, aside_m, |a, b| {
            let highest_m = (100.0
                - (self.0.distance(a).min(self.0.distance(b)) - a.distance(b) / 2.0 - aside_m)
                    / 2.0)
                .max(0.0);
            let span = crate::terrain::HeightRange { lowest_m: 0.0, highest_m };
            Ok(span)
        })
    }
}

#[test]
fn the_ground_under_a_wide_sweep_is_bounded_and_not_by_much() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    let start = LatLon::new(47.0, 15.0);
    for _ in 0..100 {
        let peak = start.travel(rng.random_range(0.0..360.0), rng.random_range(0.0..700.0));
        let end =
            start.travel(rng.random_range(0.0..360.0), f64::from(rng.random_range(0..3)) * 200.0);
        let like = flight(&Rules::default(), &[(0.0, 0.0), (1.0, 0.0)], 0.0).sweeps[1];
        let sweep = Sweep {
            from: start.into(),
            to: end.into(),
            spread_m: rng.random_range(0.0..300.0),
            ..like
        };
        let ground = Ground::Terrain(std::sync::Arc::new(Peak(peak)));
        let heights = Heights::of(&sweep, Space::Geographic, &ground).unwrap();
        for share in [0.0, 0.3, 1.0] {
            let centre = Space::Geographic.along(sweep.from, sweep.to, share).lat_lon();
            let true_m = (100.0 - (centre.distance(peak) - sweep.spread_m).max(0.0) / 2.0).max(0.0);
            let bound_m = -heights.slices(share, share).next().unwrap().above_ground.lowest_m;
            assert!((true_m - 1e-6..true_m + 45.0).contains(&bound_m), "{true_m} {bound_m}");
        }
    }
}
