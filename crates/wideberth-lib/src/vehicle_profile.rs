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
        self.airframe = self.airframe.or(profile.airframe);
        self.speed = self.speed.or(profile.speed);
        self.climb_rate = self.climb_rate.or(profile.climb_rate);
        self.descent_rate = self.descent_rate.or(profile.descent_rate);
        self.endurance = self.endurance.or(profile.endurance);
        self.turn_radius = self.turn_radius.or(profile.turn_radius);
        self.glide_slope = self.glide_slope.or(profile.glide_slope);
        Ok(())
    }
}
