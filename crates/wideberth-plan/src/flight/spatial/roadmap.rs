//! The graphs that are searched: a lattice over an ellipse, and tubes about a known line.

use foldhash::{HashMap, HashMapExt};
use wideberth_core::Point;

/// The steps of the lattice in one quadrant. With 32 in all, a line is at most 1.3% too long.
const STEPS: [[i32; 2]; 8] = [[1, 0], [3, 1], [2, 1], [3, 2], [1, 1], [2, 3], [1, 2], [1, 3]];
/// How many cells about it a point of no lattice is joined to, if it is an end and if it is not.
const END_REACH: i32 = 3;
const GUIDE_REACH: i32 = 1;
/// How many bends ahead a shortcut may lead.
const SKIPS: [usize; 7] = [1, 2, 3, 5, 8, 13, 21];

/// Where a stage may end.
#[derive(Clone, Copy)]
pub struct Goal {
    /// Where a wing lines up first.
    pub line_up: Option<Point>,
    pub at: Point,
}

/// Points, and the passages that may lead from each. The origins come first.
pub struct Roadmap {
    points: Vec<Point>,
    links: Vec<Vec<usize>>,
    origins: usize,
    /// For each goal, the point that leads to it and its own.
    pub goals: Vec<[usize; 2]>,
    lattice: Option<Lattice>,
}

/// A grid of points, which are numbered after the others.
pub struct Lattice {
    origin: Point,
    /// One cell along it, and one across.
    axes: [Point; 2],
    /// The cells from its origin back to its first column and row.
    offset: [i32; 2],
    size: [i32; 2],
    foci: [Point; 2],
    span_m: f64,
    /// The points off the grid that each cell leads to.
    exits: HashMap<usize, Vec<usize>>,
}

impl Lattice {
    /// About `cells` cells in the ellipse of `span_m` about `foci`, none narrower than `least_m`, and
    /// up to `stretch` times as long as they are wide where the ellipse is.
    pub fn new(foci: [Point; 2], span_m: f64, cells: f64, least_m: f64, stretch: f64) -> Self {
        let direct_m = foci[0].distance(foci[1]);
        let along = if direct_m > 0.0 { (foci[1] - foci[0]).unit() } else { Point::new(1.0, 0.0) };
        let width_m = (span_m * span_m - direct_m * direct_m).sqrt();
        let stretch = stretch.min(span_m / width_m);
        let area_m2 = std::f64::consts::FRAC_PI_4 * span_m * width_m;
        let across_m = (area_m2 / cells / stretch).sqrt().max(least_m);
        let along_m = (area_m2 / cells / across_m).max(least_m);
        let offset =
            [(span_m - direct_m) / 2.0 / along_m, width_m / 2.0 / across_m].map(|it| it as i32 + 1);
        Self {
            origin: foci[0],
            axes: [along * along_m, along.left() * across_m],
            offset,
            size: [(span_m / along_m) as i32 + 3, 2 * offset[1] + 1],
            foci,
            span_m,
            exits: HashMap::new(),
        }
    }

    /// The side of a square as large as a cell, in metres.
    pub fn pitch_m(&self) -> f64 {
        self.axes[0].cross(self.axes[1]).sqrt()
    }

    #[inline]
    fn point(&self, [column, row]: [i32; 2]) -> Point {
        self.origin
            + self.axes[0] * f64::from(column - self.offset[0])
            + self.axes[1] * f64::from(row - self.offset[1])
    }

    #[inline]
    fn cell(&self, index: usize) -> [i32; 2] {
        [index as i32 / self.size[1], index as i32 % self.size[1]]
    }

    #[inline]
    fn index(&self, [column, row]: [i32; 2]) -> Option<usize> {
        let is_on = (0..self.size[0]).contains(&column) && (0..self.size[1]).contains(&row);
        is_on.then(|| (column * self.size[1] + row) as usize)
    }

    /// The cells up to `reach` from the nearest to `point`.
    fn about(&self, point: Point, reach: i32) -> impl Iterator<Item = usize> {
        let [column, row] = [0, 1].map(|axis| {
            let cells =
                (point - self.origin).dot(self.axes[axis]) / self.axes[axis].length_squared();
            (cells.round() as i32).saturating_add(self.offset[axis]).clamp(-99, 1 << 20)
        });
        let cells = (-reach..=reach)
            .flat_map(move |x| (-reach..=reach).map(move |y| [column + x, row + y]));
        cells.filter_map(|cell| self.index(cell))
    }
}

impl Roadmap {
    /// `origins` and `goals` with no way between them.
    pub fn new(origins: &[Point], goals: &[Goal]) -> Self {
        let mut map = Self {
            points: origins.to_vec(),
            links: vec![Vec::new(); origins.len()],
            origins: origins.len(),
            goals: Vec::new(),
            lattice: None,
        };
        for goal in goals {
            let last = map.add(goal.at);
            let entry = goal.line_up.map_or(last, |line_up| map.add(line_up));
            map.links[entry].extend((entry != last).then_some(last));
            map.goals.push([entry, last]);
        }
        map
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.links.push(Vec::new());
        self.points.len() - 1
    }

    /// The origins, then each of `layers` as new points, then the ways into `goals`.
    fn layered(
        &mut self,
        layers: impl IntoIterator<Item = Vec<Point>>,
        goal: Option<usize>,
    ) -> Vec<Vec<usize>> {
        let mut all = vec![(0..self.origins).collect()];
        all.extend(
            layers
                .into_iter()
                .map(|layer| layer.into_iter().map(|point| self.add(point)).collect()),
        );
        let entries = self
            .goals
            .iter()
            .enumerate()
            .filter(|(index, _)| goal.is_none_or(|goal| goal == *index));
        all.push(entries.map(|(_, goal)| goal[0]).collect());
        all
    }

    fn join(&mut self, from: &[usize], to: &[usize]) {
        from.iter().for_each(|&from| self.links[from].extend(to));
    }

    /// Adds the line through `bends` to any goal.
    pub fn add_line(&mut self, bends: &[Point]) {
        let layers = self.layered(bends.iter().map(|&bend| vec![bend]), None);
        layers.array_windows().for_each(|[from, to]| self.join(from, to));
    }

    /// Adds the line through `bends` to `goal`, with shortcuts past its bends.
    pub fn add_shortcuts(&mut self, bends: &[Point], goal: usize) {
        let layers = self.layered(bends.iter().map(|&bend| vec![bend]), Some(goal));
        for (index, from) in layers.iter().enumerate() {
            SKIPS
                .iter()
                .filter_map(|skip| layers.get(index + skip))
                .for_each(|to| self.join(from, to));
        }
    }

    /// Adds the lines that `line` becomes if each of its bends moves by about `shift_m` or goes, and
    /// each leg may gain one. Its ends are an origin and the way into `goal`.
    pub fn add_tube(&mut self, line: &[Point], goal: usize, shift_m: f64) {
        let mut layers = Vec::new();
        for (index, &[from, to]) in line.array_windows().enumerate() {
            let (middle, aside) = (from.lerp(to, 0.5), (to - from).unit().left() * shift_m);
            let is_long = from.distance(to) > 4.0 * shift_m;
            layers.push(if is_long { vec![middle + aside, middle - aside] } else { Vec::new() });
            if let Some(&next) = line.get(index + 2) {
                let ahead = ((to - from).unit() + (next - to).unit()).unit();
                let [back_m, on_m] =
                    [from, next].map(|end| (0.4 * end.distance(to)).min(3.0 * shift_m));
                let shifts = [
                    Point::default(),
                    ahead.left() * shift_m,
                    ahead.left() * -shift_m,
                    (next - to).unit() * on_m,
                    (from - to).unit() * back_m,
                ];
                layers.push(shifts.map(|shift| to + shift).to_vec());
            }
        }
        let layers = self.layered(layers, Some(goal));
        for (index, from) in layers.iter().enumerate() {
            layers[index + 1..].iter().take(2).for_each(|to| self.join(from, to));
            // Past a bend, and from the middle of one leg past it to the middle of the next.
            if let Some(to) = layers.get(index + 4).filter(|_| index % 2 == 0) {
                self.join(if index == 0 { from } else { &from[..1] }, &to[..1]);
            }
        }
    }

    /// Adds `lattice`, and joins every point so far to it.
    pub fn add_lattice(&mut self, mut lattice: Lattice) {
        let first = self.points.len();
        for (index, &point) in self.points.iter().enumerate() {
            let goal = self.goals.iter().find(|goal| goal.contains(&index));
            let reach =
                if index < self.origins || goal.is_some() { END_REACH } else { GUIDE_REACH };
            let cells: Vec<usize> = lattice.about(point, reach).collect();
            if goal.is_none() {
                self.links[index].extend(cells.iter().map(|cell| first + cell));
            }
            if goal.map_or(index >= self.origins, |goal| goal[0] == index) {
                cells
                    .into_iter()
                    .for_each(|cell| lattice.exits.entry(cell).or_default().push(index));
            }
        }
        self.lattice = Some(lattice);
    }

    /// How many points it has.
    pub fn count(&self) -> usize {
        self.points.len() + self.lattice.as_ref().map_or(0, |it| (it.size[0] * it.size[1]) as usize)
    }

    #[inline]
    pub fn point(&self, index: usize) -> Point {
        match &self.lattice {
            Some(lattice) if index >= self.points.len() => {
                lattice.point(lattice.cell(index - self.points.len()))
            }
            _ => self.points[index],
        }
    }

    /// Puts the points that `index` leads to into `next`, each with its number. On the lattice they
    /// lie at a cosine of at least `least_cosine` from `course`.
    pub fn successors(
        &self,
        index: usize,
        course: Point,
        least_cosine: f64,
        next: &mut Vec<(usize, Point)>,
    ) {
        next.clear();
        let (first, numbered) = (self.points.len(), |&index: &usize| (index, self.point(index)));
        let Some(lattice) = self.lattice.as_ref().filter(|_| index >= first) else {
            return next.extend(self.links[index].iter().map(numbered));
        };
        let [column, row] = lattice.cell(index - first);
        let here = lattice.point([column, row]);
        if here.distance(lattice.foci[0]) + here.distance(lattice.foci[1]) > lattice.span_m {
            return;
        }
        for [x, y] in STEPS.into_iter().flat_map(|[x, y]| [[x, y], [-y, x], [-x, -y], [y, -x]]) {
            let step = lattice.axes[0] * f64::from(x) + lattice.axes[1] * f64::from(y);
            let ahead = step.dot(course);
            if ahead >= 0.0 && ahead * ahead >= least_cosine * least_cosine * step.length_squared()
            {
                next.extend(
                    lattice.index([column + x, row + y]).map(|cell| (first + cell, here + step)),
                );
            }
        }
        next.extend(lattice.exits.get(&(index - first)).into_iter().flatten().map(numbered));
    }
}
