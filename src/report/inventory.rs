//! The output of `inspect` for a compiled file.

use super::document::Document;
use super::plain;
use super::table::Table;
use super::text::{counted, or_unknown};
use crate::kernel::compiled::{Outline, Slot};
use crate::names;
use crate::study::Inventory;
use serde::Serialize;
use std::io::{self, Write};

/// The most kernels that get a line, and the most whose arguments are listed.
const MOST_LINES: usize = 200;
const MOST_IN_FULL: usize = 12;

impl Document for Inventory {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.kernels.iter()
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = self.kernels.len();
        writeln!(out, "{}: {}\n", plain(&self.name), counted(count, "kernel"))?;
        writeln!(out, "{}", resources(&self.kernels[..count.min(MOST_LINES)]))?;
        if count > MOST_IN_FULL {
            return writeln!(
                out,
                "\nChoose a kernel with --kernel to see its arguments; --json has all."
            );
        }
        for kernel in self
            .kernels
            .iter()
            .filter(|kernel| !kernel.arguments.is_empty())
        {
            let name = names::readable(&kernel.kernel);
            writeln!(
                out,
                "\n{} on {}\n{}",
                plain(&name),
                kernel.arch,
                arguments(kernel)
            )?;
        }
        let lacks_fields =
            |slot: &Slot| !slot.is_pointer() && slot.layout.size > 8 && slot.fields.is_empty();
        if self
            .kernels
            .iter()
            .flat_map(|kernel| &kernel.arguments)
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

fn resources(kernels: &[Outline]) -> Table {
    let mut table = Table::new(&[
        "kernel",
        "target",
        ">VGPRs",
        ">AGPRs",
        ">SGPRs",
        ">LDS bytes",
        ">scratch bytes",
        "workgroup",
    ]);
    for kernel in kernels {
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
                .chain([workgroup]),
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
