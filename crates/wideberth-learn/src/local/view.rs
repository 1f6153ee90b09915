//! What `dqn-local` sees.
//!
//! The view is mirrored so that the goal always lies between east and north-east, which leaves an
//! eighth as much to learn. Moves are chosen in the same mirror.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use crate::grid::{Grid, Moves, Outcome, Path, Place, State};

const RAYS: usize = 32;
const REACH: usize = 40;

/// The side of the patch that is seen cell by cell.
const PATCH: usize = 5;

/// Open moves, the last move, the goal, the rays, and a patch each of zones and of visits.
pub(super) const INPUTS: usize = 4 + 4 + 6 + RAYS + 2 * PATCH * PATCH;

/// The cells along each ray.
static RAY_CELLS: LazyLock<[[Place; REACH]; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| {
        let (north, east) = (TAU * ray as f32 / RAYS as f32).sin_cos();
        std::array::from_fn(|step| {
            [east, north].map(|part| (part * (step + 1) as f32).round() as i32)
        })
    })
});

/// The network's inputs in 255ths, which keeps a replay buffer small.
#[derive(Clone, Copy)]
pub(super) struct View(pub [u8; INPUTS]);

impl View {
    pub fn inputs(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|&byte| f32::from(byte) * (1.0 / 255.0))
    }

    /// Whether `action` stays on the map and out of the zones.
    pub fn is_open(&self, action: usize) -> bool {
        self.0[action] == 0
    }
}

/// A flight in progress, with its trail.
pub(super) struct Flight<'a> {
    grid: &'a Grid,
    state: State,
    pub place: Place,
    previous: Place,
    /// How often each state has been left.
    visits: Vec<u8>,
    pub path: Path,
}

impl<'a> Flight<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let (state, place) = (grid.start(), grid.layout().start);
        let path = Path { states: vec![state], arrived: false };
        Self { grid, state, place, previous: place, visits: vec![0; grid.states()], path }
    }

    /// Maps an offset in the mirror to the place that it shows.
    fn mirror(&self) -> impl Fn(Place) -> Place + use<> {
        let ([x, y], goal) = (self.place, self.grid.layout().goal);
        let [east, north] = [goal[0] - x, goal[1] - y];
        let sign = |part: i32| if part < 0 { -1 } else { 1 };
        move |[ahead, aside]| {
            let [along_x, along_y] =
                if north.abs() > east.abs() { [aside, ahead] } else { [ahead, aside] };
            [x + sign(east) * along_x, y + sign(north) * along_y]
        }
    }

    /// Where the mirror's `action` leads, if it is open.
    fn destination(&self, action: usize) -> Option<Place> {
        let to = self.mirror()(Moves::apply([0, 0], action));
        let real = (0..4).find(|&real| Moves::apply(self.place, real) == to)?;
        (!matches!(self.grid.outcome(self.state, real), Outcome::Crashed | Outcome::Bounced))
            .then_some(to)
    }

    /// How often `place` has been left, up to 8.
    pub fn visits(&self, place: Place) -> u8 {
        self.grid.layout().state(place).map_or(0, |state| self.visits[state as usize])
    }

    pub fn view(&self) -> View {
        let (layout, shown) = (self.grid.layout(), self.mirror());
        let mut view = View([0; INPUTS]);
        let mut slots = view.0.iter_mut();
        let mut put =
            |share: f32| *slots.next().expect("INPUTS counts them all") = (share * 255.0) as u8;

        let destinations = [0, 1, 2, 3].map(|action| self.destination(action));
        destinations.iter().for_each(|to| put(f32::from(to.is_none())));
        destinations.iter().for_each(|&to| put(f32::from(to == Some(self.previous))));

        let [east, north] = [0, 1].map(|axis| (layout.goal[axis] - self.place[axis]).abs() as f32);
        let (ahead, aside) = (east.max(north), east.min(north));
        let nearness = |cells: f32, reach: f32| (1.0 - cells / reach).max(0.0);
        put(aside / ahead.max(1.0));
        put(f32::from(aside == 0.0));
        for (cells, reach) in [(ahead, 8.0), (aside, 8.0), (ahead, 60.0), (aside, 60.0)] {
            put(nearness(cells, reach));
        }

        for cells in &*RAY_CELLS {
            let free = cells.iter().position(|&offset| layout.is_blocked(shown(offset)));
            put(nearness(free.unwrap_or(REACH) as f32, REACH as f32).powi(2));
        }
        for cell in 0..PATCH * PATCH {
            let place = shown([cell % PATCH, cell / PATCH].map(|at| at as i32 - PATCH as i32 / 2));
            put(f32::from(layout.is_blocked(place)));
            let visits = f32::from(self.visits(place));
            put(if visits > 0.0 { 0.2 + visits / 10.0 } else { 0.0 });
        }
        view
    }

    /// Makes the mirror's `action`, unless it is not open.
    pub fn make(&mut self, action: usize) -> bool {
        let layout = self.grid.layout();
        let Some(state) = self.destination(action).and_then(|to| layout.state(to)) else {
            return false;
        };
        self.visits[self.state as usize] = (self.visits[self.state as usize] + 1).min(8);
        (self.previous, self.place, self.state) = (self.place, layout.place(state), state);
        self.path.states.push(state);
        self.path.arrived = self.place == layout.goal;
        true
    }
}
