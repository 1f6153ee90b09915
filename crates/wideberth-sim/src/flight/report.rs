//! A flight in words, as a table, and as a page.

use std::fmt::Write;

use wideberth_core::{Checker, Space};
use wideberth_draw::{Page, number};

use super::{Encounter, Place, Simulation};

/// At most this many conflicts, or spans without a safe plan, are put in words.
const MOST_TOLD: usize = 5;

impl Simulation {
    /// A few lines on how the flight went.
    pub fn summary(&self) -> String {
        let (length, duration) = (number(self.length_m, 1), number(self.duration_s, 1));
        let ending = if self.arrived { "arrived" } else { "did not arrive" };
        let mut lines = vec![format!("{} {ending}: {length} m in {duration} s", self.method)];
        let tell = |near: &Encounter| {
            format!(
                "{} m from {} at {} s",
                number(near.distance_m, 2),
                near.id,
                number(near.time_s, 1)
            )
        };
        let separation = number(self.separation_m, 2);
        match &self.closest {
            None => lines.push("no traffic was level with the drone during the flight".to_owned()),
            Some(near) if self.conflicts.is_empty() => {
                lines.push(format!("kept {separation} m from all traffic; closest {}", tell(near)));
            }
            Some(_) => {
                lines.push(format!("conflicts, within {separation} m: {}", self.conflicts.len()))
            }
        }
        lines.extend(self.conflicts.iter().take(MOST_TOLD).map(|near| {
            format!("  {}, {} s after its last report", tell(near), number(near.report_age_s, 1))
        }));
        if !self.no_safe_plan_s.is_empty() {
            let span =
                |span: &[f64; 2]| format!("{} to {} s", number(span[0], 1), number(span[1], 1));
            let spans: Vec<String> = self.no_safe_plan_s.iter().take(MOST_TOLD).map(span).collect();
            let more = if self.no_safe_plan_s.len() > MOST_TOLD { " and later" } else { "" };
            lines.push(format!(
                "no safe plan from {}{more}: the drone kept the most room it could",
                spans.join(", ")
            ));
        }
        if self.overrides > 0 {
            lines.push(format!(
                "the safety layer replaced {} of {} moves",
                self.overrides, self.steps
            ));
        }
        lines.join("\n")
    }

    /// The drone's path as CSV, in the layout of a traffic file.
    pub fn csv(&self) -> String {
        let axes = if self.space == Space::Planar { "x,y" } else { "lat,lon" };
        let has_altitude = self.path.iter().any(|sample| sample.alt_m.is_some());
        let mut text = format!("id,time,{axes}{}\n", if has_altitude { ",alt_m" } else { "" });
        for sample in &self.path {
            let (Place::Geographic { lat: a, lon: b } | Place::Planar { x: a, y: b }) =
                sample.place;
            let altitude = sample.alt_m.map(|metres| format!(",{metres}")).unwrap_or_default();
            // Writing to a string cannot fail.
            let _ = writeln!(text, "drone,{},{a},{b}{altitude}", sample.time_s);
        }
        text
    }

    /// A page with the summary, the animation and the largest replan.
    pub fn html(&self, zones: Option<&Checker>) -> String {
        let mut page = Page::new("A simulated flight");
        for line in self.summary().lines().chain(self.reason.as_deref()) {
            page.paragraph(line);
        }
        page.figure(
            &self.animation(zones).finish(),
            "The drone must stay out of each object's disc while the two are level.",
        );
        if let Some(replan) = self.replan_picture(zones) {
            page.heading("The largest replan").figure(&replan.finish(), "Traffic is shown where the drone believed it to be, with a line along its predicted way. The old plan is dashed.");
        }
        page.html()
    }
}
