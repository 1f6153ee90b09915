//! Sparse linear assignment by shortest augmenting paths (Jonker and Volgenant 1987).

/// A row and a column that may be matched. Leaving a row unmatched costs 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairing {
    pub row: usize,
    pub column: usize,
    pub cost: f64,
}

/// The column of each row in the matching of least total cost. The work for a row grows with the
/// rows that compete with it, not with the whole problem.
pub(super) fn cheapest(rows: usize, pairings: &[Pairing]) -> Vec<Option<usize>> {
    let real = pairings.iter().map(|pairing| pairing.column + 1).max().unwrap_or(0);
    // Each row has a spare column of its own, which stands for no match.
    let mut edges: Vec<_> = (0..rows).map(|row| vec![(real + row, 0.0)]).collect();
    for pairing in pairings {
        edges[pairing.row].push((pairing.column, pairing.cost));
    }
    let mut price = vec![0.0; real + rows];
    let mut holder: Vec<Option<(usize, f64)>> = vec![None; real + rows];
    let mut column_of = vec![usize::MAX; rows];
    let mut distance = vec![f64::INFINITY; real + rows];
    let mut reached_by = vec![(0, 0.0); real + rows];
    let mut is_closed = vec![false; real + rows];
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    for start in 0..rows {
        let (mut row, mut base) = (start, 0.0);
        let mut free = loop {
            for &(column, cost) in &edges[row] {
                let through = base + cost - price[column];
                if !is_closed[column] && through < distance[column] {
                    if distance[column] == f64::INFINITY {
                        open.push(column);
                    }
                    (distance[column], reached_by[column]) = (through, (row, cost));
                }
            }
            let nearest = (0..open.len())
                .min_by(|&a, &b| distance[open[a]].total_cmp(&distance[open[b]]))
                .expect("the starting row's spare column is open until it is chosen");
            let column = open.swap_remove(nearest);
            is_closed[column] = true;
            closed.push(column);
            let Some((next, cost)) = holder[column] else { break column };
            (row, base) = (next, distance[column] - (cost - price[column]));
        };
        for &column in &closed {
            price[column] += distance[column] - distance[free];
        }
        for column in open.drain(..).chain(closed.drain(..)) {
            (distance[column], is_closed[column]) = (f64::INFINITY, false);
        }
        while free != usize::MAX {
            holder[free] = Some(reached_by[free]);
            free = std::mem::replace(&mut column_of[reached_by[free].0], free);
        }
    }
    column_of.into_iter().map(|column| (column < real).then_some(column)).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn brute_force(pairings: &[Pairing], rows_left: usize, taken: u32) -> f64 {
        let Some(row) = rows_left.checked_sub(1) else { return 0.0 };
        pairings
            .iter()
            .filter(|pairing| pairing.row == row && taken & (1 << pairing.column) == 0)
            .map(|pairing| pairing.cost + brute_force(pairings, row, taken | 1 << pairing.column))
            .fold(brute_force(pairings, row, taken), f64::min)
    }

    #[test]
    fn matches_brute_force() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let (rows, columns) = (random.random_range(0..7), random.random_range(0..7));
            let mut pairings = Vec::new();
            for (row, column) in (0..rows * columns).map(|cell| (cell / columns, cell % columns)) {
                if random.random_bool(0.6) {
                    pairings.push(Pairing { row, column, cost: random.random_range(-9.0..1.0) });
                }
            }
            let matched = cheapest(rows, &pairings);
            let chosen: Vec<_> =
                pairings.iter().filter(|p| matched[p.row] == Some(p.column)).collect();
            let used = chosen.iter().fold(0_u32, |used, pairing| used | 1 << pairing.column);
            assert_eq!(used.count_ones() as usize, matched.iter().flatten().count());
            let total: f64 = chosen.iter().map(|pairing| pairing.cost).sum();
            assert!((total - brute_force(&pairings, rows, 0)).abs() < 1e-9);
        }
    }
}
