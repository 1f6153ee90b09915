//! The chart that compares the camera's modes.

use wideberth_draw::{Chart, Series};

use super::{CameraScenario, FRAME_RATE, ScenarioError, TrackingLoop};

/// Runs `scenario` in both modes, with and without stabilisation, and draws as SVG how far the
/// aircraft is from the middle of the frame.
pub fn modes_chart(scenario: CameraScenario) -> Result<String, ScenarioError> {
    let title = "The aircraft's distance from the middle of the frame";
    let mut chart = Chart::new(title, "seconds", "pixels").size(760.0, 400.0);
    for (name, automatic, stabilised) in [
        ("automatic", true, true),
        ("automatic, unstabilised", true, false),
        ("operator", false, true),
        ("operator, unstabilised", false, false),
    ] {
        let shots = TrackingLoop::new(CameraScenario { automatic, stabilised, ..scenario })?;
        let times = (0..).map(|frame| f64::from(frame) / FRAME_RATE);
        let line = Series::line(name, times.zip(shots.map(|shot| shot.off_centre_px())));
        chart = chart.with(if automatic { line } else { line.dashed() });
    }
    Ok(chart.svg())
}
