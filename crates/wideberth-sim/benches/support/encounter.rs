//! Encounters made from recorded flights: the drone's straight line meets the aircraft.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Gnomonic, Point, Space};
use wideberth_formats::tracks::{self, PositionReport, Recording, Traffic};
use wideberth_plan::moving::{Hazard, earliest_arrival};
use wideberth_sim::Controller;
use wideberth_sim::flight::{
    AltitudeBand, ProtectedVolume, TrackPoint, TrafficScenario, TrueTrack, simulate,
};

/// The flights on which the constants of giving way were chosen, and those that were left out.
pub const TUNED_ON: [&str; 4] = ["heli_1", "glider_1", "light_1", "igc_1"];
pub const LEFT_OUT: [&str; 3] = ["glider_2", "calib_1", "igc_2"];

/// 2,000 ft.
const SEPARATION_M: f64 = 609.6;

/// The drone has this long to arrive.
const TIME_LIMIT_S: f64 = 3600.0;

/// A drone and one aircraft.
pub struct EncounterCase {
    pub scenario: TrafficScenario,
    pub traffic: Traffic,
    pub track: TrueTrack,
}

/// `count` encounters, from each named flight in turn. The drone flies at 10 to 20 m/s on any heading,
/// and would hit the aircraft 60 to 180 s after leaving and as long before arriving.
pub fn encounters(names: &[&str], count: usize, seed: u64) -> Vec<EncounterCase> {
    let data = std::env::var("WIDEBERTH_DATA").expect("WIDEBERTH_DATA names the data folder");
    let read = |name| {
        tracks::read(format!("{data}/air/{name}.csv").as_ref()).unwrap().recordings.remove(0)
    };
    let flights: Vec<Recording> = names.iter().map(read).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let encounter = |number: usize| {
        let flight = &flights[number % flights.len()];
        let meeting = flight.reports[rng.random_range(30..flight.reports.len() - 30)];
        let (speed, lead_s) = (rng.random_range(10.0..20.0), rng.random_range(60.0..180.0));
        let half = Point::from_angle(rng.random_range(0.0..TAU)) * (speed * lead_s);
        let projection = Gnomonic::tangent_at(meeting.at.lat_lon());
        let scenario = TrafficScenario {
            depart_s: meeting.time_s - lead_s,
            altitude_m: meeting.alt_m,
            time_limit_s: Some(TIME_LIMIT_S),
            ..TrafficScenario::new(Space::Planar, (-half).into(), half.into(), speed, SEPARATION_M)
        };
        let flatten = |report: &PositionReport| PositionReport {
            at: projection.project(report.at).into(),
            ..*report
        };
        let recording = Recording {
            id: flight.id.clone(),
            reports: flight.reports.iter().map(flatten).collect(),
        };
        let track = TrueTrack::new(&recording, &Gnomonic::PLANAR, scenario.depart_s);
        let traffic =
            Traffic { space: Space::Planar, recordings: vec![recording], warnings: Vec::new() };
        EncounterCase { scenario, traffic, track }
    };
    (0..count).map(encounter).collect()
}

impl EncounterCase {
    /// The time that `controller` takes over that of the straight line, if it arrives well clear.
    pub fn fly(&self, controller: Controller) -> Option<f64> {
        self.fly_scenario(&self.scenario, controller)
    }

    /// The same for `space-time` with a band of so many metres below and above, in `wind`. The
    /// straight line still meets the aircraft at the same time.
    pub fn give_way(&self, [below_m, above_m]: [f64; 2], wind: Point) -> Option<f64> {
        let altitude_m = self.scenario.altitude_m.expect("the recordings have altitudes");
        let (floor_m, ceiling_m) = (altitude_m - below_m, altitude_m + above_m);
        let band = Some(AltitudeBand { floor_m, ceiling_m, climb_rate: AltitudeBand::CLIMB_RATE });
        let windy = TrafficScenario { band, wind, ..self.scenario };
        let half = windy.to.point();
        let half = half * (windy.ground_speed(half.unit()) / windy.speed);
        let scenario = TrafficScenario { from: (-half).into(), to: half.into(), ..windy };
        self.fly_scenario(&scenario, Controller::SpaceTime)
    }

    fn fly_scenario(&self, scenario: &TrafficScenario, controller: Controller) -> Option<f64> {
        let flight = simulate(scenario, &self.traffic, None, &controller).unwrap();
        let way = scenario.to.point() - scenario.from.point();
        let straight_s = way.length() / scenario.ground_speed(way.unit());
        flight.succeeded().then_some(flight.duration_s / straight_s)
    }

    /// The most that the aircraft's course changes in the 90 s before the meeting, in degrees.
    pub fn turn_deg(&self) -> f64 {
        let meeting_s = self.scenario.to.point().length() / self.scenario.speed;
        let places = (0..=9).filter_map(|step| self.track.at(meeting_s - 10.0 * f64::from(step)));
        let places: Vec<Point> = places.map(|fix| fix.at).collect();
        let courses: Vec<Point> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let turn = |course: &Point| course.cross(courses[0]).atan2(course.dot(courses[0])).abs();
        courses.iter().map(turn).fold(0.0, f64::max).to_degrees()
    }

    /// Whether the search, told the aircraft's whole future, finds a way that the scorer passes.
    pub fn is_avoidable(&self) -> bool {
        let volume = ProtectedVolume::of(&self.scenario);
        let fixes = self.track.between(0.0, TIME_LIMIT_S);
        let hazard = |pair: &[TrackPoint]| {
            let (from, until) = volume.level_between(&pair[0], &pair[1])?;
            let velocity = (pair[1].at - pair[0].at) / (pair[1].time - pair[0].time);
            let at = pair[0].at - velocity * pair[0].time;
            Some(Hazard { at, velocity, radius: volume.radius + 0.01, growth: 0.0, from, until })
        };
        let hazards: Vec<Hazard> = fixes.windows(2).filter_map(hazard).collect();
        let TrafficScenario { from, to, speed, .. } = self.scenario;
        let (start, goal) = (from.point(), to.point());
        [3000.0, 1000.0].into_iter().any(|reach| {
            let found = earliest_arrival(start, &[goal], speed, reach, &hazards, &|_, _| true);
            found.is_some_and(|path| volume.is_kept(&path, std::slice::from_ref(&self.track)))
        })
    }
}
