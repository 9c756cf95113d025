//! The report of `validate --engine both`.

use super::engines::{DIFFERENCES, SCORES, differences, scores};
use super::tables::short_name;
use super::{charts, page};
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::study::{Pair, SideBySide};

impl SideBySide {
    /// The analytic engine's report, led by a section that sets the simulator beside it.
    pub fn to_html(&self) -> String {
        page::render(&self.analytic, |page| {
            page.section("Engines side by side").subsection(SCORES);
            page.table(scores(self)).charts([errors(self)]);
            page.subsection(DIFFERENCES).table(differences(self));
            page.text("The rest of this report is of the analytic engine.");
        })
    }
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
    let step = all.clone().count().div_ceil(charts::MOST_POINTS).max(1);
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
