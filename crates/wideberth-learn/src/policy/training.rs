//! Behaviour cloning, by default with DAgger (Ross, Gordon and Bagnell, 2011).
//!
//! The student soon flies the scenes itself while the teacher only says what it would have done, so
//! the student learns to get out of its own mistakes.

use burn_tensor::activation::log_softmax;
use rand::RngExt;
use rayon::prelude::*;
use wideberth_draw::Page;
use wideberth_sim::square::{Ending, Environment, Expert, SceneOptions, move_costs};
use wideberth_sim::{Action, MovingMethod, Policy};

use super::NetworkPolicy;
use super::network::{Architecture, LstmState, NetworkInputs};
use super::samples::{Lesson, SampleBuffer, TrainingSample};
use super::steering::{self, CLASSES};
use crate::net::Matrix;
use crate::net::training::{Batch, Optimiser, rate, values};
use crate::random::{RandomStream, Rng};
use crate::store::Store;
use crate::train::network::NetworkTrainer;
use crate::train::{Evaluation, Job};
use crate::{Recipe, Result};

const PEAK_RATE: f32 = 3e-3;

/// `rrt-replan` keeps a wider berth than it needs itself, which leaves the student room for error.
const BERTH: f64 = 0.05;

/// The share of a run after which the student alone is at the controls.
const HANDOVER: f32 = 0.2;

/// By default one flight in this many is in a standard scene, whatever the others are in.
const STANDARD_EVERY: u64 = 8;

const UPDATES_PER_ROUND: usize = 20;

/// An update takes this many samples. For an LSTM they come in stretches of consecutive steps.
const BATCH: usize = 256;
const STRETCH: usize = 4;

/// So many updates in a row go on along the same stretches, and carry the LSTM's state. Otherwise
/// it would never meet the states that it has late in a flight.
const CHAINED: usize = 4;

/// The weight of the divergence from the student to the teacher. The cross-entropy asks that the
/// good moves be likely, and this that the dangerous ones be unlikely.
const CAUTION: f32 = 2.0;

/// No move counts as less likely than this.
const LEAST_PROBABILITY: f32 = 1e-9;

type Demonstration = (Vec<TrainingSample>, Ending);

pub(crate) struct CloningTrainer {
    method: MovingMethod,
    architecture: Architecture,
    recipe: Recipe,
    scenes: SceneOptions,
    seed: u64,
    optimiser: Optimiser,
    samples: SampleBuffer,
}

impl CloningTrainer {
    pub fn new(method: MovingMethod, job: &Job) -> Self {
        let (architecture, &Job { recipe, scenes, seed, .. }) = (Architecture::of(method), job);
        let optimiser = Optimiser::new(&architecture.shapes(), seed);
        let samples = SampleBuffer::default();
        Self { method, architecture, recipe, scenes, seed, optimiser, samples }
    }

    fn student(&self) -> NetworkPolicy {
        NetworkPolicy::new(self.architecture, self.optimiser.weights.clone())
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
        let mut rrt = is_paper.then(|| Expert::rrt(rng.random()).with_berth(BERTH));
        let is_standard = !is_paper && episode.is_multiple_of(STANDARD_EVERY);
        let scenes = if is_standard { SceneOptions::STANDARD } else { self.scenes };
        let (mut samples, moves) = (Vec::new(), steering::moves());
        let ending = Environment::new(scenes.training(self.seed, episode)).fly(|state| {
            let (action, wanted) = match &mut rrt {
                Some(rrt) => {
                    let action = rrt.act(state);
                    (action, steering::probabilities(action))
                }
                None => cheapest(move_costs(state, moves)),
            };
            let observation = state.observe();
            samples.push(TrainingSample { observation, wanted, starts_flight: samples.is_empty() });
            if is_paper {
                return action;
            }
            let own = student.act(&observation);
            if rng.random::<f32>() < student_share { own } else { action }
        });
        (samples, ending)
    }

    /// A round's updates. Returns their mean loss.
    fn learn(&mut self, rng: &mut Rng, rate: f32) -> f32 {
        let (length, chained) =
            if self.architecture.has_lstm { (STRETCH, CHAINED) } else { (1, 1) };
        let (rows, mut total) = (BATCH / length, 0.0);
        for _ in 0..UPDATES_PER_ROUND / chained {
            let firsts = Vec::from_iter((0..rows).map(|_| rng.random_range(0..self.samples.len())));
            let mut state = self.architecture.blank_state(rows);
            for link in 0..chained {
                let steps = link * length..(link + 1) * length;
                let lessons =
                    Vec::from_iter(steps.flat_map(|step| self.samples.step(&firsts, step)));
                total += self.update(&lessons, rows, &mut state, rate);
            }
        }
        total / UPDATES_PER_ROUND as f32
    }

    /// One update on `rows` stretches of flight, given step by step. Returns the loss.
    fn update(
        &mut self,
        lessons: &[Lesson],
        rows: usize,
        state: &mut Option<LstmState<Matrix>>,
        rate: f32,
    ) -> f32 {
        let architecture = self.architecture;
        let inputs = tracked(architecture.inputs(lessons.iter().map(|lesson| lesson.moments)));
        let caution = if self.recipe == Recipe::Paper { 0.0 } else { CAUTION };
        self.optimiser.descend(rate, |layers| {
            let features = architecture.encode(layers, inputs).chunk(lessons.len() / rows, 0);
            let mut lstm = state.take().map(|state| state.map(Matrix::tracked));
            let steps = features.into_iter().zip(lessons.chunks(rows)).map(|(features, step)| {
                if step.iter().any(|lesson| lesson.starts_flight) {
                    lstm = lstm.take().map(|state| forgetting(state, step));
                }
                architecture.logits(layers, features, lstm.as_mut())
            });
            let chosen = log_softmax(Batch::cat(steps.collect(), 0), 1);
            let plain = |part: Batch| Matrix { columns: part.dims()[1], values: values(part) };
            *state = lstm.map(|lstm| lstm.map(plain));
            loss(chosen, lessons, caution) / lessons.len() as f32
        })
    }
}

/// `state`, wiped where one of `lessons` starts a flight.
fn forgetting(state: LstmState<Batch>, lessons: &[Lesson]) -> LstmState<Batch> {
    let keep = lessons.iter().map(|lesson| f32::from(!lesson.starts_flight)).collect();
    let keep = Matrix::new(keep, 1).tracked();
    state.map(|part| part * keep.clone())
}

/// The move of least cost, and probabilities that fall by e with each unit of cost.
fn cheapest(costs: [f32; CLASSES]) -> (Action, [f32; CLASSES]) {
    let least = costs.into_iter().fold(f32::INFINITY, f32::min);
    let odds = costs.map(|cost| (least - cost).exp().max(LEAST_PROBABILITY));
    let total: f32 = odds.iter().sum();
    (steering::action(&costs.map(|cost| -cost)), odds.map(|odds| odds / total))
}

/// The terms of the loss, from the logarithms of the student's probabilities.
fn loss(chosen: Batch, lessons: &[Lesson], caution: f32) -> Batch {
    let by_class = |of: fn(f32) -> f32| {
        Matrix::new(lessons.iter().flat_map(|it| it.wanted.map(of)).collect(), CLASSES).tracked()
    };
    let cross_entropy = -(chosen.clone() * by_class(|wanted| wanted));
    let wanted = by_class(|wanted| wanted.max(LEAST_PROBABILITY).ln());
    cross_entropy + chosen.clone().exp() * (chosen - wanted) * caution
}

fn tracked(NetworkInputs { windows, goal }: NetworkInputs<Matrix>) -> NetworkInputs<Batch> {
    NetworkInputs { windows: windows.map(Matrix::tracked), goal: goal.tracked() }
}

impl NetworkTrainer for CloningTrainer {
    const EPISODES: u64 = 6000;
    const EPISODES_PER_ROUND: u64 = 20;
    const COLUMNS: &[&str] = &["episode", "steps", "collided", "arrived", "loss"];

    fn round(&mut self, episodes: std::ops::Range<u64>, progress: f32) -> Vec<f64> {
        let student = self.student();
        let fly = |episode| self.demonstrate(student.clone(), episode, progress / HANDOVER);
        let flights: Vec<_> = episodes.clone().into_par_iter().map(fly).collect();
        let mean = |of: &dyn Fn(&Demonstration) -> f64| {
            flights.iter().map(of).sum::<f64>() / flights.len() as f64
        };
        let steps = mean(&|flight| flight.0.len() as f64);
        let [collided, arrived] = [Ending::Collided, Ending::Arrived]
            .map(|ending| mean(&|flight| f64::from(flight.1 == ending)));
        self.samples.extend(flights.into_iter().flat_map(|flight| flight.0));

        let rng = &mut RandomStream::Batches.rng(self.seed, episodes.start);
        let loss = self.learn(rng, rate(PEAK_RATE, progress));
        vec![steps, collided, arrived, loss.into()]
    }

    fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    fn save_experience(&self, store: &mut Store) {
        store.note("scenes", self.scenes);
        self.samples.save(store);
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        let held = store.noted("scenes").unwrap_or(SceneOptions::STANDARD);
        if held != self.scenes {
            return Err(store.unusable(format_args!("its run has other scenes: {held}")));
        }
        self.samples = SampleBuffer::restore(store)?;
        self.architecture = Architecture::stored(self.method, store);
        self.optimiser = Optimiser::new(&self.architecture.shapes(), self.seed);
        self.optimiser.restore(store)
    }

    fn evaluate(&self, _: &mut Page) -> Result<Evaluation> {
        let student = self.student();
        let arrives = |index| {
            let (mut student, mut environment) =
                (student.clone(), Environment::new(self.scenes.evaluation(self.seed, index)));
            environment.fly(|state| student.act(&state.observe())) == Ending::Arrived
        };
        let arrivals: Vec<bool> = (0..Evaluation::TRIALS).into_par_iter().map(arrives).collect();
        Ok(Evaluation::unseen(arrivals.into_iter(), "scenes"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::training::convert;

    #[test]
    fn burn_and_plain_matrices_give_the_same_logits() {
        for method in [MovingMethod::Cnn, MovingMethod::CnnLstm] {
            let NetworkPolicy { architecture, weights, .. } =
                NetworkPolicy::open(method, None).unwrap();
            let layers = convert(&weights, Matrix::tracked);
            let mut plain = architecture.blank_state(1);
            let mut batch = plain.clone().map(|state| state.map(Matrix::tracked));
            let mut environment = Environment::new(SceneOptions::HARD.training(0, 0));
            for _ in 0..4 {
                let moments =
                    std::array::from_fn(|_| environment.step(Action::STRAIGHT).observation);
                let inputs = || architecture.inputs([moments]);
                let features = architecture.encode(&weights, inputs());
                let expected = architecture.logits(&weights, features, plain.as_mut()).values;
                let features = architecture.encode(&layers, tracked(inputs()));
                let found = values(architecture.logits(&layers, features, batch.as_mut()));
                assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-3));
            }
        }
    }
}
