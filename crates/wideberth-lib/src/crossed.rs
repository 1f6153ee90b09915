//! The zones that a clear flight crosses on the map, and why it may.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Checker, Envelope, Span, Standing};

use crate::words::{label, metres};

/// A zone under or over a flight.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Crossed {
    /// Its identifier.
    pub zone: String,
    /// Its name.
    pub name: String,
    /// `caution`, `allowed`, `no restriction`, `over or under` or `not active`.
    pub reason: &'static str,
    /// The least by which the flight is over its ceiling, in metres, where it passes over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_m: Option<f64>,
    /// The least by which it is under its floor, where it passes under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under_m: Option<f64>,
}

impl fmt::Display for Crossed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gaps = [(self.over_m, "over"), (self.under_m, "under")].into_iter();
        let gaps: Vec<_> = gaps
            .filter_map(|(gap_m, side)| Some(format!("{} {side} it", metres(gap_m?))))
            .collect();
        let reason = if gaps.is_empty() { self.reason.into() } else { gaps.join(" and ") };
        write!(f, "{} ({reason})", label(&self.zone, &self.name))
    }
}

/// The zones that the clear `envelope` crosses, in the order in which it meets them.
pub(crate) fn crossed(
    checker: &Checker,
    envelope: &Envelope,
) -> Result<Vec<Crossed>, TerrainError> {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    let (mut places, mut crossed) = (HashMap::new(), Vec::<Crossed>::new());
    for sweep in &envelope.sweeps {
        let has_news = |part| {
            !airspace.is_inclusion(part)
                && (checker.forbids(part) || !places.contains_key(&airspace.zone_index(part)))
        };
        let mut spans = airspace.spans(sweep.from, sweep.to, sweep.spread_m, has_news);
        for Span { part, .. } in spans.iter().copied() {
            places.entry(airspace.zone_index(part)).or_insert_with(|| {
                let zone = airspace.zone(part);
                let reason = match checker.standing(part) {
                    Standing::Costly => "caution",
                    Standing::Open if zone.restriction.blocks() => "allowed",
                    Standing::Open => "no restriction",
                    Standing::Forbidden => "not active",
                };
                let (zone, name) = (zone.id.clone(), zone.name.clone());
                crossed.push(Crossed { zone, name, reason, over_m: None, under_m: None });
                crossed.len() - 1
            });
        }
        spans.retain(|span| {
            let there_s = rules.with_slack(envelope.times_s(sweep, span.from, span.to));
            rules.ground.is_some()
                && checker.forbids(span.part)
                && checker.is_active_between(span.part, sweep.from, there_s)
        });
        for (span, [over_m, under_m]) in
            spans.iter().zip(checker.vertical_gaps_m(envelope, sweep, &spans)?)
        {
            let zone = &mut crossed[places[&airspace.zone_index(span.part)]];
            let least_m = if over_m >= under_m { &mut zone.over_m } else { &mut zone.under_m };
            // The checker has looked more closely, and found the margin kept.
            let gap_m = over_m.max(under_m).max(rules.vertical_margin_m);
            *least_m = Some(least_m.map_or(gap_m, |it| it.min(gap_m)));
            zone.reason = "over or under";
        }
    }
    Ok(crossed)
}
