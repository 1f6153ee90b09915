//! The predictions of one recording at one time ahead: their circles, and how they turn out.

use std::collections::VecDeque;

use wideberth_core::{Point, PositionReport};

use super::{LevelFilter, point};
use crate::Estimate;
use crate::calibration::{Calibration, Outcome};

/// The truth is not taken from within a gap longer than this, or than twice the usual period.
const LONGEST_GAP_S: f64 = 15.0;

/// One prediction's level errors and circle, in metres. There are many, so they are kept small.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scored {
    pub error: f32,
    /// The error of extrapolating the last two fixes.
    pub two_fixes: f32,
    pub radius: f32,
}

pub(super) struct Horizon {
    ahead_s: f64,
    calibration: Calibration,
    /// Outcomes that may not be used yet, each with the index of the fix that reveals it.
    waiting: VecDeque<(usize, Outcome)>,
    /// The first fix that is no earlier than the latest prediction.
    later: usize,
}

/// What was expected after one fix.
pub(super) struct Forecast {
    pub estimate: Estimate<2>,
    pub radius: f64,
    /// How it turned out, and the gap between the two fixes that tell.
    outcome: Option<(Scored, f64)>,
}

impl Forecast {
    /// How it turned out, if the recording, whose usual period is `period_s`, can tell.
    pub fn scored(&self, period_s: f64) -> Option<Scored> {
        self.outcome.filter(|&(_, gap)| is_short(gap, period_s)).map(|(scored, _)| scored)
    }
}

impl Horizon {
    pub fn new(ahead_s: f64) -> Self {
        Self { ahead_s, calibration: Calibration::default(), waiting: VecDeque::new(), later: 0 }
    }

    /// The prediction of `level`, which has just taken fix `index`. Call it for each fix in turn.
    pub fn forecast(
        &mut self,
        level: &LevelFilter,
        fixes: &[PositionReport],
        index: usize,
    ) -> Forecast {
        while let Some((_, outcome)) = self.waiting.pop_front_if(|(known, _)| *known <= index) {
            self.calibration.learn(outcome);
        }
        let time = fixes[index].time_s + self.ahead_s;
        let (estimate, model_sigma) = (level.filter.predict(time), level.filter.model_sigma(time));
        let radius = self.calibration.radius(model_sigma, estimate.sigma[0]);

        while fixes.get(self.later).is_some_and(|fix| fix.time_s < time) {
            self.later += 1;
        }
        let lines = [self.later, index].map(|second| on_line(level, fixes, second, time));
        let [Some((truth, gap)), Some((extrapolated, period))] = lines else {
            return Forecast { estimate, radius, outcome: None };
        };
        let error = point(estimate.position).distance(truth);
        if is_short(gap, period) {
            let weight = (2.0 * period / self.ahead_s).min(1.0);
            self.waiting.push_back((self.later, Outcome { error, radius, model_sigma, weight }));
        }
        let two_fixes = extrapolated.distance(truth) as f32;
        let scored = Scored { error: error as f32, two_fixes, radius: radius as f32 };
        Forecast { estimate, radius, outcome: Some((scored, gap)) }
    }
}

fn is_short(gap_s: f64, period_s: f64) -> bool {
    gap_s <= LONGEST_GAP_S.max(2.0 * period_s)
}

/// The point at `time` on the line through fix `second` and the one before, and their gap in time.
fn on_line(
    level: &LevelFilter,
    fixes: &[PositionReport],
    second: usize,
    time: f64,
) -> Option<(Point, f64)> {
    let (a, b) = (fixes.get(second.checked_sub(1)?)?, fixes.get(second)?);
    let [from, to] = [a, b].map(|fix| level.projection.project(fix.at));
    let gap = b.time_s - a.time_s;
    Some((from.lerp(to, (time - a.time_s) / gap), gap))
}
