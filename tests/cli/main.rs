//! The command, run as users run it.

mod batch;
mod camera;
mod check;
mod compare_grid;
mod compare_moving;
mod filter;
mod heights_and_hours;
mod margins;
mod plan;
mod repair;
mod serve;
mod simulate;
mod stops;
mod support;
mod survey;
mod terrain;
mod track;
mod train;
mod upload;
mod zones;
