//! Where a wing turns about between two lines: beyond their ends, and far enough from the zones.

use wideberth_core::envelope::{Turning, settling_m};
use wideberth_core::{Coord, Gnomonic, Point, Space};
use wideberth_plan::{Exact, Obstacles, Planner, Planning};

use super::lines::Line;

/// The farthest bend of a loop lies so many turn radii from where the loop begins.
const LOOP_RADII: f64 = 2.3;
/// The shortest line or gap with room for a turn at each end, in turn radii.
const SHORTEST_RADII: f64 = 2.0;
/// To get past a zone it flies on for up to so many more runs, by a way up to so many times as long.
const FURTHER_RUNS: f64 = 2.0;
const MOST_DETOUR: f64 = 1.25;
/// A line goes on from another if both, and the gap between them, agree to this cosine.
const ONWARD_COSINE: f64 = 0.87;

/// The end of a line, and the point before it.
pub(super) type Tip<P = Coord> = [P; 2];

/// The room that a wing needs at the ends of lines.
#[derive(Clone)]
pub(super) struct Turnabout<'a> {
    /// What blocks every flight, with the room that a loop needs.
    looping: Obstacles<'a>,
    /// The same, with only the margins.
    passing: Obstacles<'a>,
    /// The straight run that puts it on a line, in metres.
    run_m: f64,
    /// The shortest line or gap that it can fly, in metres.
    pub shortest_m: f64,
}

impl<'a> Turnabout<'a> {
    /// None for a rotor.
    pub fn of(planning: &Planning<'a>) -> Option<Self> {
        let rules = planning.checker().rules();
        rules.vehicle.has_wings().then(|| {
            let (turning, mut looping) = (Turning::of(rules), planning.obstacles().clone());
            looping.margin_m +=
                LOOP_RADII * turning.widest_m + turning.overshoot_m(std::f64::consts::FRAC_PI_2);
            let (passing, shortest_m) =
                (planning.obstacles().clone(), SHORTEST_RADII * turning.widest_m);
            Self { looping, passing, run_m: settling_m(rules), shortest_m }
        })
    }

    fn space(&self) -> Space {
        self.looping.space()
    }

    pub fn has_room(&self, at: Coord) -> bool {
        self.looping.is_clear(at, at)
    }

    /// The place `metres` beyond `tip`.
    fn beyond(&self, [end, before]: Tip, metres: f64) -> Coord {
        let space = self.space();
        space.rounded(space.travel(end, space.bearing(end, before) + 180.0, metres))
    }

    /// Whether it takes no more than a swerve to get `from` one place `to` another.
    fn is_nearly_straight(&self, from: Coord, to: Coord) -> bool {
        let most_m = MOST_DETOUR * self.space().distance(from, to);
        Exact.route(&self.passing, from, to).is_ok_and(|way| self.space().length(&way) <= most_m)
    }

    /// How far beyond `tip` it turns about, in metres: past any small zone that lies there, or else
    /// short of it. That is negative if it must turn before the end.
    fn pivot_m(&self, tip: Tip) -> Option<f64> {
        let (step_m, length_m) = (self.shortest_m / 8.0, self.space().distance(tip[0], tip[1]));
        let steps = |most_m: f64| (0..=(most_m / step_m) as u32).map(|it| f64::from(it) * step_m);
        let has_room = |metres: &f64| self.has_room(self.beyond(tip, *metres));
        let is_near = |&metres: &f64| self.is_nearly_straight(tip[0], self.beyond(tip, metres));
        let past_m = steps(FURTHER_RUNS * self.run_m).map(|it| self.run_m + it).find(has_room);
        past_m
            .filter(is_near)
            .or_else(|| steps(self.run_m).take_while(has_room).last())
            .or_else(|| steps(length_m).map(|back_m| -back_m).find(has_room))
    }

    /// Whether the line that is left at one tip leads on to the line of the other.
    pub fn goes_on(&self, [end, before]: Tip<Point>, [start, after]: Tip<Point>) -> bool {
        let gap = start - end;
        let agrees = |along: Point| along.unit().dot(gap.unit()) > ONWARD_COSINE;
        gap.length() >= self.shortest_m && agrees(end - before) && agrees(after - start)
    }

    /// Whether it turns about before the line at `index` of `lines`, and after it.
    fn turns(&self, lines: &[Line], index: usize) -> [bool; 2] {
        [index, index + 1].map(|next| {
            let Some([one, other]) = lines.get(next.wrapping_sub(1)..=next) else { return true };
            let projection = Gnomonic::new(self.space(), other[0]);
            let flat = |tip: Tip| tip.map(|at| projection.project(at));
            let (left, entered) = (tips(one)[1], tips(other)[0]);
            !(self.goes_on(flat(left), flat(entered))
                && self.is_nearly_straight(left[0], entered[0]))
        })
    }

    /// `lines`, shortened where there is no room to turn about and run in. One may leave nothing.
    pub fn trimmed(&self, lines: &[Line]) -> Vec<Line> {
        let mut lines = lines.to_vec();
        loop {
            let trim = |index: usize| {
                let mut line = lines[index].clone();
                let turns = self.turns(&lines, index);
                for (turns, run_m) in turns.into_iter().zip([2.0 * self.shortest_m, 0.0]) {
                    line = if turns { self.with_run_in(line, run_m)? } else { line };
                    line.reverse();
                }
                Some(line)
            };
            let trimmed: Vec<_> = (0..lines.len()).map(trim).collect();
            if trimmed.iter().all(Option::is_some) {
                return trimmed.into_iter().flatten().collect();
            }
            // Without the lines that are gone, their neighbours meet in other ways.
            let mut is_left = trimmed.iter().map(Option::is_some);
            lines.retain(|_| is_left.next() == Some(true));
        }
    }

    /// What is left of `line` if it starts at least `run_m` after there is room to turn about.
    fn with_run_in(&self, mut line: Line, run_m: f64) -> Option<Line> {
        while let [start, next, ..] = line[..] {
            match self.pivot_m([start, next]).map(|pivot_m| run_m - pivot_m) {
                Some(..=0.0) => return Some(line),
                Some(cut_m) if cut_m + self.shortest_m < self.space().distance(start, next) => {
                    line[0] = self.beyond([start, next], -cut_m);
                    return Some(line);
                }
                _ => line.remove(0),
            };
        }
        None
    }

    /// Gives way to `trouble`: turns about further from the zones if it lies at such a turn, and else
    /// shortens that one of `lines` whose end is nearest. False if none is near.
    pub fn back_off(&mut self, lines: &mut Vec<Line>, trouble: Coord) -> bool {
        let pivots = (0..lines.len()).flat_map(|index| self.pivots(lines, index)).flatten();
        let pivot_m = pivots.map(|at| self.space().distance(at, trouble)).fold(f64::MAX, f64::min);
        let apart_m = |&(index, end): &(usize, usize)| {
            self.space().distance(tips(&lines[index])[end][0], trouble)
        };
        let ends = (0..lines.len()).flat_map(|index| [(index, 0), (index, 1)]);
        let near = ends.filter(|end| apart_m(end) <= (2.0 + FURTHER_RUNS) * self.run_m);
        let nearest = near.min_by(|a, b| apart_m(a).total_cmp(&apart_m(b)));
        if pivot_m < nearest.as_ref().map_or(2.0 * self.run_m, apart_m) {
            self.looping.margin_m += self.shortest_m / 2.0;
            return true;
        }
        let Some((index, end)) = nearest else { return false };
        let (line, step_m) = (&mut lines[index], 2.0 * self.shortest_m);
        let ([at, before], place) = (tips(line)[end], end * (line.len() - 1));
        if self.space().distance(at, before) > step_m + self.shortest_m {
            line[place] = self.beyond([at, before], -step_m);
        } else {
            line.remove(place);
        }
        lines.retain(|line| line.len() > 1);
        true
    }

    /// Where it turns about before the line at `index` of `lines` and after it, if that is off the line.
    pub fn pivots(&self, lines: &[Line], index: usize) -> [Option<Coord>; 2] {
        let (turns, tips) = (self.turns(lines, index), tips(&lines[index]));
        [0, 1].map(|end| {
            let pivot_m = self.pivot_m(tips[end]).filter(|&it| turns[end] && it > 0.0)?;
            Some(self.beyond(tips[end], pivot_m))
        })
    }
}

/// The tips of `line`: its start, and its end.
fn tips(line: &Line) -> [Tip; 2] {
    [[line[0], line[1]], [line[line.len() - 1], line[line.len() - 2]]]
}
