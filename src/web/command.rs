//! The command line that does what a request did.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Value, json};
use wideberth_core::LatLon;

use super::{FileKind, Workspace, job};
use crate::cli::options::shell_word;

/// A line for a POSIX shell.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CommandLine(String);

impl CommandLine {
    /// `subcommand` with the open zone files.
    pub fn new(subcommand: &str, workspace: &Workspace) -> Self {
        let zones = workspace.files().iter().filter(|file| file.has_zones());
        let reading = workspace.reading();
        Self(format!("wideberth {subcommand}"))
            .each("zones", zones.map(|file| &file.name))
            .each("mapping", reading.mapping.as_ref().map(|it| &it.name))
            .flag("ignore-points", reading.ignore_points)
            .each("level-height", reading.level_height)
    }

    /// The command for what no options can say: it runs the saved job.
    pub fn of_job(workspace: &Workspace) -> Self {
        let holds_all = !workspace.files().iter().any(|file| file.is_outside());
        let line = Self(format!("wideberth job {}.{}", job::STEM, job::EXTENSION));
        if holds_all { line } else { line.terrain(workspace) }
    }

    pub fn terrain(self, workspace: &Workspace) -> Self {
        let terrain = workspace.files().iter().filter(|file| file.kind == FileKind::Terrain);
        self.each("terrain", terrain.map(|file| &file.name)).changed(&workspace.sea())
    }

    pub fn file(self, name: &str) -> Self {
        let folder = if name.starts_with('-') { "./" } else { "" };
        Self(format!("{} {}", self.0, shell_word(&format!("{folder}{name}"))))
    }

    pub fn stops(self, stops: &[LatLon]) -> Self {
        stops.iter().enumerate().fold(self, |line, (place, stop)| {
            let option = match place {
                0 => "from",
                _ if place + 1 == stops.len() => "to",
                _ => "via",
            };
            line.each(option, [format!("{},{}", stop.lat, stop.lon)])
        })
    }

    /// Each field of `settings` that is not at its default. Its key is its option's name.
    pub fn changed<T: Serialize + Default>(self, settings: &T) -> Self {
        let (fields, defaults) = (json!(settings), json!(T::default()));
        let fields = fields.as_object().into_iter().flatten();
        fields.filter(|(key, value)| defaults[key] != **value).fold(self, |line, (key, value)| {
            let option = key.replace('_', "-");
            match value {
                Value::Bool(_) => line.flag(&option, true),
                Value::Array(words) if !words.iter().any(Value::is_number) => {
                    line.each(&option, words.iter().map(typed))
                }
                Value::Object(pairs) => {
                    line.each(&option, pairs.iter().map(|(key, it)| format!("{key}={}", typed(it))))
                }
                _ => line.each(&option, [typed(value)]),
            }
        })
    }

    pub fn flag(self, option: &str, set: bool) -> Self {
        if set { Self(format!("{} --{option}", self.0)) } else { self }
    }

    /// `option` once for each of `values`.
    pub fn each(mut self, option: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        for value in values.into_iter().map(|value| value.to_string()) {
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            self.0 += &format!(" --{option}{joint}{}", shell_word(&value));
        }
        self
    }
}

fn typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(typed).collect::<Vec<_>>().join(","),
        _ => value.to_string().trim_end_matches(".0").into(),
    }
}
