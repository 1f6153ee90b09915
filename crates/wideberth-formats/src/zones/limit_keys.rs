//! Finds the keys that may hold limits, in a file that has none under a known key.

use super::json::Json;
use super::keys;
use super::quantity::{FLIGHT_LEVEL_M, Quantity};

/// So many records are looked at.
const RECORDS: usize = 50;
const MOST_KEYS: usize = 6;
const TELLING_WORDS: [&str; 8] =
    ["alt", "ceil", "floor", "height", "limit", "lower", "top", "upper"];

#[derive(Default)]
pub(super) struct LimitKeys {
    records: usize,
    has_known_limit: bool,
    /// Each key with the greatest height under it, taking bare numbers as metres.
    found: Vec<(String, f64)>,
}

impl LimitKeys {
    pub fn note(&mut self, record: &Json, has_known_limit: bool) {
        self.has_known_limit |= has_known_limit || record.get("layer").find("upper").is_some();
        self.records += 1;
        if !self.has_known_limit && self.records <= RECORDS {
            self.search("", record);
        }
    }

    fn search(&mut self, path: &str, object: &Json) {
        for (key, value) in object.members().iter().take(200) {
            let path = format!("{path}{key:.60}");
            if matches!(value, Json::Object(_)) && path.len() < 60 {
                self.search(&format!("{path}."), value);
            }
            let Some(Quantity { number, words }) = Quantity::of(value) else { continue };
            let name = path.to_lowercase();
            let is_height = words.reference.is_some()
                || words.unit_m.is_some_and(|unit_m| unit_m <= FLIGHT_LEVEL_M)
                || TELLING_WORDS.iter().any(|word| name.contains(word));
            if !is_height || keys::field_of(&path).is_some() {
                continue;
            }
            let height_m = number * words.unit_m.unwrap_or(1.0);
            match self.found.iter().position(|(known, _)| *known == path) {
                Some(index) => self.found[index].1 = self.found[index].1.max(height_m),
                None if self.found.len() < MOST_KEYS => self.found.push((path, height_m)),
                None => {}
            }
        }
    }

    /// A warning that names them, with a mapping to start from.
    pub fn advice(&self) -> Option<String> {
        let mut found: Vec<_> = self.found.iter().filter(|_| !self.has_known_limit).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (highest, lower) = found.split_last()?;
        let floor = lower.first().map(|(key, _)| format!("floor = {key:?}, ")).unwrap_or_default();
        let names: Vec<_> = found.iter().map(|(key, _)| format!("`{key}`")).collect();
        Some(format!(
            "no limits are known, so all heights block; {} may hold some. A mapping could begin \
             with the lines `version = 1` and `properties = {{ {floor}ceiling = {:?} }}`",
            names.join(", "),
            highest.0
        ))
    }
}
