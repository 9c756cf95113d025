//! A run as one HTML page.

use super::tables;
use crate::names::readable;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::html::Page;
use crate::report::text::{count, duration};
use crate::report::{groups, roofline};
use crate::study::Profile;

/// The most bars in the chart, and the most kernels in a table.
const MOST_BARS: usize = 12;
const MOST_LINES: usize = 200;

const METHOD: [&str; 2] = [
    "The program ran with a stand-in for HIP's runtime. Each launch was predicted by the analytic engine from \
     its compiled code, its arguments, and whatever data its addresses and branches depend on. It found the \
     caches as the launches before it had left them.",
    "The time is that of the kernels alone. It leaves out copies, and what the host does between launches.",
];

impl Profile {
    /// The answer as a page that needs no other file.
    pub fn to_html(&self) -> String {
        let mut page = Page::new(
            format!("A run on {}", self.device.name()),
            self.command.join(" "),
        );
        // A narrow tile breaks between the two, and not before a unit.
        let [low, high] = (self.range()).map(|end| duration(end).replace(' ', "\u{a0}"));
        let shown = &self.kernels[..MOST_LINES.min(self.kernels.len())];
        page.notes(self.errors()).tiles([
            (duration(self.time()), "predicted for the kernels"),
            (format!("{low} to {high}"), "80% interval"),
            (count(self.launches().len() as f64), "launches"),
            (self.status().to_string(), "exit status"),
        ]);
        page.notes(groups::overrides(self.answers()).map(|changes| format!("With {changes}.")));
        if !shown.is_empty() {
            let others = self.kernels.len() - shown.len();
            page.section("Kernels")
                .charts([self.bars()])
                .table(tables::kernels(self, shown));
            page.notes((others > 0).then(|| format!("and {others} more")));
        }
        let advice = tables::advice(shown, usize::MAX);
        if !advice.is_empty() {
            page.section("What would help").table(advice);
        }
        if !self.copies.is_empty() {
            page.section("Copies").table(tables::copies(self));
        }
        let sums = shown
            .iter()
            .filter_map(|own| Some((readable(&own.name), &own.total.as_ref()?.0, own.time())));
        if let Some(chart) = roofline::chart(&self.device, sums) {
            page.section("Roofline").charts([chart]);
        }
        let unvalidated = tables::unvalidated(self)
            .into_iter()
            .map(|note| format!("Unvalidated in {note}"));
        let notes = Vec::from_iter(self.warnings.iter().cloned().chain(unvalidated));
        if !notes.is_empty() {
            page.section("What to know").notes(notes);
        }
        page.section("Method");
        for paragraph in METHOD
            .map(str::to_owned)
            .into_iter()
            .chain(tables::notes(self))
        {
            page.text(paragraph);
        }
        page.render()
    }

    fn bars(&self) -> Chart {
        let longest = || self.kernels.iter().take(MOST_BARS);
        let x = Axis::linear("Predicted time of all launches")
            .quantity(Quantity::Time)
            .including(0.0);
        let bars = longest()
            .zip(0..)
            .map(|(own, place)| (own.time().0, f64::from(place)));
        let names = longest().map(|own| readable(&own.name)).collect();
        Chart::of_bars("The longest kernels", x, names).add(Series::bars("", bars))
    }
}
