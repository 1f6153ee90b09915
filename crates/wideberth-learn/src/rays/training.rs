//! Double DQN (van Hasselt, Guez and Silver, 2016), with experience replay and n-step returns.

use std::collections::VecDeque;

use rand::RngExt;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use wideberth_draw::Page;

use super::observation::{INPUTS, RayObservation, Rollout};
use super::{OUTPUTS, RayModel, SHAPES, choose, forward, greedy};
use crate::grid::{GridFlight, training_map};
use crate::net::Matrix;
use crate::net::training::{Optimiser, convert, rate, values};
use crate::random::RandomStream;
use crate::store::Store;
use crate::train::Evaluation;
use crate::train::network::NetworkTrainer;
use crate::{Navigator, Result};

const BUFFER: usize = 200_000;
const BATCH: usize = 128;
const PEAK_RATE: f32 = 1e-3;
const DISCOUNT: f32 = 0.975;
const N_STEPS: usize = 5;

/// The target network is the network as it was before these updates.
const UPDATES_PER_ROUND: usize = 120;

#[derive(Clone, Copy)]
struct Experience {
    view: RayObservation,
    action: usize,
    /// The discounted rewards of the next `span` steps.
    reward: f32,
    /// The view `span` places on in the buffer is worth this much of its value; 0 after arrival.
    discount: f32,
    span: usize,
}

/// Makes `action`, and returns its reward. The true cost is the steps that set no new least
/// distance to the goal. The rest is shaping, without which a deep dead end is filled cell by cell
/// and not left along its wall.
fn reward_for(rollout: &mut Rollout, action: usize) -> f32 {
    let ground_lost = rollout.ground_lost();
    let retraces = f32::from(rollout.repeats(action)) + f32::from(rollout.turns_back(action));
    rollout.make(action);
    let nearer = ground_lost - DISCOUNT * rollout.ground_lost();
    let off_wall = (rollout.stalled as f32 / 20.0).min(1.0) * rollout.gap() as f32;
    let visits = f32::from(rollout.visits(rollout.place));
    0.03 * (0.5 * nearer - f32::from(rollout.stalled > 0) - off_wall)
        - 0.15 * retraces
        - 0.02 * visits
}

pub(crate) struct RayTrainer {
    seed: u64,
    optimiser: Optimiser,
    buffer: VecDeque<Experience>,
}

impl RayTrainer {
    pub fn new(seed: u64) -> Self {
        Self { seed, optimiser: Optimiser::new(SHAPES, seed), buffer: VecDeque::new() }
    }

    /// Flies a fresh map ε-greedily. Returns the experience, the reward and whether it arrived.
    fn explore(&self, episode: u64, epsilon: f32) -> (Vec<Experience>, f32, bool) {
        let mut flight = GridFlight::new(training_map(self.seed, episode).into());
        flight.max_steps = 3 * flight.layout().size().iter().sum::<usize>();
        let rng = &mut RandomStream::Episodes.rng(self.seed, episode);
        let mut rollout = Rollout::new(&mut flight);
        let mut steps = Vec::new();
        while !rollout.flight.is_over() {
            let view = rollout.observe();
            let action = match rng.random::<f32>() < epsilon {
                true => (0..4).filter(|&action| view.is_open(action)).choose(rng).unwrap_or(0),
                false => choose(&self.optimiser.weights, &view),
            };
            steps.push((view, action, reward_for(&mut rollout, action)));
        }
        let arrived = flight.path.arrived;
        (n_step_returns(&steps, arrived), steps.iter().map(|step| step.2).sum(), arrived)
    }

    fn learn(&mut self, round: u64, rate: f32) -> f32 {
        let rng = &mut RandomStream::Batches.rng(self.seed, round);
        let target_network = convert(&self.optimiser.weights, Matrix::untracked);
        let mut loss = 0.0;
        for _ in 0..UPDATES_PER_ROUND {
            let picks: Vec<usize> =
                (0..BATCH).map(|_| rng.random_range(0..self.buffer.len())).collect();
            let later = |pick: usize| &self.buffer[pick + self.buffer[pick].span].view;
            let next_views = stacked(picks.iter().map(|&pick| later(pick))).untracked();
            let network = convert(&self.optimiser.weights, Matrix::untracked);
            let choices = values(forward(&network, next_views.clone()));
            let target_values = values(forward(&target_network, next_views));

            // Q = the move's advantage + the state's value; `taken` picks those two outputs.
            let (mut taken, mut targets) = (Matrix::zeros(BATCH, OUTPUTS), Matrix::zeros(BATCH, 1));
            for (row, &pick) in picks.iter().enumerate() {
                let (Experience { action, reward, discount, .. }, at) =
                    (self.buffer[pick], row * OUTPUTS);
                // Double Q: the network chooses the next move, and the target network values it.
                let next = greedy(&choices[at..], later(pick));
                targets.values[row] =
                    reward + discount * (target_values[at + next] + target_values[at + 4]);
                (taken.values[at + action], taken.values[at + 4]) = (1.0, 1.0);
            }
            let views = stacked(picks.iter().map(|&pick| &self.buffer[pick].view));
            loss += self.optimiser.descend(rate, |layers| {
                let q = (forward(layers, views.tracked()) * taken.tracked()).sum_dim(1);
                let error = q - targets.tracked();
                error.clone() * error / BATCH as f32
            });
        }
        loss / UPDATES_PER_ROUND as f32
    }
}

/// Each step with the return of the steps after it. The last view of a flight that was cut off
/// is only there to be bootstrapped from, so its own target is its own value.
fn n_step_returns(steps: &[(RayObservation, usize, f32)], arrived: bool) -> Vec<Experience> {
    let experience = |(at, &(view, action, _)): (usize, &(RayObservation, usize, f32))| {
        let span = N_STEPS.min(steps.len() - 1 - at);
        let ends = arrived && span < N_STEPS;
        let rewards = steps[at..at + span + usize::from(ends)].iter().map(|step| step.2);
        let reward = rewards.rev().fold(0.0, |later, reward| reward + DISCOUNT * later);
        let discount = if ends { 0.0 } else { DISCOUNT.powi(span as i32) };
        Experience { view, action, reward, discount, span }
    };
    steps.iter().enumerate().map(experience).collect()
}

fn stacked<'a>(views: impl Iterator<Item = &'a RayObservation>) -> Matrix {
    let mut values = Vec::with_capacity(BATCH * INPUTS);
    views.for_each(|view| values.extend(view.inputs()));
    Matrix::new(values, INPUTS)
}

impl NetworkTrainer for RayTrainer {
    const EPISODES: u64 = 48_000;
    const EPISODES_PER_ROUND: u64 = 16;
    const COLUMNS: &[&str] = &["episode", "steps", "reward", "arrived", "loss"];

    fn round(&mut self, episodes: std::ops::Range<u64>, progress: f32) -> Vec<f64> {
        let epsilon = 0.01 + 0.15 * (1.0 - 5.0 * progress).max(0.0);
        let explore = |episode| self.explore(episode, epsilon);
        let rollouts: Vec<_> = episodes.clone().into_par_iter().map(explore).collect();
        let mut sums = [0.0; 3];
        for (experience, reward, arrived) in &rollouts {
            let parts = [experience.len() as f64, f64::from(*reward), f64::from(*arrived)];
            sums = [0, 1, 2].map(|at| sums[at] + parts[at] / rollouts.len() as f64);
            self.buffer.extend(experience);
        }
        self.buffer.drain(..self.buffer.len().saturating_sub(BUFFER));
        let loss = self.learn(episodes.start, rate(PEAK_RATE, progress));
        sums.into_iter().chain([f64::from(loss)]).collect()
    }

    fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    fn save_experience(&self, store: &mut Store) {
        let numbers =
            |one: &Experience| [one.action as f32, one.reward, one.discount, one.span as f32];
        store.put_rows("replay.views", self.buffer.iter().map(|one| one.view.0));
        store.put_rows("replay.steps", self.buffer.iter().map(numbers));
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        let experience = |(view, [action, reward, discount, span]): (_, [f32; 4])| {
            let (action, span) = (action as usize, span as usize);
            Experience { view: RayObservation(view), action, reward, discount, span }
        };
        let rows = store.rows("replay.views")?.into_iter().zip(store.rows("replay.steps")?);
        self.buffer = rows.map(experience).collect();
        self.optimiser.restore(store)
    }

    fn evaluate(&self, page: &mut Page) -> Result<Evaluation> {
        Navigator::from(RayModel(self.optimiser.weights.clone())).evaluate(self.seed, page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_bootstrap_when_cut_off_and_not_on_arrival() {
        let steps = [-1.0, 0.0, -2.0, 0.0, 0.0, -4.0]
            .map(|reward| (RayObservation([0; INPUTS]), 0, reward));
        let rounded =
            |one: Experience| ((one.reward * 1e3).round(), (one.discount * 1e3).round(), one.span);
        // -1 - 2 × 0.975², then 0.975⁵ of the view five steps on.
        assert_eq!(rounded(n_step_returns(&steps, true)[0]), (-2901.0, 881.0, 5));
        assert_eq!(rounded(n_step_returns(&steps, true)[4]), (-3900.0, 0.0, 1));
        assert_eq!(rounded(n_step_returns(&steps, false)[4]), (0.0, 975.0, 1));
    }
}
