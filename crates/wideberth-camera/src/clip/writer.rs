//! Writes a clip frame by frame: GIF directly, video through ffmpeg.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::{NamedTempFile, TempPath};

use super::ffmpeg::{Ffmpeg, local};
use super::{ClipError, extension};
use crate::{Picture, Rgb};

/// The kinds of clip that can be written. All but the first need ffmpeg.
pub const CLIP_EXTENSIONS: [&str; 6] = ["gif", "mp4", "mkv", "mov", "avi", "webm"];

/// A clip being written. It grows in a temporary file, whose bytes [`ClipWriter::finish`] gives.
pub struct ClipWriter {
    path: PathBuf,
    encoder: Encoder,
    draft: TempPath,
    rate: f64,
}

enum Encoder {
    Gif(gif::Encoder<BufWriter<File>>),
    Video(Ffmpeg),
}

impl ClipWriter {
    /// Starts a clip of frames of `size`, in the format that the extension of `path` names.
    pub fn create(path: &Path, size: [usize; 2], rate: f64) -> Result<Self, ClipError> {
        let kind = extension(path);
        if !CLIP_EXTENSIONS.contains(&kind.as_str()) {
            let known = CLIP_EXTENSIONS.join(", .");
            return Err(ClipError::write(path, format!("a clip must end in .{known}")));
        }
        let (file, draft) = tempfile::Builder::new()
            .suffix(&format!(".{kind}"))
            .make_in(path.parent().unwrap_or(path), |draft| File::create_new(draft))
            .map_err(|error| ClipError::write(path, error))?
            .into_parts();
        let encoder = if kind == "gif" {
            Encoder::Gif(start_gif(file, size).map_err(|error| ClipError::write(path, error))?)
        } else {
            Encoder::Video(Ffmpeg::start(|command| {
                command.args(["-f", "rawvideo", "-pix_fmt", "yuv420p", "-r", &rate.to_string()]);
                command.args(["-s", &format!("{}x{}", size[0], size[1]), "-i", "-", "-y"]);
                // H.264 needs even sides.
                command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-preset", "veryfast"]);
                command.arg(local(&draft)).stdin(Stdio::piped())
            })?)
        };
        Ok(Self { path: path.to_owned(), encoder, draft, rate })
    }

    /// Adds a frame.
    pub fn add(&mut self, picture: &Picture) -> Result<(), ClipError> {
        let added = match &mut self.encoder {
            Encoder::Gif(encoder) => {
                let mut frame = gif_frame(picture);
                frame.delay = (100.0 / self.rate).round().max(2.0) as u16;
                encoder.write_frame(&frame).map_err(|error| error.to_string())
            }
            Encoder::Video(ffmpeg) => {
                let pipe = ffmpeg.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe.into());
                pipe.and_then(|pipe| pipe.write_all(&picture.bytes))
                    .map_err(|error| ffmpeg.finish().err().unwrap_or(error.to_string()))
            }
        };
        added.map_err(|cause| ClipError::write(&self.path, cause))
    }

    /// Completes the clip, and returns its bytes for the caller to put in place.
    pub fn finish(self) -> Result<impl Read, ClipError> {
        let failed = |cause: &dyn ToString| ClipError::write(&self.path, cause.to_string());
        match self.encoder {
            Encoder::Gif(encoder) => {
                let mut file = encoder.into_inner().map_err(|error| failed(&error))?;
                file.flush().map_err(|error| failed(&error))?;
            }
            Encoder::Video(mut ffmpeg) => ffmpeg.finish().map_err(|error| failed(&error))?,
        }
        let file = File::open(&self.draft).map_err(|error| failed(&error))?;
        Ok(NamedTempFile::from_parts(file, self.draft))
    }
}

fn start_gif(
    file: File,
    size: [usize; 2],
) -> Result<gif::Encoder<BufWriter<File>>, Box<dyn std::error::Error>> {
    let (width, height) = (size[0].try_into()?, size[1].try_into()?);
    let mut encoder = gif::Encoder::new(BufWriter::new(file), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    Ok(encoder)
}

/// The palette is fitted to the distinct colours, not to the pixels, so that a small object keeps
/// its colours beside a large sky.
fn gif_frame(picture: &Picture) -> gif::Frame<'static> {
    let mut slots = vec![None; 1 << 18];
    let (mut distinct, mut hue_seen) = (Vec::new(), [false; 1 << 9]);
    let slot_of = |pixel: Rgb| {
        let key =
            |bits| pixel.iter().fold(0, |key, &it| key << bits | usize::from(it >> (8 - bits)));
        *slots[key(6)].get_or_insert_with(|| {
            // A colour unlike any before it, such as that of a box, counts many times.
            let copies = if std::mem::replace(&mut hue_seen[key(3)], true) { 1 } else { 30 };
            distinct.extend(std::iter::repeat_n(pixel, copies));
            distinct.len() as u32 - 1
        })
    };
    let pixels: Vec<u32> = picture.to_rgb().into_iter().map(slot_of).collect();
    let rows = distinct.len().div_ceil(16);
    distinct.resize(16 * rows, distinct[0]);
    let effort = (distinct.len() / 4000).clamp(1, 30) as i32;
    let fitted = gif::Frame::from_rgb_speed(16, rows as u16, distinct.as_flattened(), effort);
    let [width, height] = picture.size().map(|side| side as u16);
    let buffer = pixels.iter().map(|&slot| fitted.buffer[slot as usize]).collect();
    gif::Frame { width, height, buffer, ..fitted }
}
