//! The search in position, height and time together, from one stop to the next.
//!
//! A lattice finds on which side of each hill and zone the best way lies. Iterative dynamic
//! programming (Luus 1990) in ever narrower tubes then frees that way from the lattice's directions.
//! Both use the same labels, so that every step keeps the rates, the turns and the hours.

mod chart;
mod raster;
mod roadmap;
mod search;

use wideberth_core::{Coord, Gnomonic, Point, Space};

use super::reach::{Grain, Reach, Stepper};
use super::sky::Sky;
use super::trip::{End, Mark, Role, Start, Way};
use crate::obstacle_map::Ellipse;
use crate::{Obstacles, Planner};
use chart::{Chart, Relief};
use roadmap::{Goal, Lattice, Roadmap};
use search::{Arrival, Ends, cheapest};

/// By what share of the shortest way over the ground each ellipse reaches further.
const SLACKS: [f64; 4] = [0.15, 0.6, 2.0, 6.0];
/// The cells in a rotor's lattice, and in a wing's, which must thread valleys.
const ROTOR_CELLS: f64 = 5_000.0;
const WING_CELLS: f64 = 9_000.0;
/// How many times as many a second try has, where the first finds no way.
const FINER: f64 = 5.0;
/// A way within this share of the least time is not worth bettering.
pub(super) const GOOD_ENOUGH: f64 = 0.003;
/// How much a lattice may overstate a way's cost, which the tubes then win back.
const LATTICE_EXCESS: f64 = 1.02;
/// Tubes narrow until they are this share of the stage's length wide.
const NARROWEST_TUBE: f64 = 3e-4;
/// A tube that gains this share of the time is tried again at its width.
const REPEATED_GAIN: f64 = 1e-3;
const MOST_TUBES: usize = 16;
/// The stations along a stage, in a tube.
const TUBE_STATIONS: f64 = 1_200.0;

/// Searches the stages of one trip.
pub(super) struct Explorer<'a> {
    pub sky: &'a Sky<'a>,
    /// For their margins and the wind.
    pub obstacles: &'a Obstacles<'a>,
    pub planner: &'a dyn Planner,
    /// Known ways, which need not be flyable. The first is the shortest over the ground.
    pub guides: &'a [Way],
    /// A way from this search that the checker has refused. Small changes to it are tried first.
    pub refused: Option<&'a Way>,
}

/// A way as far as some stop.
#[derive(Clone)]
struct Progress {
    reach: Reach,
    way: Way,
}

/// The search from one stop to the next.
struct Stage<'a> {
    explorer: &'a Explorer<'a>,
    projection: Gnomonic,
    origins: Vec<Point>,
    goals: Vec<Goal>,
    ends: Ends<'a>,
    /// The bends of each guide.
    guides: Vec<Vec<Point>>,
    /// The shortest way over the ground.
    shortest: Vec<Point>,
    length_m: f64,
}

impl Explorer<'_> {
    /// The best way found from one of `starts` through `vias` to one of `ends`.
    pub fn way(&self, starts: &[Start], vias: &[Coord], ends: &[End]) -> Option<Way> {
        let stepper = Stepper { sky: self.sky, grain: self.tube_grain() };
        let begin = |&start: &Start| Progress {
            reach: stepper.first(self.obstacles.space(), &start),
            way: Way { start, end: ends[0], marks: vec![Mark::stop(start.at)] },
        };
        let mut progress: Vec<Progress> = starts.iter().map(begin).collect();
        let staged = |way: &Way| Some(way.stages()).filter(|stages| stages.len() == vias.len() + 1);
        let guides: Vec<_> = self.guides.iter().filter_map(staged).collect();
        let refused = self.refused.and_then(|way| {
            Some((staged(way)?, ends.iter().position(|end| end.at == way.end.at)?))
        });
        for place in 0..=vias.len() {
            let via = vias.get(place).copied().map(End::over);
            let goals = if via.is_some() { via.as_slice() } else { ends };
            let reaches: Vec<Reach> = progress.iter().map(|it| it.reach).collect();
            let guides = guides.iter().map(|stages| &stages[place][..]);
            let stage = Stage::new(self, &progress, &reaches, goals, guides, via.is_none());
            let refused = refused
                .as_ref()
                .map(|(stages, end)| (&stages[place][..], if via.is_some() { 0 } else { *end }));
            let extended = |arrival: Arrival| {
                let (mut way, end) = (progress[arrival.origin].way.clone(), goals[arrival.goal]);
                let bends = &arrival.line[1..arrival.line.len() - 1];
                let position =
                    |&bend| self.obstacles.space().rounded(stage.projection.unproject(bend));
                way.marks.extend(bends.iter().map(position).map(Mark::bend));
                way.marks.extend(end.line_up.map(|at| Mark { at, role: Role::LineUp }));
                way.marks.push(Mark::stop(end.at));
                Progress { reach: arrival.reach, way: Way { end, ..way } }
            };
            progress = stage.arrivals(refused).into_iter().map(extended).collect();
            progress.first()?;
        }
        Some(progress.swap_remove(0).way)
    }

    fn tube_grain(&self) -> Grain {
        // A search's ground is smoother than the real one.
        let cushion_m = if self.sky.turning.is_some() { 0.75 } else { 1.0 } * self.sky.cushion_m;
        Grain {
            cost_s: 0.01,
            altitude_m: 1.5,
            cushion_m,
            counts_turns: true,
            limits_turns: true,
            most_labels: 5,
        }
    }

    fn lattice_grain(&self) -> Grain {
        let tube = self.tube_grain();
        Grain { cost_s: 0.02, altitude_m: 5.0, counts_turns: false, most_labels: 8, ..tube }
    }
}

impl<'a> Stage<'a> {
    fn new<'g>(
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
    fn arrivals(&self, refused: Option<(&[Coord], usize)>) -> Vec<Arrival> {
        let Explorer { sky, obstacles, planner, .. } = *self.explorer;
        let foci = [self.origins[0], self.goals[0].at];
        let mut fine =
            Chart::relief(sky, self.projection, (self.length_m / TUBE_STATIONS).max(4.0), 0.4);
        let runways_m =
            self.goals.iter().filter_map(|it| it.line_up).map(|it| 2.0 * it.distance(foci[1]));
        let room_m = runways_m.fold(0.0, f64::max)
            + sky.turning.map_or(4.0 * obstacles.margin_m + 1.0, |it| 6.0 * it.about_m());
        let mut best = Vec::new();
        for (round, slack) in SLACKS.into_iter().enumerate() {
            let span_m = self.length_m * (1.0 + slack) + room_m;
            let region = Ellipse {
                foci: foci.map(|focus| self.projection.unproject(focus)),
                span_m: 1.2 * span_m,
            };
            let is_flat = obstacles.space() == Space::Planar || span_m < Gnomonic::REACH_M;
            let Some(chart) = is_flat
                .then(|| Chart::new(sky, obstacles, planner, self.projection, region))
                .flatten()
            else {
                break;
            };
            if round == 0 {
                best = refused
                    .map(|(bends, goal)| self.mended(&chart, &mut fine, bends, goal))
                    .unwrap_or_default();
                if !best.is_empty() {
                    break;
                }
                best = self.search(
                    &chart,
                    &mut fine,
                    &self.guided(f64::MAX),
                    self.explorer.tube_grain(),
                    f64::MAX,
                );
                if best.first().is_some_and(|best| self.is_unbeatable(&chart, best)) {
                    break;
                }
            }
            let limit_s = best.first().map_or(f64::MAX, |best| {
                self.flown_s(best) * (LATTICE_EXCESS - 1.0) + best.reach.cost_s
            });
            let mut found = self.explored(&chart, &mut fine, foci, span_m, 1.0, limit_s);
            if found.is_empty() && best.is_empty() && round < 2 {
                found = self.explored(&chart, &mut fine, foci, span_m, FINER, limit_s);
            }
            if found.first().is_some_and(|it| {
                best.first().is_none_or(|best| it.reach.cost_s < best.reach.cost_s)
            }) {
                best = found;
            }
            // No way that leaves the ellipse can be quicker than one that would fit in it.
            let fastest_mps = sky.rules.vehicle.speed_mps + sky.rules.wind.speed_mps;
            let tailwind_m = obstacles.wind.dot(foci[1] - foci[0]);
            let beyond_s =
                ((span_m - tailwind_m) / sky.rules.vehicle.speed_mps).max(span_m / fastest_mps);
            if best.first().is_some_and(|best| self.flown_s(best) <= beyond_s * 1.05) {
                break;
            }
        }
        best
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

    fn search(
        &self,
        chart: &Chart,
        relief: &mut Relief,
        roadmap: &Roadmap,
        grain: Grain,
        limit_s: f64,
    ) -> Vec<Arrival> {
        cheapest(chart, relief, roadmap, &self.ends, grain, limit_s)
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

    /// The best ways on a lattice of `density` times the usual cells, polished.
    fn explored(
        &self,
        chart: &Chart,
        fine: &mut Relief,
        foci: [Point; 2],
        span_m: f64,
        density: f64,
        limit_s: f64,
    ) -> Vec<Arrival> {
        let sky = chart.sky;
        let lattice = match sky.turning {
            None => Lattice::new(foci, span_m, ROTOR_CELLS * density, 0.0, 2.0),
            Some(turning) => {
                Lattice::new(foci, span_m, WING_CELLS * density, 0.8 * turning.widest_m, 1.0)
            }
        };
        let pitch_m = lattice.pitch_m();
        let mut coarse = Chart::relief(sky, self.projection, pitch_m / 2.5, 0.6);
        let mut roadmap = self.guided(4.0 * pitch_m);
        roadmap.add_lattice(lattice);
        let mut rough =
            self.search(chart, &mut coarse, &roadmap, self.explorer.lattice_grain(), limit_s);
        let Some(Arrival { line, goal, .. }) = rough.first() else { return rough };
        let mut roadmap = Roadmap::new(&self.origins, &self.goals);
        roadmap.add_shortcuts(&line[1..line.len() - 1], *goal);
        let short = self.search(chart, &mut coarse, &roadmap, self.explorer.tube_grain(), f64::MAX);
        if !short.is_empty() {
            rough = short;
        }
        let polished = self.polished(chart, fine, rough[0].line.clone(), rough[0].goal, pitch_m);
        if polished.is_empty() { rough } else { polished }
    }

    fn mended(
        &self,
        chart: &Chart,
        fine: &mut Relief,
        bends: &[Coord],
        goal: usize,
    ) -> Vec<Arrival> {
        let bends: Vec<Point> = bends.iter().map(|&at| self.projection.project(at)).collect();
        self.polished(chart, fine, self.line(&bends, goal), goal, 16.0 * self.narrowest_m())
    }

    fn narrowest_m(&self) -> f64 {
        NARROWEST_TUBE * self.length_m
    }

    /// The best ways near `line`, from tubes that begin `shift_m` wide.
    fn polished(
        &self,
        chart: &Chart,
        fine: &mut Relief,
        mut line: Vec<Point>,
        goal: usize,
        mut shift_m: f64,
    ) -> Vec<Arrival> {
        let mut best: Vec<Arrival> = Vec::new();
        for _ in 0..MOST_TUBES {
            let mut roadmap = Roadmap::new(&self.origins, &self.goals);
            roadmap.add_tube(&line, goal, shift_m);
            let cost_s = best.first().map_or(f64::MAX, |best| best.reach.cost_s);
            let found = self.search(
                chart,
                fine,
                &roadmap,
                self.explorer.tube_grain(),
                cost_s + self.ends.allowance_s,
            );
            let gain_s = found.first().map_or(0.0, |first| cost_s - first.reach.cost_s);
            if gain_s > 0.0 {
                (line, best) = (found[0].line.clone(), found);
            }
            if best.first().is_none_or(|best| {
                gain_s < REPEATED_GAIN * self.flown_s(best) || cost_s == f64::MAX
            }) {
                shift_m /= 2.0;
            }
            if shift_m < self.narrowest_m() {
                break;
            }
        }
        best
    }
}
