//! A ball tree collapsed to eight branches a node, which vector instructions test against a capsule
//! all at once. Its `f32` only ever rules out what is clearly too far.

use wide::f32x4;

use super::{Ball, BallTree, Capsule, Ecef};

const LANES: usize = 8;

/// How many levels of the binary tree one bundle stands for.
const LEVELS: u32 = LANES.ilog2();

/// Over thirty roundings to `f32`, as a share of the largest number in a test.
const ROUNDING: f64 = 2e-6;

#[derive(Clone, Debug, Default)]
pub(super) struct Bundles {
    /// The whole tree's ball, from whose centre all others are measured.
    root: Ball,
    /// The root comes last.
    all: Vec<Bundle>,
}

#[derive(Clone, Debug)]
struct Bundle {
    /// The x, y, z and radius of four balls, twice.
    halves: [[f32x4; 4]; 2],
    /// The place of the item or the bundle in each ball.
    places: [u32; LANES],
    /// A bit for each lane that is in use.
    used: u32,
    holds_items: bool,
}

/// A capsule, in every lane.
struct Probe {
    from: [f32x4; 3],
    along: [f32x4; 3],
    gauge: [f32x4; 3],
    reach: f32x4,
}

impl Bundles {
    pub fn new<T>(tree: &BallTree<T>) -> Self {
        let Some(root) = tree.branch(0) else { return Self::default() };
        let mut bundles = Self { root: *root.ball, all: Vec::with_capacity(tree.nodes.len()) };
        let larger_half = |&place: &usize| tree.branch(place)?.forks.map(|forks| forks[1]);
        let height = std::iter::successors(Some(0), larger_half).count() as u32 - 1;
        // The root takes the odd levels, so that the many bundles below it are full.
        bundles.add(tree, 0, (height + LEVELS - 1) % LEVELS + 1);
        bundles
    }

    /// Adds the bundle of what lies `levels` below the branch at `place`, and returns its own place.
    fn add<T>(&mut self, tree: &BallTree<T>, place: usize, levels: u32) -> u32 {
        let node = &tree.nodes[place];
        let (mut rows, mut places, mut count) = ([[0.0; LANES]; 4], [0; LANES], 0);
        let origin = self.root.centre;
        let mut fill = |ball: &Ball, place: u32| {
            let [x, y, z] = (ball.centre - origin).0;
            for (row, value) in rows.iter_mut().zip([x, y, z, ball.radius]) {
                row[count] = value as f32;
            }
            (places[count], count) = (place, count + 1);
        };
        for item in node.first..node.first + node.count {
            fill(&tree.items[item as usize].0, item);
        }
        if node.count == 0 {
            each_below(tree, place, levels, &mut |below| {
                fill(&tree.nodes[below].ball, self.add(tree, below, LEVELS));
            });
        }
        let halves = [0, 1].map(|half| rows.map(|row| row.as_chunks::<4>().0[half].into()));
        let (used, holds_items) = ((1 << count) - 1, node.count > 0);
        self.all.push(Bundle { halves, places, used, holds_items });
        self.all.len() as u32 - 1
    }

    /// Whether `test` holds for the place of an item that may meet `capsule`. They come in order.
    #[inline]
    pub fn any(&self, capsule: &Capsule, mut test: impl FnMut(usize) -> bool) -> bool {
        let Some(root) = self.all.last() else { return false };
        let from = capsule.from - self.root.centre;
        let size = |vector: Ecef| vector.0.map(f64::abs).iter().sum::<f64>();
        let largest = size(from) + size(capsule.along) + capsule.reach.abs() + self.root.radius;
        let lanes = |value: f64| f32x4::splat(value as f32);
        let probe = Probe {
            from: from.0.map(lanes),
            along: capsule.along.0.map(lanes),
            // Along so short a segment, any share will do.
            gauge: capsule.gauge.0.map(|part| lanes(part.clamp(-1e12, 1e12))),
            reach: lanes(capsule.reach + ROUNDING * (largest + 1.0)),
        };
        self.any_in(root, &probe, &mut test)
    }

    fn any_in(&self, bundle: &Bundle, probe: &Probe, test: &mut impl FnMut(usize) -> bool) -> bool {
        let missed = probe.misses(&bundle.halves[0]) | probe.misses(&bundle.halves[1]) << 4;
        let mut near = bundle.used & !missed;
        while near != 0 {
            let place = bundle.places[near.trailing_zeros() as usize % LANES] as usize;
            let is_found = match bundle.holds_items {
                true => test(place),
                false => self.any_in(&self.all[place], probe, test),
            };
            if is_found {
                return true;
            }
            near &= near - 1;
        }
        false
    }
}

impl Probe {
    /// A bit for each of four balls that does not reach into the capsule.
    #[inline(always)]
    fn misses(&self, &[x, y, z, radius]: &[f32x4; 4]) -> u32 {
        let Self { from, along, gauge, reach } = self;
        let (x, y, z) = (x - from[0], y - from[1], z - from[2]);
        let share = x * gauge[0] + y * gauge[1] + z * gauge[2];
        let share = share.fast_max(f32x4::ZERO).fast_min(f32x4::ONE);
        let (x, y, z) = (x - along[0] * share, y - along[1] * share, z - along[2] * share);
        let limit = radius + *reach;
        (x * x + y * y + z * z).simd_gt(limit * limit).to_bitmask()
    }
}

/// Calls `visit` on the branches that lie `levels` below `place`, and on any leaf above them.
fn each_below<T>(tree: &BallTree<T>, place: usize, levels: u32, visit: &mut impl FnMut(usize)) {
    match tree.branch(place).and_then(|branch| branch.forks).filter(|_| levels > 0) {
        Some(forks) => forks.into_iter().for_each(|fork| each_below(tree, fork, levels - 1, visit)),
        None => visit(place),
    }
}
