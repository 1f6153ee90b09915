//! `wideberth survey`.

use std::path::{Path, PathBuf};

use wideberth::survey::{Sensor, Site, SurveySettings};
use wideberth_formats::file;
use wideberth_formats::zones::{self, ReadOptions};

use super::inputs::Inputs;
use super::options::{self, Position};
use super::outputs::Outputs;
use super::settings::FlightArgs;
use super::{Outcome, plan, terminal};

/// Plan lines that cover an area or a corridor, and stay clear of every zone
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    wideberth survey --area field.kml --camera m3e --resolution 2 --zones zones.json --terrain auto -o field.plan -o field.svg\n  \
    wideberth survey --corridor road.geojson --width 90 --spacing 30 --zones zones.json --ground 420 -o road.plan")]
#[command(mut_args = |arg| match arg.get_id().as_str() {
    "round_trip" | "planner" | "seed" | "model" | "caution_ring" | "caution_cost" => arg.hide(true).conflicts_with("site"),
    _ => arg,
})]
#[command(group = clap::ArgGroup::new("site").args(["area", "corridor"]).required(true))]
pub struct Args {
    /// The area, with any holes: GeoJSON, KML, a shapefile or another zone format
    #[arg(long, value_name = "FILE")]
    area: Option<PathBuf>,
    /// A line along which to survey
    #[arg(long, value_name = "FILE", requires = "width", conflicts_with_all = ["direction", "crosshatch"])]
    corridor: Option<PathBuf>,
    /// The corridor's width, in metres
    #[arg(long, value_name = "M", requires = "corridor", conflicts_with = "area")]
    width: Option<f64>,
    /// Where it takes off and lands [default: at the end of a line]
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    from: Option<Position>,
    #[command(flatten)]
    outputs: Outputs,
    /// Positions and shapes are in metres on a plane
    #[arg(long)]
    planar: bool,

    /// The distance between lines, in metres [default: the camera's]
    #[arg(long, value_name = "M", help_heading = "Lines")]
    spacing: Option<f64>,
    /// The width that one line covers; lines stop short of the edge by half of it [default: the spacing]
    #[arg(long, value_name = "M", help_heading = "Lines")]
    swath: Option<f64>,
    /// The direction of the lines, in degrees from north [default: the quickest]
    #[arg(long, value_name = "DEG", help_heading = "Lines")]
    direction: Option<f64>,
    /// Add a second set of lines across the first
    #[arg(long, help_heading = "Lines")]
    crosshatch: bool,
    /// Keep every leg within the area
    #[arg(long, help_heading = "Lines")]
    inside: bool,
    #[arg(long, value_name = "NAME|FILE", help_heading = "Camera")]
    #[arg(help = format!("A TOML file, or one of {}", Vec::from_iter(Sensor::shipped().into_keys()).join(", ")))]
    camera: Option<String>,
    /// The centimetres of ground in a pixel, which set the height
    #[arg(long, value_name = "CM", conflicts_with = "height", help_heading = "Camera")]
    resolution: Option<f64>,
    /// The percentage that a photo shares with the next
    #[arg(long, value_name = "%", default_value_t = SurveySettings::default().overlap, requires = "camera", help_heading = "Camera")]
    overlap: f64,
    /// The percentage that it shares with the next line's
    #[arg(long, value_name = "%", default_value_t = SurveySettings::default().sidelap, requires = "camera", help_heading = "Camera")]
    sidelap: f64,
    /// The distance between photos [default: the camera's, or the spacing]
    #[arg(long, value_name = "M", help_heading = "Camera")]
    photo_spacing: Option<f64>,

    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    flight: FlightArgs,
}

impl Args {
    fn settings(&self) -> anyhow::Result<SurveySettings> {
        let camera = |name: &String| match Path::new(name).is_file() {
            true => anyhow::Ok(Sensor::parse(&file::text(&file::read(name.as_ref())?))?),
            false => Ok(Sensor::named(name)?),
        };
        let Self {
            spacing,
            swath,
            photo_spacing,
            resolution,
            overlap,
            sidelap,
            direction,
            crosshatch,
            inside,
            ..
        } = *self;
        let camera = self.camera.as_ref().map(camera).transpose()?;
        Ok(SurveySettings {
            spacing,
            swath,
            photo_spacing,
            camera,
            resolution,
            overlap,
            sidelap,
            direction,
            crosshatch,
            inside,
        })
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (space, flight) = (options::space(args.planar), args.flight.options());
    let sites = args.area.iter().chain(&args.corridor).map(PathBuf::as_path);
    let own = sites.clone().chain(args.camera.as_ref().map(Path::new));
    let inputs: Vec<PathBuf> = args.inputs.paths(&flight).chain(own).map(Into::into).collect();
    let kinds = args.outputs.kinds(space, &inputs)?;
    let mut shapes = zones::read_all(
        &Vec::from_iter(sites),
        &ReadOptions { space, keeps_lines: true, ..ReadOptions::default() },
    )?;
    let site = match args.width {
        Some(width_m) => Site::corridor_in(&shapes, width_m),
        None => Site::area_in(&mut shapes),
    };
    let (settings, surroundings) = (args.settings()?, args.inputs.load(space, flight)?);
    let problem = surroundings.problem()?;
    problem.can_render(kinds.iter().copied())?;
    let home = args.from.map(|home| home.coord(space));
    let result = problem
        .survey(&site, home, &settings)
        .and_then(|survey| Ok((problem.files(&survey.flights, &kinds)?, survey)));
    let (files, mut survey) = match result {
        Ok(done) => done,
        Err(error) => return plan::refuse(error, args.outputs.json),
    };
    let remarks = &mut survey.report.summary.remarks;
    remarks.warnings.splice(..0, shapes.warnings);
    remarks.warnings.extend(args.outputs.write(files, &inputs)?);
    surroundings.complete(remarks);
    terminal::report(&survey.report, args.outputs.json)?;
    Ok(Outcome::Done)
}
