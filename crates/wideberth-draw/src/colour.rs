//! Colours that stay apart under the common kinds of colour blindness (Okabe and Ito's set).

/// Routes, and the first series.
pub const BLUE: &str = "#0072b2";
/// Caution.
pub const ORANGE: &str = "#e69f00";
/// Starts and successes.
pub const GREEN: &str = "#009e73";
/// Keep-out areas and failures.
pub const RED: &str = "#d55e00";
/// A further series.
pub const PURPLE: &str = "#cc79a7";
/// A further series.
pub const SKY: &str = "#56b4e9";
/// Highlights; too pale for thin lines.
pub const YELLOW: &str = "#f0e442";
/// Text.
pub const INK: &str = "#1f2933";
/// Things of second rank.
pub const GREY: &str = "#7b8794";
/// Grid lines and frames.
pub const FAINT: &str = "#e1e5ea";
/// The background.
pub const PAPER: &str = "#ffffff";

/// The colour of the series at `index`; the colours repeat after seven.
pub fn series(index: usize) -> &'static str {
    [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK][index % 7]
}

/// A colour from dark blue at 0 to yellow at 1, steadily rising in lightness.
pub fn ramp(share: f64) -> String {
    const STOPS: [[f64; 3]; 4] =
        [[30.0, 40.0, 100.0], [35.0, 115.0, 150.0], [90.0, 185.0, 130.0], [250.0, 235.0, 110.0]];
    let along = share.clamp(0.0, 1.0) * 3.0;
    let stop = (along as usize).min(2);
    let [red, green, blue] = [0, 1, 2].map(|part| {
        let (low, high) = (STOPS[stop][part], STOPS[stop + 1][part]);
        (low + (high - low) * (along - stop as f64)) as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}
