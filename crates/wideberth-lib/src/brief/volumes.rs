//! The flight geography, contingency volume and ground risk buffer of SORA, as Switzerland's FOCA
//! calculates them.

use serde::{Deserialize, Serialize};
use wideberth_core::envelope::{Clearance, Sweep};
use wideberth_core::overlay::{Area, capsule};
use wideberth_core::{
    Action, Airframe, Checker, Envelope, Fault, FlightPlan, Gnomonic, Height, Restriction, Rules,
    SpeedKind, Volume, Zone,
};

use crate::refusal::distinct;
use crate::settings::{optional, within};
use crate::{Error, Problem, Setting};

pub(super) const CAVEAT: &str =
    "the volumes are a calculation aid, and no approval; your authority decides";
const GRAVITY_MPS2: f64 = 9.81;
/// The sides of each circle in an outline, which then stands 0.1% too far out.
const SIDES: u32 = 64;

/// What the volumes are calculated from. Units are metres, seconds and degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct BriefSettings {
    /// The aircraft's largest dimension.
    pub size: f64,
    /// Its top speed over the ground. Without it, the fastest that the mission is flown, downwind.
    pub top_speed: Option<f64>,
    /// How far the flight geography reaches to each side of the envelope. Without it, 1.5 times the size.
    pub geography: Option<f64>,
    /// The error of its satellite position.
    pub gnss_error: f64,
    /// How well it keeps a position.
    pub position_error: f64,
    /// The error of the map.
    pub map_error: f64,
    /// The error of its height.
    pub height_error: f64,
    /// How long the pilot takes to react.
    pub reaction_time: f64,
    /// The pitch at which a rotor stops, 45 by default, or the bank at which a wing turns, 30 by default.
    pub manoeuvre_angle: Option<f64>,
    /// Whether a rotor's ground risk buffer is that of a ballistic fall, and not the 1:1 rule's.
    pub ballistic: bool,
}

impl Default for BriefSettings {
    fn default() -> Self {
        Self {
            size: 1.0,
            top_speed: None,
            geography: None,
            gnss_error: 3.0,
            position_error: 3.0,
            map_error: 1.0,
            height_error: 4.0,
            reaction_time: 1.0,
            manoeuvre_angle: None,
            ballistic: false,
        }
    }
}

/// The operational volumes of a flight. Heights are above the ground.
#[derive(Clone, Debug, Serialize)]
pub struct Volumes {
    /// How far the flight geography reaches beyond the envelope.
    pub geography_m: f64,
    /// Its height, which is the flight's greatest.
    pub geography_height_m: f64,
    /// How far the contingency volume reaches beyond it.
    pub contingency_m: f64,
    /// The height of the contingency volume.
    pub contingency_height_m: f64,
    /// How far the ground risk buffer reaches beyond that.
    pub ground_risk_buffer_m: f64,
    /// The identifiers of the forbidden zones that the contingency volume meets.
    pub contingency_zones: Vec<String>,
    /// What they were calculated from, with nothing left open.
    pub volume_settings: BriefSettings,
    #[serde(skip)]
    pub(super) has_wings: bool,
}

impl Volumes {
    pub(super) fn of(
        problem: &Problem,
        plan: &FlightPlan,
        envelope: &Envelope,
        settings: &BriefSettings,
    ) -> Result<Self, Error> {
        let has_wings = envelope.airframe.is_some_and(Airframe::has_wings);
        let length = |setting, value_m| within(setting, value_m, 0.0..=1e3);
        let size_m = within(Setting::Size, settings.size, 0.01..=100.0)?;
        let mps = optional(Setting::TopSpeed, settings.top_speed, 0.1..=1e3)?
            .unwrap_or_else(|| top_speed_mps(plan, problem.rules(), has_wings));
        let angle_deg = within(
            Setting::ManoeuvreAngle,
            settings.manoeuvre_angle.unwrap_or(if has_wings { 30.0 } else { 45.0 }),
            5.0..=80.0,
        )?;
        let geography_m =
            within(Setting::Geography, settings.geography.unwrap_or(1.5 * size_m), 0.01..=1e4)?;
        let reaction_m = mps * within(Setting::ReactionTime, settings.reaction_time, 0.0..=60.0)?;
        let errors_m = length(Setting::GnssError, settings.gnss_error)?
            + length(Setting::PositionError, settings.position_error)?
            + length(Setting::MapError, settings.map_error)?;
        if settings.ballistic && has_wings {
            return Err(Error::OnlyForRotors(Setting::Ballistic));
        }
        // A rotor stops, and a wing turns back.
        let energy_m = mps * mps / GRAVITY_MPS2;
        let (aside, upward) = if has_wings { (1.0, 0.3) } else { (0.5, 0.5) };
        let geography_height_m =
            problem.checker().cruise_heights(envelope)?.map_or(0.0, |it| it.highest_m);
        let height_m = geography_height_m
            + length(Setting::HeightError, settings.height_error)?
            + 0.7 * reaction_m
            + upward * energy_m;
        let fall_m = if settings.ballistic {
            mps * (2.0 * height_m.max(0.0) / GRAVITY_MPS2).sqrt()
        } else {
            height_m
        };
        let mut volumes = Self {
            geography_m,
            geography_height_m,
            contingency_m: errors_m + reaction_m + aside * energy_m / angle_deg.to_radians().tan(),
            contingency_height_m: height_m,
            ground_risk_buffer_m: fall_m + size_m / 2.0,
            contingency_zones: Vec::new(),
            volume_settings: BriefSettings {
                top_speed: Some(mps),
                geography: Some(geography_m),
                manoeuvre_angle: Some(angle_deg),
                ..*settings
            },
            has_wings,
        };
        volumes.contingency_zones = volumes.zones_met(problem, envelope)?;
        Ok(volumes)
    }

    /// The contingency volume takes the place of the margins, and reaches down to the ground.
    fn zones_met(&self, problem: &Problem, envelope: &Envelope) -> Result<Vec<String>, Error> {
        let margin_m = self.geography_m + self.contingency_m;
        let rules = Rules {
            margin_m,
            margins_for: Default::default(),
            vertical_margin_m: 0.0,
            ..problem.rules().clone()
        };
        let filled = |sweep: &Sweep| Sweep {
            lows_m: [0.0; 2],
            highs_m: [self.contingency_height_m; 2],
            follows_ground: true,
            clearance: Clearance::Touches,
            ..*sweep
        };
        let volume =
            Envelope { sweeps: envelope.sweeps.iter().map(filled).collect(), ..envelope.clone() };
        let findings = Checker::new(problem.airspace(), &rules).check(&volume)?;
        Ok(distinct(findings.iter().filter_map(|finding| match finding.fault {
            Fault::Zone(part) | Fault::OutOfHours(part) => {
                Some(problem.airspace().zone(part).id.clone())
            }
            _ => None,
        })))
    }

    /// The three volumes about `envelope`, the smallest first.
    pub(super) fn outlines(&self, envelope: &Envelope) -> Vec<Zone> {
        let Some(first) = envelope.sweeps.first() else { return Vec::new() };
        let projection = Gnomonic::new(envelope.space, first.from);
        let contingency_m = self.geography_m + self.contingency_m;
        let all = [
            ("flight-geography", "Flight geography", self.geography_m, self.geography_height_m),
            ("contingency-volume", "Contingency volume", contingency_m, self.contingency_height_m),
            (
                "ground-risk-buffer",
                "Ground risk buffer",
                contingency_m + self.ground_risk_buffer_m,
                0.0,
            ),
        ];
        let zone = |(id, name, reach_m, height_m): (&str, &str, f64, f64)| {
            let ring = |it: &Sweep| {
                vec![capsule(
                    [it.from, it.to].map(|end| projection.project(end)),
                    it.spread_m + reach_m,
                    SIDES,
                )]
            };
            let outlines = Area::union(envelope.sweeps.iter().map(ring)).outlines(&projection);
            let ceiling = Height::AboveGround((height_m * 10.0).ceil() / 10.0);
            Zone {
                id: id.into(),
                name: name.into(),
                message: CAVEAT.into(),
                restriction: Restriction::NoRestriction,
                volumes: outlines
                    .into_iter()
                    .map(|outline| Volume { outline, floor: Height::GROUND, ceiling })
                    .collect(),
                ..Zone::default()
            }
        };
        all.map(zone).into()
    }
}

fn top_speed_mps(plan: &FlightPlan, rules: &Rules, has_wings: bool) -> f64 {
    let told = plan.steps.iter().filter_map(|step| match step.action {
        Action::SetSpeed { kind: SpeedKind::Air | SpeedKind::Ground, mps } => mps,
        _ => None,
    });
    let stated = if has_wings { plan.cruise_mps } else { plan.hover_mps };
    let fastest = told.chain(stated).fold(rules.vehicle.speed_mps, f64::max);
    // A rotor holds its speed over the ground.
    if has_wings { fastest + rules.wind.speed_mps } else { fastest }
}
