//! A comparison as a table and as a page.

use wideberth_draw::{ConfidenceInterval, Page, TextTable, number, percent};

use super::pictures::ranking_chart;
use super::{MovingComparison, MovingScore};
use crate::{MovingMethod, PotentialField};

impl std::fmt::Display for MovingComparison {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.table().fmt(out)
    }
}

impl MovingComparison {
    /// The results, a row a method.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::new([
            "method",
            "success (95% interval)",
            "collisions",
            "time-outs",
            "arrival, s",
            "µs a move",
            "overridden",
        ]);
        let mean = |of: Option<ConfidenceInterval>, places| {
            of.map_or("-".into(), |it| it.plus_minus(places))
        };
        for score in &self.methods {
            table.row([
                score.name.clone(),
                score.success.percent(),
                percent(score.collision_rate),
                percent(score.timeout_rate),
                mean(score.arrival_s, 2),
                mean(score.planning_us, 1),
                score.override_rate.map_or("-".to_owned(), percent),
            ]);
        }
        table
    }

    /// The results as CSV.
    pub fn csv(&self) -> String {
        let mean = |of: Option<ConfidenceInterval>| of.map_or("".into(), |it| it.value.to_string());
        let mut csv = String::from("name,success_rate,success_low,success_high,");
        csv += "collision_rate,timeout_rate,arrival_s,planning_us\n";
        for score @ MovingScore { name, collision_rate, timeout_rate, .. } in &self.methods {
            let ConfidenceInterval { value, low, high } = score.success;
            let (arrival, planning) = (mean(score.arrival_s), mean(score.planning_us));
            csv += &format!("{name},{value},{low},{high},{collision_rate},{timeout_rate},");
            csv += &format!("{arrival},{planning}\n");
        }
        csv
    }

    /// The report page.
    pub fn html(&self) -> String {
        let mut ranked: Vec<&MovingScore> = self.methods.iter().collect();
        ranked.sort_by(|a, b| b.success_rate.total_cmp(&a.success_rate));
        let mut page = Page::new("Flying among moving obstacles");
        page.figure(&ranking_chart(&ranked), "Whiskers are 95% intervals.");
        page.paragraph(&format!(
            "Every method flew the same {} made-up scenes (seed {}; {}), none of which is used in \
             training. The planners are told the circles' places and velocities; the policies and \
             potential-field see a range scan. Rows that end in +safety have a layer that \
             replaces unsafe moves.",
            self.trials, self.seed, self.scenes
        ));
        page.table(&self.table());
        for PotentialField { reach, gain, damping } in self.methods.iter().filter_map(|it| it.tuned)
        {
            page.paragraph(&format!(
                "potential-field was tuned on training scenes of this kind, to reach {reach}, \
                 gain {gain} and damping {damping}."
            ));
        }
        page.paragraph(PUBLISHED);
        let mut leads = TextTable::new(["method", "over the next", LEAD_HEADER]);
        for [better, worse] in ranked.array_windows() {
            leads.row([better.name.clone(), worse.name.clone(), lead(better.lead_over(worse))]);
        }
        if ranked.len() > 1 {
            page.heading("Paired over the scenes").table(&leads);
        }
        self.show_scene(&mut page);
        if self.methods.iter().any(|score| score.name == MovingMethod::RrtReplan.to_string()) {
            self.show_replan(&mut page);
        }
        page.html()
    }
}

/// The second paper's figures, to stand beside ours.
pub const PUBLISHED: &str = "Published: 74% for the CNN over consecutive moments (temporal-cnn \
    here), and 92% with an LSTM (cnn-lstm). The paper gives neither its scenes nor its \
    inputs or sizes, so those figures are no side-by-side measurement.";

/// The heading of a column of [`lead`].
pub const LEAD_HEADER: &str = "lead in points (95% interval)";

/// A difference between success rates, in percentage points.
pub fn lead(difference: Option<ConfidenceInterval>) -> String {
    difference.map_or("-".into(), |ConfidenceInterval { value, low, high }| {
        let [value, low, high] = [value, low, high].map(|share| number(100.0 * share, 1));
        format!("{value} ({low} to {high})")
    })
}
