//! Users' text inside lines that people read.

use std::borrow::Cow;

/// `text` with a space for each character that could start a line, drive a terminal or reorder
/// what is shown.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if text.contains(is_active) { text.replace(is_active, " ").into() } else { text.into() }
}
