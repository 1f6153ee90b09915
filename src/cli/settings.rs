//! The options of a flight, and the command's terms for them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use wideberth::{Airframe, Drone, Setting, Settings, Wind, Wording};
use wideberth_core::schedule::parse_time;
use wideberth_options::{FlightOptions, PlannerName};

use super::options::{Position, finite, shell_word};

/// Names settings as options.
pub struct Flags;

impl Wording for Flags {
    fn name(&self, setting: Setting) -> String {
        format!("--{}", setting.key().replace('_', "-"))
    }

    fn given(&self, setting: Setting, value: &str) -> String {
        format!("{} {}", self.name(setting), shell_word(value))
    }
}

/// The margins that some zones have in place of the default.
#[derive(clap::Args)]
pub struct MarginArgs {
    /// Another margin for zones by identifier, name, class, restriction or file: CTR=150; may be
    /// repeated, and the widest that matches wins
    #[arg(long, value_name = "ZONE=M", value_parser = parse_margin_for)]
    margin_for: Vec<(String, f64)>,
}

impl MarginArgs {
    pub fn by_selector(&self) -> BTreeMap<String, f64> {
        let mut narrowest_first = self.margin_for.clone();
        narrowest_first.sort_by(|a, b| a.1.total_cmp(&b.1));
        narrowest_first.into_iter().collect()
    }
}

/// What every flight is checked against.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct RuleArgs {
    /// The least distance from every zone, in metres
    #[arg(long, value_name = "M", default_value_t = Settings::default().margin)]
    margin: f64,
    #[command(flatten)]
    margins: MarginArgs,
    /// Lift zones by identifier, name, class or restriction; may be repeated
    #[arg(long, value_name = "ZONE")]
    allow: Vec<String>,
    /// Make zones costly instead of forbidden, by identifier, name, class or file; may be repeated
    #[arg(long, value_name = "ZONE")]
    caution: Vec<String>,

    /// Take the ground as level at this altitude, so that zone heights count
    #[arg(long, value_name = "M", help_heading = "Heights")]
    ground: Option<f64>,
    /// The least height above the ground [default with --terrain: 30]
    #[arg(long, value_name = "M", help_heading = "Heights")]
    min_height: Option<f64>,
    /// The greatest height above the ground [default with --terrain: 120]
    #[arg(long, value_name = "M", help_heading = "Heights")]
    max_height: Option<f64>,
    /// The least distance over or under a zone
    #[arg(long, value_name = "M", default_value_t = Settings::default().vertical_margin, help_heading = "Heights")]
    vertical_margin: f64,
    /// How far air pressure may move a flight level
    #[arg(long, value_name = "M", default_value_t = Settings::default().pressure_allowance, help_heading = "Heights")]
    pressure_allowance: f64,
    /// The geoid's height above the ellipsoid [default: EGM96's]
    #[arg(long, value_name = "M", help_heading = "Heights")]
    geoid: Option<f64>,

    /// When the flight leaves, such as 2027-05-01T10:00Z or `now`, so that zone times count
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Time")]
    depart: Option<Timestamp>,
    /// How many seconds early or late it may leave
    #[arg(long, value_name = "S", default_value_t = Settings::default().slack, help_heading = "Time")]
    slack: f64,

    /// rotor, wing or vtol [default: what a mission says; plans are for a rotor]
    #[arg(long, value_name = "KIND", help_heading = "Vehicle")]
    airframe: Option<Airframe>,
    /// The airspeed that it can hold, in metres a second [default: 10]
    #[arg(long, value_name = "M/S", help_heading = "Vehicle")]
    speed: Option<f64>,
    /// The fastest climb [default: 2.5]
    #[arg(long, value_name = "M/S", help_heading = "Vehicle")]
    climb_rate: Option<f64>,
    /// The fastest descent [default: 1.5]
    #[arg(long, value_name = "M/S", help_heading = "Vehicle")]
    descent_rate: Option<f64>,
    /// The longest flight, in seconds
    #[arg(long, value_name = "S", help_heading = "Vehicle")]
    endurance: Option<f64>,
    /// The tightest turn on wings; alone, it means --airframe wing [default: at 30° of bank]
    #[arg(long, value_name = "M", help_heading = "Vehicle")]
    turn_radius: Option<f64>,
    /// The heading on which a wing is launched, in degrees [default: any]
    #[arg(long, value_name = "DEG", help_heading = "Vehicle")]
    launch_heading: Option<f64>,
    /// Where the wind blows from in degrees, and its speed in metres a second: 270,6
    #[arg(long, value_name = "FROM,SPEED", value_parser = parse_wind)]
    #[arg(allow_hyphen_values = true, help_heading = "Vehicle")]
    wind: Option<Wind>,
    /// The watt hours in its battery
    #[arg(long, value_name = "WH", help_heading = "Vehicle")]
    battery: Option<f64>,
    /// The watts that it draws in cruise
    #[arg(long, value_name = "W", help_heading = "Vehicle")]
    cruise_power: Option<f64>,
    /// The watts in a hover [default: those in cruise]
    #[arg(long, value_name = "W", help_heading = "Vehicle")]
    hover_power: Option<f64>,
    /// The watts in its fastest climb [default: a third more]
    #[arg(long, value_name = "W", help_heading = "Vehicle")]
    climb_power: Option<f64>,
    /// The percentage of the battery and the endurance to keep on landing [default with --battery: 20]
    #[arg(long, value_name = "%", help_heading = "Vehicle")]
    reserve: Option<f64>,
    #[arg(long, value_name = "NAME", help_heading = "Vehicle", help = format!("The DJI aircraft that a .kmz file is for: {}", Drone::listed()))]
    drone: Option<String>,

    /// The height above take-off at which it is set to return [default: the autopilots' own]
    #[arg(long, value_name = "M", help_heading = "Lost link")]
    return_height: Option<f64>,
    /// Fail unless a return from every point is clear and keeps the reserve; plan for that
    #[arg(long, help_heading = "Lost link")]
    clear_returns: bool,
    /// Where a mission takes off that holds no home, as DJI's and Litchi's do not
    #[arg(long, value_name = "P", allow_hyphen_values = true, help_heading = "Lost link")]
    home: Option<Position>,
}

/// How a flight is planned.
#[derive(clap::Args)]
pub struct FlightArgs {
    /// The flight's height in metres: above take-off, or with --terrain above the ground
    #[arg(long, value_name = "M", default_value_t = Settings::default().height)]
    height: f64,
    /// Fly back from the goal to the start
    #[arg(long = "return")]
    round_trip: bool,
    #[arg(long, value_name = "NAME", default_value_t, help = PlannerName::listed())]
    planner: PlannerName,
    /// The seed of a planner that uses chance
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// A model from `train dqn-local`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// Add a costly ring this wide outside the margin of every zone
    #[arg(long, value_name = "M", default_value_t)]
    caution_ring: f64,
    /// How many metres of plain flight one costly metre is worth
    #[arg(long, value_name = "TIMES", default_value_t = Settings::default().caution_cost)]
    caution_cost: f64,
    /// The most points in the geofence; 0 for none
    #[arg(long, value_name = "N", default_value_t = Settings::default().fence_points)]
    fence_points: usize,
    /// The most bytes that ArduPilot may need for the geofence [default: 560, up to 64 points]
    #[arg(long, value_name = "N")]
    fence_bytes: Option<usize>,
    #[command(flatten)]
    rules: RuleArgs,
    /// A place other than home where it may land; may be repeated
    #[arg(long, value_name = "P", allow_hyphen_values = true, help_heading = "Lost link")]
    rally: Vec<Position>,
    /// How many seconds after --depart it may leave, if that makes the flight shorter
    #[arg(long, value_name = "S", default_value_t, help_heading = "Time")]
    wait: f64,
    /// The heading on which a wing lands, in degrees [default: into the wind, where there is room]
    #[arg(long, value_name = "DEG", help_heading = "Vehicle")]
    landing_heading: Option<f64>,
    /// The steepest slope on which a wing lands, in degrees [default: 5]
    #[arg(long, value_name = "DEG", help_heading = "Vehicle")]
    glide_slope: Option<f64>,
}

impl RuleArgs {
    pub fn options(&self) -> FlightOptions {
        let settings = Settings {
            margin: self.margin,
            margin_for: self.margins.by_selector(),
            allow: self.allow.clone(),
            caution: self.caution.clone(),
            ground: self.ground,
            min_height: self.min_height,
            max_height: self.max_height,
            vertical_margin: self.vertical_margin,
            pressure_allowance: self.pressure_allowance,
            geoid: self.geoid,
            depart: self.depart,
            slack: self.slack,
            airframe: self.airframe,
            speed: self.speed,
            climb_rate: self.climb_rate,
            descent_rate: self.descent_rate,
            endurance: self.endurance,
            turn_radius: self.turn_radius,
            launch_heading: self.launch_heading,
            wind: self.wind,
            battery: self.battery,
            cruise_power: self.cruise_power,
            hover_power: self.hover_power,
            climb_power: self.climb_power,
            reserve: self.reserve,
            drone: self.drone.clone(),
            return_height: self.return_height,
            clear_returns: self.clear_returns,
            home: self.home.map(Into::into),
            ..Settings::default()
        };
        FlightOptions { settings, ..FlightOptions::default() }
    }
}

impl FlightArgs {
    pub fn options(&self) -> FlightOptions {
        let settings = Settings {
            height: self.height,
            round_trip: self.round_trip,
            rally: self.rally.iter().copied().map(Into::into).collect(),
            wait: self.wait,
            landing_heading: self.landing_heading,
            glide_slope: self.glide_slope,
            caution_ring: self.caution_ring,
            caution_cost: self.caution_cost,
            fence_points: self.fence_points,
            fence_bytes: self.fence_bytes,
            ..self.rules.options().settings
        };
        FlightOptions {
            planner: self.planner,
            seed: self.seed,
            model: self.model.clone(),
            settings,
        }
    }
}

fn parse_margin_for(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('=').filter(|(selector, _)| !selector.trim().is_empty());
    parts
        .and_then(|(selector, metres)| Some((selector.into(), finite(metres.trim()).ok()?)))
        .ok_or("expected a zone, class or file and its margin in metres, such as CTR=150")
}

pub fn parse_wind(text: &str) -> Result<Wind, &'static str> {
    let parts = text.split_once([',', '/']);
    let numbers = parts
        .and_then(|(from, speed)| Some([from.trim().parse().ok()?, speed.trim().parse().ok()?]));
    numbers
        .map(Wind::from)
        .ok_or("expected the direction that it blows from and its speed, such as 270,6")
}
