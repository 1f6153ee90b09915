//! `wideberth track`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use wideberth_camera::clip::{Clip, ClipWriter};
use wideberth_camera::{Rect, Sighting, TrackState, Tracker};
use wideberth_core::{Point, one_line};

use super::options::{finite, protect_inputs};
use super::{Outcome, terminal};

/// Follow one object through a video, to learn where other traffic is; print a CSV row a frame
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth track flight.mp4 --box 412,230,48,26 -o marked.mp4")]
pub struct Args {
    /// A video (needs ffmpeg), or a folder of JPEG, PNG, BMP or PNM frames
    #[arg(value_name = "VIDEO_OR_FOLDER")]
    clip: PathBuf,
    /// The object in the first frame: left, top, width, height, in pixels from 0
    #[arg(long = "box", value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    object: Rect,
    /// Frames to coast before the object is lost
    #[arg(long, default_value_t = Tracker::MAX_MISSES)]
    max_misses: u32,
    /// Write the clip with the box drawn on it (.gif, or with ffmpeg .mp4, .mkv, .mov, .avi, .webm)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
}

fn rect(text: &str) -> Result<Rect, String> {
    let parts = text.split([',', ';', ' ', '\t']).filter(|part| !part.is_empty());
    match parts.map(finite).collect::<Result<Vec<_>, _>>()?[..] {
        [x, y, width, height] => Ok(Rect::new(x, y, width, height)),
        _ => Err("expected four numbers, such as 412,230,48,26".into()),
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    protect_inputs(&args.output, [&args.clip])?;
    let mut clip = Clip::open(&args.clip)?;
    let no_frames = || format!("{} has no frames", one_line(&args.clip.to_string_lossy()));
    let first = clip.next().with_context(no_frames)??;
    let mut tracker = Tracker::new(&first, args.object, args.max_misses)?;
    let writers =
        args.output.iter().map(|path| ClipWriter::create(path, first.size(), clip.rate()));
    let mut writers = writers.collect::<Result<Vec<_>, _>>()?;
    let mut out = io::stdout().lock();
    writeln!(out, "frame,x,y,w,h,state")?;
    let (mut counts, mut spent) = ([0_u32; 3], Duration::ZERO);
    for (frame, picture) in [Ok(first)].into_iter().chain(clip).enumerate() {
        let mut picture = picture?;
        let start = Instant::now();
        let sighting = match frame {
            0 => Sighting { rect: tracker.rect(), state: TrackState::Tracking, confidence: 1.0 },
            _ => tracker.step(&picture),
        };
        spent += start.elapsed();
        counts[sighting.state as usize] += 1;
        let (Point { x, y }, size) = (sighting.rect.corner(), sighting.rect.size);
        writeln!(out, "{frame},{x:.2},{y:.2},{:.2},{:.2},{}", size.x, size.y, sighting.state)?;
        sighting.draw(&mut picture);
        writers.iter_mut().try_for_each(|writer| writer.add(&picture))?;
    }
    writers.into_iter().try_for_each(ClipWriter::finish)?;
    let [tracking, coasting, lost] = counts;
    let rate = f64::from(tracking + coasting + lost - 1) / spent.as_secs_f64().max(1e-9);
    terminal::tell(format_args!(
        "{tracking} tracking, {coasting} coasting, {lost} lost; {rate:.0} frames/s without decoding"
    ));
    Ok(Outcome::Done)
}
