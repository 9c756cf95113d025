//! What every command prints: rows, warnings and a summary, in one of three formats.

use super::{batches, csv};
use crate::device::{Device, Value};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use std::io::{self, Write};

/// The version of the JSON layout. Fields are only ever added.
const SCHEMA: u32 = 1;

/// How a result is printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people.
    #[default]
    Table,
    /// One object with `schema`, `rows` and `warnings`.
    Json,
    /// The JSON rows, flattened with dots.
    Csv,
}

/// A result that can be printed.
pub trait Printable {
    /// Writes it out.
    ///
    /// # Errors
    /// If `out` fails.
    fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()>;

    /// What the user should know of it. Only JSON includes these.
    fn warnings(&self) -> &[String];

    /// How the user's words were taken, such as the card that `mi200` means. JSON has these among
    /// its warnings.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The parts of a result, from which every format is made.
pub(super) trait Document {
    /// Made one at a time, so that a long run is never held as JSON.
    fn rows(&self) -> impl Iterator<Item = impl Serialize + Sync>;
    fn warnings(&self) -> &[String];
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The devices used; a device may come many times.
    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::empty()
    }

    fn notes(&self) -> Vec<String> {
        family_notes(self.devices())
    }

    fn summary(&self) -> impl Serialize {}

    fn engine(&self) -> Option<&'static str> {
        None
    }

    /// `None` where nothing is drawn at random.
    fn seed(&self) -> Option<u64> {
        None
    }
}

impl<T: Document> Printable for T {
    fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => self.table(out),
            Format::Csv => csv::write(|| self.rows(), out),
            Format::Json => write_json(self, out),
        }
    }

    fn warnings(&self) -> &[String] {
        Document::warnings(self)
    }

    fn notes(&self) -> Vec<String> {
        Document::notes(self)
    }
}

/// Says which card stands for each family that was named.
pub(super) fn family_notes<'a>(devices: impl Iterator<Item = &'a Device>) -> Vec<String> {
    let named = devices.filter_map(|device| Some((device.family?, device.name())));
    let note = |(family, card)| format!("{family} means {card}, the recorded card");
    (named.collect::<IndexSet<_>>().into_iter().map(note)).collect()
}

/// Each field and each row takes one line.
fn write_json(document: &impl Document, out: &mut dyn Write) -> io::Result<()> {
    let mut devices = IndexMap::new();
    for device in document.devices() {
        (devices.entry(device.name())).or_insert_with(|| Resolved::from(device));
    }
    let devices: Vec<_> = devices.into_values().collect();
    let only = devices.first().filter(|_| devices.len() == 1);
    let warnings = [&Document::notes(document), Document::warnings(document)].concat();

    write!(out, "{{\n  \"schema\": {SCHEMA}")?;
    write_field("version", env!("CARGO_PKG_VERSION"), out)?;
    write_field("engine", document.engine(), out)?;
    write_field("seed", document.seed(), out)?;
    write_rows(document.rows(), out)?;
    write_field("warnings", warnings, out)?;
    write_field("summary", document.summary(), out)?;
    write_field("device", only, out)?;
    write_field("devices", &devices, out)?;
    writeln!(out, "\n}}")
}

fn write_field(name: &str, value: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write!(out, ",\n  \"{name}\": ")?;
    Ok(serde_json::to_writer(out, &value)?)
}

fn write_rows(
    rows: impl Iterator<Item = impl Serialize + Sync>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let lines = |batch: &[_]| {
        let mut text = Vec::new();
        for row in batch {
            text.extend(b",\n    ");
            serde_json::to_writer(&mut text, row)?;
        }
        Ok(text)
    };
    write!(out, ",\n  \"rows\": [")?;
    // The first row alone has no comma before it.
    let mut skipped = ",".len();
    batches::convert(rows, lines, |text| {
        out.write_all(&text[std::mem::take(&mut skipped)..])
    })?;
    write!(out, "\n  ]")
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
