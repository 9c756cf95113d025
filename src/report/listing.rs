//! The output of `predict --listing`.

use super::document::Document;
use super::table::Table;
use super::text::figures;
use crate::device::Device;
use crate::study::{ListedInstruction, Listing};
use indexmap::IndexMap;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Summary<'a> {
    kernel: &'a str,
    instructions_per_wave: f64,
    cycles_per_wave: IndexMap<&'static str, f64>,
}

impl<'a> From<&'a Listing> for Summary<'a> {
    fn from(listing: &'a Listing) -> Self {
        let mut cycles_per_wave = IndexMap::new();
        for row in &listing.instructions {
            if let Some((unit, cycles)) = row.unit.zip(row.cycles) {
                *cycles_per_wave.entry(unit).or_default() += cycles * row.runs_per_wave;
            }
        }
        Self {
            kernel: &listing.kernel,
            instructions_per_wave: listing
                .instructions
                .iter()
                .map(|row| row.runs_per_wave)
                .sum(),
            cycles_per_wave,
        }
    }
}

impl Document for Listing {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.instructions.iter()
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(&*self.device)
    }

    fn summary(&self) -> impl Serialize {
        Summary::from(self)
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut headings = vec![
            ">line",
            ">runs",
            "unit",
            ">cycles",
            ">lanes",
            ">lines",
            ">conflicts",
            "instruction",
        ];
        let has_source = self.instructions.iter().any(|row| row.source.is_some());
        headings.extend(has_source.then_some("source"));
        let mut table = Table::new(&headings);
        for row in &self.instructions {
            table.add(cells(row).into_iter().take(headings.len()));
        }
        let summary = Summary::from(self);
        let busy = summary
            .cycles_per_wave
            .iter()
            .map(|(unit, cycles)| format!("{unit} {}", figures(*cycles, 4)));
        writeln!(
            out,
            "{} on {}\n\n{table}\n",
            super::plain(&self.kernel),
            super::plain(self.device.name())
        )?;
        let instructions = figures(summary.instructions_per_wave, 4);
        writeln!(
            out,
            "A wave runs {instructions} instructions. Cycles: {}.",
            busy.collect::<Vec<_>>().join(", ")
        )
    }
}

fn cells(row: &ListedInstruction) -> [String; 9] {
    let number = |value: Option<f64>| value.map_or(String::new(), |value| figures(value, 3));
    let source = row
        .source
        .as_deref()
        .and_then(|place| place.rsplit(['/', '\\']).next());
    [
        row.line.to_string(),
        figures(row.runs_per_wave, 4),
        row.unit.unwrap_or_default().to_owned(),
        number(row.cycles),
        number(row.lanes),
        number(row.lines_touched),
        number(row.conflict_cycles),
        row.instruction.clone(),
        source.unwrap_or_default().to_owned(),
    ]
}
