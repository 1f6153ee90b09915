//! Batches where most of the graph is dead ends, and ways are far longer than straight lines.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::random::{Rng, assert_batch_matches, clear_stop, for_seeds};
use super::*;

const POSTS: usize = 9;
const SIZE_M: f64 = 4.0 * (POSTS - 1) as f64;

/// Walls that form a tree on a lattice whose posts are moved by up to `jitter_m`.
fn maze(rng: &mut Rng, jitter_m: f64) -> Vec<Outline> {
    let mut place = |step: usize| 4.0 * step as f64 + rng.random_range(-jitter_m..=jitter_m);
    let posts: Vec<Point> =
        (0..POSTS * POSTS).map(|it| Point::new(place(it % POSTS), place(it / POSTS))).collect();
    let (mut joined, mut walls) = (vec![0], Vec::new());
    while joined.len() < posts.len() {
        let (from, to) = (*joined.choose(rng).unwrap(), rng.random_range(0..posts.len()));
        if posts[from].distance(posts[to]) < 4.7 && !joined.contains(&to) {
            joined.push(to);
            let along = (posts[to] - posts[from]).unit() * 0.25;
            let (a, b, side) = (posts[from] - along, posts[to] + along, along.left());
            walls.push(polygon(&[a - side, b - side, b + side, a + side].map(|at| (at.x, at.y))));
        }
    }
    walls
}

#[test]
fn a_batch_in_a_maze_gives_what_single_plans_give() {
    for_seeds(12, |rng, seed| {
        let mut walls = maze(rng, [0.0, 0.25][seed as usize % 2]);
        if seed % 6 == 5 {
            walls.push(circle(14.0, 18.0, 0.8));
        }
        // A fence through the outer posts leaves no way round, so that every edge is a dead end.
        let fence = (seed % 3 == 1).then(|| rectangle(-1.0, 0.0, SIZE_M + 1.0, SIZE_M + 1.0));
        let airspace = airspace(Space::Planar, walls, fence);
        let obstacles = Obstacles::all(&airspace, if seed % 12 < 6 { 0.0 } else { 0.3 });
        let mut stop = |row| clear_stop(rng, &obstacles, SIZE_M, row < 60);
        let queries: Vec<_> = (0..150).map(|row| (stop(row), stop(row))).collect();
        let slack = if seed % 12 < 5 { 1e-9 } else { 1e-3 };
        assert_batch_matches(&obstacles, &queries, slack, seed);
    });
}
