//! What the report's figures mean, and the devices that they come from.

use crate::device::Device;
use crate::report::document::Document;
use crate::report::html::Page;
use crate::report::table::Table;
use crate::report::text::figures;
use crate::study::Validation;

pub(super) fn write(page: &mut Page, validation: &Validation, devices: &[&Device]) {
    page.section("Method").facts([
        ("Error", "|predicted − measured| / measured."),
        (
            "Inputs",
            "A prediction reads a kernel, or a profile's counters of work. It never reads a time \
             or a counter of cycles, and counters that it was given are not scored.",
        ),
        (
            "Roofline",
            "The longest of the traffic at each level's datasheet bandwidth and the arithmetic at \
             its peak rate. It is given the same traffic as the model.",
        ),
        (
            "Groups",
            "Dispatches of one input, kernel and grid. The runtime's own kernels are scored as \
             rows, but not as groups.",
        ),
        (
            "Seen by the fit",
            "The device's values were fitted to this row, among others. Its error shows how well \
             the model can describe the card, and flatters it as a forecast. Another \
             run of a fitted kernel counts as unseen; the held-out errors leave out whole \
             programs and families.",
        ),
        (
            "In interval",
            "The share of measured times that lie in their prediction's 80% interval.",
        ),
        (
            "Likely cause",
            "It is read from the row: its repeats, the predicted counters that miss the recorded \
             ones, its limiting unit and its uncertainties. It is evidence, and not proof.",
        ),
        ("Engine", validation.engine().unwrap_or_default()),
    ]);
    for device in devices {
        let name = device.name();
        let mut table = Table::new(&["parameter", ">value", "unit", "source", "meaning"]);
        for parameter in device.parameters() {
            let value = device
                .number(parameter.key)
                .map(|number| figures(number, 5));
            let value = value.unwrap_or_else(|| parameter.value.to_string());
            let cells = [
                parameter.key,
                &value,
                parameter.unit,
                parameter.source,
                parameter.meaning,
            ];
            table.add(cells.map(str::to_owned));
        }
        let fitted = device.parameters().filter(|one| one.is_fitted()).count();
        page.folded(
            format!("Parameters of {name}, {fitted} of them fitted"),
            table,
        );
    }
}
