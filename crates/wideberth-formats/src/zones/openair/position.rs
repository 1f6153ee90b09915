//! OpenAir's positions: latitude first, in degrees, minutes and seconds with a hemisphere.

use wideberth_core::LatLon;

/// The one position that `text` holds.
pub(super) fn parse(mut text: &str) -> Option<LatLon> {
    take_position(&mut text).filter(|_| is_over(text))
}

/// The two positions that `text` holds.
pub(super) fn parse_pair(mut text: &str) -> Option<(LatLon, LatLon)> {
    take_position(&mut text).zip(take_position(&mut text)).filter(|_| is_over(text))
}

/// A remark may follow, but nothing that could be more of the outline.
fn is_over(rest: &str) -> bool {
    let rest = rest.trim_start_matches([' ', '\t', ',']);
    rest.starts_with([';', '#']) || !rest.contains(':')
}

fn take_position(text: &mut &str) -> Option<LatLon> {
    Some(LatLon::new(take_angle(text, *b"NS", 90.0)?, take_angle(text, *b"EW", 180.0)?))
}

fn take_angle(text: &mut &str, [positive, negative]: [u8; 2], most: f64) -> Option<f64> {
    let letter = text.bytes().position(|byte| byte.is_ascii_alphabetic())?;
    let sign = match text.as_bytes()[letter].to_ascii_uppercase() {
        letter if letter == positive => 1.0,
        letter if letter == negative => -1.0,
        _ => return None,
    };
    let figures = text[..letter].trim_start_matches([' ', '\t', ',']);
    *text = &text[letter + 1..];
    let mut parts = figures.split([':', ' ', '\t', '°', '\'', '"']).filter(|part| !part.is_empty());
    let mut degrees = number(parts.next()?)?;
    for share in [60.0, 3600.0] {
        // Rounding makes some publishers write 60 seconds.
        degrees += parts.next().map_or(Some(0.0), number).filter(|part| *part <= 60.0)? / share;
    }
    (parts.next().is_none() && degrees <= most).then_some(sign * degrees)
}

fn number(part: &str) -> Option<f64> {
    let number = fast_float2::parse(part).or_else(|_| fast_float2::parse(part.replace(',', ".")));
    number.ok().filter(|_| !part.starts_with('-'))
}
