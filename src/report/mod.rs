//! Output: tables, charts and pages for people, JSON and CSV for programs. Nothing here computes a result.

mod advice;
mod batches;
mod calibration;
mod catalog;
#[cfg(feature = "charts")]
mod chart;
mod contrast;
mod counter_plan;
mod csv;
mod document;
#[cfg(feature = "charts")]
mod figure;
mod flatten;
mod forecast;
mod groups;
#[cfg(feature = "charts")]
mod html;
mod inspection;
mod inventory;
mod json;
mod launch;
mod limit;
mod listing;
mod occupancy;
mod operators;
mod perfetto;
mod print;
mod ranks;
#[cfg(feature = "charts")]
mod roofline;
mod row;
#[cfg(runs_programs)]
mod run;
mod stream;
mod sweep;
mod table;
mod text;
mod validation;
mod waves;
mod what_if;

pub use catalog::ShippedKernels;
pub use print::{Format, Printable};
pub use stream::RowStream;
#[cfg(feature = "charts")]
pub use sweep::Plot;
pub use text::plain;
