//! A run's time by kind of operator.

use super::table::Table;
use super::text::{count, duration, or_unknown, percent};
use crate::study::{Forecast, OperatorTotal};
use crate::units::Nanoseconds;

/// `None` for a run without operators.
pub(super) fn by_kind(forecast: &Forecast) -> Option<Table> {
    let kinds = Some(forecast.operators()).filter(|kinds| !kinds.is_empty())?;
    let predicted: Nanoseconds = kinds.iter().map(|own| own.predicted).sum();
    let total = OperatorTotal {
        operator: "all".to_owned(),
        calls: kinds.iter().map(|own| own.calls).sum(),
        predicted,
        measured: kinds.iter().map(|own| own.measured).sum(),
    };
    let mut table = Table::new(&["operator", ">calls", ">measured", ">predicted", ">share"]);
    for kind in kinds.into_iter().chain([total]) {
        table.add([
            kind.operator,
            count(kind.calls as f64),
            or_unknown(kind.measured, duration),
            duration(kind.predicted),
            percent(kind.predicted / predicted),
        ]);
    }
    Some(table.without_empty_columns())
}
