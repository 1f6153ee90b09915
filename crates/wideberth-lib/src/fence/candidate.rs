//! The fences that could stand for one zone, and the proof that they spare the flight.

use wideberth_core::envelope::Sweep;
use wideberth_core::{
    Airspace, Checker, Coord, Envelope, Margins, Outline, PartId, Point, Restriction, Space, Zone,
    breaches, polygon,
};

use super::equirectangular::{Equirectangular, FLAT_M};
use super::shapes::{self, Edge, Triangle};
use super::visvalingam::OutwardVisvalingam;
use super::{NEAR_M, Omission};

/// A fence stands this far outside its zone, to make up for rounding.
const OUTSET_M: f64 = 3.0 * FLAT_M;
/// The least distance between a fence and the flight.
const LEAST_GAP_M: f64 = 0.1;
/// Simplifying takes time by the square of the corners, so past this many the hull is tried first.
const MANY_CORNERS: usize = 3000;
/// Past this many, only the hull is.
const TOO_MANY_CORNERS: usize = 30_000;
/// A circle stands in for a polygon whose area it exceeds by no more than this share.
const CIRCLE_EXCESS: f64 = 0.1;
/// A corner that gives back fewer square metres is not worth a point.
const LEAST_GAIN_M2: f64 = 0.5;

/// One polygon or circle of a fence, known to be sound at its fewest points.
pub struct Candidate {
    coarsest: Zone,
    finer: Option<Refinement>,
}

struct Refinement {
    rings: OutwardVisvalingam,
    corners: usize,
    original: Vec<Point>,
    keeps_in: bool,
    keep_m: f64,
}

impl Candidate {
    pub fn points(&self) -> usize {
        self.finer.as_ref().map_or(1, |finer| finer.corners)
    }

    /// The square metres that one more point would give back.
    pub fn gain(&self) -> Option<f64> {
        let finer = self.finer.as_ref()?;
        finer.rings.gain(finer.corners).filter(|gain| *gain > LEAST_GAIN_M2)
    }

    pub fn refine(&mut self) {
        self.finer.iter_mut().for_each(|finer| finer.corners += 1);
    }
}

/// A flight, laid out for drawing fences beside it.
pub struct FencedFlight<'a> {
    airspace: &'a Airspace,
    margins: &'a Margins,
    flight: &'a Envelope,
    projection: Equirectangular,
    /// The axes of the flight's sweeps, in runs that have one spread, in metres.
    path: Vec<(f64, Vec<Edge>)>,
}

impl<'a> FencedFlight<'a> {
    pub fn new(checker: &'a Checker<'a>, flight: &'a Envelope) -> Self {
        let projection = Equirectangular::new(flight.sweeps[0].from);
        let edges = |sweep: &Sweep| {
            let points: Vec<_> = projection
                .geodesic(sweep.from, sweep.to)
                .chain([projection.point(sweep.to)])
                .collect();
            points.windows(2).map(|ends| (ends[0], ends[1])).collect::<Vec<_>>()
        };
        let runs = flight.sweeps.chunk_by(|a, b| a.spread_m == b.spread_m);
        let path =
            runs.map(|run| (run[0].spread_m, run.iter().flat_map(edges).collect())).collect();
        Self { airspace: checker.airspace(), margins: checker.margins(), flight, projection, path }
    }

    /// The fences that keep a vehicle out of what `part` forbids, `distance_m` from the flight.
    pub fn cover(&self, part: PartId, distance_m: f64) -> Result<Vec<Candidate>, Omission> {
        let start = self.flight.sweeps[0].from;
        if distance_m <= 0.0 || self.airspace.forbids(part, start) {
            return Err(Omission::Crossed);
        }
        let keeps_in = self.airspace.is_inclusion(part);
        // A fence may use up half of the margin.
        let keep_m = (distance_m.min(self.margins.of(part)) / 2.0).max(LEAST_GAP_M);
        let is_far = distance_m > NEAR_M;
        let outline = &self.airspace.volume(part).outline;
        let found = match outline {
            Outline::Circle { .. } => {
                self.circle(outline.clone(), keeps_in, keep_m).map(|it| vec![it])
            }
            Outline::Polygon { shell, holes } if keeps_in => {
                let holes = holes.iter().map(|hole| self.polygon(hole, false, keep_m, is_far));
                [self.polygon(shell, true, keep_m, is_far)].into_iter().chain(holes).collect()
            }
            Outline::Polygon { shell, holes } => {
                // From inside a hole, to keep out of the zone is to stay in the hole.
                let holds_start = |hole: &&Vec<Coord>| {
                    let ring = self.projection.ring(hole, true);
                    ring.is_some_and(|ring| polygon::contains(&ring, self.projection.point(start)))
                };
                let hole = holes.iter().find(holds_start);
                self.polygon(hole.unwrap_or(shell), hole.is_some(), keep_m, is_far)
                    .map(|it| vec![it])
            }
        };
        found.ok_or(Omission::TooClose)
    }

    /// The fence at the size that it has been refined to, or the nearest sound one, and its points.
    pub fn finish(&self, candidate: Candidate) -> (Zone, usize) {
        let Some(finer) = candidate.finer else { return (candidate.coarsest, 1) };
        let fewest = finer.rings.fewest();
        let mut sizes = (fewest + 1..=finer.corners).rev().take(8);
        sizes
            .find_map(|corners| Some((self.draw(&finer, corners)?, corners)))
            .unwrap_or((candidate.coarsest, fewest))
    }

    fn circle(&self, outline: Outline, keeps_in: bool, keep_m: f64) -> Option<Candidate> {
        Some(Candidate { coarsest: self.spared(outline, keeps_in, keep_m)?, finer: None })
    }

    fn polygon(
        &self,
        ring: &[Coord],
        keeps_in: bool,
        keep_m: f64,
        is_far: bool,
    ) -> Option<Candidate> {
        let original = self.projection.ring(ring, keeps_in)?;
        let round = self.round(ring, &original).filter(|_| !keeps_in);
        if let Some(circle) = round.and_then(|outline| self.circle(outline, false, keep_m)) {
            return Some(circle);
        }
        let simplify = |start: &[Point]| {
            let allows = |triangle: &Triangle| {
                let room_m = keep_m + OUTSET_M + self.projection.most_bow_m(&triangle.0);
                !self.path.iter().any(|(spread_m, edges)| {
                    triangle.nears(edges.iter().copied(), room_m + spread_m)
                })
            };
            let rings = OutwardVisvalingam::new(start, allows);
            let (corners, original) = (rings.fewest(), original.clone());
            let finer = Refinement { rings, corners, original, keeps_in, keep_m };
            Some(Candidate { coarsest: self.draw(&finer, corners)?, finer: Some(finer) })
        };
        // The hull also covers a ring that crosses itself.
        let hull = || {
            simplify(&Some(polygon::convex_hull(&original)).filter(|it| !keeps_in && it.len() > 2)?)
        };
        let whole = || simplify(Some(&original).filter(|it| it.len() <= TOO_MANY_CORNERS)?);
        if is_far || original.len() > MANY_CORNERS {
            hull().or_else(whole)
        } else {
            whole().or_else(hull)
        }
    }

    /// The circle round `ring`, if `ring` is much like a circle, as files often store one.
    fn round(&self, ring: &[Coord], points: &[Point]) -> Option<Outline> {
        let weighted = polygon::edges(points).map(|(a, b)| (a.lerp(b, 0.5), a.distance(b)));
        let (sum, length) = weighted.fold((Point::default(), 0.0), |(sum, total), (at, length)| {
            (sum + at * length, total + length)
        });
        let middle = sum / length;
        let reach = points.iter().fold(0.0, |most, point| point.distance(middle).max(most));
        let area = std::f64::consts::PI * reach * reach;
        (area <= polygon::signed_area(points) * (1.0 + CIRCLE_EXCESS)).then(|| {
            let centre = self.projection.coord(middle);
            let distances = ring.iter().map(|&at| Space::Geographic.distance(centre, at));
            Outline::Circle { centre, radius_m: distances.fold(0.0, f64::max) + OUTSET_M }
        })
    }

    /// The ring of so many `corners`, if it covers its zone and spares the flight. Where there is
    /// room, it also covers the zone when its edges are taken as geodesics.
    fn draw(&self, finer: &Refinement, corners: usize) -> Option<Zone> {
        let ring = finer.rings.ring(corners);
        [1.0, 0.0].into_iter().find_map(|bows: f64| {
            let shift = |edge| OUTSET_M + bows * (-self.projection.bow(edge)).max(0.0);
            let widened = shapes::widen(&ring, shift);
            let shell: Vec<_> = widened.into_iter().map(|at| self.projection.coord(at)).collect();
            let rounded: Vec<_> = shell.iter().map(|&at| self.projection.point(at)).collect();
            let outline = Outline::Polygon { shell, holes: Vec::new() };
            shapes::covers(&rounded, &finer.original, finer.keeps_in)
                .then(|| self.spared(outline, finer.keeps_in, finer.keep_m))?
        })
    }

    /// `outline` as a fence, if the checker finds the whole envelope most of `keep_m` clear of it.
    fn spared(&self, outline: Outline, keeps_in: bool, keep_m: f64) -> Option<Zone> {
        let restriction = if keeps_in { Restriction::Inclusion } else { Restriction::Prohibited };
        let fence = Zone::new("fence", restriction, outline);
        let alone = Airspace::new(Space::Geographic, vec![fence.clone()]).ok()?;
        breaches(&alone, self.flight, 0.9 * keep_m).is_empty().then_some(fence)
    }
}
