//! What `dqn-rays` sees.
//!
//! The view is mirrored so that the goal always lies between east and north-east, which leaves an
//! eighth as much to learn. Moves are chosen in the same mirror.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use crate::grid::{GridFlight, GridPoint, Moves};

const RAYS: usize = 32;
const REACH: usize = 40;

/// The side of the patch that is seen cell by cell.
const PATCH: usize = 5;

/// For each move whether it is open, turns back or repeats; then the goal, the ground lost, the
/// map's edges, the rays, and a patch each of zones and of visits.
pub(super) const INPUTS: usize = 4 + 4 + 4 + 6 + 6 + 4 + RAYS + 2 * PATCH * PATCH;

/// The cells along each ray.
static RAY_CELLS: LazyLock<[[GridPoint; REACH]; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| {
        let (north, east) = (TAU * ray as f32 / RAYS as f32).sin_cos();
        std::array::from_fn(|step| {
            [east, north].map(|part| (part * (step + 1) as f32).round() as i32)
        })
    })
});

/// The network's inputs in 255ths, which keeps a replay buffer small.
#[derive(Clone, Copy)]
pub(super) struct RayObservation(pub [u8; INPUTS]);

impl RayObservation {
    pub fn inputs(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|&byte| f32::from(byte) * (1.0 / 255.0))
    }

    /// Whether `action` stays on the map and out of the zones.
    pub fn is_open(&self, action: usize) -> bool {
        self.0[action] == 0
    }
}

/// A flight in progress, with its trail.
pub(super) struct Rollout<'a> {
    pub flight: &'a mut GridFlight,
    pub place: GridPoint,
    previous: GridPoint,
    /// How often each move has been made from each state.
    visits: Vec<[u8; 4]>,
    /// The least distance to the goal so far, and the steps since it was reached.
    least_distance: f32,
    pub stalled: u32,
}

impl<'a> Rollout<'a> {
    pub fn new(flight: &'a mut GridFlight) -> Self {
        let place = flight.place();
        let visits = vec![[0; 4]; flight.grid().states()];
        let least_distance = Moves::Four.distance(place, flight.layout().goal);
        Self { flight, place, previous: place, visits, least_distance, stalled: 0 }
    }

    /// How much farther the goal is than it has been.
    pub fn ground_lost(&self) -> f32 {
        Moves::Four.distance(self.place, self.flight.layout().goal) - self.least_distance
    }

    /// Forgets how near the goal has been, but not the trail.
    pub fn start_afresh(&mut self) {
        (self.least_distance, self.stalled) = (self.least_distance + self.ground_lost(), 0);
    }

    /// Maps an offset in the mirror to the place that it shows.
    fn mirror(&self) -> impl Fn(GridPoint) -> GridPoint + use<> {
        let ([x, y], goal) = (self.place, self.flight.layout().goal);
        let [east, north] = [goal[0] - x, goal[1] - y];
        let sign = |part: i32| if part < 0 { -1 } else { 1 };
        move |[ahead, aside]| {
            let [along_x, along_y] =
                if north.abs() > east.abs() { [aside, ahead] } else { [ahead, aside] };
            [x + sign(east) * along_x, y + sign(north) * along_y]
        }
    }

    /// The map's action for the mirror's `action`.
    fn compass(&self, action: usize) -> usize {
        let to = self.mirror()(Moves::apply([0, 0], action));
        (0..4).find(|&real| Moves::apply(self.place, real) == to).unwrap_or(0)
    }

    /// Where the mirror's `action` leads, if it is open.
    fn destination(&self, action: usize) -> Option<GridPoint> {
        let real = self.compass(action);
        self.flight.is_open(real).then(|| Moves::apply(self.place, real))
    }

    /// The open cells between here and the nearest zone, up to 4. The map's edge is no zone.
    #[cfg(feature = "neural")]
    pub fn gap(&self) -> i32 {
        let (layout, [x, y]) = (self.flight.layout(), self.place);
        let is_zone = |place| layout.state(place).is_some() && layout.is_blocked(place);
        let sides = |r, at| [[x + at, y - r], [x + at, y + r], [x - r, y + at], [x + r, y + at]];
        let touches = |r: i32| (-r..=r).any(|at| sides(r, at).into_iter().any(is_zone));
        (0..4).find(|gap| touches(gap + 1)).unwrap_or(4)
    }

    /// How often `place` has been left, up to 8.
    pub fn visits(&self, place: GridPoint) -> u8 {
        let state = self.flight.layout().state(place);
        state.map_or(0, |state| self.visits[state as usize].iter().sum::<u8>().min(8))
    }

    /// Whether the mirror's `action` undoes the last move.
    pub fn turns_back(&self, action: usize) -> bool {
        self.destination(action) == Some(self.previous)
    }

    /// How often the mirror's `action` has been made from here, up to 4.
    pub fn repeats(&self, action: usize) -> u8 {
        self.visits[self.flight.state() as usize][self.compass(action)]
    }

    pub fn observe(&self) -> RayObservation {
        let (layout, shown) = (self.flight.layout(), self.mirror());
        let mut view = RayObservation([0; INPUTS]);
        let mut slots = view.0.iter_mut();
        let mut put =
            |share: f32| *slots.next().expect("INPUTS counts them all") = (share * 255.0) as u8;

        (0..4).for_each(|action| put(f32::from(self.destination(action).is_none())));
        (0..4).for_each(|action| put(f32::from(self.turns_back(action))));
        (0..4).for_each(|action| put(f32::from(self.repeats(action)) / 4.0));

        let [east, north] = [0, 1].map(|axis| (layout.goal[axis] - self.place[axis]).abs() as f32);
        let (ahead, aside) = (east.max(north), east.min(north));
        let nearness = |cells: f32, reach: f32| (1.0 - cells / reach).max(0.0);
        put(aside / ahead.max(1.0));
        put(f32::from(aside == 0.0));
        for (cells, reach) in [(ahead, 8.0), (aside, 8.0), (ahead, 60.0), (aside, 60.0)] {
            put(nearness(cells, reach));
        }

        for count in [self.ground_lost(), self.stalled as f32] {
            [3.0, 20.0, 100.0].into_iter().for_each(|most: f32| put((count / most).min(1.0)));
        }
        for cells in RAY_CELLS.iter().step_by(RAYS / 4) {
            let inside = cells.iter().position(|&offset| layout.state(shown(offset)).is_none());
            put(nearness(inside.unwrap_or(REACH) as f32, REACH as f32));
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
        if self.destination(action).is_none() {
            return false;
        }
        let real = self.compass(action);
        self.visits[self.flight.state() as usize][real] = (self.repeats(action) + 1).min(4);
        self.flight.step(real);
        (self.previous, self.place) = (self.place, self.flight.place());
        self.stalled += 1;
        if self.ground_lost() < 0.0 {
            self.start_afresh();
        }
        true
    }
}
