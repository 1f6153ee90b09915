//! Users' text, made safe to print.

use std::borrow::Cow;

/// `text` with a space for each character that could break a line, drive a terminal or reorder
/// what is shown.
///
/// ```
/// assert_eq!(wideberth_core::one_line("Zürich\nok\u{9b}2J\u{202e}\u{2028}"), "Zürich ok 2J  ");
/// ```
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c| !is_printable(c);
    if text.contains(is_unsafe) { text.replace(is_unsafe, " ").into() } else { text.into() }
}

/// Whether [`one_line`] leaves `c` as it is.
#[inline]
pub fn is_printable(c: char) -> bool {
    let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
    let is_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let is_override = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !(c.is_control() || is_separator || is_mark || is_override)
}
