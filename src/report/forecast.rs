//! The output of `predict`.

use super::document::Document;
use super::row::PredictedRow;
use super::table::Table;
use super::text::{duration, or_unknown};
use crate::device::Device;
use crate::study::Forecast;
use serde::Serialize;
use std::io::{self, Write};

impl Document for Forecast {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        let rows = self.rows.iter();
        rows.map(|row| PredictedRow::new(&row.job, row.prediction.as_ref()))
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.rows.iter().map(|row| &*row.job.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["kernel", "device", ">measured", ">predicted", "bound"]);
        for row in &self.rows {
            let prediction = row.prediction.as_ref();
            table.add([
                or_unknown(row.job.name(), str::to_owned),
                row.job.device.name().to_owned(),
                or_unknown(row.job.measured, duration),
                or_unknown(prediction, |answer| duration(answer.time)),
                or_unknown(prediction, |answer| answer.bound.to_string()),
            ]);
        }
        writeln!(out, "{table}")
    }
}
