//! Encounters made from recorded flights: the drone's straight line meets the aircraft.

use std::f64::consts::TAU;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Gnomonic, Point, Space};
use wideberth_formats::tracks::{self, PositionReport, Recording, Traffic};
use wideberth_plan::moving::{Hazard, earliest_arrival};
use wideberth_sim::flight::{Bubble, Fix, Method, Scenario, Track, simulate};

const FLIGHTS: [&str; 7] =
    ["heli_1", "glider_1", "glider_2", "light_1", "calib_1", "igc_1", "igc_2"];

/// 2,000 ft.
const SEPARATION_M: f64 = 609.6;

/// The drone has this long to arrive.
const TIME_LIMIT_S: f64 = 3600.0;

/// A drone and one aircraft.
pub struct Encounter {
    pub scenario: Scenario,
    pub traffic: Traffic,
    pub track: Track,
}

/// `count` encounters, from each flight in turn. The drone flies at 10 to 20 m/s on any heading,
/// and would hit the aircraft 60 to 180 s after leaving and as long before arriving.
pub fn encounters(count: usize, seed: u64) -> Vec<Encounter> {
    let data = PathBuf::from(
        std::env::var_os("WIDEBERTH_DATA").expect("WIDEBERTH_DATA names the data folder"),
    );
    let read =
        |name| tracks::read(&data.join(format!("air/{name}.csv"))).unwrap().recordings.remove(0);
    let flights = FLIGHTS.map(read);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let encounter = |number: usize| {
        let flight = &flights[number % flights.len()];
        let meeting = flight.reports[rng.random_range(30..flight.reports.len() - 30)];
        let (speed, lead_s) = (rng.random_range(10.0..20.0), rng.random_range(60.0..180.0));
        let half = Point::from_angle(rng.random_range(0.0..TAU)) * (speed * lead_s);
        let frame = Gnomonic::tangent_at(meeting.at.lat_lon());
        let scenario = Scenario {
            depart_s: meeting.time_s - lead_s,
            altitude_m: meeting.alt_m,
            time_limit_s: Some(TIME_LIMIT_S),
            ..Scenario::new(Space::Planar, (-half).into(), half.into(), speed, SEPARATION_M)
        };
        let flatten = |report: &PositionReport| PositionReport {
            at: frame.project(report.at).into(),
            ..*report
        };
        let recording = Recording {
            id: flight.id.clone(),
            reports: flight.reports.iter().map(flatten).collect(),
        };
        let track = Track::new(&recording, &Gnomonic::PLANAR, scenario.depart_s);
        let traffic =
            Traffic { space: Space::Planar, recordings: vec![recording], warnings: Vec::new() };
        Encounter { scenario, traffic, track }
    };
    (0..count).map(encounter).collect()
}

impl Encounter {
    /// The time that `method` takes over that of the straight line, if it arrives well clear.
    pub fn fly(&self, method: Method) -> Option<f64> {
        let Scenario { from, to, vehicle, .. } = self.scenario;
        let flight = simulate(&self.scenario, &self.traffic, None, method).unwrap();
        flight
            .succeeded()
            .then(|| flight.duration_s * vehicle.speed / from.point().distance(to.point()))
    }

    /// The most that the aircraft's course changes in the 90 s before the meeting, in degrees.
    pub fn turn_deg(&self) -> f64 {
        let meeting_s = self.scenario.to.point().length() / self.scenario.vehicle.speed;
        let places = (0..=9).filter_map(|step| self.track.at(meeting_s - 10.0 * f64::from(step)));
        let places: Vec<Point> = places.map(|fix| fix.at).collect();
        let courses: Vec<Point> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let turn = |course: &Point| course.cross(courses[0]).atan2(course.dot(courses[0])).abs();
        courses.iter().map(turn).fold(0.0, f64::max).to_degrees()
    }

    /// Whether the search, told the aircraft's whole future, finds a way that the scorer passes.
    pub fn is_avoidable(&self) -> bool {
        let bubble = Bubble::of(&self.scenario);
        let fixes = self.track.between(0.0, TIME_LIMIT_S);
        let hazard = |pair: &[Fix]| {
            let (from, until) = bubble.level_between(&pair[0], &pair[1])?;
            let velocity = (pair[1].at - pair[0].at) / (pair[1].time - pair[0].time);
            let at = pair[0].at - velocity * pair[0].time;
            Some(Hazard { at, velocity, radius: bubble.radius + 0.01, growth: 0.0, from, until })
        };
        let hazards: Vec<Hazard> = fixes.windows(2).filter_map(hazard).collect();
        let Scenario { from, to, vehicle, .. } = self.scenario;
        [3000.0, 1000.0].into_iter().any(|reach| {
            let found = earliest_arrival(
                from.point(),
                &[to.point()],
                vehicle.speed,
                reach,
                &hazards,
                &|_, _| true,
            );
            found.is_some_and(|path| bubble.is_kept(&path, std::slice::from_ref(&self.track)))
        })
    }
}
