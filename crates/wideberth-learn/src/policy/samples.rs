//! What a policy learns from: the latest steps of its flights, each with the teacher's answer.

use std::collections::VecDeque;

use wideberth_sim::{Action, Observation, RAYS};

use super::moments::Moments;
use super::steering::{CLASSES, mirror, probabilities};
use crate::Result;
use crate::store::Store;

const CAPACITY: usize = 100_000;

/// The numbers that hold an observation in a checkpoint.
const OBSERVED: usize = RAYS + 3;

/// What was seen, and the probability that the teacher gave each move.
#[derive(Clone, Copy)]
pub(super) struct TrainingSample {
    pub observation: Observation,
    pub wanted: [f32; CLASSES],
    pub starts_flight: bool,
}

impl TrainingSample {
    fn to_row(self) -> [f32; OBSERVED + CLASSES + 1] {
        let Observation { scan, goal_distance, moved } = self.observation;
        let rest = [goal_distance, moved.forward, moved.left];
        let mut numbers = scan.into_iter().chain(rest).chain(self.wanted);
        std::array::from_fn(|_| numbers.next().unwrap_or(self.starts_flight.into()))
    }

    fn from_row(row: &[f32], wanted: [f32; CLASSES]) -> Self {
        let observation = Observation {
            scan: std::array::from_fn(|ray| row[ray]),
            goal_distance: row[RAYS],
            moved: Action { forward: row[RAYS + 1], left: row[RAYS + 2] },
        };
        Self { observation, wanted, starts_flight: row.last() == Some(&1.0) }
    }
}

/// A sample as a network takes it.
pub(super) struct Lesson {
    pub moments: Moments,
    pub wanted: [f32; CLASSES],
    pub starts_flight: bool,
}

impl Lesson {
    fn mirrored(mut self) -> Self {
        for observation in &mut self.moments {
            observation.scan[1..].reverse();
            observation.moved.left = -observation.moved.left;
        }
        mirror(&mut self.wanted);
        self
    }
}

/// Whole flights, one after another.
#[derive(Default)]
pub(super) struct SampleBuffer(VecDeque<TrainingSample>);

impl SampleBuffer {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds `samples`, and forgets the oldest that do not fit.
    pub fn extend(&mut self, samples: impl Iterator<Item = TrainingSample>) {
        self.0.extend(samples);
        self.0.drain(..self.0.len().saturating_sub(CAPACITY));
    }

    /// The lesson `step` after each of `firsts`. Every second one is mirrored.
    pub fn step(&self, firsts: &[usize], step: usize) -> impl Iterator<Item = Lesson> {
        let lessons = firsts.iter().map(move |first| self.lesson(first + step));
        lessons
            .enumerate()
            .map(|(row, lesson)| if row % 2 == 0 { lesson } else { lesson.mirrored() })
    }

    /// The sample at `index`, counted round the buffer, with the moments before it.
    fn lesson(&self, index: usize) -> Lesson {
        let mut index = index % self.0.len();
        let TrainingSample { wanted, starts_flight, .. } = self.0[index];
        let moments = std::array::from_fn(|_| {
            let sample = &self.0[index];
            index = index.saturating_sub(usize::from(!sample.starts_flight));
            sample.observation
        });
        Lesson { moments, wanted, starts_flight }
    }

    pub fn save(&self, store: &mut Store) {
        store.put_rows("samples", self.0.iter().map(|sample| sample.to_row()));
    }

    /// The checkpoints of 0.1.0 hold `lessons`, each with the one move of its teacher.
    pub fn restore(store: &Store) -> Result<Self> {
        if let Ok(rows) = store.rows::<f32, { OBSERVED + 3 }>("lessons") {
            let sample = |row: &[f32; _]| {
                let action = Action { forward: row[OBSERVED], left: row[OBSERVED + 1] };
                TrainingSample::from_row(row, probabilities(action))
            };
            return Ok(Self(rows.iter().map(sample).collect()));
        }
        let rows = store.rows::<f32, { OBSERVED + CLASSES + 1 }>("samples")?;
        let sample = |row: &[f32; _]| {
            TrainingSample::from_row(row, std::array::from_fn(|class| row[OBSERVED + class]))
        };
        Ok(Self(rows.iter().map(sample).collect()))
    }
}
