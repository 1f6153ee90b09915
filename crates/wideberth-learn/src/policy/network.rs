//! The networks: an encoder, which convolves round the scan or along time, then either a dense
//! layer or an LSTM.

use wideberth_sim::{MovingMethod, Observation, RAYS, SCAN_RANGE};

use super::moments::{MOMENTS, Moments, registered};
use super::steering::CLASSES;
use crate::net::{Dense, LayerShape, Matrix, Tensor};
use crate::store::Store;

/// The first convolution round the scan covers so many rays, each with two channels, at every
/// second ray.
const KERNEL: usize = 6;
const WINDOW: usize = 2 * KERNEL;
const FILTERS: usize = 16;

/// Pooling by two leaves so many sectors, which the second convolution takes in pairs.
const SECTORS: usize = RAYS / 4;
const PAIR_FILTERS: usize = 32;

/// The convolution along time covers two moments, each with two channels a ray.
const TIME_WINDOW: usize = 2 * 2 * RAYS;

/// The change between two moments is small beside the scan itself, so it is scaled up.
const CHANGE_GAIN: f32 = 1.5;

const GOAL_INPUTS: usize = 4;
const FEATURES: usize = 128;
const HIDDEN: usize = 64;

/// What turns observations into features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoder {
    /// Convolution round the latest scan, pooling, convolution and a dense layer.
    OneScan,
    /// Convolution over consecutive moments, and pooling.
    Temporal,
}

/// A kind of network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Architecture {
    encoder: Encoder,
    pub has_lstm: bool,
}

/// A batch of observations. The windows of the first convolution are gathered here, which makes it
/// a plain matrix product.
pub(super) struct NetworkInputs<T> {
    /// The two windows that are pooled: of each sector, or of the moments.
    pub windows: [T; 2],
    pub goal: T,
}

/// The state of the LSTM.
#[derive(Clone, Debug)]
pub(super) struct LstmState<T> {
    pub output: T,
    pub cell: T,
}

impl Architecture {
    /// The network that `method` trains.
    pub fn of(method: MovingMethod) -> Self {
        let encoder =
            if method == MovingMethod::Cnn { Encoder::OneScan } else { Encoder::Temporal };
        Self { encoder, has_lstm: method == MovingMethod::CnnLstm }
    }

    /// The network in `store`. The `cnn-lstm` of 0.1.0 convolved one scan at a time.
    pub fn stored(method: MovingMethod, store: &Store) -> Self {
        let is_one_scan = store.row_count("conv1.weight") == WINDOW;
        let encoder = if is_one_scan { Encoder::OneScan } else { Encoder::Temporal };
        Self { encoder, ..Self::of(method) }
    }

    /// The encoder's layers come first, and the rest have the same places in every network.
    pub fn shapes(self) -> Vec<LayerShape> {
        let mut shapes = match self.encoder {
            Encoder::OneScan => vec![
                ("conv1", WINDOW, FILTERS),
                ("conv2", 2 * FILTERS, PAIR_FILTERS),
                ("dense", SECTORS / 2 * PAIR_FILTERS, FEATURES),
            ],
            Encoder::Temporal => vec![("conv1", TIME_WINDOW, FEATURES)],
        };
        shapes.push(("goal", GOAL_INPUTS, FEATURES));
        shapes.push(("skip", FEATURES, CLASSES));
        shapes.push(("head", HIDDEN, CLASSES));
        if self.has_lstm {
            shapes.push(("lstm.input", FEATURES, 4 * HIDDEN));
            shapes.push(("lstm.state", HIDDEN, 4 * HIDDEN));
        } else {
            shapes.push(("hidden", FEATURES, HIDDEN));
        }
        shapes
    }

    /// `layers` from the goal's on.
    fn after_encoder<T>(self, layers: &[Dense<T>]) -> &[Dense<T>] {
        &layers[if self.encoder == Encoder::OneScan { 3 } else { 1 }..]
    }

    /// The LSTM's state at the start of `flights`, if there is an LSTM.
    pub fn blank_state(self, flights: usize) -> Option<LstmState<Matrix>> {
        let blank = || Matrix::zeros(flights, HIDDEN);
        self.has_lstm.then(|| LstmState { output: blank(), cell: blank() })
    }

    pub fn inputs(self, batch: impl IntoIterator<Item = Moments>) -> NetworkInputs<Matrix> {
        let width = if self.encoder == Encoder::OneScan { WINDOW } else { TIME_WINDOW };
        let mut windows = [(); 2].map(|()| Matrix::zeros(0, width));
        let mut goal = Matrix::zeros(0, GOAL_INPUTS);
        for moments in batch {
            let Observation { scan, goal_distance, moved } = &moments[0];
            match self.encoder {
                Encoder::OneScan => gather_round(scan, &mut windows),
                Encoder::Temporal => gather_along_time(&registered(&moments), &mut windows),
            }
            goal.values.extend(nearness(goal_distance / SCAN_RANGE as f32));
            goal.values.extend([moved.forward, moved.left]);
        }
        NetworkInputs { windows, goal }
    }

    /// The features of each observation.
    pub fn encode<T: Tensor>(self, layers: &[Dense<T>], inputs: NetworkInputs<T>) -> T {
        let [first, second] = inputs.windows.map(|windows| windows.linear(&layers[0]));
        let mut encoded = first.maximum(second);
        if self.encoder == Encoder::OneScan {
            let pairs = encoded.relu().with_columns(2 * FILTERS).linear(&layers[1]).relu();
            encoded = pairs.with_columns(SECTORS / 2 * PAIR_FILTERS).linear(&layers[2]);
        }
        encoded.plus(inputs.goal.linear(&self.after_encoder(layers)[0])).relu()
    }

    /// The logits of the moves for one step. A network without an LSTM has no state.
    pub fn logits<T: Tensor>(
        self,
        layers: &[Dense<T>],
        features: T,
        lstm: Option<&mut LstmState<T>>,
    ) -> T {
        let [_, skip, head, middle, recurrent @ ..] = self.after_encoder(layers) else {
            unreachable!("the weights were loaded by their shapes")
        };
        let hidden = features.clone().linear(middle);
        let hidden = match lstm {
            None => hidden.relu(),
            Some(lstm) => {
                // The input, forget and output gates and the candidate come from one product.
                let gates = hidden.plus(lstm.output.clone().linear(&recurrent[0]));
                let [input, forget, output] =
                    [0, 1, 2].map(|gate| gates.columns(gate * HIDDEN, HIDDEN).sigmoid());
                let candidate = gates.columns(3 * HIDDEN, HIDDEN).tanh();
                lstm.cell = forget.times(lstm.cell.clone()).plus(input.times(candidate));
                lstm.output = output.times(lstm.cell.clone().tanh());
                lstm.output.clone()
            }
        };
        hidden.linear(head).plus(features.linear(skip))
    }
}

#[cfg(feature = "neural")]
impl<T> LstmState<T> {
    pub fn map<U>(self, change: impl Fn(T) -> U) -> LstmState<U> {
        LstmState { output: change(self.output), cell: change(self.cell) }
    }
}

/// Both are 0 for empty space; the second tells small gaps apart.
fn nearness(range: f32) -> [f32; 2] {
    let near = (1.0 - range).max(0.0);
    [near, 2.0 * near.powi(8)]
}

/// Adds the windows round the full circle of `scan`, to each of `windows` in turn.
fn gather_round(scan: &[f32; RAYS], windows: &mut [Matrix; 2]) {
    let ring: [_; RAYS + KERNEL] =
        std::array::from_fn(|ray| nearness(scan[(ray + RAYS - 3) % RAYS]));
    for (index, window) in ring.windows(KERNEL).step_by(2).take(2 * SECTORS).enumerate() {
        windows[index % 2].values.extend(window.as_flattened());
    }
}

/// Adds each two consecutive scans to one of `windows`, as the later and its change. That spans the
/// same filters as the two scans would, and is learned sooner.
fn gather_along_time(scans: &[[f32; RAYS]; MOMENTS], windows: &mut [Matrix; 2]) {
    // What is far off counts for little, or its changes would drown those that matter.
    let scans = scans.map(|scan| scan.map(nearness).map(|[near, close]| [near.powi(3), close]));
    for (window, [later, earlier]) in windows.iter_mut().zip(scans.array_windows()) {
        let (later, earlier) = (later.as_flattened(), earlier.as_flattened());
        window.values.extend(later);
        window.values.extend(later.iter().zip(earlier).map(|(a, b)| CHANGE_GAIN * (a - b)));
    }
}
