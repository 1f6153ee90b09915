//! A mission being changed, whose steps remember where they came from.

use std::collections::{BTreeMap, BTreeSet};

use wideberth_core::{Action, Fix, FlightPlan, Step, Target};
use wideberth_formats::mission::Document;

use super::Change;

pub enum Edit {
    Drop,
    Move(Fix),
    InsertBefore(Vec<Fix>),
}

pub struct EditedPlan(pub FlightPlan);

impl EditedPlan {
    pub fn action(&self, number: usize) -> &Action {
        &self.0.steps[number - 1].action
    }

    /// The numbers of the steps that jumps lead to.
    pub fn jump_targets(&self) -> BTreeSet<usize> {
        let target = |step: &Step| {
            if let Action::Jump { to, .. } = step.action { Some(to + 1) } else { None }
        };
        self.0.steps.iter().filter_map(target).collect()
    }

    /// Makes `edits` at the steps with those numbers, or after the last. Each jump keeps its
    /// target, or if that is dropped leads to the next step.
    pub fn apply(&mut self, mut edits: BTreeMap<usize, Edit>) {
        let old = std::mem::take(&mut self.0.steps).into_iter().map(Some).chain([None]);
        let (steps, mut new_index) = (&mut self.0.steps, Vec::new());
        for (number, mut step) in (1..).zip(old) {
            let edit = edits.remove(&number);
            if let Some(Edit::InsertBefore(fixes)) = &edit {
                steps.extend(fixes.iter().map(|&fix| Step::from(Action::go_to(fix))));
            }
            new_index.push(steps.len());
            if let (Some(Edit::Move(fix)), Some(Action::GoTo(waypoint))) =
                (&edit, step.as_mut().map(|it| &mut it.action))
            {
                waypoint.to = (*fix).into();
            }
            steps.extend(step.filter(|_| !matches!(edit, Some(Edit::Drop))));
        }
        for step in steps {
            if let Action::Jump { to, .. } = &mut step.action {
                *to = new_index[*to];
            }
        }
    }

    /// The patterns of `document` that have gained, lost or moved an item.
    pub fn unfolded(&self, document: &Document) -> Vec<Change> {
        let unfolded = |index| {
            let (pattern, range) = document.pattern_at(index).filter(|it| it.1.start == index)?;
            fn place(step: &Step) -> (Option<usize>, Option<Target>) {
                (step.origin, step.action.target())
            }
            let own =
                self.0.steps.iter().skip_while(|step| step.origin != Some(index)).take(range.len());
            let is_whole = own.map(place).eq(document.plan().steps[range].iter().map(place));
            (!is_whole).then(|| Change::Unfolded { item: index + 1, pattern: pattern.into() })
        };
        (0..document.plan().steps.len()).filter_map(unfolded).collect()
    }
}
