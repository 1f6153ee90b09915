//! Behaviour cloning. By default the pupil soon flies the scenes itself while the expert only
//! says what it would have done (DAgger), so the pupil learns to get out of its own mistakes.

use std::collections::VecDeque;

use burn_tensor::activation::log_softmax;
use rand::RngExt;
use rayon::prelude::*;
use wideberth_draw::Page;
use wideberth_sim::square::{Ending, Environment, Expert, Scene};
use wideberth_sim::{Action, Circle, Policy, RAYS};

use super::Pilot;
use super::network::{Inputs, Recall, Sight, forward, shapes};
use super::steering::{CLASSES, chances};
use crate::net::Matrix;
use crate::net::training::{Batch, Optimiser, rate};
use crate::random::{Rng, Stream};
use crate::store::Store;
use crate::train::{Assessment, NetworkTrainee};
use crate::{Method, Recipe, Result};

const LESSONS: usize = 200_000;
const PEAK_RATE: f32 = 2e-3;

/// The expert keeps a wider berth than it needs itself, which leaves the pupil room for error.
const BERTH: f64 = 0.05;

/// The share of a run after which the pupil alone is at the controls.
const HANDOVER: f32 = 0.2;

const UPDATES_PER_ROUND: usize = 20;

/// What was seen, and what the expert did about it.
#[derive(Clone, Copy)]
struct Lesson {
    sight: Sight,
    action: Action,
    starts_flight: bool,
}

impl Lesson {
    const NUMBERS: usize = RAYS + 6;

    fn mirrored(mut self) -> Self {
        self.sight.scan[1..].reverse();
        self.sight.moved[1] = -self.sight.moved[1];
        self.action.left = -self.action.left;
        self
    }

    fn to_row(self) -> [f32; Self::NUMBERS] {
        let (Sight { scan, goal_distance, moved }, Action { forward, left }) =
            (self.sight, self.action);
        let rest = [goal_distance, moved[0], moved[1], forward, left, self.starts_flight.into()];
        std::array::from_fn(|at| if at < RAYS { scan[at] } else { rest[at - RAYS] })
    }

    fn from_row(row: [f32; Self::NUMBERS]) -> Self {
        let [scan @ .., goal_distance, ahead, aside, forward, left, starts_flight] = row;
        let sight = Sight { scan, goal_distance, moved: [ahead, aside] };
        Self { sight, action: Action { forward, left }, starts_flight: starts_flight == 1.0 }
    }
}

type Flight = (Vec<Lesson>, Ending);

pub(crate) struct Trainer {
    method: Method,
    recipe: Recipe,
    seed: u64,
    optimiser: Optimiser,
    /// Whole flights, one after another.
    lessons: VecDeque<Lesson>,
}

impl Trainer {
    pub fn new(method: Method, recipe: Recipe, seed: u64) -> Self {
        Self {
            method,
            recipe,
            seed,
            optimiser: Optimiser::new(shapes(method), seed),
            lessons: VecDeque::new(),
        }
    }

    fn pupil(&self) -> Pilot {
        Pilot::new(self.method, self.optimiser.weights.clone())
    }

    /// By default two scenes in three get more and faster traffic than the standard, taken from
    /// other training scenes, so that the policy also copes with crowds.
    fn scene(&self, episode: u64, rng: &mut Rng) -> Scene {
        let mut scene = Scene::training(self.seed, episode);
        for _ in 0..if self.recipe == Recipe::Paper { 0 } else { episode % 3 } {
            let haste = rng.random_range(1.0..1.7);
            let others = Scene::training(self.seed, rng.random()).circles.into_iter();
            let joining = others.filter(|other| {
                other.velocity.length() > 0.0
                    && other.at.distance(scene.start) > other.radius + 0.15
            });
            scene
                .circles
                .extend(joining.map(|other| Circle { velocity: other.velocity * haste, ..other }));
        }
        scene
    }

    /// Flies a training scene, with the pupil making `pupil_share` of the moves.
    fn demonstrate(&self, mut pupil: Pilot, episode: u64, pupil_share: f32) -> Flight {
        let rng = &mut Stream::Episodes.rng(self.seed, episode);
        let expert = if self.recipe == Recipe::Paper {
            Expert::rrt(rng.random())
        } else {
            Expert::space_time()
        };
        let mut expert = expert.with_berth(BERTH);
        let (mut lessons, mut last_goal) = (Vec::new(), None);
        let ending = Environment::new(self.scene(episode, rng)).fly(|state| {
            let (observation, action) = (state.observe(), expert.act(state));
            let sight = Sight::new(&observation, last_goal.replace(observation.goal));
            lessons.push(Lesson { sight, action, starts_flight: lessons.is_empty() });
            let own = pupil.act(&observation);
            if rng.random::<f32>() < pupil_share { own } else { action }
        });
        (lessons, ending)
    }

    /// One update on stretches of flight, half of them mirrored. Returns the cross-entropy.
    fn update(&mut self, rng: &mut Rng, rate: f32) -> f32 {
        let remembers = self.method == Method::CnnLstm;
        let (rows, length) = if remembers { (48, 10) } else { (256, 1) };
        let firsts: Vec<usize> =
            (0..rows).map(|_| rng.random_range(0..self.lessons.len())).collect();
        let lessons = &self.lessons;
        self.optimiser.descend(rate, |layers| {
            let mut recall = remembers.then(|| tracked_blank(rows));
            let losses = (0..length).map(|step| {
                let lesson = |(row, first): (usize, &usize)| {
                    let lesson = lessons[(first + step) % lessons.len()];
                    if row % 2 == 0 { lesson } else { lesson.mirrored() }
                };
                let batch: Vec<Lesson> = firsts.iter().enumerate().map(lesson).collect();
                if batch.iter().any(|lesson| lesson.starts_flight) {
                    let keep = Matrix::new(
                        batch.iter().map(|one| f32::from(!one.starts_flight)).collect(),
                        1,
                    )
                    .tracked();
                    recall = recall.take().map(|old| Recall {
                        output: old.output * keep.clone(),
                        cell: old.cell * keep,
                    });
                }
                let inputs = tracked_inputs(batch.iter().map(|lesson| lesson.sight));
                let wanted = batch.iter().flat_map(|lesson| chances(lesson.action)).collect();
                log_softmax(forward(layers, inputs, recall.as_mut()), 1)
                    * Matrix::new(wanted, CLASSES).tracked()
            });
            losses.reduce(|sum, loss| sum + loss).expect("a stretch has a step")
                / -((rows * length) as f32)
        })
    }
}

fn tracked_blank(rows: usize) -> Recall<Batch> {
    let Recall { output, cell } = Recall::blank(rows);
    Recall { output: output.tracked(), cell: cell.tracked() }
}

fn tracked_inputs(sights: impl IntoIterator<Item = Sight>) -> Inputs<Batch> {
    let Inputs { windows, goal } = Inputs::of(sights);
    Inputs { windows: windows.map(Matrix::tracked), goal: goal.tracked() }
}

impl NetworkTrainee for Trainer {
    const EPISODES: u64 = 6000;
    const EPISODES_PER_ROUND: u64 = 20;
    const COLUMNS: &[&str] = &["episode", "steps", "collided", "arrived", "loss"];

    fn round(&mut self, episodes: std::ops::Range<u64>, progress: f32) -> Vec<f64> {
        let pupil_share = if self.recipe == Recipe::Paper { 0.0 } else { progress / HANDOVER };
        let pupil = self.pupil();
        let fly = |episode| self.demonstrate(pupil.clone(), episode, pupil_share);
        let flights: Vec<_> = episodes.clone().into_par_iter().map(fly).collect();
        let mean = |of: &dyn Fn(&Flight) -> f64| {
            flights.iter().map(of).sum::<f64>() / flights.len() as f64
        };
        let steps = mean(&|flight| flight.0.len() as f64);
        let [collided, arrived] = [Ending::Collided, Ending::Arrived]
            .map(|ending| mean(&|flight| f64::from(flight.1 == ending)));
        self.lessons.extend(flights.into_iter().flat_map(|flight| flight.0));
        self.lessons.drain(..self.lessons.len().saturating_sub(LESSONS));

        let rng = &mut Stream::Batches.rng(self.seed, episodes.start);
        let loss: f32 =
            (0..UPDATES_PER_ROUND).map(|_| self.update(rng, rate(PEAK_RATE, progress))).sum();
        vec![steps, collided, arrived, f64::from(loss) / UPDATES_PER_ROUND as f64]
    }

    fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    fn save_experience(&self, store: &mut Store) {
        store.put_rows(
            "lessons",
            &self.lessons.iter().map(|lesson| lesson.to_row()).collect::<Vec<_>>(),
        );
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        self.lessons = store.rows("lessons")?.into_iter().map(Lesson::from_row).collect();
        self.optimiser.restore(store)
    }

    fn assess(&self, _: &mut Page) -> Result<Assessment> {
        let pupil = self.pupil();
        let arrives = |index| {
            let (mut pupil, mut environment) =
                (pupil.clone(), Environment::new(Scene::evaluation(self.seed, index)));
            environment.fly(|state| pupil.act(&state.observe())) == Ending::Arrived
        };
        let arrivals: Vec<bool> = (0..Assessment::TRIALS).into_par_iter().map(arrives).collect();
        Ok(Assessment::unseen(arrivals.into_iter(), "scenes"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::training::{convert, values};

    #[test]
    fn burn_and_plain_matrices_give_the_same_logits() {
        let weights = Pilot::open(Method::CnnLstm, None).unwrap().weights;
        let layers = convert(&weights, Matrix::tracked);
        let (mut plain, mut batch) = (Recall::blank(1), tracked_blank(1));
        for index in 0..4 {
            let sight = Sight::new(
                &Environment::new(Scene::training(0, index)).observe(),
                Some([0.3, 0.1]),
            );
            let expected = forward(&weights, Inputs::of([sight]), Some(&mut plain)).values;
            let found = values(forward(&layers, tracked_inputs([sight]), Some(&mut batch)));
            assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-3));
        }
    }
}
