//! Video through an installed ffmpeg, as raw frames on a pipe.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::{ClipError, Decoded, MAX_PIXELS};
use crate::Picture;

/// A running ffmpeg, which is stopped when this is dropped.
pub(super) struct Ffmpeg {
    pub child: Child,
    /// Its complaints go to a file, since a pipe that nobody reads would stall it.
    log: File,
}

impl Ffmpeg {
    pub fn start(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Self, ClipError> {
        let scratch = |error| ClipError::write(&std::env::temp_dir(), error);
        let log = tempfile::tempfile().map_err(scratch)?;
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-v", "error"]).stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(log.try_clone().map_err(scratch)?);
        Ok(Self { child: configure(&mut command).spawn().map_err(ClipError::launching)?, log })
    }

    /// Waits for the end, and returns the first complaint if it failed.
    pub fn finish(&mut self) -> Result<(), String> {
        let succeeded = self.child.wait().is_ok_and(|status| status.success());
        let _ = self.log.rewind();
        let mut lines = BufReader::new(&self.log).lines().map_while(Result::ok);
        // It grumbles about some files that it reads well, and succeeds on some that are cut off.
        let is_cut = |line: &str| line.contains("prematurely") || line.contains("partial file");
        match lines.find(|line| !succeeded || is_cut(line)) {
            Some(line) => {
                Err(format!("ffmpeg says: {}", line.rsplit("] ").next().unwrap_or(&line)))
            }
            None if succeeded => Ok(()),
            None => Err("ffmpeg failed".to_owned()),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// `path` in a form that ffmpeg cannot take for an option or an address.
pub(super) fn local(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

pub(super) struct Decoder {
    path: PathBuf,
    ffmpeg: Ffmpeg,
    pipe: BufReader<ChildStdout>,
    size: [usize; 2],
    frames_read: usize,
    rate: Option<f64>,
}

impl Decoder {
    /// Every frame once, whatever its time stamp.
    pub fn open(path: &Path) -> Result<Self, ClipError> {
        Self::start(path, &["-vsync", "passthrough", "-r", "30"])
    }

    /// The frames per second that the file declares.
    pub fn rate(path: &Path) -> Option<f64> {
        Self::start(path, &[]).ok()?.rate
    }

    fn start(path: &Path, options: &[&str]) -> Result<Self, ClipError> {
        let mut ffmpeg = Ffmpeg::start(|command| {
            // Stop at damage, and never follow a playlist off this machine.
            command.args(options).args(["-xerror", "-protocol_whitelist", "file"]);
            command.arg("-i").arg(local(path)).args(["-map", "0:v:0"]);
            command.args(["-pix_fmt", "yuv420p", "-f", "yuv4mpegpipe", "-"]).stdout(Stdio::piped())
        })?;
        let mut pipe = BufReader::new(ffmpeg.child.stdout.take().expect("it was piped"));
        let mut header = String::new();
        pipe.read_line(&mut header).map_err(|error| ClipError::read(path, error))?;
        let field = |letter: char| header.split(' ').find_map(|word| word.strip_prefix(letter));
        let number = |letter: char| field(letter)?.parse::<usize>().ok();
        let (Some(width), Some(height)) = (number('W'), number('H')) else {
            let complaint = ffmpeg.finish().err().unwrap_or_else(|| "it has no frames".into());
            return Err(ClipError::read(path, format!("it is not a readable video ({complaint})")));
        };
        if width * height > MAX_PIXELS {
            return Err(ClipError::read(path, format!("{width}x{height} frames are too large")));
        }
        let rate = field('F')
            .and_then(|ratio| ratio.split_once(':'))
            .and_then(|(frames, per)| Some(frames.parse::<f64>().ok()? / per.parse::<f64>().ok()?))
            .filter(|rate| (0.1..=1000.0).contains(rate));
        Ok(Self { path: path.into(), ffmpeg, pipe, size: [width, height], frames_read: 0, rate })
    }
}

impl Iterator for Decoder {
    type Item = Decoded;

    fn next(&mut self) -> Option<Decoded> {
        let mut picture = Picture::blank(self.size[0], self.size[1]);
        let header = self.pipe.skip_until(b'\n');
        if header.and_then(|_| self.pipe.read_exact(&mut picture.bytes)).is_ok() {
            self.frames_read += 1;
            return Some(Ok(picture));
        }
        let complaint = self.ffmpeg.finish().err()?;
        let cause = format!("the video is damaged near frame {} ({complaint})", self.frames_read);
        Some(Err(ClipError::read(&self.path, cause)))
    }
}
