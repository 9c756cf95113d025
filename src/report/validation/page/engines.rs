//! The report's section for `validate --engine both`.

use super::points::MOST_POINTS;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::html::Page;
use crate::report::validation::engines::{DIFFERENCES, SCORES, differences, scores};
use crate::report::validation::tables::short_name;
use crate::study::{Pair, SideBySide};

pub(super) fn write(page: &mut Page, both: &SideBySide) {
    page.section("Engines side by side");
    page.text("All other parts of this report are of the analytic engine.");
    page.subsection(SCORES).table(scores(both));
    page.charts([errors(both)]);
    page.subsection(DIFFERENCES).table(differences(both));
}

/// Rows on the diagonal are missed alike, which points at the device or the kernel's description.
/// Rows off it point at one engine.
fn errors(both: &SideBySide) -> Chart {
    let axis = |label| {
        Axis::linear(label)
            .quantity(Quantity::Percent)
            .including(0.0)
    };
    let mut chart = Chart::new(
        "Errors of the two engines",
        axis("analytic error"),
        axis("simulator error"),
    );
    let point = |pair: Pair<'_>| {
        Some((
            pair.analytic.error_pct()? / 100.0,
            pair.sim.error_pct()? / 100.0,
        ))
    };
    let all = both.pairs().filter_map(point);
    let step = all.clone().count().div_ceil(MOST_POINTS).max(1);
    for (case, (_, pairs)) in both.sim.cases.iter().zip(both.cases()) {
        let points: Vec<_> = pairs.filter_map(point).step_by(step).collect();
        if !points.is_empty() {
            chart = chart.add(Series::points(short_name(&both.sim, case), points));
        }
    }
    let (least, most) = all.fold((0.0, 0.0), |(least, most), (x, y)| {
        (x.min(y).min(least), x.max(y).max(most))
    });
    chart.add(Series::guide("both alike", [(least, least), (most, most)]))
}
