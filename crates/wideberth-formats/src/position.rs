//! Positions as people write them: in degrees, with minutes and seconds, or in the compact form of
//! aviation.

use wideberth_core::LatLon;

/// Which of a position's two angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// North or south.
    Latitude,
    /// East or west.
    Longitude,
}

/// Text that is no position or angle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PositionError {
    /// It has some other shape.
    #[error("expected a position such as 47.95,15.90 or 47°57'N 15°54'E or 475700N 0155400E")]
    Shape,
    /// Minutes or seconds are out of range, or follow a fraction.
    #[error("minutes and seconds must be under 60, and only the last number may have a fraction")]
    Minutes,
    /// It has a sign and a hemisphere, or the wrong hemisphere.
    #[error("expected one of N and S and one of E and W, and then no minus sign")]
    Hemisphere,
    /// A compact angle has a digit too few or too many.
    #[error("the compact form has two digits for degrees of latitude, and three for longitude")]
    Digits,
}

const HEMISPHERES: [char; 4] = ['N', 'S', 'E', 'W'];
/// The marks of degrees, minutes and seconds, as keyboards and word processors give them.
const MARKS: [char; 12] = ['°', 'º', '˚', '\'', '′', '’', '‘', '´', '"', '″', '”', ':'];

/// The position in `text`. Latitude comes first, unless letters say otherwise.
///
/// ```
/// use wideberth_formats::position::parse;
///
/// let at = parse("S33 51.6 E151 12.6")?;
/// assert!((at.lat + 33.86).abs() < 1e-9 && (at.lon - 151.21).abs() < 1e-9);
/// # Ok::<(), wideberth_formats::position::PositionError>(())
/// ```
pub fn parse(text: &str) -> Result<LatLon, PositionError> {
    let text = text.trim().to_uppercase();
    let letters: Vec<usize> = text.match_indices(HEMISPHERES).map(|(place, _)| place).collect();
    let (first, second) = match letters[..] {
        [0, second] => text.split_at(second),
        [first, _] => text.split_at(first + 1),
        [] => text
            .split_once([',', ';', '/'])
            .or_else(|| halves(&text))
            .ok_or(PositionError::Shape)?,
        _ => return Err(PositionError::Shape),
    };
    let [first, second] = [first, second].map(|half| half.trim_matches([',', ';', '/', ' ']));
    let (lat, lon) = if first.contains(['E', 'W']) { (second, first) } else { (first, second) };
    Ok(LatLon::new(angle(lat, Axis::Latitude)?, angle(lon, Axis::Longitude)?))
}

/// The two halves of the words of `text`, if they are alike.
fn halves(text: &str) -> Option<(&str, &str)> {
    let gaps: Vec<usize> = text
        .match_indices(' ')
        .map(|(place, _)| place)
        .filter(|&place| !text[..place].ends_with(' '))
        .collect();
    // With bare numbers, "47 15 16" could be cut in two places.
    (gaps.len() == 1 || gaps.len() % 2 == 1 && text.matches(['°', 'º']).count() == 2)
        .then(|| text.split_at(gaps[gaps.len() / 2]))
}

/// The degrees north or east in `text`.
pub fn angle(text: &str, axis: Axis) -> Result<f64, PositionError> {
    let text = text.trim().to_uppercase().replace('−', "-");
    let (own, degree_digits) =
        if axis == Axis::Latitude { (['N', 'S'], 2) } else { (['E', 'W'], 3) };
    let bare = text.strip_prefix(own).or_else(|| text.strip_suffix(own));
    let (has_letter, bare) = (bare.is_some(), bare.unwrap_or(&text).trim());
    if bare.starts_with(HEMISPHERES)
        || bare.ends_with(HEMISPHERES)
        || has_letter && bare.starts_with('-')
    {
        return Err(PositionError::Hemisphere);
    }
    let sign = if bare.starts_with('-') || text.contains(['S', 'W']) { -1.0 } else { 1.0 };
    let words = bare
        .strip_prefix(['-', '+'])
        .unwrap_or(bare)
        .split(|it: char| it.is_whitespace() || MARKS.contains(&it));
    let mut parts: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if parts.is_empty()
        || parts.len() > 3
        || !parts.concat().bytes().all(|it| it.is_ascii_digit() || it == b'.')
    {
        return Err(PositionError::Shape);
    }
    let digits = parts[0].find('.').unwrap_or(parts[0].len());
    if has_letter && parts.len() == 1 && digits > 3 {
        let (degrees, rest) = parts[0].split_at(degree_digits);
        parts = match digits - degree_digits {
            2 => vec![degrees, rest],
            4 => vec![degrees, &rest[..2], &rest[2..]],
            _ => return Err(PositionError::Digits),
        };
    }
    let mut degrees = 0.0;
    for (place, (part, in_degree)) in parts.iter().zip([1.0, 60.0, 3600.0]).enumerate() {
        let number: f64 = part.parse().or(Err(PositionError::Shape))?;
        if place > 0 && number >= 60.0 || place + 1 < parts.len() && part.contains('.') {
            return Err(PositionError::Minutes);
        }
        degrees += number / in_degree;
    }
    Ok(sign * degrees)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_place() {
        for text in [
            "-7.51,-15.26",
            "−7.51 −15.26",
            "7.51s, 15.26w",
            "W15.26 S7.51",
            "7°30'36\"S 15°15'36\"W",
            "7º 30′ 36″ S; 15º 15′ 36″ W",
            "-7° 30.6' -15° 15.6'",
            "S07 30.6 W015 15.6",
            "07:30:36 S 015:15:36 W",
            "073036S 0151536W",
            "073036.0S0151536.0W",
            "0730.6S/01515.6W",
        ] {
            let at = parse(text).unwrap();
            assert!((at.lat + 7.51).abs() + (at.lon + 15.26).abs() < 1e-12, "{text}: {at:?}");
        }
        assert_eq!(parse("-0 30, -0 15"), Ok(LatLon::new(-0.5, -0.25)));
    }

    #[test]
    fn what_could_mean_two_places_or_none_is_refused() {
        use PositionError::*;
        for (text, cause) in [
            ("47 15 16", Shape),
            ("47 04 15 27", Shape),
            ("47,5 15,5", Shape),
            ("47.02,", Shape),
            ("48.05 15.9 x", Shape),
            ("47N", Shape),
            ("", Shape),
            ("47°60'N 15°E", Minutes),
            ("47.5°30'N 15°E", Minutes),
            ("47N 15S", Hemisphere),
            ("-47S 15E", Hemisphere),
            ("470452N 152758E", Digits),
        ] {
            assert_eq!(parse(text), Err(cause), "{text}");
        }
    }
}
