//! What every command prints: rows, warnings and a summary, in one of three formats.

use super::flatten::write_csv;
use crate::device::{Device, Value};
use indexmap::IndexMap;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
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
}

/// The parts of a result, from which every format is made.
pub(super) trait Document {
    /// Made one at a time, so that a long run is never held as JSON.
    fn rows(&self) -> impl Iterator<Item = impl Serialize>;
    fn warnings(&self) -> &[String];
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The devices used; a device may come many times.
    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::empty()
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
            Format::Csv => write_csv(|| self.rows(), out),
            Format::Json => {
                serde_json::to_writer_pretty(&mut *out, &Json(self))?;
                writeln!(out)
            }
        }
    }

    fn warnings(&self) -> &[String] {
        Document::warnings(self)
    }
}

struct Json<'a, T>(&'a T);

impl<T: Document> Serialize for Json<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = self.0;
        let mut devices = IndexMap::new();
        for device in document.devices() {
            (devices.entry(device.name())).or_insert_with(|| Resolved::from(device));
        }
        let devices: Vec<_> = devices.into_values().collect();
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("schema", &SCHEMA)?;
        object.serialize_entry("version", env!("CARGO_PKG_VERSION"))?;
        object.serialize_entry("engine", &document.engine())?;
        object.serialize_entry("seed", &document.seed())?;
        object.serialize_entry("rows", &Rows(document))?;
        object.serialize_entry("warnings", Document::warnings(document))?;
        object.serialize_entry("summary", &document.summary())?;
        object.serialize_entry("device", &devices.first().filter(|_| devices.len() == 1))?;
        object.serialize_entry("devices", &devices)?;
        object.end()
    }
}

struct Rows<'a, T>(&'a T);

impl<T: Document> Serialize for Rows<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows())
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
