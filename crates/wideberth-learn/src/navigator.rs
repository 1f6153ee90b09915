//! The methods that fly maps which they have never seen.

use std::path::Path;
use std::sync::Arc;

use crate::error::within;
use crate::grid::{GridFlight, GridPath, GridWorld, MAX_SIDE};
use crate::local::CellCosts;
use crate::rays::RayModel;
use crate::{Error, GridMethod, LearningMethod, LocalView, MethodSettings, Result, SIGHT, net};

/// `dqn-local`, `dqn-rays` or `replanning`, ready to fly.
///
/// ```
/// # use wideberth_learn::{GridMethod, Navigator, grid::MapFamily};
/// let unseen = MapFamily::default().generate(5, 0)?;
/// assert!(Navigator::open(GridMethod::DqnLocal, None)?.fly(unseen).arrived);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Navigator {
    pilot: Pilot,
    sight: usize,
}

#[derive(Clone, Debug)]
enum Pilot {
    Local(CellCosts),
    Rays(RayModel),
    Replanning(CellCosts),
}

impl From<CellCosts> for Navigator {
    fn from(costs: CellCosts) -> Self {
        Self { pilot: Pilot::Local(costs), sight: SIGHT }
    }
}

impl From<RayModel> for Navigator {
    fn from(model: RayModel) -> Self {
        Self { pilot: Pilot::Rays(model), sight: SIGHT }
    }
}

impl Navigator {
    /// `method` with the `model` in a file or folder that `train` wrote, or with the shipped one.
    /// A `dqn-local` model of 0.1.0 opens as what it is, `dqn-rays`.
    pub fn open(method: GridMethod, model: Option<&Path>) -> Result<Self> {
        let shipped = match method {
            GridMethod::DqnLocal => CellCosts::SHIPPED,
            GridMethod::DqnRays => RayModel::SHIPPED,
            GridMethod::Replanning if model.is_none() => {
                return Ok(Self { pilot: Pilot::Replanning(CellCosts::by_hand()), sight: SIGHT });
            }
            _ => return Err(Error::Unsupported(LearningMethod::Grid(method), "model".into())),
        };
        let store = net::read(method, model, shipped)?;
        if store.holds_rays() {
            RayModel::load(&store).map(Self::from)
        } else {
            CellCosts::load(&store).map(Self::from)
        }
    }

    /// The same, seeing `sight` cells in each direction. The rays of `dqn-rays` keep their length.
    pub fn with_sight(self, sight: usize) -> Result<Self> {
        within("sight", sight as f64, 1.0, MAX_SIDE as f64)?;
        Ok(Self { sight, ..self })
    }

    /// The method that flies.
    pub fn method(&self) -> GridMethod {
        match self.pilot {
            Pilot::Local(_) => GridMethod::DqnLocal,
            Pilot::Rays(_) => GridMethod::DqnRays,
            Pilot::Replanning(_) => GridMethod::Replanning,
        }
    }

    /// All that decides how it flies.
    pub fn settings(&self) -> MethodSettings {
        let sight = self.sight;
        match self.pilot {
            Pilot::Local(_) => MethodSettings::Propagation { sight, is_learned: true },
            Pilot::Replanning(_) => MethodSettings::Propagation { sight, is_learned: false },
            Pilot::Rays(_) => MethodSettings::Rays,
        }
    }

    /// The move that it would make in `view`. `dqn-rays` sees otherwise, so it has none.
    pub fn choose(&self, view: &LocalView) -> Result<usize> {
        match &self.pilot {
            Pilot::Local(costs) | Pilot::Replanning(costs) => Ok(costs.choose(view)),
            Pilot::Rays(_) => {
                Err(Error::Unsupported(LearningMethod::Grid(self.method()), "view of cells".into()))
            }
        }
    }

    /// Flies `grid` greedily with four moves, for at most 20 times its width plus its height.
    pub fn fly(&self, grid: impl Into<Arc<GridWorld>>) -> GridPath {
        let mut flight = GridFlight::new(grid.into());
        self.steer(&mut flight);
        flight.path
    }

    pub(crate) fn steer(&self, flight: &mut GridFlight) {
        match &self.pilot {
            Pilot::Local(costs) | Pilot::Replanning(costs) => costs.fly(flight, self.sight),
            Pilot::Rays(model) => model.fly(flight),
        }
    }

    /// Flies unseen maps, and adds pictures of the first few to `page`.
    #[cfg(feature = "neural")]
    pub(crate) fn evaluate(
        &self,
        seed: u64,
        page: &mut wideberth_draw::Page,
    ) -> Result<crate::train::Evaluation> {
        use rayon::prelude::*;

        use crate::grid::MapFamily;
        use crate::picture;
        use crate::train::Evaluation;

        let fly = |index| {
            let grid = Arc::new(MapFamily::default().generate(seed, index)?);
            let path = self.fly(grid.clone());
            let picture = (index < 4).then(|| picture::route(&grid, &path, self.method().into()));
            Ok((path.arrived, picture))
        };
        let flights: Vec<_> =
            (0..Evaluation::TRIALS).into_par_iter().map(fly).collect::<Result<_>>()?;
        for picture in flights.iter().filter_map(|flight| flight.1.as_ref()) {
            page.figure(&picture.finish(), "");
        }
        Ok(Evaluation::unseen(flights.iter().map(|flight| flight.0), "maps"))
    }
}
