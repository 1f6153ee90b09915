//! The settings with which a grid method ran, for reports.

use std::fmt;

use serde::Serialize;
use wideberth_draw::{number, percent};

use crate::Hyperparameters;
use crate::learner::MAX_EPISODES;
use crate::walk::PAPER_STRAY;

/// All that decides what a method does on a map.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MethodSettings {
    /// A method with a table.
    Table(Hyperparameters),
    /// The random walk.
    Walk {
        /// How many walks it makes before it is tested.
        walks: u64,
        /// Whether it shuns moves that ended a walk, varies its steering, and cuts out loops.
        is_careful: bool,
    },
    /// `dqn-local` or `replanning`.
    Propagation {
        /// How many cells it sees in each direction, at least.
        sight: usize,
        /// Whether the costs of cells come from a network.
        is_learned: bool,
    },
    /// `dqn-rays`.
    Rays,
}

impl fmt::Display for MethodSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Table(parameters) => parameters.fmt(out),
            Self::Walk { walks, is_careful: true } => {
                write!(out, "{} walks; shuns moves that ended one", count(walks))
            }
            Self::Walk { walks, is_careful: false } => {
                let stray = percent(PAPER_STRAY.into());
                write!(out, "{} walks; takes {stray} of the moves away from the goal", count(walks))
            }
            Self::Propagation { sight, is_learned } => {
                let costs = if is_learned { "from a network" } else { "set by hand" };
                write!(out, "value propagation, costs {costs}; sees {sight} cells, and remembers")
            }
            Self::Rays => out.write_str("a plain network; sees along rays, and its own trail"),
        }
    }
}

impl fmt::Display for Hyperparameters {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alpha, gamma, epsilon, first_values, rewards, .. } = self;
        let mut parts = vec![format!("α {alpha}, γ {gamma}, ε {epsilon}")];
        if *epsilon > 0.0 {
            parts[0] += &format!(" to 0 over {} episodes", count(self.exploring_episodes));
        }
        parts.push(format!("first values: {first_values}"));
        parts.push(format!(
            "goal {}, zone {}, step {}",
            rewards.goal, rewards.keep_out, rewards.travel
        ));
        if self.episodes < MAX_EPISODES {
            parts.push(format!("at most {} episodes", count(self.episodes)));
        }
        let traits = [
            (self.on_policy, "on-policy"),
            (self.random_ties, "ties at random"),
            (self.sweeps, "sweeps a model"),
        ];
        parts.extend(traits.into_iter().filter(|it| it.0).map(|it| it.1.into()));
        out.write_str(&parts.join("; "))
    }
}

fn count(things: u64) -> String {
    number(things as f64, 0)
}
