//! The zones that a clear flight crosses on the map, and why it may.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Checker, Envelope, Leave, Span, Standing, Zone, one_line};

use crate::words::{label, metres};

/// A zone under or over a flight.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Crossed {
    /// Its identifier.
    pub zone: String,
    /// Its name.
    pub name: String,
    /// `caution`, `allowed`, `permit`, `no restriction`, `over or under` or `not active`.
    pub reason: &'static str,
    /// The least by which the flight is over its ceiling, in metres, where it passes over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_m: Option<f64>,
    /// The least by which it is under its floor, where it passes under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under_m: Option<f64>,
}

impl Crossed {
    /// Why it may be crossed, in words.
    pub(crate) fn why(&self) -> String {
        let gaps = [(self.over_m, "over"), (self.under_m, "under")].into_iter();
        let gaps: Vec<_> = gaps
            .filter_map(|(gap_m, side)| Some(format!("{} {side} it", metres(gap_m?))))
            .collect();
        if gaps.is_empty() { self.reason.into() } else { gaps.join(" and ") }
    }
}

impl fmt::Display for Crossed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", label(&self.zone, &self.name), self.why())
    }
}

/// What the zone data and the permits say about entering a zone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Terms {
    /// Its identifier.
    pub zone: String,
    /// The publisher's message and conditions; may be empty.
    pub conditions: String,
    /// Whom to ask, and how; may be empty.
    pub contact: String,
    /// The permits that open it, each with its limits.
    pub permit: Option<String>,
}

impl Terms {
    /// Those of each of `zones` that has any.
    pub(crate) fn of_all<'z>(zones: impl Iterator<Item = &'z Zone>) -> Vec<Self> {
        let terms = |zone: &Zone| {
            let texts =
                [&zone.message[..], &zone.conditions].into_iter().filter(|text| !text.is_empty());
            let conditions = texts.collect::<Vec<_>>().join("; ");
            Self {
                zone: zone.id.clone(),
                conditions,
                contact: zone.contact.clone(),
                permit: zone.permit().map(Into::into),
            }
        };
        let all = zones.filter(|zone| zone.leave != Leave::Withheld).map(terms);
        all.filter(|it| it.permit.is_some() || !it.conditions.is_empty() || !it.contact.is_empty())
            .collect()
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let permit = self.permit.iter().map(|permit| format!("permit {permit}"));
        let contact = (!self.contact.is_empty()).then(|| format!("contact {}", self.contact));
        let parts =
            permit.chain([self.conditions.clone()]).chain(contact).filter(|part| !part.is_empty());
        f.write_str(&one_line(&format!("{}: {}", self.zone, parts.collect::<Vec<_>>().join("; "))))
    }
}

/// The zones that the clear `envelope` crosses, in the order in which it meets them, and the terms of
/// those that it may enter.
pub(crate) fn crossed(
    checker: &Checker,
    envelope: &Envelope,
) -> Result<(Vec<Crossed>, Vec<Terms>), TerrainError> {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    let (mut places, mut crossed) = (HashMap::new(), Vec::<Crossed>::new());
    let mut entered = Vec::new();
    for sweep in &envelope.sweeps {
        let has_news = |part| {
            !airspace.is_inclusion(part)
                && airspace.zone(part).leave != Leave::Withheld
                && (checker.forbids(part) || !places.contains_key(&airspace.zone_index(part)))
        };
        let mut spans = airspace.spans(sweep.from, sweep.to, sweep.spread_m, has_news);
        for Span { part, .. } in spans.iter().copied() {
            places.entry(airspace.zone_index(part)).or_insert_with(|| {
                let zone = airspace.zone(part);
                let reason = match checker.standing(part) {
                    Standing::Costly => "caution",
                    Standing::Open if zone.permit().is_some() => "permit",
                    Standing::Open if zone.restriction.blocks() => "allowed",
                    Standing::Open => "no restriction",
                    Standing::Forbidden => "not active",
                };
                entered.extend((!checker.forbids(part)).then_some(zone));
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
    Ok((crossed, Terms::of_all(entered.into_iter())))
}
