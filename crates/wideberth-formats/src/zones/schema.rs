//! What the keys of a record mean. The next record mostly has the same, as a table's rows all do.

use super::json::Json;
use super::keys::{self, KeyMeaning};
use super::mapping::{PUBLISHERS, Publisher};

#[derive(Default)]
pub(super) struct Schema {
    keys: Vec<String>,
    /// One for each key.
    pub meanings: Vec<Option<KeyMeaning>>,
    /// Those whose records can have these keys.
    pub publishers: Vec<&'static Publisher>,
}

impl Schema {
    /// Makes this the schema of `record`.
    pub fn fit(&mut self, record: &Json) {
        let members = record.members();
        let mut has_changed = self.keys.len() != members.len();
        self.keys.resize(members.len(), String::new());
        self.meanings.resize(members.len(), None);
        for (index, (key, _)) in members.iter().enumerate() {
            if self.keys[index] != *key {
                key.as_ref().clone_into(&mut self.keys[index]);
                self.meanings[index] = keys::field_of(key);
                has_changed = true;
            }
        }
        if has_changed {
            self.publishers = PUBLISHERS.iter().filter(|it| it.may_own(record)).collect();
        }
    }
}
