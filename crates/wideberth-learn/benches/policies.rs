//! The shipped policies: how often they arrive as traffic thickens, and the time of one step.

use std::time::Instant;

use wideberth_draw::{ConfidenceInterval, TextTable};
use wideberth_learn::NetworkPolicy;
use wideberth_sim::square::{CircleScene, Ending, Environment};
use wideberth_sim::{Circle, MovingMethod, Policy};

const SCENES: u64 = 3000;

/// An evaluation scene with the moving circles of `extra` others added, half as fast again.
fn crowded(index: u64, extra: u64) -> CircleScene {
    let mut scene = CircleScene::evaluation(0, index);
    let others = (1..=extra).flat_map(|seed| CircleScene::evaluation(seed, index).circles);
    let start = scene.start;
    let joining = others.filter(|one| one.velocity.length() > 0.0 && one.at.distance(start) > 0.2);
    scene.circles.extend(joining.map(|one| Circle { velocity: one.velocity * 1.5, ..one }));
    scene
}

fn main() -> wideberth_learn::Result<()> {
    let header =
        ["policy", "standard", "traffic x 2", "traffic x 3", "step, median µs", "99th percentile"];
    let mut table = TextTable::new(header);
    for method in [MovingMethod::Cnn, MovingMethod::CnnLstm] {
        let mut policy = NetworkPolicy::open(method, None)?;
        let (mut row, mut micros) = (vec![method.to_string()], Vec::new());
        for extra in 0..3 {
            let arrivals = (0..SCENES).filter(|&index| {
                policy.reset();
                let ending = Environment::new(crowded(index, extra)).fly(|state| {
                    let (observation, began) = (state.observe(), Instant::now());
                    let action = policy.act(&observation);
                    micros.push(began.elapsed().as_secs_f64() * 1e6);
                    action
                });
                ending == Ending::Arrived
            });
            row.push(ConfidenceInterval::wilson(arrivals.count(), SCENES as usize).percent());
        }
        micros.sort_by(f64::total_cmp);
        row.extend([50, 99].map(|percent| format!("{:.1}", micros[micros.len() * percent / 100])));
        table.row(row);
    }
    println!("{}", table.markdown());
    Ok(())
}
