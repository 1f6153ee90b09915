//! Separation, measured in continuous time. This shares no code with the planners.

use wideberth_core::Point;
use wideberth_plan::moving::Trajectory;

use super::{Fix, Scenario, Track};

/// The space round the drone that traffic must stay out of: an upright cylinder.
#[derive(Clone, Copy, Debug)]
pub struct Bubble {
    /// Its radius.
    pub radius: f64,
    /// The altitudes of its floor and its top, if the drone's own is known.
    pub band: Option<(f64, f64)>,
}

/// The nearest that an object came while level with the drone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    /// When, from departure.
    pub time: f64,
    /// The horizontal distance.
    pub distance: f64,
}

impl Bubble {
    /// The bubble that `scenario` asks for.
    pub fn of(scenario: &Scenario) -> Self {
        let half = scenario.vertical_separation_m;
        let band = scenario.altitude_m.map(|altitude| (altitude - half, altitude + half));
        Self { radius: scenario.separation_m, band }
    }

    /// The times between two fixes at which the object is level with the drone. An unknown
    /// altitude counts as level.
    pub fn level_between(&self, a: &Fix, b: &Fix) -> Option<(f64, f64)> {
        let (Some((floor, top)), Some(first), Some(last)) = (self.band, a.altitude, b.altitude)
        else {
            return Some((a.time, b.time));
        };
        if first == last {
            return (floor < first && first < top).then_some((a.time, b.time));
        }
        let [x, y] =
            [floor, top].map(|edge| a.time + (b.time - a.time) * (edge - first) / (last - first));
        let (from, until) = (x.min(y).max(a.time), x.max(y).min(b.time));
        (from < until).then_some((from, until))
    }

    /// The nearest that `track` comes to a drone that flies `path`, if the two are ever level.
    pub fn closest(&self, path: &Trajectory, track: &Track) -> Option<Approach> {
        let mut fixes = track.between(0.0, path.end().time);
        // An object with one fix exists for that instant.
        if let [only] = fixes[..] {
            fixes.push(only);
        }
        let stamps = path.stamps();
        let stretches = fixes
            .windows(2)
            .filter_map(|pair| Some((pair, self.level_between(&pair[0], &pair[1])?)));
        let approaches = stretches.flat_map(|(pair, (from, until))| {
            let turns = stamps[stamps.partition_point(|stamp| stamp.time <= from)..].iter();
            let ends =
                turns.map(|stamp| stamp.time).take_while(move |&time| time < until).chain([until]);
            let offset = |time: f64| pair[0].toward(&pair[1], time).at - path.at(time);
            ends.scan(from, move |begin, end| {
                let (a, b) = (offset(*begin), offset(end));
                let share = Point::default().share_along(a, b);
                let time = std::mem::replace(begin, end) * (1.0 - share) + end * share;
                Some(Approach { time, distance: a.lerp(b, share).length() })
            })
        });
        approaches.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether a drone that flies `path` keeps all of `tracks` out.
    pub fn is_kept(&self, path: &Trajectory, tracks: &[Track]) -> bool {
        tracks
            .iter()
            .filter_map(|track| self.closest(path, track))
            .all(|near| near.distance >= self.radius)
    }
}
