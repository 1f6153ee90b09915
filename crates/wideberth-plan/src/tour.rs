//! Short closed tours by chained Lin-Kernighan (Lin and Kernighan 1973; Martin, Otto and Felten 1991).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// How many of its nearest a point may be joined to by a move.
const NEIGHBOURS: usize = 8;
/// How many ways a move is tried on at its first steps. After those, only the best.
const BREADTHS: [usize; 2] = [5, 2];
const DEPTH: usize = 12;
/// The longest stretch that a kick moves.
const KICK_REACH: usize = 30;
/// The cost of an edge that every tour must have. A point has at most one.
pub const TIED: f64 = -1e7;
/// A gain that is only rounding.
const NO_GAIN: f64 = 1e-7;

/// An order of some points, and the means to better it. Costs are the same both ways.
///
/// ```
/// use wideberth_plan::tour::Tour;
///
/// let places = [0.0_f64, 3.0, 1.0, 4.0, 2.0];
/// let cost = |a: usize, b: usize| (places[a] - places[b]).abs();
/// let mut tour = Tour::new(places.len(), &cost);
/// tour.improve(&cost, 10);
/// assert_eq!(tour.edges().map(|(a, b)| cost(a, b)).sum::<f64>(), 8.0);
/// ```
#[derive(Clone, Debug)]
pub struct Tour {
    order: Vec<usize>,
    /// The place of each point in the order.
    places: Vec<usize>,
    neighbours: Vec<Vec<usize>>,
    /// Each reversal since the last that was kept: its first place, and how many it turned round.
    reversals: Vec<(usize, usize)>,
    /// The points about which there may be a gain.
    restless: Vec<usize>,
    random: Xoshiro256PlusPlus,
}

impl Tour {
    /// The nearest-neighbour tour of `count` points.
    pub fn new(count: usize, cost: &impl Fn(usize, usize) -> f64) -> Self {
        let (mut order, mut places): (Vec<usize>, _) = ((0..count).collect(), vec![0; count]);
        for place in 1..count {
            let costs = (place..count).map(|next| (cost(order[place - 1], order[next]), next));
            let nearest = costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(place, |it| it.1);
            order.swap(place, nearest);
            places[order[place]] = place;
        }
        let (neighbours, reversals, restless) = Default::default();
        let random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut tour = Self { order, places, neighbours, reversals, restless, random };
        tour.find_neighbours(cost);
        tour
    }

    /// Finds the nearest of each point anew, as is needed when costs have changed much.
    pub fn find_neighbours(&mut self, cost: &impl Fn(usize, usize) -> f64) {
        let count = self.order.len();
        let nearest = |point: usize| {
            let others = (0..count).filter(|&other| other != point);
            let mut others: Vec<_> = others.map(|other| (cost(point, other), other)).collect();
            if others.len() > NEIGHBOURS {
                others.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
                others.truncate(NEIGHBOURS);
            }
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            others.iter().map(|other| other.1).collect()
        };
        self.neighbours = (0..count).map(nearest).collect();
    }

    /// Each point with the next.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        wideberth_core::polygon::edges(&self.order)
    }

    /// Each point with each of its nearest.
    pub fn likely_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.neighbours
            .iter()
            .enumerate()
            .flat_map(|(point, near)| near.iter().map(move |&it| (point, it)))
    }

    /// All points from `first` on, in the direction that ends beside it at `last`.
    pub fn path(&self, first: usize, last: usize) -> Vec<usize> {
        let is_forward = self.next(first, false) == last;
        let points =
            std::iter::successors(Some(first), |&point| Some(self.next(point, is_forward)));
        points.take(self.order.len()).collect()
    }

    /// Shortens the tour, and then tries `kicks` times to shake it into a shorter one.
    pub fn improve(&mut self, cost: &impl Fn(usize, usize) -> f64, kicks: usize) {
        if self.order.len() < 4 {
            return;
        }
        self.restless = self.order.clone();
        self.settle(cost);
        for _ in 0..kicks {
            wideberth_core::cancel::checkpoint();
            self.reversals.clear();
            let loss = self.kick(cost);
            if self.settle(cost) < loss - NO_GAIN {
                self.undo_to(0);
            }
        }
    }

    fn next(&self, point: usize, is_forward: bool) -> usize {
        let (place, last) = (self.places[point], self.order.len() - 1);
        self.order[match is_forward {
            true => {
                if place == last {
                    0
                } else {
                    place + 1
                }
            }
            false => {
                if place == 0 {
                    last
                } else {
                    place - 1
                }
            }
        }]
    }

    /// Turns round `count` points from the place `first` on.
    fn turn_round(&mut self, first: usize, count: usize) {
        let size = self.order.len();
        let wrapped = |place: usize| if place >= size { place - size } else { place };
        for step in 0..count / 2 {
            let (one, other) = (wrapped(first + step), wrapped(first + count - 1 - step));
            self.order.swap(one, other);
            (self.places[self.order[one]], self.places[self.order[other]]) = (one, other);
        }
    }

    fn reverse(&mut self, first: usize, count: usize) {
        self.turn_round(first, count);
        self.reversals.push((first, count));
    }

    fn undo_to(&mut self, kept: usize) {
        while let Some((first, count)) =
            (self.reversals.len() > kept).then(|| self.reversals.pop()).flatten()
        {
            self.turn_round(first, count);
        }
    }

    /// Reverses the stretch that leads forward from `from` to `to`, or the rest if that is shorter.
    fn flip(&mut self, from: usize, to: usize) {
        let (size, first, last) = (self.order.len(), self.places[from], self.places[to]);
        match (last + size - first) % size + 1 {
            count if 2 * count <= size => self.reverse(first, count),
            count => self.reverse((last + 1) % size, size - count),
        }
    }

    /// Swaps two stretches that follow each other, which is a double bridge. Gives what that costs.
    fn kick(&mut self, cost: &impl Fn(usize, usize) -> f64) -> f64 {
        let size = self.order.len();
        let [mut first, mut one, mut other] =
            [size, KICK_REACH.min(size / 2 - 1), KICK_REACH.min(size / 2 - 1)]
                .map(|most| self.random.random_range(1..=most));
        // A cut that would fall on a tie moves on by one.
        let is_tie = |place: usize| {
            usize::from(cost(self.order[(place - 1) % size], self.order[place % size]) == TIED)
        };
        first += is_tie(first);
        one += is_tie(first + one);
        other += is_tie(first + one + other);
        if one + other >= size {
            return 0.0;
        }
        let first = first % size;
        let at = |step: usize| self.order[(first + step) % size];
        let [a, b, c, d, e, f] = [size - 1, 0, one - 1, one, one + other - 1, one + other].map(at);
        self.reverse(first, one + other);
        self.reverse(first, other);
        self.reverse((first + other) % size, one);
        self.restless.extend([a, b, c, d, e, f]);
        cost(a, d) + cost(e, b) + cost(c, f) - cost(a, b) - cost(c, d) - cost(e, f)
    }

    /// Makes moves about the restless points until none gains. Gives the whole gain.
    fn settle(&mut self, cost: &impl Fn(usize, usize) -> f64) -> f64 {
        let mut gained = 0.0;
        while let Some(base) = self.restless.pop() {
            for is_forward in [true, false] {
                let loose = self.next(base, is_forward);
                if let Some(gain) =
                    self.deepen(cost, base, loose, cost(base, loose), &mut Vec::new())
                {
                    gained += gain;
                    self.restless.extend([base, loose]);
                    break;
                }
            }
        }
        gained
    }

    /// Joins `loose`, which is beside `base`, to another point, and goes on from the point that this
    /// leaves loose, until closing the tour gains. `gain` is that so far, without the edge at `base`.
    fn deepen(
        &mut self,
        cost: &impl Fn(usize, usize) -> f64,
        base: usize,
        loose: usize,
        gain: f64,
        joined: &mut Vec<usize>,
    ) -> Option<f64> {
        let is_forward = self.next(base, true) == loose;
        let mut options = [(f64::MIN, 0, 0); NEIGHBOURS];
        for (option, &near) in options.iter_mut().zip(&self.neighbours[loose]) {
            let (left, freed) = (gain - cost(loose, near), self.next(near, !is_forward));
            if left > NO_GAIN
                && cost(freed, near) != TIED
                && near != base
                && freed != loose
                && !joined.contains(&near)
            {
                *option = (left + cost(freed, near), near, freed);
            }
        }
        options.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let breadth = BREADTHS.get(joined.len()).copied().unwrap_or(1);
        for (gain, near, freed) in
            options.into_iter().take(breadth).filter(|option| option.0 > f64::MIN)
        {
            let kept = self.reversals.len();
            // Turning the rest round in place of the stretch changes which way is forward.
            if self.next(base, true) == loose {
                self.flip(loose, freed)
            } else {
                self.flip(freed, loose)
            }
            joined.push(near);
            let closed = Some(gain - cost(base, freed)).filter(|&gain| gain > NO_GAIN);
            let deeper =
                || (joined.len() < DEPTH).then(|| self.deepen(cost, base, freed, gain, joined))?;
            if let Some(gain) = closed.or_else(deeper) {
                self.restless.extend([near, freed]);
                return Some(gain);
            }
            joined.pop();
            self.undo_to(kept);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use wideberth_core::Point;

    use super::*;

    /// The least cost of a tour, by Held and Karp's dynamic programme.
    fn least(count: usize, cost: &impl Fn(usize, usize) -> f64) -> f64 {
        let mut best = vec![vec![f64::MAX; count]; 1 << count];
        best[1][0] = 0.0;
        for (set, last) in (1..1 << count).flat_map(|set| (0..count).map(move |last| (set, last))) {
            for next in (0..count).filter(|next| set >> next & 1 == 0) {
                let through = best[set][last] + cost(last, next);
                best[set | 1 << next][next] = best[set | 1 << next][next].min(through);
            }
        }
        (0..count).map(|last| best[(1 << count) - 1][last] + cost(last, 0)).fold(f64::MAX, f64::min)
    }

    #[test]
    fn small_tours_are_the_shortest() {
        for seed in 0..60 {
            let (mut rng, count) =
                (Xoshiro256PlusPlus::seed_from_u64(seed), 1 + seed as usize % 12);
            let points: Vec<_> =
                (0..count).map(|_| Point::new(rng.random(), rng.random())).collect();
            let cost = |a: usize, b: usize| points[a].distance(points[b]);
            let mut tour = Tour::new(count, &cost);
            tour.improve(&cost, 100);
            let mut visited: Vec<_> = tour.edges().map(|edge| edge.0).collect();
            visited.sort_unstable();
            assert!(visited.into_iter().eq(0..count));
            assert!(
                tour.edges().map(|(a, b)| cost(a, b)).sum::<f64>() < least(count, &cost) + 1e-9,
                "seed {seed}"
            );
        }
    }
}
