//! A multiple-model filter, after Magill (1965): a bank of α-β filters in the plane, which do not
//! interact, under exponential weights on their recent errors.
//!
//! No one constant-velocity filter suits real traffic. Gliders circle; and late time stamps put
//! noise along the track but not across it. So the members differ in their memory along the track,
//! their memory across it, and how much of the present turn they expect to go on.

use wideberth_core::Point;

use crate::Estimate;
use crate::arc::turn_and_chord;

/// The members' memories in seconds. With none, a member extrapolates the last two fixes.
const ALONG_S: [f64; 3] = [0.0, 4.0, 20.0];
const ACROSS_S: [f64; 3] = [0.0, 2.0, 12.0];
const TURN_SHARES: [f64; 3] = [0.0, 0.35, 0.85];
const MEMBERS: usize = ALONG_S.len() * ACROSS_S.len() * TURN_SHARES.len();
/// The time over which the turn rate is averaged.
const TURN_MEMORY_S: f64 = 3.0;
/// The longest time for which a turn is expected to go on.
const TURN_LIMIT_S: f64 = 30.0;
/// The share of a member's past errors that is kept at each step.
const RETENTION: f64 = 0.93;

#[derive(Clone, Debug)]
pub(crate) struct Adaptive {
    time: f64,
    period: f64,
    steps: u32,
    members: Vec<Member>,
    /// The mean squared innovation, over what the settings lead one to expect.
    spread: f64,
    spreads_seen: f64,
    /// The running mean of the members' weighted error.
    usual_error: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Member {
    position: Point,
    velocity: Point,
    /// The last step that the position took.
    chord: Point,
    turn_rate: f64,
    turn_share: f64,
    /// Which memories it has, along the track and across it.
    memories: [usize; 2],
    /// Its faded sum of errors, each in units of the usual error.
    loss: f64,
    weight: f64,
}

impl Adaptive {
    pub fn new(time: f64, position: &[f64]) -> Self {
        // A line has no across, and nothing turns on it.
        let (acrosses, turn_shares) = match position.len() {
            0 | 1 => (1, &TURN_SHARES[..1]),
            _ => (ACROSS_S.len(), &TURN_SHARES[..]),
        };
        let count = ALONG_S.len() * acrosses * turn_shares.len();
        let member = |index: usize| {
            let memories = index / turn_shares.len();
            Member {
                position: in_plane(position),
                turn_share: turn_shares[index % turn_shares.len()],
                memories: [memories / acrosses, memories % acrosses],
                weight: 1.0 / count as f64,
                ..Member::default()
            }
        };
        let members = (0..count).map(member).collect();
        let (spread, spreads_seen, usual_error) = (1.0, 1.0, 0.0);
        Self { time, period: 0.0, steps: 0, members, spread, spreads_seen, usual_error }
    }

    /// Forgets the motion, but not what has been learnt about the errors.
    pub fn restart(&mut self, time: f64, position: &[f64]) {
        (self.time, self.steps) = (time, 0);
        self.members.iter_mut().for_each(|member| member.position = in_plane(position));
    }

    /// The squared gate for this object's errors, which then learn from one more normalised
    /// innovation squared.
    pub fn widen(&mut self, gate: f64, nis: f64) -> f64 {
        // Manoeuvres give real errors long tails, so the gate is wider than for noise.
        let widened = gate * 2.5 * self.spread;
        self.spreads_seen = (self.spreads_seen + 1.0).min(30.0);
        self.spread += (nis.min(25.0 * self.spread) - self.spread) / self.spreads_seen;
        self.spread = self.spread.max(1e-5);
        widened
    }

    pub fn update(&mut self, time: f64, position: &[f64]) {
        let (period, measured) = (time - self.time, in_plane(position));
        if period > TURN_LIMIT_S.max(3.0 * self.period) {
            self.steps = 0;
        }
        // Until a memory has filled, the gains are those of a least-squares line.
        let fixes = f64::from(self.steps) + 2.0;
        let gains = |memory: f64| {
            // Fixes much closer together than usual say little about the velocity.
            let kept = (-period / memory.max(0.1 * self.period.min(10.0))).exp();
            let line = [4.0 * fixes - 2.0, 6.0].map(|gain| gain / (fixes * (fixes + 1.0)));
            let share = if self.steps == 0 { 1.0 } else { (period / self.period).min(1.0) };
            let alpha = (1.0 - kept.powi(4)).max(line[0]);
            let beta = (1.0 - kept).powi(2).max(line[1] * share);
            (alpha, beta)
        };
        let (along, across) = (ALONG_S.map(gains), ACROSS_S.map(gains));
        let span = (self.steps > 0).then_some((period + self.period) / 2.0);
        let mut errors = [0.0; MEMBERS];
        for (member, error) in self.members.iter_mut().zip(&mut errors) {
            let gains = [along[member.memories[0]], across[member.memories[1]]];
            *error = member.update(measured, period, span, gains);
        }
        // A member's gains turn with its own heading, so it can run away on a tight circle or when
        // the object stands still. The first member, the last two fixes, cannot.
        let plain = self.members[0];
        for (member, error) in self.members.iter_mut().zip(errors) {
            if error > 4.0 * (errors[0] + plain.chord.length()) {
                let Member { turn_share, memories, loss, .. } = *member;
                *member = Member { turn_share, memories, loss, ..plain };
            }
        }
        let weighted = self.members.iter().zip(errors).map(|(member, error)| member.weight * error);
        let now = weighted.sum::<f64>();
        self.usual_error += (now - self.usual_error) * (1.0 / fixes).max(1.0 - RETENTION);
        let mean = self.usual_error.max(now).max(1e-9);
        for (member, error) in self.members.iter_mut().zip(errors) {
            member.loss = member.loss * RETENTION + 0.4 * (error / mean).min(6.0);
        }
        let least = self.members.iter().map(|member| member.loss).fold(f64::MAX, f64::min);
        self.members.iter_mut().for_each(|member| member.weight = (least - member.loss).exp());
        let total: f64 = self.members.iter().map(|member| member.weight).sum();
        self.members.iter_mut().for_each(|member| member.weight /= total);
        (self.time, self.period, self.steps) = (time, period, self.steps.saturating_add(1));
    }

    /// Replaces the first two axes of a Kalman estimate, and scales its uncertainty.
    pub fn improve<const N: usize>(&self, estimate: &mut Estimate<N>) {
        let (mut position, mut velocity) = (Point::default(), Point::default());
        for member in &self.members {
            let (step, then) = member.after(estimate.time - self.time);
            position = position + (member.position + step) * member.weight;
            velocity = velocity + then * member.weight;
        }
        let used = N.min(2);
        estimate.position[..used].copy_from_slice(&[position.x, position.y][..used]);
        estimate.velocity[..used].copy_from_slice(&[velocity.x, velocity.y][..used]);
        estimate.sigma = estimate.sigma.map(|sigma| sigma * self.spread.sqrt());
    }
}

impl Member {
    /// The step along an arc over `period`, and the velocity at its end.
    fn after(&self, period: f64) -> (Point, Point) {
        let turning = period.min(TURN_LIMIT_S);
        let half = self.turn_rate * self.turn_share * turning / 2.0;
        if half == 0.0 {
            return (self.velocity * period, self.velocity);
        }
        let (turn, chord) = turn_and_chord(half);
        let midway = turned(self.velocity, turn);
        let end = turned(midway, turn);
        (midway * (turning * chord) + end * (period - turning), end)
    }

    /// Takes a measurement with (α, β) along and across the track, and returns how far off the
    /// prediction was. `span` is the time from the middle of the last step to that of this one.
    fn update(
        &mut self,
        measured: Point,
        period: f64,
        span: Option<f64>,
        gains: [(f64, f64); 2],
    ) -> f64 {
        let Some(span) = span else {
            self.chord = measured - self.position;
            (self.position, self.velocity, self.turn_rate) = (measured, self.chord / period, 0.0);
            return 0.0;
        };
        let (step, velocity) = self.after(period);
        let innovation = measured - self.position - step;
        let ahead = (step * 2.0 + innovation).unit();
        let along = ahead * innovation.dot(ahead);
        let across = innovation - along;
        let chord = step + along * gains[0].0 + across * gains[1].0;
        let bend = self.chord.angle_to(chord);
        let change = (bend / span - self.turn_rate) * (span / TURN_MEMORY_S).min(1.0);
        // A chord gives the heading at its middle: half a period of turning brings that up to date.
        let since_middle = |rate: f64| turn_and_chord(rate * self.turn_share * period / 2.0).0;
        let correction = (along * gains[0].1 + across * gains[1].1) / period;
        let velocity = velocity + turned(correction, since_middle(self.turn_rate));
        self.velocity = turned(velocity, since_middle(change));
        self.turn_rate += change;
        (self.position, self.chord) = (self.position + chord, chord);
        innovation.length()
    }
}

fn turned(vector: Point, by: Point) -> Point {
    vector * by.x + vector.left() * by.y
}

fn in_plane(position: &[f64]) -> Point {
    let axis = |index: usize| position.get(index).copied().unwrap_or_default();
    Point::new(axis(0), axis(1))
}
