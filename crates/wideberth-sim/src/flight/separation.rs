//! The closest point of approach, in continuous time. This shares no code with the planners.

use wideberth_core::Point;
use wideberth_plan::moving::Trajectory;

use super::{TrackPoint, TrafficScenario, TrueTrack};

/// The space round the drone that traffic must stay out of: an upright cylinder.
///
/// ```
/// # use {wideberth_core::Point, wideberth_plan::moving::Trajectory};
/// # use wideberth_sim::flight::{ProtectedVolume, TrackPoint, TrueTrack};
/// let path = Trajectory::holding(Point::default(), Point::new(1.0, 0.0), 10.0);
/// let oncoming = |time| TrackPoint { time, at: Point::new(10.0 - time, 3.0), altitude: None };
/// let track = TrueTrack { id: "other".into(), fixes: vec![oncoming(0.0), oncoming(10.0)] };
/// let closest = ProtectedVolume { radius: 2.0, band: None }.closest(&path, &track).unwrap();
/// assert_eq!((closest.time, closest.distance), (5.0, 3.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ProtectedVolume {
    /// Its radius.
    pub radius: f64,
    /// The altitudes of its floor and its top, if the drone's own is known.
    pub band: Option<(f64, f64)>,
}

/// The nearest that an object came while level with the drone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClosestApproach {
    /// When, from departure.
    pub time: f64,
    /// The horizontal distance.
    pub distance: f64,
}

impl ProtectedVolume {
    /// The volume that `scenario` asks for.
    pub fn of(scenario: &TrafficScenario) -> Self {
        let half = scenario.vertical_separation_m;
        let band = scenario.altitude_m.map(|altitude| (altitude - half, altitude + half));
        Self { radius: scenario.separation_m, band }
    }

    /// The times between two fixes at which the object is level with the drone. An unknown
    /// altitude counts as level.
    pub fn level_between(&self, a: &TrackPoint, b: &TrackPoint) -> Option<(f64, f64)> {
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
    pub fn closest(&self, path: &Trajectory, track: &TrueTrack) -> Option<ClosestApproach> {
        let mut fixes = track.between(0.0, path.end().time);
        // An object with one fix exists for that instant.
        if let [only] = fixes[..] {
            fixes.push(only);
        }
        let points = path.points();
        let stretches = fixes
            .windows(2)
            .filter_map(|pair| Some((pair, self.level_between(&pair[0], &pair[1])?)));
        let approaches = stretches.flat_map(|(pair, (from, until))| {
            let turns = points[points.partition_point(|point| point.time <= from)..].iter();
            let ends =
                turns.map(|point| point.time).take_while(move |&time| time < until).chain([until]);
            let offset = |time: f64| pair[0].toward(&pair[1], time).at - path.at(time);
            ends.scan(from, move |begin, end| {
                let (a, b) = (offset(*begin), offset(end));
                let share = Point::default().share_along(a, b);
                let time = std::mem::replace(begin, end) * (1.0 - share) + end * share;
                Some(ClosestApproach { time, distance: a.lerp(b, share).length() })
            })
        });
        approaches.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether a drone that flies `path` keeps all of `tracks` out.
    pub fn is_kept(&self, path: &Trajectory, tracks: &[TrueTrack]) -> bool {
        let mut approaches = tracks.iter().filter_map(|track| self.closest(path, track));
        approaches.all(|near| near.distance >= self.radius)
    }
}
