//! The shipped policies: how often they arrive in each kind of scene, and the time of one step.

use std::time::Instant;

use wideberth_draw::{ConfidenceInterval, TextTable};
use wideberth_learn::NetworkPolicy;
use wideberth_sim::square::{Ending, Environment, SceneOptions};
use wideberth_sim::{MovingMethod, Policy};

const SCENES: u64 = 2000;

/// Not a seed that anything was chosen on.
const SEED: u64 = 1;

/// Traffic that outruns the drone, which no shipped policy was trained in.
const FAST: SceneOptions =
    SceneOptions { count: 14, speed_ratio: 1.5, acceleration: Some(5.0), ..SceneOptions::HARD };

fn main() -> wideberth_learn::Result<()> {
    let header = ["policy", "standard", "hard", "fast", "step, median µs", "99th percentile"];
    let mut table = TextTable::new(header);
    for method in [MovingMethod::Cnn, MovingMethod::TemporalCnn, MovingMethod::CnnLstm] {
        let mut policy = NetworkPolicy::open(method, None)?;
        let (mut row, mut micros) = (vec![method.to_string()], Vec::new());
        for scenes in [SceneOptions::STANDARD, SceneOptions::HARD, FAST] {
            let arrivals = (0..SCENES).filter(|&index| {
                policy.reset();
                let ending = Environment::new(scenes.evaluation(SEED, index)).fly(|state| {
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
