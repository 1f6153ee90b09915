//! The search from one stop to the next, in ever wider ellipses until no way outside can be better.

use wideberth_core::{Coord, Gnomonic, Point, Space};

use super::chart::{Chart, Relief};
use super::roadmap::{Goal, Lattice, Roadmap};
use super::search::{Arrival, Ends, cheapest};
use super::{Explorer, GOOD_ENOUGH, Progress};
use crate::flight::reach::{Grain, Reach};
use crate::flight::trip::End;
use crate::obstacle_map::Ellipse;

/// By what share of the shortest way over the ground each ellipse reaches further.
const SLACKS: [f64; 4] = [0.15, 0.6, 2.0, 6.0];
/// The cells in a rotor's lattice, and in a wing's, which must thread valleys.
const ROTOR_CELLS: f64 = 5_000.0;
const WING_CELLS: f64 = 9_000.0;
/// How many times as many a second try has, where the first finds no way.
const FINER: f64 = 4.0;
/// In how many of the ellipses it is made.
const FINER_ROUNDS: usize = 2;
/// How many times the usual cushion a wing first keeps from the band's limits.
const AMPLE_CUSHIONS: f64 = 3.0;
/// By what share a lattice may overstate a way's cost, which the tubes then win back.
const LATTICE_EXCESS: f64 = 0.02;
/// Tubes narrow until they are this share of the stage's length wide.
const NARROWEST_TUBE: f64 = 3e-4;
/// A tube that gains this share of the time is tried again at its width.
const REPEATED_GAIN: f64 = 1e-3;
const MOST_TUBES: usize = 16;
/// The stations along a stage, in a tube.
const TUBE_STATIONS: f64 = 1_200.0;

pub(super) struct Stage<'a> {
    explorer: &'a Explorer<'a>,
    pub projection: Gnomonic,
    origins: Vec<Point>,
    goals: Vec<Goal>,
    ends: Ends<'a>,
    /// The bends of each guide.
    guides: Vec<Vec<Point>>,
    /// The shortest way over the ground.
    shortest: Vec<Point>,
    length_m: f64,
}

impl<'a> Stage<'a> {
    pub fn new<'g>(
        explorer: &'a Explorer<'a>,
        progress: &[Progress],
        origins: &'a [Reach],
        goals: &'a [End],
        guides: impl Iterator<Item = &'g [Coord]>,
        is_last: bool,
    ) -> Self {
        let space = explorer.obstacles.space();
        let reached = |progress: &Progress| progress.way.marks[progress.way.marks.len() - 1].at;
        let projection = Gnomonic::new(space, space.along(reached(&progress[0]), goals[0].at, 0.5));
        let project = |at: Coord| projection.project(at);
        let guides: Vec<Vec<Point>> =
            guides.map(|bends| bends.iter().copied().map(project).collect()).collect();
        let mut shortest = vec![project(reached(&progress[0]))];
        shortest.extend(guides.first().into_iter().flatten());
        shortest.extend(goals[0].line_up.into_iter().chain([goals[0].at]).map(project));
        let length_m: f64 =
            shortest.array_windows().map(|&[a, b]: &[Point; 2]| a.distance(b)).sum();
        // A dearer arrival may be higher, or on a better heading, for the stage after.
        let turning_m = explorer.sky.turning.map_or(0.0, |it| it.about_m());
        let allowance_s =
            10.0 + (0.01 * length_m + turning_m) / explorer.sky.rules.vehicle.speed_mps;
        Self {
            explorer,
            projection,
            origins: progress.iter().map(reached).map(project).collect(),
            goals: goals
                .iter()
                .map(|end| Goal { line_up: end.line_up.map(project), at: project(end.at) })
                .collect(),
            ends: Ends { origins, goals, allowance_s: if is_last { 0.0 } else { allowance_s } },
            guides,
            shortest,
            length_m,
        }
    }

    /// The best ways through it, cheapest first. `refused` is the bends and the goal of one to mend.
    pub fn arrivals(&self, refused: Option<(&[Coord], usize)>) -> Vec<Arrival> {
        let (sky, grain) = (self.explorer.sky, self.explorer.grain());
        let pitch_m = (self.length_m / TUBE_STATIONS).max(4.0);
        let mut fine = Chart::relief(sky, self.projection, pitch_m, 0.4);
        let mut best = Vec::new();
        for (round, slack) in SLACKS.into_iter().enumerate() {
            let span_m = self.length_m * (1.0 + slack) + self.turning_room_m();
            let Some(chart) = self.chart(span_m) else { break };
            let mut pass = Pass { stage: self, chart: &chart, fine: &mut fine, grain };
            if round == 0 {
                best = refused.map(|(bends, goal)| pass.mended(bends, goal)).unwrap_or_default();
                if !best.is_empty() {
                    break;
                }
                best = pass.search(&self.guided(f64::MAX), f64::MAX);
                if best.first().is_some_and(|best| self.is_unbeatable(&chart, best)) {
                    break;
                }
            }
            let cost_s = best.first().map_or(f64::MAX, |best| best.reach.cost_s);
            let limit_s =
                best.first().map_or(cost_s, |best| cost_s + LATTICE_EXCESS * self.flown_s(best));
            // A wing changes height in steps, which need room. It makes do with less only if it must.
            pass.grain.cushion_m *= if sky.turning.is_some() { AMPLE_CUSHIONS } else { 1.0 };
            let mut found = pass.explored(span_m, 1.0, limit_s);
            if found.is_empty() && best.is_empty() && round < FINER_ROUNDS {
                pass.grain = grain;
                found = pass.explored(span_m, FINER, limit_s);
            }
            if found.first().is_some_and(|found| found.reach.cost_s < cost_s) {
                best = found;
            }
            if best
                .first()
                .is_some_and(|best| self.flown_s(best) <= 1.05 * self.least_s_beyond(span_m))
            {
                break;
            }
        }
        best
    }

    fn foci(&self) -> [Point; 2] {
        [self.origins[0], self.goals[0].at]
    }

    /// How much an ellipse grows for margins, or for a wing's turns and approaches, in metres.
    fn turning_room_m(&self) -> f64 {
        let Explorer { sky, obstacles, .. } = *self.explorer;
        let line_ups = self.goals.iter().filter_map(|goal| goal.line_up);
        let runways_m = line_ups.map(|at| 2.0 * at.distance(self.foci()[1])).fold(0.0, f64::max);
        runways_m + sky.turning.map_or(4.0 * obstacles.margin_m + 1.0, |it| 6.0 * it.about_m())
    }

    /// The chart for the ellipse of `span_m`, unless that is too large to be flat.
    fn chart(&self, span_m: f64) -> Option<Chart<'a>> {
        let Explorer { sky, obstacles, planner, .. } = *self.explorer;
        // A lattice's steps lead some way out of it.
        let region = Ellipse {
            foci: self.foci().map(|it| self.projection.unproject(it)),
            span_m: 1.2 * span_m,
        };
        (obstacles.space() == Space::Planar || span_m < Gnomonic::REACH_M)
            .then(|| Chart::new(sky, obstacles, planner, self.projection, region))?
    }

    /// The least time of any way that leaves the ellipse of `span_m`, in seconds.
    fn least_s_beyond(&self, span_m: f64) -> f64 {
        let ([from, to], wind) = (self.foci(), self.explorer.obstacles.wind);
        let air_m = (span_m - wind.dot(to - from)).max(span_m / (1.0 + wind.length()));
        air_m / self.explorer.sky.rules.vehicle.speed_mps
    }

    /// What `arrival` cost in this stage, in seconds.
    fn flown_s(&self, arrival: &Arrival) -> f64 {
        arrival.reach.cost_s
            - self.ends.origins[arrival.origin].cost_s
            - self.ends.goals[arrival.goal].penalty_s
    }

    fn is_unbeatable(&self, chart: &Chart, arrival: &Arrival) -> bool {
        let least_s: f64 = self.shortest.array_windows().map(|&[a, b]| chart.cruise_s(b - a)).sum();
        let flown_s = arrival.reach.clock_s[0] - self.ends.origins[arrival.origin].clock_s[0];
        flown_s <= least_s * chart.sky.haste * (1.0 + GOOD_ENOUGH)
    }

    /// The roadmap of the guides, with a point at least every `pitch_m`.
    fn guided(&self, pitch_m: f64) -> Roadmap {
        let mut roadmap = Roadmap::new(&self.origins, &self.goals);
        for bends in &self.guides {
            let line = self.line(bends, 0);
            let cut = |&[from, to]: &[Point; 2]| {
                let parts = (from.distance(to) / pitch_m).ceil().max(1.0);
                (0..parts as u32).map(move |part| from.lerp(to, f64::from(part) / parts))
            };
            roadmap.add_line(&line.array_windows().flat_map(cut).skip(1).collect::<Vec<_>>());
        }
        roadmap
    }

    /// The line from the first origin through `bends` to the way into `goal`.
    fn line(&self, bends: &[Point], goal: usize) -> Vec<Point> {
        [&self.origins[..1], bends, &[self.goals[goal].line_up.unwrap_or(self.goals[goal].at)]]
            .concat()
    }
}

/// The searches of a stage on one chart.
struct Pass<'p, 'a> {
    stage: &'p Stage<'a>,
    chart: &'p Chart<'a>,
    /// The ground for the tubes.
    fine: &'p mut Relief<'a>,
    grain: Grain,
}

impl Pass<'_, '_> {
    fn roadmap(&self) -> Roadmap {
        Roadmap::new(&self.stage.origins, &self.stage.goals)
    }

    fn search(&mut self, roadmap: &Roadmap, limit_s: f64) -> Vec<Arrival> {
        cheapest(self.chart, self.fine, roadmap, &self.stage.ends, self.grain, limit_s)
    }

    /// The best ways on a lattice of `density` times the usual cells, polished.
    fn explored(&mut self, span_m: f64, density: f64, limit_s: f64) -> Vec<Arrival> {
        let (stage, sky) = (self.stage, self.chart.sky);
        let lattice = match sky.turning {
            None => Lattice::new(stage.foci(), span_m, ROTOR_CELLS * density, 0.0, 2.0),
            Some(turning) => Lattice::new(
                stage.foci(),
                span_m,
                WING_CELLS * density,
                0.8 * turning.widest_m,
                1.0,
            ),
        };
        let pitch_m = lattice.pitch_m();
        let mut coarse = Chart::relief(sky, stage.projection, pitch_m / 2.5, 0.6);
        let mut roadmap = stage.guided(4.0 * pitch_m);
        roadmap.add_lattice(lattice);
        let grain = Grain {
            cost_s: 0.02,
            altitude_m: 6.0,
            counts_turns: false,
            most_labels: 6,
            ..self.grain
        };
        let rough = self.straightened(&mut coarse, &roadmap, grain, limit_s);
        let polished = self.polished_first(&rough, pitch_m);
        if rough.is_empty() || !polished.is_empty() {
            return polished;
        }
        // The coarse ground has smoothed away something that is in the way.
        let mut fine = std::mem::replace(self.fine, coarse);
        let rough = self.straightened(&mut fine, &roadmap, grain, limit_s);
        *self.fine = fine;
        Some(self.polished_first(&rough, pitch_m)).filter(|it| !it.is_empty()).unwrap_or(rough)
    }

    /// The best ways through `lattice` over `relief`, with the bends that shortcuts leave.
    fn straightened(
        &self,
        relief: &mut Relief,
        lattice: &Roadmap,
        grain: Grain,
        limit_s: f64,
    ) -> Vec<Arrival> {
        let rough = cheapest(self.chart, relief, lattice, &self.stage.ends, grain, limit_s);
        let Some(Arrival { line, goal, .. }) = rough.first() else { return rough };
        let mut roadmap = self.roadmap();
        roadmap.add_shortcuts(&line[1..line.len() - 1], *goal);
        let short = cheapest(self.chart, relief, &roadmap, &self.stage.ends, self.grain, f64::MAX);
        if short.is_empty() { rough } else { short }
    }

    fn polished_first(&mut self, rough: &[Arrival], shift_m: f64) -> Vec<Arrival> {
        rough.first().map(|it| self.polished(it.line.clone(), it.goal, shift_m)).unwrap_or_default()
    }

    /// The best ways near the one through `bends` to `goal`.
    fn mended(&mut self, bends: &[Coord], goal: usize) -> Vec<Arrival> {
        let stage = self.stage;
        let bends: Vec<Point> = bends.iter().map(|&at| stage.projection.project(at)).collect();
        self.polished(stage.line(&bends, goal), goal, 16.0 * NARROWEST_TUBE * stage.length_m)
    }

    /// The best ways near `line`, from tubes that begin `shift_m` wide.
    fn polished(&mut self, mut line: Vec<Point>, goal: usize, mut shift_m: f64) -> Vec<Arrival> {
        let (stage, mut best) = (self.stage, Vec::<Arrival>::new());
        for _ in 0..MOST_TUBES {
            let mut roadmap = self.roadmap();
            roadmap.add_tube(&line, goal, shift_m);
            let cost_s = best.first().map_or(f64::MAX, |best| best.reach.cost_s);
            let found = self.search(&roadmap, cost_s + stage.ends.allowance_s);
            let gain_s = found.first().map_or(0.0, |first| cost_s - first.reach.cost_s);
            let is_gaining =
                best.first().is_some_and(|best| gain_s > REPEATED_GAIN * stage.flown_s(best));
            if gain_s > 0.0 {
                (line, best) = (found[0].line.clone(), found);
            }
            shift_m /= if is_gaining { 1.0 } else { 2.0 };
            if shift_m < NARROWEST_TUBE * stage.length_m {
                break;
            }
        }
        best
    }
}
