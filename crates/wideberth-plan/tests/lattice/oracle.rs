//! The brute force: A* for the earliest arrival on a dense lattice of positions and altitudes, which
//! shares no code with the planner. Its moves are tested at samples, which can only favour it.

use wideberth_core::{MinQueue, Point};

use crate::world::{LENGTH_M, World};

const CELL_M: f64 = 20.0;
/// Altitudes are whole multiples of this, in metres.
const LEVEL_M: f64 = 1.0;
const LEVELS: usize = 92;
/// The cells from the start to the lattice's west edge, and to its north and south edges.
const BEHIND: i32 = 20;
const ASIDE: i32 = 60;
const COLUMNS: i32 = (LENGTH_M / CELL_M) as i32 + 2 * BEHIND + 1;
const ROWS: i32 = 2 * ASIDE + 1;
const SAMPLE_M: f64 = 7.0;
const HEIGHT_M: f64 = 60.0;

/// A point on a move.
struct Sample {
    share: f64,
    ground_m: f64,
    /// The zones whose margin it is in.
    slabs: Vec<usize>,
}

fn point([column, row]: [i32; 2]) -> Point {
    Point::new(f64::from(column - BEHIND), f64::from(row - ASIDE)) * CELL_M
}

fn samples(world: &World, from: Point, to: Point) -> Vec<Sample> {
    let count = (from.distance(to) / SAMPLE_M).ceil().max(1.0);
    let sample = |step: u32| {
        let share = f64::from(step) / count;
        let at = from.lerp(to, share);
        let is_near = |&slab: &usize| world.slabs[slab].distance_m(at) < world.rules.margin_m;
        Sample {
            share,
            ground_m: world.hills.at(at),
            slabs: (0..world.slabs.len()).filter(is_near).collect(),
        }
    };
    (0..=count as u32).map(sample).collect()
}

/// The earliest from `ready_s` on at which a move of `flown_s` between two altitudes can begin, if the
/// aircraft can hover until then.
fn leaving_s(
    world: &World,
    samples: &[Sample],
    [from_m, to_m]: [f64; 2],
    ready_s: f64,
    flown_s: f64,
) -> Option<f64> {
    let (rules, (least_m, most_m)) = (&world.rules, world.rules.band_m?);
    let mut leaving_s = ready_s;
    for _ in 0..world.slabs.len() {
        let tried_s = leaving_s;
        for sample in samples {
            let amsl_m = from_m + (to_m - from_m) * sample.share;
            if !(least_m..=most_m).contains(&(amsl_m - sample.ground_m)) {
                return None;
            }
            let slabs = sample.slabs.iter().map(|&slab| &world.slabs[slab]);
            for slab in slabs.filter(|slab| world.is_within(slab, amsl_m, sample.ground_m)) {
                let ([start_s, end_s], there_s) =
                    (slab.active_s?, leaving_s + flown_s * sample.share);
                let (early_s, late_s) =
                    rules.with_slack((if sample.share > 0.0 { there_s } else { ready_s }, there_s));
                if early_s <= end_s && late_s >= start_s {
                    (sample.share > 0.0 && end_s < 1_000.0).then_some(())?;
                    leaving_s += (end_s - early_s) / 0.9 + 1e-3;
                }
            }
        }
        if leaving_s == tried_s {
            return Some(leaving_s);
        }
    }
    None
}

/// The least seconds from the top of the take-off to over the goal, both at the cruise height.
pub fn least_duration_s(world: &World) -> Option<f64> {
    let (vehicle, goal) = (world.rules.vehicle, [COLUMNS - 1 - BEHIND, ASIDE]);
    let coprime =
        |[x, y]: &[i32; 2]| ![2, 3].iter().any(|factor| x % factor == 0 && y % factor == 0);
    let steps: Vec<_> = (-3..=3)
        .flat_map(|x| (-3..=3).map(move |y| [x, y]))
        .filter(coprime)
        .chain([[0, 0]])
        .collect();
    let cell = |index: usize| [index as i32 / ROWS, index as i32 % ROWS];
    let cells = (COLUMNS * ROWS) as usize;
    // The altitude of each cell's lowest level.
    let bases_m: Vec<f64> = (0..cells)
        .map(|index| ((world.hills.at(point(cell(index))) + 30.0) / LEVEL_M).floor() * LEVEL_M)
        .collect();
    let cruise_level = ((HEIGHT_M - 30.0) / LEVEL_M) as usize;
    let state =
        |[column, row]: [i32; 2], level: usize| (column * ROWS + row) as usize * LEVELS + level;
    let is_pad_clear = |at| samples(world, point(at), point(at))[0].slabs.is_empty();
    assert!(is_pad_clear([BEHIND, ASIDE]) && is_pad_clear(goal));

    let mut moves: Vec<Vec<Vec<Sample>>> = (0..cells).map(|_| Vec::new()).collect();
    let (mut times_s, mut queue) = (vec![f64::MAX; cells * LEVELS], MinQueue::default());
    let take_off_s = HEIGHT_M / vehicle.climb_mps;
    let left_s = |at| point(at).distance(point(goal)) / vehicle.speed_mps;
    times_s[state([BEHIND, ASIDE], cruise_level)] = take_off_s;
    queue.push(f64::MAX, state([BEHIND, ASIDE], cruise_level));
    while let Some((estimate_s, here)) = queue.pop() {
        let (index, ready_s) = (here / LEVELS, times_s[here]);
        let (at, from_m) = (cell(index), bases_m[index] + (here % LEVELS) as f64 * LEVEL_M);
        if here == state(goal, cruise_level) {
            return Some(ready_s - take_off_s);
        } else if estimate_s < f64::MAX && estimate_s > ready_s + left_s(at) + 1e-9 {
            continue;
        }
        let target = |[x, y]: [i32; 2]| [at[0] + x, at[1] + y];
        if moves[index].is_empty() {
            moves[index] =
                steps.iter().map(|&step| samples(world, point(at), point(target(step)))).collect();
        }
        for (&step, samples) in steps.iter().zip(&moves[index]) {
            let to = target(step);
            if !(0..COLUMNS).contains(&to[0]) || !(0..ROWS).contains(&to[1]) {
                continue;
            }
            let cruise_s = point(at).distance(point(to)) / vehicle.speed_mps;
            let [up, down] = [vehicle.climb_mps, vehicle.descent_mps]
                .map(|mps| (mps * cruise_s / LEVEL_M).floor());
            // Level, as steeply as it can at full speed, and one level more steeply by slowing down.
            for rise_m in [0.0, up, up + 1.0, -down, -down - 1.0].map(|levels| levels * LEVEL_M) {
                let level = ((from_m + rise_m - bases_m[state(to, 0) / LEVELS]) / LEVEL_M).round();
                let flown_s = cruise_s.max(vehicle.climb_time_s(rise_m));
                if !(0.0..LEVELS as f64).contains(&level)
                    || ready_s + flown_s >= times_s[state(to, level as usize)] - 1e-9
                {
                    continue;
                }
                let next = state(to, level as usize);
                let leaving_s =
                    leaving_s(world, samples, [from_m, from_m + rise_m], ready_s, flown_s);
                if let Some(time_s) =
                    leaving_s.map(|it| it + flown_s).filter(|&it| it < times_s[next] - 1e-9)
                {
                    times_s[next] = time_s;
                    queue.push(time_s + left_s(to), next);
                }
            }
        }
    }
    None
}
