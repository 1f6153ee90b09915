//! Flights among the recorded crowds and aircraft.

#[path = "../benches/support/crowd.rs"]
mod crowd;
#[path = "../benches/support/encounter.rs"]
mod encounter;

use crowd::{CrowdTrial, orca, space_time};
use encounter::{LEFT_OUT, TUNED_ON, encounters};
use wideberth_core::Point;
use wideberth_sim::Controller;

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn the_given_crossings_are_all_safe_and_quick() {
    let score = CrowdTrial::given().score(space_time);
    assert!(score.failures == 0 && score.mean_s < 10.5, "{score}");
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn a_dense_crowd_gives_at_most_half_of_orcas_failures() {
    let trial = CrowdTrial::overlaid(&["zara02", "zara01", "eth", "zara02"], 45, 3);
    let (ours, peer) =
        (trial.score(space_time), trial.score(|flight, crowd| orca(flight, crowd, 0.3)));
    assert!(2 * ours.failures <= peer.failures, "{ours} against {peer}");
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn aircraft_that_hold_their_course_are_passed_well_clear() {
    let all = encounters(&[&TUNED_ON[..], &LEFT_OUT].concat(), 140, 3);
    let steady: Vec<_> =
        all.iter().filter(|one| one.turn_deg() < 20.0 && one.is_avoidable()).collect();
    assert!(steady.len() > 20);
    assert!(steady.iter().all(|one| one.fly(Controller::Straight).is_none()));
    let lost = steady.iter().filter(|one| one.fly(Controller::SpaceTime).is_none()).count();
    assert!(lost <= 1, "{lost} of {}", steady.len());
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn giving_way_vertically_in_wind_is_well_clear_and_quick() {
    let mut cases = encounters(&LEFT_OUT, 200, 3);
    cases.retain(|case| case.is_avoidable());
    let flown = cases.iter().filter_map(|case| case.give_way([300.0; 2], Point::new(0.0, 5.0)));
    let times: Vec<f64> = flown.collect();
    assert!(times.len() + 2 >= cases.len(), "{} of {}", times.len(), cases.len());
    assert!(times.iter().sum::<f64>() < 1.3 * times.len() as f64);
}
