//! `wideberth simulate`.

use std::path::PathBuf;

use anyhow::ensure;
use wideberth_core::{Airspace, Checker, Rules, Space, Wind};
use wideberth_formats::tracks;
use wideberth_sim::MovingMethod;
use wideberth_sim::flight::{
    self, AltitudeBand, Sensor, SimulationError, SimulationWarning, TrafficScenario, Unfinished,
};

use super::laboratory::{Outputs, check_margin, hinted, moving_method};
use super::options::{self, Position, finite};
use super::settings::{MarginArgs, parse_wind};
use super::zones::ReadArgs;
use super::{Outcome, terminal};

/// The camera's default range, in separations.
const CAMERA_RANGE: f64 = 20.0;

/// Fly among moving traffic, knowing only its past
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  wideberth simulate --planar --traffic tracks.csv --from 0,0 --to 900,0 \\\n    --depart 0 --speed 10 --separation 30 -o flight.svg\n\n\
                  Exit status 1 means that the drone did not arrive, or lost separation."
)]
pub struct Args {
    /// The traffic: CSV with id,time,lat,lon[,alt_m], or id,time,x,y with --planar
    #[arg(long, value_name = "FILE", required_unless_present = "generate")]
    traffic: Option<PathBuf>,
    /// Make up this many objects that cross the route, in place of --traffic
    #[arg(long, value_name = "N", conflicts_with = "traffic")]
    generate: Option<usize>,
    /// The start: LAT,LON, or X,Y with --planar
    #[arg(long, allow_hyphen_values = true, value_name = "P")]
    from: Position,
    /// The goal
    #[arg(long, allow_hyphen_values = true, value_name = "P")]
    to: Position,
    /// When to leave, on the traffic file's clock [default: its first report]
    #[arg(long, value_parser = seconds, value_name = "SECONDS")]
    depart: Option<f64>,
    /// The top speed through the air, in metres a second
    #[arg(long, default_value_t = 10.0, value_parser = finite, value_name = "V")]
    speed: f64,
    /// The horizontal distance to keep from all traffic, in metres
    #[arg(long, value_parser = finite, value_name = "D")]
    separation: f64,
    /// The largest acceleration, in metres a second squared [default: no limit]
    #[arg(long, value_parser = finite, value_name = "A")]
    acceleration: Option<f64>,
    /// The drone's altitude, on the datum of the traffic's alt_m [default: all traffic is level]
    #[arg(long, value_parser = finite, value_name = "M")]
    altitude: Option<f64>,
    /// Traffic this far above or below is clear
    #[arg(long, default_value_t = TrafficScenario::VERTICAL_SEPARATION_M, requires = "altitude", value_parser = finite, value_name = "M")]
    vertical_separation: f64,
    /// The lowest altitude to which the drone may give way [default: --altitude]
    #[arg(long, requires = "altitude", value_parser = finite, value_name = "M")]
    min_altitude: Option<f64>,
    /// The highest altitude to which it may give way [default: --altitude]
    #[arg(long, requires = "altitude", value_parser = finite, value_name = "M")]
    max_altitude: Option<f64>,
    /// How fast it then climbs and descends, in metres a second
    #[arg(long, default_value_t = AltitudeBand::CLIMB_RATE, value_parser = finite, value_name = "V")]
    climb_rate: f64,
    /// Where the wind blows from in degrees, and its speed in metres a second: 270,6
    #[arg(long, allow_hyphen_values = true, value_parser = parse_wind, value_name = "FROM,SPEED")]
    wind: Option<Wind>,
    /// Positions are X,Y in metres
    #[arg(long)]
    planar: bool,
    /// Zones to stay out of, at every height and time; may be repeated
    #[arg(long, value_name = "FILE")]
    zones: Vec<PathBuf>,
    /// The distance to keep from the zones, in metres
    #[arg(long, default_value_t = 30.0, value_parser = finite, value_name = "M")]
    margin: f64,
    #[command(flatten)]
    margins: MarginArgs,
    /// A zone or class of zones that may be entered; may be repeated
    #[arg(long, value_name = "ZONE")]
    allow: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// What flies the drone
    #[arg(long, visible_alias = "method", value_parser = moving_method(), default_value_t, value_name = "NAME")]
    planner: MovingMethod,
    /// A model from `train`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// Let a policy fly without the safety layer
    #[arg(long)]
    bare: bool,
    /// How the drone learns of the traffic
    #[arg(long, value_enum, default_value_t = SensorKind::Reports)]
    sensor: SensorKind,
    /// The standard deviation of a report's error on each axis, in metres [default: 0]
    #[arg(long, value_parser = finite, value_name = "M")]
    noise: Option<f64>,
    /// The share of reports that are lost, 0 to 1 [default: 0]
    #[arg(long, value_parser = finite, value_name = "SHARE")]
    dropout: Option<f64>,
    /// How far the camera sees, in metres [default: 20 separations]
    #[arg(long, value_parser = finite, value_name = "M")]
    range: Option<f64>,
    /// Give up after this long [default: over ten times the unhindered flight]
    #[arg(long, value_parser = finite, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// Seeds generated traffic, sensor errors and random trees
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Write the animation and a replan (.svg, .html), the result (.json) or the path (.csv)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum SensorKind {
    /// Each row of the traffic is a position report
    Reports,
    /// A simulated camera with a range sensor
    Camera,
}

/// Seconds, or a date and time for traffic that is timed by dates.
fn seconds(text: &str) -> Result<f64, String> {
    let instant = text.parse::<jiff::Timestamp>();
    instant.map(|it| it.as_duration().as_secs_f64()).or_else(|_| finite(text))
}

impl Args {
    fn sensor(&self) -> anyhow::Result<Sensor> {
        if self.sensor == SensorKind::Camera {
            ensure!(
                self.noise.or(self.dropout).is_none(),
                "--noise and --dropout are for reports; the camera has its own errors"
            );
            let range_m = self.range.unwrap_or(CAMERA_RANGE * self.separation);
            return Ok(Sensor::Camera { range_m });
        }
        ensure!(self.range.is_none(), "--range is for the camera\nhint: pass --sensor camera");
        let [noise_m, dropout] = [self.noise, self.dropout].map(Option::unwrap_or_default);
        Ok(Sensor::Reports { noise_m, dropout })
    }

    fn scenario(&self, depart_s: f64) -> anyhow::Result<TrafficScenario> {
        let space = options::space(self.planar);
        Ok(TrafficScenario {
            space,
            from: self.from.coord(space),
            to: self.to.coord(space),
            depart_s,
            speed: self.speed,
            acceleration: self.acceleration,
            separation_m: self.separation,
            vertical_separation_m: self.vertical_separation,
            altitude_m: self.altitude,
            band: self.altitude.and_then(|altitude_m| {
                AltitudeBand::about(
                    altitude_m,
                    self.min_altitude,
                    self.max_altitude,
                    self.climb_rate,
                )
            }),
            wind: self.wind.unwrap_or_default().velocity(),
            time_limit_s: self.time_limit,
            sensor: self.sensor()?,
            seed: self.seed,
        })
    }
}

fn explain_error(error: SimulationError) -> anyhow::Error {
    let hint = match error {
        SimulationError::BadPosition(_) => "positions are LAT,LON, or X,Y in metres with --planar",
        SimulationError::OtherSpace(Space::Geographic) => "drop --planar",
        SimulationError::OtherSpace(Space::Planar) => "pass --planar",
        SimulationError::TooLong(_) => "shorten the trip or --time-limit, or widen --separation",
        SimulationError::FliesLevel(_) => "drop --min-altitude and --max-altitude, or --planner",
        _ => return error.into(),
    };
    hinted(error, hint)
}

fn explain_warning(warning: &SimulationWarning) -> anyhow::Error {
    match warning {
        SimulationWarning::LongBraking(_) => {
            hinted(warning, "lower --speed, or widen --separation")
        }
        SimulationWarning::NoOwnAltitude => hinted(warning, "pass --altitude"),
        _ => warning.clone().into(),
    }
}

fn explain_reason(reason: &Unfinished) -> anyhow::Error {
    match reason {
        Unfinished::Blocked(_, zone) => hinted(
            reason,
            &format!("move it, or with authorisation pass --allow {}", options::shell_word(zone)),
        ),
        Unfinished::TimedOut => hinted(reason, "raise --time-limit"),
        _ => reason.clone().into(),
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = Outputs::new(&args.output, &["svg", "html", "json", "csv"])?;
    options::protect_inputs(&args.output, args.traffic.iter().chain(&args.zones))?;
    let margins_for = args.margins.by_selector();
    margins_for.values().chain([&args.margin]).try_for_each(|&margin_m| check_margin(margin_m))?;
    ensure!(
        args.planner.is_learned() || (args.model.is_none() && !args.bare),
        "--model and --bare are for the policies\nhint: pass one as --planner, such as cnn"
    );
    let controller = wideberth_learn::controller(args.planner, args.model.as_deref(), !args.bare)?;
    let recorded = args.traffic.as_deref().map(tracks::read).transpose()?;
    let span = recorded.as_ref().and_then(flight::time_span);
    let scenario = args.scenario(args.depart.or(span.map(|span| span.0)).unwrap_or(0.0))?;
    let generated = || flight::crossing_traffic(&scenario, args.generate.unwrap_or_default());
    let traffic = recorded.map_or_else(generated, Ok).map_err(explain_error)?;
    let zones = (!args.zones.is_empty()).then(|| args.reading.read(&args.zones, scenario.space));
    let zones = zones.transpose()?;
    terminal::warn(zones.as_ref().and_then(|file| file.validity_warning(jiff::Timestamp::now())));
    let airspace = zones.map(|file| Airspace::new(scenario.space, file.zones)).transpose()?;
    let rules =
        Rules { margin_m: args.margin, margins_for, allow: args.allow.clone(), ..Rules::default() };
    let checker = airspace.as_ref().map(|airspace| Checker::new(airspace, &rules));

    let zones = checker.as_ref();
    let simulation =
        flight::simulate(&scenario, &traffic, zones, &controller).map_err(explain_error)?;
    terminal::warn(&traffic.warnings);
    terminal::warn(simulation.warnings.iter().map(explain_warning));
    let published = outputs.publish(&simulation, args.json, |kind| match kind {
        "svg" => Ok(simulation.picture(zones)),
        "html" => Ok(simulation.html(zones)),
        _ => Ok(simulation.csv()),
    });
    if let Some(reason) = &simulation.reason {
        terminal::tell(format_args!("error: {}", explain_reason(reason)));
    }
    published?;
    Ok(if simulation.succeeded() { Outcome::Done } else { Outcome::NotClear })
}
