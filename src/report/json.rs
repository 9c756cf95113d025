//! The JSON of a result, which is also what it gives any other serialiser.

use super::batches;
use super::document::Document;
use super::row::PredictedRow;
use crate::device::{Device, Value};
use crate::study::{
    Calibration, Contrast, Forecast, Inspection, Inventory, Listing, Residency, Row, SideBySide,
    SweepResult, Validation, WhatIf,
};
use crate::trace::CounterPlan;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use std::io::{self, Write};

/// The version of the layout. Fields are only ever added.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Envelope<'a, Rows, Summary> {
    schema: u32,
    version: &'static str,
    engine: Option<&'static str>,
    seed: Option<u64>,
    rows: Rows,
    warnings: Vec<String>,
    summary: Summary,
    device: Option<Resolved<'a>>,
    devices: Vec<Resolved<'a>>,
}

fn envelope(document: &impl Document, rows: impl Serialize) -> impl Serialize {
    let mut devices = IndexMap::new();
    for device in document.devices() {
        devices.entry(device.name()).or_insert(device);
    }
    Envelope {
        schema: SCHEMA,
        version: env!("CARGO_PKG_VERSION"),
        engine: document.engine(),
        seed: document.seed(),
        rows,
        warnings: [&document.notes(), document.warnings()].concat(),
        summary: document.summary(),
        device: (devices.len() == 1).then(|| devices[0].into()),
        devices: devices.into_values().map(Resolved::from).collect(),
    }
}

macro_rules! serialize_as_documents {
    ($($Result:ty),*) => {$(
        /// As `--json` prints it.
        impl Serialize for $Result {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                envelope(self, Vec::from_iter(Document::rows(self))).serialize(serializer)
            }
        }
    )*};
}

serialize_as_documents!(
    Calibration,
    CounterPlan,
    Forecast,
    Inspection,
    Listing,
    Residency
);
serialize_as_documents!(
    Contrast,
    Inventory,
    SideBySide,
    SweepResult,
    Validation,
    WhatIf
);

#[cfg(runs_programs)]
serialize_as_documents!(crate::study::Profile);

/// As a row of `predict --json`.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = PredictedRow::new(&self.job, self.prediction.as_ref());
        row.advice = self.advice.as_deref();
        row.serialize(serializer)
    }
}

pub(super) fn write(document: &impl Document, out: &mut dyn Write) -> io::Result<()> {
    let [head, tail] = frame(document)?;
    out.write_all(&head)?;
    write_rows(document.rows(), true, out)?;
    out.write_all(&tail)
}

/// What comes before a result's rows, and what after them.
pub(super) fn frame(document: &impl Document) -> io::Result<[Vec<u8>; 2]> {
    const ROWS: &[u8] = b"\"rows\": [";
    let mut head = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut head, LinePerField::default());
    envelope(document, [(); 0]).serialize(&mut serializer)?;
    head.push(b'\n');
    // No text of the user's comes before the rows.
    let rows = memchr::memmem::find(&head, ROWS).expect("every result has rows");
    let tail = head.split_off(rows + ROWS.len());
    Ok([head, tail])
}

pub(super) fn write_rows(
    rows: impl Iterator<Item: Serialize + Sync>,
    mut is_first: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    batches::convert(rows, lines, |lines| {
        out.write_all(&lines?[usize::from(std::mem::take(&mut is_first))..])
    })
}

/// A line for each row, after a comma.
fn lines(rows: &[impl Serialize]) -> serde_json::Result<Vec<u8>> {
    const USUAL_ROW_BYTES: usize = 4096;
    let mut text = Vec::with_capacity(rows.len() * USUAL_ROW_BYTES);
    for row in rows {
        text.extend(b",\n    ");
        serde_json::to_writer(&mut text, row)?;
    }
    Ok(text)
}

/// Gives each field of the outermost object a line.
#[derive(Default)]
struct LinePerField {
    depth: usize,
}

impl Formatter for LinePerField {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        let comma_and_indent: &[u8] = if self.depth == 1 { b",\n  " } else { b"," };
        out.write_all(&comma_and_indent[usize::from(first)..])
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth == 1 { b": " } else { b":" })
    }
}

/// A device with every value that a result rests on.
#[derive(Serialize)]
struct Resolved<'a> {
    name: &'a str,
    arch: &'static str,
    calibrated: bool,
    l2_bandwidth_gbs: f64,
    parameters: IndexMap<&'static str, Value>,
}

impl<'a> From<&'a Device> for Resolved<'a> {
    fn from(device: &'a Device) -> Self {
        let parameters = device.parameters();
        Self {
            name: device.name(),
            arch: device.arch().name(),
            calibrated: device.is_calibrated(),
            l2_bandwidth_gbs: device.l2_bandwidth().0,
            parameters: parameters.map(|known| (known.key, known.value)).collect(),
        }
    }
}
