//! The report's section on errors in time, in detail.

use super::opening;
use super::times::Times;
use crate::device::Device;
use crate::report::html::{Fold, Page};
use crate::report::table::Table;
use crate::report::text::{UNTOLD, count, or_unknown};
use crate::report::validation::tables::{self, pct};
use crate::study::Validation;
use std::collections::BTreeMap;

const WORST_ROWS: usize = 20;

pub(super) fn write(page: &mut Page, validation: &Validation, devices: &[&Device], times: &Times) {
    if validation.score.model.is_none() {
        return;
    }
    page.section("Times").charts([
        times.roofline_against_measured(),
        times.error_by_time(),
        times.error_distribution(),
    ]);
    page.subsection(tables::BY_ROW)
        .table(tables::scores(validation));
    if tables::has_groups(validation) {
        page.folded(tables::BY_GROUP, tables::scores_by_group(validation));
    }
    let supply = tables::supply(validation);
    if !supply.is_empty() {
        page.subsection(tables::OF_SUPPLY).table(supply);
    }
    page.fold(Fold::closed("The next worst rows"), |page| {
        let worst = validation.worst(WORST_ROWS);
        let next = worst.iter().skip(tables::WORST_ROWS);
        page.entries(next.map(|worst| opening::entry(validation, worst)));
    });
    held_out(page, devices);
}

/// What each device's calibration found on work that it had not seen.
fn held_out(page: &mut Page, devices: &[&Device]) {
    let mut records: Vec<_> = devices
        .iter()
        .map(|device| &device.record.held_out)
        .collect();
    records.sort_by_key(|folds| folds.first().map(|fold| &fold.device));
    records.dedup();
    let mut table = Table::new(&[
        "left out",
        "device",
        ">groups",
        ">mean error",
        ">in interval",
    ]);
    for fold in records.into_iter().flatten() {
        table.add([
            fold.name.clone(),
            fold.device.clone(),
            count(fold.groups as f64),
            pct(fold.mean_pct),
            or_unknown(fold.covered_pct, |share| format!("{share}%")),
        ]);
    }
    let spreads = devices.iter().flat_map(|device| &device.record.interval);
    let spreads =
        BTreeMap::from_iter(spreads.map(|(evidence, own)| ((evidence, &own.device), own)));
    for ((evidence, device), spread) in spreads {
        let Some(mean) = spread.mean_pct else {
            continue;
        };
        let (kind, types) = (
            evidence.name().replace('_', " "),
            spread.types.join(" and "),
        );
        table.add([
            format!("library operators by model or range of shapes: {kind} in {types}"),
            device.clone(),
            count(spread.groups as f64),
            pct(mean),
            UNTOLD.to_owned(),
        ]);
    }
    if !table.is_empty() {
        page.subsection("Held-out errors");
        page.text(
            "Rows that the fit has seen flatter it. When each device was calibrated, every program \
             and family of kernels was left out in turn, and predicted by a fit to the others that \
             started from values which had not seen it. Expect these errors on new work, or larger \
             ones.",
        );
        page.folded("Each program and family that was left out", table);
    }
}
