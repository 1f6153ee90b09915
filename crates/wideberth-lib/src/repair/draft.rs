//! A mission being changed, whose steps remember where they came from.

use std::collections::BTreeMap;

use wideberth_core::{Action, Envelope, Fix, FlightPlan, Step};
use wideberth_formats::mission::Document;

use super::Change;

pub enum Edit {
    Drop,
    InsertBefore(Vec<Fix>),
}

pub struct EditedPlan(pub FlightPlan);

impl EditedPlan {
    pub fn action(&self, number: usize) -> &Action {
        &self.0.steps[number - 1].action
    }

    /// The file's number for step `number`, or for the next that is not new, or else for its last.
    pub fn original(&self, number: usize) -> usize {
        let next = self.0.steps[number - 1..].iter().find_map(|step| step.origin);
        next.map_or_else(|| self.original_before(number), |index| index + 1)
    }

    /// The file's number for step `number`, or for the last before it that is not new.
    pub fn original_before(&self, number: usize) -> usize {
        self.0.steps[..number]
            .iter()
            .rev()
            .find_map(|step| step.origin)
            .map_or(0, |index| index + 1)
    }

    /// Gives the legs of this plan's `envelope` the file's numbers.
    pub fn renumber(&self, envelope: &mut Envelope) {
        for leg in &mut envelope.legs {
            (leg.from_step, leg.to_step) =
                (self.original_before(leg.from_step), self.original(leg.to_step));
            leg.jump = leg.jump.map(|number| self.original(number));
        }
        for step in envelope.unfollowed.iter_mut().filter(|step| step.item > 0) {
            step.item = self.original(step.item);
        }
    }

    pub fn is_jumped_to(&self, number: usize) -> bool {
        self.0
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Jump { to, .. } if to + 1 == number))
    }

    /// Makes `edits` at the steps with those numbers, or after the last. Each jump keeps its
    /// target, or if that is dropped leads to the next step.
    pub fn apply(&mut self, mut edits: BTreeMap<usize, Edit>) {
        let old = std::mem::take(&mut self.0.steps).into_iter().map(Some).chain([None]);
        let (steps, mut new_index) = (&mut self.0.steps, Vec::new());
        for (number, step) in (1..).zip(old) {
            let edit = edits.remove(&number);
            if let Some(Edit::InsertBefore(fixes)) = &edit {
                steps.extend(fixes.iter().map(|&fix| Step::from(Action::go_to(fix))));
            }
            new_index.push(steps.len());
            steps.extend(step.filter(|_| !matches!(edit, Some(Edit::Drop))));
        }
        for step in steps {
            if let Action::Jump { to, .. } = &mut step.action {
                *to = new_index[*to];
            }
        }
    }

    /// The patterns of `document` that have gained or lost an item.
    pub fn unfolded(&self, document: &Document) -> Vec<Change> {
        let unfolded = |index| {
            let (pattern, range) = document.pattern_at(index).filter(|it| it.1.start == index)?;
            let origins = self.0.steps.iter().map(|step| step.origin);
            let is_whole = origins
                .skip_while(|&origin| origin != Some(index))
                .take(range.len())
                .eq(range.map(Some));
            (!is_whole).then(|| Change::Unfolded { item: index + 1, pattern: pattern.into() })
        };
        (0..document.plan().steps.len()).filter_map(unfolded).collect()
    }
}
