//! A comparison as a table and as a page.

use wideberth_draw::{Chart, Page, Table, number};

use super::{Comparison, Score};
use crate::{Result, Round, picture};

/// Ischuk, Telnykh, Tyapkin and Kremez, 2022.
const PUBLISHED: [[&str; 5]; 4] = [
    ["random-walk", "67%", "531", "-", "under 1 min"],
    ["q-learning", "88%", "200", "20,000", "6 min 46 s"],
    ["epsilon-greedy", "92%", "205", "83,000", "16 min 37 s"],
    ["dqn", "97%", "250", "88,000", "22 h 14 min"],
];

impl Comparison {
    /// The scores, with 95% intervals.
    pub fn table(&self) -> Table {
        let mut table = Table::new([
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
                format!("{}%", number(score.shortest_rate * 100.0, 1)),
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
        const NUMBERS: [&str; 10] = [
            "success_rate",
            "shortest_rate",
            "mean_steps",
            "optimal_steps",
            "cost_ratio",
            "train_s",
            "episodes",
            "total_steps",
            "episodes_to_converge",
            "steps_to_converge",
        ];
        let row = |score: &Score| {
            let fields = serde_json::json!(score);
            let cells = NUMBERS
                .map(|key| fields[key].as_f64().map_or(String::new(), |value| value.to_string()));
            format!("{},{}\n", score.name, cells.join(","))
        };
        format!("name,{}\n", NUMBERS.join(",")) + &self.methods.iter().map(row).collect::<String>()
    }

    /// The report as one HTML page. The first trial is learned again for its pictures.
    pub fn html(&self) -> Result<String> {
        let Self { trials, seed, recipe, contest, .. } = self;
        let mut page = Page::new("Learned planners on a grid");
        page.paragraph(&format!(
            "{trials} trials with seed {seed} and the {recipe} recipe. A trial succeeds when the \
             greedy route arrives. The optimum is from graph search. Intervals are 95%; the other \
             figures are means for one map."
        ));
        page.table(&self.table());

        let grid = contest.map(0)?;
        let mut steps = Chart::new("Steps by episode", "episode", "steps").log_y();
        let mut reward = Chart::new("Reward by episode", "episode", "reward");
        for &method in &contest.methods {
            page.heading(&format!("{method} on the first map"));
            if let Some(model) = contest.network(method) {
                page.figure(&picture::route(&grid, &model.fly(&grid), method.name()).finish(), "");
                continue;
            }
            let mut learner = contest.learner(&grid, method, 0)?;
            let rounds: Vec<Round> =
                std::iter::from_fn(|| (!learner.is_done()).then(|| learner.advance())).collect();
            picture::add_learned(&mut page, &learner, method.name());
            let curve = |of: fn(&Round) -> f64| {
                let points: Vec<_> =
                    rounds.iter().map(|round| (round.effort.episodes as f64, of(round))).collect();
                picture::curve(method.name(), &points)
            };
            steps = steps.with(curve(|round| round.steps));
            reward = reward.with(curve(|round| round.reward));
        }
        if contest.methods.iter().any(|method| !method.is_network()) {
            page.heading("Learning curves on the first map");
            page.figure(&steps.svg(), "").figure(&reward.svg(), "");
        }

        let mut published =
            Table::new(["method", "success", "steps", "episodes to converge", "training"]);
        PUBLISHED.iter().for_each(|row| published.row(row));
        page.heading("As published").paragraph(
            "From Ischuk, Telnykh, Tyapkin and Kremez, 2022. Their maps, rewards and test are \
             unknown and their machine was another, so this is no side-by-side measurement.",
        );
        Ok(page.table(&published).html())
    }
}
