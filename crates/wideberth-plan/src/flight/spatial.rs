//! The search in position, height and time together, from one stop to the next.
//!
//! A lattice finds on which side of each hill and zone the best way lies. Iterative dynamic
//! programming (Luus 1990) in ever narrower tubes then frees that way from the lattice's directions.
//! Both use the same labels, so that every step keeps the rates, the turns and the hours.

mod chart;
mod raster;
mod roadmap;
mod search;
mod stage;

use wideberth_core::Coord;

use super::reach::{Grain, Reach, Stepper};
use super::sky::Sky;
use super::trip::{End, Mark, Role, Start, Way};
use crate::{Obstacles, Planner};
use search::Arrival;
use stage::Stage;

/// A way within this share of the least time is not worth bettering.
pub(super) const GOOD_ENOUGH: f64 = 0.003;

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

impl Explorer<'_> {
    /// The best way found from one of `starts` through `vias` to one of `ends`.
    pub fn way(&self, starts: &[Start], vias: &[Coord], ends: &[End]) -> Option<Way> {
        let stepper = Stepper { sky: self.sky, grain: self.grain() };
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
        let places = [starts[0].at].into_iter().chain(vias.iter().copied());
        let stays_s: Vec<f64> = self.sky.trip.duties_at(places).map(|duty| duty.hold_s).collect();
        for place in 0..=vias.len() {
            let via = vias.get(place).copied().map(End::over);
            let goals = if via.is_some() { via.as_slice() } else { ends };
            let reaches: Vec<Reach> =
                progress.iter().map(|it| it.reach.after_stay(stays_s[place])).collect();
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

    /// How the search counts, where it is on no lattice.
    fn grain(&self) -> Grain {
        Grain {
            cost_s: 0.01,
            altitude_m: 1.5,
            // A search's ground is smoother than the real one.
            cushion_m: self.sky.cushion_m * 0.75,
            counts_turns: true,
            limits_turns: true,
            most_labels: 5,
        }
    }
}
