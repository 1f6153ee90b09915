//! Behaviour cloning, by default with DAgger (Ross, Gordon and Bagnell, 2011).
//!
//! The student soon flies the scenes itself while the expert only says what it would have done, so
//! the student learns to get out of its own mistakes.

use std::collections::VecDeque;

use burn_tensor::activation::log_softmax;
use rand::RngExt;
use rayon::prelude::*;
use wideberth_draw::Page;
use wideberth_sim::square::{CircleScene, Ending, Environment, Expert};
use wideberth_sim::{Action, Circle, MovingMethod, Policy, RAYS};

use super::NetworkPolicy;
use super::network::{Features, LstmState, NetworkInputs, forward, shapes};
use super::steering::{CLASSES, probabilities};
use crate::net::Matrix;
use crate::net::training::{Batch, Optimiser, rate};
use crate::random::{RandomStream, Rng};
use crate::store::Store;
use crate::train::Evaluation;
use crate::train::network::NetworkTrainer;
use crate::{Recipe, Result};

const BUFFER: usize = 200_000;
const PEAK_RATE: f32 = 2e-3;

/// The expert keeps a wider berth than it needs itself, which leaves the student room for error.
const BERTH: f64 = 0.05;

/// The share of a run after which the student alone is at the controls.
const HANDOVER: f32 = 0.2;

const UPDATES_PER_ROUND: usize = 20;

/// What was seen, and what the expert did about it.
#[derive(Clone, Copy)]
struct TrainingSample {
    features: Features,
    action: Action,
    starts_flight: bool,
}

impl TrainingSample {
    const NUMBERS: usize = RAYS + 6;

    fn mirrored(mut self) -> Self {
        self.features.scan[1..].reverse();
        self.features.moved[1] = -self.features.moved[1];
        self.action.left = -self.action.left;
        self
    }

    fn to_row(self) -> [f32; Self::NUMBERS] {
        let (Features { scan, goal_distance, moved }, Action { forward, left }) =
            (self.features, self.action);
        let rest = [goal_distance, moved[0], moved[1], forward, left, self.starts_flight.into()];
        std::array::from_fn(|at| if at < RAYS { scan[at] } else { rest[at - RAYS] })
    }

    fn from_row(row: [f32; Self::NUMBERS]) -> Self {
        let [scan @ .., goal_distance, ahead, aside, forward, left, starts_flight] = row;
        let features = Features { scan, goal_distance, moved: [ahead, aside] };
        Self { features, action: Action { forward, left }, starts_flight: starts_flight == 1.0 }
    }
}

type Demonstration = (Vec<TrainingSample>, Ending);

pub(crate) struct CloningTrainer {
    method: MovingMethod,
    recipe: Recipe,
    seed: u64,
    optimiser: Optimiser,
    /// Whole flights, one after another.
    samples: VecDeque<TrainingSample>,
}

impl CloningTrainer {
    pub fn new(method: MovingMethod, recipe: Recipe, seed: u64) -> Self {
        let optimiser = Optimiser::new(shapes(method), seed);
        Self { method, recipe, seed, optimiser, samples: VecDeque::new() }
    }

    fn student(&self) -> NetworkPolicy {
        NetworkPolicy::new(self.method, self.optimiser.weights.clone())
    }

    /// By default two scenes in three get more and faster traffic than the standard, taken from
    /// other training scenes, so that the policy also copes with crowds.
    fn scene(&self, episode: u64, rng: &mut Rng) -> CircleScene {
        let mut scene = CircleScene::training(self.seed, episode);
        for _ in 0..if self.recipe == Recipe::Paper { 0 } else { episode % 3 } {
            let speed_factor = rng.random_range(1.0..1.7);
            for other in CircleScene::training(self.seed, rng.random()).circles {
                let is_apart = other.at.distance(scene.start) > other.radius + 0.15;
                if other.velocity.length() > 0.0 && is_apart {
                    scene.circles.push(Circle { velocity: other.velocity * speed_factor, ..other });
                }
            }
        }
        scene
    }

    /// Flies a training scene, with the student making `student_share` of the moves.
    fn demonstrate(
        &self,
        mut student: NetworkPolicy,
        episode: u64,
        student_share: f32,
    ) -> Demonstration {
        let rng = &mut RandomStream::Episodes.rng(self.seed, episode);
        let is_paper = self.recipe == Recipe::Paper;
        let expert = if is_paper { Expert::rrt(rng.random()) } else { Expert::space_time() };
        let mut expert = expert.with_berth(BERTH);
        let (mut samples, mut last_goal) = (Vec::new(), None);
        let ending = Environment::new(self.scene(episode, rng)).fly(|state| {
            let (observation, action) = (state.observe(), expert.act(state));
            let features = Features::new(&observation, last_goal.replace(observation.goal));
            samples.push(TrainingSample { features, action, starts_flight: samples.is_empty() });
            let own = student.act(&observation);
            if rng.random::<f32>() < student_share { own } else { action }
        });
        (samples, ending)
    }

    /// One update on stretches of flight, half of them mirrored. Returns the cross-entropy.
    fn update(&mut self, rng: &mut Rng, rate: f32) -> f32 {
        let remembers = self.method == MovingMethod::CnnLstm;
        let (rows, length) = if remembers { (48, 10) } else { (256, 1) };
        let firsts: Vec<usize> =
            (0..rows).map(|_| rng.random_range(0..self.samples.len())).collect();
        let samples = &self.samples;
        self.optimiser.descend(rate, |layers| {
            let mut lstm = remembers.then(|| tracked_blank(rows));
            let losses = (0..length).map(|step| {
                let sample = |(row, first): (usize, &usize)| {
                    let sample = samples[(first + step) % samples.len()];
                    if row % 2 == 0 { sample } else { sample.mirrored() }
                };
                let batch: Vec<TrainingSample> = firsts.iter().enumerate().map(sample).collect();
                if batch.iter().any(|sample| sample.starts_flight) {
                    let keep = batch.iter().map(|one| f32::from(!one.starts_flight)).collect();
                    let keep = Matrix::new(keep, 1).tracked();
                    lstm = lstm.take().map(|old| LstmState {
                        output: old.output * keep.clone(),
                        cell: old.cell * keep,
                    });
                }
                let inputs = tracked_inputs(batch.iter().map(|sample| sample.features));
                let wanted = batch.iter().flat_map(|sample| probabilities(sample.action)).collect();
                log_softmax(forward(layers, inputs, lstm.as_mut()), 1)
                    * Matrix::new(wanted, CLASSES).tracked()
            });
            losses.reduce(|sum, loss| sum + loss).expect("a stretch has a step")
                / -((rows * length) as f32)
        })
    }
}

fn tracked_blank(rows: usize) -> LstmState<Batch> {
    let LstmState { output, cell } = LstmState::blank(rows);
    LstmState { output: output.tracked(), cell: cell.tracked() }
}

fn tracked_inputs(batch: impl IntoIterator<Item = Features>) -> NetworkInputs<Batch> {
    let NetworkInputs { windows, goal } = NetworkInputs::of(batch);
    NetworkInputs { windows: windows.map(Matrix::tracked), goal: goal.tracked() }
}

impl NetworkTrainer for CloningTrainer {
    const EPISODES: u64 = 6000;
    const EPISODES_PER_ROUND: u64 = 20;
    const COLUMNS: &[&str] = &["episode", "steps", "collided", "arrived", "loss"];

    fn round(&mut self, episodes: std::ops::Range<u64>, progress: f32) -> Vec<f64> {
        let student_share = if self.recipe == Recipe::Paper { 0.0 } else { progress / HANDOVER };
        let student = self.student();
        let fly = |episode| self.demonstrate(student.clone(), episode, student_share);
        let flights: Vec<_> = episodes.clone().into_par_iter().map(fly).collect();
        let mean = |of: &dyn Fn(&Demonstration) -> f64| {
            flights.iter().map(of).sum::<f64>() / flights.len() as f64
        };
        let steps = mean(&|flight| flight.0.len() as f64);
        let [collided, arrived] = [Ending::Collided, Ending::Arrived]
            .map(|ending| mean(&|flight| f64::from(flight.1 == ending)));
        self.samples.extend(flights.into_iter().flat_map(|flight| flight.0));
        self.samples.drain(..self.samples.len().saturating_sub(BUFFER));

        let rng = &mut RandomStream::Batches.rng(self.seed, episodes.start);
        let loss: f32 =
            (0..UPDATES_PER_ROUND).map(|_| self.update(rng, rate(PEAK_RATE, progress))).sum();
        vec![steps, collided, arrived, f64::from(loss) / UPDATES_PER_ROUND as f64]
    }

    fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    fn save_experience(&self, store: &mut Store) {
        store.put_rows("lessons", self.samples.iter().map(|sample| sample.to_row()));
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        self.samples = store.rows("lessons")?.into_iter().map(TrainingSample::from_row).collect();
        self.optimiser.restore(store)
    }

    fn evaluate(&self, _: &mut Page) -> Result<Evaluation> {
        let student = self.student();
        let arrives = |index| {
            let (mut student, mut environment) =
                (student.clone(), Environment::new(CircleScene::evaluation(self.seed, index)));
            environment.fly(|state| student.act(&state.observe())) == Ending::Arrived
        };
        let arrivals: Vec<bool> = (0..Evaluation::TRIALS).into_par_iter().map(arrives).collect();
        Ok(Evaluation::unseen(arrivals.into_iter(), "scenes"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::training::{convert, values};

    #[test]
    fn burn_and_plain_matrices_give_the_same_logits() {
        let weights = NetworkPolicy::open(MovingMethod::CnnLstm, None).unwrap().weights;
        let layers = convert(&weights, Matrix::tracked);
        let (mut plain, mut batch) = (LstmState::blank(1), tracked_blank(1));
        for index in 0..4 {
            let observation = Environment::new(CircleScene::training(0, index)).observe();
            let features = Features::new(&observation, Some([0.3, 0.1]));
            let expected =
                forward(&weights, NetworkInputs::of([features]), Some(&mut plain)).values;
            let found = values(forward(&layers, tracked_inputs([features]), Some(&mut batch)));
            assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-3));
        }
    }
}
