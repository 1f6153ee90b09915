//! Value iteration over the cells of a view, in logarithms, so that no map is too large for `f32`.

use crate::grid::{GridPoint, Moves};

/// Moves that differ by less than this count as equal.
const TIE: f32 = 1e-4;

/// For each cell, the least sum of costs on a way to the goal, both ends included.
pub(super) struct CostField {
    size: [usize; 2],
    goal: GridPoint,
    sums: Vec<f32>,
}

impl CostField {
    /// Sweeps the rows south and north until nothing changes. Each cell costs `costs[its code]`.
    pub fn new(codes: &[u8], costs: &[f32], size: [usize; 2], goal: GridPoint) -> Self {
        let [width, height] = size;
        let costs: Vec<f32> = codes.iter().map(|&code| costs[usize::from(code)]).collect();
        let row = |y: usize| y * width..(y + 1) * width;
        let mut sums = vec![f32::INFINITY; costs.len()];
        let [goal_x, goal_y] = goal.map(|at| at as usize);
        sums[goal_y * width + goal_x] = costs[goal_y * width + goal_x];
        spread_along(&mut sums[row(goal_y)], &costs[row(goal_y)]);

        let southward = (1..height).rev().map(|y| (y, y - 1));
        let northward = (1..height).map(|y| (y - 1, y));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (from, to) in southward.clone().chain(northward.clone()) {
                let [source, sums] =
                    sums.get_disjoint_mut([row(from), row(to)]).expect("the rows differ");
                if spread_across(source, sums, &costs[row(to)]) {
                    spread_along(sums, &costs[row(to)]);
                    has_changed = true;
                }
            }
        }
        Self { size, goal, sums }
    }

    fn state(&self, [x, y]: GridPoint) -> Option<usize> {
        let is_inside = (x as usize) < self.size[0] && (y as usize) < self.size[1];
        is_inside.then(|| y as usize * self.size[0] + x as usize)
    }

    /// Minus the logarithm of the Q value of `action` from `place`. A move off the map has no value.
    pub fn cost(&self, place: GridPoint, action: usize) -> f32 {
        self.state(Moves::apply(place, action)).map_or(f32::INFINITY, |state| self.sums[state])
    }

    /// Among equal moves it closes the longer side first, which keeps the most ways open.
    pub fn best_move(&self, place: GridPoint) -> usize {
        let [east, north] = [0, 1].map(|axis| (self.goal[axis] - place[axis]).abs());
        let longer_axis = usize::from(north > east);
        let cost = |action: usize| {
            self.cost(place, action) + if action % 2 == longer_axis { 0.0 } else { TIE }
        };
        (0..4).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
    }

    /// The states whose costs add up to that of `action` from `place`.
    #[cfg(feature = "neural")]
    pub fn way(&self, place: GridPoint, action: usize) -> impl Iterator<Item = usize> {
        let next =
            |&at: &GridPoint| (at != self.goal).then(|| Moves::apply(at, self.best_move(at)));
        let places = std::iter::successors(Some(Moves::apply(place, action)), next);
        places.map_while(|place| self.state(place)).take(self.sums.len())
    }
}

/// Lowers each sum of a row by way of the cell beside it in `source`. Says whether any fell.
fn spread_across(source: &[f32], sums: &mut [f32], costs: &[f32]) -> bool {
    let mut has_fallen = false;
    for ((sum, beside), cost) in sums.iter_mut().zip(source).zip(costs) {
        has_fallen |= beside + cost < *sum;
        *sum = least(beside + cost, *sum);
    }
    has_fallen
}

/// Lowers each sum of a row by way of the others. Going both ways at once halves the time.
fn spread_along(sums: &mut [f32], costs: &[f32]) {
    let costs = &costs[..sums.len()];
    let (mut eastward, mut westward) = (f32::INFINITY, f32::INFINITY);
    for (west, east) in (0..sums.len()).zip((0..sums.len()).rev()) {
        eastward = least(eastward + costs[west], sums[west]);
        sums[west] = eastward;
        westward = least(westward + costs[east], sums[east]);
        sums[east] = westward;
    }
}

/// One instruction, where `f32::min` takes several to pass over NaN.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
