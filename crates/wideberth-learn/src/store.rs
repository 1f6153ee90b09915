//! Models and checkpoints: safetensors files with a version and a checksum.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wideberth_formats::file;

use crate::{Error, Result};

const VERSION: u64 = 1;

/// All notes share one metadata key, since several would be written in no fixed order.
const KEY: &str = "wideberth";

/// A number that a tensor can hold.
pub(crate) trait TensorValue: Copy {
    const DTYPE: Dtype;
    fn encode(values: &[Self]) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Vec<Self>;
}

macro_rules! tensor_values {
    ($($number:ty => $dtype:ident),*) => {$(
        impl TensorValue for $number {
            const DTYPE: Dtype = Dtype::$dtype;
            fn encode(values: &[Self]) -> Vec<u8> {
                values.iter().flat_map(|value| value.to_le_bytes()).collect()
            }
            fn decode(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&bytes| Self::from_le_bytes(bytes)).collect()
            }
        }
    )*};
}
tensor_values!(u8 => U8, u16 => U16, u32 => U32, f32 => F32, f64 => F64);

/// Named tensors and notes about them.
#[derive(Default)]
pub(crate) struct Store {
    /// The file that it came from, for errors.
    origin: String,
    notes: BTreeMap<String, Value>,
    tensors: BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>,
}

impl Store {
    pub fn new(method: impl Display) -> Self {
        let mut store = Self::default();
        store.note("version", VERSION);
        store.note("method", method.to_string());
        store
    }

    pub fn note(&mut self, name: &str, value: impl Serialize) {
        self.notes.insert(name.into(), serde_json::json!(value));
    }

    pub fn noted<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let value = self.notes.get(name).and_then(|value| T::deserialize(value).ok());
        value.ok_or_else(|| self.unusable(format_args!("it lacks the note `{name}`")))
    }

    pub fn put<T: TensorValue>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        self.tensors.insert(name.into(), (T::DTYPE, shape.into(), T::encode(values)));
    }

    /// The tensor `name`, which must have `shape`.
    pub fn get<T: TensorValue>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let held = self.tensors.get(name).filter(|it| it.0 == T::DTYPE && it.1 == shape);
        let lacks = || self.unusable(format_args!("it lacks a tensor `{name}` of shape {shape:?}"));
        held.map(|(_, _, bytes)| T::decode(bytes)).ok_or_else(lacks)
    }

    /// Stores any number of rows of `N` values.
    pub fn put_rows<T: TensorValue, const N: usize>(
        &mut self,
        name: &str,
        rows: impl Iterator<Item = [T; N]>,
    ) {
        let rows: Vec<_> = rows.collect();
        self.put(name, &[rows.len(), N], rows.as_flattened());
    }

    pub fn rows<T: TensorValue, const N: usize>(&self, name: &str) -> Result<Vec<[T; N]>> {
        Ok(self.get(name, &[self.row_count(name), N])?.as_chunks().0.to_vec())
    }

    pub fn holds(&self, tensor: &str) -> bool {
        self.tensors.contains_key(tensor)
    }

    pub fn row_count(&self, name: &str) -> usize {
        self.tensors.get(name).and_then(|(_, shape, _)| shape.first().copied()).unwrap_or(0)
    }

    pub fn unusable(&self, cause: impl Display) -> Error {
        Error::Unusable(self.origin.clone(), cause.to_string())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut notes = self.notes.clone();
        notes.insert("crc32".into(), self.checksum().into());
        let metadata = HashMap::from([(KEY.to_owned(), serde_json::json!(notes).to_string())]);
        let views = self.tensors.iter().map(|(name, (dtype, shape, bytes))| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).expect("a shape fits its values"))
        });
        safetensors::serialize(views, Some(metadata)).expect("the header is small")
    }

    /// Reads a file that must have been written for `method`.
    pub fn read(path: &Path, method: impl Display) -> Result<Self> {
        Self::from_bytes(&file::read(path)?, &path.display().to_string(), method)
    }

    /// Whether this is the ray network, which 0.1.0 stored under the name `dqn-local`.
    pub fn holds_rays(&self) -> bool {
        let method: String = self.noted("method").unwrap_or_default();
        matches!(method.as_str(), "dqn-local" | "dqn-rays") && self.holds("second.weight")
    }

    pub fn from_bytes(bytes: &[u8], origin: &str, method: impl Display) -> Result<Self> {
        let mut store = Self { origin: origin.into(), ..Self::default() };
        let (header, tensors) = SafeTensors::read_metadata(bytes)
            .and_then(|(_, header)| Ok((header, SafeTensors::deserialize(bytes)?)))
            .map_err(|cause| {
                store.unusable(format!("it is damaged or not safetensors ({cause})"))
            })?;
        store.notes = (header.metadata().as_ref())
            .and_then(|metadata| serde_json::from_str(metadata.get(KEY)?).ok())
            .ok_or_else(|| store.unusable("it is damaged, or wideberth did not write it"))?;
        check_version(store.noted("version")?, VERSION).map_err(|cause| store.unusable(cause))?;
        let owned = |view: TensorView| (view.dtype(), view.shape().into(), view.data().into());
        store.tensors = tensors.iter().map(|(name, view)| (name.into(), owned(view))).collect();
        if store.notes.remove("crc32") != Some(store.checksum().into()) {
            return Err(store.unusable("it is damaged (its checksum is wrong)"));
        }
        let held: String = store.noted("method")?;
        let method = method.to_string();
        let is_renamed = store.holds_rays() && matches!(method.as_str(), "dqn-local" | "dqn-rays");
        if held != method && !is_renamed {
            return Err(store.unusable(format_args!("it is for {held}, not {method}")));
        }
        Ok(store)
    }

    fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(serde_json::json!(self.notes).to_string().as_bytes());
        for (name, (_, _, bytes)) in &self.tensors {
            hasher.update(name.as_bytes());
            hasher.update(bytes);
        }
        hasher.finalize()
    }
}

/// Says why a file of format `version` cannot be read, unless that is the `known` one.
pub(crate) fn check_version(version: u64, known: u64) -> std::result::Result<(), String> {
    let cause =
        || format!("it has format version {version}, and this wideberth reads version {known}");
    if version == known { Ok(()) } else { Err(cause()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Store {
        let mut store = Store::new("sarsa");
        store.put("q", &[1, 2], &[0.5f32, -2.0]);
        store.note("seed", u64::MAX);
        store
    }

    fn read(bytes: &[u8], method: impl Display) -> Result<(Vec<f32>, u64)> {
        let store = Store::from_bytes(bytes, "m", method)?;
        Ok((store.get("q", &[1, 2])?, store.noted("seed")?))
    }

    #[test]
    fn every_cut_and_every_changed_bit_is_refused() {
        let bytes = sample().to_bytes();
        assert_eq!(read(&bytes, "sarsa").unwrap(), (vec![0.5, -2.0], u64::MAX));
        for at in 0..bytes.len() {
            assert!(read(&bytes[..at], "sarsa").is_err());
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            assert!(read(&changed, "sarsa").is_err(), "byte {at}");
        }
    }

    #[test]
    fn another_method_or_a_newer_version_is_named() {
        let mut store = sample();
        let cause = |store: &Store| read(&store.to_bytes(), "dqn").unwrap_err().to_string();
        assert_eq!(cause(&store), "cannot use m: it is for sarsa, not dqn");
        store.note("version", 2);
        assert!(cause(&store).contains("format version 2"));
    }
}
