//! A comparison as a table and as a page.

use wideberth_draw::{Chart, Page, TextTable, number, percent};

use super::{GridComparison, GridScore};
use crate::{GridMethod, LearningRound, Result, picture};

/// Ischuk, Telnykh, Tyapkin and Kremez, 2022.
const PUBLISHED: [[&str; 5]; 4] = [
    ["random-walk", "67%", "531", "-", "under 1 min"],
    ["q-learning", "88%", "200", "20,000", "6 min 46 s"],
    ["epsilon-greedy", "92%", "205", "83,000", "16 min 37 s"],
    ["dqn", "97%", "250", "88,000", "22 h 14 min"],
];

impl std::fmt::Display for GridComparison {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.table().fmt(out)
    }
}

impl GridComparison {
    /// The scores, with 95% intervals.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::new([
            "method",
            "success",
            "shortest",
            "steps",
            "optimum",
            "episodes to converge",
            "steps to converge",
            "total steps",
            "training",
        ]);
        let whole = |value: Option<f64>| value.map_or("-".into(), |value| number(value, 0));
        for score in &self.methods {
            let learned = score.episodes > 0.0;
            table.row([
                score.name.into(),
                score.success.percent(),
                percent(score.shortest_rate),
                score.steps.map_or("-".into(), |steps| steps.plus_minus(1)),
                number(score.optimal_steps, 1),
                whole(score.episodes_to_converge),
                whole(score.steps_to_converge),
                whole(learned.then_some(score.total_steps)),
                if learned { format!("{} ms", number(score.train_s * 1e3, 1)) } else { "-".into() },
            ]);
        }
        table
    }

    /// The scores as CSV, with the column names of the JSON. A mean of nothing is left empty.
    pub fn csv(&self) -> String {
        const HEADER: &str = "name,success_rate,shortest_rate,mean_steps,optimal_steps,cost_ratio,\
                              train_s,episodes,total_steps,episodes_to_converge,steps_to_converge";
        let row = |score: &GridScore| {
            let fields = serde_json::json!(score);
            let cell = |key| fields[key].as_f64().map_or(String::new(), |value| value.to_string());
            let cells: Vec<String> = HEADER.split(',').skip(1).map(cell).collect();
            format!("{},{}\n", score.name, cells.join(","))
        };
        format!("{HEADER}\n{}", String::from_iter(self.methods.iter().map(row)))
    }

    /// The report as one HTML page. The first trial is learned again for its pictures.
    pub fn html(&self) -> Result<String> {
        let Self { trials, seed, recipe, experiment, .. } = self;
        let mut page = Page::new("Learned planners on a grid");
        page.paragraph(&format!(
            "{trials} trials with seed {seed} and the {recipe} recipe. A trial succeeds when the \
             greedy route arrives. The optimum is from graph search. Intervals are 95%; the other \
             figures are means for one map."
        ));
        page.table(&self.table());

        let grid = experiment.map(0)?;
        let mut steps = Chart::new("Steps by episode", "episode", "steps").log_y();
        let mut reward = Chart::new("Reward by episode", "episode", "reward");
        for &method in &experiment.methods {
            page.heading(&format!("{method} on the first map"));
            if let Some(model) = experiment.network(method) {
                page.figure(&picture::route(&grid, &model.fly(&grid), method.into()).finish(), "");
                continue;
            }
            let mut learner = experiment.learner(&grid, method, 0)?;
            let rounds: Vec<LearningRound> =
                std::iter::from_fn(|| (!learner.is_done()).then(|| learner.advance())).collect();
            picture::add_learned(&mut page, &learner, method.into());
            let curve = |of: fn(&LearningRound) -> f64| {
                let points: Vec<_> =
                    rounds.iter().map(|round| (round.effort.episodes as f64, of(round))).collect();
                picture::curve(method.into(), &points)
            };
            steps = steps.with(curve(|round| round.steps));
            reward = reward.with(curve(|round| round.reward));
        }
        if experiment.methods.iter().any(|&method| method != GridMethod::DqnLocal) {
            page.heading("Learning curves on the first map");
            page.figure(&steps.svg(), "").figure(&reward.svg(), "");
        }

        let mut published =
            TextTable::new(["method", "success", "steps", "episodes to converge", "training"]);
        PUBLISHED.iter().for_each(|row| published.row(row));
        page.heading("As published").paragraph(
            "From Ischuk, Telnykh, Tyapkin and Kremez, 2022. Their maps, rewards and test are \
             unknown and their machine was another, so this is no side-by-side measurement.",
        );
        Ok(page.table(&published).html())
    }
}
