//! A comparison as a table and as a page.

use std::fmt;

use wideberth_draw::{Chart, Page, TextTable, number, percent};

use super::{Example, GridComparison, GridScore, bars, published};
use crate::{LearningRound, Recipe, picture};

const CURVE_SIZE: [f64; 2] = [370.0, 300.0];

pub(super) fn whole(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| number(value, 0))
}

pub(super) fn duration(seconds: f64) -> String {
    format!("{} ms", number(seconds * 1e3, 1))
}

impl GridScore {
    /// The mean share by which a flight costs more than the optimum.
    pub(super) fn excess(&self) -> Option<f64> {
        self.cost_ratio.map(|ratio| ratio - 1.0)
    }
}

impl fmt::Display for GridComparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.table(), self.conditions())?;
        for score in &self.methods {
            write!(out, "\n{}: {}", score.name, score.settings)?;
        }
        self.published().map_or(Ok(()), |table| write!(out, "\n\n{table}"))
    }
}

impl GridComparison {
    /// The scores, with 95% intervals.
    fn table(&self) -> TextTable {
        let mut table = TextTable::new([
            "method",
            "success",
            "shortest",
            "steps",
            "optimum",
            "excess",
            "episodes to converge",
            "steps to converge",
            "total steps",
            "training",
        ]);
        for score in &self.methods {
            let learned = score.episodes > 0.0;
            table.row([
                score.name.into(),
                score.success.percent(),
                percent(score.shortest_rate),
                score.steps.map_or("-".into(), |steps| steps.plus_minus(1)),
                number(score.optimal_steps, 1),
                score.excess().map_or("-".into(), percent),
                whole(score.episodes_to_converge),
                whole(score.steps_to_converge),
                whole(learned.then_some(score.total_steps)),
                if learned { duration(score.train_s) } else { "-".into() },
            ]);
        }
        table
    }

    /// The first paper's figures beside ours, if ours come from its recipe.
    fn published(&self) -> Option<TextTable> {
        published::table(&self.methods).filter(|_| self.recipe == <&str>::from(Recipe::Paper))
    }

    /// What all rows have in common.
    fn conditions(&self) -> String {
        let Self { trials, test_episodes, seed, recipe, .. } = self;
        let mut text = format!(
            "Trials {trials}, test flights in each {test_episodes}, seed {seed}, recipe {recipe}"
        );
        let chosen = [
            ("density", self.density.map(|density| density.to_string())),
            ("drift", (self.drift > 0.0).then(|| self.drift.to_string())),
            ("slip", (self.slip > 0.0).then(|| self.slip.to_string())),
            ("ε in tests", (self.test_epsilon > 0.0).then(|| self.test_epsilon.to_string())),
        ];
        text.extend(
            chosen.into_iter().filter_map(|(name, value)| Some(format!(", {name} {}", value?))),
        );
        text + "."
    }

    /// The scores and their settings in Markdown.
    pub fn markdown(&self) -> String {
        let mut text = format!("{}\n\n{}\n\n", self.table().markdown(), self.conditions());
        text.extend(self.methods.iter().map(|it| format!("- `{}`: {}\n", it.name, it.settings)));
        text.extend(self.published().map(|table| format!("\n{}\n", table.markdown())));
        text
    }

    /// The scores as CSV, with the column names of the JSON. A mean of nothing is left empty.
    pub fn csv(&self) -> String {
        const HEADER: &str = "name,success_rate,shortest_rate,mean_steps,optimal_steps,cost_ratio,\
                              train_s,episodes,total_steps,episodes_to_converge,steps_to_converge";
        let row = |score: &GridScore| {
            let fields = serde_json::json!(score);
            let cell = |key| fields[key].as_f64().map_or(String::new(), |value| value.to_string());
            let cells: Vec<String> = HEADER.split(',').skip(1).map(cell).collect();
            format!("{},{},\"{}\"\n", score.name, cells.join(","), score.settings)
        };
        format!("{HEADER},settings\n{}", String::from_iter(self.methods.iter().map(row)))
    }

    /// The report as one HTML page.
    pub fn html(&self) -> String {
        let mut page = Page::new("Learned planners on a grid");
        if let Some(chart) = bars::chart(&self.methods) {
            page.figure(&chart.finish(), "");
        }
        page.paragraph(&format!(
            "{} The optimum is from graph search. Intervals are 95%; the other figures are means \
             for one map.",
            self.conditions()
        ));
        page.table(&self.table());
        if let Some(table) = published::table(&self.methods) {
            page.heading("Beside the published figures");
            page.paragraph(published::WHAT_DIFFERS).table(&table);
        }
        page.heading("Settings");
        for score in &self.methods {
            page.paragraph(&format!("{}: {}.", score.name, score.settings));
        }

        let examples = || self.methods.iter().map(|score| score.name).zip(&self.examples);
        for (name, example) in examples() {
            page.heading(&format!("{name} on the first map"));
            let first_alike = examples().find(|(_, other)| other.path == example.path);
            match first_alike.filter(|&(first, _)| first != name) {
                Some((first, _)) => {
                    page.paragraph(&format!("Its route is that of {first}."));
                }
                None => self.add_route(&mut page, name, example),
            }
            add_curves(&mut page, &example.rounds);
        }
        // The tables of the others look much the same.
        let mut learners = examples().filter_map(|(name, it)| Some((name, it.learner.as_ref()?)));
        if let Some((name, learner)) = learners.find(|(_, learner)| learner.q_values().is_some()) {
            page.heading(&format!("What {name} learned there"));
            picture::add_values(&mut page, learner);
        }
        page.html()
    }

    fn add_route(&self, page: &mut Page, name: &str, example: &Example) {
        let caption = match self.first_map.drifts() {
            true => "The zones are drawn as they stood when the drone drew level with them.",
            false => "",
        };
        page.figure(&picture::route(&self.first_map, &example.path, name).finish(), caption);
    }
}

fn add_curves(page: &mut Page, rounds: &[LearningRound]) {
    if rounds.is_empty() {
        return;
    }
    let chart = |title: &str, y_label: &str, of: fn(&LearningRound) -> f64| {
        let point = |round: &LearningRound| (round.effort.episodes as f64 / 1e3, of(round));
        let points: Vec<_> = rounds.iter().map(point).collect();
        let chart = Chart::new(title, "thousands of episodes", y_label);
        chart.size(CURVE_SIZE[0], CURVE_SIZE[1]).with(picture::curve("", &points))
    };
    page.figure(&chart("Steps by episode", "steps", |round| round.steps).log_y().svg(), "");
    page.figure(&chart("Reward by episode", "reward", |round| round.reward).svg(), "");
}
