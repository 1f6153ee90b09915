//! The task of `dqn-local`, for an agent of one's own.

use std::sync::Arc;

use super::view::{LocalView, Lookout, SIGHT};
use crate::error::{require, within};
use crate::grid::{GridFlight, GridWorld, Layout, Transition};
use crate::{Error, Result};

/// One episode with four moves, seen as `dqn-local` sees it. Only the goal pays, 1.
///
/// ```
/// use wideberth_learn::grid::MapFamily;
/// use wideberth_learn::{GridMethod, LocalEnv, Navigator};
///
/// let mut env = LocalEnv::new(MapFamily::default().generate(5, 0)?);
/// let network = Navigator::open(GridMethod::DqnLocal, None)?;
/// let last = loop {
///     let step = env.step(network.choose(env.view())?)?;
///     if step.terminated || step.truncated {
///         break step;
///     }
/// };
/// assert!(last.arrived && last.reward == 1.0);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LocalEnv {
    flight: GridFlight,
    lookout: Lookout,
}

impl LocalEnv {
    /// An agent at the start of `grid`.
    pub fn new(grid: impl Into<Arc<GridWorld>>) -> Self {
        let flight = GridFlight::new(grid.into());
        Self { lookout: Lookout::new(&flight, SIGHT), flight }
    }

    /// The map.
    pub fn grid(&self) -> &GridWorld {
        self.flight.grid()
    }

    /// The whole map as it is now, of which the agent sees a part.
    pub fn layout(&self) -> &Layout {
        self.flight.layout()
    }

    /// What the agent knows.
    pub fn view(&self) -> &LocalView {
        &self.lookout.view
    }

    /// Makes a move. An unknown action, or any after the episode's end, is an error.
    pub fn step(&mut self, action: usize) -> Result<Transition> {
        within("action", action as f64, 0.0, 3.0)?;
        require(!self.flight.is_over(), || Error::EpisodeOver)?;
        self.flight.step(action);
        self.lookout.look(&self.flight);
        let arrived = self.flight.path.arrived;
        let terminated = arrived || self.flight.has_crashed;
        Ok(Transition {
            state: self.flight.state(),
            reward: arrived.into(),
            terminated,
            truncated: !terminated && self.flight.is_over(),
            arrived,
        })
    }
}
