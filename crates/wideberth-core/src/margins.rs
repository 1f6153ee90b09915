//! The distance to keep from each part of an airspace.

use std::sync::Arc;

use crate::{Airspace, PartId, Rules};

/// A margin for each part of one airspace, in metres. A number gives the same margin to all.
///
/// ```
/// use wideberth_core::*;
///
/// let zone = |id| Zone::new(id, Restriction::Prohibited, Outline::Circle { centre: Coord::default(), radius_m: 1.0 });
/// let airspace = Airspace::new(Space::Planar, vec![zone("airfield"), zone("shed")])?;
/// let rules = Rules { margins_for: [("shed".into(), 5.0)].into(), ..Rules::default() };
/// let margins = Margins::of_rules(&airspace, &rules).widened(1.0);
/// assert_eq!(airspace.parts().map(|part| margins.of(part)).collect::<Vec<_>>(), [31.0, 6.0]);
/// # Ok::<(), OutlineError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Margins {
    /// By part, unless all are the same.
    own_m: Option<Arc<[f64]>>,
    /// The least and the greatest of them.
    range_m: (f64, f64),
    /// What is added to each.
    extra_m: f64,
}

impl From<f64> for Margins {
    #[inline]
    fn from(margin_m: f64) -> Self {
        Self { own_m: None, range_m: (margin_m, margin_m), extra_m: 0.0 }
    }
}

/// From the margins of an airspace's parts, in order.
impl FromIterator<f64> for Margins {
    fn from_iter<T: IntoIterator<Item = f64>>(margins_m: T) -> Self {
        let own_m: Arc<[f64]> = margins_m.into_iter().collect();
        let pick = |one_of| own_m.iter().copied().reduce(one_of).unwrap_or(0.0);
        let range_m = (pick(f64::min as fn(_, _) -> _), pick(f64::max));
        Self { own_m: (range_m.0 < range_m.1).then_some(own_m), range_m, extra_m: 0.0 }
    }
}

impl Margins {
    /// What [`Rules::margin_of`] gives for the zones of `airspace`.
    pub fn of_rules(airspace: &Airspace, rules: &Rules) -> Self {
        if rules.margins_for.is_empty() || airspace.parts().len() == 0 {
            return rules.margin_m.into();
        }
        airspace.parts().map(|part| rules.margin_of(airspace.zone(part))).collect()
    }

    /// The margin of `part`. One that the airspace lacks gets the widest.
    #[inline]
    pub fn of(&self, part: PartId) -> f64 {
        let own_m = self.own_m.as_ref().and_then(|own_m| own_m.get(part.index()));
        self.with_extra(*own_m.unwrap_or(&self.range_m.1))
    }

    /// The least margin of any part.
    pub fn narrowest_m(&self) -> f64 {
        self.with_extra(self.range_m.0)
    }

    /// The greatest margin of any part.
    #[inline]
    pub fn widest_m(&self) -> f64 {
        self.with_extra(self.range_m.1)
    }

    /// These margins, each `by_m` wider. None goes below 0.
    #[inline]
    pub fn widened(&self, by_m: f64) -> Self {
        Self { extra_m: self.extra_m + by_m, ..self.clone() }
    }

    #[inline]
    fn with_extra(&self, own_m: f64) -> f64 {
        (own_m + self.extra_m).max(0.0)
    }
}
