//! The two networks: convolution, pooling, convolution and a dense layer, then either a second
//! dense layer or an LSTM.

use wideberth_sim::{MovingMethod, Observation, RAYS, SCAN_RANGE};

use super::steering::CLASSES;
use crate::net::{Dense, LayerShape, Matrix, Tensor};

/// The first convolution covers so many rays, each with two channels, at every second ray.
const KERNEL: usize = 6;
const WINDOW: usize = 2 * KERNEL;
const FILTERS: usize = 16;

/// Pooling by two leaves so many sectors, which the second convolution takes in pairs.
const SECTORS: usize = RAYS / 4;
const PAIR_FILTERS: usize = 32;

const GOAL_INPUTS: usize = 4;
const FEATURES: usize = 128;
const HIDDEN: usize = 64;

const CNN: [LayerShape; 7] = [
    ("conv1", WINDOW, FILTERS),
    ("conv2", 2 * FILTERS, PAIR_FILTERS),
    ("dense", SECTORS / 2 * PAIR_FILTERS, FEATURES),
    ("goal", GOAL_INPUTS, FEATURES),
    ("skip", FEATURES, CLASSES),
    ("head", HIDDEN, CLASSES),
    ("hidden", FEATURES, HIDDEN),
];

const CNN_LSTM: [LayerShape; 8] = [
    CNN[0],
    CNN[1],
    CNN[2],
    CNN[3],
    CNN[4],
    CNN[5],
    ("lstm.input", FEATURES, 4 * HIDDEN),
    ("lstm.state", HIDDEN, 4 * HIDDEN),
];

pub(super) fn shapes(method: MovingMethod) -> &'static [LayerShape] {
    if method == MovingMethod::CnnLstm { &CNN_LSTM } else { &CNN }
}

/// An observation as the networks take it.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub scan: [f32; RAYS],
    pub goal_distance: f32,
    /// The last move, forward and left, in fortieths of the square's side.
    pub moved: [f32; 2],
}

impl Features {
    pub fn new(observation: &Observation, last_goal: Option<[f32; 2]>) -> Self {
        let (goal, distance) = (observation.goal, observation.goal_distance());
        let last = last_goal.unwrap_or(goal);
        let [east, north] = [last[0] - goal[0], last[1] - goal[1]];
        let moved = [east * goal[0] + north * goal[1], north * goal[0] - east * goal[1]];
        let moved = moved.map(|part| (part * 40.0 / distance.max(1e-6)).clamp(-1.0, 1.0));
        Self { scan: observation.scan, goal_distance: distance, moved }
    }
}

/// A batch of features. The windows of the first convolution are gathered here, which makes it a
/// plain matrix product.
pub(super) struct NetworkInputs<T> {
    /// The two windows of each sector, which are pooled.
    pub windows: [T; 2],
    pub goal: T,
}

impl NetworkInputs<Matrix> {
    pub fn of(batch: impl IntoIterator<Item = Features>) -> Self {
        let mut windows = [(); 2].map(|()| Matrix::zeros(0, WINDOW));
        let mut goal = Matrix::zeros(0, GOAL_INPUTS);
        // Both are 0 for empty space; the second tells small gaps apart.
        let nearness = |range: f32| [(1.0 - range).max(0.0), 2.0 * (1.0 - range).max(0.0).powi(8)];
        for Features { scan, goal_distance, moved } in batch {
            let ring: [_; RAYS + KERNEL] =
                std::array::from_fn(|ray| nearness(scan[(ray + RAYS - 3) % RAYS]));
            for (index, window) in ring.windows(KERNEL).step_by(2).take(2 * SECTORS).enumerate() {
                windows[index % 2].values.extend(window.as_flattened());
            }
            goal.values.extend(nearness(goal_distance / SCAN_RANGE as f32));
            goal.values.extend(moved);
        }
        Self { windows, goal }
    }
}

/// The state of the LSTM.
#[derive(Clone, Debug)]
pub(super) struct LstmState<T> {
    pub output: T,
    pub cell: T,
}

impl LstmState<Matrix> {
    pub fn blank(rows: usize) -> Self {
        Self { output: Matrix::zeros(rows, HIDDEN), cell: Matrix::zeros(rows, HIDDEN) }
    }
}

/// The logits of the moves for one step. `cnn` has no LSTM state.
pub(super) fn forward<T: Tensor>(
    layers: &[Dense<T>],
    inputs: NetworkInputs<T>,
    lstm: Option<&mut LstmState<T>>,
) -> T {
    let [first, second] = inputs.windows.map(|windows| windows.linear(&layers[0]));
    let pooled = first.maximum(second).relu();
    let pairs = pooled.with_columns(2 * FILTERS).linear(&layers[1]).relu();
    let scan = pairs.with_columns(SECTORS / 2 * PAIR_FILTERS).linear(&layers[2]);
    let features = scan.plus(inputs.goal.linear(&layers[3])).relu();
    let hidden = features.clone().linear(&layers[6]);
    let hidden = match lstm {
        None => hidden.relu(),
        Some(lstm) => {
            // The input, forget and output gates and the candidate come from one product.
            let gates = hidden.plus(lstm.output.clone().linear(&layers[7]));
            let [input, forget, output] =
                [0, 1, 2].map(|gate| gates.columns(gate * HIDDEN, HIDDEN).sigmoid());
            let candidate = gates.columns(3 * HIDDEN, HIDDEN).tanh();
            lstm.cell = forget.times(lstm.cell.clone()).plus(input.times(candidate));
            lstm.output = output.times(lstm.cell.clone().tanh());
            lstm.output.clone()
        }
    };
    hidden.linear(&layers[5]).plus(features.linear(&layers[4]))
}
