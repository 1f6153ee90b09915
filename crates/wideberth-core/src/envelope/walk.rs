//! Abstract interpretation of a plan's steps (Cousot and Cousot): jumps are run with their
//! counters, while the ways in which autopilots differ are carried side by side and merged.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::aircraft::Branch;
use super::flyer::{Flyer, Halt};
use crate::Action;
use crate::terrain::TerrainError;

/// After this many steps, a loop that has not ended yet is taken to have no end.
const MOST_COUNTED_STEPS: usize = 200_000;
/// After this many, the plan cannot be followed.
const MOST_STEPS: usize = 600_000;
/// The most ways that are carried side by side. Usually they merge at the next waypoint.
const MOST_BRANCHES: usize = 256;

/// Flies every way through the plan. What cannot be followed goes into `unfollowed`, by number.
pub fn walk(
    flyer: &mut Flyer,
    unfollowed: &mut BTreeMap<usize, String>,
) -> Result<(), TerrainError> {
    let steps = &flyer.plan.steps;
    let jumps = steps.iter().filter(|step| matches!(step.action, Action::Jump { .. })).count();
    if jumps > 0 {
        flyer.recorder.expect_repeats();
    }
    let start = flyer.start();
    let mut walk = Walk { flyer, unfollowed, steps_run: 0, jumps: BTreeMap::new() };
    walk.run(0, vec![start], Counters::Kept)?;
    if jumps > 1 {
        walk.run(0, vec![Branch { is_expected: false, ..start }], Counters::Reset)?;
    }
    let mut joined = HashSet::new();
    while walk.steps_run <= MOST_STEPS {
        if let Some((entry, branch)) = walk.flyer.diversions.pop() {
            // The returns that one diversion leads to may divert again, but only so often.
            if joined.insert((entry, branch.aircraft.step, branch.clock.is_open)) {
                walk.run(entry, vec![branch], Counters::Kept)?;
            }
        } else if let Some((index, branches)) = walk.way_not_taken() {
            walk.run(index, branches, Counters::Kept)?;
        } else {
            return Ok(());
        }
    }
    walk.unfollowed.insert(0, "the mission has too many jumps to follow".into());
    Ok(())
}

/// What becomes of a jump's counter once it is used up. Autopilots differ.
#[derive(Clone, Copy, PartialEq)]
enum Counters {
    Kept,
    Reset,
}

/// What has happened at one jump.
struct JumpHistory {
    /// How the aircraft first came to it.
    branches: Vec<Branch>,
    target: usize,
    was_taken: bool,
    was_passed: bool,
}

struct Walk<'a, 'b> {
    flyer: &'a mut Flyer<'b>,
    unfollowed: &'a mut BTreeMap<usize, String>,
    steps_run: usize,
    /// By the index of the step.
    jumps: BTreeMap<usize, JumpHistory>,
}

impl Walk<'_, '_> {
    /// Flies `branches` from the step at `index` to the plan's end, or round an endless loop.
    fn run(
        &mut self,
        mut index: usize,
        mut branches: Vec<Branch>,
        counters: Counters,
    ) -> Result<(), TerrainError> {
        let mut counts: BTreeMap<usize, u32> = BTreeMap::new();
        let mut visits: HashMap<(usize, BTreeMap<usize, u32>), u32> = HashMap::new();
        while let Some(step) = self.flyer.plan.steps.get(index) {
            self.steps_run += branches.len();
            if self.steps_run > MOST_STEPS || branches.len() > MOST_BRANCHES {
                self.steps_run = MOST_STEPS + 1;
                return Ok(());
            }
            let Action::Jump { to, repeats } = step.action else {
                self.fly(index, &mut branches)?;
                index += 1;
                continue;
            };
            let is_counted = self.steps_run <= MOST_COUNTED_STEPS || to > index;
            let is_taken = repeats.is_none_or(|most| counts.get(&index).unwrap_or(&0) < &most);
            self.note_jump(index, to, is_taken, &branches);
            if !is_taken {
                if counters == Counters::Reset {
                    counts.remove(&index);
                }
                index += 1;
                continue;
            }
            if repeats.is_some() && is_counted {
                *counts.entry(index).or_default() += 1;
            } else {
                // To be here again with the same counters is to loop for ever. One more round
                // tells every leg of the loop.
                self.steps_run += counts.len() / 16;
                let visits = visits.entry((index, counts.clone())).or_default();
                *visits += 1;
                match visits {
                    1 => {}
                    2 => branches.iter_mut().for_each(|branch| self.flyer.never_ends(branch)),
                    _ => return Ok(()),
                }
            }
            branches.iter_mut().for_each(|branch| mark_jump(branch, index));
            index = to;
        }
        branches.into_iter().try_for_each(|branch| self.flyer.end(branch))
    }

    /// Carries out the step at `index` on every branch.
    fn fly(&mut self, index: usize, branches: &mut Vec<Branch>) -> Result<(), TerrainError> {
        for branch in branches.iter_mut() {
            match self.flyer.step(index, branch) {
                Ok(()) => {}
                Err(Halt::Terrain(error)) => return Err(error),
                Err(Halt::Unfollowed(reason)) => drop(self.unfollowed.insert(index + 1, reason)),
            }
        }
        branches.append(&mut self.flyer.forks);
        for later in (1..branches.len()).rev() {
            let Branch { aircraft, clock, .. } = branches[later];
            if let Some(same) = branches[..later].iter_mut().find(|it| it.aircraft == aircraft) {
                same.clock.include(clock);
                branches.remove(later);
            }
        }
        Ok(())
    }

    fn note_jump(&mut self, index: usize, target: usize, is_taken: bool, branches: &[Branch]) {
        let history = self.jumps.entry(index).or_insert_with(|| JumpHistory {
            branches: branches.to_vec(),
            target,
            was_taken: false,
            was_passed: false,
        });
        history.was_taken |= is_taken;
        history.was_passed |= !is_taken;
    }

    /// A way out of a jump that no run has taken, and that a pilot may still choose: the step
    /// that it leads to, and how the aircraft comes there.
    fn way_not_taken(&mut self) -> Option<(usize, Vec<Branch>)> {
        self.steps_run += self.jumps.len() / 64;
        let (&index, history) =
            self.jumps.iter_mut().find(|(_, it)| it.was_taken != it.was_passed)?;
        let (leaves_loop, jumps) =
            (history.was_taken && history.target <= index, history.was_passed);
        (history.was_taken, history.was_passed) = (true, true);
        let mut branches = std::mem::take(&mut history.branches);
        for branch in &mut branches {
            branch.is_expected = false;
            branch.clock.is_open |= leaves_loop;
            if jumps {
                mark_jump(branch, index);
            }
        }
        Some((if jumps { history.target } else { index + 1 }, branches))
    }
}

fn mark_jump(branch: &mut Branch, index: usize) {
    branch.aircraft.jump.get_or_insert(index + 1);
}
