//! `wideberth camera`.

use std::path::PathBuf;

use wideberth_camera::simulated::{
    CameraScenario, FRAME_RATE, FRAME_SIZE, TrackingLoop, modes_chart,
};

use super::clip_outputs::ClipOutputs;
use super::options::finite;
use super::{Outcome, terminal};

const USUAL: CameraScenario = CameraScenario::DEFAULT;

/// Simulate a stabilised pan and tilt camera that keeps a paraglider in view
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:\n  wideberth camera -o camera.gif\n  \
                  wideberth camera --hide-for 1.5   # a long cloud: it hands over to the operator"
)]
pub struct Args {
    /// Seconds to simulate
    #[arg(long, value_parser = finite, default_value_t = USUAL.duration_s)]
    duration: f64,
    /// The paraglider's acceleration across the view, in degrees per second squared
    #[arg(long, value_parser = finite, default_value_t = USUAL.manoeuvre)]
    manoeuvre: f64,
    /// When a cloud hides it, in seconds
    #[arg(long, value_parser = finite, default_value_t = USUAL.hide_at_s)]
    hide_at: f64,
    /// For how many seconds; 0 for a clear sky
    #[arg(long, value_parser = finite, default_value_t = USUAL.hide_for_s)]
    hide_for: f64,
    /// How far the platform rocks, in degrees
    #[arg(long, value_parser = finite, default_value_t = USUAL.rocking_deg)]
    rocking: f64,
    /// The fastest that the drives turn, in degrees per second
    #[arg(long, value_parser = finite, default_value_t = USUAL.drive_rate)]
    drive_rate: f64,
    /// Do not cancel the platform's motion
    #[arg(long)]
    unstabilised: bool,
    /// Leave the pointing to the simulated operator
    #[arg(long)]
    semi_automatic: bool,
    /// The position gain of the α-β filter
    #[arg(long, value_parser = finite, default_value_t = USUAL.alpha)]
    alpha: f64,
    /// The side of the search window, in pixels
    #[arg(long, value_parser = finite, default_value_t = USUAL.window_px)]
    window: f64,
    /// Frames to coast before handing over to the operator
    #[arg(long, default_value_t = USUAL.max_misses)]
    max_misses: u32,
    /// The seed of the rocking, the noise and the scenery
    #[arg(long, default_value_t = USUAL.seed)]
    seed: u64,
    /// Write the animation (.gif, or with ffmpeg .mp4, .mkv, .mov, .avi, .webm), or a
    /// chart that compares the modes (.svg)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Leave the marks off the animation, as a clip to try `track` on
    #[arg(long)]
    plain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let scenario = CameraScenario {
        duration_s: args.duration,
        manoeuvre: args.manoeuvre,
        hide_at_s: args.hide_at,
        hide_for_s: args.hide_for,
        rocking_deg: args.rocking,
        drive_rate: args.drive_rate,
        stabilised: !args.unstabilised,
        automatic: !args.semi_automatic,
        alpha: args.alpha,
        window_px: args.window,
        max_misses: args.max_misses,
        seed: args.seed,
    };
    let mut camera = TrackingLoop::new(scenario)?;
    let mut outputs = ClipOutputs::create(&args.output, &["svg"], FRAME_SIZE, || FRAME_RATE)?;
    for shot in camera.by_ref() {
        outputs.add(&if args.plain { shot.picture } else { shot.annotated() })?;
    }
    outputs.commit(|_| Ok(modes_chart(scenario)?))?;
    if args.json {
        terminal::print_json(camera.summary())?;
    } else {
        terminal::print(camera.summary())?;
    }
    Ok(Outcome::Done)
}
