//! Moves as classes: 32 headings at full speed, and hovering.
//!
//! A demonstrator may pass an obstacle on either side. Regression would average those into a
//! collision; a choice among classes keeps them apart.

use std::f32::consts::TAU;

use wideberth_sim::Action;

use crate::tabular::best;

const HEADINGS: usize = 32;

/// The headings anticlockwise from the goal's, then hovering.
pub(super) const CLASSES: usize = HEADINGS + 1;

/// The move that `logits` favour: the likeliest three neighbouring headings, averaged.
pub(super) fn action(logits: &[f32]) -> Action {
    let most = best(logits).1;
    let odds: [f32; CLASSES] = std::array::from_fn(|class| (logits[class] - most).exp());
    let around =
        |heading: usize| [HEADINGS - 1, 0, 1].map(|turn| odds[(heading + turn) % HEADINGS]);
    let masses: [f32; HEADINGS] = std::array::from_fn(|heading| around(heading).iter().sum());
    let (heading, mass) = best(&masses);
    if odds[HEADINGS] > mass {
        return Action::default();
    }
    let [right, _, left] = around(heading);
    let (left, forward) =
        ((heading as f32 + (left - right) / mass) * TAU / HEADINGS as f32).sin_cos();
    Action { forward, left }
}

/// The move of each class.
#[cfg(feature = "neural")]
pub(super) fn moves() -> [Action; CLASSES] {
    std::array::from_fn(|class| {
        let (left, forward) = (class as f32 * TAU / HEADINGS as f32).sin_cos();
        if class < HEADINGS { Action { forward, left } } else { Action::default() }
    })
}

/// Turns values by class into those of the mirror image.
#[cfg(feature = "neural")]
pub(super) fn mirror(by_class: &mut [f32; CLASSES]) {
    by_class[1..HEADINGS].reverse();
}

/// The probabilities that stand for `action`: its speed is shared between the two nearest headings,
/// and the rest goes to hovering.
#[cfg(any(test, feature = "neural"))]
pub(super) fn probabilities(action: Action) -> [f32; CLASSES] {
    let speed = action.forward.hypot(action.left).min(1.0);
    let heading = action.left.atan2(action.forward).rem_euclid(TAU) / TAU * HEADINGS as f32;
    let mut probabilities = [0.0; CLASSES];
    probabilities[heading as usize % HEADINGS] = speed * (1.0 - heading.fract());
    probabilities[(heading as usize + 1) % HEADINGS] = speed * heading.fract();
    probabilities[HEADINGS] = 1.0 - speed;
    probabilities
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_survives_the_trip_through_classes() {
        for degrees in (-180..180).step_by(7) {
            let (left, forward) = (degrees as f32).to_radians().sin_cos();
            let back = action(&probabilities(Action { forward, left }).map(f32::ln));
            assert!((back.forward - forward).hypot(back.left - left) < 1e-3, "{degrees}");
        }
        assert_eq!(action(&probabilities(Action::default()).map(f32::ln)), Action::default());
    }
}
