//! The envelope beside the tracks that ArduPilot flew in its simulator.

use std::path::PathBuf;

use wideberth_core::{Airframe, Coord, Envelope, Gnomonic, Ground, Rules, Space, Vehicle, Wind};
use wideberth_formats::mission::Document;

/// Where the aircraft was.
struct Sighting {
    time_s: f64,
    at: Coord,
    amsl_m: f64,
}

fn rules(name: &str, ground_m: f64) -> Rules {
    let (airframe, speed_mps, climb_mps, descent_mps) = match name.split('_').next() {
        Some("copter") => (Airframe::Rotor, 10.0, 2.5, 1.5),
        Some("plane") => (Airframe::Wing, 22.0, 10.0, 5.0),
        _ => (Airframe::Vtol, 25.0, 3.0, 1.5),
    };
    let turn_radius_m = airframe.has_wings().then_some(50.0);
    let wind_mps = [("copter_wind", 6.0), ("plane_wind", 8.0)].into_iter().find(|it| it.0 == name);
    Rules {
        ground: Some(Ground::Level(ground_m)),
        vehicle: Vehicle {
            airframe: Some(airframe),
            speed_mps,
            climb_mps,
            descent_mps,
            turn_radius_m,
            endurance_s: None,
            ..Vehicle::default()
        },
        wind: Wind { from_deg: 270.0, speed_mps: wind_mps.map_or(0.0, |it| it.1) },
        slack_s: 5.0,
        ..Rules::default()
    }
}

/// How far `seen` is from the envelope at its time, sideways or in height, in metres.
fn miss_m(envelope: &Envelope, rules: &Rules, seen: &Sighting) -> f64 {
    let projection = Gnomonic::new(Space::Geographic, seen.at);
    let mut least_m = f64::INFINITY;
    for sweep in &envelope.sweeps {
        let [from, to] = [sweep.from, sweep.to].map(|at| projection.project(at));
        let nearest = projection.project(seen.at).share_along(from, to);
        for share in (0..=100).map(|step| f64::from(step) / 100.0).chain([nearest]) {
            let (early_s, late_s) = rules.with_slack(envelope.times_s(sweep, share, share));
            let [low_m, high_m] = [sweep.lows_m, sweep.highs_m].map(|[a, b]| a + (b - a) * share);
            if (early_s..=late_s).contains(&seen.time_s) {
                let aside_m = from.lerp(to, share).length() - sweep.spread_m;
                least_m = least_m.min(aside_m.max(low_m - seen.amsl_m).max(seen.amsl_m - high_m));
            }
        }
    }
    least_m
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn every_second_of_every_flight_is_within_a_few_metres_of_the_envelope() {
    let folder = PathBuf::from(std::env::var("WIDEBERTH_DATA").unwrap()).join("flown");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let tracks: Vec<_> = paths.filter(|path| path.extension().unwrap() == "csv").collect();
    assert!(tracks.len() >= 13);
    let mut worst = Vec::new();
    for track in tracks {
        let name = track.file_stem().unwrap().to_str().unwrap();
        let mission = Document::read(&track.with_extension("waypoints")).unwrap();
        let ground_m = mission.plan().home.unwrap().amsl_m.unwrap();
        let rules = rules(name, ground_m);
        let envelope = Envelope::of(mission.plan(), &rules).unwrap();
        let rows = std::fs::read_to_string(&track).unwrap();
        let sightings: Vec<_> = (rows.lines().skip(1))
            .map(|row| {
                row.split(',').take(4).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
            })
            .map(|row| Sighting {
                time_s: row[0],
                at: Coord::new(row[2], row[1]),
                amsl_m: ground_m + row[3],
            })
            .collect();
        let misses = sightings.iter().map(|seen| (miss_m(&envelope, &rules, seen), seen.time_s));
        let (miss_m, time_s) = misses.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let last = sightings.last().unwrap();
        let error = envelope.duration_s.map(|seconds| seconds / last.time_s - 1.0);
        println!("{name}: {miss_m:.1} m at {time_s} s; error in the duration: {error:.3?}");
        assert_eq!(error.is_some(), last.amsl_m < ground_m + 2.0, "{name}");
        worst.push((miss_m, error.unwrap_or(0.0)));
    }
    assert!(worst.iter().all(|(miss_m, error)| *miss_m < 6.0 && error.abs() < 0.07), "{worst:?}");
}
