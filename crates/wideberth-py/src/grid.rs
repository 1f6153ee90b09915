//! The grid world.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use wideberth_learn::grid::{
    Cell, Env, EnvProgress, GridPoint, GridWorld, Layout, MapFamily, Rewards, StateId, Transition,
    VectorEnv,
};
use wideberth_learn::{GridMethod, LocalEnv, LocalView, Navigator};

use crate::arrays::{Vector, vector};
use crate::error::{Error, Result, detached, guarded};

/// Each cell's number in an array is its place here.
const CELLS: [Cell; 3] = [Cell::Free, Cell::Caution, Cell::KeepOut];

/// The states, the rewards, and which episodes terminated, were truncated, and arrived.
type Steps<'py> =
    (Vector<'py, i64>, Vector<'py, f64>, Vector<'py, bool>, Vector<'py, bool>, Vector<'py, bool>);

/// The same for one agent.
type Step = (StateId, f32, bool, bool, bool);

fn unpacked(step: Transition) -> Step {
    (step.state, step.reward, step.terminated, step.truncated, step.arrived)
}

fn numbered<'py>(py: Python<'py>, layout: &Layout) -> Vector<'py, u8> {
    let number = |cell| CELLS.iter().take_while(|&other| other != cell).count() as u8;
    vector(py, layout.cells().iter().map(number))
}

/// A checked map.
#[pyclass(frozen, name = "Grid", module = "wideberth._native")]
pub struct PyGrid(Arc<GridWorld>);

#[pymethods]
impl PyGrid {
    #[new]
    fn new(
        cells: PyReadonlyArray2<u8>,
        moves: usize,
        start: Option<GridPoint>,
        goal: Option<GridPoint>,
        caution_cost: f32,
    ) -> Result<Self> {
        guarded(|| {
            let cells = cells.as_array();
            let mut layout = Layout::new(cells.ncols(), cells.nrows())?;
            for ((row, column), &number) in cells.indexed_iter() {
                let cell = CELLS.get(usize::from(number));
                let cell = cell.ok_or_else(|| Error::bad_input("cells are 0, 1 or 2"))?;
                layout.mark([column as i32, row as i32], *cell);
            }
            (layout.start, layout.goal) =
                (start.unwrap_or(layout.start), goal.unwrap_or(layout.goal));
            (layout.moves, layout.caution_cost) = (moves.try_into()?, caution_cost);
            Ok(Self(GridWorld::new(layout)?.into()))
        })
    }

    #[staticmethod]
    fn generate(
        py: Python<'_>,
        size: usize,
        moves: usize,
        seed: u64,
        index: u64,
        density: Option<f64>,
    ) -> Result<Self> {
        let family = MapFamily { side: size, moves: moves.try_into()?, density, drift: 0.0 };
        detached(py, || Ok(Self(family.generate(seed, index)?.into())))
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> Result<Self> {
        detached(py, || Ok(Self(GridWorld::read(&path)?.into())))
    }

    /// The cells by state, the width, the moves, the start, the goal and the caution cost.
    fn describe<'py>(
        &self,
        py: Python<'py>,
    ) -> (Vector<'py, u8>, usize, usize, GridPoint, GridPoint, f32) {
        let layout = self.0.layout();
        let (cells, [width, _]) = (numbered(py, layout), layout.size());
        (cells, width, layout.moves.count(), layout.start, layout.goal, layout.caution_cost)
    }

    fn optimum(&self, py: Python<'_>) -> Result<Option<Vec<StateId>>> {
        detached(py, || Ok(self.0.optimum().map(|path| path.states)))
    }
}

impl PyGrid {
    fn env(&self, rewards: &str, max_steps: u32) -> Result<Env> {
        let rewards = match rewards {
            "sparse" => Rewards::SPARSE,
            "costs" => Rewards::costs(&self.0),
            _ => return Err(Error::bad_input("`rewards` is \"sparse\" or \"costs\"")),
        };
        Ok(Env::new(self.0.clone(), rewards, max_steps))
    }
}

/// One agent, with no time limit.
#[pyclass(module = "wideberth._native")]
pub struct GridAgent(Env);

#[pymethods]
impl GridAgent {
    #[new]
    fn new(grid: &PyGrid, rewards: &str) -> Result<Self> {
        grid.env(rewards, u32::MAX).map(Self)
    }

    fn reset(&mut self) -> StateId {
        self.0.reset()
    }

    fn step(&mut self, action: i64) -> Result<Step> {
        guarded(|| Ok(unpacked(self.0.step(index(action)?)?)))
    }

    fn progress(&self) -> EnvProgress {
        self.0.progress()
    }

    fn restore(&mut self, progress: EnvProgress) -> Result<()> {
        Ok(self.0.restore(progress)?)
    }

    fn state(&self) -> StateId {
        self.0.state()
    }
}

/// Agents stepped together.
#[pyclass(module = "wideberth._native")]
pub struct GridAgents {
    envs: VectorEnv,
    actions: Vec<usize>,
}

#[pymethods]
impl GridAgents {
    #[new]
    fn new(grid: &PyGrid, rewards: &str, max_steps: u32, count: usize) -> Result<Self> {
        let env = grid.env(rewards, max_steps)?;
        guarded(|| Ok(Self { envs: VectorEnv::new(vec![env; count]), actions: Vec::new() }))
    }

    fn reset<'py>(&mut self, py: Python<'py>) -> Vector<'py, i64> {
        vector(py, self.envs.reset().into_iter().map(i64::from))
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<i64>) -> Result<Steps<'py>> {
        guarded(|| {
            let actions = actions.as_slice().map_err(Error::bad_input)?;
            index(actions.iter().copied().min().unwrap_or(0))?;
            self.actions.clear();
            self.actions.extend(actions.iter().map(|&action| action as usize));
            let steps = self.envs.step(&self.actions)?;
            Ok((
                vector(py, steps.iter().map(|step| step.state.into())),
                vector(py, steps.iter().map(|step| step.reward.into())),
                vector(py, steps.iter().map(|step| step.terminated)),
                vector(py, steps.iter().map(|step| step.truncated)),
                vector(py, steps.iter().map(|step| step.arrived)),
            ))
        })
    }

    fn states(&self) -> Vec<StateId> {
        self.envs.envs().iter().map(Env::state).collect()
    }

    fn progress(&self) -> Vec<EnvProgress> {
        self.envs.envs().iter().map(Env::progress).collect()
    }

    fn restore(&mut self, progress: Vec<EnvProgress>) -> Result<()> {
        let mut agents = self.envs.envs_mut().iter_mut().zip(progress);
        Ok(agents.try_for_each(|(env, progress)| env.restore(progress))?)
    }
}

/// One episode on a generated map, seen as `dqn-local` sees it.
#[pyclass(module = "wideberth._native")]
pub struct LocalEpisode(LocalEnv);

#[pymethods]
impl LocalEpisode {
    #[new]
    fn new(
        py: Python<'_>,
        maps: (usize, Option<f64>, f64),
        evaluation: bool,
        seed: u64,
        index: u64,
    ) -> Result<Self> {
        let (side, density, drift) = maps;
        let family = MapFamily { side, density, drift, ..MapFamily::default() };
        let generate =
            if evaluation { MapFamily::generate } else { MapFamily::generate_for_training };
        detached(py, || Ok(Self(LocalEnv::new(generate(&family, seed, index)?))))
    }

    fn step(&mut self, action: i64) -> Result<Step> {
        guarded(|| Ok(unpacked(self.0.step(index(action)?)?)))
    }

    fn planes<'py>(&self, py: Python<'py>) -> Vector<'py, u8> {
        vector(py, self.0.view().planes().into_iter())
    }

    /// The cells of the whole map as it is now, by state.
    fn cells<'py>(&self, py: Python<'py>) -> Vector<'py, u8> {
        numbered(py, self.0.layout())
    }

    fn optimal_steps(&self) -> Option<usize> {
        self.0.grid().best_flight().map(|(steps, _)| steps)
    }
}

/// A `dqn-local` network.
#[pyclass(frozen, module = "wideberth._native")]
pub struct LocalNetwork(Navigator);

#[pymethods]
impl LocalNetwork {
    #[new]
    fn new(model: Option<PathBuf>) -> Result<Self> {
        guarded(|| Ok(Self(Navigator::open(GridMethod::DqnLocal, model.as_deref())?)))
    }

    fn choose(&self, planes: PyReadonlyArray3<u8>) -> Result<usize> {
        guarded(|| {
            let (_, height, width) = planes.as_array().dim();
            let planes = planes.as_slice().map_err(Error::bad_input)?;
            Ok(self.0.choose(&LocalView::from_planes(planes, [width, height])?)?)
        })
    }
}

fn index(action: i64) -> Result<usize> {
    let refusal = |_| Error::bad_input(format_args!("actions run from 0, not {action}"));
    action.try_into().map_err(refusal)
}
