//! DQN (Mnih et al., 2015): experience replay and a target network, here with n-step returns.
//!
//! Only the goal pays. A Q value is therefore a discounted chance of arriving, and is fitted to its
//! target by cross-entropy.

use std::collections::VecDeque;

use burn_tensor::activation::sigmoid;
use rand::RngExt;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use wideberth_draw::Page;

use super::propagation::CostField;
use super::view::{Lookout, Neighbourhood};
use super::{CellCosts, LEAST_COST, MOST_COST, OFFSET, SHAPES, all_inputs, forward};
use crate::grid::{GridFlight, GridPoint, GridWorld, MapFamily, scattered};
use crate::net::Matrix;
use crate::net::training::{Optimiser, rate};
use crate::random::{RandomStream, Rng};
use crate::store::Store;
use crate::train::Evaluation;
use crate::train::network::NetworkTrainer;
use crate::{Navigator, Result};

/// Training maps are small, and the sight is cut to suit. The network flies maps of any size.
const SIDE: usize = 64;
const TRAINING_SIGHT: usize = 24;
const GOAL: GridPoint = [SIDE as i32 - 1; 2];

const BUFFER: usize = 4000;
const BATCH: usize = 32;
const PEAK_RATE: f32 = 0.01;
const DISCOUNT: f32 = 0.99;
const EPSILON: f32 = 0.02;
const N_STEPS: i32 = 8;

/// The target network is the network as it was before these updates.
const UPDATES_PER_ROUND: usize = 16;

/// In place of a discount, for a view with no next one.
const CUT_OFF: f32 = -1.0;

/// A view, the move made in it, and what came of that and the greedy moves after it.
#[derive(Clone)]
struct Experience {
    codes: [u8; SIDE * SIDE],
    place: GridPoint,
    action: usize,
    /// The discounted reward of those moves.
    reward: f32,
    /// The next view in the buffer is worth this much of its value; 0 at an episode's end.
    discount: f32,
}

impl Experience {
    fn field(&self, costs: &CellCosts) -> CostField {
        CostField::new(&self.codes, &costs.0, [SIDE; 2], GOAL)
    }
}

pub(crate) struct LocalTrainer {
    seed: u64,
    optimiser: Optimiser,
    buffer: VecDeque<Experience>,
}

impl LocalTrainer {
    pub fn new(seed: u64) -> Self {
        Self { seed, optimiser: Optimiser::new(SHAPES, seed), buffer: VecDeque::new() }
    }

    /// Of four maps one has fixed discs, one has scattered cells, and two have drifting discs.
    fn map(&self, episode: u64, rng: &mut Rng) -> Result<GridWorld> {
        let drift = match episode % 4 {
            0 => 0.0,
            1 => return scattered(SIDE, rng),
            _ => rng.random_range(0.05..0.3),
        };
        MapFamily { side: SIDE, drift, ..MapFamily::default() }
            .generate_for_training(self.seed, episode)
    }

    /// Flies a fresh map ε-greedily.
    fn explore(&self, episode: u64, costs: &CellCosts) -> (Vec<Experience>, GridFlight) {
        let rng = &mut RandomStream::Episodes.rng(self.seed, episode);
        let grid = self.map(episode, rng).expect("the maps' settings are in range");
        let mut flight = GridFlight::new(grid.into());
        let mut lookout = Lookout::new(&flight, TRAINING_SIGHT);
        let mut field = costs.field(&lookout.view);
        let mut experience: Vec<Experience> = Vec::new();
        let mut span = N_STEPS;
        while !flight.is_over() {
            let place = flight.place();
            let on_map = (0..4).filter(|&action| field.cost(place, action).is_finite());
            let random = if rng.random::<f32>() < EPSILON { on_map.choose(rng) } else { None };
            let action = random.unwrap_or_else(|| field.best_move(place));
            // A return may span only greedy moves, so a random one begins the next.
            if span == N_STEPS || random.is_some() {
                let codes = lookout.view.codes().try_into().expect("all maps have one size");
                experience.push(Experience { codes, place, action, reward: 0.0, discount: 1.0 });
                span = 0;
            }
            flight.step(action);
            span += 1;
            let latest = experience.last_mut().expect("the first move began one");
            latest.discount *= DISCOUNT;
            if flight.path.arrived || flight.has_crashed {
                (latest.reward, latest.discount) =
                    (f32::from(flight.path.arrived) * latest.discount, 0.0);
            }
            if lookout.look(&flight) {
                field = costs.field(&lookout.view);
            }
        }
        // The step limit is no end of the world, so the last view is only bootstrapped from.
        if let Some(last) = experience.last_mut().filter(|last| last.discount > 0.0) {
            last.discount = CUT_OFF;
        }
        (experience, flight)
    }

    fn target(&self, pick: usize, target_network: &CellCosts) -> f32 {
        let Experience { reward, discount, .. } = self.buffer[pick];
        if discount == 0.0 {
            return reward;
        }
        let next = &self.buffer[pick + 1];
        let field = next.field(target_network);
        discount * (-field.cost(next.place, field.best_move(next.place))).exp()
    }

    fn learn(&mut self, round: u64, rate: f32) -> f32 {
        let rng = &mut RandomStream::Batches.rng(self.seed, round);
        let target_network = CellCosts::of(&self.optimiser.weights);
        let mut loss = 0.0;
        for _ in 0..UPDATES_PER_ROUND {
            let network = CellCosts::of(&self.optimiser.weights);
            let picks = std::iter::repeat_with(|| rng.random_range(0..self.buffer.len()));
            let picks = picks.filter(|&pick| self.buffer[pick].discount != CUT_OFF).take(BATCH);
            // The gradient of a least sum runs along the best way alone, so that way's cells,
            // counted by kind, stand for the whole propagation.
            let mut counts = Matrix::zeros(BATCH, Neighbourhood::COUNT);
            let mut targets = Vec::new();
            for (pick, counts) in picks.zip(counts.values.chunks_mut(Neighbourhood::COUNT)) {
                let taken = &self.buffer[pick];
                for state in taken.field(&network).way(taken.place, taken.action) {
                    counts[usize::from(taken.codes[state])] += 1.0;
                }
                targets.push(self.target(pick, &target_network));
            }
            loss += self.optimiser.descend(rate, |layers| {
                let outputs = forward(layers, all_inputs().tracked());
                let costs = sigmoid(outputs + OFFSET) * MOST_COST + LEAST_COST;
                let log_q = -counts.tracked().matmul(costs);
                let log_rest = (-log_q.clone().exp() + 1.0).log();
                let targets = Matrix::new(targets, 1).tracked();
                -(targets.clone() * log_q + (-targets + 1.0) * log_rest) / BATCH as f32
            });
        }
        loss / UPDATES_PER_ROUND as f32
    }
}

impl NetworkTrainer for LocalTrainer {
    const EPISODES: u64 = 6000;
    const EPISODES_PER_ROUND: u64 = 8;
    const COLUMNS: &[&str] = &["episode", "steps", "reward", "arrived", "loss"];

    fn round(&mut self, episodes: std::ops::Range<u64>, progress: f32) -> Vec<f64> {
        let costs = CellCosts::of(&self.optimiser.weights);
        let explore = |episode| self.explore(episode, &costs);
        let flown: Vec<_> = episodes.clone().into_par_iter().map(explore).collect();
        let (mut steps, mut reward, mut arrived) = (0.0, 0.0, 0.0);
        let count = flown.len() as f64;
        for (experience, GridFlight { path, .. }) in flown {
            steps += path.steps() as f64;
            reward += f64::from(path.arrived) * f64::from(DISCOUNT).powi(path.steps() as i32);
            arrived += f64::from(path.arrived);
            self.buffer.extend(experience);
        }
        self.buffer.drain(..self.buffer.len().saturating_sub(BUFFER));
        let loss = self.learn(episodes.start, rate(PEAK_RATE, progress));
        vec![steps / count, reward / count, arrived / count, loss.into()]
    }

    fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    fn save_experience(&self, store: &mut Store) {
        let numbers = |one: &Experience| {
            [one.place[0] as f32, one.place[1] as f32, one.action as f32, one.reward, one.discount]
        };
        store.put_rows("replay.views", self.buffer.iter().map(|one| one.codes));
        store.put_rows("replay.steps", self.buffer.iter().map(numbers));
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        let experience = |(codes, [x, y, action, reward, discount]): (_, [f32; 5])| Experience {
            codes,
            place: [x as i32, y as i32],
            action: action as usize,
            reward,
            discount,
        };
        let rows = store.rows("replay.views")?.into_iter().zip(store.rows("replay.steps")?);
        self.buffer = rows.map(experience).collect();
        self.optimiser.restore(store)
    }

    fn evaluate(&self, page: &mut Page) -> Result<Evaluation> {
        Navigator::from(CellCosts::of(&self.optimiser.weights)).evaluate(self.seed, page)
    }
}
