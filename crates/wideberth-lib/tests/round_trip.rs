//! `check` passes whatever `plan` writes, across airframes, terrain, wind, times and formats.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth::{
    Airframe, Airspace, Coord, Document, LatLon, MissionFormat, Output, Problem, Settings, Space,
    Status, Terrain, Tiles, Wind, Zone,
};
use wideberth_core::schedule::Period;
use wideberth_core::{Height, Outline, Restriction};

const AIRFRAMES: [Airframe; 3] = [Airframe::Rotor, Airframe::Wing, Airframe::Vtol];

/// One degree of rolling hills, 120 m from valley to top.
fn hills() -> Arc<dyn Terrain> {
    let sample = |index: u32| {
        let (row, column) = (f64::from(index / 1201), f64::from(index % 1201));
        ((500.0 + 60.0 * (row / 13.0).sin() * (column / 17.0).cos()) as i16).to_be_bytes()
    };
    Arc::new(
        Tiles::from_bytes([("N47E015.hgt".into(), (0..1201 * 1201).flat_map(sample).collect())])
            .unwrap(),
    )
}

fn random_zone(rng: &mut Rng, centre: LatLon, depart: Timestamp) -> Zone {
    let radius_m = rng.random_range(10.0..500.0);
    let corner = |bearing: f64| centre.travel(bearing, radius_m).into();
    let outline = match rng.random_bool(0.5) {
        true => Outline::Circle { centre: centre.into(), radius_m },
        false => Outline::Polygon {
            shell: [10.0, 80.0, 200.0, 290.0].map(corner).into(),
            holes: Vec::new(),
        },
    };
    let mut zone = Zone::new("zone", Restriction::Prohibited, outline);
    match rng.random_range(0..5) {
        0 => zone.volumes[0].ceiling = Height::AboveGround(rng.random_range(10.0..130.0)),
        1 => zone.volumes[0].floor = Height::AboveSea(rng.random_range(520.0..700.0)),
        2 => {
            let opens_s = rng.random_range(-1_000..2_000);
            let [start, end] =
                [opens_s, opens_s + 600].map(|s| Some(depart + SignedDuration::from_secs(s)));
            zone.schedule.periods.push(Period { start, end, windows: Vec::new() });
        }
        _ => {}
    }
    zone
}

fn random_settings(rng: &mut Rng, airframe: Airframe, depart: Timestamp) -> Settings {
    let speed = rng.random_range(if airframe.has_wings() { 14.0..26.0 } else { 4.0..18.0 });
    let wind = Wind {
        from_deg: rng.random_range(0.0..360.0),
        speed_mps: speed * rng.random_range(0.0..0.35),
    };
    Settings {
        airframe: Some(airframe).filter(|it| it.has_wings() || rng.random_bool(0.5)),
        speed: Some(speed),
        climb_rate: Some(rng.random_range(2.5..6.0)),
        descent_rate: Some(rng.random_range(2.0..4.0)),
        turn_radius: Some(speed * speed / 7.0)
            .filter(|_| airframe.has_wings() && rng.random_bool(0.7)),
        wind: rng.random_bool(0.6).then_some(wind),
        launch_heading: Some(rng.random_range(0.0..360.0)).filter(|_| rng.random_bool(0.4)),
        depart: rng.random_bool(0.7).then_some(depart),
        slack: *[0.0, 300.0].choose(rng).unwrap(),
        margin: *[5.0, 30.0, 80.0].choose(rng).unwrap(),
        height: rng.random_range(40.0..100.0),
        round_trip: rng.random_bool(0.3),
        ..Settings::default()
    }
}

#[test]
fn check_passes_whatever_plan_writes() {
    let seeds = std::env::var("FLIGHTS").map_or(150, |count| count.parse().unwrap());
    let (terrain, depart) = (hills(), "2031-05-01T09:00Z".parse().unwrap());
    let mut refused = [0; 3];
    for seed in 0..seeds {
        let (rng, airframe) = (&mut Rng::seed_from_u64(seed), AIRFRAMES[seed as usize % 3]);
        let (start, course) = (
            LatLon::new(rng.random_range(47.3..47.7), rng.random_range(15.3..15.7)),
            rng.random_range(0.0..360.0),
        );
        let length_m: f64 = rng.random_range(5_000.0..12_000.0);
        let zone = |_| {
            let abeam = start.travel(course, rng.random_range(2_200.0..length_m - 2_200.0));
            let centre = abeam.travel(course + 90.0, rng.random_range(-700.0..700.0));
            random_zone(rng, centre, depart)
        };
        let airspace = Airspace::new(Space::Geographic, (0..8).map(zone).collect()).unwrap();
        let mut stops: Vec<Coord> = vec![start.into(), start.travel(course, length_m).into()];
        if rng.random_bool(0.3) {
            stops.insert(1, start.travel(course + 60.0, 4_000.0).into());
        }
        let on_hills = rng.random_bool(0.5);
        let settings = Settings {
            ground: (!on_hills).then_some(480.0),
            max_height: Some(120.0).filter(|_| rng.random_bool(0.3)),
            ..random_settings(rng, airframe, depart)
        };
        let problem =
            Problem::new(&airspace, &settings, on_hills.then(|| terrain.clone())).unwrap();
        let plan = match problem.plan(&stops) {
            Ok(plan) => plan,
            Err(error) => {
                assert_ne!(error.status(), Status::BadInput, "seed {seed}: {error}");
                println!("seed {seed}, {airframe}, hills {on_hills}: {error}");
                refused[seed as usize % 3] += 1;
                continue;
            }
        };
        for format in [MissionFormat::Plan, MissionFormat::Waypoints] {
            let file = problem
                .render(&plan, Output::Mission(format))
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            let mission = Document::parse("file", &file.contents()[0]).unwrap();
            let verdict = problem.check(mission.plan()).unwrap();
            assert!(
                verdict.clear && problem.check_for_link(&mission).unwrap().1.is_some(),
                "seed {seed}: {verdict}"
            );
            assert!(
                (verdict.duration_s.unwrap() - plan.summary.flight_time_s).abs() < 1e-6,
                "seed {seed}"
            );
        }
    }
    // A rotor always gets through. On wings, the hills can be too steep.
    println!("refused, of {} each: {refused:?}", seeds / 3);
    assert!(refused[0] == 0 && refused.iter().all(|&count| count * 30 <= seeds), "{refused:?}");
}
