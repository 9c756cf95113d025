//! A what-if as one HTML page.

use super::tables::{self, label};
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::groups::Listing;
use crate::report::html::Page;
use crate::report::roofline;
use crate::report::text::duration;
use crate::study::{Times, WhatIf};
use crate::units::Nanoseconds;

/// The most bars in a chart; the tables hold the rest.
const MOST_BARS: usize = 12;

const MOST_LINES: usize = 200;

const METHOD: [&str; 3] = [
    "Each recorded time is scaled by the model's ratio of the new device to the old. The \
     instructions and the bytes moved at each level stay as recorded, except that each die \
     fetches the shared lines that it reads; occupancy is worked out anew. A kernel that is \
     described or compiled is predicted afresh on both devices.",
    "An interval allows for the share of the time that the model may have put down to the wrong \
     unit, and for its errors on recorded runs with fewer compute units or faster memory.",
    "Counters hold no addresses and no code. They cannot tell what other caches or another \
     compiler would do, nor what the host does between kernels.",
];

impl WhatIf {
    /// The answer as a page that needs no other file.
    pub fn to_html(&self) -> String {
        let mut page = Page::new("What if", tables::question(self));
        page.tiles(tiles(self)).text(
            [Some(tables::verdict(self)), tables::power(self)]
                .map(Option::unwrap_or_default)
                .join(" "),
        );
        if !self.workloads.is_empty() {
            page.section("Workloads").table(tables::workloads(self));
        }
        page.section("What to improve next")
            .text("Each parameter in turn is made 10% better, on top of the change above.")
            .table(tables::sensitivities(self))
            .notes(tables::untold_sensitivities(self))
            .charts(sensitivities_chart(self));
        let Listing { table, rest } = tables::times(self, MOST_LINES);
        page.section("Kernels")
            .charts(times_chart(self))
            .table(table)
            .notes(rest);
        page.section("Limits")
            .table(tables::limits(self, MOST_LINES));
        let reasons = tables::reasons(self, MOST_LINES);
        if !reasons.is_empty() {
            page.section("What changes").table(reasons);
        }
        page.section("Roofline");
        let rooflines = rooflines(self);
        if rooflines.is_empty() {
            page.text("No kernel has both floating-point work and memory traffic on record.");
        } else if rooflines.len() > 1 {
            page.text("First as it was, then after the change.");
        }
        page.charts(rooflines);
        if !self.warnings.is_empty() {
            page.section("What to know").notes(&self.warnings);
        }
        page.section("Method");
        for paragraph in METHOD {
            page.text(paragraph);
        }
        page.render()
    }
}

fn tiles(study: &WhatIf) -> Vec<(String, &'static str)> {
    let Some(total) = study.total else {
        return Vec::new();
    };
    let mut tiles = vec![
        (tables::speedup(total), "speed-up"),
        (tables::speedup_range(total), "80% interval"),
    ];
    if study.workloads.is_empty() {
        tiles.extend([
            (duration(total.baseline), "before"),
            (duration(total.predicted), "after"),
        ]);
    }
    tiles.extend(
        total
            .energy
            .map(|[before, after]| (format!("{:.2}×", after / before), "the energy")),
    );
    tiles
}

fn times_chart(study: &WhatIf) -> Option<Chart> {
    let answered = study
        .kernels
        .iter()
        .filter_map(|kernel| Some((label(&study.rows[kernel.typical].job), kernel.times?)));
    let (names, times): (Vec<_>, Vec<_>) = answered.take(MOST_BARS).unzip();
    times.first()?;
    let bars = |name, time: fn(&Times) -> Nanoseconds| {
        let places = times.iter().enumerate();
        Series::bars(
            name,
            places.map(|(place, times)| (time(times).0, place as f64)),
        )
    };
    let x = Axis::linear("Time of all dispatches")
        .quantity(Quantity::Time)
        .including(0.0);
    let chart = Chart::of_bars("The longest kernels", x, names);
    Some(
        chart
            .add(bars("before", |times| times.baseline))
            .add(bars("after", |times| times.predicted)),
    )
}

/// The kernels under the recorded device's peaks and, if anything changed, under the target's.
fn rooflines(study: &WhatIf) -> Vec<Chart> {
    let typical = || {
        study
            .kernels
            .iter()
            .map(|kernel| &study.rows[kernel.typical])
    };
    let Some(first) = typical().next() else {
        return Vec::new();
    };
    let typical = || typical().filter(|row| row.job.device == first.job.device);
    let before = typical()
        .filter_map(|row| Some((label(&row.job), row.before.as_ref()?, row.times?.baseline)));
    let after = typical()
        .filter_map(|row| Some((label(&row.job), row.after.as_ref()?, row.times?.predicted)));
    let before = roofline::chart(&first.job.device, before);
    let after = roofline::chart(&first.changed.device, after).filter(|_| !study.changes.is_empty());
    before.into_iter().chain(after).collect()
}

fn sensitivities_chart(study: &WhatIf) -> Option<Chart> {
    let gaining = tables::useful_sensitivities(study).filter(|&(_, speedup)| speedup > 1.0);
    let sensitivities = gaining.take(MOST_BARS);
    let (keys, gains): (Vec<_>, Vec<_>) = sensitivities
        .map(|(sensitivity, speedup)| (sensitivity.key, speedup - 1.0))
        .unzip();
    gains.first()?;
    let x = Axis::linear("Gain in speed")
        .quantity(Quantity::Percent)
        .including(0.0);
    let bars = gains
        .into_iter()
        .enumerate()
        .map(|(place, gain)| (gain, place as f64));
    Some(Chart::of_bars("What 10% buys", x, keys).add(Series::bars("", bars)))
}
