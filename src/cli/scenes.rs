//! The options of the scenes among moving circles, which `train` and `compare` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use wideberth_sim::square::{SceneFamily, SceneOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Moving obstacles")]
pub struct SceneArgs {
    /// The kind of scenes; the options below change it
    #[arg(long, default_value_t, value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(SceneFamily::VARIANTS).try_map(|name| name.parse::<SceneFamily>()))]
    scenes: SceneFamily,
    /// How many circles move
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// The speed of the fastest circles over the drone's
    #[arg(long, allow_negative_numbers = true, value_name = "RATIO")]
    speed_ratio: Option<f64>,
    /// The drone's largest acceleration, in top speeds a second; inf for no limit
    #[arg(long, allow_negative_numbers = true, value_name = "A")]
    acceleration: Option<f64>,
    /// The standard deviation of a range or a position, in sides of the square
    #[arg(long, allow_negative_numbers = true, value_name = "SIDES")]
    noise: Option<f64>,
    /// The share of steps at which the scan and the reports are lost, 0 to 1
    #[arg(long, allow_negative_numbers = true, value_name = "SHARE")]
    dropout: Option<f64>,
    /// Hide a circle behind another from the planners too
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    occlusion: Option<bool>,
}

impl SceneArgs {
    pub fn options(&self) -> anyhow::Result<SceneOptions> {
        let usual = self.scenes.options();
        let options = SceneOptions {
            count: self.count.unwrap_or(usual.count),
            speed_ratio: self.speed_ratio.unwrap_or(usual.speed_ratio),
            acceleration: self
                .acceleration
                .or(usual.acceleration)
                .filter(|&it| it != f64::INFINITY),
            noise: self.noise.unwrap_or(usual.noise),
            dropout: self.dropout.unwrap_or(usual.dropout),
            occlusion: self.occlusion.unwrap_or(usual.occlusion),
        };
        Ok(options.checked()?)
    }
}
