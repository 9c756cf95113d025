//! Output: tables for people, JSON and CSV for programs. Nothing here computes a result.

mod document;
mod flatten;
mod forecast;
mod perfetto;
mod row;
mod table;
mod text;

pub use document::{Format, Printable};
pub use text::plain;
