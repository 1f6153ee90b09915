//! SVG pictures, charts and report pages for wideberth.
