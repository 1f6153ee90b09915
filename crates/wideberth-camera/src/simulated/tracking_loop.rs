//! The pan and tilt tracking loop of Kvasnikov and others (2021): it keeps an aircraft in view, and
//! hands the camera back to the operator when that is lost.

use std::fmt;

use serde::Serialize;
use wideberth_core::Point;
use wideberth_track::design::Gains;
use wideberth_track::{Filter, FilterSettings};

use super::mount::{Mount, jitter_deg, shortest_turn};
use super::renderer::{Renderer, direction_at, pixel_of};
use super::scenario::{CameraScenario, FRAME_RATE, NOISE_PX, PIXELS_PER_DEG, ScenarioError};
use crate::{Picture, Rect, Sighting, TrackState, Tracker, TrackerSettings};

const PERIOD_S: f64 = 1.0 / FRAME_RATE;
/// The operator points at where the aircraft was this long ago.
const REACTION_S: f64 = 0.25;
/// The fastest that the operator turns the camera, in degrees per second.
const OPERATOR_RATE: f64 = 10.0;
/// The operator marks the aircraft once the camera, but for its rocking, points this near it.
const MARK_WITHIN_PX: f64 = 12.0;

/// One frame of a run.
#[derive(Clone, Debug)]
pub struct Shot {
    /// What the camera saw.
    pub picture: Picture,
    /// Where the aircraft really was.
    pub truth: Rect,
    /// In automatic mode, the search window and what was found in it; none while the operator
    /// points.
    pub search: Option<(Rect, Sighting)>,
}

/// What a run has come to so far.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TrackingSummary {
    /// The manoeuvre flown, in degrees per second squared.
    pub manoeuvre: f64,
    /// The largest one that the design holds.
    pub holdable_manoeuvre: f64,
    /// How many frames were taken.
    pub frames: u32,
    /// In how many the aircraft was found.
    pub frames_tracking: u32,
    /// In how many the camera was steered by extrapolation.
    pub frames_coasting: u32,
    /// The farthest that a found position was from the truth.
    pub largest_error_px: f64,
    /// When the automatic mode took over, if it did.
    pub automatic_from_s: Option<f64>,
    /// When it signalled the loss and handed over to the operator, if it did.
    pub handed_over_s: Option<f64>,
    /// The jitter of a line of sight held still, with stabilisation: RMS, in degrees.
    pub jitter_deg: f64,
    /// The same without it.
    pub unstabilised_jitter_deg: f64,
}

/// A run of the simulated camera, a [`Shot`] at a time.
///
/// ```
/// use wideberth_camera::simulated::{CameraScenario, TrackingLoop};
///
/// let camera = TrackingLoop::new(CameraScenario { duration_s: 1.5, ..CameraScenario::DEFAULT })?;
/// let last = camera.last().unwrap();
/// assert!(last.search.unwrap().1.rect.overlap(last.truth) > 0.6);
/// # Ok::<(), wideberth_camera::simulated::ScenarioError>(())
/// ```
pub struct TrackingLoop {
    scenario: CameraScenario,
    renderer: Renderer,
    mount: Mount,
    settings: FilterSettings,
    /// In automatic mode, the tracker and the filter of the aircraft's direction.
    automatic: Option<(Tracker, Filter<2>)>,
    summary: TrackingSummary,
}

impl TrackingLoop {
    /// Starts in semi-automatic mode, with the aircraft off to one side.
    pub fn new(scenario: CameraScenario) -> Result<Self, ScenarioError> {
        scenario.check()?;
        let holdable_manoeuvre = scenario.holdable_manoeuvre()?;
        let method = Gains::or_recommended(scenario.alpha, None)?.method();
        // The manoeuvre only sets how fast the window grows while the camera coasts.
        let manoeuvre = 0.12 * (holdable_manoeuvre + scenario.uncancelled_rocking()).max(1.0);
        let settings =
            FilterSettings::new(method, NOISE_PX / PIXELS_PER_DEG, manoeuvre)?.with_speed(5.0)?;
        let jitter = |stabilised| jitter_deg(&CameraScenario { stabilised, ..scenario });
        Ok(Self {
            scenario,
            renderer: Renderer::new(&scenario),
            mount: Mount::new(&scenario, Point::new(0.0, 1.0)),
            settings: settings.without_gate(),
            automatic: None,
            summary: TrackingSummary {
                manoeuvre: scenario.manoeuvre,
                holdable_manoeuvre,
                jitter_deg: jitter(true),
                unstabilised_jitter_deg: jitter(false),
                ..TrackingSummary::default()
            },
        })
    }

    /// The figures of the frames taken so far.
    pub fn summary(&self) -> &TrackingSummary {
        &self.summary
    }

    /// Where `pixel` points, in degrees that run on past a full circle.
    fn direction(&self, pixel: Point) -> [f64; 2] {
        let (seen, command) =
            (direction_at(self.mount.believed_camera(), pixel), self.mount.command());
        let Point { x, y } = command + shortest_turn(seen - command);
        [x, y]
    }

    /// The operator turns toward the aircraft, and marks it as soon as the camera is on it.
    fn operate(&mut self, shot: &Shot, time_s: f64) {
        let CameraScenario { hide_at_s, hide_for_s, automatic, max_misses, .. } = self.scenario;
        let is_clear =
            hide_for_s == 0.0 || !(hide_at_s - 0.3..hide_at_s + hide_for_s + 0.3).contains(&time_s);
        let command = self.mount.command();
        let aside = shortest_turn(self.scenario.aircraft_at(time_s) - command);
        let is_on_it = aside.length() * PIXELS_PER_DEG < MARK_WITHIN_PX
            && shot.picture.bounds().grown(0.8).contains(shot.truth.centre);
        if automatic && is_clear && is_on_it && self.summary.automatic_from_s.is_none() {
            let filter = Filter::new(self.settings, time_s, self.direction(shot.truth.centre));
            let settings = TrackerSettings { max_misses, ..TrackerSettings::DEFAULT };
            self.automatic =
                Tracker::new(&shot.picture, shot.truth, settings).ok().zip(filter.ok());
            self.summary.automatic_from_s = Some(time_s);
        }
        let turn = shortest_turn(self.scenario.aircraft_at(time_s - REACTION_S) - command);
        let is_in_view = is_clear && shot.truth.intersection(shot.picture.bounds()).is_some();
        let most = if is_in_view { OPERATOR_RATE * PERIOD_S } else { 0.0 };
        self.mount.steer(command + turn.unit() * turn.length().min(most), PERIOD_S);
    }

    /// One turn of the automatic mode's five steps.
    fn follow(
        &mut self,
        shot: &mut Shot,
        time_s: f64,
        mut tracker: Tracker,
        mut filter: Filter<2>,
    ) {
        // 1 and 3: find the key points, and compare their position with the prediction.
        let expected = filter.predict(time_s);
        let [bearing, elevation] = expected.position;
        let centre = pixel_of(self.mount.believed_camera(), Point::new(bearing, elevation));
        let sigma = expected.sigma[0] * PIXELS_PER_DEG;
        let side = self.scenario.window_px.max(6.0 * sigma);
        let window = Rect { centre, size: Point::new(side, side) };
        let sighting = tracker.step_within(&shot.picture, window, sigma);
        shot.search = Some((window, sighting));
        match sighting.state {
            TrackState::Tracking => {
                let measured = filter.update(time_s, self.direction(sighting.rect.centre));
                measured.expect("time rises and pixels are finite");
                let error = sighting.rect.centre.distance(shot.truth.centre);
                self.summary.largest_error_px = self.summary.largest_error_px.max(error);
                self.summary.frames_tracking += 1;
            }
            // 4: count the miss, and go on by extrapolation.
            TrackState::Coasting => self.summary.frames_coasting += 1,
            // 5: signal the loss, and return to semi-automatic mode.
            TrackState::Lost => {
                self.summary.handed_over_s = Some(time_s);
                return self.operate(shot, time_s);
            }
        }
        // 2: predict one step ahead and command both drives.
        let [bearing, elevation] = filter.predict(time_s + PERIOD_S).position;
        self.mount.steer(Point::new(bearing, elevation), PERIOD_S);
        self.automatic = Some((tracker, filter));
    }
}

impl Iterator for TrackingLoop {
    type Item = Shot;

    fn next(&mut self) -> Option<Shot> {
        let time_s = f64::from(self.summary.frames) / FRAME_RATE;
        if time_s >= self.scenario.duration_s {
            return None;
        }
        self.summary.frames += 1;
        let mut shot = Shot {
            picture: self.renderer.render(self.mount.camera(), time_s),
            truth: self.renderer.aircraft(self.mount.camera(), time_s),
            search: None,
        };
        match self.automatic.take() {
            Some((tracker, filter)) => self.follow(&mut shot, time_s, tracker, filter),
            None => self.operate(&shot, time_s),
        }
        Some(shot)
    }
}

impl Shot {
    /// How far the aircraft is from the middle of the frame.
    pub fn off_centre_px(&self) -> f64 {
        self.truth.centre.distance(self.picture.bounds().centre)
    }

    /// The frame with the search window and the box, or with a blue edge while the operator points.
    pub fn annotated(mut self) -> Picture {
        if let Some((window, sighting)) = self.search {
            self.picture.outline(window, 1.0, [255; 3]);
            sighting.draw(&mut self.picture);
        } else {
            let bounds = self.picture.bounds();
            let inner = Rect { size: bounds.size - Point::new(8.0, 8.0), ..bounds };
            self.picture.outline(inner, 4.0, [0, 70, 160]);
        }
        self.picture
    }
}

impl fmt::Display for TrackingSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { manoeuvre, holdable_manoeuvre, frames_tracking, frames_coasting, .. } = self;
        writeln!(
            out,
            "Manoeuvre {manoeuvre}°/s²; the design holds up to {holdable_manoeuvre:.0}°/s²."
        )?;
        match self.automatic_from_s {
            Some(from) => writeln!(
                out,
                "Automatic from {from:.2} s: {frames_tracking} frames tracking (within {:.1} px), \
                 {frames_coasting} coasting.",
                self.largest_error_px
            )?,
            None => writeln!(out, "Semi-automatic throughout: the operator pointed the camera.")?,
        }
        if let Some(time_s) = self.handed_over_s {
            writeln!(out, "Lost at {time_s:.2} s, and handed over to the operator.")?;
        }
        let (with, without) = (self.jitter_deg, self.unstabilised_jitter_deg);
        write!(out, "Line-of-sight jitter {with:.3}° stabilised, {without:.3}° unstabilised.")
    }
}
