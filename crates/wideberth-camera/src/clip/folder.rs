//! A folder of images as a clip.

use std::path::{Path, PathBuf};

use image::ImageReader;

use super::{ClipError, Decoded, extension};
use crate::Picture;

const EXTENSIONS: [&str; 6] = ["jpg", "jpeg", "png", "bmp", "ppm", "pgm"];

/// The folder's images, with `2.png` before `10.png`. Hidden files are left out.
pub(super) fn images(folder: &Path) -> Result<Vec<PathBuf>, ClipError> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut files: Vec<_> = entries
        .map_err(|error| ClipError::read(folder, error))?
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(std::fs::DirEntry::path)
        .filter(|path| EXTENSIONS.contains(&extension(path).as_str()))
        .collect();
    if files.is_empty() {
        let kinds = EXTENSIONS.join(", ");
        let cause = format!("it holds no images ({kinds}); name the folder of frames, or a video");
        return Err(ClipError::read(folder, cause));
    }
    files.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
    Ok(files)
}

/// `name` with every number padded to one width, so that text order is number order.
fn natural_key(name: &str) -> String {
    let name: Vec<char> = name.to_lowercase().chars().collect();
    name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(String::from_iter)
        .map(|run| if run.as_bytes()[0].is_ascii_digit() { format!("{run:0>24}") } else { run })
        .collect()
}

pub(super) fn decode(path: &Path) -> Decoded {
    let damaged = |cause: &dyn std::fmt::Display| {
        ClipError::read(path, format!("the frame is damaged ({})", cause.to_string().trim()))
    };
    let bytes = std::fs::read(path).map_err(|error| ClipError::read(path, error))?;
    if is_cut_jpeg(&bytes) {
        return Err(damaged(&"it is cut off"));
    }
    let reader = ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format();
    let image = reader.map_err(|error| damaged(&error))?.decode();
    let image = image.map_err(|error| damaged(&error))?.into_rgb8();
    if image.is_empty() {
        return Err(damaged(&"it has no pixels"));
    }
    Ok(Picture::from_rgb(image.width() as usize, image.as_chunks().0))
}

/// The decoder fills a cut-off JPEG with grey in silence. In a whole one, the end marker follows
/// the last scan; some cameras append more after it.
fn is_cut_jpeg(bytes: &[u8]) -> bool {
    let is_scan_or_end = |pair: &&[u8]| matches!(pair, [0xFF, 0xDA | 0xD9]);
    bytes.starts_with(&[0xFF, 0xD8])
        && bytes.windows(2).rfind(is_scan_or_end) != Some(&[0xFF, 0xD9])
}
