//! What one search is asked for, and the ways that answer it.

use wideberth_core::{Coord, Duty, Space, envelope};

/// A flight, or a part of one, that is to be planned.
pub(super) struct Trip<'a> {
    /// Two or more. A wing begins and ends some way from the first and the last.
    pub stops: &'a [Coord],
    /// What happens at each stop, unless nothing does at any.
    pub duties: &'a [Duty],
    /// The ways to begin, best first.
    pub starts: Vec<Start>,
    /// The ways to end, best first.
    pub ends: Vec<End>,
    pub wanted: Wanted,
    /// The altitude of the take-off point, in metres.
    pub home_m: f64,
}

impl Trip<'_> {
    /// What happens at each of `places`, which pass through the stops in order.
    pub fn duties_at(&self, places: impl IntoIterator<Item = Coord>) -> impl Iterator<Item = Duty> {
        let mut stops = self.stops.iter().zip(self.duties).peekable();
        places.into_iter().enumerate().map(move |(index, place)| {
            // A wing is past its start by its first waypoint.
            stops.next_if(|(stop, _)| index == 0 && **stop != place);
            let here = std::iter::from_fn(|| stops.next_if(|(stop, _)| **stop == place));
            here.fold(Duty::default(), |all, (_, duty)| Duty {
                height_m: duty.height_m.or(all.height_m),
                hold_s: all.hold_s + duty.hold_s,
                camera: duty.camera.or(all.camera),
                lands: false,
            })
        })
    }

    /// The least and greatest height that it wants above the ground, if any stop has its own.
    pub fn own_heights_m(&self) -> Option<[f64; 2]> {
        let Wanted::AboveGround(cruise_m) = self.wanted else { return None };
        self.duties
            .iter()
            .any(|duty| duty.height_m.is_some())
            .then(|| height_range_m(self.duties, cruise_m))
    }

    /// The height above the ground at each of `marks`, which changes evenly from stop to stop, if any
    /// stop has its own.
    pub fn heights_at(&self, space: Space, marks: &[Mark]) -> Option<Vec<f64>> {
        let (Wanted::AboveGround(cruise_m), Some(_)) = (self.wanted, self.own_heights_m()) else {
            return None;
        };
        let duties: Vec<Duty> = self.duties_at(marks.iter().map(|mark| mark.at)).collect();
        let mut heights_m = vec![duties[0].height_m.unwrap_or(cruise_m)];
        for stop in
            (1..marks.len()).filter(|&it| marks[it].role == Role::Stop || it + 1 == marks.len())
        {
            let (first, last_m) = (heights_m.len() - 1, duties[stop].height_m.unwrap_or(cruise_m));
            let legs_m: Vec<f64> = marks[first..=stop]
                .array_windows()
                .map(|[a, b]| space.distance(a.at, b.at))
                .collect();
            let (first_m, length_m, mut along_m) =
                (heights_m[first], legs_m.iter().sum::<f64>().max(1e-9), 0.0);
            heights_m.extend(legs_m.iter().map(|leg_m| {
                along_m += leg_m;
                first_m + (last_m - first_m) * along_m / length_m
            }));
        }
        Some(heights_m)
    }
}

/// The least and greatest height of `duties`, where those with none have `cruise_m`.
pub(super) fn height_range_m(duties: &[Duty], cruise_m: f64) -> [f64; 2] {
    let heights_m = duties.iter().map(|duty| duty.height_m.unwrap_or(cruise_m));
    [f64::min, f64::max].map(|pick| heights_m.clone().reduce(pick).unwrap_or(cruise_m))
}

/// The heights at which a trip would like to be.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    /// This many metres over the ground, from take-off to landing.
    AboveGround(f64),
    /// On an even slope between these altitudes, as the leg of a mission that it replaces.
    Between([f64; 2]),
}

impl Wanted {
    /// The altitude over `ground_m`, after `share` of the way.
    pub fn amsl_m(self, ground_m: f64, share: f64) -> f64 {
        match self {
            Self::AboveGround(height_m) => ground_m + height_m,
            Self::Between([first_m, last_m]) => first_m + (last_m - first_m) * share,
        }
    }
}

/// Where and how the way begins.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub at: Coord,
    /// Where the aircraft comes from, if it arrives at speed.
    pub came_from: Option<Coord>,
    /// The least and greatest altitude.
    pub altitudes_m: [f64; 2],
    /// Whether it has climbed straight up to there, through all that lies below.
    pub lifts_off: bool,
    /// How far from `at` it can be, in metres.
    pub spread_m: f64,
    /// The earliest and latest that it is there, in seconds after departure.
    pub clock_s: [f64; 2],
    /// What this start costs beyond the way, in seconds.
    pub penalty_s: f64,
}

impl Start {
    /// No waypoint comes sooner than this, in metres: one within the spread is passed on any heading.
    pub fn first_leg_m(&self) -> f64 {
        1.5 * self.spread_m
    }
}

/// Where and how the way ends.
#[derive(Clone, Copy)]
pub(super) struct End {
    /// Where a wing joins the runway's line, far enough out to settle on it.
    pub line_up: Option<Coord>,
    pub at: Coord,
    /// The least and greatest altitude.
    pub altitudes_m: [f64; 2],
    /// Whether it goes straight down from there, through all that lies below.
    pub touches_down: bool,
    /// What this end costs beyond the way, in seconds.
    pub penalty_s: f64,
}

impl End {
    /// An end over `at`, at any altitude.
    pub fn over(at: Coord) -> Self {
        Self { line_up: None, at, altitudes_m: ANY_ALTITUDE, touches_down: false, penalty_s: 0.0 }
    }

    /// Where the free part of the way ends.
    pub fn entry(&self) -> Coord {
        self.line_up.unwrap_or(self.at)
    }
}

/// No limit on the altitude.
pub(super) const ANY_ALTITUDE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A line over the ground from a start to an end.
#[derive(Clone)]
pub(super) struct Way {
    pub start: Start,
    pub end: End,
    pub marks: Vec<Mark>,
}

/// A position on a [`Way`].
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub at: Coord,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It only leads round something, and may be moved.
    Bend,
    /// It is to be reached.
    Stop,
    /// It is to be left straight toward the next.
    LineUp,
    /// It lies on a straight line, and is a waypoint only if the aircraft holds there.
    Pause,
}

impl Mark {
    pub fn bend(at: Coord) -> Self {
        Self { at, role: Role::Bend }
    }

    pub fn stop(at: Coord) -> Self {
        Self { at, role: Role::Stop }
    }
}

impl Way {
    /// The bends from each stop to the next.
    pub fn stages(&self) -> Vec<Vec<Coord>> {
        let stages = self.marks[1..self.marks.len() - 1].split(|mark| mark.role == Role::Stop);
        let bends = |marks: &[Mark]| {
            marks.iter().filter(|mark| mark.role == Role::Bend).map(|mark| mark.at).collect()
        };
        stages.map(bends).collect()
    }

    /// Adds marks until every autopilot flies each leg as its geodesic.
    pub fn split_long_legs(&mut self, space: Space) {
        let marks = &mut self.marks;
        let mut index = if space == Space::Geographic { 1 } else { marks.len() };
        while index < marks.len() {
            let (from, to) = (marks[index - 1].at, marks[index].at);
            let length_m = space.distance(from, to);
            // A little is left for rounding.
            if envelope::is_flown_straight(space, from, to, length_m * 1.001) {
                index += 1;
                continue;
            }
            let parts = (length_m * 1.002 / envelope::LONGEST_LEG_M).ceil().max(2.0);
            let between =
                (1..parts as u32).map(|part| space.along(from, to, f64::from(part) / parts));
            marks.splice(index..index, between.map(|at| Mark::bend(space.rounded(at))));
        }
    }
}

/// A waypoint as the planner gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turnpoint {
    /// Where.
    pub at: Coord,
    /// Its altitude in metres, where the planner has chosen the heights.
    pub amsl_m: Option<f64>,
    /// How long the aircraft hovers or circles there, in seconds.
    pub hold_s: f64,
}
