//! The lines that one checker has found clear of every zone. Without a margin, routes run from
//! corner to corner, so many flights share the very same legs.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::Span;
use crate::Coord;

/// So many sets seldom keep a thread waiting.
const SHARDS: usize = 16;

/// A set is emptied at this size, which bounds them all to about 20 MB.
const MOST_IN_SHARD: usize = 28_000;

/// The bits of a line's ends and spread.
type Line = [u64; 5];

#[derive(Debug, Default)]
pub(super) struct ClearLines([Mutex<HashSet<Line>>; SHARDS]);

impl ClearLines {
    /// What `find` gives for the line between two ends, unless it has given nothing for it before.
    pub fn spans(
        &self,
        [from, to]: [Coord; 2],
        spread_m: f64,
        find: impl FnOnce() -> Vec<Span>,
    ) -> Vec<Span> {
        let line = [from.x, from.y, to.x, to.y, spread_m].map(f64::to_bits);
        let shard = &self.0[FixedState::default().hash_one(line[0] ^ line[3]) as usize % SHARDS];
        let known = || shard.lock().unwrap_or_else(PoisonError::into_inner);
        if known().contains(&line) {
            return Vec::new();
        }
        let spans = find();
        if spans.is_empty() {
            let mut known = known();
            if known.len() >= MOST_IN_SHARD {
                known.clear();
            }
            known.insert(line);
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Airspace, Outline, Restriction, Space, Zone};

    #[test]
    fn only_the_very_line_that_was_clear_is_spared_a_test() {
        let mast = Outline::Circle { centre: Coord::new(5.0, 2.0), radius_m: 1.0 };
        let zones = vec![Zone::new("mast", Restriction::Prohibited, mast)];
        let (airspace, lines) =
            (Airspace::new(Space::Planar, zones).unwrap(), ClearLines::default());
        let is_tested = |[x0, y0, x1, y1, spread_m]: [f64; 5]| {
            let (from, to, mut is_tested) = (Coord::new(x0, y0), Coord::new(x1, y1), false);
            lines.spans([from, to], spread_m, || {
                is_tested = true;
                airspace.spans(from, to, spread_m, |_| true)
            });
            is_tested
        };
        let clear = [0.0, 0.0, 10.0, 0.0, 0.0];
        assert!(is_tested(clear) && !is_tested(clear));
        for (changed, meets_mast) in [false, true, false, true, true].into_iter().enumerate() {
            let mut other = clear;
            other[changed] += 4.0;
            assert!(is_tested(other));
            assert_eq!(is_tested(other), meets_mast);
        }
    }
}
