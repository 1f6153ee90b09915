//! The sine and cosine of the small angles by which a track turns, which the adaptive filter needs
//! some two hundred times for each fix.

use wideberth_core::Point;

/// Up to this angle the series are exact to the last bit or two, in radians.
const SMALL: f64 = 0.7;
/// 1/n! for n from 0.
const INVERSE_FACTORIALS: [f64; 16] = {
    let (mut all, mut n) = ([1.0; 16], 1);
    while n < all.len() {
        all[n] = all[n - 1] / n as f64;
        n += 1;
    }
    all
};

/// The unit vector at `angle`, and sin(angle) / angle: an arc's chord over its length, if it turns
/// by twice that angle.
#[inline]
pub(crate) fn turn_and_chord(angle: f64) -> (Point, f64) {
    if angle.abs() > SMALL {
        let turn = Point::from_angle(angle);
        return (turn, turn.y / angle);
    }
    let terms = INVERSE_FACTORIALS.as_chunks().0.iter().rev();
    let square = angle * angle;
    let [cos, chord] = terms
        .fold([0.0; 2], |[cos, chord], [even, odd]| [even - square * cos, odd - square * chord]);
    (Point::new(cos, chord * angle), chord)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_library_on_both_sides_of_the_limit() {
        for angle in (-2000..=2000).map(|step| f64::from(step) / 1000.0) {
            let (turn, chord) = turn_and_chord(angle);
            assert!(turn.distance(Point::from_angle(angle)) < 1e-15, "{angle}");
            assert!((chord * angle - angle.sin()).abs() < 1e-15, "{angle}");
        }
        assert_eq!(turn_and_chord(0.0).1, 1.0);
    }
}
