//! The options of a flight, as the command, the map and Python all take them.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wideberth_core::schedule::parse_time;
use wideberth_core::terrain::Terrain;
use wideberth_core::{Caution, Ground, Rules, Vehicle, Wind};

const DEFAULT_BAND_M: (f64, f64) = (30.0, 120.0);
const PROFILE_VERSION: u32 = 1;

/// An option or position that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// What every flight is checked against.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RuleSettings {
    /// The least distance from every zone, in metres
    #[arg(long, value_name = "M", default_value_t = Self::default().margin, allow_hyphen_values = true)]
    pub margin: f64,
    /// Lift zones by identifier, name, class or restriction; may be repeated
    #[arg(long, value_name = "ZONE")]
    pub allow: Vec<String>,
    /// Make zones costly instead of forbidden, by identifier, name, class or file; may be repeated
    #[arg(long, value_name = "ZONE")]
    pub caution: Vec<String>,

    /// Take the ground as level at this height above the sea, so that zone heights count
    #[arg(long, value_name = "M", allow_hyphen_values = true, help_heading = "Heights")]
    pub ground: Option<f64>,
    /// The least height above the ground [default with --terrain: 30]
    #[arg(long, value_name = "M", allow_hyphen_values = true, help_heading = "Heights")]
    pub min_height: Option<f64>,
    /// The greatest height above the ground [default with --terrain: 120]
    #[arg(long, value_name = "M", allow_hyphen_values = true, help_heading = "Heights")]
    pub max_height: Option<f64>,
    /// The least distance over or under a zone
    #[arg(long, value_name = "M", default_value_t = Self::default().vertical_margin)]
    #[arg(allow_hyphen_values = true, help_heading = "Heights")]
    pub vertical_margin: f64,
    /// How far air pressure may move a flight level
    #[arg(long, value_name = "M", default_value_t = Self::default().pressure_allowance)]
    #[arg(allow_hyphen_values = true, help_heading = "Heights")]
    pub pressure_allowance: f64,
    /// The geoid's height above the ellipsoid [default: anything from -107 to 86]
    #[arg(long, value_name = "M", allow_hyphen_values = true, help_heading = "Heights")]
    pub geoid: Option<f64>,

    /// When the flight leaves, such as 2027-05-01T10:00Z or `now`, so that zone times count
    #[arg(long, value_name = "TIME", help_heading = "Time")]
    pub depart: Option<String>,
    /// How many seconds early or late it may leave
    #[arg(long, value_name = "S", default_value_t = Self::default().slack)]
    #[arg(allow_hyphen_values = true, help_heading = "Time")]
    pub slack: f64,

    /// Cruise airspeed, in metres a second [default: 10]
    #[arg(long, value_name = "M/S", allow_hyphen_values = true, help_heading = "Vehicle")]
    pub speed: Option<f64>,
    /// The fastest climb [default: 3]
    #[arg(long, value_name = "M/S", allow_hyphen_values = true, help_heading = "Vehicle")]
    pub climb_rate: Option<f64>,
    /// The fastest descent [default: 2]
    #[arg(long, value_name = "M/S", allow_hyphen_values = true, help_heading = "Vehicle")]
    pub descent_rate: Option<f64>,
    /// The longest flight, in seconds
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = "Vehicle")]
    pub endurance: Option<f64>,
    /// A fixed wing's tightest turn
    #[arg(long, value_name = "M", allow_hyphen_values = true, help_heading = "Vehicle")]
    pub turn_radius: Option<f64>,
    /// Where the wind blows from in degrees, and its speed in metres a second: 270,6
    #[arg(long, value_name = "FROM,SPEED", value_parser = parse_wind)]
    #[arg(allow_hyphen_values = true, help_heading = "Vehicle")]
    pub wind: Option<[f64; 2]>,
}

/// How a route is planned.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The flight's height in metres: above take-off, or with --terrain above the ground
    #[arg(long, value_name = "M", default_value_t = Self::default().height, allow_hyphen_values = true)]
    pub height: f64,
    /// Fly back from the goal to the start
    #[arg(long = "return")]
    #[serde(rename = "return", alias = "round_trip")]
    pub round_trip: bool,
    /// exact, rrt, random-walk, q-learning, epsilon-greedy, sarsa, dqn or dqn-local
    #[arg(long, value_name = "NAME", default_value_t = Self::default().planner)]
    pub planner: String,
    /// The seed of a planner that uses chance
    #[arg(long, value_name = "N", default_value_t)]
    pub seed: u64,
    /// A model from `train dqn-local`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    // No request to the map server may name a path.
    #[serde(skip)]
    pub model: Option<PathBuf>,
    /// Add a costly ring this wide outside the margin of every zone
    #[arg(long, value_name = "M", default_value_t, allow_hyphen_values = true)]
    pub caution_ring: f64,
    /// How many metres of plain flight one costly metre is worth
    #[arg(long, value_name = "TIMES", default_value_t = Self::default().caution_cost, allow_hyphen_values = true)]
    pub caution_cost: f64,
    /// The most points in the geofence of a .plan file; 0 for none
    #[arg(long, value_name = "N", default_value_t = Self::default().fence_points)]
    pub fence_points: usize,
    /// What the route is checked against.
    #[command(flatten)]
    #[serde(flatten)]
    pub rules: RuleSettings,
}

impl Default for RuleSettings {
    fn default() -> Self {
        let rules = Rules::default();
        Self {
            margin: rules.margin_m,
            allow: Vec::new(),
            caution: Vec::new(),
            ground: None,
            min_height: None,
            max_height: None,
            vertical_margin: rules.vertical_margin_m,
            pressure_allowance: rules.pressure_allowance_m,
            geoid: None,
            depart: None,
            slack: rules.slack_s,
            speed: None,
            climb_rate: None,
            descent_rate: None,
            endurance: None,
            turn_radius: None,
            wind: None,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            height: 60.0,
            round_trip: false,
            planner: "exact".into(),
            seed: 0,
            model: None,
            caution_ring: 0.0,
            caution_cost: Rules::default().caution.cost,
            fence_points: 64,
            rules: RuleSettings::default(),
        }
    }
}

/// A vehicle's stored profile.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Profile {
    #[serde(rename = "version", default)]
    _version: u32,
    #[serde(rename = "name", default)]
    _name: String,
    #[serde(alias = "speed_mps")]
    speed: Option<f64>,
    #[serde(alias = "climb-rate")]
    climb_rate: Option<f64>,
    #[serde(alias = "descent-rate")]
    descent_rate: Option<f64>,
    #[serde(alias = "endurance_s")]
    endurance: Option<f64>,
    #[serde(alias = "turn-radius", alias = "turn_radius_m")]
    turn_radius: Option<f64>,
}

impl RuleSettings {
    /// Fills the vehicle's options that are not set from the TOML profile in `text`.
    pub fn add_vehicle(&mut self, text: &str) -> Result<(), BadInput> {
        let unreadable = |error: toml::de::Error| BadInput(error.to_string().trim_end().into());
        let table: toml::Table = text.parse().map_err(unreadable)?;
        if table.is_empty() {
            return Err(BadInput("it is empty".into()));
        }
        let version = table.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| version > i64::from(PROFILE_VERSION)) {
            return Err(BadInput(format!(
                "it is a version {version} profile, and this wideberth reads version {PROFILE_VERSION}"
            )));
        }
        let profile: Profile = toml::from_str(text).map_err(unreadable)?;
        self.speed = self.speed.or(profile.speed);
        self.climb_rate = self.climb_rate.or(profile.climb_rate);
        self.descent_rate = self.descent_rate.or(profile.descent_rate);
        self.endurance = self.endurance.or(profile.endurance);
        self.turn_radius = self.turn_radius.or(profile.turn_radius);
        Ok(())
    }

    /// The rules that these options and `terrain` give.
    pub fn rules(&self, terrain: Option<Arc<dyn Terrain>>) -> Result<Rules, BadInput> {
        let (defaults, usual) = (Rules::default(), Vehicle::default());
        let optional =
            |name, value: Option<f64>, range| value.map(|v| within(name, v, range)).transpose();
        let has_band = terrain.is_some() || self.min_height.or(self.max_height).is_some();
        let ground = match (terrain, optional("ground", self.ground, -500.0..=9_000.0)?) {
            (Some(_), Some(_)) => {
                return Err(BadInput("give --terrain or --ground, not both".into()));
            }
            (None, None) if has_band => {
                return Err(BadInput(
                    "--min-height and --max-height need --terrain or --ground".into(),
                ));
            }
            (terrain, level) => terrain.map(Ground::Terrain).or(level.map(Ground::Level)),
        };
        let least_m = within("min-height", self.min_height.unwrap_or(DEFAULT_BAND_M.0), 0.0..=2e4)?;
        let most_m =
            within("max-height", self.max_height.unwrap_or(DEFAULT_BAND_M.1), least_m..=2e4)?;
        let [from_deg, wind_mps] = self.wind.unwrap_or_default();
        let depart = self.depart.as_deref().map(parse_time).transpose();
        Ok(Rules {
            margin_m: within("margin", self.margin, 0.0..=50_000.0)?,
            allow: self.allow.clone(),
            caution: Caution { zones: self.caution.clone(), ..defaults.caution },
            ground,
            band_m: has_band.then_some((least_m, most_m)),
            vertical_margin_m: within("vertical-margin", self.vertical_margin, 0.0..=1e4)?,
            pressure_allowance_m: within("pressure-allowance", self.pressure_allowance, 0.0..=1e4)?,
            geoid_m: optional("geoid", self.geoid, -110.0..=90.0)?,
            depart: depart.map_err(|error| BadInput(format!("--depart: {error}")))?,
            slack_s: within("slack", self.slack, 0.0..=604_800.0)?,
            vehicle: Vehicle {
                speed_mps: within("speed", self.speed.unwrap_or(usual.speed_mps), 0.01..=1e3)?,
                climb_mps: within(
                    "climb-rate",
                    self.climb_rate.unwrap_or(usual.climb_mps),
                    0.01..=1e3,
                )?,
                descent_mps: within(
                    "descent-rate",
                    self.descent_rate.unwrap_or(usual.descent_mps),
                    0.01..=1e3,
                )?,
                endurance_s: optional("endurance", self.endurance, 1.0..=1e7)?,
                turn_radius_m: within("turn-radius", self.turn_radius.unwrap_or(0.0), 0.0..=2e4)?,
            },
            wind: Wind {
                from_deg: within("wind's direction", from_deg, -360.0..=360.0)?,
                speed_mps: within("wind's speed", wind_mps, 0.0..=1e3)?,
            },
        })
    }
}

impl Settings {
    /// The rules that these options and `terrain` give.
    pub fn rules(&self, terrain: Option<Arc<dyn Terrain>>) -> Result<Rules, BadInput> {
        let mut rules = self.rules.rules(terrain)?;
        rules.caution.ring_m = within("caution-ring", self.caution_ring, 0.0..=50_000.0)?;
        rules.caution.cost = within("caution-cost", self.caution_cost, 1.0..=1e3)?;
        let height_m = within("height", self.height, 0.0..=2e4)?;
        match rules.band_m {
            Some((least_m, most_m)) if !(least_m..=most_m).contains(&height_m) => {
                Err(BadInput(format!(
                    "--height {height_m} is not between --min-height {least_m} and --max-height {most_m}\n\
                 hint: change the height, or those limits"
                )))
            }
            _ => Ok(rules),
        }
    }
}

fn within(option: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, BadInput> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(BadInput(format!(
        "--{option} must be from {} to {}, not {value}",
        range.start(),
        range.end()
    )))
}

fn parse_wind(text: &str) -> Result<[f64; 2], &'static str> {
    let parts = text.split_once([',', '/']);
    let numbers = parts
        .and_then(|(from, speed)| Some([from.trim().parse().ok()?, speed.trim().parse().ok()?]));
    numbers.ok_or("expected the direction that it blows from and its speed, such as 270,6")
}
