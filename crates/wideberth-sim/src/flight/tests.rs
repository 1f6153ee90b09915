use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{
    Airspace, Checker, Coord, Gnomonic, Outline, Point, Restriction, Rules, Space, Zone,
};
use wideberth_formats::tracks::{PositionReport, Recording, Traffic};
use wideberth_plan::moving::Trajectory;

use super::*;
use crate::{Action, Controller, MovingMethod, Observation, Policy};

struct Blind;

impl Policy for Blind {
    fn reset(&mut self) {}
    fn act(&mut self, _: &Observation) -> Action {
        Action::STRAIGHT
    }
}

fn blind(guarded: bool) -> Controller {
    Controller::Learned { method: MovingMethod::Cnn, make: Arc::new(|| Box::new(Blind)), guarded }
}

/// 600 m east at 10 m/s, keeping 20 m.
fn eastward(seed: u64) -> TrafficScenario {
    let (from, to) = (Coord::new(0.0, 0.0), Coord::new(600.0, 0.0));
    TrafficScenario { seed, ..TrafficScenario::new(Space::Planar, from, to, 10.0, 20.0) }
}

/// One object that is at `at` at time 0, and reports every second.
fn steady(at: Point, velocity: Point, alt_m: Option<f64>) -> Traffic {
    let report = |second: i32| {
        let time_s = f64::from(second);
        PositionReport { time_s, at: (at + velocity * time_s).into(), alt_m }
    };
    let recording = Recording { id: "other".into(), reports: (-5..900).map(report).collect() };
    Traffic { space: Space::Planar, recordings: vec![recording], warnings: Vec::new() }
}

fn zone(corners: &[(f64, f64)]) -> Airspace {
    let shell = corners.iter().map(|&(x, y)| Coord::new(x, y)).collect();
    let zone =
        Zone::new("yard", Restriction::Prohibited, Outline::Polygon { shell, holes: Vec::new() });
    Airspace::new(Space::Planar, vec![zone]).unwrap()
}

#[test]
fn changing_the_traffic_after_a_time_changes_nothing_flown_before_it() {
    let noisy = Sensor::Reports { noise_m: 1.0, dropout: 0.2 };
    let sensors = [Sensor::EXACT, noisy, Sensor::Camera { range_m: 400.0 }];
    let methods = [Controller::SpaceTime, Controller::RrtReplan, blind(true)];
    let cases = sensors.into_iter().flat_map(|it| methods.iter().map(move |method| (it, method)));
    for ((sensor, method), seed) in cases.zip(0..) {
        let scenario = TrafficScenario { sensor, ..eastward(seed) };
        let cut_s = 15.0 + seed as f64;
        let traffic = crossing_traffic(&scenario, 10).unwrap();
        // A camera sees the true motion, which between two rows depends on the later one.
        let kept_s = cut_s + if matches!(sensor, Sensor::Camera { .. }) { 1.0 } else { 0.0 };
        let mut changed = traffic.clone();
        changed.recordings[0].reports.retain(|report| report.time_s <= kept_s);
        let reports = changed.recordings.iter_mut().flat_map(|one| &mut one.reports);
        reports.filter(|report| report.time_s > kept_s).for_each(|report| report.at.y += 35.0);
        let late =
            PositionReport { time_s: kept_s + 0.01, at: Coord::new(400.0, 0.0), alt_m: None };
        changed.recordings.insert(0, Recording { id: "late".into(), reports: vec![late] });

        let [a, b] =
            [traffic, changed].map(|it| simulate(&scenario, &it, None, method).unwrap().path);
        let before =
            |path: &[PathSample]| path[..path.partition_point(|it| it.time_s <= cut_s)].to_vec();
        assert_eq!(before(&a), before(&b), "{sensor:?}");
        assert_ne!(a, b, "the change must matter later: {sensor:?}, seed {seed}");
    }
}

#[test]
fn the_scorer_agrees_with_dense_sampling() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..60 {
        let place = |rng: &mut Xoshiro256PlusPlus| Point::new(rng.random(), rng.random()) * 10.0;
        let corners: Vec<Point> = (0..5).map(|_| place(&mut rng)).collect();
        let path = Trajectory::through(corners[0], &corners[1..], 2.0);
        let fix = |step: i32| TrackPoint {
            time: f64::from(step) * 1.7,
            at: place(&mut rng),
            altitude: Some(rng.random_range(0.0..30.0)),
        };
        let track = TrueTrack { id: String::new(), fixes: (-1..6).map(fix).collect() };
        let times = (0..=20_000).map(|step| path.end().time * f64::from(step) / 20_000.0);
        let level = times
            .filter_map(|time| track.at(time))
            .filter(|fix| (10.0..20.0).contains(&fix.altitude.unwrap()));
        let sampled = level.map(|fix| fix.at.distance(path.at(fix.time))).reduce(f64::min);
        let exact =
            ProtectedVolume { radius: 1.0, band: Some((10.0, 20.0)) }.closest(&path, &track);
        assert_eq!(exact.is_some(), sampled.is_some());
        if let Some((exact, sampled)) = exact.zip(sampled) {
            assert!((-1e-9..0.02).contains(&(sampled - exact.distance)), "{exact:?} {sampled}");
        }
    }
}

#[test]
fn head_on_traffic_is_avoided_only_where_it_is_level() {
    let scenario = TrafficScenario { altitude_m: Some(100.0), ..eastward(0) };
    let fly = |alt_m, method| {
        let traffic = steady(Point::new(900.0, 0.0), Point::new(-20.0, 0.0), alt_m);
        simulate(&scenario, &traffic, None, &method).unwrap()
    };
    let hit = fly(Some(120.0), Controller::Straight).conflicts.remove(0);
    assert!(hit.distance_m < 1e-9 && (hit.time_s - 30.0).abs() < 1e-9);
    assert!(!fly(Some(120.0), blind(false)).succeeded());
    for (alt_m, method) in [
        (Some(120.0), Controller::SpaceTime),
        (None, Controller::SpaceTime),
        (None, Controller::RrtReplan),
        (None, blind(true)),
    ] {
        let flight = fly(alt_m, method);
        assert!(flight.succeeded() && flight.length_m > 601.0, "{flight}");
    }
    let above = fly(Some(400.0), Controller::SpaceTime);
    assert!(above.closest.is_none() && (above.duration_s - 60.0).abs() < 1e-6);
}

#[test]
fn limits_and_zones_hold_among_traffic() {
    // A cup, open toward the start and far larger than the planner's reach.
    let outside = [(200.0, -400.0), (420.0, -400.0), (420.0, 380.0), (200.0, 380.0)];
    let cup =
        [outside, [(200.0, 350.0), (390.0, 350.0), (390.0, -370.0), (200.0, -370.0)]].concat();
    let (airspace, rules) = (zone(&cup), Rules::default());
    let checker = Checker::new(&airspace, &rules);
    for seed in 0..12 {
        let mut scenario = eastward(seed);
        scenario.acceleration = [None, Some(2.0), Some(8.0)][seed as usize % 3];
        let (from, to) = (Coord::new(-100.0, 380.0), Coord::new(900.0, 380.0));
        let past_the_rim = TrafficScenario { from, to, ..scenario.clone() };
        let traffic = crossing_traffic(&past_the_rim, 6).unwrap();
        let method = if seed < 9 { Controller::SpaceTime } else { Controller::RrtReplan };
        let flight = simulate(&scenario, &traffic, Some(&checker), &method).unwrap();
        let is_clear = seed >= 9 || flight.conflicts.is_empty();
        assert!(flight.arrived && is_clear, "{seed}: {flight}");

        let flown = flight.trajectory(&Gnomonic::PLANAR);
        let mut last = Point::default();
        for [a, b] in flown.points().array_windows() {
            let velocity = (b.at - a.at) / (b.time - a.time);
            let most = scenario.acceleration.map_or(f64::MAX, |limit| limit * scenario.step_s());
            assert!(velocity.length() <= 10.0 + 1e-6 && velocity.distance(last) <= most + 1e-6);
            last = velocity;
            for (&p, &q) in cup.iter().zip(cup.iter().cycle().skip(1)) {
                let nearest = b.at.nearest_on(Point::new(p.0, p.1), Point::new(q.0, q.1));
                assert!(nearest.distance(b.at) >= 30.0 - 1e-6);
            }
        }
    }
}

#[test]
fn it_lands_beside_someone_who_stands_near_the_goal_but_never_on_them() {
    let fly = |beside_m| {
        let traffic = steady(Point::new(600.0, beside_m), Point::default(), None);
        simulate(&eastward(0), &traffic, None, &Controller::SpaceTime).unwrap()
    };
    assert!(fly(22.0).succeeded(), "{}", fly(22.0));
    let blocked = fly(10.0);
    assert!(!blocked.arrived && blocked.conflicts.is_empty(), "{blocked}");
}

#[test]
fn with_no_safe_plan_it_makes_room_and_says_so() {
    let traffic = steady(Point::new(5.0, 0.0), Point::default(), None);
    let flight = simulate(&eastward(0), &traffic, None, &Controller::SpaceTime).unwrap();
    let [from_s, to_s] = flight.no_safe_plan_s[0];
    assert!(flight.arrived && from_s == 0.0 && to_s <= 2.5);
    assert_eq!(flight.conflicts[0].distance_m, 5.0, "it never came nearer than at the start");
    assert!(flight.to_string().contains("no safe plan"));
}

#[test]
fn a_goal_inside_a_zone_is_named() {
    let (airspace, rules) =
        (zone(&[(500.0, -50.0), (700.0, -50.0), (600.0, 90.0)]), Rules::default());
    let traffic = crossing_traffic(&eastward(0), 0).unwrap();
    let checker = Checker::new(&airspace, &rules);
    let flight = simulate(&eastward(0), &traffic, Some(&checker), &Controller::SpaceTime).unwrap();
    assert!(!flight.arrived && flight.reason == Some(Unfinished::Blocked("goal", "yard".into())));
}

#[test]
fn a_heavy_drone_gets_round_hairpins_with_no_margin() {
    let rules = Rules { margin_m: 0.0, ..Rules::default() };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    for _ in 0..150 {
        let (tip, width) = (rng.random_range(10.0..40.0), rng.random_range(0.05..0.5));
        let airspace = zone(&[(0.0, -900.0), (width, -900.0), (width, tip), (0.0, tip - 0.1)]);
        let ends = [-1.0, 1.0].map(|side| Coord::new(side * rng.random_range(1.0..9.0), 0.0));
        let mut scenario = TrafficScenario::new(Space::Planar, ends[0], ends[1], 10.0, 5.0);
        scenario.acceleration = Some(rng.random_range(1.0..8.0));
        let (traffic, checker) =
            (crossing_traffic(&scenario, 0).unwrap(), Checker::new(&airspace, &rules));
        let flight = simulate(&scenario, &traffic, Some(&checker), &Controller::SpaceTime).unwrap();
        assert!(flight.arrived, "{scenario:?} {tip} {width}");
    }
}

/// A fast aircraft at 100 m, head on. The drone has 600 m to keep, or 76.2 m in altitude.
fn meeting() -> (TrafficScenario, Traffic) {
    let (from, to) = (Coord::new(0.0, 0.0), Coord::new(3000.0, 0.0));
    let scenario = TrafficScenario::new(Space::Planar, from, to, 15.0, 600.0);
    let traffic = steady(Point::new(6500.0, 0.0), Point::new(-50.0, 0.0), Some(100.0));
    (TrafficScenario { altitude_m: Some(100.0), ..scenario }, traffic)
}

#[test]
fn it_gives_way_vertically_within_its_band_and_its_climb_rate() {
    let (level, traffic) = meeting();
    let band = Some(AltitudeBand { floor_m: 60.0, ceiling_m: 350.0, climb_rate: 2.5 });
    let [level, banded] = [level.clone(), TrafficScenario { band, ..level }]
        .map(|it| simulate(&it, &traffic, None, &Controller::SpaceTime).unwrap());
    assert!(
        banded.succeeded() && banded.duration_s < 210.0 && level.duration_s > 230.0,
        "{banded}"
    );
    for [a, b] in banded.path.array_windows() {
        let (before_m, after_m) = (a.alt_m.unwrap(), b.alt_m.unwrap());
        assert!((60.0..=350.0).contains(&after_m));
        assert!((after_m - before_m).abs() <= 2.5 * (b.time_s - a.time_s) + 1e-6);
        let distance = b.place.coord().point().distance(Point::new(6500.0 - 50.0 * b.time_s, 0.0));
        assert!(distance >= 600.0 || after_m >= 176.2);
    }
    assert!(banded.path.last().unwrap().alt_m < Some(110.0), "it comes back afterward");
}

#[test]
fn it_does_not_climb_away_from_traffic_of_unknown_altitude() {
    let band = Some(AltitudeBand { floor_m: 0.0, ceiling_m: 400.0, climb_rate: 3.0 });
    let traffic = steady(Point::new(900.0, 0.0), Point::new(-20.0, 0.0), None);
    for sensor in [Sensor::EXACT, Sensor::Camera { range_m: 400.0 }] {
        let scenario = TrafficScenario { altitude_m: Some(100.0), band, sensor, ..eastward(0) };
        let flight = simulate(&scenario, &traffic, None, &Controller::SpaceTime).unwrap();
        assert!(flight.succeeded() && flight.path.iter().all(|it| it.alt_m == Some(100.0)));
    }
}

#[test]
fn a_drone_that_climbs_through_an_object_is_scored_as_level_with_it() {
    let band = Some(AltitudeBand { floor_m: 0.0, ceiling_m: 900.0, climb_rate: 100.0 });
    let scenario = TrafficScenario { altitude_m: Some(0.0), band, ..eastward(0) };
    let mut drone = super::drone::Drone::new(&scenario, Point::default());
    (0..20).for_each(|_| drone.climb(Some(900.0)));
    drone.flown.push(10.0, Point::new(100.0, 0.0));
    let fix = |time| TrackPoint { time, at: Point::default(), altitude: Some(476.2) };
    let track = TrueTrack { id: String::new(), fixes: vec![fix(-5.0), fix(50.0)] };
    let closest = ProtectedVolume::of(&scenario).closest(&drone.flown, &drone.as_if_level(&track));
    assert!((closest.unwrap().distance - 40.0).abs() < 1e-6, "level from 400 m, after 4 s");
}

#[test]
fn the_wind_sets_the_time_and_no_method_outflies_its_airspeed() {
    for (wind, straight_s) in [((5.0, 0.0), 40.0), ((-5.0, 0.0), 120.0), ((0.0, 6.0), 75.0)] {
        let calm = crossing_traffic(&eastward(1), 4).unwrap();
        let mut scenario = TrafficScenario { wind: Point::new(wind.0, wind.1), ..eastward(1) };
        let straight = simulate(&scenario, &calm, None, &Controller::Straight).unwrap();
        assert!((straight.duration_s - straight_s).abs() < 1e-6);
        for (method, acceleration) in [
            (Controller::SpaceTime, None),
            (Controller::SpaceTime, Some(5.0)),
            (Controller::RrtReplan, None),
            (blind(true), None),
        ] {
            scenario.acceleration = acceleration;
            let flight = simulate(&scenario, &calm, None, &method).unwrap();
            let is_searched = matches!(method, Controller::SpaceTime);
            assert!(flight.arrived && (flight.succeeded() || !is_searched), "{wind:?} {flight}");
            for [a, b] in flight.trajectory(&Gnomonic::PLANAR).points().array_windows() {
                let seconds = b.time - a.time;
                let through_air_m = (b.at - a.at).distance(scenario.wind * seconds);
                assert!(through_air_m <= 10.0 * seconds + 1e-6, "{flight}");
            }
        }
    }
}

#[test]
fn a_flight_is_labelled_by_all_that_made_its_moves() {
    let traffic = steady(Point::new(900.0, 0.0), Point::new(-20.0, 0.0), None);
    let [planned, bare, guarded] = [Controller::SpaceTime, blind(false), blind(true)]
        .map(|method| simulate(&eastward(0), &traffic, None, &method).unwrap());
    let labels = [&planned, &bare, &guarded].map(|flight| flight.flown_by.as_str());
    assert_eq!(labels, ["space-time", "cnn+guide", "cnn+guide+safety"]);
    // The last 18 m, at 5 m a step.
    assert_eq!((planned.guided, bare.guided, bare.steps), (0, 3, 120));
}
