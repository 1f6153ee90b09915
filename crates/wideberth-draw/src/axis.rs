//! The range and ticks of a chart's axis.

use crate::text::number;

/// The step of 1, 2 or 5 times a power of ten that is nearest to `rough`.
pub(crate) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let cuts = [(1.5, 1.0), (3.2, 2.0), (7.0, 5.0)];
    power * cuts.iter().find(|(cut, _)| rough / power < *cut).map_or(10.0, |(_, step)| *step)
}

/// A range that ends on ticks. On a log axis the ends are exponents.
pub(crate) struct ChartAxis {
    low: f64,
    high: f64,
    step: f64,
    log: bool,
}

impl ChartAxis {
    /// The axis that holds all `values`, which must be finite, and positive on a log axis.
    pub fn holding(values: impl Iterator<Item = f64>, log: bool) -> Self {
        let scaled = values.map(|value| if log { value.log10() } else { value });
        let (low, high) = scaled
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let room = if high - low > high.abs() * 1e-9 { 0.0 } else { (high.abs() * 0.1).max(0.5) };
        let (low, high) = (low - room, high + room);
        let step = round_step((high - low) / 6.0).max(if log { 1.0 } else { 0.0 });
        let (low, high) = ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        Self { low: low * step, high: high * step, step, log }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (if self.log { value.log10() } else { value } - self.low) / (self.high - self.low)
    }

    /// Each tick's share of the axis and its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let count = ((self.high - self.low) / self.step).round() as usize;
        let marks = (0..=count).map(|index| self.low + index as f64 * self.step);
        let within_decade: &[f64] = if count <= 2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let values: Vec<f64> = if self.log {
            marks.flat_map(|mark| within_decade.iter().map(move |m| m * 10f64.powf(mark))).collect()
        } else {
            marks.collect()
        };
        let ticks = values.into_iter().map(|value| (self.share(value), self.label(value)));
        ticks.filter(|(share, _)| *share < 1.0 + 1e-9).collect()
    }

    fn label(&self, value: f64) -> String {
        let finest = if self.log { value } else { self.step };
        if value.abs() < finest * 1e-6 {
            "0".into()
        } else if value.abs() >= 1e12 || finest < 1e-5 {
            format!("{value:.1e}")
        } else if value.abs() >= 1e6 && finest >= 1e4 {
            format!("{}M", number(value / 1e6, 2))
        } else {
            number(value, 5)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], log: bool) -> String {
        let ticks = ChartAxis::holding(values.iter().copied(), log).ticks();
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_hold_the_data() {
        assert_eq!(labels(&[-0.13, 0.92], false), "-0.2 0 0.2 0.4 0.6 0.8 1");
        assert_eq!(labels(&[0.3, 4000.0], true), "0.1 1 10 100 1,000 10,000");
        assert_eq!(labels(&[18.0, 90.0], true), "10 20 50 100");
        assert_eq!(labels(&[0.0], false), "-0.6 -0.4 -0.2 0 0.2 0.4 0.6");
        assert_eq!(labels(&[], false), "0 0.2 0.4 0.6 0.8 1");
    }
}
