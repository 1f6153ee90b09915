//! The lines that one checker has found clear of every zone. Without a margin, routes run from
//! corner to corner, so many flights share the very same legs.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::Span;
use crate::envelope::Sweep;

/// So many sets seldom keep a thread waiting.
const SHARDS: usize = 16;

/// A set is emptied at this size, which bounds them all to about 20 MB.
const MOST_IN_SHARD: usize = 28_000;

/// The bits of a sweep's ends and spread.
type Line = [u64; 5];

#[derive(Debug, Default)]
pub(super) struct ClearLines([Mutex<HashSet<Line>>; SHARDS]);

impl ClearLines {
    /// What `find` gives for `sweep`, unless it has given nothing for the same line before.
    pub fn spans(&self, sweep: &Sweep, find: impl FnOnce() -> Vec<Span>) -> Vec<Span> {
        let Sweep { from, to, spread_m, .. } = *sweep;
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
    use crate::{Airspace, Coord, Outline, Restriction, Space, Zone};

    #[test]
    fn only_the_very_line_that_was_clear_is_spared_a_test() {
        let mast = Outline::Circle { centre: Coord::new(5.0, 2.0), radius_m: 1.0 };
        let zones = vec![Zone::new("mast", Restriction::Prohibited, mast)];
        let (airspace, lines) =
            (Airspace::new(Space::Planar, zones).unwrap(), ClearLines::default());
        let line = |[x0, y0, x1, y1, spread_m]: [f64; 5]| Sweep {
            spread_m,
            ..Sweep::line(Coord::new(x0, y0), Coord::new(x1, y1), [0.0; 2])
        };
        let spans =
            |it: Sweep| lines.spans(&it, || airspace.spans(it.from, it.to, it.spread_m, |_| true));
        let clear = [0.0, 0.0, 10.0, 0.0, 0.0];
        assert!(spans(line(clear)).is_empty());
        assert!(lines.spans(&line(clear), || panic!("it is tested again")).is_empty());
        for changed in 0..5 {
            let (mut other, mut is_tested) = (clear, false);
            other[changed] += 4.0;
            lines.spans(&line(other), || {
                is_tested = true;
                airspace.spans(line(other).from, line(other).to, other[4], |_| true)
            });
            assert!(is_tested);
            assert_eq!(spans(line(other)).is_empty(), [0, 2].contains(&changed));
        }
    }
}
