//! What `simulate`, `train` and `compare` share.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use strum::VariantNames;
use wideberth_formats::file;
use wideberth_sim::MovingMethod;

use super::{options, terminal};

/// The files that a result goes to, each with its extension.
pub struct Outputs<'a>(Vec<(&'a PathBuf, String)>);

impl<'a> Outputs<'a> {
    /// Refuses, before any work, paths that cannot be written or are not of the `known` kinds.
    pub fn new(paths: &'a [PathBuf], known: &[&str]) -> anyhow::Result<Self> {
        let with_kind = |path: &'a PathBuf| Ok((path, options::output_kind(path, known)?));
        Ok(Self(paths.iter().map(with_kind).collect::<anyhow::Result<_>>()?))
    }

    /// Prints `result`, and writes the files. `render` gives each kind but JSON. The result is
    /// printed even if a file fails, and the files are written even if printing does.
    pub fn publish(
        &self,
        result: &(impl Serialize + Display),
        json: bool,
        render: impl Fn(&str) -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let printed = terminal::report(result, json);
        let text = |kind: &str| match kind {
            "json" => Ok(serde_json::to_string_pretty(result)? + "\n"),
            other => render(other),
        };
        let files = self.0.iter().map(|(path, kind)| Ok((path, text(kind)?)));
        file::write_all(files.collect::<anyhow::Result<Vec<_>>>()?)?;
        Ok(printed?)
    }
}

/// Parses a method among moving obstacles, and lists them all in the help.
pub fn moving_method() -> impl TypedValueParser<Value = MovingMethod> {
    PossibleValuesParser::new(MovingMethod::VARIANTS).try_map(|name| name.parse())
}

/// Refuses a margin that is out of range.
pub fn check_margin(margin_m: f64) -> anyhow::Result<()> {
    ensure!((0.0..=1e5).contains(&margin_m), "the margin must be from 0 to 100,000 m");
    Ok(())
}

/// `names` with `separator` between them.
pub fn listed(names: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(names.into_iter().map(|name| name.to_string())).join(separator)
}

/// `message`, with `hint` on a line of its own.
pub fn hinted(message: impl Display, hint: &str) -> anyhow::Error {
    anyhow!("{message}\nhint: {hint}")
}

/// A bar on standard error that counts `things`, or a plain count where the total is unknown.
pub fn progress_bar(total: Option<u64>, things: &str) -> anyhow::Result<ProgressBar> {
    super::waiting::end();
    let count = match total {
        Some(_) => format!("{{bar:24}} {{human_pos}}/{{human_len}} {things}, {{eta}} left"),
        None => format!("{{spinner}} {{human_pos}} {things}"),
    };
    let style = ProgressStyle::with_template(&(count + "  {wide_msg}"))?;
    Ok(total.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style))
}
