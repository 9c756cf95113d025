//! Output: tables, charts and pages for people, JSON and CSV for programs. Nothing here computes a result.

mod batches;
mod calibration;
mod catalog;
mod chart;
mod counter_plan;
mod csv;
mod document;
mod flatten;
mod forecast;
mod groups;
mod html;
mod inspection;
mod launch;
mod limit;
mod listing;
mod occupancy;
mod perfetto;
mod ranks;
mod roofline;
mod row;
mod simulation;
mod sweep;
mod table;
mod text;
mod validation;
mod what_if;

pub use document::{Format, Printable};
pub use sweep::Plot;
pub use text::plain;
