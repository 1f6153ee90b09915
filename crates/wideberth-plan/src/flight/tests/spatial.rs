//! Flights that change their height or their time to get past.

use std::time::Duration;

use wideberth_core::{Action, Until};

use super::*;

/// A wall across the x axis from `near_m` to `far_m`, which reaches 10 km to each side.
fn wall([near_m, far_m]: [f64; 2], floor: Height, ceiling: Height) -> Zone {
    let shell = [(near_m, -1e4), (far_m, -1e4), (far_m, 1e4), (near_m, 1e4)];
    let shell = shell.map(|(x, y)| Coord::new(x, y)).into();
    let mut zone =
        Zone::new("wall", Restriction::Prohibited, Outline::Polygon { shell, holes: vec![] });
    (zone.volumes[0].floor, zone.volumes[0].ceiling) = (floor, ceiling);
    zone
}

fn timed(rules: &Rules, place_m: [f64; 2], active_s: [u64; 2]) -> Zone {
    let mut zone = wall(place_m, Height::GROUND, Height::Unlimited);
    let [start, end] = active_s.map(|s| Some(rules.depart.unwrap() + Duration::from_secs(s)));
    zone.schedule.periods.push(Period { start, end, windows: Vec::new() });
    zone
}

fn on_time() -> Rules {
    let depart = parse_time("2027-05-01T10:00Z").ok();
    Rules { ground: Some(Ground::Level(0.0)), depart, slack_s: 0.0, ..Rules::default() }
}

fn across(zones: Vec<Zone>, rules: &Rules, wait_s: f64) -> CheckedPlan {
    let airspace = Airspace::new(Space::Planar, zones).unwrap();
    let planning = Planning::new(&airspace, rules, Cruise { wait_s, ..Cruise::default() });
    planning.plan(&[Coord::default(), Coord::new(4e3, 0.0)], &Exact).unwrap().checked
}

fn holds_s(flight: &CheckedPlan) -> Vec<f64> {
    let holds_s = flight.plan().steps.iter().filter_map(|step| match step.action {
        Action::GoTo(waypoint) if waypoint.hold_s > 0.0 => Some(waypoint.hold_s),
        Action::Loiter { until: Until::Seconds(seconds), .. } => Some(seconds),
        _ => None,
    });
    holds_s.collect()
}

fn delay_s(flight: &CheckedPlan, rules: &Rules) -> f64 {
    flight.depart().unwrap().duration_since(rules.depart.unwrap()).as_secs_f64()
}

#[test]
fn it_leaves_late_as_far_as_it_may_and_holds_for_the_rest() {
    let rules = on_time();
    let flown = |wait_s| {
        let flight = across(vec![timed(&rules, [1030.0, 1500.0], [0, 400])], &rules, wait_s);
        assert!(flight.envelope().length_m() < 4000.001);
        (delay_s(&flight, &rules), holds_s(&flight).iter().sum::<f64>())
    };
    // It reaches the margin after 124 s, and may be a tenth early.
    for (wait_s, least_s) in [(0.0, [0.0, 320.4]), (100.0, [100.0, 209.3]), (900.0, [288.4, 0.0])] {
        let (delay_s, hold_s) = flown(wait_s);
        assert!((0.0..3.0).contains(&(delay_s - least_s[0])), "{wait_s}: {delay_s}");
        assert!((0.0..3.0).contains(&(hold_s - least_s[1])), "{wait_s}: {hold_s}");
    }
}

#[test]
fn it_hurries_past_one_zone_and_holds_for_the_next() {
    let rules = on_time();
    let zones =
        vec![timed(&rules, [500.0, 700.0], [200, 9000]), timed(&rules, [2500.0, 2700.0], [0, 600])];
    let flight = across(zones, &rules, 900.0);
    assert!(flight.envelope().length_m() < 4000.001);
    // The first wall is passed by 1.1 times 97 s and a little, so it can leave up to 93 s late.
    assert!((70.0..93.0).contains(&delay_s(&flight, &rules)));
    assert_eq!(holds_s(&flight).len(), 1);
}

#[test]
fn wings_circle_for_a_zone_to_end() {
    for airframe in [Airframe::Wing, Airframe::Vtol] {
        let rules = Rules { vehicle: winged(airframe).vehicle, ..on_time() };
        let flight = across(vec![timed(&rules, [2000.0, 2200.0], [0, 300])], &rules, 0.0);
        assert!(flight.envelope().length_m() < 4000.1);
        assert!(matches!(holds_s(&flight)[..], [200.0..300.0]), "{:?}", holds_s(&flight));
    }
}

#[test]
fn it_goes_round_where_a_hold_would_take_longer() {
    let rules = on_time();
    let mut zone = disc(Coord::new(2e3, 0.0), 470.0, Height::GROUND, Height::Unlimited);
    zone.schedule = timed(&rules, [0.0, 1.0], [0, 900]).schedule;
    let flight = across(vec![zone], &rules, 0.0);
    let tangents_m =
        2.0 * (2e3_f64.powi(2) - 500_f64.powi(2)).sqrt() + 2.0 * 500.0 * 0.25_f64.asin();
    assert!(holds_s(&flight).is_empty() && flight.envelope().length_m() < tangents_m * 1.002);
}

#[test]
fn it_chooses_the_side_of_a_layer_by_what_comes_after() {
    use Height::AboveGround;
    let rules = Rules { band_m: Some((30.0, 120.0)), ..on_time() };
    let layer = wall([900.0, 1300.0], AboveGround(70.0), AboveGround(95.0));
    let top_m = |zones| {
        let flight = across(zones, &rules, 0.0);
        assert!(flight.envelope().length_m() < 4000.001);
        flight.envelope().route_points().iter().map(|point| point.height_m).fold(0.0, f64::max)
    };
    assert_eq!(top_m(vec![layer.clone()]), 60.0);
    assert_eq!(
        top_m(vec![layer, wall([1000.0, 1200.0], Height::GROUND, AboveGround(60.0))]),
        105.01
    );
}

/// The heights above `ridges` of a flight of 8 km, every 8 m or less, and its waypoints.
fn over_ridges(ridges: f64, band_m: (f64, f64), bearing_deg: f64) -> (Vec<f64>, usize) {
    let ridges = Arc::new(Ridges(ridges));
    let rules = Rules {
        ground: Some(Ground::Terrain(ridges.clone())),
        band_m: Some(band_m),
        ..Rules::default()
    };
    let airspace = Airspace::new(Space::Geographic, Vec::new()).unwrap();
    let stops = [ORIGIN.into(), ORIGIN.travel(bearing_deg, 8_000.0).into()];
    let flight = Planning::new(&airspace, &rules, Cruise::default()).plan(&stops, &Exact).unwrap();
    let points = flight.checked.envelope().route_points();
    let heights_m = points.array_windows().flat_map(|&[from, to]| {
        let ridges = &ridges;
        (0..=600).map(move |step| {
            let share = f64::from(step) / 600.0;
            let at = Space::Geographic.along(from.at, to.at, share).lat_lon();
            from.amsl_m.unwrap() + (to.height_m - from.height_m) * share - ridges.at(at)
        })
    });
    (heights_m.collect(), points.len())
}

#[test]
fn the_height_is_held_where_the_rates_allow_with_few_waypoints() {
    for bearing_deg in [0.0, 50.0, 90.0, 200.0] {
        let (heights_m, waypoints) = over_ridges(64.0, (30.0, 120.0), bearing_deg);
        assert!(heights_m.iter().all(|height_m| (45.0..=75.0).contains(height_m)));
        assert!(waypoints <= 14, "{waypoints}");
    }
}

#[test]
fn a_rotor_slows_down_to_keep_a_narrow_band_on_steep_ground() {
    let (heights_m, _) = over_ridges(450.0, (55.0, 65.0), 90.0);
    assert!(heights_m.iter().all(|height_m| (55.0..=65.0).contains(height_m)));
}

#[test]
fn searching_in_space_loses_no_flight_and_slows_none() {
    let (mut gains, airframes) = (0, [Airframe::Rotor, Airframe::Vtol, Airframe::Wing]);
    for seed in 0..std::env::var("FLIGHTS").map_or(30, |count| count.parse().unwrap()) {
        let mut rng = Rng::seed_from_u64(seed);
        let rules = Rules {
            ground: Some(Ground::Terrain(Arc::new(Ridges(rng.random_range(0.0..200.0))))),
            band_m: Some((30.0, 120.0)),
            vehicle: winged(airframes[seed as usize % 3]).vehicle,
            wind: Wind {
                from_deg: rng.random_range(0.0..360.0),
                speed_mps: rng.random_range(0.0..4.0),
            },
            launch_heading_deg: Some(rng.random_range(0.0..360.0)),
            ..on_time()
        };
        let airspace = Airspace::new(
            Space::Geographic,
            (0..10).map(|_| random_zone(&mut rng, &rules)).collect(),
        )
        .unwrap();
        let via = ORIGIN.travel(rng.random_range(30.0..150.0), rng.random_range(1e3..8e3));
        let stops = [ORIGIN, via, ORIGIN.travel(90.0, 8_500.0)].map(Coord::from);
        let [flat, spatial] = [false, true].map(|explores| {
            let planning =
                Planning::new(&airspace, &rules, Cruise { explores, ..Cruise::default() });
            planning.plan(&stops, &Exact).map(|flight| flight.checked.envelope().clone())
        });
        let Ok(spatial) = spatial else {
            assert!(flat.is_err(), "seed {seed}");
            continue;
        };
        assert!(spatial.route_points().iter().any(|point| point.at == stops[1]), "seed {seed}");
        let ratio = flat.map_or(0.0, |flat| spatial.duration_s.unwrap() / flat.duration_s.unwrap());
        assert!(ratio < 1.03, "seed {seed}: {ratio}");
        gains += u32::from(ratio < 0.99);
    }
    assert!(gains >= 2, "{gains}");
}
