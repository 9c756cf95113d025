//! Charts, as SVG or PNG. A [`Chart`] says what to show, and plotters draws it.

mod annotations;
mod axis;
mod callouts;
mod data;
mod frame;
mod heat;
mod image;
mod labels;
mod layout;
mod legend;
mod marks;
mod panel;
mod scale;
mod series;
mod style;

pub(super) use axis::{Axis, Quantity};
pub(super) use image::{ImageFormat, encode, svg};
pub(super) use panel::{Cell, Chart};
pub(super) use series::Series;
