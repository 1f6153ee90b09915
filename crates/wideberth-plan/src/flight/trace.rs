//! The quickest way to fly one line over the ground: when to leave, where to hold, and on which side
//! to pass each zone. It is dynamic programming over the labels of [`super::reach`].

use wideberth_core::terrain::TerrainError;
use wideberth_core::{Coord, PartId};

use super::passage::Passage;
use super::reach::{Choice, Grain, Reach, Side, Stepper, Swerve};
use super::sky::Sky;
use super::trip::{Mark, Role, Way};
use crate::{Obstacles, Planner};

const GRAIN: Grain = Grain {
    cost_s: 0.0,
    altitude_m: 0.0,
    cushion_m: 0.0,
    counts_turns: true,
    limits_turns: false,
    most_labels: 24,
};
/// How far short of a zone's margin a hold keeps, in metres.
const STAND_OFF_M: f64 = 20.0;

/// Why a way cannot be flown.
pub(super) enum Obstruction {
    /// These parts leave no room.
    Zones(Vec<PartId>),
    /// The ground near here is too steep.
    Ground(Coord),
}

/// A way with its passages.
pub(super) struct Surveyed<'a> {
    stepper: Stepper<'a>,
    pub way: Way,
    pub passages: Vec<Passage>,
}

/// How a way is flown.
pub(super) struct Trace {
    pub cost_s: f64,
    /// How much of that heights and hours add.
    pub lost_s: f64,
    pub delay_s: f64,
    /// For each passage.
    pub steps: Vec<Step>,
}

/// How one passage is flown.
#[derive(Clone)]
pub(super) struct Step {
    /// Before it.
    pub hold_s: f64,
    swerve: Swerve,
    sides: Vec<Side>,
}

struct Label {
    reach: Reach,
    /// Its place among the labels of the mark before.
    parent: usize,
    step: Step,
}

impl<'a> Surveyed<'a> {
    /// Measures `way`, which keeps clear of `obstacles`.
    pub fn new(
        sky: &'a Sky<'a>,
        obstacles: &Obstacles,
        planner: &dyn Planner,
        way: &Way,
    ) -> Result<Self, TerrainError> {
        let way = Way { marks: with_pauses(sky, obstacles, &way.marks), ..*way };
        let survey = |pair: &[Mark]| {
            let leg = [pair[0].at, pair[1].at];
            let passage = Passage::survey(sky, obstacles, leg)?;
            Ok(Passage { cost_factor: planner.cost_factor(obstacles, &|| leg), ..passage })
        };
        let mut passages =
            way.marks.windows(2).map(survey).collect::<Result<Vec<_>, TerrainError>>()?;
        let duties = sky.trip.duties_at(way.marks.iter().map(|mark| mark.at));
        passages.iter_mut().zip(duties).for_each(|(passage, duty)| passage.stay_s = duty.hold_s);
        passages.last_mut().into_iter().for_each(|last| last.end_at(sky, way.end));
        Ok(Self { stepper: Stepper { sky, grain: GRAIN }, way, passages })
    }

    /// The cheapest way to fly it.
    pub fn trace(&self) -> Result<Trace, Obstruction> {
        let step = Step { hold_s: 0.0, swerve: Swerve::default(), sides: Vec::new() };
        let mut labels = vec![vec![Label { reach: self.first(), parent: 0, step }]];
        for (index, passage) in self.passages.iter().enumerate() {
            let next = self.advance(&labels[index], passage);
            if next.is_empty() {
                return Err(self.obstruction(index));
            }
            labels.push(next);
        }
        let (best, mut place) = (labels[self.passages.len()][0].reach, 0);
        let back = |labels: &Vec<Label>| {
            let label = &labels[place];
            place = label.parent;
            label.step.clone()
        };
        let mut steps: Vec<Step> = labels[1..].iter().rev().map(back).collect();
        steps.reverse();
        let delay_s = best.delays_s[0].ceil().min(self.stepper.sky.wait_s);
        Ok(Trace { cost_s: best.cost_s, lost_s: best.cost_s - self.level_cost_s(), delay_s, steps })
    }

    /// The altitudes allowed at each station of the passage at `index`, when it is flown by `step`.
    pub fn lanes(&self, index: usize, step: &Step) -> Vec<[f64; 2]> {
        let choice = Choice { hold_s: step.hold_s, swerve: step.swerve, sides: &step.sides };
        self.stepper.lanes(&self.passages[index], &choice).collect()
    }

    /// Whether `part` lies across the way.
    pub fn crosses(&self, part: PartId) -> bool {
        self.passages.iter().flat_map(|passage| &passage.crossings).any(|it| it.layer.part == part)
    }

    fn first(&self) -> Reach {
        self.stepper.first(self.stepper.sky.checker.airspace().space(), &self.way.start)
    }

    fn turned(&self, from: &Reach, passage: &Passage) -> (Reach, Swerve) {
        let from = from.after_stay(passage.stay_s);
        self.stepper
            .turned(&from, passage.course, passage.length_m)
            .unwrap_or((from, Swerve::default()))
    }

    /// The labels at the end of `passage` that no other covers, cheapest first.
    fn advance(&self, labels: &[Label], passage: &Passage) -> Vec<Label> {
        let mut found = Vec::new();
        for (parent, label) in labels.iter().enumerate() {
            let (from, swerve) = self.turned(&label.reach, passage);
            self.stepper.advance(&from, passage, swerve, |reach, choice| {
                let step = Step {
                    hold_s: choice.hold_s,
                    swerve: choice.swerve,
                    sides: choice.sides.to_vec(),
                };
                found.push(Label { reach, parent, step });
            });
        }
        found.sort_by(|a, b| a.reach.cost_s.total_cmp(&b.reach.cost_s));
        let mut kept: Vec<Label> = Vec::new();
        for label in found {
            let is_new = !kept.iter().any(|other| self.stepper.covers(&other.reach, &label.reach));
            if is_new && kept.len() < GRAIN.most_labels {
                kept.push(label);
            }
        }
        kept
    }

    /// What the way would cost over level ground with nothing across it.
    pub fn level_cost_s(&self) -> f64 {
        let fly = |from: Reach, passage: &Passage| {
            let reach = self.turned(&from, passage).0;
            Reach { cost_s: reach.cost_s + passage.cruise_s * passage.cost_factor, ..reach }
        };
        self.passages.iter().fold(self.first(), fly).cost_s + self.way.end.penalty_s
    }

    /// The parts that each stop a flight which leaves on time and never holds, or the place at which
    /// the ground alone does.
    pub fn hindrances(&self) -> Result<Vec<PartId>, Coord> {
        let space = self.stepper.sky.checker.airspace().space();
        let (mut reach, mut parts) = (Reach { delays_s: [0.0; 2], ..self.first() }, Vec::new());
        for (passage, ends) in self.passages.iter().zip(self.way.marks.windows(2)) {
            let (from, swerve) = self.turned(&reach, passage);
            let mut alone = passage.clone();
            for crossing in &passage.crossings {
                alone.crossings = vec![crossing.clone()];
                let mut passes = false;
                self.stepper
                    .advance(&from, &alone, swerve, |_, choice| passes |= choice.hold_s == 0.0);
                parts.extend((!passes).then_some(crossing.layer.part));
            }
            let choice = Choice { hold_s: 0.0, swerve, sides: &[] };
            reach = self.stepper.fly(&from, passage, &choice).map_err(|station| {
                space.along(
                    ends[0].at,
                    ends[1].at,
                    station as f64 / (passage.ground.len() - 1) as f64,
                )
            })?;
        }
        parts.sort_unstable();
        parts.dedup();
        Ok(parts)
    }

    /// What stops every flight, at the latest on the passage at `index`.
    fn obstruction(&self, index: usize) -> Obstruction {
        match self.hindrances() {
            // The ground comes first, so that no zone is blamed for it.
            Err(at) => Obstruction::Ground(at),
            Ok(parts) if !parts.is_empty() => Obstruction::Zones(parts),
            Ok(_) => match self.passages[..=index].iter().rfind(|it| !it.crossings.is_empty()) {
                Some(passage) => {
                    Obstruction::Zones(passage.crossings.iter().map(|it| it.layer.part).collect())
                }
                None => Obstruction::Ground(self.way.marks[index].at),
            },
        }
    }
}

/// `marks` with a pause before each layer that may be waited for, or passed on either side.
fn with_pauses(sky: &Sky, obstacles: &Obstacles, marks: &[Mark]) -> Vec<Mark> {
    let (airspace, space) = (obstacles.airspace(), obstacles.space());
    let circling_m = sky.turning.map_or(0.0, |turning| turning.circling_m(None));
    let has_choice = |part| {
        !obstacles.blocks(part)
            && sky
                .layer(part)
                .is_some_and(|it| it.closed_s.is_some() || it.open_sides() == [true; 2])
    };
    let mut paused = vec![marks[0]];
    for leg in marks.windows(2) {
        let (from, to) = (leg[0].at, leg[1].at);
        let spans = airspace.spans(from, to, obstacles.margins().widened(circling_m), has_choice);
        let length_m = if spans.is_empty() { 0.0 } else { space.distance(from, to) };
        let mut pauses_m: Vec<f64> =
            spans.iter().map(|span| span.from * length_m - STAND_OFF_M).collect();
        pauses_m.retain(|&along_m| along_m > STAND_OFF_M + circling_m);
        pauses_m.sort_by(f64::total_cmp);
        pauses_m.dedup_by(|next_m, kept_m| *next_m - *kept_m < STAND_OFF_M);
        let place = |along_m: f64| space.rounded(space.along(from, to, along_m / length_m));
        paused.extend(
            pauses_m.into_iter().map(|along_m| Mark { at: place(along_m), role: Role::Pause }),
        );
        paused.push(leg[1]);
    }
    paused
}
