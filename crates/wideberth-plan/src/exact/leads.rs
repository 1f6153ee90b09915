//! The edges that a search may yet follow. Most are never needed, so they stay unsorted, and vector
//! instructions pick out the few that come due.

use wide::f32x4;

/// An edge that may become a visit.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    /// No path by way of it costs less.
    pub estimate: f32,
    /// The visit that it leaves.
    pub parent: u32,
    /// Its place among the edges from there.
    pub edge: u32,
}

#[derive(Default)]
pub(super) struct Leads {
    /// Infinite once a lead is taken.
    estimates: Vec<f32>,
    /// The parent and edge of each.
    ways: Vec<[u32; 2]>,
}

impl Leads {
    pub fn clear(&mut self) {
        self.estimates.clear();
        self.ways.clear();
    }

    /// How many leads there have been.
    #[inline]
    pub fn count(&self) -> usize {
        self.ways.len()
    }

    #[inline]
    pub fn push(&mut self, Lead { estimate, parent, edge }: Lead) {
        self.estimates.push(estimate);
        self.ways.push([parent, edge]);
    }

    /// Adds these `edges` of `parent`.
    #[inline]
    pub fn extend(
        &mut self,
        parent: u32,
        edges: impl Iterator<Item = u32> + Clone,
        estimate: impl Fn(usize) -> f32,
    ) {
        self.estimates.extend(edges.clone().map(|edge| estimate(edge as usize)));
        self.ways.extend(edges.map(|edge| [parent, edge]));
    }

    /// The least estimate, unless all leads are taken.
    #[inline]
    pub fn least(&self) -> Option<f32> {
        let (blocks, rest) = self.estimates.as_chunks::<8>();
        let lower = |least: f32x4, block| {
            let [one, other] = halves(block);
            least.fast_min(one.fast_min(other))
        };
        let least = blocks.iter().fold(f32x4::splat(f32::INFINITY), lower).to_array();
        let least = least.iter().chain(rest).fold(f32::INFINITY, |a, &b| if b < a { b } else { a });
        least.is_finite().then_some(least)
    }

    /// Moves to `due` the leads from `first` on whose estimates are at most `horizon`.
    #[inline]
    pub fn take(&mut self, first: usize, horizon: f32, due: &mut Vec<Lead>) {
        let count = self.count();
        self.estimates.extend([f32::INFINITY; 7]);
        let horizon = f32x4::splat(horizon.min(f32::MAX));
        let blocks = self.estimates[first..].as_chunks_mut::<8>().0;
        for (block, start) in blocks.iter_mut().zip((first..).step_by(8)) {
            let [low, high] = halves(block).map(|half| half.simd_le(horizon).to_bitmask());
            let mut lanes = low | high << 4;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % 8;
                let estimate = std::mem::replace(&mut block[lane], f32::INFINITY);
                let [parent, edge] = self.ways[start + lane];
                due.push(Lead { estimate, parent, edge });
                lanes &= lanes - 1;
            }
        }
        self.estimates.truncate(count);
    }
}

#[inline]
fn halves(block: &[f32; 8]) -> [f32x4; 2] {
    std::array::from_fn(|half| block.as_chunks::<4>().0[half].into())
}
