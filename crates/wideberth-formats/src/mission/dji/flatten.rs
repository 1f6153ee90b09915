//! A flight plan as files of waypoints: one for each take-off, and more where a format's limit says so.

use std::collections::{BTreeSet, HashMap};

use wideberth_core::{
    Action, Autopilot, Camera, Conduct, Coord, Fix, FlightPlan, Ground, Home, Rules, Space,
    SpeedKind, Target, Until, Vertical, to_centimetre,
};

use super::wpml::HeightDatum;
use super::{
    CURVES, Drone, Finish, Kept, LEAST_TAKE_OFF_M, Point, Waylines, litchi, wpml, wpml_writer,
};
use crate::mavlink::MAX_ITEMS;
use crate::mission::{GateError, MissionFormat};

/// The shortest and longest leg that Litchi takes, in metres. DJI's apps have only the first limit.
const LEGS_M: (f64, f64) = (0.6, 1_990.0);
const FASTEST_MPS: f64 = 15.0;
/// The most waypoints that Litchi and DJI Fly take in one file.
const LITCHI_POINTS: usize = 99;
const DJI_FLY_POINTS: usize = 200;
/// The height that a new file tells DJI Pilot 2 to climb to before all else, if the flight is as high.
const SAFE_TAKE_OFF_M: f64 = 20.0;

/// Files, and the flight that they were read back as.
pub(in crate::mission) struct Written {
    pub contents: Vec<Vec<u8>>,
    pub flown: FlightPlan,
    /// What the pilot must set or do.
    pub advice: Vec<String>,
}

/// From a take-off to the next landing.
struct Hop {
    pad: Coord,
    take_off: Vertical,
    lines: Vec<Vec<Point>>,
    finish: Option<Finish>,
}

/// The explicit `plan` in `format`, with what `source` holds beside it. Adds to `losses`.
pub(in crate::mission) fn write(
    plan: &FlightPlan,
    source: Option<&Waylines>,
    format: MissionFormat,
    rules: &Rules,
    losses: &mut BTreeSet<String>,
) -> Result<Written, GateError> {
    let refuse = |what: String| GateError::CannotHold(format.extension(), what);
    if let Some(airframe) = rules.vehicle.airframe_for(plan.airframe).filter(|it| it.has_wings()) {
        return Err(refuse(format!("the flight of a {airframe}")));
    }
    let (kept_wpml, kept_rows) = match (source.map(|it| &it.kept), format) {
        (Some(Kept::Wpml(kept)), MissionFormat::Wpml(_)) => (Some(&**kept), &[][..]),
        (Some(Kept::Litchi(rows)), MissionFormat::Litchi) => (None, &rows[..]),
        _ => (None, &[][..]),
    };
    let is_own = kept_wpml.is_some() || !kept_rows.is_empty();
    losses.extend(
        source.filter(|_| !is_own).into_iter().flat_map(|it| &it.extras).map(|&it| it.into()),
    );
    let drone = match format {
        MissionFormat::Wpml(drone) => {
            Some(drone.or(kept_wpml.and_then(|it| it.drone)).ok_or(GateError::NoDrone)?)
        }
        _ => None,
    };
    let (ground, is_from_dji) = (plan.ground(rules), plan.autopilot == Some(Autopilot::Dji));
    let mut hops = hops(plan, drone.is_some(), rules.vehicle.speed_mps, losses).map_err(refuse)?;
    let home = hops.first().ok_or_else(|| refuse("a mission without a flight".into()))?.pad;
    let shaper = Shaper { home_m: ground.height(home)?, ground, drone, is_own, source };
    let (mut written, mut steps) = (
        Written { contents: Vec::new(), flown: FlightPlan::default(), advice: Vec::new() },
        Vec::new(),
    );
    for hop in &mut hops {
        let pad_m = shaper.ground.height(hop.pad)?;
        let mut whole = shaper.shaped(hop, pad_m, kept_wpml, losses)?;
        if whole.lines.iter().any(|line| line.len() < 2) {
            return Err(refuse("a flight of one waypoint".into()));
        }
        whole.pad = Some(hop.pad)
            .filter(|_| !plan.conduct.is_home_assumed || source.is_some_and(|it| it.pad.is_some()));
        whole.conduct = plan.conduct;
        let mut back: Option<Waylines> = None;
        for part in split(&whole, drone) {
            let bytes = match drone {
                Some(drone) => wpml_writer::render(&part, pad_m, drone, kept_wpml),
                None => litchi::render(&part.lines[0], kept_rows).map_err(refuse)?,
            };
            let read = match drone {
                Some(_) => wpml::unpack(&bytes, crate::file::MAX_BYTES),
                None => litchi::parse(&crate::file::text(&bytes))
                    .and_then(|it| it.ok_or_else(String::new)),
            };
            let read = read.map_err(|cause| refuse(format!("this flight: {cause}")))?;
            back = Some(back.map_or(read.clone(), |back| back.followed_by(read)));
            written.contents.push(bytes);
        }
        let mut back = back.unwrap_or_default();
        // Litchi's pilot is told to set this.
        back.finish = back.finish.or(hop.finish);
        back.raise(pad_m - shaper.home_m);
        back.add_steps(&mut steps);
        written.flown = back.plan();
    }
    let conduct =
        Conduct { is_home_assumed: plan.conduct.is_home_assumed, ..written.flown.conduct };
    written.flown =
        FlightPlan { home: Some(Home { at: home, amsl_m: None }), steps, conduct, ..written.flown };
    written.advice =
        advice(&hops, written.contents.len(), drone, is_own, is_from_dji, plan.conduct);
    Ok(written)
}

/// What the pilot must set or do, for `hops` in so many `files`.
fn advice(
    hops: &[Hop],
    files: usize,
    drone: Option<Drone>,
    is_own: bool,
    is_from_dji: bool,
    conduct: Conduct,
) -> Vec<String> {
    let mut advice = Vec::new();
    if !is_from_dji || !conduct.is_home_assumed {
        let pads: Vec<_> = hops.iter().map(|hop| Space::Geographic.describe(hop.pad)).collect();
        advice.push(format!("take off at {}, since the file holds no home", pads.join(", then ")));
    }
    if files > hops.len() {
        advice.push("the flight has too many waypoints for one file: where a file ends in the air, start the next without landing".into());
    }
    let finish = match hops[hops.len() - 1].finish {
        Some(Finish::Land) => "Land",
        Some(Finish::Return) => "RTH",
        _ => "None",
    };
    if drone.is_none() && !is_own {
        advice.push(format!("in Litchi, set the path mode to Straight Lines and the last file's finish action to {finish}"));
    }
    if let Some(height_m) =
        conduct.return_height_m.filter(|_| drone.is_none_or(Drone::uses_dji_fly))
    {
        advice.push(format!("set the aircraft's return height to {height_m} m or more"));
    }
    advice
}

impl Waylines {
    /// These, and then `next`, which is started while the aircraft hovers at their end.
    fn followed_by(mut self, next: Self) -> Self {
        self.lines.last_mut().into_iter().for_each(|line| line.extend(&next.lines[0]));
        Self { finish: next.finish, ..self }
    }

    /// Makes heights above a pad that lies `rise_m` above home into heights above home.
    fn raise(&mut self, rise_m: f64) {
        self.take_off_m += rise_m;
        for point in self.lines.iter_mut().flatten() {
            if let Vertical::AboveHome(height_m) = &mut point.fix.vertical {
                *height_m += rise_m;
            }
        }
    }
}

/// `whole` in parts that each fit a file, and begin where the one before ends.
fn split(whole: &Waylines, drone: Option<Drone>) -> Vec<Waylines> {
    let most =
        drone.map_or(
            LITCHI_POINTS,
            |drone| if drone.uses_dji_fly() { DJI_FLY_POINTS } else { MAX_ITEMS },
        );
    let [line] = &whole.lines[..] else { return vec![whole.clone()] };
    let part = |start: usize| {
        let mut points = line[start..line.len().min(start + most)].to_vec();
        if start > 0 {
            points[0] = Point { hold_s: 0.0, takes_photo: false, origin: None, ..points[0] };
        }
        let finish = if start + most < line.len() { Some(Finish::Hover) } else { whole.finish };
        let take_off_m = if start > 0 { LEAST_TAKE_OFF_M } else { whole.take_off_m };
        Waylines {
            lines: vec![points],
            finish,
            take_off_m,
            extras: BTreeSet::new(),
            kept: Kept::Nothing,
            ..*whole
        }
    };
    (0..line.len() - 1).step_by(most - 1).map(part).collect()
}

/// Fits hops to a format.
struct Shaper<'a> {
    ground: Ground,
    home_m: f64,
    /// Without one, the format is Litchi's.
    drone: Option<Drone>,
    /// Whether the flight came from this format.
    is_own: bool,
    source: Option<&'a Waylines>,
}

impl Shaper<'_> {
    fn shaped(
        &self,
        hop: &Hop,
        pad_m: f64,
        kept: Option<&wpml::Kept>,
        losses: &mut BTreeSet<String>,
    ) -> Result<Waylines, GateError> {
        let mut lines = Vec::new();
        for (place, points) in hop.lines.iter().enumerate() {
            let mode =
                kept.and_then(|kept| kept.lines.get(place)).map(|it| it.0).unwrap_or_default();
            let mut line: Vec<Point> = Vec::with_capacity(points.len());
            for &point in points {
                let point = self.fitted(
                    Point { fix: self.measured(point.fix, mode, pad_m, losses)?, ..point },
                    losses,
                );
                self.extend(&mut line, point);
            }
            lines.push(line);
        }
        let top_m = self.measured(
            Fix { at: hop.pad, vertical: hop.take_off },
            HeightDatum::Home,
            pad_m,
            &mut BTreeSet::new(),
        )?;
        let own = self.source.filter(|_| self.is_own);
        let usual_m = if self.source.is_some() {
            top_m.vertical.metres()
        } else {
            top_m.vertical.metres().min(SAFE_TAKE_OFF_M)
        };
        Ok(Waylines {
            transit_mps: own.and_then(|it| it.transit_mps).or(lines[0][0].mps),
            lines,
            finish: hop.finish,
            take_off_m: own.map_or(usual_m, |it| it.take_off_m).max(LEAST_TAKE_OFF_M),
            slopes: own.is_some_and(|it| it.slopes),
            ..Waylines::default()
        })
    }

    /// `fix` with its height as `mode` has it, for a take-off at the altitude `pad_m`.
    fn measured(
        &self,
        fix: Fix,
        mode: HeightDatum,
        pad_m: f64,
        losses: &mut BTreeSet<String>,
    ) -> Result<Fix, GateError> {
        let amsl_m = match (fix.vertical, mode) {
            (Vertical::AboveHome(_), HeightDatum::Home) if pad_m == self.home_m => {
                return Ok(fix);
            }
            (Vertical::AboveSea(_), HeightDatum::Ellipsoid)
            | (Vertical::AboveGround(_), HeightDatum::Ground) => return Ok(fix),
            (Vertical::AboveHome(height_m), _) => self.home_m + height_m,
            (Vertical::AboveSea(amsl_m), _) => amsl_m,
            (Vertical::AboveGround(height_m), _) => {
                losses.insert("following the ground between waypoints".into());
                self.ground.height(fix.at)? + height_m
            }
        };
        let vertical = match mode {
            HeightDatum::Home => Vertical::AboveHome(to_centimetre(amsl_m - pad_m)),
            HeightDatum::Ellipsoid => Vertical::AboveSea(to_centimetre(amsl_m)),
            HeightDatum::Ground => {
                Vertical::AboveGround(to_centimetre(amsl_m - self.ground.height(fix.at)?))
            }
        };
        Ok(Fix { vertical, ..fix })
    }

    /// `point` without what the format cannot hold.
    fn fitted(&self, mut point: Point, losses: &mut BTreeSet<String>) -> Point {
        if self.is_own {
            return point;
        }
        losses.extend((point.is_curved || point.cut_m > 0.0).then(|| CURVES.into()));
        losses.extend(
            point
                .mps
                .filter(|&mps| mps > FASTEST_MPS)
                .map(|_| format!("speeds over {FASTEST_MPS} m/s")),
        );
        point.mps = point.mps.map(|mps| mps.min(FASTEST_MPS));
        if let Some(every_m) =
            point.every_m.take_if(|_| self.drone.is_some_and(Drone::uses_dji_fly))
        {
            losses.insert(format!(
                "a photo every {every_m:.1} m, for which DJI Fly has only timed shots"
            ));
        }
        Point { is_curved: false, cut_m: 0.0, ..point }
    }

    /// Adds `point` to `line`, with legs that are neither too short nor too long.
    fn extend(&self, line: &mut Vec<Point>, point: Point) {
        let Some(&last) = line.last() else { return line.push(point) };
        let (from, to) = (last.fix, point.fix);
        let length_m = Space::Geographic
            .distance(from.at, to.at)
            .hypot(to.vertical.metres() - from.vertical.metres());
        if length_m < LEGS_M.0 && !(self.is_own && last.origin.and(point.origin).is_some()) {
            let (hold_s, takes_photo) =
                (last.hold_s + point.hold_s, last.takes_photo || point.takes_photo);
            line.pop();
            return line.push(Point {
                hold_s,
                takes_photo,
                origin: point.origin.or(last.origin),
                ..point
            });
        }
        let legs = if self.drone.is_none() { (length_m / LEGS_M.1).ceil() } else { 1.0 };
        line.extend((1..legs as u32).map(|leg| {
            let (share, space) = (f64::from(leg) / legs, Space::Geographic);
            let fix = Fix {
                at: space.along(from.at, to.at, share),
                vertical: from.vertical.towards(to.vertical, share),
            };
            Point { mps: last.mps, every_m: last.every_m, ..Point::at(fix) }
        }));
        line.push(point);
    }
}

/// The hops of `plan`, with its loops unrolled, or what of it no list of waypoints can hold.
fn hops(
    plan: &FlightPlan,
    has_waylines: bool,
    usual_mps: f64,
    losses: &mut BTreeSet<String>,
) -> Result<Vec<Hop>, String> {
    let is_from_dji = plan.autopilot == Some(Autopilot::Dji);
    let mut trail = Trail {
        is_from_dji,
        mps: plan.hover_mps.unwrap_or(usual_mps),
        pad: plan.home.map(|it| it.at),
        ..Trail::default()
    };
    let (mut index, mut counts, mut run) = (0, HashMap::new(), 0);
    while let Some(step) = plan.steps.get(index) {
        (index, run) = (index + 1, run + 1);
        let item = |what: &str| format!("item {}, {what}", plan.item(index));
        losses.extend(step.pauses.then(|| "pauses for the pilot".into()));
        match step.action {
            _ if run > 4 * MAX_ITEMS => return Err("a loop that is so long, or has no end".into()),
            Action::Jump { to, repeats } => {
                let count = counts.entry(index).or_insert(0);
                if repeats.is_none_or(|most| *count < most) {
                    (index, *count) = (to, *count + 1);
                    trail
                        .hop
                        .iter_mut()
                        .filter(|_| is_from_dji && has_waylines)
                        .for_each(|hop| hop.lines.push(Vec::new()));
                }
            }
            Action::TakeOff { to, .. } if trail.hop.is_none() => {
                trail.take_off(to).ok_or_else(|| item(UNPLACED))?
            }
            Action::TakeOff { to, .. } => trail
                .go_to(Target { at: None, ..to }, None)
                .map(drop)
                .ok_or_else(|| item(UNPLACED))?,
            Action::GoTo(waypoint) => {
                let line = trail.go_to(waypoint.to, step.origin).ok_or_else(|| item(UNPLACED))?;
                let count = line.len();
                line[count - 1].hold_s = waypoint.hold_s;
                line[count - 1].is_curved = waypoint.is_spline;
                line[count - 1].cut_m = if is_from_dji { waypoint.acceptance_m } else { 0.0 };
                // A point is on a curve if the legs on both sides of it are.
                if count > 1 {
                    line[count - 2].is_curved =
                        waypoint.is_spline && (count == 2 || line[count - 2].is_curved);
                }
            }
            Action::Loiter { until: Until::Turns(_), .. } => return Err(item("a circle")),
            Action::Loiter { at, until, .. } => {
                trail.go_to(at, None).ok_or_else(|| item(UNPLACED))?;
                match until {
                    Until::Seconds(seconds) => trail.change(|point| point.hold_s += seconds),
                    Until::Pilot => break,
                    _ => {}
                }
            }
            Action::Wait { seconds: None, .. } => return Err(item("a wait for the clock")),
            Action::Wait { .. } if trail.hop.is_none() => {
                _ = losses.insert("waits on the ground".into())
            }
            Action::Wait { seconds: Some(seconds), .. } => {
                trail.change(|point| point.hold_s += seconds)
            }
            Action::SetSpeed { kind: SpeedKind::Air | SpeedKind::Ground, mps } => {
                trail.mps = mps.unwrap_or(usual_mps);
                trail.change(|point| point.mps = mps.or(Some(usual_mps)));
            }
            Action::SetSpeed { .. } => _ = losses.insert("rates of climb and descent".into()),
            Action::Camera(Camera::Photo) => trail.change(|point| point.takes_photo = true),
            Action::Camera(camera) => {
                let every_m =
                    if let Camera::Every(every_m) = camera { Some(every_m) } else { None };
                trail.every_m = every_m;
                trail.change(|point| point.every_m = every_m);
            }
            Action::Land(site) => {
                if site.at.is_some() && trail.hop.is_some() {
                    trail.go_to(Target { vertical: None, ..site }, None);
                }
                trail.close(Some(Finish::Land));
            }
            Action::Return => {
                trail.close(Some(Finish::Return));
                losses.extend(
                    (index < plan.steps.len()).then(|| "the items after the return".into()),
                );
                break;
            }
            Action::Passive | Action::ReturnEntry => {
                _ = losses.insert("commands for gimbals and other devices".into())
            }
            Action::Transition { .. } => return Err(item("a transition")),
            Action::Scan(_) => return Err(item("a structure scan")),
            Action::Unknown(ref reason) => return Err(item(reason)),
        }
    }
    trail.close((!plan.conduct.is_finish_unknown).then_some(Finish::Hover));
    Ok(trail.hops)
}

const UNPLACED: &str = "which has no position or no height";

/// The waypoints that a plan has led through so far.
#[derive(Default)]
struct Trail {
    is_from_dji: bool,
    hops: Vec<Hop>,
    /// The one that it is flying.
    hop: Option<Hop>,
    /// Where it next takes off.
    pad: Option<Coord>,
    here: Option<Fix>,
    mps: f64,
    every_m: Option<f64>,
}

impl Trail {
    fn take_off(&mut self, to: Target) -> Option<()> {
        let (pad, take_off) = (self.pad.or(to.at)?, to.vertical?);
        self.hop = Some(Hop { pad, take_off, lines: vec![Vec::new()], finish: None });
        self.here = Some(Fix { at: pad, vertical: take_off });
        // A waypoint over the pad shows the pilot where to stand, and makes the climb that was checked.
        if !self.is_from_dji {
            self.go_to(Target::default(), None)?;
        }
        Some(())
    }

    /// Adds a point, and gives its line.
    fn go_to(&mut self, to: Target, origin: Option<usize>) -> Option<&mut Vec<Point>> {
        if self.hop.is_none() {
            self.take_off(to)?;
        }
        let here = self.here?;
        let fix =
            Fix { at: to.at.unwrap_or(here.at), vertical: to.vertical.unwrap_or(here.vertical) };
        let line = self.hop.as_mut()?.lines.last_mut()?;
        // The aircraft makes the level flight to its first waypoint by itself.
        if matches!(line[..], [level] if self.is_from_dji && level.origin.is_none() && level.fix.at == fix.at)
        {
            line.clear();
        }
        line.push(Point { mps: Some(self.mps), every_m: self.every_m, origin, ..Point::at(fix) });
        self.here = Some(fix);
        Some(line)
    }

    fn change(&mut self, change: impl FnOnce(&mut Point)) {
        if let Some(point) = self.hop.as_mut().and_then(|hop| hop.lines.last_mut()?.last_mut()) {
            change(point);
        }
    }

    fn close(&mut self, finish: Option<Finish>) {
        self.pad = self.here.map(|fix| fix.at).or(self.pad);
        let hop = self.hop.take().filter(|hop| hop.lines.iter().all(|line| !line.is_empty()));
        self.hops.extend(hop.map(|hop| Hop { finish, ..hop }));
    }
}
