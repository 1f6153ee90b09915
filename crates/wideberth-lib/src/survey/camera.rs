//! Mapping cameras: those that are shipped, and a user's own in TOML.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;

/// A camera that looks straight down.
///
/// ```
/// let camera = wideberth::survey::Sensor::parse("sensor_mm = [36, 24]\nfocal_mm = 50\npixels = [6000, 4000]")?;
/// assert_eq!((camera.footprint_m(100.0), camera.resolution_cm(100.0)), ([72.0, 48.0], 1.2));
/// # Ok::<(), wideberth::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Sensor {
    #[serde(default)]
    version: u32,
    /// Across the lines and along them.
    sensor_mm: [f64; 2],
    focal_mm: f64,
    pixels: [u32; 2],
}

impl Sensor {
    /// The shipped cameras, by name.
    pub fn shipped() -> BTreeMap<String, Self> {
        toml::from_str(include_str!("cameras.toml")).expect("a test reads the shipped cameras")
    }

    /// The shipped camera of this name, in any case.
    pub fn named(name: &str) -> Result<Self, Error> {
        let shipped = Self::shipped();
        shipped.get(&name.to_lowercase()).copied().ok_or_else(|| {
            let names = shipped.into_keys().collect::<Vec<_>>().join(", ");
            Error::Survey(format!("there is no camera or file `{name}`; choose from {names}"))
        })
    }

    /// The camera in the TOML `text`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let unusable = |cause: &str| Error::Survey(format!("cannot use the camera: {cause}"));
        let camera: Self = toml::from_str(text).map_err(|error| unusable(error.message()))?;
        let sizes = [camera.sensor_mm[0], camera.sensor_mm[1], camera.focal_mm];
        if camera.version > VERSION {
            return Err(unusable(&format!(
                "its version is {}, and this wideberth reads {VERSION}",
                camera.version
            )));
        } else if camera.pixels.contains(&0) || !sizes.iter().all(|mm| (0.1..=1e4).contains(mm)) {
            return Err(unusable(
                "its sizes must be from 0.1 to 10,000 mm, and its pixels above 0",
            ));
        }
        Ok(camera)
    }

    /// The ground in one picture from `height_m`, across the lines and along them, in metres.
    pub fn footprint_m(&self, height_m: f64) -> [f64; 2] {
        self.sensor_mm.map(|side_mm| side_mm * height_m / self.focal_mm)
    }

    /// The ground in one pixel from `height_m`, in centimetres.
    pub fn resolution_cm(&self, height_m: f64) -> f64 {
        100.0 * self.footprint_m(height_m)[0] / f64::from(self.pixels[0])
    }
}

#[test]
fn the_shipped_cameras_have_square_pixels() {
    for (name, Sensor { sensor_mm, pixels, .. }) in Sensor::shipped() {
        let [across, along] = [0, 1].map(|side| sensor_mm[side] / f64::from(pixels[side]));
        assert!((across / along - 1.0).abs() < 0.01, "{name}");
    }
}
