//! What the tracker says about one frame.

use std::fmt;

use wideberth_draw::{Chart, Series, colour};

use crate::{Picture, Rect};

/// How far a sighting can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrackState {
    /// The object was found in this frame.
    Tracking,
    /// It was not: the box is the filter's prediction.
    Coasting,
    /// The misses have run out. The box is the last prediction, and the search goes on.
    Lost,
}

/// The result for one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Where the object is.
    pub rect: Rect,
    /// Whether it was seen there.
    pub state: TrackState,
    /// How sure the tracker is of its best match in this frame, from 0 to 1. It is no probability.
    pub confidence: f64,
}

impl fmt::Display for TrackState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Tracking => "tracking",
            Self::Coasting => "coasting",
            Self::Lost => "lost",
        })
    }
}

impl Sighting {
    /// Draws the box: green for tracking, yellow for coasting, red for lost.
    pub fn draw(&self, picture: &mut Picture) {
        let colour = match self.state {
            TrackState::Tracking => [0, 230, 120],
            TrackState::Coasting => [255, 210, 0],
            TrackState::Lost => [240, 50, 40],
        };
        let thickness = (picture.size()[1] / 400).max(2);
        picture.outline(self.rect, thickness as f64, colour);
    }
}

/// The confidence of each of a clip's `sightings`, coloured by its state, as SVG.
pub fn confidence_chart(sightings: &[Sighting], min_confidence: f64) -> String {
    let level = [(0.0, min_confidence), (sightings.len() as f64, min_confidence)];
    let mut chart = Chart::new("The tracker's confidence", "frame", "confidence")
        .size(760.0, 360.0)
        .with(Series::line("needed", level).dashed().colour(colour::GREY));
    for (state, colour) in [
        (TrackState::Tracking, colour::GREEN),
        (TrackState::Coasting, colour::ORANGE),
        (TrackState::Lost, colour::RED),
    ] {
        let frames = sightings.iter().enumerate().filter(|(_, it)| it.state == state);
        let dots = frames.map(|(frame, it)| (frame as f64, it.confidence));
        chart = chart.with(Series::dots(state.to_string(), dots).colour(colour));
    }
    chart.svg()
}
