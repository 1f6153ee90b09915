//! A flight in words, as a table, and as a page.

use std::fmt;

use wideberth_core::{Checker, Place, Space};
use wideberth_draw::{Page, number};

use super::{Encounter, Simulation};

/// At most this many conflicts, or spans without a safe plan, are put in words.
const MOST_TOLD: usize = 5;

/// A few lines on how the flight went.
impl fmt::Display for Simulation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (length, duration) = (number(self.length_m, 1), number(self.duration_s, 1));
        let ending = if self.arrived { "arrived" } else { "did not arrive" };
        let mut lines = vec![format!("{} {ending}: {length} m in {duration} s", self.flown_by)];
        let tell = |near: &Encounter| {
            let (distance, time) = (number(near.distance_m, 2), number(near.time_s, 1));
            format!("{distance} m from {} at {time} s", wideberth_core::one_line(&near.id))
        };
        let separation = number(self.separation_m, 2);
        lines.push(match (&self.closest, self.conflicts.len()) {
            (None, _) => "no traffic was level with the drone during the flight".to_owned(),
            (Some(near), 0) => {
                format!("kept {separation} m from all traffic; closest {}", tell(near))
            }
            (_, count) => format!("conflicts, within {separation} m: {count}"),
        });
        lines.extend(self.conflicts.iter().take(MOST_TOLD).map(|near| {
            format!("  {}, {} s after its last report", tell(near), number(near.report_age_s, 1))
        }));
        if !self.no_safe_plan_s.is_empty() {
            let span =
                |span: &[f64; 2]| format!("{} to {} s", number(span[0], 1), number(span[1], 1));
            let spans: Vec<String> = self.no_safe_plan_s.iter().take(MOST_TOLD).map(span).collect();
            let more = if self.no_safe_plan_s.len() > MOST_TOLD { " and later" } else { "" };
            let spans = spans.join(", ") + more;
            lines.push(format!("no safe plan from {spans}: the drone kept the most room it could"));
        }
        let altitudes = || self.path.iter().filter_map(|sample| sample.alt_m);
        let extremes = altitudes().reduce(f64::min).zip(altitudes().reduce(f64::max));
        if let Some((low, high)) = extremes.filter(|(low, high)| low < high) {
            let [low, high] = [low, high].map(|metres| number(metres, 0));
            lines.push(format!("gave way between the altitudes of {low} and {high} m"));
        }
        let Self { method, steps, guided, overrides, .. } = self;
        if guided + overrides > 0 {
            let own = steps - guided - overrides;
            lines.push(format!(
                "of {steps} moves, {method} made {own}, the guide {guided} and the safety layer \
                 {overrides}"
            ));
        }
        out.write_str(&lines.join("\n"))
    }
}

impl Simulation {
    /// The drone's path as CSV, in the layout of a traffic file.
    pub fn csv(&self) -> String {
        let axes = if self.space == Space::Planar { "x,y" } else { "lat,lon" };
        let has_altitude = self.path.iter().any(|sample| sample.alt_m.is_some());
        let mut text = format!("id,time,{axes}{}\n", if has_altitude { ",alt_m" } else { "" });
        for sample in &self.path {
            let (Place::Geographic { lat: a, lon: b } | Place::Planar { x: a, y: b }) =
                sample.place;
            let altitude = sample.alt_m.map(|metres| format!(",{metres}")).unwrap_or_default();
            text += &format!("drone,{},{a},{b}{altitude}\n", sample.time_s);
        }
        text
    }

    /// A page with the summary, the animation and the largest replan.
    pub fn html(&self, zones: Option<&Checker>) -> String {
        let mut page = Page::new("A simulated flight");
        let reason = self.reason.as_ref().map(ToString::to_string);
        for line in self.to_string().lines().chain(reason.as_deref()) {
            page.paragraph(line);
        }
        for warning in &self.warnings {
            page.paragraph(&format!("warning: {warning}"));
        }
        let caption = "The drone must stay out of each object's disc while the two are level.";
        page.figure(&self.animation(zones).finish(), caption);
        if let Some(replan) = self.replan_picture(zones) {
            let caption = "Traffic is shown where the drone believed it to be, with a line along \
                           its predicted way. The old plan is dashed.";
            page.heading("The largest replan").figure(&replan.finish(), caption);
        }
        page.html()
    }
}
