//! How near two flights come in space and time, in closed form.
//!
//! The pairs of points on two legs that are within a distance of each other form an ellipse. So the
//! differences between the times at which the aircraft pass them form one interval.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::{Coord, Ecef, Envelope, Fix, Place, Space, one_line};

use crate::words::{duration, metres};

/// A position on the earth's surface in its three coordinates, and an altitude.
type Vector = [f64; 4];

/// Two flights that come within the separation.
#[derive(Clone, Debug, Serialize)]
pub struct Encounter {
    /// Their identifiers.
    pub flights: [String; 2],
    /// How near they come, if one may be early or late by the separation's time.
    pub distance_m: f64,
    /// Where the first then is.
    pub at: Place,
    /// When it is expected there.
    pub time: Timestamp,
    /// How many seconds later the second is expected; negative if it is earlier.
    pub lag_s: f64,
    #[serde(skip)]
    space: Space,
}

impl fmt::Display for Encounter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([first, second], place) =
            (self.flights.each_ref().map(|id| one_line(id)), self.space.describe(self.at.coord()));
        let (distance, lag) = (metres(self.distance_m), duration(self.lag_s.abs()));
        write!(
            f,
            "flights {first} and {second} come within {distance} and {lag} of each other at {place}, at {:.0}",
            self.time
        )
    }
}

/// A leg as it is expected to be flown.
struct Segment {
    ends: [Coord; 2],
    from: Vector,
    along: Vector,
    /// Seconds since 1970.
    times_s: [f64; 2],
}

pub(super) struct Track {
    space: Space,
    segments: Vec<Segment>,
    /// A box round it.
    low: Vector,
    high: Vector,
}

impl Track {
    /// Where the ground is not known, heights cannot be compared, and count for nothing.
    pub fn of(envelope: &Envelope, depart: Timestamp) -> Self {
        let vector = |fix: Fix| {
            let [x, y, z] = Ecef::of(envelope.space, fix.at).parts();
            [x, y, z, if envelope.knows_altitudes { envelope.amsl_m(fix) } else { 0.0 }]
        };
        let (mut low, mut high, mut segments) = ([f64::MAX; 4], [f64::MIN; 4], Vec::new());
        for (_, leg) in envelope.flown() {
            let [from, to] = [leg.from, leg.to].map(vector);
            low = std::array::from_fn(|axis| low[axis].min(from[axis]).min(to[axis]));
            high = std::array::from_fn(|axis| high[axis].max(from[axis]).max(to[axis]));
            let times_s =
                [leg.start, leg.end].map(|it| depart.as_duration().as_secs_f64() + it.expected_s);
            segments.push(Segment {
                ends: [leg.from.at, leg.to.at],
                from,
                along: plus(to, from, -1.0),
                times_s,
            });
        }
        Self { space: envelope.space, segments, low, high }
    }

    fn times_s(&self) -> [f64; 2] {
        let ends = self.segments.first().zip(self.segments.last());
        ends.map_or([0.0; 2], |(first, last)| [first.times_s[0], last.times_s[1]])
    }
}

fn plus(a: Vector, b: Vector, times: f64) -> Vector {
    std::array::from_fn(|axis| a[axis] + times * b[axis])
}

fn dot(a: Vector, b: Vector) -> f64 {
    (0..4).map(|axis| a[axis] * b[axis]).sum()
}

/// A point on each of two segments, as shares of them, and how much later the first is passed.
#[derive(Clone, Copy)]
struct Pair {
    shares: [f64; 2],
    lead_s: f64,
}

/// Of the pairs of points within `distance_m`, those at which `a` is soonest and latest after `b`.
fn extremes(a: &Segment, b: &Segment, distance_m: f64) -> Option<[Pair; 2]> {
    let (gap, lasts_s) =
        (plus(a.from, b.from, -1.0), [a, b].map(|it| it.times_s[1] - it.times_s[0]));
    let mut found: Option<[Pair; 2]> = None;
    let mut offer = |shares: [f64; 2]| {
        let pair = Pair {
            shares,
            lead_s: a.times_s[0] - b.times_s[0] + shares[0] * lasts_s[0] - shares[1] * lasts_s[1],
        };
        let [least, most] = found.get_or_insert([pair; 2]);
        *least = if pair.lead_s < least.lead_s { pair } else { *least };
        *most = if pair.lead_s > most.lead_s { pair } else { *most };
    };
    for end in [0.0, 1.0] {
        within(plus(gap, b.along, -end), a.along, distance_m)
            .into_iter()
            .flatten()
            .for_each(|share| offer([share, end]));
        within(plus(plus([0.0; 4], gap, -1.0), a.along, -end), b.along, distance_m)
            .into_iter()
            .flatten()
            .for_each(|share| offer([end, share]));
    }
    let (aa, ab, bb) = (dot(a.along, a.along), dot(a.along, b.along), dot(b.along, b.along));
    let determinant = aa * bb - ab * ab;
    if determinant > 1e-12 * aa * bb {
        let solve =
            |[x, y]: [f64; 2]| [(bb * x + ab * y) / determinant, (ab * x + aa * y) / determinant];
        let centre = solve([-dot(gap, a.along), dot(gap, b.along)]);
        let nearest = plus(plus(gap, a.along, centre[0]), b.along, -centre[1]);
        let outward = solve([lasts_s[0], -lasts_s[1]]);
        let spare = distance_m * distance_m - dot(nearest, nearest);
        let reach = (spare / (outward[0] * lasts_s[0] - outward[1] * lasts_s[1]).max(1e-18)).sqrt();
        let tangents =
            [reach, -reach].map(|reach| [0, 1].map(|side| centre[side] + reach * outward[side]));
        tangents
            .into_iter()
            .filter(|shares| shares.iter().all(|share| (0.0..=1.0).contains(share)))
            .for_each(offer);
    }
    found
}

/// The shares from 0 to 1 of `along` at which `from` plus that is no longer than `distance_m`.
fn within(from: Vector, along: Vector, distance_m: f64) -> Option<[f64; 2]> {
    let square = dot(along, along).max(1e-18);
    let middle = -dot(from, along) / square;
    let nearest = plus(from, along, middle);
    let spare =
        Some(distance_m * distance_m - dot(nearest, nearest)).filter(|&spare| spare >= 0.0)?;
    let half = (spare / square).sqrt();
    Some([(middle - half).max(0.0), (middle + half).min(1.0)])
        .filter(|shares| shares[0] <= shares[1])
}

#[derive(Clone, Copy)]
pub(super) struct Separation {
    pub distance_m: f64,
    pub seconds: f64,
}

impl Separation {
    /// The legs of `a` and `b` that may meet, if `b` leaves up to `delay_s` later.
    fn candidates<'t>(
        self,
        a: &'t Track,
        b: &'t Track,
        delay_s: f64,
    ) -> impl Iterator<Item = (&'t Segment, &'t Segment)> {
        let may_meet = move |a: [f64; 2], b: [f64; 2]| {
            a[0] <= b[1] + delay_s + self.seconds && b[0] <= a[1] + self.seconds
        };
        let is_near = (0..4).all(|axis| {
            a.low[axis] <= b.high[axis] + self.distance_m
                && b.low[axis] <= a.high[axis] + self.distance_m
        });
        let firsts =
            if is_near && may_meet(a.times_s(), b.times_s()) { &a.segments[..] } else { &[] };
        firsts.iter().flat_map(move |first| {
            b.segments
                .iter()
                .filter(move |it| may_meet(first.times_s, it.times_s))
                .map(move |it| (first, it))
        })
    }

    /// The pair of points within `distance_m` whose times differ least, if those are within this one's.
    fn meeting(self, a: &Segment, b: &Segment, distance_m: f64) -> Option<Pair> {
        let [least, most] = extremes(a, b, distance_m)?;
        let lead_s = 0_f64.clamp(least.lead_s, most.lead_s);
        let share = (lead_s - least.lead_s) / (most.lead_s - least.lead_s).max(1e-18);
        let shares = [0, 1]
            .map(|side| least.shares[side] + share * (most.shares[side] - least.shares[side]));
        (lead_s.abs() <= self.seconds).then_some(Pair { shares, lead_s })
    }

    /// Each two of `tracks` that come within this separation, where they are nearest.
    pub fn encounters(self, tracks: &[(&str, Track)]) -> Vec<Encounter> {
        let with_later = |(place, (first, a)): (usize, &(&str, Track))| {
            let each = |(second, b): &(&str, Track)| self.encounter([first, second], a, b);
            tracks[place + 1..].iter().filter_map(each).collect::<Vec<_>>()
        };
        tracks.par_iter().enumerate().flat_map_iter(with_later).collect()
    }

    fn encounter(self, flights: [&str; 2], a: &Track, b: &Track) -> Option<Encounter> {
        let (mut distance_m, mut nearest) = (self.distance_m, None);
        for (first, second) in self.candidates(a, b, 0.0) {
            let Some(mut pair) = self.meeting(first, second, distance_m) else { continue };
            let mut apart_m = 0.0;
            while distance_m - apart_m > 1e-3 {
                let middle_m = apart_m.midpoint(distance_m);
                match self.meeting(first, second, middle_m) {
                    Some(nearer) => (pair, distance_m) = (nearer, middle_m),
                    None => apart_m = middle_m,
                }
            }
            nearest = Some((first, pair));
        }
        let (Segment { ends, times_s, .. }, Pair { shares: [share, _], lead_s }) = nearest?;
        let time_s = times_s[0] + share * (times_s[1] - times_s[0]);
        Some(Encounter {
            flights: flights.map(Into::into),
            distance_m: (distance_m * 100.0).round() / 100.0,
            at: Place::new(a.space, a.space.rounded(a.space.along(ends[0], ends[1], share))),
            time: Timestamp::from_duration(SignedDuration::from_secs(time_s.round() as i64))
                .ok()?,
            lag_s: (-lead_s * 10.0).round() / 10.0 + 0.0,
            space: a.space,
        })
    }

    /// The least whole seconds, up to `most_s`, by which `track` must wait to keep apart from `others`.
    pub fn least_delay_s(self, others: &[Track], track: &Track, most_s: f64) -> Option<f64> {
        let pairs = others.iter().flat_map(|other| self.candidates(other, track, most_s));
        let leads = pairs.filter_map(|(first, second)| extremes(first, second, self.distance_m));
        let mut closed_s: Vec<_> = leads
            .map(|[least, most]| [least.lead_s - self.seconds, most.lead_s + self.seconds])
            .collect();
        closed_s.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let past = |delay_s: f64, &[from_s, to_s]: &[f64; 2]| {
            if (from_s..=to_s).contains(&delay_s) { to_s.floor() + 1.0 } else { delay_s }
        };
        Some(closed_s.iter().fold(0.0, past)).filter(|&delay_s| delay_s <= most_s)
    }
}
