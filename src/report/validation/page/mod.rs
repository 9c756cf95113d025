//! The validation report, with a file for each section. Its size is bounded, however long the inputs are.

mod accuracy;
mod causes;
mod channels;
mod counters;
mod curves;
mod engines;
mod inputs;
mod method;
mod opening;
mod points;
mod stalls;
mod times;

use crate::report::document::Document;
use crate::report::html::Page;
use crate::study::{SideBySide, Validation};
use indexmap::IndexMap;
use points::Colours;
use times::Times;

impl Validation {
    /// The report, as one HTML page that needs no other file.
    pub fn to_html(&self) -> String {
        render(self, None)
    }
}

impl SideBySide {
    /// The analytic engine's report, with a section that sets the simulator beside it.
    pub fn to_html(&self) -> String {
        render(&self.analytic, Some(self))
    }
}

fn render(validation: &Validation, both: Option<&SideBySide>) -> String {
    let devices = IndexMap::<_, _>::from_iter(validation.devices().map(|one| (one.name(), one)));
    let (names, devices): (Vec<_>, Vec<_>) = devices.into_iter().unzip();
    let colours = Colours::new(validation);
    let times = Times::new(validation, &colours);
    let mut page = Page::new("wavecast validation", opening::verdict(&validation.score));
    opening::write(&mut page, validation, &names, &times);
    if let Some(both) = both {
        engines::write(&mut page, both);
    }
    counters::write(&mut page, validation, &colours);
    stalls::write(&mut page, validation);
    channels::write(&mut page, validation, &colours);
    accuracy::write(&mut page, validation, &devices, &times);
    inputs::write(&mut page, validation);
    method::write(&mut page, validation, &devices);
    page.render()
}
