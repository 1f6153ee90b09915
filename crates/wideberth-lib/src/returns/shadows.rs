//! Routes whose returns are clear, by lazy constraint generation: the ground from which a return meets a
//! zone becomes a zone itself, once a route has crossed it.

use wideberth_core::overlay::{Area, capsule};
use wideberth_core::{
    Airframe, Airspace, Coord, Gnomonic, Outline, PartId, Point, Restriction, Volume, Zone, polygon,
};
use wideberth_plan::{Flight, Planning};

use crate::itinerary::Visits;
use crate::{Error, Plan, Problem};

const ROUNDS: usize = 12;
/// The class by which shadows get a margin of their own.
const CLASS: &str = "shadow of a return";
/// Shadows are this much wider than need be, in metres.
const SPARE_M: f64 = 0.5;
const SIDES: u32 = 48;

impl Problem<'_> {
    /// `plan` if its returns are clear, and else another through `visits` whose returns are.
    pub(crate) fn with_clear_returns(
        &self,
        visits: &Visits,
        plan: Plan,
        shortest: &[Coord],
    ) -> Result<Plan, Error> {
        let Err(refusal) = self.require_clear_returns(&plan.summary.remarks.outlook) else {
            return Ok(plan);
        };
        let (mut zones, mut rules) = (self.airspace().zones().to_vec(), self.rules().clone());
        rules.margins_for.insert(CLASS.into(), 0.0);
        let (mut known, mut plan) = (Vec::new(), plan);
        for _ in 0..ROUNDS {
            let (flight, count) = (&plan.flight, known.len());
            for hazard in
                self.as_flown(&plan).checker().returns(flight.plan(), flight.envelope()).hazards
            {
                if let Some(new) =
                    hazard.part.map(|part| (part, hazard.target)).filter(|it| !known.contains(it))
                {
                    zones.push(self.shadow(&plan, new.0, new.1));
                    known.push(new);
                }
            }
            let Some(airspace) = (known.len() > count)
                .then(|| Airspace::new(self.airspace().space(), zones.clone()).ok())
                .flatten()
            else {
                break;
            };
            let planning = Planning::new(&airspace, &rules, self.planning.cruise());
            let Ok(Flight { checked, .. }) =
                planning.plan_stops(&visits.places, &visits.duties, self.planner())
            else {
                break;
            };
            plan = self.plan_of(&visits.places, Flight { checked, shortest: shortest.into() })?;
            if self.require_clear_returns(&plan.summary.remarks.outlook).is_ok() {
                return Ok(plan);
            }
        }
        Err(refusal)
    }

    /// The ground about `plan` from which a return leads to `target`, and meets `part` on the way.
    fn shadow(&self, plan: &Plan, part: PartId, target: Coord) -> Zone {
        let (flight, envelope) = (plan.flight.plan(), plan.flight.envelope());
        let projection = Gnomonic::new(flight.space, target);
        let (apex, margin_m) =
            (projection.project(target), self.checker().margins().of(part) + SPARE_M);
        let reach_m = 4.0
            * envelope
                .legs
                .iter()
                .map(|leg| projection.project(leg.to.at).distance(apex))
                .fold(500.0, f64::max);
        let blocks: Vec<Vec<Point>> = match &self.airspace().volume(part).outline {
            Outline::Circle { centre, radius_m } => {
                vec![capsule([projection.project(*centre); 2], radius_m + margin_m, 2 * SIDES)]
            }
            Outline::Polygon { shell, holes } => {
                let edges = [shell].into_iter().chain(holes).flat_map(|ring| polygon::edges(ring));
                edges
                    .map(|(a, b)| {
                        capsule([a, b].map(|end| projection.project(end)), margin_m, SIDES)
                    })
                    .collect()
            }
        };
        // A wing may prefer a rally point to a home that is nearer.
        let home = envelope.home.filter(|_| envelope.airframe == Some(Airframe::Rotor));
        let rivals = flight.rally.iter().map(|fix| fix.at).chain(home).filter(|&at| at != target);
        let rivals: Vec<Point> = rivals.map(|at| projection.project(at)).collect();
        let cast = |block: Vec<Point>| {
            let far = block.iter().map(|&corner| corner + (corner - apex).unit() * reach_m);
            let hull = polygon::convex_hull(&Vec::from_iter(block.iter().copied().chain(far)));
            vec![rivals.iter().fold(hull, |ring, &rival| nearer(&ring, apex, rival))]
        };
        let casts = blocks.into_iter().filter(|block| !polygon::contains(block, apex)).map(cast);
        let outlines = Area::union(casts.filter(|rings| rings[0].len() > 2)).outlines(&projection);
        Zone {
            id: CLASS.into(),
            classes: vec![CLASS.into()],
            restriction: Restriction::Prohibited,
            volumes: outlines.into_iter().map(Volume::unlimited).collect(),
            ..Zone::default()
        }
    }
}

/// The part of the convex `ring` that is nearer to `own` than to `rival`, and a little more.
fn nearer(ring: &[Point], own: Point, rival: Point) -> Vec<Point> {
    let excess = |at: Point| (at - own.lerp(rival, 0.5)).dot((rival - own).unit()) - SPARE_M;
    let mut kept = Vec::new();
    for (a, b) in polygon::edges(ring) {
        kept.extend((excess(a) <= 0.0).then_some(a));
        kept.extend(
            (excess(a) * excess(b) < 0.0).then(|| a.lerp(b, excess(a) / (excess(a) - excess(b)))),
        );
    }
    kept
}
