//! The closed loop, on rendered frames.

use super::*;
use crate::TrackState;

const CLEAR: CameraScenario =
    CameraScenario { duration_s: 4.0, hide_for_s: 0.0, ..CameraScenario::DEFAULT };

/// The run's summary and its last shot.
fn run(scenario: CameraScenario) -> (TrackingSummary, Shot) {
    let mut camera = TrackingLoop::new(scenario).unwrap();
    let last = camera.by_ref().last().unwrap();
    (camera.summary().clone(), last)
}

fn is_held(shot: &Shot) -> bool {
    shot.search.is_some_and(|(_, it)| {
        it.state == TrackState::Tracking && it.rect.overlap(shot.truth) > 0.6
    })
}

#[test]
fn holds_what_the_design_calls_holdable() {
    for (seed, alpha) in [(1, 0.35), (2, 0.5), (3, 0.7)] {
        let scenario = CameraScenario { seed, alpha, ..CLEAR };
        let manoeuvre = 0.95 * scenario.holdable_manoeuvre().unwrap();
        let (summary, last) = run(CameraScenario { manoeuvre, ..scenario });
        assert!(is_held(&last) && summary.frames_coasting == 0, "{summary}");
        assert!(summary.frames_tracking > 70 && summary.largest_error_px < 3.0, "{summary}");
    }
}

#[test]
fn loses_what_is_far_past_the_limit_of_the_window_or_the_drives() {
    for limited in [
        CameraScenario { drive_rate: 1000.0, ..CLEAR },
        CameraScenario { drive_rate: 20.0, ..CLEAR },
    ] {
        let manoeuvre = 30.0 * limited.holdable_manoeuvre().unwrap();
        let (summary, last) = run(CameraScenario { manoeuvre, ..limited });
        assert!(summary.handed_over_s.is_some() && last.search.is_none(), "{summary}");
    }
}

#[test]
fn recovers_from_a_short_occlusion() {
    for seed in 0..4 {
        let hide_at_s = 2.0 + 0.3 * seed as f64;
        let (summary, last) = run(CameraScenario { seed, hide_at_s, hide_for_s: 0.4, ..CLEAR });
        assert!(summary.frames_coasting >= 10 && is_held(&last), "{summary}");
    }
}

#[test]
fn hands_over_when_the_misses_run_out() {
    let (summary, last) = run(CameraScenario { hide_at_s: 2.0, hide_for_s: 1.6, ..CLEAR });
    assert!((2.7..3.1).contains(&summary.handed_over_s.unwrap()), "{summary}");
    assert_eq!((summary.frames_coasting, last.search), (CLEAR.max_misses, None));
}

#[test]
fn the_operator_alone_brings_the_aircraft_to_the_middle() {
    let (summary, last) = run(CameraScenario { automatic: false, duration_s: 1.4, ..CLEAR });
    assert_eq!(summary.automatic_from_s, None);
    assert!(last.off_centre_px() < 10.0);
}

#[test]
fn stabilisation_cuts_jitter_tenfold() {
    for seed in 0..5 {
        let camera = TrackingLoop::new(CameraScenario { seed, ..CLEAR }).unwrap();
        let TrackingSummary { jitter_deg, unstabilised_jitter_deg, .. } = *camera.summary();
        assert!(unstabilised_jitter_deg > 1.0 && jitter_deg < unstabilised_jitter_deg / 10.0);
    }
}

#[test]
fn an_unstabilised_camera_goes_automatic_and_holds_what_its_design_allows() {
    for seed in 0..4 {
        let scenario = CameraScenario { seed, stabilised: false, ..CLEAR };
        let holdable = scenario.holdable_manoeuvre().unwrap();
        assert!(holdable < CLEAR.holdable_manoeuvre().unwrap() / 2.0);
        let (summary, last) = run(CameraScenario { manoeuvre: 0.95 * holdable, ..scenario });
        assert!(summary.automatic_from_s.unwrap() < 1.0 && is_held(&last), "{summary}");
        assert!(summary.frames_coasting <= 3 && summary.largest_error_px < 3.0, "{summary}");
    }
}
