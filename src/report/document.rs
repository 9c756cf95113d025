//! What every command prints: rows, warnings and a summary.

use super::csv::{self, Columns};
use crate::device::Device;
use indexmap::IndexSet;
use serde::Serialize;
use std::io::{self, Write};

/// The parts of a result, from which every format is made.
pub(super) trait Document {
    /// Made one at a time, so that a long run is never held as JSON.
    fn rows(&self) -> impl Iterator<Item = impl Serialize + Sync>;
    fn warnings(&self) -> &[String];
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The fields of all its rows, named by dots.
    fn columns(&self) -> io::Result<Columns> {
        csv::columns(self.rows())
    }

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

/// Says which card stands for each family that was named.
pub(super) fn family_notes<'a>(devices: impl Iterator<Item = &'a Device>) -> Vec<String> {
    let named = devices.filter_map(|device| Some((device.family?, device.name())));
    let note = |(family, card)| format!("{family} means {card}, the recorded card");
    (named.collect::<IndexSet<_>>().into_iter().map(note)).collect()
}
