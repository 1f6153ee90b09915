//! Pictures of maps, values and learning.

use std::collections::BTreeMap;

use wideberth_core::Point;
use wideberth_draw::{
    Anchor, Chart, Element, Page, Series, Svg, TextTable, Viewport, colour, number,
};

use crate::Learner;
use crate::grid::{Cell, GridPath, GridWorld, Moves, StateId};
use crate::tabular::best;

const SIZE: [f64; 2] = [360.0, 410.0];
const VALUE_LEVELS: usize = 24;

/// A route of up to so many steps has its Q values listed.
const SHORT_ROUTE: usize = 40;

/// A curve with more points than this is shown as means of equal stretches.
const CURVE_POINTS: usize = 120;

/// A map's place on its page, between a title and a key.
struct GridFigure<'a> {
    grid: &'a GridWorld,
    view: Viewport,
    svg: Svg,
}

impl<'a> GridFigure<'a> {
    fn new(grid: &'a GridWorld, title: &str) -> Self {
        let [width, height] = grid.layout().size().map(|side| side as f64 - 0.5);
        let view =
            Viewport::fit([Point::new(-0.5, -0.5), Point::new(width, height)], [SIZE[0]; 2], 10.0);
        let mut svg = Svg::new(SIZE[0], SIZE[1], title);
        svg.add(Element::text(Point::new(10.0, 20.0), title).size(14.0).bold());
        let view = view.shifted(Point::new(0.0, 22.0));
        let border = rectangle(&view, [-0.5, width], [-0.5, height]);
        svg.add(Element::polygon(border).stroke(colour::GREY, 1.0));
        Self { grid, view, svg }
    }

    fn centre(&self, state: StateId) -> Point {
        let [x, y] = self.grid.layout().place(state);
        self.view.point(Point::new(x.into(), y.into()))
    }

    /// Fills each state that has a class, joining runs along the rows to keep the file small.
    fn paint<C: Copy + Ord>(&mut self, classes: &[Option<C>], colour: impl Fn(C) -> String) {
        let mut areas: BTreeMap<C, Vec<Vec<Point>>> = BTreeMap::new();
        for (y, row) in classes.chunks(self.grid.layout().size()[0]).enumerate() {
            let (mut left, low, high) = (-0.5, y as f64 - 0.5, y as f64 + 0.5);
            for run in row.chunk_by(|a, b| a == b) {
                let right = left + run.len() as f64;
                if let Some(class) = run[0] {
                    let ring = rectangle(&self.view, [left, right], [low, high]);
                    areas.entry(class).or_default().push(ring);
                }
                left = right;
            }
        }
        for (class, rings) in areas {
            let area = Element::rings(rings).fill(&colour(class));
            self.svg.add(area.set("shape-rendering", "crispEdges"));
        }
    }

    fn line(&self, path: &GridPath) -> Element {
        Element::polyline(path.states.iter().map(|&state| self.centre(state)))
    }

    fn key(&mut self, entries: &[(&str, &str)]) {
        let mut at = Point::new(10.0, SIZE[1] - 18.0);
        for (colour, label) in entries {
            self.svg.add(Element::rect(at - Point::new(0.0, 8.0), 12.0, 8.0).fill(colour));
            self.svg.add(Element::text(at + Point::new(16.0, 0.0), label));
            at.x += 32.0 + 6.0 * label.len() as f64;
        }
    }
}

/// The corners on the page of a rectangle of the map.
fn rectangle(view: &Viewport, [left, right]: [f64; 2], [low, high]: [f64; 2]) -> Vec<Point> {
    let corners = [(left, low), (right, low), (right, high), (left, high)];
    view.points(corners.map(|(x, y)| Point::new(x, y)))
}

/// `path` over the zones, beside the optimum.
pub(crate) fn route(grid: &GridWorld, path: &GridPath, name: &str) -> Svg {
    const KEEP_OUT: &str = "#e08a4c";
    const CAUTION: &str = "#fbe9c0";
    let title = match path.arrived {
        true => format!("{name}: {} steps", number(path.steps() as f64, 0)),
        false => format!("{name}: does not arrive"),
    };
    let (mut figure, layout) = (GridFigure::new(grid, &title), grid.as_passed(path));
    let cells: Vec<_> =
        layout.cells().iter().map(|&cell| (cell != Cell::Free).then_some(cell)).collect();
    figure.paint(&cells, |cell| if cell == Cell::KeepOut { KEEP_OUT } else { CAUTION }.into());
    let optimum = grid.optimum().filter(|_| !grid.drifts());
    let dashes = optimum.as_ref().map(|path| figure.line(path).stroke(colour::GREY, 1.2).dashed());
    figure.svg.extend(dashes);
    figure.svg.add(figure.line(path).stroke(colour::BLUE, 2.0));
    let ends = [(layout.start, colour::GREEN, "start"), (layout.goal, colour::INK, "goal")];
    for (place, colour, name) in ends {
        let marks = layout.state(place).map(|state| Element::circle(figure.centre(state), 5.0));
        figure.svg.extend(marks.map(|mark| mark.fill(colour).tooltip(name)));
    }
    let optimum = optimum.map(|path| format!("optimum, {}", path.steps()));
    let mut key = vec![(colour::BLUE, "route")];
    key.extend(optimum.as_deref().map(|label| (colour::GREY, label)));
    key.push((KEEP_OUT, "keep out"));
    key.extend(layout.cells().contains(&Cell::Caution).then_some((CAUTION, "caution")));
    figure.key(&key);
    figure.svg
}

/// The largest Q value of each cell, for a learner that has any.
fn values(learner: &Learner) -> Option<Svg> {
    let (grid, q) = (&learner.mdp.grid, learner.q_values()?);
    let cells = grid.layout().cells().iter().zip(q.chunks(grid.actions()));
    let values: Vec<Option<f32>> =
        cells.map(|(&cell, row)| (cell != Cell::KeepOut).then(|| best(row).1)).collect();
    let hopeful = || {
        values.iter().flatten().copied().filter(|&value| value > learner.mdp.rewards.keep_out / 2.0)
    };
    let (low, high) = (hopeful().reduce(f32::min)?, hopeful().reduce(f32::max)?);
    let top = (VALUE_LEVELS - 1) as f64;
    let level = |value: f32| (f64::from((value - low) / (high - low)) * top).round() as usize;
    let mut figure = GridFigure::new(grid, "Value of each cell");
    let levels: Vec<_> = values.iter().map(|value| value.map(level)).collect();
    figure.paint(&levels, |level| colour::ramp(level as f64 / top));
    figure.svg.add(figure.line(&learner.route()).stroke(colour::RED, 2.0));
    let label = |value: f32| number(value.into(), if high - low > 10.0 { 0 } else { 3 });
    add_ramp(&mut figure.svg, SIZE[1], &label(low), &label(high));
    Some(figure.svg)
}

/// The key of the colour ramp, at the foot of a picture of this `height`.
fn add_ramp(svg: &mut Svg, height: f64, low: &str, high: &str) {
    let at = |x: f64| Point::new(x, height - 18.0);
    for level in (0..VALUE_LEVELS).map(|level| level as f64) {
        let swatch = Element::rect(at(84.0 + 8.0 * level) - Point::new(0.0, 9.0), 8.5, 10.0);
        svg.add(swatch.fill(&colour::ramp(level / (VALUE_LEVELS - 1) as f64)));
    }
    svg.add(Element::text(at(78.0), low).anchor(Anchor::End));
    svg.add(Element::text(at(283.0), high));
}

/// The Q values of each state on the greedy route, short of its end.
fn rows_along_route(learner: &Learner) -> Option<Vec<(StateId, &[f32])>> {
    let (q, actions, route) = (learner.q_values()?, learner.mdp.grid.actions(), learner.route());
    let row = |&state: &StateId| (state, &q[state as usize * actions..][..actions]);
    Some(route.states[..route.steps()].iter().map(row).collect())
}

/// A strip for each move, coloured at each step of the greedy route by how far its Q value falls
/// short of the best. Moves into a zone are left blank.
fn q_along_route(learner: &Learner) -> Option<Svg> {
    const TITLE: &str = "Q values along the route, less the best of each step";
    const WIDTH: f64 = 720.0;
    const STRIP: f64 = 22.0;
    let corner = Point::new(56.0, 34.0);
    let (rows, actions) = (rows_along_route(learner)?, learner.mdp.grid.actions());
    let doomed = learner.mdp.rewards.keep_out / 2.0;
    let shortfall =
        |row: &[f32], action: usize| (row[action] > doomed).then(|| best(row).1 - row[action]);
    let all =
        rows.iter().flat_map(|(_, row)| (0..actions).filter_map(|action| shortfall(row, action)));
    let largest = all.fold(f32::MIN_POSITIVE, f32::max);

    let bottom = corner.y + STRIP * actions as f64;
    let mut svg = Svg::new(WIDTH, bottom + 60.0, TITLE);
    svg.add(Element::text(Point::new(10.0, 20.0), TITLE).size(14.0).bold());
    let step_width = (WIDTH - corner.x - 10.0) / rows.len() as f64;
    for action in 0..actions {
        let mut at = corner + Point::new(0.0, STRIP * action as f64);
        svg.add(
            Element::text(at + Point::new(-6.0, 14.0), Moves::name(action)).anchor(Anchor::End),
        );
        let shade = |(_, row): &(_, &[f32])| {
            shortfall(row, action).map(|short| colour::ramp(f64::from(1.0 - short / largest)))
        };
        for run in Vec::from_iter(rows.iter().map(shade)).chunk_by(|a, b| a == b) {
            let length = step_width * run.len() as f64;
            let patch =
                run[0].as_ref().map(|shade| Element::rect(at, length, STRIP - 2.0).fill(shade));
            svg.extend(patch.map(|patch| patch.set("shape-rendering", "crispEdges")));
            at.x += length;
        }
    }
    svg.add(Element::text(Point::new(corner.x, bottom + 14.0), "step 1"));
    let last =
        Element::text(Point::new(WIDTH - 10.0, bottom + 14.0), &format!("step {}", rows.len()));
    svg.add(last.anchor(Anchor::End));
    add_ramp(&mut svg, bottom + 60.0, &number((-largest).into(), 3), "0; blank: into a zone");
    Some(svg)
}

/// Adds the value map and the Q values along the route, for a learner that has any.
pub(crate) fn add_values(page: &mut Page, learner: &Learner) {
    for picture in [values(learner), q_along_route(learner)].into_iter().flatten() {
        page.figure(&picture.finish(), "");
    }
    if let Some(rows) = rows_along_route(learner).filter(|rows| rows.len() <= SHORT_ROUTE) {
        let grid = &learner.mdp.grid;
        let mut table =
            TextTable::new(["Q at cell"].into_iter().chain((0..grid.actions()).map(Moves::name)));
        for (state, row) in rows {
            let [x, y] = grid.layout().place(state);
            let values = row.iter().map(|&value| number(value.into(), 3));
            table.row([format!("{x}, {y}")].into_iter().chain(values));
        }
        page.table(&table);
    }
}

/// `points` as a line, averaged where there are too many to see.
pub(crate) fn curve(name: &str, points: &[(f64, f64)]) -> Series {
    let stretches = points.chunks(points.len().div_ceil(CURVE_POINTS).max(1));
    let mean =
        |part: &[(f64, f64)]| part.iter().map(|point| point.1).sum::<f64>() / part.len() as f64;
    Series::line(name, stretches.map(|part| (part[part.len() - 1].0, mean(part))))
}

/// A chart of each metric against the first, two to a row.
pub(crate) fn curves(columns: &[&str], metrics: &[f64]) -> Svg {
    let (width, height) = (480.0, 280.0);
    let mut svg = Svg::new(2.0 * width, (columns.len() / 2) as f64 * height, "Learning curves");
    for (index, name) in columns[1..].iter().enumerate() {
        let points: Vec<_> =
            metrics.chunks(columns.len()).map(|row| (row[0], row[index + 1])).collect();
        let name = name.replace('_', " ");
        let chart =
            Chart::new(&format!("{name} by episode"), columns[0], &name).size(width, height);
        let corner = Point::new((index % 2) as f64 * width, (index / 2) as f64 * height);
        svg.inset(corner, &chart.with(curve("", &points)).picture());
    }
    svg
}
