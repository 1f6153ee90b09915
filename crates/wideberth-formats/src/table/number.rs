//! Numbers in cells, with either decimal mark.

const NOT_A_NUMBER: &str = "is not a finite number";
const AMBIGUOUS: &str = "could hold decimals or thousands; write it without a thousands separator \
                         and with a decimal point";
/// What spreadsheets put between thousands, besides a comma or a point.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The decimal marks that a table's cells use beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DecimalMarks {
    comma: bool,
    point: bool,
}

impl DecimalMarks {
    pub(super) fn seen_in<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut marks = Self::default();
        for cell in cells {
            match (with_mark(cell, '.', ','), with_mark(cell, ',', '.')) {
                (Some(_), None) => marks.point = true,
                (None, Some(_)) => marks.comma = true,
                _ => {}
            }
        }
        marks
    }
}

/// `text` as a number. `marks` settles forms such as `1,234`, and is only asked about those.
pub(super) fn parse(text: &str, marks: impl Fn() -> DecimalMarks) -> Result<f64, &'static str> {
    if let Ok(number) = text.parse::<f64>() {
        let may_be_thousands = text.len() > 4 && text.as_bytes()[text.len() - 4] == b'.';
        if !may_be_thousands || !marks().comma {
            return if number.is_finite() { Ok(number) } else { Err(NOT_A_NUMBER) };
        }
    }
    match (with_mark(text, '.', ','), with_mark(text, ',', '.')) {
        (None, None) => Err(NOT_A_NUMBER),
        (Some(number), None) | (None, Some(number)) => Ok(number),
        (Some(by_point), Some(by_comma)) if by_point == by_comma => Ok(by_point),
        (Some(by_point), Some(by_comma)) => match (marks(), text.contains(',')) {
            (DecimalMarks { comma: true, point: false }, true) => Ok(by_comma),
            (DecimalMarks { point: true, .. } | DecimalMarks { comma: false, .. }, false)
            | (DecimalMarks { comma: false, point: true }, true) => Ok(by_point),
            _ => Err(AMBIGUOUS),
        },
    }
}

/// `text` read with this decimal mark, if its thousands are then grouped in threes.
fn with_mark(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let sign = match &text[..text.len() - unsigned.len()] {
        "" | "+" => 1.0,
        "-" | "−" => -1.0,
        _ => return None,
    };
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let mut groups = whole.split(|c| c == thousands || GAPS.contains(&c));
    let mut plain = groups.next()?.to_owned();
    let may_lead = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !may_lead || group.len() != 3 || !group.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        plain.push_str(group);
    }
    if plain.contains('.') {
        return None;
    }
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    plain.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| sign * number)
}
