//! 95% confidence intervals: Wilson's score interval (1927), and Student's t (1908).

use serde::Serialize;

use crate::number;

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// An estimate and its 95% confidence interval.
///
/// ```
/// # use wideberth_draw::ConfidenceInterval;
/// assert_eq!(ConfidenceInterval::wilson(81, 263).percent(), "30.8% (25.5 to 36.6)");
/// assert_eq!(ConfidenceInterval::wilson(300, 300).percent(), "100% (98.7 to 100)");
/// assert_eq!(ConfidenceInterval::wilson(0, 0).percent(), "0% (0 to 100)");
/// let mean = |count| ConfidenceInterval::mean((1..=count).map(f64::from));
/// assert_eq!(mean(10).unwrap().plus_minus(3), "5.5 ± 2.166");
/// assert_eq!(mean(1).unwrap().plus_minus(3), "1 ± 0");
/// assert_eq!(mean(0), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ConfidenceInterval {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl ConfidenceInterval {
    /// The share of `successes` in `trials`, with Wilson's interval. No trials give 0, from 0 to 1.
    pub fn wilson(successes: usize, trials: usize) -> Self {
        let (hits, count) = (successes as f64, trials as f64);
        let value = hits / count.max(1.0);
        let centre = (hits + Z * Z / 2.0) / (count + Z * Z);
        let half = Z * (hits * (1.0 - value) + Z * Z / 4.0).sqrt() / (count + Z * Z);
        Self {
            value,
            low: if successes == 0 { 0.0 } else { centre - half },
            high: if successes == trials { 1.0 } else { centre + half },
        }
    }

    /// The mean of `values`, if there are any, with Student's interval. One value has no width.
    pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let freedom = values.len().checked_sub(1)?;
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|one| (one - value).powi(2)).sum();
        let half = student(freedom) * (squares / freedom.max(1) as f64 / count).sqrt();
        Some(Self { value, low: value - half, high: value + half })
    }

    /// A share as `97.3% (94.8 to 98.6)`.
    pub fn percent(&self) -> String {
        let [value, low, high] =
            [self.value, self.low, self.high].map(|end| number(end * 100.0, 1));
        format!("{value}% ({low} to {high})")
    }

    /// A mean as `1,204.5 ± 3.1`.
    pub fn plus_minus(&self, decimals: usize) -> String {
        format!("{} ± {}", number(self.value, decimals), number(self.high - self.value, decimals))
    }
}

/// The 97.5th percentile of Student's t: tabulated at first, then by its series in 1/`freedom`.
fn student(freedom: usize) -> f64 {
    let small = [0.0, 12.706, 4.303, 3.182, 2.776, 2.571];
    let n = freedom as f64;
    let series = || Z + 2.3723 / n + 2.8225 / n.powi(2) + 2.5558 / n.powi(3);
    small.get(freedom).copied().unwrap_or_else(series)
}
