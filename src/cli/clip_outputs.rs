//! The files that `track` and `camera` write, which change together or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use wideberth_camera::Picture;
use wideberth_camera::clip::{CLIP_EXTENSIONS, ClipWriter};
use wideberth_formats::file::Drafts;

use super::options::output_kind;

/// Clips, which take a frame at a time, and texts such as tables, which come whole at the end.
pub struct ClipOutputs<'a> {
    clips: Vec<(&'a Path, ClipWriter)>,
    /// Each with its extension.
    texts: Vec<(&'a Path, String)>,
}

impl<'a> ClipOutputs<'a> {
    /// Starts each of `paths` as a clip, unless it ends in one of `text_kinds`.
    pub fn create(
        paths: &'a [PathBuf],
        text_kinds: &[&str],
        size: [usize; 2],
        rate: impl Fn() -> f64,
    ) -> anyhow::Result<Self> {
        let mut outputs = Self { clips: Vec::new(), texts: Vec::new() };
        for path in paths {
            let kind = output_kind(path, &[&CLIP_EXTENSIONS[..], text_kinds].concat())?;
            if text_kinds.contains(&kind.as_str()) {
                outputs.texts.push((path, kind));
            } else {
                outputs.clips.push((path, ClipWriter::create(path, size, rate())?));
            }
        }
        Ok(outputs)
    }

    pub fn has_texts(&self) -> bool {
        !self.texts.is_empty()
    }

    pub fn add(&mut self, picture: &Picture) -> anyhow::Result<()> {
        Ok(self.clips.iter_mut().try_for_each(|(_, clip)| clip.add(picture))?)
    }

    /// Puts every file in place. `text` gives the content for an extension.
    pub fn commit(self, text: impl Fn(&str) -> anyhow::Result<String>) -> anyhow::Result<()> {
        let mut drafts = Drafts::default();
        for (path, clip) in self.clips {
            let mut bytes = clip.finish()?;
            drafts.add(path, |draft| io::copy(&mut bytes, &mut File::create(draft)?).map(drop))?;
        }
        for (path, kind) in self.texts {
            let text = text(&kind)?;
            drafts.add(path, |draft| std::fs::write(draft, text))?;
        }
        Ok(drafts.commit()?)
    }
}
