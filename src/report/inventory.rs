//! The output of `inspect` for a compiled file.

use super::document::Document;
use super::plain;
use super::table::Table;
use super::text::{counted, or_unknown};
use crate::kernel::compiled::{Outline, Slot};
use crate::names;
use crate::study::Inventory;
use crate::study::inventory::{Entry, MOST_IN_FULL, mix};
use serde::Serialize;
use std::io::{self, Write};

/// The most kernels that get a line.
const MOST_LINES: usize = 200;

impl Document for Inventory {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.kernels.iter()
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = self.kernels.len();
        writeln!(out, "{}: {}\n", plain(&self.name), counted(count, "kernel"))?;
        writeln!(out, "{}", resources(&self.kernels[..count.min(MOST_LINES)]))?;
        if count > MOST_IN_FULL {
            return writeln!(
                out,
                "\nChoose a kernel with --kernel to see its instructions and arguments; --json has all arguments."
            );
        }
        for entry in &self.kernels {
            let kernel = &entry.outline;
            let name = names::readable(&kernel.kernel);
            let mix = (entry.instructions.as_ref()).map(|counts| format!(": {}", mix(counts)));
            writeln!(
                out,
                "\n{} on {}{}",
                plain(&name),
                kernel.arch,
                mix.unwrap_or_default()
            )?;
            if !kernel.arguments.is_empty() {
                writeln!(out, "{}", arguments(kernel))?;
            }
        }
        let lacks_fields =
            |slot: &Slot| !slot.is_pointer() && slot.layout.size > 8 && slot.fields.is_empty();
        if self
            .kernels
            .iter()
            .flat_map(|entry| &entry.outline.arguments)
            .any(lacks_fields)
        {
            writeln!(
                out,
                "\nCompile with -g, or give the source, to see the fields of structs."
            )?;
        }
        Ok(())
    }
}

fn resources(kernels: &[Entry]) -> Table {
    let mut table = Table::new(&[
        "kernel",
        "target",
        ">VGPRs",
        ">AGPRs",
        ">SGPRs",
        ">LDS bytes",
        ">scratch bytes",
        "workgroup",
        ">waves/CU",
    ]);
    for entry in kernels {
        let kernel = &entry.outline;
        let counts = [
            kernel.vgprs,
            kernel.agprs,
            kernel.sgprs,
            kernel.lds_bytes,
            kernel.scratch_bytes,
        ];
        let workgroup = match kernel.required_workgroup {
            Some([x, y, z]) => format!("{x},{y},{z}"),
            None => or_unknown(kernel.largest_workgroup, |most| format!("up to {most}")),
        };
        let names = [names::readable(&kernel.kernel), kernel.arch.to_owned()];
        table.add(
            names
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .chain([
                    workgroup,
                    or_unknown(entry.occupancy, |fit| fit.waves_per_cu.to_string()),
                ]),
        );
    }
    table
}

fn arguments(kernel: &Outline) -> Table {
    let mut table = Table::new(&[">--arg", "name", "type", ">offset", ">bytes"]);
    for slot in &kernel.arguments {
        let pointer = slot.is_pointer().then(|| "pointer".to_owned());
        table.add([
            slot.position.to_string(),
            slot.name.clone().unwrap_or_default(),
            slot.type_name.clone().or(pointer).unwrap_or_default(),
            slot.layout.offset.to_string(),
            slot.layout.size.to_string(),
        ]);
        for field in &slot.fields {
            let (name, offset) = (format!("  .{}", field.name), format!("+{}", field.offset));
            table.add([
                String::new(),
                name,
                field.type_name.clone(),
                offset,
                String::new(),
            ]);
        }
    }
    table.without_empty_columns()
}
