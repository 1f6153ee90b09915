//! A mission being changed, which remembers where its items came from.

use std::collections::BTreeMap;

use wideberth_core::mission::{Item, Mission, command};
use wideberth_formats::mission::Document;

use super::Change;

pub enum Edit {
    Drop,
    InsertBefore(Vec<Item>),
}

pub struct Draft {
    pub mission: Mission,
    /// Each item's index in the file, unless it is new.
    pub origins: Vec<Option<usize>>,
}

impl Draft {
    pub fn new(mission: &Mission) -> Self {
        Self { mission: mission.clone(), origins: (0..mission.items.len()).map(Some).collect() }
    }

    pub fn item(&self, number: usize) -> &Item {
        &self.mission.items[number - 1]
    }

    /// The file's number for item `number`, or for the next that is not new.
    pub fn original(&self, number: usize) -> usize {
        self.origins[number - 1..].iter().flatten().next().map_or(0, |index| index + 1)
    }

    /// The file's number for item `number`, or for the last before it that is not new.
    pub fn original_before(&self, number: usize) -> usize {
        self.origins[..number].iter().flatten().next_back().map_or(0, |index| index + 1)
    }

    pub fn is_jumped_to(&self, number: usize) -> bool {
        let leads_there =
            |item: &Item| item.command == command::JUMP && item.params[0] == number as f64;
        self.item(number).command == command::TAG || self.mission.items.iter().any(leads_there)
    }

    /// Makes `edits` at the items with those numbers. Each jump keeps its target, or if that is
    /// dropped leads to the next item.
    pub fn apply(&mut self, mut edits: BTreeMap<usize, Edit>) {
        let old = std::mem::take(&mut self.mission.items).into_iter();
        let old = old.zip(std::mem::take(&mut self.origins));
        let (items, mut new_numbers) = (&mut self.mission.items, Vec::new());
        for (number, (item, origin)) in (1..).zip(old) {
            let edit = edits.remove(&number);
            let stays = !matches!(edit, Some(Edit::Drop));
            if let Some(Edit::InsertBefore(added)) = edit {
                items.extend(added);
                self.origins.resize(items.len(), None);
            }
            new_numbers.push(items.len() + 1);
            if stays {
                items.push(item);
                self.origins.push(origin);
            }
        }
        for jump in items.iter_mut().filter(|item| item.command == command::JUMP) {
            jump.params[0] = new_numbers[jump.params[0] as usize - 1] as f64;
        }
    }

    /// The patterns of `document` that have gained or lost an item.
    pub fn unfolded(&self, document: &Document) -> Vec<Change> {
        let unfolded = |index| {
            let (pattern, range) = document.pattern_at(index).filter(|it| it.1.start == index)?;
            let rest = self.origins.iter().copied().skip_while(|&origin| origin != Some(index));
            let is_whole = rest.take(range.len()).eq(range.map(Some));
            (!is_whole).then(|| Change::Unfolded { item: index + 1, pattern: pattern.into() })
        };
        (0..document.mission().items.len()).filter_map(unfolded).collect()
    }
}
