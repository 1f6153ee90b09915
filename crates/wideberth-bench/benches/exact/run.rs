//! Whole runs of either program, by processor time.

use std::path::Path;
use std::process::Command;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use super::worlds::{Query, World};
use crate::{PEER, Result};

#[derive(Clone, Copy)]
pub enum Program {
    Wideberth,
    Polyanya,
}

/// One process, from start to exit.
pub struct Run {
    pub millis: f64,
    /// The time that it gives for each query's search.
    pub micros: Vec<f64>,
    pub lengths: Vec<Option<f64>>,
}

impl Run {
    pub fn of(program: Program, world: &World, queries: &[Query]) -> Result<Self> {
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let name = world.file.file_stem().unwrap_or_default().display();
        let table = scratch.join(format!("{name}_{}.csv", queries.len()));
        let row =
            |[from, to]: &Query| format!("{:.3},{:.3},{:.3},{:.3}\n", from.x, from.y, to.x, to.y);
        let rows: String = queries.iter().map(row).collect();
        std::fs::write(&table, format!("from_x,from_y,to_x,to_y\n{rows}"))?;
        let margin = world.margin_m.to_string();
        let mut command;
        match program {
            Program::Wideberth => {
                command = Command::new(scratch.join("../release/wideberth"));
                command.args(["batch", "--planar", "--threads", "1", "--margin", &margin]);
                command.arg(table).arg("--zones").arg(&world.file);
            }
            Program::Polyanya => {
                command = Command::new(std::env::current_exe()?);
                command.arg(PEER).arg(table).arg(&world.file).arg(margin);
            }
        }
        let before = children_millis()?;
        let output = command.output()?;
        let millis = children_millis()? - before;
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr)?.into());
        }
        let text = String::from_utf8(output.stdout)?;
        let column =
            |index| text.lines().skip(1).map(move |row| row.split(',').nth(index)?.parse().ok());
        Ok(Self { millis, micros: column(3).flatten().collect(), lengths: column(2).collect() })
    }

    /// The best run of each program. They take turns, `rounds` times or for about two seconds.
    pub fn pair(world: &World, queries: &[Query], rounds: usize) -> Result<[Self; 2]> {
        let round = || -> Result<_> {
            let ours = Self::of(Program::Wideberth, world, queries)?;
            Ok([ours, Self::of(Program::Polyanya, world, queries)?])
        };
        let mut best = round()?;
        let affordable = 2_000.0 / (best[0].millis + best[1].millis);
        for _ in 1..rounds.min(affordable as usize) {
            for (best, next) in best.iter_mut().zip(round()?) {
                if next.millis < best.millis {
                    *best = next;
                }
            }
        }
        Ok(best)
    }

    pub fn median_micros(&self) -> f64 {
        let mut micros = self.micros.clone();
        micros.sort_by(f64::total_cmp);
        micros[micros.len() / 2]
    }
}

/// The user and system time of all the processes that this one has waited for.
fn children_millis() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3)
}
