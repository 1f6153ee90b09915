//! `wideberth simulate`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use wideberth_core::{Airspace, Checker, Rules};
use wideberth_formats::{file, tracks};
use wideberth_plan::moving::Vehicle;
use wideberth_sim::flight::{self, Method, Scenario, Sensor};

use super::options::{self, Position, finite};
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
    /// The top speed, in metres a second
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
    #[arg(long, default_value_t = Scenario::VERTICAL_SEPARATION_M, requires = "altitude", value_parser = finite, value_name = "M")]
    vertical_separation: f64,
    /// Positions are X,Y in metres
    #[arg(long)]
    planar: bool,
    /// Zones to stay out of, at every height and time; may be repeated
    #[arg(long, value_name = "FILE")]
    zones: Vec<PathBuf>,
    /// The distance to keep from the zones, in metres
    #[arg(long, default_value_t = 30.0, value_parser = finite, value_name = "M")]
    margin: f64,
    /// A zone or class of zones that may be entered; may be repeated
    #[arg(long, value_name = "ZONE")]
    allow: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// What flies the drone
    #[arg(long, visible_alias = "method", value_enum, default_value_t = Name::SpaceTime, value_name = "NAME")]
    planner: Name,
    /// A model from `train`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// Let a policy fly without the safety layer
    #[arg(long)]
    bare: bool,
    /// How the drone learns of the traffic
    #[arg(long, value_enum, default_value_t = Source::Reports)]
    sensor: Source,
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

/// The methods that fly among moving obstacles.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Name {
    Straight,
    RrtReplan,
    SpaceTime,
    Cnn,
    CnnLstm,
}

impl Name {
    /// The policy's name, if this is a learned method.
    pub fn policy(self) -> Option<&'static str> {
        match self {
            Self::Cnn => Some("cnn"),
            Self::CnnLstm => Some("cnn-lstm"),
            Self::Straight | Self::RrtReplan | Self::SpaceTime => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Source {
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
        if self.sensor == Source::Camera {
            ensure!(
                self.noise.or(self.dropout).is_none(),
                "--noise and --dropout are for reports; the camera has its own errors"
            );
            return Ok(Sensor::Camera {
                range_m: self.range.unwrap_or(CAMERA_RANGE * self.separation),
            });
        }
        ensure!(self.range.is_none(), "--range is for the camera\nhint: pass --sensor camera");
        Ok(Sensor::Reports {
            noise_m: self.noise.unwrap_or(0.0),
            dropout: self.dropout.unwrap_or(0.0),
        })
    }

    fn method(&self) -> anyhow::Result<Method> {
        if let Some(name) = self.planner.policy() {
            let policy = wideberth_learn::policy(name, self.model.as_deref())?;
            return Ok(Method::Policy { name: name.to_owned(), policy, guarded: !self.bare });
        }
        ensure!(
            self.model.is_none() && !self.bare,
            "--model and --bare are for the policies\nhint: pass --planner cnn or --planner cnn-lstm"
        );
        Ok(match self.planner {
            Name::Straight => Method::Straight,
            Name::RrtReplan => Method::RrtReplan,
            _ => Method::SpaceTime,
        })
    }

    fn scenario(&self, depart_s: f64) -> anyhow::Result<Scenario> {
        let space = options::space(self.planar);
        Ok(Scenario {
            space,
            from: self.from.coord(space),
            to: self.to.coord(space),
            depart_s,
            vehicle: Vehicle { speed: self.speed, acceleration: self.acceleration },
            separation_m: self.separation,
            vertical_separation_m: self.vertical_separation,
            altitude_m: self.altitude,
            time_limit_s: self.time_limit,
            sensor: self.sensor()?,
            seed: self.seed,
        })
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let kinds =
        args.output.iter().map(|path| options::output_kind(path, &["svg", "html", "json", "csv"]));
    let kinds = kinds.collect::<anyhow::Result<Vec<_>>>()?;
    options::protect_inputs(&args.output, args.traffic.iter().chain(&args.zones))?;
    ensure!(
        (0.0..=1e5).contains(&args.margin),
        "the margin must lie between 0 and 100000, not {}",
        args.margin
    );
    let method = args.method()?;
    let recorded = args.traffic.as_deref().map(tracks::read).transpose()?;
    let span = recorded.as_ref().and_then(flight::time_span);
    let scenario = args.scenario(args.depart.or(span.map(|span| span.0)).unwrap_or(0.0))?;
    let traffic = match recorded {
        Some(traffic) => traffic,
        None => flight::crossing_traffic(&scenario, args.generate.context("no traffic is given")?)?,
    };
    let zones = (!args.zones.is_empty()).then(|| args.reading.read(&args.zones, scenario.space));
    let zones = zones.transpose()?;
    terminal::warn(zones.as_ref().and_then(|file| file.validity_warning(jiff::Timestamp::now())));
    let airspace = zones.map(|file| Airspace::new(scenario.space, file.zones)).transpose()?;
    let rules = Rules { margin_m: args.margin, allow: args.allow.clone(), ..Rules::default() };
    let checker = airspace.as_ref().map(|airspace| Checker::new(airspace, &rules));

    let simulation = flight::simulate(&scenario, &traffic, checker.as_ref(), method)?;
    terminal::warn(traffic.warnings.iter().chain(&simulation.warnings));
    // The result is printed even if a file fails, and the files written even if the reader left.
    let printed = if args.json {
        terminal::print_json(&simulation)
    } else {
        terminal::print(simulation.summary())
    };
    if let Some(reason) = &simulation.reason {
        terminal::tell(format_args!("error: {reason}"));
    }
    for (path, kind) in args.output.iter().zip(kinds) {
        let content = match kind.as_str() {
            "svg" => simulation.picture(checker.as_ref()),
            "html" => simulation.html(checker.as_ref()),
            "csv" => simulation.csv(),
            _ => serde_json::to_string_pretty(&simulation)? + "\n",
        };
        file::write(path, content)?;
    }
    printed?;
    Ok(if simulation.succeeded() { Outcome::Done } else { Outcome::NotClear })
}
