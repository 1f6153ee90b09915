//! `wideberth track`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use wideberth_camera::clip::Clip;
use wideberth_camera::{Rect, Sighting, TrackState, Tracker, TrackerSettings, confidence_chart};
use wideberth_core::{Point, one_line};

use super::clip_outputs::ClipOutputs;
use super::options::{finite, protect_inputs};
use super::{Outcome, terminal};

const HEADER: &str = "frame,x,y,w,h,state,confidence\n";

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
    #[arg(long, default_value_t = TrackerSettings::DEFAULT.max_misses)]
    max_misses: u32,
    /// The confidence that a frame needs to count as tracking; more gives fewer wrong boxes
    #[arg(long, value_parser = share, default_value_t = TrackerSettings::DEFAULT.min_confidence)]
    min_confidence: f64,
    /// Write the clip with the box drawn on it (.gif, or with ffmpeg .mp4, .mkv, .mov, .avi, .webm),
    /// the rows (.csv), or a chart of the confidence (.svg)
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

fn share(text: &str) -> Result<f64, String> {
    let value = finite(text)?;
    (value > 0.0 && value < 1.0).then_some(value).ok_or("expected a number between 0 and 1".into())
}

fn row((frame, sighting): (usize, &Sighting)) -> String {
    let Sighting { rect, state, confidence } = sighting;
    let (Point { x, y }, Point { x: width, y: height }) = (rect.corner(), rect.size);
    // Rounding down keeps a miss below the threshold.
    let confidence = (confidence * 1000.0).floor() / 1000.0;
    format!("{frame},{x:.2},{y:.2},{width:.2},{height:.2},{state},{confidence:.3}\n")
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    protect_inputs(&args.output, [&args.clip])?;
    let mut clip = Clip::open(&args.clip)?;
    let no_frames = || format!("{} has no frames", one_line(&args.clip.to_string_lossy()));
    let first = clip.next().with_context(no_frames)??;
    let settings =
        TrackerSettings { max_misses: args.max_misses, min_confidence: args.min_confidence };
    let mut tracker = Tracker::new(&first, args.object, settings)?;
    let mut outputs =
        ClipOutputs::create(&args.output, &["csv", "svg"], first.size(), || clip.rate())?;
    let mut out = io::stdout().lock();
    // On a terminal, the rows show the progress.
    if out.is_terminal() {
        super::waiting::end();
    }
    out.write_all(HEADER.as_bytes())?;
    let mut sightings = Vec::new();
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
        out.write_all(row((frame, &sighting)).as_bytes())?;
        sightings.extend(outputs.has_texts().then_some(sighting));
        sighting.draw(&mut picture);
        outputs.add(&picture)?;
    }
    outputs.commit(|kind| match kind {
        "svg" => Ok(confidence_chart(&sightings, settings.min_confidence)),
        _ => Ok(HEADER.to_owned() + &String::from_iter(sightings.iter().enumerate().map(row))),
    })?;
    let [tracking, coasting, lost] = counts;
    let rate = f64::from(tracking + coasting + lost - 1) / spent.as_secs_f64().max(1e-9);
    terminal::tell(format_args!(
        "{tracking} tracking, {coasting} coasting, {lost} lost; {rate:.0} frames/s without decoding"
    ));
    Ok(Outcome::Done)
}
