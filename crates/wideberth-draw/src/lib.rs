//! Pictures, charts, tables and report pages. Everything here returns a `String`, and every
//! piece of text that goes in stays text.
//!
//! ```
//! use wideberth_core::Point;
//! use wideberth_draw::{Chart, Page, Series, Svg, Viewport, colour};
//!
//! let route = [Point::new(0.0, 0.0), Point::new(900.0, 400.0)];
//! let view = Viewport::fit(route, [640.0, 480.0], 30.0);
//! let mut map = Svg::new(640.0, 480.0, "Route");
//! map.add(view.polyline(route).stroke(colour::BLUE, 2.0));
//! map.key(Point::new(12.0, 12.0), &[(colour::BLUE, "route")]);
//! map.scale_bar(&view, "m");
//!
//! let chart = Chart::new("Steps", "episode", "steps")
//!     .log_y()
//!     .with(Series::line("q-learning", [(0.0, 900.0), (50.0, 20.0)]));
//! let html = Page::new("A & B").figure(&map.finish(), "The route").figure(&chart.svg(), "").html();
//! assert!(html.contains("<h1>A &amp; B</h1>"));
//! ```

mod axis;
mod chart;
pub mod colour;
mod element;
mod interval;
mod map;
mod outline;
mod page;
mod svg;
mod table;
mod text;
mod viewport;

pub use chart::{Chart, Series};
pub use element::{Anchor, Element};
pub use interval::ConfidenceInterval;
pub use map::{MapView, ZoneStyle};
pub use page::Page;
pub use svg::Svg;
pub use table::TextTable;
pub use text::{number, percent};
pub use viewport::Viewport;
