//! Options and value parsers that several commands share.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use wideberth_core::{Coord, Space};
use wideberth_formats::position;

/// Two numbers as typed: `LAT,LON`, perhaps with minutes and seconds, or `X,Y` with `--planar`.
#[derive(Clone, Copy, Debug)]
pub struct Position(f64, f64);

impl Position {
    /// The position that the numbers mean in `space`.
    pub fn coord(self, space: Space) -> Coord {
        space.typed(self.0, self.1)
    }
}

impl From<Position> for [f64; 2] {
    fn from(Position(first, second): Position) -> Self {
        [first, second]
    }
}

impl std::str::FromStr for Position {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> =
            text.split([',', ';', ' ']).filter(|part| !part.is_empty()).collect();
        if let [first, second] = parts[..]
            && parts.iter().all(|part| part.parse::<f64>().is_ok())
        {
            return Ok(Self(finite(first)?, finite(second)?));
        }
        position::parse(text).map(|at| Self(at.lat, at.lon)).map_err(|error| error.to_string())
    }
}

/// The space that the `--planar` switch selects.
pub fn space(planar: bool) -> Space {
    if planar { Space::Planar } else { Space::Geographic }
}

/// Parses a finite number.
pub fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("`{text}` is not a finite number"))
}

/// The extension of `path` in lower case, if it is one of `known` and its folder exists.
pub fn output_kind(path: &Path, known: &[&str]) -> anyhow::Result<String> {
    let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = path.display();
    ensure!(
        known.contains(&kind.as_str()),
        "cannot tell what to write to {name}\nhint: end its name in .{}",
        known.join(", .")
    );
    let has_folder = std::path::absolute(path)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "cannot write {name}: its folder does not exist");
    Ok(kind)
}

/// Refuses to write any of `outputs` over one of `inputs`.
pub fn protect_inputs(
    outputs: &[PathBuf],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> anyhow::Result<()> {
    let inputs: Vec<PathBuf> =
        inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
    for output in outputs {
        ensure!(
            !output.canonicalize().is_ok_and(|target| inputs.contains(&target)),
            "{} is one of the files being read, and would be overwritten\nhint: give the output another name",
            output.display()
        );
    }
    Ok(())
}

/// `word` as a POSIX shell takes it. Control characters are left out, since a terminal acts on them
/// even between quotes.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", wideberth_core::one_line(word).replace('\'', r"'\''"))
}
