//! A study as tables and as a page.

use std::fmt;

use wideberth_draw::{Chart, Page, Series, TextTable, percent};
use wideberth_sim::MovingMethod;
use wideberth_sim::compare::{LEAD_HEADER, PUBLISHED, lead};

use super::{PolicyFindings, mean};

impl fmt::Display for PolicyFindings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.rates(), self.leads())
    }
}

impl PolicyFindings {
    /// The two tables in Markdown.
    pub fn markdown(&self) -> String {
        format!("{}\n\n{}\n", self.rates().markdown(), self.leads().markdown())
    }

    /// The report page.
    pub fn html(&self) -> String {
        let Self { recipe, scenes, trials, seed, .. } = self;
        let mut page = Page::new("Networks among moving obstacles");
        page.figure(&self.by_dropout(), "The mean over the seeds. Dashed methods are not trained.");
        page.figure(&self.by_loss(), "Each dot is a run at one stage of its training.");
        page.paragraph(&format!(
            "The networks were trained by the recipe {recipe}, and flew bare through the same \
             {trials} unseen scenes (seed {seed}; {scenes})."
        ));
        page.table(&self.rates()).paragraph(PUBLISHED);
        page.heading("Paired over the training seeds").table(&self.leads());
        self.arena.show_replan(&mut page);
        page.html()
    }

    fn rates(&self) -> TextTable {
        let mut table = TextTable::new(["method", "success", "by training seed", "published"]);
        for row in &self.methods {
            let by_seed = Vec::from_iter(row.success_rates.iter().copied().map(percent)).join(", ");
            let published = match row.name {
                MovingMethod::TemporalCnn => "74%",
                MovingMethod::CnnLstm => "92%",
                _ => "-",
            };
            let by_seed = if row.name.is_learned() { &by_seed } else { "-" };
            let success = percent(mean(&row.success_rates));
            table.row([&row.name.to_string(), &success, by_seed, published]);
        }
        table
    }

    fn leads(&self) -> TextTable {
        let mut table = TextTable::new(["network", "over", LEAD_HEADER]);
        for pair in &self.pairs {
            table.row([pair.name.to_string(), pair.over.to_string(), lead(pair.lead)]);
        }
        table
    }

    fn by_dropout(&self) -> String {
        let mut chart = Chart::new("Success against dropout", "scans lost, %", "success, %");
        for row in &self.methods {
            let values = row.by_dropout.iter().map(|(lost, rate)| (100.0 * lost, 100.0 * rate));
            let series = Series::line(row.name.to_string(), values);
            chart = chart.with(if row.name.is_learned() { series } else { series.dashed() });
        }
        chart.svg()
    }

    fn by_loss(&self) -> String {
        let mut chart = Chart::new("Success against training loss", "loss", "success, %");
        for row in self.methods.iter().filter(|row| row.name.is_learned()) {
            let values = row.stages.iter().flatten().map(|it| (it.loss, 100.0 * it.success_rate));
            chart = chart.with(Series::dots(row.name.to_string(), values));
        }
        chart.svg()
    }
}
