//! Keyword arguments as the library's settings, and Python's terms for them.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wideberth::{Hint, Setting, Wording};
use wideberth_formats::file;
use wideberth_options::FlightOptions;

use crate::error::{Error, Result};

/// Names settings as keyword arguments.
pub struct Keywords;

impl Wording for Keywords {
    fn name(&self, setting: Setting) -> String {
        match setting {
            Setting::DryBelowSea | Setting::SeaFloor | Setting::MissingIsSea => {
                format!("`Terrain(..., {}=True)`", setting.key())
            }
            _ => format!("`{}`", setting.key()),
        }
    }

    fn given(&self, setting: Setting, value: &str) -> String {
        match setting {
            Setting::LaunchHeading | Setting::ReturnHeight | Setting::Wait => {
                format!("`{}={value}`", setting.key())
            }
            _ => format!("`{}={}`", setting.key(), json!(value)),
        }
    }

    fn own_hint(&self, hint: &Hint) -> Option<String> {
        let words = "plan or repair again with `terrain=\"auto\"` to fetch it, \
                     `terrain` with your own files, or `ground` if it is level";
        match hint {
            Hint::GiveGround => Some(words.into()),
            Hint::AllowAll(zones) => {
                Some(format!("with authorisation, pass `allow={}`", json!(zones)))
            }
            _ => None,
        }
    }
}

/// The options in the JSON object `options`, filled from the profile at `vehicle`.
pub fn flight_options(options: &str, vehicle: Option<&Path>) -> Result<FlightOptions> {
    let given: Map<String, Value> = serde_json::from_str(options).map_err(Error::bad_input)?;
    let mut options = FlightOptions::deserialize(&given).map_err(|cause| {
        // Serde does not say which of the flattened fields was wrong.
        let is_wrong = |(name, value): &(&String, &Value)| {
            FlightOptions::deserialize(json!({*name: value})).is_err()
        };
        let name = given.iter().find(is_wrong).map_or("options", |(name, _)| name);
        Error::bad_input(format_args!("`{name}`: {cause}"))
    })?;
    if let Some(path) = vehicle {
        options.settings.add_vehicle(&file::text(&file::read(path)?)).map_err(|cause| {
            let name = path.display();
            Error::bad_input(format_args!("cannot use the vehicle profile {name}: {cause}"))
        })?;
    }
    Ok(options)
}
