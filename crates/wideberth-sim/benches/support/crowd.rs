//! Crossings of the recorded crowds, flown by `space-time` and by ORCA.

use std::borrow::Cow;
use std::path::PathBuf;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Coord, Gnomonic, Point, Space};
use wideberth_formats::tracks::{self, Recording, Traffic};
use wideberth_plan::moving::Trajectory;
use wideberth_sim::Controller;
use wideberth_sim::flight::{ProtectedVolume, TrafficScenario, TrueTrack, simulate};

const SPEED: f64 = 1.5;
const SEPARATION_M: f64 = 0.6;
const TIME_LIMIT_S: f64 = 30.0;

/// Each recording with the offset that centres it on the origin. `eth` runs east to west, and is
/// turned to run north to south as the others do.
const SCENES: [(&str, Point, bool); 3] = [
    ("zara02", Point::new(2.0, 3.0), false),
    ("zara01", Point::new(2.0, -12.8), false),
    ("eth", Point::new(-5.0, -5.4), true),
];

fn path(name: &str) -> PathBuf {
    let data = std::env::var_os("WIDEBERTH_DATA").expect("WIDEBERTH_DATA names the data folder");
    PathBuf::from(data).join(format!("pedestrians/{name}.csv"))
}

/// A crowd and the crossings to be made of it.
pub struct CrowdTrial {
    pub traffic: Traffic,
    pub crossings: Vec<TrafficScenario>,
}

fn crossing(from: Point, to: Point, depart_s: f64) -> TrafficScenario {
    let plain = TrafficScenario::new(Space::Planar, from.into(), to.into(), SPEED, SEPARATION_M);
    TrafficScenario { depart_s, time_limit_s: Some(TIME_LIMIT_S), ..plain }
}

impl CrowdTrial {
    /// The 30 given crossings of `zara02`.
    pub fn given() -> Self {
        let text = std::fs::read_to_string(path("zara02_crossings")).unwrap();
        let crossings = text.lines().skip(1).map(|line| {
            let n: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            crossing(Point::new(n[1], n[2]), Point::new(n[3], n[4]), n[0])
        });
        Self { traffic: tracks::read(&path("zara02")).unwrap(), crossings: crossings.collect() }
    }

    /// `count` crossings of 14 m, along and across the stream, of the named recordings laid over
    /// each other. Each layer is shifted in time, and wraps round. No crossing starts within 1.5 m
    /// of anyone.
    pub fn overlaid(names: &[&str], count: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut recordings: Vec<Recording> = Vec::new();
        let mut span_s = f64::INFINITY;
        for (layer, name) in names.iter().enumerate() {
            let &(_, offset, turned) = SCENES.iter().find(|scene| scene.0 == *name).unwrap();
            let mut traffic = tracks::read(&path(name)).unwrap();
            let times = traffic.recordings.iter().flat_map(|one| &one.reports);
            let length_s = times.map(|report| report.time_s).fold(0.0, f64::max);
            let shift_s = rng.random_range(0.0..length_s);
            span_s = span_s.min(length_s);
            for recording in &mut traffic.recordings {
                let wraps = recording.reports[0].time_s + shift_s > length_s;
                recording.id = format!("{layer}/{}", recording.id);
                for report in &mut recording.reports {
                    let at = report.at.point() + offset;
                    report.at = Coord::from(if turned { at.left() } else { at });
                    report.time_s += shift_s - if wraps { length_s } else { 0.0 };
                }
            }
            recordings.append(&mut traffic.recordings);
        }
        let traffic = Traffic { space: Space::Planar, recordings, warnings: Vec::new() };
        let tracks = tracks_from(&traffic, 0.0);
        let mut crossings = Vec::new();
        while crossings.len() < count {
            let way = [Point::new(0.0, 7.0), Point::new(0.0, -7.0), Point::new(7.0, 0.0)]
                [crossings.len() % 3];
            let aside = way.unit().left() * rng.random_range(-1.5..1.5);
            let (from, depart_s) = (aside - way, rng.random_range(5.0..span_s - 15.0));
            let mut present = tracks.iter().filter_map(|track| track.at(depart_s));
            if present.all(|fix| fix.at.distance(from) > 1.5) {
                crossings.push(crossing(from, aside + way, depart_s));
            }
        }
        Self { traffic, crossings }
    }

    /// How `fly` fares. It gives the path flown if it arrived.
    pub fn score(
        &self,
        fly: impl Fn(&TrafficScenario, &Traffic) -> Option<Trajectory>,
    ) -> CrowdScore {
        let mut score = CrowdScore { failures: 0, sudden: 0, mean_s: 0.0 };
        for scenario in &self.crossings {
            let (tracks, volume) =
                (tracks_from(&self.traffic, scenario.depart_s), ProtectedVolume::of(scenario));
            match fly(scenario, &self.traffic) {
                Some(path) if volume.is_kept(&path, &tracks) => score.mean_s += path.end().time,
                path => {
                    let appears_within = |track: &TrueTrack| {
                        let (first, Some(path)) = (track.fixes[0], &path) else { return false };
                        (0.0..=path.end().time).contains(&first.time)
                            && path.at(first.time).distance(first.at) < SEPARATION_M
                    };
                    score.failures += 1;
                    score.sudden += usize::from(tracks.iter().any(appears_within));
                }
            }
        }
        score.mean_s /= (self.crossings.len() - score.failures) as f64;
        score
    }
}

/// How a method fared.
pub struct CrowdScore {
    /// Crossings that lost separation or ran out of time.
    pub failures: usize,
    /// Those of them in which a recording began within the separation, with no warning.
    pub sudden: usize,
    /// The mean time of the others.
    pub mean_s: f64,
}

impl std::fmt::Display for CrowdScore {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({}), {:.2} s", self.failures, self.sudden, self.mean_s)
    }
}

fn tracks_from(traffic: &Traffic, depart_s: f64) -> Vec<TrueTrack> {
    traffic.recordings.iter().map(|one| TrueTrack::new(one, &Gnomonic::PLANAR, depart_s)).collect()
}

pub fn space_time(scenario: &TrafficScenario, traffic: &Traffic) -> Option<Trajectory> {
    let simulation = simulate(scenario, traffic, None, &Controller::SpaceTime).unwrap();
    simulation.arrived.then(|| simulation.trajectory(&Gnomonic::PLANAR))
}

/// ORCA, taking all the responsibility and keeping `extra_m` more than it must. It is told
/// everyone's true place and velocity, which is more than `space-time` knows.
pub fn orca(scenario: &TrafficScenario, traffic: &Traffic, extra_m: f64) -> Option<Trajectory> {
    let vector = |point: Point| Vec2::new(point.x as f32, point.y as f32);
    let options =
        AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 2.0, obstacle_time_horizon: 1.0 };
    let (step_s, goal) = (scenario.step_s(), scenario.to.point());
    let mut tracks = tracks_from(traffic, scenario.depart_s);
    tracks.retain(|track| !track.between(0.0, TIME_LIMIT_S).is_empty());
    let mut path = Trajectory::starting_at(scenario.from.point());
    let mut velocity = Vec2::ZERO;
    while path.end().time < TIME_LIMIT_S {
        let here = path.end();
        if here.at.distance(goal) <= SPEED * step_s {
            path.fly_on(&[goal], SPEED);
            return Some(path);
        }
        let person = |track: &TrueTrack| {
            track.at(here.time)?;
            let heard = track.fixes.partition_point(|fix| fix.time <= here.time + 1e-6);
            let latest = heard.min(track.fixes.len() - 1);
            let (a, b) = (track.fixes[latest.saturating_sub(1)], track.fixes[latest]);
            let velocity = (b.at - a.at) / (b.time - a.time).max(1e-9);
            let position = vector(b.at + velocity * (here.time - b.time));
            let (velocity, radius) = (vector(velocity), 0.0);
            Some(Cow::Owned(Agent { position, velocity, radius, avoidance_responsibility: 0.0 }))
        };
        let people: Vec<_> = tracks.iter().filter_map(person).collect();
        let radius = (SEPARATION_M + extra_m) as f32;
        let drone =
            Agent { position: vector(here.at), velocity, radius, avoidance_responsibility: 1.0 };
        let wish = vector((goal - here.at).unit() * SPEED);
        let (speed, step) = (SPEED as f32, step_s as f32);
        velocity = drone.compute_avoiding_velocity(&people, &[], wish, speed, step, &options);
        let moved = Point::new(velocity.x.into(), velocity.y.into()) * step_s;
        path.push(here.time + step_s, here.at + moved);
    }
    None
}
