//! Clips, one frame at a time: folders of images directly, and video through ffmpeg.

mod ffmpeg;
mod folder;
mod writer;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};

use wideberth_core::one_line;
pub use writer::{CLIP_EXTENSIONS, ClipWriter};

use crate::Picture;

/// The most pixels in one frame: a little more than 8K video has.
const MAX_PIXELS: usize = 64 << 20;
/// How many decoded frames each decoder may hold ready, which bounds the memory.
const READ_AHEAD: usize = 2;

/// Why a clip cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum ClipError {
    /// ffmpeg is needed and is not on the `PATH`.
    #[error(
        "video needs ffmpeg, which is not installed\n\
         hint: install it; folders of images are read, and .gif is written, without it"
    )]
    NoFfmpeg,
    /// A clip, one of its frames or the output is at fault.
    #[error("cannot {action} {}: {}", one_line(&path.to_string_lossy()), one_line(cause))]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// The video, folder or image.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl ClipError {
    fn read(path: &Path, cause: impl ToString) -> Self {
        Self::File { action: "read", path: path.to_owned(), cause: cause.to_string() }
    }

    fn write(path: &Path, cause: impl ToString) -> Self {
        Self::File { action: "write", path: path.to_owned(), cause: cause.to_string() }
    }

    fn launching(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NoFfmpeg,
            _ => Self::read(Path::new("ffmpeg"), error),
        }
    }
}

type Decoded = Result<Picture, ClipError>;

/// The frames of a video or of a folder of images, decoded a few ahead on other threads.
/// They all have one size. The first error ends the clip.
pub struct Clip {
    path: PathBuf,
    /// Decoders that take the frames in turn.
    decoders: Vec<Receiver<Decoded>>,
    size: Option<[usize; 2]>,
    frames_read: usize,
}

impl Clip {
    /// Opens a video file, or a folder whose images are frames in the natural order of their names.
    pub fn open(path: &Path) -> Result<Self, ClipError> {
        let is_folder = path.metadata().map_err(|error| ClipError::read(path, error))?.is_dir();
        let decoders = if is_folder {
            let files = folder::images(path)?;
            let threads =
                std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
            let share = |first: usize| {
                let files: Vec<_> = files.iter().skip(first).step_by(threads).cloned().collect();
                in_background(files.into_iter().map(|file| folder::decode(&file)))
            };
            (0..threads).map(share).collect()
        } else {
            vec![in_background(ffmpeg::Decoder::open(path)?)]
        };
        Ok(Self { path: path.to_owned(), decoders, size: None, frames_read: 0 })
    }

    /// Frames per second; 30 for a folder.
    pub fn rate(&self) -> f64 {
        self.path.is_file().then(|| ffmpeg::Decoder::rate(&self.path)).flatten().unwrap_or(30.0)
    }
}

impl Iterator for Clip {
    type Item = Decoded;

    fn next(&mut self) -> Option<Decoded> {
        let turn = self.frames_read.checked_rem(self.decoders.len())?;
        let frame = self.decoders[turn].recv().ok()?.and_then(|picture| {
            let [width, height] = picture.size();
            let [first_width, first_height] = *self.size.get_or_insert([width, height]);
            if (width, height) == (first_width, first_height) {
                return Ok(picture);
            }
            let sizes = format!("{width}x{height}, but the first is {first_width}x{first_height}");
            Err(ClipError::read(&self.path, format!("frame {} is {sizes}", self.frames_read)))
        });
        self.frames_read += 1;
        if frame.is_err() {
            self.decoders.clear();
        }
        Some(frame)
    }
}

fn in_background(mut frames: impl Iterator<Item = Decoded> + Send + 'static) -> Receiver<Decoded> {
    let (sender, receiver) = sync_channel(READ_AHEAD);
    std::thread::spawn(move || frames.all(|frame| sender.send(frame).is_ok()));
    receiver
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
