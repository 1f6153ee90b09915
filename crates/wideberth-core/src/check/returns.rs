//! The straight return after a lost link, from every point of a flight.
//!
//! The flight is cut into pieces that each return to one place, at altitudes that change evenly. The
//! returns from a piece fill a [`fan`], which is put to the [`zones`] and to the [`relief`].

mod fan;
mod relief;
#[cfg(test)]
mod tests;
mod zones;

use super::Checker;
use crate::battery::Effort;
use crate::envelope::{Homing, Leg, LegKind, WING_RALLY_M, lerp};
use crate::{
    Airframe, Coord, Envelope, Fix, FlightPlan, Gnomonic, Ground, PartId, Point, Vertical,
};
use fan::{Cover, Fan, Frame, Shares, WHOLE, below, overlap};
use relief::Relief;
use zones::Lookout;

/// A leg that follows the ground is taken in pieces of this many metres, up to so many.
const FOLLOWING_M: f64 = 30.0;
const MOST_FOLLOWING: f64 = 300.0;
/// Stretches that are nearer together than this are one, in metres.
const SAME_STRETCH_M: f64 = 0.01;

/// What the returns from all of a flight come to.
#[derive(Clone, Debug, Default)]
pub struct Returns {
    /// The stretches whose return is in conflict, in the order in which they begin.
    pub hazards: Vec<Hazard>,
    /// How far the highest ground under any return lies above home, in metres, if that is known.
    pub peak_m: Option<f64>,
    /// The most of a full charge that is used up by the end of any return, if that is known.
    pub drain: Option<f64>,
    /// Whether home is known, and so is the terrain under every return if there is any.
    pub is_complete: bool,
}

/// A stretch of a flight from which the return is in conflict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hazard {
    /// Where it begins, in metres along [`Envelope::flown`].
    pub from_m: f64,
    /// Where it ends.
    pub to_m: f64,
    /// The volume that the return meets; without one, it meets the ground.
    pub part: Option<PartId>,
    /// The index of the leg on which it begins.
    pub leg: usize,
    /// Where that is.
    pub at: Coord,
    /// Where the return from there leads.
    pub target: Coord,
}

/// A place that a return can lead to.
struct Haven {
    at: Coord,
    point: Point,
    /// A rally point's altitude. Home has none.
    amsl_m: Option<f64>,
    ground_m: f64,
}

/// The flight whose returns are worked out.
struct Flight<'a> {
    checker: &'a Checker<'a>,
    envelope: &'a Envelope,
    projection: Gnomonic,
    homing: Homing,
    /// Home first.
    havens: Vec<Haven>,
}

impl Checker<'_> {
    /// The returns from every point of `envelope`, which is that of `plan`.
    pub fn returns(&self, plan: &FlightPlan, envelope: &Envelope) -> Returns {
        let Some(flight) = Flight::new(self, plan, envelope) else { return Returns::default() };
        let (rules, projection) = (self.rules(), flight.projection);
        let ends = envelope.flown().map(|(_, leg)| projection.project(leg.to.at));
        let reach_m = ends
            .chain(flight.havens.iter().map(|it| it.point))
            .map(Point::length)
            .fold(0.0, f64::max);
        if reach_m > Gnomonic::REACH_M && envelope.space == crate::Space::Geographic {
            return Returns::default();
        }
        let mut returns = Returns { is_complete: true, ..Returns::default() };
        let clearance_m =
            rules.vertical_margin_m.min(rules.band_m.map_or(0.0, |band| band.0 / 2.0));
        let mut relief = match &rules.ground {
            Some(Ground::Terrain(terrain)) => {
                Some(Relief::new(&**terrain, projection, reach_m, clearance_m))
            }
            _ => None,
        };
        let (mut start_m, mut spent) = (0.0, Effort::default());
        for (index, leg) in envelope.flown() {
            let effort = envelope.effort(leg, &rules.vehicle);
            for (shares, haven, fan) in flight.fans(leg) {
                let ground = relief.as_mut().map(|relief| relief.meets(&fan)).transpose();
                if ground.is_err() {
                    (relief, returns.is_complete) = (None, false);
                }
                let ground =
                    ground.ok().flatten().unwrap_or_default().0.into_iter().map(|it| (None, it));
                let lookout =
                    Lookout { checker: self, projection, relief: relief.as_ref(), fan: &fan };
                let zones =
                    lookout.meetings().into_iter().map(|(part, within)| (Some(part), within));
                returns.hazards.extend(ground.chain(zones).map(|(part, within)| {
                    let [from_m, to_m] = within.map(|it| start_m + leg.length_m * lerp(shares, it));
                    let at = projection.unproject(fan.point(within[0]));
                    Hazard { from_m, to_m, part, leg: index, at, target: fan.target }
                }));
                for end in (0..2).filter(|_| rules.vehicle.usable_s().is_some()) {
                    let back =
                        flight.effort(haven, fan.ends[end], fan.own_m[end], fan.highs_m[end]);
                    let drain = rules.vehicle.drain(spent + effort * shares[end] + back);
                    returns.drain = returns.drain.into_iter().chain(drain).reduce(f64::max);
                }
            }
            (start_m, spent) = (start_m + leg.length_m, spent + effort);
        }
        returns.peak_m = match &rules.ground {
            Some(Ground::Level(_)) => Some(0.0),
            _ => relief.map(|relief| relief.peak_m.max(envelope.datum_m) - envelope.datum_m),
        };
        self.join(&mut returns.hazards);
        returns
    }

    /// Joins the hazards of each zone where they meet, and puts all in order.
    fn join(&self, hazards: &mut Vec<Hazard>) {
        let zone = |hazard: &Hazard| hazard.part.map(|part| &self.airspace.zone(part).id);
        hazards.sort_by(|a, b| zone(a).cmp(&zone(b)).then(a.from_m.total_cmp(&b.from_m)));
        hazards.dedup_by(|next, kept| {
            let joins = zone(next) == zone(kept) && next.from_m <= kept.to_m + SAME_STRETCH_M;
            kept.to_m = if joins { kept.to_m.max(next.to_m) } else { kept.to_m };
            joins
        });
        hazards.sort_by(|a, b| a.from_m.total_cmp(&b.from_m).then(b.to_m.total_cmp(&a.to_m)));
    }
}

impl<'a> Flight<'a> {
    fn new(checker: &'a Checker<'a>, plan: &FlightPlan, envelope: &'a Envelope) -> Option<Self> {
        let home = envelope.home?;
        let projection = Gnomonic::new(envelope.space, home);
        let haven = |at: Coord, amsl_m: Option<f64>| {
            let ground_m = envelope.ground.height(at).unwrap_or(envelope.datum_m);
            Haven { at, point: projection.project(at), amsl_m, ground_m }
        };
        let rally = plan.rally.iter().map(|&fix| haven(fix.at, Some(envelope.amsl_m(fix))));
        let as_wing = envelope.airframe.is_some_and(Airframe::has_wings);
        let homing = Homing::new(plan, checker.rules(), envelope.datum_m, as_wing);
        Some(Self {
            checker,
            envelope,
            projection,
            homing,
            havens: [haven(home, None)].into_iter().chain(rally).collect(),
        })
    }

    /// The fans of `leg`, each with its part of the leg. A take-off or a landing is not broken off.
    fn fans(&self, leg: &Leg) -> Vec<(Shares, &Haven, Fan)> {
        let (ends, mut fans) =
            ([leg.from, leg.to].map(|fix| self.projection.project(fix.at)), Vec::new());
        if matches!(leg.kind, LegKind::TakeOff | LegKind::Landing) {
            return fans;
        }
        for (index, haven) in self.havens.iter().enumerate() {
            let altitudes_m = |own_m| self.homing.altitudes_m(own_m, haven.amsl_m);
            for served in self.served(index, ends).0 {
                for (shares, own_m) in self.pieces(leg, served, altitudes_m(f64::MIN)) {
                    let ends = shares.map(|share| ends[0].lerp(ends[1], share));
                    let both_m = own_m.map(altitudes_m);
                    let highs_m =
                        [0, 1].map(|end| both_m[end][0].max(both_m[end][1]).max(own_m[end]));
                    let times_s = [0, 1].map(|end| {
                        let Effort { hover_s, cruise_s, climb_s } =
                            self.effort(haven, ends[end], own_m[end], highs_m[end]);
                        let early_s = lerp([leg.start.earliest_s, leg.end.earliest_s], shares[end]);
                        let late_s = lerp([leg.start.latest_s, leg.end.latest_s], shares[end]);
                        self.checker
                            .rules()
                            .with_slack((early_s, late_s + hover_s + cruise_s + climb_s))
                    });
                    let fan = Fan {
                        target: haven.at,
                        apex: haven.point,
                        ends,
                        own_m,
                        lows_m: both_m.map(|[one_m, other_m]| one_m.min(other_m)),
                        highs_m,
                        gradient: self.gradient(),
                        early_s: times_s.map(|it| it.0),
                        late_s: times_s.map(|it| it.1),
                        frame: Frame::new(haven.point, ends),
                    };
                    fans.push((shares, haven, fan));
                }
            }
        }
        fans
    }

    /// From where between `ends` an autopilot may choose the haven at `index`.
    fn served(&self, index: usize, ends: [Point; 2]) -> Cover {
        let own = self.havens[index].point;
        let nearest_from = |first: usize| {
            let mut others = (first..self.havens.len()).filter(|&other| other != index);
            others.try_fold(WHOLE, |shares, other| {
                let excess = |end: Point| {
                    (end - own).length_squared() - (end - self.havens[other].point).length_squared()
                };
                below(shares, ends.map(excess), if index < other { 1e-6 } else { 0.0 })
            })
        };
        let mut served = Cover(Vec::from_iter(nearest_from(0)));
        if index > 0 && self.envelope.airframe != Some(Airframe::Rotor) {
            let (share, length) = (unclamped_share(own, ends), ends[0].distance(ends[1]).max(1e-9));
            let half = (WING_RALLY_M.powi(2)
                - (ends[0].lerp(ends[1], share) - own).length_squared())
            .sqrt()
                / length;
            let near = nearest_from(1).filter(|_| !half.is_nan());
            near.and_then(|it| overlap(it, [share - half, share + half]))
                .into_iter()
                .for_each(|it| served.add(it));
        }
        served
    }

    /// The parts of `within` along which the altitude of `leg` changes evenly and passes none of
    /// `levels_m`, each with its altitudes.
    fn pieces(&self, leg: &Leg, within: Shares, levels_m: [f64; 2]) -> Vec<(Shares, [f64; 2])> {
        let envelope = self.envelope;
        let altitudes_m = [leg.from, leg.to].map(|fix| envelope.amsl_m(fix));
        let (mut cuts, mut heights_m) = (within.to_vec(), None);
        if let (Vertical::AboveGround(height_m), Ground::Terrain(_)) =
            (leg.to.vertical, &envelope.ground)
        {
            let count = (leg.length_m / FOLLOWING_M).ceil().min(MOST_FOLLOWING);
            cuts.extend((1..count as u32).map(|cut| f64::from(cut) / count));
            let ground_m =
                envelope.amsl_m(Fix { vertical: Vertical::AboveGround(0.0), ..leg.from });
            heights_m = Some([altitudes_m[0] - ground_m, height_m]);
        } else {
            cuts.extend(
                levels_m
                    .map(|level_m| (level_m - altitudes_m[0]) / (altitudes_m[1] - altitudes_m[0])),
            );
        }
        cuts.retain(|cut| (within[0]..=within[1]).contains(cut));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let own_m = |share: f64| match heights_m {
            None => lerp(altitudes_m, share),
            Some(heights_m) => envelope.amsl_m(Fix {
                at: envelope.space.along(leg.from.at, leg.to.at, share),
                vertical: Vertical::AboveGround(lerp(heights_m, share)),
            }),
        };
        cuts.array_windows().map(|&shares: &Shares| (shares, shares.map(own_m))).collect()
    }

    fn gradient(&self) -> Option<f64> {
        let rules = self.checker.rules();
        let has_wings = self.envelope.airframe.is_some_and(Airframe::has_wings);
        has_wings
            .then(|| rules.vehicle.climb_mps / (rules.vehicle.speed_mps + rules.wind.speed_mps))
    }

    /// What it takes to return from `from` at `own_m` to the ground of `haven`, by way of `high_m`.
    fn effort(&self, haven: &Haven, from: Point, own_m: f64, high_m: f64) -> Effort {
        let (vehicle, wind) = (&self.checker.rules().vehicle, self.checker.rules().wind);
        let mps = wind.ground_speed_mps(
            vehicle.speed_mps,
            crate::Space::Planar,
            from.into(),
            haven.point.into(),
        );
        let (cruise_s, climb_s) =
            (from.distance(haven.point) / mps.max(0.01), vehicle.climb_time_s(high_m - own_m));
        let down_s = Homing::descent_s(vehicle, high_m - haven.ground_m);
        match self.envelope.airframe {
            Some(Airframe::Wing) => Effort { hover_s: 0.0, cruise_s: cruise_s + down_s, climb_s },
            _ => Effort { hover_s: down_s, cruise_s, climb_s },
        }
    }
}

/// The share of the way between `ends` at which their line is nearest to `point`.
fn unclamped_share(point: Point, [from, to]: [Point; 2]) -> f64 {
    (point - from).dot(to - from) / (to - from).length_squared().max(1e-18)
}
