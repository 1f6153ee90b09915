//! A vehicle's stored profile, in TOML.

use serde::Deserialize;
use wideberth_core::Airframe;

use crate::{Error, Settings};

const VERSION: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VehicleProfile {
    #[serde(rename = "version", default)]
    _version: u32,
    #[serde(rename = "name", default)]
    _name: String,
    airframe: Option<Airframe>,
    // Version 1 has all of these spellings.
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
    glide_slope: Option<f64>,
    battery: Option<f64>,
    cruise_power: Option<f64>,
    hover_power: Option<f64>,
    climb_power: Option<f64>,
    reserve: Option<f64>,
    return_height: Option<f64>,
    drone: Option<String>,
}

impl Settings {
    /// Fills the vehicle's settings that are not set from the TOML profile in `text`.
    ///
    /// ```
    /// let mut settings = wideberth::Settings { speed: Some(20.0), ..Default::default() };
    /// settings.add_vehicle("airframe = 'vtol'\nspeed = 18")?;
    /// assert_eq!((settings.airframe, settings.speed), (Some(wideberth::Airframe::Vtol), Some(20.0)));
    /// # Ok::<(), wideberth::Error>(())
    /// ```
    pub fn add_vehicle(&mut self, text: &str) -> Result<(), Error> {
        self.take_vehicle(text, true)
    }

    /// Gives all the vehicle's settings the values of the TOML profile in `text`, or their defaults.
    pub fn replace_vehicle(&mut self, text: &str) -> Result<(), Error> {
        self.take_vehicle(text, false)
    }

    fn take_vehicle(&mut self, text: &str, keeps_own: bool) -> Result<(), Error> {
        let unreadable = |error: toml::de::Error| {
            let line = error
                .span()
                .map(|span| format!("line {}: ", text[..span.start].matches('\n').count() + 1));
            Error::Profile(line.unwrap_or_default() + error.message())
        };
        let table: toml::Table = text.parse().map_err(unreadable)?;
        if table.is_empty() {
            return Err(Error::Profile("it is empty".into()));
        }
        let version = table.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| version > VERSION) {
            let cause = format!(
                "it is a version {version} profile, and this wideberth reads version {VERSION}"
            );
            return Err(Error::Profile(cause));
        }
        let profile: VehicleProfile = toml::from_str(text).map_err(unreadable)?;
        macro_rules! take {
            ($($field:ident),*) => { $(self.$field = self.$field.take().filter(|_| keeps_own).or(profile.$field);)* };
        }
        take!(airframe, speed, climb_rate, descent_rate, endurance, turn_radius, glide_slope);
        take!(battery, cruise_power, hover_power, climb_power, reserve, return_height, drone);
        Ok(())
    }
}
