//! Numbers in cells, with either decimal mark.

const NOT_A_NUMBER: &str = "is not a finite number without thousands separators";
const AMBIGUOUS: &str = "could hold decimals or thousands; write it without a thousands separator \
                         and with a decimal point";

/// Whether `cell` is a number whose comma can only be a decimal mark.
pub(super) fn has_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && !may_be_thousands(cell, ',') && plain(cell).is_some()
}

/// `text` as a number. `uses_commas` settles `1,234` and `1.234`, and is only asked about those.
pub(super) fn parse(text: &str, uses_commas: impl Fn() -> bool) -> Result<f64, &'static str> {
    let number = text.parse().ok().or_else(|| plain(text)).filter(|it: &f64| it.is_finite());
    let is_ambiguous = may_be_thousands(text, ',') && !uses_commas()
        || may_be_thousands(text, '.') && uses_commas();
    if is_ambiguous { Err(AMBIGUOUS) } else { number.ok_or(NOT_A_NUMBER) }
}

fn plain(text: &str) -> Option<f64> {
    text.replace(',', ".").replace('−', "-").parse().ok()
}

fn may_be_thousands(text: &str, mark: char) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let Some((head, tail)) = text.split_at_checked(text.len().wrapping_sub(4)) else {
        return false;
    };
    let head = head.trim_start_matches(['-', '−', '+']);
    tail.strip_prefix(mark).is_some_and(is_digits)
        && (1..=3).contains(&head.len())
        && is_digits(head)
        && !head.starts_with('0')
}
