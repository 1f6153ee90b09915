//! Survey lines as they are flown: cut at the zones, and put in order.

use wideberth_core::envelope::{Turning, corner_s, settling_m};
use wideberth_core::terrain::{HeightRange, TerrainError};
use wideberth_core::{Camera, Coord, Duty, Point, Span};
use wideberth_plan::order::Visiting;
use wideberth_plan::{Obstacles, Planning};

use super::turnabout::Turnabout;

/// How far short of a margin or an edge a line stops, which is more than rounding takes, in metres.
const SPARE_M: f64 = 0.1;
/// A piece of a line that is shorter is not flown, in metres. A wing's needs room for a turn at each end.
const SHORTEST_M: f64 = 1.0;
/// A wing's line stays whole if it passes a margin by so many turn radii.
const PASSING_RADII: f64 = 0.25;

/// Two or more positions along which photos are taken.
pub(super) type Line = Vec<Coord>;

/// The lines of one survey.
pub(super) struct Lines<'a> {
    pub planning: &'a Planning<'a>,
    /// What blocks every flight, with the room that a line's end needs.
    clearing: Obstacles<'a>,
    /// The same, with the room that a line needs to pass.
    passing: Obstacles<'a>,
    /// Only for a wing.
    pub turnabout: Option<Turnabout<'a>>,
    /// The whole job is over by then, in seconds after departure.
    horizon_s: f64,
}

impl<'a> Lines<'a> {
    /// The lines for `planning`, which are about `length_m` long in all.
    pub fn new(planning: &'a Planning<'a>, length_m: f64) -> Self {
        let (rules, mut clearing) = (planning.checker().rules(), planning.obstacles().clone());
        clearing.margin_m += SPARE_M;
        let mut passing = clearing.clone();
        if rules.vehicle.has_wings() {
            clearing.margin_m += Turning::of(rules).about_m();
            passing.margin_m += PASSING_RADII * rules.turn_radius_m();
        }
        let slowest_mps = (rules.vehicle.speed_mps - rules.wind.speed_mps).max(0.1);
        let horizon_s = 600.0 + 1.5 * length_m / slowest_mps;
        Self { planning, clearing, passing, turnabout: Turnabout::of(planning), horizon_s }
    }

    /// Whether the zone of `span` can be at the heights and times of the line from `from` to `to`.
    fn is_in_the_way(&self, [from, to]: [Coord; 2], span: &Span) -> Result<bool, TerrainError> {
        let (checker, space) = (self.planning.checker(), self.clearing.space());
        let (rules, height_m) = (checker.rules(), self.planning.cruise().height_m);
        if self.clearing.blocks(span.part) {
            return Ok(true);
        } else if !checker.is_active_between(
            span.part,
            from,
            rules.with_slack((0.0, self.horizon_s)),
        ) {
            return Ok(false);
        }
        let Some(ground) = &rules.ground else { return Ok(true) };
        let [from, to] =
            [span.from, span.to].map(|share| space.along(from, to, share.clamp(0.0, 1.0)));
        let pieces = ground.profile(space, from, to)?;
        let HeightRange { lowest_m, highest_m } =
            pieces.iter().fold(HeightRange::EMPTY, |all, it| all.union(it.ground));
        let (floor, ceiling) = rules.outer_limits(checker.airspace(), span.part);
        Ok([lowest_m, highest_m]
            .into_iter()
            .any(|ground_m| floor.amsl_m(ground_m) < ground_m + height_m)
            && [lowest_m, highest_m]
                .into_iter()
                .any(|ground_m| ceiling.amsl_m(ground_m) > ground_m + height_m))
    }

    /// The pieces of `lines` that are clear.
    pub fn cut(&self, lines: impl IntoIterator<Item = Line>) -> Result<Vec<Line>, TerrainError> {
        let (checker, space) = (self.planning.checker(), self.clearing.space());
        let mut pieces: Vec<Line> = Vec::new();
        for line in lines {
            let first_piece = pieces.len();
            for &[from, to] in line.array_windows() {
                let mut shut = vec![[1.0, 1.0]];
                let spans = |room: &Obstacles| {
                    checker.airspace().spans(from, to, room.margins(), |it| checker.forbids(it))
                };
                let met = self.turnabout.is_some().then(|| spans(&self.passing));
                for span in spans(&self.clearing) {
                    let is_passed = met.as_ref().is_some_and(|met| {
                        span.from > 0.0
                            && span.to < 1.0
                            && !met.iter().any(|it| it.from <= span.to && it.to >= span.from)
                    });
                    if !is_passed && self.is_in_the_way([from, to], &span)? {
                        shut.push([span.from, span.to]);
                    }
                }
                shut.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let (length_m, mut open_from) = (space.distance(from, to), 0.0);
                for [start, end] in shut {
                    if (start - open_from) * length_m >= SHORTEST_M {
                        let place = |share| {
                            space.rounded(if share == 1.0 {
                                to
                            } else {
                                space.along(from, to, share)
                            })
                        };
                        let [a, b] = [open_from, start].map(place);
                        match pieces[first_piece..].last_mut() {
                            Some(piece)
                                if space.distance(piece[piece.len() - 1], a) < SHORTEST_M =>
                            {
                                piece.push(b)
                            }
                            _ => pieces.push(vec![a, b]),
                        }
                    }
                    open_from = end.max(open_from);
                }
            }
        }
        if let Some(turnabout) = &self.turnabout {
            pieces.retain(|piece| self.length_m(piece) >= turnabout.shortest_m);
        }
        Ok(pieces)
    }

    /// What the two turns at the end of a line cost, in metres of flight.
    pub fn turns_m(planning: &Planning) -> f64 {
        let rules = planning.checker().rules();
        match rules.vehicle.has_wings() {
            true => 2.0 * settling_m(rules) + 2.0 * rules.turn_radius_m(),
            false => 2.0 * corner_s(rules.vehicle.speed_mps, 0.0) * rules.vehicle.speed_mps,
        }
    }

    pub fn length_m(&self, line: &[Coord]) -> f64 {
        self.clearing.space().length(line)
    }

    /// `lines` in the order and the directions of a short round from `home`, after `kicks` tries to
    /// shorten it, and its cost in metres of flight.
    pub fn ordered(&self, lines: &[Line], home: Option<Coord>, kicks: usize) -> (Vec<Line>, f64) {
        let (rules, space) = (self.planning.checker().rules(), self.clearing.space());
        let ends = lines.iter().flat_map(|line| [line[0], line[line.len() - 1]]);
        let (places, first): (Vec<Coord>, _) =
            (home.into_iter().chain(ends).collect(), usize::from(home.is_some()));
        let partner = |place: usize| Some((place.checked_sub(first)? ^ 1) + first);
        let partners: Vec<_> = (0..places.len()).map(partner).collect();
        // A wing cannot turn straight onto a line that is nearer than its circle is wide.
        let (projection, circle_m) =
            (wideberth_core::Gnomonic::new(space, places[0]), 2.1 * rules.turn_radius_m());
        let points: Vec<_> = places.iter().map(|&at| projection.project(at)).collect();
        let is_cramped = |&at: &Coord| self.turnabout.as_ref().is_some_and(|it| !it.has_room(at));
        let cramped: Vec<bool> = places.iter().map(is_cramped).collect();
        let loop_m = |a: usize, b: usize| {
            let tip = |end: usize| partners[end].map(|other| [points[end], points[other]]);
            let goes_on =
                |wing: &Turnabout| tip(a).zip(tip(b)).is_some_and(|(a, b)| wing.goes_on(a, b));
            if self.turnabout.as_ref().is_none_or(goes_on) {
                return 0.0;
            }
            let aside_m = |[end, before]: [Point; 2]| (end - before).unit().cross(points[b] - end);
            let loops = tip(a).is_some_and(|tip| aside_m(tip).abs() < circle_m);
            // To turn about beside a zone, it gives up some of the line.
            let hindrances = [loops, cramped[a], cramped[b]].into_iter().filter(|&it| it).count();
            4.0 * circle_m * hindrances as f64
        };
        let turns_m = Self::turns_m(self.planning);
        let visiting = Visiting {
            obstacles: self.planning.obstacles(),
            places: &places,
            partners: &partners,
            returns: true,
            surcharge_m: &loop_m,
            bend_m: turns_m / 4.0,
            kicks,
        };
        let (mut order, joins_m) = visiting.best_order();
        // Without a home, the first place's partner has come last.
        order.rotate_right(1 - first);
        let flown = |&[entry, _]: &[usize; 2]| {
            let mut line = lines[(entry - first) / 2].clone();
            if (entry - first) % 2 == 1 {
                line.reverse();
            }
            line
        };
        let there_and_back_s = |&[a, b]: &[Coord; 2]| {
            rules.cruise_s(space, a, b).midpoint(rules.cruise_s(space, b, a))
        };
        let lines_s: f64 =
            lines.iter().flat_map(|line| line.array_windows()).map(there_and_back_s).sum();
        let cost_m = joins_m + lines_s * rules.vehicle.speed_mps + turns_m * lines.len() as f64;
        (order[first..].as_chunks().0.iter().map(flown).collect(), cost_m)
    }
}

/// The stops of the flight from `home` along `lines` and back, with a photo every `photo_m`.
pub(super) fn stops(
    home: Coord,
    lines: &[Line],
    wing: Option<&Turnabout>,
    photo_m: f64,
) -> (Vec<Coord>, Vec<Duty>) {
    let mut stops = vec![(home, None)];
    for (number, line) in lines.iter().enumerate() {
        let pivots = wing.map(|it| it.pivots(lines, number));
        let [before, after] = pivots.unwrap_or_default().map(|it| it.map(|at| (at, None)));
        stops.extend(before);
        stops.extend(line.iter().enumerate().map(|(index, &at)| match index {
            0 => (at, Some(Camera::Every(photo_m))),
            _ => (at, (index + 1 == line.len()).then_some(Camera::Stop)),
        }));
        stops.extend(after);
    }
    stops.push((home, None));
    stops.into_iter().map(|(at, camera)| (at, Duty { camera, ..Duty::default() })).unzip()
}
