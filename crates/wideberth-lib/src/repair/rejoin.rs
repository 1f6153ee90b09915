//! Detours that keep to a survey's line up to an obstacle, and rejoin it beyond.

use wideberth_core::envelope::{Leg, Turning};
use wideberth_core::{Airframe, Envelope, Fault, Finding, Fix, FlightPlan, PartId, Space};

use super::detour::{Detour, Detours};
use crate::Error;

/// A rotor leaves its line this many metres before a margin.
const ROOM_M: f64 = 0.25;
/// A shorter piece of line between two obstacles is not worth going back to, in metres.
const SHORTEST_PIECE_M: f64 = 5.0;
/// The most zones that the end of a line is moved past.
const MOST_MOVES: usize = 50;

impl Detours<'_> {
    /// The waypoints that take `leg` round each zone of its `findings` and back, if there are such.
    pub fn rejoining(
        &self,
        plan: &FlightPlan,
        envelope: &Envelope,
        leg: &Leg,
        findings: &[Finding],
    ) -> Option<Detour> {
        let part = |finding: &Finding| {
            if let Fault::Zone(part) = finding.fault { Some(part) } else { None }
        };
        let parts: Vec<PartId> = findings.iter().map(part).collect::<Option<_>>()?;
        let mut whole = Detour { fixes: Vec::new(), raised_m: 0.0, lowered_m: 0.0 };
        for [leaves, rejoins] in self.blocked_shares(envelope, [leg.from, leg.to], &parts) {
            let [from, to] = [leaves, rejoins].map(|share| between([leg.from, leg.to], share));
            let mut gap = Leg { from, to, length_m: leg.length_m * (rejoins - leaves), ..*leg };
            gap.start.latest_s = leg.end.latest_s;
            if leaves > 0.0 {
                (gap.came_from, gap.spread_m) = (Some(leg.from.at), 0.0);
                whole.fixes.push(from);
            }
            let Detour { fixes, raised_m, lowered_m } = self.find(plan, envelope, &gap).ok()?;
            whole.fixes.extend(fixes.into_iter().chain((rejoins < 1.0).then_some(to)));
            (whole.raised_m, whole.lowered_m) =
                (whole.raised_m.max(raised_m), whole.lowered_m.max(lowered_m));
        }
        Some(whole).filter(|whole| !whole.fixes.is_empty())
    }

    /// The first clear position on the way from the blocked end of `arrival` to `other`, if there is one.
    pub fn moved_end(
        &self,
        envelope: &Envelope,
        arrival: &Leg,
        other: Fix,
    ) -> Result<Option<Fix>, Error> {
        let mut end = arrival.to;
        for _ in 0..MOST_MOVES {
            let Some(blocked) = self.blocks(&envelope.end_of(&Leg { to: end, ..*arrival }))? else {
                return Ok(Some(end));
            };
            let shares = self.blocked_shares(envelope, [end, other], blocked.part.as_slice());
            let Some(&[_, share]) = shares.first().filter(|_| end != other) else { break };
            end = between([end, other], share);
        }
        Ok(None)
    }

    /// Where the line between `ends` leaves no room to turn before the zones of `parts`.
    fn blocked_shares(
        &self,
        envelope: &Envelope,
        [from, to]: [Fix; 2],
        parts: &[PartId],
    ) -> Vec<[f64; 2]> {
        let (airspace, rules) = (self.problem.airspace(), self.problem.rules());
        let has_wings = envelope.airframe.is_some_and(Airframe::has_wings);
        let room_m = if has_wings { Turning::of(rules).about_m() } else { ROOM_M };
        let is_meant = |other| {
            parts.iter().any(|&part| airspace.zone_index(part) == airspace.zone_index(other))
        };
        let spans = airspace.spans(
            from.at,
            to.at,
            self.problem.checker().margins().widened(room_m),
            is_meant,
        );
        let mut shares: Vec<_> =
            spans.iter().map(|span| [span.from.max(0.0), span.to.min(1.0)]).collect();
        shares.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let shortest = (SHORTEST_PIECE_M + room_m) / envelope.space.distance(from.at, to.at);
        shares.dedup_by(|next, kept| {
            let joins = next[0] < kept[1] + shortest;
            kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
            joins
        });
        shares
    }
}

fn between([from, to]: [Fix; 2], share: f64) -> Fix {
    let space = Space::Geographic;
    match share {
        ..=0.0 => from,
        1.0.. => to,
        _ => Fix {
            at: space.rounded(space.along(from.at, to.at, share)),
            vertical: from.vertical.towards(to.vertical, share),
        },
    }
}
