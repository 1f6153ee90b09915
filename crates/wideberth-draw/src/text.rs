//! Text and numbers as they appear in pictures and pages.

/// `text` made safe inside markup and quoted attributes. Control characters are dropped.
pub(crate) fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in printable(text) {
        match character {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            other => safe.push(other),
        }
    }
    safe
}

/// The characters of `text` that XML allows and a terminal only prints.
pub(crate) fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|character| if character.is_whitespace() { ' ' } else { character }).filter(
        |&character| {
            wideberth_core::is_printable(character) && !matches!(character, '\u{fffe}' | '\u{ffff}')
        },
    )
}

/// `value` for a person: at most `decimals` places, with commas between thousands.
///
/// ```
/// let shown = [1234567.5, -1000.0, 100.0, -0.001, 0.126].map(|x| wideberth_draw::number(x, 2));
/// assert_eq!(shown, ["1,234,567.5", "-1,000", "100", "0", "0.13"]);
/// ```
pub fn number(value: f64, decimals: usize) -> String {
    let plain = trimmed(value, decimals);
    let whole = plain.find('.').unwrap_or(plain.len());
    let mut grouped = String::new();
    for (index, character) in plain.char_indices() {
        grouped.push(character);
        if character.is_ascii_digit() && index + 1 < whole && (whole - index) % 3 == 1 {
            grouped.push(',');
        }
    }
    grouped
}

/// A share from 0 to 1 as `97.3%`.
pub fn percent(share: f64) -> String {
    number(share * 100.0, 1) + "%"
}

/// `value` to `decimals` places, without trailing zeros.
pub(crate) fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text } {
        "-0" => "0".into(),
        short => short.into(),
    }
}

/// About how wide `text` is in the pictures' font at `size`.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * 0.56
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_control_characters_are_made_inert() {
        assert_eq!(escape("<a b='\"'>&\u{1b}\0\u{ffff}\né"), "&lt;a b=&#39;&quot;&#39;&gt;&amp; é");
    }
}
